//! Takes one line from a descriptor, and not a byte more: the next command may want the rest.

use std::time::Instant;

use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd};

use crate::{Flow, Shell, Text, text};

/// What to read.
pub struct Request {
    pub fd: Fd,
    pub delimiter: Option<u8>,
    /// The most characters to take.
    pub limit: Option<usize>,
    /// Whether backslashes are ordinary.
    pub raw: bool,
    pub deadline: Option<Instant>,
}

/// Why reading stopped.
pub enum End {
    Complete,
    OfInput,
    Timeout,
}

/// A line, without its delimiter and backslashes.
#[derive(Default)]
pub struct Line {
    pub bytes: Vec<u8>,
    /// The positions of the bytes that followed a backslash, in order.
    pub escaped: Vec<usize>,
    after_backslash: bool,
    characters: usize,
    /// How many bytes the last character still lacks.
    missing: u32,
}

impl Line {
    pub fn read(&mut self, shell: &mut Shell, request: &Request) -> Flow<End> {
        const CHUNK: usize = 128;
        let (mut small, mut large) = ([0; CHUNK], Vec::new());
        loop {
            // Every character is at least a byte, so asking for this many never takes too much.
            let wanted = match request.limit {
                Some(limit) if self.characters >= limit && self.missing == 0 => return Ok(End::Complete),
                Some(limit) => limit.saturating_sub(self.characters).max(1),
                None => usize::MAX,
            };
            if self.bytes.len() >= CHUNK {
                large.resize(self.bytes.len().min(64 << 10), 0);
            }
            let buffer = if large.is_empty() { &mut small[..] } else { &mut large[..] };
            let room = wanted.min(buffer.len());
            match read_some(&mut buffer[..room], request) {
                Ok(None) => return Ok(End::Timeout),
                Ok(Some(0)) => return Ok(End::OfInput),
                Ok(Some(count)) if self.add(&buffer[..count], request, shell.utf8()) => {
                    return Ok(End::Complete);
                }
                Ok(Some(_)) => {}
                Err(Errno::EINTR) => shell.check_signals()?,
                Err(errno) => {
                    let subject = [&b"read error: "[..], &Text::from(i64::from(request.fd))].concat();
                    return Err(shell.fail_errno(&subject, errno));
                }
            }
        }
    }

    /// Adds `chunk`, in which only the last byte can be the delimiter. Says whether the line has ended.
    pub fn add(&mut self, chunk: &[u8], request: &Request, utf8: bool) -> bool {
        let ends = chunk.last().copied() == request.delimiter;
        let content = &chunk[..chunk.len() - usize::from(ends)];
        let special = if request.raw { 0 } else { b'\\' };
        if request.limit.is_none() && !self.after_backslash && memchr::memchr2(0, special, content).is_none()
        {
            text::push(&mut self.bytes, content);
            return ends;
        }
        for &byte in chunk {
            let is_escaped = std::mem::take(&mut self.after_backslash);
            match byte {
                b'\n' if is_escaped => continue,
                b'\\' if !is_escaped && !request.raw => self.after_backslash = true,
                _ if !is_escaped && Some(byte) == request.delimiter => return true,
                0 => {}
                _ => {
                    self.escaped.extend(is_escaped.then_some(self.bytes.len()));
                    self.bytes.push(byte);
                    self.count(byte, utf8);
                }
            }
        }
        false
    }

    fn count(&mut self, byte: u8, utf8: bool) {
        if self.missing > 0 && byte & 0xc0 == 0x80 {
            self.missing -= 1;
        } else {
            self.characters += 1;
            self.missing = if utf8 && (0xc2..=0xf4).contains(&byte) { byte.leading_ones() - 1 } else { 0 };
        }
    }
}

/// Reads once; `None` if the deadline passes first.
fn read_some(buffer: &mut [u8], request: &Request) -> Result<Option<usize>, Errno> {
    if let Some(deadline) = request.deadline {
        let left = deadline.checked_duration_since(Instant::now());
        if left.is_none() || fd::wait_readable(&[request.fd], left)?.is_none() {
            return Ok(None);
        }
    }
    match request.delimiter {
        Some(delimiter) => fd::read_until(request.fd, buffer, delimiter).map(Some),
        None => fd::read(request.fd, buffer).map(Some),
    }
}
