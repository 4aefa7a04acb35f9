//! Streams of bytes: a command's pipes, a file, or the standard streams of a Python command.

use bytes::BytesMut;
use pyo3::prelude::*;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;

use crate::error::{Failure, Result};
use crate::operation::Operation;
use crate::ownership::Closable;

/// How much is asked of a source at once.
const CHUNK: usize = 64 << 10;

/// The most that one read returns. A guest's output need never end, nor hold a newline.
const MAX_READ: usize = 64 << 20;

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Reader(Closable<Mutex<Buffered>>);

/// Bytes leave the buffer only in the poll that returns them, so a read that is cancelled loses none.
struct Buffered {
    source: Box<dyn AsyncRead + Send + Unpin>,
    buffer: BytesMut,
}

impl Buffered {
    /// Adds at most `size` bytes, and returns whether there were any.
    async fn fill(&mut self, size: usize) -> Result<bool> {
        if self.buffer.len() > MAX_READ {
            return Err(Failure::TooLong(MAX_READ));
        }
        self.buffer.reserve(size);
        Ok((&mut self.source).take(size as u64).read_buf(&mut self.buffer).await? > 0)
    }

    fn take(&mut self, size: usize) -> Vec<u8> {
        self.buffer.split_to(size.min(self.buffer.len())).to_vec()
    }

    async fn read_some(&mut self, size: usize) -> Result<Vec<u8>> {
        if self.buffer.is_empty() && size > 0 {
            self.fill(size.min(CHUNK)).await?;
        }
        Ok(self.take(size))
    }

    async fn read_all(&mut self) -> Result<Vec<u8>> {
        while self.fill(CHUNK).await? {}
        Ok(self.take(usize::MAX))
    }

    async fn read_line(&mut self) -> Result<Vec<u8>> {
        let mut searched = 0;
        loop {
            if let Some(index) = self.buffer[searched..].iter().position(|byte| *byte == b'\n') {
                return Ok(self.take(searched + index + 1));
            }
            searched = self.buffer.len();
            if !self.fill(CHUNK).await? {
                return Ok(self.take(searched));
            }
        }
    }
}

impl Reader {
    pub fn new(source: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self(Closable::new(
            "stream",
            Mutex::new(Buffered { source: Box::new(source), buffer: BytesMut::new() }),
        ))
    }
}

#[pymethods]
impl Reader {
    fn read_some(&self, size: usize) -> Result<Operation> {
        self.0.operation(|reader| async move { reader.lock().await.read_some(size).await })
    }

    fn read_all(&self) -> Result<Operation> {
        self.0.operation(|reader| async move { reader.lock().await.read_all().await })
    }

    fn read_line(&self) -> Result<Operation> {
        self.0.operation(|reader| async move { reader.lock().await.read_line().await })
    }

    fn close(&self) {
        self.0.close();
    }
}

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Writer(Closable<Mutex<Box<dyn AsyncWrite + Send + Unpin>>>);

impl Writer {
    pub fn new(sink: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self(Closable::new("stream", Mutex::new(Box::new(sink))))
    }
}

#[pymethods]
impl Writer {
    /// Nothing is held back afterwards, so closing has nothing to wait for.
    fn write(&self, data: Vec<u8>) -> Result<Operation> {
        self.0.operation(|writer| async move {
            let mut writer = writer.lock().await;
            writer.write_all(&data).await?;
            Ok(writer.flush().await?)
        })
    }

    fn close(&self) {
        self.0.close();
    }
}
