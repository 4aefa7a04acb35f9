//! Writing a layer's changes to its host folder.
//!
//! Every refusal comes first. Then each new file is written under a temporary name, which is where a full disk
//! shows, and can be undone. Only then is anything of the host's removed or replaced, each file in one rename.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::FileExt;

use rustix::io::Errno as HostErrno;
use wentle_abi::fs::{FileType, Timestamp};

use super::compare::Delta;
use super::source::Source;
use super::{Change, ChangeError, Changeset, Outcome, at, host_path, is_git_data};
use crate::host::{Folder, HostResult, stays_inside};
use crate::memory::{Body, Inode, Version};
use crate::{Result, Vfs, path};

const OWNER_ALL: u32 = 0o700;

/// What [`Vfs::apply`] may do beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct ApplyOptions {
    /// Apply changes in `.git` folders too. A hook or a setting there runs on the host at the next git command.
    pub allow_git: bool,
}

impl Vfs {
    /// Writes the changes of all `cow` mounts to the host, and returns them. Afterwards the mounts have no
    /// changes, and open files and working directories are where they were. The sandbox's calls on those
    /// mounts wait meanwhile.
    ///
    /// Unless the error is [`ChangeError::Host`], nothing was changed.
    pub fn apply(&self, options: ApplyOptions) -> Result<Vec<Change>, ChangeError> {
        let _names = self.names.lock();
        let mut trees: Vec<_> = self.cow_mounts().map(|(mount, layer)| (mount, layer.tree.lock())).collect();
        let mut changesets = Vec::new();
        for (mount, tree) in &mut trees {
            tree.adopt_pinned(&mount.folder);
            changesets.push(Changeset::of(mount, &tree.table)?);
        }
        changesets.iter().try_for_each(|changeset| changeset.check(options))?;
        self.check_size(&changesets)?;

        let staged: Vec<_> = changesets.iter().map(Staged::write).collect::<Outcome<_>>()?;
        changesets.iter().try_for_each(Changeset::check_host_is_still)?;
        for (staged, (mount, tree)) in staged.into_iter().zip(&mut trees) {
            staged.commit()?;
            tree.rebase(&mount.folder).map_err(at(&mount.folder, b""))?;
        }
        Ok(changesets.iter().flat_map(Changeset::changes).collect())
    }
}

impl Changeset<'_> {
    fn check(&self, options: ApplyOptions) -> Outcome<()> {
        for delta in &self.deltas {
            let refusal = match delta.new.as_ref().map(|new| &new.body) {
                _ if delta.is_hidden => ChangeError::Hidden,
                _ if !options.allow_git && is_git_data(&delta.path) => ChangeError::GitData,
                _ if delta.is_conflict => ChangeError::Conflict,
                Some(Body::Symlink(target)) if !stays_inside(&delta.path, target) => ChangeError::OutwardLink,
                _ => continue,
            };
            return Err(refusal(host_path(&self.mount.folder, &delta.path)));
        }
        Ok(())
    }

    /// Staging takes time, in which the host may have changed a file.
    fn check_host_is_still(&self) -> Outcome<()> {
        let folder = &self.mount.folder;
        for delta in self.deltas.iter().filter(|delta| !delta.was_folder()) {
            if folder.stat(&delta.path).ok().as_ref().map(Version::from)
                != delta.old.as_ref().map(Version::from)
            {
                return Err(ChangeError::Conflict(host_path(folder, &delta.path)));
            }
        }
        Ok(())
    }
}

/// New files under temporary names, which are removed again unless they are committed.
struct Staged<'a> {
    folder: &'a Folder,
    /// Each change, and where its new file waits.
    steps: Vec<(&'a Delta, Option<Vec<u8>>)>,
}

impl<'a> Staged<'a> {
    fn write(changeset: &'a Changeset) -> Outcome<Self> {
        let folder = &*changeset.mount.folder;
        let mut staged = Self { folder, steps: Vec::new() };
        let tag = RandomState::new().hash_one(());
        for (index, delta) in changeset.deltas.iter().enumerate() {
            let Some(new) = delta.new.as_ref().filter(|_| !delta.is_folder() && !delta.has_same_bytes) else {
                staged.steps.push((delta, None));
                continue;
            };
            let name = format!(".wentle-{tag:016x}-{index}");
            let temporary = path::join(&delta.path[..delta.stable_prefix], name.as_bytes());
            staged.steps.push((delta, Some(temporary.clone())));
            write_file(folder, &temporary, new).map_err(at(folder, &delta.path))?;
        }
        Ok(staged)
    }

    fn commit(mut self) -> Outcome<()> {
        let folder = self.folder;
        let host = folder.dir();
        // Folders stay open to their owner until all is in place.
        for (delta, _) in &self.steps {
            if let Some(old) = delta.old.filter(|old| delta.was_folder() && old.mode & OWNER_ALL != OWNER_ALL)
            {
                host.set_mode(&delta.path, old.mode | OWNER_ALL).map_err(at(folder, &delta.path))?;
            }
        }
        for (delta, _) in self.steps.iter().rev() {
            if let Some(old) =
                delta.old.filter(|_| delta.new.is_none() || delta.was_folder() != delta.is_folder())
            {
                host.remove(&delta.path, old.file_type()).map_err(at(folder, &delta.path))?;
            }
        }
        for (delta, temporary) in &mut self.steps {
            if let Some(path) = temporary {
                host.rename(path, &delta.path).map_err(at(folder, &delta.path))?;
                *temporary = None;
            } else if delta.is_folder() && !delta.was_folder() {
                host.create_dir(&delta.path, OWNER_ALL).map_err(at(folder, &delta.path))?;
            }
        }
        for (delta, _) in self.steps.iter().rev() {
            if let Some(new) = delta.new.as_ref().filter(|_| delta.is_folder() || delta.has_same_bytes) {
                host.set_mode(&delta.path, new.mode).map_err(at(folder, &delta.path))?;
            }
        }
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        for temporary in self.steps.iter().filter_map(|(_, temporary)| temporary.as_ref()) {
            // The error that led here is the one to report.
            _ = self.folder.dir().remove(temporary, FileType::Regular);
        }
    }
}

fn write_file(folder: &Folder, path: &[u8], inode: &Inode) -> Result<()> {
    if let Body::Symlink(target) = &inode.body {
        return folder.dir().create_symlink(path, target);
    }
    let source = Source::open(folder, inode)?;
    let file = fs::File::from(folder.dir().create_file(path, inode.mode)?.0);
    let mut offset = 0;
    for piece in source.pieces() {
        let piece = piece?;
        if piece.iter().any(|&byte| byte != 0) {
            file.write_all_at(&piece, offset).or_else(to_errno)?;
        }
        offset += piece.len() as u64;
    }
    file.set_len(offset).or_else(to_errno)?;
    folder.dir().set_times(path, Timestamp::OMIT, inode.mtime)
}

fn to_errno(error: std::io::Error) -> Result<()> {
    Err(HostErrno::from_io_error(&error).unwrap_or(HostErrno::IO)).or_errno()
}
