//! Deciding which lines a command applies to.

use command::{Error, Result};
use posix_regex::Regex;

use crate::BAD_USAGE;
use crate::input::Lines;
use crate::script::{Address, Command, Pattern, Script};

#[derive(Clone, Copy, PartialEq)]
enum Range {
    Waiting,
    /// It was entered on this line.
    Open(u64),
    /// It has been left. If it starts at a line number, it will not open again.
    Closed,
}

pub struct Selector<'a> {
    script: &'a Script,
    /// One for each command.
    ranges: Vec<Range>,
    last_used: Pattern,
}

impl<'a> Selector<'a> {
    pub fn new(script: &'a Script) -> Self {
        Self { script, ranges: Vec::new(), last_used: None }
    }

    /// Prepares for an input's first line.
    pub fn reset(&mut self) {
        let initial = |command: &Command| {
            if command.first == Some(Address::Line(0)) { Range::Open(0) } else { Range::Waiting }
        };
        self.ranges = self.script.commands.iter().map(initial).collect();
    }

    #[inline]
    pub fn regex(&mut self, pattern: Pattern) -> Result<&'a Regex> {
        self.last_used = pattern.or(self.last_used);
        let missing =
            || Error::new("-e expression #1, char 0: no previous regular expression").with_status(BAD_USAGE);
        Ok(&self.script.regexes[self.last_used.ok_or_else(missing)?])
    }

    /// Whether the range of the command at `index` goes on past this line.
    pub fn is_open(&self, index: usize) -> bool {
        matches!(self.ranges[index], Range::Open(_))
    }

    #[inline]
    pub fn selects(&mut self, index: usize, lines: &mut Lines<'_>, text: &[u8]) -> Result<bool> {
        let command = &self.script.commands[index];
        let addressed = match (command.first, command.last) {
            (None, _) => true,
            (Some(only), None) => self.matches(only, 0, lines, text)?,
            (Some(first), Some(last)) => self.in_range(index, first, last, lines, text)?,
        };
        Ok(addressed != command.negated)
    }

    /// Relative addresses count from the line `origin`.
    fn matches(&mut self, address: Address, origin: u64, lines: &mut Lines<'_>, text: &[u8]) -> Result<bool> {
        let number = lines.number;
        Ok(match address {
            Address::Line(line) => number == line,
            Address::Every { first, step } => number >= first && (number - first).is_multiple_of(step),
            Address::Last => lines.at_end()?,
            Address::Matching(pattern) => self.regex(pattern)?.is_match(text),
            Address::Following(count) => number - origin >= count,
            Address::Multiple(step) => step == 0 || number / step > origin / step,
        })
    }

    fn in_range(
        &mut self,
        index: usize,
        first: Address,
        last: Address,
        lines: &mut Lines<'_>,
        text: &[u8],
    ) -> Result<bool> {
        let number = lines.number;
        let origin = match (self.ranges[index], first) {
            (Range::Open(origin), _) => origin,
            // The command may not have been reached on the first line itself.
            (Range::Waiting, Address::Line(line)) if number >= line => number,
            (_, Address::Line(_)) => return Ok(false),
            _ if self.matches(first, 0, lines, text)? => number,
            _ => return Ok(false),
        };
        let entering = !self.is_open(index);
        let (ends, inside) = match last {
            Address::Line(line) => {
                let on_first = entering && !matches!(first, Address::Line(start) if start != number);
                (number >= line, number <= line || on_first)
            }
            Address::Matching(_) if entering => (false, true),
            _ => (self.matches(last, origin, lines, text)?, true),
        };
        self.ranges[index] = if ends { Range::Closed } else { Range::Open(origin) };
        Ok(inside)
    }
}
