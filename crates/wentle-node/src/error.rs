//! Errors as Node has them: an `Error` with a `code`. `js/errors.ts` lists the codes.

use std::io;
use std::path::Path;

use napi::Env;
use napi::bindgen_prelude::{JsError, JsValue, Unknown};
use wentle::{Error, SnapshotFault};
use wentle_abi::Errno;

use crate::values::{limit_name, text};

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Wentle(Error),
    /// The thing with this name has been closed.
    Closed(&'static str),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::SandboxDropped => Self::Closed("sandbox"),
            error => Self::Wentle(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Error::Host).into()
    }
}

/// What a synchronous method throws. None of their errors has more to say.
impl From<Failure> for JsError<String> {
    fn from(failure: Failure) -> Self {
        napi::Error::new(failure.code(), failure.message()).into()
    }
}

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Error::InvalidInput(message.into()).into()
    }

    pub fn into_exception(self, env: &Env) -> napi::Result<Unknown<'_>> {
        let mut exception = env.create_error(napi::Error::from_reason(self.message()))?;
        exception.set("code", self.code())?;
        if let Some((name, value)) = self.detail() {
            exception.set(name, value)?;
        }
        Ok(exception.to_unknown())
    }

    fn message(&self) -> String {
        match self {
            Self::Wentle(error) => error.to_string(),
            Self::Closed(name) => format!("the {name} is closed"),
        }
    }

    fn code(&self) -> String {
        let Self::Wentle(error) = self else { return "ERR_WENTLE_CLOSED".into() };
        let code = match error {
            Error::NotExecutable { cause, .. }
            | Error::Directory { cause, .. }
            | Error::File { cause, .. }
            | Error::HostFile { cause, .. }
            | Error::Host(cause) => return errno_name(cause),
            Error::ProgramNotFound(_) => "ENOENT",
            Error::Exited | Error::StdinClosed => "EPIPE",
            Error::InvalidInput(_) | Error::NoTerminal => "ERR_INVALID_ARG_VALUE",
            Error::SessionEnded(_) => "ERR_WENTLE_SESSION_ENDED",
            Error::Limit(_) => "ERR_WENTLE_LIMIT",
            Error::Utility { .. } => "ERR_WENTLE_ARCHIVE",
            Error::Snapshot { .. } => "ERR_WENTLE_SNAPSHOT",
            Error::MissingMount(_) => "ERR_WENTLE_MISSING_MOUNT",
            Error::Conflict(_) => "ERR_WENTLE_CONFLICT",
            Error::GitData(_) => "ERR_WENTLE_GIT_DATA",
            Error::Changes(_) => "ERR_WENTLE_CHANGES",
            Error::Module { .. } => "ERR_WENTLE_WASM",
            _ => "ERR_WENTLE",
        };
        code.into()
    }

    /// One more property of the exception.
    fn detail(&self) -> Option<(&'static str, String)> {
        let Self::Wentle(error) = self else { return None };
        let path: &Path = match error {
            Error::Limit(limit) => return Some(("limit", limit_name(*limit).into())),
            Error::Snapshot { fault, .. } => return Some(("reason", fault_name(*fault).into())),
            Error::ProgramNotFound(program) | Error::NotExecutable { program, .. } => program.as_ref(),
            Error::Directory { path, .. } | Error::File { path, .. } | Error::HostFile { path, .. } => path,
            Error::MissingMount(path) | Error::Conflict(path) | Error::GitData(path) => path,
            _ => return None,
        };
        Some(("path", text(path)))
    }
}

/// A guest's error has no number, but it has the text that Linux gives to one.
fn errno_name(cause: &io::Error) -> String {
    let message = cause.to_string();
    let text = message.split(" (os error").next();
    let errno = (1..=u8::MAX.into()).filter_map(Errno::from_code).find(|errno| Some(errno.text()) == text);
    format!("{:?}", errno.unwrap_or(Errno::EIO))
}

fn fault_name(fault: SnapshotFault) -> &'static str {
    match fault {
        SnapshotFault::Truncated => "truncated",
        SnapshotFault::TooLarge => "tooLarge",
        SnapshotFault::TooNew => "tooNew",
        _ => "corrupt",
    }
}
