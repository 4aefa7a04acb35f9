//! Inodes and directories, and what each costs.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::sync::Arc;

use wentle_abi::fs::{FileType, Stat, Timestamp};
use wentle_abi::{Credentials, Errno};

use super::heap::Footprint;
use super::packed::Packs;
use super::{Bytes, Contents, Ledger, Map, Record, State, Version};
use crate::{Device, Result, Xattrs};

pub(crate) const ROOT_INO: u64 = 1;

// Each cost covers a map's node and entry, a shared slice's header and the allocator's headers.
// A test holds them against what is really allocated.
const INODE_COST: u64 = 320;
const ENTRY_COST: u64 = 176;

/// With a short name.
pub(crate) const COST_OF_EMPTY_FILE: u64 = INODE_COST + ENTRY_COST + 16;

/// Set in the numbers of host files, which keeps them apart from those counted up from [`ROOT_INO`].
const HOST_INO_BIT: u64 = 1 << 62;

/// Whether a view's file was found on the host, wherever it is now. A snapshot does not keep this.
pub(crate) fn is_from_host(ino: u64) -> bool {
    ino & HOST_INO_BIT != 0
}

/// Inodes by number, in a wide trie whose clones share structure. Every step of every path looks here.
pub(crate) type Inodes = rpds::HashTrieMapSync<u64, Inode, BuildHasherDefault<InoHasher>>;

/// Inode numbers need no hashing: they are counted up, or are already keyed hashes.
#[derive(Default)]
pub(crate) struct InoHasher(u64);

impl Hasher for InoHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| hash << 8 | u64::from(*byte));
    }

    fn write_u64(&mut self, ino: u64) {
        self.0 = ino;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) inodes: Inodes,
    pub(crate) ledger: Ledger,
    /// Goes up with every change to a file that has a name, or to a record.
    pub(crate) revision: u64,
    pub(super) next_ino: u64,
    /// The host paths whose inode numbers are not their hashes.
    pub(super) numbers: Map<Bytes, u64>,
    pub(super) packs: Arc<Packs>,
    host_ino_key: RandomState,
}

#[derive(Clone)]
pub(crate) struct Inode {
    /// Without the type bits.
    pub(crate) mode: u32,
    pub(crate) owner: Credentials,
    /// How many names it has, not counting `.` and `..`.
    pub(crate) nlink: u32,
    pub(crate) atime: Timestamp,
    pub(crate) mtime: Timestamp,
    pub(crate) ctime: Timestamp,
    pub(crate) body: Body,
    pub(crate) xattrs: Xattrs,
    pub(crate) _footprint: Footprint,
}

#[derive(Clone)]
pub(crate) enum Body {
    Dir(Dir),
    File(Contents),
    /// A host file that the sandbox has removed, and may still have open.
    HostFile {
        path: Bytes,
        version: Version,
    },
    Symlink(Bytes),
    Fifo,
    Socket,
    Device(Device),
    /// An adopted device, FIFO or socket, which can never be opened.
    HostSpecial(FileType),
}

#[derive(Clone, Default)]
pub(crate) struct Dir {
    /// The directory that holds this one, and its name there.
    pub(crate) parent: Option<(u64, Bytes)>,
    pub(crate) entries: Map<Bytes, Entry>,
    /// The host folder whose entries show through wherever `entries` is silent.
    pub(crate) host_path: Option<Bytes>,
    pub(crate) subdirs: u32,
    pub(crate) lists_descriptors: bool,
    /// Whether it was made only to lead to a mount.
    pub(crate) is_for_mount: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    /// A name that the host does not have.
    Own(u64),
    /// A name that covers one of the host's.
    Covering(u64),
    /// One of the host's names, removed.
    Whiteout,
}

impl Entry {
    pub(crate) fn ino(self) -> Option<u64> {
        match self {
            Self::Own(ino) | Self::Covering(ino) => Some(ino),
            Self::Whiteout => None,
        }
    }

    pub(super) fn cost(name: &[u8]) -> u64 {
        ENTRY_COST + name.len() as u64
    }
}

impl Inode {
    pub(crate) fn new(body: Body, mode: u32, owner: Credentials, now: Timestamp) -> Self {
        let target = if let Body::Symlink(target) = &body { target.len() } else { 0 };
        let _footprint = Footprint((INODE_COST + ENTRY_COST) as u32 + target as u32);
        Self {
            mode,
            owner,
            nlink: 0,
            atime: now,
            mtime: now,
            ctime: now,
            body,
            xattrs: Xattrs::default(),
            _footprint,
        }
    }

    pub(crate) fn file_type(&self) -> FileType {
        match self.body {
            Body::Dir(_) => FileType::Directory,
            Body::File(_) | Body::HostFile { .. } => FileType::Regular,
            Body::Symlink(_) => FileType::Symlink,
            Body::Fifo => FileType::Fifo,
            Body::Socket => FileType::Socket,
            Body::Device(_) => FileType::CharDevice,
            Body::HostSpecial(file_type) => file_type,
        }
    }

    pub(crate) fn as_dir(&self) -> Option<&Dir> {
        if let Body::Dir(dir) = &self.body { Some(dir) } else { None }
    }

    pub(super) fn mark_modified(&mut self, now: Timestamp) {
        (self.mtime, self.ctime) = (now, now);
    }

    /// The cost of the inode alone. Contents, entries and extended attributes are charged as they are added.
    pub(super) fn own_cost(&self) -> u64 {
        match &self.body {
            Body::Symlink(text) | Body::Dir(Dir { host_path: Some(text), .. }) => {
                INODE_COST + text.len() as u64
            }
            _ => INODE_COST,
        }
    }

    pub(super) fn total_cost(&self) -> u64 {
        self.own_cost()
            + self.xattrs.cost()
            + match &self.body {
                Body::File(contents) => contents.cost(),
                Body::Dir(dir) => dir.entries.keys().map(|name| Entry::cost(name)).sum(),
                _ => 0,
            }
    }

    pub(crate) fn stat(&self, dev: u64, ino: u64) -> Stat {
        let (size, blocks, rdev) = match &self.body {
            Body::Dir(_) => (4096, 8, 0),
            Body::File(contents) => (contents.len(), contents.blocks(), 0),
            Body::HostFile { version, .. } => (version.len, version.len.div_ceil(4096) * 8, 0),
            Body::Symlink(target) => (target.len() as u64, 0, 0),
            Body::Device(device) => (0, 0, device.number()),
            Body::Fifo | Body::Socket | Body::HostSpecial(_) => (0, 0, 0),
        };
        let nlink = match &self.body {
            // A merged directory keeps its one link, which says, as on overlayfs, that nobody counted.
            Body::Dir(dir) if self.nlink > 0 && dir.host_path.is_none() => dir.subdirs + 2,
            _ => self.nlink,
        };
        let Self { owner: Credentials { uid, gid }, atime, mtime, ctime, .. } = *self;
        let mode = self.file_type() as u32 | self.mode;
        Stat { dev, ino, rdev, size, blocks, mode, nlink, uid, gid, atime, mtime, ctime }
    }
}

impl Table {
    pub(crate) fn with_root(root: Inode) -> Self {
        let mut inodes = Inodes::new_with_hasher_and_ptr_kind(BuildHasherDefault::new());
        inodes.insert_mut(ROOT_INO, Inode { nlink: 1, ..root });
        Self {
            inodes,
            ledger: Ledger::new(),
            revision: 0,
            next_ino: ROOT_INO + 1,
            numbers: Map::default(),
            packs: Arc::default(),
            host_ino_key: RandomState::new(),
        }
    }

    /// A view with no changes. `top` is a merged directory.
    pub(crate) fn view(top: Inode) -> Self {
        let record = Record { base: State::of(&top), ..Record::default() };
        let mut table = Self::with_root(top);
        table.ledger.records.insert_mut(Bytes::default(), record);
        table
    }

    pub(crate) fn inode(&self, ino: u64) -> Result<&Inode> {
        self.inodes.get(&ino).ok_or(Errno::ENOENT)
    }

    pub(crate) fn inode_mut(&mut self, ino: u64) -> Result<&mut Inode> {
        let inode = self.inodes.get_mut(&ino).ok_or(Errno::ENOENT)?;
        self.revision += u64::from(inode.nlink > 0);
        Ok(inode)
    }

    pub(super) fn dir_mut(&mut self, ino: u64) -> Result<&mut Dir> {
        if let Body::Dir(dir) = &mut self.inode_mut(ino)?.body { Ok(dir) } else { Err(Errno::ENOTDIR) }
    }

    pub(crate) fn dir(&self, ino: u64) -> Option<&Dir> {
        self.inodes.get(&ino)?.as_dir()
    }

    pub(crate) fn child(&self, dir: u64, name: &[u8]) -> Option<u64> {
        self.get(dir)?.child(name)
    }

    /// The number of the host's file at `path`, adopted or not.
    pub(crate) fn host_ino(&self, path: &[u8]) -> u64 {
        match self.numbers.get(path) {
            Some(ino) => *ino,
            None if path.is_empty() => ROOT_INO,
            None => self.host_ino_key.hash_one(path) % HOST_INO_BIT + HOST_INO_BIT,
        }
    }

    /// The view's directory through which the host's folder at `path` shows, if it has adopted that.
    pub(crate) fn merged_dir(&self, path: &[u8]) -> Option<u64> {
        let ino = self.host_ino(path);
        let inode = self.inodes.get(&ino).filter(|inode| inode.nlink > 0)?;
        (inode.as_dir()?.host_path.as_deref() == Some(path)).then_some(ino)
    }
}
