//! Finds the lines that differ, and places each edit where git does.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use git_repo::BString;
use gix_imara_diff::{Diff, IndentHeuristic, IndentLevel, Interner, SliderHeuristic, Token};
pub use linediff::Change as Edit;

use super::{anchored, is_space, trim_end};

/// How the lines in common are searched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Myers's, with shortcuts where it gets expensive.
    #[default]
    Myers,
    /// Myers's, with none.
    Minimal,
    /// Lines that occur once on each side are matched first.
    Patience,
    /// The rarest lines are matched first.
    Histogram,
}

impl Algorithm {
    /// The one that is called `name`.
    pub fn parse(name: &[u8]) -> Option<Self> {
        match &name.to_ascii_lowercase()[..] {
            b"myers" | b"default" => Some(Self::Myers),
            b"minimal" => Some(Self::Minimal),
            b"patience" => Some(Self::Patience),
            b"histogram" => Some(Self::Histogram),
            _ => None,
        }
    }
}

/// How much white space matters, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blanks {
    /// All of it does.
    #[default]
    Exact,
    /// Not a carriage return at the end of a line.
    IgnoreReturn,
    /// None at the end of a line.
    IgnoreTrailing,
    /// Nor its amount elsewhere.
    IgnoreAmount,
    /// Not at all.
    IgnoreAll,
}

impl Blanks {
    /// The form of `line` that is the same for all lines equal to it.
    pub fn key(self, line: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Exact => line.into(),
            Self::IgnoreReturn => line.strip_suffix(b"\r\n").unwrap_or(super::chomp(line)).into(),
            Self::IgnoreTrailing => trim_end(line).into(),
            Self::IgnoreAmount => {
                let runs = trim_end(line).chunk_by(|a, b| is_space(a) && is_space(b));
                runs.map(|run| if is_space(&run[0]) { b' ' } else { run[0] }).collect()
            }
            Self::IgnoreAll => line.iter().copied().filter(|byte| !is_space(byte)).collect(),
        }
    }
}

/// How to compare lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    /// The search.
    pub algorithm: Algorithm,
    /// Which lines are equal.
    pub blanks: Blanks,
    /// Put an edit that could be in several places last, rather than where the indentation suggests.
    pub ignore_indentation: bool,
    /// In a patience diff, a line that starts with one of these stays if it can. They last as long as the command.
    pub anchors: &'static [BString],
    /// No line stays.
    pub is_rewrite: bool,
}

impl Comparison {
    /// The edits that turn `old` into `new`, in order.
    pub fn edits(&self, old: &[&[u8]], new: &[&[u8]]) -> Vec<Edit> {
        if old.is_empty() || new.is_empty() || self.is_rewrite {
            let whole = Edit { old: 0..old.len(), new: 0..new.len() };
            return if old.is_empty() && new.is_empty() { Vec::new() } else { vec![whole] };
        }
        let mut interner = Interner::new(old.len().max(new.len()));
        let [before, after] = [old, new].map(|lines| {
            lines.iter().map(|line| interner.intern(self.blanks.key(line))).collect::<Vec<Token>>()
        });
        let is_pinned = |(line, _): &(&&[u8], _)| self.anchors.iter().any(|start| line.starts_with(start));
        let pinned = old.iter().zip(&before).filter(is_pinned).map(|(_, token)| *token).collect();
        let mut diff = self.search(&before, &after, interner.num_tokens(), &pinned);

        // Lines that count as equal may be indented differently, so the heuristic is given line numbers.
        let numbers: Vec<Token> = (0..old.len().max(new.len()) as u32).map(Token).collect();
        diff.postprocess_with(&before, &after, |side: &[Token], edit: Range<u32>, earliest_end| {
            if self.ignore_indentation {
                return edit.end;
            }
            let lines = if std::ptr::eq(side, before.as_slice()) { old } else { new };
            let indent = |line: Token| IndentLevel::for_ascii_line(lines[line.0 as usize].iter().copied(), 8);
            IndentHeuristic::new(indent).best_slider_end(&numbers[..lines.len()], edit, earliest_end)
        });
        let widen = |range: Range<u32>| range.start as usize..range.end as usize;
        diff.hunks().map(|hunk| Edit { old: widen(hunk.before), new: widen(hunk.after) }).collect()
    }

    fn search(&self, before: &[Token], after: &[Token], distinct: u32, pinned: &HashSet<Token>) -> Diff {
        if matches!(self.algorithm, Algorithm::Patience | Algorithm::Histogram) {
            return anchored::search(before, after, distinct, self.algorithm == Algorithm::Histogram, pinned);
        }
        let mut diff = Diff::default();
        diff.compute_with(gix_imara_diff::Algorithm::Myers, before, after, distinct);
        if self.algorithm == Algorithm::Minimal
            && diff.count_additions() + diff.count_removals() > EXACT_UP_TO
        {
            diff.compute_with(gix_imara_diff::Algorithm::MyersMinimal, before, after, distinct);
        }
        diff
    }
}

/// The search takes no shortcuts for so few changed lines, and then gives what git 2.47's `--minimal` does.
const EXACT_UP_TO: u32 = 512;

/// Both texts without most of their common end. Git compares only these parts when it needs no context, and
/// that can move an edit.
pub fn without_common_tail<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    const BLOCK: usize = 1024;
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let tail = &old[old.len() - blocks * BLOCK..];
    let cut = memchr::memchr(b'\n', tail).map_or(0, |at| tail.len() - at - 1);
    (&old[..old.len() - cut], &new[..new.len() - cut])
}
