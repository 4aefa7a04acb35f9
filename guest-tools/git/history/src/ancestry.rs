//! How commits are related.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

pub use git_repo::Node;
use git_repo::{IdMap, ObjectId, Repo, Result};

/// Commits, newest first, and otherwise in the order of their arrival.
#[derive(Default)]
pub struct Queue {
    heap: BinaryHeap<(i64, Reverse<u64>, ObjectId)>,
    arrivals: u64,
}

impl Queue {
    /// Adds a commit.
    pub fn push(&mut self, id: ObjectId, time: i64) {
        self.arrivals += 1;
        self.heap.push((time, Reverse(self.arrivals), id));
    }

    /// Takes the next.
    pub fn pop(&mut self) -> Option<ObjectId> {
        self.heap.pop().map(|entry| entry.2)
    }

    /// The time of the next.
    pub fn newest(&self) -> Option<i64> {
        self.heap.peek().map(|entry| entry.0)
    }

    /// All that wait, in no order.
    pub fn waiting(&self) -> impl Iterator<Item = &ObjectId> {
        self.heap.iter().map(|entry| &entry.2)
    }
}

/// A repository's commits, each read at most once.
pub struct Ancestry<'a> {
    /// The repository.
    pub repo: &'a Repo,
    nodes: RefCell<IdMap<Rc<Node>>>,
}

const FROM_ONE: u8 = 1;
const FROM_OTHERS: u8 = 2;
/// An ancestor of a commit that both sides reach.
const BEYOND: u8 = 4;

impl<'a> Ancestry<'a> {
    /// Starts with nothing read.
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, nodes: RefCell::default() }
    }

    /// The commit `id`.
    pub fn node(&self, id: ObjectId) -> Result<Rc<Node>> {
        if let Some(node) = self.nodes.borrow().get(&id) {
            return Ok(node.clone());
        }
        let node = self.repo.objects.node(id)?;
        self.nodes.borrow_mut().insert(id, node.clone());
        Ok(node)
    }

    /// The parents of `id`, if it has been read.
    pub(crate) fn known_parents(&self, id: ObjectId) -> Vec<ObjectId> {
        self.nodes.borrow().get(&id).map(|node| node.parents.clone()).unwrap_or_default()
    }

    /// Marks who reaches each commit, down to where the two sides have met, and returns the meeting points
    /// too.
    fn paint(&self, one: ObjectId, others: &[ObjectId]) -> Result<(HashMap<ObjectId, u8>, Vec<ObjectId>)> {
        let (mut marks, mut queue, mut met) = (HashMap::new(), Queue::default(), Vec::new());
        for (id, mark) in [(one, FROM_ONE)].into_iter().chain(others.iter().map(|&id| (id, FROM_OTHERS))) {
            *marks.entry(id).or_insert(0) |= mark;
            queue.push(id, self.node(id)?.time);
        }
        while queue.waiting().any(|id| marks[id] & BEYOND == 0) {
            let Some(id) = queue.pop() else { break };
            let mut mark = marks[&id];
            if mark == FROM_ONE | FROM_OTHERS {
                met.extend((!met.contains(&id)).then_some(id));
                mark |= BEYOND;
            }
            for &parent in &self.node(id)?.parents {
                let known = marks.entry(parent).or_insert(0);
                if *known & mark != mark {
                    *known |= mark;
                    queue.push(parent, self.node(parent)?.time);
                }
            }
        }
        met.retain(|id| marks[id] & BEYOND == 0);
        Ok((marks, met))
    }

    /// The latest common ancestors of `one` and a merge of `others`, newest first.
    pub fn merge_bases(&self, one: ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut bases = self.independent(&self.paint(one, others)?.1)?;
        bases.sort_by_key(|id| Reverse(self.nodes.borrow()[id].time));
        Ok(bases)
    }

    /// Those of `commits` that no other one leads to.
    pub fn independent(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut kept = Vec::new();
        for &id in commits {
            let others: Vec<_> = commits.iter().copied().filter(|&other| other != id).collect();
            if !kept.contains(&id)
                && (others.is_empty() || self.paint(id, &others)?.0[&id] & FROM_OTHERS == 0)
            {
                kept.push(id);
            }
        }
        Ok(kept)
    }

    /// Whether `commit` is `ancestor` or comes from it.
    pub fn is_ancestor(&self, ancestor: ObjectId, commit: ObjectId) -> Result<bool> {
        Ok(self.paint(ancestor, &[commit])?.0[&ancestor] & FROM_OTHERS != 0)
    }

    /// For each of `commits`, whether it is one of `ancestors` or comes from one. No commit is visited twice.
    pub fn which_contain(&self, commits: &[ObjectId], ancestors: &[ObjectId]) -> Result<Vec<bool>> {
        let mut known: IdMap<_> = ancestors.iter().map(|&id| (id, true)).collect();
        let mut pending = commits.to_vec();
        while let Some(&id) = pending.last() {
            if known.contains_key(&id) {
                pending.pop();
                continue;
            }
            let node = self.node(id)?;
            let is_found = node.parents.iter().any(|parent| known.get(parent) == Some(&true));
            match node.parents.iter().find(|parent| !known.contains_key(*parent)) {
                // Grafts can make a commit its own ancestor.
                Some(_) if pending.len() > commits.len() + self.nodes.borrow().len() => {
                    return Err(git_repo::fatal!("the history of {id} has a loop"));
                }
                Some(&parent) if !is_found => pending.push(parent),
                _ => _ = known.insert(id, is_found),
            }
        }
        Ok(commits.iter().map(|id| known[id]).collect())
    }

    /// For each of `commits`, whether it is one of `tips` or leads up to one.
    pub fn which_are_merged(&self, commits: &[ObjectId], tips: &[ObjectId]) -> Result<Vec<bool>> {
        let (mut missing, mut seen): (HashSet<_>, HashSet<_>) = (commits.iter().collect(), HashSet::new());
        let mut pending = VecDeque::from_iter(tips.iter().copied());
        while let Some(id) = pending.pop_front().filter(|_| !missing.is_empty()) {
            if seen.insert(id) {
                missing.remove(&id);
                pending.extend(&self.node(id)?.parents);
            }
        }
        Ok(commits.iter().map(|id| seen.contains(id)).collect())
    }

    /// How many commits only `ours` has, and how many only `theirs`.
    pub fn ahead_behind(&self, ours: ObjectId, theirs: ObjectId) -> Result<(usize, usize)> {
        let (mut marks, mut shared) = self.paint(ours, &[theirs])?;
        // Among commits of the same second, one side can run past the meeting point before the other arrives.
        let one_sided = marks.iter().filter(|(_, mark)| matches!(**mark, FROM_ONE | FROM_OTHERS));
        let oldest = one_sided.map(|(id, _)| self.nodes.borrow()[id].time).min().unwrap_or(i64::MAX);
        let mut seen = HashSet::new();
        while let Some(id) = shared.pop() {
            marks.remove(&id);
            let node = self.node(id)?;
            if node.time >= oldest {
                shared.extend(node.parents.iter().filter(|&&parent| seen.insert(parent)));
            }
        }
        let only = |side| marks.values().filter(|&&mark| mark == side).count();
        Ok((only(FROM_ONE), only(FROM_OTHERS)))
    }
}
