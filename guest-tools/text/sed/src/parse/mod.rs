//! Reading a script's addresses and commands.

mod arguments;
pub mod escape;

use std::ffi::OsString;

use command::{Error, Result};

use crate::script::{Action, Address, Command, Script};
use crate::{BAD_USAGE, Settings};

/// One `-e` or `-f`.
pub struct Source {
    pub text: Vec<u8>,
    pub file: Option<OsString>,
}

struct Parser<'a> {
    sources: &'a [Source],
    settings: &'a Settings,
    /// The sources, joined by newlines.
    text: &'a [u8],
    at: usize,
    script: Script,
    /// The commands that opened the blocks we are in.
    blocks: Vec<usize>,
    labels: Vec<(&'a [u8], usize)>,
    /// Each branch command and the label that it names.
    jumps: Vec<(usize, &'a [u8])>,
}

pub fn parse(sources: &[Source], settings: &Settings) -> Result<Script> {
    let text = sources.iter().map(|source| &source.text[..]).collect::<Vec<_>>().join(&b'\n');
    let script = Script { quiet: text.starts_with(b"#n"), ..Script::default() };
    let (blocks, labels, jumps) = Default::default();
    let mut parser = Parser { sources, settings, text: &text, at: 0, script, blocks, labels, jumps };
    loop {
        parser.take_while(|byte| byte == b';' || is_space(byte));
        if parser.peek().is_none() {
            return parser.finish();
        }
        parser.command()?;
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

/// The index of `name` in `names`, to which it is added if new.
fn intern(names: &mut Vec<Vec<u8>>, name: &[u8]) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_vec());
        names.len() - 1
    })
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.next().is_some()
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&byte| test(byte)).count();
        &self.text[start..self.at]
    }

    fn skip_blanks(&mut self) {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
    }

    fn number(&mut self) -> Option<u64> {
        self.skip_blanks();
        gnu_options::number::saturate(gnu_options::number::parse_count(
            self.take_while(|byte| byte.is_ascii_digit()),
        ))
    }

    /// Whether all of one `-e` or `-f` has been read.
    fn at_source_end(&self) -> bool {
        let mut next_start = 0;
        self.sources.iter().any(|source| {
            next_start += source.text.len() + 1;
            self.at + 1 == next_start
        })
    }

    /// An error at the last byte read.
    fn error(&self, message: impl std::fmt::Display) -> Error {
        let (mut offset, mut expressions, mut place) = (self.at, 0, String::new());
        for Source { text, file } in self.sources {
            let read = &text[..offset.min(text.len())];
            expressions += usize::from(file.is_none());
            place = match file {
                Some(name) => {
                    format!("file {} line {}", name.display(), read.split(|&byte| byte == b'\n').count())
                }
                None => format!("-e expression #{expressions}, char {}", read.len()),
            };
            match offset.checked_sub(text.len() + 1) {
                Some(rest @ 1..) => offset = rest,
                _ => break,
            }
        }
        Error::new(format!("{place}: {message}")).with_status(BAD_USAGE)
    }

    fn finish(mut self) -> Result<Script> {
        if !self.blocks.is_empty() {
            self.at = 0;
            return Err(self.error("unmatched `{'"));
        }
        let end = self.script.commands.len();
        for (index, label) in self.jumps {
            let found = self.labels.iter().rfind(|(name, _)| *name == label).map(|(_, target)| *target);
            let missing =
                || Error::new(format!("can't find label for jump to `{}'", String::from_utf8_lossy(label)));
            if let Action::Branch { target, .. } = &mut self.script.commands[index].action {
                *target = if label.is_empty() { end } else { found.ok_or_else(missing)? };
            }
        }
        Ok(self.script)
    }

    fn address(&mut self) -> Result<Option<Address>> {
        let extended = !self.settings.strict;
        if let Some(first) = self.number() {
            self.skip_blanks();
            let step = (extended && self.eat(b'~')).then(|| self.number()).flatten().filter(|step| *step > 0);
            return Ok(Some(step.map_or(Address::Line(first), |step| Address::Every { first, step })));
        }
        Ok(Some(match self.peek() {
            _ if self.eat(b'$') => Address::Last,
            _ if extended && self.eat(b'+') => Address::Following(self.number().unwrap_or(0)),
            _ if extended && self.eat(b'~') => Address::Multiple(self.number().unwrap_or(0)),
            Some(b'/' | b'\\') => Address::Matching(self.address_pattern()?),
            _ => return Ok(None),
        }))
    }

    fn command(&mut self) -> Result<()> {
        let (first, mut last) = (self.address()?, None);
        if matches!(first, Some(Address::Following(_) | Address::Multiple(_))) {
            return Err(self.error("invalid usage of +N or ~N as first address"));
        }
        self.skip_blanks();
        if first.is_some() && self.eat(b',') {
            last = self.address()?;
            if last.is_none() {
                self.next();
                return Err(self.error("unexpected `,'"));
            }
            self.skip_blanks();
        }
        let negated = self.eat(b'!');
        self.skip_blanks();
        let letter = self.next().ok_or_else(|| self.error("missing command"))?;
        let before_input = first == Some(Address::Line(0));
        let reads_first = before_input && letter == b'r' && last.is_none();
        let (strict, ends_at_match) = (self.settings.strict, matches!(last, Some(Address::Matching(_))));
        let fault = match letter {
            _ if before_input && (strict || !(reads_first || ends_at_match)) => {
                Some("invalid usage of line address 0")
            }
            b'a' | b'i' | b'l' | b'=' | b'r' if strict && last.is_some() => {
                Some("command only uses one address")
            }
            b'!' => Some("multiple `!'s"),
            b'\n' => Some("missing command"),
            b'#' if first.is_some() => Some("comments don't accept any addresses"),
            b':' if first.is_some() => Some(": doesn't want any addresses"),
            b'}' if self.blocks.is_empty() => Some("unexpected `}'"),
            b'}' if first.is_some() => Some("`}' doesn't want any addresses"),
            b'q' | b'Q' if last.is_some() => Some("command only uses one address"),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(self.error(fault)))?;
        if let Some(action) = self.action(letter, reads_first)? {
            let first = if reads_first { Some(Address::Line(1)) } else { first };
            self.script.commands.push(Command { first, last, negated, action });
        }
        Ok(())
    }

    /// Reads the rest of a command. Some only shape the script, and have no action.
    fn action(&mut self, letter: u8, reads_first: bool) -> Result<Option<Action>> {
        let (index, capital) = (self.script.commands.len(), letter.is_ascii_uppercase());
        Ok(Some(match letter {
            _ if self.settings.strict && b"eFvzQTRW".contains(&letter) => return Err(self.unknown(letter)),
            b'#' | b':' | b'v' | b'}' => return self.directive(letter).map(|()| None),
            b'{' => {
                self.blocks.push(index);
                Action::Block(0)
            }
            b'b' | b't' | b'T' => {
                let label = self.label();
                self.jumps.push((index, label));
                Action::Branch { target: 0, if_replaced: (letter != b'b').then_some(!capital) }
            }
            b'a' => Action::Append(self.text_argument()?),
            b'i' => Action::Insert(self.text_argument()?),
            b'c' => Action::Change(self.text_argument()?),
            b'e' => Action::Execute(self.outside_argument()?.to_vec()),
            b'r' => Action::ReadFile { name: self.file_name()?.to_vec(), before: reads_first },
            b'R' => {
                let name = self.file_name()?;
                Action::ReadLine(intern(&mut self.script.read, name))
            }
            b'w' | b'W' => Action::Print { file: Some(self.written_file()?), first_line: capital },
            b's' => Action::Substitute(Box::new(self.substitution()?)),
            _ => {
                let action = self.short_action(letter, capital)?;
                self.end_command()?;
                action
            }
        }))
    }

    /// The commands that another may follow after a semicolon.
    fn short_action(&mut self, letter: u8, capital: bool) -> Result<Action> {
        Ok(match letter {
            b'=' => Action::LineNumber,
            b'd' => Action::Delete,
            b'D' => Action::DeleteFirstLine,
            b'F' => Action::FileName,
            b'g' | b'G' => Action::Get { append: capital },
            b'h' | b'H' => Action::Hold { append: capital },
            b'l' if self.settings.strict => Action::List(self.settings.line_length),
            b'l' => Action::List(self.number().map_or(self.settings.line_length, |width| width as usize)),
            b'n' | b'N' => Action::Next { append: capital },
            b'p' | b'P' => Action::Print { file: None, first_line: capital },
            b'q' | b'Q' => Action::Quit { status: self.number().unwrap_or(0) as u8, silently: capital },
            b'x' => Action::Exchange,
            b'y' => self.translation()?,
            b'z' => Action::Zap,
            _ => return Err(self.unknown(letter)),
        })
    }

    fn unknown(&self, letter: u8) -> Error {
        self.error(format_args!("unknown command: `{}'", char::from(letter)))
    }

    fn directive(&mut self, letter: u8) -> Result<()> {
        let index = self.script.commands.len();
        match letter {
            b'#' => _ = self.take_while(|byte| byte != b'\n'),
            b':' => match self.label() {
                [] => return Err(self.error("\":\" lacks a label")),
                label => self.labels.push((label, index)),
            },
            b'v' if self.label() > &b"4.9"[..] => return Err(self.error("expected newer version of sed")),
            b'v' => {}
            _ => {
                if let Some(opener) = self.blocks.pop() {
                    self.script.commands[opener].action = Action::Block(index);
                }
                self.end_command()?;
            }
        }
        Ok(())
    }

    fn at_command_end(&mut self) -> bool {
        self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        matches!(self.peek(), None | Some(b'}' | b'#')) || self.eat(b'\n') || self.eat(b';')
    }

    fn end_command(&mut self) -> Result<()> {
        if !self.at_command_end() {
            self.next();
            return Err(self.error("extra characters after command"));
        }
        Ok(())
    }

    fn label(&mut self) -> &'a [u8] {
        self.skip_blanks();
        self.take_while(|byte| !is_space(byte) && !b";}#".contains(&byte))
    }

    /// The rest of the line, for a command that reaches outside the input and output.
    fn outside_argument(&mut self) -> Result<&'a [u8]> {
        self.leave_sandbox()?;
        self.skip_blanks();
        Ok(self.take_while(|byte| byte != b'\n'))
    }

    fn leave_sandbox(&self) -> Result<()> {
        if self.settings.sandbox {
            Err(self.error("e/r/w commands disabled in sandbox mode"))
        } else {
            Ok(())
        }
    }

    fn file_name(&mut self) -> Result<&'a [u8]> {
        match self.outside_argument()? {
            [] => Err(self.error("missing filename in r/R/w/W commands")),
            name => Ok(name),
        }
    }

    fn written_file(&mut self) -> Result<usize> {
        let name = self.file_name()?;
        Ok(intern(&mut self.script.written, name))
    }
}
