//! `ps`, `pgrep`, `pkill`, `top`, `lsof`, `free` and `uptime`.

#![cfg(target_arch = "wasm32")]

mod columns;
mod free;
mod lsof;
mod pgrep;
mod ps;
mod top;
mod uptime;

pub use free::free;
pub use lsof::lsof;
pub use pgrep::{pgrep, pkill};
pub use ps::main as ps;
pub use top::top;
pub use uptime::uptime;

use accounts::USERS;
use command::sys::process::{self, Credentials, ProcessInfo};
use command::{Context, Error, Result};

/// Linux keeps this much of a command's name.
const NAME_LEN: usize = 15;

struct Process {
    info: ProcessInfo,
    credentials: Credentials,
    name: String,
    command_line: String,
}

impl Process {
    /// The sandbox's processes, lowest id first.
    fn all() -> Vec<Self> {
        process::pids().filter_map(Self::with_id).collect()
    }

    fn with_id(pid: i32) -> Option<Self> {
        let text = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes).replace(['\0', '\n'], " ").replace(char::is_control, "?")
        };
        let (info, name) = (process::info(pid).ok()?, process::command_name_of(pid).unwrap_or_default());
        let (name, args) =
            (text(&name[..name.len().min(NAME_LEN)]), process::args_of(pid).unwrap_or_default());
        let command_line = match args.strip_suffix(b"\0") {
            _ if info.state == u32::from(b'Z') => format!("[{name}] <defunct>"),
            Some(args) => text(args),
            None => format!("[{name}]"),
        };
        Some(Self { info, credentials: process::credentials_of(pid).ok()?, name, command_line })
    }

    /// Whether `user` is its user's name or number.
    fn belongs_to(&self, user: &str) -> bool {
        ["user", "uid"].iter().any(|column| columns::Column::text(column, self) == user)
    }

    fn terminal(&self) -> String {
        if self.info.terminal < 0 { "?".into() } else { format!("pts/{}", self.info.terminal) }
    }
}

fn read_proc(name: &str) -> Result<String> {
    let path = format!("/proc/{name}");
    std::fs::read_to_string(&path).on(&path)
}

/// A figure of `/proc/meminfo`, in bytes.
fn meminfo_field(meminfo: &str, name: &str) -> Result<u64> {
    let value = meminfo.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    let kibibytes = value.and_then(|value| value.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.map(|count| count * 1024).ok_or_else(|| Error::new(format!("/proc/meminfo has no {name}")))
}

/// The items of a list that is separated by commas or spaces.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|item| !item.is_empty())
}

fn ids(list: &str) -> Result<Vec<u32>> {
    items(list)
        .map(|item| item.parse().map_err(|_| Error::usage(format!("not a process id: {item}"))))
        .collect()
}

fn user_ids(list: &str) -> Result<Vec<u32>> {
    let id = |name: &str| {
        USERS.id(name.as_ref()).ok_or_else(|| Error::usage(format!("invalid user name: {name}")))
    };
    items(list).map(id).collect()
}
