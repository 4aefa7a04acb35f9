//! Copying between this process's standard streams and a command's. Each direction has a thread, since the real
//! streams may be files, which cannot be polled.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use futures::executor::block_on;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use tokio::io::AsyncReadExt;
use wentle::{ChildOutput, ChildStdin};

const CHUNK: usize = 64 << 10;

/// Retries `call` on a stream that another program has left non-blocking.
fn patiently(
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

/// Reads this process's standard input. An error is the end of it.
pub fn read_stdin(buffer: &mut [u8]) -> usize {
    let stdin = rustix::stdio::stdin();
    patiently(stdin, PollFlags::IN, || rustix::io::read(stdin, &mut *buffer)).unwrap_or(0)
}

/// Feeds standard input to the command, only as it asks, so that `while read; do wentle ...; done` works.
pub fn feed(mut stdin: ChildStdin) {
    let mut buffer = vec![0; CHUNK];
    while block_on(stdin.demanded()).is_ok() {
        let count = read_stdin(&mut buffer);
        if count == 0 || block_on(stdin.send(&buffer[..count])).is_err() {
            break;
        }
    }
}

/// Copies until the command has finished. If the reader goes away, the command finds that out as it would natively.
pub fn drain(mut output: ChildOutput, to: impl AsFd) -> io::Result<()> {
    let (mut buffer, fd) = (vec![0; CHUNK], to.as_fd());
    loop {
        let count = block_on(output.read(&mut buffer))?;
        if count == 0 {
            return Ok(());
        }
        let mut rest = &buffer[..count];
        while !rest.is_empty() {
            match patiently(fd, PollFlags::OUT, || rustix::io::write(fd, rest)) {
                Err(Errno::PIPE) => return Ok(()),
                written => rest = &rest[written?..],
            }
        }
    }
}
