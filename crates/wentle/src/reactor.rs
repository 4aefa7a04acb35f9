//! The tokio runtime that drives the timers and sockets of the host's own programs.

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::OnceLock;

use tokio::runtime::{Builder, Runtime};

/// It is started by the first that needs it.
#[derive(Default)]
pub(crate) struct Reactor(OnceLock<io::Result<Runtime>>);

impl Reactor {
    /// Polls `work` wherever this is polled, inside the context that tokio's timers and sockets need.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> io::Result<T> {
        let start = || Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let tokio =
            self.0.get_or_init(start).as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let mut work = pin!(work);
        poll_fn(|cx| {
            let _context = tokio.enter();
            work.as_mut().poll(cx).map(Ok)
        })
        .await
    }
}

impl Drop for Reactor {
    fn drop(&mut self) {
        // A plain drop would block, and panics inside an async context.
        if let Some(Ok(tokio)) = self.0.take() {
            tokio.shutdown_background();
        }
    }
}
