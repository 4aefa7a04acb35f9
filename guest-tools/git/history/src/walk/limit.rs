//! Lists a whole range before any of it is shown, and sorts it.

use std::collections::{HashMap, HashSet};

use git_diff::compare;
use git_diff::text::{Blanks, Comparison, Functions, Layout, Texts};
use git_repo::{EMPTY_TREE, Kind, ObjectId, Result};

use super::{Order, Walk};
use crate::Queue;

/// Clocks can be wrong, so the walk goes on for this many excluded commits after it seems to be done.
const SLACK: usize = 5;

impl Walk<'_> {
    pub(super) fn limit(&mut self) -> Result<Vec<ObjectId>> {
        let (mut list, mut slack, mut oldest) = (Vec::new(), SLACK, i64::MAX);
        while let Some(id) = self.queue.pop() {
            self.state(id).is_excluded |= self.is_too_old(id)?;
            self.expand(id)?;
            if self.state(id).is_excluded {
                self.exclude(id);
                let is_open = self.queue.newest() >= Some(oldest)
                    || self.queue.waiting().any(|id| !self.states[id].is_excluded);
                slack = if is_open { SLACK } else { slack - 1 };
                if slack == 0 {
                    break;
                }
            } else if self.options.lists_too_new || !self.is_too_new(id)? {
                oldest = self.ancestry.node(id)?.time;
                list.push(id);
            }
        }
        if self.options.cherries.is_some() {
            self.find_cherries(&list)?;
        }
        if self.options.ancestry_path {
            self.keep_descendants(&list)?;
        }
        // Parents may have been excluded since a merge was judged.
        if self.options.full_history && !self.options.first_parent {
            list.iter().try_for_each(|&id| self.simplify(id))?;
        }
        if let Some(order) = self.options.order {
            list = self.sort(&list, order)?;
        }
        if self.options.simplify_merges && self.is_pruning() {
            self.simplify_merges(&mut list)?;
        }
        Ok(list)
    }

    fn sort(&mut self, list: &[ObjectId], order: Order) -> Result<Vec<ObjectId>> {
        let mut children: HashMap<_, usize> = list.iter().map(|&id| (id, 0)).collect();
        for &id in list {
            for parent in self.parents(id)? {
                children.entry(parent).and_modify(|count| *count += 1);
            }
        }
        let mut ready: Vec<_> = list.iter().copied().filter(|id| children[id] == 0).collect();
        if order == Order::Topological {
            ready.reverse();
        }
        let (mut sorted, mut queue) = (Vec::new(), Queue::default());
        loop {
            if order != Order::Topological {
                for id in ready.drain(..) {
                    let node = self.ancestry.node(id)?;
                    queue.push(id, if order == Order::Date { node.time } else { node.author_time });
                }
            }
            let Some(id) = ready.pop().or_else(|| queue.pop()) else { return Ok(sorted) };
            sorted.push(id);
            for parent in self.parents(id)? {
                if let Some(count) = children.get_mut(&parent) {
                    *count -= 1;
                    ready.extend((*count == 0).then_some(parent));
                }
            }
        }
    }

    /// Excludes the commits that neither come from a waypoint nor lead to one.
    fn keep_descendants(&mut self, list: &[ObjectId]) -> Result<()> {
        let (mut kept, mut named) = (HashSet::new(), Vec::new());
        for name in &self.options.waypoints {
            if name.is_empty() {
                kept.extend(self.states.iter().filter(|(_, state)| state.is_bottom).map(|(id, _)| *id));
            } else {
                let id = crate::resolve_as(self.ancestry.repo, name, Kind::Commit)?;
                named.push(id.ok_or_else(|| {
                    git_repo::fatal!("could not get commit for --ancestry-path argument {name}")
                })?);
            }
        }
        kept.extend(&named);
        let leading = list.iter().zip(self.ancestry.which_are_merged(list, &named)?).filter(|pair| pair.1);
        let leading: HashSet<_> = leading.map(|pair| *pair.0).collect();
        for id in self.sort(list, Order::Topological)?.into_iter().rev() {
            if !self.state(id).is_excluded && self.parents(id)?.iter().any(|parent| kept.contains(parent)) {
                kept.insert(id);
            } else if !leading.contains(&id) {
                self.state(id).is_excluded = true;
            }
        }
        Ok(())
    }

    fn find_cherries(&mut self, list: &[ObjectId]) -> Result<()> {
        let mut by_change = HashMap::<_, Vec<ObjectId>>::new();
        for &id in list {
            if let Some(change) = self.change_id(id)? {
                by_change.entry(change).or_default().push(id);
            }
        }
        for twins in by_change.into_values() {
            if twins.iter().any(|id| self.states[id].is_left != self.states[&twins[0]].is_left) {
                twins.into_iter().for_each(|id| self.state(id).is_cherry = true);
            }
        }
        Ok(())
    }

    /// A digest of a commit's patch without its line numbers and white space. A merge has none.
    fn change_id(&self, id: ObjectId) -> Result<Option<ObjectId>> {
        let (repo, node) = (self.ancestry.repo, self.ancestry.node(id)?);
        let base = match node.parents[..] {
            [] => EMPTY_TREE,
            [parent] => self.ancestry.node(parent)?.tree,
            _ => return Ok(None),
        };
        let (mut patch, layout) = (Vec::new(), Layout { context: 3, ..Layout::default() });
        for change in compare::trees(repo, base, node.tree, &self.pathspec)? {
            git_diff::put!(&mut patch, change.path(), change.old.mode, change.new.mode);
            let (old, new) = (change.old.read(Some(repo))?, change.new.read(Some(repo))?);
            let texts = Texts::compare(&old, &new, &Comparison::default(), &layout);
            for (kind, line) in
                texts.hunks(&Functions::default()).iter().flat_map(|hunk| texts.lines_of(hunk))
            {
                git_diff::put!(&mut patch, (kind as u8), Blanks::IgnoreAll.key(line));
            }
        }
        git_repo::hash(Kind::Blob, &patch).map(Some)
    }
}
