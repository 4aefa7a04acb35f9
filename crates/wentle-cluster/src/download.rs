//! Reading a stream back from its chunks.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;

use crate::chunk::{self, CHUNKS, Chunk};
use crate::{Bucket, Error, Result};

/// How many chunks are fetched ahead of the reader.
const PARALLEL: usize = 32;

/// A stream that is being fetched and verified. Reading it blocks, and its errors wrap an [`Error`].
pub struct Download {
    bucket: Bucket,
    runtime: Handle,
    current: Cursor<Vec<u8>>,
    requested: VecDeque<AbortOnDropHandle<Result<Packed>>>,
    rest: std::vec::IntoIter<Chunk>,
}

struct Packed {
    chunk: Chunk,
    bytes: Vec<u8>,
}

impl Download {
    pub(crate) fn start(bucket: &Bucket, chunks: Vec<Chunk>) -> Self {
        let (current, requested) = Default::default();
        let (bucket, rest) = (bucket.clone(), chunks.into_iter());
        let mut download = Self { bucket, runtime: Handle::current(), current, requested, rest };
        download.request_more();
        download
    }

    fn request_more(&mut self) {
        for chunk in self.rest.by_ref().take(PARALLEL - self.requested.len()) {
            let task = self.runtime.spawn(Packed::fetch(self.bucket.clone(), chunk));
            self.requested.push_back(AbortOnDropHandle::new(task));
        }
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64
            && let Some(task) = self.requested.pop_front()
        {
            let bytes = self.runtime.block_on(task)?.and_then(Packed::unpack).map_err(io::Error::other)?;
            self.current = Cursor::new(bytes);
            self.request_more();
        }
        self.current.read(buffer)
    }
}

impl Packed {
    async fn fetch(bucket: Bucket, chunk: Chunk) -> Result<Self> {
        let bytes = match &chunk {
            Chunk::Inline { inline } => BASE64_STANDARD.decode(inline).map_err(|why| damaged(&chunk, why))?,
            Chunk::Object(name) => {
                let found = bucket.get(&name.key(CHUNKS)).await?;
                found.ok_or_else(|| damaged(&chunk, "it is missing"))?.0.into()
            }
        };
        Ok(Self { chunk, bytes })
    }

    /// One that is inline has only zlib's checksum.
    fn unpack(self) -> Result<Vec<u8>> {
        let bytes = chunk::decompress(&self.bytes).map_err(|why| damaged(&self.chunk, why))?;
        match self.chunk.name().is_none_or(|name| name.digest == chunk::digest(&bytes)) {
            true => Ok(bytes),
            false => Err(damaged(&self.chunk, "its digest does not match")),
        }
    }
}

fn damaged(chunk: &Chunk, why: impl ToString) -> Error {
    Error::damaged(chunk.name().map_or_else(|| "a record".into(), |name| name.key(CHUNKS)), why)
}
