//! How work leaves a `cow` mount's view: as a list of changes, as a patch, or applied to the host folder.
//!
//! Each starts with a three-way comparison of every path that the sandbox has touched:
//!
//! ```text
//!            base ─────► view        what the host had when the sandbox first changed the path, and what that has now
//!             │            │
//!             ▼            ▼
//!            host ┄┄┄┄┄► merged      the change for the host, unless the two sides conflict
//! ```
//!
//! A patch is applied out of our sight, so a view remembers what each patch offered. Once the host has that, it
//! becomes the base, and a path with no further change follows the host again.

mod apply;
mod compare;
mod generated;
mod journal;
mod patch;
mod repository;
mod settle;
mod text;
mod three_way;
mod walk;

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::{fs, io};

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat};

pub use self::apply::ApplyOptions;
use self::compare::Comparison;
pub use self::generated::Generated;
pub use self::patch::{CleanRequest, FileContents, LeftOut, PatchReport};
use self::walk::Touched;
use crate::host::Folder;
use crate::memory::{Contents, Layer, Table, Version};
use crate::mount::{Mount, View};
use crate::{Vfs, path};

/// How a path differs from the host folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Only the sandbox has it.
    Added,
    /// Its contents, mode, target or type differ.
    Modified,
    /// Only the host has it.
    Deleted,
}

/// One difference between a `cow` mount and its host folder. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its absolute path in the sandbox.
    pub guest_path: Vec<u8>,
    /// Its absolute path on the host.
    pub host_path: PathBuf,
    /// What happened to it.
    pub kind: ChangeKind,
    /// What it is now, or was if it is deleted.
    pub file_type: FileType,
    /// Whether the host has changed it too, in a way that cannot be merged.
    pub is_conflict: bool,
}

/// Why one change cannot go to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The host has changed it too.
    Conflict,
    /// The path is hidden, denied or on the way to a denied folder.
    Hidden,
    /// Its size, with holes filled and hard links copied.
    TooLarge,
    /// Its path, or for a folder one below it, reaches 4,096 bytes.
    PathTooLong,
    /// `git apply` would convert the file in a way that only the host's programs know.
    Converted,
    /// `git apply` refuses such a file.
    Refused,
    /// It needs a change that is left out, to a folder above it or to a file in its way.
    InTheWay,
    /// The host's file cannot be read.
    Host(Errno),
}

impl From<Errno> for Obstacle {
    fn from(errno: Errno) -> Self {
        Self::Host(errno)
    }
}

/// Why changes could not be applied or written. Paths are the host's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// Both sides changed this file. Nothing was applied.
    #[error("{} was changed on the host meanwhile", .0.display())]
    Conflict(PathBuf),
    /// The change is in a `.git` folder, where it could make git run anything. Nothing was applied.
    #[error("{} is part of a git repository's own data", .0.display())]
    GitData(PathBuf),
    /// The path is hidden, denied or on the way to a denied folder. Nothing was applied.
    #[error("{} is hidden from the sandbox", .0.display())]
    Hidden(PathBuf),
    /// This symbolic link might point out of the folder. Nothing was applied.
    #[error("{} is a link that may point out of the mounted folder", .0.display())]
    OutwardLink(PathBuf),
    /// With holes filled and hard links copied, the changes are larger than the disk limit.
    #[error("the changes come to more than the disk limit of {0} bytes")]
    TooLarge(u64),
    /// The host refused an operation. Nothing was applied.
    #[error("{}: {errno}", path.display())]
    Host {
        /// What was being read or changed.
        path: PathBuf,
        /// The host's reason.
        errno: Errno,
    },
    /// The patch could not be written.
    #[error("cannot write the patch: {0}")]
    Output(#[from] io::Error),
}

type Outcome<T> = Result<T, ChangeError>;

fn host_path(folder: &Folder, path: &[u8]) -> PathBuf {
    let mut host_path = folder.dir().path().to_owned();
    host_path.extend(path::components(path).map(OsStr::from_bytes));
    host_path
}

/// Names the file that an error is about.
fn at(folder: &Folder, path: &[u8]) -> impl Fn(Errno) -> ChangeError {
    move |errno| ChangeError::Host { path: host_path(folder, path), errno }
}

/// Writes to an empty file, leaving holes as holes.
fn write_sparse(contents: &Contents, file: &fs::File) -> io::Result<()> {
    let mut data = contents.extents().filter(|(_, bytes)| bytes.iter().any(|&byte| byte != 0));
    data.try_for_each(|(offset, bytes)| file.write_all_at(bytes, offset))?;
    file.set_len(contents.len())
}

/// Whether a path leads through `.git`, in any spelling that some file system takes for it.
fn is_git_data(path: &[u8]) -> bool {
    path.split(|byte| matches!(byte, b'/' | b'\\')).any(|name| {
        let is_ignorable = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
        let name: String = String::from_utf8_lossy(name).chars().filter(|c| !is_ignorable(c)).collect();
        let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
        name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
    })
}

impl Vfs {
    /// What the `cow` mounts have for their host folders, each directory before what it holds. Times, FIFOs and
    /// [generated](Generated) files do not count, nor does a file that was rewritten as it was. What the host has taken drops
    /// out of the views.
    pub fn changes(&self) -> Vec<Change> {
        let _comparing = self.comparing.lock();
        let mut changes = Vec::new();
        for view in self.views() {
            let table = view.layer.tree.lock().table.clone();
            let comparison = Comparison::new(view, &table);
            comparison.settle(&mut view.layer.tree.lock(), true);
            changes.extend(comparison.changes());
        }
        changes
    }

    /// A number that changes whenever a patch might: with the views, and with the host's files at their paths.
    /// No file is read.
    pub fn patch_stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for view in self.views() {
            let table = view.layer.tree.lock().table.clone();
            for (path, ino) in Touched::in_view(&table, self.quota.limit()).paths {
                let ctime = ino.and_then(|ino| table.inodes.get(&ino)).map(|inode| inode.ctime);
                (&path, ino, ctime.map(|time| (time.seconds, time.nanos))).hash(&mut hasher);
                let stat = view.folder.stat(&path).ok();
                // A folder's times change with entries that are no concern of the view's.
                let version = |stat: &Stat| {
                    Some(Version::from(stat)).filter(|_| stat.file_type() != FileType::Directory)
                };
                stat.as_ref().map(|stat| (stat.mode, version(stat))).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// Numbers that go up whenever the files in memory change, and whenever a view or an owner in an `rw` mount does.
    pub fn revisions(&self) -> (u64, u64) {
        let revision = |layer: &Layer| layer.tree.lock().table.revision;
        let of_owners =
            self.mounts.iter().filter_map(Mount::as_host).map(|mount| mount.owners.lock().revision);
        (revision(&self.memory), self.views().map(|view| revision(view.layer)).chain(of_owners).sum())
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.mounts.iter().filter_map(Mount::as_view)
    }

    /// Whether `table`, a copy of the view's, differs from its bases, other than by the folders made for mounts inside it.
    pub(crate) fn has_changes(&self, view: View, table: &Table) -> bool {
        Touched::in_view(table, self.quota.limit()).changed(table).any(|path| {
            let guest_path = path::join(view.guest_path, path);
            !self.mounts.iter().any(|inner| path::is_within(&inner.guest_path, &guest_path))
        })
    }
}
