//! Writes hunks, a line at a time.

use std::ops::Range;

use super::Palette;
use crate::put;
use crate::text::{Hunk, Kind, Texts, WhitespaceRule, chomp, is_blank};

/// Writes the hunks of one file.
pub struct LineWriter<'a> {
    pub palette: &'a Palette,
    pub rule: WhitespaceRule,
    /// Where the blank lines at the end start in each text, if they are to be marked as an error.
    pub blank_end: Option<(usize, usize)>,
    /// Whether an empty line of context goes without its space.
    pub trims_empty_context: bool,
}

impl LineWriter<'_> {
    pub fn hunk(&self, out: &mut Vec<u8>, texts: &Texts, hunk: &Hunk) {
        let palette = self.palette;
        header(out, hunk, palette);
        let (mut old_line, mut new_line) =
            (hunk.old.start + usize::from(!hunk.old.is_empty()), hunk.new.start);
        for (kind, line) in texts.lines_of(hunk) {
            old_line += usize::from(kind != Kind::Added);
            new_line += usize::from(kind != Kind::Removed);
            let is_at_end = self.blank_end.is_some_and(|(old, new)| old < old_line && new <= new_line);
            match kind {
                Kind::Context if self.trims_empty_context && line == b"\n" => out.push(b'\n'),
                Kind::Context => painted(out, &palette.context, " ", line, palette),
                Kind::Removed => painted(out, &palette.old, "-", line, palette),
                Kind::Added if palette.reset.is_empty() => painted(out, "", "+", line, palette),
                Kind::Added if is_at_end && is_blank(line) => {
                    painted(out, &palette.whitespace, "+", line, palette)
                }
                Kind::Added => self.added(out, line),
            }
            if !line.ends_with(b"\n") {
                painted(out, &palette.context, "", b"\\ No newline at end of file", palette);
            }
        }
    }

    /// Writes an added line, with its white space errors marked.
    pub fn added(&self, out: &mut Vec<u8>, line: &[u8]) {
        let Palette { new, whitespace, reset, .. } = self.palette;
        let survey = self.rule.survey(line);
        put!(out, new, "+", reset);
        for (part, is_error) in survey.indentation {
            if is_error { put!(out, whitespace, line[part], reset) } else { put!(out, line[part]) }
        }
        for (colour, part) in [(new, survey.body), (whitespace, survey.trailing.clone())] {
            if !part.is_empty() {
                put!(out, colour, line[part], reset);
            }
        }
        put!(out, chomp(line)[survey.trailing.end..], "\n");
    }
}

/// Writes a whole line in one colour, which ends before a carriage return.
pub fn painted(out: &mut Vec<u8>, colour: &str, sign: &str, line: &[u8], palette: &Palette) {
    let line = chomp(line);
    let text = line.strip_suffix(b"\r").unwrap_or(line);
    if !text.is_empty() || !sign.is_empty() {
        put!(out, colour, sign, text, palette.reset);
    }
    put!(out, line[text.len()..], "\n");
}

/// Writes the `@@` line.
pub fn header(out: &mut Vec<u8>, hunk: &Hunk, palette: &Palette) {
    let range = |lines: &Range<usize>| match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    };
    put!(out, palette.fragment, "@@ -", range(&hunk.old), " +", range(&hunk.new), " @@", palette.reset);
    // The heading may have been cut within a character.
    let heading = hunk.heading.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if !hunk.heading.is_empty() {
        put!(out, palette.context, " ", palette.reset);
    }
    if !heading.is_empty() {
        put!(out, palette.function, heading, palette.reset);
    }
    out.push(b'\n');
}
