//! Groups edits into hunks, each with its context and heading.

use std::ops::Range;

use posix_regex::Regex;

use super::{Blanks, Comparison, Edit, Functions, Kind, is_blank, lines, without_common_tail};

/// Which edits are shown, and with how much around them.
#[derive(Default)]
pub struct Layout {
    /// Lines of context.
    pub context: usize,
    /// How many more lines may lie between two edits of one hunk.
    pub inter_hunk: usize,
    /// Extend the context to whole functions.
    pub whole_functions: bool,
    /// An edit of only blank lines makes no hunk.
    pub ignore_blank_lines: bool,
    /// Nor does one whose lines all match one of these.
    pub ignore_matching: Vec<Regex>,
}

/// A stretch of both texts.
pub struct Hunk<'a> {
    /// Its lines in the old text.
    pub old: Range<usize>,
    /// Its lines in the new text.
    pub new: Range<usize>,
    /// The line that opens the function that it starts in, or nothing.
    pub heading: &'a [u8],
    edits: Range<usize>,
}

impl Hunk<'_> {
    /// Its lines in both texts, as its header gives them.
    pub fn ranges(&self) -> String {
        let range = |lines: &Range<usize>| match lines.len() {
            0 => format!("{},0", lines.start),
            1 => lines.end.to_string(),
            count => format!("{},{count}", lines.start + 1),
        };
        format!("-{} +{}", range(&self.old), range(&self.new))
    }
}

/// Two texts and the edits between them.
pub struct Texts<'a> {
    /// The old text's lines.
    pub old: Vec<&'a [u8]>,
    /// The new text's lines.
    pub new: Vec<&'a [u8]>,
    edits: Vec<Edit>,
    is_ignorable: Vec<bool>,
    layout: &'a Layout,
}

impl<'a> Texts<'a> {
    /// Compares two texts.
    pub fn compare(old: &'a [u8], new: &'a [u8], comparison: &Comparison, layout: &'a Layout) -> Self {
        let has_context = layout.context > 0 || layout.whole_functions;
        let (old, new) = if has_context { (old, new) } else { without_common_tail(old, new) };
        let (old, new) = (lines(old), lines(new));
        let edits = comparison.edits(&old, &new);
        let is_empty =
            |line: &[u8]| if comparison.blanks == Blanks::Exact { line.len() <= 1 } else { is_blank(line) };
        let is_ignorable = |edit: &Edit| {
            let lines = || old[edit.old.clone()].iter().chain(&new[edit.new.clone()]);
            layout.ignore_blank_lines && lines().all(|line| is_empty(line))
                || lines().all(|line| layout.ignore_matching.iter().any(|regex| regex.is_match(line)))
        };
        let is_ignorable = edits.iter().map(is_ignorable).collect();
        Self { old, new, edits, is_ignorable, layout }
    }

    /// The hunks, in order.
    pub fn hunks(&self, functions: &Functions) -> Vec<Hunk<'a>> {
        let mut hunks: Vec<Hunk> = Vec::new();
        let mut next = 0;
        while let Some(edits) = self.group(next) {
            let mut hunk = self.with_context(edits, next, functions);
            let (searched, heading) =
                hunks.last().map_or((0, &b""[..]), |last| (last.old.start, last.heading));
            let mut above = self.old[searched.min(hunk.old.start)..hunk.old.start].iter().rev();
            hunk.heading = above.find_map(|line| functions.heading(line)).unwrap_or(heading);
            next = hunk.edits.end;
            hunks.push(hunk);
        }
        hunks
    }

    /// How many lines the hunks add and remove.
    pub fn count(&self) -> (usize, usize) {
        let groups = std::iter::successors(self.group(0), |group| self.group(group.end));
        let edits = groups.flat_map(|group| &self.edits[group]);
        edits.fold((0, 0), |(added, removed), edit| (added + edit.new.len(), removed + edit.old.len()))
    }

    /// The lines of a hunk. Context comes from the new text.
    pub fn lines_of(&self, hunk: &Hunk) -> Vec<(Kind, &'a [u8])> {
        let mut all = Vec::new();
        let mut add = |kind, lines: &[&'a [u8]]| all.extend(lines.iter().map(|line| (kind, *line)));
        let mut done = hunk.new.start;
        for edit in &self.edits[hunk.edits.clone()] {
            add(Kind::Context, &self.new[done..edit.new.start]);
            add(Kind::Removed, &self.old[edit.old.clone()]);
            add(Kind::Added, &self.new[edit.new.clone()]);
            done = edit.new.end;
        }
        add(Kind::Context, &self.new[done..hunk.new.end]);
        all
    }

    /// The edits of the first hunk at or after edit `from`.
    fn group(&self, from: usize) -> Option<Range<usize>> {
        let context = self.layout.context;
        let reach = context.saturating_mul(2).saturating_add(self.layout.inter_hunk);
        let gap = |earlier: usize, later: usize| self.edits[later].old.start - self.edits[earlier].old.end;

        // Ignorable edits are shown only if they would otherwise pass for the context of one that is not.
        let mut first = (from..self.edits.len()).find(|&edit| !self.is_ignorable[edit])?;
        while first > from && gap(first - 1, first) < context {
            first -= 1;
        }
        let (mut last, mut passed_over) = (first, 0);
        for edit in (first + 1..self.edits.len()).take_while(|&edit| gap(edit - 1, edit) <= reach) {
            let (is_close, is_adjacent) = (gap(edit - 1, edit) < context, last == edit - 1);
            if !is_close && !is_adjacent && gap(last, edit) + passed_over > reach {
                break;
            }
            if !self.is_ignorable[edit] || is_close && is_adjacent {
                (last, passed_over) = (edit, 0);
            } else {
                passed_over += self.edits[edit].new.len();
            }
        }
        Some(first..last + 1)
    }

    /// The hunk of `edits`. It also takes in those from `unshown` on that its context would cover.
    fn with_context(&self, mut edits: Range<usize>, unshown: usize, functions: &Functions) -> Hunk<'a> {
        let (old_start, new_start) = loop {
            let first = &self.edits[edits.start];
            let mut before = self.layout.context;
            if self.layout.whole_functions {
                before = before.max(first.old.start - self.function_start(first, functions));
            }
            if edits.start == unshown || first.old.start - self.edits[edits.start - 1].old.end >= before {
                break (first.old.start.saturating_sub(before), first.new.start.saturating_sub(before));
            }
            edits.start -= 1;
        };
        loop {
            let last = &self.edits[edits.end - 1];
            let mut after = self.layout.context.min(self.old.len() - last.old.end);
            if self.layout.whole_functions {
                after = after.max(self.function_end(last.old.end, functions).saturating_sub(last.old.end));
                let end = last.old.end + after;
                let joins = |next: &Edit| {
                    let start = next.old.start.min(self.old.len() - 1);
                    start.saturating_sub(self.layout.context) <= end
                        || !self.old[end + 1..=start].iter().any(|line| functions.opens(line))
                };
                if self.edits.get(edits.end).is_some_and(joins) {
                    edits.end += 1;
                    continue;
                }
            }
            let after = after.min(self.new.len() - last.new.end);
            let (old, new) = (old_start..last.old.end + after, new_start..last.new.end + after);
            return Hunk { old, new, heading: b"", edits };
        }
    }

    /// The first old line of the function that holds `edit`, comments above it included.
    fn function_start(&self, edit: &Edit, functions: &Functions) -> usize {
        let opens = |line: &&[u8]| functions.opens(line);
        if edit.old.start == self.old.len() && self.new[edit.new.start..].iter().any(opens) {
            return edit.old.start;
        }
        let start = self.old[..self.old.len().min(edit.old.start + 1)].iter().rposition(opens).unwrap_or(0);
        self.old[..start].iter().rposition(|line| is_blank(line) || opens(line)).map_or(0, |at| at + 1)
    }

    fn function_end(&self, from: usize, functions: &Functions) -> usize {
        match self.old[from..].iter().position(|line| functions.opens(line)) {
            Some(next) => {
                self.old[..from + next].iter().rposition(|line| !is_blank(line)).map_or(0, |at| at + 1)
            }
            None => self.old.len(),
        }
    }
}
