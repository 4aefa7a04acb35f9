//! Chooses a pattern rule, or a chain of them, for a target that has no recipe.

use std::rc::Rc;

use bstr::ByteSlice;
use command::Result;
use rustc_hash::FxHashSet;

use crate::graph::{Kind, PatternRule, Prerequisite, TargetId, Time};
use crate::search::time_on_disk;
use crate::text::{self, Pattern};
use crate::variables::{Origin, Variable};
use crate::{Make, names};

/// A rule that has a target pattern that matches a name.
#[derive(Clone)]
struct Candidate {
    rule: Rc<PatternRule>,
    /// Which of its targets matched.
    index: usize,
    /// What was set aside for the match, since the pattern has no slash.
    directory: Vec<u8>,
    stem: Vec<u8>,
}

/// A rule that can be used.
struct Plan {
    candidate: Candidate,
    /// Each with the plan for it, if it is an intermediate file.
    prerequisites: Vec<(Vec<u8>, Kind, Option<Plan>)>,
}

struct Search {
    /// The target that the whole chain is for.
    goal: TargetId,
    /// No rule comes twice in a chain.
    chain: Vec<Rc<PatternRule>>,
    impossible: FxHashSet<Vec<u8>>,
}

impl Candidate {
    fn name_for(&self, pattern: &Pattern) -> Vec<u8> {
        let directory = if pattern.has_stem() { &self.directory[..] } else { b"" };
        [directory, &pattern.with_stem(&self.stem)].concat()
    }

    fn full_stem(&self) -> Vec<u8> {
        [&self.directory[..], &self.stem].concat()
    }

    fn is_last_resort(&self) -> bool {
        self.rule.targets[self.index].matches_anything() && !self.rule.is_terminal
    }
}

impl Make {
    pub fn find_implicit_rule(&mut self, id: TargetId) -> Result<()> {
        let mut search = Search { goal: id, chain: Vec::new(), impossible: FxHashSet::default() };
        if let Some(plan) = self.plan(&self.graph[id].name.clone(), &mut search)? {
            self.adopt(id, plan);
        }
        Ok(())
    }

    /// The rules to try for a name, in order.
    fn candidates(&self, name: &[u8], search: &Search) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for rule in &self.graph.pattern_rules {
            let is_cancelled = rule.recipe.is_none() && !rule.prerequisites.is_empty();
            if is_cancelled || search.chain.iter().any(|used| Rc::ptr_eq(used, rule)) {
                continue;
            }
            for (index, pattern) in rule.targets.iter().enumerate() {
                let (directory, rest) =
                    if pattern.has_slash() { (&b""[..], name) } else { text::split_directory(name) };
                if let Some(stem) =
                    pattern.stem_of(rest).filter(|stem| !stem.is_empty() || !directory.is_empty())
                {
                    candidates.push(Candidate {
                        rule: rule.clone(),
                        index,
                        directory: directory.into(),
                        stem: stem.into(),
                    });
                }
            }
        }
        let has_known_type = candidates.iter().any(|each| !each.rule.targets[each.index].matches_anything());
        let allows_last_resort = !has_known_type && search.chain.is_empty();
        candidates
            .retain(|each| each.rule.recipe.is_some() && (allows_last_resort || !each.is_last_resort()));
        candidates.sort_by_key(|each| each.directory.len() + each.stem.len());
        candidates
    }

    fn plan(&mut self, name: &[u8], search: &mut Search) -> Result<Option<Plan>> {
        let candidates = self.candidates(name, search);
        for may_chain in [false, true] {
            for candidate in candidates.iter().filter(|each| !(may_chain && each.rule.is_terminal)) {
                search.chain.push(candidate.rule.clone());
                let plan = self.try_candidate(name, candidate, may_chain, search)?;
                search.chain.pop();
                if plan.is_some() {
                    return Ok(plan);
                }
            }
        }
        Ok(None)
    }

    fn try_candidate(
        &mut self,
        name: &[u8],
        candidate: &Candidate,
        may_chain: bool,
        search: &mut Search,
    ) -> Result<Option<Plan>> {
        let mut prerequisites = Vec::new();
        for (needed, kind) in self.prerequisites_for(name, candidate, search.goal)? {
            let is_known = self.graph.find(&needed).is_some();
            let plan = if is_known || time_on_disk(&needed) != Time::Missing || self.search(&needed).is_some()
            {
                None
            } else if !may_chain || search.impossible.contains(&needed) {
                return Ok(None);
            } else if let Some(plan) = self.plan(&needed, search)? {
                Some(plan)
            } else {
                search.impossible.insert(needed);
                return Ok(None);
            };
            prerequisites.push((needed, kind, plan));
        }
        Ok(Some(Plan { candidate: candidate.clone(), prerequisites }))
    }

    fn prerequisites_for(
        &mut self,
        name: &[u8],
        candidate: &Candidate,
        goal: TargetId,
    ) -> Result<Vec<(Vec<u8>, Kind)>> {
        let (mut rest, mut found) = (&candidate.rule.prerequisites[..], Vec::new());
        let mut is_order_only = false;
        // A word at a time, since only those with a stem get the directory.
        while !rest.is_empty() {
            let mut len = 0;
            while rest.get(len).is_some_and(|&byte| byte != b' ') && !rest[..len].ends_with(b"|") {
                len += match rest[len] {
                    b'$' if candidate.rule.expands_twice => text::reference_len(&rest[len..]),
                    b'\\' if len + 1 < rest.len() => 2,
                    _ => 1,
                };
            }
            let pattern = Pattern::new(&rest[..len]);
            rest = rest[len..].trim_ascii_start();
            let stem: Vec<_> = candidate.stem.iter().flat_map(quote_in_list).flatten().collect();
            let mut list = pattern.with_stem(&stem);
            if candidate.rule.expands_twice {
                list = pattern.with_stem(&stem.replace("$", "$$"));
                let mut automatic = self.automatic_variables(goal, &[]);
                automatic.insert("@".into(), Variable::simple(name, Origin::Automatic));
                automatic.insert("*".into(), Variable::simple(candidate.full_stem(), Origin::Automatic));
                list =
                    self.with_target(goal, |make| make.with_local(automatic, |make| make.expand(&list)))?;
            }
            let directory = if pattern.has_stem() { &candidate.directory[..] } else { b"" };
            found.extend(names::prerequisites(&list).map(|(needed, kind)| {
                ([directory, &needed].concat(), if is_order_only { Kind::OrderOnly } else { kind })
            }));
            is_order_only |= list.contains(&b'|');
        }
        Ok(found)
    }

    fn adopt(&mut self, id: TargetId, Plan { candidate, prerequisites }: Plan) {
        let mut added = Vec::new();
        for (name, kind, plan) in prerequisites {
            let is_new = self.graph.find(&name).is_none();
            let target = self.graph.enter(&name);
            self.graph[target].skips_implicit_search |= candidate.rule.is_terminal;
            if let Some(plan) = plan.filter(|_| is_new) {
                self.graph[target].is_intermediate = true;
                self.adopt(target, plan);
            }
            added.push(Prerequisite { target, kind });
        }
        let mut peers = Vec::new();
        for (index, pattern) in candidate.rule.targets.iter().enumerate() {
            let made =
                if index == candidate.index { id } else { self.graph.enter(&candidate.name_for(pattern)) };
            self.graph[made].is_precious |=
                self.graph.find(&pattern.text()).is_some_and(|it| self.graph[it].is_precious);
            peers.extend((made != id).then_some(made));
        }
        self.graph[id].has_rule = true;
        let rule = self.graph[id].rule_mut();
        rule.add(&added, true);
        (rule.recipe, rule.stem, rule.peers) =
            (candidate.rule.recipe.clone(), Some(candidate.full_stem()), peers);
    }
}

/// A byte of a stem as it must be written in a list of names.
fn quote_in_list(byte: &u8) -> [Option<u8>; 2] {
    [byte.is_ascii_whitespace().then_some(b'\\'), Some(*byte)]
}
