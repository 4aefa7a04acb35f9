//! What can go wrong on the host's side. A command that fails is no error: it has a status.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use wentle_abi::Errno;
use wentle_vfs::RestoreError;

use crate::{ExitStatus, Limit};

/// The result of a call into Wentle.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No program has this name or path.
    #[error("{0}: command not found")]
    ProgramNotFound(String),
    /// The program exists, and cannot be run.
    #[error("cannot run {program}: {cause}")]
    NotExecutable {
        /// As the caller named it.
        program: String,
        /// Why not.
        cause: io::Error,
    },
    /// The working directory cannot be entered.
    #[error("cannot enter {}: {cause}", path.display())]
    Directory {
        /// Its path in the sandbox.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A limit leaves no room for this.
    #[error("the sandbox has reached its {0}")]
    Limit(Limit),
    /// The command has exited or closed its input, so it cannot be written to or signalled.
    #[error("the command has exited or closed its input")]
    Exited,
    /// The command's input is not connected, or the caller has closed it.
    #[error("the command's input is not open")]
    StdinClosed,
    /// The command is not on a terminal.
    #[error("the command has no terminal")]
    NoTerminal,
    /// The session's shell has ended, with this status.
    #[error("the session has ended: {0}")]
    SessionEnded(ExitStatus),
    /// The sandbox was dropped.
    #[error("the sandbox has been dropped")]
    SandboxDropped,
    /// An operation on a file in the sandbox failed.
    #[error("{}: {cause}", path.display())]
    File {
        /// Its path, as the caller gave it.
        path: PathBuf,
        /// Why. Its [kind](io::Error::kind) is meaningful.
        cause: io::Error,
    },
    /// An operation on a file or folder of the host failed.
    #[error("{}: {cause}", path.display())]
    HostFile {
        /// Its path on the host.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A utility that did the work inside the sandbox failed.
    #[error("{message} ({status})")]
    Utility {
        /// How it ended.
        status: ExitStatus,
        /// What it wrote to its standard error.
        message: String,
    },
    /// A snapshot cannot be restored.
    #[error("{}: {message}", path.display())]
    Snapshot {
        /// Its path on the host.
        path: PathBuf,
        /// What is wrong with it.
        fault: SnapshotFault,
        /// The same, in detail.
        message: String,
    },
    /// A snapshot has changes for a copy-on-write mount at this path, and the sandbox has none there.
    #[error("the snapshot has changes in {}, which is not mounted copy-on-write", .0.display())]
    MissingMount(PathBuf),
    /// No changes were applied, because the host has changed this file too, in a way that cannot be merged.
    #[error("{} was changed on the host meanwhile", .0.display())]
    Conflict(PathBuf),
    /// No changes were applied, because this one is under `.git`.
    #[error("{} is part of a git repository's own data", .0.display())]
    GitData(PathBuf),
    /// Changes could not be written or applied, for another reason.
    #[error("{0}")]
    Changes(String),
    /// A WebAssembly module cannot be used.
    #[error("{name}: {reason}")]
    Module {
        /// The name that it was given.
        name: String,
        /// Why not.
        reason: String,
    },
    /// An argument makes no sense.
    #[error("{0}")]
    InvalidInput(String),
    /// The host could not start a thread, or failed otherwise.
    #[error(transparent)]
    Host(#[from] io::Error),
}

/// What is wrong with a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SnapshotFault {
    /// It ends too soon.
    Truncated,
    /// It is damaged, or is no snapshot.
    Corrupt,
    /// It does not fit in the sandbox's disk limit.
    TooLarge,
    /// A later release wrote it, in a format that this one does not know.
    TooNew,
}

impl Error {
    pub(crate) fn restoring(path: PathBuf, error: RestoreError) -> Self {
        let fault = match error {
            RestoreError::Io(cause) => return Self::HostFile { path, cause },
            RestoreError::Truncated => SnapshotFault::Truncated,
            RestoreError::TooLarge(_) => SnapshotFault::TooLarge,
            RestoreError::TooNew(_) => SnapshotFault::TooNew,
            _ => SnapshotFault::Corrupt,
        };
        Self::Snapshot { path, fault, message: error.to_string() }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::File { cause, .. } | Error::HostFile { cause, .. } | Error::Host(cause) => cause.kind(),
            Error::Directory { cause, .. } | Error::NotExecutable { cause, .. } => cause.kind(),
            Error::ProgramNotFound(_) => ErrorKind::NotFound,
            Error::Exited | Error::StdinClosed => ErrorKind::BrokenPipe,
            Error::InvalidInput(_) => ErrorKind::InvalidInput,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

/// A guest's error as the host's `std` would classify it. Their numbers differ, so it has no raw code.
pub(crate) fn io_error(errno: Errno) -> io::Error {
    let kind = match errno {
        Errno::ENOENT => ErrorKind::NotFound,
        Errno::EACCES | Errno::EPERM => ErrorKind::PermissionDenied,
        Errno::EEXIST => ErrorKind::AlreadyExists,
        Errno::ENOTDIR => ErrorKind::NotADirectory,
        Errno::EISDIR => ErrorKind::IsADirectory,
        Errno::ENOTEMPTY => ErrorKind::DirectoryNotEmpty,
        Errno::EROFS => ErrorKind::ReadOnlyFilesystem,
        Errno::ENOSPC => ErrorKind::StorageFull,
        Errno::EFBIG => ErrorKind::FileTooLarge,
        Errno::EXDEV => ErrorKind::CrossesDevices,
        Errno::EBUSY => ErrorKind::ResourceBusy,
        Errno::ECONNREFUSED => ErrorKind::ConnectionRefused,
        Errno::ECONNRESET => ErrorKind::ConnectionReset,
        Errno::ENAMETOOLONG => ErrorKind::InvalidFilename,
        Errno::E2BIG => ErrorKind::ArgumentListTooLong,
        Errno::EINVAL => ErrorKind::InvalidInput,
        Errno::EPIPE => ErrorKind::BrokenPipe,
        Errno::ENOMEM => ErrorKind::OutOfMemory,
        Errno::ENOTSUP => ErrorKind::Unsupported,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, errno.text())
}
