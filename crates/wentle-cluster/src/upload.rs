//! Cutting two streams into chunks, and uploading those that the store lacks.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastcdc::v2020::FastCDC;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;

use crate::chunk::{self, CHUNKS, Chunk, ChunkName, Digest, MAX_SIZE, MIN_SIZE, PINS, USUAL_SIZE};
use crate::setup::to_json;
use crate::{Bucket, Record, Result};

/// The most that the end of a stream may take, compressed, to be kept in its record.
const MAX_INLINE: usize = 8 << 10;

/// How many uploads one save has under way.
const PARALLEL: usize = 16;

/// Writes the two streams of a sandbox's files. It may block, and may be called several times.
pub type Source = Arc<dyn Fn([&mut dyn Write; 2]) -> io::Result<()> + Send + Sync>;

/// Uploads the files for `next`, which so far has those of the generation before it. It shares what it can with the
/// record called `origin`.
pub(crate) async fn upload(
    bucket: &Bucket,
    next: &Record,
    source: &Source,
    origin: Option<&str>,
) -> Result<[Vec<Chunk>; 2]> {
    if let Some(origin) = origin {
        let offered = chunks_of(bucket, origin).await?;
        let files = upload_missing(bucket, next, source, &offered).await?;
        let used = files.iter().flatten().filter_map(Chunk::name);
        let shared = Vec::from_iter(used.filter(|name| offered.contains(name)));
        if shared.is_empty() || pin(bucket, next, &shared, origin).await? {
            return Ok(files);
        }
    }
    upload_missing(bucket, next, source, &HashSet::new()).await
}

/// A collection may pass `next` before it has these chunks, and reach `origin` after that has dropped them. But it reads
/// the pins last. So it either sees this pin, or was done with the records while `origin` still had the chunks.
async fn pin(bucket: &Bucket, next: &Record, shared: &[ChunkName], origin: &str) -> Result<bool> {
    let list = to_json(&shared);
    let name = ChunkName { digest: chunk::digest(&list), record: next.id, generation: next.generation };
    bucket.put(&name.key(PINS), list).await?;
    let remaining = chunks_of(bucket, origin).await?;
    Ok(shared.iter().all(|name| remaining.contains(name)))
}

async fn chunks_of(bucket: &Bucket, name: &str) -> Result<HashSet<ChunkName>> {
    Ok(bucket.record(name).await?.iter().flat_map(|record| record.chunks()).collect())
}

async fn upload_missing(
    bucket: &Bucket,
    next: &Record,
    source: &Source,
    offered: &HashSet<ChunkName>,
) -> Result<[Vec<Chunk>; 2]> {
    let (outbox, mut queue) = mpsc::channel(1);
    let known = offered.iter().copied().chain(next.chunks()).map(|name| (name.digest, name)).collect();
    let name = ChunkName { digest: Digest::default(), record: next.id, generation: next.generation };
    let (packer, source) = (Packer { known: RefCell::new(known), name, outbox }, source.clone());
    let cutting = tokio::task::spawn_blocking(move || {
        let [mut first, mut second] = [Cutter::new(&packer), Cutter::new(&packer)];
        source([&mut first, &mut second])?;
        io::Result::Ok([first.finish()?, second.finish()?])
    });
    stream::poll_fn(move |cx| queue.poll_recv(cx))
        .map(Ok)
        .try_for_each_concurrent(PARALLEL, |(name, packed): (ChunkName, Vec<u8>)| async move {
            bucket.put(&name.key(CHUNKS), packed.into()).await
        })
        .await?;
    Ok(cutting.await.map_err(io::Error::other)??)
}

/// Turns pieces into chunks.
struct Packer {
    known: RefCell<HashMap<Digest, ChunkName>>,
    /// That of a new chunk, but for its digest.
    name: ChunkName,
    outbox: mpsc::Sender<(ChunkName, Vec<u8>)>,
}

impl Packer {
    fn pack(&self, piece: &[u8], is_last: bool) -> io::Result<Chunk> {
        let digest = chunk::digest(piece);
        if let Some(name) = self.known.borrow().get(&digest) {
            return Ok(Chunk::Object(*name));
        }
        let (name, packed) = (ChunkName { digest, ..self.name }, chunk::compress(piece)?);
        if is_last && packed.len() <= MAX_INLINE {
            return Ok(Chunk::Inline { inline: BASE64_STANDARD.encode(packed) });
        }
        self.outbox.blocking_send((name, packed)).map_err(|_| ErrorKind::BrokenPipe)?;
        self.known.borrow_mut().insert(digest, name);
        Ok(Chunk::Object(name))
    }
}

/// Cuts a stream where its contents say, so that an insertion changes only the chunk that it falls in.
struct Cutter<'a> {
    packer: &'a Packer,
    uncut: Vec<u8>,
    chunks: Vec<Chunk>,
}

impl<'a> Cutter<'a> {
    fn new(packer: &'a Packer) -> Self {
        Self { packer, uncut: Vec::new(), chunks: Vec::new() }
    }

    /// A cut depends on the next [`MAX_SIZE`] bytes, so that many must follow it unless the stream has ended.
    fn cut(&mut self, has_ended: bool) -> io::Result<()> {
        let (finder, total) = (FastCDC::new(&self.uncut, MIN_SIZE, USUAL_SIZE, MAX_SIZE), self.uncut.len());
        let mut start = 0;
        while total - start >= if has_ended { 1 } else { MAX_SIZE } {
            let (_, end) = finder.cut(start, total - start);
            self.chunks.push(self.packer.pack(&self.uncut[start..end], has_ended && end == total)?);
            start = end;
        }
        self.uncut.drain(..start);
        Ok(())
    }

    fn finish(mut self) -> io::Result<Vec<Chunk>> {
        self.cut(true).map(|()| self.chunks)
    }
}

impl Write for Cutter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(2 * MAX_SIZE - self.uncut.len());
        self.uncut.extend_from_slice(&bytes[..count]);
        if self.uncut.len() == 2 * MAX_SIZE {
            self.cut(false)?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
