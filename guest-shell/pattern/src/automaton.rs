//! Patterns with extglob groups, as a nondeterministic automaton that follows all its paths at once.
//!
//! `!( )` is no regular transition: it runs its inside from the current position, and resumes at every later
//! position at which the inside did not match.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use crate::Options;
use crate::character::{Character, boundaries, boundaries_backwards};
use crate::parse::{Node, Single};

#[derive(Debug)]
pub(crate) struct Automaton {
    states: Vec<State>,
    start: usize,
    options: Options,
}

#[derive(Debug)]
enum State {
    Accept,
    One { single: Single, next: usize },
    Star { next: usize },
    Split(Vec<usize>),
    Not { inside: usize, next: usize },
}

const ACCEPT: usize = 0;

/// What no wildcard may match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    None,
    LeadingDot,
    Slashes,
}

impl Automaton {
    pub fn new(nodes: Vec<Node>, options: Options) -> Self {
        let mut automaton = Self { states: vec![State::Accept], start: ACCEPT, options };
        automaton.start = automaton.sequence(nodes, ACCEPT);
        automaton
    }

    fn add(&mut self, state: State) -> usize {
        self.states.push(state);
        self.states.len() - 1
    }

    /// Adds states for `nodes` that lead to `next`, and returns the first.
    fn sequence(&mut self, nodes: Vec<Node>, next: usize) -> usize {
        nodes.into_iter().rfold(next, |next, node| match node {
            Node::One(single) => self.add(State::One { single, next }),
            Node::Star => self.add(State::Star { next }),
            Node::Group(kind, alternatives) => self.group(kind, alternatives, next),
        })
    }

    fn group(&mut self, kind: u8, alternatives: Vec<Vec<Node>>, next: usize) -> usize {
        // The state that chooses between entering the group and leaving it.
        let choice = self.add(State::Accept);
        let after = match kind {
            b'*' | b'+' => choice,
            b'!' => ACCEPT,
            _ => next,
        };
        let entries = alternatives.into_iter().map(|nodes| self.sequence(nodes, after)).collect();
        let inside = self.add(State::Split(entries));
        self.states[choice] =
            if kind == b'!' { State::Not { inside, next } } else { State::Split(vec![inside, next]) };
        if matches!(kind, b'+' | b'@') { inside } else { choice }
    }

    fn run<'a>(&'a self, text: &'a [u8], guard: Guard) -> Run<'a> {
        Run { automaton: self, text, guard, negations: BTreeMap::new() }
    }

    pub fn matches(&self, text: &[u8], guard: Guard) -> bool {
        self.run(text, guard).ends(self.start, 0).last() == Some(&text.len())
    }

    pub fn match_prefix(&self, text: &[u8], longest: bool) -> Option<usize> {
        let ends = self.run(text, Guard::None).ends(self.start, 0);
        if longest { ends.last() } else { ends.first() }.copied()
    }

    pub fn match_suffix(&self, text: &[u8], longest: bool) -> Option<usize> {
        let (mut run, utf8) = (self.run(text, Guard::None), self.options.utf8);
        let reaches_end = |&start: &usize| run.ends(self.start, start).last() == Some(&text.len());
        if longest {
            boundaries(text, utf8).find(reaches_end)
        } else {
            boundaries_backwards(text, utf8).find(reaches_end)
        }
    }

    pub fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        let mut run = self.run(text, Guard::None);
        boundaries(text, self.options.utf8)
            .find_map(|start| Some(start..*run.ends(self.start, start).last()?))
    }
}

struct Run<'a> {
    automaton: &'a Automaton,
    text: &'a [u8],
    guard: Guard,
    /// The ends of the inside of each `!( )` that is within another, by state and start. Without this, the
    /// time would be exponential in their depth.
    negations: BTreeMap<(usize, usize), Rc<[usize]>>,
}

/// A `!( )` that has been entered, perhaps at several positions.
struct Negation {
    next: usize,
    /// The later positions at which its inside matches from every one of them, in order.
    excluded: Vec<usize>,
}

impl Run<'_> {
    /// The positions, in order, at which a path from `state` at `start` accepts.
    fn ends(&mut self, state: usize, start: usize) -> Vec<usize> {
        let Automaton { states, options, .. } = self.automaton;
        let is_nested = state != self.automaton.start;
        let (mut ends, mut negations) = (Vec::new(), Vec::<Negation>::new());
        let (mut active, mut following) = (vec![state], Vec::new());
        let mut visited_at = vec![usize::MAX; states.len()];
        let mut at = start;
        loop {
            let character = Character::first(&self.text[at..], options.utf8);
            let at_leading_dot = self.guard == Guard::LeadingDot && at == 0 && self.text.starts_with(b".");
            let is_guarded =
                at_leading_dot || self.guard == Guard::Slashes && self.text.get(at) == Some(&b'/');
            let resumed = negations.iter().filter(|negation| negation.excluded.binary_search(&at).is_err());
            active.extend(resumed.map(|negation| negation.next));
            while let Some(index) = active.pop() {
                if std::mem::replace(&mut visited_at[index], at) == at {
                    continue;
                }
                match states[index] {
                    State::Accept => ends.push(at),
                    State::Split(ref targets) => active.extend(targets),
                    State::One { ref single, next } => {
                        let is_allowed = !is_guarded || matches!(single, Single::Literal(_));
                        if is_allowed
                            && character
                                .is_some_and(|(character, _)| single.matches(character, options.nocase))
                        {
                            following.push(next);
                        }
                    }
                    State::Star { .. } | State::Not { .. } if at_leading_dot => {}
                    State::Star { next } => {
                        active.push(next);
                        following.extend((!is_guarded).then_some(index));
                    }
                    State::Not { inside, next } => {
                        let matched = self.inside_ends(inside, at, is_nested);
                        active.extend((matched.first() != Some(&at)).then_some(next));
                        match negations.iter_mut().find(|negation| negation.next == next) {
                            Some(negation) => {
                                negation.excluded.retain(|end| matched.binary_search(end).is_ok())
                            }
                            None => negations.push(Negation { next, excluded: matched.to_vec() }),
                        }
                    }
                }
            }
            if is_guarded {
                negations.clear();
            }
            match character {
                Some((_, length)) if !(following.is_empty() && negations.is_empty()) => at += length,
                _ => return ends,
            }
            std::mem::swap(&mut active, &mut following);
        }
    }

    fn inside_ends(&mut self, inside: usize, at: usize, remember: bool) -> Rc<[usize]> {
        if let Some(ends) = self.negations.get(&(inside, at)) {
            return Rc::clone(ends);
        }
        let ends: Rc<[usize]> = self.ends(inside, at).into();
        if remember {
            self.negations.insert((inside, at), Rc::clone(&ends));
        }
        ends
    }
}
