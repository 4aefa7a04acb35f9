//! What can go wrong in a guest build.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a build step.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a build step failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{what} is missing; install it with `{command}`")]
    Missing { what: String, command: String },
    #[error("could not {task}{detail}")]
    Tool { task: String, detail: String },
    #[error("could not download {file}{failures}\nGet it some other way and save it as {}. Its SHA-256 is {sha256}.", path.display())]
    Download { file: String, failures: String, path: PathBuf, sha256: String },
    #[error("{}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
    #[error("there is no guest module `{name}`; there are: {known}")]
    UnknownModule { name: String, known: String },
    #[error("no guest workspace's Cargo.lock lists {0} from a registry")]
    UnknownCrate(String),
}

impl Error {
    pub(crate) fn invalid(path: &Path, problem: impl ToString) -> Self {
        Self::Invalid { path: path.into(), problem: problem.to_string() }
    }
}

/// Names the file that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.into(), cause })
    }
}
