//! A command that an agent looks in on from time to time.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::sync::Mutex;

use crate::{Child, ChildStdin, Error, Handle, Log, Result, Window};

/// A running command whose output goes to a [`Log`], with a cursor into that. The methods of its [`Handle`] wait
/// for it and signal it.
///
/// Dropping it does not kill the command, but closes its input and, with the last handle, hangs up its terminal.
#[derive(Debug)]
pub struct LoggedChild {
    handle: Handle,
    stdin: Option<Mutex<ChildStdin>>,
    log: Log,
    cursor: AtomicU64,
}

impl LoggedChild {
    pub(crate) fn new(child: Child, capacity: usize) -> Self {
        let handle = child.handle();
        let sources =
            [child.stdout, child.stderr, child.echo].into_iter().flatten().map(|output| output.source);
        let log = Log::new(handle.clone(), sources.collect(), capacity);
        Self { handle, stdin: child.stdin.map(Mutex::new), log, cursor: 0.into() }
    }

    /// What is new since the last call, as text, waiting up to `wait`. See [`Log::text_window`].
    ///
    /// # Cancel safety
    /// The cursor moves only when a window is returned, so dropping the future loses nothing.
    pub async fn next_window(&self, wait: Duration) -> Window<String> {
        let offset = self.cursor.load(Relaxed);
        let window = self.log.text_window(offset, wait).await;
        self.cursor.fetch_max(window.next_offset, Relaxed);
        window
    }

    /// Its output, for reading bytes or for readers with offsets of their own.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Writes to its input, which must be [piped](crate::Stdio::Piped) or a terminal.
    ///
    /// # Cancel safety
    /// Dropping the future may leave a part of `bytes` written.
    pub async fn send(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.stdin.as_ref().ok_or(Error::StdinClosed)?.lock().await.send(bytes.as_ref()).await
    }

    /// Ends its input. See [`ChildStdin::close`].
    ///
    /// # Cancel safety
    /// If the future is dropped, call this again.
    pub async fn close_stdin(&self) -> Result<()> {
        self.stdin.as_ref().ok_or(Error::StdinClosed)?.lock().await.close().await
    }

    /// A handle that can go to another task.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }
}

impl Deref for LoggedChild {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}
