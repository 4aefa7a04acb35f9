//! The line numbers before a command of `ed` or `ex`. They count from 1, and 0 is before the first line.

use std::ops::Range;

use command::{Error, Result};

use super::buffer::Position;
use super::document::Document;
use super::pattern;

pub fn invalid() -> Error {
    Error::new("Invalid address")
}

/// Takes `byte` if it comes next.
pub fn eat(text: &mut &[u8], byte: u8) -> bool {
    text.strip_prefix(&[byte]).map(|rest| *text = rest).is_some()
}

pub fn take_number(text: &mut &[u8]) -> Option<usize> {
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    (!digits.is_empty()).then(|| String::from_utf8_lossy(digits).parse().unwrap_or(usize::MAX))
}

impl Document {
    pub fn line_number(&self) -> usize {
        self.buffer.len().min(self.cursor.line + 1)
    }

    pub fn go_to_line(&mut self, number: usize) {
        self.cursor = Position::start_of(number.saturating_sub(1).min(self.buffer.last()));
    }

    /// Takes one address with its offsets. It may be past the end.
    pub fn take_address(&mut self, text: &mut &[u8]) -> Result<Option<usize>> {
        *text = text.trim_ascii_start();
        let mut number = match **text {
            [delimiter @ (b'/' | b'?'), ref rest @ ..] => {
                *text = rest;
                let pattern = pattern::take_delimited(text, delimiter, true).0;
                let ignores_case = !self.search.is_vim && eat(text, b'I');
                let (regex, is_forward) = (self.search.compile(&pattern, ignores_case)?, delimiter == b'/');
                let from = Position { line: self.cursor.line, byte: if is_forward { usize::MAX } else { 0 } };
                let found = pattern::find(&self.buffer, &regex, from, is_forward);
                Some(found.ok_or_else(|| Error::new("No match"))?.start.line + 1)
            }
            [b'\'', name, ref rest @ ..] => {
                *text = rest;
                Some(self.mark(name).ok_or_else(invalid)?.line + 1)
            }
            [symbol @ (b'.' | b'$'), ref rest @ ..] => {
                *text = rest;
                Some(if symbol == b'.' { self.line_number() } else { self.buffer.len() })
            }
            _ => take_number(text),
        };
        while let [sign @ (b'+' | b'-'), rest @ ..] = text.trim_ascii_start() {
            *text = rest;
            let (base, offset) = (number.unwrap_or(self.line_number()), take_number(text).unwrap_or(1));
            let moved = if *sign == b'+' { base.checked_add(offset) } else { base.checked_sub(offset) };
            number = Some(moved.ok_or_else(invalid)?);
        }
        *text = text.trim_ascii_start();
        Ok(number)
    }

    /// Takes any number of addresses, and returns the last two. A single one is returned twice.
    pub fn take_range(&mut self, text: &mut &[u8]) -> Result<Option<(usize, usize)>> {
        let mut range = self.take_address(text)?.map(|number| (number, number));
        while let [separator @ (b',' | b';' | b'%'), rest @ ..] = *text {
            *text = rest;
            // Where a number is missing, `ed` means the edge of the text, and `ex` the current line.
            let is_open = range.is_none() && (!self.search.is_vim || *separator == b'%');
            let default = if is_open && *separator != b';' { 1 } else { self.line_number() };
            let first = range.map_or(default, |(_, last)| last);
            if *separator == b';' {
                self.go_to_line(first);
            }
            let default = match is_open {
                true => self.buffer.len(),
                false if self.search.is_vim => self.line_number(),
                false => first,
            };
            range = Some((first, self.take_address(text)?.unwrap_or(default)));
        }
        Ok(range)
    }

    /// Moves or copies the lines at these indexes to after the address that `text` starts with.
    pub fn transfer(&mut self, lines: Range<usize>, text: &mut &[u8], copies: bool) -> Result<()> {
        let to = self.take_address(text)?.unwrap_or(self.line_number());
        if to > self.buffer.len() {
            return Err(invalid());
        }
        let count = lines.len();
        let start = if copies {
            self.buffer.splice(to..to, self.buffer.lines(lines));
            to
        } else if lines.start < to && to < lines.end {
            return Err(Error::new("Invalid destination"));
        } else {
            self.buffer.move_lines(lines, to)
        };
        self.go_to_line(start + count);
        Ok(())
    }
}
