//! Saving text that is at hand: by way of a draft, or in place if the disk has no room for one.

use std::io::ErrorKind;

use serde_json::{Value, json};

use super::guest::Guest;
use super::{Draft, Site, Turn};
use crate::error::{ApiError, ApiResult};

/// Gives a file these contents, and returns the reply.
///
/// # Cancel safety
/// Once begun, it is finished.
pub async fn save(site: &Site, turn: Turn, path: &str, contents: Vec<u8>) -> ApiResult<Value> {
    let (tasks, site, path) = (&site.tasks, site.clone(), path.to_owned());
    let save = async move {
        let (_turn, size) = (turn, contents.len() as u64);
        let by_draft = async {
            let mut draft = Draft::begin(&site, &path).await?;
            match draft.write(&contents).await {
                Ok(()) => draft.finish().await,
                Err(error) => draft.discard(error).await,
            }
        };
        match by_draft.await {
            Err(error) if is_full(&error) && length(&site, &path).await.is_ok_and(|old| size <= old) => {
                let request = json!({ "path": site.absolute(&path), "size": size });
                Guest::run_to_end(&site, "overwrite", request, contents).await?;
                Ok(json!({ "path": path, "size": size }))
            }
            outcome => outcome,
        }
    };
    tasks.spawn(save).await.map_err(ApiError::internal)?
}

pub fn is_full(error: &ApiError) -> bool {
    error.cause == Some(ErrorKind::StorageFull)
}

pub async fn length(site: &Site, path: &str) -> ApiResult<u64> {
    Ok(site.sandbox.files().metadata(path).await?.len)
}
