//! Sending and receiving.

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::socket::{Address, Directions, Family, Kind, State};

use super::bind::source;
use super::connect::Target;
use super::queue::Taken;
use super::{Handle, Id, Name, Socket, Table};
use crate::Result;
use crate::file::OpenFile;
use crate::wait::Waiter;

/// The most that one step adds to a stream.
const MAX_STREAM_PACKET: usize = 128 << 10;

/// The longest UDP datagrams, and by how much a Unix one must be shorter than the send buffer.
const MAX_UDP_V4: usize = 65_507;
const MAX_UDP_V6: usize = 65_527;
const UNIX_HEADER: usize = 32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Outgoing<'a> {
    pub bytes: &'a [u8],
    pub to: Option<&'a Target>,
    /// Only a Unix socket passes these on.
    pub files: &'a [Arc<OpenFile>],
}

/// How to read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub peeks: bool,
    /// A stream waits for this many bytes, unless no more can come.
    pub at_least: usize,
    /// Nothing past this byte of a stream is taken.
    pub delimiter: Option<u8>,
    pub is_nonblocking: bool,
}

pub(crate) struct Incoming {
    pub copied: usize,
    /// More than `copied` if a datagram did not fit.
    pub len: usize,
    pub from: Address,
    pub files: Vec<Arc<OpenFile>>,
}

impl Table {
    /// Sends a whole datagram, or some bytes of a stream.
    pub fn send(&mut self, id: Id, message: Outgoing, waiter: Waiter) -> Poll<Result<usize>> {
        match (self[id].family, self[id].kind) {
            (Family::Unix, _) => self.send_unix(id, message, waiter),
            (_, Kind::Stream) => self.send_tcp(id, message.bytes, waiter),
            _ => Poll::Ready(self.send_udp(id, message)),
        }
    }

    pub fn receive(
        &mut self,
        id: Id,
        buffer: &mut [u8],
        reading: Reading,
        waiter: Waiter,
    ) -> Poll<Result<Incoming>> {
        let socket = &mut self[id];
        let taken = match socket.kind {
            Kind::Stream => socket.receive_stream(buffer, reading, waiter),
            _ => socket.receive_datagram(buffer, reading, waiter),
        };
        let Taken { copied, len, from, files } = std::task::ready!(taken)?;
        // Waking a sender for every few bytes would make the two run in lockstep.
        let sender = self[id].peer.filter(|_| self[id].kind == Kind::Stream);
        if sender.is_none_or(|sender| self.is_half_empty(sender)) {
            self[id].senders.wake_all();
        }
        let from = from.map_or(Address::NONE, |name| name.to_address(self[id].family));
        Poll::Ready(Ok(Incoming { copied, len, from, files }))
    }

    /// Whether a write would go a good way without blocking.
    pub(super) fn is_half_empty(&self, id: Id) -> bool {
        let receiver = self[id].peer.and_then(|peer| self.sockets.get(&peer));
        receiver.is_none_or(|receiver| receiver.queue.weight() <= self[id].window(receiver) / 2)
    }

    fn send_tcp(&mut self, id: Id, bytes: &[u8], waiter: Waiter) -> Poll<Result<usize>> {
        let socket = &mut self[id];
        socket.take_error()?;
        if socket.state == State::Connecting {
            return socket.wait(waiter);
        }
        if socket.state != State::Connected || socket.shut.contains(Directions::WRITE) {
            return Poll::Ready(Err(Errno::EPIPE));
        }
        let peer = socket.peer;
        match peer {
            _ if bytes.is_empty() => {}
            Some(peer) if !self[peer].shut.is_all() => {
                return self.send_stream(id, peer, Outgoing { bytes, ..Outgoing::default() }, waiter);
            }
            // Nobody will read it. The write succeeds, and the answer is a reset.
            _ => peer.into_iter().chain([id]).for_each(|end| self[end].reset()),
        }
        Poll::Ready(Ok(bytes.len()))
    }

    fn send_udp(&mut self, id: Id, Outgoing { bytes, to, .. }: Outgoing) -> Result<usize> {
        self.autobind(id)?;
        let to = match (to, &self[id].peer_name) {
            (Some(Target::Ip(to)), _) if to.port() == 0 => return Err(Errno::EINVAL),
            (Some(Target::Ip(to)), _) | (_, Some(Name::Ip(to))) => self.route(id, *to)?,
            _ => return Err(Errno::EDESTADDRREQ),
        };
        if bytes.len() > if to.is_ipv4() { MAX_UDP_V4 } else { MAX_UDP_V6 } {
            return Err(Errno::EMSGSIZE);
        }
        self[id].take_error()?;
        if self[id].shut.contains(Directions::WRITE) {
            return Err(Errno::EPIPE);
        }
        let is_peer = |socket: &Socket, address: SocketAddr| socket.peer_name == Some(Name::Ip(address));
        let (from, memory) = (source(self[id].bound_address(), to.ip()), self.memory.clone());
        match self.find_ip(Kind::Datagram, to, |it| it.peer_name.is_none() || is_peer(it, from)) {
            Some(receiver) if self[receiver].queue.weight() < self[receiver].options.receive_buffer => {
                self[receiver].queue.push_datagram(bytes, Some(Name::Ip(from)), &[], &memory)?;
                self[receiver].waiters.wake_all();
            }
            None if is_peer(&self[id], to) => {
                self[id].error = Some(Errno::ECONNREFUSED);
                self[id].waiters.wake_all();
            }
            _ => {}
        }
        Ok(bytes.len())
    }

    fn send_unix(&mut self, id: Id, message: Outgoing, waiter: Waiter) -> Poll<Result<usize>> {
        let receiver = self.unix_receiver(id, message)?;
        self.check_passable(receiver, message.files)?;
        if self[id].kind == Kind::Stream {
            return self.send_stream(id, receiver, message, waiter);
        }
        if self[receiver].queue.weight() >= self[id].window(&self[receiver]) {
            self[receiver].senders.add(waiter);
            return self[id].wait(waiter);
        }
        let (from, memory) = (self[id].name.clone(), self.memory.clone());
        self[receiver].queue.push_datagram(message.bytes, from, message.files, &memory)?;
        self[receiver].waiters.wake_all();
        Poll::Ready(Ok(message.bytes.len()))
    }

    fn unix_receiver(&mut self, id: Id, message: Outgoing) -> Result<Id> {
        let socket = &mut self[id];
        let (kind, is_connected) = (socket.kind, socket.state == State::Connected);
        match (kind, message.to) {
            (Kind::Stream, Some(_)) => {
                return Err(if is_connected { Errno::EISCONN } else { Errno::ENOTSUP });
            }
            (Kind::Datagram, _) => {}
            _ if !is_connected => return Err(Errno::ENOTCONN),
            (Kind::SeqPacket, _) => socket.take_error()?,
            _ => {}
        }
        if kind != Kind::Stream && message.bytes.len() > socket.options.send_buffer - UNIX_HEADER {
            return Err(Errno::EMSGSIZE);
        }
        if socket.shut.contains(Directions::WRITE) {
            return Err(Errno::EPIPE);
        }
        let receiver = match (kind, message.to, socket.peer) {
            (Kind::Datagram, Some(Target::Unix(key)), _) => self.find_unix(id, key)?,
            (_, _, Some(peer)) if self.sockets.contains_key(&peer) => peer,
            (_, _, None) => return Err(Errno::ENOTCONN),
            _ => {
                self.disconnect(id);
                return Err(Errno::ECONNREFUSED);
            }
        };
        self.check_heard(id, receiver)?;
        if self[receiver].shut.contains(Directions::READ) { Err(Errno::EPIPE) } else { Ok(receiver) }
    }

    /// Sockets that hold each other in their queues would never be closed. Linux collects them as garbage. Here they
    /// cannot arise, since a socket may be passed neither to itself nor while it holds files.
    fn check_passable(&self, receiver: Id, files: &[Arc<OpenFile>]) -> Result<()> {
        let could_loop = |id: &Id| *id == receiver || self[*id].queue.holds_files();
        let mut sockets = files.iter().filter_map(|file| file.downcast::<Handle>());
        let loops =
            sockets.any(|socket| could_loop(&socket.id) || self[socket.id].backlog.iter().any(could_loop));
        if loops { Err(Errno::ELOOP) } else { Ok(()) }
    }

    fn send_stream(&mut self, id: Id, peer: Id, message: Outgoing, waiter: Waiter) -> Poll<Result<usize>> {
        if message.bytes.is_empty() {
            return Poll::Ready(Ok(0));
        }
        let room = self[id].window(&self[peer]).saturating_sub(self[peer].queue.weight());
        if room == 0 {
            self[peer].senders.add(waiter);
            return self[id].wait(waiter);
        }
        let (len, memory) = (message.bytes.len().min(room).min(MAX_STREAM_PACKET), self.memory.clone());
        self[peer].queue.push_stream(&message.bytes[..len], message.files, &memory)?;
        self[peer].waiters.wake_all();
        Poll::Ready(Ok(len))
    }
}

impl Socket {
    /// How much it may have waiting in the queue of `receiver`.
    fn window(&self, receiver: &Self) -> usize {
        self.options.send_buffer + if self.is_tcp() { receiver.options.receive_buffer } else { 0 }
    }

    fn receive_stream(&mut self, buffer: &mut [u8], reading: Reading, waiter: Waiter) -> Poll<Result<Taken>> {
        let is_shut = self.shut.contains(Directions::READ);
        if !self.is_tcp() && self.state != State::Connected {
            return Poll::Ready(Err(Errno::EINVAL));
        }
        if !self.queue.is_empty() && (self.queue.len() >= reading.at_least || is_shut) {
            return Poll::Ready(Ok(self.queue.read_stream(buffer, reading)));
        }
        if !self.has_received_fin {
            self.take_error()?;
        }
        match self.state {
            _ if is_shut => Poll::Ready(Ok(Taken::default())),
            State::Unconnected | State::Listening => Poll::Ready(Err(Errno::ENOTCONN)),
            _ => self.wait(waiter),
        }
    }

    fn receive_datagram(
        &mut self,
        buffer: &mut [u8],
        reading: Reading,
        waiter: Waiter,
    ) -> Poll<Result<Taken>> {
        if self.kind == Kind::SeqPacket && self.state != State::Connected {
            return Poll::Ready(Err(Errno::ENOTCONN));
        }
        self.take_error()?;
        let sees_end = self.kind == Kind::SeqPacket || !reading.is_nonblocking;
        if self.queue.is_empty() && !(self.shut.contains(Directions::READ) && sees_end) {
            return self.wait(waiter);
        }
        Poll::Ready(Ok(self.queue.read_datagram(buffer, reading.peeks)))
    }
}
