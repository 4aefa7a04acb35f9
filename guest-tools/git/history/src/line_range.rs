//! The argument of `-L`: which lines of a file are meant.

use std::ops::Range;

use git_diff::text::{Functions, chomp, regex_options};
use git_repo::{ByteSlice, Error, Result, fatal};
use posix_regex::{Regex, Syntax};

/// A file in which ranges are looked up.
pub struct LineRanges<'a> {
    /// Its path, for messages.
    pub path: &'a [u8],
    /// Its lines.
    pub lines: &'a [&'a [u8]],
    /// Where its functions start.
    pub functions: &'a Functions,
}

impl LineRanges<'_> {
    /// The lines that `specs` name, as sorted ranges that do not touch. Each search starts after the range
    /// before.
    pub fn resolve(&self, specs: &[impl AsRef<[u8]>]) -> Result<Vec<Range<usize>>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for spec in specs.iter().map(AsRef::as_ref) {
            let anchor = ranges.last().filter(|_| !spec.starts_with(b"^")).map_or(0, |last| last.end);
            let range = match spec.strip_prefix(b"^").unwrap_or(spec) {
                [b':', name @ ..] => self.function(name, anchor)?,
                bounds => self.between(bounds, anchor)?,
            };
            let count = self.lines.len();
            if range.start >= count {
                let plural = if count == 1 { "" } else { "s" };
                return Err(fatal!("file {} has only {count} line{plural}", self.path.as_bstr()));
            }
            ranges.push(range.start..range.end.min(count));
        }
        Ok(union(ranges))
    }

    fn find(
        &self,
        pattern: &[u8],
        from: usize,
        is_eligible: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<usize>> {
        let regex =
            Regex::new(pattern, regex_options(Syntax::Basic)).map_err(|why| not_found(pattern, from, why))?;
        Ok((from..self.lines.len())
            .find(|&at| regex.is_match(chomp(self.lines[at])) && is_eligible(self.lines[at])))
    }

    fn function(&self, name: &[u8], anchor: usize) -> Result<Range<usize>> {
        let start = self.find(name, anchor, |line| self.functions.opens(line))?;
        let start = start.ok_or_else(|| not_found(name, anchor, "no match"))?;
        let end = (start + 1..self.lines.len()).find(|&at| self.functions.opens(self.lines[at]));
        Ok(start..end.unwrap_or(self.lines.len()))
    }

    fn between(&self, spec: &[u8], anchor: usize) -> Result<Range<usize>> {
        let invalid = || Error::usage(format_args!("invalid -L range '{}'", spec.as_bstr()));
        let number = |digits: &[u8]| {
            digits.to_str_lossy().parse::<u32>().map(|number| number as usize).map_err(|_| invalid())
        };
        let line = |bound: &[u8], from: usize| match bound {
            [b'/', pattern @ .., b'/'] => {
                self.find(pattern, from, |_| true)?.ok_or_else(|| not_found(pattern, from, "No match"))
            }
            _ => number(bound)?.checked_sub(1).ok_or_else(|| fatal!("-L invalid line number: 0")),
        };
        let (first, rest) = spec.split_at(bound_length(spec));
        let start = if first.is_empty() { 0 } else { line(first, anchor)? };
        let end = match rest {
            [] | [b','] => return Ok(start..usize::MAX),
            [b',', sign @ (b'+' | b'-'), count @ ..] => {
                let further =
                    number(count)?.checked_sub(1).ok_or_else(|| fatal!("-L invalid empty range"))?;
                if *sign == b'+' { start.saturating_add(further) } else { start.saturating_sub(further) }
            }
            [b',', last @ ..] => line(last, start + 1)?,
            _ => return Err(invalid()),
        };
        Ok(start.min(end)..start.max(end).saturating_add(1))
    }
}

fn not_found(pattern: &[u8], from: usize, why: impl std::fmt::Display) -> Error {
    fatal!("-L parameter '{}' starting at line {}: {why}", pattern.as_bstr(), from + 1)
}

/// The length of the number or `/pattern/` that opens `text`.
fn bound_length(text: &[u8]) -> usize {
    match text {
        [b'/', ..] => (1..text.len())
            .find(|&at| text[at] == b'/' && text[at - 1] != b'\\')
            .map_or(text.len(), |at| at + 1),
        _ => text.find_byteset(b",:").unwrap_or(text.len()),
    }
}

/// The same lines, as sorted ranges that are not empty and do not touch.
pub fn union(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges
        .dedup_by(|next, last| (next.start <= last.end).then(|| last.end = last.end.max(next.end)).is_some());
    ranges
}
