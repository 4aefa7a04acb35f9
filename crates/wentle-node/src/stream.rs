//! Streams of bytes: a command's pipes, a file, a connection, or the standard streams of a function.

use napi::bindgen_prelude::{Buffer, Uint8Array};
use napi_derive::napi;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;

use crate::closable::Closable;
use crate::error::Result;
use crate::operation::Operation;

/// How much is asked of a source at once.
const CHUNK: usize = 64 << 10;

#[napi]
pub struct Reader(Closable<Mutex<Box<dyn AsyncRead + Send + Unpin>>>);

impl Reader {
    pub fn new(source: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self(Closable::new("stream", Mutex::new(Box::new(source))))
    }
}

#[napi]
impl Reader {
    /// The next bytes, or `null` at the end.
    #[napi]
    pub fn read(&self) -> Result<Operation> {
        self.0.operation(|source| async move {
            let mut chunk = Vec::with_capacity(CHUNK);
            source.lock().await.read_buf(&mut chunk).await?;
            chunk.shrink_to_fit();
            Ok((!chunk.is_empty()).then(|| Buffer::from(chunk)))
        })
    }

    #[napi]
    pub fn close(&self) {
        self.0.close();
    }
}

#[napi]
pub struct Writer(Closable<Mutex<Box<dyn AsyncWrite + Send + Unpin>>>);

impl Writer {
    pub fn new(sink: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self(Closable::new("stream", Mutex::new(Box::new(sink))))
    }
}

#[napi]
impl Writer {
    #[napi]
    pub fn write(&self, chunk: Uint8Array) -> Result<Operation> {
        let chunk = chunk.to_vec();
        self.0.operation(|sink| async move {
            let mut sink = sink.lock().await;
            sink.write_all(&chunk).await?;
            Ok(sink.flush().await?)
        })
    }

    #[napi]
    pub fn end(&self) -> Result<Operation> {
        self.0.operation(|sink| async move { Ok(sink.lock().await.shutdown().await?) })
    }

    #[napi]
    pub fn close(&self) {
        self.0.close();
    }
}
