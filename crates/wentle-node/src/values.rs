//! The plain values that cross to and from JavaScript.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::time::Duration;

use napi::Either;
use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;
use wentle::{ExitStatus, Limit, State, User};

use crate::error::Result;

/// What is written: text, as UTF-8, or bytes.
pub type Data = Either<String, Uint8Array>;

pub fn bytes(data: Data) -> Vec<u8> {
    match data {
        Either::A(text) => text.into(),
        Either::B(bytes) => bytes.to_vec(),
    }
}

/// A name, with U+FFFD for what is not UTF-8.
pub fn text(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().into_owned()
}

/// The variables that have a value.
pub fn variables(env: Option<HashMap<String, Option<String>>>) -> impl Iterator<Item = (String, String)> {
    env.into_iter().flatten().filter_map(|(name, value)| Some((name, value?)))
}

pub fn user_named(name: Option<String>) -> Result<Option<User>> {
    Ok(name.map(|name| name.parse()).transpose()?)
}

/// `Infinity` means no limit.
pub fn time_limit(milliseconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(milliseconds / 1e3).ok()
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Timeout => "timeout",
        Limit::CpuTime => "cpuTime",
        Limit::Output => "output",
        Limit::Memory => "memory",
        Limit::Disk => "disk",
        Limit::Processes => "processes",
        Limit::Descriptors => "descriptors",
        _ => "other",
    }
}

pub fn state_name(state: State) -> &'static str {
    match state {
        State::WaitingForInput => "waitingForInput",
        State::Stopped => "stopped",
        State::Exited(_) => "exited",
        _ => "running",
    }
}

#[napi(object, object_from_js = false, use_nullable = true)]
pub struct Status {
    pub exit_code: u8,
    pub signal: Option<String>,
    pub limit: Option<&'static str>,
    pub duration: f64,
    pub cpu_time: f64,
    pub ended_session: bool,
}

impl From<ExitStatus> for Status {
    fn from(status: ExitStatus) -> Self {
        Self {
            exit_code: status.shell_code(),
            signal: status.signal().map(|signal| signal.to_string()),
            limit: status.limit().map(limit_name),
            duration: milliseconds(status.duration()),
            cpu_time: milliseconds(status.cpu_time()),
            ended_session: status.ended_session(),
        }
    }
}

#[napi]
pub fn excerpt(text: String, budget: f64) -> String {
    wentle::excerpt(&text, budget as usize).to_string()
}
