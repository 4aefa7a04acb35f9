//! Shell scripts with their expected results, kept as data files.
//!
//! A [`Suite`] is a selection of the cases under one folder. It can [`record`](Suite::record) their
//! expectations from real bash, [`confirm`](Suite::confirm) them against it, or [`run`](Suite::run)
//! them under any program that takes `-c SCRIPT`. `tests/cases/README.md` describes the files.
//!
//! ```no_run
//! # fn main() -> Result<(), wentle_cases::Error> {
//! let report = wentle_cases::Suite::load("tests/cases", &["tools/awk"])?.run("target/release/wentle")?;
//! assert!(report.is_success(), "{report}");
//! # Ok(())
//! # }
//! ```

mod escape;
mod format;
mod process;
mod reference;
mod report;
mod suite;

use std::io;
use std::path::PathBuf;

pub use reference::Reference;
pub use report::Report;
pub use suite::Suite;

/// Why cases could not be tried at all. A case that fails is part of a [`Report`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or a program could not be started.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A case file is malformed.
    #[error("{}:{line}: {message}", path.display())]
    Format {
        /// The case file.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// A filter selects nothing, which is more likely a slip than a success.
    #[error("no case matches `{0}`")]
    NoMatch(String),
    /// Real bash could not be started inside bubblewrap.
    #[error("cannot run bash under bwrap (is bubblewrap installed, and are user namespaces allowed?): {0}")]
    Reference(String),
}

impl Error {
    fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}
