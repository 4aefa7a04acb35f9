//! Sending and receiving on a socket, with flags, addresses and descriptors.

use wentle_abi::fs::OpenFlags;
use wentle_abi::socket::{Address, Family, Kind, MessageFlags};
use wentle_abi::{Errno, Signal};

use super::io::Buffer;
use crate::file::OpenFile;
use crate::socket::{Handle, Incoming, Outgoing, Reading};
use crate::thread::Thread;
use crate::wait::Waiter;
use crate::{Fd, Result};

/// What [`Thread::receive`] got.
pub struct Received {
    /// How many bytes it put in the buffer.
    pub copied: usize,
    /// What the call returns. With `TRUNCATED` that is a datagram's whole length.
    pub len: usize,
    /// The sender of a datagram, if that has a name.
    pub from: Address,
    /// The descriptors that came with it.
    pub fds: Vec<Fd>,
    /// `TRUNCATED` and `FDS_TRUNCATED`.
    pub flags: MessageFlags,
}

impl Thread {
    /// Sends a datagram, or all of `buffer` on a stream unless an error or a signal cuts that short.
    pub async fn send(
        &self,
        file: &OpenFile,
        buffer: &mut impl Buffer,
        to: &Address,
        fds: &[Fd],
        flags: MessageFlags,
    ) -> Result<usize> {
        let (process, socket) = (self.process(), file.socket()?);
        let (family, kind, timeout) = {
            let socket = &socket.lock()[socket.id];
            (socket.family, socket.kind, socket.options.send_timeout)
        };
        if flags.contains(MessageFlags::OUT_OF_BAND) {
            return Err(Errno::ENOTSUP);
        }
        let ignores_address = to.is_none() || family != Family::Unix && kind == Kind::Stream;
        let to = (!ignores_address).then(|| process.target(socket, to)).transpose()?;
        let mut files = fds.iter().map(|fd| process.file(*fd)).collect::<Result<Vec<_>>>()?;
        let mut patience = self.patience(file, timeout);
        patience.is_nonblocking |= flags.contains(MessageFlags::DONT_WAIT);
        let (len, mut done) = (buffer.bytes().len(), 0);
        loop {
            let step = |waiter: Waiter| {
                let message = Outgoing { bytes: &buffer.bytes()[done..], to: to.as_ref(), files: &files };
                socket.lock().send(socket.id, message, waiter)
            };
            match self.block_on_socket(file, &mut patience, step).await {
                Ok(count) if done + count == len => return Ok(len),
                Ok(count) => done += count,
                Err(errno) if done > 0 => {
                    postpone(socket, errno);
                    return Ok(done);
                }
                Err(Errno::EPIPE) if kind == Kind::Stream && !flags.contains(MessageFlags::NO_SIGNAL) => {
                    self.caller().raise(Signal::PIPE);
                    return Err(Errno::EPIPE);
                }
                Err(errno) => return Err(errno),
            }
            files.clear();
        }
    }

    /// Receives into `buffer`, with up to `max_fds` descriptors.
    pub async fn receive(
        &self,
        file: &OpenFile,
        buffer: &mut impl Buffer,
        max_fds: usize,
        flags: MessageFlags,
    ) -> Result<Received> {
        let socket = file.socket()?;
        if flags.contains(MessageFlags::OUT_OF_BAND) {
            return Err(Errno::EINVAL);
        }
        let timeout = socket.lock()[socket.id].options.receive_timeout;
        let mut patience = self.patience(file, timeout);
        patience.is_nonblocking |= flags.contains(MessageFlags::DONT_WAIT);
        let (len, mut done) = (buffer.bytes().len(), 0);
        let (peeks, is_nonblocking) = (flags.contains(MessageFlags::PEEK), patience.is_nonblocking);
        let fills =
            flags.contains(MessageFlags::WAIT_ALL) && socket.kind() == Kind::Stream && !is_nonblocking;
        let reading = Reading {
            peeks,
            at_least: if fills && peeks { len } else { 0 },
            delimiter: None,
            is_nonblocking,
        };
        let last = loop {
            let step = |waiter: Waiter| {
                socket.lock().receive(socket.id, &mut buffer.bytes()[done..], reading, waiter)
            };
            match self.block_on_socket(file, &mut patience, step).await {
                Ok(part)
                    if fills && !peeks && (1..len - done).contains(&part.copied) && part.files.is_empty() =>
                {
                    done += part.copied;
                }
                Ok(last) => break last,
                Err(errno) if done > 0 => {
                    postpone(socket, errno);
                    break Incoming { copied: 0, len: 0, from: Address::NONE, files: Vec::new() };
                }
                Err(errno) => return Err(errno),
            }
        };

        let cloexec =
            if flags.contains(MessageFlags::CLOEXEC) { OpenFlags::CLOEXEC } else { OpenFlags::empty() };
        let files = last.files.iter().take(max_fds);
        let fds: Vec<_> =
            files.map_while(|file| self.process().install(file.clone(), 0, cloexec).ok()).collect();
        let mut outcome = MessageFlags::empty();
        outcome.set(MessageFlags::TRUNCATED, last.len > last.copied);
        outcome.set(MessageFlags::FDS_TRUNCATED, last.files.len() > fds.len());
        let len = done + if flags.contains(MessageFlags::TRUNCATED) { last.len } else { last.copied };
        Ok(Received { copied: done + last.copied, len, from: last.from, fds, flags: outcome })
    }
}

/// Keeps a reset for the next call, since this one has bytes to report.
fn postpone(socket: &Handle, errno: Errno) {
    if errno == Errno::ECONNRESET {
        socket.lock()[socket.id].error = Some(errno);
    }
}
