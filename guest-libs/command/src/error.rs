//! Diagnostics in GNU's form: `command: what: why`.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::io::{self, Write};

use crate::{Output, program_name, quote};

/// The result of a command, or of a step in one.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command, or its work on one operand, ends early.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    status: Option<u8>,
    points_to_help: bool,
}

impl Error {
    /// An error that is printed as `command: message`.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), status: None, points_to_help: false }))
    }

    /// A mistake on the command line: the message is followed by a pointer to `--help`.
    #[cold]
    pub fn usage(message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.0.points_to_help = true;
        error
    }

    /// Ends the command with `status` and no message.
    pub fn silent(status: u8) -> Self {
        Self::new("").with_status(status)
    }

    /// Replaces the command's usual failure status.
    #[must_use]
    pub fn with_status(mut self, status: u8) -> Self {
        self.0.status = Some(status);
        self
    }

    /// The exit status, if this error names one.
    pub fn status(&self) -> Option<u8> {
        self.0.status
    }

    /// Prints the error, for a command that then goes on.
    pub fn report(&self) {
        if !self.0.message.is_empty() {
            warn(&self.0.message);
        }
        if self.0.points_to_help {
            to_stderr(&format!("Try '{} --help' for more information.\n", program_name()));
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(error_text(&error)))
    }
}

/// Says what was being done when a system call failed.
pub trait Context<T> {
    /// Makes the message `what: why`.
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T>;

    /// Makes the message `name: why`, with the file's name quoted if a shell would need that.
    fn on(self, name: impl AsRef<OsStr>) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    #[inline]
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| explain(&what(), &error))
    }

    #[inline]
    fn on(self, name: impl AsRef<OsStr>) -> Result<T> {
        self.context(|| quote::if_needed(name))
    }
}

#[cold]
fn explain(what: &dyn Display, error: &io::Error) -> Error {
    Error::new(format!("{what}: {}", error_text(error)))
}

/// What `strerror` says, without the number that `std` appends.
pub fn error_text(error: &io::Error) -> String {
    let mut text = error.to_string();
    if let Some(at) = text.rfind(" (os error ") {
        text.truncate(at);
    }
    text
}

/// Prints `command: message` on standard error, after any pending standard output.
pub fn warn(message: impl Display) {
    to_stderr(&format!("{}: {message}\n", program_name()));
}

fn to_stderr(text: &str) {
    Output::flush_stdout_or_defer();
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Does `work` on each item, reporting failures and going on. Returns the exit status.
pub fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> Result<()>) -> u8 {
    let failures = items.into_iter().filter_map(|item| work(item).err());
    u8::from(failures.inspect(Error::report).count() > 0)
}
