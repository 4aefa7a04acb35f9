//! Text objects: what `i` and `a` select after an operator.

use std::ops::Range;

use command::{Error, Result};

use super::operator::Span;
use super::words::{self, Words, byte_at};
use super::{Vi, beep};
use crate::shared::buffer::Position;
use crate::shared::characters::{self, Class};

/// Splits `0..` into runs of one kind, and selects `count` of them from the one at `at`. With `is_around`, each counts
/// together with a blank run beside it.
fn select_runs<K: PartialEq>(
    kinds: &[K],
    blank: &K,
    at: usize,
    count: usize,
    is_around: bool,
) -> Option<Range<usize>> {
    let start_of =
        |at: usize| kinds[..at].iter().rposition(|kind| *kind != kinds[at]).map_or(0, |other| other + 1);
    let end_of = |at: usize| at + kinds[at..].iter().take_while(|kind| **kind == kinds[at]).count();
    let (starts_blank, mut start, mut end) = (kinds.get(at)? == blank, start_of(at), at);
    for _ in 0..count {
        if is_around && starts_blank && kinds.get(end) == Some(blank) {
            end = end_of(end);
        }
        end = (end < kinds.len()).then(|| end_of(end))?;
        if is_around && !starts_blank && kinds.get(end) == Some(blank) {
            end = end_of(end);
        }
    }
    if is_around && !starts_blank && kinds[end - 1] != *blank && start > 0 && kinds[start - 1] == *blank {
        start = start_of(start - 1);
    }
    Some(start..end)
}

impl Vi {
    pub(super) fn object(&mut self, is_around: bool, count: usize) -> Result<Span> {
        let span = match self.character()? {
            letter @ ('w' | 'W') => {
                self.word(self.document.cursor, letter == 'W', count, is_around).map(Span::Text)
            }
            'p' => {
                let gaps: Vec<_> = self
                    .document
                    .all()
                    .map(|line| self.document.buffer.line(line).trim_ascii().is_empty())
                    .collect();
                select_runs(&gaps, &true, self.document.cursor.line, count, is_around).map(Span::Lines)
            }
            quote @ ('"' | '\'' | '`') => self.quoted(quote as u8, is_around).map(Span::Text),
            '(' | ')' | 'b' => self.bracketed(*b"()", count, is_around),
            '{' | '}' | 'B' => self.bracketed(*b"{}", count, is_around),
            '[' | ']' => self.bracketed(*b"[]", count, is_around),
            '<' | '>' => self.bracketed(*b"<>", count, is_around),
            other => return Err(Error::new(format!("Unsupported text object: {other}"))),
        };
        span.ok_or_else(beep)
    }

    fn word(&self, at: Position, are_big: bool, count: usize, is_around: bool) -> Option<Range<Position>> {
        let (words, text) = (Words { buffer: &self.document.buffer, are_big }, self.document.line());
        let starts: Vec<_> = characters::starts(text).collect();
        let classes: Vec<_> = starts.iter().map(|&byte| words.class(Position { byte, ..at })).collect();
        let run =
            select_runs(&classes, &Class::Blank, starts.binary_search(&at.byte).ok()?, count, is_around)?;
        let [start, end] = [run.start, run.end]
            .map(|index| Position { byte: starts.get(index).copied().unwrap_or(text.len()), ..at });
        Some(start..end)
    }

    pub(super) fn word_at_or_after_cursor(&self) -> Option<Range<Position>> {
        let (text, cursor) = (self.document.line(), self.document.cursor);
        let byte = characters::starts(text)
            .find(|&byte| byte >= cursor.byte && characters::class_at(text, byte) == Class::Word)?;
        self.word(Position { byte, ..cursor }, false, 1, false)
    }

    fn quoted(&self, quote: u8, is_around: bool) -> Option<Range<Position>> {
        let (text, cursor) = (self.document.line(), self.document.cursor);
        let quotes: Vec<_> =
            (0..text.len()).filter(|&at| text[at] == quote && !text[..at].ends_with(b"\\")).collect();
        let index = match quotes.binary_search(&cursor.byte) {
            Ok(on) => on - on % 2,
            Err(next) => next.saturating_sub(1),
        };
        let (open, close) = (*quotes.get(index)?, *quotes.get(index + 1)?);
        let (start, end) = match characters::indent_len(&text[close + 1..]) {
            _ if !is_around => (open + 1, close),
            0 => (text[..open].trim_ascii_end().len(), close + 1),
            blanks => (open, close + 1 + blanks),
        };
        Some(Position { byte: start, ..cursor }..Position { byte: end, ..cursor })
    }

    fn bracketed(&self, pair: [u8; 2], count: usize, is_around: bool) -> Option<Span> {
        let (buffer, cursor) = (&self.document.buffer, self.document.cursor);
        let is_open = |at: &Position| byte_at(buffer, *at) == Some(pair[0]);
        let innermost =
            Some(cursor).filter(is_open).or_else(|| words::unmatched(buffer, cursor, pair, false));
        let innermost = innermost.or_else(|| words::walk(buffer, cursor, true).find(is_open));
        let open = std::iter::successors(innermost, |&at| words::unmatched(buffer, at, pair, false))
            .nth(count - 1)?;
        let close = words::unmatched(buffer, open, pair, true)?;
        let inside = buffer.after(open)?;
        let (opens_line, closes_line) =
            (inside == buffer.end_of(open.line), close == buffer.first_non_blank(close.line));
        let start = if opens_line { Position::start_of(open.line + 1) } else { inside };
        Some(match (opens_line, closes_line) {
            _ if is_around => Span::Text(open..buffer.after(close)?),
            (true, true) if open.line + 1 < close.line => Span::Lines(open.line + 1..close.line),
            (false, true) => Span::Text(start..buffer.end_of(close.line - 1)),
            _ => Span::Text(start..close),
        })
    }
}
