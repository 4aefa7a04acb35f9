//! Myers' search for the fewest changed lines, from both ends at once.
//!
//! Its time goes into following runs of equal lines. Where few lines are distinct, those runs are short and of every
//! length, so a loop over them is mostly mispredicted branches. Here they are measured eight lines at a time instead.

use std::ops::Range;

const WORD: usize = 8;

/// So many distinct lines can be told apart by a byte each.
pub const FEW_LINES: usize = 256;

/// A place in both texts. Its diagonal is `x - y`.
#[derive(Clone, Copy)]
struct Point {
    x: isize,
    y: isize,
}

#[derive(Clone, Copy)]
struct Texts<'a> {
    lines: [&'a [u32]; 2],
    /// The low byte of each line's number, with a word of padding at each end.
    bytes: [&'a [u8]; 2],
    /// A run of equal bytes that is shorter than this is a run of equal lines.
    trusted: isize,
}

impl Texts<'_> {
    /// How many of the lines after `at`, or before it, are the same in both texts. It counts no more than `room`.
    #[inline(always)]
    fn run<const FORWARD: bool>(self, at: Point, room: isize) -> isize {
        if room <= 0 {
            return 0;
        }
        let word = |bytes: &[u8], index: isize| {
            let start = index as usize + if FORWARD { WORD } else { 0 };
            u64::from_le_bytes(bytes[start..start + WORD].try_into().unwrap_or_default())
        };
        let len = equal_bytes::<FORWARD>(word(self.bytes[0], at.x), word(self.bytes[1], at.y));
        if len < self.trusted { len.min(room) } else { long_run::<FORWARD>(self.lines, at, room) }
    }
}

#[inline(never)]
fn long_run<const FORWARD: bool>([old, new]: [&[u32]; 2], at: Point, room: isize) -> isize {
    let offset = |len: isize| if FORWARD { len } else { -len - 1 };
    (0..room)
        .find(|&len| old[(at.x + offset(len)) as usize] != new[(at.y + offset(len)) as usize])
        .unwrap_or(room)
}

struct Search<'a> {
    texts: Texts<'a>,
    /// For each diagonal, the furthest `x` that the search from the start has reached, and that from the end.
    forward: Vec<isize>,
    backward: Vec<isize>,
    /// The index of diagonal 0 in those.
    origin: isize,
    /// How many changes each search may go through before a guess is made at where they would meet.
    patience: usize,
    marks: [Vec<bool>; 2],
}

/// Marks the lines of each side that are not in a longest common subsequence. Lines are numbers below `distinct`.
/// With more than twice `patience` changes, the subsequence is only a long one.
pub fn mark(old: &[u32], new: &[u32], distinct: usize, patience: usize) -> [Vec<bool>; 2] {
    let padded = |lines: &[u32]| {
        [0; WORD].into_iter().chain(lines.iter().map(|&line| line as u8)).chain([0; WORD]).collect()
    };
    let bytes: [Vec<u8>; 2] = [old, new].map(padded);
    let trusted = if distinct <= FEW_LINES { WORD as isize } else { 1 };
    let texts = Texts { lines: [old, new], bytes: [&bytes[0], &bytes[1]], trusted };
    let (reach, marks) =
        (vec![0; old.len() + new.len() + 3], [old, new].map(|lines| vec![false; lines.len()]));
    let mut search = Search {
        texts,
        forward: reach.clone(),
        backward: reach,
        origin: new.len() as isize + 1,
        patience,
        marks,
    };
    search.compare(Point { x: 0, y: 0 }, Point { x: old.len() as isize, y: new.len() as isize });
    search.marks
}

impl Search<'_> {
    fn compare(&mut self, start: Point, end: Point) {
        let head = self.texts.run::<true>(start, (end.x - start.x).min(end.y - start.y));
        let start = Point { x: start.x + head, y: start.y + head };
        let tail = self.texts.run::<false>(end, (end.x - start.x).min(end.y - start.y));
        let end = Point { x: end.x - tail, y: end.y - tail };
        if start.x == end.x || start.y == end.y {
            self.marks[0][start.x as usize..end.x as usize].fill(true);
            self.marks[1][start.y as usize..end.y as usize].fill(true);
        } else {
            let middle = self.middle(start, end);
            self.compare(start, middle);
            self.compare(middle, end);
        }
    }

    /// Where the two searches meet, which is halfway along a shortest path.
    fn middle(&mut self, start: Point, end: Point) -> Point {
        let (texts, origin, forward, backward) =
            (self.texts, self.origin, &mut self.forward[..], &mut self.backward[..]);
        let index = |diagonal: isize| (diagonal + origin) as usize;
        let (first, last) = (index(start.x - start.y), index(end.x - end.y));
        let allowed = index(start.x - end.y)..index(end.x - start.y);
        (forward[first], backward[last]) = (start.x, end.x);
        // The diagonals that each has reached, both ends included. Only every second one is current.
        let (mut ahead, mut behind, is_odd) = (first..first, last..last, (first + last) % 2 == 1);
        let point = |x: isize, index: usize| Point { x, y: x - (index as isize - origin) };
        let window = Window { texts, origin, start, end };
        for _ in 0..self.patience {
            widen(&mut ahead, &allowed, forward, -1);
            window.sweep::<true>(forward, &ahead);
            if is_odd && let Some(index) = meeting(forward, &ahead, backward, &behind) {
                return point(forward[index], index);
            }
            widen(&mut behind, &allowed, backward, isize::MAX);
            window.sweep::<false>(backward, &behind);
            if !is_odd && let Some(index) = meeting(forward, &ahead, backward, &behind) {
                return point(backward[index], index);
            }
        }
        // Take the place that is furthest from where its search began. A reach may be past the edge of a text.
        let inside = |at: Point| {
            let excess =
                (at.x - end.x).max(at.y - end.y).max(0) + (at.x - start.x).min(at.y - start.y).min(0);
            Point { x: at.x - excess, y: at.y - excess }
        };
        let from_end =
            (behind.start..=behind.end).step_by(2).map(|index| inside(point(backward[index], index)));
        let from_start =
            (ahead.start..=ahead.end).step_by(2).map(|index| inside(point(forward[index], index)));
        let from_start = from_start.map(|at| (at.x + at.y - start.x - start.y, at));
        let places = from_start.chain(from_end.map(|at| (end.x + end.y - at.x - at.y, at)));
        places.max_by_key(|(distance, _)| *distance).map_or(start, |(_, at)| at)
    }
}

/// The part of both texts that one search covers.
struct Window<'a> {
    texts: Texts<'a>,
    origin: isize,
    start: Point,
    end: Point,
}

impl Window<'_> {
    /// Gives every second diagonal the reach that one more change allows.
    fn sweep<const FORWARD: bool>(&self, reach: &mut [isize], diagonals: &Range<usize>) {
        let mut from = diagonals.start;
        while let Some((index, x)) = self.sweep_short_runs::<FORWARD>(reach, from..diagonals.end) {
            let (at, start, end) = (Point { x, y: x - (index as isize - self.origin) }, self.start, self.end);
            reach[index] = if FORWARD {
                x + self.texts.run::<true>(at, (end.x - at.x).min(end.y - at.y))
            } else {
                x - self.texts.run::<false>(at, (at.x - start.x).min(at.y - start.y))
            };
            from = index + 2;
        }
    }

    /// Sweeps until a run is long or near an edge, and returns its diagonal and where it begins. With no call in it, the
    /// loop keeps all that it needs in registers.
    #[inline(never)]
    fn sweep_short_runs<const FORWARD: bool>(
        &self,
        reach: &mut [isize],
        diagonals: Range<usize>,
    ) -> Option<(usize, isize)> {
        let Self { texts, origin, start, end } = *self;
        let old = &texts.bytes[0][WORD..][start.x as usize..end.x as usize];
        let new = &texts.bytes[1][WORD..][start.y as usize..end.y as usize];
        let word = |bytes: &[u8], offset: isize| {
            let offset = offset.wrapping_sub(if FORWARD { 0 } else { WORD as isize });
            Some(u64::from_le_bytes(*bytes.get(offset as usize..)?.first_chunk()?))
        };
        let (mut below, mut index) = (reach[diagonals.start - 1], diagonals.start);
        for [own, above] in reach[diagonals.start..diagonals.end + 2].as_chunks_mut().0 {
            let x = if FORWARD { (below + 1).max(*above) } else { below.min(*above - 1) };
            let words = word(old, x - start.x).zip(word(new, x - index as isize + (origin - start.y)));
            match words.map(|(old, new)| equal_bytes::<FORWARD>(old, new)).filter(|len| *len < texts.trusted)
            {
                Some(len) => *own = if FORWARD { x + len } else { x - len },
                None => return Some((index, x)),
            }
            (below, index) = (*above, index + 2);
        }
        None
    }
}

/// How many of the first bytes of two words are equal, or of the last.
#[inline(always)]
fn equal_bytes<const FORWARD: bool>(one: u64, other: u64) -> isize {
    (if FORWARD { (one ^ other).trailing_zeros() } else { (one ^ other).leading_zeros() }) as isize / 8
}

/// The highest diagonal on which the two searches have passed each other.
fn meeting(
    forward: &[isize],
    ahead: &Range<usize>,
    backward: &[isize],
    behind: &Range<usize>,
) -> Option<usize> {
    let shared = ahead.start.max(behind.start)..ahead.end.min(behind.end) + 1;
    let pairs = forward.get(shared.clone())?.iter().zip(&backward[shared.clone()]);
    // Nearly always there is none. A pass over every diagonal, with no early exit, compiles to vector instructions.
    if !pairs.clone().fold(false, |any, (forward, backward)| any | (backward <= forward)) {
        return None;
    }
    Some(shared.end - 1 - 2 * pairs.rev().step_by(2).position(|(forward, backward)| backward <= forward)?)
}

/// Moves each end of `diagonals` out by one, or in by one where it cannot. What is then just outside gets `unreached`.
fn widen(diagonals: &mut Range<usize>, allowed: &Range<usize>, reach: &mut [isize], unreached: isize) {
    if diagonals.start > allowed.start {
        diagonals.start -= 1;
        reach[diagonals.start - 1] = unreached;
    } else {
        diagonals.start += 1;
    }
    if diagonals.end < allowed.end {
        diagonals.end += 1;
        reach[diagonals.end + 1] = unreached;
    } else {
        diagonals.end -= 1;
    }
}
