//! `getsockopt` and `setsockopt`.

use std::time::Duration;

use wentle_abi::Errno;
use wentle_abi::socket::option::*;
use wentle_abi::socket::{Family, Kind};

use super::Socket;
use crate::Result;

/// Linux's default size of a buffer, and the most that may be asked for. It grants twice what is asked.
const BUFFER: usize = 212_992;
const MIN_SEND_BUFFER: usize = 4608;
const MIN_RECEIVE_BUFFER: usize = 2304;

/// About what Linux grows a TCP connection's buffers to on loopback.
const TCP_SEND_BUFFER: usize = 2 << 20;
const TCP_RECEIVE_BUFFER: usize = 128 << 10;

/// The options that are on or off. Apart from the first three, they make no difference on loopback.
const SWITCHES: [Name; 10] = [
    SO_REUSEADDR,
    SO_REUSEPORT,
    IPV6_V6ONLY,
    SO_BROADCAST,
    SO_DONTROUTE,
    SO_KEEPALIVE,
    SO_OOBINLINE,
    TCP_CORK,
    TCP_NODELAY,
    TCP_QUICKACK,
];

/// The numbers that make no difference on loopback, with their defaults.
const NUMBERS: [(Name, i32); 13] = [
    (SO_PRIORITY, 0),
    (IP_TOS, 0),
    (IP_TTL, 64),
    (IPV6_TCLASS, 0),
    (IPV6_UNICAST_HOPS, 64),
    (TCP_DEFER_ACCEPT, 0),
    (TCP_FASTOPEN, 0),
    (TCP_KEEPCNT, 9),
    (TCP_KEEPIDLE, 7200),
    (TCP_KEEPINTVL, 75),
    (TCP_MAXSEG, 536),
    (TCP_NOTSENT_LOWAT, 0),
    (TCP_USER_TIMEOUT, 0),
];

#[derive(Clone)]
pub(crate) struct Options {
    switches: [bool; SWITCHES.len()],
    numbers: [i32; NUMBERS.len()],
    pub(super) send_buffer: usize,
    pub(super) receive_buffer: usize,
    /// Zero makes `close` reset the connection. Nothing is ever unsent, so other values make no difference.
    pub(super) linger: Option<u32>,
    pub send_timeout: Option<Duration>,
    pub receive_timeout: Option<Duration>,
}

impl Options {
    pub(super) fn new(family: Family, kind: Kind) -> Self {
        let is_tcp = family != Family::Unix && kind == Kind::Stream;
        Self {
            switches: SWITCHES.map(|name| name == TCP_QUICKACK),
            numbers: NUMBERS.map(|(_, default)| default),
            send_buffer: if is_tcp { TCP_SEND_BUFFER } else { BUFFER },
            receive_buffer: if is_tcp { TCP_RECEIVE_BUFFER } else { BUFFER },
            linger: None,
            send_timeout: None,
            receive_timeout: None,
        }
    }

    pub(super) fn is_on(&self, name: Name) -> bool {
        switch(name).is_some_and(|index| self.switches[index])
    }
}

fn switch(name: Name) -> Option<usize> {
    SWITCHES.iter().position(|known| *known == name)
}

fn number(name: Name) -> Result<usize> {
    NUMBERS.iter().position(|(known, _)| *known == name).ok_or(Errno::ENOPROTOOPT)
}

impl Socket {
    pub fn option(&mut self, name: Name) -> Result<i64> {
        self.check_level(name)?;
        let micros = |timeout: Option<Duration>| timeout.unwrap_or_default().as_micros() as i64;
        Ok(match name {
            SO_TYPE => self.kind as i64,
            SO_DOMAIN => self.family as i64,
            SO_PROTOCOL => protocol(self.family, self.kind).into(),
            SO_ERROR => self.error.take().map_or(0, |errno| errno as i64),
            SO_ACCEPTCONN => self.is_listening().into(),
            SO_PEERCRED => self.peer_pid.into(),
            SO_SNDBUF => self.options.send_buffer as i64,
            SO_RCVBUF => self.options.receive_buffer as i64,
            SO_LINGER => self.options.linger.map_or(-1, i64::from),
            SO_SNDTIMEO => micros(self.options.send_timeout),
            SO_RCVTIMEO => micros(self.options.receive_timeout),
            _ if switch(name).is_some() => self.options.is_on(name).into(),
            _ => self.options.numbers[number(name)?].into(),
        })
    }

    pub fn set_option(&mut self, name: Name, value: i64) -> Result<()> {
        self.check_level(name)?;
        let size = 2 * usize::try_from(value).map_or(BUFFER, |size| size.min(BUFFER));
        let timeout = u64::try_from(value).ok().filter(|micros| *micros > 0).map(Duration::from_micros);
        let options = &mut self.options;
        match (name, switch(name)) {
            (SO_SNDBUF, _) => options.send_buffer = size.max(MIN_SEND_BUFFER),
            (SO_RCVBUF, _) => options.receive_buffer = size.max(MIN_RECEIVE_BUFFER),
            (SO_LINGER, _) => options.linger = value.try_into().ok(),
            (SO_SNDTIMEO, _) => options.send_timeout = timeout,
            (SO_RCVTIMEO, _) => options.receive_timeout = timeout,
            (IPV6_V6ONLY, _) if self.name.is_some() => return Err(Errno::EINVAL),
            (_, Some(index)) => options.switches[index] = value != 0,
            (_, None) => options.numbers[number(name)?] = value as i32,
        }
        Ok(())
    }

    fn check_level(&self, (level, _): Name) -> Result<()> {
        match level {
            SOL_SOCKET => Ok(()),
            _ if self.family == Family::Unix => Err(Errno::ENOTSUP),
            SOL_IP => Ok(()),
            SOL_TCP if self.is_tcp() => Ok(()),
            SOL_IPV6 if self.family == Family::Ipv6 => Ok(()),
            _ => Err(Errno::ENOPROTOOPT),
        }
    }
}

/// The number of the one protocol that there is for such a socket.
pub(crate) fn protocol(family: Family, kind: Kind) -> u32 {
    match (family, kind) {
        (Family::Unix, _) => 0,
        (_, Kind::Stream) => 6,
        _ => 17,
    }
}
