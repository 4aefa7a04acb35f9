//! What can go wrong.

use std::io;

/// The result of whatever asks the store or Kubernetes.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The messages are for the operator.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A request to the store failed. If it was a write, it may still take effect.
    #[error("the object store failed: {}", with_causes(.0))]
    Store(object_store::Error),
    /// A request for a Lease failed.
    #[error("the Kubernetes API failed: {0}")]
    Kubernetes(String),
    /// A setting, or the store that it names, cannot be used.
    #[error("{0}")]
    Unsuitable(String),
    /// An object is missing or malformed.
    #[error("{key} in the object store is damaged: {why}")]
    Damaged {
        /// Its name below the prefix.
        key: String,
        /// What is wrong with it.
        why: String,
    },
    /// A live node other than this one holds the record, or others keep changing it.
    #[error("another node holds {0}")]
    HeldElsewhere(String),
    /// The other nodes have taken this one for dead, so it must stop.
    #[error("this node has been replaced: {0}")]
    Fenced(String),
    /// A later collection has begun, so this one deleted nothing.
    #[error("another collection has started")]
    Superseded,
    /// The host failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The message has all the causes, so none is given as a source.
impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Store(error)
    }
}

impl Error {
    pub(crate) fn damaged(key: impl Into<String>, why: impl ToString) -> Self {
        Self::Damaged { key: key.into(), why: why.to_string() }
    }
}

/// An HTTP client's own message leaves out the cause, such as a refused connection.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
    causes.fold(
        error.to_string(),
        |all, cause| if all.contains(&cause) { all } else { format!("{all}: {cause}") },
    )
}
