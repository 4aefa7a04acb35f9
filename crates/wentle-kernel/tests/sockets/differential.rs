//! Random calls, made both here and on Linux, must have the same results. Linux's sockets talk only to one another.
//!
//! `WENTLE_SOCKET_SEEDS=FROM..TO` runs other seeds, or more.

#![cfg(target_os = "linux")]

use std::fmt::Debug;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, Shutdown, SocketFlags, SocketType};
use wentle_abi::Errno;
use wentle_abi::socket::{Address, Directions, Family, Kind, MessageFlags, State, option};
use wentle_kernel::Fd;

use crate::Guest;

const STEPS: usize = 60;

/// The first sockets of a run are bound, and the rest connect or send to them.
const NAMED: usize = 2;

/// How many datagrams Linux lets wait in a Unix socket, by default.
const MAX_DATAGRAMS: usize = 10;

/// How long Linux may take to catch up. Its loopback is at once, unless the machine is busy.
const PATIENCE: Duration = Duration::from_secs(3);

/// The same socket on both sides.
struct Twin {
    ours: Fd,
    theirs: OwnedFd,
}

struct Run {
    guest: Guest,
    family: Family,
    kind: Kind,
    sockets: Vec<Option<Twin>>,
    /// Whether each of the first sockets still has its name.
    has_name: [bool; NAMED],
    log: Vec<String>,
}

fn text(errno: rustix::io::Errno) -> String {
    let text = std::io::Error::from(errno).to_string();
    text.split(" (os error").next().unwrap().into()
}

impl Run {
    fn new(family: Family, kind: Kind) -> Self {
        let (guest, has_name) = (Guest::new(16 << 20), [true; NAMED]);
        let mut run = Self { guest, family, kind, sockets: Vec::new(), has_name, log: Vec::new() };
        (0..NAMED + 3).for_each(|_| run.open());
        for Twin { ours, theirs } in run.sockets[..NAMED].iter().flatten() {
            // Each side picks a name that is free.
            if family == Family::Unix {
                net::bind(theirs, &net::SocketAddrUnix::new_unnamed()).unwrap();
                run.guest.bind(*ours, &Address::from_unix_name(b"").unwrap()).unwrap();
            } else {
                let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
                net::bind(theirs, &address).unwrap();
                run.guest.bind(*ours, &address.into()).unwrap();
            }
        }
        run
    }

    fn open(&mut self) {
        let family = AddressFamily::from_raw(self.family as u16);
        let theirs =
            net::socket_with(family, SocketType::from_raw(self.kind as u32), SocketFlags::NONBLOCK, None)
                .unwrap();
        if self.is_tcp() {
            net::sockopt::set_tcp_nodelay(&theirs, true).unwrap();
        }
        self.sockets.push(Some(Twin { ours: self.guest.socket(self.family, self.kind), theirs }));
    }

    fn is_tcp(&self) -> bool {
        self.family != Family::Unix && self.kind == Kind::Stream
    }

    fn name(&self, index: usize) -> Option<(Address, net::SocketAddrAny)> {
        let Twin { ours, theirs } = self.sockets[index].as_ref().filter(|_| self.has_name[index])?;
        Some((self.guest.file(*ours).socket_info().unwrap().local, net::getsockname(theirs).unwrap()))
    }

    /// Makes one call on both sides, and returns its name and the two results.
    fn step(&mut self, random: &mut Rng, index: usize) -> Option<(String, String, String)> {
        fn both<T: Debug>(
            call: String,
            ours: Result<T, Errno>,
            theirs: rustix::io::Result<T>,
        ) -> Option<(String, String, String)> {
            Some((call, format!("{:?}", ours.map_err(Errno::text)), format!("{:?}", theirs.map_err(text))))
        }
        let (guest, is_datagram, target) = (&self.guest, self.kind == Kind::Datagram, random.usize(..NAMED));
        let &Twin { ours, ref theirs } = self.sockets[index].as_ref()?;
        let file = guest.file(ours);
        let state = file.socket_info().unwrap().state;
        let is_connected = state == State::Connected as u32;
        match random.u8(..22) {
            0..3 if index < NAMED => both("listen".into(), guest.listen(ours, 64), net::listen(theirs, 64)),
            // On Linux, a Unix datagram socket that changes its peer drops its queue.
            0..5 if is_datagram && !is_connected || !is_datagram && index >= NAMED => {
                let (our_name, their_name) = self.name(target).filter(|_| target != index)?;
                both(
                    format!("connect {target}"),
                    guest.connect(ours, &our_name),
                    net::connect(theirs, &their_name),
                )
            }
            3..8 => {
                let (ours, theirs) = (guest.accept(ours), net::accept_with(theirs, SocketFlags::NONBLOCK));
                let outcome =
                    both("accept".into(), ours.map(drop), theirs.as_ref().map(drop).map_err(|it| *it));
                if let (Ok(ours), Ok(theirs)) = (ours, theirs) {
                    self.sockets.push(Some(Twin { ours, theirs }));
                }
                outcome
            }
            8..12
                if !is_datagram
                    || self.log.iter().filter(|call| call.contains("send")).count() < MAX_DATAGRAMS =>
            {
                // Versions of Linux differ on whether an empty packet that is never read is lost data.
                let shortest = usize::from(self.kind == Kind::SeqPacket);
                let bytes: Vec<_> = (0..random.usize(shortest..6)).map(|_| random.u8(..)).collect();
                let (ours, theirs) = match self.name(target).filter(|_| is_datagram && random.bool()) {
                    Some((our_name, their_name)) => (
                        guest.send(ours, &bytes, &our_name, &[]),
                        net::sendto(theirs, &bytes, SendFlags::NOSIGNAL, &their_name),
                    ),
                    None => (
                        guest.send(ours, &bytes, &Address::NONE, &[]),
                        net::send(theirs, &bytes, SendFlags::NOSIGNAL),
                    ),
                };
                both(format!("send {bytes:?}, perhaps to {target}"), ours, theirs)
            }
            12..17 => {
                let mut flags =
                    *random.choice(&[MessageFlags::empty(), MessageFlags::PEEK, MessageFlags::WAIT_ALL])?;
                flags.set(MessageFlags::TRUNCATED, self.kind != Kind::Stream && random.bool());
                let mut buffer = vec![0; random.usize(1..8)];
                let ours =
                    guest.receive(ours, buffer.len(), flags).map(|(bytes, received)| (bytes, received.len));
                let theirs = net::recv(theirs, &mut buffer[..], RecvFlags::from_bits_retain(flags.bits()));
                both(
                    format!("receive {flags:?}"),
                    ours,
                    theirs.map(|(copied, len)| (buffer[..copied].to_vec(), len)),
                )
            }
            // Before a socket is connected, this spoils its next connection on Linux in ways not worth copying.
            17 if is_datagram || is_connected || state == State::Listening as u32 => {
                let (ours, theirs) = *random
                    .choice(&[
                        (Directions::READ, Shutdown::Read),
                        (Directions::WRITE, Shutdown::Write),
                        (Directions::all(), Shutdown::Both),
                    ])
                    .map(|(ours, how)| (*ours, net::shutdown(theirs, *how)))
                    .as_ref()?;
                if index < NAMED && self.is_tcp() && ours.contains(Directions::READ) {
                    self.has_name[index] = false;
                }
                both(format!("shut down {ours:?}"), file.shut_down(ours), theirs)
            }
            18 => {
                let ours = Errno::from_code(file.socket_option(option::SO_ERROR).unwrap() as u16)
                    .map_or(Ok(()), Err);
                both("take error".into(), ours, net::sockopt::socket_error(theirs).unwrap())
            }
            19 if !is_datagram => {
                let ours = if is_connected { Ok(()) } else { Err(Errno::ENOTCONN) };
                both("peer".into(), ours, net::getpeername(theirs).map(drop))
            }
            // A port that was given up could be anyone's, and a datagram's peer goes on sending there.
            20 if !is_datagram => {
                let resets = random.u8(..4) == 0;
                if resets {
                    file.set_socket_option(option::SO_LINGER, 0).unwrap();
                    net::sockopt::set_socket_linger(theirs, Some(Duration::ZERO)).unwrap();
                }
                guest.close(ours);
                self.sockets[index] = None;
                both(format!("close, resets: {resets}"), Ok(()), Ok(()))
            }
            21 => {
                self.open();
                None
            }
            _ => None,
        }
    }

    /// What `poll` says of each socket, here and on Linux.
    fn events(&self) -> (Vec<u32>, Vec<u32>) {
        let events = |twin: &Option<Twin>| {
            let Some(Twin { ours, theirs }) = twin else { return (0, 0) };
            let mut polled = [PollFd::new(theirs, PollFlags::IN | PollFlags::OUT | PollFlags::RDHUP)];
            rustix::event::poll(&mut polled, Some(&Timespec::default())).unwrap();
            (self.guest.file(*ours).socket_info().unwrap().events, u32::from(polled[0].revents().bits()))
        };
        self.sockets.iter().map(events).unzip()
    }
}

fn compare(family: Family, kind: Kind) {
    let seeds = std::env::var("WENTLE_SOCKET_SEEDS").unwrap_or("0..200".into());
    let (from, to) = seeds.split_once("..").unwrap();
    for seed in from.parse().unwrap()..to.parse::<u64>().unwrap() {
        let (mut random, mut run) = (Rng::with_seed(seed), Run::new(family, kind));
        while run.log.len() < STEPS {
            // The named sockets and the newest are where most happens.
            let count = run.sockets.len();
            let index =
                if random.bool() { random.usize(..count) } else { (count - 2 + random.usize(..4)) % count };
            if run.sockets.iter().all(Option::is_none) {
                break;
            }
            let Some((call, ours, theirs)) = run.step(&mut random, index) else { continue };
            run.log.push(format!("{index}: {call} = {theirs}"));
            assert_eq!(ours, theirs, "seed {seed}: {:#?}", run.log);
            let deadline = Instant::now() + PATIENCE;
            while let (ours, theirs) = run.events()
                && ours != theirs
            {
                assert!(
                    Instant::now() < deadline,
                    "seed {seed}: events {ours:x?}, not {theirs:x?}: {:#?}",
                    run.log
                );
                std::thread::yield_now();
            }
        }
    }
}

#[test]
fn tcp() {
    compare(Family::Ipv4, Kind::Stream);
}

#[test]
fn udp() {
    compare(Family::Ipv4, Kind::Datagram);
}

#[test]
fn unix_stream() {
    compare(Family::Unix, Kind::Stream);
}

#[test]
fn unix_datagram() {
    compare(Family::Unix, Kind::Datagram);
}

#[test]
fn unix_seqpacket() {
    compare(Family::Unix, Kind::SeqPacket);
}
