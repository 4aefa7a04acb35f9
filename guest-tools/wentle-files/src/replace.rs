//! Exact replacements in a text file. The new text is printed, and the server saves it.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use command::{Output, Result};
use serde::Deserialize;

use crate::text::{first_chars, is_line_break, with_line_feeds};
use crate::{Refusal, overwrite, python};

#[derive(Deserialize)]
pub struct Replace {
    path: PathBuf,
    replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    target: String,
    replacement: String,
    start_line: Option<u64>,
    end_line: Option<u64>,
    allow_multiple: bool,
}

impl Replace {
    pub fn run(self) -> Result<()> {
        Output::stdout().put(self.edited()?.as_bytes())
    }

    /// For a disk that has no room for a draft. The file must not grow.
    pub fn run_in_place(self) -> Result<()> {
        let (text, failed) = (self.edited()?, Refusal::at(&self.path));
        if text.len() as u64 > fs::metadata(&self.path).map_err(&failed)?.len() {
            return Err(
                Refusal::BadRequest.because(format!("{}: No space left on device", self.path.display()))
            );
        }
        overwrite::copy(Cursor::new(text), &self.path).map_err(failed)
    }

    fn edited(&self) -> Result<String> {
        let bytes = fs::read(&self.path).map_err(Refusal::at(&self.path))?;
        let not_text = |_| Refusal::BadRequest.because(format!("{}: not UTF-8 text", self.path.display()));
        let text = String::from_utf8(bytes).map_err(not_text)?;
        self.replacements.iter().try_fold(text, |text, edit| edit.apply(&text))
    }
}

impl Replacement {
    /// Matches against the text as reading shows it, and leaves the bytes around each match as they are.
    fn apply(&self, stored: &str) -> Result<String> {
        let (shown, target) = (with_line_feeds(stored), with_line_feeds(&self.target));
        let start = end_of_line(&shown, self.start_line.unwrap_or(1).saturating_sub(1));
        let end = self.end_line.map_or(shown.len(), |line| end_of_line(&shown, line)).max(start);
        let places = || shown[start..end].match_indices(&*target).map(|(at, _)| start + at);
        match places().count() {
            0 => {
                let target = python::repr(first_chars(&self.target, 100));
                return Err(Refusal::BadRequest.because(format!("Target string not found: {target}")));
            }
            count @ 2.. if !self.allow_multiple => {
                let reason =
                    format!("Found {count} occurrences of target string but allow_multiple is false");
                return Err(Refusal::BadRequest.because(reason));
            }
            _ => {}
        }

        let replacement = match line_ending(stored) {
            "\n" => self.replacement.clone(),
            ending => with_line_feeds(&self.replacement).replace('\n', ending),
        };
        let (mut edited, mut rest, mut done) = (String::new(), stored, 0);
        for at in places() {
            edited.push_str(take_shown(&mut rest, at - done));
            take_shown(&mut rest, target.len());
            edited.push_str(&replacement);
            done = at + target.len();
        }
        Ok(edited + rest)
    }
}

/// The offset just after line `number`, or the text's end if it has no such line.
fn end_of_line(text: &str, number: u64) -> usize {
    text.split_inclusive(is_line_break).take(number.try_into().unwrap_or(usize::MAX)).map(str::len).sum()
}

/// How the first line ends.
fn line_ending(text: &str) -> &'static str {
    let ending = text.find(['\r', '\n']).map_or("", |at| &text[at..]);
    ["\r\n", "\r"].into_iter().find(|known| ending.starts_with(known)).unwrap_or("\n")
}

/// Splits off the stored text that is shown as `count` bytes, a CRLF being one.
fn take_shown<'a>(stored: &mut &'a str, count: usize) -> &'a str {
    let step = |at: usize, _| at + if stored.as_bytes()[at..].starts_with(b"\r\n") { 2 } else { 1 };
    let (taken, rest) = stored.split_at((0..count).fold(0, step));
    *stored = rest;
    taken
}
