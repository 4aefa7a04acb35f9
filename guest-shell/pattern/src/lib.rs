//! Shell patterns (`*`, `?`, `[...]` and extglob groups), compiled once and matched on bytes.
//!
//! In a pattern's text a backslash makes the next character literal: build it from quoted pieces with
//! [`push_escaped`]. Every text is a valid pattern; a `[` or `@(` that is never closed is literal.
//!
//! Nothing backtracks. A plain glob is a row of fixed-length segments with stars between them, and each
//! segment is placed greedily, once. A pattern with groups runs as an automaton.

mod automaton;
mod bracket;
mod character;
mod glob;
mod parse;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use automaton::{Automaton, Guard};
use glob::Glob;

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
pub struct Pattern {
    text: Box<[u8]>,
    options: Options,
    engine: Engine,
}

#[derive(Debug)]
enum Engine {
    Glob(Glob),
    Automaton(Automaton),
}

impl Pattern {
    /// Compiles `text`.
    pub fn new(text: &[u8], options: Options) -> Self {
        let nodes = parse::parse(text, options);
        let engine = if nodes.iter().any(|node| matches!(node, parse::Node::Group(..))) {
            Engine::Automaton(Automaton::new(nodes, options))
        } else {
            Engine::Glob(Glob::new(nodes, options))
        };
        Self { text: text.into(), options, engine }
    }

    /// The one string that matches, unescaped, if there is exactly one.
    pub fn literal(&self) -> Option<&[u8]> {
        match &self.engine {
            Engine::Glob(glob) => glob.literal(),
            Engine::Automaton(_) => None,
        }
    }

    /// Whether all of `text` matches.
    pub fn matches(&self, text: &[u8]) -> bool {
        match &self.engine {
            Engine::Glob(glob) => glob.matches(text),
            Engine::Automaton(automaton) => automaton.matches(text, Guard::None),
        }
    }

    /// Like [`Self::matches`], but a leading dot is matched only by a literal dot, as in globbing.
    pub fn matches_file_name(&self, name: &[u8]) -> bool {
        match &self.engine {
            Engine::Glob(glob) => (!name.starts_with(b".") || glob.starts_with_dot()) && glob.matches(name),
            Engine::Automaton(automaton) => automaton.matches(name, Guard::LeadingDot),
        }
    }

    /// Like [`Self::matches`], but a slash is matched only by a literal slash, as in `GLOBIGNORE`.
    pub fn matches_path(&self, path: &[u8]) -> bool {
        self.matches(path)
            && Automaton::new(parse::parse(&self.text, self.options), self.options)
                .matches(path, Guard::Slashes)
    }

    /// Where the shortest or longest matching prefix ends.
    pub fn match_prefix(&self, text: &[u8], longest: bool) -> Option<usize> {
        match &self.engine {
            Engine::Glob(glob) => glob.match_prefix(text, longest),
            Engine::Automaton(automaton) => automaton.match_prefix(text, longest),
        }
    }

    /// Where the shortest or longest matching suffix starts.
    pub fn match_suffix(&self, text: &[u8], longest: bool) -> Option<usize> {
        match &self.engine {
            Engine::Glob(glob) => glob.match_suffix(text, longest),
            Engine::Automaton(automaton) => automaton.match_suffix(text, longest),
        }
    }

    /// The leftmost, longest match that starts at or after `from`. It may be empty.
    pub fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        let rest = text.get(from..)?;
        let found = match &self.engine {
            Engine::Glob(glob) => glob.find(rest),
            Engine::Automaton(automaton) => automaton.find(rest),
        }?;
        Some(from + found.start..from + found.end)
    }
}

/// Remembers the pattern last compiled at one place in a script.
#[derive(Default)]
pub struct Slot(Cell<Option<Rc<Pattern>>>);

impl Slot {
    /// The pattern for `text`, compiled only if the text or the options differ from last time.
    pub fn get(&self, text: &[u8], options: Options) -> Rc<Pattern> {
        self.cached(options).filter(|pattern| *pattern.text == *text).unwrap_or_else(|| {
            let pattern = Rc::new(Pattern::new(text, options));
            self.0.set(Some(Rc::clone(&pattern)));
            pattern
        })
    }

    /// The remembered pattern, if it was compiled with `options`.
    #[inline]
    pub fn cached(&self, options: Options) -> Option<Rc<Pattern>> {
        let pattern = self.0.take().filter(|pattern| pattern.options == options)?;
        self.0.set(Some(Rc::clone(&pattern)));
        Some(pattern)
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Slot")
    }
}

/// Appends `literal` to a pattern's text so that it matches only itself.
pub fn push_escaped(pattern: &mut Vec<u8>, literal: &[u8]) {
    for &byte in literal {
        if matches!(
            byte,
            b'\\' | b'*' | b'?' | b'[' | b']' | b'(' | b')' | b'|' | b'!' | b'^' | b'-' | b'+' | b'@'
        ) {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
}

/// Removes the backslashes from a pattern's text.
pub fn unescape(pattern: &[u8]) -> Vec<u8> {
    let mut literal = Vec::with_capacity(pattern.len());
    let mut bytes = pattern.iter().copied();
    while let Some(byte) = bytes.next() {
        literal.push(if byte == b'\\' { bytes.next().unwrap_or(byte) } else { byte });
    }
    literal
}

/// Whether a pattern's text has an unescaped wildcard, so that globbing must read a directory.
pub fn has_wildcards(pattern: &[u8], extglob: bool) -> bool {
    let mut in_bracket = false;
    let mut bytes = pattern.iter().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'*' | b'?' => return true,
            b']' if in_bracket => return true,
            b'+' | b'@' | b'!' if extglob && bytes.peek() == Some(&&b'(') => return true,
            b'[' => in_bracket = true,
            b'/' => in_bracket = false,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    false
}
