//! Finding where a layer differs from its host folder. Only the parts that the guest touched are read.

use std::collections::BTreeMap;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, PATH_MAX, Stat};

use super::source::Source;
use super::{ChangeError, Changeset, Outcome, at};
use crate::host::Folder;
use crate::memory::{Body, Bytes, Dir, Inode, ROOT_INO, Table, Version, mirror};
use crate::mount::Mount;
use crate::{Result, path};

const OWNER_WRITE_AND_SEARCH: u32 = 0o300;

/// One path that differs.
pub(super) struct Delta {
    pub(super) path: Vec<u8>,
    /// What the host has now.
    pub(super) old: Option<Stat>,
    pub(super) new: Option<Inode>,
    /// Whether only the mode differs.
    pub(super) has_same_bytes: bool,
    pub(super) is_conflict: bool,
    /// Whether the rules keep the sandbox from changing this path.
    pub(super) is_hidden: bool,
    /// The length of the longest prefix of `path` that is a writable folder before and after.
    pub(super) stable_prefix: usize,
}

/// What the sandbox has at a path.
enum Seen {
    Nothing,
    InTable(u64),
    OnHost(Bytes),
}

/// What a directory passes down to its entries.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// The host has a visible folder here.
    is_on_host: bool,
    /// The guest moved the host's folder, so that whatever it holds now is kept, elsewhere.
    is_moved: bool,
    /// The host removed a folder that the guest left in place.
    is_lost: bool,
    is_hidden: bool,
    stable_prefix: usize,
}

struct Comparison<'a> {
    folder: &'a Folder,
    table: &'a Table,
    pending: Vec<(Vec<u8>, Seen, Surroundings)>,
    deltas: Vec<Delta>,
    /// Folders that the guest got rid of, but that hold hidden files.
    occupied: Vec<Vec<u8>>,
}

impl<'a> Changeset<'a> {
    pub(super) fn of(mount: &'a Mount, table: &Table) -> Outcome<Self> {
        let folder = &*mount.folder;
        let top =
            (Vec::new(), Seen::InTable(ROOT_INO), Surroundings { is_on_host: true, ..Default::default() });
        let mut comparison =
            Comparison { folder, table, pending: vec![top], deltas: Vec::new(), occupied: Vec::new() };
        // Deep nesting makes paths far outweigh the names that the guest paid for.
        let mut room = folder.quota().limit();
        while let Some((path, seen, around)) = comparison.pending.pop() {
            let queued = comparison.pending.len();
            comparison.visit(&path, seen, around).map_err(at(folder, &path))?;
            let own =
                comparison.pending[queued..].iter().filter(|(_, seen, _)| matches!(seen, Seen::InTable(_)));
            let cost: u64 = own.map(|(path, ..)| path.len() as u64).sum();
            room = room.checked_sub(cost).ok_or(ChangeError::TooLarge(folder.quota().limit()))?;
        }
        Ok(Self { mount, deltas: comparison.finish() })
    }
}

fn is_dir(stat: &Stat) -> bool {
    stat.file_type() == FileType::Directory
}

impl Comparison<'_> {
    fn visit(&mut self, path: &[u8], seen: Seen, around: Surroundings) -> Result<()> {
        if path.len() >= PATH_MAX {
            return Err(Errno::ENAMETOOLONG);
        }
        let is_hidden = around.is_hidden || !path.is_empty() && self.folder.filter().conceals(path);
        let old = if around.is_on_host && !is_hidden { self.stat_if_present(path)? } else { None };
        let new = self.inode_of(&seen)?;
        let origin = self.table.origins.get(path);
        let is_in_place = matches!((&seen, origin), (Seen::InTable(ino), Some(origin)) if *ino == origin.ino);

        let is_untouched = is_in_place
            && origin.zip(new.as_ref()).is_some_and(|(origin, new)| match new.body {
                Body::Dir(_) => origin.version.mode & 0o7777 == new.mode,
                _ => origin.inode_ctime == new.ctime,
            });
        // The host is never given a FIFO or a device.
        let new = new.filter(|new| is_in_place || !matches!(new.body, Body::Fifo | Body::HostSpecial(_)));
        if !is_untouched && (old.is_some() || new.is_some()) {
            self.record(path, old, new.clone(), Surroundings { is_hidden, ..around })?;
        }

        let new_dir = new.as_ref().and_then(Inode::as_dir);
        let is_on_host = old.as_ref().is_some_and(is_dir);
        let is_merged_in_place = new_dir.is_some_and(|dir| dir.host_path.as_deref() == Some(path));
        let is_stable = new_dir.is_some()
            && old.is_some_and(|old| {
                is_dir(&old) && old.mode & OWNER_WRITE_AND_SEARCH == OWNER_WRITE_AND_SEARCH
            });
        let inside = Surroundings {
            is_on_host,
            is_moved: origin.map_or(around.is_moved, |origin| {
                !is_merged_in_place && self.table.inode(origin.ino).is_ok_and(|inode| inode.nlink > 0)
            }),
            is_lost: around.is_lost || is_merged_in_place && !is_on_host,
            is_hidden,
            stable_prefix: if is_stable { path.len() } else { around.stable_prefix },
        };
        if is_on_host && new_dir.is_none() && self.folder.conceals_entries_of(path)? {
            self.occupied.push(path.to_vec());
        }
        let entries = self.entries(is_on_host.then_some(path), new_dir, is_merged_in_place)?;
        self.pending
            .extend(entries.into_iter().rev().map(|(name, seen)| (path::join(path, &name), seen, inside)));
        Ok(())
    }

    fn stat_if_present(&self, path: &[u8]) -> Result<Option<Stat>> {
        match self.folder.stat(path) {
            Err(Errno::ENOENT) => Ok(None),
            stat => stat.map(Some),
        }
    }

    fn inode_of(&self, seen: &Seen) -> Result<Option<Inode>> {
        match seen {
            Seen::Nothing => Ok(None),
            Seen::InTable(ino) => Ok(Some(self.table.inode(*ino)?.clone())),
            Seen::OnHost(path) => mirror(self.folder, path, &self.folder.stat(path)?).map(Some),
        }
    }

    /// The names that may differ between the host's folder `old` and the sandbox's `new`.
    fn entries(
        &self,
        old: Option<&[u8]>,
        new: Option<&Dir>,
        is_merged_in_place: bool,
    ) -> Result<BTreeMap<Vec<u8>, Seen>> {
        let mut entries = BTreeMap::new();
        if !is_merged_in_place {
            if let Some(old) = old {
                entries.extend(self.folder.list(old)?.into_iter().map(|entry| (entry.name, Seen::Nothing)));
            }
            if let Some(shown) = new.and_then(|dir| dir.host_path.as_ref()) {
                for entry in self.folder.list(shown)? {
                    let seen = Seen::OnHost(path::join(shown, &entry.name).into());
                    entries.insert(entry.name, seen);
                }
            }
        }
        for (name, entry) in new.into_iter().flat_map(|dir| &dir.entries) {
            entries.insert(name.to_vec(), entry.ino().map_or(Seen::Nothing, Seen::InTable));
        }
        Ok(entries)
    }

    fn record(
        &mut self,
        path: &[u8],
        old: Option<Stat>,
        new: Option<Inode>,
        around: Surroundings,
    ) -> Result<()> {
        let mut has_same_bytes = false;
        if let (Some(old), Some(new)) = (&old, &new)
            && old.file_type() == new.file_type()
        {
            has_same_bytes = match &new.body {
                Body::HostFile { path: source, .. } if **source == *path => true,
                Body::File(contents) if contents.len() != old.size => false,
                _ => {
                    let old = mirror(self.folder, &path.into(), old)?;
                    Source::open(self.folder, &old)?.equals(&Source::open(self.folder, new)?)?
                }
            };
            if has_same_bytes && (old.permissions() == new.mode || new.file_type() == FileType::Symlink) {
                return Ok(());
            }
        }
        let is_conflict = around.is_lost
            || match (self.table.origins.get(path), &old) {
                (None, None) => false,
                (None, Some(_)) => !around.is_moved,
                (Some(_), None) => !around.is_hidden,
                // What a folder holds is judged entry by entry.
                (Some(origin), Some(old)) if is_dir(old) => origin.version.mode != old.mode,
                // The guest may have read the file before the host's change and adopted it after.
                (Some(origin), Some(old)) => {
                    origin.version != Version::from(old) || old.ctime > self.table.baseline
                }
            };
        let makes_folder = old.is_none() && new.as_ref().is_some_and(|new| new.as_dir().is_some());
        let is_hidden = around.is_hidden
            || !path.is_empty() && self.folder.filter().check_change(path, makes_folder).is_err();
        let stable_prefix = around.stable_prefix;
        self.deltas.push(Delta {
            path: path.to_vec(),
            old,
            new,
            has_same_bytes,
            is_conflict,
            is_hidden,
            stable_prefix,
        });
        Ok(())
    }

    /// A folder with hidden files in it stays, so nothing can take its place.
    fn finish(mut self) -> Vec<Delta> {
        self.deltas.retain_mut(|delta| {
            let must_stay = delta.removes_folder()
                && self.occupied.iter().any(|inner| path::is_within(inner, &delta.path));
            delta.is_hidden |= must_stay;
            !must_stay || delta.new.is_some()
        });
        self.deltas
    }
}

impl Delta {
    pub(super) fn was_folder(&self) -> bool {
        self.old.as_ref().is_some_and(is_dir)
    }

    pub(super) fn is_folder(&self) -> bool {
        self.new.as_ref().is_some_and(|new| new.as_dir().is_some())
    }

    fn removes_folder(&self) -> bool {
        self.was_folder() && !self.is_folder()
    }
}
