//! A sandbox's files as streams. Each step runs on the sandbox's threads, since a mount may be slow.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use async_task::Task;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use wentle_kernel::{Kernel, Result};
use wentle_vfs::File;

use crate::error::io_error;
use crate::files::append_all;

const CHUNK: usize = 256 << 10;

/// Reads a file from start to end. From [`Files::open`](crate::Files::open).
///
/// # Cancel safety
/// A read that is dropped has taken nothing.
pub struct FileReader {
    kernel: Arc<Kernel>,
    file: Arc<File>,
    offset: u64,
    fetched: VecDeque<u8>,
    fetching: Option<Task<Result<Vec<u8>>>>,
}

impl FileReader {
    pub(crate) fn new(kernel: Arc<Kernel>, file: File) -> Self {
        Self { kernel, file: Arc::new(file), offset: 0, fetched: VecDeque::new(), fetching: None }
    }
}

impl AsyncRead for FileReader {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        if this.fetched.is_empty() {
            let (file, offset) = (this.file.clone(), this.offset);
            let fetch = async move {
                let mut chunk = vec![0; CHUNK];
                file.read_at(&mut chunk, offset).map(|count| chunk.truncate(count)).and(Ok(chunk))
            };
            let chunk =
                ready!(Pin::new(this.fetching.get_or_insert_with(|| this.kernel.spawn(fetch))).poll(cx));
            this.fetching = None;
            this.fetched = chunk.map_err(io_error)?.into();
            this.offset += this.fetched.len() as u64;
        }
        let count = this.fetched.read(buffer.initialize_unfilled())?;
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

/// Writes a file from start to end. From [`Files::create`](crate::Files::create).
///
/// As with `tokio::fs::File`, a write goes on in the background, also if this is dropped. Flush to wait for it and to
/// learn whether it failed.
///
/// # Cancel safety
/// A single write that is dropped has written nothing.
pub struct FileWriter {
    kernel: Arc<Kernel>,
    file: Arc<File>,
    writing: Option<Task<Result<()>>>,
}

impl FileWriter {
    pub(crate) fn new(kernel: Arc<Kernel>, file: File) -> Self {
        Self { kernel, file: Arc::new(file), writing: None }
    }

    /// Flushes, and then waits until a file of a read-write mount is on the host's disk.
    ///
    /// # Cancel safety
    /// What was written stays, and may not be on the disk yet.
    pub async fn sync_all(&mut self) -> io::Result<()> {
        self.flush().await?;
        let file = self.file.clone();
        self.kernel.spawn(async move { file.sync() }).await.map_err(io_error)
    }
}

impl AsyncWrite for FileWriter {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        ready!(self.as_mut().poll_flush(cx))?;
        let count = bytes.len().min(CHUNK);
        let (file, chunk) = (self.file.clone(), bytes[..count].to_vec());
        self.writing = Some(self.kernel.spawn(async move { append_all(&file, &chunk) }));
        Poll::Ready(Ok(count))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        let Some(writing) = &mut self.writing else { return Poll::Ready(Ok(())) };
        let outcome = ready!(Pin::new(writing).poll(cx));
        self.writing = None;
        Poll::Ready(outcome.map_err(io_error))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

impl Drop for FileWriter {
    fn drop(&mut self) {
        self.writing.take().into_iter().for_each(Task::detach);
    }
}
