//! Names, limits and passed descriptors: where Linux is no guide, or not one that a test can follow.

use std::net::SocketAddr;

use wentle_abi::Errno;
use wentle_abi::fs::AT_FDCWD;
use wentle_abi::socket::{Address, Events, Family, Kind, MessageFlags, State, option};

use crate::Guest;

const PEER: &Address = &Address::NONE;
const PLAIN: MessageFlags = MessageFlags::empty();

fn ip(address: &str) -> Address {
    address.parse::<SocketAddr>().unwrap().into()
}

fn listener(guest: &Guest, address: &str, backlog: i32) -> i32 {
    let fd = guest.socket(if address.starts_with('[') { Family::Ipv6 } else { Family::Ipv4 }, Kind::Stream);
    guest.bind(fd, &ip(address)).and_then(|()| guest.listen(fd, backlog)).unwrap();
    fd
}

/// A socket that has started to connect, and its state.
fn client(guest: &Guest, address: &str) -> (i32, u32) {
    let fd = guest.socket(Family::Ipv4, Kind::Stream);
    assert_eq!(guest.connect(fd, &ip(address)), Err(Errno::EINPROGRESS));
    (fd, guest.file(fd).socket_info().unwrap().state)
}

#[test]
fn two_sandboxes_never_meet() {
    let [first, second] = [(); 2].map(|()| Guest::new(1 << 20));
    let server = listener(&first, "0.0.0.0:80", 1);
    assert_eq!(client(&second, "127.0.0.1:80").1, State::Ended as u32);
    listener(&second, "0.0.0.0:80", 1);
    assert_eq!(client(&second, "127.0.0.1:80").1, State::Connected as u32);
    assert_eq!(first.accept(server), Err(Errno::EAGAIN));
}

#[test]
fn nothing_but_loopback_is_reachable() {
    let guest = Guest::new(1 << 20);
    for kind in [Kind::Stream, Kind::Datagram] {
        let fd = guest.socket(Family::Ipv4, kind);
        assert_eq!(guest.bind(fd, &ip("192.0.2.1:0")), Err(Errno::EADDRNOTAVAIL));
        assert_eq!(guest.connect(fd, &ip("192.0.2.1:80")), Err(Errno::ENETUNREACH));
    }
}

#[test]
fn an_ipv6_wildcard_takes_ipv4_too_unless_told_not_to() {
    let guest = Guest::new(1 << 20);
    let both = listener(&guest, "[::]:80", 1);
    assert_eq!(
        guest.bind(guest.socket(Family::Ipv4, Kind::Stream), &ip("127.0.0.1:80")),
        Err(Errno::EADDRINUSE)
    );
    client(&guest, "127.0.0.2:80");
    let accepted = guest.file(guest.accept(both).unwrap()).socket_info().unwrap();
    assert_eq!(accepted.local, ip("[::ffff:127.0.0.2]:80"));

    let only = guest.socket(Family::Ipv6, Kind::Stream);
    guest.file(only).set_socket_option(option::IPV6_V6ONLY, 1).unwrap();
    guest.bind(only, &ip("[::]:81")).and_then(|()| guest.listen(only, 1)).unwrap();
    assert_eq!(client(&guest, "127.0.0.1:81").1, State::Ended as u32);
    listener(&guest, "0.0.0.0:81", 1);
}

#[test]
fn a_connection_waits_for_room_in_the_backlog() {
    let guest = Guest::new(1 << 20);
    let server = listener(&guest, "127.0.0.1:80", 0);
    let [(first, _), (withdrawn, _), (third, state), (last, _)] =
        [(); 4].map(|()| client(&guest, "127.0.0.1:80"));
    assert_eq!(state, State::Connecting as u32);
    assert_eq!(guest.connect(third, &ip("127.0.0.1:80")), Err(Errno::EALREADY));
    guest.close(withdrawn);
    guest.accept(server).unwrap();
    assert_eq!(guest.file(third).socket_info().unwrap().events, Events::OUT.bits());
    guest.close(server);
    let errors = [first, third, last].map(|fd| guest.file(fd).socket_option(option::SO_ERROR).unwrap());
    assert_eq!(errors, [0, Errno::ECONNRESET as i64, Errno::ECONNREFUSED as i64]);
}

#[test]
fn a_path_leads_to_a_socket_for_as_long_as_both_last() {
    let guest = Guest::new(1 << 20);
    let [name, moved] = [&b"a"[..], b"/tmp/b"].map(|path| Address::from_unix_name(path).unwrap());
    let [server, other] = [(); 2].map(|()| guest.socket(Family::Unix, Kind::Stream));
    guest.bind(server, &name).and_then(|()| guest.listen(server, 1)).unwrap();
    assert_eq!(guest.bind(other, &name), Err(Errno::EADDRINUSE));
    guest.thread.process().rename(AT_FDCWD, b"a", AT_FDCWD, b"b").unwrap();
    assert_eq!(guest.connect(other, &name), Err(Errno::ENOENT));
    assert_eq!(guest.connect(guest.socket(Family::Unix, Kind::Datagram), &moved), Err(Errno::EPROTOTYPE));
    guest.connect(other, &moved).unwrap();
    assert_eq!(guest.file(other).socket_info().unwrap().peer, name);
    guest.close(server);
    assert_eq!(guest.connect(guest.socket(Family::Unix, Kind::Stream), &moved), Err(Errno::ECONNREFUSED));
}

#[test]
fn what_waits_to_be_read_is_charged() {
    let guest = Guest::new(1 << 20);
    let before = guest.kernel.memory_used();
    let server = listener(&guest, "127.0.0.1:80", 1);
    let (writer, _) = client(&guest, "127.0.0.1:80");
    let sent = guest.send(writer, &[0; 2 << 20], PEER, &[]).unwrap();
    assert!(sent as u64 <= guest.kernel.memory_used() - before);
    assert_eq!(guest.send(writer, &[0; 1 << 20], PEER, &[]), Err(Errno::ENOMEM));
    [writer, server].into_iter().for_each(|fd| guest.close(fd));
    assert_eq!(guest.kernel.memory_used(), before);
}

#[test]
fn a_descriptor_arrives_with_its_bytes() {
    let guest = Guest::new(1 << 20);
    let ([sender, receiver], [passed, other]) = (guest.pair(Kind::Stream), guest.pair(Kind::Datagram));
    guest.send(sender, b"ab", PEER, &[passed, passed]).unwrap();
    guest.send(sender, b"c", PEER, &[]).unwrap();
    guest.close(passed);
    let (bytes, received) = guest.receive(receiver, 8, PLAIN).unwrap();
    assert_eq!((&*bytes, received.flags), (&b"ab"[..], MessageFlags::FDS_TRUNCATED));
    guest.send(received.fds[0], b"through", PEER, &[]).unwrap();
    assert_eq!(guest.receive(other, 8, PLAIN).unwrap().0, b"through");
}

#[test]
fn sockets_cannot_keep_each_other_open() {
    let guest = Guest::new(1 << 20);
    let ([to_a, a], [to_b, b]) = (guest.pair(Kind::Stream), guest.pair(Kind::Stream));
    assert_eq!(guest.send(to_a, b"x", PEER, &[a]), Err(Errno::ELOOP));
    guest.send(to_a, b"x", PEER, &[b]).unwrap();
    assert_eq!(guest.send(to_b, b"x", PEER, &[a]), Err(Errno::ELOOP));

    let [server, client] = [(); 2].map(|()| guest.socket(Family::Unix, Kind::Stream));
    let name = Address::from_unix_name(b"\0name").unwrap();
    guest.bind(server, &name).and_then(|()| guest.listen(server, 1)).unwrap();
    guest.connect(client, &name).unwrap();
    assert_eq!(guest.send(client, b"x", PEER, &[server]), Err(Errno::ELOOP));
}

#[test]
fn a_long_chain_of_passed_sockets_is_freed() {
    let guest = Guest::new(1 << 30);
    let before = guest.kernel.memory_used();
    let [mut sender, first] = guest.pair(Kind::Datagram);
    for _ in 0..30_000 {
        let [next, held] = guest.pair(Kind::Datagram);
        guest.send(sender, b"", PEER, &[held]).unwrap();
        [held, std::mem::replace(&mut sender, next)].into_iter().for_each(|fd| guest.close(fd));
    }
    [sender, first].into_iter().for_each(|fd| guest.close(fd));
    assert_eq!(guest.kernel.memory_used(), before);
}
