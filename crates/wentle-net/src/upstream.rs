//! A connection to a server, with or without TLS.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll};

use rustls::ClientConnection;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;

/// A server may answer and close before it has read a whole request, and hyper gives up at the first write that fails. So
/// here such a write is dropped. Reading goes on, and finds the answer or the end.
pub struct Upstream<S>(pub Either<S, TlsStream<S>>);

impl<S> Upstream<S> {
    pub fn tls(&self) -> Option<&ClientConnection> {
        if let Either::Right(stream) = &self.0 { Some(stream.get_ref().1) } else { None }
    }
}

fn unless_broken<T>(outcome: io::Result<T>, pretence: T) -> io::Result<T> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
            Ok(pretence)
        }
        outcome => outcome,
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Upstream<S> {
    /// Many servers close without ending TLS first, and clients allow that. A body that states its length is still checked.
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buffer).map(|outcome| match outcome {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(()),
            outcome => outcome,
        })
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Upstream<S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes).map(|outcome| unless_broken(outcome, bytes.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx).map(|outcome| unless_broken(outcome, ()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}
