//! Names: giving a socket one, and finding the socket that has one.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::socket::option::{IPV6_V6ONLY, SO_REUSEADDR, SO_REUSEPORT};
use wentle_abi::socket::{Address, Family, Kind};
use wentle_vfs::Node;

use super::{Id, Name, Socket, Table};
use crate::Result;

/// The ports that are picked automatically, as on Linux. Any port may be asked for, as in a container.
const EPHEMERAL_PORTS: Range<u32> = 32_768..61_000;

/// What a socket is found by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Port(Kind, u16),
    Abstract(Kind, Arc<[u8]>),
    /// A device and an inode.
    File(u64, u64),
}

/// What a Unix socket is bound to.
pub(crate) enum UnixName<'a> {
    Automatic,
    Abstract(&'a [u8]),
    File(&'a [u8], Node, Key),
}

/// Whether an address is the sandbox's own.
pub(super) fn is_local(ip: IpAddr) -> bool {
    ip.is_loopback() || ip.is_unspecified()
}

/// `address`, with loopback in place of a wildcard, in the family of `peer`.
pub(crate) fn source(address: SocketAddr, peer: IpAddr) -> SocketAddr {
    match peer {
        _ if !address.ip().is_unspecified() => address,
        IpAddr::V4(_) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(_) => (Ipv6Addr::LOCALHOST, address.port()).into(),
    }
}

impl Socket {
    /// Reads an address that was given to an IP socket.
    pub fn parse_ip(&self, address: &Address) -> Result<SocketAddr> {
        match (self.family, address.ip()?) {
            (Family::Ipv4, SocketAddr::V6(_)) => Err(Errno::EAFNOSUPPORT),
            (Family::Ipv6, SocketAddr::V4(_)) => Err(Errno::EINVAL),
            (_, address) => Ok(SocketAddr::new(address.ip().to_canonical(), address.port())),
        }
    }

    pub fn is_bound(&self) -> bool {
        self.name.is_some()
    }

    /// The address that it is bound to, or the wildcard.
    pub(super) fn bound_address(&self) -> SocketAddr {
        match (&self.name, self.family) {
            (Some(Name::Ip(address)), _) => *address,
            (_, Family::Ipv6) => (Ipv6Addr::UNSPECIFIED, 0).into(),
            _ => (Ipv4Addr::UNSPECIFIED, 0).into(),
        }
    }

    /// Whether it can talk to addresses of the family of `ip`.
    pub(super) fn speaks(&self, ip: IpAddr) -> bool {
        let own = self.bound_address().ip();
        own.is_ipv4() == ip.is_ipv4() || own == Ipv6Addr::UNSPECIFIED && !self.options.is_on(IPV6_V6ONLY)
    }

    /// Whether what is sent to `ip` may be for it.
    fn covers(&self, ip: IpAddr) -> bool {
        let own = self.bound_address().ip();
        own == ip || own.is_unspecified() && self.speaks(ip)
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let both = |option| self.options.is_on(option) && other.options.is_on(option);
        let overlaps = self.covers(other.bound_address().ip()) || other.covers(self.bound_address().ip());
        let may_share = both(SO_REUSEPORT) || both(SO_REUSEADDR) && !other.is_listening();
        overlaps && !may_share
    }
}

impl Table {
    pub fn bind_ip(&mut self, id: Id, address: SocketAddr) -> Result<()> {
        let socket = &self[id];
        if !is_local(address.ip()) {
            return Err(Errno::EADDRNOTAVAIL);
        }
        if socket.is_bound() || address.is_ipv4() && socket.options.is_on(IPV6_V6ONLY) {
            return Err(Errno::EINVAL);
        }
        let kind = socket.kind;
        let port = if address.port() == 0 { self.pick_port(kind)? } else { address.port() };
        self.register(id, Name::Ip((address.ip(), port).into()), Key::Port(kind, port));
        self.check_conflicts(id).inspect_err(|_| self.unbind(id))
    }

    pub fn bind_unix(&mut self, id: Id, name: UnixName) -> Result<()> {
        let kind = self[id].kind;
        match name {
            UnixName::Automatic if self[id].is_bound() => {}
            _ if self[id].is_bound() => return Err(Errno::EINVAL),
            UnixName::Automatic => loop {
                self.picks = self.picks.wrapping_add(1);
                let name = format!("\0{:05x}", self.picks);
                if self.bind_unix(id, UnixName::Abstract(name.as_bytes())).is_ok() {
                    break;
                }
            },
            UnixName::Abstract(name) => {
                let name = Arc::<[u8]>::from(name);
                let key = Key::Abstract(kind, name.clone());
                if self.bound_to(&key).next().is_some() {
                    return Err(Errno::EADDRINUSE);
                }
                self.register(id, Name::Unix(name), key);
            }
            UnixName::File(path, node, key) => {
                // The file is new. If its number is in use, a host folder has taken that from a file that is gone.
                for stale in Vec::from_iter(self.bound_to(&key)) {
                    self.bound.remove(&(key.clone(), stale));
                }
                self[id].node = Some(node);
                self.register(id, Name::Unix(path.into()), key);
            }
        }
        Ok(())
    }

    /// Gives an IP socket a port, unless it has one.
    pub(super) fn autobind(&mut self, id: Id) -> Result<()> {
        if !self[id].is_bound() {
            self.bind_ip(id, self[id].bound_address())?;
            self[id].is_autobound = true;
        }
        Ok(())
    }

    pub(super) fn unbind(&mut self, id: Id) {
        let socket = &mut self[id];
        (socket.name, socket.is_autobound) = (None, false);
        if let Some(key) = socket.key.take() {
            self.bound.remove(&(key, id));
        }
    }

    /// There is no `TIME_WAIT`, and an accepted socket does not hold its listener's port, so a server can always restart.
    pub(super) fn check_conflicts(&self, id: Id) -> Result<()> {
        let mut others = self[id].key.iter().flat_map(|key| self.bound_to(key)).filter(|other| *other != id);
        if others.any(|other| self[id].conflicts_with(&self[other])) {
            Err(Errno::EADDRINUSE)
        } else {
            Ok(())
        }
    }

    /// Of the sockets that `is_candidate` allows, the one that gets what is sent to `address`.
    pub(super) fn find_ip(
        &self,
        kind: Kind,
        address: SocketAddr,
        is_candidate: impl Fn(&Socket) -> bool,
    ) -> Option<Id> {
        let fit = |id: &Id| {
            let socket = &self[*id];
            (
                socket.peer_name.is_some(),
                !socket.bound_address().ip().is_unspecified(),
                socket.family == Family::Ipv4,
            )
        };
        let bound = self.bound_to(&Key::Port(kind, address.port()));
        bound.filter(|id| self[*id].covers(address.ip()) && is_candidate(&self[*id])).max_by_key(fit)
    }

    /// The socket that the Unix socket `id` reaches under `key`.
    pub(super) fn find_unix(&self, id: Id, key: &Key) -> Result<Id> {
        let found = self.bound_to(key).next().ok_or(Errno::ECONNREFUSED)?;
        if self[found].kind == self[id].kind { Ok(found) } else { Err(Errno::EPROTOTYPE) }
    }

    pub(super) fn bound_to(&self, key: &Key) -> impl Iterator<Item = Id> + use<'_> {
        self.bound.range((key.clone(), 0)..=(key.clone(), Id::MAX)).map(|(_, id)| *id)
    }

    fn register(&mut self, id: Id, name: Name, key: Key) {
        self.bound.insert((key.clone(), id));
        let socket = &mut self[id];
        (socket.name, socket.key) = (Some(name), Some(key));
    }

    fn pick_port(&mut self, kind: Kind) -> Result<u16> {
        for _ in EPHEMERAL_PORTS {
            self.picks = self.picks.wrapping_add(1);
            let port = (EPHEMERAL_PORTS.start + self.picks % EPHEMERAL_PORTS.len() as u32) as u16;
            if self.bound_to(&Key::Port(kind, port)).next().is_none() {
                return Ok(port);
            }
        }
        Err(Errno::EADDRINUSE)
    }
}
