//! Applies hunks to a text that may have changed since they were made.

use crate::{Hunk, Kind, Line};

/// How far a text may differ from what a hunk expects.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    /// How many lines of context to overlook at each end.
    pub fuzz: usize,
    /// Whether any run of spaces and tabs matches any other.
    pub loose_blanks: bool,
}

/// Where a hunk fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// How many lines of the original text precede it.
    pub start: usize,
    /// How far that is from where the hunk says it goes.
    pub offset: isize,
}

/// A text being patched. Its hunks must come in order.
pub struct Target<'a> {
    lines: Vec<&'a [u8]>,
    /// How many lines have been copied or removed.
    done: usize,
    /// The last hunk's offset, which the next probably shares.
    offset: isize,
    growth: isize,
    result: Vec<u8>,
}

impl<'a> Target<'a> {
    /// Starts on a text.
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            lines: crate::lines(text),
            done: 0,
            offset: 0,
            growth: 0,
            result: Vec::with_capacity(text.len()),
        }
    }

    /// How many lines the hunks so far have added, less those that they removed.
    pub fn growth(&self) -> isize {
        self.growth
    }

    /// The place nearest to its own at which a hunk fits.
    pub fn locate(&self, hunk: &Hunk, tolerance: Tolerance) -> Option<Place> {
        let place = |start: usize| Place { start, offset: start as isize - hunk.old_start as isize };
        let expected: Vec<_> = hunk.old_lines().collect();
        let guess = hunk.old_start.saturating_add_signed(self.offset);
        if expected.is_empty() {
            return (guess >= self.done).then(|| place(guess));
        }

        // Less context at one end than at the other means that the text ends there, until fuzz evens them out.
        let (before, after) = hunk.context();
        let kept = before.max(after).saturating_sub(tolerance.fuzz);
        let (at_top, at_bottom) = (before < kept && hunk.old_start == 0, after < kept);
        let (first, end) = (before.saturating_sub(kept), expected.len() - after.saturating_sub(kept));
        let (lowest, highest) = (self.done.saturating_sub(before), self.lines.len().checked_sub(end)?);
        let fits = |start: &usize| {
            let mut pairs = expected[first..end].iter().zip(&self.lines[start + first..]);
            pairs.all(|(wanted, line)| is_match(wanted, line, tolerance.loose_blanks))
        };

        let lowest = if at_bottom { lowest.max(highest) } else { lowest };
        let highest = if at_top { 0 } else { highest };
        let (hoped, guess) = (guess, guess.max(lowest).min(highest));
        let nearest_first = (0..=highest.checked_sub(lowest)?)
            .flat_map(|distance| [Some(guess + distance), guess.checked_sub(distance)])
            .flatten();
        // A hunk may share context with the last one where it is expected to, but is not moved back into it.
        let lowest = lowest.max(self.done.min(hoped.max(guess)));
        nearest_first.filter(|start| (lowest..=highest).contains(start)).find(fits).map(place)
    }

    /// Applies a hunk at a place that [`Self::locate`] gave for it. Context stays as the text has it.
    pub fn apply(&mut self, hunk: &Hunk, place: Place) {
        self.offset = place.offset;
        let mut at = place.start;
        for line in &hunk.lines {
            if line.kind != Kind::Context {
                self.copy_until(at);
            }
            match line.kind {
                Kind::Context => at += 1,
                Kind::Removed => (at, self.done, self.growth) = (at + 1, at + 1, self.growth - 1),
                Kind::Added => {
                    self.push(line.text);
                    self.result.extend(line.has_newline.then_some(b'\n'));
                    self.growth += 1;
                }
            }
        }
    }

    /// The patched text.
    pub fn finish(mut self) -> Vec<u8> {
        self.copy_until(usize::MAX);
        self.result
    }

    fn copy_until(&mut self, end: usize) {
        while self.done < end.min(self.lines.len()) {
            self.push(self.lines[self.done]);
            self.done += 1;
        }
    }

    fn push(&mut self, line: &[u8]) {
        // What was the last line no longer is.
        if self.result.last().is_some_and(|byte| *byte != b'\n') {
            self.result.push(b'\n');
        }
        self.result.extend(line);
    }
}

fn is_match(wanted: &Line, line: &[u8], loose_blanks: bool) -> bool {
    let line = Line::new(wanted.kind, line);
    if !loose_blanks {
        return *wanted == line;
    }
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let [a, b] = [wanted.text, line.text].map(|text| {
        let is_indented = text.first().is_some_and(is_blank) && !text.iter().all(is_blank);
        (is_indented, text.split(is_blank).filter(|word| !word.is_empty()))
    });
    a.0 == b.0 && a.1.eq(b.1)
}
