//! Changes to a host folder that are undone, newest first, unless they are committed.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::OwnedFd;

use rustix::fs::{FlockOperation, flock, fsync};
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Timestamp};

use super::write_sparse;
use crate::host::{HostDir, HostResult};
use crate::memory::{Blob, State};
use crate::{Result, path};

/// Drafts and backups are named with this, 16 hexadecimal digits, a dash and a number.
const SCRATCH_PREFIX: &str = ".wentle-";

pub(super) struct Journal<'a> {
    host: &'a HostDir,
    /// The top of the folder, on which every journal holds a shared lock.
    top: Option<OwnedFd>,
    tag: u64,
    /// Drafts and backups. Those that still exist at the end are removed.
    scratch: Vec<Vec<u8>>,
    undo: Vec<Undo>,
}

enum Undo {
    SetMode(Vec<u8>, u32),
    CreateDir(Vec<u8>, u32),
    Remove(Vec<u8>, FileType),
    Restore { backup: Vec<u8>, path: Vec<u8> },
}

impl<'a> Journal<'a> {
    pub(super) fn begin(host: &'a HostDir) -> Self {
        let (top, tag) = (host.open_dir(b"").ok(), RandomState::new().hash_one(()));
        Self { host, top, tag, scratch: Vec::new(), undo: Vec::new() }
    }

    /// Removes what a process that was killed in mid-journal left in `dirs`, unless another journal is open.
    pub(super) fn remove_stale_drafts<'d>(&self, dirs: impl Iterator<Item = &'d [u8]>) {
        let Some(top) = &self.top else { return };
        if flock(top, FlockOperation::NonBlockingLockExclusive).is_ok() {
            for dir in dirs {
                for entry in self.host.list(dir).into_iter().flatten().filter(|entry| is_scratch(&entry.name))
                {
                    _ = self.host.remove(&path::join(dir, &entry.name), FileType::Regular);
                }
            }
        }
        // Without the lock, the worst is that another journal removes a draft and this one fails.
        _ = flock(top, FlockOperation::NonBlockingLockShared);
    }

    fn scratch_in(&mut self, dir: &[u8]) -> Vec<u8> {
        let name = format!("{SCRATCH_PREFIX}{:016x}-{}", self.tag, self.scratch.len());
        self.scratch.push(path::join(dir, name.as_bytes()));
        path::join(dir, name.as_bytes())
    }

    /// Writes a file or link, to the disk, under a temporary name in `dir`.
    pub(super) fn draft(&mut self, dir: &[u8], state: &State, mtime: Timestamp) -> Result<Vec<u8>> {
        let draft = self.scratch_in(dir);
        match state {
            State::Link(target) => self.host.create_symlink(&draft, target)?,
            State::File { mode, blob: Blob::Kept(contents) } => {
                let file = fs::File::from(self.host.create_file(&draft, *mode)?.0);
                write_sparse(contents, &file).or_errno()?;
                self.host.set_times(&draft, Timestamp::OMIT, mtime)?;
                fsync(file).or_errno()?;
            }
            _ => return Err(Errno::EINVAL),
        }
        Ok(draft)
    }

    pub(super) fn set_mode(&mut self, path: &[u8], old: u32, new: u32) -> Result<()> {
        self.host.set_mode(path, new).map(|()| self.undo.push(Undo::SetMode(path.into(), old)))
    }

    pub(super) fn add_dir(&mut self, path: &[u8], mode: u32) -> Result<()> {
        self.host
            .create_dir(path, mode)
            .map(|()| self.undo.push(Undo::Remove(path.into(), FileType::Directory)))
    }

    pub(super) fn remove_dir(&mut self, path: &[u8], mode: u32) -> Result<()> {
        self.host
            .remove(path, FileType::Directory)
            .map(|()| self.undo.push(Undo::CreateDir(path.into(), mode)))
    }

    pub(super) fn add_file(&mut self, draft: &[u8], path: &[u8]) -> Result<()> {
        self.host.rename(draft, path).map(|()| self.undo.push(Undo::Remove(path.into(), FileType::Regular)))
    }

    /// The file waits in `dir` until the end.
    pub(super) fn remove_file(&mut self, path: &[u8], dir: &[u8]) -> Result<()> {
        let backup = self.scratch_in(dir);
        self.host.rename(path, &backup).map(|()| self.undo.push(Undo::Restore { backup, path: path.into() }))
    }

    /// The old file waits in `dir` until the end. Where the host allows hard links, `path` never stops existing.
    pub(super) fn replace_file(&mut self, draft: &[u8], path: &[u8], dir: &[u8]) -> Result<()> {
        let backup = self.scratch_in(dir);
        self.host.link(path, &backup).or_else(|_| self.host.rename(path, &backup))?;
        self.undo.push(Undo::Restore { backup, path: path.into() });
        self.host.rename(draft, path)
    }

    pub(super) fn commit(mut self) {
        self.undo.clear();
    }

    fn remove_scratch(&mut self) {
        for path in self.scratch.drain(..) {
            _ = self.host.remove(&path, FileType::Regular);
        }
    }
}

/// The error that led here is the one to report, so those of undoing are not.
impl Drop for Journal<'_> {
    fn drop(&mut self) {
        let mut modes = Vec::new();
        while let Some(undo) = self.undo.pop() {
            match undo {
                Undo::SetMode(path, mode) => modes.push((path, mode)),
                Undo::CreateDir(path, mode) => _ = self.host.create_dir(&path, mode),
                Undo::Remove(path, file_type) => _ = self.host.remove(&path, file_type),
                Undo::Restore { backup, path } => {
                    if self.host.rename(&backup, &path).is_err() {
                        // It may be the only copy.
                        self.scratch.retain(|other| *other != backup);
                    }
                }
            }
        }
        // This needs the folders still open.
        self.remove_scratch();
        for (path, mode) in modes {
            _ = self.host.set_mode(&path, mode);
        }
    }
}

fn is_scratch(name: &[u8]) -> bool {
    let parts = name.strip_prefix(SCRATCH_PREFIX.as_bytes()).and_then(|rest| rest.split_at_checked(16));
    parts.is_some_and(|(tag, rest)| {
        tag.iter().all(u8::is_ascii_hexdigit)
            && matches!(rest, [b'-', number @ ..] if number.iter().all(u8::is_ascii_digit))
    })
}
