//! Fills in the placeholders of `--format`.

use git_diff::text::width;
use git_diff::{Palette, colour, put};
use git_repo::{ByteSlice, Commit, Error, ObjectId, Result, Signature};

use super::{Pretty, trailers};
use crate::Visit;
use crate::date::{DateFormat, Style};
use crate::decoration::{PARENTHESES, Punctuation};
use crate::message::{self, Wrap};

/// A column for the next placeholder: `%<(20,trunc)` and its kin.
#[derive(Clone, Copy)]
struct Column {
    /// How many halves of the padding go on the left.
    left_halves: usize,
    width: usize,
    /// How many halves of a text that is too long are kept from its start, if it is cut at all.
    kept_halves: Option<usize>,
}

struct Expansion<'a> {
    pretty: &'a Pretty<'a>,
    commit: &'a Commit,
    visit: &'a Visit,
    out: Vec<u8>,
    /// After `%C(auto)`, ids and names have their usual colours.
    colours: Palette,
    column: Option<Column>,
    /// How to fill the output from some offset on.
    wrap: (usize, Wrap),
}

impl Pretty<'_> {
    pub(super) fn expand(&self, mut template: &[u8], commit: &Commit, visit: &Visit) -> Result<Vec<u8>> {
        let (out, colours, column, wrap) = Default::default();
        let mut expansion = Expansion { pretty: self, commit, visit, out, colours, column, wrap };
        while let Some((literal, rest)) = template.split_once_str("%") {
            put!(&mut expansion.out, literal);
            template = expansion.placeholder(rest)?.unwrap_or_else(|| {
                expansion.out.push(b'%');
                rest.strip_prefix(b"%").unwrap_or(rest)
            });
        }
        put!(&mut expansion.out, template);
        expansion.set_wrap(Wrap::default());
        Ok(expansion.out)
    }
}

/// The byte that `n` or `xHH` at the start of `text` stands for, and what follows.
fn escape(text: &[u8]) -> Option<(u8, &[u8])> {
    match text {
        [b'n', rest @ ..] => Some((b'\n', rest)),
        [b'x', high, low, rest @ ..] => {
            Some(((char::from(*high).to_digit(16)? * 16 + char::from(*low).to_digit(16)?) as u8, rest))
        }
        _ => None,
    }
}

/// An option's value, with `%n` and `%xHH` replaced.
pub(super) fn unescape(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str("%");
    let mut value = parts.next().unwrap_or_default().to_vec();
    for (byte, rest) in parts.map(|part| escape(part).unwrap_or((b'%', part))) {
        put!(&mut value, byte, rest);
    }
    value
}

/// The text in the parentheses that open `text`, and what follows.
fn parenthesized(text: &[u8]) -> Option<(&[u8], &[u8])> {
    text.strip_prefix(b"(")?.split_once_str(")")
}

impl Expansion<'_> {
    /// Expands the placeholder at the start of `text`, if there is one, and returns what follows it.
    fn placeholder<'t>(&mut self, text: &'t [u8]) -> Result<Option<&'t [u8]>> {
        if let Some(rest) = self.directive(text)? {
            return Ok(Some(rest));
        }
        let sign = text.first().copied().filter(|sign| b"+- ".contains(sign));
        let Some((mut value, rest)) = self.value(&text[usize::from(sign.is_some())..])? else {
            return Ok(None);
        };
        if let Some(column) = self.column.take() {
            value = column.fit(value);
        }
        match (sign, value.is_empty()) {
            (Some(b'-'), true) => {
                self.out.truncate(self.out.trim_end_with(|character| character == '\n').len())
            }
            (Some(b'+'), false) => self.out.push(b'\n'),
            (Some(b' '), false) => self.out.push(b' '),
            _ => {}
        }
        self.out.extend(value);
        Ok(Some(rest))
    }

    /// Acts on a colour, a column or a change of wrapping.
    fn directive<'t>(&mut self, text: &'t [u8]) -> Result<Option<&'t [u8]>> {
        Ok(match text {
            [b'C', rest @ ..] => {
                let short = ["red", "green", "blue", "reset"]
                    .map(str::as_bytes)
                    .into_iter()
                    .find(|name| rest.starts_with(name));
                let Some((name, rest)) = parenthesized(rest).or(short.map(|name| rest.split_at(name.len())))
                else {
                    return Ok(None);
                };
                self.colour(name)?;
                Some(rest)
            }
            [b'w', rest @ ..] => parenthesized(rest).and_then(|(fields, rest)| {
                self.set_wrap(Wrap::default().with(&fields.to_str_lossy())?);
                Some(rest)
            }),
            [b'>', b'<', rest @ ..] => self.set_column(1, rest),
            [b'>', b'>', rest @ ..] | [b'>', rest @ ..] => self.set_column(2, rest),
            [b'<', rest @ ..] => self.set_column(0, rest),
            _ => None,
        })
    }

    fn colour(&mut self, name: &[u8]) -> Result<()> {
        let (palette, name) = (&self.pretty.palette, name.to_str_lossy());
        self.colours = if name == "auto" { palette.clone() } else { Palette::default() };
        match name.strip_prefix("always,") {
            None if palette.reset.is_empty() => {}
            None if name == "auto" && self.out.is_empty() => {}
            None if name == "auto" => put!(&mut self.out, colour::RESET),
            forced => {
                let name = forced.or(name.strip_prefix("auto,")).unwrap_or(&name);
                let invalid = || {
                    Error::plain(
                        format!("error: invalid color value: {name}\nfatal: unable to parse --pretty format"),
                        128,
                    )
                };
                put!(&mut self.out, colour::parse(name).ok_or_else(invalid)?);
            }
        }
        Ok(())
    }

    fn set_wrap(&mut self, wrap: Wrap) {
        let (start, old) = self.wrap;
        if old != wrap {
            let text = self.out.split_off(start.min(self.out.len()));
            old.fill(&mut self.out, &text);
            self.wrap = (self.out.len(), wrap);
        }
    }

    fn set_column<'t>(&mut self, left_halves: usize, text: &'t [u8]) -> Option<&'t [u8]> {
        let to_position = text.strip_prefix(b"|");
        let (fields, rest) = parenthesized(to_position.unwrap_or(text))?;
        let (size, cut) =
            fields.to_str().ok().map(|fields| fields.split_once(',').unwrap_or((fields, "")))?;
        let kept_halves = if cut.is_empty() {
            None
        } else {
            Some(["ltrunc", "mtrunc", "trunc"].iter().position(|name| *name == cut)?)
        };
        let used = to_position.map_or(0, |_| width(self.out.rsplit_str("\n").next().unwrap_or_default()));
        self.column = Some(Column {
            left_halves,
            width: usize::from(size.trim().parse::<u16>().ok()?).saturating_sub(used),
            kept_halves,
        });
        Some(rest)
    }

    fn value<'t>(&self, text: &'t [u8]) -> Result<Option<(Vec<u8>, &'t [u8])>> {
        if let Some((byte, rest)) = escape(text) {
            return Ok(Some((vec![byte], rest)));
        }
        let (value, rest) = match (text, parenthesized(text)) {
            (_, Some((inner, rest))) => (self.function(inner)?, rest),
            ([b'a', field, rest @ ..], _) => (self.person(&self.commit.author, *field), rest),
            ([b'c', field, rest @ ..], _) => (self.person(&self.commit.committer, *field), rest),
            ([b'g', field, rest @ ..], _) => (self.reflog(*field)?, rest),
            ([b'G', field, rest @ ..], _) => (self.signature(*field)?, rest),
            ([letter, rest @ ..], _) => (self.simple(*letter)?, rest),
            _ => return Ok(None),
        };
        Ok(value.map(|value| (value, rest)))
    }

    fn simple(&self, letter: u8) -> Result<Option<Vec<u8>>> {
        let Self { pretty, commit, visit, colours, .. } = self;
        let ids = |ids: &[ObjectId]| -> Result<Vec<u8>> {
            let show = |id: &ObjectId| {
                if letter.is_ascii_lowercase() { pretty.abbreviate(*id) } else { Ok(id.to_string()) }
            };
            Ok(ids.iter().map(show).collect::<Result<Vec<_>>>()?.join(" ").into())
        };
        Ok(Some(match letter {
            b'H' | b'h' => {
                [colours.commit.as_bytes(), &ids(&[commit.id])?, colours.reset.as_bytes()].concat()
            }
            b'T' | b't' => ids(&[commit.tree])?,
            b'P' | b'p' => ids(&visit.parents)?,
            b's' => message::subject(&commit.message).into(),
            b'f' => message::slug(&commit.message),
            b'b' => message::subject_and_body(&commit.message).1.into(),
            b'B' => commit.message.to_vec(),
            b'e' => commit.encoding.clone().unwrap_or_default().into(),
            b'N' => pretty.notes(commit.id, true)?,
            b'S' => visit.source.as_ref().map(|name| name.to_vec()).unwrap_or_default(),
            b'm' if visit.is_cherry => b"=".into(),
            b'm' => if visit.is_left { b"<" } else { b">" }.into(),
            b'd' => self.names(&PARENTHESES)?,
            b'D' => self.names(&[b"", b", ", b"", PARENTHESES[3], PARENTHESES[4]])?,
            _ => return Ok(None),
        }))
    }

    fn names(&self, punctuation: &Punctuation) -> Result<Vec<u8>> {
        let mut names = Vec::new();
        self.pretty.decorations()?.write(&mut names, self.commit.id, punctuation, &self.colours);
        Ok(names)
    }

    fn person(&self, person: &Signature, field: u8) -> Option<Vec<u8>> {
        let person = if b"NEL".contains(&field) { &self.pretty.mailmap.apply(person) } else { person };
        let style = match field {
            b'n' | b'N' => return Some(person.name.to_vec()),
            b'e' | b'E' => return Some(person.email.to_vec()),
            b'l' | b'L' => return person.email.split_str("@").next().map(Vec::from),
            b'd' => return Some(self.pretty.date.show(person.time).into()),
            b'D' => Style::Rfc,
            b'r' => Style::Relative,
            b't' => Style::Unix,
            b'i' => Style::Iso,
            b'I' => Style::IsoStrict,
            b's' => Style::Short,
            b'h' => Style::Human,
            _ => return None,
        };
        Some(DateFormat::from(style).show(person.time).into())
    }

    fn reflog(&self, field: u8) -> Result<Option<Vec<u8>>> {
        Ok(match (field, &self.visit.reflog) {
            _ if !b"dDsnNeE".contains(&field) => None,
            (_, None) => Some(Vec::new()),
            (b'D', Some(step)) => Some(self.pretty.selector(&step.name, step).into()),
            (b'd', Some(step)) => {
                Some(self.pretty.selector(&self.pretty.repo.refs.shorten(&step.name)?, step).into())
            }
            (b's', Some(step)) => Some(step.entry.message.to_vec()),
            (_, Some(step)) => self.person(&step.entry.signature, field),
        })
    }

    /// What is true of a commit with no signature.
    fn signature(&self, field: u8) -> Result<Option<Vec<u8>>> {
        let data = self.pretty.repo.objects.read(self.commit.id)?.data;
        if data.lines().take_while(|line| !line.is_empty()).any(|line| line.starts_with(b"gpgsig")) {
            return Err(Error::unsupported("checking a signature"));
        }
        Ok(match field {
            b'?' => Some(b"N".into()),
            b'T' => Some(b"undefined".into()),
            _ => b"GSKFP".contains(&field).then(Vec::new),
        })
    }

    /// A placeholder of the form `%(name:option=value,...)`.
    fn function(&self, text: &[u8]) -> Result<Option<Vec<u8>>> {
        let (name, options) = text.split_once_str(":").unwrap_or((text, b""));
        let options = options.split_str(",").filter(|option| !option.is_empty());
        let options: Vec<_> = options
            .map(|option| {
                option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value)))
            })
            .collect();
        match name {
            b"trailers" => Ok(trailers::expand(&self.commit.message, &options)),
            b"decorate" => {
                let mut punctuation = PARENTHESES.map(Vec::from);
                for (name, value) in options {
                    let slot = ["prefix", "separator", "suffix", "pointer", "tag"]
                        .iter()
                        .position(|slot| slot.as_bytes() == name);
                    let Some(slot) = slot else { return Ok(None) };
                    punctuation[slot] = unescape(value.unwrap_or_default());
                }
                self.names(&punctuation.each_ref().map(Vec::as_slice)).map(Some)
            }
            b"describe" => describe(self.commit.id, &options),
            _ => Ok(None),
        }
    }
}

impl Column {
    fn fit(self, text: Vec<u8>) -> Vec<u8> {
        if let Some(padding) = self.width.checked_sub(width(&text)) {
            let left = padding * self.left_halves / 2;
            return [vec![b' '; left], text, vec![b' '; padding - left]].concat();
        }
        let Some(halves) = self.kept_halves else { return text };
        let room = self.width.saturating_sub(2);
        let (head, tail) = (room * halves / 2, room - room * halves / 2);
        let bounds = || text.char_indices().map(|(start, ..)| start).chain([text.len()]);
        let head_end = bounds().take_while(|&end| width(&text[..end]) <= head).last().unwrap_or(0);
        let tail_start =
            bounds().rev().take_while(|&start| width(&text[start..]) <= tail).last().unwrap_or(text.len());
        [&text[..head_end], b"..", &text[tail_start..]].concat()
    }
}

/// What `git describe` calls `id`, for the placeholder `%(describe)`; or nothing if one of the `options` is invalid.
pub fn describe(id: git_repo::ObjectId, options: &[(&[u8], Option<&[u8]>)]) -> Result<Option<Vec<u8>>> {
    let mut command = std::process::Command::new("git");
    command.arg("describe");
    for &(name, value) in options {
        match (name, value.map_or(Some(true), git_repo::config::parse_bool), value) {
            (b"tags", Some(is_on), _) => command.args(is_on.then_some("--tags")),
            (b"abbrev" | b"match" | b"exclude", _, Some(value)) => {
                command.arg(command::path(&[b"--", name, b"=", value].concat()))
            }
            _ => return Ok(None),
        };
    }
    let output = command.arg(id.to_string()).stderr(std::process::Stdio::null()).output()?;
    Ok(Some(output.stdout.trim_ascii_end().into()))
}
