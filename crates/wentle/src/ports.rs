//! The ports on which a sandbox's servers listen, and connections to them.

use std::fmt;
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use wentle_kernel::{Kernel, Listener, Stream, Waiter};

use crate::error::io_error;
use crate::{Handle, Sandbox};

/// A TCP port on which something in a sandbox listens. It is no port of the host's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// The address and the port's number, as the server bound them.
    pub address: SocketAddr,
    /// The process that started to listen.
    pub pid: i32,
    /// The name of that process's command, unless it has ended.
    pub command: Option<String>,
}

/// A TCP connection to a server in a sandbox, from [`Sandbox::connect`]. Its buffers count against the sandbox's memory.
///
/// # Cancel safety
/// A read or a single write that is dropped has moved nothing.
pub struct Connection(pub(crate) Arc<Stream>);

impl Sandbox {
    /// The TCP ports on which its processes listen, lowest first.
    pub fn ports(&self) -> Vec<Port> {
        self.kernel.listeners(None).into_iter().map(|listener| describe(&self.kernel, listener)).collect()
    }

    /// Waits until something in it listens on `port`. If nothing ever does, that is for ever.
    ///
    /// # Cancel safety
    /// Dropping the future has no effect.
    pub async fn wait_for_port(&self, port: u16) -> Port {
        poll_fn(|cx| {
            let mut listeners = self.kernel.listeners(Some(Waiter::host(cx))).into_iter();
            let found = listeners.find(|listener| listener.address.port() == port);
            found.map_or(Poll::Pending, |listener| Poll::Ready(describe(&self.kernel, listener)))
        })
        .await
    }

    /// Connects to the server that listens on `port`, which sees a client on loopback. Without one, this fails with
    /// [`io::ErrorKind::ConnectionRefused`].
    ///
    /// ```no_run
    /// # use tokio::io::{AsyncReadExt, AsyncWriteExt};
    /// # async fn example(sandbox: wentle::Sandbox) -> wentle::Result<()> {
    /// let server = sandbox.script("python3 -m http.server 8000").spawn_logged()?;
    /// sandbox.wait_for_port(8000).await;
    /// let (mut connection, mut response) = (sandbox.connect(8000)?, String::new());
    /// connection.write_all(b"GET / HTTP/1.0\r\n\r\n").await?;
    /// connection.read_to_string(&mut response).await?;
    /// # Ok(()) }
    /// ```
    pub fn connect(&self, port: u16) -> io::Result<Connection> {
        self.kernel.connect(None, port).map(|stream| Connection(stream.into())).map_err(io_error)
    }
}

impl Handle {
    /// The TCP ports on which the command's processes listen, lowest first.
    pub fn ports(&self) -> Vec<Port> {
        let is_own = |listener: &Listener| self.job.has_member(listener.pid);
        self.kernel.listeners(None).into_iter().filter(is_own).map(|it| describe(&self.kernel, it)).collect()
    }
}

fn describe(kernel: &Kernel, Listener { address, pid }: Listener) -> Port {
    let command =
        kernel.process(pid).map(|process| String::from_utf8_lossy(&process.invocation().command).into());
    Port { address, pid, command }
}

impl AsyncRead for Connection {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let count =
            ready!(self.0.poll_read(buffer.initialize_unfilled(), Waiter::host(cx))).map_err(io_error)?;
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.0.poll_write(bytes, Waiter::host(cx)).map_err(io_error)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.0.poll_shut_down(Waiter::host(cx)).map(Ok)
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Connection").field("peer", &self.0.peer().ok()).finish()
    }
}
