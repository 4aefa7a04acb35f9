//! The Connect protocol, in uncompressed JSON.
//!
//! A unary call has a message as each body. A stream is made of frames: a byte of flags, a length in four bytes, and a
//! message. The server's last frame says whether the call has failed.

use std::io;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::{Buf, Bytes, BytesMut};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::access::Access;
use crate::e2b::fault::{Fault, Result};
use crate::e2b::{header, parse_json};
use crate::http::json::{JsonText, too_many_values};
use crate::service::allowance::Pool;

const UNARY: &str = "application/json";
const STREAMING: &str = "application/connect+json";

const MESSAGE: u8 = 0;
const END: u8 = 2;
const HEAD_SIZE: usize = 5;

/// The largest message in a stream of requests.
const MAX_MESSAGE: usize = 8 << 20;

/// After this long without a message a stream sends one, so that no proxy takes it for dead.
const KEEPALIVE: Duration = Duration::from_secs(20);

/// It starts with the clients' own words for this.
const ENDED: &str = "The sandbox was killed or reached its end of life, or it was paused or moved";

/// A stream of replies, which ends with the first error.
pub struct Replies {
    pub messages: BoxStream<'static, Result<Value>>,
    pub keepalive: Value,
}

/// A stream of requests.
pub struct Requests {
    access: Access,
    chunks: BodyDataStream,
    buffer: BytesMut,
}

pub async fn unary<T, R, F>(access: Access, request: Request, handler: fn(Access, T) -> F) -> Response
where
    T: DeserializeOwned + Send + 'static,
    R: IntoResponse,
    F: Future<Output = Result<R>>,
{
    let call = async {
        check_media_type(request.headers(), UNARY)?;
        let message = read_message(&access, request).await?;
        handler(access, message).await
    };
    call.await.map_err(|fault| (code(&fault).1, Json(error(&fault)))).into_response()
}

/// The handler also gets the time for which the client will wait.
pub async fn server_stream<T, F>(
    access: Access,
    request: Request,
    handler: fn(Access, T, Option<Duration>) -> F,
) -> Response
where
    T: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<Replies>>,
{
    let patience = header(request.headers(), "connect-timeout-ms").and_then(|it| it.parse::<u64>().ok());
    let patience = patience.filter(|it| *it > 0).map(Duration::from_millis);
    let call = async {
        let mut requests = Requests::new(&access, request)?;
        let message = requests.next().await?.ok_or_else(|| Fault::invalid("The request has no message"))?;
        access.admission.shrink(Pool::Bodies, 0);
        handler(access.clone(), message, patience).await
    };
    match call.await {
        Ok(replies) => streaming(Body::from_stream(frames(access, replies))),
        Err(fault) => streaming(last_frame(Some(fault)).into()),
    }
}

/// The reply is an empty message.
pub async fn client_stream<F: Future<Output = Result<()>>>(
    access: Access,
    request: Request,
    handler: fn(Access, Requests) -> F,
) -> Response {
    let call = async { handler(access.clone(), Requests::new(&access, request)?).await };
    streaming(match call.await {
        Ok(()) => [frame(MESSAGE, &json!({})), last_frame(None)].concat().into(),
        Err(fault) => last_frame(Some(fault)).into(),
    })
}

impl Requests {
    fn new(access: &Access, request: Request) -> Result<Self> {
        check_media_type(request.headers(), STREAMING)?;
        Ok(Self {
            access: access.clone(),
            chunks: request.into_body().into_data_stream(),
            buffer: BytesMut::new(),
        })
    }

    pub async fn next<T: DeserializeOwned + Send + 'static>(&mut self) -> Result<Option<T>> {
        self.access.admission.shrink(Pool::Bodies, 0);
        if !self.fill(HEAD_SIZE).await? {
            return Ok(None);
        }
        let (flags, size) = (self.buffer[0], (&self.buffer[1..]).get_u32() as usize);
        if flags != MESSAGE {
            return Err(Fault::unsupported("compressed messages"));
        }
        if size > MAX_MESSAGE {
            return Err(Fault::invalid(format!("A message is larger than the limit of {MAX_MESSAGE} bytes")));
        }
        self.access.admission.reserve(Pool::Uploads, size).await;
        self.fill(HEAD_SIZE + size).await?;
        let rest = BytesMut::from(&self.buffer[HEAD_SIZE + size..]);
        let message = std::mem::replace(&mut self.buffer, rest).freeze().slice(HEAD_SIZE..HEAD_SIZE + size);
        let mut request = Request::new(message.into());
        request.extensions_mut().insert(self.access.admission.clone());
        let message = read_message(&self.access, request).await;
        self.access.admission.shrink(Pool::Uploads, 0);
        message.map(Some)
    }

    /// Returns false if the body ends where a frame does.
    async fn fill(&mut self, size: usize) -> Result<bool> {
        while self.buffer.len() < size {
            let chunk = while_running(&self.access, self.chunks.try_next()).await;
            match chunk
                .ok_or_else(stopped)?
                .map_err(|error| Fault::invalid(format!("Cannot read the body: {error}")))?
            {
                Some(chunk) => self.buffer.extend_from_slice(&chunk),
                None if self.buffer.is_empty() => return Ok(false),
                None => return Err(Fault::invalid("The body ends in the middle of a message")),
            }
        }
        Ok(true)
    }
}

/// Reads a body as one message, within the sandbox's allowance.
async fn read_message<T: DeserializeOwned + Send + 'static>(access: &Access, request: Request) -> Result<T> {
    let text = JsonText::from_request(request, &access.sandbox.caller.service).await?;
    let size = text.size();
    let parse = move || match text.has_too_many_values() {
        true => Err(too_many_values().into()),
        false => parse_json(&text.bytes),
    };
    access.admission.compute(size, parse).await?
}

/// If the sandbox stops, the stream ends as `unavailable`, and if the server does, the connection is broken. After
/// either, the clients ask what has become of the sandbox.
fn frames(access: Access, replies: Replies) -> impl futures::Stream<Item = io::Result<Bytes>> {
    stream::try_unfold(Some((access, replies)), async |state| {
        let Some((access, mut replies)) = state else { return Ok(None) };
        let next = while_running(&access, timeout(KEEPALIVE, replies.messages.next())).await;
        if next.is_none() && !access.sandbox.caller.service.tasks.stopping.is_cancelled() {
            return Ok(Some((last_frame(Some(Fault::new(StatusCode::SERVICE_UNAVAILABLE, ENDED))), None)));
        }
        let bytes = match next.ok_or(io::ErrorKind::ConnectionAborted)? {
            Ok(Some(Ok(message))) => frame(MESSAGE, &message),
            Err(_) => frame(MESSAGE, &replies.keepalive),
            Ok(last) => return Ok(Some((last_frame(last.and_then(Result::err)), None))),
        };
        Ok(Some((bytes, Some((access, replies)))))
    })
}

/// `None` if the sandbox or the server stops first.
async fn while_running<T>(access: &Access, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = access.sandbox.stopped.cancelled() => None,
        () = access.sandbox.caller.service.tasks.stopping.cancelled() => None,
        outcome = work => Some(outcome).filter(|_| !access.sandbox.stopped.is_cancelled()),
    }
}

fn stopped() -> Fault {
    Fault::new(StatusCode::SERVICE_UNAVAILABLE, "The sandbox or the server has stopped")
}

fn check_media_type(headers: &HeaderMap, expected: &str) -> Result<()> {
    let media_type = header(headers, "content-type").and_then(|it| it.split(';').next()).unwrap_or_default();
    match header(headers, "content-encoding").filter(|encoding| *encoding != "identity") {
        Some(_) => Err(Fault::unsupported("compressed messages")),
        None if media_type.trim().eq_ignore_ascii_case(expected) => Ok(()),
        None => Err(Fault::unsupported(format!("messages of the type '{media_type}': send {expected}"))),
    }
}

fn streaming(body: Body) -> Response {
    ([(CONTENT_TYPE, STREAMING)], body).into_response()
}

fn frame(flags: u8, message: &Value) -> Bytes {
    let text = message.to_string();
    [&[flags], &(text.len() as u32).to_be_bytes()[..], text.as_bytes()].concat().into()
}

fn last_frame(fault: Option<Fault>) -> Bytes {
    frame(END, &fault.map_or_else(|| json!({}), |fault| json!({ "error": error(&fault) })))
}

fn error(fault: &Fault) -> Value {
    json!({ "code": code(fault).0, "message": fault.message })
}

/// Connect's name for a fault, and the status that goes with that.
fn code(fault: &Fault) -> (&'static str, StatusCode) {
    let name = match fault.status.as_u16() {
        400 => "invalid_argument",
        403 => "permission_denied",
        404 => "not_found",
        409 => "already_exists",
        413 | 429 | 507 => return ("resource_exhausted", StatusCode::TOO_MANY_REQUESTS),
        501 => "unimplemented",
        503 => "unavailable",
        504 => "deadline_exceeded",
        _ => return ("internal", StatusCode::INTERNAL_SERVER_ERROR),
    };
    (name, fault.status)
}
