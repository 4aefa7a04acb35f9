//! Searching and replacing. Text is sought as it is, in either case, unless the prompt's switches say otherwise.

use std::collections::HashMap;
use std::rc::Rc;

use command::{Error, Result};
use posix_regex::{Regex, Syntax};

use super::Nano;
use super::display::Answer;
use crate::shared::buffer::Position;
use crate::shared::pattern::{self, Substitution};

impl Nano {
    fn ask_for_pattern(&mut self, purpose: &str) -> Result<()> {
        let last = if self.sought.is_empty() {
            String::new()
        } else {
            format!(" [{}]", String::from_utf8_lossy(&self.sought))
        };
        let answer = self.ask_with_switches(&format!("Search{purpose}{last}"), b"", true)?;
        if !answer.is_empty() {
            self.sought = answer;
        }
        Ok(())
    }

    fn regex(&mut self) -> Result<Rc<Regex>> {
        self.document.search.compile(&self.sought, false)
    }

    pub(super) fn search(&mut self, is_forward: bool) -> Result<()> {
        self.ask_for_pattern(if is_forward { "" } else { " [Backwards]" })?;
        self.find_next(is_forward)
    }

    fn not_found(&self) -> Error {
        Error::new(format!("\"{}\" not found", String::from_utf8_lossy(&self.sought)))
    }

    pub(super) fn find_next(&mut self, is_forward: bool) -> Result<()> {
        let (regex, from) = (self.regex()?, self.document.cursor);
        let found =
            pattern::find(&self.document.buffer, &regex, from, is_forward).ok_or_else(|| self.not_found())?;
        self.document.cursor = found.start;
        if found.start == from {
            self.message = "This is the only occurrence".into();
        } else if (found.start < from) == is_forward {
            self.message = "Search Wrapped".into();
        }
        Ok(())
    }

    pub(super) fn replace(&mut self) -> Result<()> {
        self.ask_for_pattern(" (to replace)")?;
        let (regex, replacement) = (self.regex()?, self.ask("Replace with", b"")?);
        let substitution = Substitution { regex, replacement, skipped: 0, is_global: true, is_vim: false };
        let (home, buffer) = (self.document.cursor, &self.document.buffer);
        // From the cursor to the end, and then from the start to the cursor.
        let spans = match self.region() {
            Some(region) => vec![region],
            None => vec![home..buffer.end_of(buffer.last()), Position::default()..home],
        };
        let mut matches = Vec::new();
        for span in spans {
            for line in (span.start.line..=span.end.line)
                .filter(|&line| line < buffer.last() || !buffer.line(line).is_empty())
            {
                let is_within = |byte: usize| span.contains(&Position { line, byte });
                let found =
                    substitution.regex.find_iter(buffer.line(line)).filter(|found| is_within(found.start));
                matches.extend(
                    found.map(|found| {
                        (line, found.clone(), self.replacement(&substitution, line, found.start))
                    }),
                );
            }
        }
        if matches.is_empty() {
            return Err(self.not_found());
        }
        // What has been replaced in each line, and by how much, moves what comes after it there.
        let mut growth = HashMap::<usize, Vec<(usize, isize)>>::new();
        let (mut answer, mut count) = (Ok(Answer::No), 0);
        for (line, found, text) in matches {
            let earlier = growth.entry(line).or_default();
            let shift = earlier.iter().filter(|(start, _)| *start < found.start).map(|(_, by)| by).sum();
            let [start, end] = [found.start, found.end]
                .map(|byte| Position { line, byte: byte.saturating_add_signed(shift) });
            if !matches!(answer, Ok(Answer::All)) {
                (self.document.cursor, self.mark) = (start, Some(end));
                answer = self.confirm("Replace this instance?", true);
            }
            match answer {
                Ok(Answer::No) => continue,
                Ok(_) => self.document.buffer.replace(start..end, &text),
                Err(_) => break,
            };
            earlier.push((found.start, text.len() as isize - found.len() as isize));
            count += 1;
        }
        (self.document.cursor, self.mark) = (self.document.buffer.clamp(home), None);
        self.message = format!("Replaced {count} occurrence{}", if count == 1 { "" } else { "s" });
        Ok(())
    }

    fn replacement(&self, substitution: &Substitution, line: usize, start: usize) -> Vec<u8> {
        if self.document.search.syntax == Syntax::Fixed {
            return substitution.replacement.clone();
        }
        // An ampersand is not special here.
        let replacement =
            substitution.replacement.split(|&byte| byte == b'&').collect::<Vec<_>>().join(&b"\\&"[..]);
        Substitution { replacement, ..substitution.clone() }
            .replacement_at(self.document.buffer.line(line), start)
    }
}
