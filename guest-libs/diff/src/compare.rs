//! Finds the changes between two lists of lines.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::{Equivalence, search, shape};

/// Lines of the old text that are replaced by lines of the new. One of the ranges may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Indices into the old lines.
    pub old: Range<usize>,
    /// Indices into the new lines.
    pub new: Range<usize>,
}

/// How to compare.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Which lines are equal.
    pub equivalence: Equivalence,
    /// How far a change may slide into the lines that both texts start and end with. To place hunks as GNU
    /// diff does, make this the number of context lines.
    pub horizon: usize,
    /// Find the fewest changed lines, however long that takes and however the result reads.
    pub minimal: bool,
}

/// The changes that turn `old` into `new`, in order.
pub fn changes(old: &[&[u8]], new: &[&[u8]], settings: &Settings) -> Vec<Change> {
    let same = |(a, b): &(&&[u8], &&[u8])| a == b;
    let start = old.iter().zip(new).take_while(same).count().saturating_sub(settings.horizon);
    let (old, new) = (&old[start..], &new[start..]);
    let tail =
        old.iter().rev().zip(new.iter().rev()).take_while(same).count().saturating_sub(settings.horizon);

    // From here on a line is a number, the same for equal lines.
    let mut numbers = HashMap::with_capacity_and_hasher(old.len() - tail, FixedState::default());
    let [old, new] = [old, new].map(|lines| {
        let number = |line| {
            let next = numbers.len() as u32;
            *numbers.entry(settings.equivalence.key(line)).or_insert(next)
        };
        lines[..lines.len() - tail].iter().copied().map(number).collect::<Vec<u32>>()
    });
    let distinct = numbers.len();
    drop(numbers);

    let [mut removed, mut added] =
        [(&old, &new), (&new, &old)].map(|(lines, other)| match settings.minimal {
            true => vec![false; lines.len()],
            false => shape::plainly_changed(lines, other, distinct),
        });
    let marks = search::mark(&unmarked(&old, &removed), &unmarked(&new, &added), distinct, settings.minimal);
    for (changed, marks) in [&mut removed, &mut added].into_iter().zip(marks) {
        changed
            .iter_mut()
            .filter(|changed| !**changed)
            .zip(marks)
            .for_each(|(changed, mark)| *changed = mark);
    }
    shape::slide(&old, &mut removed, &added);
    shape::slide(&new, &mut added, &removed);
    collect(&removed, &added, start)
}

fn unmarked(lines: &[u32], marks: &[bool]) -> Vec<u32> {
    lines.iter().zip(marks).filter(|(_, marked)| !**marked).map(|(line, _)| *line).collect()
}

fn collect(removed: &[bool], added: &[bool], start: usize) -> Vec<Change> {
    let mut changes = Vec::new();
    let (mut x, mut y) = (0, 0);
    while x < removed.len() || y < added.len() {
        let (old_end, new_end) = (shape::run_end(removed, x), shape::run_end(added, y));
        if (old_end, new_end) != (x, y) {
            changes.push(Change { old: start + x..start + old_end, new: start + y..start + new_end });
        }
        (x, y) = (old_end + 1, new_end + 1);
    }
    changes
}
