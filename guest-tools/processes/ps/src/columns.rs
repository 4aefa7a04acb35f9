//! What `ps` can show of a process.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use accounts::{GROUPS, USERS};
use command::sys::process::{self, Resource};
use jiff::Zoned;

use super::Process;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// A number to sort by, and the text to show.
type Cell = (u64, String);

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    pub width: usize,
    pub is_left_aligned: bool,
    pub cell: fn(&Process) -> Cell,
}

impl Column {
    /// What the column `name` shows of `process`.
    pub fn text(name: &str, process: &Process) -> String {
        Self::named(name).map(|column| (column.cell)(process).1).unwrap_or_default()
    }

    pub fn named(name: &str) -> Option<Self> {
        let left =
            |heading: &str, width, cell| Self { heading: heading.into(), width, is_left_aligned: true, cell };
        let right = |heading, width, cell| Self { is_left_aligned: false, ..left(heading, width, cell) };
        Some(match name {
            "pid" | "tgid" => right("PID", 5, |p| number(p.info.pid)),
            "ppid" => right("PPID", 5, |p| number(p.info.parent)),
            "pgid" => right("PGID", 5, |p| number(p.info.group)),
            "pgrp" => right("PGRP", 5, |p| number(p.info.group)),
            "sid" => right("SID", 5, |p| number(p.info.session)),
            "sess" => right("SESS", 5, |p| number(p.info.session)),
            "uid" | "euid" | "ruid" => right(&name.to_uppercase(), 5, |p| number(p.credentials.uid)),
            "gid" => right("GID", 5, |p| number(p.credentials.gid)),
            "user" | "uname" | "euser" | "ruser" => left("USER", 8, |p| text(USERS.label(p.credentials.uid))),
            "group" => left("GROUP", 8, |p| text(GROUPS.label(p.credentials.gid))),
            "comm" | "ucomm" => left("COMMAND", 15, |p| text(&p.name)),
            "ucmd" => left("CMD", 15, |p| text(&p.name)),
            "args" | "command" => left("COMMAND", 27, |p| text(&p.command_line)),
            "cmd" => left("CMD", 27, |p| text(&p.command_line)),
            "s" | "state" => left("S", 1, |p| text(state(p))),
            "stat" => left("STAT", 4, |p| {
                text(format!("{}{}", state(p), if p.info.pid == p.info.session { "s" } else { "" }))
            }),
            "tty" | "tt" => left("TT", 8, |p| text(p.terminal())),
            "tname" => left("TTY", 8, |p| text(p.terminal())),
            "ni" | "nice" => right("NI", 3, |_| number(0u8)),
            "nlwp" | "thcount" => right("NLWP", 4, |_| number(1u8)),
            "rss" | "rssize" => right("RSS", 5, |p| number(p.info.memory / 1024)),
            "vsz" | "vsize" => right("VSZ", 6, |p| number(p.info.memory / 1024)),
            "pmem" | "%mem" => right("%MEM", 4, |p| {
                percent(p.info.memory, process::rlimit(Resource::Memory, None).map_or(0, |limit| limit.hard))
            }),
            "pcpu" | "%cpu" => right("%CPU", 4, |p| percent(p.info.cpu, age(p))),
            "c" => right("C", 2, |p| number((percent(p.info.cpu, age(p)).0 / 10).min(99))),
            "time" | "cputime" => right("TIME", 8, |p| clock(p.info.cpu, true)),
            "bsdtime" => right("TIME", 6, |p| {
                let seconds = p.info.cpu / NANOS_PER_SECOND;
                (p.info.cpu, format!("{}:{:02}", seconds / 60, seconds % 60))
            }),
            "etime" => right("ELAPSED", 11, |p| clock(age(p), false)),
            "etimes" => right("ELAPSED", 7, |p| number(age(p) / NANOS_PER_SECOND)),
            "stime" => left("STIME", 5, |p| started(p, "%H:%M")),
            "start_time" => left("START", 5, |p| started(p, "%H:%M")),
            "start" => right("STARTED", 8, |p| started(p, "%T")),
            "lstart" => right("STARTED", 24, |p| started(p, "%a %b %e %T %Y")),
            _ => return None,
        })
    }
}

fn number(value: impl Into<u64>) -> Cell {
    let value = value.into();
    (value, value.to_string())
}

fn text(text: impl Into<String>) -> Cell {
    (0, text.into())
}

fn state(process: &Process) -> char {
    char::from(process.info.state as u8)
}

/// In nanoseconds.
fn age(process: &Process) -> u64 {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64)
        .saturating_sub(process.info.started)
}

fn percent(part: u64, whole: u64) -> Cell {
    let tenths = part.saturating_mul(1000).checked_div(whole).unwrap_or(0).min(999);
    (tenths, format!("{}.{}", tenths / 10, tenths % 10))
}

fn clock(nanos: u64, shows_hours: bool) -> Cell {
    let seconds = nanos / NANOS_PER_SECOND;
    let start = match (seconds / 86_400, seconds / 3600 % 24) {
        (0, 0) if !shows_hours => String::new(),
        (0, hours) => format!("{hours:02}:"),
        (days, hours) => format!("{days}-{hours:02}:"),
    };
    (nanos, format!("{start}{:02}:{:02}", seconds / 60 % 60, seconds % 60))
}

fn started(process: &Process, format: &str) -> Cell {
    let time = Zoned::try_from(UNIX_EPOCH + Duration::from_nanos(process.info.started)).unwrap_or_default();
    (process.info.started, time.strftime(format).to_string())
}
