//! The memory file system's side of a [`Node`].

use std::ops::Bound;
use std::sync::Arc;

use parking_lot::MutexGuard;
use rustix::fs::OFlags;
use wentle_abi::fs::{Access, FileType, OpenFlags, Stat, Timestamp};
use wentle_abi::{Credentials, Errno};

use super::adopt::Intent;
use super::packed::Stored;
use super::{Body, Bytes, Contents, Dir, Inode, Layer, MemoryFile, Table, Tree};
use crate::access::{self, SET_GID};
use crate::filesystem::{FileOps, NodeOps};
use crate::host::{Folder, rearm};
use crate::node::{Found, New};
use crate::quota::Quota;
use crate::{Device, DirEntry, Node, Result, Xattrs, clock, path};

pub(crate) struct MemoryNode {
    pub(crate) layer: Arc<Layer>,
    pub(crate) ino: u64,
    pub(crate) file_type: FileType,
    /// Where it was found on the host. That is what it means for as long as the table lacks it.
    pub(super) host_path: Option<Bytes>,
}

impl Drop for MemoryNode {
    fn drop(&mut self) {
        self.layer.tree.lock().unpin(self.ino);
    }
}

impl From<MemoryNode> for Node {
    fn from(node: MemoryNode) -> Self {
        Self(Arc::new(node))
    }
}

impl MemoryNode {
    fn with_inode<T>(&self, look: impl FnOnce(&Inode) -> Option<T>) -> Option<T> {
        look(self.layer.tree.lock().table.inodes.get(&self.ino)?)
    }

    fn host_folder(&self) -> Result<&Folder> {
        self.layer.folder.as_deref().ok_or(Errno::ENOENT)
    }

    fn host_path(&self) -> Result<&Bytes> {
        self.host_path.as_ref().ok_or(Errno::ENOENT)
    }

    pub(super) fn stat_in_table(&self) -> Option<Stat> {
        Some(self.layer.tree.lock().table.get(self.ino)?.stat(self.layer.dev))
    }

    /// The host folder whose entries show through this directory.
    fn shown_folder<'a>(&'a self, table: &'a Table) -> Option<&'a Bytes> {
        match table.inodes.get(&self.ino) {
            Some(inode) => {
                // It may have been adopted under other rules, as before a snapshot.
                let is_allowed =
                    |path: &&Bytes| self.host_folder().is_ok_and(|folder| !folder.conceals_way_to(path));
                inode.as_dir().filter(|_| inode.nlink > 0)?.host_path.as_ref().filter(is_allowed)
            }
            None => self.host_path.as_ref(),
        }
    }

    /// A handle to the host's entry `name`, taken for a directory, unless the table has the last word on it.
    fn host_child(&self, tree: &mut Tree, name: &[u8]) -> Option<Self> {
        if tree.table.dir(self.ino).is_some_and(|dir| dir.entries.contains_key(name)) {
            return None;
        }
        let path = path::join(self.shown_folder(&tree.table)?, name);
        if self.host_folder().ok()?.filter().conceals(&path) {
            return None;
        }
        let ino = tree.table.host_ino(&path);
        Some(self.layer.handle(tree, ino, FileType::Directory, Some(path.into())))
    }

    fn check_empty(&self) -> Result<()> {
        if self.file_type != FileType::Directory {
            return Ok(());
        }
        let table = self.layer.tree.lock().table.clone();
        let hides_files = match self.shown_folder(&table) {
            Some(shown) => self.host_folder()?.conceals_entries_of(shown)?,
            None => false,
        };
        if hides_files || !self.read_dir(None, 1)?.is_empty() { Err(Errno::ENOTEMPTY) } else { Ok(()) }
    }

    fn adopt(&self, tree: &mut Tree, intent: Intent) -> Result<()> {
        match tree.table.get(self.ino) {
            Some(Stored::Inode(..)) => Ok(()),
            Some(Stored::Packed(_)) => tree.unpack(self.ino),
            None => tree.adopt(self.host_folder()?, self.host_path()?, intent),
        }
    }

    fn adopted_to(&self, intent: Intent) -> Result<MutexGuard<'_, Tree>> {
        let mut tree = self.layer.tree.lock();
        self.adopt(&mut tree, intent)?;
        Ok(tree)
    }

    fn adopted(&self) -> Result<MutexGuard<'_, Tree>> {
        self.adopted_to(Intent::Change)
    }

    fn change(&self, change: impl FnOnce(&mut Inode, Timestamp)) -> Result<()> {
        let mut tree = self.adopted()?;
        let inode = tree.table.inode_mut(self.ino)?;
        inode.ctime = clock::now();
        change(inode, inode.ctime);
        Ok(())
    }

    /// Where on the host this file's bytes are, unless they are in memory.
    fn path_of_bytes(&self) -> Option<Bytes> {
        match self.layer.tree.lock().table.inodes.get(&self.ino).map(|inode| &inode.body) {
            Some(Body::HostFile { path, .. }) => Some(path.clone()),
            Some(_) => None,
            None => self.host_path.clone(),
        }
    }
}

/// Looking never adopts anything. Changing first adopts, or unpacks, what is to change.
impl NodeOps for MemoryNode {
    fn file_type(&self) -> FileType {
        self.file_type
    }

    fn mount_id(&self) -> *const () {
        Arc::as_ptr(&self.layer).cast()
    }

    fn stat(&self) -> Result<Stat> {
        match self.stat_in_table() {
            Some(stat) => Ok(stat),
            None => Ok(self.layer.relabel(self.host_folder()?.stat(self.host_path()?)?, self.ino)),
        }
    }

    fn is_same_dir(&self, other: &Node) -> bool {
        other.downcast::<Self>().is_ok_and(|other| self.ino == other.ino)
    }

    fn is_within(&self, ancestor: &Node) -> bool {
        let Ok(ancestor) = ancestor.downcast::<Self>() else { return false };
        let table = &self.layer.tree.lock().table;
        let mut ino = self.ino;
        let mut host_path = self.host_path.as_deref().unwrap_or_default();
        while ino != ancestor.ino {
            ino = match table.dir(ino) {
                Some(Dir { parent: Some((parent, _)), .. }) => {
                    host_path = b"";
                    *parent
                }
                None if !host_path.is_empty() => {
                    host_path = path::split(host_path).0;
                    table.host_ino(host_path)
                }
                _ => match table.packed(ino).and_then(|packed| table.place_of(packed)) {
                    Some((parent, _)) => parent,
                    None => return false,
                },
            };
        }
        true
    }

    fn child(&self, name: &[u8]) -> Result<Option<Found>> {
        let mut tree = self.layer.tree.lock();
        if let Some(ino) = tree.table.child(self.ino, name) {
            let stat = tree.table.get(ino).ok_or(Errno::ENOENT)?.stat(self.layer.dev);
            let node = self.layer.handle(&mut tree, ino, stat.file_type(), None).into();
            return Ok(Some(Found { node, stat }));
        }
        let Some(mut child) = self.host_child(&mut tree, name) else { return Ok(None) };
        let is_adopted = tree.table.inodes.contains_key(&self.ino);
        drop(tree);
        match child.stat() {
            Ok(stat) => {
                child.file_type = stat.file_type();
                Ok(Some(Found { node: child.into(), stat }))
            }
            Err(Errno::ENOENT) => Ok(None),
            // An adopted directory lives on, whatever the host has put in its place.
            Err(Errno::ENOTDIR | Errno::ELOOP) if is_adopted => Ok(None),
            Err(errno) => Err(errno),
        }
    }

    fn parent(&self) -> Result<Option<(Node, Vec<u8>)>> {
        let mut tree = self.layer.tree.lock();
        let (ino, name, host_path) = match tree.table.dir(self.ino) {
            Some(Dir { parent: None, .. }) => return Ok(None),
            Some(Dir { parent: Some((ino, name)), .. }) => (*ino, name.to_vec(), None),
            None => match tree.table.packed(self.ino).and_then(|packed| tree.table.place_of(packed)) {
                Some((ino, name)) => (ino, name.to_vec(), None),
                None => {
                    let (parent, name) = path::split(self.host_path()?);
                    (tree.table.host_ino(parent), name.to_vec(), Some(parent.into()))
                }
            },
        };
        Ok(Some((self.layer.handle(&mut tree, ino, FileType::Directory, host_path).into(), name)))
    }

    fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        // A copy of the table holds still while the host is read, with no lock.
        let table = self.layer.tree.lock().table.clone();
        if let Some(packed) = table.packed(self.ino) {
            return Ok(packed.read_dir(after, limit));
        }
        let own = table.dir(self.ino).map(|dir| &dir.entries);
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        let mut entries = Vec::new();
        let mut bound = Bound::Unbounded;
        let last_on_host;

        if let Some(shown) = self.shown_folder(&table) {
            let is_uncovered = |name: &[u8]| own.is_none_or(|own| !own.contains_key(name));
            entries = match self.host_folder()?.read_dir(shown, after, limit, is_uncovered) {
                Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) if own.is_some() => Vec::new(),
                entries => entries?,
            };
            for entry in &mut entries {
                entry.ino = table.host_ino(&path::join(shown, &entry.name));
            }
            if let Some(last) = entries.last().filter(|_| entries.len() == limit) {
                last_on_host = last.name.clone();
                bound = Bound::Excluded(last_on_host.as_slice());
            }
        }
        let in_table = own.into_iter().flat_map(|own| own.range::<[u8], _>((start, bound)));
        let described = in_table.filter_map(|(name, entry)| {
            let ino = entry.ino()?;
            Some(DirEntry { name: name.to_vec(), ino, file_type: table.get(ino)?.file_type() })
        });
        entries.extend(described.take(limit));
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.truncate(limit);
        Ok(entries)
    }

    fn read_link(&self) -> Result<Vec<u8>> {
        let in_table = match self.layer.tree.lock().table.get(self.ino) {
            Some(Stored::Inode(_, Inode { body: Body::Symlink(target), .. })) => Some(target.to_vec()),
            Some(Stored::Packed(packed)) => Some(packed.contents().to_vec()),
            _ => None,
        };
        let Some(folder) = &self.layer.folder else { return in_table.ok_or(Errno::ENOENT) };
        // The folder may once have been an `rw` mount.
        in_table.map_or_else(|| folder.dir().read_link(self.host_path()?), Ok).map(rearm)
    }

    fn open(self: Arc<Self>, flags: OpenFlags) -> Result<Box<dyn FileOps>> {
        let truncates = flags.contains(OpenFlags::TRUNCATE);
        let writes = truncates || flags.contains(OpenFlags::WRITE);
        let mut on_host = None;
        if let Some(folder) = &self.layer.folder {
            if writes {
                let intent = if truncates { Intent::Replace } else { Intent::Change };
                self.adopted_to(intent)?.copy_up(folder, self.ino, !truncates)?;
            } else if let Some(path) = self.path_of_bytes() {
                let (file, stat) = folder.open(&path, OFlags::RDONLY)?;
                self.layer.tree.lock().note_read(&path, &stat);
                on_host = Some(file);
            }
        } else if writes {
            self.layer.tree.lock().unpack(self.ino)?;
        }
        let file = MemoryFile::new(self, on_host);
        if truncates {
            file.set_len(0)?;
        }
        Ok(Box::new(file))
    }

    fn fork(&self, quota: &Arc<Quota>) -> Node {
        self.layer.fork(quota).root()
    }

    fn twin_under(&self, root: &Node) -> Option<Node> {
        let layer = &root.downcast::<Self>().ok()?.layer;
        Some(layer.handle(&mut layer.tree.lock(), self.ino, self.file_type, self.host_path.clone()).into())
    }

    fn is_writable(&self) -> bool {
        true
    }

    fn set_mode(&self, mode: u32) -> Result<()> {
        // Adopting would copy the file.
        if self.stat_in_table().is_none() && self.stat()?.permissions() == mode {
            return Ok(());
        }
        self.change(|inode, _| inode.mode = mode)
    }

    fn set_owner(&self, owner: Credentials) -> Result<()> {
        self.change(|inode, _| inode.owner = owner)
    }

    fn set_times(&self, atime: Timestamp, mtime: Timestamp) -> Result<()> {
        self.change(|inode, now| {
            for (field, time) in [(&mut inode.atime, atime), (&mut inode.mtime, mtime)] {
                match time {
                    Timestamp::OMIT => {}
                    Timestamp::NOW => *field = now,
                    time => *field = time,
                }
            }
        })
    }

    fn create_file(&self, name: &[u8], mode: u32, owner: Credentials) -> Result<Box<dyn FileOps>> {
        let mut tree = self.adopted()?;
        let inode = Inode::new(Body::File(Contents::default()), mode, owner, clock::now());
        let ino = tree.create(self.ino, name, inode)?;
        let node = self.layer.handle(&mut tree, ino, FileType::Regular, None);
        Ok(Box::new(MemoryFile::new(Arc::new(node), None)))
    }

    fn create(&self, name: &[u8], new: New, owner: Credentials) -> Result<()> {
        let mut tree = self.adopted()?;
        let inherited = tree.table.inode(self.ino)?.mode & SET_GID;
        let (body, mode) = match new {
            New::Dir { mode } => (Body::Dir(Dir::default()), mode | inherited),
            New::Fifo { mode } => (Body::Fifo, mode),
            New::Socket { mode } => (Body::Socket, mode),
            New::Symlink { target } => (Body::Symlink(target.into()), 0o777),
        };
        tree.create(self.ino, name, Inode::new(body, mode, owner, clock::now())).map(drop)
    }

    fn create_mount_point(&self, name: &[u8]) -> Result<()> {
        let mut tree = self.adopted()?;
        let (dir, owner) = (Dir { is_for_mount: true, ..Dir::default() }, tree.table.inode(self.ino)?.owner);
        tree.create(self.ino, name, Inode::new(Body::Dir(dir), 0o755, owner, clock::now())).map(drop)
    }

    fn link(&self, name: &[u8], target: &Node) -> Result<()> {
        let target = target.downcast::<Self>()?;
        drop(target.adopted()?);
        self.adopted()?.link(self.ino, name, target.ino, clock::now())
    }

    fn remove(&self, name: &[u8], victim: &Found) -> Result<()> {
        removable(victim)?.adopted_to(Intent::Remove)?.detach(self.ino, name, clock::now());
        Ok(())
    }

    fn rename(
        &self,
        (name, moved): (&[u8], &Found),
        new_dir: &Node,
        (new_name, replaced): (&[u8], Option<&Found>),
    ) -> Result<()> {
        let new_dir = new_dir.downcast::<Self>()?;
        let replaced = replaced.map(removable).transpose()?;
        let moved = moved.node.downcast::<MemoryNode>()?;
        let rename = |tree: &mut Tree| tree.rename((self.ino, name), (new_dir.ino, new_name), clock::now());
        let mut tree = self.layer.tree.lock();
        let Some(folder) = &self.layer.folder else {
            [new_dir, moved].into_iter().chain(replaced).try_for_each(|node| tree.unpack(node.ino))?;
            return rename(&mut tree);
        };
        tree.all_or_nothing(|tree| {
            new_dir.adopt(tree, Intent::Change)?;
            moved.adopt(tree, Intent::Change)?;
            tree.adopt_below(folder, moved.ino)?;
            replaced.map_or(Ok(()), |replaced| replaced.adopt(tree, Intent::Replace))?;
            rename(tree)
        })
    }

    fn xattrs(&self) -> Xattrs {
        self.with_inode(|inode| Some(inode.xattrs.clone())).unwrap_or_default()
    }

    fn change_xattrs(&self, change: &dyn Fn(&mut Xattrs) -> Result<()>) -> Result<()> {
        // No patch could carry them, so a view would lose them.
        if self.layer.folder.is_some() {
            return Err(Errno::ENOTSUP);
        }
        let mut tree = self.adopted()?;
        let mut xattrs = tree.table.inode(self.ino)?.xattrs.clone();
        change(&mut xattrs)?;
        tree.set_xattrs(self.ino, xattrs, clock::now())
    }

    fn device(&self) -> Option<Device> {
        self.with_inode(|inode| if let Body::Device(device) = inode.body { Some(device) } else { None })
    }

    fn is_own_fifo(&self) -> bool {
        self.with_inode(|inode| Some(matches!(inode.body, Body::Fifo))) == Some(true)
    }

    fn descriptors_of(&self) -> Option<u32> {
        self.with_inode(|inode| inode.as_dir()?.lists_descriptors.then_some(0))
    }

    fn folder(&self) -> Option<&Arc<Folder>> {
        self.layer.folder.as_ref()
    }

    fn is_checked_by_host(&self) -> bool {
        self.host_path.is_some()
            && self.host_folder().is_ok_and(Folder::is_all_searchable)
            && self.stat_in_table().is_none()
    }

    fn presumed_child(&self, name: &[u8]) -> Option<Node> {
        self.layer.folder.as_ref()?;
        self.host_child(&mut self.layer.tree.lock(), name).map(Node::from)
    }

    fn listed_file(&self, name: &[u8]) -> Option<Node> {
        let folder = self.layer.folder.as_ref()?;
        let mut child = self.host_child(&mut self.layer.tree.lock(), name)?;
        child.file_type = FileType::Regular;
        folder.has_just_listed_file(child.host_path.as_ref()?).then(|| child.into())
    }

    fn descend<'p>(&self, user: Credentials, path: &'p [u8]) -> Option<(Found, &'p [u8])> {
        let inner_len =
            path[..path.iter().rposition(|byte| *byte != b'/')?].iter().rposition(|byte| *byte == b'/')?;
        let mut tree = self.layer.tree.lock();
        let (mut dir, mut rest) = (tree.table.get(self.ino)?, path);
        for name in path[..inner_len].split(|byte| *byte == b'/') {
            if !name.is_empty() {
                let next = access::check(user, &dir.stat(self.layer.dev), Access::EXECUTE)
                    .ok()
                    .and_then(|()| tree.table.get(dir.child(name)?))
                    .filter(|child| child.file_type() == FileType::Directory);
                let Some(next) = next else { break };
                dir = next;
            }
            rest = &rest[name.len() + 1..];
        }
        let stat = dir.stat(self.layer.dev);
        let node = self.layer.handle(&mut tree, stat.ino, FileType::Directory, None).into();
        Some((Found { node, stat }, rest))
    }
}

fn removable(victim: &Found) -> Result<&MemoryNode> {
    let victim = victim.node.downcast::<MemoryNode>()?;
    victim.check_empty().map(|()| victim)
}
