//! The `--format` of a list of references: fields, and the blocks that align them or choose between them.

use git_diff::colour;
use git_diff::text::width;
use git_repo::{BString, ByteSlice, Error, Repo, Result, fatal};

use super::ref_fields::Reference;

/// The language in which each field is to be a string.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Shell,
    Perl,
    Python,
    Tcl,
}

impl Quoting {
    fn quote(self, text: &[u8]) -> Vec<u8> {
        let mark = if self == Self::Tcl { b'"' } else { b'\'' };
        let mut out = vec![mark];
        for &byte in text {
            match (self, byte) {
                (Self::Shell, b'\'' | b'!') => out.extend([b'\'', b'\\', byte, b'\'']),
                (Self::Perl | Self::Python, b'\'' | b'\\') => out.extend([b'\\', byte]),
                (Self::Tcl, b'[' | b']' | b'{' | b'}' | b'$' | b'\\' | b'"') => out.extend([b'\\', byte]),
                (Self::Python, b'\n') | (Self::Tcl, 9..=13) => {
                    out.extend([b'\\', b"tnvfr"[usize::from(byte - 9)]])
                }
                _ => out.push(byte),
            }
        }
        out.push(mark);
        out
    }
}

enum Piece {
    Text(Vec<u8>),
    Field(BString),
    Colour(String),
    /// The columns to fill, and how many halves of the spare ones go on the left.
    Align(usize, usize, Vec<Piece>),
    /// What the condition must equal or differ from, if it need not just have text; and the three parts.
    If(Option<(bool, BString)>, [Vec<Piece>; 3]),
}

pub struct Format {
    pieces: Vec<Piece>,
    quoting: Option<Quoting>,
    is_coloured: bool,
    /// Whether the last colour is still on at the end of a line.
    needs_reset: bool,
}

struct Parser<'a> {
    rest: &'a [u8],
    last_colour: Option<String>,
}

impl<'a> Parser<'a> {
    /// The pieces up to `%(end)`, `%(then)` or `%(else)`, and which of those it was.
    fn pieces(&mut self) -> Result<(Vec<Piece>, Option<&'a [u8]>)> {
        let mut pieces = Vec::new();
        while !self.rest.is_empty() {
            let Some(rest) = self.rest.strip_prefix(b"%(") else {
                let code = self
                    .rest
                    .strip_prefix(b"%")
                    .and_then(|rest| u8::from_str_radix(rest.get(..2)?.to_str().ok()?, 16).ok());
                pieces.push(Piece::Text(vec![code.unwrap_or(self.rest[0])]));
                self.rest = &self.rest
                    [if code.is_some() { 3 } else { 1 + usize::from(self.rest.starts_with(b"%%")) }..];
                continue;
            };
            let field;
            (field, self.rest) = rest.split_once_str(")").ok_or_else(|| {
                Error::usage(format_args!("malformed format string {}", self.rest.as_bstr()))
            })?;
            pieces.push(match field.split_once_str(":").unwrap_or((field, b"")) {
                (word @ (b"end" | b"then" | b"else"), _) => return Ok((pieces, Some(word))),
                (b"color", name) => {
                    let code = colour::parse(&name.to_str_lossy()).filter(|_| !name.is_empty());
                    let code = code.ok_or_else(|| fatal!("unrecognized color: %({})", field.as_bstr()))?;
                    Piece::Colour(self.last_colour.insert(code).clone())
                }
                (b"align", argument) => self.align(&argument.to_str_lossy())?,
                (b"if", argument) => self.condition(argument)?,
                _ => Piece::Field(field.into()),
            });
        }
        Ok((pieces, None))
    }

    fn block(&mut self) -> Result<Vec<Piece>> {
        match self.pieces()? {
            (pieces, Some(b"end")) => Ok(pieces),
            (_, other) => Err(misplaced(other)),
        }
    }

    fn align(&mut self, argument: &str) -> Result<Piece> {
        let (mut columns, mut halves) = (None, 0);
        for word in argument.split(',').filter(|word| !word.is_empty()) {
            let position = ["left", "middle", "right"]
                .iter()
                .position(|name| *name == word.trim_start_matches("position="));
            match (position, word.trim_start_matches("width=").parse::<u16>()) {
                (Some(position), _) => halves = position,
                (_, Ok(number)) => columns = Some(number.into()),
                _ => return Err(fatal!("unrecognized %(align) argument: {word}")),
            }
        }
        Ok(Piece::Align(
            columns.ok_or_else(|| fatal!("positive width expected with the %(align) atom"))?,
            halves,
            self.block()?,
        ))
    }

    fn condition(&mut self, argument: &[u8]) -> Result<Piece> {
        let test = match argument.split_once_str("=") {
            Some((kind @ (b"equals" | b"notequals"), text)) => Some((kind == b"equals", text.into())),
            _ if argument.is_empty() => None,
            _ => return Err(fatal!("unrecognized %(if) argument: {}", argument.as_bstr())),
        };
        let condition = match self.pieces()? {
            (condition, Some(b"then")) => condition,
            (_, None) => return Err(misplaced(None)),
            _ => return Err(fatal!("format: %(if) atom used without a %(then) atom")),
        };
        Ok(match self.pieces()? {
            (then, Some(b"end")) => Piece::If(test, [condition, then, Vec::new()]),
            (then, Some(b"else")) => Piece::If(test, [condition, then, self.block()?]),
            (_, other) => return Err(misplaced(other)),
        })
    }
}

fn misplaced(word: Option<&[u8]>) -> Error {
    match word {
        None => fatal!("format: %(end) atom missing"),
        Some(b"end") => fatal!("format: %(end) atom used without corresponding atom"),
        Some(word) => fatal!("format: %({}) atom used without a %(if) atom", word.as_bstr()),
    }
}

impl Format {
    pub fn parse(text: &[u8], quoting: Option<Quoting>, is_coloured: bool) -> Result<Self> {
        let mut parser = Parser { rest: text, last_colour: None };
        let (pieces, stray) = parser.pieces()?;
        if stray.is_some() {
            return Err(misplaced(stray));
        }
        let is_raw = |piece: &Piece| matches!(piece, Piece::Field(name) if name == "raw" || name == "*raw");
        if quoting.is_some_and(|quoting| quoting != Quoting::Perl) && pieces.iter().any(is_raw) {
            return Err(fatal!("--format=raw cannot be used with --python, --shell, --tcl"));
        }
        let needs_reset = is_coloured && parser.last_colour.is_some_and(|last| last != colour::RESET);
        Ok(Self { pieces, quoting, is_coloured, needs_reset })
    }

    pub fn line(&self, repo: &Repo, reference: &Reference) -> Result<Vec<u8>> {
        let mut line = self.render(repo, reference, &self.pieces, self.quoting)?;
        line.extend(colour::RESET.bytes().filter(|_| self.needs_reset));
        Ok(line)
    }

    /// A block is quoted as a whole.
    fn render(
        &self,
        repo: &Repo,
        reference: &Reference,
        pieces: &[Piece],
        quoting: Option<Quoting>,
    ) -> Result<Vec<u8>> {
        let (mut out, inner) = (Vec::new(), |pieces| self.render(repo, reference, pieces, None));
        for piece in pieces {
            let value = match piece {
                Piece::Text(text) => {
                    out.extend(text);
                    continue;
                }
                Piece::Field(name) => reference.field(repo, name)?.text.into(),
                Piece::Colour(code) => code.bytes().filter(|_| self.is_coloured).collect(),
                Piece::Align(columns, halves, pieces) => {
                    let text = inner(pieces)?;
                    let spare = columns.saturating_sub(width(&text));
                    [vec![b' '; spare * halves / 2], text, vec![b' '; spare - spare * halves / 2]].concat()
                }
                Piece::If(test, [condition, then, otherwise]) => {
                    let text = inner(condition)?;
                    let holds = test
                        .as_ref()
                        .map_or(!text.trim_ascii().is_empty(), |(equals, other)| (*other == text) == *equals);
                    inner(if holds { then } else { otherwise })?
                }
            };
            out.extend(quoting.map(|quoting| quoting.quote(&value)).unwrap_or(value));
        }
        Ok(out)
    }
}
