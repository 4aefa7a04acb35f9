//! Insert mode and replace mode.

use command::Result;

use super::Vi;
use super::operator::repeated;
use super::words::{Words, seek};
use crate::shared::buffer::Position;
use crate::shared::characters::{self, indent_len};
use crate::shared::file::{Layout, split_lines};
use crate::shared::screen::Key;

impl Vi {
    /// Starts a line below the cursor's, or above it, and takes text for it.
    pub(super) fn open_line(&mut self, count: usize, is_below: bool) -> Result<()> {
        let (line, indent) = (self.document.cursor.line + usize::from(is_below), self.automatic_indent());
        self.document.buffer.splice(line..line, vec![indent]);
        self.document.cursor = self.document.buffer.end_of(line);
        self.insert(1, false)?;
        let lines = self.document.buffer.lines(line..self.document.cursor.line + 1);
        if !lines.is_empty() {
            let (copies, end) = (repeated(&Layout::default().encode(&lines), count - 1)?, line + lines.len());
            self.document.buffer.splice(end..end, split_lines(&copies));
            self.document.cursor.line += lines.len() * (count - 1);
        }
        Ok(())
    }

    fn automatic_indent(&self) -> Vec<u8> {
        let text = self.document.line();
        text[..if self.settings.indents { indent_len(text) } else { 0 }].into()
    }

    /// Takes text until Esc, and puts it in `count` times.
    pub(super) fn insert(&mut self, count: usize, overwrites: bool) -> Result<()> {
        self.mode = if overwrites { "-- REPLACE --" } else { "-- INSERT --" };
        // What each character that was typed in replace mode has replaced.
        let (start, mut replaced) = (self.document.cursor, overwrites.then(Vec::new));
        loop {
            match self.key() {
                Key::Char('\x1b' | '\x03') => break,
                key => self.insert_key(key, &mut replaced),
            }
        }
        self.mode = "";
        self.column = None;
        if count > 1 && start < self.document.cursor && start == self.document.buffer.clamp(start) {
            self.document
                .insert(&repeated(&self.document.buffer.text(start..self.document.cursor), count - 1)?);
        }
        self.document.cursor.byte = characters::previous(self.document.line(), self.document.cursor.byte);
        Ok(())
    }

    fn insert_key(&mut self, key: Key, replaced: &mut Option<Vec<Vec<u8>>>) {
        let (buffer, cursor) = (&self.document.buffer, self.document.cursor);
        let (before, after) =
            (buffer.before(cursor).unwrap_or(cursor), buffer.after(cursor).unwrap_or(cursor));
        let within_line =
            |at: Position| if cursor.byte == 0 { before } else { at.max(Position::start_of(cursor.line)) };
        match (key, key.control().unwrap_or(' ')) {
            (_, 'H') => match replaced.as_mut().map(Vec::pop) {
                None => self.document.remove(before..cursor),
                Some(None) => self.document.cursor = before,
                Some(Some(old)) => {
                    self.document.buffer.replace(before..cursor, &old);
                    self.document.cursor = before;
                }
            },
            (Key::Delete, _) => self.document.remove(cursor..after),
            (_, 'W') => {
                let words = Words { buffer, are_big: false };
                let start = seek(buffer, cursor, false, 1, |at| words.is_start(at));
                self.document.remove(within_line(start.unwrap_or(cursor))..cursor);
            }
            (_, 'U') => self.document.remove(within_line(Position::default())..cursor),
            (_, letter @ ('T' | 'D')) => {
                let from_end = self.document.line().len() - cursor.byte;
                self.shift(cursor.line..cursor.line + 1, if letter == 'T' { 1 } else { -1 });
                self.document.cursor.byte = self.document.line().len().saturating_sub(from_end);
            }
            (_, 'M') => {
                self.document.insert(&[b"\n", &self.automatic_indent()[..]].concat());
                replaced.iter_mut().for_each(Vec::clear);
            }
            (_, 'I') if self.settings.types_spaces => {
                let (column, width) =
                    (self.view.column_of(self.document.line(), cursor.byte), self.view.tab_width);
                self.document.insert(&vec![b' '; width - column % width]);
            }
            (_, 'R') => {
                if let Ok(register) = self.character().and_then(|name| self.register(name)) {
                    self.document.insert(
                        &[&register.text[..], if register.is_linewise { b"\n" } else { b"" }].concat(),
                    );
                }
            }
            (_, 'V') if let Key::Char(c) = self.key() => self.type_character(c, replaced),
            (Key::Char(c), ' ' | 'I') => self.type_character(c, replaced),
            (Key::Char(_), _) => {}
            _ => {
                // As after an operator, the cursor may pass the last character.
                self.document.cursor = self.motion(key, None, Some('i')).map_or(cursor, |(to, _)| to);
                return replaced.iter_mut().for_each(Vec::clear);
            }
        }
        self.column = None;
    }

    fn type_character(&mut self, c: char, replaced: &mut Option<Vec<Vec<u8>>>) {
        let (cursor, mut end) = (self.document.cursor, self.document.cursor);
        if let Some(replaced) = replaced {
            end.byte = characters::next(self.document.line(), cursor.byte);
            replaced.push(self.document.buffer.text(cursor..end));
        }
        self.document.cursor =
            self.document.buffer.replace(cursor..end, c.encode_utf8(&mut [0; 4]).as_bytes());
    }
}
