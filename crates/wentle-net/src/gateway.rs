//! The program through which one sandbox makes its requests.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use wentle_abi::http::Failure;

use crate::connect::connect;
use crate::exchange::{Progress, exchange};
use crate::request::Request;
use crate::{Error, Policy, Result};

/// About the most that one request holds in buffers, for charging to its sandbox.
pub const BUFFER_BYTES: u64 = 768 << 10;

/// How many requests may use the host's sockets and resolver at once. The rest wait.
const MAX_REQUESTS: usize = 16;

/// curl's default.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(300);

/// Makes one sandbox's HTTP requests.
pub struct Gateway {
    policy: Policy,
    turns: Arc<Semaphore>,
}

/// Who makes a request, for the audit event.
#[derive(Clone, Copy)]
pub struct Caller {
    /// The sandbox's id.
    pub sandbox: u64,
    /// The process that runs the gateway's program.
    pub pid: i32,
}

/// Logs a request when it ends, however it ends: killing its process drops this too.
struct Audit {
    caller: Caller,
    method: String,
    url: String,
    start: Instant,
    progress: Progress,
    error: Option<String>,
}

impl Drop for Audit {
    fn drop(&mut self) {
        tracing::info!(
            target: "wentle::audit",
            sandbox = self.caller.sandbox,
            pid = self.caller.pid,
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

impl Gateway {
    /// A gateway that allows what `policy` grants.
    pub fn new(policy: Policy) -> Self {
        Self { policy, turns: Arc::new(Semaphore::new(MAX_REQUESTS)) }
    }

    /// Makes the request that `args` describe, as [`wentle_abi::http`] lays down. It needs tokio's context.
    ///
    /// # Cancel safety
    /// Dropping the future closes the connection.
    pub async fn run(
        &self,
        caller: Caller,
        args: &[OsString],
        input: impl AsyncRead + Send + 'static,
        output: impl AsyncWrite + Unpin,
    ) -> std::result::Result<(), (Failure, String)> {
        let mut request = Request::parse(args).map_err(|error| (error.failure, error.message))?;
        let mut audit = Audit {
            caller,
            method: request.method.to_string(),
            url: format!("{}{}", request.origin, request.target),
            start: Instant::now(),
            progress: Progress::default(),
            error: Some("killed".into()),
        };
        let timeout = request.timeout;
        let work = async {
            self.policy.admit(&mut request)?;
            let permit =
                self.turns.clone().acquire_owned().await.map_err(|it| Error::new(Failure::Connect, it))?;
            let (permit, connect_timeout) =
                (Arc::new(permit), request.connect_timeout.unwrap_or(CONNECT_TIMEOUT));
            let connection =
                within(Some(connect_timeout), connect(&self.policy, &request, permit.clone())).await;
            let connection =
                connection.unwrap_or_else(|| Err(timed_out("Connection", connect_timeout, "")))?;
            exchange(connection, request, input, output, &mut audit.progress).await
        };
        let outcome = within(timeout, work).await.unwrap_or_else(|| {
            let received = format!(" with {} bytes received", audit.progress.received);
            Err(timed_out("Operation", audit.start.elapsed(), &received))
        });
        audit.error = outcome.as_ref().err().map(|error| error.message.clone());
        outcome.map_err(|error| (error.failure, error.message))
    }
}

/// `None` if the time runs out first.
async fn within<T>(limit: Option<Duration>, work: impl Future<Output = Result<T>>) -> Option<Result<T>> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, work).await.ok(),
        None => Some(work.await),
    }
}

fn timed_out(what: &str, after: Duration, detail: &str) -> Error {
    Error::new(Failure::Timeout, format!("{what} timed out after {} milliseconds{detail}", after.as_millis()))
}
