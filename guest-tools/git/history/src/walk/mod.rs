//! Lists commits in git's order.
//!
//! A plain walk yields the newest commit that it knows of and then learns of its parents, so it reads no more
//! than it shows. Exclusions and stricter orders need the whole list first; `limit` makes it. With paths,
//! `simplify` decides which commits and parents matter.

mod limit;
mod options;
mod reflog;
mod simplify;

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use git_repo::{BString, Kind, ObjectId, Pathspec, Repo, Result, fatal};
use options::Filter;
pub use options::{Cherries, Order, WalkOptions, pattern_syntax};
pub use reflog::Move;

use crate::{Ancestry, Mailmap, Part, Queue, Tip};

/// What the walk has found out about a commit.
#[derive(Clone, Default)]
struct State {
    /// What is left of its parents, if they were simplified.
    parents: Option<Vec<ObjectId>>,
    /// The name of the tip from which it was reached.
    source: Option<Rc<BString>>,
    is_queued: bool,
    is_expanded: bool,
    is_excluded: bool,
    /// The user excluded it by name.
    is_bottom: bool,
    /// It changes none of the paths.
    is_same: bool,
    /// It is a merge that brings a change of the paths to its first parent, and such are to be shown.
    is_pull: bool,
    is_left: bool,
    is_cherry: bool,
}

impl State {
    /// Whether it is in the range, or at its edge.
    fn is_relevant(&self) -> bool {
        !self.is_excluded || self.is_bottom
    }
}

/// A commit that a walk yields.
#[derive(Clone)]
pub struct Visit {
    /// Its name.
    pub id: ObjectId,
    /// Its parents, as far as paths left them.
    pub parents: Vec<ObjectId>,
    /// The name of the tip from which it was reached.
    pub source: Option<Rc<BString>>,
    /// It is on the left of `a...b`.
    pub is_left: bool,
    /// The other side has the same change.
    pub is_cherry: bool,
    /// In a walk of reference logs, the move to it.
    pub reflog: Option<Move>,
}

impl Visit {
    /// A commit that no walk led to.
    pub fn of(commit: &git_repo::Commit) -> Self {
        Self {
            id: commit.id,
            parents: commit.parents.clone(),
            source: None,
            is_left: false,
            is_cherry: false,
            reflog: None,
        }
    }
}

/// A walk in progress.
pub struct Walk<'a> {
    /// The commits that it has read.
    pub ancestry: Ancestry<'a>,
    options: WalkOptions,
    pathspec: Pathspec,
    filter: Option<Filter>,
    mailmap: &'a Mailmap,
    /// With `--simplify-by-decoration`, the commits that have names.
    named: HashSet<ObjectId>,
    states: HashMap<ObjectId, State>,
    queue: Queue,
    /// The candidates, if they were all listed at the start.
    listed: Option<VecDeque<(ObjectId, Option<Move>)>>,
    /// With `--reverse`, what is left to yield, last first.
    reversed: Option<Vec<Visit>>,
}

impl<'a> Walk<'a> {
    /// Starts from `tips`, for the commits that change what `pathspec` matches.
    pub fn new(
        repo: &'a Repo,
        tips: &[Tip],
        pathspec: Pathspec,
        mut options: WalkOptions,
        mailmap: &'a Mailmap,
    ) -> Result<Self> {
        let has_exclusions = tips.iter().any(|tip| tip.is_excluded);
        options.no_walk.take_if(|_| has_exclusions);
        if options.waypoints.iter().any(|name| name.is_empty()) && !has_exclusions {
            return Err(fatal!("--ancestry-path given but there are no bottom commits"));
        }
        let mut walk = Self {
            ancestry: Ancestry::new(repo),
            filter: Filter::new(&options)?,
            named: if options.by_decoration {
                crate::Decorations::load(repo, &Default::default())?.objects()
            } else {
                HashSet::new()
            },
            options,
            pathspec,
            mailmap,
            states: HashMap::new(),
            queue: Queue::default(),
            listed: None,
            reversed: None,
        };
        if walk.options.reflog {
            walk.listed = Some(
                reflog::moves(repo, tips)?.into_iter().map(|step| (step.entry.new, Some(step))).collect(),
            );
        } else {
            let starts = walk.start(tips)?;
            let is_limited = has_exclusions
                || walk.options.ancestry_path
                || walk.options.order.is_some()
                || walk.options.only_left.is_some()
                || walk.options.cherries.is_some();
            let listed = match walk.options.no_walk {
                Some(true) => Some(std::iter::from_fn(|| walk.queue.pop()).collect()),
                Some(false) => Some(starts),
                None => is_limited.then(|| walk.limit()).transpose()?,
            };
            walk.listed = listed.map(|ids| ids.into_iter().map(|id| (id, None)).collect());
        }
        if walk.options.reverse {
            walk.reversed =
                Some(std::iter::from_fn(|| walk.next_commit().transpose()).collect::<Result<_>>()?);
        }
        Ok(walk)
    }

    fn start(&mut self, tips: &[Tip]) -> Result<Vec<ObjectId>> {
        let mut starts = Vec::new();
        for tip in tips {
            let (id, Kind::Commit) = self.ancestry.repo.objects.peel_tags(tip.id)? else { continue };
            let state = self.state(id);
            state.source.get_or_insert_with(|| tip.name.clone().into());
            state.is_left |= tip.part == Part::Left;
            state.is_bottom |= tip.is_excluded;
            starts.extend(self.enqueue(id)?.then_some(id));
            if tip.is_excluded {
                self.exclude(id);
            }
        }
        Ok(starts)
    }

    fn state(&mut self, id: ObjectId) -> &mut State {
        self.states.entry(id).or_default()
    }

    fn parents(&mut self, id: ObjectId) -> Result<Vec<ObjectId>> {
        let mut parents = match self.state(id).parents.clone() {
            Some(simplified) => simplified,
            None => self.ancestry.node(id)?.parents.clone(),
        };
        if self.options.skips_missing {
            parents.retain(|&parent| self.ancestry.repo.objects.contains(parent).unwrap_or(true));
        }
        Ok(parents)
    }

    fn followed_parents(&mut self, id: ObjectId) -> Result<Vec<ObjectId>> {
        let mut parents = self.parents(id)?;
        parents.truncate(if self.options.first_parent { 1 } else { usize::MAX });
        Ok(parents)
    }

    /// Returns whether the commit is new to the walk.
    fn enqueue(&mut self, id: ObjectId) -> Result<bool> {
        let is_new = !std::mem::replace(&mut self.state(id).is_queued, true);
        if is_new {
            self.queue.push(id, self.ancestry.node(id)?.time);
        }
        Ok(is_new)
    }

    /// Excludes a commit, and its ancestors as far as they are known.
    fn exclude(&mut self, id: ObjectId) {
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut self.state(next).is_excluded, true) || next == id {
                let parents =
                    self.state(next).parents.clone().unwrap_or_else(|| self.ancestry.known_parents(next));
                pending.extend(parents.into_iter().take(self.excluded_parents()));
            }
        }
    }

    /// How many of its parents an excluded commit excludes.
    fn excluded_parents(&self) -> usize {
        if self.options.excludes_first_parent_only { 1 } else { usize::MAX }
    }

    /// Brings the parents of a commit into the walk.
    fn expand(&mut self, id: ObjectId) -> Result<()> {
        if std::mem::replace(&mut self.state(id).is_expanded, true) {
            return Ok(());
        }
        let State { is_excluded, is_left, source, .. } = self.state(id).clone();
        if !is_excluded {
            self.simplify(id)?;
        }
        let parents = if is_excluded { self.parents(id)? } else { self.followed_parents(id)? };
        for parent in parents.into_iter().take(if is_excluded { self.excluded_parents() } else { usize::MAX })
        {
            self.enqueue(parent)?;
            let state = self.state(parent);
            state.is_left |= is_left && !is_excluded;
            state.source = state.source.take().or(source.clone());
            if is_excluded {
                self.exclude(parent);
            }
        }
        Ok(())
    }

    fn is_too_old(&self, id: ObjectId) -> Result<bool> {
        Ok(self.options.since > Some(self.ancestry.node(id)?.time))
    }

    fn is_too_new(&self, id: ObjectId) -> Result<bool> {
        let time = self.ancestry.node(id)?.time;
        Ok(self.options.until.is_some_and(|until| time > until))
    }

    fn next_candidate(&mut self) -> Result<Option<(ObjectId, Option<Move>)>> {
        loop {
            let next =
                self.listed.as_mut().map_or_else(|| Some((self.queue.pop()?, None)), VecDeque::pop_front);
            let Some((id, step)) = next else { return Ok(None) };
            if !step.as_ref().map_or(self.is_too_old(id)?, |step| !step.is_within(&self.options)) {
                if step.is_some() || self.options.no_walk.is_some() {
                    self.simplify(id)?
                } else {
                    self.expand(id)?
                }
                return Ok(Some((id, step)));
            }
        }
    }

    /// Whether the commit `id` is known to be outside the range.
    pub fn excludes(&self, id: ObjectId) -> bool {
        self.states.get(&id).is_some_and(|state| state.is_excluded)
    }

    /// Whether the walk yields the commit `id` when it gets to it.
    pub fn shows(&mut self, id: ObjectId) -> Result<bool> {
        let (state, parents) = (self.state(id).clone(), self.parents(id)?);
        let options = &self.options;
        if state.is_excluded
            || !options.reflog && self.is_too_new(id)?
            || options.shown_since > Some(self.ancestry.node(id)?.time)
            || !(options.min_parents..=options.max_parents.unwrap_or(usize::MAX)).contains(&parents.len())
            || options.only_left.is_some_and(|is_left| is_left != state.is_left)
            || state.is_cherry && options.cherries == Some(Cherries::Drop)
        {
            return Ok(false);
        }
        // A merge that changes nothing may still be needed to tie two lines together.
        if state.is_same
            && !state.is_pull
            && !options.is_sparse
            && (!options.rewrites_parents || self.relevant(&parents).len() < 2)
        {
            return Ok(false);
        }
        let Some(filter) = &self.filter else { return Ok(true) };
        Ok(filter.admits(&self.ancestry.repo.objects.commit(id)?, self.mailmap))
    }

    /// The next commit.
    pub fn next_commit(&mut self) -> Result<Option<Visit>> {
        self.next_commit_that(|_, _, _| Ok(true))
    }

    /// The next commit that passes `test` as well, which sees every candidate with the parents that are
    /// followed.
    pub(crate) fn next_commit_that(
        &mut self,
        mut test: impl FnMut(&Ancestry, ObjectId, &[ObjectId]) -> Result<bool>,
    ) -> Result<Option<Visit>> {
        if let Some(reversed) = &mut self.reversed {
            return Ok(reversed.pop());
        }
        while self.options.max_count != Some(0) {
            let Some((id, reflog)) = self.next_candidate()? else { break };
            let followed = self.followed_parents(id)?;
            if !test(&self.ancestry, id, &followed)? || !self.shows(id)? {
                continue;
            }
            if self.options.rewrites_parents && self.is_pruning() && !self.options.is_sparse {
                self.rewrite_parents(id)?;
            }
            if self.options.skip > 0 {
                self.options.skip -= 1;
                continue;
            }
            self.options.max_count = self.options.max_count.map(|count| count - 1);
            let State { source, is_left, is_cherry, .. } = self.state(id).clone();
            return Ok(Some(Visit { id, parents: self.parents(id)?, source, is_left, is_cherry, reflog }));
        }
        Ok(None)
    }

    /// Takes back the last commit's share of `--max-count`, because it was not shown after all.
    pub fn refund(&mut self) {
        self.options.max_count = self.options.max_count.map(|count| count + 1);
    }
}
