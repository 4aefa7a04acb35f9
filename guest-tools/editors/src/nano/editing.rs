//! Moving, typing, cutting and pasting.

use command::{Error, Result};

use super::{Nano, Run};
use crate::shared::buffer::Position;
use crate::shared::characters::{self, Class};

impl Nano {
    fn column(&self) -> usize {
        self.view.column_of(self.document.line(), self.document.cursor.byte)
    }

    pub(super) fn move_down(&mut self, lines: isize, run: Run) {
        let column = if let Run::Vertical(column) = run { column } else { self.column() };
        let line = self.document.cursor.line.saturating_add_signed(lines).min(self.document.buffer.last());
        self.document.cursor = self.view.position_at(&self.document.buffer, line, column);
        self.run = Run::Vertical(column);
    }

    pub(super) fn turn_page(&mut self, lines: isize, run: Run) {
        self.view.top = (self.view.top.0.saturating_add_signed(lines).min(self.document.buffer.last()), 0);
        self.move_down(lines, run);
    }

    /// Goes to the nearest start of a word.
    pub(super) fn move_by_word(&mut self, is_forward: bool) {
        let buffer = &self.document.buffer;
        let is_word = |at: Position| characters::class_at(buffer.line(at.line), at.byte) == Class::Word;
        let mut at = self.document.cursor;
        while let Some(next) = if is_forward { buffer.after(at) } else { buffer.before(at) } {
            at = next;
            if is_word(at) && !buffer.before(at).is_some_and(is_word) {
                break;
            }
        }
        self.document.cursor = at;
    }

    pub(super) fn ask_for_line(&mut self) -> Result<()> {
        let place = self.ask("Enter line number, column number", b"")?;
        self.go_to(&place)
    }

    /// Goes to `LINE` or `LINE,COLUMN`. A negative line counts from the end.
    pub(super) fn go_to(&mut self, place: &[u8]) -> Result<()> {
        let (place, buffer) = (String::from_utf8_lossy(place), &self.document.buffer);
        let (line, column) = place.split_once([',', ':', ' ']).unwrap_or((&place, "1"));
        let (Ok(line), Ok(column)) = (line.parse::<isize>(), column.trim().parse::<usize>()) else {
            return Err(Error::new("Invalid line or column number"));
        };
        let line = if line < 0 {
            buffer.len().saturating_add_signed(line)
        } else {
            line.unsigned_abs().saturating_sub(1)
        };
        self.document.cursor =
            self.view.position_at(buffer, line.min(buffer.last()), column.saturating_sub(1));
        Ok(())
    }

    pub(super) fn report_position(&mut self) {
        let (text, count) = (self.document.line(), self.document.buffer.len());
        let (line, width) = (self.document.cursor.line + 1, self.view.column_of(text, text.len()));
        self.message = format!("line {line}/{count}, col {}/{}", self.column() + 1, width + 1);
    }

    fn one_tab(&self, column: usize) -> Vec<u8> {
        if self.settings.types_spaces {
            vec![b' '; self.view.tab_width - column % self.view.tab_width]
        } else {
            b"\t".into()
        }
    }

    pub(super) fn tab(&mut self) {
        match self.region() {
            Some(region) if region.start.line < region.end.line => self.indent(true),
            _ => self.document.insert(&self.one_tab(self.column())),
        }
    }

    pub(super) fn indent(&mut self, is_deeper: bool) {
        let region = self.region().unwrap_or(self.document.cursor..self.document.cursor);
        let ends_at_start = region.end.byte == 0 && region.start.line < region.end.line;
        for line in region.start.line..region.end.line + usize::from(!ends_at_start) {
            let (start, text) = (Position::start_of(line), self.document.buffer.line(line));
            let one_level = self.view.position_at(&self.document.buffer, line, self.view.tab_width).byte;
            let (removed, added) = match is_deeper {
                true if !text.is_empty() => (0, self.one_tab(0)),
                _ => (one_level.min(characters::indent_len(text)), Vec::new()),
            };
            if removed + added.len() > 0 {
                self.document.buffer.replace(start..Position { line, byte: removed }, &added);
            }
            for at in self
                .mark
                .iter_mut()
                .chain([&mut self.document.cursor])
                .filter(|at| at.line == line && at.byte > 0)
            {
                at.byte = (at.byte + added.len()).saturating_sub(removed);
            }
        }
    }

    pub(super) fn new_line(&mut self) {
        let text = &self.document.line()[..self.document.cursor.byte];
        let indent = &text[..if self.settings.indents { characters::indent_len(text) } else { 0 }];
        self.document.insert(&[b"\n", indent].concat());
    }

    pub(super) fn toggle_mark(&mut self) {
        self.mark = self.mark.xor(Some(self.document.cursor));
        self.message = if self.mark.is_some() { "Mark Set" } else { "Mark Unset" }.into();
    }

    /// Cuts or copies the marked text, or else the line. Lines that are taken one after another are kept together.
    pub(super) fn cut(&mut self, run: Run, removes: bool) {
        let (buffer, line) = (&self.document.buffer, self.document.cursor.line);
        let whole_line =
            Position::start_of(line)..buffer.after(buffer.end_of(line)).unwrap_or(buffer.end_of(line));
        let range = self.region().unwrap_or(whole_line);
        let was_marked = self.mark.take().is_some();
        if range.is_empty() {
            return self.message = "Nothing was cut".into();
        }
        if was_marked || run != Run::Cutting {
            self.cut.clear();
        }
        self.cut.extend(buffer.text(range.clone()));
        self.run = if was_marked { Run::None } else { Run::Cutting };
        if removes {
            self.document.remove(range);
        } else if !was_marked {
            self.document.cursor = range.end;
        }
    }

    pub(super) fn paste(&mut self) -> Result<()> {
        if self.cut.is_empty() {
            return Err(Error::new("Cutbuffer is empty"));
        }
        self.document.insert(&self.cut);
        Ok(())
    }
}
