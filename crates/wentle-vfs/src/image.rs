//! The tree that every sandbox starts from.

use std::fmt;
use std::sync::Arc;

use wentle_abi::fs::Timestamp;

use crate::memory::{Body, Contents, Dir, Inode, ROOT_INO, Table, Tree};
use crate::quota::{Account, Quota};
use crate::{clock, path};

const ROOT_USER: u32 = 0;
const NEVER_FULL: &str = "an image has no disk limit";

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
        let table = Table::with_root(Inode::new(Body::Dir(Dir::default()), 0o755, ROOT_USER, now));
        ImageBuilder { tree: Tree::new(table, Account::new(&Quota::new(u64::MAX))), now }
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

/// Builds an [`Image`]. Missing parents are made for root with mode 755. A later entry replaces an earlier
/// one of the same path, except that a directory keeps what it holds.
///
/// # Panics
///
/// Each method panics if a parent in its path is not a directory.
#[must_use]
pub struct ImageBuilder {
    tree: Tree,
    now: Timestamp,
}

impl ImageBuilder {
    /// Adds a directory.
    pub fn dir(self, path: impl AsRef<[u8]>, mode: u32, uid: u32) -> Self {
        self.add(path.as_ref(), Body::Dir(Dir::default()), mode, uid)
    }

    /// Adds a regular file.
    pub fn file(mut self, path: impl AsRef<[u8]>, mode: u32, uid: u32, bytes: impl AsRef<[u8]>) -> Self {
        let mut contents = Contents::default();
        contents.write_all(bytes.as_ref(), 0, &mut self.tree.account).expect(NEVER_FULL);
        self.add(path.as_ref(), Body::File(contents), mode, uid)
    }

    /// Adds a symbolic link.
    pub fn symlink(self, path: impl AsRef<[u8]>, target: impl AsRef<[u8]>) -> Self {
        self.add(path.as_ref(), Body::Symlink(target.as_ref().into()), 0o777, ROOT_USER)
    }

    /// Adds a device that anyone may read and write.
    pub fn device(self, path: impl AsRef<[u8]>, device: Device) -> Self {
        self.add(path.as_ref(), Body::Device(device), 0o666, ROOT_USER)
    }

    /// Adds a directory that lists as empty, but in which each number names a descriptor.
    pub fn descriptors(self, path: impl AsRef<[u8]>) -> Self {
        self.add(
            path.as_ref(),
            Body::Dir(Dir { lists_descriptors: true, ..Dir::default() }),
            0o555,
            ROOT_USER,
        )
    }

    /// Finishes the image.
    pub fn build(self) -> Image {
        Image(Arc::new(self.tree.table))
    }

    fn add(mut self, path: &[u8], body: Body, mode: u32, uid: u32) -> Self {
        let (parents, name) = path::split(path.strip_suffix(b"/").unwrap_or(path));
        let mut dir = ROOT_INO;
        for parent in path::components(parents) {
            dir = match self.tree.table.child(dir, parent) {
                Some(ino) => ino,
                None => self.insert(dir, parent, Body::Dir(Dir::default()), 0o755, ROOT_USER),
            };
        }
        let existing = if name.is_empty() { Some(ROOT_INO) } else { self.tree.table.child(dir, name) };
        match (existing.and_then(|ino| self.tree.table.inodes.get_mut(&ino)), &body) {
            (Some(inode @ Inode { body: Body::Dir(_), .. }), Body::Dir(new)) if !new.lists_descriptors => {
                (inode.mode, inode.uid) = (mode, uid);
            }
            _ => {
                self.tree.detach(dir, name, self.now);
                self.insert(dir, name, body, mode, uid);
            }
        }
        self
    }

    fn insert(&mut self, dir: u64, name: &[u8], body: Body, mode: u32, uid: u32) -> u64 {
        let inode = Inode::new(body, mode, uid, self.now);
        self.tree.create(dir, name, inode).expect("a parent in an image path should be a directory")
    }
}
