//! The tree that every sandbox starts from.

use std::fmt;
use std::sync::Arc;

use wentle_abi::fs::Timestamp;
use wentle_abi::{Credentials, Errno};
use wentle_pack::Pack;

use crate::memory::{Body, Contents, Dir, Inode, ROOT_INO, Table, Tree};
use crate::quota::Account;
use crate::resolve::MAX_LINKS;
use crate::{Result, clock, path};

const GOOD_PATH: &str = "an image's paths should agree with each other";

/// A character device. The kernel does its I/O.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// `/dev/null`.
    Null,
    /// `/dev/zero`.
    Zero,
    /// `/dev/full`.
    Full,
    /// `/dev/random` and `/dev/urandom`.
    Random,
    /// `/dev/tty`, the controlling terminal.
    Tty,
    /// `/dev/ptmx`, which makes a terminal.
    Ptmx,
    /// `/dev/pts/N`.
    Pts(u32),
}

impl Device {
    /// Linux's number for it, as in `st_rdev`.
    pub fn number(self) -> u64 {
        let (major, minor): (u64, u64) = match self {
            Self::Null => (1, 3),
            Self::Zero => (1, 5),
            Self::Full => (1, 7),
            Self::Random => (1, 9),
            Self::Tty => (5, 0),
            Self::Ptmx => (5, 2),
            Self::Pts(index) => (136, index.into()),
        };
        (minor & !0xff) << 12 | major << 8 | minor & 0xff
    }
}

/// An immutable tree that any number of sandboxes share. Cloning it is cheap.
#[derive(Clone)]
pub struct Image(Arc<Table>);

impl Image {
    /// Starts with an empty `/` that belongs to root.
    pub fn builder() -> ImageBuilder {
        let now = clock::now();
        let table = Table::with_root(Inode::new(Body::Dir(Dir::default()), 0o755, Credentials::ROOT, now));
        ImageBuilder { tree: Tree::new(table, Account::unlimited()), now }
    }

    /// Starts with all that this image has, in a time that does not depend on how much that is.
    pub fn to_builder(&self) -> ImageBuilder {
        ImageBuilder { tree: Tree::new(self.table().clone(), Account::unlimited()), now: clock::now() }
    }

    pub(crate) fn table(&self) -> &Table {
        &self.0
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").finish_non_exhaustive()
    }
}

/// Builds an [`Image`]. Links among an entry's parents are followed, and missing parents are made with mode 755
/// for the entry's owner. A later entry replaces an earlier one, except that a directory keeps what it holds.
///
/// # Panics
///
/// Each method but [`Self::try_file`] panics where that one fails.
#[must_use]
pub struct ImageBuilder {
    tree: Tree,
    now: Timestamp,
}

impl ImageBuilder {
    /// Adds a directory.
    pub fn dir(self, path: impl AsRef<[u8]>, mode: u32, owner: Credentials) -> Self {
        self.add(path.as_ref(), Body::Dir(Dir::default()), mode, owner)
    }

    /// Adds a regular file.
    pub fn file(
        self,
        path: impl AsRef<[u8]>,
        mode: u32,
        owner: Credentials,
        bytes: impl AsRef<[u8]>,
    ) -> Self {
        self.try_file(path, mode, owner, bytes).expect(GOOD_PATH)
    }

    /// Adds a regular file at a path that may be wrong. Fails with `ENOTDIR` or `ELOOP` for a bad parent,
    /// and with `EISDIR` if a directory is in its place.
    pub fn try_file(
        mut self,
        path: impl AsRef<[u8]>,
        mode: u32,
        owner: Credentials,
        bytes: impl AsRef<[u8]>,
    ) -> Result<Self> {
        let mut contents = Contents::default();
        contents.write_all(bytes.as_ref(), 0, &mut self.tree.account)?;
        self.try_add(path.as_ref(), Body::File(contents), mode, owner)?;
        Ok(self)
    }

    /// Adds a symbolic link.
    pub fn symlink(self, path: impl AsRef<[u8]>, target: impl AsRef<[u8]>) -> Self {
        self.add(path.as_ref(), Body::Symlink(target.as_ref().into()), 0o777, Credentials::ROOT)
    }

    /// Adds a device that anyone may read and write.
    pub fn device(self, path: impl AsRef<[u8]>, device: Device) -> Self {
        self.add(path.as_ref(), Body::Device(device), 0o666, Credentials::ROOT)
    }

    /// Adds a directory that lists as empty, but in which each number names a descriptor.
    pub fn descriptors(self, path: impl AsRef<[u8]>) -> Self {
        self.add(
            path.as_ref(),
            Body::Dir(Dir { lists_descriptors: true, ..Dir::default() }),
            0o555,
            Credentials::ROOT,
        )
    }

    /// Lays the tree in `pack` over `/`, as root's. It is read in place, as its files are used.
    pub fn pack(mut self, pack: Pack<'static>) -> Self {
        self.tree.add_pack(pack).expect(GOOD_PATH);
        self
    }

    /// Finishes the image.
    pub fn build(self) -> Image {
        Image(Arc::new(self.tree.table))
    }

    fn add(mut self, path: &[u8], body: Body, mode: u32, owner: Credentials) -> Self {
        self.try_add(path, body, mode, owner).expect(GOOD_PATH);
        self
    }

    fn try_add(&mut self, path: &[u8], body: Body, mode: u32, owner: Credentials) -> Result<()> {
        let (parents, name) = path::split(path.strip_suffix(b"/").unwrap_or(path));
        let dir = self.make_dirs(ROOT_INO, parents, owner, &mut 0)?;
        let existing = self.entry(dir, name)?.and_then(|ino| self.tree.table.inodes.get_mut(&ino));
        if let Some(Inode { body: Body::Dir(old), mode: old_mode, owner: old_owner, .. }) = existing {
            let Body::Dir(new) = body else { return Err(Errno::EISDIR) };
            (*old_mode, *old_owner, old.lists_descriptors) = (mode, owner, new.lists_descriptors);
            return Ok(());
        }
        self.tree.detach(dir, name, self.now);
        self.tree.create(dir, name, Inode::new(body, mode, owner, self.now)).map(drop)
    }

    /// What is at `name`, ready to be changed.
    fn entry(&mut self, dir: u64, name: &[u8]) -> Result<Option<u64>> {
        let parent = |of: &Dir| of.parent.as_ref().map_or(dir, |(parent, _)| *parent);
        let ino = match name {
            b"" | b"." => Some(dir),
            b".." => self.tree.table.dir(dir).map(parent),
            _ => self.tree.table.child(dir, name),
        };
        ino.map(|ino| self.tree.unpack(ino).and(Ok(ino))).transpose()
    }

    fn make_dirs(&mut self, at: u64, path: &[u8], owner: Credentials, links: &mut u32) -> Result<u64> {
        let mut dir = if path.starts_with(b"/") { ROOT_INO } else { at };
        for name in path::components(path) {
            let Some(ino) = self.entry(dir, name)? else {
                dir = self.tree.create(
                    dir,
                    name,
                    Inode::new(Body::Dir(Dir::default()), 0o755, owner, self.now),
                )?;
                continue;
            };
            dir = match &self.tree.table.inode(ino)?.body {
                Body::Dir(_) => ino,
                Body::Symlink(_) if *links == MAX_LINKS => return Err(Errno::ELOOP),
                Body::Symlink(target) => {
                    *links += 1;
                    self.make_dirs(dir, &target.clone(), owner, links)?
                }
                _ => return Err(Errno::ENOTDIR),
            };
        }
        Ok(dir)
    }
}
