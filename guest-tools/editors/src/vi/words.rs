//! Steps over words, paragraphs and brackets.

use crate::shared::buffer::{Buffer, Position};
use crate::shared::characters::{self, Class};

/// The text as words. Big ones are ended only by blanks.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub buffer: &'a Buffer,
    pub are_big: bool,
}

impl Words<'_> {
    pub fn class(self, at: Position) -> Class {
        match characters::class_at(self.buffer.line(at.line), at.byte) {
            Class::Other if self.are_big => Class::Word,
            class => class,
        }
    }

    fn differs(self, at: Position, neighbour: Option<Position>) -> bool {
        self.class(at) != Class::Blank && neighbour.is_none_or(|other| self.class(other) != self.class(at))
    }

    /// An empty line counts as a word.
    pub fn is_start(self, at: Position) -> bool {
        self.differs(at, self.buffer.before(at)) || self.buffer.line(at.line).is_empty()
    }

    pub fn is_end(self, at: Position) -> bool {
        self.differs(at, self.buffer.after(at))
    }
}

/// The positions after `from`, or before it, nearest first.
pub fn walk(buffer: &Buffer, from: Position, is_forward: bool) -> impl Iterator<Item = Position> {
    std::iter::successors(
        Some(from),
        move |&at| if is_forward { buffer.after(at) } else { buffer.before(at) },
    )
    .skip(1)
}

/// The `count`th position that `stops`, or else the edge of the text. `None` if `from` is that edge.
pub fn seek(
    buffer: &Buffer,
    from: Position,
    is_forward: bool,
    count: usize,
    stops: impl Fn(Position) -> bool,
) -> Option<Position> {
    let edge = if is_forward { buffer.end_of(buffer.last()) } else { Position::default() };
    (from != edge)
        .then(|| walk(buffer, from, is_forward).filter(|&at| stops(at)).nth(count - 1).unwrap_or(edge))
}

pub fn byte_at(buffer: &Buffer, at: Position) -> Option<u8> {
    buffer.line(at.line).get(at.byte).copied()
}

/// The nearest bracket of a pair that closes, or opens, what `from` is inside of.
pub fn unmatched(
    buffer: &Buffer,
    from: Position,
    [open, close]: [u8; 2],
    is_forward: bool,
) -> Option<Position> {
    let (sought, other) = if is_forward { (close, open) } else { (open, close) };
    let mut depth = 1;
    walk(buffer, from, is_forward).find(|&at| {
        depth +=
            i32::from(byte_at(buffer, at) == Some(other)) - i32::from(byte_at(buffer, at) == Some(sought));
        depth == 0
    })
}

/// The partner of the first bracket at or after `from` in its line.
pub fn partner(buffer: &Buffer, from: Position) -> Option<Position> {
    let (byte, pair, opens) =
        buffer.line(from.line).iter().enumerate().skip(from.byte).find_map(|(byte, bracket)| {
            let pair = [*b"()", *b"[]", *b"{}"].into_iter().find(|pair| pair.contains(bracket))?;
            Some((byte, pair, *bracket == pair[0]))
        })?;
    unmatched(buffer, Position { byte, ..from }, pair, opens)
}
