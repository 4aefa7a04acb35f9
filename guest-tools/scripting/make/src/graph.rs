//! Targets, and the rules that say how to make them.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use command::sys::fs::Timestamp;
use rustc_hash::FxHashMap;

use crate::messages::Place;
use crate::text::Pattern;
use crate::variables::Table;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetId(usize);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Time {
    Missing,
    /// Older than every file, by `-o`.
    Old,
    At(Timestamp),
    /// Newer than every file: by `-W`, or since a dry run would have made it.
    New,
}

impl Time {
    /// Whether a prerequisite of this time makes a target of that time out of date.
    pub fn outdates(self, target: Self) -> bool {
        self == Self::Missing || self > target
    }
}

/// How updating a target ended, from best to worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Current,
    /// It needs remaking, and `-q` only asks.
    Stale,
    Failed,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    /// Its next rule is still to be looked at.
    #[default]
    Ready,
    /// In this pass over the goals, a prerequisite was still being made.
    Waiting(u64),
    Running,
    Done(Outcome),
}

pub struct Recipe {
    pub lines: Vec<Vec<u8>>,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Prerequisite {
    pub target: TargetId,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Normal,
    OrderOnly,
    /// From `.EXTRA_PREREQS`: in no automatic variable.
    Extra,
}

/// A list of prerequisites that awaits its second expansion.
pub struct Deferred {
    pub text: Vec<u8>,
    /// That of the static pattern rule which it is from.
    pub stem: Option<Vec<u8>>,
    pub has_recipe: bool,
}

#[derive(Default)]
pub struct Rule {
    pub prerequisites: Vec<Prerequisite>,
    pub deferred: Vec<Deferred>,
    pub recipe: Option<Rc<Recipe>>,
    pub stem: Option<Vec<u8>>,
    /// The other targets that one run of the recipe makes.
    pub peers: Vec<TargetId>,
}

impl Rule {
    /// Those of the line that has the recipe come first, so that `$<` is one of them.
    pub fn add(&mut self, prerequisites: &[Prerequisite], has_recipe: bool) {
        let at = if has_recipe { 0 } else { self.prerequisites.len() };
        self.prerequisites.splice(at..at, prerequisites.iter().copied());
    }
}

#[derive(Default)]
pub struct Target {
    pub name: Vec<u8>,
    /// Where directory search found it.
    pub found_at: Option<Vec<u8>>,
    /// Exactly one, unless they have double colons.
    pub rules: Vec<Rule>,
    /// Whether a rule names it before the colon.
    pub has_rule: bool,
    pub has_double_colon: bool,
    pub variables: Table,
    pub pattern_variables: Table,

    pub is_phony: bool,
    pub is_precious: bool,
    pub is_intermediate: bool,
    pub is_silent: bool,
    pub ignores_errors: bool,
    /// An intermediate file that is not to be removed.
    pub is_kept: bool,

    /// What first needed it. It inherits that target's variables.
    pub parent: Option<TargetId>,
    pub is_prepared: bool,
    pub skips_implicit_search: bool,
    /// Whether its prerequisites are being walked, so that meeting it again is a cycle.
    pub is_open: bool,
    pub was_remade: bool,
    /// Whether all of its recipe runs even in a dry run.
    pub always_runs: bool,
    pub state: State,
    pub next_rule: usize,
    /// `None` until it is looked up.
    pub time: Option<Time>,
}

impl Target {
    pub fn path(&self) -> &[u8] {
        self.found_at.as_ref().unwrap_or(&self.name)
    }

    pub fn rule(&self) -> &Rule {
        &self.rules[self.next_rule]
    }

    pub fn rule_mut(&mut self) -> &mut Rule {
        &mut self.rules[self.next_rule]
    }
}

pub struct PatternRule {
    pub targets: Vec<Pattern>,
    /// As written, with the `|` before the order-only ones.
    pub prerequisites: Vec<u8>,
    pub expands_twice: bool,
    pub recipe: Option<Rc<Recipe>>,
    /// Written with a double colon: its prerequisites must exist.
    pub is_terminal: bool,
}

#[derive(Default)]
pub struct Graph {
    targets: Vec<Target>,
    by_name: FxHashMap<Vec<u8>, TargetId>,
    pub pattern_rules: Vec<Rc<PatternRule>>,
    pub suffixes: Vec<Vec<u8>>,
    /// From `vpath` directives: the directories to search for the names that match.
    pub search_paths: Vec<(Pattern, Vec<Vec<u8>>)>,
    /// From `GPATH`: what is found in these is remade there.
    pub in_place: Vec<Vec<u8>>,
}

impl Graph {
    pub fn find(&self, name: &[u8]) -> Option<TargetId> {
        self.by_name.get(name).copied()
    }

    /// The target of this name, which is added if it is new.
    pub fn enter(&mut self, name: &[u8]) -> TargetId {
        self.find(name).unwrap_or_else(|| {
            let id = TargetId(self.targets.len());
            self.targets.push(Target {
                name: name.into(),
                rules: vec![Rule::default()],
                ..Target::default()
            });
            self.by_name.insert(name.into(), id);
            id
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = TargetId> + use<> {
        (0..self.targets.len()).map(TargetId)
    }

    /// The rule of a special target such as `.PHONY`, if the makefiles have one.
    pub fn special(&self, name: &str) -> Option<&Rule> {
        let target = &self[self.find(name.as_bytes())?];
        target.has_rule.then(|| &target.rules[0])
    }

    /// Adds a pattern rule. One with the same patterns gives way to it if it `replaces`, and else stays instead.
    pub fn add_pattern_rule(&mut self, rule: PatternRule, replaces: bool) {
        let is_same =
            |old: &Rc<PatternRule>| old.targets == rule.targets && old.prerequisites == rule.prerequisites;
        match self.pattern_rules.iter().position(is_same) {
            Some(_) if !replaces => return,
            Some(index) => drop(self.pattern_rules.remove(index)),
            None => {}
        }
        self.pattern_rules.push(Rc::new(rule));
    }
}

impl Index<TargetId> for Graph {
    type Output = Target;

    fn index(&self, id: TargetId) -> &Target {
        &self.targets[id.0]
    }
}

impl IndexMut<TargetId> for Graph {
    fn index_mut(&mut self, id: TargetId) -> &mut Target {
        &mut self.targets[id.0]
    }
}
