//! What is done to a span of text: deleting, changing, yanking, putting, shifting and joining.

use std::ops::Range;

use command::{Error, Result};

use super::motion::Reach;
use super::{Vi, beep};
use crate::shared::buffer::{Buffer, Position};
use crate::shared::characters::{self, indent_len};
use crate::shared::file::split_lines;
use crate::shared::screen::Key;

pub const UNNAMED: char = '"';
/// The most that a count may make of a text.
const LONGEST_REPEAT: usize = 16 << 20;

#[derive(Clone)]
pub enum Span {
    Text(Range<Position>),
    Lines(Range<usize>),
}

impl Span {
    pub fn lines(&self) -> Range<usize> {
        match self {
            Self::Text(range) => range.start.line..range.end.line + 1,
            Self::Lines(lines) => lines.clone(),
        }
    }

    /// Of lines, without the end of the last.
    pub fn text_range(&self, buffer: &Buffer) -> Range<Position> {
        match self {
            Self::Text(range) => range.clone(),
            Self::Lines(lines) => Position::start_of(lines.start)..buffer.end_of(lines.end - 1),
        }
    }
}

#[derive(Clone, Default)]
pub struct Register {
    /// Without a newline after the last line.
    pub text: Vec<u8>,
    pub is_linewise: bool,
}

pub fn repeated(text: &[u8], count: usize) -> Result<Vec<u8>> {
    let fits = count == 1 || text.len().saturating_mul(count) <= LONGEST_REPEAT;
    fits.then(|| text.repeat(count)).ok_or_else(|| Error::new("Resulting text too long"))
}

fn other_case(c: char) -> String {
    if c.is_uppercase() { characters::lower(c) } else { characters::upper(c) }
}

impl Vi {
    pub(super) fn selected_span(&self) -> Option<Span> {
        let (selection, cursor) = (self.selection?, self.document.cursor);
        let (start, last) = (selection.anchor.min(cursor), selection.anchor.max(cursor));
        Some(match selection.is_linewise {
            true => Span::Lines(start.line..last.line + 1),
            false => Span::Text(start..self.document.buffer.after(last).unwrap_or(last)),
        })
    }

    /// Reads the motion or the object after an operator. Returns its span, and where the cursor is to start from.
    pub(super) fn read_span(&mut self, operator: char, given: Option<usize>) -> Result<(Span, Position)> {
        let (more, key) = self.count_and_key();
        let given = given.or(more).map(|_| given.unwrap_or(1).saturating_mul(more.unwrap_or(1)));
        let from = self.document.cursor;
        let (to, reach) = match key {
            Key::Char(letter @ ('i' | 'a')) => {
                let span = self.object(letter == 'a', given.unwrap_or(1))?;
                let start = span.text_range(&self.document.buffer).start;
                return Ok((span, start));
            }
            _ if key == Key::Char(operator) => {
                (Position { byte: from.byte, ..self.motion(Key::Char('_'), given, None)?.0 }, Reach::Lines)
            }
            _ => self.motion(key, given, Some(operator))?,
        };
        self.column = None;
        let (buffer, start, end) = (&self.document.buffer, from.min(to), from.max(to));
        let span = match reach {
            Reach::Lines => Span::Lines(start.line..end.line + 1),
            Reach::Inclusive => {
                Span::Text(start..Position { byte: characters::next(buffer.line(end.line), end.byte), ..end })
            }
            // A span that ends at the start of a line leaves that line alone.
            Reach::Exclusive if end.byte > 0 || end.line == start.line => Span::Text(start..end),
            Reach::Exclusive if start <= buffer.first_non_blank(start.line) => {
                Span::Lines(start.line..end.line)
            }
            Reach::Exclusive => Span::Text(start..buffer.end_of(end.line - 1)),
        };
        Ok((span, start))
    }

    /// Applies `d`, `c`, `y`, `<`, `>`, `!`, or one of `~`, `u` and `U`, which change case.
    pub(super) fn operate(&mut self, operator: char, span: Span, register: char) -> Result<()> {
        let range = span.text_range(&self.document.buffer);
        match operator {
            'y' => self.yank(&span, register, true),
            'd' => self.delete(span, register),
            'c' => {
                self.yank(&span, register, false);
                let keeps_indent = self.settings.indents && matches!(span, Span::Lines(_));
                let start = if keeps_indent {
                    self.document.buffer.first_non_blank(range.start.line)
                } else {
                    range.start
                };
                self.document.remove(start..range.end);
                return self.insert(1, false);
            }
            '<' | '>' => self.shift(span.lines(), if operator == '>' { 1 } else { -1 }),
            '!' => {
                let script = self.prompt('!', "")?;
                return self.filter(span.lines(), &script);
            }
            _ => {
                let change = [('u', characters::lower as fn(char) -> String), ('U', characters::upper)];
                let change = change
                    .into_iter()
                    .find(|(letter, _)| *letter == operator)
                    .map_or(other_case as _, |(_, change)| change);
                let text = characters::convert(&self.document.buffer.text(range.clone()), change);
                self.document.buffer.replace(range, &text);
            }
        }
        Ok(())
    }

    pub(super) fn yank(&mut self, span: &Span, name: char, is_copy: bool) {
        let (buffer, is_linewise) = (&self.document.buffer, matches!(span, Span::Lines(_)));
        let mut register = Register { text: buffer.text(span.text_range(buffer)), is_linewise };
        if name == '_' || (register.text.is_empty() && !is_linewise) {
            return;
        }
        if let Some(old) =
            self.registers.get(&name.to_ascii_lowercase()).filter(|_| name.is_ascii_uppercase())
        {
            register.is_linewise |= old.is_linewise;
            register.text =
                [&old.text[..], if register.is_linewise { b"\n" } else { b"" }, &register.text].concat();
        }
        let name = if name == UNNAMED && is_copy { '0' } else { name.to_ascii_lowercase() };
        self.registers.extend([(name, register.clone()), (UNNAMED, register)]);
    }

    pub(super) fn delete(&mut self, span: Span, register: char) {
        self.yank(&span, register, false);
        match span {
            Span::Text(range) => self.document.remove(range),
            Span::Lines(lines) => {
                self.document.buffer.splice(lines.clone(), Vec::new());
                self.go_to_text(lines.start);
            }
        }
    }

    /// Goes to the first character of a line that is not blank.
    pub(super) fn go_to_text(&mut self, line: usize) {
        self.document.cursor = self.document.buffer.first_non_blank(line.min(self.document.buffer.last()));
    }

    pub(super) fn register(&self, name: char) -> Result<Register> {
        let register = self.registers.get(&name.to_ascii_lowercase()).cloned();
        register.ok_or_else(|| Error::new(format!("Nothing in register {name}")))
    }

    pub(super) fn put(&mut self, register: &Register, count: usize, is_after: bool) -> Result<()> {
        let cursor = self.document.cursor;
        if register.is_linewise {
            let text = repeated(&[&register.text[..], b"\n"].concat(), count)?;
            let line = self.document.buffer.len().min(cursor.line + usize::from(is_after));
            self.document.buffer.splice(line..line, split_lines(&text));
            self.go_to_text(line);
            return Ok(());
        }
        let start = Position {
            byte: if is_after { characters::next(self.document.line(), cursor.byte) } else { cursor.byte },
            ..cursor
        };
        let end = self.document.buffer.replace(start..start, &repeated(&register.text, count)?);
        self.document.cursor =
            self.document.buffer.before(end).filter(|_| end.line == start.line).unwrap_or(start);
        Ok(())
    }

    /// Puts a register in the place of selected text.
    pub(super) fn put_over(&mut self, span: Span, name: char) -> Result<()> {
        let (register, range) = (self.register(name)?, span.text_range(&self.document.buffer));
        self.yank(&span, UNNAMED, false);
        let gap: &[u8] = if register.is_linewise && matches!(span, Span::Text(_)) { b"\n" } else { b"" };
        let end = self.document.buffer.replace(range.clone(), &[gap, &register.text, gap].concat());
        self.document.cursor =
            self.document.buffer.before(end).filter(|_| !register.is_linewise).unwrap_or(range.start);
        Ok(())
    }

    /// Blanks that reach a column.
    pub(super) fn indentation(&self, width: usize) -> Vec<u8> {
        let tabs = if self.settings.types_spaces { 0 } else { width / self.view.tab_width };
        [vec![b'\t'; tabs], vec![b' '; width - tabs * self.view.tab_width]].concat()
    }

    pub(super) fn shift(&mut self, lines: Range<usize>, levels: isize) {
        for line in lines.clone() {
            let (text, end) = (self.document.buffer.line(line), self.document.buffer.first_non_blank(line));
            if !text.is_empty() {
                let width = self
                    .view
                    .column_of(text, end.byte)
                    .saturating_add_signed(levels * self.shift_width() as isize);
                self.document.buffer.replace(Position::start_of(line)..end, &self.indentation(width));
            }
        }
        self.go_to_text(lines.start);
    }

    /// Joins at least two lines. Unless it `is_exact`, one space takes the place of each indent.
    pub(super) fn join(&mut self, lines: Range<usize>, is_exact: bool) -> Result<()> {
        let (buffer, line) = (&self.document.buffer, lines.start);
        if line == buffer.last() {
            return Err(beep());
        }
        let (last, mut joined, mut byte) =
            ((lines.end - 1).clamp(line + 1, buffer.last()), buffer.line(line).to_vec(), 0);
        for text in (line + 1..=last).map(|next| buffer.line(next)) {
            let text = if is_exact { text } else { &text[indent_len(text)..] };
            let has_gap = is_exact
                || matches!(joined.last(), None | Some(b' ' | b'\t'))
                || matches!(text, [] | [b')', ..]);
            byte = joined.len();
            joined.extend((!has_gap).then_some(b' ').iter().chain(text));
        }
        self.document.buffer.replace(Position::start_of(line)..buffer.end_of(last), &joined);
        self.document.cursor = Position { line, byte };
        Ok(())
    }
}
