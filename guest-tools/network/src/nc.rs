//! `nc`, as OpenBSD's is on Debian.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use command::sys::fd::{self, Fd, Interest};
use command::sys::socket::{self, Address, Directions, Family, Kind, MessageFlags, option};
use command::sys::{self, Errno};
use command::{Args, Error, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [HOST] [PORT]...",
        "Connect to PORT, or listen on it, and copy between the socket and the standard streams.\n\n\
         A PORT to connect to may be a range, as in 8000-8010. Only HTTP can leave the sandbox.";
    Ipv4 "-4" "use IPv4";
    Ipv6 "-6" "use IPv6";
    Detach "-d" "do not read standard input";
    Keep "-k" "with -l, listen again after each client";
    Listen "-l" "listen, and serve one client";
    ShutDown "-N" "shut the socket down for writing at the end of input";
    Numeric "-n" "HOST is an address";
    Port "-p PORT" "use this port on our own side";
    Quit "-q SECONDS" "as -N, and quit this long after";
    Unix "-U" "use the Unix socket at the path HOST";
    Udp "-u" "use datagrams";
    Verbose "-v" "say what happens";
    Timeout "-w SECONDS" "give up on a connection that is idle for this long";
    Scan "-z" "only try to connect";
}

const CHUNK: usize = 16 << 10;
const MAX_DATAGRAM: usize = 256 << 10;

#[derive(Default)]
struct Netcat {
    listens: bool,
    keeps_listening: bool,
    is_detached: bool,
    is_unix: bool,
    is_udp: bool,
    is_verbose: bool,
    only_scans: bool,
    prefers_ipv6: bool,
    shuts_down: bool,
    own_port: Option<u16>,
    quit_after: Option<Duration>,
    timeout: Option<Duration>,
}

/// Copies between a socket and the standard streams.
pub fn nc(args: Args) -> Result<u8> {
    let (mut parser, mut nc) = (Opt::parser(args), Netcat::default());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Ipv4 | Opt::Ipv6 => nc.prefers_ipv6 = matches!(option, Opt::Ipv6),
            Opt::Detach => nc.is_detached = true,
            Opt::Keep => nc.keeps_listening = true,
            Opt::Listen => nc.listens = true,
            Opt::ShutDown => nc.shuts_down = true,
            Opt::Numeric => {}
            Opt::Port => nc.own_port = Some(port(&parser.value().to_string_lossy())?),
            Opt::Quit => nc.quit_after = seconds(&parser.value().to_string_lossy())?,
            Opt::Unix => nc.is_unix = true,
            Opt::Udp => nc.is_udp = true,
            Opt::Verbose => nc.is_verbose = true,
            Opt::Timeout => {
                nc.timeout = seconds(&parser.value().to_string_lossy())?.filter(|it| !it.is_zero())
            }
            Opt::Scan => nc.only_scans = true,
        }
    }
    let operands: Vec<_> = parser.operands().iter().map(|it| it.to_string_lossy().into_owned()).collect();
    let anywhere =
        if nc.prefers_ipv6 { Ipv6Addr::UNSPECIFIED.into() } else { IpAddr::from(Ipv4Addr::UNSPECIFIED) };
    match (&operands[..], nc.own_port) {
        ([path], _) if nc.is_unix => nc.use_unix(path).map(|()| 0),
        ([], Some(port)) if nc.listens => nc.listen_on_ip((anywhere, port).into()),
        ([host], Some(port)) if nc.listens => nc.listen_on_ip((nc.resolve(host)?, port).into()),
        ([text], None) if nc.listens => nc.listen_on_ip((anywhere, port(text)?).into()),
        ([host, text], None) if nc.listens => nc.listen_on_ip((nc.resolve(host)?, port(text)?).into()),
        ([host, ports @ ..], _) if !nc.listens && !ports.is_empty() => {
            let (ip, mut status) = (nc.resolve(host)?, 1);
            for port in
                ports.iter().map(|text| port_range(text)).collect::<Result<Vec<_>>>()?.into_iter().flatten()
            {
                status &= u8::from(!nc.call(host, (ip, port).into())?);
            }
            Ok(status)
        }
        _ => Err(Error::usage("give a host and a port, or -l and a port")),
    }
}

fn port(text: &str) -> Result<u16> {
    text.parse().map_err(|_| Error::new(format!("port number invalid: {text}")))
}

fn port_range(text: &str) -> Result<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(port(first)?..=port(last)?)
}

/// A negative time is for ever.
fn seconds(text: &str) -> Result<Option<Duration>> {
    let seconds: i32 = text.parse().map_err(|_| Error::new(format!("timeout invalid: {text}")))?;
    Ok(seconds.try_into().ok().map(Duration::from_secs))
}

fn failed(errno: Errno) -> Error {
    sys::io_error(errno).into()
}

impl Netcat {
    fn kind(&self) -> Kind {
        if self.is_udp { Kind::Datagram } else { Kind::Stream }
    }

    fn resolve(&self, host: &str) -> Result<IpAddr> {
        if self.prefers_ipv6 && host == "localhost" {
            return Ok(Ipv6Addr::LOCALHOST.into());
        }
        socket::resolve(host).map_err(|why| Error::new(format!("getaddrinfo for host \"{host}\": {why}")))
    }

    fn tell(&self, message: &str) {
        if self.is_verbose {
            _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
        }
    }

    fn use_unix(&self, path: &str) -> Result<()> {
        let name = path.strip_prefix('@').map_or_else(|| path.into(), |name| format!("\0{name}"));
        let open = || {
            let (fd, address) =
                (socket::open(Family::Unix, self.kind())?, Address::from_unix_name(name.as_bytes())?);
            if self.listens {
                return socket::bind(fd, &address).and(Ok(fd));
            }
            // A datagram can be answered only if its sender has a name.
            socket::bind(fd, &Address::from_unix_name(b"")?)?;
            socket::connect(fd, &address).and(Ok(fd))
        };
        let fd = open().map_err(|errno| Error::new(format!("{path}: {errno}")))?;
        if self.listens { self.serve(fd, path) } else { self.copy(fd) }.map_err(failed)
    }

    fn listen_on_ip(&self, address: SocketAddr) -> Result<u8> {
        let serve = || {
            let fd = socket::open(Family::of(address.ip()), self.kind())?;
            socket::bind(fd, &address.into())?;
            self.serve(fd, &format!("{} {}", address.ip(), socket::info(fd)?.local.ip()?.port()))
        };
        serve().map(|()| 0).map_err(failed)
    }

    fn serve(&self, fd: Fd, name: &str) -> sys::Result<()> {
        if self.is_udp {
            self.tell(&format!("Bound on {name}"));
            let sender = if self.keeps_listening { Address::NONE } else { socket::next_sender(fd)? };
            if !sender.is_none() {
                socket::connect(fd, &sender)?;
            }
            return self.copy(fd);
        }
        socket::listen(fd, 1)?;
        self.tell(&format!("Listening on {name}"));
        loop {
            let client = socket::accept(fd)?;
            let peer = socket::info(client)?.peer.ip();
            let peer = peer.map_or_else(|_| name.into(), |peer| format!("{} {}", peer.ip(), peer.port()));
            self.tell(&format!("Connection received on {peer}"));
            self.copy(client).and(fd::close(client))?;
            if !self.keeps_listening {
                return Ok(());
            }
        }
    }

    /// Returns whether it could connect.
    fn call(&self, host: &str, address: SocketAddr) -> Result<bool> {
        let fd = socket::open(Family::of(address.ip()), self.kind()).map_err(failed)?;
        let outcome = self.connect(fd, address);
        let (ip, port, protocol) = (address.ip(), address.port(), if self.is_udp { "udp" } else { "tcp" });
        let name = if host == ip.to_string() { host.into() } else { format!("{host} ({ip})") };
        match outcome {
            Ok(()) => {
                self.tell(&format!("Connection to {name} {port} port [{protocol}/*] succeeded!"));
                self.copy(fd).map_err(failed)?;
            }
            // The sandbox's own refusal would be a riddle without a word.
            Err(errno) if self.is_verbose || errno == Errno::ENETUNREACH => {
                let why = socket::explain(errno, self.kind(), host, address);
                command::warn(format_args!("connect to {name} port {port} ({protocol}) failed: {why}"));
            }
            Err(_) => {}
        }
        fd::close(fd).map(|()| outcome.is_ok()).map_err(failed)
    }

    fn connect(&self, fd: Fd, address: SocketAddr) -> sys::Result<()> {
        if let Some(port) = self.own_port {
            socket::bind(fd, &SocketAddr::new(socket::info(fd)?.local.ip()?.ip(), port).into())?;
        }
        socket::set_option(fd, option::SO_SNDTIMEO, self.timeout.unwrap_or_default().as_micros() as i64)?;
        let late = |errno| if errno == Errno::EINPROGRESS { Errno::ETIMEDOUT } else { errno };
        socket::connect(fd, &address.into()).map_err(late)?;
        // That nobody took a datagram shows only when the next is sent.
        let probes = if self.is_udp && self.only_scans { 2 } else { 0 };
        (0..probes).try_for_each(|_| fd::write_all(fd, b"X"))
    }

    /// An error on the socket ends the copy like any other close.
    fn copy(&self, socket: Fd) -> sys::Result<()> {
        let (mut has_input, mut is_open, mut deadline) =
            (!self.is_detached, !self.only_scans, None::<Instant>);
        let (mut unsent, mut received) = (Vec::new(), Vec::new());
        while is_open || !self.listens && !self.only_scans && (has_input || !unsent.is_empty()) {
            let outgoing = if unsent.is_empty() {
                has_input.then_some(Interest::Read(0))
            } else {
                Some(Interest::Write(socket))
            };
            let interests: Vec<_> =
                outgoing.into_iter().chain(is_open.then_some(Interest::Read(socket))).collect();
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let ready = fd::wait(&interests, left.into_iter().chain(self.timeout).min())?;
            if ready.is_empty() {
                break;
            }
            for interest in ready {
                match interest {
                    Interest::Write(_) => {
                        match socket::send(socket, &unsent, MessageFlags::DONT_WAIT | MessageFlags::NO_SIGNAL)
                        {
                            Ok(count) => drop(unsent.drain(..count)),
                            Err(Errno::EAGAIN) => {}
                            Err(_) => (has_input, unsent) = (false, Vec::new()),
                        }
                    }
                    Interest::Read(fd) if fd == socket => {
                        let count = fd::read_onto(socket, &mut received, MAX_DATAGRAM);
                        is_open = count.is_ok_and(|count| count > 0 || self.is_udp);
                        fd::write_all(1, &received)?;
                        received.clear();
                    }
                    Interest::Read(input) => {
                        has_input = fd::read_onto(input, &mut unsent, CHUNK)? > 0;
                        if !has_input && !self.is_udp && (self.shuts_down || self.quit_after.is_some()) {
                            _ = socket::shut_down(socket, Directions::WRITE);
                        }
                        deadline = self.quit_after.filter(|_| !has_input).map(|after| Instant::now() + after);
                    }
                }
            }
        }
        Ok(())
    }
}
