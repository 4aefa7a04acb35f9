//! One request and its response, each streamed, on an open connection.

use std::error::Error as _;
use std::io;
use std::pin::pin;

use futures::TryStreamExt;
use futures::future::{Either, select};
use http_body_util::{BodyExt, Empty, StreamBody};
use hyper::body::Frame;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::io::ReaderStream;
use wentle_abi::http::Failure;

use crate::audit::Progress;
use crate::connect::Connection;
use crate::head::{self, MAX_HEAD};
use crate::request::{Body, Request};
use crate::{Error, Result};

/// How much of the request's body is read at once.
const CHUNK: usize = 64 << 10;

/// The settings of every connection to a server.
pub fn client() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.title_case_headers(true).max_buf_size(MAX_HEAD).max_headers(500);
    builder
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_spaces_after_header_name_in_responses(true);
    builder
}

pub async fn exchange(
    connection: Connection<impl AsyncRead + AsyncWrite + Unpin>,
    request: Request,
    input: impl AsyncRead + Send + 'static,
    mut output: impl AsyncWrite + Unpin,
    progress: &mut Progress,
) -> Result<()> {
    let body = match request.body {
        Body::Absent => Empty::new().map_err(io::Error::other).boxed_unsync(),
        _ => StreamBody::new(ReaderStream::with_capacity(input, CHUNK).map_ok(Frame::data)).boxed_unsync(),
    };
    let outgoing = connection.way.address(request, body)?;
    let (stream, recording) = head::record(connection.stream);
    let (mut sender, driver) = client().handshake(TokioIo::new(stream)).await.map_err(|it| broken(&it))?;

    let receive = async {
        let mut write =
            async |bytes: &[u8]| output.write_all(bytes).await.map_err(|it| Error::new(Failure::Write, it));
        let response =
            sender.send_request(outgoing).await.map_err(|it| no_response(&it, &recording.finish()))?;
        progress.status = Some(response.status().as_u16());
        write(&[connection.report.as_bytes(), head::final_head(&recording.finish())].concat()).await?;
        let mut body = response.into_body();
        while let Some(frame) = body.frame().await {
            if let Some(bytes) = frame.map_err(|it| broken(&it))?.data_ref() {
                write(bytes).await?;
                progress.received += bytes.len() as u64;
            }
        }
        Ok(())
    };
    // The connection is driven here and not in a task, so that it ends with the guest's process. Its errors reach
    // the response, which may also hold bytes that came before them.
    match select(pin!(receive), pin!(driver)).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right((_, rest)) => rest.await,
    }
}

pub fn no_response(error: &hyper::Error, received: &[u8]) -> Error {
    let start = &received[..received.len().min(5)];
    if !b"HTTP/".starts_with(start) {
        Error::new(Failure::Protocol, "Received HTTP/0.9 when not allowed")
    } else if error.is_parse() {
        Error::new(Failure::Reply, format!("Weird server reply: {error}"))
    } else if error.is_incomplete_message() {
        Error::new(Failure::EmptyReply, "Empty reply from server")
    } else {
        broken(error)
    }
}

pub fn broken(error: &hyper::Error) -> Error {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    match cause {
        _ if error.is_user() => Error::new(Failure::Read, format!("Failed to send the body: {error}")),
        Some(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            Error::new(Failure::Partial, "transfer closed with outstanding read data remaining")
        }
        Some(cause) => Error::new(Failure::Receive, format!("Recv failure: {cause}")),
        None => Error::new(Failure::Receive, format!("Recv failure: {error}")),
    }
}
