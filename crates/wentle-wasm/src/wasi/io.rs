//! Reading and writing through arrays of iovecs.

use wentle_abi::Errno;
use wentle_abi::process::Span as Iovec;
use wentle_kernel::{Fd, Result};

use crate::call::Call;
use crate::memory::Span;

/// As on Linux.
const MAX_IOVECS: u32 = 1024;

/// Several iovecs pass through one buffer of at most this size, so that a small write to a pipe stays atomic and a
/// read does not wait twice. More than that is a short read or write.
const GATHER_LIMIT: usize = 64 << 10;

/// The iovecs that are not empty.
pub enum Vectors {
    One(Span),
    Many(Vec<Span>),
}

pub fn vectors(call: &mut Call, iovecs: u32, count: u32) -> Result<Vectors> {
    let memory = &mut call.memory;
    if count == 1 {
        let Iovec { address, len } = memory.read(iovecs)?;
        return Ok(Vectors::One(if len == 0 { Span::default() } else { memory.span(address, len)? }));
    }
    let iovecs = memory.read_array::<Iovec>(iovecs, count, MAX_IOVECS)?;
    let spans =
        iovecs.iter().filter(|iovec| iovec.len > 0).map(|iovec| memory.span(iovec.address, iovec.len));
    let spans = spans.collect::<Result<Vec<_>>>()?;
    if u32::try_from(total(&spans)).is_err() {
        return Err(Errno::EINVAL);
    }
    Ok(match spans[..] {
        [] => Vectors::One(Span::default()),
        [span] => Vectors::One(span),
        _ => Vectors::Many(spans),
    })
}

pub fn total(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.len()).sum()
}

/// Copies the first `limit` bytes of `spans`.
pub fn gather(call: &mut Call, spans: &[Span], limit: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(total(spans).min(limit));
    for span in spans {
        let len = span.len().min(limit - bytes.len());
        bytes.extend_from_slice(&call.memory.get(*span)[..len]);
    }
    bytes
}

pub fn scatter(call: &mut Call, spans: &[Span], bytes: &[u8]) -> usize {
    spans.iter().fold(0, |done, span| done + call.memory.fill(*span, &bytes[done..]))
}

async fn read(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    at: Option<u64>,
    nread: u32,
) -> Result<()> {
    let (file, nread) = (call.process.file(fd)?, call.memory.out(nread)?);
    let count = match vectors(call, iovecs, count)? {
        Vectors::One(span) => call.thread.read(&file, &mut call.memory.buffer(span), at).await?,
        Vectors::Many(spans) => {
            let mut bytes = vec![0; total(&spans).min(GATHER_LIMIT)];
            let count = call.thread.read(&file, &mut bytes, at).await?;
            scatter(call, &spans, &bytes[..count])
        }
    };
    call.memory.put(nread, count as u32);
    Ok(())
}

async fn write(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    at: Option<u64>,
    nwritten: u32,
) -> Result<()> {
    let (file, nwritten) = (call.process.file(fd)?, call.memory.out(nwritten)?);
    let count = match vectors(call, iovecs, count)? {
        Vectors::One(span) => call.thread.write(&file, &mut call.memory.buffer(span), at).await?,
        Vectors::Many(spans) => {
            let mut bytes = gather(call, &spans, GATHER_LIMIT);
            call.thread.write(&file, &mut bytes, at).await?
        }
    };
    call.memory.put(nwritten, count as u32);
    Ok(())
}

fn position(offset: i64) -> Result<Option<u64>> {
    offset.try_into().map(Some).map_err(|_| Errno::EINVAL)
}

pub async fn fd_read(call: &mut Call<'_>, fd: Fd, iovecs: u32, count: u32, nread: u32) -> Result<()> {
    read(call, fd, iovecs, count, None, nread).await
}

pub async fn fd_pread(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    offset: i64,
    nread: u32,
) -> Result<()> {
    read(call, fd, iovecs, count, position(offset)?, nread).await
}

pub async fn fd_write(call: &mut Call<'_>, fd: Fd, iovecs: u32, count: u32, nwritten: u32) -> Result<()> {
    write(call, fd, iovecs, count, None, nwritten).await
}

pub async fn fd_pwrite(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    offset: i64,
    nwritten: u32,
) -> Result<()> {
    write(call, fd, iovecs, count, position(offset)?, nwritten).await
}
