//! The files in `/proc/PID`.

use std::io::SeekFrom;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, UNIX_EPOCH};

use wentle_abi::Errno;
use wentle_abi::fs::FileType::{Directory, Regular, Symlink};
use wentle_abi::fs::OpenFlags;
use wentle_abi::process::ProcessInfo;
use wentle_vfs::Device;

use super::{NANOS_PER_TICK, Row, line, system};
use crate::kernel::Kernel;
use crate::pcb::Pcb;
use crate::program::command_path;
use crate::{Fd, Result};

/// A process that has a directory.
pub(super) struct Listed {
    pub kernel: Arc<Kernel>,
    pub pcb: Arc<Pcb>,
}

impl Listed {
    fn info(&self) -> Result<ProcessInfo> {
        self.kernel.table.lock().info(self.pcb.pid)
    }
}

pub(super) const FILES: &[Row<Listed>] = &[
    ("cmdline", Regular, |process| Ok(process.pcb.invocation().args.clone())),
    ("comm", Regular, |process| line(name(&process.pcb))),
    ("cwd", Symlink, |process| process.pcb.cwd_path(process.kernel.vfs())),
    ("environ", Regular, |process| Ok(process.pcb.invocation().env.clone())),
    ("exe", Symlink, |process| {
        Ok(command_path(&String::from_utf8_lossy(&process.pcb.invocation().command)).into())
    }),
    ("fd", Directory, |_| Err(Errno::EISDIR)),
    ("fdinfo", Directory, |_| Err(Errno::EISDIR)),
    ("mounts", Regular, |process| system::mounts(&process.kernel)),
    ("root", Symlink, |_| Ok("/".into())),
    ("stat", Regular, stat),
    ("statm", Regular, |process| line(format_args!("{0} {0} 0 0 0 {0} 0", pages(&process.info()?)))),
    ("status", Regular, status),
];

/// Those that are closed to other users.
pub(super) const PRIVATE: [&str; 3] = ["environ", "fd", "fdinfo"];

/// Linux keeps this much of a command's name.
const NAME_LEN: usize = 15;

/// How many numbers `stat` has after the resident size, none of which means anything here.
const UNUSED_FIELDS: usize = 28;

fn name(process: &Pcb) -> String {
    let invocation = process.invocation();
    let name = invocation.command.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    String::from_utf8_lossy(&name[..name.len().min(NAME_LEN)]).into()
}

fn pages(info: &ProcessInfo) -> u64 {
    info.memory / 4096
}

fn stat(listed @ Listed { pcb: process, .. }: &Listed) -> Result<Vec<u8>> {
    let info @ ProcessInfo { pid, parent, group, session, memory, .. } = listed.info()?;
    let (name, state, pages) = (name(process), char::from(info.state as u8), pages(&info));
    let (device, foreground) =
        process.terminal().map_or((0, -1), |tty| (Device::Pts(tty.number).number(), tty.foreground()));
    let started = (UNIX_EPOCH + Duration::from_nanos(info.started)).duration_since(listed.kernel.started);
    let [cpu, children_cpu, started] =
        [info.cpu, info.children_cpu, started.unwrap_or_default().as_nanos() as u64]
            .map(|it| it / NANOS_PER_TICK);
    let (threads, unused) = (process.thread_count(), " 0".repeat(UNUSED_FIELDS));
    line(format_args!(
        "{pid} ({name}) {state} {parent} {group} {session} {device} {foreground} 0 0 0 0 0 \
         {cpu} 0 {children_cpu} 0 20 0 {threads} 0 {started} {memory} {pages}{unused}"
    ))
}

/// The descriptor that a path in `fdinfo` is about, if that is open.
pub(super) fn described_fd(process: &Pcb, path: &str) -> Option<Fd> {
    let name = path.strip_prefix("fdinfo/")?;
    name.parse().ok().filter(|fd: &Fd| fd.to_string() == name && process.fd_flags(*fd).is_ok())
}

pub(super) fn fdinfo(process: &Pcb, fd: Fd) -> Result<Vec<u8>> {
    let (flags, offset) = (process.fd_flags(fd)?, process.file(fd)?.seek(SeekFrom::Current(0)).unwrap_or(0));
    // Linux numbers the access modes from 0, where we have a bit for each.
    let access = flags & (OpenFlags::READ | OpenFlags::WRITE);
    line(format_args!(
        "pos:\t{offset}\nflags:\t0{:o}",
        (flags - access).bits() | access.bits().saturating_sub(1)
    ))
}

fn status(listed @ Listed { pcb: process, .. }: &Listed) -> Result<Vec<u8>> {
    let ProcessInfo { pid, parent, state, memory, .. } = listed.info()?;
    let peak = if state == u32::from(b'Z') { process.peak_bytes.load(Relaxed) } else { memory };
    let state = match state as u8 {
        b'R' => "R (running)",
        b'T' => "T (stopped)",
        b'Z' => "Z (zombie)",
        _ => "S (sleeping)",
    };
    let (name, umask, threads) = (name(process), process.umask.load(Relaxed), process.thread_count());
    let credentials = process.credentials();
    let [uids, gids] = [credentials.uid, credentials.gid].map(|id| format!("\t{id}").repeat(4));
    // Linear memory never shrinks, and all of it is charged.
    let sizes = [("VmPeak", peak), ("VmSize", memory), ("VmHWM", peak), ("VmRSS", memory)]
        .map(|(field, bytes)| format!("{field}:\t{:8} kB\n", bytes / 1024));
    line(format_args!(
        "Name:\t{name}\nUmask:\t{umask:04o}\nState:\t{state}\nTgid:\t{pid}\nPid:\t{pid}\nPPid:\t{parent}\nTracerPid:\t0\n\
         Uid:{uids}\nGid:{gids}\n{}Threads:\t{threads}",
        sizes.concat()
    ))
}
