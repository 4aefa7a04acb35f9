//! Myers's O(ND) difference algorithm, in its linear-space form.
//!
//! A point (x, y) has consumed x old and y new lines, and lies on diagonal x - y. Two searches advance an edit at
//! a time from opposite corners; where they meet, the problem splits in two.

use std::ops::Range;

/// After this many edits from each end, an inexact search settles for the furthest point so far.
const PATIENCE: isize = 4096;

/// Marks the lines of each side that are not in a longest common subsequence, or, if not `exact`, in a long one.
pub fn mark(old: &[u32], new: &[u32], exact: bool) -> [Vec<bool>; 2] {
    let (mut removed, mut added) = (vec![false; old.len()], vec![false; new.len()]);
    let mut fronts =
        [(); 2].map(|()| Front { reach: vec![0; old.len() + new.len() + 3], origin: 0, low: 0, high: 0 });
    let mut pending = vec![(0..old.len(), 0..new.len())];
    while let Some((mut xs, mut ys)) = pending.pop() {
        trim(old, new, &mut xs, &mut ys);
        if xs.is_empty() || ys.is_empty() {
            removed[xs].fill(true);
            added[ys].fill(true);
            continue;
        }
        let (x, y) = split(&old[xs.clone()], &new[ys.clone()], &mut fronts, exact);
        let (x, y) = (xs.start + x as usize, ys.start + y as usize);
        pending.extend([(x..xs.end, y..ys.end), (xs.start..x, ys.start..y)]);
    }
    [removed, added]
}

fn trim(old: &[u32], new: &[u32], xs: &mut Range<usize>, ys: &mut Range<usize>) {
    let head = common_head(&old[xs.clone()], &new[ys.clone()]);
    (xs.start, ys.start) = (xs.start + head, ys.start + head);
    let tail = common_tail(&old[xs.clone()], &new[ys.clone()]);
    (xs.end, ys.end) = (xs.end - tail, ys.end - tail);
}

fn common_head(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn common_tail(a: &[u32], b: &[u32]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// How far one search has come on every second diagonal from `low` to `high`.
struct Front {
    /// The x of the furthest point on each diagonal.
    reach: Vec<isize>,
    /// The index of diagonal 0.
    origin: isize,
    low: isize,
    high: isize,
}

impl Front {
    fn start(&mut self, origin: isize, diagonal: isize, x: isize) {
        (self.origin, self.low, self.high) = (origin, diagonal, diagonal);
        self.set(diagonal, x);
    }

    fn get(&self, diagonal: isize) -> isize {
        self.reach[(self.origin + diagonal) as usize]
    }

    fn set(&mut self, diagonal: isize, x: isize) {
        self.reach[(self.origin + diagonal) as usize] = x;
    }

    /// Moves on to the diagonals that one more edit leads to. Their outer neighbours get `unreached`.
    fn widen(&mut self, lowest: isize, highest: isize, unreached: isize) {
        if self.low > lowest {
            self.set(self.low - 2, unreached);
        }
        if self.high < highest {
            self.set(self.high + 2, unreached);
        }
        self.low += if self.low > lowest { -1 } else { 1 };
        self.high += if self.high < highest { 1 } else { -1 };
    }

    fn diagonals(&self) -> impl Iterator<Item = isize> + use<> {
        (self.low..=self.high).rev().step_by(2)
    }

    fn on(&self, diagonal: isize) -> Option<isize> {
        (self.low..=self.high).contains(&diagonal).then(|| self.get(diagonal))
    }
}

/// A point on a shortest path, other than its ends.
fn split(old: &[u32], new: &[u32], [ahead, behind]: &mut [Front; 2], exact: bool) -> (isize, isize) {
    let (width, height) = (old.len() as isize, new.len() as isize);
    let is_inside = |x, y| (0..=width).contains(&x) && (0..=height).contains(&y);
    ahead.start(height + 1, 0, 0);
    behind.start(height + 1, width - height, width);
    let meets_going_forward = (width - height) % 2 != 0;
    let mut edits = 0;
    while exact || edits < PATIENCE {
        edits += 1;
        ahead.widen(-height, width, -1);
        for diagonal in ahead.diagonals() {
            let mut x = (ahead.get(diagonal - 1) + 1).max(ahead.get(diagonal + 1));
            if is_inside(x, x - diagonal) {
                x += common_head(&old[x as usize..], &new[(x - diagonal) as usize..]) as isize;
            }
            ahead.set(diagonal, x);
            if meets_going_forward && behind.on(diagonal).is_some_and(|other| other <= x) {
                return (x, x - diagonal);
            }
        }
        behind.widen(-height, width, isize::MAX);
        for diagonal in behind.diagonals() {
            let mut x = behind.get(diagonal - 1).min(behind.get(diagonal + 1) - 1);
            if is_inside(x, x - diagonal) {
                x -= common_tail(&old[..x as usize], &new[..(x - diagonal) as usize]) as isize;
            }
            behind.set(diagonal, x);
            if !meets_going_forward && ahead.on(diagonal).is_some_and(|other| x <= other) {
                return (x, x - diagonal);
            }
        }
    }
    let points = ahead.diagonals().map(|diagonal| (ahead.get(diagonal), ahead.get(diagonal) - diagonal));
    let inner = points.filter(|&(x, y)| is_inside(x, y) && (x, y) != (width, height));
    inner.max_by_key(|(x, y)| x + y).unwrap_or((width, 0))
}
