//! Redirections to `/dev/tcp/HOST/PORT` and `/dev/udp/HOST/PORT`.

use std::net::SocketAddr;

use wentle_sys::Errno;
use wentle_sys::fd::Fd;
use wentle_sys::socket::{self, Family, Kind};

use super::subshell::close;
use crate::{Flow, Shell};

/// What such a path names.
pub(super) struct Service<'a> {
    kind: Kind,
    host: &'a str,
    port: &'a str,
}

impl<'a> Service<'a> {
    pub fn parse(path: &'a [u8]) -> Option<Self> {
        let (protocol, rest) = str::from_utf8(path.strip_prefix(b"/dev/")?).ok()?.split_once('/')?;
        let (host, port) = rest.split_once('/')?;
        let kind = match protocol {
            "tcp" => Kind::Stream,
            "udp" => Kind::Datagram,
            _ => return None,
        };
        Some(Self { kind, host, port })
    }

    fn address(&self) -> Result<SocketAddr, String> {
        let Self { host, port, .. } = *self;
        let port = match port {
            "http" => 80,
            _ => port.parse().map_err(|_| format!("{port}: Servname not supported for ai_socktype"))?,
        };
        socket::resolve(host).map(|ip| (ip, port).into()).map_err(|why| format!("{host}: {why}"))
    }
}

impl Shell {
    pub(super) fn open_socket(&mut self, path: &[u8], service: &Service) -> Flow<Fd> {
        let address = service.address().map_err(|why| {
            self.warn(&[why.as_bytes()]);
            self.cannot_redirect(path, Errno::EINVAL)
        })?;
        loop {
            let fd = socket::open(Family::of(address.ip()), service.kind)
                .map_err(|errno| self.cannot_redirect(path, errno))?;
            match socket::connect(fd, &address.into()).inspect_err(|_| close(fd)) {
                Ok(()) => return Ok(fd),
                Err(Errno::EINTR) => self.check_signals()?,
                Err(errno) => {
                    self.warn(&[
                        b"connect: ",
                        socket::explain(errno, service.kind, service.host, address).as_bytes(),
                    ]);
                    return Err(self.cannot_redirect(path, errno));
                }
            }
        }
    }
}
