//! The hunks of a merge: one text against several parents, with a column for each.

use super::{Palette, lines::painted};
use crate::put;
use crate::text::{Comparison, Functions, chomp, is_space, lines, without_common_tail};

/// A set of parents. Those past the 128th share its bit.
type Parents = u128;

fn bit(parent: usize) -> Parents {
    1 << parent.min(127)
}

/// A line of the result, or the place past its end.
#[derive(Clone, Default)]
struct Row<'a> {
    text: Option<&'a [u8]>,
    /// The parents that lack it.
    new_to: Parents,
    /// The lines that were dropped before it, each with the parents that had it.
    lost: Vec<(&'a [u8], Parents)>,
    is_shown: bool,
    /// It is shown only as context, so what was lost before it is not.
    hides_lost: bool,
}

/// A merge's result, compared with each parent.
pub struct Combined<'a> {
    rows: Vec<Row<'a>>,
    parents: usize,
    context: usize,
}

impl<'a> Combined<'a> {
    /// If `is_dense`, a hunk that just takes one parent's version is left out.
    pub fn new(
        parents: &[&'a [u8]],
        result: &'a [u8],
        comparison: &Comparison,
        context: usize,
        is_dense: bool,
    ) -> Self {
        let texts = lines(result).into_iter().map(Some).chain([None]);
        let mut rows: Vec<_> = texts.map(|text| Row { text, ..Row::default() }).collect();
        for (index, parent) in parents.iter().enumerate() {
            let (old, new) = without_common_tail(parent, result);
            let old = lines(old);
            for edit in comparison.edits(&old, &lines(new)) {
                coalesce(&mut rows[edit.new.start].lost, &old[edit.old], bit(index), comparison);
                rows[edit.new].iter_mut().for_each(|row| row.new_to |= bit(index));
            }
        }
        rows.iter_mut().for_each(|row| row.is_shown = row.new_to != 0 || !row.lost.is_empty());
        let mut combined = Self { rows, parents: parents.len(), context };
        if is_dense {
            combined.drop_plain_choices();
        }
        combined.add_context();
        combined
    }

    pub fn is_empty(&self) -> bool {
        self.next(0, true) == self.rows.len()
    }

    /// The first row from `from` on that is or isn't shown, or the number of rows.
    fn next(&self, from: usize, is_shown: bool) -> usize {
        (from..self.rows.len()).find(|&at| self.rows[at].is_shown == is_shown).unwrap_or(self.rows.len())
    }

    /// Where the context after a run of rows ends. A last row that only follows lost lines counts as context.
    fn context_end(&self, end: usize) -> usize {
        (end - usize::from(self.rows[end - 1].new_to == 0)).saturating_add(self.context)
    }

    fn drop_plain_choices(&mut self) {
        let all = (0..self.parents).map(bit).fold(0, |all, parent| all | parent);
        let mut start = self.next(0, true);
        while start < self.rows.len() {
            let mut end = self.next(start, false);
            while self.next(end, true) < self.context_end(end).min(self.rows.len()) {
                end = self.next(self.next(end, true), false);
            }
            let rows = &mut self.rows[start..end];
            let sets = rows.iter().flat_map(|row| row.lost.iter().map(|lost| lost.1).chain([row.new_to]));
            let mut sets = sets.filter(|&set| set != 0);
            if sets.next().is_some_and(|first| first != all && sets.all(|set| set == first)) {
                rows.iter_mut().for_each(|row| row.is_shown = false);
            }
            start = self.next(end, true);
        }
    }

    fn add_context(&mut self) {
        let mut start = self.next(0, true);
        while start < self.rows.len() {
            for row in
                self.rows[start.saturating_sub(self.context)..start].iter_mut().filter(|row| !row.is_shown)
            {
                (row.is_shown, row.hides_lost) = (true, true);
            }
            let end = self.next(start, false);
            start = self.next(end, true);
            let reach = self.context_end(end).clamp(end, start);
            self.rows[end..reach].iter_mut().for_each(|row| row.is_shown = true);
        }
    }

    pub fn write(&self, out: &mut Vec<u8>, palette: &Palette) {
        let (mut done, mut passed) = (0, vec![0; self.parents]);
        let count = |rows: &[Row], parent: usize| -> usize {
            let lost = |row: &Row| row.lost.iter().filter(|lost| lost.1 & bit(parent) != 0).count();
            rows.iter()
                .map(|row| lost(row) + usize::from(row.text.is_some() && row.new_to & bit(parent) == 0))
                .sum()
        };
        let signs = |set: Parents, sign| -> String {
            (0..self.parents).map(|parent| if set & bit(parent) == 0 { ' ' } else { sign }).collect()
        };
        let fence = "@".repeat(self.parents + 1);
        while self.next(done, true) < self.rows.len() {
            let start = self.next(done, true);
            let (skipped, rows) = (&self.rows[done..start], &self.rows[start..self.next(start, false)]);
            let is_hidden = |row: &&Row| self.context == 0 && row.text.is_some() && row.new_to == 0;
            let hidden = rows.iter().filter(is_hidden).count();
            put!(out, palette.fragment, fence);
            for (parent, passed) in passed.iter_mut().enumerate() {
                *passed += count(skipped, parent);
                put!(out, " -", (*passed + 1), ",", (count(rows, parent) - hidden));
                *passed += count(rows, parent);
            }
            let length = rows.iter().filter(|row| row.text.is_some()).count() - hidden;
            put!(out, " +", (start + 1), ",", length, " ", fence);
            write_heading(out, skipped, palette);
            for row in rows {
                for &(line, had_by) in row.lost.iter().filter(|_| !row.hides_lost) {
                    painted(out, &palette.old, &signs(had_by, '-'), line, palette);
                }
                if let Some(line) = row.text.filter(|_| !is_hidden(&row)) {
                    let colour = if row.new_to == 0 { &palette.context } else { &palette.new };
                    painted(out, colour, &signs(row.new_to, '+'), line, palette);
                }
            }
            done = start + rows.len();
        }
    }
}

fn write_heading(out: &mut Vec<u8>, skipped: &[Row], palette: &Palette) {
    let line = skipped.iter().rev().filter_map(|row| row.text).find(|line| Functions::default().opens(line));
    let line = line.map_or(&[][..], |line| &line[..line.len().min(40)]);
    // Git drops the heading's last character.
    if let Some(end @ 1..) = line.iter().rposition(|byte| !is_space(byte)) {
        put!(out, palette.reset, palette.context, " ", palette.reset, palette.function, line[..end]);
    }
    put!(out, palette.reset, "\n");
}

/// Merges the lines that one more parent lost into `lost`, sharing as many as it can.
fn coalesce<'a>(
    lost: &mut Vec<(&'a [u8], Parents)>,
    lines: &[&'a [u8]],
    parent: Parents,
    comparison: &Comparison,
) {
    let key = |line| comparison.blanks.key(chomp(line));
    let is_same = |known: usize, line: usize| key(lost[known].0) == key(lines[line]);
    let mut shared = vec![vec![0u32; lines.len() + 1]; lost.len() + 1];
    for known in 0..lost.len() {
        for line in 0..lines.len() {
            shared[known + 1][line + 1] = match is_same(known, line) {
                true => shared[known][line] + 1,
                false => shared[known + 1][line].max(shared[known][line + 1]),
            };
        }
    }
    let (mut known, mut line, mut merged) = (lost.len(), lines.len(), Vec::new());
    while known + line > 0 {
        if known > 0 && line > 0 && is_same(known - 1, line - 1) {
            (known, line) = (known - 1, line - 1);
            merged.push((lost[known].0, lost[known].1 | parent));
        } else if line > 0 && (known == 0 || shared[known][line - 1] >= shared[known - 1][line]) {
            line -= 1;
            merged.push((lines[line], parent));
        } else {
            known -= 1;
            merged.push(lost[known]);
        }
    }
    merged.reverse();
    *lost = merged;
}
