//! What a sandbox has changed in its copy-on-write mounts.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use wentle_vfs::{self as vfs, ChangeError};

use crate::{Error, FileKind, Result, Sandbox};

/// How a path differs from the host's folder. A rename is a deletion and an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Only the sandbox has it.
    Added,
    /// Its contents, mode, target or kind differ.
    Modified,
    /// Only the host has it.
    Deleted,
}

/// One difference between a copy-on-write mount and its host folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its path in the sandbox.
    pub path: PathBuf,
    /// Its path on the host.
    pub host_path: PathBuf,
    /// What happened to it.
    pub kind: ChangeKind,
    /// What it is now, or was if it is deleted.
    pub file_kind: FileKind,
    /// Whether the host has changed it too.
    pub is_conflict: bool,
}

/// What [`Sandbox::apply_changes`] may do beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ApplyOptions(vfs::ApplyOptions);

impl ApplyOptions {
    /// Whether to apply changes under `.git` too. A hook or a setting there runs on the host at the next git command.
    pub fn allow_git(mut self, allow: bool) -> Self {
        self.0.allow_git = allow;
        self
    }
}

/// What a patch from [`Sandbox::write_patch`] does not carry faithfully.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchReport {
    /// Changes that were left out: those under `.git`, and those to hidden paths.
    pub omitted: Vec<Change>,
    /// Changes to files that the host has changed too.
    pub conflicts: Vec<Change>,
}

impl Sandbox {
    /// How the [copy-on-write](crate::MountMode::CopyOnWrite) mounts differ from their host folders, each
    /// directory before what it holds.
    ///
    /// # Cancel safety
    /// This only reads.
    pub async fn changes(&self) -> Result<Vec<Change>> {
        self.on_files(|vfs| vfs.changes()).await.map(convert).map_err(refusal)
    }

    /// Writes those changes to the host's folders, and returns them. It refuses, changing nothing, if the host has
    /// changed one of the files meanwhile ([`Error::Conflict`]) or if one is under `.git` ([`Error::GitData`]).
    ///
    /// # Cancel safety
    /// If the future is dropped, the changes are applied in full or not at all.
    pub async fn apply_changes(&self, options: ApplyOptions) -> Result<Vec<Change>> {
        self.on_files(move |vfs| vfs.apply(options.0)).await.map(convert).map_err(refusal)
    }

    /// Writes those changes as a patch that `git apply` accepts, with binaries, modes, links and deletions, and
    /// gives `output` back. With one such mount, paths start at its top; with several, at the sandbox's root.
    ///
    /// # Cancel safety
    /// If the future is dropped, the patch is written in full or not at all.
    pub async fn write_patch<W: Write + Send + 'static>(&self, mut output: W) -> Result<(W, PatchReport)> {
        let written =
            self.on_files(move |vfs| vfs.write_patch(&mut output).map(|report| (output, report))).await;
        let (output, report) = written.map_err(refusal)?;
        Ok((output, PatchReport { omitted: convert(report.omitted), conflicts: convert(report.conflicts) }))
    }
}

fn convert(changes: Vec<vfs::Change>) -> Vec<Change> {
    let convert = |change: vfs::Change| Change {
        path: OsString::from_vec(change.guest_path).into(),
        host_path: change.host_path,
        kind: match change.kind {
            vfs::ChangeKind::Added => ChangeKind::Added,
            vfs::ChangeKind::Modified => ChangeKind::Modified,
            vfs::ChangeKind::Deleted => ChangeKind::Deleted,
        },
        file_kind: FileKind::new(change.file_type),
        is_conflict: change.is_conflict,
    };
    changes.into_iter().map(convert).collect()
}

fn refusal(error: ChangeError) -> Error {
    match error {
        ChangeError::Conflict(path) => Error::Conflict(path),
        ChangeError::GitData(path) => Error::GitData(path),
        other => Error::Changes(other.to_string()),
    }
}
