//! The commands that work on lines.

use std::ops::Range;

use command::{Error, Output, Result};

use super::{Ed, Printing};
use crate::shared::address::{self, eat, take_number};
use crate::shared::buffer::Position;
use crate::shared::pattern;

/// Where `l` folds a line.
const LIST_WIDTH: usize = 72;
/// How many lines `z` prints.
const PAGE: usize = 22;

impl Printing {
    /// Adds `p`, `n` or `l`, and returns whether the letter was one of them.
    pub fn add(&mut self, letter: u8) -> bool {
        let is_known = b"pnl".contains(&letter);
        self.is_wanted |= is_known;
        self.has_numbers |= letter == b'n';
        self.is_unambiguous |= letter == b'l';
        is_known
    }

    fn parse(suffix: &[u8]) -> Result<Self> {
        let mut printing = Self::default();
        suffix.iter().all(|&letter| printing.add(letter)).then_some(printing).ok_or_else(invalid_suffix)
    }
}

pub fn invalid_suffix() -> Error {
    Error::new("Invalid command suffix")
}

impl Ed {
    pub(super) fn execute(&mut self, mut text: &[u8]) -> Result<()> {
        let range = self.document.take_range(&mut text)?;
        let (current, count) = (self.document.line_number(), self.document.buffer.len());
        if range.is_some_and(|(first, last)| first.max(last) > count) {
            return Err(address::invalid());
        }
        // The indexes of the addressed lines, which must exist.
        let lines = |default| match range.unwrap_or(default) {
            (first @ 1.., last) if first <= last && last <= count => Ok(first - 1..last),
            _ => Err(address::invalid()),
        };
        let (here, last) = ((current, current), range.map_or(current, |(_, last)| last));
        let Some(&letter) = text.split_off_first() else {
            let next = range.map_or(current + usize::from(self.list.is_none()), |_| last);
            let exists = (1..=count).contains(&next);
            return if exists {
                self.print(next - 1..next, Printing::default())
            } else {
                Err(address::invalid())
            };
        };
        if range.is_some() && b"eEfhHPqQu".contains(&letter) {
            return Err(Error::new("Unexpected address"));
        }
        let version = self.document.buffer.version();
        let result = match letter {
            b'#' => Ok(()),
            b'!' => self.shell(range.map(|_| lines(here)).transpose()?, text),
            b'e' | b'E' | b'f' => self.name_file(letter, text),
            b'r' => self.read(range.map_or(count, |_| last), text),
            b'w' | b'W' => {
                self.write(if count == 0 { 0..0 } else { lines((1, count))? }, letter == b'W', text)
            }
            b'g' | b'v' | b'G' | b'V' => self.global(lines((1, count))?, letter, text),
            b's' => self.substitute(lines(here)?, text),
            b'p' | b'n' | b'l' => self.print(lines(here)?, Printing::parse(&[&[letter], text].concat())?),
            b'z' => {
                let (first, len) =
                    (range.map_or(current + 1, |_| last), take_number(&mut text).unwrap_or(PAGE));
                let start =
                    first.checked_sub(1).filter(|&start| start < count).ok_or_else(address::invalid)?;
                self.print(start..count.min(start.saturating_add(len)), Printing::parse(text)?)
            }
            b'm' | b't' => {
                self.document.transfer(lines(here)?, &mut text, letter == b't')?;
                self.print_current(Printing::parse(text)?)
            }
            b'k' => {
                let name = text.split_off_first().filter(|name| name.is_ascii_lowercase());
                let line = Position::start_of(lines(here)?.end - 1);
                self.document.set_mark(*name.ok_or_else(|| Error::new("Invalid mark character"))?, line);
                self.print_current(Printing::parse(text)?)
            }
            _ if !b"acdijxy=uhHPqQ".contains(&letter) => Err(Error::new("Unknown command")),
            _ => {
                let printing = Printing::parse(text)?;
                match letter {
                    b'a' => self.take_text(last..last, last)?,
                    b'i' => self.take_text(last.saturating_sub(1)..last.saturating_sub(1), last)?,
                    b'c' => self.take_text(lines(here)?, lines(here)?.start + 1)?,
                    b'd' => self.put(lines(here)?, Vec::new(), lines(here)?.start + 1),
                    b'j' if let joined = lines((current, current + 1))?
                        && joined.len() > 1 =>
                    {
                        self.put(joined.clone(), vec![self.document.buffer.lines(joined).concat()], current);
                    }
                    b'x' if self.cut.is_empty() => return Err(Error::new("Nothing to put")),
                    b'x' => self.put(last..last, self.cut.clone(), last),
                    b'y' => self.cut = self.document.buffer.lines(lines(here)?),
                    b'=' => writeln!(Output::stdout(), "{}", range.map_or(count, |_| last))?,
                    _ => self.control(letter)?,
                }
                self.print_current(printing)
            }
        };
        self.has_undone &= letter == b'u' || self.document.buffer.version() == version;
        result
    }

    /// The commands that take no lines and no argument.
    fn control(&mut self, letter: u8) -> Result<()> {
        self.is_verbose ^= letter == b'H';
        match letter {
            b'u' if !self.document.travel(!self.has_undone) => return Err(Error::new("Nothing to undo")),
            b'u' => self.has_undone = !self.has_undone,
            b'h' | b'H'
                if let Some(error) =
                    self.last_error.as_ref().filter(|_| letter == b'h' || self.is_verbose) =>
            {
                writeln!(Output::stdout(), "{error}")?;
            }
            b'P' => self.shows_prompt = !self.shows_prompt,
            b'q' => self.expect_saved().map(|()| self.has_quit = true)?,
            b'Q' => self.has_quit = true,
            _ => {}
        }
        Ok(())
    }

    /// Replaces lines, and goes to the last new one, or to the line `otherwise`.
    pub(super) fn put(&mut self, old: Range<usize>, new: Vec<Vec<u8>>, otherwise: usize) {
        let current = if new.is_empty() { otherwise } else { old.start + new.len() };
        if !old.is_empty() {
            self.cut = self.document.buffer.lines(old.clone());
        }
        self.document.buffer.splice(old, new);
        self.document.go_to_line(current);
    }

    fn take_text(&mut self, old: Range<usize>, otherwise: usize) -> Result<()> {
        let mut new = Vec::new();
        while let Some(line) = self.next_line()?.filter(|line| line != b".") {
            new.push(line);
        }
        self.put(old, new, otherwise);
        Ok(())
    }

    pub(super) fn print_current(&mut self, printing: Printing) -> Result<()> {
        match self.document.line_number() {
            _ if !printing.is_wanted => Ok(()),
            0 => Err(address::invalid()),
            number => self.print(number - 1..number, printing),
        }
    }

    fn print(&mut self, lines: Range<usize>, printing: Printing) -> Result<()> {
        let mut out = Output::stdout();
        self.document.go_to_line(lines.end);
        for index in lines {
            let text = self.document.buffer.line(index);
            if printing.has_numbers {
                write!(out, "{}\t", index + 1)?;
            }
            out.put_record(&if printing.is_unambiguous { unambiguous(text) } else { text.into() }, b'\n')?;
        }
        Ok(())
    }

    fn global(&mut self, lines: Range<usize>, letter: u8, mut text: &[u8]) -> Result<()> {
        if self.list.is_some() {
            return Err(Error::new("Cannot nest global commands"));
        }
        let delimiter = text.split_off_first().filter(|&&delimiter| delimiter != b' ');
        let delimiter = *delimiter.ok_or_else(|| Error::new("Invalid pattern delimiter"))?;
        let pattern = pattern::take_delimited(&mut text, delimiter, true).0;
        let regex = self.document.search.compile(&pattern, eat(&mut text, b'I'))?;
        let selected =
            pattern::select(&self.document.buffer, lines, &regex, letter.eq_ignore_ascii_case(&b'g'));
        let (asks, mut list) = (letter.is_ascii_uppercase(), self.command_list(text)?);
        for id in selected {
            let Some(line) = self.document.buffer.find(id, self.document.cursor.line) else { continue };
            self.document.go_to_line(line + 1);
            if asks {
                self.print(line..line + 1, Printing::default())?;
                match self.next_line()?.as_deref() {
                    None | Some(b"") => continue,
                    Some(b"&") => {}
                    Some(first) => list = self.command_list(first)?,
                }
            }
            self.list = Some(list.clone().into());
            let result = self.run_list();
            self.list = None;
            result?;
        }
        Ok(())
    }

    fn command_list(&mut self, first: &[u8]) -> Result<Vec<Vec<u8>>> {
        let mut lines = self.continued(first)?;
        lines.iter_mut().rev().skip(1).for_each(|line| line.truncate(line.len() - 1));
        Ok(lines)
    }

    fn run_list(&mut self) -> Result<()> {
        while let Some(command) = self.next_line()? {
            self.execute(&command)?;
        }
        Ok(())
    }
}

/// A line as `l` shows it.
fn unambiguous(text: &[u8]) -> Vec<u8> {
    let (mut shown, mut column) = (Vec::new(), 0);
    for &byte in text {
        let piece = match byte {
            b'\\' | b'$' => vec![b'\\', byte],
            7..=13 => vec![b'\\', b"abtnvfr"[usize::from(byte) - 7]],
            b' '..=b'~' => vec![byte],
            _ => format!("\\{byte:03o}").into(),
        };
        if column >= LIST_WIDTH {
            shown.extend(b"\\\n");
            column = 0;
        }
        column += piece.len();
        shown.extend(piece);
    }
    shown.push(b'$');
    shown
}
