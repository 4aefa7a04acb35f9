//! The files in `/proc` that describe the whole sandbox, as a machine with one processor and its memory limit.

use std::time::UNIX_EPOCH;

use wentle_abi::fs::FileType::{Regular, Symlink};
use wentle_abi::process::ProcessInfo;
use wentle_abi::{Errno, KERNEL_RELEASE};

use super::{CURRENT, NANOS_PER_TICK, Row, line};
use crate::Result;
use crate::kernel::Kernel;

pub(super) const FILES: &[Row<Kernel>] = &[
    ("cpuinfo", Regular, |_| line("processor\t: 0\nmodel name\t: WebAssembly\ncpu cores\t: 1\n")),
    ("loadavg", Regular, loadavg),
    ("meminfo", Regular, meminfo),
    ("mounts", Regular, mounts),
    ("self", Symlink, |_| Ok(CURRENT.get().ok_or(Errno::ENOENT)?.to_string().into())),
    ("stat", Regular, stat),
    ("sys/kernel/osrelease", Regular, |_| line(KERNEL_RELEASE)),
    ("sys/kernel/ostype", Regular, |_| line("Linux")),
    ("sys/kernel/random/uuid", Regular, |_| uuid()),
    ("uptime", Regular, uptime),
    ("version", Regular, |_| line(format_args!("Linux version {KERNEL_RELEASE} #1"))),
];

fn processes(kernel: &Kernel) -> Vec<ProcessInfo> {
    let table = kernel.table.lock();
    table.processes().filter_map(|process| table.info(process.pid).ok()).collect()
}

/// No average is kept. Each figure is how many processes are running now, besides the reader.
fn loadavg(kernel: &Kernel) -> Result<Vec<u8>> {
    let all = processes(kernel);
    let running = all.iter().filter(|info| info.state == u32::from(b'R')).count();
    let (load, last) = (running.saturating_sub(1), all.last().map_or(0, |info| info.pid));
    line(format_args!("{load}.00 {load}.00 {load}.00 {running}/{} {last}", all.len()))
}

fn meminfo(kernel: &Kernel) -> Result<Vec<u8>> {
    let total = kernel.limits.memory;
    let free = total.saturating_sub(kernel.memory_used());
    let sizes = [("MemTotal:", total), ("MemFree:", free), ("MemAvailable:", free)];
    let absent = ["Buffers:", "Cached:", "Active:", "Inactive:", "SwapTotal:", "SwapFree:", "Shmem:"];
    let fields = sizes.into_iter().chain(absent.map(|name| (name, 0)));
    Ok(fields.map(|(name, bytes)| format!("{name:16}{:8} kB\n", bytes / 1024)).collect::<String>().into())
}

pub(super) fn mounts(kernel: &Kernel) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for (path, is_writable) in [(&b"/"[..], true)].into_iter().chain(kernel.vfs().mount_points()) {
        text.extend(b"wentle ");
        for &byte in path {
            if b" \t\n\\".contains(&byte) {
                text.extend(format!("\\{byte:03o}").bytes())
            } else {
                text.push(byte)
            }
        }
        text.extend(if is_writable { b" wentle rw 0 0\n" } else { b" wentle ro 0 0\n" });
    }
    Ok(text)
}

/// In ticks: the sandbox's age, and the part of it that its present processes, with their past children, have computed.
fn age_and_work(kernel: &Kernel) -> (u64, u64) {
    let age = kernel.started.elapsed().unwrap_or_default().as_nanos() as u64;
    let work: u64 = processes(kernel).iter().map(|info| info.cpu + info.children_cpu).sum();
    (age / NANOS_PER_TICK, work.min(age) / NANOS_PER_TICK)
}

fn stat(kernel: &Kernel) -> Result<Vec<u8>> {
    let (age, work) = age_and_work(kernel);
    let times = format!("{work} 0 0 {} 0 0 0 0 0 0", age - work);
    let started = kernel.started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    line(format_args!("cpu  {times}\ncpu0 {times}\nbtime {started}"))
}

fn uptime(kernel: &Kernel) -> Result<Vec<u8>> {
    let (age, work) = age_and_work(kernel);
    line([age, age - work].map(|ticks| format!("{}.{:02}", ticks / 100, ticks % 100)).join(" "))
}

/// A random one, of version 4.
fn uuid() -> Result<Vec<u8>> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|_| Errno::EIO)?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    line([0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
}
