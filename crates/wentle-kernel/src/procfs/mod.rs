//! `/proc`: a sandbox's own processes and limits, in the formats of Linux's `proc(5)`. Nothing in it describes the host.

mod process;
mod system;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Weak};

use wentle_abi::fs::FileType::{self, Directory, Regular, Symlink};
use wentle_abi::{Credentials, Errno};
use wentle_vfs::{DirEntry, Synthesizer, Synthetic};

use crate::file::AnonymousDevice;
use crate::kernel::Kernel;
use crate::{Pid, Result};
use process::Listed;

/// The unit of the times in `stat` files, which is a hundredth of a second.
const NANOS_PER_TICK: u64 = 10_000_000;

/// A file's path and type, and what it holds. The paths imply the directories.
type Row<T> = (&'static str, FileType, fn(&T) -> Result<Vec<u8>>);

thread_local! {
    /// The process that this thread is running, for `/proc/self`.
    static CURRENT: Cell<Option<Pid>> = const { Cell::new(None) };
}

/// Calls `run`, in which `/proc/self` is the process `pid`.
pub(crate) fn with_self<T>(pid: Pid, run: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(pid));
    let outcome = run();
    CURRENT.set(outer);
    outcome
}

pub(crate) struct ProcFs(pub Weak<Kernel>);

/// Whose file a path is, and the rest of the path.
enum Subject<'p> {
    System(Arc<Kernel>, &'p str),
    Process(Listed, &'p str),
}

impl ProcFs {
    fn subject<'p>(&self, path: &'p [u8]) -> Option<Subject<'p>> {
        let (kernel, path) = (self.0.upgrade()?, str::from_utf8(path).ok()?);
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        match first.parse::<Pid>().ok().filter(|pid| pid.to_string() == first) {
            Some(pid) => Some(Subject::Process(Listed { pcb: kernel.process(pid)?, kernel }, rest)),
            None => Some(Subject::System(kernel, path)),
        }
    }
}

impl Synthesizer for ProcFs {
    fn describe(&self, path: &[u8]) -> Option<Synthetic> {
        let (file_type, owner, is_private, descriptors_of) = match self.subject(path)? {
            Subject::System(_, rest) => (type_in(system::FILES, rest)?, Credentials::ROOT, false, None),
            Subject::Process(process, rest) => (
                type_in(process::FILES, rest)
                    .or_else(|| process::described_fd(&process.pcb, rest).and(Some(Regular)))?,
                process.pcb.credentials(),
                process::PRIVATE.contains(&rest),
                (rest == "fd").then_some(process.pcb.pid as u32),
            ),
        };
        let permissions = match file_type {
            Directory => 0o555,
            Symlink => 0o777,
            _ => 0o444,
        };
        let permissions = if is_private { permissions & 0o700 } else { permissions };
        let stat = AnonymousDevice::Processes.stat(ino_of(path), file_type, permissions, 0);
        Some(Synthetic { stat: stat.owned_by(owner), descriptors_of, device: None })
    }

    fn list(&self, path: &[u8]) -> Vec<DirEntry> {
        let numbered =
            |numbers: Vec<i32>, file_type| numbers.into_iter().map(move |it| (it.to_string(), file_type));
        let entries = match self.subject(path) {
            Some(Subject::System(kernel, "")) => {
                let pids = kernel.table.lock().processes().map(|process| process.pid).collect();
                numbered(pids, Directory).chain(entries_in(system::FILES, "")).collect()
            }
            Some(Subject::System(_, rest)) => entries_in(system::FILES, rest),
            Some(Subject::Process(process, "fd")) => {
                numbered(process.pcb.fds.lock().open_fds(), Symlink).collect()
            }
            Some(Subject::Process(process, "fdinfo")) => {
                numbered(process.pcb.fds.lock().open_fds(), Regular).collect()
            }
            Some(Subject::Process(_, rest)) => entries_in(process::FILES, rest),
            None => Vec::new(),
        };
        let describe = |(name, file_type): (String, _)| {
            let whole =
                if path.is_empty() { name.clone().into() } else { [path, name.as_bytes()].join(&b'/') };
            DirEntry { ino: ino_of(&whole), name: name.into(), file_type }
        };
        entries.into_iter().map(describe).collect()
    }

    fn read(&self, path: &[u8]) -> Result<Vec<u8>> {
        match self.subject(path).ok_or(Errno::ESRCH)? {
            Subject::System(kernel, rest) => row_in(system::FILES, rest).ok_or(Errno::ENOENT)?.2(&kernel),
            Subject::Process(process, rest) if let Some(fd) = process::described_fd(&process.pcb, rest) => {
                process::fdinfo(&process.pcb, fd)
            }
            Subject::Process(process, rest) => row_in(process::FILES, rest).ok_or(Errno::ENOENT)?.2(&process),
        }
    }
}

/// Small enough for a program that keeps it in a double.
fn ino_of(path: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path) >> 16
}

fn row_in<'r, T>(rows: &'r [Row<T>], path: &str) -> Option<&'r Row<T>> {
    rows.iter().find(|row| row.0 == path)
}

fn type_in<T>(rows: &[Row<T>], path: &str) -> Option<FileType> {
    let is_dir = || rows.iter().any(|row| below(path, row.0).is_some());
    row_in(rows, path).map(|row| row.1).or_else(|| is_dir().then_some(Directory))
}

fn entries_in<T>(rows: &[Row<T>], dir: &str) -> Vec<(String, FileType)> {
    let mut seen = BTreeSet::new();
    let entries = rows.iter().filter_map(|(path, file_type, _)| {
        let rest = below(dir, path)?;
        Some(rest.split_once('/').map_or((rest, *file_type), |(name, _)| (name, Directory)))
    });
    entries.filter(|(name, _)| seen.insert(*name)).map(|(name, file_type)| (name.into(), file_type)).collect()
}

/// The way from `dir` down to `path`.
fn below<'p>(dir: &str, path: &'p str) -> Option<&'p str> {
    if dir.is_empty() { Some(path) } else { path.strip_prefix(dir)?.strip_prefix('/') }
}

fn line(text: impl std::fmt::Display) -> Result<Vec<u8>> {
    Ok(format!("{text}\n").into())
}
