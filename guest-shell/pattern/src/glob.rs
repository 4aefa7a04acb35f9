//! Patterns without groups: segments of a fixed number of characters, with a star between each two.
//!
//! Placing a segment as early as possible leaves the most room for those after it, so no placement is ever
//! undone, and matching costs at most the length of the text times that of the longest segment.

use std::ops::Range;

use crate::Options;
use crate::character::{Character, boundaries, boundaries_backwards};
use crate::parse::{Node, Single};

#[derive(Debug)]
pub(crate) struct Glob {
    /// What precedes the first star.
    first: Segment,
    /// What follows each star.
    rest: Box<[Segment]>,
}

#[derive(Debug)]
enum Segment {
    /// Compared as bytes.
    Literal(Box<[u8]>),
    Characters(Box<[Single]>, Options),
}

impl Glob {
    pub fn new(nodes: Vec<Node>, options: Options) -> Self {
        let mut nodes = nodes.into_iter();
        let mut more = true;
        let mut next_segment = || {
            let mut singles = Vec::new();
            let end = nodes.find_map(|node| match node {
                Node::One(single) => {
                    singles.push(single);
                    None
                }
                star => Some(star),
            });
            std::mem::replace(&mut more, end.is_some()).then(|| Segment::new(singles, options))
        };
        let first = next_segment().unwrap_or(Segment::Literal(Box::default()));
        Self { first, rest: std::iter::from_fn(next_segment).collect() }
    }

    pub fn literal(&self) -> Option<&[u8]> {
        match (&self.first, &*self.rest) {
            (Segment::Literal(literal), []) => Some(literal),
            _ => None,
        }
    }

    pub fn starts_with_dot(&self) -> bool {
        match &self.first {
            Segment::Literal(literal) => literal.starts_with(b"."),
            Segment::Characters(singles, _) => {
                matches!(**singles, [Single::Literal(Character::Valid('.')), ..])
            }
        }
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        let Some(start) = self.first.starts(text) else { return false };
        let Some((last, middle)) = self.rest.split_last() else { return start == text.len() };
        let rest = &text[start..];
        last.ends(rest).is_some_and(|end| place_forwards(middle, &rest[..end], 0).is_some())
    }

    pub fn match_prefix(&self, text: &[u8], longest: bool) -> Option<usize> {
        self.finish_prefix(text, self.first.starts(text)?, longest)
    }

    /// Where a match ends whose first segment ends at `at`.
    fn finish_prefix(&self, text: &[u8], at: usize, longest: bool) -> Option<usize> {
        let Some((last, middle)) = self.rest.split_last() else { return Some(at) };
        let at = place_forwards(middle, text, at)?;
        let found = if longest { last.find_last(&text[at..]) } else { last.find_first(&text[at..]) };
        Some(at + found?.end)
    }

    pub fn match_suffix(&self, text: &[u8], longest: bool) -> Option<usize> {
        let Some((last, middle)) = self.rest.split_last() else { return self.first.ends(text) };
        let place = |end: usize, segment: &Segment| Some(segment.find_last(&text[..end])?.start);
        let before = &text[..middle.iter().try_rfold(last.ends(text)?, place)?];
        Some(if longest { self.first.find_first(before) } else { self.first.find_last(before) }?.start)
    }

    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        // If the rest does not fit after the first segment's earliest place, it fits after none.
        let first = self.first.find_first(text)?;
        Some(first.start..self.finish_prefix(text, first.end, true)?)
    }
}

/// Where the last of `segments` ends, each placed as early as possible from `at` on.
fn place_forwards(segments: &[Segment], text: &[u8], at: usize) -> Option<usize> {
    segments.iter().try_fold(at, |at, segment| Some(at + segment.find_first(&text[at..])?.end))
}

impl Segment {
    fn new(singles: Vec<Single>, options: Options) -> Self {
        let mut bytes = Vec::with_capacity(singles.len());
        for single in &singles {
            match *single {
                Single::Literal(Character::Valid(valid)) if !(options.nocase && valid.is_alphabetic()) => {
                    bytes.extend_from_slice(valid.encode_utf8(&mut [0; 4]).as_bytes());
                }
                // In UTF-8, a stray byte must not match a part of a character.
                Single::Literal(Character::Byte(byte)) if !options.utf8 => bytes.push(byte),
                _ => return Self::Characters(singles.into(), options),
            }
        }
        Self::Literal(bytes.into())
    }

    /// Where the segment ends, if `text` starts with it.
    #[inline]
    fn starts(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Literal(literal) => same(text.get(..literal.len())?, literal).then_some(literal.len()),
            Self::Characters(singles, options) => singles.iter().try_fold(0, |at, single| {
                let (character, length) = Character::first(&text[at..], options.utf8)?;
                single.matches(character, options.nocase).then_some(at + length)
            }),
        }
    }

    /// Where the segment starts, if `text` ends with it.
    #[inline]
    fn ends(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Literal(literal) => {
                text.len().checked_sub(literal.len()).filter(|&at| same(&text[at..], literal))
            }
            Self::Characters(singles, options) => singles.iter().try_rfold(text.len(), |at, single| {
                let (character, length) = Character::last(&text[..at], options.utf8)?;
                single.matches(character, options.nocase).then_some(at - length)
            }),
        }
    }

    fn find_first(&self, text: &[u8]) -> Option<Range<usize>> {
        let at_start = |start: usize| Some(start..start + self.starts(&text[start..])?);
        match self {
            Self::Literal(literal) => match literal.first() {
                Some(&byte) => memchr::memchr_iter(byte, text).find_map(at_start),
                None => Some(0..0),
            },
            Self::Characters(_, options) => boundaries(text, options.utf8).find_map(at_start),
        }
    }

    fn find_last(&self, text: &[u8]) -> Option<Range<usize>> {
        let at_end = |end: usize| Some(self.ends(&text[..end])?..end);
        match self {
            Self::Literal(literal) => match literal.last() {
                Some(&byte) => memchr::memrchr_iter(byte, text).find_map(|last| at_end(last + 1)),
                None => Some(text.len()..text.len()),
            },
            Self::Characters(_, options) => boundaries_backwards(text, options.utf8).find_map(at_end),
        }
    }
}

/// Compares slices of one length. Literals are short, and a call to `memcmp` would cost more than this loop.
#[inline]
fn same(left: &[u8], right: &[u8]) -> bool {
    left.iter().zip(right).all(|(left, right)| left == right)
}
