//! Making connections, and ending them.

use std::net::SocketAddr;
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::socket::{Directions, Family, Kind, State};

use super::bind::{Key, is_local, source};
use super::queue::Queue;
use super::{Id, Name, Socket, Table};
use crate::wait::Waiter;
use crate::{Pid, Result};

/// Linux's `somaxconn`.
const MAX_BACKLOG: usize = 4096;

/// Where a connection or a datagram goes.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Ip(SocketAddr),
    Unix(Key),
}

impl Table {
    pub fn listen(&mut self, id: Id, backlog: i32, pid: Pid) -> Result<()> {
        let socket = &self[id];
        match (socket.kind, socket.state) {
            (Kind::Datagram, _) => return Err(Errno::ENOTSUP),
            (_, State::Listening) => {}
            (_, State::Unconnected) if socket.is_tcp() => {
                self.autobind(id)?;
                self.check_conflicts(id)?;
            }
            (_, State::Unconnected) if socket.is_bound() => {}
            _ => return Err(Errno::EINVAL),
        }
        let socket = &mut self[id];
        (socket.state, socket.pid) = (State::Listening, pid);
        socket.backlog_limit = (backlog as usize).min(MAX_BACKLOG);
        socket.wake_all();
        let admitted = socket.backlog.iter().take(socket.backlog_limit + 1).copied();
        admitted.collect::<Vec<_>>().into_iter().for_each(|server| self.establish(server));
        self.listen_waiters.wake_all();
        Ok(())
    }

    pub fn accept(&mut self, id: Id, is_nonblocking: bool, waiter: Waiter) -> Poll<Result<Id>> {
        let socket = &mut self[id];
        if !socket.is_listening() {
            return Poll::Ready(Err(if socket.kind == Kind::Datagram {
                Errno::ENOTSUP
            } else {
                Errno::EINVAL
            }));
        }
        let Some(accepted) = socket.backlog.pop_front() else {
            let gives_up = socket.shut.contains(Directions::READ) && !is_nonblocking;
            return if gives_up { Poll::Ready(Err(Errno::EINVAL)) } else { socket.wait(waiter) };
        };
        if socket.backlog.capacity() > 4 * socket.backlog.len() {
            socket.backlog.shrink_to_fit();
        }
        socket.senders.wake_all();
        if let Some(&next) = socket.backlog.get(socket.backlog_limit) {
            self.establish(next);
        }
        self[accepted].listener = None;
        Poll::Ready(Ok(accepted))
    }

    /// Connects a Unix socket that is not for datagrams. It waits only for room in the backlog.
    pub fn connect_unix(&mut self, id: Id, key: &Key, waiter: Waiter) -> Poll<Result<()>> {
        let listener = self.find_unix(id, key)?;
        let found = &mut self[listener];
        if !found.is_listening() || found.shut.contains(Directions::READ) {
            return Poll::Ready(Err(Errno::ECONNREFUSED));
        }
        if found.backlog.len() > found.backlog_limit {
            found.senders.add(waiter);
            return Poll::Pending;
        }
        match self[id].state {
            State::Unconnected => {}
            State::Connected => return Poll::Ready(Err(Errno::EISCONN)),
            _ => return Poll::Ready(Err(Errno::EINVAL)),
        }
        let server = self.add_to_backlog(listener, self[listener].local_name())?;
        self.join(id, server);
        Poll::Ready(Ok(()))
    }

    /// Starts to connect a TCP socket, unless an earlier call has. [`Self::finish_connect`] gives the outcome.
    ///
    /// `ENETUNREACH` and `ECONNREFUSED` mean that nothing inside the sandbox has the address, and leave the socket as it was.
    pub fn start_connect(&mut self, id: Id, address: SocketAddr) -> Result<()> {
        if self[id].state != State::Unconnected {
            return Err(Errno::EISCONN);
        }
        let address = self.route(id, address)?;
        let listener =
            self.find_ip(Kind::Stream, address, Socket::is_listening).ok_or(Errno::ECONNREFUSED)?;
        self.autobind(id)?;
        let server = self.add_to_backlog(listener, Name::Ip(address))?;
        self.await_server(id, server, address);
        if self[listener].backlog.len() <= self[listener].backlog_limit + 1 {
            self.establish(server);
        }
        Ok(())
    }

    /// Makes it look as if a connection had been started and then refused.
    pub fn refuse_connect(&mut self, id: Id) {
        self[id].has_unreported_connect = true;
        self[id].end(Some(Errno::ECONNREFUSED));
    }

    pub fn has_unreported_connect(&self, id: Id) -> bool {
        self[id].has_unreported_connect
    }

    pub fn finish_connect(&mut self, id: Id, waiter: Waiter) -> Poll<Result<()>> {
        let socket = &mut self[id];
        if socket.state == State::Connecting {
            return socket.wait(waiter);
        }
        socket.has_unreported_connect = false;
        if socket.state == State::Connected {
            return Poll::Ready(Ok(()));
        }
        let error = socket.error.take().unwrap_or(Errno::ECONNABORTED);
        (socket.shut, socket.has_received_fin, socket.is_outbound) = (Directions::empty(), false, false);
        socket.queue = Queue::default();
        self.disconnect(id);
        Poll::Ready(Err(error))
    }

    /// Sets where a datagram socket sends to, and whom alone it hears. `None` undoes that.
    pub fn connect_datagram(&mut self, id: Id, target: Option<&Target>) -> Result<()> {
        let (peer, name) = match target {
            None => {
                self.disconnect(id);
                return Ok(());
            }
            Some(Target::Ip(address)) => {
                let address = self.route(id, *address)?;
                self.autobind(id)?;
                (None, Name::Ip(address))
            }
            Some(Target::Unix(key)) => {
                let peer = self.find_unix(id, key)?;
                self.check_heard(id, peer)?;
                (Some(peer), self[peer].local_name())
            }
        };
        let socket = &mut self[id];
        (socket.state, socket.peer, socket.peer_name) = (State::Connected, peer, Some(name));
        socket.wake_all();
        Ok(())
    }

    pub fn shut_down(&mut self, id: Id, directions: Directions) -> Result<()> {
        let socket = &mut self[id];
        socket.wake_all();
        match (socket.family, socket.state) {
            (Family::Unix, _) => {
                socket.shut |= directions;
                if let Some(peer) = socket.peer.filter(|_| socket.kind != Kind::Datagram) {
                    let mut mirrored = Directions::empty();
                    mirrored.set(Directions::READ, directions.contains(Directions::WRITE));
                    mirrored.set(Directions::WRITE, directions.contains(Directions::READ));
                    self[peer].shut |= mirrored;
                    self[peer].wake_all();
                }
            }
            (_, State::Listening) if !directions.contains(Directions::READ) => {}
            (_, State::Listening) => {
                // The connections of a TCP listener hold no files.
                drop(self.close_backlog(id));
                self.disconnect(id);
            }
            (_, State::Connecting) => {
                self.withdraw(id);
                self[id].has_unreported_connect = false;
                self.disconnect(id);
            }
            (_, State::Connected) => {
                socket.shut |= directions;
                socket.has_unreported_connect = false;
                if let Some(peer) = socket.peer.filter(|_| directions.contains(Directions::WRITE)) {
                    self[peer].receive_fin();
                }
                let socket = &mut self[id];
                if socket.has_received_fin && socket.shut.is_all() {
                    socket.end(None);
                }
            }
            _ if socket.is_tcp() => return Err(Errno::ENOTCONN),
            // This is how a thread that waits for a datagram is told to stop.
            _ => {
                socket.shut |= directions;
                return Err(Errno::ENOTCONN);
            }
        }
        Ok(())
    }

    /// Takes a socket out of the table, with those in its backlog. The caller drops them outside the lock.
    pub(super) fn close(&mut self, id: Id) -> Vec<Socket> {
        if !self.sockets.contains_key(&id) {
            return Vec::new();
        }
        let mut closed = self.close_backlog(id);
        self.withdraw(id);
        self.unbind(id);
        let mut socket = *self.sockets.remove(&id).expect("it was there a moment ago");
        socket.wake_all();
        if let Some(peer) = socket.peer.filter(|_| socket.kind != Kind::Datagram) {
            let loses_data = !socket.queue.is_empty() || socket.listener.is_some();
            let peer = &mut self[peer];
            peer.peer = None;
            match peer.state {
                State::Connecting => peer.end(socket.error.or(Some(Errno::ECONNREFUSED))),
                _ if !peer.is_tcp() => {
                    peer.shut = Directions::all();
                    peer.error = loses_data.then_some(Errno::ECONNRESET);
                    peer.wake_all();
                }
                _ if loses_data || socket.options.linger == Some(0) => peer.reset(),
                _ => peer.receive_fin(),
            }
        }
        closed.push(socket);
        closed
    }

    /// Connects two Unix sockets.
    pub(super) fn join(&mut self, one: Id, other: Id) {
        for (id, peer) in [(one, other), (other, one)] {
            let (name, pid) = (self[peer].local_name(), self[peer].pid);
            let socket = &mut self[id];
            (socket.state, socket.peer) = (State::Connected, Some(peer));
            (socket.peer_name, socket.peer_pid) = (Some(name), pid);
        }
    }

    /// Links a TCP socket to its other end, which has `address`, and leaves it waiting for [`Self::establish`].
    pub(super) fn await_server(&mut self, id: Id, server: Id, address: SocketAddr) {
        let client = &mut self[id];
        (client.state, client.peer, client.peer_name) =
            (State::Connecting, Some(server), Some(Name::Ip(address)));
        client.has_unreported_connect = true;
        let name = client.local_name();
        let server = &mut self[server];
        (server.state, server.peer, server.peer_name) = (State::Connected, Some(id), Some(name));
    }

    pub(super) fn establish(&mut self, server: Id) {
        if let Some(client) = self[server].peer.filter(|client| self[*client].state == State::Connecting) {
            self[client].state = State::Connected;
            self[client].wake_all();
        }
    }

    /// The address in the sandbox that `address` stands for.
    pub(super) fn route(&self, id: Id, address: SocketAddr) -> Result<SocketAddr> {
        let is_reachable = is_local(address.ip()) && self[id].speaks(address.ip());
        if is_reachable { Ok(source(address, address.ip())) } else { Err(Errno::ENETUNREACH) }
    }

    /// A Unix datagram socket that is connected hears nobody else.
    pub(super) fn check_heard(&self, id: Id, receiver: Id) -> Result<()> {
        if self[receiver].peer.is_none_or(|peer| peer == id) { Ok(()) } else { Err(Errno::EPERM) }
    }

    pub(super) fn disconnect(&mut self, id: Id) {
        let socket = &mut self[id];
        (socket.state, socket.peer, socket.peer_name) = (State::Unconnected, None, None);
        socket.wake_all();
        if socket.is_autobound {
            self.unbind(id);
        }
    }

    /// Makes the socket that `accept` will return.
    fn add_to_backlog(&mut self, listener: Id, name: Name) -> Result<Id> {
        let Socket { family, kind, pid, .. } = self[listener];
        let id = self.insert(family, kind, pid)?;
        if self[id].is_tcp() {
            self[id].options = self[listener].options.clone();
        }
        (self[id].name, self[id].listener) = (Some(name), Some(listener));
        self[listener].backlog.push_back(id);
        self[listener].waiters.wake_all();
        Ok(id)
    }

    fn close_backlog(&mut self, id: Id) -> Vec<Socket> {
        std::mem::take(&mut self[id].backlog).into_iter().flat_map(|server| self.close(server)).collect()
    }

    /// Gives up a connection that is not yet established.
    fn withdraw(&mut self, id: Id) {
        let Some(server) = self[id].peer.filter(|_| self[id].state == State::Connecting) else { return };
        self[id].peer = None;
        self[server].reset();
        if let Some(listener) = self[server].listener {
            self[listener].backlog.retain(|waiting| *waiting != server);
            self[listener].backlog.shrink_to_fit();
            self.sockets.remove(&server);
        }
    }
}

impl Socket {
    /// The peer of a TCP socket will send no more.
    fn receive_fin(&mut self) {
        self.has_received_fin = true;
        self.shut |= Directions::READ;
        if self.shut.is_all() { self.end(None) } else { self.wake_all() }
    }

    pub(super) fn reset(&mut self) {
        self.end(Some(if self.has_received_fin { Errno::EPIPE } else { Errno::ECONNRESET }));
    }

    /// Ends a TCP connection on this side. The caller ends the other side too.
    fn end(&mut self, error: Option<Errno>) {
        (self.state, self.shut, self.peer, self.error) = (State::Ended, Directions::all(), None, error);
        self.wake_all();
    }
}
