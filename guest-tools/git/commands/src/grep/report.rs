//! Searches one file, and writes what `git grep` shows of it.

use git_diff::put;
use git_diff::text::{Functions, chomp, is_blank, lines};

use super::query::Query;

/// What to show of a file. The later ones override the earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Show {
    #[default]
    Lines,
    Count,
    NameIfFound,
    NameIfNotFound,
}

#[derive(Default)]
pub struct Colours {
    pub name: String,
    pub separator: String,
    pub number: String,
    pub column: String,
    pub found: String,
}

#[derive(Default)]
pub struct Report {
    pub show: Show,
    pub is_quiet: bool,
    pub invert: bool,
    pub all_match: bool,
    pub max_count: Option<usize>,
    pub only_matching: bool,
    pub hide_names: bool,
    pub numbers: bool,
    pub columns: bool,
    pub nul: bool,
    pub heading: bool,
    pub breaks: bool,
    pub before: usize,
    pub after: usize,
    pub function_line: bool,
    pub whole_function: bool,
    pub colours: Colours,
    /// An earlier file had lines to show.
    pub has_output: bool,
}

pub struct File<'a> {
    pub name: &'a [u8],
    pub content: &'a [u8],
    pub is_binary: bool,
    pub functions: &'a Functions,
}

fn paint(out: &mut Vec<u8>, colour: &str, text: &[u8]) {
    put!(out, colour, text, if colour.is_empty() { "" } else { "\x1b[m" });
}

impl Report {
    /// Whether a quick check shows that there is nothing to print for `content`.
    pub fn can_skip(&self, query: &Query, content: &[u8]) -> bool {
        !self.invert && self.show != Show::NameIfNotFound && !query.may_match(content)
    }

    /// Returns whether the file counts as a success.
    pub fn search(&mut self, out: &mut Vec<u8>, query: &Query, file: &File) -> bool {
        let all: Vec<_> = lines(file.content).into_iter().map(chomp).collect();
        if self.all_match && !query.all_match(&all) {
            return false;
        }
        let wants_all = self.show == Show::Count || self.show == Show::Lines && !file.is_binary;
        let limit = self.max_count.unwrap_or(usize::MAX).min(if wants_all { usize::MAX } else { 1 });
        let hits: Vec<_> =
            (0..all.len()).filter(|&at| query.matches(all[at]) != self.invert).take(limit).collect();
        if hits.is_empty() != (self.show == Show::NameIfNotFound) {
            return false;
        }
        match self.show {
            _ if self.is_quiet => {}
            Show::NameIfFound | Show::NameIfNotFound => {
                paint(out, &self.colours.name, file.name);
                out.push(if self.nul { 0 } else { b'\n' });
            }
            Show::Count => {
                if !self.hide_names {
                    self.field(out, &self.colours.name, file.name, b':');
                }
                put!(out, hits.len(), "\n");
            }
            Show::Lines if file.is_binary => {
                put!(out, "Binary file ");
                paint(out, &self.colours.name, file.name);
                put!(out, " matches\n");
            }
            Show::Lines => {
                Listing { report: self, query, file, lines: &all, out, next: 0 }.write(&hits);
                self.has_output = true;
            }
        }
        true
    }

    fn field(&self, out: &mut Vec<u8>, colour: &str, text: &[u8], separator: u8) {
        paint(out, colour, text);
        if self.nul { out.push(0) } else { paint(out, &self.colours.separator, &[separator]) }
    }
}

/// The lines of one file, as they are written.
struct Listing<'a> {
    report: &'a Report,
    query: &'a Query,
    file: &'a File<'a>,
    lines: &'a [&'a [u8]],
    out: &'a mut Vec<u8>,
    /// The line after the last one written.
    next: usize,
}

impl Listing<'_> {
    fn write(&mut self, hits: &[usize]) {
        for (index, &hit) in hits.iter().enumerate() {
            self.context_before(hit);
            self.line(hit, b':');
            let limit = hits.get(index + 1).copied().unwrap_or(self.lines.len());
            let mut end = (hit + 1).saturating_add(self.report.after);
            if self.report.whole_function {
                let next = (hit + 1..self.lines.len()).find(|&at| self.opens(at)).unwrap_or(self.lines.len());
                end = end
                    .max((hit + 1..next).rfind(|&at| !is_blank(self.lines[at])).map_or(0, |last| last + 1));
            }
            (hit + 1..end.min(limit)).for_each(|at| self.line(at, b'-'));
        }
    }

    fn opens(&self, at: usize) -> bool {
        self.file.functions.opens(self.lines[at])
    }

    fn context_before(&mut self, hit: usize) {
        let Report { function_line, whole_function, before, .. } = *self.report;
        let mut start = hit.saturating_sub(before).max(self.next);
        let wants_function = function_line || whole_function && !self.opens(hit);
        let function = wants_function.then(|| (self.next..hit).rfind(|&at| self.opens(at))).flatten();
        if whole_function {
            let first = if self.opens(hit) { hit } else { function.unwrap_or(self.next) };
            let comment = (self.next..first).rfind(|&at| is_blank(self.lines[at]) || self.opens(at));
            start = start.min(comment.map_or(self.next, |at| at + 1));
        }
        for at in function.filter(|&at| at < start).into_iter().chain(start..hit) {
            self.line(at, if Some(at) == function { b'=' } else { b'-' });
        }
    }

    fn line(&mut self, at: usize, sign: u8) {
        let (report, line, is_first) = (self.report, self.lines[at], self.next == 0);
        let has_context = report.before > 0 || report.after > 0 || report.whole_function;
        if is_first && report.breaks {
            self.out.extend(report.has_output.then_some(b'\n'));
        } else if has_context && if is_first { report.has_output } else { at > self.next } {
            paint(self.out, &report.colours.separator, b"--");
            self.out.push(b'\n');
        }
        if is_first && report.heading {
            paint(self.out, &report.colours.name, self.file.name);
            self.out.push(b'\n');
        }
        self.next = at + 1;

        let query = self.query;
        let needs_matches = report.only_matching || report.columns || !report.colours.found.is_empty();
        let first = needs_matches.then(|| query.find(line, 0)).flatten();
        let found = std::iter::successors(first.clone(), |last| query.find(line, last.end));
        let mut done = 0;
        if !report.only_matching {
            self.prefix(at, first.map_or(0, |first| first.start), sign);
        }
        for found in found.take_while(|found| !found.is_empty()) {
            if report.only_matching {
                self.prefix(at, found.start, sign)
            } else {
                put!(self.out, line[done..found.start])
            }
            done = found.end;
            paint(self.out, &report.colours.found, &line[found]);
            self.out.extend(report.only_matching.then_some(b'\n'));
        }
        if !report.only_matching {
            put!(self.out, line[done..], "\n");
        }
    }

    fn prefix(&mut self, at: usize, column: usize, sign: u8) {
        let (report, colours) = (self.report, &self.report.colours);
        if !report.heading && !report.hide_names {
            report.field(self.out, &colours.name, self.file.name, sign);
        }
        if report.numbers {
            report.field(self.out, &colours.number, (at + 1).to_string().as_bytes(), sign);
        }
        if report.columns && sign == b':' {
            report.field(self.out, &colours.column, (column + 1).to_string().as_bytes(), sign);
        }
    }
}
