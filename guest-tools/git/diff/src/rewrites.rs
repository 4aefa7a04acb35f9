//! `-B`: a file that has changed almost wholly counts as deleted and made anew, so that either half can be a rename's.

use std::collections::{HashMap, HashSet};

use git_repo::{Mode, Repo, Result};

use crate::text::{Fingerprint, Score};
use crate::{Change, Renames, Status, Version};

/// A smaller file is never split.
const LEAST_SIZE: usize = 400;

/// How much of a file must change.
#[derive(Clone, Copy)]
pub struct Rewrites {
    /// For it to be split.
    to_split: Score,
    /// For it to be shown as rewritten, if its halves are joined again.
    to_show: Score,
}

impl Rewrites {
    /// Reads `SPLIT/SHOW`, of which either may be left out.
    pub fn parse(text: &str) -> Option<Self> {
        let (to_split, to_show) = text.split_once('/').unwrap_or((text, ""));
        let score =
            |text, usual| Score::parse(text).map(|it| if it == Score::default() { usual } else { it });
        Some(Self { to_split: score(to_split, Score::HALF)?, to_show: score(to_show, Score::of(3, 5))? })
    }

    /// The status that `change` has once it is joined again, if it is to be split.
    fn judge(self, repo: Option<&Repo>, change: &Change) -> Result<Option<Status>> {
        let Change { status, old, new } = change;
        match status {
            _ if [old.mode, new.mode].contains(&Mode::SUBMODULE) || old.path != new.path => return Ok(None),
            Status::TypeChanged => return Ok(Some(*status)),
            Status::Modified if old.id != new.id => {}
            _ => return Ok(None),
        }
        let (old, new) = (old.read(repo)?, new.read(repo)?);
        let (size, kept) = (old.len().max(new.len()), Fingerprint::of(&old).shared(&Fingerprint::of(&new)));
        let (removed, added) = (old.len() - kept, new.len() - kept);
        let lost = Score::of(removed, old.len());
        let is_split = lost > self.to_split || Score::of(removed + added, size) >= self.to_split;
        let status = if lost >= self.to_show { Status::Rewritten(lost) } else { Status::Modified };
        Ok((is_split && size >= LEAST_SIZE && !old.is_empty()).then_some(status))
    }

    /// Like [`Renames::find`], with the rewrites among `changes` split for the search.
    pub fn find(
        self,
        renames: Renames,
        repo: Option<&Repo>,
        changes: Vec<Change>,
        unchanged: &[Version],
    ) -> Result<Vec<Change>> {
        let (mut halves, mut split) = (Vec::new(), HashMap::new());
        for change in changes {
            let Some(status) = self.judge(repo, &change)? else {
                halves.push(change);
                continue;
            };
            let absent = || Version::absent(change.path());
            halves.extend(Change::between(change.old.clone(), absent()));
            halves.extend(Change::between(absent(), change.new.clone()));
            split.insert(change.path().clone(), Change { status, ..change });
        }
        let mut changes = renames.find(repo, halves, unchanged)?;
        changes.retain(|change| change.status != Status::Deleted || !split.contains_key(change.path()));
        let mut joined = HashSet::new();
        for change in changes.iter_mut().filter(|change| change.old.path == change.new.path) {
            if let Some(whole) = split.remove(change.path()) {
                joined.insert(whole.path().clone());
                *change = whole;
            }
        }
        for change in changes.iter_mut().filter(|change| joined.contains(&change.old.path)) {
            if let Status::Renamed(score) = change.status {
                change.status = Status::Copied(score);
            }
        }
        Ok(changes)
    }
}
