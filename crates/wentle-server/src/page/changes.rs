//! The changes in a user's copy-on-write mounts: to read, and to download as a patch and as bundles.

use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::routing::get;
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;
use wentle::{Bundle, LeftOutReason};

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;
use crate::service::allowance::{Admission, Pool};
use crate::service::changes::{self, Preview};
use crate::service::{self, Caller, Service};

/// How much of the patch is shown, and how many of the files that it leaves out or of a bundle's references.
const MAX_SHOWN: usize = 1 << 20;
const MAX_LISTED: usize = 200;

const CHUNK: usize = 64 << 10;

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/changes", get(show))
        .route("/changes/patch", get(patch))
        .route("/changes/bundles/{name}", get(bundle))
}

/// Keeps the start of what is written to it.
#[derive(Default)]
struct Head {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Write for Head {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = MAX_SHOWN - self.bytes.len();
        self.bytes.extend(&bytes[..bytes.len().min(room)]);
        self.is_cut |= bytes.len() > room;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn show(caller: Caller, admission: Admission) -> ApiResult<Json<Value>> {
    admission.reserve(Pool::Exports, usize::MAX).await;
    let Preview { patch, changed, left_out, commits } =
        changes::preview(caller.sandbox(), Head::default()).await?;
    let listed = left_out.iter().take(MAX_LISTED).map(|it| {
        let (path, is_conflict) = (it.change.path.to_string_lossy(), it.reason == LeftOutReason::Conflict);
        json!({ "path": path, "reason": it.reason.to_string(), "isConflict": is_conflict })
    });
    let bundles = commits.bundles.iter().map(|it| {
        let (path, refs) = (it.path.to_string_lossy(), &it.refs[..it.refs.len().min(MAX_LISTED)]);
        json!({ "name": name_of(it), "namespace": it.namespace, "path": path, "refs": refs })
    });
    Ok(Json(json!({
        "patch": String::from_utf8_lossy(&patch.bytes),
        "isCut": patch.is_cut,
        "fileCount": changed.len(),
        "leftOut": Vec::from_iter(listed),
        "leftOutCount": left_out.len(),
        "bundles": Vec::from_iter(bundles),
        "failures": Vec::from_iter(commits.failures.iter().take(MAX_LISTED).map(ToString::to_string)),
    })))
}

/// It goes by way of a temporary file, so that a slow client holds none of the sandbox's threads.
async fn patch(caller: Caller, admission: Admission) -> ApiResult<Body> {
    admission.reserve(Pool::Exports, usize::MAX).await;
    let file = BufWriter::new(tempfile::tempfile().map_err(ApiError::internal)?);
    let (mut file, _) = caller.sandbox().write_patch(file).await.map_err(service::Error::from)?;
    file.rewind().map_err(ApiError::internal)?;
    let file = tokio::fs::File::from_std(file.into_inner().map_err(ApiError::internal)?);
    Ok(Body::from_stream(ReaderStream::with_capacity(file, CHUNK)))
}

async fn bundle(caller: Caller, admission: Admission, Path(name): Path<String>) -> ApiResult<Body> {
    admission.reserve(Pool::Exports, usize::MAX).await;
    let bundles = caller.sandbox().bundles().await.map_err(service::Error::from)?.bundles;
    let bundle = bundles.into_iter().find(|bundle| name_of(bundle) == name);
    let bytes =
        bundle.ok_or_else(|| ApiError::not_found("The commits have changed since they were shown"))?.bytes;
    // In pieces, so that the request keeps its room until the last has gone.
    Ok(Body::from_stream(ReaderStream::with_capacity(io::Cursor::new(bytes), CHUNK)))
}

/// It changes with the commits.
fn name_of(bundle: &Bundle) -> &str {
    bundle.namespace.rsplit('/').next().unwrap_or_default()
}
