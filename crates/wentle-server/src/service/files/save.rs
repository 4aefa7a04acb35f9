//! Saving contents that are in memory: by way of a draft, or in place if the disk has no room for one.

use serde_json::json;

use super::draft::{Draft, Saved};
use super::handle::{SandboxHandle, WriteGuard};
use super::tool::FileTool;
use crate::service::error::{Error, ErrorKind, Result};

/// Gives a file these contents.
///
/// # Cancel safety
/// Once begun, it is finished.
pub async fn save(handle: &SandboxHandle, guard: WriteGuard, path: &str, contents: Vec<u8>) -> Result<Saved> {
    let (tasks, handle, path) = (&handle.tasks, handle.clone(), path.to_owned());
    let save = async move {
        let (_guard, size) = (guard, contents.len() as u64);
        let by_draft = async {
            let mut draft = Draft::begin(&handle, &path).await?;
            match draft.write(&contents).await {
                Ok(()) => draft.finish().await,
                Err(error) => draft.discard(error).await,
            }
        };
        match by_draft.await {
            Err(error)
                if error.kind == ErrorKind::DiskFull
                    && length(&handle, &path).await.is_ok_and(|old| size <= old) =>
            {
                let request = json!({ "path": handle.absolute(&path), "size": size });
                FileTool::run_to_end(&handle, "overwrite", request, contents).await?;
                Ok(Saved { path, size })
            }
            outcome => outcome,
        }
    };
    tasks.spawn(save).await.map_err(Error::internal)?
}

pub async fn length(handle: &SandboxHandle, path: &str) -> Result<u64> {
    Ok(handle.files().metadata(path).await?.len)
}
