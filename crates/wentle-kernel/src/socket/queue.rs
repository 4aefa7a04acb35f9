//! What a socket has received and not yet read.

use std::collections::LinkedList;
use std::sync::Arc;

use wentle_abi::Errno;

use super::Name;
use super::transfer::Reading;
use crate::Result;
use crate::file::OpenFile;
use crate::limits::{Budget, Charge};

/// What a packet costs beyond its bytes, with the sender's name, which it may be the last to hold.
const PACKET_BYTES: usize = 320;

/// The least that is allocated for a stream's bytes. Small writes share it.
const MIN_STREAM_PACKET: usize = 2048;

/// A list, since that holds no spare room that would have to be charged.
#[derive(Default)]
pub(super) struct Queue {
    packets: LinkedList<Packet>,
    unread: usize,
    files: usize,
}

struct Packet {
    bytes: Vec<u8>,
    /// How many of them have been read.
    taken: usize,
    from: Option<Name>,
    files: Vec<Arc<OpenFile>>,
    _charge: Charge,
}

/// What one read took.
#[derive(Default)]
pub(super) struct Taken {
    pub copied: usize,
    /// More than `copied` if a datagram did not fit.
    pub len: usize,
    pub from: Option<Name>,
    pub files: Vec<Arc<OpenFile>>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.packets.is_empty()
    }

    pub fn len(&self) -> usize {
        self.unread
    }

    pub fn first_len(&self) -> usize {
        self.packets.front().map_or(0, |packet| packet.bytes.len())
    }

    /// How much it counts against the size of a buffer.
    pub fn weight(&self) -> usize {
        self.unread + self.packets.len() * PACKET_BYTES
    }

    pub fn holds_files(&self) -> bool {
        self.files > 0
    }

    pub fn into_files(self) -> impl Iterator<Item = Arc<OpenFile>> {
        self.packets.into_iter().flat_map(|packet| packet.files)
    }

    pub fn push_datagram(
        &mut self,
        bytes: &[u8],
        from: Option<Name>,
        files: &[Arc<OpenFile>],
        memory: &Arc<Budget>,
    ) -> Result<()> {
        self.push(bytes, bytes.len(), from, files, memory)
    }

    /// `bytes` is not empty.
    pub fn push_stream(&mut self, bytes: &[u8], files: &[Arc<OpenFile>], memory: &Arc<Budget>) -> Result<()> {
        let can_join = |last: &&mut Packet| {
            files.is_empty()
                && last.files.is_empty()
                && last.bytes.capacity() - last.bytes.len() >= bytes.len()
        };
        let Some(last) = self.packets.back_mut().filter(can_join) else {
            return self.push(bytes, bytes.len().max(MIN_STREAM_PACKET), None, files, memory);
        };
        last.bytes.extend_from_slice(bytes);
        self.unread += bytes.len();
        Ok(())
    }

    fn push(
        &mut self,
        bytes: &[u8],
        capacity: usize,
        from: Option<Name>,
        files: &[Arc<OpenFile>],
        memory: &Arc<Budget>,
    ) -> Result<()> {
        let _charge =
            memory.charge((PACKET_BYTES + capacity + size_of_val(files)) as u64).ok_or(Errno::ENOMEM)?;
        let mut packet =
            Packet { bytes: Vec::with_capacity(capacity), taken: 0, from, files: files.to_vec(), _charge };
        packet.bytes.extend_from_slice(bytes);
        self.packets.push_back(packet);
        self.unread += bytes.len();
        self.files += files.len();
        Ok(())
    }

    /// Takes the first datagram, and drops the part that does not fit.
    pub fn read_datagram(&mut self, buffer: &mut [u8], peeks: bool) -> Taken {
        let Some(packet) = self.packets.front() else { return Taken::default() };
        let (len, copied) = (packet.bytes.len(), packet.bytes.len().min(buffer.len()));
        buffer[..copied].copy_from_slice(&packet.bytes[..copied]);
        let taken = Taken { copied, len, from: packet.from.clone(), files: packet.files.clone() };
        if !peeks {
            self.packets.pop_front();
            self.unread -= len;
            self.files -= taken.files.len();
        }
        taken
    }

    /// Takes bytes from as many packets as fit, up to the first that carries files.
    pub fn read_stream(&mut self, buffer: &mut [u8], reading: Reading) -> Taken {
        let (mut copied, mut files) = (0, Vec::new());
        for packet in &mut self.packets {
            let unread = &packet.bytes[packet.taken..];
            let fitting = &unread[..unread.len().min(buffer.len() - copied)];
            let end = reading.delimiter.and_then(|delimiter| memchr::memchr(delimiter, fitting));
            let len = end.map_or(fitting.len(), |end| end + 1);
            buffer[copied..][..len].copy_from_slice(&fitting[..len]);
            copied += len;
            if reading.peeks {
                files = packet.files.clone();
            } else {
                files = std::mem::take(&mut packet.files);
                packet.taken += len;
                self.unread -= len;
                self.files -= files.len();
            }
            if copied == buffer.len() || end.is_some() || !files.is_empty() {
                break;
            }
        }
        while self.packets.front().is_some_and(|packet| packet.taken == packet.bytes.len()) {
            self.packets.pop_front();
        }
        Taken { copied, len: copied, from: None, files }
    }
}
