//! Accepting connections, and closing those that are too many, too slow or left over at shutdown.

use std::io::{self, IoSlice, Write};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Sleep, sleep};

use crate::service::Service;

/// The most bytes in a request's line and headers.
const MAX_HEAD: usize = 128 << 10;

/// The pause after a failure to accept, which is mostly a lack of descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Who connects to a listener.
#[derive(Clone, Copy)]
pub enum Clients {
    Anyone,
    /// They must prove that, by TLS.
    OtherNodes,
}

/// Serves each connection in a task of its own, until the future is dropped.
pub async fn accept_all(service: &Arc<Service>, listener: TcpListener, router: Router, clients: Clients) {
    let permits = Arc::new(Semaphore::new(service.settings.limits.connections.min(Semaphore::MAX_PERMITS)));
    loop {
        match (listener.accept().await, permits.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(permit)) => {
                let timeout = service.settings.limits.client_patience;
                let socket = Socket { stream, timeout, stall: None, _permit: permit };
                // A keystroke's echo must not wait for more to send.
                _ = socket.stream.set_nodelay(true);
                let (tracker, service, router) = (&service.tasks.tracker, service.clone(), router.clone());
                match clients {
                    Clients::Anyone => tracker.spawn(serve(service, socket, router)),
                    Clients::OtherNodes => tracker.spawn(serve_node(service, socket, router)),
                };
            }
            (Ok((stream, _)), Err(_)) => reject(stream),
            (Err(error), _) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

async fn serve_node(service: Arc<Service>, socket: Socket, router: Router) {
    let Some(acceptor) = service.node().and_then(|node| node.acceptor()) else { return };
    let handshake = tokio::time::timeout(socket.timeout, acceptor.accept(socket));
    match service.tasks.stopping.run_until_cancelled(handshake).await {
        Some(Ok(Ok(stream))) => serve(service, stream, router).await,
        Some(Ok(Err(error))) => {
            tracing::info!("a connection was not from a node, or not for this one: {error}")
        }
        _ => {}
    }
}

async fn serve(
    service: Arc<Service>,
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
) {
    let mut http = http1::Builder::new();
    // This timeout also runs between requests, so it closes idle connections.
    let patience = service.settings.limits.client_patience;
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD);
    let connection = http.serve_connection(TokioIo::new(socket), TowerToHyperService::new(router));
    let mut connection = pin!(connection.with_upgrades());
    let outcome = match service.tasks.stopping.run_until_cancelled(&mut connection).await {
        Some(outcome) => outcome,
        None => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        tracing::debug!("a connection failed: {error}");
    }
}

/// Says why, as far as that can be done without waiting.
fn reject(stream: TcpStream) {
    const BODY: &str = r#"{"detail":"Maximum number of connections reached"}"#;
    const HEAD: &str =
        "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: application/json";
    let reply = format!("{HEAD}\r\ncontent-length: {}\r\n\r\n{BODY}", BODY.len());
    _ = stream.into_std().and_then(|mut stream| stream.write_all(reply.as_bytes()));
}

/// A client's socket, whose writes fail once the client has taken nothing for too long.
struct Socket {
    stream: TcpStream,
    timeout: Duration,
    /// Runs while a write is blocked.
    stall: Option<Pin<Box<Sleep>>>,
    /// Kept here so that it is held for as long as a WebSocket is.
    _permit: OwnedSemaphorePermit,
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        if let Poll::Ready(outcome) = Pin::new(&mut self.stream).poll_write_vectored(cx, slices) {
            self.stall = None;
            return Poll::Ready(outcome);
        }
        let timeout = self.timeout;
        ready!(self.stall.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(cx));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
