//! `git rev-list --objects`: the tags, trees and blobs, each under the first name that it has.

use git_history::{Tip, Visit};
use git_pack::Filter;
use git_repo::{BString, IdMap, IdSet, Kind, Mode, ObjectId, Pathspec, Repo, Result, fatal, paths};

pub struct ObjectLister<'a> {
    repo: &'a Repo,
    pathspec: Pathspec,
    pub filter: Filter,
    /// Whether the filter also applies to the objects that the user named.
    pub filters_named: bool,
    pub allows_missing: bool,
    /// Whether [`Self::omitted`] is to be complete, which takes reading the trees that the filter leaves out.
    pub gathers_omitted: bool,
    /// The least depth at which each object has been met.
    seen: IdMap<usize>,
    listed: IdSet,
    pub found: Vec<(ObjectId, BString)>,
    pub omitted: IdSet,
    pub missing: IdSet,
}

impl<'a> ObjectLister<'a> {
    pub fn new(repo: &'a Repo, pathspec: Pathspec) -> Self {
        let (filter, seen, listed, found, omitted, missing) = Default::default();
        let [filters_named, allows_missing, gathers_omitted] = [false; 3];
        Self {
            repo,
            pathspec,
            filter,
            filters_named,
            allows_missing,
            gathers_omitted,
            seen,
            listed,
            found,
            omitted,
            missing,
        }
    }

    pub fn list(&mut self, tips: &[Tip], boundary: &[ObjectId], visits: &[Visit]) -> Result<()> {
        let objects = &self.repo.objects;
        let excluded = tips.iter().filter(|tip| tip.is_excluded).map(|tip| tip.id);
        let filter = std::mem::take(&mut self.filter);
        for id in excluded.chain(boundary.iter().copied()) {
            self.add_tip(id, b"")?;
            objects.peel(id, Kind::Tree)?.map(|tree| self.add(tree, Kind::Tree, b"", false)).transpose()?;
        }
        self.seen.values_mut().for_each(|depth| *depth = 0);
        (self.filter, self.found) = (filter, Vec::new());
        for tip in tips.iter().filter(|tip| !tip.is_excluded) {
            self.add_tip(tip.id, git_history::revision::split_path(&tip.name).unwrap_or_default().1)?;
        }
        visits.iter().try_for_each(|visit| self.add(objects.node(visit.id)?.tree, Kind::Tree, b"", false))
    }

    fn add_tip(&mut self, mut id: ObjectId, path: &[u8]) -> Result<()> {
        let objects = &self.repo.objects;
        loop {
            let object = objects.read(id)?;
            match object.kind {
                Kind::Commit => return Ok(()),
                Kind::Tag => {
                    let tag = objects.tag(id)?;
                    if (!self.filters_named || self.filter.admits(objects, id, Kind::Tag, 0)?)
                        && self.listed.insert(id)
                    {
                        self.found.push((id, tag.name));
                    }
                    let (kind, _) =
                        objects.header(tag.target)?.ok_or_else(|| fatal!("bad object {}", tag.target))?;
                    if !git_repo::ByteSlice::contains_str(&object.data[..], format!("\ntype {kind}\n")) {
                        return Err(fatal!(
                            "object {} is a {kind}, which is not the type that its tag says",
                            tag.target
                        ));
                    }
                    id = tag.target;
                }
                kind => return self.add(id, kind, path, true),
            }
        }
    }

    fn add(&mut self, top: ObjectId, kind: Kind, path: &[u8], is_named: bool) -> Result<()> {
        let objects = &self.repo.objects;
        let mut pending = vec![(top, kind, BString::from(path), 0)];
        while let Some((id, kind, path, depth)) = pending.pop() {
            let is_exempt = is_named && id == top && !self.filters_named;
            let is_wanted = if kind == Kind::Tree {
                self.pathspec.may_match_within(&path)
            } else {
                self.pathspec.matches(&path)
            };
            // Where depth matters, what was too deep in one place may not be in another.
            let is_new =
                self.seen.get(&id).is_none_or(|&known| depth < known && self.filter.depth_limit.is_some());
            let is_due = is_new || is_exempt && self.omitted.contains(&id);
            if !is_wanted || !is_due {
                continue;
            }
            self.seen.insert(id, depth);
            let is_admitted = is_exempt || self.filter.admits(objects, id, kind, depth)?;
            let enters = kind == Kind::Tree
                && (self.gathers_omitted || self.filter.depth_limit.is_none_or(|limit| depth + 1 < limit));
            if (is_admitted || enters) && !self.is_there(id, kind)? {
                continue;
            }
            if is_admitted && self.listed.insert(id) {
                self.omitted.remove(&id);
                self.found.push((id, path.clone()));
            } else if !self.listed.contains(&id) {
                self.omitted.insert(id);
            }
            if enters && depth > objects.max_depth {
                return Err(fatal!("exceeded maximum allowed tree depth"));
            } else if enters {
                let entries =
                    objects.tree(id)?.into_iter().rev().filter(|entry| entry.mode != Mode::SUBMODULE);
                pending.extend(
                    entries.map(|entry| {
                        (entry.id, entry.mode.kind(), paths::join(&path, &entry.path), depth + 1)
                    }),
                );
            }
        }
        Ok(())
    }

    fn is_there(&mut self, id: ObjectId, kind: Kind) -> Result<bool> {
        match self.repo.objects.contains(id)? || id == git_repo::EMPTY_TREE {
            true => Ok(true),
            false if self.allows_missing => {
                self.missing.insert(id);
                Ok(false)
            }
            false if kind == Kind::Tree => Err(fatal!("bad tree object {id}")),
            false => Err(fatal!("missing blob object '{id}'")),
        }
    }
}
