//! Why a request fails, and why the service cannot start.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

/// A message may quote the request.
const MAX_MESSAGE: usize = 16 << 10;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// For the user, so it names no path of the host's.
    pub message: String,
}

/// What a front chooses its reply by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request cannot be carried out as it stands.
    Invalid,
    /// The request names no user, and the settings require one.
    UserRequired,
    PermissionDenied,
    NotFound,
    /// A file is in the way, or a process takes no input.
    Conflict,
    /// An idempotency key came before with a different request.
    KeyReused,
    /// The request has run before, and its result is no longer kept.
    Expired,
    /// There are too many users, requests, terminals, processes or the like.
    Limit,
    TimedOut,
    /// A file is too large for the operation.
    TooLarge,
    /// The sandbox's disk is full.
    DiskFull,
    /// A file is not UTF-8.
    NotText,
    /// A file cannot be compared.
    Incomparable,
    /// The change was made, but could not be written to the data folder.
    Unsaved,
    /// The sandbox is gone, or the object store or the node that has it cannot be reached.
    Unavailable,
    /// The server is at fault.
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: Self::shorten(message.as_ref()) }
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn not_found(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn limit(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// The cause may name the host's paths, so it goes only to the log.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(ErrorKind::Internal, "The server failed; its log says why")
    }

    /// Cuts the middle out of a message that is too long to send.
    pub fn shorten(message: &str) -> String {
        wentle::excerpt(message, MAX_MESSAGE).to_string()
    }
}

impl From<wentle::Error> for Error {
    fn from(error: wentle::Error) -> Self {
        use wentle::Error::*;
        if let Some(cause) = store_error(&error) {
            return cause.into();
        }
        let kind = match &error {
            File { cause, .. } | Directory { cause, .. }
                if cause.kind() == io::ErrorKind::PermissionDenied =>
            {
                ErrorKind::PermissionDenied
            }
            File { cause, .. } if cause.kind() == io::ErrorKind::StorageFull => ErrorKind::DiskFull,
            File { .. } | Directory { .. } | NotExecutable { .. } | InvalidInput(_) | Utility { .. } => {
                ErrorKind::Invalid
            }
            Limit(_) => ErrorKind::Limit,
            SandboxDropped => ErrorKind::Unavailable,
            _ => return Self::internal(error),
        };
        Self::new(kind, error.to_string())
    }
}

/// The cause may name the store's address, so it goes only to the log.
impl From<&wentle_cluster::Error> for Error {
    fn from(error: &wentle_cluster::Error) -> Self {
        use wentle_cluster::Error::*;
        let message = match error {
            Store(_) => "The object store is unavailable",
            Kubernetes(_) => {
                "The node that has this sandbox cannot be found, since Kubernetes is unavailable"
            }
            HeldElsewhere(_) => "Another node has this sandbox now",
            Fenced(_) => "This node has been replaced, and is stopping",
            _ => return Self::internal(error),
        };
        tracing::warn!("{error}");
        Self::new(ErrorKind::Unavailable, message)
    }
}

impl From<wentle_cluster::Error> for Error {
    fn from(error: wentle_cluster::Error) -> Self {
        Self::from(&error)
    }
}

/// How the object store failed, if that is why a sandbox could not be loaded or saved.
pub fn store_error(error: &wentle::Error) -> Option<&wentle_cluster::Error> {
    let wentle::Error::Host(cause) = error else { return None };
    let cause = cause.get_ref()?;
    cause.downcast_ref().or_else(|| cause.downcast_ref().map(Arc::as_ref))
}

/// How an operation on a file failed, if that is what `error` reports.
pub fn io_kind(error: &wentle::Error) -> Option<io::ErrorKind> {
    if let wentle::Error::File { cause, .. } = error { Some(cause.kind()) } else { None }
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting cannot be honoured.
    #[error("{0}")]
    Setting(String),
    /// The data folder cannot be used.
    #[error("cannot use the data folder {}: {cause}", path.display())]
    DataDir {
        /// As it was given.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The object store or Kubernetes cannot be used.
    #[error("{0}")]
    Store(wentle_cluster::Error),
    /// The template does not give a working sandbox.
    #[error(transparent)]
    Sandbox(#[from] wentle::Error),
}
