//! The audit event of a request.

use std::time::{Duration, Instant};

use crate::Error;
use crate::origin::Origin;

const KILLED: &str = "killed";

/// Who makes a request.
#[derive(Clone, Copy)]
pub struct Caller {
    /// The sandbox's id.
    pub sandbox: u64,
    /// The process that runs the gateway's program, or that made the connection.
    pub pid: i32,
}

/// How far a response has come.
#[derive(Default)]
pub struct Progress {
    pub status: Option<u16>,
    pub received: u64,
}

/// Logs a request when it ends, however it ends: killing its process drops this too.
pub struct Audit {
    caller: Option<Caller>,
    method: String,
    url: String,
    start: Instant,
    pub progress: Progress,
    error: Option<String>,
}

impl Audit {
    pub fn new(caller: Caller, method: &str, origin: &Origin, target: &str) -> Self {
        Self {
            caller: Some(caller),
            method: method.into(),
            url: format!("{origin}{target}"),
            start: Instant::now(),
            progress: Progress::default(),
            error: Some(KILLED.into()),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    pub fn succeed(&mut self) {
        self.error = None;
    }

    pub(crate) fn fail(&mut self, error: &Error) {
        self.error = Some(error.message.clone());
    }

    /// Logs nothing after all.
    pub fn dismiss(mut self) {
        self.caller = None;
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        let Some(Caller { sandbox, pid }) = self.caller else { return };
        // A client that follows a redirect need not wait for its body.
        self.error.take_if(|error| error == KILLED && matches!(self.progress.status, Some(300..400)));
        tracing::info!(
            target: "wentle::audit",
            sandbox,
            pid,
            method = self.method,
            url = self.url,
            status = self.progress.status,
            bytes = self.progress.received,
            elapsed = ?self.start.elapsed(),
            error = self.error,
            "request",
        );
    }
}
