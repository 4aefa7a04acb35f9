//! What the keys that move and change text do.

use std::ops::Range;

use crate::buffer::Words;
use crate::keymap::Action;
use crate::session::{Key, Last, Session, Step};

const KILL_RING_SIZE: usize = 10;

impl Session<'_> {
    /// Does what `key` is bound to, unless that ends the line or takes over the keyboard.
    pub fn perform(&mut self, key: &Key) -> Step {
        let last = std::mem::take(&mut self.last);
        let Some(action) = key.action else {
            self.ring();
            return Ok(());
        };
        let (point, end) = (self.buffer.point, self.buffer.text().len());
        let word_start = |words| self.buffer.word_start(point, words);
        let word_end = || self.buffer.word_end(point, Words::Alphanumeric);
        match action {
            Action::SelfInsert => self.type_text(&key.bytes, last),
            Action::QuotedInsert => {
                let byte = self.read_byte()?;
                self.type_text(&[byte], last);
            }
            Action::BracketedPasteBegin => {
                let text = self.read_paste()?;
                self.buffer.insert(&text);
            }

            Action::BeginningOfLine => self.buffer.point = 0,
            Action::EndOfLine => self.buffer.point = end,
            Action::BackwardChar => self.buffer.point = self.buffer.before(point),
            Action::ForwardChar => self.buffer.point = self.buffer.after(point),
            Action::BackwardWord => self.buffer.point = word_start(Words::Alphanumeric),
            Action::ForwardWord => self.buffer.point = word_end(),
            Action::SetMark => self.mark = point,
            Action::ExchangePointAndMark => (self.buffer.point, self.mark) = (self.mark.min(end), point),

            Action::BackwardDeleteChar => self.delete(self.buffer.before(point)..point),
            Action::DeleteChar => self.delete(point..self.buffer.after(point)),
            Action::DeleteHorizontalSpace => self.delete_blanks(),
            Action::KillLine => self.kill(point..end, last),
            Action::KillWholeLine => self.kill(0..end, last),
            Action::UnixLineDiscard | Action::BackwardKillLine => self.kill(0..point, last),
            Action::KillWord => self.kill(point..word_end(), last),
            Action::BackwardKillWord => self.kill(word_start(Words::Alphanumeric)..point, last),
            Action::UnixWordRubout => self.kill(word_start(Words::Spaced)..point, last),
            Action::UnixFilenameRubout => self.kill(word_start(Words::PathComponents)..point, last),
            Action::Yank => self.yank(point, 0),
            Action::YankPop => match last {
                Last::Yank { start, back } => self.yank(start, back + 1),
                _ => self.ring(),
            },

            Action::TransposeChars => self.transpose_chars(),
            Action::TransposeWords => self.transpose_words(),
            Action::UpcaseWord | Action::DowncaseWord | Action::CapitalizeWord => {
                self.change_case(point..word_end(), action);
            }
            Action::Undo => {
                if !self.buffer.undo() {
                    self.ring();
                }
            }
            Action::RevertLine => while self.buffer.undo() {},
            Action::ClearScreen => {
                self.display.clear_screen();
                self.restart_display();
            }

            Action::PreviousHistory => self.step_history(true),
            Action::NextHistory => self.step_history(false),
            Action::BeginningOfHistory => self.recall_entry(0),
            Action::EndOfHistory => self.recall_entry(usize::MAX),
            Action::HistorySearchBackward => self.search_prefix(true, last),
            Action::HistorySearchForward => self.search_prefix(false, last),
            Action::YankLastArg => self.yank_last_argument(last),

            Action::Complete => self.complete(last)?,
            Action::PossibleCompletions => self.list_completions()?,
            Action::InsertCompletions => self.insert_completions(),

            Action::Abort => self.ring(),
            Action::AcceptLine
            | Action::OperateAndGetNext
            | Action::InsertComment
            | Action::DigitArgument
            | Action::ReverseSearchHistory
            | Action::ForwardSearchHistory => {}
        }
        Ok(())
    }

    fn type_text(&mut self, text: &[u8], last: Last) {
        if last == Last::Insert {
            self.buffer.continue_insert(text);
        } else {
            self.buffer.insert(text);
        }
        self.last = Last::Insert;
    }

    fn delete(&mut self, range: Range<usize>) {
        if range.is_empty() { self.ring() } else { self.buffer.replace(range, b"") }
    }

    fn delete_blanks(&mut self) {
        let (before, after) = self.buffer.text().split_at(self.buffer.point);
        let end = self.buffer.text().len() - after.trim_ascii_start().len();
        self.buffer.replace(before.trim_ascii_end().len()..end, b"");
    }

    /// Cuts `range`. Kills in a row are yanked back as one.
    fn kill(&mut self, range: Range<usize>, last: Last) {
        if range.is_empty() {
            self.last = if last == Last::Kill { last } else { Last::Other };
            return;
        }
        let (text, kills) = (&self.buffer.text()[range.clone()], &mut self.editor.kills);
        match kills.last_mut().filter(|_| last == Last::Kill) {
            Some(newest) if range.start < self.buffer.point => *newest = [text, newest].concat(),
            Some(newest) => newest.extend(text),
            None => kills.push(text.to_vec()),
        }
        if kills.len() > KILL_RING_SIZE {
            kills.remove(0);
        }
        self.buffer.replace(range, b"");
        self.last = Last::Kill;
    }

    fn yank(&mut self, start: usize, back: usize) {
        let Some(text) = self.editor.kills.iter().rev().cycle().nth(back) else { return self.ring() };
        self.buffer.replace(start..self.buffer.point, text);
        self.last = Last::Yank { start, back };
    }

    fn transpose_chars(&mut self) {
        let end = self.buffer.after(self.buffer.point);
        let middle = self.buffer.before(end);
        if middle == 0 {
            return self.ring();
        }
        self.buffer.swap(self.buffer.before(middle)..middle, middle..end);
    }

    fn transpose_words(&mut self) {
        let (buffer, words) = (&mut self.buffer, Words::Alphanumeric);
        let second = buffer.word_start(buffer.word_end(buffer.point, words), words);
        let first = buffer.word_start(second, words);
        let first_end = buffer.word_end(first, words);
        if first == second || first_end > second {
            return self.ring();
        }
        buffer.swap(first..first_end, second..buffer.word_end(second, words));
    }

    fn change_case(&mut self, range: Range<usize>, action: Action) {
        let (mut changed, mut upper) = (Vec::new(), action != Action::DowncaseWord);
        for chunk in self.buffer.text()[range.clone()].utf8_chunks() {
            let mut text = String::new();
            for character in chunk.valid().chars() {
                if upper {
                    text.extend(character.to_uppercase());
                } else {
                    text.extend(character.to_lowercase());
                }
                upper &= action == Action::UpcaseWord || !character.is_alphanumeric();
            }
            changed.extend([text.as_bytes(), chunk.invalid()].concat());
        }
        self.buffer.replace(range, &changed);
    }
}
