//! Regular expressions on bytes, as GNU tools read and match them.
//!
//! ```
//! use posix_regex::{Captures, Options, Regex};
//!
//! let regex = Regex::new(b"(a|ab)c?", Options::default())?;
//! let mut captures = Captures::default();
//! assert!(regex.captures_at(b"xabc", 0, &mut captures));
//! assert_eq!((captures.get(0), captures.get(1)), (Some(1..4), Some(1..3)));
//! # Ok::<(), posix_regex::Error>(())
//! ```
//!
//! A pattern is parsed to a `tree` and compiled to a `program` over characters. A `prefilter` looks for text
//! that every match must hold, a lazy `dfa` finds where matches end, and `backtrack` finds the groups and
//! settles what no automaton can, such as back-references.
//!
//! The `regex` crates are not used: they have neither back-references nor leftmost-longest groups, and they
//! compile Unicode classes to byte automata, which takes longer than a whole process should.

mod backtrack;
mod dfa;
mod prefilter;
mod program;
mod search;
mod set;
mod starts;
mod syntax;
mod text;
mod tree;

use std::fmt;
use std::ops::Range;

pub use backtrack::check_recursion;
pub use search::Regex;

/// A dialect. All but Perl's prefer the longest of the leftmost matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// POSIX basic, with GNU's `\+`, `\?`, `\|`, `\w`, `\b` and the like.
    Basic,
    /// POSIX extended, with GNU's escapes and back-references.
    #[default]
    Extended,
    /// Extended, with string escapes, also in brackets. `\b` is a backspace and `\y` a word boundary.
    Awk,
    /// Basic, but `+` and `?` are operators and there are no intervals: the default of `find`.
    Emacs,
    /// Plain text.
    Fixed,
    /// PCRE's syntax and preferences.
    #[cfg(feature = "perl")]
    Perl,
}

/// What a match must span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Any part of the text.
    #[default]
    Any,
    /// A part with no word character just before or after it.
    Words,
    /// All of the text.
    Whole,
}

/// How a pattern is read and matched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The dialect.
    pub syntax: Syntax,
    /// Ignore case.
    pub ignore_case: bool,
    /// Characters are UTF-8 sequences, and only a literal matches an invalid byte. Otherwise they are bytes.
    pub utf8: bool,
    /// `^` and `$` also match beside this ASCII byte, which `.` and `[^...]` then do not match.
    pub multi_line: Option<u8>,
    /// What a match must span.
    pub extent: Extent,
    /// Accept stray operators, as `grep` does.
    pub tolerant: bool,
}

/// Why a pattern is invalid, in GNU's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(&'static str);

impl Error {
    const TOO_BIG: Self = Self("Regular expression too big");
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Error {}

/// Something valid in a pattern that is probably a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warning {
    /// This repetition operator has nothing to repeat.
    RepeatAtStart(&'static str),
    /// `[:space:]` was written for `[[:space:]]`.
    BareClass,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RepeatAtStart(operator) => write!(f, "{operator} at start of expression"),
            Self::BareClass => f.write_str("character class syntax is [[:space:]], not [:space:]"),
        }
    }
}

/// Where a match and its groups are. Reuse one to avoid allocating.
#[derive(Clone, Debug, Default)]
pub struct Captures {
    /// Each group's start and end, or `UNSET`.
    slots: Vec<usize>,
}

const UNSET: usize = usize::MAX;

impl Captures {
    /// The span of a group that took part in the match. Group 0 is the whole match.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.slots.get(group * 2..)?.first_chunk()?;
        (end != UNSET).then_some(start..end)
    }
}

/// Appends `text` to an extended pattern so that it matches only itself.
pub fn push_escaped(pattern: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        if b"\\.[]()*+?{}|^$".contains(&byte) {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
}
