//! Writes hunks as changes to words.

use std::ops::Range;

use posix_regex::Regex;

use super::{Palette, lines};
use crate::put;
use crate::text::{Comparison, Hunk, Kind, Texts, chomp, is_space};

/// How changed words are marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordStyle {
    /// `[-old-]{+new+}`
    Plain,
    /// By colour alone.
    Colour,
    /// Each run on a line of its own, with `~` for a newline.
    Porcelain,
}

pub struct WordWriter<'a> {
    pub style: WordStyle,
    /// What a word is, if not a run of anything but white space.
    pub pattern: Option<&'a Regex>,
    pub palette: &'a Palette,
}

impl WordWriter<'_> {
    pub fn hunk(&self, out: &mut Vec<u8>, texts: &Texts, hunk: &Hunk) {
        lines::header(out, hunk, self.palette);
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (kind, line) in texts.lines_of(hunk) {
            match kind {
                Kind::Removed => put!(&mut removed, chomp(line), "\n"),
                Kind::Added => put!(&mut added, chomp(line), "\n"),
                Kind::Context => {
                    self.replacement(out, &std::mem::take(&mut removed), &std::mem::take(&mut added));
                    let (sign, end) =
                        if self.style == WordStyle::Porcelain { (" ", "~\n") } else { ("", "") };
                    lines::painted(out, &self.palette.context, sign, line, self.palette);
                    put!(out, end);
                }
            }
        }
        self.replacement(out, &removed, &added);
    }

    fn replacement(&self, out: &mut Vec<u8>, removed: &[u8], added: &[u8]) {
        if added.is_empty() {
            return self.run(out, Kind::Removed, removed);
        }
        let (old, new) = (self.words(removed), self.words(added));
        let [old_words, new_words] = [(removed, &old), (added, &new)]
            .map(|(text, words)| words.iter().map(|word| &text[word.clone()]).collect::<Vec<_>>());
        let span = |words: &[Range<usize>], range: Range<usize>| {
            let end = words[..range.end].last().map_or(0, |word| word.end);
            words[range].first().map_or(end, |word| word.start)..end
        };
        let mut done = 0;
        for edit in
            (Comparison { ignore_indentation: true, ..Comparison::default() }).edits(&old_words, &new_words)
        {
            let inserted = span(&new, edit.new);
            self.run(out, Kind::Context, &added[done..inserted.start]);
            self.run(out, Kind::Removed, &removed[span(&old, edit.old)]);
            done = inserted.end;
            self.run(out, Kind::Added, &added[inserted]);
        }
        self.run(out, Kind::Context, &added[done..]);
    }

    fn words(&self, text: &[u8]) -> Vec<Range<usize>> {
        let (mut words, mut at) = (Vec::new(), 0);
        let next = |at: usize| match self.pattern {
            Some(pattern) => pattern.find_at(text, at).map(|word| {
                word.start
                    ..memchr::memchr(b'\n', &text[word.clone()]).map_or(word.end, |end| word.start + end)
            }),
            None => {
                let start = at + text[at..].iter().position(|byte| !is_space(byte))?;
                Some(start..start + text[start..].iter().take_while(|byte| !is_space(byte)).count())
            }
        };
        while let Some(word) = (at < text.len()).then(|| next(at)).flatten() {
            at = word.end + usize::from(word.is_empty());
            words.extend((!word.is_empty()).then_some(word));
        }
        words
    }

    fn run(&self, out: &mut Vec<u8>, kind: Kind, text: &[u8]) {
        let (colour, sign, brackets) = match kind {
            Kind::Context => (&self.palette.context, " ", ("", "")),
            Kind::Removed => (&self.palette.old, "-", ("[-", "-]")),
            Kind::Added => (&self.palette.new, "+", ("{+", "+}")),
        };
        let ((open, close), newline) = match self.style {
            WordStyle::Plain => (brackets, "\n"),
            WordStyle::Colour => (("", ""), "\n"),
            WordStyle::Porcelain => ((sign, "\n"), "~\n"),
        };
        for line in crate::text::lines(text) {
            if line != b"\n" {
                put!(out, colour, open, chomp(line), close, self.palette.reset_after(colour));
            }
            if line.ends_with(b"\n") {
                put!(out, newline);
            }
        }
    }
}
