//! An `ro` or `rw` mount: where its nodes are, and what it has grown by.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::OFlags;
use wentle_abi::fs::{FileType, Stat};
use wentle_abi::{Credentials, Errno};

use super::dir::DEEPEST;
use super::growth::{Growth, NAME_WEIGHT, weight};
use super::holes::holes_in;
use super::node::Open;
use super::walk::{Unreadable, walk};
use super::{Descriptor, Folder, HostFile, HostNode, Owners, Shown};
use crate::quota::{Account, Quota};
use crate::{Node, Result, path};

const OWNER_ALL: u32 = 0o700;

pub(crate) struct HostMount {
    pub(super) folder: Arc<Folder>,
    pub(super) guest_path: Vec<u8>,
    pub(crate) writable: bool,
    pub(super) growth: Mutex<Growth>,
    pub(super) locations: Mutex<Locations>,
    pub(crate) owners: Mutex<Owners>,
    /// The open directory whose entries were last examined: its node's id, and the host's handle on it.
    pub(super) examined: Mutex<Option<(u64, OwnedFd)>>,
}

/// Where each live node is, so that a rename can move them all.
#[derive(Default)]
pub(super) struct Locations {
    pub(super) by_id: BTreeMap<u64, Location>,
    next_id: u64,
}

#[derive(Clone)]
pub(super) struct Location {
    pub(super) path: Vec<u8>,
    /// Set when it is removed. The host has forgotten it then, but it may be someone's working directory.
    pub(super) last_stat: Option<Arc<Stat>>,
}

impl HostMount {
    pub(crate) fn new(folder: &Arc<Folder>, guest_path: &[u8], writable: bool) -> Arc<Self> {
        let mount = Self::with(folder, guest_path, writable, Growth::new(Account::new(folder.quota())));
        if mount.is_volume()
            && let Ok(top) = folder.dir().stat(b"")
            && top.mode & OWNER_ALL != OWNER_ALL
        {
            // An earlier sandbox must not lock this one out. If the host's owner did it, that stands.
            _ = folder.dir().set_mode(b"", top.mode | OWNER_ALL);
        }
        mount
    }

    pub(super) fn fork(&self, quota: &Arc<Quota>) -> Arc<Self> {
        let growth = self.growth.lock().fork(quota);
        let fork = Self::with(&self.folder.fork(quota), &self.guest_path, self.writable, growth);
        *fork.owners.lock() = self.owners.lock().fork(quota);
        fork
    }

    fn with(folder: &Arc<Folder>, guest_path: &[u8], writable: bool, growth: Growth) -> Arc<Self> {
        let (folder, guest_path, growth) = (folder.clone(), guest_path.to_vec(), Mutex::new(growth));
        let owners = Mutex::new(Owners::new(Account::new(folder.quota())));
        Arc::new(Self {
            folder,
            guest_path,
            writable,
            growth,
            locations: Mutex::default(),
            owners,
            examined: Mutex::default(),
        })
    }

    pub(super) fn owner_of(&self, path: &[u8]) -> Credentials {
        self.owners.lock().by_path.get(path).copied().unwrap_or(self.folder.owner())
    }

    /// Whether all of its files belong to the folder's owner.
    pub(super) fn has_one_owner(&self) -> bool {
        self.owners.lock().by_path.is_empty()
    }

    /// Runs `make`, if there is room to note that what it leaves at `path` belongs to `owner`.
    pub(super) fn make_for<T>(
        &self,
        owner: Credentials,
        path: &[u8],
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if owner == self.folder.owner() {
            return make().inspect(|_| self.owners.lock().remove(path));
        }
        self.owners.lock().check_room(path)?;
        make().inspect(|_| self.owners.lock().insert(path, owner))
    }

    pub(super) fn stat(&self, path: &[u8]) -> Result<Stat> {
        Ok(self.folder.stat(path)?.owned_by(self.owner_of(path)))
    }

    /// Whether the folder is the sandbox's own, so that no program of the host's follows its links.
    pub(super) fn is_volume(&self) -> bool {
        self.writable && matches!(self.folder.dir().shown(), Shown::All)
    }

    pub(crate) fn root(self: &Arc<Self>) -> Node {
        self.node_at(Vec::new(), FileType::Directory).into()
    }

    pub(crate) fn count_existing(&self) -> Result<()> {
        let mut total: u64 = 0;
        walk(self.folder.dir(), b"", Unreadable::Skip, |entry| {
            let stat = entry.stat()?;
            self.folder.note_mode(entry.file_type, stat.mode);
            let names = if entry.file_type == FileType::Directory { 1 } else { stat.nlink.max(1) };
            total = total.saturating_add(NAME_WEIGHT + weight(entry.file_type, stat.size) / u64::from(names));
            Ok(())
        })?;
        self.growth.lock().set_total(total);
        Ok(())
    }

    pub(super) fn node_at(self: &Arc<Self>, path: Vec<u8>, file_type: FileType) -> HostNode {
        self.node_in(Location { path, last_stat: None }, file_type)
    }

    pub(super) fn node_in(self: &Arc<Self>, location: Location, file_type: FileType) -> HostNode {
        let mut locations = self.locations.lock();
        let id = locations.next_id;
        locations.next_id += 1;
        locations.by_id.insert(id, location);
        HostNode { mount: self.clone(), file_type, id, open: None }
    }

    pub(super) fn file_at(
        self: &Arc<Self>,
        path: Vec<u8>,
        descriptor: Descriptor,
        stat: &Stat,
        reserved: u64,
    ) -> HostFile {
        if self.writable {
            self.growth.lock().opened(stat);
        }
        let mut node = self.node_at(path, FileType::Regular);
        node.open = Some(Open { descriptor, identity: (stat.dev, stat.ino), reserved: Mutex::new(reserved) });
        HostFile::new(node)
    }

    /// Runs `make`, which adds `bytes` to the folder at `path`, if there is room. Also returns what is left of the
    /// room that was kept for that path, reserved.
    pub(super) fn grow_and_reserve<T>(
        &self,
        path: &[u8],
        bytes: u64,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<(T, u64)> {
        let mut growth = self.growth.lock();
        let mut reserved = growth.reserve(path);
        growth.charge(&mut reserved, bytes).inspect_err(|_| growth.release(path, reserved))?;
        drop(growth);
        let made =
            make().inspect_err(|_| self.growth.lock().release(path, reserved.saturating_add(bytes)))?;
        Ok((made, reserved))
    }

    pub(super) fn grow(&self, path: &[u8], bytes: u64, make: impl FnOnce() -> Result<()>) -> Result<()> {
        let ((), reserved) = self.grow_and_reserve(path, bytes, make)?;
        self.growth.lock().release(path, reserved);
        Ok(())
    }

    /// The holes of a file that is about to be removed, if they were never charged.
    pub(super) fn uncharged_holes(&self, path: &[u8], file: &Stat) -> u64 {
        if !self.growth.lock().may_have_uncharged_holes(file) {
            return 0;
        }
        match self.folder.dir().open_file(path, OFlags::RDONLY) {
            Ok((fd, _)) => holes_in(fd, file.size, 0..file.size),
            Err(_) => file.size - file.blocks * 512,
        }
    }

    pub(super) fn note_removal(&self, path: &[u8], victim: &Stat, holes: u64) {
        self.growth.lock().removed(path, victim, holes);
        self.owners.lock().remove(path);
        for location in self.locations.lock().by_id.values_mut() {
            if location.path == path {
                location.last_stat.get_or_insert_with(|| Arc::new(Stat { nlink: 0, ..*victim }));
            }
        }
    }

    /// Refuses a move that would take an open file or a working directory out of reach.
    pub(super) fn check_reach(&self, path: &[u8], new_path: &[u8]) -> Result<()> {
        let is_buried = |location: &Location| {
            path::is_within(&location.path, path)
                && location.path.len() - path.len() + new_path.len() >= DEEPEST
        };
        if self.locations.lock().by_id.values().any(is_buried) { Err(Errno::ENAMETOOLONG) } else { Ok(()) }
    }

    pub(super) fn note_move(&self, path: &[u8], new_path: &[u8]) {
        self.owners.lock().rename(path, new_path);
        for location in self.locations.lock().by_id.values_mut() {
            if path::is_within(&location.path, path)
                && (location.last_stat.is_none() || location.path != path)
            {
                location.path.splice(..path.len(), new_path.iter().copied());
            }
        }
    }
}
