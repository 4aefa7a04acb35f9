//! Errors as Python's exceptions. Where Python has a class for the occasion it is used; `_errors.py` has the rest.

use std::io;
use std::path::Path;

use pyo3::exceptions::{PyBrokenPipeError, PyOSError, PyValueError};
use pyo3::prelude::*;
use wentle::{Error, SnapshotFault};

use crate::values::limit_name;

pub type Result<T> = std::result::Result<T, Failure>;

/// What went wrong. It holds no Python object, so any thread may make and drop one.
pub enum Failure {
    Wentle(Error),
    /// The thing with this name has been closed.
    Closed(&'static str),
    Forked,
    /// A read would hold more than this many bytes.
    TooLong(usize),
}

impl Failure {
    pub fn invalid(message: String) -> Self {
        Error::InvalidInput(message).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Wentle(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Wentle(error.downcast().unwrap_or_else(Error::Host))
    }
}

const FORKED: &str = "Wentle cannot be used in a process that was forked after its threads had started: \
    use multiprocessing's \"spawn\" method, or fork before making the first sandbox";

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Wentle(error) => exception(error),
            Failure::Closed(name) => own("ClosedError", format!("the {name} is closed"), None),
            Failure::Forked => own("ForkedError", FORKED.into(), None),
            Failure::TooLong(limit) => {
                let message = format!("one read cannot return more than {limit} bytes: read in pieces");
                own("LimitError", message, Some(("limit", "output".as_ref())))
            }
        }
    }
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::ProgramNotFound(program) => {
            os_error(&io::Error::new(io::ErrorKind::NotFound, "command not found"), Some(program.as_ref()))
        }
        Error::NotExecutable { program, cause } => os_error(&cause, Some(program.as_ref())),
        Error::Directory { path, cause } | Error::File { path, cause } | Error::HostFile { path, cause } => {
            os_error(&cause, Some(&path))
        }
        Error::Host(cause) => os_error(&cause, None),
        Error::Exited | Error::StdinClosed => PyBrokenPipeError::new_err((EPIPE, message)),
        Error::InvalidInput(_) | Error::NoTerminal => PyValueError::new_err(message),
        Error::SandboxDropped => Failure::Closed("sandbox").into(),
        Error::SessionEnded(_) => own("SessionEndedError", message, None),
        Error::Limit(limit) => own("LimitError", message, Some(("limit", limit_name(limit).as_ref()))),
        Error::Utility { .. } => own("ArchiveError", message, None),
        Error::Snapshot { fault, .. } => {
            let reason = match fault {
                SnapshotFault::Truncated => "truncated",
                SnapshotFault::TooLarge => "too_large",
                SnapshotFault::TooNew => "too_new",
                _ => "corrupt",
            };
            own("SnapshotError", message, Some(("reason", reason.as_ref())))
        }
        Error::MissingMount(path) => own("MissingMountError", message, Some(("filename", path.as_ref()))),
        Error::Conflict(path) => own("ConflictError", message, Some(("filename", path.as_ref()))),
        Error::GitData(path) => own("GitDataError", message, Some(("filename", path.as_ref()))),
        Error::Changes(_) => own("ChangesError", message, None),
        Error::Module { .. } => own("WasmError", message, None),
        _ => own("Error", message, None),
    }
}

/// One of the package's own exceptions, perhaps with an attribute.
fn own(class: &str, message: String, attribute: Option<(&str, &std::ffi::OsStr)>) -> PyErr {
    let make = |py: Python| {
        let exception = py.import("wentle._errors")?.getattr(class)?.call1((message,))?;
        if let Some((name, value)) = attribute {
            exception.setattr(name, value)?;
        }
        Ok(PyErr::from_value(exception))
    };
    Python::attach(make).unwrap_or_else(|error| error)
}

const EIO: i32 = 5;
const EPIPE: i32 = 32;
const LAST_ERRNO: i32 = 133;

/// `OSError` picks its subclass by number. A guest's error has none, so it gets that of the host's error with the
/// same text, or else of the same kind.
fn os_error(cause: &io::Error, path: Option<&Path>) -> PyErr {
    let text = |error: &io::Error| {
        error.to_string().split(" (os error").next().map(String::from).unwrap_or_default()
    };
    let known = || (1..=LAST_ERRNO).map(io::Error::from_raw_os_error);
    let message = text(cause);
    let number = cause.raw_os_error().or_else(|| {
        let alike = known().find(|it| text(it) == message);
        alike.or_else(|| known().find(|it| it.kind() == cause.kind()))?.raw_os_error()
    });
    PyOSError::new_err((number.unwrap_or(EIO), message, path.map(|path| path.as_os_str().to_owned())))
}
