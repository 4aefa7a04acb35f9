//! Tab completion. The editor finds the word and inserts or lists the matches; the host says what they are.

mod context;

use std::io::Write;

pub use context::{Context, Expected};

use crate::session::{Last, Session, Step};
use crate::text::push_visible;

/// From this many matches up, the editor asks before listing them.
const ASK_FROM: usize = 100;

/// One thing that the word could become.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The whole word, without quotes.
    pub text: Vec<u8>,
    /// What follows it if it is the only match.
    pub ending: Ending,
}

/// What follows a finished word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// A slash, for a directory.
    Slash,
    /// The closing quote, if one is open, and a space.
    Space,
    /// Nothing.
    Nothing,
}

/// The host's answer, in any order.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The matches.
    pub candidates: Vec<Candidate>,
    /// Whether they are file names, which are quoted when inserted and listed without their directory.
    pub file_names: bool,
}

impl Completions {
    fn shared_prefix(&self, ignore_case: bool) -> &[u8] {
        let same = |(a, b): &(&u8, &u8)| a == b || (ignore_case && a.eq_ignore_ascii_case(b));
        let first = &self.candidates[0].text;
        let lengths =
            self.candidates.iter().map(|other| first.iter().zip(&other.text).take_while(same).count());
        let mut len = lengths.min().unwrap_or(0);
        while len > 0 && first.get(len).is_some_and(|byte| byte & 0xc0 == 0x80) {
            len -= 1;
        }
        &first[..len]
    }

    fn quoted(&self, text: &[u8], quote: Option<u8>) -> Vec<u8> {
        let mut out = Vec::new();
        for &byte in text {
            match (quote, byte) {
                _ if !self.file_names => out.push(byte),
                (Some(b'\''), b'\'') => out.extend(b"'\\''"),
                (Some(b'"'), b'!') => out.extend(b"\"\\!\""),
                (Some(b'"'), b'"' | b'$' | b'`' | b'\\') => out.extend([b'\\', byte]),
                (None, b'\n') => out.extend(b"'\n'"),
                (None, _) if b" \t\\\"'<>=;|&()#$`?*[]!:{}".contains(&byte) => out.extend([b'\\', byte]),
                _ => out.push(byte),
            }
        }
        out
    }

    /// Each match as it is listed, with its width.
    fn labels(&self) -> Vec<(Vec<u8>, usize)> {
        let label = |candidate: &Candidate| {
            let start = if self.file_names { directory_length(&candidate.text) } else { 0 };
            let slash: &[u8] = if candidate.ending == Ending::Slash { b"/" } else { b"" };
            let mut label = Vec::new();
            let width = push_visible(&mut label, &[&candidate.text[start..], slash].concat());
            (label, width)
        };
        self.candidates.iter().map(label).collect()
    }
}

/// The length of `path` up to and including its last slash.
pub fn directory_length(path: &[u8]) -> usize {
    memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)
}

impl Session<'_> {
    /// Adds what all matches share. If that is nothing, a second Tab lists them.
    pub(crate) fn complete(&mut self, last: Last) -> Step {
        let Some((context, completions)) = self.gather() else { return Ok(()) };
        if let [only] = &completions.candidates[..] {
            self.replace_word(&context, &completions, &only.text);
            self.end_word(&context, only.ending);
            return Ok(());
        }
        let shared = completions.shared_prefix(self.editor.settings.ignore_case);
        if shared.len() > context.word.len() {
            self.replace_word(&context, &completions, shared);
        } else {
            self.last = Last::Ambiguous;
        }
        if self.editor.settings.show_all || (last == Last::Ambiguous && self.last == last) {
            return self.list(&completions);
        }
        self.ring();
        Ok(())
    }

    pub(crate) fn list_completions(&mut self) -> Step {
        self.gather().map_or(Ok(()), |(_, completions)| self.list(&completions))
    }

    pub(crate) fn insert_completions(&mut self) {
        let Some((context, completions)) = self.gather() else { return };
        let mut all = Vec::new();
        for candidate in &completions.candidates {
            all.extend(completions.quoted(&candidate.text, None));
            all.push(b' ');
        }
        self.buffer.replace(context.start..context.point, &all);
    }

    /// The sorted matches, if there are any.
    fn gather(&mut self) -> Option<(Context, Completions)> {
        let context = Context::new(self.buffer.text(), self.buffer.point, self.editor.settings.ignore_case);
        let mut completions = self.host.complete(&context);
        completions.candidates.sort_unstable();
        completions.candidates.dedup_by(|a, b| a.text == b.text);
        if completions.candidates.is_empty() {
            self.ring();
            return None;
        }
        Some((context, completions))
    }

    /// Makes the word `text`. As much as possible stays as it was typed, so that `~` and `$HOME` do.
    fn replace_word(&mut self, context: &Context, completions: &Completions, text: &[u8]) {
        if let Some(rest) = text.strip_prefix(&context.word[..]) {
            return self.buffer.insert(&completions.quoted(rest, context.quote));
        }
        let (directory, name) = text.split_at(directory_length(text));
        let (kept, rest) = match context.line[context.start..context.point].starts_with(directory) {
            true => (directory.len(), name),
            false => (0, text),
        };
        let replacement = [context.quote.as_slice(), &completions.quoted(rest, context.quote)].concat();
        self.buffer.replace(context.start + kept..context.point, &replacement);
    }

    fn end_word(&mut self, context: &Context, ending: Ending) {
        let (before, after) = self.buffer.text().split_at(self.buffer.point);
        match ending {
            Ending::Slash if after.starts_with(b"/") => self.buffer.point += 1,
            Ending::Slash if !before.ends_with(b"/") => self.buffer.continue_insert(b"/"),
            Ending::Space if after.is_empty() => {
                self.buffer.continue_insert(&[context.quote.as_slice(), b" "].concat());
            }
            _ => {}
        }
    }

    fn list(&mut self, completions: &Completions) -> Step {
        self.leave_line();
        let labels = completions.labels();
        if labels.len() < ASK_FROM || self.confirm(labels.len())? {
            let width = labels.iter().map(|(_, width)| width + 2).max().unwrap_or(1);
            let rows = labels.len().div_ceil((self.host.size().columns.saturating_sub(1) / width).max(1));
            for row in 0..rows {
                let mut padding = 0;
                for (label, own_width) in labels[row..].iter().step_by(rows) {
                    self.display.out.extend(std::iter::repeat_n(b' ', padding).chain(label.iter().copied()));
                    padding = width - own_width;
                }
                self.display.out.push(b'\n');
            }
        }
        self.restart_display();
        Ok(())
    }

    fn confirm(&mut self, count: usize) -> Step<bool> {
        write!(self.display.out, "Display all {count} possibilities? (y or n)")
            .expect("a Vec takes any write");
        let answer = loop {
            match self.read_byte()? {
                b'y' | b'Y' | b' ' => break true,
                b'n' | b'N' | 0x07 | 0x7f => break false,
                _ => self.ring(),
            }
        };
        self.display.out.push(b'\n');
        Ok(answer)
    }
}
