//! Copying between this process's standard streams and a command's. Each direction has a thread, since the real
//! streams may be files, which cannot be polled.

use std::io;
use std::os::fd::BorrowedFd;

use futures::executor::block_on;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use tokio::io::AsyncReadExt;
use wentle::{ChildOutput, ChildStdin};

const CHUNK: usize = 64 << 10;

/// How long a reader may take nothing, after a time limit, before the write fails.
const STALL_TIMEOUT: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

/// Retries `call` on a stream that another program has left non-blocking.
fn retry_blocking(
    fd: BorrowedFd,
    ready: PollFlags,
    mut call: impl FnMut() -> Result<usize, Errno>,
) -> Result<usize, Errno> {
    loop {
        match call() {
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&fd, ready)], None),
            outcome => return outcome,
        }
    }
}

/// Reads once. An error is the end of the input.
pub fn read(fd: BorrowedFd, buffer: &mut [u8]) -> usize {
    retry_blocking(fd, PollFlags::IN, || rustix::io::read(fd, &mut *buffer)).unwrap_or(0)
}

pub fn write_all(fd: BorrowedFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[retry_blocking(fd, PollFlags::OUT, || rustix::io::write(fd, bytes))?..];
    }
    Ok(())
}

/// Feeds standard input to the command, only as it asks, so that `while read; do wentle ...; done` works.
pub fn feed(mut stdin: ChildStdin) {
    let mut buffer = vec![0; CHUNK];
    while block_on(stdin.demanded()).is_ok() {
        let count = read(rustix::stdio::stdin(), &mut buffer);
        if count == 0 || block_on(stdin.send(&buffer[..count])).is_err() {
            break;
        }
    }
}

/// Copies until the command has finished. If the reader goes away, the command finds that out as it would natively.
pub fn drain(mut output: ChildOutput, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    while let count @ 1.. = block_on(output.read(&mut buffer))? {
        match write(&buffer[..count]) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

/// Whether `fd` has room for a small write, or gets it within [`STALL_TIMEOUT`].
pub fn becomes_writable(fd: BorrowedFd) -> bool {
    poll(&mut [PollFd::new(&fd, PollFlags::OUT)], Some(&STALL_TIMEOUT)) != Ok(0)
}

/// As [`write_all`], but fails if nothing is read for a while once `is_overdue` holds. A time limit must end this
/// program even if its reader has stalled, while a reader that is merely slow loses nothing.
pub fn write_unless_stalled(fd: BorrowedFd, bytes: &[u8], is_overdue: impl Fn() -> bool) -> io::Result<()> {
    // A pipe that has room takes this much without blocking.
    bytes.chunks(rustix::pipe::PIPE_BUF).try_for_each(|chunk| {
        loop {
            let was_overdue = is_overdue();
            if becomes_writable(fd) {
                return write_all(fd, chunk);
            }
            if was_overdue {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    })
}
