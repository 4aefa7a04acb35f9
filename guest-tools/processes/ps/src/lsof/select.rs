//! Which files `lsof` lists.

use std::ffi::OsStr;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use command::sys::abi::fs::FileType;
use command::sys::{self, socket};
use command::{Context, Error, OsStrExt, Result};

use super::file::OpenFile;
use crate::Process;

pub type Test = Box<dyn Fn(&Process, &OpenFile) -> bool>;

/// `N`, `N-M`, or a name such as `cwd`.
pub fn descriptor(item: &str) -> Test {
    let (low, high) = item.split_once('-').unwrap_or((item, item));
    let (name, range) = (item.to_owned(), low.parse::<u32>().ok().zip(high.parse().ok()));
    Box::new(move |_, file| match range.zip(file.place.parse().ok()) {
        Some(((low, high), fd)) => (low..=high).contains(&fd),
        None => file.place == name,
    })
}

/// `[4|6][TCP|UDP][@HOST][:PORTS]`, which either end of a connection may match.
pub fn network(text: &str) -> Result<Test> {
    let invalid = || Error::usage(format!("invalid address for -i: {text}"));
    let version = text.chars().next().filter(|it| "46".contains(*it));
    let rest = &text[version.map_or(0, char::len_utf8)..];
    let (rest, ports) = rest.rsplit_once(':').filter(|it| !it.1.contains(']')).unwrap_or((rest, "1-65535"));
    let (protocol, host) =
        rest.split_once('@').map_or((rest, None), |(protocol, host)| (protocol, Some(host)));
    let protocol = protocol.to_ascii_uppercase();
    if !["", "TCP", "UDP"].contains(&&*protocol) {
        return Err(invalid());
    }
    let host: Option<IpAddr> =
        host.map(|it| socket::resolve(it.trim_matches(['[', ']'])).map_err(Error::new)).transpose()?;
    let range = |item: &str| {
        let (low, high) = item.split_once('-').unwrap_or((item, item));
        Some(low.parse::<u16>().ok()?..=high.parse().ok()?)
    };
    let ports = ports.split(',').map(range).collect::<Option<Vec<_>>>().ok_or_else(invalid)?;
    let fits = move |address: SocketAddr| {
        version.is_none_or(|it| (it == '4') == address.is_ipv4())
            && host.is_none_or(|it| it == address.ip())
            && ports.iter().any(|it| it.contains(&address.port()))
    };
    Ok(Box::new(move |_, file| {
        file.protocol().is_some_and(|it| it.starts_with(&protocol))
            && file.addresses().is_some_and(|(local, peer)| fits(local) || peer.is_some_and(&fits))
    }))
}

/// `TCP:STATES`. It rules out TCP sockets only.
pub fn excluded_states(text: &str) -> Result<Test> {
    let upper = text.to_ascii_uppercase();
    let states =
        upper.strip_prefix("TCP:").ok_or_else(|| Error::usage(format!("invalid states for -s: {text}")))?;
    let (is_negated, states) = (states.starts_with('^'), states.replace('^', ""));
    Ok(Box::new(move |_, file| {
        file.state().is_some_and(|state| states.split(',').any(|it| it == state) == is_negated)
    }))
}

/// A file, under any of its names. With a `depth`, also what lies that far below it.
pub fn path(path: &OsStr, depth: usize) -> Result<Test> {
    let failure = || format!("status error on {}", path.display());
    let stat = sys::fs::stat(path.as_bytes()).map_err(sys::io_error).context(failure)?;
    let (whole, given) = (std::fs::canonicalize(path).context(failure)?, path.as_bytes().to_vec());
    Ok(Box::new(move |_, file| {
        let bound_to = file.socket.as_ref().and_then(|it| it.local.unix_name().ok());
        (file.stat.dev, file.stat.ino) == (stat.dev, stat.ino)
            || stat.file_type() == FileType::Socket
                && bound_to.is_some_and(|it| it == given || command::path(it) == whole)
            || Path::new(&file.target).strip_prefix(&whole).is_ok_and(|rest| rest.iter().count() <= depth)
    }))
}
