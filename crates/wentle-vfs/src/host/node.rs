//! The `ro` and `rw` mounts' side of a [`Node`]: a path that the mount keeps up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{self, OFlags};
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};

use super::dir::{DEEPEST, host_mode, host_times};
use super::errno::HostResult;
use super::growth::{Growth, Identity, NAME_WEIGHT, weight};
use super::holes::holes_in;
use super::walk::{Unreadable, walk};
use super::{Descriptor, Folder, HostDir, HostFile, Shown, links};
use crate::access::{SET_GID, SET_UID};
use crate::node::{Backend, FileBackend, Found, New};
use crate::quota::Account;
use crate::{DirEntry, Node, Result, path};

const OWNER_ALL: u32 = 0o700;

pub(crate) struct HostMount {
    folder: Arc<Folder>,
    guest_path: Vec<u8>,
    pub(crate) writable: bool,
    pub(super) growth: Mutex<Growth>,
    locations: Mutex<Locations>,
}

/// Where each live node is, so that a rename can move them all.
#[derive(Default)]
struct Locations {
    by_id: BTreeMap<u64, Location>,
    next_id: u64,
}

#[derive(Clone)]
struct Location {
    path: Vec<u8>,
    /// Set when it is removed. The host has forgotten it then, but it may be someone's working directory.
    last_stat: Option<Arc<Stat>>,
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

    pub(crate) fn fork(&self, folder: &Arc<Folder>) -> Arc<Self> {
        Self::with(folder, &self.guest_path, self.writable, self.growth.lock().fork(folder.quota()))
    }

    fn with(folder: &Arc<Folder>, guest_path: &[u8], writable: bool, growth: Growth) -> Arc<Self> {
        let (folder, guest_path, growth) = (folder.clone(), guest_path.to_vec(), Mutex::new(growth));
        Arc::new(Self { folder, guest_path, writable, growth, locations: Mutex::default() })
    }

    /// Whether the folder is the sandbox's own, so that no program of the host's follows its links.
    fn is_volume(&self) -> bool {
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

    fn node_at(self: &Arc<Self>, path: Vec<u8>, file_type: FileType) -> HostNode {
        self.node_in(Location { path, last_stat: None }, file_type)
    }

    fn node_in(self: &Arc<Self>, location: Location, file_type: FileType) -> HostNode {
        let mut locations = self.locations.lock();
        let id = locations.next_id;
        locations.next_id += 1;
        locations.by_id.insert(id, location);
        HostNode { mount: self.clone(), file_type, id, open: None }
    }

    fn file_at(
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
    fn grow_and_reserve<T>(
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

    fn grow(&self, path: &[u8], bytes: u64, make: impl FnOnce() -> Result<()>) -> Result<()> {
        let ((), reserved) = self.grow_and_reserve(path, bytes, make)?;
        self.growth.lock().release(path, reserved);
        Ok(())
    }

    /// The holes of a file that is about to be removed, if they were never charged.
    fn uncharged_holes(&self, path: &[u8], file: &Stat) -> u64 {
        if !self.growth.lock().may_have_uncharged_holes(file) {
            return 0;
        }
        match self.folder.dir().open_file(path, OFlags::RDONLY) {
            Ok((fd, _)) => holes_in(fd, file.size, 0..file.size),
            Err(_) => file.size - file.blocks * 512,
        }
    }

    fn note_removal(&self, path: &[u8], victim: &Stat, holes: u64) {
        self.growth.lock().removed(path, victim, holes);
        for location in self.locations.lock().by_id.values_mut() {
            if location.path == path {
                location.last_stat.get_or_insert_with(|| Arc::new(Stat { nlink: 0, ..*victim }));
            }
        }
    }

    /// Refuses a move that would take an open file or a working directory out of reach.
    fn check_reach(&self, path: &[u8], new_path: &[u8]) -> Result<()> {
        let is_buried = |location: &Location| {
            path::is_within(&location.path, path)
                && location.path.len() - path.len() + new_path.len() >= DEEPEST
        };
        if self.locations.lock().by_id.values().any(is_buried) { Err(Errno::ENAMETOOLONG) } else { Ok(()) }
    }

    fn note_move(&self, path: &[u8], new_path: &[u8]) {
        for location in self.locations.lock().by_id.values_mut() {
            if path::is_within(&location.path, path)
                && (location.last_stat.is_none() || location.path != path)
            {
                location.path.splice(..path.len(), new_path.iter().copied());
            }
        }
    }
}

pub(crate) struct HostNode {
    pub(crate) mount: Arc<HostMount>,
    pub(crate) file_type: FileType,
    id: u64,
    pub(super) open: Option<Open>,
}

/// An open file, which needs no name.
pub(super) struct Open {
    pub(super) descriptor: Descriptor,
    identity: Identity,
    /// Room that only writes through this descriptor may use. Locked after the mount's [`Growth`].
    pub(super) reserved: Mutex<u64>,
}

impl Drop for HostNode {
    fn drop(&mut self) {
        let location = self.mount.locations.lock().by_id.remove(&self.id);
        if let (Some(open), Some(Location { path, .. }), true) =
            (&mut self.open, location, self.mount.writable)
        {
            let mut growth = self.mount.growth.lock();
            growth.release(&path, *open.reserved.get_mut());
            if growth.closed(open.identity)
                && let Ok(stat) = open.descriptor.stat()
            {
                let holes = growth.uncharged_holes(&open.descriptor, &stat, 0..stat.size);
                growth.ended(&path, &stat, holes);
            }
        }
    }
}

impl From<HostNode> for Node {
    fn from(node: HostNode) -> Self {
        Self(Backend::Host(Arc::new(node)))
    }
}

/// Looking.
impl HostNode {
    fn location(&self) -> Location {
        self.mount.locations.lock().by_id[&self.id].clone()
    }

    pub(super) fn path(&self) -> Result<Vec<u8>> {
        let location = self.location();
        if location.last_stat.is_some() { Err(Errno::ENOENT) } else { Ok(location.path) }
    }

    pub(super) fn host(&self) -> &HostDir {
        self.mount.folder.dir()
    }

    pub(super) fn descriptor(&self) -> Option<&Descriptor> {
        self.open.as_ref().map(|open| &open.descriptor)
    }

    pub(crate) fn twin_in(&self, mount: &Arc<HostMount>) -> Node {
        mount.node_in(self.location(), self.file_type).into()
    }

    pub(crate) fn has_same_path_as(&self, other: &Self) -> bool {
        let locations = &self.mount.locations.lock().by_id;
        let (this, other) = (&locations[&self.id], &locations[&other.id]);
        this.path == other.path && this.last_stat == other.last_stat
    }

    pub(crate) fn is_within(&self, ancestor: &Self) -> bool {
        matches!((self.path(), ancestor.path()), (Ok(path), Ok(ancestor)) if path::is_within(&path, &ancestor))
    }

    pub(crate) fn is_checked_by_host(&self) -> bool {
        self.mount.folder.is_all_searchable()
    }

    pub(crate) fn stat(&self) -> Result<Stat> {
        if let Some(descriptor) = self.descriptor() {
            return descriptor.stat();
        }
        let Location { path, last_stat } = self.location();
        last_stat.map_or_else(|| self.mount.folder.stat(&path), |stat| Ok(*stat))
    }

    fn visible_child_path(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some(path::join(&self.path().ok()?, name)).filter(|path| !self.mount.folder.filter().conceals(path))
    }

    pub(crate) fn presumed_child(&self, name: &[u8]) -> Option<Node> {
        Some(self.mount.node_at(self.visible_child_path(name)?, FileType::Directory).into())
    }

    pub(crate) fn listed_file(&self, name: &[u8]) -> Option<Node> {
        let path =
            self.visible_child_path(name).filter(|path| self.mount.folder.has_just_listed_file(path))?;
        Some(self.mount.node_at(path, FileType::Regular).into())
    }

    pub(crate) fn child(&self, name: &[u8]) -> Result<Option<Found>> {
        let Some(path) = self.visible_child_path(name) else { return Ok(None) };
        match self.mount.folder.stat(&path) {
            Ok(stat) => Ok(Some(Found { node: self.mount.node_at(path, stat.file_type()).into(), stat })),
            Err(Errno::ENOENT) => Ok(None),
            Err(errno) => Err(errno),
        }
    }

    pub(crate) fn parent(&self) -> Result<Option<(Node, Vec<u8>)>> {
        Ok(match path::split(&self.location().path) {
            (_, b"") => None,
            (parent, name) => {
                Some((self.mount.node_at(parent.to_vec(), FileType::Directory).into(), name.to_vec()))
            }
        })
    }

    pub(crate) fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        let Ok(path) = self.path() else { return Ok(Vec::new()) };
        self.mount.folder.read_dir(&path, after, limit, |_| true)
    }

    pub(crate) fn read_link(&self) -> Result<Vec<u8>> {
        let path = self.path()?;
        let stored = self.host().read_link(&path)?;
        Ok(if self.mount.is_volume() {
            stored
        } else {
            links::guest_target(&self.mount.guest_path, &path, stored)
        })
    }
}

/// Changing. The caller has checked that the mount is writable.
impl HostNode {
    fn changeable_child_path(&self, name: &[u8], makes_folder: bool) -> Result<Vec<u8>> {
        let path = path::join(&self.path()?, name);
        self.mount.folder.filter().check_change(&path, makes_folder)?;
        Ok(path)
    }

    pub(crate) fn set_mode(&self, mode: u32) -> Result<()> {
        self.mount.folder.note_mode(self.file_type, mode);
        match self.descriptor() {
            Some(descriptor) => fs::fchmod(descriptor, host_mode(mode)).or_errno(),
            None => self.host().set_mode(&self.path()?, mode),
        }
    }

    pub(crate) fn set_times(&self, atime: Timestamp, mtime: Timestamp) -> Result<()> {
        match self.descriptor() {
            Some(descriptor) => fs::futimens(descriptor, &host_times(atime, mtime)).or_errno(),
            None => self.host().set_times(&self.path()?, atime, mtime),
        }
    }

    pub(crate) fn open(&self, flags: OpenFlags) -> Result<FileBackend> {
        let writes = flags.intersects(OpenFlags::WRITE | OpenFlags::TRUNCATE);
        let access = match (flags.contains(OpenFlags::READ), writes) {
            (_, false) => OFlags::RDONLY,
            (false, true) => OFlags::WRONLY,
            (true, true) => OFlags::RDWR,
        };
        let path = self.path()?;
        let (descriptor, stat) = self.mount.folder.open(&path, access)?;
        if writes && stat.mode & (SET_UID | SET_GID) != 0 {
            // A host that runs as root would keep the bits on whatever the guest writes.
            fs::fchmod(&descriptor, host_mode(stat.mode)).or_errno()?;
        }
        let reserved = if writes { self.mount.growth.lock().reserve(&path) } else { 0 };
        let file = self.mount.file_at(path, descriptor, &stat, reserved);
        if flags.contains(OpenFlags::TRUNCATE) {
            file.set_len(0)?;
        }
        Ok(Backend::Host(file))
    }

    pub(crate) fn create_file(&self, name: &[u8], mode: u32) -> Result<FileBackend> {
        let path = self.changeable_child_path(name, false)?;
        let permit = self.mount.folder.quota().take_descriptor()?;
        let create = || self.host().create_file(&path, mode);
        let ((fd, stat), reserved) = self.mount.grow_and_reserve(&path, NAME_WEIGHT, create)?;
        Ok(Backend::Host(self.mount.file_at(path, Descriptor::new(fd, &stat, permit), &stat, reserved)))
    }

    pub(crate) fn create(&self, name: &[u8], new: New) -> Result<()> {
        let path = self.changeable_child_path(name, matches!(new, New::Dir { .. }))?;
        match new {
            New::Dir { mode } => {
                self.mount.folder.note_mode(FileType::Directory, mode);
                let cost = NAME_WEIGHT + weight(FileType::Directory, 0);
                self.mount.grow(&path, cost, || self.host().create_dir(&path, mode))
            }
            New::Symlink { target } if self.mount.is_volume() => self.store_link(&path, target),
            New::Symlink { target } => {
                let (_links, guest_path) = (self.host().lock_links(), &self.mount.guest_path);
                let direct = links::without_detours(self.host(), guest_path, target);
                let stored = links::host_target(guest_path, &path, direct.as_deref().unwrap_or(target));
                self.store_link(&path, &stored.ok_or(Errno::EPERM)?)
            }
            New::Fifo { .. } => Err(Errno::EPERM),
        }
    }

    fn store_link(&self, path: &[u8], stored: &[u8]) -> Result<()> {
        let cost = NAME_WEIGHT + weight(FileType::Symlink, 0);
        self.mount.grow(path, cost, || self.host().create_symlink(path, stored))
    }

    pub(crate) fn link(&self, name: &[u8], target: &Self) -> Result<()> {
        let (path, new_path) = (target.path()?, self.changeable_child_path(name, false)?);
        let stat = self.mount.folder.stat(&path)?;
        if stat.mode & (SET_UID | SET_GID) != 0 {
            // It would preserve a privileged program after its owner has replaced it.
            return Err(Errno::EPERM);
        }
        let _links = self.host().lock_links();
        if stat.file_type() == FileType::Symlink
            && !self.mount.is_volume()
            && let Some(stored) = links::target_elsewhere(self.host(), &path, &new_path)?
        {
            // What is stored depends on where the link is, so two names cannot share it.
            return self.store_link(&new_path, &stored);
        }
        self.mount.grow(&new_path, NAME_WEIGHT, || self.host().link(&path, &new_path))
    }

    pub(crate) fn remove(&self, name: &[u8], victim: &Found) -> Result<()> {
        let path = self.changeable_child_path(name, false)?;
        let holes = self.mount.uncharged_holes(&path, &victim.stat);
        self.host().remove(&path, victim.node.file_type())?;
        self.mount.note_removal(&path, &victim.stat, holes);
        Ok(())
    }

    pub(crate) fn rename(
        &self,
        name: &[u8],
        moved: &Found,
        new_dir: &Self,
        new_name: &[u8],
        replaced: Option<&Found>,
    ) -> Result<()> {
        let path = self.changeable_child_path(name, false)?;
        let new_path = new_dir.changeable_child_path(new_name, false)?;
        if moved.node.is_dir() && !self.mount.folder.filter().treats_alike(&path, &new_path) {
            // This makes `mv` copy what it can see instead.
            return Err(Errno::EXDEV);
        }
        self.mount.check_reach(&path, &new_path)?;
        let holes = replaced.map_or(0, |replaced| self.mount.uncharged_holes(&new_path, &replaced.stat));
        let _links = self.host().lock_links();
        if self.mount.is_volume() {
            self.host().rename(&path, &new_path)?;
        } else {
            links::rename(self.host(), moved.node.file_type(), &path, &new_path)?;
        }
        if let Some(replaced) = replaced {
            self.mount.note_removal(&new_path, &replaced.stat, holes);
        }
        self.mount.note_move(&path, &new_path);
        Ok(())
    }
}
