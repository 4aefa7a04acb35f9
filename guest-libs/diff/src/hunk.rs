//! Hunks: nearby changes, with the lines around them.

use crate::Change;

/// Which of the two texts has a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Both.
    Context,
    /// Only the old.
    Removed,
    /// Only the new.
    Added,
}

/// One line of a hunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Which text has it.
    pub kind: Kind,
    /// Its bytes, without the newline.
    pub text: &'a [u8],
    /// False for the last line of a text that does not end with one.
    pub has_newline: bool,
}

impl<'a> Line<'a> {
    /// A line from its bytes, newline included.
    pub fn new(kind: Kind, line: &'a [u8]) -> Self {
        let text = line.strip_suffix(b"\n");
        Self { kind, text: text.unwrap_or(line), has_newline: text.is_some() }
    }
}

/// A stretch of both texts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk<'a> {
    /// How many old lines precede it.
    pub old_start: usize,
    /// How many new lines precede it.
    pub new_start: usize,
    /// What it is part of, such as a function's first line.
    pub heading: &'a [u8],
    /// Its lines.
    pub lines: Vec<Line<'a>>,
}

impl<'a> Hunk<'a> {
    /// The hunk of one or more changes, with `context` lines at each end where the texts have them.
    pub fn new(old: &[&'a [u8]], new: &[&'a [u8]], changes: &[Change], context: usize) -> Self {
        let before = context.min(changes[0].old.start);
        let (old_start, new_start) = (changes[0].old.start - before, changes[0].new.start - before);
        let mut lines = Vec::new();
        let mut add = |kind, texts: &[&'a [u8]]| lines.extend(texts.iter().map(|text| Line::new(kind, text)));
        let mut done = old_start;
        for change in changes {
            add(Kind::Context, &old[done..change.old.start]);
            add(Kind::Removed, &old[change.old.clone()]);
            add(Kind::Added, &new[change.new.clone()]);
            done = change.old.end;
        }
        add(Kind::Context, &old[done..old.len().min(done.saturating_add(context))]);
        Self { old_start, new_start, heading: b"", lines }
    }

    /// The lines that the old text has.
    pub fn old_lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.kind != Kind::Added)
    }

    /// The lines that the new text has.
    pub fn new_lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.kind != Kind::Removed)
    }

    /// How many context lines it starts and ends with.
    pub fn context(&self) -> (usize, usize) {
        let is_context = |line: &&Line| line.kind == Kind::Context;
        let before = self.lines.iter().take_while(is_context).count();
        (before, self.lines[before..].iter().rev().take_while(is_context).count())
    }

    /// Makes it undo what it did.
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.old_start, &mut self.new_start);
        for change in self.lines.split_mut(|line| line.kind == Kind::Context) {
            for line in &mut *change {
                line.kind = if line.kind == Kind::Added { Kind::Removed } else { Kind::Added };
            }
            change.sort_by_key(|line| line.kind == Kind::Added);
        }
    }
}

/// Splits changes into those of each hunk. A change that `is_ignorable` joins a hunk only if it falls within that
/// hunk's context, and a hunk of nothing else is left out.
pub fn group(changes: &[Change], context: usize, is_ignorable: impl Fn(&Change) -> bool) -> Vec<&[Change]> {
    let joins = |last: &Change, next: &Change| match next.old.start - last.old.end {
        gap if is_ignorable(next) => gap < context,
        gap => gap <= context.saturating_mul(2),
    };
    changes.chunk_by(joins).filter(|changes| !changes.iter().all(&is_ignorable)).collect()
}
