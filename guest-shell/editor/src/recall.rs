//! The keys that bring back earlier lines: arrows, searches and Alt-dot.

use crate::buffer::Buffer;
use crate::history::{History, split_words};
use crate::keymap::Action;
use crate::session::{Key, Last, Session, Step};
use crate::text::{previous_boundary, push_visible};

/// Which history entry is being edited. Edits last until a line is accepted, and never change the history.
pub struct Recall {
    index: usize,
    /// The index that stands for the new line: one past the last entry.
    newest: usize,
    /// The other entries that have been visited, as they were left.
    visited: Vec<(usize, Buffer)>,
}

impl Recall {
    pub fn new(history: &History) -> Self {
        Self { index: history.len(), newest: history.len(), visited: Vec::new() }
    }

    /// The indexes beyond the current one, nearest first.
    fn onward(&self, backward: bool) -> impl Iterator<Item = usize> + use<> {
        let (index, count) = (self.index, if backward { self.index } else { self.newest - self.index });
        (1..=count).map(move |step| if backward { index - step } else { index + step })
    }
}

/// An incremental search in progress.
struct Search {
    query: Vec<u8>,
    backward: bool,
    failed: bool,
}

impl Search {
    fn prompt(&self) -> Vec<u8> {
        let failed = if self.failed { "failed " } else { "" };
        let reverse = if self.backward { "reverse-" } else { "" };
        let mut prompt = format!("({failed}{reverse}i-search)`").into_bytes();
        push_visible(&mut prompt, &self.query);
        prompt.extend(b"': ");
        prompt
    }

    fn find_in(&self, line: &[u8]) -> Option<usize> {
        let mut starts = (0..line.len()).filter(|start| line[*start..].starts_with(&self.query));
        if self.backward { starts.next_back() } else { starts.next() }
    }
}

impl Session<'_> {
    fn entry(&self, index: usize) -> &[u8] {
        match self.recall.visited.iter().find(|(own, _)| *own == index) {
            Some((_, buffer)) => buffer.text(),
            None => self.host.history().text(index).unwrap_or_default(),
        }
    }

    /// Edits the entry at `index`, or the new line if there is no such entry.
    pub fn recall_entry(&mut self, index: usize) {
        let index = index.min(self.recall.newest);
        if index == self.recall.index {
            return;
        }
        let buffer = match self.recall.visited.iter().position(|(own, _)| *own == index) {
            Some(position) => self.recall.visited.swap_remove(position).1,
            None => Buffer::new(self.entry(index)),
        };
        self.recall.visited.push((self.recall.index, std::mem::replace(&mut self.buffer, buffer)));
        self.recall.index = index;
        self.buffer.point = self.buffer.text().len();
    }

    pub fn step_history(&mut self, backward: bool) {
        match self.recall.onward(backward).next() {
            Some(index) => self.recall_entry(index),
            None => self.ring(),
        }
    }

    /// Arranges for the next line to start as the entry after this one.
    pub fn remember_next_entry(&mut self) {
        if self.recall.index < self.recall.newest {
            self.editor.next_entry = Some(self.host.history().first_number() + self.recall.index + 1);
        }
    }

    pub fn resume_history(&mut self) {
        if let Some(index) =
            self.editor.next_entry.take().and_then(|number| self.host.history().index_of(number))
        {
            self.recall_entry(index);
        }
    }

    /// Goes to the next entry that starts with the text before the cursor.
    pub fn search_prefix(&mut self, backward: bool, last: Last) {
        let len = if let Last::PrefixSearch(len) = last { len } else { self.buffer.point };
        let line = self.buffer.text();
        let fits = |entry: &[u8]| entry.starts_with(&line[..len]) && entry != line;
        match self.recall.onward(backward).find(|index| fits(self.entry(*index))) {
            Some(index) => self.recall_entry(index),
            None => self.ring(),
        }
        if len > 0 {
            self.buffer.point = len;
        }
        self.last = Last::PrefixSearch(len);
    }

    /// Inserts the last word of the entry before, and when repeated, of the one before that instead.
    pub fn yank_last_argument(&mut self, last: Last) {
        let (start, back) = match last {
            Last::YankArgument { start, back } => (start, back + 1),
            _ => (self.buffer.point, 1),
        };
        let entry = self.recall.index.checked_sub(back).and_then(|index| self.host.history().text(index));
        let Some(entry) = entry else { return self.ring() };
        self.buffer.replace(start..self.buffer.point, split_words(entry).last().unwrap_or(&&b""[..]));
        self.last = Last::YankArgument { start, back };
    }

    /// Runs an incremental search. Returns the key that ended it, if that key has its own work to do.
    pub fn search(&mut self, backward: bool) -> Step<Option<Key>> {
        let origin = (self.recall.index, self.buffer.point);
        let mut search = Search { query: Vec::new(), backward, failed: false };
        self.last = Last::Other;
        let ending = loop {
            self.mode_prompt = Some(search.prompt());
            let key = self.read_key()?;
            let mut advance = false;
            match key.action {
                Some(Action::SelfInsert) => search.query.extend(key.bytes),
                Some(Action::BracketedPasteBegin) => search.query.extend(self.read_paste()?),
                Some(Action::BackwardDeleteChar) => {
                    search.query.truncate(previous_boundary(&search.query, search.query.len()));
                }
                Some(action @ (Action::ReverseSearchHistory | Action::ForwardSearchHistory)) => {
                    search.backward = action == Action::ReverseSearchHistory;
                    advance = !search.query.is_empty();
                    if !advance {
                        search.query.clone_from(&self.editor.last_search);
                    }
                }
                Some(Action::Abort) => {
                    self.recall_entry(origin.0);
                    self.buffer.point = origin.1;
                    break None;
                }
                None => break None,
                Some(_) => break Some(key),
            }
            search.failed = !search.query.is_empty() && !self.find_match(&search, advance);
            if search.failed {
                self.ring();
            }
        };
        self.mode_prompt = None;
        if !search.query.is_empty() {
            self.editor.last_search = search.query;
        }
        Ok(ending)
    }

    /// Moves to the nearest match, which with `advance` may not be the one at the cursor.
    fn find_match(&mut self, search: &Search, advance: bool) -> bool {
        let (line, point, skip) = (self.buffer.text(), self.buffer.point, usize::from(advance));
        let rest = match search.backward {
            true => 0..line.len().min(point + search.query.len() - skip),
            false => line.len().min(point + skip)..line.len(),
        };
        if let Some(offset) = search.find_in(&line[rest.clone()]) {
            self.buffer.point = rest.start + offset;
            return true;
        }
        let mut others = self.recall.onward(search.backward).filter(|index| self.entry(*index) != line);
        let found = others.find_map(|index| Some((index, search.find_in(self.entry(index))?)));
        let Some((index, offset)) = found else { return false };
        self.recall_entry(index);
        self.buffer.point = offset;
        true
    }
}
