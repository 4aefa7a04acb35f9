//! The compiled pattern, which picks the cheapest engine that can answer each question.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::ops::Range;

use crate::backtrack::{Goal, Machine, Scratch};
use crate::dfa::{Dfa, Kind};
use crate::prefilter::Prefilter;
use crate::program::Program;
use crate::starts::Starts;
use crate::syntax::{self, Summary};
use crate::tree::Node;
use crate::{Captures, Error, Options, Warning, text};

/// Checking a line that the prefilter picks costs about as much as running the automaton over this many bytes.
const CANDIDATE_COST: isize = 32;
/// The most bytes' worth of time that the prefilter may have saved or lost.
const MAX_CREDIT: isize = 2048;

/// A compiled pattern.
pub struct Regex {
    program: Program,
    summary: Summary,
    prefilter: Option<Prefilter>,
    /// The prefilter's text is the whole pattern.
    is_literal: bool,
    /// What the prefilter has saved lately in [`Self::find_line`], which does without it while this is negative.
    credit: Cell<isize>,
    starts: OnceCell<Box<Starts>>,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    anchored: Option<Box<Dfa>>,
    floating: Option<Box<Dfa>>,
    lines: Option<Box<Dfa>>,
    scratch: Scratch,
    slots: Vec<usize>,
}

impl Regex {
    /// Compiles a pattern.
    pub fn new(pattern: &[u8], options: Options) -> Result<Self, Error> {
        Self::any_of(&[pattern], options)
    }

    /// Compiles patterns into one that matches what any of them does.
    pub fn any_of(patterns: &[&[u8]], options: Options) -> Result<Self, Error> {
        let (root, summary) = syntax::parse(patterns, options)?;
        let program = Program::compile(&root, summary.groups, options)?;
        let prefilter = Prefilter::new(&root);
        let is_plain = |node: &Node| matches!(node, Node::Char { fold: false, .. });
        // An invalid byte must not match part of a character.
        let is_whole = |text: &[u8]| !options.utf8 || str::from_utf8(text).is_ok();
        let is_literal = prefilter.as_ref().is_some_and(|it| it.text().is_none_or(is_whole))
            && root.sequence().iter().all(is_plain);
        let (credit, starts, cache) = (Cell::new(MAX_CREDIT), OnceCell::new(), RefCell::default());
        Ok(Self { program, summary, prefilter, is_literal, credit, starts, cache })
    }

    /// How many groups there are, without group 0.
    pub fn group_count(&self) -> usize {
        self.summary.groups as usize
    }

    /// The number of the group with this name.
    pub fn group_named(&self, name: &[u8]) -> Option<usize> {
        self.summary.names.iter().find(|(known, _)| known == name).map(|(_, group)| *group as usize)
    }

    /// What looks mistaken in the pattern.
    pub fn warnings(&self) -> &[Warning] {
        &self.summary.warnings
    }

    /// The one non-empty string that the pattern stands for, if it is that simple.
    #[inline]
    pub fn literal(&self) -> Option<&[u8]> {
        self.prefilter.as_ref().filter(|_| self.is_literal)?.text()
    }

    /// Whether there is a match anywhere in `text`.
    pub fn is_match(&self, text: &[u8]) -> bool {
        if self.is_literal {
            return self.find_literal(text, 0).is_some();
        }
        self.may_match(text) && self.confirm(text)
    }

    /// The first match.
    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        self.find_at(text, 0)
    }

    /// The first match that starts at or after `start`. Assertions still see the text before it.
    #[inline]
    pub fn find_at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        if self.is_literal { self.find_literal(text, start) } else { self.search(text, start, None) }
    }

    /// Finds as [`Self::find_at`] does, and also the groups.
    pub fn captures_at(&self, text: &[u8], start: usize, captures: &mut Captures) -> bool {
        let slots = &mut captures.slots;
        let found = if self.summary.groups == 0 {
            self.find_at(text, start)
        } else {
            self.search(text, start, Some(slots))
        };
        slots.resize(if found.is_some() { (self.group_count() + 1) * 2 } else { 0 }, 0);
        found.map(|found| (slots[0], slots[1]) = (found.start, found.end)).is_some()
    }

    /// The matches that do not overlap, without an empty one that touches the one before.
    pub fn find_iter(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let (mut start, mut last_end) = (0, None);
        std::iter::from_fn(move || {
            loop {
                let found = self.find_at(text, start)?;
                start = if found.is_empty() { self.next_position(text, found.end) } else { found.end };
                if last_end.replace(found.end) != Some(found.end) {
                    return Some(found);
                }
            }
        })
    }

    /// The position one character after `at`. After the end of the text, it is one that no search accepts.
    pub fn next_position(&self, text: &[u8], at: usize) -> usize {
        at + if at < text.len() { text::decode(&text[at..], self.program.alphabet.utf8).1 } else { 1 }
    }

    /// The first line of `block` that has a match, without its ASCII `terminator`.
    ///
    /// Each line is a text of its own, but this is much faster than asking about each.
    pub fn find_line(&self, block: &[u8], terminator: u8) -> Option<Range<usize>> {
        let mut start = 0;
        while start < block.len() {
            let prefilter = self.prefilter.as_ref().filter(|_| self.is_literal || self.credit.get() >= 0);
            let hit = match prefilter {
                Some(prefilter) => prefilter.find(&block[start..]).map(|at| start + at),
                None => self.scan_lines(block, start, terminator),
            };
            let passed = (hit.unwrap_or(block.len()) - start) as isize;
            // While it is off, it slowly earns another try.
            let earned = if prefilter.is_some() { passed - CANDIDATE_COST } else { passed / 16 };
            self.credit.set(self.credit.get().saturating_add(earned).clamp(-MAX_CREDIT, MAX_CREDIT));
            let hit = hit?;
            let line_start =
                memchr::memrchr(terminator, &block[start..hit]).map_or(start, |at| start + at + 1);
            let line_end = memchr::memchr(terminator, &block[hit..]).map_or(block.len(), |at| hit + at);
            let certain = match self.literal() {
                Some(literal) => hit + literal.len() <= line_end,
                None => prefilter.is_none() && self.program.regular,
            };
            if certain || self.confirm(&block[line_start..line_end]) {
                return Some(line_start..line_end);
            }
            start = line_end + 1;
        }
        None
    }

    fn scan_lines(&self, block: &[u8], start: usize, terminator: u8) -> Option<usize> {
        let (lines, kind) = (&mut self.cache.borrow_mut().lines, Kind::Lines(terminator));
        lines.take_if(|dfa| dfa.kind != kind);
        self.dfa(lines, kind).run_lines(&self.program, block, start, terminator)
    }

    #[inline]
    fn dfa<'a>(&self, slot: &'a mut Option<Box<Dfa>>, kind: Kind) -> &'a mut Dfa {
        slot.get_or_insert_with(|| Dfa::new(&self.program, kind))
    }

    #[inline]
    fn find_literal(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let prefilter = self.prefilter.as_ref()?;
        let at = start + prefilter.find(text.get(start..)?)?;
        Some(at..at + prefilter.text()?.len())
    }

    /// A quick test that is worth making only on a text of some length.
    #[inline]
    fn may_match(&self, text: &[u8]) -> bool {
        let prefilter = self.prefilter.as_ref().filter(|_| text.len() >= 32 && !self.program.anchored);
        prefilter.is_none_or(|prefilter| prefilter.find(text).is_some())
    }

    fn confirm(&self, text: &[u8]) -> bool {
        let possible = self.automaton_matches(&mut self.cache.borrow_mut().floating, text, 0);
        possible && (self.program.regular || self.find(text).is_some())
    }

    fn automaton_matches(&self, floating: &mut Option<Box<Dfa>>, text: &[u8], start: usize) -> bool {
        self.dfa(floating, Kind::Floating).run(&self.program, text, start, false).0.is_some()
    }

    /// Tries each position in turn. With `groups`, it fills them in.
    fn search(&self, text: &[u8], start: usize, groups: Option<&mut Vec<usize>>) -> Option<Range<usize>> {
        let program = &self.program;
        if !self.may_match(text.get(start..)?) {
            return None;
        }
        let Cache { anchored, floating, scratch, slots, .. } = &mut *self.cache.borrow_mut();
        let dfa = self.dfa(anchored, Kind::Anchored);
        let starts = (!program.anchored).then(|| self.starts.get_or_init(|| Starts::new(program)));
        let automaton_suffices = groups.is_none() && program.regular && program.prefers_longest;
        let slots = groups.unwrap_or(slots);
        // Failed tries can add up to quadratic time, so after a few it pays to ask whether any will succeed.
        let mut patience = Some(128usize);
        let mut at = start;
        while at <= text.len() && (at == 0 || !program.anchored) {
            at = starts.map_or(Some(at), |starts| starts.next(text, at))?;
            let (end, reached) = dfa.run(program, text, at, program.prefers_longest);
            let mut skip_to = 0;
            if let Some(end) = end {
                let goal = match (program.prefers_longest, program.regular) {
                    _ if automaton_suffices => return Some(at..end),
                    (true, true) => Goal::At(end),
                    (true, false) => Goal::Longest(end),
                    (false, _) => Goal::First,
                };
                let mut machine = Machine::new(program, text, start, slots, scratch);
                if machine.matches(at, goal) {
                    return Some(slots[0].min(slots[1])..slots[1]);
                }
                skip_to = machine.skip_to;
            }
            if let Some(left) = patience {
                patience = left.checked_sub(reached - at);
                if patience.is_none() && !self.automaton_matches(floating, text, at) {
                    return None;
                }
            }
            at = self.next_position(text, starts?.hopeless_to(program, text, at)).max(skip_to);
        }
        None
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Regex").field(&self.program.insts).finish()
    }
}
