//! The host's side of a TCP connection, and what it sees of a sandbox's listeners.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::socket::{Directions, Family, Kind, State};

use super::bind::Key;
use super::{Handle, Outgoing, Reading, Table};
use crate::wait::Waiter;
use crate::{Pid, Result};

/// How far the host writes ahead of a guest, beyond what the guest's own buffer takes.
const SEND_BUFFER: usize = 128 << 10;

/// A TCP socket that accepts connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listener {
    /// What it is bound to.
    pub address: SocketAddr,
    /// The process that had it listen.
    pub pid: Pid,
}

/// The host's end of a TCP connection with a guest. Its buffers are charged to the sandbox.
pub struct Stream(pub(super) Handle);

impl Table {
    pub fn listeners(&mut self, waiter: Option<Waiter>) -> Vec<Listener> {
        waiter.into_iter().for_each(|waiter| self.listen_waiters.add(waiter));
        let tcp = self.bound.iter().filter(|(key, _)| matches!(key, Key::Port(Kind::Stream, _)));
        let listening = tcp.map(|(_, id)| &self[*id]).filter(|socket| socket.is_listening());
        listening.map(|socket| Listener { address: socket.bound_address(), pid: socket.pid }).collect()
    }

    /// The first address, IPv4 before IPv6, at which something listens on `port`.
    fn listening_ip(&self, port: u16) -> Option<IpAddr> {
        let sockets = self.bound_to(&Key::Port(Kind::Stream, port)).map(|id| &self[id]);
        sockets.filter(|socket| socket.is_listening()).map(|socket| socket.bound_address().ip()).min()
    }
}

impl Stream {
    pub(super) fn new(handle: Handle) -> Self {
        handle.lock()[handle.id].options.send_buffer = SEND_BUFFER;
        Self(handle)
    }

    pub(crate) fn connect(table: &Arc<Mutex<Table>>, ip: Option<IpAddr>, port: u16) -> Result<Self> {
        let ip = ip.or_else(|| table.lock().listening_ip(port)).ok_or(Errno::ECONNREFUSED)?.to_canonical();
        let stream = Self::new(Handle::open(table, Family::of(ip), Kind::Stream, 0)?);
        stream.0.lock().start_connect(stream.0.id, (ip, port).into())?;
        Ok(stream)
    }

    /// The guest's address, as the host would dial it.
    pub fn peer(&self) -> Result<SocketAddr> {
        self.0.lock().info(self.0.id).peer.ip()
    }

    /// Takes what there is. Zero means that the guest will send no more.
    pub fn poll_read(&self, buffer: &mut [u8], waiter: Waiter) -> Poll<Result<usize>> {
        self.0
            .lock()
            .receive(self.0.id, buffer, Reading::default(), waiter)
            .map_ok(|incoming| incoming.copied)
    }

    /// Sends as much as fits.
    pub fn poll_write(&self, bytes: &[u8], waiter: Waiter) -> Poll<Result<usize>> {
        self.0.lock().send(self.0.id, Outgoing { bytes, ..Outgoing::default() }, waiter)
    }

    /// Tells the guest that nothing more will be sent.
    pub fn poll_shut_down(&self, waiter: Waiter) -> Poll<()> {
        let mut table = self.0.lock();
        if table[self.0.id].state == State::Connecting {
            return table[self.0.id].wait(waiter);
        }
        _ = table.shut_down(self.0.id, Directions::WRITE);
        Poll::Ready(())
    }

    /// Ready once the guest can read no more.
    pub fn poll_closed(&self, waiter: Waiter) -> Poll<()> {
        let socket = &mut self.0.lock()[self.0.id];
        if socket.peer.is_none() { Poll::Ready(()) } else { socket.wait(waiter) }
    }

    /// Has the connection reset, not closed, when this is dropped.
    pub fn abort(&self) {
        self.0.lock()[self.0.id].options.linger = Some(0);
    }
}
