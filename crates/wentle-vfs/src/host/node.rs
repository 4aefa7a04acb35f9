//! The `ro` and `rw` mounts' side of a [`Node`]: a path that the mount keeps up to date.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{self, OFlags};
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};
use wentle_abi::{Credentials, Errno};

use super::dir::{convert, host_mode, host_times, stat_of};
use super::errno::HostResult;
use super::growth::{Identity, NAME_WEIGHT, weight};
use super::mount::Location;
use super::{Descriptor, Folder, HostDir, HostLocks, HostMount, links};
use crate::access::{SET_GID, SET_UID};
use crate::filesystem::{FileOps, NodeOps};
use crate::node::{Found, New};
use crate::quota::Quota;
use crate::{DirEntry, Node, Result, path};

pub(crate) struct HostNode {
    pub(crate) mount: Arc<HostMount>,
    pub(crate) file_type: FileType,
    pub(super) id: u64,
    pub(super) open: Option<Open>,
}

/// An open file, which needs no name.
pub(super) struct Open {
    pub(super) descriptor: Descriptor,
    pub(super) identity: Identity,
    /// Room that only writes through this descriptor may use. Locked after the mount's growth.
    pub(super) reserved: Mutex<u64>,
}

impl Drop for HostNode {
    fn drop(&mut self) {
        let location = self.mount.locations.lock().by_id.remove(&self.id);
        if self.file_type == FileType::Directory {
            self.mount.examined.lock().take_if(|(id, _)| *id == self.id);
        }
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
        Self(Arc::new(node))
    }
}

impl HostNode {
    fn location(&self) -> Location {
        self.mount.locations.lock().by_id[&self.id].clone()
    }

    fn path(&self) -> Result<Vec<u8>> {
        let location = self.location();
        if location.last_stat.is_some() { Err(Errno::ENOENT) } else { Ok(location.path) }
    }

    fn host(&self) -> &HostDir {
        self.mount.folder.dir()
    }

    pub(super) fn descriptor(&self) -> Option<&Descriptor> {
        self.open.as_ref().map(|open| &open.descriptor)
    }

    fn visible_child_path(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some(path::join(&self.path().ok()?, name)).filter(|path| !self.mount.folder.filter().conceals(path))
    }

    fn changeable_child_path(&self, name: &[u8], makes_folder: bool) -> Result<Vec<u8>> {
        let path = path::join(&self.path()?, name);
        self.mount.folder.filter().check_change(&path, makes_folder)?;
        Ok(path)
    }

    /// A descriptor of an open file that can take both kinds of lock, or else only those that the guest's can.
    fn open_to_lock(&self, open: &Open) -> Result<OwnedFd> {
        let allows_both = fs::fcntl_getfl(&open.descriptor).or_errno()?.contains(OFlags::RDWR);
        if !allows_both
            && let Ok((fd, stat)) = self.path().and_then(|path| self.host().open_file(&path, OFlags::RDWR))
            && (stat.dev, stat.ino) == open.identity
        {
            return Ok(fd);
        }
        open.descriptor.as_fd().try_clone_to_owned().or_errno()
    }

    fn create_at(&self, path: &[u8], new: New) -> Result<()> {
        match new {
            New::Dir { mode } => {
                self.mount.folder.note_mode(FileType::Directory, mode);
                let cost = NAME_WEIGHT + weight(FileType::Directory, 0);
                self.mount.grow(path, cost, || self.host().create_dir(path, mode))
            }
            New::Symlink { target } if self.mount.is_volume() => self.store_link(path, target),
            New::Symlink { target } => {
                let (_links, guest_path) = (self.host().lock_links(), &self.mount.guest_path);
                let direct = links::without_detours(self.host(), guest_path, target);
                let stored = links::host_target(guest_path, path, direct.as_deref().unwrap_or(target));
                self.store_link(path, &stored.or_else(|| links::disarm(target)).ok_or(Errno::EPERM)?)
            }
            New::Socket { mode } => {
                let cost = NAME_WEIGHT + weight(FileType::Socket, 0);
                self.mount.grow(path, cost, || self.host().create_socket(path, mode))
            }
            New::Fifo { .. } => Err(Errno::EPERM),
        }
    }

    fn link_at(&self, path: &[u8], file_type: FileType, new_path: &[u8]) -> Result<()> {
        let _links = self.host().lock_links();
        if file_type == FileType::Symlink
            && !self.mount.is_volume()
            && let Some(stored) = links::target_elsewhere(self.host(), path, new_path)?
        {
            // What is stored depends on where the link is, so two names cannot share it.
            return self.store_link(new_path, &stored);
        }
        self.mount.grow(new_path, NAME_WEIGHT, || self.host().link(path, new_path))
    }

    fn store_link(&self, path: &[u8], stored: &[u8]) -> Result<()> {
        let cost = NAME_WEIGHT + weight(FileType::Symlink, 0);
        self.mount.grow(path, cost, || self.host().create_symlink(path, stored))
    }
}

impl NodeOps for HostNode {
    fn file_type(&self) -> FileType {
        self.file_type
    }

    fn mount_id(&self) -> *const () {
        Arc::as_ptr(&self.mount).cast()
    }

    fn stat(&self) -> Result<Stat> {
        let Location { path, last_stat } = self.location();
        match (self.descriptor(), last_stat) {
            (Some(descriptor), Some(last)) => Ok(descriptor.stat()?.owned_by(last.owner())),
            (Some(descriptor), None) => Ok(descriptor.stat()?.owned_by(self.mount.owner_of(&path))),
            (None, Some(last)) => Ok(*last),
            (None, None) => self.mount.stat(&path),
        }
    }

    fn is_same_dir(&self, other: &Node) -> bool {
        let Ok(other) = other.downcast::<Self>() else { return false };
        let locations = &self.mount.locations.lock().by_id;
        let (this, other) = (&locations[&self.id], &locations[&other.id]);
        this.path == other.path && this.last_stat == other.last_stat
    }

    fn is_within(&self, ancestor: &Node) -> bool {
        let Ok(ancestor) = ancestor.downcast::<Self>() else { return false };
        matches!((self.path(), ancestor.path()), (Ok(path), Ok(ancestor)) if path::is_within(&path, &ancestor))
    }

    fn child(&self, name: &[u8]) -> Result<Option<Found>> {
        let Some(path) = self.visible_child_path(name) else { return Ok(None) };
        match self.mount.stat(&path) {
            Ok(stat) => Ok(Some(Found { node: self.mount.node_at(path, stat.file_type()).into(), stat })),
            Err(Errno::ENOENT) => Ok(None),
            Err(errno) => Err(errno),
        }
    }

    fn parent(&self) -> Result<Option<(Node, Vec<u8>)>> {
        Ok(match path::split(&self.location().path) {
            (_, b"") => None,
            (parent, name) => {
                Some((self.mount.node_at(parent.to_vec(), FileType::Directory).into(), name.to_vec()))
            }
        })
    }

    fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        let Ok(path) = self.path() else { return Ok(Vec::new()) };
        self.mount.folder.read_dir(&path, after, limit, |_| true)
    }

    fn read_link(&self) -> Result<Vec<u8>> {
        let path = self.path()?;
        let stored = self.host().read_link(&path)?;
        Ok(if self.mount.is_volume() {
            stored
        } else {
            links::guest_target(&self.mount.guest_path, &path, stored)
        })
    }

    fn open(self: Arc<Self>, flags: OpenFlags) -> Result<Box<dyn FileOps>> {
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
        Ok(Box::new(file))
    }

    fn fork(&self, quota: &Arc<Quota>) -> Node {
        self.mount.fork(quota).root()
    }

    fn twin_under(&self, root: &Node) -> Option<Node> {
        Some(root.downcast::<Self>().ok()?.mount.node_in(self.location(), self.file_type).into())
    }

    fn is_writable(&self) -> bool {
        self.mount.writable
    }

    fn set_mode(&self, mode: u32) -> Result<()> {
        self.mount.folder.note_mode(self.file_type, mode);
        match self.descriptor() {
            Some(descriptor) => fs::fchmod(descriptor, host_mode(mode)).or_errno(),
            None => self.host().set_mode(&self.path()?, mode),
        }
    }

    fn set_owner(&self, owner: Credentials) -> Result<()> {
        self.mount.make_for(owner, &self.path()?, || Ok(()))
    }

    fn set_times(&self, atime: Timestamp, mtime: Timestamp) -> Result<()> {
        match self.descriptor() {
            Some(descriptor) => fs::futimens(descriptor, &host_times(atime, mtime)).or_errno(),
            None => self.host().set_times(&self.path()?, atime, mtime),
        }
    }

    fn create_file(&self, name: &[u8], mode: u32, owner: Credentials) -> Result<Box<dyn FileOps>> {
        let path = self.changeable_child_path(name, false)?;
        let permit = self.mount.folder.quota().take_descriptor()?;
        let create = || self.host().create_file(&path, mode);
        let ((fd, stat), reserved) =
            self.mount.make_for(owner, &path, || self.mount.grow_and_reserve(&path, NAME_WEIGHT, create))?;
        Ok(Box::new(self.mount.file_at(path, Descriptor::new(fd, &stat, permit), &stat, reserved)))
    }

    fn create(&self, name: &[u8], new: New, owner: Credentials) -> Result<()> {
        let path = self.changeable_child_path(name, matches!(new, New::Dir { .. }))?;
        self.mount.make_for(owner, &path, || self.create_at(&path, new))
    }

    fn link(&self, name: &[u8], target: &Node) -> Result<()> {
        let target = target.downcast::<Self>()?;
        let (path, new_path) = (target.path()?, self.changeable_child_path(name, false)?);
        let stat = self.mount.stat(&path)?;
        if stat.mode & (SET_UID | SET_GID) != 0 {
            // It would preserve a privileged program after its owner has replaced it.
            return Err(Errno::EPERM);
        }
        self.mount.make_for(stat.owner(), &new_path, || self.link_at(&path, stat.file_type(), &new_path))
    }

    fn remove(&self, name: &[u8], victim: &Found) -> Result<()> {
        let path = self.changeable_child_path(name, false)?;
        let holes = self.mount.uncharged_holes(&path, &victim.stat);
        self.host().remove(&path, victim.node.file_type())?;
        self.mount.note_removal(&path, &victim.stat, holes);
        Ok(())
    }

    fn rename(
        &self,
        (name, moved): (&[u8], &Found),
        new_dir: &Node,
        (new_name, replaced): (&[u8], Option<&Found>),
    ) -> Result<()> {
        let new_dir = new_dir.downcast::<Self>()?;
        let path = self.changeable_child_path(name, false)?;
        let new_path = new_dir.changeable_child_path(new_name, false)?;
        if moved.node.is_dir() && !self.mount.folder.filter().treats_alike(&path, &new_path) {
            // This makes `mv` copy what it can see instead.
            return Err(Errno::EXDEV);
        }
        self.mount.check_reach(&path, &new_path)?;
        self.mount.owners.lock().check_room_to_move(&path, &new_path)?;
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

    fn sync(&self) -> Result<()> {
        self.host().sync_dir(&self.path()?)
    }

    fn host_locks(&self) -> Result<Option<HostLocks>> {
        let permit = self.mount.folder.quota().take_descriptor().or(Err(Errno::ENOLCK))?;
        let fd = match (&self.open, self.path()) {
            (Some(open), _) => self.open_to_lock(open)?,
            (None, Ok(path)) => self.host().open_dir(&path)?,
            (None, Err(_)) => return Ok(None),
        };
        let stat = stat_of(&fd)?;
        Ok(Some(HostLocks(Descriptor::new(fd, &stat, permit))))
    }

    fn folder(&self) -> Option<&Arc<Folder>> {
        Some(&self.mount.folder)
    }

    fn is_checked_by_host(&self) -> bool {
        self.mount.folder.is_all_searchable() && self.mount.has_one_owner()
    }

    fn presumed_child(&self, name: &[u8]) -> Option<Node> {
        Some(self.mount.node_at(self.visible_child_path(name)?, FileType::Directory).into())
    }

    fn stat_entry(&self, name: &[u8]) -> Option<Stat> {
        let path = self.visible_child_path(name).filter(|_| self.is_checked_by_host())?;
        // Taken out meanwhile, so that a slow host holds up no other process.
        let known = self.mount.examined.lock().take().filter(|(id, _)| *id == self.id);
        let folder =
            known.map(|(_, fd)| fd).or_else(|| self.host().open_to_search(path::split(&path).0).ok())?;
        let stat = fs::statat(&folder, name, fs::AtFlags::SYMLINK_NOFOLLOW).ok().map(convert);
        *self.mount.examined.lock() = Some((self.id, folder));
        stat.map(|stat| stat.owned_by(self.mount.owner_of(&path)))
    }

    fn listed_file(&self, name: &[u8]) -> Option<Node> {
        let is_listed =
            |path: &Vec<u8>| self.mount.has_one_owner() && self.mount.folder.has_just_listed_file(path);
        let path = self.visible_child_path(name).filter(is_listed)?;
        Some(self.mount.node_at(path, FileType::Regular).into())
    }
}
