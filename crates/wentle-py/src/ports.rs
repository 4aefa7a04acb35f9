//! A sandbox's ports, and connections to them.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use pyo3::prelude::*;
use tokio::io::{AsyncWrite, WriteHalf};
use wentle::Connection;

use crate::stream::{Reader, Writer};

#[derive(IntoPyObject)]
pub struct Port {
    host: String,
    port: u16,
    pid: i32,
    command: Option<String>,
}

impl From<wentle::Port> for Port {
    fn from(wentle::Port { address, pid, command, .. }: wentle::Port) -> Self {
        Self { host: address.ip().to_string(), port: address.port(), pid, command }
    }
}

pub fn streams(connection: Connection) -> (Reader, Writer) {
    let (reader, writer) = tokio::io::split(connection);
    (Reader::new(reader), Writer::new(Sender(writer)))
}

/// Dropping it tells the server that nothing more will come, as closing a pipe does.
struct Sender(WriteHalf<Connection>);

impl AsyncWrite for Sender {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        _ = Pin::new(self).poll_shutdown(&mut Context::from_waker(Waker::noop()));
    }
}
