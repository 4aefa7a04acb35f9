//! Finding files: by wildcard, by a part of the name, and by name or contents.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use command::Result;
use posix_regex::{Options, Regex, Syntax};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Refusal;
use crate::gitignore::Rules;
use crate::grep::{MAX_LINE, line_too_long};
use crate::python::Wildcard;
use crate::skipped::Skipped;
use crate::walk::{Entry, FileInfo, Walk, Wanted};

const HITS_PER_FILE: usize = 3;

#[derive(Deserialize)]
pub struct Glob {
    pattern: String,
    path: PathBuf,
    exclude: Option<Vec<Wildcard>>,
    #[serde(rename = "type")]
    wanted: Wanted,
    max_results: usize,
}

#[derive(Serialize)]
struct Found {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(flatten)]
    facts: FileInfo,
}

impl Glob {
    pub fn run(self) -> Result<()> {
        let pattern = Wildcard::from(self.pattern.clone());
        let mut walk = Walk::new(&self.path, |_| true)?;
        let matches: Vec<_> = walk
            .by_ref()
            .filter(|entry| {
                let fits =
                    |pattern: &Wildcard| pattern.matches(&entry.name) || pattern.matches(&entry.relative);
                self.wanted.includes(entry.kind) && fits(&pattern) && !self.exclude.iter().flatten().any(fits)
            })
            .filter_map(|entry| Some(Found { facts: entry.facts()?, path: entry.relative, name: None }))
            .take(self.max_results)
            .collect();
        let truncated = matches.len() == self.max_results;
        let body =
            json!({ "pattern": self.pattern, "path": self.path, "matches": matches, "truncated": truncated });
        Skipped::default().reply(&walk.unreadable, body)
    }
}

/// How well an entry answers a query, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name,
    StartOfName,
    InName,
    InPath,
    Contents,
}

impl Rank {
    /// `query` is in lower case.
    fn of(entry: &Entry, query: &str) -> Self {
        match entry.name.to_lowercase() {
            name if name == query => Self::Name,
            name if name.starts_with(query) => Self::StartOfName,
            name if name.contains(query) => Self::InName,
            _ if entry.relative.to_lowercase().contains(query) => Self::InPath,
            _ => Self::Contents,
        }
    }
}

/// The entries that a person would look through: those that git does not ignore.
fn visible(root: &Path, show_hidden: bool) -> Result<Walk<impl FnMut(&Entry) -> bool>> {
    let mut rules = Rules::around(root)?;
    Walk::new(root, move |entry: &Entry| {
        (show_hidden || !entry.is_hidden()) && !rules.as_mut().is_some_and(|rules| rules.ignores(entry))
    })
}

#[derive(Deserialize)]
pub struct Search {
    query: String,
    path: PathBuf,
    limit: usize,
    #[serde(rename = "type")]
    wanted: Wanted,
    show_hidden: bool,
}

impl Search {
    pub fn run(self) -> Result<()> {
        let query = self.query.trim().to_lowercase();
        let mut walk = visible(&self.path, self.show_hidden)?;
        let mut ranked: Vec<_> = walk
            .by_ref()
            .map(|entry| (Rank::of(&entry, &query), entry))
            .filter(|(rank, entry)| *rank <= Rank::InName && self.wanted.includes(entry.kind))
            .collect();
        ranked.sort_by_cached_key(|(rank, entry)| {
            (*rank, entry.name.chars().count(), entry.relative.to_lowercase())
        });
        let results = ranked.into_iter().filter_map(|(_, entry)| {
            Some(Found {
                facts: entry.facts()?,
                path: entry.path.display().to_string(),
                name: Some(entry.name),
            })
        });
        Skipped::default()
            .reply(&walk.unreadable, json!({ "results": results.take(self.limit).collect::<Vec<_>>() }))
    }
}

#[derive(Deserialize)]
pub struct Matches {
    query: String,
    path: PathBuf,
    show_hidden: bool,
    offset: u64,
    limit: usize,
}

#[derive(Serialize)]
struct Hit {
    line: u64,
    /// In UTF-16 units from 1, as a browser's editor counts.
    column: usize,
    text: String,
}

impl Matches {
    /// Keeps no file's lines while it ranks: those of the one page are read again.
    pub fn run(self) -> Result<()> {
        let options = Options { syntax: Syntax::Fixed, ignore_case: true, utf8: true, ..Options::default() };
        let text = Regex::new(self.query.as_bytes(), options)
            .map_err(|error| Refusal::BadRequest.because(format!("Invalid query: {error}")))?;
        let mut skipped = Skipped::default();
        let mut has_hit = |entry: &Entry| {
            let found = hits(entry, &text, 1).inspect_err(|why| skipped.add(&entry.path, why));
            found.is_ok_and(|hits| !hits.is_empty())
        };
        let query = self.query.to_lowercase();
        let mut walk = visible(&self.path, self.show_hidden)?;
        let mut ranked: Vec<_> = walk
            .by_ref()
            .map(|entry| (Rank::of(&entry, &query), entry))
            .filter(|(rank, entry)| *rank != Rank::Contents || has_hit(entry))
            .collect();
        ranked.sort_by_cached_key(|(rank, entry)| {
            (*rank, entry.relative.chars().count(), entry.relative.to_lowercase())
        });

        let offset = self.offset.try_into().unwrap_or(usize::MAX);
        let page = ranked.iter().skip(offset).take(self.limit).map(|(rank, entry)| {
            json!({
                "path": entry.path.to_string_lossy(),
                "relative_path": entry.relative,
                "name": entry.name,
                "type": entry.kind,
                "name_match": *rank != Rank::Contents,
                "content_matches": hits(entry, &text, HITS_PER_FILE).unwrap_or_default(),
            })
        });
        let next_offset = offset.checked_add(self.limit).filter(|next| *next < ranked.len());
        skipped.reply(
            &walk.unreadable,
            json!({ "results": page.collect::<Vec<_>>(), "next_offset": next_offset }),
        )
    }
}

/// The first lines that hold `text`. A NUL near the start marks a binary file.
fn hits(entry: &Entry, text: &Regex, most: usize) -> io::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    if !entry.own_type.is_file() {
        return Ok(hits);
    }
    let mut file = BufReader::with_capacity(64 << 10, File::open(&entry.path)?);
    if file.fill_buf()?.contains(&0) {
        return Ok(hits);
    }
    let mut bytes = Vec::new();
    for line in 1.. {
        bytes.clear();
        let count = file.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut bytes)?;
        if count == MAX_LINE && hits.is_empty() {
            return Err(line_too_long(line));
        }
        if count == 0 || count == MAX_LINE || hits.len() == most {
            break;
        }
        if let Some(found) = text.find(&bytes) {
            let column = String::from_utf8_lossy(&bytes[..found.start]).encode_utf16().count() + 1;
            let text = String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).into();
            hits.push(Hit { line, column, text });
        }
    }
    Ok(hits)
}
