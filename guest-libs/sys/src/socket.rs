//! Sockets, and the names of hosts. Each new descriptor closes on `exec`.

use std::net::{IpAddr, SocketAddr};

use wentle_abi::calls::*;
use wentle_abi::fs::OpenFlags;
use wentle_abi::process::Span;
use wentle_abi::socket::Message;
pub use wentle_abi::socket::{Address, Directions, Family, Kind, MessageFlags, SocketInfo, State, option};

use crate::fd::Fd;
use crate::{Errno, Result, done, from_wasi, id};

/// Makes a socket.
pub fn open(family: Family, kind: Kind) -> Result<Fd> {
    id(sys_socket(family as u32, kind as u32, 0, OpenFlags::CLOEXEC.bits()))
}

/// As `bind(2)`.
pub fn bind(fd: Fd, address: &Address) -> Result<()> {
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_bind(fd, address) })
}

/// As `listen(2)`.
pub fn listen(fd: Fd, backlog: i32) -> Result<()> {
    done(sys_listen(fd, backlog))
}

/// As `accept(2)`.
pub fn accept(fd: Fd) -> Result<Fd> {
    id(sys_accept(fd, OpenFlags::CLOEXEC.bits()))
}

/// As `connect(2)`.
pub fn connect(fd: Fd, address: &Address) -> Result<()> {
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_connect(fd, address) })
}

/// As `shutdown(2)`.
pub fn shut_down(fd: Fd, directions: Directions) -> Result<()> {
    // SAFETY: no memory is involved.
    unsafe { wasip1::sock_shutdown(fd as u32, directions.bits() as u8) }.map_err(from_wasi)
}

/// As `setsockopt(2)`.
pub fn set_option(fd: Fd, (level, name): option::Name, value: i64) -> Result<()> {
    done(sys_set_socket_option(fd, level, name, value))
}

/// As `send(2)`.
pub fn send(fd: Fd, bytes: &[u8], flags: MessageFlags) -> Result<usize> {
    let iovecs = [Span::of(bytes)];
    let message = Message {
        data: Span::of(&iovecs),
        fds: Span::default(),
        flags: flags.bits(),
        address: Address::NONE,
    };
    // SAFETY: the message describes live slices.
    check(unsafe { sys_send(fd, &message) }).map(|count| count as usize)
}

/// Waits for a datagram and returns its sender. The datagram stays in the queue.
pub fn next_sender(fd: Fd) -> Result<Address> {
    let (nothing, flags) = (Span::default(), MessageFlags::PEEK.bits());
    let mut message = Message { data: nothing, fds: nothing, flags, address: Address::NONE };
    // SAFETY: the pointer is to a live struct, which names no other memory.
    done(unsafe { sys_receive(fd, &mut message) }).and(Ok(message.address))
}

/// Describes a socket.
pub fn info(fd: Fd) -> Result<SocketInfo> {
    let mut info = SocketInfo::EMPTY;
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_socket_info(fd, &mut info) }).and(Ok(info))
}

/// Describes all of the sandbox's sockets, oldest first.
pub fn all() -> impl Iterator<Item = SocketInfo> {
    let mut info = SocketInfo::EMPTY;
    // SAFETY: the pointer is to a live struct.
    std::iter::from_fn(move || (unsafe { sys_next_socket(info.id, &mut info) } == 1).then_some(info))
}

/// The address of a host: one that is spelt out, is in `/etc/hosts`, or is granted. The error says what to do.
pub fn resolve(host: &str) -> std::result::Result<IpAddr, String> {
    let listed = |line: &str| {
        let mut words = line.split('#').next()?.split_whitespace();
        words.next()?.parse().ok().filter(|_| words.any(|name| name.eq_ignore_ascii_case(host)))
    };
    let granted = || {
        let mut address = [0; 4];
        // SAFETY: the pointers are to a live slice and a live array.
        done(unsafe { sys_resolve(host.as_ptr(), host.len(), &mut address) }).ok().map(|()| address.into())
    };
    (host.parse().ok())
        .or_else(|| std::fs::read_to_string("/etc/hosts").ok()?.lines().find_map(listed))
        .or_else(granted)
        .ok_or_else(|| format!("Name or service not known; --allow-net {host} would allow it"))
}

/// Why a socket of `kind` could not connect to `address`, which the user called `host`.
pub fn explain(errno: Errno, kind: Kind, host: &str, address: SocketAddr) -> String {
    let target = if host.contains(':') { address.to_string() } else { format!("{host}:{}", address.port()) };
    match (errno, kind) {
        (Errno::ENETUNREACH, Kind::Stream) => format!("{errno}; --allow-net {target} would allow it"),
        _ => errno.to_string(),
    }
}
