//! What a sandbox has done to its `cow` mounts: listing it, applying it and writing it as a patch.

mod apply;
mod binary;
mod compare;
mod hunks;
mod patch;
mod source;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use wentle_abi::Errno;
use wentle_abi::fs::FileType;

pub use self::apply::ApplyOptions;
use self::compare::Delta;
pub use self::patch::PatchReport;
use crate::host::Folder;
use crate::memory::{Body, Layer};
use crate::mount::Mount;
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
    /// Whether the host has changed it too.
    pub is_conflict: bool,
}

/// Why changes could not be listed, applied or written. Paths are the host's.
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
    /// The host refused an operation.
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

/// The changes of one mount, each directory before what it holds.
struct Changeset<'a> {
    mount: &'a Mount,
    deltas: Vec<Delta>,
}

impl Changeset<'_> {
    fn describe(&self, delta: &Delta) -> Change {
        let (kind, file_type) = match (&delta.old, &delta.new) {
            (None, Some(new)) => (ChangeKind::Added, new.file_type()),
            (Some(_), Some(new)) => (ChangeKind::Modified, new.file_type()),
            (old, None) => (ChangeKind::Deleted, old.unwrap_or_default().file_type()),
        };
        let mut guest_path = self.mount.guest_path.clone();
        if !delta.path.is_empty() {
            guest_path = path::join(&guest_path, &delta.path);
        }
        let host_path = host_path(&self.mount.folder, &delta.path);
        Change { guest_path, host_path, kind, file_type, is_conflict: delta.is_conflict }
    }

    fn changes(&self) -> impl Iterator<Item = Change> {
        self.deltas.iter().map(|delta| self.describe(delta))
    }

    /// The bytes that the changes spell out. A host file that was only moved is free, once.
    fn size(&self) -> u64 {
        let mut moved = HashSet::new();
        let sizes = self.deltas.iter().filter_map(|delta| match &delta.new.as_ref()?.body {
            Body::File(contents) => Some(contents.len()),
            Body::HostFile { path, size } => (!moved.insert(path)).then_some(*size),
            Body::Symlink(target) => Some(target.len() as u64),
            _ => None,
        });
        sizes.fold(0, u64::saturating_add)
    }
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
    /// How the `cow` mounts differ from their host folders, each directory before what it holds.
    /// Times and FIFOs do not count, nor does a file that was rewritten as it was.
    pub fn changes(&self) -> Result<Vec<Change>, ChangeError> {
        Ok(self.changesets()?.iter().flat_map(Changeset::changes).collect())
    }

    fn cow_mounts(&self) -> impl Iterator<Item = (&Mount, &Layer)> {
        self.mounts.iter().filter_map(|mount| Some((mount, &*mount.root.as_memory()?.layer)))
    }

    fn changesets(&self) -> Outcome<Vec<Changeset<'_>>> {
        let compare = |(mount, layer): (_, &Layer)| {
            let table = layer.tree.lock().table.clone();
            Changeset::of(mount, &table)
        };
        self.cow_mounts().map(compare).collect()
    }

    fn check_size(&self, changesets: &[Changeset]) -> Outcome<()> {
        let size = changesets.iter().map(Changeset::size).fold(0, u64::saturating_add);
        if size <= self.quota.limit() { Ok(()) } else { Err(ChangeError::TooLarge(self.quota.limit())) }
    }
}
