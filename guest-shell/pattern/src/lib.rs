//! Shell patterns (`*`, `?`, `[...]` and extglob groups), compiled once and matched on bytes.
//!
//! In a pattern's text a backslash makes the next character literal: build it from quoted pieces with
//! [`push_escaped`]. Every text is a valid pattern; a `[` or `@(` that is never closed is literal.
#![allow(unused_variables)]

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// How a pattern is read and matched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Recognise `?( )`, `*( )`, `+( )`, `@( )` and `!( )`.
    pub extglob: bool,
    /// Ignore case.
    pub nocase: bool,
    /// Characters are UTF-8 sequences (an invalid byte counts as one); otherwise they are bytes.
    pub utf8: bool,
}

/// A compiled pattern.
#[derive(Debug)]
pub struct Pattern {}

impl Pattern {
    /// Compiles `text`.
    pub fn new(text: &[u8], options: Options) -> Self {
        todo!()
    }
    /// The one string that the pattern stands for, unescaped, if it has no wildcard.
    pub fn literal(&self) -> Option<&[u8]> {
        todo!()
    }
    /// Whether all of `text` matches.
    pub fn matches(&self, text: &[u8]) -> bool {
        todo!()
    }
    /// Like [`Self::matches`], but a leading dot is matched only by a literal dot, as in globbing.
    pub fn matches_file_name(&self, name: &[u8]) -> bool {
        todo!()
    }
    /// Like [`Self::matches`], but a slash is matched only by a literal slash, as in `GLOBIGNORE`.
    pub fn matches_path(&self, path: &[u8]) -> bool {
        todo!()
    }
    /// Where the shortest or longest matching prefix ends.
    pub fn match_prefix(&self, text: &[u8], longest: bool) -> Option<usize> {
        todo!()
    }
    /// Where the shortest or longest matching suffix starts.
    pub fn match_suffix(&self, text: &[u8], longest: bool) -> Option<usize> {
        todo!()
    }
    /// The leftmost, longest match that starts at or after `from`. It may be empty.
    pub fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        todo!()
    }
}

/// Remembers the pattern last compiled at one place in a script.
#[derive(Default)]
pub struct Slot(Cell<Option<Rc<Pattern>>>);

impl Slot {
    /// The pattern for `text`, compiled only if the text or the options differ from last time.
    pub fn get(&self, text: &[u8], options: Options) -> Rc<Pattern> {
        todo!()
    }
    /// The remembered pattern, if it was compiled with `options`.
    pub fn cached(&self, options: Options) -> Option<Rc<Pattern>> {
        todo!()
    }
}

impl std::fmt::Debug for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Slot")
    }
}

/// Appends `literal` to a pattern's text so that it matches only itself.
pub fn push_escaped(pattern: &mut Vec<u8>, literal: &[u8]) {
    todo!()
}
/// Removes the backslashes from a pattern's text.
pub fn unescape(pattern: &[u8]) -> Vec<u8> {
    todo!()
}
/// Whether a pattern's text has an unescaped wildcard, so that globbing must read a directory.
pub fn has_wildcards(pattern: &[u8], extglob: bool) -> bool {
    todo!()
}
