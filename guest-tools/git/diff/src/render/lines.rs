//! Writes hunks, a line at a time.

use std::cell::RefCell;

use super::Palette;
use super::moved::Moves;
use crate::put;
use crate::text::{Hunk, Kind, Texts, WhitespaceRule, chomp, is_blank};

/// The kinds of line whose white space errors are marked.
#[derive(Clone, Copy)]
pub struct Highlighted {
    old: bool,
    new: bool,
    context: bool,
}

impl Default for Highlighted {
    fn default() -> Self {
        Self { old: false, new: true, context: false }
    }
}

impl Highlighted {
    /// Reads the value of `--ws-error-highlight`.
    pub fn parse(list: &[u8]) -> Option<Self> {
        let every = |is_on| Self { old: is_on, new: is_on, context: is_on };
        list.split(|&byte| byte == b',').try_fold(every(false), |so_far, word| match word {
            b"none" | b"all" => Some(every(word == b"all")),
            b"default" => Some(Self::default()),
            b"old" => Some(Self { old: true, ..so_far }),
            b"new" => Some(Self { new: true, ..so_far }),
            b"context" => Some(Self { context: true, ..so_far }),
            _ => None,
        })
    }
}

/// Writes the hunks of one file.
pub struct LineWriter<'a> {
    pub palette: &'a Palette,
    pub rule: WhitespaceRule,
    /// Where the blank lines at the end start in each text, if they are to be marked as an error.
    pub blank_end: Option<(usize, usize)>,
    /// Whether an empty line of context goes without its space.
    pub trims_empty_context: bool,
    pub highlighted: Highlighted,
    pub moves: &'a RefCell<Moves>,
}

impl LineWriter<'_> {
    pub fn hunk(&self, out: &mut Vec<u8>, texts: &Texts, hunk: &Hunk) {
        let palette = self.palette;
        header(out, hunk, palette);
        let shade = |kind, line| self.moves.borrow_mut().meet(kind, line, self.rule.tab_width);
        shade(Kind::Context, b"");
        let (mut old_line, mut new_line) =
            (hunk.old.start + usize::from(!hunk.old.is_empty()), hunk.new.start);
        for (kind, line) in texts.lines_of(hunk) {
            old_line += usize::from(kind != Kind::Added);
            new_line += usize::from(kind != Kind::Removed);
            let is_at_end = self.blank_end.is_some_and(|(old, new)| old < old_line && new <= new_line);
            let (sign, colour, is_checked) = match (kind, shade(kind, line)) {
                (Kind::Context, _) => (" ", &palette.context, self.highlighted.context),
                (Kind::Removed, shade) => {
                    ("-", shade.map_or(&palette.old, |it| &palette.old_moved[it]), self.highlighted.old)
                }
                (Kind::Added, shade) => {
                    ("+", shade.map_or(&palette.new, |it| &palette.new_moved[it]), self.highlighted.new)
                }
            };
            match kind {
                Kind::Context if self.trims_empty_context && line == b"\n" => out.push(b'\n'),
                _ if !is_checked || palette.reset.is_empty() => painted(out, colour, sign, line, palette),
                Kind::Added if is_at_end && is_blank(line) => {
                    painted(out, &palette.whitespace, sign, line, palette)
                }
                _ => self.checked(out, colour, sign, line),
            }
            if !line.ends_with(b"\n") {
                painted(out, &palette.context, "", b"\\ No newline at end of file", palette);
            }
        }
    }

    /// Writes a line, with its white space errors marked.
    pub fn checked(&self, out: &mut Vec<u8>, colour: &str, sign: &str, line: &[u8]) {
        let Palette { whitespace, reset, .. } = self.palette;
        let survey = self.rule.survey(line);
        put!(out, colour, sign, reset);
        for (part, is_error) in survey.indentation {
            if is_error { put!(out, whitespace, line[part], reset) } else { put!(out, line[part]) }
        }
        for (colour, part) in [(colour, survey.body), (whitespace.as_str(), survey.trailing.clone())] {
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
    put!(out, palette.fragment, "@@ ", hunk.ranges(), " @@", palette.reset);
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
