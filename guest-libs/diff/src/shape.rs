//! Of the many correct answers to a comparison, chooses one that reads well, by the rules that GNU diff follows.

/// What is known of a line before any search.
#[derive(Clone, Copy, PartialEq)]
enum LineClass {
    /// The other text lacks it.
    Unmatched,
    /// The other text has it so often, like a blank line or a brace, that a match means little.
    Frequent,
    /// It is worth matching.
    Useful,
}

/// Marks the lines to call changed without a search: those that `other` lacks, and frequent lines deep among
/// those. That shortens the search, and keeps a rewritten block in one piece.
pub fn plainly_changed(lines: &[u32], other: &[u32], distinct: usize) -> Vec<bool> {
    let mut counts = vec![0; distinct];
    other.iter().for_each(|line| counts[*line as usize] += 1);
    let often = 5 * rough_square_root(lines.len() / 64);
    let class = |line: &u32| match counts[*line as usize] {
        0 => LineClass::Unmatched,
        count if count > often => LineClass::Frequent,
        _ => LineClass::Useful,
    };
    let mut classes: Vec<_> = lines.iter().map(class).collect();
    classes.split_mut(|class| *class == LineClass::Useful).for_each(keep_what_may_match);
    classes.into_iter().map(|class| class != LineClass::Useful).collect()
}

/// The power of two at or below the square root, and at least 1.
fn rough_square_root(number: usize) -> usize {
    1 << (number.max(1).ilog2() / 2)
}

/// In a stretch without useful lines, makes useful all frequent lines but the isolated ones in its interior.
fn keep_what_may_match(stretch: &mut [LineClass]) {
    let is_frequent = |class: &&LineClass| **class == LineClass::Frequent;
    let start = stretch.iter().take_while(is_frequent).count();
    let end = stretch.len() - stretch[start..].iter().rev().take_while(is_frequent).count();
    stretch[..start].fill(LineClass::Useful);
    stretch[end..].fill(LineClass::Useful);

    let block = &mut stretch[start..end];
    let is_diluted = block.iter().filter(is_frequent).count() * 4 > block.len();
    let longest_isolated = if is_diluted { 0 } else { rough_square_root(block.len() / 4) };
    for run in
        block.split_mut(|class| *class == LineClass::Unmatched).filter(|run| run.len() > longest_isolated)
    {
        run.fill(LineClass::Useful);
    }
    keep_edge(block.iter_mut());
    keep_edge(block.iter_mut().rev());
}

/// A block's edge ends with three unmatched lines in a row, or else at the first one past eight lines.
fn keep_edge<'a>(classes: impl Iterator<Item = &'a mut LineClass>) {
    let mut streak = 0;
    for (depth, class) in classes.enumerate() {
        if *class != LineClass::Unmatched {
            (*class, streak) = (LineClass::Useful, 0);
        } else if depth >= 8 || streak == 2 {
            return;
        } else {
            streak += 1;
        }
    }
}

/// Where the changed lines that begin at `start` end.
pub fn run_end(changed: &[bool], start: usize) -> usize {
    start + changed.iter().skip(start).take_while(|changed| **changed).count()
}

/// A run of changed lines, which can move by a line wherever it gains a line equal to the one it loses.
struct Run<'a> {
    lines: &'a [u32],
    changed: &'a mut [bool],
    start: usize,
    end: usize,
    /// How many unchanged lines precede it.
    gap: usize,
}

impl Run<'_> {
    /// Both moves absorb any run that they come to touch.
    fn up(&mut self) -> bool {
        if self.start == 0 || self.lines[self.start - 1] != self.lines[self.end - 1] {
            return false;
        }
        self.changed.swap(self.start - 1, self.end - 1);
        self.start -= self.changed[..self.start].iter().rev().take_while(|changed| **changed).count();
        self.end -= 1;
        self.gap -= 1;
        true
    }

    fn down(&mut self) -> bool {
        if self.lines.get(self.end) != Some(&self.lines[self.start]) {
            return false;
        }
        self.changed.swap(self.start, self.end);
        self.start += 1;
        self.end = run_end(self.changed, self.end);
        self.gap += 1;
        true
    }
}

/// Joins the runs of changed lines that can be joined. Each then goes to the lowest place where it faces changes
/// in the other text, or else as low as it can.
pub fn slide(lines: &[u32], changed: &mut [bool], other: &[bool]) {
    let other_changes_at: Vec<_> = other.split(|changed| !changed).map(|run| !run.is_empty()).collect();
    let mut run = Run { lines, changed, start: 0, end: 0, gap: 0 };
    while let Some(skipped) = run.changed[run.end..].iter().position(|changed| *changed) {
        run.gap += skipped;
        run.start = run.end + skipped;
        run.end = run_end(run.changed, run.start);
        let facing = loop {
            let len = run.end - run.start;
            while run.up() {}
            let mut facing = other_changes_at[run.gap].then_some(run.end);
            while run.down() {
                facing = other_changes_at[run.gap].then_some(run.end).or(facing);
            }
            if run.end - run.start == len {
                break facing;
            }
        };
        while facing.is_some_and(|end| end < run.end) && run.up() {}
    }
}
