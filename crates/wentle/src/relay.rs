//! A host command's standard streams, carried between its process and another thread that uses them.
//!
//! The process must do the reading and writing itself: that is how the kernel knows that it waits for input, and how
//! job control and SIGPIPE reach it. Nothing is read ahead, so a command that reads nothing takes nothing.

use std::io::{self, ErrorKind};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::sync::{mpsc, oneshot};

use crate::HostStream;

enum Request {
    Read(usize),
    Write(Vec<u8>),
}

/// What was read. Nothing, for a write.
type Reply = io::Result<Vec<u8>>;

/// A [`HostStream`] for use outside the command's own future, as by another language's thread.
///
/// # Cancel safety
/// A read that is dropped loses nothing. A write goes on in the background: flush to wait for it.
pub struct Relay {
    requests: mpsc::UnboundedSender<(Request, oneshot::Sender<Reply>)>,
    /// There is at most one request at a time.
    pending: Option<oneshot::Receiver<Reply>>,
    /// What a request brought beyond the room of the read that took it over.
    surplus: Vec<u8>,
}

impl Relay {
    /// Relays for a command's standard streams, and the future that the command must await: it serves them until `end`
    /// is ready, and gives its value. Dropping a relay closes its stream.
    pub fn until<T>(
        streams: [HostStream; 3],
        end: impl Future<Output = T>,
    ) -> ([Self; 3], impl Future<Output = T>) {
        let [(stdin, first), (stdout, second), (stderr, third)] = streams.map(Self::new);
        let serve = async move {
            let mut end = pin!(end);
            tokio::select! {
                biased;
                value = &mut end => value,
                _ = async { tokio::join!(first, second, third) } => end.await,
            }
        };
        ([stdin, stdout, stderr], serve)
    }

    /// The relay, and the future that serves it.
    fn new(mut stream: HostStream) -> (Self, impl Future<Output = ()>) {
        let (requests, mut incoming) = mpsc::unbounded_channel::<(Request, oneshot::Sender<Reply>)>();
        let serve = async move {
            while let Some((request, reply)) = incoming.recv().await {
                _ = reply.send(match request {
                    Request::Read(size) => {
                        let mut bytes = Vec::with_capacity(size);
                        stream.read_buf(&mut bytes).await.and(Ok(bytes))
                    }
                    Request::Write(bytes) => stream.write_all(&bytes).await.and(Ok(Vec::new())),
                });
            }
            _ = stream.shutdown().await;
        };
        (Self { requests, pending: None, surplus: Vec::new() }, serve)
    }

    fn ask(&mut self, request: Request) {
        let (reply, pending) = oneshot::channel();
        // If the process has ended, the sender of the reply is dropped, which says so.
        _ = self.requests.send((request, reply));
        self.pending = Some(pending);
    }

    fn poll_reply(&mut self, cx: &mut Context) -> Poll<Reply> {
        let Some(pending) = &mut self.pending else { return Poll::Ready(Ok(Vec::new())) };
        let reply = ready!(Pin::new(pending).poll(cx));
        self.pending = None;
        Poll::Ready(
            reply.unwrap_or_else(|_| Err(io::Error::new(ErrorKind::BrokenPipe, "the command has ended"))),
        )
    }
}

impl AsyncRead for Relay {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.surplus.is_empty() {
            if self.pending.is_none() {
                self.ask(Request::Read(buffer.remaining()));
            }
            self.surplus = ready!(self.poll_reply(cx))?;
        }
        let count = self.surplus.len().min(buffer.remaining());
        buffer.put_slice(self.surplus.drain(..count).as_slice());
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Relay {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        ready!(self.poll_reply(cx))?;
        self.ask(Request::Write(bytes.into()));
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.poll_reply(cx).map_ok(drop)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}
