//! The files that a process has open, as `/proc` describes them.

use std::collections::HashMap;
use std::net::SocketAddr;

use command::sys::abi::fs::{FileType, Stat};
use command::sys::fs;
use command::sys::socket::{Kind, SocketInfo, State};

pub struct OpenFile {
    /// Its descriptor's number, or `cwd`, `rtd` or `txt`.
    pub place: String,
    /// `r`, `w`, `u` for both, or a space.
    pub access: char,
    pub target: String,
    pub stat: Stat,
    pub socket: Option<SocketInfo>,
}

impl OpenFile {
    /// What is closed meanwhile is left out.
    pub fn all_of(pid: u32, sockets: &HashMap<u64, SocketInfo>) -> Vec<Self> {
        let describe = |(place, link): (String, String)| {
            let link = format!("/proc/{pid}/{link}");
            let (target, stat) = (fs::read_link(link.as_bytes()).ok()?, fs::stat(link.as_bytes()).ok()?);
            let socket = sockets.get(&stat.ino).copied().filter(|_| stat.file_type() == FileType::Socket);
            let target = String::from_utf8_lossy(&target).replace(char::is_control, "?");
            Some(Self { access: access(pid, &place).unwrap_or(' '), place, target, stat, socket })
        };
        let names = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        let mut fds = Vec::from_iter(names.filter_map(|it| it.file_name().to_str()?.parse::<u32>().ok()));
        fds.sort_unstable();
        let fixed = [("cwd", "cwd"), ("rtd", "root"), ("txt", "exe")]
            .map(|(place, link)| (place.into(), link.into()));
        fixed
            .into_iter()
            .chain(fds.iter().map(|fd| (fd.to_string(), format!("fd/{fd}"))))
            .filter_map(describe)
            .collect()
    }

    /// An IP socket's own address, and its peer's. One that has no port yet is not on the network.
    pub fn addresses(&self) -> Option<(SocketAddr, Option<SocketAddr>)> {
        let socket = self.socket?;
        Some((socket.local.ip().ok().filter(|it| it.port() != 0)?, socket.peer.ip().ok()))
    }

    /// `TCP` or `UDP`.
    pub fn protocol(&self) -> Option<&'static str> {
        self.addresses().and(self.socket).map(|it| if it.kind == Kind::Stream as u32 { "TCP" } else { "UDP" })
    }

    /// A TCP socket's state.
    pub fn state(&self) -> Option<&'static str> {
        let names = [
            (State::Listening, "LISTEN"),
            (State::Connected, "ESTABLISHED"),
            (State::Connecting, "SYN_SENT"),
        ];
        let state = self.socket.filter(|_| self.protocol() == Some("TCP"))?.state;
        Some(names.into_iter().find(|(it, _)| *it as u32 == state).map_or("CLOSE", |(_, name)| name))
    }

    pub fn kind(&self) -> &'static str {
        match (self.stat.file_type(), self.addresses()) {
            (_, Some((SocketAddr::V4(_), _))) => "IPv4",
            (_, Some(_)) => "IPv6",
            (FileType::Socket, _) if self.socket.is_some_and(|it| it.local.ip().is_ok()) => "sock",
            (FileType::Socket, _) => "unix",
            (FileType::Directory, _) => "DIR",
            (FileType::Fifo, _) => "FIFO",
            (FileType::CharDevice, _) => "CHR",
            _ => "REG",
        }
    }

    pub fn name(&self, names_hosts: bool) -> String {
        let show = |address: SocketAddr| match address.ip() {
            ip if ip.is_unspecified() => format!("*:{}", address.port()),
            ip if ip.is_loopback() && names_hosts => format!("localhost:{}", address.port()),
            _ => address.to_string(),
        };
        match (self.addresses(), self.socket) {
            (Some((local, None)), _) => show(local),
            (Some((local, Some(peer))), _) => format!("{}->{}", show(local), show(peer)),
            (None, Some(socket)) if self.kind() == "unix" => {
                let path =
                    String::from_utf8_lossy(socket.local.unix_name().unwrap_or_default()).replace('\0', "@");
                let kind = match Kind::from_code(socket.kind) {
                    Some(Kind::Stream) => "STREAM",
                    Some(Kind::Datagram) => "DGRAM",
                    _ => "SEQPACKET",
                };
                format!("{path} type={kind}").trim_start().replace(char::is_control, "?")
            }
            _ if self.target.starts_with("pipe:[") => "pipe".into(),
            _ => self.target.clone(),
        }
    }
}

fn access(pid: u32, fd: &str) -> Option<char> {
    let info = std::fs::read_to_string(format!("/proc/{pid}/fdinfo/{fd}")).ok()?;
    let flags = u32::from_str_radix(info.split_once("flags:")?.1.split_whitespace().next()?, 8).ok()?;
    ['r', 'w', 'u'].get(flags as usize & 3).copied()
}
