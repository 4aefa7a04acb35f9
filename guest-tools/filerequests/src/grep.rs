//! The lines of text files that match a pattern.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use posix_regex::{Options, Regex, Syntax};
use serde::Deserialize;
use serde_json::{Value, json};
use toolkit::Result;

use crate::python::{self, Wildcard};
use crate::text::Pieces;
use crate::walk::Walk;
use crate::{Refusal, reply};

/// A file with a longer line is taken not to be text.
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
        let mut matches = Vec::new();
        if self.path.is_dir() {
            let included =
                |name: &str| self.include.as_ref().is_none_or(|all| all.iter().any(|it| it.matches(name)));
            let mut files =
                Walk::new(&self.path, |_| true)?.filter(|it| included(&it.name) && it.is_regular());
            while let room @ 1.. = self.max_results - matches.len()
                && let Some(file) = files.next()
            {
                matches.extend(self.search(&file.path, &pattern, room).unwrap_or_default());
            }
        } else if self.path.is_file() {
            matches = match self.search(&self.path, &pattern, self.max_results) {
                Err(error) if error.kind() == io::ErrorKind::InvalidData => Vec::new(),
                outcome => outcome.map_err(Refusal::at(&self.path))?,
            };
        }
        let truncated = matches.len() == self.max_results;
        reply(&json!({ "query": self.query, "path": self.path, "matches": matches, "truncated": truncated }))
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

    /// Up to `room` matches in a file, all of which must be text. The pattern sees each line with its newline.
    fn search(&self, path: &Path, pattern: &Regex, room: usize) -> io::Result<Vec<Value>> {
        let (file, room) = (path.to_string_lossy(), if self.match_per_line { room } else { 1 });
        let mut pieces = Pieces::new(File::open(path)?);
        let (mut matches, mut unsearched, mut number) = (Vec::new(), String::new(), 0_u64);
        loop {
            let piece = pieces.next()?;
            let whole = match &piece {
                Some(piece) => piece.rfind('\n').map_or(0, |last| unsearched.len() + last + 1),
                None => unsearched.len(),
            };
            unsearched.push_str(piece.as_deref().unwrap_or_default());
            for line in unsearched.drain(..whole).as_str().split_inclusive('\n') {
                number += 1;
                if matches.len() < room && pattern.is_match(line.as_bytes()) {
                    matches.push(match self.match_per_line {
                        true => {
                            json!({ "file": file, "line": number, "content": line.trim_end_matches('\n') })
                        }
                        false => json!({ "file": file }),
                    });
                }
            }
            if piece.is_none() {
                return Ok(matches);
            }
            if unsearched.len() > MAX_LINE {
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
    }
}
