//! Looking a file up, and reading it as it is.

use std::io;

use bytes::Bytes;
use futures::{Stream, StreamExt};
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;
use wentle::{FileKind, Metadata};

use super::handle::SandboxHandle;
use crate::service::caller::Caller;
use crate::service::error::{Error, Result, io_kind};

pub const FILE_NOT_FOUND: &str = "File not found";

const CHUNK: usize = 64 << 10;

/// What `path` leads to. `missing` is the error's message if that is nothing.
pub async fn find(caller: &Caller, path: &str, missing: &str) -> Result<Metadata> {
    caller.files().metadata(path).await.map_err(|error| match io_kind(&error) {
        Some(io::ErrorKind::PermissionDenied) | None => error.into(),
        Some(_) => Error::not_found(missing),
    })
}

/// As [`find`], where a file of another kind counts as missing.
pub async fn find_kind(caller: &Caller, path: &str, kind: FileKind, missing: &str) -> Result<Metadata> {
    let found = find(caller, path, missing).await?;
    if found.kind == kind { Ok(found) } else { Err(Error::not_found(missing)) }
}

/// The contents of the regular file at an absolute path, and their length if it is known.
pub async fn download(
    caller: Caller,
    path: &str,
) -> Result<(impl Stream<Item = io::Result<Bytes>> + use<>, Option<u64>)> {
    find_kind(&caller, path, FileKind::File, FILE_NOT_FOUND).await?;
    stream(SandboxHandle::of(&caller), path).await
}

/// As [`download`], for a path that has been checked.
pub async fn stream(
    handle: SandboxHandle,
    path: &str,
) -> Result<(impl Stream<Item = io::Result<Bytes>> + use<>, Option<u64>)> {
    let files = handle.files();
    let (before, file) = (files.metadata(path).await?, files.open(path).await?);
    // If the file has been replaced meanwhile, that length is not this file's.
    let length = files.metadata(path).await.is_ok_and(|after| after == before).then_some(before.len);
    let chunks = ReaderStream::with_capacity(file.take(length.unwrap_or(u64::MAX)), CHUNK);
    let chunks = chunks.inspect(move |_| {
        let _keeps_the_sandbox = &handle;
    });
    Ok((chunks, length))
}
