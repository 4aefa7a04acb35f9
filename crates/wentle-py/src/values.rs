//! The plain values that cross to and from Python.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::Duration;

use pyo3::prelude::*;
use wentle::{ExitStatus, Limit, State};

use crate::error::{Failure, Result};

/// A script, a name or a path in the sandbox. It crosses as bytes, whatever the host's locale is.
#[derive(Clone)]
pub struct Text(pub OsString);

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(OsString::from_vec(object.extract()?)))
    }
}

impl AsRef<OsStr> for Text {
    fn as_ref(&self) -> &OsStr {
        &self.0
    }
}

impl AsRef<Path> for Text {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

pub fn bytes(text: impl Into<OsString>) -> Vec<u8> {
    text.into().into_vec()
}

/// A length of time, where infinity means no limit.
pub fn time_limit(name: &str, seconds: f64) -> Result<Option<Duration>> {
    match seconds >= 0.0 {
        true => Ok(Duration::try_from_secs_f64(seconds).ok()),
        false => Err(Failure::invalid(format!("{name} must be zero or more seconds, not {seconds}"))),
    }
}

pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Timeout => "timeout",
        Limit::CpuTime => "cpu_time",
        Limit::Output => "output",
        Limit::Memory => "memory",
        Limit::Disk => "disk",
        Limit::Processes => "processes",
        Limit::Descriptors => "descriptors",
        _ => "other",
    }
}

#[derive(IntoPyObject)]
pub struct Status {
    returncode: i32,
    limit: Option<&'static str>,
    duration: f64,
    cpu_time: f64,
    ended_session: bool,
}

impl From<ExitStatus> for Status {
    fn from(status: ExitStatus) -> Self {
        Self {
            returncode: status.signal().map_or(status.shell_code().into(), |signal| -signal.number()),
            limit: status.limit().map(limit_name),
            duration: status.duration().as_secs_f64(),
            cpu_time: status.cpu_time().as_secs_f64(),
            ended_session: status.ended_session(),
        }
    }
}

pub fn state_name(state: State) -> &'static str {
    match state {
        State::WaitingForInput => "waiting_for_input",
        State::Stopped => "stopped",
        State::Exited(_) => "exited",
        _ => "running",
    }
}
