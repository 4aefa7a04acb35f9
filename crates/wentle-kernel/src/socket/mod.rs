//! Sockets: TCP and UDP on loopback, and Unix sockets. No socket of the host's is behind them.
//!
//! A sandbox's sockets are all in one [`Table`], under one lock, and name each other by [`Id`]. Sending puts bytes
//! straight into the receiver's [`Queue`], so there is no send buffer, and a connection is made or ended at once. As with
//! pipes, nothing here sleeps. The errors, and the order of the checks that give them, are Linux's.
//!
//! Dropping an open file may close a socket, so none is dropped under the lock.

mod bind;
mod connect;
mod egress;
mod file;
mod host;
mod options;
mod queue;
mod transfer;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::task::Poll;

use parking_lot::{Mutex, MutexGuard};
use wentle_abi::Errno;
use wentle_abi::socket::{Address, Directions, Events, Family, Kind, SocketInfo, State};
use wentle_vfs::Node;

pub(crate) use bind::{Key, UnixName, source};
pub(crate) use connect::Target;
pub use egress::{Egress, Outbound};
pub use host::{Listener, Stream};
pub(crate) use options::protocol;
pub(crate) use transfer::{Incoming, Outgoing, Reading};

use crate::file::OpenFile;
use crate::limits::{Budget, Charge};
use crate::wait::{WaitList, Waiter};
use crate::{Pid, Result};
use egress::Hosts;
use options::Options;
use queue::Queue;

/// What a socket costs the host with an empty queue, roughly and generously.
const SOCKET_BYTES: u64 = 2048;

/// Never reused.
pub(crate) type Id = u64;

/// The sockets of one sandbox.
pub(crate) struct Table {
    sockets: BTreeMap<Id, Box<Socket>>,
    bound: BTreeSet<(Key, Id)>,
    last_id: Id,
    /// Counts the ports and names that were picked automatically.
    picks: u32,
    /// Who waits for a socket to start listening.
    listen_waiters: WaitList,
    hosts: Hosts,
    memory: Arc<Budget>,
}

/// A socket's name. An IPv4 address is never in its mapped form.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Name {
    Ip(SocketAddr),
    /// Empty for a socket that is not bound.
    Unix(Arc<[u8]>),
}

pub(crate) struct Socket {
    pub family: Family,
    pub kind: Kind,
    state: State,
    /// The name that it is bound to. An accepted socket has its listener's.
    name: Option<Name>,
    /// Its entry in [`Table::bound`].
    key: Option<Key>,
    /// Whether `connect` or `listen` bound it.
    is_autobound: bool,
    /// The file that it is bound to, held so that no other file gets its inode number.
    node: Option<Node>,
    /// The other end, until that is closed. A datagram socket's is not told of this, so it may be gone.
    peer: Option<Id>,
    peer_name: Option<Name>,
    /// The listener in whose backlog it waits.
    listener: Option<Id>,
    /// The connections that wait to be accepted. Those beyond the limit are not yet established.
    backlog: VecDeque<Id>,
    backlog_limit: usize,
    /// Whether `connect` has yet to return the outcome of its attempt.
    has_unreported_connect: bool,
    /// Whether it leads to a granted origin, through the host.
    pub is_outbound: bool,
    queue: Queue,
    shut: Directions,
    has_received_fin: bool,
    /// What the next call fails with.
    pub error: Option<Errno>,
    pub options: Options,
    pid: Pid,
    peer_pid: Pid,
    /// Who waits for input, or for any change of state.
    waiters: WaitList,
    /// Who waits for room in its queue or its backlog.
    senders: WaitList,
    _charge: Charge,
}

/// Owns a socket, and closes it when dropped.
pub(crate) struct Handle {
    table: Arc<Mutex<Table>>,
    pub id: Id,
}

impl Handle {
    pub fn open(table: &Arc<Mutex<Table>>, family: Family, kind: Kind, pid: Pid) -> Result<Self> {
        let id = table.lock().insert(family, kind, pid)?;
        Ok(Self { table: table.clone(), id })
    }

    /// Two Unix sockets that are connected to each other.
    pub fn pair(table: &Arc<Mutex<Table>>, kind: Kind, pid: Pid) -> Result<[Self; 2]> {
        let pair = [Self::open(table, Family::Unix, kind, pid)?, Self::open(table, Family::Unix, kind, pid)?];
        table.lock().join(pair[0].id, pair[1].id);
        Ok(pair)
    }

    pub fn lock(&self) -> MutexGuard<'_, Table> {
        self.table.lock()
    }

    /// Takes charge of another socket in the same table.
    pub fn adopt(&self, id: Id) -> Self {
        Self { table: self.table.clone(), id }
    }

    /// Returns the files that were on their way to it. Closing it again does nothing.
    fn close(&self) -> Vec<Arc<OpenFile>> {
        let closed = self.lock().close(self.id);
        closed.into_iter().flat_map(|socket| socket.queue.into_files()).collect()
    }
}

impl Drop for Handle {
    /// A socket may hold another in its queue, and that one a third. A loop keeps a long chain off the stack.
    fn drop(&mut self) {
        let mut files = self.close();
        while let Some(file) = files.pop() {
            let last = Arc::into_inner(file);
            files.extend(last.iter().filter_map(OpenFile::downcast).flat_map(Self::close));
        }
    }
}

impl Table {
    pub fn new(memory: Arc<Budget>) -> Arc<Mutex<Self>> {
        let (sockets, bound, listen_waiters, hosts) = Default::default();
        Arc::new(Mutex::new(Self { sockets, bound, last_id: 0, picks: 0, listen_waiters, hosts, memory }))
    }

    fn insert(&mut self, family: Family, kind: Kind, pid: Pid) -> Result<Id> {
        let socket = Socket {
            family,
            kind,
            state: State::Unconnected,
            name: None,
            key: None,
            is_autobound: false,
            node: None,
            peer: None,
            peer_name: None,
            listener: None,
            backlog: VecDeque::new(),
            backlog_limit: 0,
            has_unreported_connect: false,
            is_outbound: false,
            queue: Queue::default(),
            shut: Directions::empty(),
            has_received_fin: false,
            error: None,
            options: Options::new(family, kind),
            pid,
            peer_pid: 0,
            waiters: WaitList::default(),
            senders: WaitList::default(),
            _charge: self.memory.charge(SOCKET_BYTES).ok_or(Errno::ENOMEM)?,
        };
        self.last_id += 1;
        self.sockets.insert(self.last_id, Box::new(socket));
        Ok(self.last_id)
    }

    /// The socket that comes next after `id`.
    pub fn next(&self, id: Id) -> Option<Id> {
        self.sockets.range(id.checked_add(1)?..).next().map(|(id, _)| *id)
    }

    pub fn info(&self, id: Id) -> SocketInfo {
        let socket = &self[id];
        let unread = match (socket.state, socket.kind) {
            (State::Listening, _) => socket.backlog.len().min(socket.backlog_limit + 1),
            (_, Kind::Datagram) => socket.queue.first_len(),
            _ => socket.queue.len(),
        };
        SocketInfo {
            id,
            kind: socket.kind as u32,
            state: socket.state as u32,
            events: self.events(id).bits(),
            unread: unread as u32,
            backlog: socket.backlog_limit as u32,
            pid: socket.pid,
            local: socket.local_name().to_address(socket.family),
            peer: socket.peer_name.as_ref().map_or(Address::NONE, |name| name.to_address(socket.family)),
        }
    }

    fn events(&self, id: Id) -> Events {
        let socket = &self[id];
        let is_unconnected = socket.state == State::Unconnected && socket.kind != Kind::Datagram;
        let is_writable = !matches!(socket.state, State::Connecting | State::Listening)
            && (socket.shut.contains(Directions::WRITE) || self.is_half_empty(id));
        let mut events = Events::empty();
        events.set(Events::IN | Events::READ_HUNG_UP, socket.shut.contains(Directions::READ));
        events.set(Events::OUT, is_writable);
        events.set(Events::ERROR, socket.error.is_some());
        events.set(Events::HUNG_UP, socket.shut.is_all() || is_unconnected);
        if socket.queue.is_empty() && socket.backlog.is_empty() { events } else { events | Events::IN }
    }

    /// Ready once one of `wanted` holds, or the socket has an error or is hung up.
    pub fn poll_events(&mut self, id: Id, wanted: Events, waiter: Waiter) -> Poll<Events> {
        let events = self.events(id);
        if events.intersects(wanted | Events::ERROR | Events::HUNG_UP) {
            return Poll::Ready(events);
        }
        let receiver = self[id].peer.filter(|_| wanted.contains(Events::OUT));
        if let Some(receiver) = receiver.and_then(|receiver| self.sockets.get_mut(&receiver)) {
            receiver.senders.add(waiter);
        }
        self[id].wait(waiter)
    }
}

impl Index<Id> for Table {
    type Output = Socket;

    fn index(&self, id: Id) -> &Socket {
        &self.sockets[&id]
    }
}

impl IndexMut<Id> for Table {
    fn index_mut(&mut self, id: Id) -> &mut Socket {
        self.sockets.get_mut(&id).expect("a socket is unlinked before it is removed")
    }
}

impl Socket {
    pub fn is_listening(&self) -> bool {
        self.state == State::Listening
    }

    fn is_tcp(&self) -> bool {
        self.family != Family::Unix && self.kind == Kind::Stream
    }

    fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn wait<T>(&mut self, waiter: Waiter) -> Poll<T> {
        self.waiters.add(waiter);
        Poll::Pending
    }

    fn wake_all(&mut self) {
        self.waiters.wake_all();
        self.senders.wake_all();
    }

    /// What `getsockname` says.
    fn local_name(&self) -> Name {
        match (&self.name, &self.peer_name, self.family) {
            (Some(Name::Ip(own)), Some(Name::Ip(peer)), _) => Name::Ip(bind::source(*own, peer.ip())),
            (Some(name), ..) => name.clone(),
            (None, _, Family::Unix) => Name::Unix(Arc::default()),
            (None, _, Family::Ipv4) => Name::Ip((Ipv4Addr::UNSPECIFIED, 0).into()),
            (None, _, Family::Ipv6) => Name::Ip((Ipv6Addr::UNSPECIFIED, 0).into()),
        }
    }
}

impl Name {
    /// As a socket of `family` sees it.
    fn to_address(&self, family: Family) -> Address {
        match self {
            Self::Ip(SocketAddr::V4(address)) if family == Family::Ipv6 => {
                SocketAddr::from((address.ip().to_ipv6_mapped(), address.port())).into()
            }
            Self::Ip(address) => (*address).into(),
            Self::Unix(name) => Address::from_unix_name(name).unwrap_or(Address::NONE),
        }
    }
}
