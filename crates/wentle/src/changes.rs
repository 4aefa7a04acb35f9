//! What a sandbox has changed in its copy-on-write mounts.

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

pub use wentle_vfs::FileContents;
use wentle_vfs::{self as vfs, ChangeError, Vfs};

use crate::clean_filter::CleanFilters;
use crate::error::io_error;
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
    /// Whether the host has changed it too, in a way that cannot be merged.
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

/// What a patch from [`Sandbox::write_patch`] lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchReport {
    /// Changes that never go in a patch: those under `.git`, and those to hidden paths.
    pub omitted: Vec<Change>,
    /// Changes that cannot be merged with the host's own.
    pub conflicts: Vec<Change>,
    /// Every change outside `.git` that the patch lacks, with the reason and the file.
    pub left_out: Vec<LeftOut>,
    /// The virtual environments, and the directories with a `CACHEDIR.TAG`, that the sandbox made. Like the new files in a
    /// `__pycache__`, theirs do not count as changes.
    pub generated: Vec<Change>,
}

/// A change that is not in the patch. The sandbox still has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// Which.
    pub change: Change,
    /// Why.
    pub reason: LeftOutReason,
    /// The sandbox's file, or its link's target. Further hard links to a file lack it once they pass the disk limit.
    pub contents: Option<FileContents>,
    /// In a conflict, the host's file, for as long as they all come to 16 MiB.
    pub host_contents: Option<FileContents>,
}

/// Why a change is not in the patch. It displays as the end of a sentence about the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOutReason {
    /// The host has changed it too.
    Conflict,
    /// The path is hidden from the sandbox.
    Hidden,
    /// No patch can hold it, for the reason given.
    Unfit(String),
}

impl fmt::Display for LeftOutReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Conflict => "conflicts with a change on the host",
            Self::Hidden => "is at a hidden path",
            Self::Unfit(why) => why,
        })
    }
}

/// Counts a sandbox's changes to its files. A fork starts with its original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revision {
    /// Goes up whenever the files in memory change.
    pub files: u64,
    /// Goes up whenever the view of a copy-on-write mount changes, or an owner in a read-write one.
    pub views: u64,
}

impl Sandbox {
    /// What the sandbox has changed in its [copy-on-write](crate::MountMode::CopyOnWrite) mounts that the host does
    /// not have yet, each directory before what it holds. Files that the host has taken follow the host again.
    ///
    /// # Cancel safety
    /// Nothing is lost if the future is dropped.
    pub async fn changes(&self) -> Result<Vec<Change>> {
        Ok(self.on_files(|vfs| vfs.changes().into_iter().map(convert).collect()).await)
    }

    /// Writes those changes to the host's folders, merged with the host's own edits, and returns them. It refuses if
    /// one cannot be merged ([`Error::Conflict`]) or is under `.git` ([`Error::GitData`]). After any error the host
    /// has what it had before.
    ///
    /// # Cancel safety
    /// If the future is dropped, the changes are applied in full or not at all.
    pub async fn apply_changes(&self, options: ApplyOptions) -> Result<Vec<Change>> {
        let applied = self.on_files(move |vfs| vfs.apply(options.0)).await.map_err(refusal)?;
        Ok(applied.into_iter().map(convert).collect())
    }

    /// Writes those changes as a patch that `git apply` accepts, with binaries, modes, links and deletions, and
    /// gives `output` back. The patch keeps the host's own edits, and the report names what it had to leave out.
    ///
    /// With one such mount, paths start at the top of the git repository that holds it, or else at its own. With
    /// several, they start at the sandbox's root.
    ///
    /// # Cancel safety
    /// If the future is dropped, the patch is written in full or not at all.
    pub async fn write_patch<W: Write + Send + 'static>(&self, mut output: W) -> Result<(W, PatchReport)> {
        let runtime = self.settings.runtime.clone();
        let write = move |vfs: &Vfs| {
            let mut filters = CleanFilters::new(&runtime, vfs);
            vfs.write_patch_with(&mut output, &mut |request| filters.clean(request))
                .map(|report| (output, report))
        };
        let (output, report) = self.on_files(write).await.map_err(refusal)?;
        let left_out = Vec::from_iter(report.left_out.into_iter().map(explain));
        let because =
            |reason| left_out.iter().filter(move |it| it.reason == reason).map(|it| it.change.clone());
        let omitted =
            because(LeftOutReason::Hidden).chain(report.git_data.into_iter().map(convert)).collect();
        let conflicts = because(LeftOutReason::Conflict).collect();
        let generated = report.generated.into_iter().filter(|(_, kind)| *kind != vfs::Generated::Bytecode);
        let generated = generated.map(|(change, _)| convert(change)).collect();
        Ok((output, PatchReport { omitted, conflicts, left_out, generated }))
    }

    /// A number that changes whenever [the patch](Self::write_patch) might, because of the sandbox or the host.
    /// It reads no file, so it is a cheap way to keep a patch current.
    ///
    /// # Cancel safety
    /// This only reads.
    pub async fn patch_stamp(&self) -> u64 {
        self.on_files(|vfs| vfs.patch_stamp()).await
    }
}

fn convert(change: vfs::Change) -> Change {
    Change {
        path: OsString::from_vec(change.guest_path).into(),
        host_path: change.host_path,
        kind: match change.kind {
            vfs::ChangeKind::Added => ChangeKind::Added,
            vfs::ChangeKind::Modified => ChangeKind::Modified,
            vfs::ChangeKind::Deleted => ChangeKind::Deleted,
        },
        file_kind: FileKind::new(change.file_type),
        is_conflict: change.is_conflict,
    }
}

fn explain(vfs::LeftOut { change, obstacle, contents, host_contents, .. }: vfs::LeftOut) -> LeftOut {
    let unfit = |why: &str| LeftOutReason::Unfit(why.into());
    let reason = match obstacle {
        vfs::Obstacle::Conflict => LeftOutReason::Conflict,
        vfs::Obstacle::Hidden => LeftOutReason::Hidden,
        vfs::Obstacle::TooLarge => unfit("is too large for a patch"),
        vfs::Obstacle::PathTooLong => unfit("leads to a path of 4,096 bytes or more"),
        vfs::Obstacle::Converted => unfit("needs a git filter or encoding that the sandbox cannot run"),
        vfs::Obstacle::Refused => unfit("is a link that git refuses"),
        vfs::Obstacle::InTheWay => unfit("needs another change that is left out"),
        vfs::Obstacle::Host(errno) => unfit(&format!("cannot be read on the host ({})", io_error(errno))),
    };
    LeftOut { change: convert(change), reason, contents, host_contents }
}

fn refusal(error: ChangeError) -> Error {
    match error {
        ChangeError::Conflict(path) => Error::Conflict(path),
        ChangeError::GitData(path) => Error::GitData(path),
        other => Error::Changes(other.to_string()),
    }
}
