//! The bytes of a file in memory: chunks that copies share, with holes between them.

use wentle_abi::Errno;

use super::Map;
use super::heap::{self, Footprint, PAGE_SIZE};
use crate::Result;
use crate::node::MAX_FILE_SIZE;
use crate::quota::Account;

pub(crate) const CHUNK_SIZE: usize = 64 * 1024;

/// The map's node and entry for a chunk, with the allocator's headers.
const CHUNK_OVERHEAD: u64 = 144;

#[derive(Clone, Default)]
pub(crate) struct Contents {
    len: u64,
    /// By offset, a multiple of [`CHUNK_SIZE`]. What is missing, here or at a chunk's end, reads as zeros.
    chunks: Map<u64, Chunk>,
    /// The sum of the chunks' [`capacity_for`].
    capacity: u64,
    _footprint: Footprint,
}

#[derive(Default)]
struct Chunk(Vec<u8>);

/// The room given to a chunk of this length. Being a function of the length, it is the same in every copy.
fn capacity_for(len: usize) -> usize {
    match len {
        0 => 0,
        1..PAGE_SIZE => len.next_power_of_two().max(32),
        _ => len.next_multiple_of(PAGE_SIZE),
    }
}

/// The offset of the chunk that holds `offset`, and the place within it.
fn locate(offset: u64) -> (u64, usize) {
    let within = offset % CHUNK_SIZE as u64;
    (offset - within, within as usize)
}

impl Contents {
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn cost(&self) -> u64 {
        self.capacity + self.chunks.size() as u64 * CHUNK_OVERHEAD
    }

    /// In 512-byte units, and in whole pages as on tmpfs.
    pub(crate) fn blocks(&self) -> u64 {
        self.capacity.next_multiple_of(PAGE_SIZE as u64) / 512
    }

    /// The data between the holes, in order, with the offset of each piece.
    pub(crate) fn extents(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.chunks.iter().map(|(&offset, chunk)| (offset, chunk.0.as_slice()))
    }

    pub(crate) fn extent_count(&self) -> usize {
        self.chunks.size()
    }

    pub(crate) fn read(&self, buffer: &mut [u8], offset: u64) -> usize {
        let total = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let mut done = 0;
        while done < total {
            let (start, within) = locate(offset + done as u64);
            let piece = &mut buffer[done..total.min(done + CHUNK_SIZE - within)];
            let stored = self.chunks.get(&start).and_then(|chunk| chunk.0.get(within..)).unwrap_or_default();
            let (data, hole) = piece.split_at_mut(stored.len().min(piece.len()));
            data.copy_from_slice(&stored[..data.len()]);
            hole.fill(0);
            done += piece.len();
        }
        total
    }

    /// Writes as much as there is room for, and fails only if that is nothing.
    pub(crate) fn write(&mut self, bytes: &[u8], offset: u64, account: &mut Account) -> Result<usize> {
        if offset.saturating_add(bytes.len() as u64) > MAX_FILE_SIZE {
            return Err(Errno::EFBIG);
        }
        let mut done = 0;
        while done < bytes.len() {
            let (start, within) = locate(offset + done as u64);
            let piece = &bytes[done..bytes.len().min(done + CHUNK_SIZE - within)];
            match self.write_in_chunk(start, within, piece, account) {
                Ok(()) => done += piece.len(),
                Err(errno) if done == 0 => return Err(errno),
                Err(_) => break,
            }
            self.len = self.len.max(offset + done as u64);
        }
        Ok(done)
    }

    pub(crate) fn write_all(&mut self, bytes: &[u8], offset: u64, account: &mut Account) -> Result<()> {
        if self.write(bytes, offset, account)? == bytes.len() { Ok(()) } else { Err(Errno::ENOSPC) }
    }

    fn write_in_chunk(
        &mut self,
        start: u64,
        within: usize,
        piece: &[u8],
        account: &mut Account,
    ) -> Result<()> {
        let end = within + piece.len();
        let growth = match self.chunks.get_mut(&start) {
            Some(chunk) => {
                let growth = capacity_for(end).saturating_sub(capacity_for(chunk.len())) as u64;
                account.charge(growth)?;
                chunk.overwrite(within, piece);
                growth
            }
            None => {
                let growth = capacity_for(end) as u64;
                account.charge(growth + CHUNK_OVERHEAD)?;
                let mut chunk = Chunk::default();
                chunk.overwrite(within, piece);
                self.chunks.insert_mut(start, chunk);
                growth
            }
        };
        self.capacity += growth;
        Ok(())
    }

    pub(crate) fn set_len(&mut self, len: u64, account: &mut Account) {
        let cost = self.cost();
        if len == 0 {
            account.refund(cost);
            *self = Self::default();
            return;
        }
        while let Some((&start, chunk)) = self.chunks.last()
            && start + chunk.len() as u64 > len
        {
            let kept = len.saturating_sub(start) as usize;
            self.capacity -= (capacity_for(chunk.len()) - capacity_for(kept)) as u64;
            if kept == 0 {
                self.chunks.remove_mut(&start);
            } else {
                self.chunks.insert_mut(start, Chunk::of(&chunk.0[..kept]));
            }
        }
        self.len = len;
        account.refund(cost - self.cost());
        heap::trim_if_due();
    }
}

impl Chunk {
    fn of(bytes: &[u8]) -> Self {
        let mut chunk = Self::default();
        chunk.overwrite(0, bytes);
        chunk
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn overwrite(&mut self, at: usize, piece: &[u8]) {
        let (bytes, end) = (&mut self.0, at + piece.len());
        match capacity_for(end) {
            _ if end <= bytes.capacity() => {}
            CHUNK_SIZE => {
                let partial = std::mem::replace(bytes, heap::full_buffer());
                bytes.extend_from_slice(&partial);
            }
            capacity => bytes.reserve_exact(capacity - bytes.len()),
        }
        if at > bytes.len() {
            bytes.resize(at, 0);
        }
        let (replacing, adding) = piece.split_at(piece.len().min(bytes.len() - at));
        bytes[at..at + replacing.len()].copy_from_slice(replacing);
        bytes.extend_from_slice(adding);
    }
}

impl Clone for Chunk {
    fn clone(&self) -> Self {
        Self::of(&self.0)
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        heap::release(std::mem::take(&mut self.0));
    }
}
