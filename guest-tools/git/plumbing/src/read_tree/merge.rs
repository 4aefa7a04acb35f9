//! Merging trees path by path, by the tables in git-read-tree(1). No file's contents are looked at.

use std::collections::BTreeSet;

use git_repo::{BString, Entry, Error, Index, Mode, ObjectId, Result};

type Version = (Mode, ObjectId);

/// What a tree has at a path.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Empty,
    /// A directory is there, or a file is above it.
    Blocked,
    File(Version),
}

impl Slot {
    fn of(tree: &Index, path: &[u8]) -> Self {
        match tree.get(path) {
            Some(entry) => Self::File(entry.version()),
            None if tree.clashes(path, 0).is_empty() => Self::Empty,
            None => Self::Blocked,
        }
    }

    fn version(self) -> Option<Version> {
        if let Self::File(version) = self { Some(version) } else { None }
    }
}

/// What becomes of one path.
enum Verdict {
    Settled(Option<Version>),
    /// The versions for stages 1 to 3.
    Conflict([Option<Version>; 3]),
    /// What is staged would be lost.
    Refused,
}

/// The new index.
pub struct Outcome {
    pub entries: Vec<Entry>,
    /// The paths that are left in conflict, whose files stay as they are.
    pub unsettled: Vec<BString>,
}

pub struct Merge<'a> {
    pub index: &'a Index,
    /// The old and the new; or the bases, ours and theirs.
    pub trees: &'a [Index],
    /// There is no index yet, so nothing is staged for deletion.
    pub is_first: bool,
    pub is_aggressive: bool,
}

impl Merge<'_> {
    pub fn run(&self) -> Result<Outcome> {
        let all = self.trees.iter().chain([self.index]).flat_map(Index::entries);
        let (mut entries, mut unsettled) = (Vec::new(), Vec::new());
        for path in all.map(|entry| &entry.path).collect::<BTreeSet<_>>() {
            let slots: Vec<_> = self.trees.iter().map(|tree| Slot::of(tree, path)).collect();
            let (staged, entry) =
                (self.index.get(path).map(Entry::version), |(mode, id)| Entry::new(path.clone(), mode, id));
            let verdict = match slots[..] {
                // Only `--reset` comes here with conflicts, and it discards them.
                [_, new] if staged.is_none() && !self.index.stages(path).is_empty() => {
                    Verdict::Settled(new.version())
                }
                [old, new] => self.fast_forward(staged, old.version(), new.version()),
                [ref bases @ .., ours, theirs] => self.three_way(staged, bases, ours, theirs),
                _ => Verdict::Settled(staged),
            };
            match verdict {
                Verdict::Settled(version) if version == staged => {
                    entries.extend(self.index.get(path).cloned())
                }
                Verdict::Settled(version) => entries.extend(version.map(entry)),
                Verdict::Conflict(versions) => {
                    for (stage, mut entry) in
                        (1..).zip(versions).filter_map(|(stage, version)| Some((stage, entry(version?))))
                    {
                        entry.stage = stage;
                        entries.push(entry);
                    }
                    unsettled.push(path.clone());
                }
                Verdict::Refused => {
                    let problem = format!("Entry '{path}' would be overwritten by merge. Cannot merge.");
                    return Err(Error::failure(problem).with_status(128));
                }
            }
        }
        Ok(Outcome { entries, unsettled })
    }

    fn fast_forward(&self, staged: Option<Version>, old: Option<Version>, new: Option<Version>) -> Verdict {
        match staged {
            None if self.is_first => Verdict::Settled(new),
            _ if old == new || staged == new => Verdict::Settled(staged),
            _ if staged == old => Verdict::Settled(new),
            _ => Verdict::Refused,
        }
    }

    fn three_way(
        &self,
        staged: Option<Version>,
        bases: &[Slot],
        our_slot: Slot,
        their_slot: Slot,
    ) -> Verdict {
        let (ours, theirs) = (our_slot.version(), their_slot.version());
        let is_untouched =
            |side: Option<Version>| ours != theirs && bases.contains(&side.map_or(Slot::Empty, Slot::File));
        let (we_kept, they_kept) = (is_untouched(ours), is_untouched(theirs));
        let takes_theirs = theirs.is_some() && our_slot != Slot::Blocked && we_kept && !they_kept;
        let takes_ours =
            ours.is_some() && (ours == theirs || their_slot != Slot::Blocked && they_kept && !we_kept);
        let is_deleted = match (ours, theirs) {
            (None, None) => self.is_aggressive || bases.iter().any(|base| base.version().is_none()),
            (None, Some(_)) => self.is_aggressive && they_kept,
            (Some(_), None) => self.is_aggressive && we_kept,
            _ => false,
        };
        match staged {
            Some(_) if staged != ours && !(takes_theirs && staged == theirs) => Verdict::Refused,
            _ if takes_theirs => Verdict::Settled(theirs),
            _ if takes_ours => Verdict::Settled(ours),
            _ if is_deleted => Verdict::Settled(None),
            _ => {
                // If each side has kept another base, neither base explains the conflict.
                let base = bases.iter().find_map(|base| base.version()).filter(|_| !(we_kept && they_kept));
                Verdict::Conflict([base, ours, theirs])
            }
        }
    }
}
