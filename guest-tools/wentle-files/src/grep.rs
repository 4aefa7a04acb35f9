//! The lines of text files that match a pattern.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use command::Result;
use posix_regex::{Options, Regex, Syntax};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Refusal;
use crate::python::{self, Wildcard};
use crate::skipped::Skipped;
use crate::text::Pieces;
use crate::walk::Walk;

/// A longer line ends the search of its file.
pub const MAX_LINE: usize = 32 << 20;

#[derive(Deserialize)]
pub struct Grep {
    query: String,
    path: PathBuf,
    regex: bool,
    case_insensitive: bool,
    include: Option<Vec<Wildcard>>,
    match_per_line: bool,
    max_results: usize,
}

impl Grep {
    pub fn run(self) -> Result<()> {
        let pattern =
            self.pattern().map_err(|why| Refusal::BadRequest.because(format!("Invalid regex: {why}")))?;
        let (mut matches, mut skipped, mut unreadable) = (Vec::new(), Skipped::default(), Vec::new());
        if self.path.is_dir() {
            let included =
                |name: &str| self.include.as_ref().is_none_or(|all| all.iter().any(|it| it.matches(name)));
            let mut walk = Walk::new(&self.path, |_| true)?;
            while matches.len() < self.max_results
                && let Some(file) = walk.find(|it| included(&it.name) && it.is_regular())
            {
                if let Err(why) = self.search(&file.path, &pattern, &mut matches) {
                    skipped.add(&file.path, &why);
                }
            }
            unreadable = walk.unreadable;
        } else if self.path.is_file() {
            match self.search(&self.path, &pattern, &mut matches) {
                Err(why) if why.kind() == io::ErrorKind::InvalidData => skipped.add(&self.path, &why),
                outcome => outcome.map_err(Refusal::at(&self.path))?,
            }
        }
        let truncated = matches.len() == self.max_results;
        let body =
            json!({ "query": self.query, "path": self.path, "matches": matches, "truncated": truncated });
        skipped.reply(&unreadable, body)
    }

    fn pattern(&self) -> std::result::Result<Regex, String> {
        let (syntax, pattern) = match self.regex {
            true => (Syntax::Perl, python::line_pattern(&self.query)?),
            false => (Syntax::Fixed, self.query.clone()),
        };
        let options =
            Options { syntax, ignore_case: self.case_insensitive, utf8: true, ..Options::default() };
        Regex::new(pattern.as_bytes(), options).map_err(|error| error.to_string())
    }

    /// Adds a file's matches while there is room, unless it is binary. The pattern sees each line with its newline.
    fn search(&self, path: &Path, pattern: &Regex, matches: &mut Vec<Value>) -> io::Result<()> {
        let mut source = BufReader::with_capacity(64 << 10, File::open(path)?);
        if is_binary(source.fill_buf()?) {
            return Ok(());
        }
        let (file, mut pieces) = (path.to_string_lossy(), Pieces::new(source));
        let (mut unsearched, mut number) = (String::new(), 0_u64);
        loop {
            let piece = pieces.next_lossy()?;
            let whole = match &piece {
                Some(piece) => piece.rfind('\n').map_or(0, |last| unsearched.len() + last + 1),
                None => unsearched.len(),
            };
            unsearched.push_str(piece.as_deref().unwrap_or_default());
            for line in unsearched.drain(..whole).as_str().split_inclusive('\n') {
                number += 1;
                if pattern.is_match(line.as_bytes()) {
                    matches.push(match self.match_per_line {
                        true => {
                            json!({ "file": file, "line": number, "content": line.trim_end_matches('\n') })
                        }
                        false => json!({ "file": file }),
                    });
                    if !self.match_per_line || matches.len() == self.max_results {
                        return Ok(());
                    }
                }
            }
            if piece.is_none() {
                return Ok(());
            }
            if unsearched.len() > MAX_LINE {
                return Err(line_too_long(number + 1));
            }
        }
    }
}

/// Text in another encoding than UTF-8 has no NUL, and a file of NUL-separated names is valid UTF-8.
fn is_binary(start: &[u8]) -> bool {
    start.contains(&0) && str::from_utf8(start).is_err_and(|fault| fault.error_len().is_some())
}

pub fn line_too_long(number: u64) -> io::Error {
    let why = format!("Not searched from line {number} on, which is over {} MiB", MAX_LINE >> 20);
    io::Error::new(io::ErrorKind::InvalidData, why)
}
