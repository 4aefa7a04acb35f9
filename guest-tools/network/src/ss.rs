//! `ss`.

use std::net::{IpAddr, SocketAddr};

use command::sys::process;
use command::sys::socket::{self, Address, Kind, SocketInfo, State};
use command::{Args, Error, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [sport|dport = :PORT]", "List the sandbox's sockets: by default, those that are connected.";
    Ipv4 "-4, --ipv4" "only IPv4 sockets";
    Ipv6 "-6, --ipv6" "only IPv6 sockets";
    All "-a, --all" "listening sockets too";
    NoHeader "-H, --no-header" "print no header";
    Listening "-l, --listening" "only listening sockets";
    Numeric "-n, --numeric" "show ports as numbers, which is always done";
    Processes "-p, --processes" "show the process that made each socket";
    Tcp "-t, --tcp" "TCP sockets";
    Udp "-u, --udp" "UDP sockets";
    Unix "-x, --unix" "Unix sockets";
}

const HEADER: [&str; 9] =
    ["Netid", "State", "Recv-Q", "Send-Q", "Local Address", "Port", "Peer Address", "Port", "Process"];

/// Lists sockets.
pub fn ss(args: Args) -> Result<u8> {
    let (mut parser, mut protocols, mut wants_ipv4) = (Opt::parser(args), Vec::new(), None);
    let (mut wants_listening, mut has_header, mut shows_processes) = (Some(false), true, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Ipv4 | Opt::Ipv6 => wants_ipv4 = Some(matches!(option, Opt::Ipv4)),
            Opt::All => wants_listening = None,
            Opt::NoHeader => has_header = false,
            Opt::Listening => wants_listening = wants_listening.and(Some(true)),
            Opt::Numeric => {}
            Opt::Processes => shows_processes = true,
            Opt::Tcp => protocols.push("tcp"),
            Opt::Udp => protocols.push("udp"),
            Opt::Unix => protocols.push("u_"),
        }
    }
    let filter = parser.operands().iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let matches_filter = parse_filter(&filter)?;
    let is_wanted = |socket: &SocketInfo| {
        let (local, state) = (socket.local.ip().ok(), state(socket));
        // A socket that is neither bound nor connected is in no list of Linux's.
        local.is_none_or(|local| {
            local.port() != 0 && (state != "UNCONN" || socket.kind == Kind::Datagram as u32)
        }) && wants_listening.is_none_or(|wanted| wanted == matches!(state, "LISTEN" | "UNCONN"))
            && wants_ipv4.is_none_or(|wanted| local.is_some_and(|local| local.is_ipv4() == wanted))
            && (protocols.is_empty() || protocols.iter().any(|name| protocol(socket).starts_with(name)))
            && matches_filter(socket)
    };
    let rows = socket::all().filter(is_wanted).map(|socket| row(&socket, shows_processes));
    let rows: Vec<_> = has_header.then(|| HEADER.map(String::from)).into_iter().chain(rows).collect();
    print(&rows, !matches!(protocols[..], ["tcp" | "udp"])).map(|()| 0)
}

fn parse_filter(text: &str) -> Result<impl Fn(&SocketInfo) -> bool + use<>> {
    let unsupported = || Error::usage(format!("unsupported filter '{text}'"));
    let wanted = match text.split_whitespace().filter(|word| !matches!(*word, "(" | ")")).collect::<Vec<_>>()
        [..]
    {
        [] => None,
        [side @ ("sport" | "dport"), "=" | "==" | "eq", port] | [side @ ("sport" | "dport"), port] => {
            Some((side == "sport", port.trim_start_matches(':').parse::<u16>().map_err(|_| unsupported())?))
        }
        _ => return Err(unsupported()),
    };
    Ok(move |socket: &SocketInfo| {
        wanted.is_none_or(|(is_own, port)| {
            if is_own { socket.local } else { socket.peer }.ip().is_ok_and(|it| it.port() == port)
        })
    })
}

fn protocol(socket: &SocketInfo) -> &'static str {
    match (socket.local.ip().is_ok(), Kind::from_code(socket.kind)) {
        (true, Some(Kind::Stream)) => "tcp",
        (true, _) => "udp",
        (false, Some(Kind::Stream)) => "u_str",
        (false, Some(Kind::Datagram)) => "u_dgr",
        (false, _) => "u_seq",
    }
}

fn state(socket: &SocketInfo) -> &'static str {
    let names = [(State::Connected, "ESTAB"), (State::Connecting, "SYN-SENT"), (State::Listening, "LISTEN")];
    names.into_iter().find(|(state, _)| *state as u32 == socket.state).map_or("UNCONN", |(_, name)| name)
}

fn row(socket: &SocketInfo, shows_process: bool) -> [String; 9] {
    let nobody = match socket.local.ip().map(|local| local.ip()) {
        Ok(IpAddr::V4(_)) => SocketAddr::from(([0; 4], 0)).into(),
        Ok(IpAddr::V6(_)) => SocketAddr::from(([0; 16], 0)).into(),
        Err(_) => Address::NONE,
    };
    let (local, port) = host_and_port(&socket.local, socket.id);
    let (peer, peer_port) = host_and_port(if socket.peer.is_none() { &nobody } else { &socket.peer }, 0);
    let command = process::command_name_of(socket.pid).ok().filter(|_| shows_process && socket.pid != 0);
    let user =
        command.map(|name| format!("users:((\"{}\",pid={}))", String::from_utf8_lossy(&name), socket.pid));
    let (unread, backlog) = (socket.unread.to_string(), socket.backlog.to_string());
    [
        protocol(socket).into(),
        state(socket).into(),
        unread,
        backlog,
        local,
        port,
        peer,
        peer_port,
        user.unwrap_or_default(),
    ]
}

/// A Unix socket has its inode number in place of a port.
fn host_and_port(address: &Address, inode: u64) -> (String, String) {
    let Ok(address) = address.ip() else {
        let name = String::from_utf8_lossy(address.unix_name().unwrap_or_default()).replace('\0', "@");
        return (if name.is_empty() { "*".into() } else { name }, inode.to_string());
    };
    let host = if address.is_ipv4() { address.ip().to_string() } else { format!("[{}]", address.ip()) };
    (host, if address.port() == 0 { "*".into() } else { address.port().to_string() })
}

fn print(rows: &[[String; 9]], names_protocol: bool) -> Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let ([a, b, c, d, e, f, g, h], mut out) = (std::array::from_fn(width), Output::stdout());
    for [protocol, state, unread, backlog, local, port, peer, peer_port, user] in rows {
        let joint = if protocol.starts_with("u_") { ' ' } else { ':' };
        let protocol = if names_protocol { format!("{protocol:a$} ") } else { String::new() };
        let addresses = format!("{local:>e$}{joint}{port:f$} {peer:>g$}{joint}{peer_port:h$}");
        let line = format!("{protocol}{state:b$} {unread:c$} {backlog:d$} {addresses} {user}");
        out.put(format!("{}\n", line.trim_end()).as_bytes())?;
    }
    Ok(())
}
