//! Where to cut the history that is sent to a shallow clone.

use std::collections::VecDeque;

use git_pack::links::{self, CommitLinks};
use git_repo::{IdSet, ObjectId, Repo, Result, fatal};

use crate::Deepen;

/// A history, cut as was asked.
#[derive(Default)]
pub struct Cut {
    /// The commits whose parents are left out.
    pub edge: Vec<ObjectId>,
    /// The commits whose parents are sent.
    pub inner: IdSet,
}

/// Cuts the history of `wants`, for a client whose own ends at `theirs`.
pub fn cut(repo: &Repo, wants: &[ObjectId], theirs: &[ObjectId], deepen: &Deepen) -> Result<Cut> {
    let mut starts = Vec::new();
    for &id in wants {
        starts.extend(links::commit_of(&repo.objects, id)?);
    }
    match deepen.depth {
        Some(_) if deepen.since.is_some() || !deepen.excluded.is_empty() => {
            Err(fatal!("git upload-pack: deepen and deepen-since (or deepen-not) cannot be used together"))
        }
        Some(depth) if deepen.is_relative => {
            let reached = walk(repo, &starts, &|id, _, _| !theirs.contains(&id))?.edge;
            let ends: Vec<_> = reached.into_iter().filter(|id| theirs.contains(id)).collect();
            walk(repo, &ends, &|_, level, _| level <= depth)
        }
        Some(depth) => {
            let mut cut = walk(repo, &starts, &|_, level, _| level < depth)?;
            if depth == Deepen::ALL {
                cut.inner.extend(theirs.iter().filter(|id| !repo.objects.shallow().contains(*id)));
            }
            Ok(cut)
        }
        None => {
            let mut tips = Vec::new();
            for name in &deepen.excluded {
                let [(_, id)] = repo.refs.expand(name)?[..] else {
                    return Err(fatal!("git upload-pack: ambiguous deepen-not: deepen-not {name}"));
                };
                tips.extend(links::commit_of(&repo.objects, id)?);
            }
            let mut excluded = walk(repo, &tips, &|_, _, _| true)?;
            excluded.inner.extend(excluded.edge);
            let is_wanted = |id: &ObjectId| {
                let is_recent = |time| deepen.since.is_none_or(|since| time >= since);
                !excluded.inner.contains(id)
                    && CommitLinks::read(&repo.objects, *id).is_ok_and(|it| is_recent(it.time))
            };
            starts.retain(is_wanted);
            if starts.is_empty() {
                return Err(fatal!("no commits selected for shallow requests"));
            }
            walk(repo, &starts, &|_, _, parents| parents.iter().all(is_wanted))
        }
    }
}

/// Says whether to go past a commit, given how many commits from a start it is, and its parents.
type Passes<'a> = &'a dyn Fn(ObjectId, u32, &[ObjectId]) -> bool;

fn walk(repo: &Repo, starts: &[ObjectId], passes: Passes) -> Result<Cut> {
    let (mut cut, mut seen) = (Cut::default(), IdSet::default());
    let mut queue: VecDeque<_> = starts.iter().filter(|&&id| seen.insert(id)).map(|&id| (id, 1)).collect();
    while let Some((id, level)) = queue.pop_front() {
        let parents = CommitLinks::read(&repo.objects, id)?.parents;
        if repo.objects.shallow().contains(&id) || !passes(id, level, &parents) {
            cut.edge.push(id);
        } else {
            cut.inner.insert(id);
            queue.extend(parents.into_iter().filter(|&id| seen.insert(id)).map(|id| (id, level + 1)));
        }
    }
    Ok(cut)
}
