//! The text being read: position, line numbers, and aliases spliced into it.

use std::borrow::Cow;

/// The text of the current command.
#[derive(Debug)]
pub(crate) struct Input<'a> {
    pub text: Cow<'a, [u8]>,
    pub position: usize,
    /// The number of the line at `counted`. Newlines are counted on demand.
    line: u32,
    counted: usize,
    /// The aliases whose values are being read, outermost first.
    aliases: Vec<ActiveAlias>,
}

#[derive(Debug)]
struct ActiveAlias {
    name: Vec<u8>,
    end: usize,
    ends_in_blank: bool,
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    position: usize,
    line: u32,
    counted: usize,
}

impl<'a> Input<'a> {
    pub fn new(text: &'a [u8], line: u32) -> Self {
        Self { text: Cow::Borrowed(text), position: 0, line, counted: 0, aliases: Vec::new() }
    }

    /// The line of the next byte.
    pub fn line(&mut self) -> u32 {
        if let Some(uncounted) = self.text.get(self.counted..self.position) {
            let newlines = uncounted.iter().filter(|&&byte| byte == b'\n').count();
            self.line = self.line.saturating_add(newlines as u32);
            self.counted = self.position;
        }
        self.line
    }

    /// The line of the first byte, before any has been read.
    pub fn first_line(&self) -> u32 {
        self.line
    }

    /// The line of the last byte read.
    pub fn last_line(&mut self) -> u32 {
        self.line().saturating_sub(u32::from(self.at_line_start() && self.position > 0))
    }

    pub fn at_line_start(&self) -> bool {
        self.text[..self.position].last().is_none_or(|&byte| byte == b'\n')
    }

    /// The text of the line of the last byte read.
    pub fn last_line_text(&self) -> Vec<u8> {
        let (before, after) = self.text.split_at(self.position.saturating_sub(1));
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
        self.text[start..end].to_vec()
    }

    pub fn rest(&self) -> &[u8] {
        &self.text[self.position..]
    }

    pub fn mark(&self) -> Mark {
        Mark { position: self.position, line: self.line, counted: self.counted }
    }

    pub fn rewind(&mut self, mark: Mark) {
        (self.position, self.line, self.counted) = (mark.position, mark.line, mark.counted);
    }

    /// Forgets the aliases that have been read to their end. Says whether the last of them ended in a blank.
    pub fn leave_aliases(&mut self) -> bool {
        let mut ends_in_blank = false;
        while let Some(alias) = self.aliases.pop_if(|alias| alias.end <= self.position) {
            ends_in_blank = alias.ends_in_blank;
        }
        ends_in_blank
    }

    pub fn is_reading_alias(&self, name: &[u8]) -> bool {
        self.aliases.iter().any(|alias| alias.name == name)
    }

    pub fn at_alias_end(&self) -> bool {
        self.aliases.last().is_some_and(|alias| alias.end == self.position)
    }

    /// Replaces the word just read, which began at `start`, with an alias's value, and goes back to read it.
    pub fn enter_alias(&mut self, start: usize, name: Vec<u8>, value: &[u8]) {
        self.line();
        let (old_end, end) = (self.position, start + value.len());
        let moved = |offset: usize| offset.saturating_sub(old_end) + end;
        self.text.to_mut().splice(start..old_end, value.iter().copied());
        // Newlines in the value are not lines of the script.
        self.counted = moved(self.counted);
        for outer in &mut self.aliases {
            outer.end = moved(outer.end);
        }
        self.aliases.push(ActiveAlias {
            name,
            end,
            ends_in_blank: matches!(value.last(), Some(b' ' | b'\t')),
        });
        self.position = start;
    }

    /// What the next command starts with: the unread text, unless it is to be discarded.
    pub fn into_rest(mut self, discard: bool) -> Input<'static> {
        if discard {
            self.position = self.text.len();
        }
        let line = self.line();
        self.leave_aliases();
        for alias in &mut self.aliases {
            alias.end -= self.position;
        }
        let text = Cow::Owned(self.rest().to_vec());
        Input { text, position: 0, line, counted: self.counted - self.position, aliases: self.aliases }
    }
}
