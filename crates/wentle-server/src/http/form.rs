//! Reading a multipart form as a stream, in bounded memory.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use futures::StreamExt;

use super::error::{ApiError, ApiResult};
use crate::service::allowance::{Admission, Pool};

/// The parser holds all that is not yet a field's data, such as a header that never ends.
const MAX_BUFFERED: usize = 4 << 20;

/// Waits for room for the parser. Read its fields through the [`Buffered`].
pub async fn open(admission: &Admission, request: Request) -> ApiResult<(Multipart, Buffered)> {
    admission.reserve(Pool::Uploads, MAX_BUFFERED).await;
    let buffered = Buffered::default();
    let form = Multipart::from_request(request.map(|body| buffered.count(body)), &()).await;
    Ok((form.map_err(|rejection| ApiError::bad_request(rejection.body_text()))?, buffered))
}

pub fn is_multipart(request: &Request) -> bool {
    let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    media_type.is_some_and(|it| it.to_ascii_lowercase().starts_with("multipart/form-data"))
}

/// How many bytes have gone into the parser and not come out.
#[derive(Default)]
pub struct Buffered(Arc<AtomicUsize>);

impl Buffered {
    fn count(&self, body: Body) -> Body {
        let buffered = self.0.clone();
        Body::from_stream(body.into_data_stream().map(move |chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            match buffered.fetch_add(chunk.len(), Relaxed) {
                ..=MAX_BUFFERED => Ok(chunk),
                _ => Err(io::Error::from(io::ErrorKind::InvalidData)),
            }
        }))
    }

    pub async fn next_field<'a>(&self, form: &'a mut Multipart) -> ApiResult<Option<Field<'a>>> {
        form.next_field().await.map_err(|error| self.malformed(&error))
    }

    pub async fn next_chunk(&self, field: &mut Field<'_>) -> ApiResult<Option<Bytes>> {
        let chunk = field.chunk().await.map_err(|error| self.malformed(&error))?;
        self.0.fetch_sub(chunk.as_ref().map_or(0, Bytes::len), Relaxed);
        Ok(chunk)
    }

    fn malformed(&self, error: &MultipartError) -> ApiError {
        let why = match self.0.load(Relaxed) {
            ..=MAX_BUFFERED => error.body_text(),
            _ => format!("more than {MAX_BUFFERED} bytes belong to no field"),
        };
        ApiError::bad_request(format!("Malformed multipart form: {why}"))
    }
}
