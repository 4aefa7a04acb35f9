//! The keys that name a place, to go to or to operate up to.

use command::{Error, Result};

use super::words::{self, Words, seek};
use super::{Vi, beep};
use crate::shared::buffer::Position;
use crate::shared::characters::{self, Class};
use crate::shared::pattern;
use crate::shared::screen::Key;

/// How much an operator takes of the way to a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Up to the later of the two places.
    Exclusive,
    /// The character there too.
    Inclusive,
    Lines,
}

/// A search for a character within the line.
#[derive(Clone, Copy)]
pub struct Find {
    sought: char,
    is_forward: bool,
    stops_short: bool,
}

impl Vi {
    /// Where a motion key leads. `operator` is the one that waits for it, if any.
    pub(super) fn motion(
        &mut self,
        key: Key,
        given: Option<usize>,
        operator: Option<char>,
    ) -> Result<(Position, Reach)> {
        let letter = match key {
            Key::Left | Key::Char('\x08') => 'h',
            Key::Right | Key::Char(' ') => 'l',
            Key::Up | Key::Char('\x10') => 'k',
            Key::Down | Key::Char('\x0e') => 'j',
            Key::Home => '0',
            Key::End => '$',
            Key::WordLeft => 'b',
            Key::WordRight => 'w',
            Key::Char(c) => c,
            _ => return Err(beep()),
        };
        let (count, from) = (given.unwrap_or(1), self.document.cursor);
        let column =
            self.column.take().unwrap_or_else(|| self.view.column_of(self.document.line(), from.byte));
        let (buffer, text) = (&self.document.buffer, self.document.line());
        let down = |lines: usize| {
            (lines == 0 || from.line < buffer.last())
                .then(|| buffer.last().min(from.line.saturating_add(lines)))
        };
        let up = |lines: usize| (from.line > 0).then(|| from.line.saturating_sub(lines));
        let along = |is_forward| {
            words::walk(buffer, from, is_forward).take(count).take_while(|at| at.line == from.line).last()
        };
        let line_start =
            |line: Option<usize>| line.map(|line| buffer.first_non_blank(line.min(buffer.last())));
        let is_gap = |at: Position| buffer.line(at.line).is_empty();
        let (place, reach) = match letter {
            'h' => (along(false), Reach::Exclusive),
            'l' => {
                let is_allowed = operator.is_some()
                    || self.selection.is_some()
                    || characters::next(text, from.byte) < text.len();
                (along(true).filter(|_| is_allowed), Reach::Exclusive)
            }
            'j' | 'k' => {
                self.column = Some(column);
                let line = if letter == 'j' { down(count) } else { up(count) };
                (line.map(|line| self.view.position_at(buffer, line, column)), Reach::Lines)
            }
            '0' => (Some(Position::start_of(from.line)), Reach::Exclusive),
            '^' => (line_start(Some(from.line)), Reach::Exclusive),
            '|' => (Some(self.view.position_at(buffer, from.line, count - 1)), Reach::Exclusive),
            '$' => {
                self.column = Some(usize::MAX);
                (down(count - 1).map(|line| buffer.end_of(line)), Reach::Inclusive)
            }
            '+' | '\r' => (line_start(down(count)), Reach::Lines),
            '-' => (line_start(up(count)), Reach::Lines),
            '_' => (line_start(down(count - 1)), Reach::Lines),
            'G' => (line_start(Some(given.unwrap_or(usize::MAX) - 1)), Reach::Lines),
            'H' => (line_start(Some(self.view.top.0 + count - 1)), Reach::Lines),
            'M' => (line_start(Some(self.view.top.0.midpoint(self.view.bottom(buffer)))), Reach::Lines),
            'L' => (line_start(Some(self.view.bottom(buffer).saturating_sub(count - 1))), Reach::Lines),
            '%' if given.is_some() => {
                (line_start(Some(count.saturating_mul(buffer.len()).div_ceil(100) - 1)), Reach::Lines)
            }
            '%' => (words::partner(buffer, from), Reach::Inclusive),
            '{' | '}' => {
                let neighbour = |at| if letter == '}' { buffer.before(at) } else { buffer.after(at) };
                (
                    seek(buffer, from, letter == '}', count, |at| {
                        is_gap(at) && !neighbour(at).is_some_and(is_gap)
                    }),
                    Reach::Exclusive,
                )
            }
            'w' | 'W' | 'b' | 'B' | 'e' | 'E' => self.word_motion(letter, count, operator),
            'g' => return self.character().and_then(|second| self.g_motion(second, given)),
            'f' | 'F' | 't' | 'T' => {
                let stops_short = letter.eq_ignore_ascii_case(&'t');
                let find = Find { sought: self.character()?, is_forward: letter.is_lowercase(), stops_short };
                self.last_find = Some(find);
                self.find_in_line(find, count, false)
            }
            ';' | ',' => {
                let find = self.last_find.ok_or_else(beep)?;
                self.find_in_line(
                    Find { is_forward: find.is_forward == (letter == ';'), ..find },
                    count,
                    true,
                )
            }
            '\'' | '`' => {
                let name = self.character().map(|name| if name == '`' { b'\'' } else { name as u8 })?;
                let mark = self.document.mark(name).ok_or_else(|| Error::new("Mark not set"))?;
                match letter {
                    '`' => (Some(mark), Reach::Exclusive),
                    _ => (Some(self.document.buffer.first_non_blank(mark.line)), Reach::Lines),
                }
            }
            '/' | '?' | 'n' | 'N' | '*' | '#' => (Some(self.search(letter, count)?), Reach::Exclusive),
            _ if letter.is_control() => return Err(beep()),
            _ => return Err(Error::new(format!("Unsupported key: {letter}"))),
        };
        let place = place.ok_or_else(beep)?;
        if "GHML%{}'`/?nN*#".contains(letter) {
            self.document.set_mark(b'\'', from);
        }
        Ok((place, reach))
    }

    /// A motion whose first key was `g`.
    pub(super) fn g_motion(&mut self, second: char, given: Option<usize>) -> Result<(Position, Reach)> {
        let (buffer, from, count) = (&self.document.buffer, self.document.cursor, given.unwrap_or(1));
        let words = Words { buffer, are_big: second == 'E' };
        match second {
            'g' => self.motion(Key::Char('G'), Some(count), None),
            'j' | 'k' | '0' | '^' | '$' => self.motion(Key::Char(second), given, None),
            'e' | 'E' => Ok((
                seek(buffer, from, false, count, |at| words.is_end(at)).ok_or_else(beep)?,
                Reach::Inclusive,
            )),
            _ => Err(Error::new(format!("Unsupported key: g{second}"))),
        }
    }

    fn word_motion(&self, letter: char, count: usize, operator: Option<char>) -> (Option<Position>, Reach) {
        let (buffer, from) = (&self.document.buffer, self.document.cursor);
        let words = Words { buffer, are_big: letter.is_uppercase() };
        let end = |count| seek(buffer, from, true, count, |at| words.is_end(at));
        let start = |count| seek(buffer, from, true, count, |at| words.is_start(at));
        match letter.to_ascii_lowercase() {
            'b' => (seek(buffer, from, false, count, |at| words.is_start(at)), Reach::Exclusive),
            'e' => (end(count), Reach::Inclusive),
            // Changing a word leaves the blanks after it.
            _ if operator == Some('c') && words.class(from) != Class::Blank => {
                match count - usize::from(words.is_end(from)) {
                    0 => (Some(from), Reach::Inclusive),
                    count => (end(count), Reach::Inclusive),
                }
            }
            // An operator stops at the end of the line that has its last word.
            _ if operator.is_some() => {
                let last = if count > 1 { start(count - 1).unwrap_or(from) } else { from };
                let limit = if buffer.line(last.line).is_empty() {
                    buffer.after(last)
                } else {
                    Some(buffer.end_of(last.line))
                };
                (start(count).min(limit).or(Some(from)), Reach::Exclusive)
            }
            _ => (start(count), Reach::Exclusive),
        }
    }

    fn find_in_line(&self, find: Find, count: usize, is_repeat: bool) -> (Option<Position>, Reach) {
        let (buffer, from, sought) = (&self.document.buffer, self.document.cursor, find.sought.to_string());
        let places = words::walk(buffer, from, find.is_forward).take_while(|at| at.line == from.line);
        // A repeated `t` would not move otherwise.
        let places = places.skip(usize::from(is_repeat && find.stops_short && count == 1));
        let found =
            places.filter(|at| self.document.line()[at.byte..].starts_with(sought.as_bytes())).nth(count - 1);
        let place = found.and_then(|at| {
            if find.stops_short { words::walk(buffer, at, !find.is_forward).next() } else { Some(at) }
        });
        (place, if find.is_forward { Reach::Inclusive } else { Reach::Exclusive })
    }

    fn search(&mut self, letter: char, count: usize) -> Result<Position> {
        let mut from = self.document.cursor;
        let pattern = match letter {
            '/' | '?' => pattern::take_delimited(&mut &self.prompt(letter, "")?[..], letter as u8, true).0,
            '*' | '#' => {
                let word =
                    self.word_at_or_after_cursor().ok_or_else(|| Error::new("No word under cursor"))?;
                from = word.start;
                [b"\\<", &self.document.buffer.text(word)[..], b"\\>"].concat()
            }
            _ => Vec::new(),
        };
        if !"nN".contains(letter) {
            self.searches_backwards = "?#".contains(letter);
        }
        let (regex, is_forward) =
            (self.document.search.compile(&pattern, false)?, self.searches_backwards == (letter == 'N'));
        for _ in 0..count {
            let (buffer, next) = (&self.document.buffer, self.document.buffer.after(from));
            // The cursor cannot be at the end of a line, so a match there must not be found again.
            let start = next.filter(|next| is_forward && *next == buffer.end_of(from.line)).unwrap_or(from);
            from = pattern::find(buffer, &regex, start, is_forward)
                .ok_or_else(|| Error::new("Pattern not found"))?
                .start;
        }
        Ok(from)
    }
}
