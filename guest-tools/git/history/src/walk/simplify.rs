//! Reduces history to the commits that explain some paths.

use std::collections::HashMap;

use git_diff::compare;
use git_repo::{EMPTY_TREE, ObjectId, Result};

use super::Walk;

impl Walk<'_> {
    pub(super) fn is_pruning(&self) -> bool {
        !self.pathspec.is_empty() || self.options.by_decoration
    }

    pub(super) fn relevant(&self, commits: &[ObjectId]) -> Vec<ObjectId> {
        commits
            .iter()
            .copied()
            .filter(|id| self.states.get(id).is_none_or(|state| state.is_relevant()))
            .collect()
    }

    fn differs(&self, id: ObjectId, parent: Option<ObjectId>) -> Result<bool> {
        if parent.is_some()
            && self.options.by_decoration
            && (self.named.contains(&id) || self.pathspec.is_empty())
        {
            return Ok(self.named.contains(&id));
        }
        let old = parent.map_or(Ok(EMPTY_TREE), |parent| self.ancestry.node(parent).map(|node| node.tree))?;
        compare::trees_differ(self.ancestry.repo, old, self.ancestry.node(id)?.tree, &self.pathspec)
    }

    /// Notes whether a commit changes the paths. A merge that has them from one parent loses its other
    /// parents.
    pub(super) fn simplify(&mut self, id: ObjectId) -> Result<()> {
        if !self.is_pruning() {
            return Ok(());
        }
        let parents = self.followed_parents(id)?;
        let relevant = self.relevant(&parents);
        if self.options.shows_pulls && parents.len() > 1 {
            self.state(id).is_pull = self.differs(id, Some(parents[0]))?;
        }
        let mut is_changed = parents.is_empty() && self.differs(id, None)?;
        for &parent in if relevant.is_empty() { &parents } else { &relevant } {
            if self.differs(id, Some(parent))? {
                is_changed = true;
            } else if !self.options.full_history && !relevant.is_empty() {
                (self.state(id).parents, is_changed) = (Some(vec![parent]), false);
                break;
            }
        }
        self.state(id).is_same = !is_changed;
        Ok(())
    }

    /// The one parent that a commit can stand for, if there is one.
    fn sole(&self, parents: &[ObjectId]) -> Option<ObjectId> {
        match (parents, &self.relevant(parents)[..]) {
            ([first, ..], _) if self.options.first_parent => Some(*first),
            ([only], _) | (_, [only]) => Some(*only),
            _ => None,
        }
    }

    /// Replaces each parent by its nearest ancestor that changes the paths.
    pub(super) fn rewrite_parents(&mut self, id: ObjectId) -> Result<()> {
        let mut rewritten = Vec::new();
        'parents: for mut parent in self.parents(id)? {
            loop {
                if self.listed.is_none() {
                    self.expand(parent)?;
                }
                if self.state(parent).is_excluded || !self.state(parent).is_same {
                    break;
                }
                let further = self.parents(parent)?;
                match self.sole(&further) {
                    Some(next) => parent = next,
                    None if further.is_empty() => continue 'parents,
                    None => break,
                }
            }
            rewritten.extend((!rewritten.contains(&parent)).then_some(parent));
        }
        self.state(id).parents = Some(rewritten);
        Ok(())
    }

    /// Drops the merges that tie nothing together once unchanging commits are gone. `list` has children
    /// first.
    pub(super) fn simplify_merges(&mut self, list: &mut Vec<ObjectId>) -> Result<()> {
        let mut stand_ins = HashMap::new();
        for &id in list.iter().rev() {
            let original = self.followed_parents(id)?;
            if self.state(id).is_excluded || original.is_empty() {
                continue;
            }
            let mut parents = Vec::new();
            for parent in original.iter().map(|parent| *stand_ins.get(parent).unwrap_or(parent)) {
                parents.extend((!parents.contains(&parent)).then_some(parent));
            }
            if parents.len() > 1 {
                parents = self.needed_parents(id, &parents)?;
            }
            self.state(id).parents = Some(parents.clone());
            if original.len() > parents.len() {
                self.simplify(id)?;
            }
            if let Some(parent) =
                self.sole(&parents).filter(|_| self.states[&id].is_same && !self.states[&id].is_pull)
            {
                stand_ins.insert(id, parent);
            }
        }
        list.retain(|id| !stand_ins.contains_key(id));
        Ok(())
    }

    /// `parents` without empty roots and ancestors of the others, but with one that a merge has its paths
    /// from.
    fn needed_parents(&mut self, id: ObjectId, parents: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let independent = self.ancestry.independent(parents)?;
        let (mut needed, mut same) = (Vec::new(), Vec::new());
        for &parent in parents {
            let is_empty_root = self.state(parent).is_same && self.parents(parent)?.is_empty();
            needed.extend((independent.contains(&parent) && !is_empty_root).then_some(parent));
            same.extend((!self.differs(id, Some(parent))?).then_some(parent));
        }
        let kept_parent = same.first().filter(|_| !same.iter().any(|parent| needed.contains(parent)));
        Ok(parents
            .iter()
            .copied()
            .filter(|parent| needed.contains(parent) || Some(parent) == kept_parent)
            .collect())
    }
}
