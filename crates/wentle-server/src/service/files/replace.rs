//! Replacing pieces of text in a file: by way of a draft, or in place if the disk has no room for one.

use serde::Serialize;

use super::draft::{Draft, Saved};
use super::handle::{SandboxHandle, WriteGuard};
use super::save::length;
use super::tool::FileTool;
use crate::service::error::{Error, ErrorKind, Result};

#[derive(Serialize)]
pub struct Replacement {
    pub target: String,
    pub replacement: String,
    /// The lines to look in, counting from 1.
    pub start_line: Option<u64>,
    pub end_line: Option<u64>,
    /// Without this, `target` must occur exactly once.
    pub allow_multiple: bool,
}

#[derive(Serialize)]
struct ReplaceRequest {
    path: String,
    replacements: Vec<Replacement>,
}

/// Makes all of the replacements in the file at an absolute path, in order, or none of them.
///
/// # Cancel safety
/// Once begun, it is finished.
pub async fn replace(
    handle: &SandboxHandle,
    guard: WriteGuard,
    path: String,
    replacements: Vec<Replacement>,
) -> Result<Saved> {
    let (tasks, handle, request) = (&handle.tasks, handle.clone(), ReplaceRequest { path, replacements });
    let replace = async move {
        let _guard = guard;
        match replace_by_draft(&handle, &request).await {
            Err(error) if error.kind == ErrorKind::DiskFull => {
                FileTool::run_to_end(&handle, "replace_in_place", &request, Vec::new()).await?;
                Ok(Saved { size: length(&handle, &request.path).await?, path: request.path })
            }
            outcome => outcome,
        }
    };
    tasks.spawn(replace).await.map_err(Error::internal)?
}

async fn replace_by_draft(handle: &SandboxHandle, request: &ReplaceRequest) -> Result<Saved> {
    let mut edited = FileTool::start(handle, "replace", request)?;
    // Most errors come with the first piece, and need no draft.
    let mut piece = edited.next().await?;
    let mut draft = Draft::begin(handle, &request.path).await?;
    let copy = async {
        while let Some(bytes) = piece {
            draft.write(&bytes).await?;
            piece = edited.next().await?;
        }
        Ok(())
    };
    match copy.await {
        Ok(()) => draft.finish().await,
        Err(error) => draft.discard(error).await,
    }
}
