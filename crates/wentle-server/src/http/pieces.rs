//! Sending a reply that is made piece by piece, only as fast as the client takes it.

use std::io;

use axum::body::Body;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};

use crate::service::allowance::Admission;

/// Pieces are gathered until they come to this.
const CHUNK: usize = 64 << 10;

/// Each piece must be short. A reply of one chunk has a length, and the later chunks of a longer one are made off the
/// event loop.
pub fn send(
    admission: Admission,
    media_type: &'static str,
    mut pieces: impl Iterator<Item = String> + Send + 'static,
) -> Response {
    let first = gather(&mut pieces);
    let body = if first.len() < CHUNK {
        Body::from(first)
    } else {
        let rest = stream::try_unfold((pieces, admission), async |(mut pieces, admission)| {
            let made = admission.offload(move || (gather(&mut pieces), pieces)).await;
            let (chunk, pieces) = made.map_err(io::Error::other)?;
            io::Result::Ok((!chunk.is_empty()).then_some((chunk, (pieces, admission))))
        });
        Body::from_stream(stream::iter([Ok(first)]).chain(rest))
    };
    ([(CONTENT_TYPE, media_type), (X_CONTENT_TYPE_OPTIONS, "nosniff")], body).into_response()
}

fn gather(pieces: &mut impl Iterator<Item = String>) -> String {
    let mut chunk = String::new();
    while chunk.len() < CHUNK
        && let Some(piece) = pieces.next()
    {
        chunk += &piece;
    }
    chunk
}
