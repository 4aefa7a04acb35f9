//! Writing the views' changes to their host folders, all or none.
//!
//! Every refusal comes first. Then each new file is written as a draft, which is where a full disk shows. Only then
//! is anything of the host's removed or replaced, each file in one rename, and a [`Journal`] can still undo that.

use std::collections::{BTreeMap, BTreeSet};

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat};

use super::compare::{Comparison, Place, Verdict};
use super::journal::Journal;
use super::{Change, ChangeError, Obstacle, Outcome, at, host_path, is_git_data};
use crate::host::stays_inside;
use crate::memory::{State, Version};
use crate::{Result, Vfs, path};

const OWNER_ALL: u32 = 0o700;

/// What [`Vfs::apply`] may do beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct ApplyOptions {
    /// Apply changes in `.git` folders too. A hook or a setting there runs on the host at the next git command.
    pub allow_git: bool,
}

impl Vfs {
    /// Writes the changes of all `cow` mounts to the host, merged with the host's own, and returns them. Afterwards
    /// the mounts have no changes, and open files and working directories are where they were. The sandbox's calls
    /// on those mounts wait meanwhile.
    ///
    /// After an error the host has what it had before.
    pub fn apply(&self, options: ApplyOptions) -> Result<Vec<Change>, ChangeError> {
        let (_comparing, _names) = (self.comparing.lock(), self.names.lock());
        let mut views: Vec<_> = self.views().map(|view| (view, view.layer.tree.lock())).collect();
        let comparisons: Vec<_> =
            views.iter().map(|(view, tree)| Comparison::new(*view, &tree.table)).collect();
        comparisons.iter().try_for_each(|comparison| comparison.check(options))?;
        let new_files = comparisons.iter().flat_map(Comparison::steps).filter_map(|(_, _, new)| new.blob());
        if new_files.map(|blob| blob.len()).fold(0, u64::saturating_add) > self.quota.limit() {
            return Err(ChangeError::TooLarge(self.quota.limit()));
        }

        let mut updates: Vec<_> = comparisons.iter().map(Update::draft).collect::<Outcome<_>>()?;
        comparisons.iter().try_for_each(Comparison::check_host_is_still)?;
        updates.iter_mut().try_for_each(Update::carry_out)?;
        updates.into_iter().for_each(Update::commit);

        let changes = comparisons.iter().flat_map(Comparison::changes).collect();
        for (mut comparison, (view, tree)) in comparisons.into_iter().zip(&mut views) {
            for place in &mut comparison.places {
                if let Verdict::Change { new, .. } = &place.verdict {
                    place.verdict = Verdict::Release { is_same: new.has_same_bytes(&place.view) };
                    place.on_host = view.folder.stat(&place.path).ok();
                    place.record.exports.clear();
                    place.move_base(place.view.clone());
                }
            }
            comparison.settle(tree, false);
        }
        Ok(changes)
    }
}

impl Comparison<'_> {
    /// Each change, with what the host has and what it should have.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (&Place, &State, &State)> {
        self.places.iter().filter_map(|place| match &place.verdict {
            Verdict::Change { old, new } => Some((place, old, new)),
            _ => None,
        })
    }

    fn check(&self, options: ApplyOptions) -> Outcome<()> {
        for place in self.pending() {
            let path = || host_path(self.folder(), &place.path);
            return Err(match &place.verdict {
                Verdict::Blocked(Obstacle::Hidden) => ChangeError::Hidden(path()),
                _ if !options.allow_git && is_git_data(&place.path) => ChangeError::GitData(path()),
                Verdict::Blocked(Obstacle::Host(errno)) => ChangeError::Host { path: path(), errno: *errno },
                Verdict::Blocked(Obstacle::PathTooLong) => {
                    ChangeError::Host { path: path(), errno: Errno::ENAMETOOLONG }
                }
                Verdict::Blocked(_) => ChangeError::Conflict(path()),
                Verdict::Change { new: State::Link(target), .. } if !stays_inside(&place.path, target) => {
                    ChangeError::OutwardLink(path())
                }
                _ => continue,
            });
        }
        Ok(())
    }

    /// Drafting takes time, in which the host may have changed a file.
    fn check_host_is_still(&self) -> Outcome<()> {
        let version = |stat: Option<Stat>| stat.as_ref().map(Version::from);
        let has_moved =
            |place: &Place| version(self.folder().stat(&place.path).ok()) != version(place.on_host);
        match self.steps().find(|(place, old, _)| !old.is_dir() && has_moved(place)) {
            Some((place, ..)) => Err(ChangeError::Conflict(host_path(self.folder(), &place.path))),
            None => Ok(()),
        }
    }
}

/// The changes to one host folder. Dropping it before [`Self::commit`] undoes them.
struct Update<'a> {
    comparison: &'a Comparison<'a>,
    journal: Journal<'a>,
    /// The folders that hold changes, and that the host has before and after.
    lasting: BTreeSet<&'a [u8]>,
    /// Folders stay open to their owner until all is in place. These are the modes that they get then.
    final_modes: BTreeMap<&'a [u8], u32>,
    drafts: BTreeMap<&'a [u8], Vec<u8>>,
}

impl<'a> Update<'a> {
    fn draft(comparison: &'a Comparison) -> Outcome<Self> {
        let folder = comparison.folder();
        let journal = Journal::begin(folder.dir());
        let (lasting, final_modes, drafts) = Default::default();
        let mut update = Self { comparison, journal, lasting, final_modes, drafts };
        let above = comparison.steps().flat_map(|(place, ..)| path::ancestors(&place.path).chain([&b""[..]]));
        let involved: BTreeSet<_> = above.collect();
        for place in comparison.places.iter().filter(|place| involved.contains(&*place.path)) {
            update.open_folder(place).map_err(at(folder, &place.path))?;
        }
        update.journal.remove_stale_drafts(update.lasting.iter().copied());
        for (place, old, new) in comparison.steps() {
            if !new.is_absent() && !new.is_dir() && !new.has_same_bytes(old) {
                let draft = update.journal.draft(update.workplace(&place.path), new, place.mtime);
                update.drafts.insert(&place.path, draft.map_err(at(folder, &place.path))?);
            }
        }
        Ok(update)
    }

    fn open_folder(&mut self, place: &'a Place) -> Result<()> {
        let Some(stat) = place.on_host.filter(|stat| stat.file_type() == FileType::Directory) else {
            return Ok(());
        };
        let (old_mode, new_mode) = match &place.verdict {
            Verdict::Change { new, .. } => (stat.permissions(), new.mode().filter(|_| new.is_dir())),
            _ => (stat.permissions(), Some(stat.permissions())),
        };
        self.lasting.extend(new_mode.map(|_| &*place.path));
        // If the host would refuse the final mode, it says so now.
        if old_mode & OWNER_ALL != OWNER_ALL || new_mode.is_some_and(|mode| mode != old_mode) {
            self.journal.set_mode(&place.path, old_mode, old_mode | OWNER_ALL)?;
            self.final_modes.extend(new_mode.map(|mode| (&*place.path, mode)));
        }
        Ok(())
    }

    /// Where the draft and the backup of `path` go.
    fn workplace(&self, path: &'a [u8]) -> &'a [u8] {
        path::ancestors(path).skip(1).find(|dir| self.lasting.contains(dir)).unwrap_or_default()
    }

    fn carry_out(&mut self) -> Outcome<()> {
        let folder = self.comparison.folder();
        for (place, old, new) in self.comparison.steps().rev() {
            let removed = match old {
                _ if old.is_absent() || !new.is_absent() && old.is_dir() == new.is_dir() => continue,
                State::Dir { mode } => self.journal.remove_dir(&place.path, mode | OWNER_ALL),
                _ => self.journal.remove_file(&place.path, self.workplace(&place.path)),
            };
            removed.map_err(at(folder, &place.path))?;
        }
        for (place, old, new) in self.comparison.steps() {
            let path = &*place.path;
            let done = match (self.drafts.get(path), old, new) {
                (Some(draft), State::Absent | State::Dir { .. }, _) => self.journal.add_file(draft, path),
                (Some(draft), ..) => self.journal.replace_file(draft, path, self.workplace(path)),
                (None, State::File { mode: old, .. }, State::File { mode: new, .. }) => {
                    self.journal.set_mode(path, *old, *new)
                }
                (None, _, State::Dir { mode }) if !old.is_dir() => {
                    self.final_modes.insert(path, *mode);
                    self.journal.add_dir(path, OWNER_ALL)
                }
                _ => Ok(()),
            };
            done.map_err(at(folder, path))?;
        }
        let mut changed_folders =
            self.lasting.iter().chain(self.final_modes.keys()).collect::<BTreeSet<_>>().into_iter();
        changed_folders.try_for_each(|dir| folder.dir().sync_dir(dir).map_err(at(folder, dir)))
    }

    fn commit(self) {
        self.journal.commit();
        for (path, mode) in self.final_modes.into_iter().rev() {
            // Each is new or has taken a mode already, so only a file system without modes refuses.
            _ = self.comparison.folder().dir().set_mode(path, mode);
        }
    }
}
