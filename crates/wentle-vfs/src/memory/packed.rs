//! The files that an image has in packs.
//!
//! A packed file has a number, but no inode in the table: it is read from its pack. It is *unpacked*, with the
//! directories above it, when it is first changed. An unpacked directory has entries for all that it held, and those
//! stay packed. So nothing that changes the table needs to know of packs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use wentle_abi::fs::{FileType, Stat, Timestamp};
use wentle_abi::{Credentials, Errno};
use wentle_pack::{Kind, Pack};

use super::table::Entry;
use super::{Body, Contents, Dir, Inode, ROOT_INO, Table, Tree};
use crate::quota::Account;
use crate::{DirEntry, Result};

/// A packed file's number has its index below this bit, and from there up its pack's place, counted from 1.
const PACK_SHIFT: u32 = 40;

const MODIFIED: Timestamp = Timestamp { seconds: wentle_pack::MODIFIED, nanos: 0 };

#[derive(Clone, Default)]
pub(crate) struct Packs {
    packs: Vec<Pack<'static>>,
    /// For each packed directory that was laid over one of the image's, that one.
    merged: BTreeMap<u64, u64>,
}

/// A file in a pack.
#[derive(Clone, Copy)]
pub(crate) struct Packed {
    ino: u64,
    entry: wentle_pack::Entry<'static>,
}

impl Packed {
    fn relative(self, entry: wentle_pack::Entry<'static>) -> Self {
        Self { ino: self.ino >> PACK_SHIFT << PACK_SHIFT | u64::from(entry.index()), entry }
    }

    fn children_after(self, name: &[u8]) -> impl Iterator<Item = Self> {
        self.entry.children_after(name).map(move |child| self.relative(child))
    }

    fn type_and_mode(self) -> (FileType, u32) {
        match self.entry.kind() {
            Kind::Dir => (FileType::Directory, 0o755),
            Kind::File => (FileType::Regular, 0o644),
            Kind::Executable => (FileType::Regular, 0o755),
            Kind::Symlink => (FileType::Symlink, 0o777),
        }
    }

    /// Even a directory has one link, which says that nobody counted.
    fn stat(self, dev: u64) -> Stat {
        let (file_type, mode) = self.type_and_mode();
        let size = if file_type == FileType::Directory { 4096 } else { self.contents().len() as u64 };
        let blocks = if file_type == FileType::Symlink { 0 } else { size.div_ceil(4096) * 8 };
        let (ino, mode, Credentials { uid, gid }) = (self.ino, file_type as u32 | mode, Credentials::ROOT);
        let [atime, mtime, ctime] = [MODIFIED; 3];
        Stat { dev, ino, rdev: 0, size, blocks, mode, nlink: 1, uid, gid, atime, mtime, ctime }
    }

    /// A file's bytes, or a link's target.
    pub(super) fn contents(self) -> &'static [u8] {
        self.entry.contents()
    }

    pub(super) fn read_dir(self, after: Option<&[u8]>, limit: usize) -> Vec<DirEntry> {
        let describe = |child: Self| DirEntry {
            name: child.entry.name().to_vec(),
            ino: child.ino,
            file_type: child.type_and_mode().0,
        };
        self.children_after(after.unwrap_or_default()).take(limit).map(describe).collect()
    }
}

/// A file that a table knows, with its number.
#[derive(Clone, Copy)]
pub(crate) enum Stored<'t> {
    Inode(u64, &'t Inode),
    Packed(Packed),
}

impl Stored<'_> {
    pub(super) fn file_type(self) -> FileType {
        match self {
            Self::Inode(_, inode) => inode.file_type(),
            Self::Packed(packed) => packed.type_and_mode().0,
        }
    }

    pub(super) fn stat(self, dev: u64) -> Stat {
        match self {
            Self::Inode(ino, inode) => inode.stat(dev, ino),
            Self::Packed(packed) => packed.stat(dev),
        }
    }

    pub(super) fn child(self, name: &[u8]) -> Option<u64> {
        match self {
            Self::Inode(_, inode) => inode.as_dir()?.entries.get(name)?.ino(),
            Self::Packed(packed) => Some(packed.relative(packed.entry.child(name)?).ino),
        }
    }
}

impl Table {
    pub(crate) fn get(&self, ino: u64) -> Option<Stored<'_>> {
        if let Some(inode) = self.inodes.get(&ino) {
            return Some(Stored::Inode(ino, inode));
        }
        let pack = self.packs.packs.get(((ino >> PACK_SHIFT) as usize).checked_sub(1)?)?;
        Some(Stored::Packed(Packed { ino, entry: pack.entry(ino as u32) }))
    }

    /// The file with this number, if it is still in its pack.
    pub(crate) fn packed(&self, ino: u64) -> Option<Packed> {
        if let Stored::Packed(packed) = self.get(ino)? { Some(packed) } else { None }
    }

    /// The directory that holds a packed file, and its name there.
    pub(super) fn place_of(&self, packed: Packed) -> Option<(u64, &'static [u8])> {
        let parent = packed.relative(packed.entry.parent()?).ino;
        Some((self.packs.merged.get(&parent).copied().unwrap_or(parent), packed.entry.name()))
    }

    /// The inode with this number, or what unpacking it would give.
    pub(crate) fn load(&self, ino: u64) -> Result<Cow<'_, Inode>> {
        match self.get(ino).ok_or(Errno::ENOENT)? {
            Stored::Inode(_, inode) => Ok(Cow::Borrowed(inode)),
            Stored::Packed(packed) => self.inode_for(packed).map(Cow::Owned),
        }
    }

    fn inode_for(&self, packed: Packed) -> Result<Inode> {
        let body = match packed.entry.kind() {
            Kind::Dir => {
                let parent = self.place_of(packed).map(|(parent, name)| (parent, name.into()));
                let mut dir = Dir { parent, ..Dir::default() };
                packed.children_after(b"").for_each(|child| dir.add(child));
                Body::Dir(dir)
            }
            Kind::File | Kind::Executable => {
                let mut contents = Contents::default();
                contents.write_all(packed.contents(), 0, &mut Account::unlimited())?;
                Body::File(contents)
            }
            Kind::Symlink => Body::Symlink(packed.contents().into()),
        };
        Ok(Inode { nlink: 1, ..Inode::new(body, packed.type_and_mode().1, Credentials::ROOT, MODIFIED) })
    }
}

impl Dir {
    fn add(&mut self, packed: Packed) {
        self.entries.insert_mut(packed.entry.name().into(), Entry::Own(packed.ino));
        self.subdirs += u32::from(packed.entry.kind() == Kind::Dir);
    }
}

impl Tree {
    /// Gives a packed file an inode, so that it can be changed. Any other is left as it is.
    pub(crate) fn unpack(&mut self, ino: u64) -> Result<()> {
        let Some(packed) = self.table.packed(ino) else { return Ok(()) };
        if let Some((parent, _)) = self.table.place_of(packed) {
            self.unpack(parent)?;
        }
        let inode = self.table.inode_for(packed)?;
        self.account.charge(inode.total_cost())?;
        self.table.inodes.insert_mut(ino, inode);
        Ok(())
    }

    /// Lays a pack over the root of an image. Only the directories that both have are read.
    pub(crate) fn add_pack(&mut self, pack: Pack<'static>) -> Result<()> {
        let packs = &mut Arc::make_mut(&mut self.table.packs).packs;
        packs.push(pack);
        let ino = (packs.len() as u64) << PACK_SHIFT;
        self.merge(Packed { ino, entry: pack.root() }, ROOT_INO)
    }

    fn merge(&mut self, packed: Packed, dir: u64) -> Result<()> {
        self.unpack(dir)?;
        Arc::make_mut(&mut self.table.packs).merged.insert(packed.ino, dir);
        for child in packed.children_after(b"") {
            if let Some(existing) = self.table.child(dir, child.entry.name()) {
                self.unpack(existing)?;
                match (self.table.dir(existing), child.entry.kind()) {
                    (Some(_), Kind::Dir) => {
                        self.merge(child, existing)?;
                        continue;
                    }
                    (Some(_), _) => return Err(Errno::EISDIR),
                    (None, _) => self.detach(dir, child.entry.name(), self.table.inode(dir)?.mtime),
                }
            }
            self.table.dir_mut(dir)?.add(child);
        }
        Ok(())
    }
}
