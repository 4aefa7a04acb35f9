//! Why a command ends early.

use std::fmt::Display;
use std::io;

use crate::report;

/// The result of a command, or of a step in one.
pub type Result<T> = std::result::Result<T, Error>;

/// What to print on standard error, and the status to exit with.
#[derive(Debug)]
pub struct Error {
    cause: Cause,
    status: u8,
}

#[derive(Debug)]
enum Cause {
    Text(String),
    Command(command::Error),
    UnknownFlag { flag: String, text: String },
}

/// Makes an [`Error::fatal`] from the arguments of `format!`.
#[macro_export]
macro_rules! fatal {
    ($($format:tt)*) => { $crate::Error::fatal(format!($($format)*)) };
}

impl Error {
    /// Prints `text` as it is.
    #[cold]
    pub fn plain(text: impl Into<String>, status: u8) -> Self {
        Self { cause: Cause::Text(text.into()), status }
    }

    /// `fatal: message`, with status 128.
    pub fn fatal(message: impl Display) -> Self {
        Self::plain(format!("fatal: {message}"), 128)
    }

    /// `error: message`, with status 1.
    pub fn failure(message: impl Display) -> Self {
        Self::plain(format!("error: {message}"), 1)
    }

    /// `error: message`, with status 129: a mistake on the command line.
    pub fn usage(message: impl Display) -> Self {
        Self::failure(message).with_status(129)
    }

    /// Like [`Self::usage`], for a `flag` that the command does not have.
    pub(crate) fn for_flag(flag: &str, message: impl Display) -> Self {
        Self {
            cause: Cause::UnknownFlag { flag: flag.into(), text: format!("error: {message}") },
            status: 129,
        }
    }

    /// The flag that the command did not know, if that is what went wrong.
    pub fn unknown_flag(&self) -> Option<&str> {
        match &self.cause {
            Cause::UnknownFlag { flag, .. } => Some(flag),
            _ => None,
        }
    }

    /// Whether it ends a command even if that goes on after other errors.
    pub fn is_fatal(&self) -> bool {
        !self.text().starts_with("error: ")
    }

    /// Something that git has and this one lacks.
    pub fn unsupported(what: impl Display) -> Self {
        Self::fatal(format_args!("{what} is unsupported in this sandbox's git"))
    }

    /// Ends the command with `status` and no message.
    pub fn silent(status: u8) -> Self {
        Self::plain("", status)
    }

    /// Replaces the exit status.
    #[must_use]
    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    /// Gives the message, without its `fatal:` or `error:`, to `reword`.
    #[must_use]
    pub fn reworded(self, reword: impl FnOnce(&str) -> Self) -> Self {
        match &self.cause {
            Cause::Text(text) if !text.is_empty() => {
                reword(text.strip_prefix("fatal: ").or(text.strip_prefix("error: ")).unwrap_or(text))
            }
            _ => self,
        }
    }

    /// What [`Self::report`] would print, for a server to send instead.
    pub fn text(&self) -> &str {
        match &self.cause {
            Cause::Text(text) | Cause::UnknownFlag { text, .. } => text,
            Cause::Command(_) => "fatal: write error",
        }
    }

    /// Prints the error, and returns its exit status.
    pub fn report(&self) -> u8 {
        match &self.cause {
            Cause::Text(text) if text.is_empty() => {}
            Cause::Text(text) | Cause::UnknownFlag { text, .. } => report::note(text),
            Cause::Command(error) => error.report(),
        }
        self.status
    }
}

impl From<command::Error> for Error {
    fn from(error: command::Error) -> Self {
        Self { cause: Cause::Command(error), status: 128 }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::fatal(command::error_text(&error))
    }
}

/// Says what was being done when a system call failed.
pub trait Context<T> {
    /// Fails with `fatal: what: why`.
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| fatal!("{}: {}", what(), command::error_text(&error)))
    }
}
