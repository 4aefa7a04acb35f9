//! Descriptors.

use std::io::SeekFrom;
use std::time::Duration;

use wentle_abi::calls::*;
pub use wentle_abi::fs::OpenFlags;

use crate::{Errno, Result, done, from_wasi, id};

/// A descriptor's number.
pub type Fd = i32;

/// Reads up to `buffer.len()` bytes. Zero is the end of the input.
pub fn read(fd: Fd, buffer: &mut [u8]) -> Result<usize> {
    let iovec = wasip1::Iovec { buf: buffer.as_mut_ptr(), buf_len: buffer.len() };
    // SAFETY: the iovec describes a live, writable slice.
    unsafe { wasip1::fd_read(fd as u32, &[iovec]) }.map_err(from_wasi)
}

/// Reads as [`read`] does, but takes nothing past the first `delimiter`.
pub fn read_until(fd: Fd, buffer: &mut [u8], delimiter: u8) -> Result<usize> {
    // SAFETY: the pointer and length are those of a live, writable slice.
    check(unsafe { sys_read_until(fd, buffer.as_mut_ptr(), buffer.len(), delimiter.into()) })
        .map(|n| n as usize)
}

/// Reads once, up to `limit` bytes, onto the end of `buffer`, without zeroing its room first.
pub fn read_onto(fd: Fd, buffer: &mut Vec<u8>, limit: usize) -> Result<usize> {
    buffer.try_reserve(limit).map_err(|_| Errno::ENOMEM)?;
    let iovec = wasip1::Iovec { buf: buffer.spare_capacity_mut().as_mut_ptr().cast(), buf_len: limit };
    // SAFETY: `limit` bytes are reserved, and the kernel initialises as many as it reports.
    unsafe {
        let count = wasip1::fd_read(fd as u32, &[iovec]).map_err(from_wasi)?;
        buffer.set_len(buffer.len() + count);
        Ok(count)
    }
}

/// Writes some of `bytes`.
pub fn write(fd: Fd, bytes: &[u8]) -> Result<usize> {
    let iovec = wasip1::Ciovec { buf: bytes.as_ptr(), buf_len: bytes.len() };
    // SAFETY: the iovec describes a live slice.
    unsafe { wasip1::fd_write(fd as u32, &[iovec]) }.map_err(from_wasi)
}

/// Writes all of `bytes`, going on after signals.
pub fn write_all(fd: Fd, mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        match write(fd, bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(Errno::EINTR) => {}
            Err(errno) => return Err(errno),
        }
    }
    Ok(())
}

/// Closes a descriptor.
pub fn close(fd: Fd) -> Result<()> {
    // SAFETY: no memory is involved.
    unsafe { wasip1::fd_close(fd as u32) }.map_err(from_wasi)
}

/// Moves the offset and returns it. `ESPIPE` on a pipe or a terminal.
pub fn seek(fd: Fd, to: SeekFrom) -> Result<u64> {
    let (offset, whence) = match to {
        SeekFrom::Start(offset) => (offset as i64, wasip1::WHENCE_SET),
        SeekFrom::Current(offset) => (offset, wasip1::WHENCE_CUR),
        SeekFrom::End(offset) => (offset, wasip1::WHENCE_END),
    };
    // SAFETY: no memory of ours is involved.
    unsafe { wasip1::fd_seek(fd as u32, offset, whence) }.map_err(from_wasi)
}

/// Makes a pipe: the reading end, then the writing end. `flags` may hold `CLOEXEC` and `NONBLOCK`.
pub fn pipe(flags: OpenFlags) -> Result<(Fd, Fd)> {
    let mut fds = [0; 2];
    // SAFETY: the pointer is to a live array.
    done(unsafe { sys_pipe(&mut fds, flags.bits()) })?;
    Ok(fds.into())
}

/// Copies `fd` to the lowest free descriptor from `lowest` up. `flags` may hold `CLOEXEC`.
pub fn dup(fd: Fd, lowest: Fd, flags: OpenFlags) -> Result<Fd> {
    id(sys_dup(fd, lowest, flags.bits()))
}

/// Copies `fd` to `target`. `flags` may hold `CLOEXEC`; if the two are equal, only that flag changes.
pub fn dup2(fd: Fd, target: Fd, flags: OpenFlags) -> Result<()> {
    done(sys_dup2(fd, target, flags.bits()))
}

/// A descriptor's flags; `EBADF` if it is not open.
pub fn flags(fd: Fd) -> Result<OpenFlags> {
    check(sys_fd_flags(fd)).map(OpenFlags::from_bits_retain)
}

/// Opens a new, empty file that has no name. `flags` may hold `CLOEXEC`.
pub fn tmpfile(flags: OpenFlags) -> Result<Fd> {
    id(sys_tmpfile(flags.bits()))
}

/// Something that might block.
#[derive(Clone, Copy, Debug)]
pub enum Interest {
    /// A read.
    Read(Fd),
    /// A write.
    Write(Fd),
}

/// Waits until a read on one of `fds` would not block, and returns that one, or `None` after `timeout`.
pub fn wait_readable(fds: &[Fd], timeout: Option<Duration>) -> Result<Option<Fd>> {
    let reads: Vec<_> = fds.iter().copied().map(Interest::Read).collect();
    Ok(wait(&reads, timeout)?.first().map(|&(Interest::Read(fd) | Interest::Write(fd))| fd))
}

/// Waits until some of `interests` would not block, and returns those, or none after `timeout`.
pub fn wait(interests: &[Interest], timeout: Option<Duration>) -> Result<Vec<Interest>> {
    use wasip1::{Event, Subscription, SubscriptionU, SubscriptionUU};
    let subscribe = |userdata, kind: wasip1::Eventtype, u| Subscription {
        userdata,
        u: SubscriptionU { tag: kind.raw(), u },
    };
    let files = (0..).zip(interests).map(|(index, interest)| {
        let of = |fd: Fd| wasip1::SubscriptionFdReadwrite { file_descriptor: fd as u32 };
        match *interest {
            Interest::Read(fd) => {
                subscribe(index, wasip1::EVENTTYPE_FD_READ, SubscriptionUU { fd_read: of(fd) })
            }
            Interest::Write(fd) => {
                subscribe(index, wasip1::EVENTTYPE_FD_WRITE, SubscriptionUU { fd_write: of(fd) })
            }
        }
    });
    let timer = timeout.map(|timeout| {
        let timeout = timeout.as_nanos().try_into().unwrap_or(u64::MAX);
        let clock =
            wasip1::SubscriptionClock { id: wasip1::CLOCKID_MONOTONIC, timeout, precision: 0, flags: 0 };
        subscribe(0, wasip1::EVENTTYPE_CLOCK, SubscriptionUU { clock })
    });
    let subscriptions: Vec<_> = files.chain(timer).collect();
    let mut events = Vec::<Event>::with_capacity(subscriptions.len());
    // SAFETY: there is room for an event per subscription, and the kernel writes as many as it reports.
    unsafe {
        let count = wasip1::poll_oneoff(subscriptions.as_ptr(), events.as_mut_ptr(), subscriptions.len());
        events.set_len(count.map_err(from_wasi)?);
    }
    let met = |event: &Event| match event.error {
        wasip1::ERRNO_SUCCESS => Ok(interests[event.userdata as usize]),
        error => Err(from_wasi(error)),
    };
    events.iter().filter(|event| event.type_ != wasip1::EVENTTYPE_CLOCK).map(met).collect()
}

/// As `flock(2)`, with [its operations](wentle_abi::lock).
pub fn flock(fd: Fd, operation: u32) -> Result<()> {
    done(sys_flock(fd, operation))
}
