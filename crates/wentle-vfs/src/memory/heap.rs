//! Gives the memory of removed files back to the system.
//!
//! An allocator keeps what is freed for the thread that allocated it. A sandbox's processes move between threads, so
//! each thread would come to hold a disk limit's worth. Full chunks, the bulk of large files, are therefore shared
//! between threads or stripped of their pages. The allocator is asked for the rest once enough has been freed.
//!
//! Fresh pages cost more than the copy into them. So shared chunks stay resident for as long as the room that they
//! took under a disk limit is still there and unused.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use rustix::mm::{Advice, madvise};

use super::CHUNK_SIZE;

pub(super) const PAGE_SIZE: usize = 4096;

/// The advice that gives a range its pages at once, and that which takes them away. Elsewhere than on Linux each is a hint.
const POPULATE: Advice =
    cfg_select! { target_os = "linux" => Advice::LinuxPopulateWrite, _ => Advice::WillNeed };
const DISCARD: Advice = cfg_select! { target_os = "linux" => Advice::LinuxDontNeed, _ => Advice::DontNeed };

/// How much [`SPARE`] may hold beyond [`ROOM`], and how much may be freed between two trims.
const KEPT_BYTES: usize = 16 << 20;

/// Empty buffers of [`CHUNK_SIZE`].
static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// The bytes that were refunded to living sandboxes, and not charged again.
static ROOM: AtomicU64 = AtomicU64::new(0);

/// The resident bytes that were freed since the last trim.
static FREED: AtomicUsize = AtomicUsize::new(0);

/// An empty buffer with room for a full chunk.
pub(super) fn full_buffer() -> Vec<u8> {
    let spare = SPARE.lock().pop();
    spare.unwrap_or_else(|| {
        let mut buffer = Vec::with_capacity(CHUNK_SIZE);
        // One call costs less than a fault for each page.
        advise(&mut buffer, POPULATE);
        buffer
    })
}

/// Disposes of a chunk's buffer.
pub(super) fn release(mut buffer: Vec<u8>) {
    if buffer.capacity() == CHUNK_SIZE {
        buffer.clear();
        SPARE.lock().push(buffer);
        shed();
    } else {
        FREED.fetch_add(buffer.capacity(), Relaxed);
    }
}

/// Notes room that a disk limit has got back. This must come before the release of the chunks that took it.
pub(crate) fn add_room(bytes: u64) {
    ROOM.fetch_add(bytes, Relaxed);
}

/// Notes that up to `bytes` of that room are gone.
pub(crate) fn take_room(bytes: u64) {
    let chunks = |room: u64| room.div_ceil(CHUNK_SIZE as u64);
    let before = ROOM.try_update(Relaxed, Relaxed, |room| (room > 0).then(|| room.saturating_sub(bytes)));
    if before.is_ok_and(|room| chunks(room) != chunks(room.saturating_sub(bytes))) {
        shed();
        trim_if_due();
    }
}

/// Frees the spare buffers that there is no room for.
fn shed() {
    loop {
        let mut spare = SPARE.lock();
        let is_excess = (spare.len() * CHUNK_SIZE).saturating_sub(KEPT_BYTES) as u64 > ROOM.load(Relaxed);
        let Some(mut buffer) = spare.pop_if(|_| is_excess) else { return };
        drop(spare);
        FREED.fetch_add(CHUNK_SIZE - advise(&mut buffer, DISCARD), Relaxed);
    }
}

/// Applies `advice` to the whole pages of `buffer`'s unused room, and returns how many bytes it applied to.
fn advise(buffer: &mut Vec<u8>, advice: Advice) -> usize {
    let room = buffer.spare_capacity_mut();
    let start = room.as_ptr().align_offset(PAGE_SIZE).min(room.len());
    let len = (room.len() - start) / PAGE_SIZE * PAGE_SIZE;
    // Larger pages would reach past the buffer.
    // SAFETY: it only reads a constant of the system.
    if unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize != PAGE_SIZE {
        return 0;
    }
    // SAFETY: the pages lie within the buffer's allocation, and hold nothing that is initialised.
    unsafe { madvise(room[start..].as_mut_ptr().cast(), len, advice) }.map_or(0, |()| len)
}

/// Counts this many bytes as freed when it is dropped, and trims the heap if that is due. It goes last in a struct,
/// so that the other fields are freed by then.
#[derive(Clone, Default)]
pub(crate) struct Footprint(pub u32);

impl Drop for Footprint {
    fn drop(&mut self) {
        if self.0 > 0 {
            FREED.fetch_add(self.0 as usize, Relaxed);
        }
        trim_if_due();
    }
}

pub(super) fn trim_if_due() {
    if FREED.load(Relaxed) > KEPT_BYTES && FREED.swap(0, Relaxed) > KEPT_BYTES {
        // Other C libraries give free pages back unasked.
        #[cfg(target_env = "gnu")]
        // SAFETY: it touches only free memory, under the allocator's own locks.
        unsafe {
            libc::malloc_trim(0);
        }
    }
}
