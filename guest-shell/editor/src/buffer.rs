//! The line being edited: its text, the cursor, and what there is to undo.

use std::ops::Range;

use crate::text::{first_char, next_boundary, previous_boundary};

/// One replacement, with what it takes to reverse it.
#[derive(Debug)]
struct Change {
    inserted: Range<usize>,
    removed: Vec<u8>,
}

/// What counts as a word.
#[derive(Clone, Copy)]
pub enum Words {
    /// Letters and digits.
    Alphanumeric,
    /// Anything but blanks.
    Spaced,
    /// Anything but blanks and slashes.
    PathComponents,
}

#[derive(Debug, Default)]
pub struct Buffer {
    text: Vec<u8>,
    /// The cursor, as an offset into the text.
    pub point: usize,
    changes: Vec<Change>,
}

impl Buffer {
    pub fn new(text: &[u8]) -> Self {
        Self { text: text.to_vec(), point: text.len(), changes: Vec::new() }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Replaces `range`, and leaves the cursor after the new text.
    pub fn replace(&mut self, range: Range<usize>, text: &[u8]) {
        if range.is_empty() && text.is_empty() {
            return;
        }
        let inserted = range.start..range.start + text.len();
        self.point = inserted.end;
        let removed = self.text.splice(range, text.iter().copied()).collect();
        self.changes.push(Change { inserted, removed });
    }

    pub fn insert(&mut self, text: &[u8]) {
        self.replace(self.point..self.point, text);
    }

    /// Inserts text that is undone together with the insertion before it.
    pub fn continue_insert(&mut self, text: &[u8]) {
        match self.changes.last_mut() {
            Some(last) if last.inserted.end == self.point => {
                last.inserted.end += text.len();
                self.text.splice(self.point..self.point, text.iter().copied());
                self.point += text.len();
            }
            _ => self.insert(text),
        }
    }

    /// Reverses the last change, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let Some(Change { inserted, removed }) = self.changes.pop() else { return false };
        self.point = inserted.start + removed.len();
        self.text.splice(inserted, removed);
        true
    }

    pub fn after(&self, offset: usize) -> usize {
        next_boundary(&self.text, offset)
    }

    pub fn before(&self, offset: usize) -> usize {
        previous_boundary(&self.text, offset)
    }

    /// The end of the word at or after `offset`.
    pub fn word_end(&self, mut offset: usize, words: Words) -> usize {
        for inside in [false, true] {
            while offset < self.text.len() && self.in_word(offset, words) == inside {
                offset = self.after(offset);
            }
        }
        offset
    }

    /// The start of the word before `offset`.
    pub fn word_start(&self, mut offset: usize, words: Words) -> usize {
        for inside in [false, true] {
            while offset > 0 && self.in_word(self.before(offset), words) == inside {
                offset = self.before(offset);
            }
        }
        offset
    }

    fn in_word(&self, offset: usize, words: Words) -> bool {
        let byte = self.text[offset];
        match words {
            Words::Alphanumeric => first_char(&self.text[offset..]).is_some_and(char::is_alphanumeric),
            Words::Spaced => !byte.is_ascii_whitespace(),
            Words::PathComponents => !byte.is_ascii_whitespace() && byte != b'/',
        }
    }

    /// Exchanges two ranges, the first of which ends no later than the second starts.
    pub fn swap(&mut self, first: Range<usize>, second: Range<usize>) {
        let between = &self.text[first.end..second.start];
        let swapped = [&self.text[second.clone()], between, &self.text[first.clone()]].concat();
        self.replace(first.start..second.end, &swapped);
    }
}
