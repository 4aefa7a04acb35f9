//! Finds where a hunk belongs in a text, and applies it there.

use std::borrow::Cow;

use super::{PatchHunk, PatchLine};
use crate::text::{Kind, WhitespaceRule, is_blank, is_space, lines};

/// How far a text may stray from what a hunk expects.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    /// Context may be dropped down to this many lines. By default, none is.
    pub least_context: Option<usize>,
    /// Missing context does not mean that the hunk is at an end of the file.
    pub zero_context: bool,
    /// Lines match whatever their amount of white space.
    pub ignore_blanks: bool,
    /// Mend white space errors in added lines, and overlook them in others.
    pub fix: Option<WhitespaceRule>,
}

/// Where a hunk went.
pub struct Placement {
    /// The index of its first line.
    pub line: usize,
    /// How far that is from where its header put it.
    pub offset: isize,
    /// The context that was left before and after it, if some had to be dropped.
    pub reduced: Option<(usize, usize)>,
    /// If it ends the file with new blank lines, the first one's number in the patch.
    pub blank_end: Option<usize>,
}

/// A line without its end, and with one space for each run of white space.
fn squeezed(line: &[u8]) -> impl Iterator<Item = u8> {
    let end = line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |at| at + 1);
    line[..end]
        .chunk_by(|a, b| is_space(a) && is_space(b))
        .map(|run| if is_space(&run[0]) { b' ' } else { run[0] })
}

/// A text that is being patched.
pub struct Image<'a> {
    /// Each with whether a hunk has covered it, so that no other may.
    lines: Vec<(Cow<'a, [u8]>, bool)>,
}

impl<'a> Image<'a> {
    /// Starts from `text`.
    pub fn new(text: &'a [u8]) -> Self {
        Self { lines: lines(text).into_iter().map(|line| (line.into(), false)).collect() }
    }

    /// The text as it is now.
    pub fn finish(self) -> Vec<u8> {
        self.lines.iter().flat_map(|(line, _)| line.iter()).copied().collect()
    }

    /// Applies a hunk at the matching place that is nearest to where it says.
    pub fn apply(&mut self, hunk: &PatchHunk<'a>, tolerance: &Tolerance) -> Option<Placement> {
        let is_context = |line: &&PatchLine| line.kind == Kind::Context;
        let mut lines = &hunk.lines[..];
        let full =
            (lines.iter().take_while(is_context).count(), lines.iter().rev().take_while(is_context).count());
        let (mut before, mut after) = full;
        let mut at_start = hunk.starts[0] <= usize::from(!tolerance.zero_context);
        let mut at_end = after == 0 && !tolerance.zero_context;
        loop {
            let expected = hunk.starts[1].saturating_sub(1).saturating_sub(full.0 - before);
            if let Some(line) = self.find(lines, expected, (at_start, at_end), tolerance) {
                let blank_end = self.replace(line, lines, tolerance);
                let reduced = Some((before, after)).filter(|context| *context != full);
                return Some(Placement {
                    line,
                    offset: (line as isize).wrapping_sub_unsigned(expected),
                    reduced,
                    blank_end,
                });
            }
            tolerance.least_context.filter(|&least| before.max(after) > least)?;
            if at_start || at_end {
                (at_start, at_end) = (false, false);
                continue;
            }
            if before >= after {
                (lines, before) = (lines.split_first()?.1, before - 1);
            }
            if after > before {
                (lines, after) = (lines.split_last()?.1, after - 1);
            }
        }
    }

    fn find(
        &self,
        lines: &[PatchLine],
        expected: usize,
        anchors: (bool, bool),
        tolerance: &Tolerance,
    ) -> Option<usize> {
        let wanted: Vec<_> =
            lines.iter().filter(|line| line.kind != Kind::Added).map(|line| line.text).collect();
        // Mending may have removed the blank lines that the hunk expects at the end of the file.
        let is_lenient = tolerance.fix.is_some_and(|rule| rule.blank_at_end);
        let solid = wanted.iter().rposition(|line| !is_blank(line)).filter(|_| is_lenient);
        let last = self.lines.len().checked_sub(solid.map_or(wanted.len(), |at| at + 1))?;
        let flush = self.lines.len().saturating_sub(wanted.len());
        let is_same = |have: &[u8], want: &[u8]| {
            have == want
                || tolerance.ignore_blanks && squeezed(have).eq(squeezed(want))
                || tolerance.fix.is_some_and(|rule| rule.fix(have) == rule.fix(want))
        };
        let fits = |&at: &usize| {
            self.lines[at..]
                .iter()
                .zip(&wanted)
                .all(|((have, is_taken), want)| !is_taken && is_same(have, want))
        };
        match anchors {
            (true, at_end) => Some(0).filter(|_| !at_end || flush == 0).filter(fits),
            (false, true) => (flush..=last).find(fits),
            (false, false) => {
                let start = expected.min(last);
                let nearby =
                    (0..=last).flat_map(|distance| [Some(start + distance), start.checked_sub(distance)]);
                nearby.flatten().filter(|&at| at <= last).find(fits)
            }
        }
    }

    fn replace(&mut self, at: usize, lines: &[PatchLine<'a>], tolerance: &Tolerance) -> Option<usize> {
        let (mut end, mut replacement) = (at, Vec::new());
        for line in lines {
            match (line.kind, tolerance.fix) {
                (Kind::Removed, _) => {}
                (Kind::Context, _) if end < self.lines.len() => {
                    replacement.push(std::mem::take(&mut self.lines[end].0))
                }
                (kind, Some(rule)) if kind == Kind::Added || !tolerance.ignore_blanks => {
                    replacement.push(rule.fix(line.text).into())
                }
                _ => replacement.push(line.text.into()),
            }
            end += usize::from(line.kind != Kind::Added);
        }
        let end = end.min(self.lines.len());
        let blank_tail =
            lines.iter().rev().take_while(|line| line.kind != Kind::Removed && is_blank(line.text));
        let added: Vec<_> =
            blank_tail.filter(|line| line.kind == Kind::Added && end == self.lines.len()).collect();
        if tolerance.fix.is_some_and(|rule| rule.blank_at_end) {
            replacement.truncate(replacement.len() - added.len());
        }
        self.lines.splice(at..end, replacement.into_iter().map(|line| (line, true)));
        added.last().map(|line| line.number)
    }
}
