//! Sockets. Addresses have Linux's layouts.

use core::net::{IpAddr, SocketAddr};

use bitflags::bitflags;
#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Errno;
use crate::process::Span;

/// The longest name of a Unix socket.
pub const UNIX_NAME_MAX: usize = 108;

/// The most descriptors that one message carries.
pub const MAX_PASSED_FDS: u32 = 253;

/// An address family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Family {
    Unix = 1,
    Ipv4 = 2,
    Ipv6 = 10,
}

impl Family {
    /// The family with this number.
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Unix, Self::Ipv4, Self::Ipv6].into_iter().find(|family| *family as u32 == code)
    }

    /// The family of an IP address.
    pub fn of(ip: IpAddr) -> Self {
        if ip.is_ipv4() { Self::Ipv4 } else { Self::Ipv6 }
    }
}

/// A socket's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Kind {
    Stream = 1,
    Datagram = 2,
    SeqPacket = 5,
}

impl Kind {
    /// The type with this number.
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Stream, Self::Datagram, Self::SeqPacket].into_iter().find(|kind| *kind as u32 == code)
    }
}

/// How far a socket has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum State {
    /// It has no peer.
    Unconnected = 0,
    /// It has a peer.
    Connected = 1,
    /// It waits to be accepted.
    Connecting = 2,
    /// It accepts connections.
    Listening = 3,
    /// Its TCP connection was refused, reset, or shut down by both sides.
    Ended = 4,
}

bitflags! {
    /// Linux's `MSG_*`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MessageFlags: u32 {
        /// Urgent data, which is not supported.
        const OUT_OF_BAND = 0x1;
        /// Leave what is read in the queue.
        const PEEK = 0x2;
        /// In a result: some descriptors were dropped.
        const FDS_TRUNCATED = 0x8;
        /// Return a datagram's whole length. In a result: it did not fit.
        const TRUNCATED = 0x20;
        /// Fail with `EAGAIN` rather than wait.
        const DONT_WAIT = 0x40;
        /// Fill the buffer from a stream.
        const WAIT_ALL = 0x100;
        /// Raise no SIGPIPE.
        const NO_SIGNAL = 0x4000;
        /// Received descriptors close on `exec`.
        const CLOEXEC = 0x4000_0000;
    }

    /// What `poll(2)` reports.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Events: u32 {
        /// A read or `accept` would not block.
        const IN = 0x1;
        /// A write would not block.
        const OUT = 0x4;
        /// An error is pending.
        const ERROR = 0x8;
        /// Both directions are closed.
        const HUNG_UP = 0x10;
        /// Nothing more will arrive.
        const READ_HUNG_UP = 0x2000;
    }

    /// What to shut down, as in WASI's `sock_shutdown`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Directions: u32 {
        /// Receiving.
        const READ = 1;
        /// Sending.
        const WRITE = 2;
    }
}

/// A `struct sockaddr` of any family, with its length. A length of zero means no address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Address {
    len: u32,
    bytes: [u8; 128],
}

impl Address {
    /// No address.
    pub const NONE: Self = Self { len: 0, bytes: [0; 128] };

    /// Joins `parts`, which must fit.
    fn new(family: Family, parts: &[&[u8]]) -> Self {
        let mut address = Self::NONE;
        for part in [&(family as u16).to_le_bytes()[..]].iter().chain(parts) {
            address.bytes[address.len as usize..][..part.len()].copy_from_slice(part);
            address.len += part.len() as u32;
        }
        address
    }

    /// The address of a Unix socket: a path, or an abstract name, which starts with a NUL, or nothing.
    pub fn from_unix_name(name: &[u8]) -> Result<Self, Errno> {
        match name {
            _ if name.len() > UNIX_NAME_MAX => Err(Errno::ENAMETOOLONG),
            [] | [0, ..] => Ok(Self::new(Family::Unix, &[name])),
            path => Ok(Self::new(Family::Unix, &[path, &[0]])),
        }
    }

    /// Whether there is no address.
    pub fn is_none(&self) -> bool {
        self.len == 0
    }

    /// Whether its family is `AF_UNSPEC`.
    pub fn is_unspecified(&self) -> bool {
        self.split().is_ok_and(|(family, _)| family == 0)
    }

    /// The name in a Unix address, as [`Self::from_unix_name`] takes it.
    pub fn unix_name(&self) -> Result<&[u8], Errno> {
        match self.split()? {
            (family, name) if family != Family::Unix as u32 || name.len() > UNIX_NAME_MAX => {
                Err(Errno::EINVAL)
            }
            (_, name @ [0, ..]) => Ok(name),
            (_, path) => Ok(&path[..path.iter().position(|byte| *byte == 0).unwrap_or(path.len())]),
        }
    }

    /// An IPv4 or IPv6 address.
    pub fn ip(&self) -> Result<SocketAddr, Errno> {
        let (family, fields) = self.split()?;
        let ip = match Family::from_code(family) {
            Some(Family::Ipv4) => fields.get(2..14).and_then(<[u8]>::first_chunk::<4>).map(|it| (*it).into()),
            Some(Family::Ipv6) => fields.get(6..).and_then(<[u8]>::first_chunk::<16>).map(|it| (*it).into()),
            _ => return Err(Errno::EAFNOSUPPORT),
        };
        Ok(SocketAddr::new(ip.ok_or(Errno::EINVAL)?, u16::from_be_bytes([fields[0], fields[1]])))
    }

    fn split(&self) -> Result<(u32, &[u8]), Errno> {
        let bytes = self.bytes.get(..self.len as usize).and_then(<[u8]>::split_first_chunk);
        bytes.map(|(family, rest)| (u16::from_le_bytes(*family).into(), rest)).ok_or(Errno::EINVAL)
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        let port = address.port().to_be_bytes();
        match address.ip() {
            IpAddr::V4(ip) => Self::new(Family::Ipv4, &[&port, &ip.octets(), &[0; 8]]),
            IpAddr::V6(ip) => Self::new(Family::Ipv6, &[&port, &[0; 4], &ip.octets(), &[0; 4]]),
        }
    }
}

/// What `sys_send` takes, and `sys_receive` fills in.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Message {
    /// An array of WASI's iovecs.
    pub data: Span,
    /// An array of descriptors. Receiving sets its length to how many came.
    pub fds: Span,
    /// [`MessageFlags`]. Receiving replaces them with those of the result.
    pub flags: u32,
    /// Where it goes, if not to the peer; or where it came from.
    pub address: Address,
}

/// All that can be asked about a socket, apart from its options.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct SocketInfo {
    /// Its inode number. Later sockets have higher ones.
    pub id: u64,
    /// A [`Kind`].
    pub kind: u32,
    /// A [`State`].
    pub state: u32,
    /// [`Events`].
    pub events: u32,
    /// The bytes that a read would give, or the connections that wait to be accepted.
    pub unread: u32,
    /// How many connections may wait.
    pub backlog: u32,
    /// The process that made it, or that last had it listen.
    pub pid: i32,
    /// Its own address.
    pub local: Address,
    /// The address of its peer, or of its last one.
    pub peer: Address,
}

impl SocketInfo {
    /// A place for a result.
    pub const EMPTY: Self = Self {
        id: 0,
        kind: 0,
        state: 0,
        events: 0,
        unread: 0,
        backlog: 0,
        pid: 0,
        local: Address::NONE,
        peer: Address::NONE,
    };
}

/// Options, as a level and a name. Every value is one number.
#[allow(missing_docs, reason = "they are those of socket(7), ip(7), ipv6(7) and tcp(7)")]
pub mod option {
    /// A level and a name.
    pub type Name = (u32, u32);

    pub const SOL_IP: u32 = 0;
    pub const SOL_SOCKET: u32 = 1;
    pub const SOL_TCP: u32 = 6;
    pub const SOL_IPV6: u32 = 41;

    pub const SO_REUSEADDR: Name = (SOL_SOCKET, 2);
    pub const SO_TYPE: Name = (SOL_SOCKET, 3);
    /// An [`Errno`](crate::Errno), or 0.
    pub const SO_ERROR: Name = (SOL_SOCKET, 4);
    pub const SO_DONTROUTE: Name = (SOL_SOCKET, 5);
    pub const SO_BROADCAST: Name = (SOL_SOCKET, 6);
    pub const SO_SNDBUF: Name = (SOL_SOCKET, 7);
    pub const SO_RCVBUF: Name = (SOL_SOCKET, 8);
    pub const SO_KEEPALIVE: Name = (SOL_SOCKET, 9);
    pub const SO_OOBINLINE: Name = (SOL_SOCKET, 10);
    pub const SO_PRIORITY: Name = (SOL_SOCKET, 12);
    /// Seconds, or -1 for off.
    pub const SO_LINGER: Name = (SOL_SOCKET, 13);
    pub const SO_REUSEPORT: Name = (SOL_SOCKET, 15);
    /// The peer's pid.
    pub const SO_PEERCRED: Name = (SOL_SOCKET, 17);
    /// Microseconds, or 0 for no timeout.
    pub const SO_RCVTIMEO: Name = (SOL_SOCKET, 20);
    /// Microseconds, or 0 for no timeout.
    pub const SO_SNDTIMEO: Name = (SOL_SOCKET, 21);
    pub const SO_ACCEPTCONN: Name = (SOL_SOCKET, 30);
    pub const SO_PROTOCOL: Name = (SOL_SOCKET, 38);
    pub const SO_DOMAIN: Name = (SOL_SOCKET, 39);

    pub const IP_TOS: Name = (SOL_IP, 1);
    pub const IP_TTL: Name = (SOL_IP, 2);

    pub const IPV6_UNICAST_HOPS: Name = (SOL_IPV6, 16);
    pub const IPV6_V6ONLY: Name = (SOL_IPV6, 26);
    pub const IPV6_TCLASS: Name = (SOL_IPV6, 67);

    pub const TCP_NODELAY: Name = (SOL_TCP, 1);
    pub const TCP_MAXSEG: Name = (SOL_TCP, 2);
    pub const TCP_CORK: Name = (SOL_TCP, 3);
    pub const TCP_KEEPIDLE: Name = (SOL_TCP, 4);
    pub const TCP_KEEPINTVL: Name = (SOL_TCP, 5);
    pub const TCP_KEEPCNT: Name = (SOL_TCP, 6);
    pub const TCP_DEFER_ACCEPT: Name = (SOL_TCP, 9);
    pub const TCP_QUICKACK: Name = (SOL_TCP, 12);
    pub const TCP_USER_TIMEOUT: Name = (SOL_TCP, 18);
    pub const TCP_FASTOPEN: Name = (SOL_TCP, 23);
    pub const TCP_NOTSENT_LOWAT: Name = (SOL_TCP, 25);
}
