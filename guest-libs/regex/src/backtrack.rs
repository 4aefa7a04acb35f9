//! Runs a program one path at a time, in order of preference, to find groups and to settle irregular patterns.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::program::{Inst, Pc, Program};
use crate::text::{self, Char};
use crate::{Error, UNSET};

/// Look-arounds and calls recurse, and a guest's stack is finite. A path that goes deeper fails.
const MAX_NESTING: u32 = 1000;

static WENT_TOO_DEEP: AtomicBool = AtomicBool::new(false);

/// Fails if a search in this process has given up on a recursive Perl pattern, and so may have missed a match.
pub fn check_recursion() -> Result<(), Error> {
    let error = Error("the pattern recursed more than 1000 deep, so matches may be missing");
    if WENT_TOO_DEEP.load(Ordering::Relaxed) { Err(error) } else { Ok(()) }
}

/// Where a match may end.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Anywhere: the first path wins.
    First,
    /// Only here.
    At(usize),
    /// As far on as possible, which is known to be no further than this.
    Longest(usize),
}

/// What to do when a path fails.
enum Frame {
    Retry {
        pc: Pc,
        at: usize,
    },
    /// A star that has read up to `at` gives some back, down to `least`.
    Shrink {
        pc: Pc,
        at: usize,
        least: usize,
    },
    Restore {
        slot: u32,
        value: usize,
    },
    Skip(usize),
}

/// Memory that is kept from one run to the next.
#[derive(Default)]
pub struct Scratch {
    stack: Vec<Frame>,
    tried: Vec<u32>,
}

pub struct Machine<'a> {
    program: &'a Program,
    text: &'a [u8],
    slots: &'a mut Vec<usize>,
    scratch: &'a mut Scratch,
    search_start: usize,
    start: usize,
    /// How many more failures to allow before `scratch.tried` is used. It has a bit for each choice at each
    /// position, which bounds the time by their product but slows the usual run.
    patience: usize,
    /// After a failure, no match starts before this.
    pub skip_to: usize,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        text: &'a [u8],
        search_start: usize,
        slots: &'a mut Vec<usize>,
        scratch: &'a mut Scratch,
    ) -> Self {
        Self { program, text, slots, scratch, search_start, start: 0, patience: 0, skip_to: 0 }
    }

    /// Looks for a match from `start`, and leaves it in the slots.
    pub fn matches(&mut self, start: usize, goal: Goal) -> bool {
        self.slots.resize(self.program.slots as usize, UNSET);
        self.slots.iter_mut().for_each(|slot| *slot = UNSET);
        self.scratch.stack.clear();
        self.scratch.tried.clear();
        (self.start, self.slots[0]) = (start, start);
        self.patience = 256 + 4 * (self.limit(goal) - start);
        self.run(0, start, goal, 0).map(|end| self.slots[1] = end).is_some()
    }

    fn limit(&self, goal: Goal) -> usize {
        match goal {
            Goal::At(end) | Goal::Longest(end) if self.program.regular => end,
            _ => self.text.len(),
        }
    }

    fn save(&mut self, slot: u32, at: usize) {
        let value = std::mem::replace(&mut self.slots[slot as usize], at);
        self.scratch.stack.push(Frame::Restore { slot, value });
    }

    /// The position after the character at `at`, if there is one and it passes.
    #[inline(always)]
    fn read(&self, at: usize, limit: usize, test: impl Fn(Char) -> bool) -> Option<usize> {
        let (c, len) = (at < limit).then(|| text::decode(&self.text[at..], self.program.alphabet.utf8))?;
        test(c).then_some(at + len)
    }

    /// Notes a choice, and says whether it was made at this position before, and so cannot help.
    #[inline]
    fn was_tried(&mut self, pc: Pc, at: usize) -> bool {
        if self.patience > 0 || !self.program.regular {
            return false;
        }
        let bit = (at - self.start) as u64 * self.program.insts.len() as u64 + u64::from(pc);
        let (word, mask) = ((bit / 32) as usize, 1 << (bit % 32));
        if word >= self.scratch.tried.len() {
            self.scratch.tried.resize(word + 1, 0);
        }
        let before = self.scratch.tried[word];
        self.scratch.tried[word] |= mask;
        before & mask != 0
    }

    /// Runs to a `Match` or `Return`, and gives the position there.
    fn run(&mut self, mut pc: Pc, mut at: usize, goal: Goal, nesting: u32) -> Option<usize> {
        let (program, text, base, limit) =
            (self.program, self.text, self.scratch.stack.len(), self.limit(goal));
        let mut best: Option<(usize, Vec<usize>)> = None;
        loop {
            let mut next = pc + 1;
            let reached = match program.insts[pc as usize] {
                Inst::Char { c, fold } => self.read(at, limit, |read| read | Char::from(fold) << 5 == c),
                Inst::Set(set) => self.read(at, limit, |read| program.sets[set as usize].contains(read)),
                Inst::Star { set, .. } => self.star(pc, set, at, limit),
                Inst::Look(look) => look
                    .holds(program.alphabet.before(text, at), program.alphabet.after(text, at))
                    .then_some(at),
                Inst::Split(first, second) => (!self.was_tried(pc, at)).then(|| {
                    self.scratch.stack.push(Frame::Retry { pc: second, at });
                    next = first;
                    at
                }),
                Inst::Jump(target) => {
                    next = target;
                    Some(at)
                }
                Inst::Save(slot) => {
                    self.save(slot, at);
                    Some(at)
                }
                Inst::Close { group, opened } => {
                    self.save(group * 2, self.slots[opened as usize]);
                    self.save(group * 2 + 1, at);
                    Some(at)
                }
                Inst::Progress { slot, .. } if self.slots[slot as usize] != at => Some(at),
                Inst::Progress { exit, .. } => exit.map(|exit| {
                    next = exit;
                    at
                }),
                Inst::Backref { group, fold } => self.backref(group as usize, fold, at),
                Inst::IsSet(group) => (self.slots[group as usize * 2 + 1] != UNSET).then_some(at),
                Inst::SearchStart => (at == self.search_start).then_some(at),
                Inst::Skip => {
                    self.scratch.stack.push(Frame::Skip(at));
                    Some(at)
                }
                Inst::Atomic { next: after } => {
                    next = after;
                    self.run_nested(pc + 1, at, Goal::First, nesting)
                }
                Inst::Around { next: after, negated, behind } => {
                    next = after;
                    (self.around(pc + 1, at, behind, nesting) != negated).then_some(at)
                }
                Inst::Call(entry) => {
                    let depth = self.scratch.stack.len();
                    let end = self.run_nested(entry, at, Goal::First, nesting);
                    while self.backtrack(depth).is_some() {}
                    end
                }
                Inst::Match | Inst::Return => match goal {
                    Goal::First => return Some(at),
                    Goal::At(end) | Goal::Longest(end) if at == end => return Some(at),
                    Goal::Longest(_) if best.as_ref().is_none_or(|(end, _)| at > *end) => {
                        best = Some((at, self.slots.clone()));
                        None
                    }
                    _ => None,
                },
            };
            match reached.map(|at| (next, at)).or_else(|| self.backtrack(base)) {
                Some(resumed) => (pc, at) = resumed,
                None => break,
            }
        }
        let (end, slots) = best?;
        *self.slots = slots;
        Some(end)
    }

    #[inline(always)]
    fn star(&mut self, pc: Pc, set: u32, least: usize, limit: usize) -> Option<usize> {
        let (set, mut at) = (&self.program.sets[set as usize], least);
        if self.was_tried(pc, at) {
            return None;
        }
        while let Some(next) = self.read(at, limit, |c| set.contains(c))
            && !self.was_tried(pc, next)
        {
            at = next;
        }
        if at > least {
            self.scratch.stack.push(Frame::Shrink { pc, at, least });
        }
        Some(at)
    }

    /// Undoes the failed path back to its last choice above `base`, and gives the next way on.
    #[inline(always)]
    fn backtrack(&mut self, base: usize) -> Option<(Pc, usize)> {
        let mut abandoned = false;
        while self.scratch.stack.len() > base {
            self.patience = self.patience.saturating_sub(1);
            match self.scratch.stack.pop()? {
                Frame::Restore { slot, value } => self.slots[slot as usize] = value,
                _ if abandoned => {}
                Frame::Skip(at) => (self.skip_to, abandoned) = (at, true),
                Frame::Retry { pc, at } => return Some((pc, at)),
                Frame::Shrink { pc, at, least } => {
                    let held = &self.text[least..at];
                    let kept = match self.program.insts[pc as usize] {
                        Inst::Star { then: Some(then), .. } => held.iter().rposition(|&byte| byte == then),
                        _ => Some(held.len() - text::decode_last(held, self.program.alphabet.utf8).1),
                    };
                    let Some(kept) = kept else { continue };
                    if kept > 0 {
                        self.scratch.stack.push(Frame::Shrink { pc, at: least + kept, least });
                    }
                    return Some((pc + 1, least + kept));
                }
            }
        }
        None
    }

    /// Runs a part whose choices are final once it has matched.
    fn run_nested(&mut self, pc: Pc, at: usize, goal: Goal, nesting: u32) -> Option<usize> {
        if nesting == MAX_NESTING {
            WENT_TOO_DEEP.store(true, Ordering::Relaxed);
            return None;
        }
        let base = self.scratch.stack.len();
        let end = self.run(pc, at, goal, nesting + 1)?;
        self.scratch.stack.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).for_each(drop);
        Some(end)
    }

    fn around(&mut self, pc: Pc, at: usize, behind: Option<(u16, u16)>, nesting: u32) -> bool {
        let Some((min, max)) = behind else { return self.run_nested(pc, at, Goal::First, nesting).is_some() };
        let (text, utf8) = (self.text, self.program.alphabet.utf8);
        let earlier = |&from: &usize| (from > 0).then(|| from - text::decode_last(&text[..from], utf8).1);
        let mut starts = std::iter::successors(Some(at), earlier).take(usize::from(max) + 1).skip(min.into());
        starts.any(|from| self.run_nested(pc, from, Goal::At(at), nesting).is_some())
    }

    fn backref(&self, group: usize, fold: bool, mut at: usize) -> Option<usize> {
        let mut earlier = self.text.get(self.slots[group * 2]..self.slots[group * 2 + 1])?;
        if !fold {
            return self.text[at..].starts_with(earlier).then_some(at + earlier.len());
        }
        while !earlier.is_empty() {
            let (c, len) = text::decode(earlier, self.program.alphabet.utf8);
            at = self.read(at, self.text.len(), |read| text::cases(read) == text::cases(c))?;
            earlier = &earlier[len..];
        }
        Some(at)
    }
}
