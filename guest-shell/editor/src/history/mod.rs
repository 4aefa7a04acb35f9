//! The list of earlier commands, and its form in a file.

mod expansion;
mod words;

use std::collections::VecDeque;
use std::io::Write;

pub use expansion::{Expanded, Expander};
pub use words::split_words;

/// One command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What was typed, without the last newline.
    pub text: Box<[u8]>,
    /// When, in seconds since 1970.
    pub time: i64,
}

/// Commands, oldest first. An index counts from the oldest that is kept; a number is what `history` shows.
#[derive(Debug, Default)]
pub struct History {
    entries: VecDeque<Entry>,
    /// How many entries have been dropped from the front.
    forgotten: usize,
}

impl History {
    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry> + ExactSizeIterator {
        self.entries.iter()
    }

    /// The command at `index`.
    pub fn text(&self, index: usize) -> Option<&[u8]> {
        self.entries.get(index).map(|entry| &*entry.text)
    }

    /// The newest command.
    pub fn last(&self) -> Option<&[u8]> {
        self.entries.back().map(|entry| &*entry.text)
    }

    /// The number of the oldest entry.
    pub fn first_number(&self) -> usize {
        self.forgotten + 1
    }

    /// The index of the entry with this number.
    pub fn index_of(&self, number: usize) -> Option<usize> {
        number.checked_sub(self.first_number()).filter(|index| *index < self.len())
    }

    /// Adds a command.
    pub fn push(&mut self, text: &[u8], time: i64) {
        self.entries.push_back(Entry { text: text.into(), time });
    }

    /// Keeps the entries for whose index and text `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &[u8]) -> bool) {
        let mut indexes = 0..;
        self.entries.retain(|entry| indexes.next().is_some_and(|index| keep(index, &entry.text)));
    }

    /// Drops all but the newest `limit` entries, which keep their numbers.
    pub fn limit(&mut self, limit: usize) {
        let excess = self.len().saturating_sub(limit);
        self.entries.drain(..excess);
        self.forgotten += excess;
    }

    /// Adds the commands in a history file. Those without a time stamp get `now`.
    ///
    /// A stamp is a line such as `#1700000000`. In a file that starts with one, each entry runs to the next
    /// stamp; in any other, each line is an entry.
    pub fn load(&mut self, file: &[u8], now: i64) {
        let stamp = |line: &[u8]| str::from_utf8(line.strip_prefix(b"#")?).ok()?.parse::<u32>().ok();
        let mut lines = file.strip_suffix(b"\n").unwrap_or(file).split(|byte| *byte == b'\n').peekable();
        let multi_line = lines.peek().is_some_and(|line| stamp(line).is_some());
        let mut time = now;
        while let Some(line) = lines.next() {
            if let Some(seconds) = stamp(line) {
                time = seconds.into();
            } else if !line.is_empty() {
                let mut text = line.to_vec();
                while let Some(more) = lines.next_if(|line| multi_line && stamp(line).is_none()) {
                    text.push(b'\n');
                    text.extend(more);
                }
                self.push(&text, time);
            }
        }
    }

    /// The newest `count` entries, as a history file.
    pub fn save(&self, count: usize, stamped: bool) -> Vec<u8> {
        let mut file = Vec::new();
        for entry in self.iter().skip(self.len().saturating_sub(count)) {
            if stamped {
                writeln!(file, "#{}", entry.time).expect("a Vec takes any write");
            }
            file.extend(&entry.text);
            file.push(b'\n');
        }
        file
    }
}
