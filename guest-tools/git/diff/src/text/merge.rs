//! Merges two texts that come from a third.

use std::ops::Range;

use super::{Comparison, Edit, lines};
use crate::put;

/// The outcome of a merge.
pub struct Merged {
    /// The text, with markers around each conflict.
    pub text: Vec<u8>,
    /// How many of those it has.
    pub conflicts: usize,
}

/// What the markers of a conflict surround.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    /// The lines in which the two sides differ.
    #[default]
    Sides,
    /// Both sides whole, and the base.
    WithBase,
    /// Likewise, but lines with which both sides start or end stay outside.
    TrimmedWithBase,
}

impl Style {
    /// Reads a value of `merge.conflictStyle`.
    pub fn parse(name: &[u8]) -> Option<Self> {
        match name {
            b"merge" => Some(Self::Sides),
            b"diff3" => Some(Self::WithBase),
            b"zdiff3" => Some(Self::TrimmedWithBase),
            _ => None,
        }
    }
}

/// Whose lines settle a conflict.
#[derive(Clone, Copy, PartialEq)]
pub enum Favour {
    /// Ours.
    Ours,
    /// Theirs.
    Theirs,
    /// Ours, followed by theirs.
    Union,
}

/// How texts are merged.
#[derive(Clone, Copy)]
pub struct MergeRules {
    /// How each side is compared with the base.
    pub comparison: Comparison,
    /// What conflicts show.
    pub style: Style,
    /// If present, there are no conflicts.
    pub favour: Option<Favour>,
    /// How many times a marker repeats its character.
    pub marker_length: u16,
    /// Conflicts are also joined across any number of lines that have no letter or digit.
    pub joins_across_punctuation: bool,
}

impl Default for MergeRules {
    fn default() -> Self {
        Self {
            comparison: Comparison::default(),
            style: Style::Sides,
            favour: None,
            marker_length: 7,
            joins_across_punctuation: false,
        }
    }
}

const BASE: usize = 0;
const OURS: usize = 1;
const THEIRS: usize = 2;

/// Conflicts with no more lines than this between them read better as one.
const SHORT_GAP: usize = 3;

/// Lines that have changed, as they lie in each of the three texts.
struct Region {
    lines: [Range<usize>; 3],
    /// The text to take them from, unless they are in conflict.
    source: Option<usize>,
}

struct Merge<'a> {
    texts: [Vec<&'a [u8]>; 3],
    rules: MergeRules,
    regions: Vec<Region>,
}

/// Merges the `texts` of the base, ours and theirs. The `labels` name them in markers.
pub fn merge(texts: [&[u8]; 3], labels: [&[u8]; 3], mut rules: MergeRules) -> Merged {
    rules.comparison.ignore_indentation = true;
    let mut merge = Merge { texts: texts.map(lines), rules, regions: Vec::new() };
    let mut edits: Vec<(usize, Edit)> = Vec::new();
    for (side, other) in [(OURS, THEIRS), (THEIRS, OURS)] {
        let own = rules.comparison.edits(&merge.texts[BASE], &merge.texts[side]);
        if own.is_empty() {
            return Merged { text: texts[other].into(), conflicts: 0 };
        }
        edits.extend(own.into_iter().map(|edit| (side, edit)));
    }
    edits.sort_by_key(|(_, edit)| edit.old.start);

    // Where the last cluster of edits that touch each other ended in each text.
    let (mut done, mut rest) = ([0; 3], &edits[..]);
    while let Some((_, first)) = rest.first() {
        let (start, mut end) = (first.old.start, first.old.end);
        let touches = |(_, edit): &&(usize, Edit)| {
            (edit.old.start <= end).then(|| end = end.max(edit.old.end)).is_some()
        };
        let cluster;
        (cluster, rest) = rest.split_at(rest.iter().take_while(touches).count());
        let lines = [BASE, OURS, THEIRS].map(|side| {
            let from = done[side] + (start - done[BASE]);
            match cluster.iter().rfind(|edit| edit.0 == side) {
                Some((_, last)) => from..last.new.end + (end - last.old.end),
                None => from..from + (end - start),
            }
        });
        done = lines.each_ref().map(|range| range.end);
        match cluster {
            [(side, _)] => merge.regions.push(Region { lines, source: Some(*side) }),
            [(_, one), (_, other)] if one.old == other.old && merge.sides_agree(&lines) => {}
            _ => merge.add_clash(lines),
        }
    }
    merge.write(labels)
}

impl Merge<'_> {
    fn is_same(&self, ours: usize, theirs: usize) -> bool {
        let blanks = self.rules.comparison.blanks;
        blanks.key(self.texts[OURS][ours]) == blanks.key(self.texts[THEIRS][theirs])
    }

    fn sides_agree(&self, [_, ours, theirs]: &[Range<usize>; 3]) -> bool {
        ours.len() == theirs.len() && ours.clone().zip(theirs.clone()).all(|(a, b)| self.is_same(a, b))
    }

    /// Adds lines that both sides have changed.
    fn add_clash(&mut self, lines: [Range<usize>; 3]) {
        let [base, mut ours, mut theirs] = lines.clone();
        if self.sides_agree(&lines) {
            self.regions.push(Region { lines, source: Some(OURS) });
        } else if self.rules.style == Style::Sides {
            let sides = (&self.texts[OURS][ours.clone()], &self.texts[THEIRS][theirs.clone()]);
            let shift = |range: Range<usize>, by: usize| range.start + by..range.end + by;
            for edit in self.rules.comparison.edits(sides.0, sides.1) {
                self.add_conflict([base.clone(), shift(edit.old, ours.start), shift(edit.new, theirs.start)]);
            }
        } else {
            if self.rules.style == Style::TrimmedWithBase {
                let head = ours.clone().zip(theirs.clone()).take_while(|&(a, b)| self.is_same(a, b)).count();
                (ours.start, theirs.start) = (ours.start + head, theirs.start + head);
                let backwards = ours.clone().rev().zip(theirs.clone().rev());
                let tail = backwards.take_while(|&(a, b)| self.is_same(a, b)).count();
                (ours.end, theirs.end) = (ours.end - tail, theirs.end - tail);
            }
            self.regions.push(Region { lines: [base, ours, theirs], source: None });
        }
    }

    fn add_conflict(&mut self, lines: [Range<usize>; 3]) {
        if let Some(Region { lines: last, source: None }) = self.regions.last_mut() {
            let gap = &self.texts[OURS][last[OURS].end..lines[OURS].start];
            let has_words = || gap.iter().any(|line| line.iter().any(u8::is_ascii_alphanumeric));
            if gap.len() <= SHORT_GAP || self.rules.joins_across_punctuation && !has_words() {
                last.iter_mut().zip(lines).for_each(|(earlier, later)| earlier.end = later.end);
                return;
            }
        }
        self.regions.push(Region { lines, source: None });
    }

    /// CRLF if the base starts with such a line, and neither side has another kind just before `region`.
    fn newline(&self, region: &Region) -> &'static str {
        let is_crlf = |side: usize, at: usize| {
            let mut backwards = self.texts[side].iter().take(at + 1).rev();
            backwards.find(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n"))
        };
        let allows = |side: usize| is_crlf(side, region.lines[side].start.saturating_sub(1)) != Some(false);
        if allows(OURS) && allows(THEIRS) && is_crlf(BASE, 0) == Some(true) { "\r\n" } else { "\n" }
    }

    fn write(&self, labels: [&[u8]; 3]) -> Merged {
        let (mut text, mut conflicts, mut done) = (Vec::new(), 0, 0);
        let marker = |character: &str| character.repeat(self.rules.marker_length.into());
        for region in &self.regions {
            text.extend(self.texts[OURS][done..region.lines[OURS].start].concat());
            done = region.lines[OURS].end;
            let newline = self.newline(region);
            let part = |side: usize| self.texts[side][region.lines[side].clone()].concat();
            let closed = |side: usize| {
                let mut part = part(side);
                if part.last().is_some_and(|&last| last != b'\n') {
                    put!(&mut part, newline);
                }
                part
            };
            match (region.source, self.rules.favour) {
                (Some(side), _) => text.extend(part(side)),
                (None, Some(Favour::Ours)) => text.extend(part(OURS)),
                (None, Some(Favour::Theirs)) => text.extend(part(THEIRS)),
                (None, Some(Favour::Union)) => put!(&mut text, closed(OURS), part(THEIRS)),
                (None, None) => {
                    conflicts += 1;
                    put!(&mut text, marker("<"), " ", labels[OURS], newline, closed(OURS));
                    if self.rules.style != Style::Sides {
                        put!(&mut text, marker("|"), " ", labels[BASE], newline, closed(BASE));
                    }
                    put!(&mut text, marker("="), newline, closed(THEIRS));
                    put!(&mut text, marker(">"), " ", labels[THEIRS], newline);
                }
            }
        }
        text.extend(self.texts[OURS][done..].concat());
        Merged { text, conflicts }
    }
}
