//! From the text of patterns to one tree.

#[cfg(feature = "perl")]
mod perl;
#[cfg(feature = "perl")]
mod perl_escape;
mod posix;

use crate::text::{self, Char, Look};
use crate::tree::{Node, UNBOUNDED};
use crate::{Error, Extent, Options, Syntax, Warning};

/// Every pass over the tree recurses, so its depth is bounded.
const MAX_DEPTH: u32 = 400;

/// What parsing learns besides the tree.
#[derive(Default)]
pub struct Summary {
    pub groups: u32,
    pub names: Vec<(Vec<u8>, u32)>,
    pub warnings: Vec<Warning>,
}

/// The tree that matches what any of `patterns` does. Groups are numbered on from one pattern to the next.
pub fn parse(patterns: &[&[u8]], options: Options) -> Result<(Node, Summary), Error> {
    let mut summary = Summary::default();
    let mut branches = Vec::with_capacity(patterns.len());
    for pattern in patterns {
        let mut cursor = Cursor { rest: pattern, utf8: options.utf8 };
        branches.push(match options.syntax {
            Syntax::Fixed => {
                let characters = std::iter::from_fn(|| cursor.next());
                Node::concat(characters.map(|c| Node::literal(c, options.ignore_case)).collect())
            }
            #[cfg(feature = "perl")]
            Syntax::Perl => perl::parse(cursor, options, &mut summary)?,
            _ => posix::parse(cursor, options, &mut summary)?,
        });
    }
    let node = match branches.len() {
        0 => Node::Set(Box::default()),
        16.. if options.prefers_longest() => Node::trie(&branches),
        _ => Node::alternate(branches),
    };
    let between = |before, node, after| Node::Concat(vec![Node::Look(before), node, Node::Look(after)]);
    let node = match options.extent {
        Extent::Any => node,
        Extent::Words => between(Look::NotAfterWord, node, Look::NotBeforeWord),
        Extent::Whole => between(Look::TextStart, node, Look::TextEnd),
    };
    Ok((node, summary))
}

impl Options {
    pub(crate) fn prefers_longest(self) -> bool {
        matches!(self.syntax, Syntax::Basic | Syntax::Extended | Syntax::Awk | Syntax::Emacs | Syntax::Fixed)
    }
}

/// The unread part of a pattern.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [u8],
    utf8: bool,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    fn next(&mut self) -> Option<Char> {
        self.peek()?;
        let (c, len) = text::decode(self.rest, self.utf8);
        self.rest = &self.rest[len..];
        Some(c)
    }

    fn sees(&self, prefix: &str) -> bool {
        // Cheaper than `memcmp` for a byte or two.
        prefix.len() <= self.rest.len() && prefix.bytes().zip(self.rest).all(|(a, b)| a == *b)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let seen = self.sees(prefix);
        if seen {
            self.rest = &self.rest[prefix.len()..];
        }
        seen
    }

    /// The text before the next `end`, which is skipped too.
    fn until(&mut self, end: &str) -> Option<&'a [u8]> {
        let len = self.rest.windows(end.len()).position(|window| window == end.as_bytes())?;
        let text = &self.rest[..len];
        self.rest = &self.rest[len + end.len()..];
        Some(text)
    }

    /// A number of at most `most` digits. One that is too large stops short of `UNBOUNDED`.
    fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let push = |value: u32, digit| value.saturating_mul(radix).saturating_add(digit).min(UNBOUNDED - 1);
        let value = digits.clone().reduce(push)?;
        self.rest = &self.rest[digits.count()..];
        Some(value)
    }

    fn decimal(&mut self) -> Option<u32> {
        self.number(10, usize::MAX)
    }
}
