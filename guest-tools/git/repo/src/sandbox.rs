//! What git asks of the sandbox's kernel beyond `std`. A native build, which only tests use, does without.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub(crate) use calls::*;

/// What kind of file system a file is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// The sandbox's own.
    Memory,
    /// A copy-on-write mount, where any change to a file copies it.
    View,
    /// Another mount.
    Host,
}

impl Place {
    /// That of `path`, which the kernel's device numbers tell. A missing file counts as the sandbox's own.
    pub fn of(path: &Path) -> Self {
        const HOST_DEVICE: u64 = 1 << 48;
        let device = |path: &Path| path.metadata().map(|found| found.dev()).ok();
        match device(path) {
            Some(HOST_DEVICE..) => Self::Host,
            Some(other) if Some(other) != device(Path::new("/")) => Self::View,
            _ => Self::Memory,
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod calls {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::path::Path;

    use command::sys::fs::{self, OpenFlags};
    use command::sys::{Disposition, Signal, io_error, process, signal};
    use gix_index::entry::{Stat, stat::Time};
    use wentle_abi::fs::AtFlags;

    /// The signals that a user, a timeout or a closed pipe sends.
    const ENDING: [Signal; 6] =
        [Signal::HUP, Signal::INT, Signal::QUIT, Signal::PIPE, Signal::ALRM, Signal::TERM];

    /// Makes a file that the kernel removes when it is closed, unless it has been renamed.
    pub fn create_temporary(path: &Path, mode: u32) -> io::Result<File> {
        let flags = OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE | OpenFlags::CLOEXEC;
        let fd = fs::open(crate::paths::bytes(path), flags | OpenFlags::REMOVE_ON_CLOSE, mode);
        // SAFETY: the descriptor is new, so nothing else owns it.
        fd.map(|fd| unsafe { File::from_raw_fd(fd) }).map_err(io_error)
    }

    /// Opens the directory `path`, unless it is a symbolic link.
    pub fn open_directory(path: &[u8]) -> Option<File> {
        let flags = OpenFlags::READ | OpenFlags::DIRECTORY | OpenFlags::NOFOLLOW | OpenFlags::CLOEXEC;
        // SAFETY: the descriptor is new, so nothing else owns it.
        fs::open(path, flags, 0).ok().map(|fd| unsafe { File::from_raw_fd(fd) })
    }

    /// The mode and the state of the entry `name` of `directory`.
    pub fn stat_entry(directory: &File, name: &[u8]) -> Option<(u32, Stat)> {
        let found = fs::stat_at(directory.as_raw_fd(), name, AtFlags::NOFOLLOW).ok()?;
        let [mtime, ctime] =
            [found.mtime, found.ctime].map(|it| Time { secs: it.seconds as u32, nsecs: it.nanos as _ });
        Some((found.mode, Stat { mtime, ctime, size: found.size as u32, ..Stat::default() }))
    }

    pub fn redirect_output(file: &File) -> io::Result<()> {
        command::sys::fd::dup2(file.as_raw_fd(), 1, OpenFlags::empty()).map_err(io_error)
    }

    pub fn is_hidden(path: &[u8]) -> bool {
        fs::is_hidden(path) == Ok(true)
    }

    /// Catches the signals that would end this process, or lets them end it again.
    pub fn catch_signals(catches: bool) {
        let ignored = signal::ignored();
        for ending in ENDING.into_iter().filter(|ending| !ignored.contains(*ending)) {
            // Only SIGKILL and SIGSTOP are refused.
            let _ = signal::set(ending, if catches { Disposition::Catch } else { Disposition::Default });
        }
    }

    /// Returns whether it was ignored already.
    pub fn ignore_sigpipe() -> bool {
        let was_ignored = signal::ignored().contains(Signal::PIPE);
        let _ = signal::set(Signal::PIPE, Disposition::Ignore);
        was_ignored
    }

    pub fn restore_sigpipe(catches: bool) {
        let _ = signal::set(Signal::PIPE, if catches { Disposition::Catch } else { Disposition::Default });
    }

    pub fn terminal_width() -> Option<usize> {
        command::sys::tty::size(1).ok().map(|size| size.columns.into())
    }

    pub fn take_signal() -> Option<u32> {
        signal::take().next().map(Signal::number)
    }

    pub fn raise(number: u32) {
        // A process may always signal itself.
        let _ = process::kill(process::getpid(), Signal::new(number));
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod calls {
    use std::fs::File;
    use std::io;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    pub fn create_temporary(path: &Path, mode: u32) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(mode).open(path)
    }

    pub fn open_directory(_: &[u8]) -> Option<File> {
        None
    }

    pub fn stat_entry(_: &File, _: &[u8]) -> Option<(u32, gix_index::entry::Stat)> {
        None
    }

    pub fn redirect_output(_: &File) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_hidden(_: &[u8]) -> bool {
        false
    }

    pub fn catch_signals(_: bool) {}

    pub fn ignore_sigpipe() -> bool {
        true
    }

    pub fn restore_sigpipe(_: bool) {}

    pub fn terminal_width() -> Option<usize> {
        None
    }

    pub fn take_signal() -> Option<u32> {
        None
    }

    pub fn raise(_: u32) {}
}
