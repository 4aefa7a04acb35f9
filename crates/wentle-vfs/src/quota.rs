//! What one sandbox's files may take from the host: bytes and descriptors.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rustix::process::{Resource, getrlimit};
use wentle_abi::Errno;

use crate::Result;
use crate::memory::heap;

/// How many host files one sandbox may have open while there are plenty, and when there are few.
const LARGEST_SHARE: usize = 512;
const SMALLEST_SHARE: usize = 8;

/// How many all sandboxes together may have open, as of the last look at the process's limit.
static POOL: AtomicUsize = AtomicUsize::new(0);

static OPEN_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

/// Leaves the embedder a quarter of the process's limit, which it may change at any time.
fn measure_pool() -> usize {
    let limit = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
    let pool = limit.unwrap_or(usize::MAX) / 4 * 3;
    POOL.store(pool, Relaxed);
    pool
}

/// How many host files one sandbox may have open when `taken` of the pool are. Once a good half is gone, each gets
/// only a small part of the rest, so those who hoard leave enough for those who come later.
fn share(pool: usize, taken: usize) -> usize {
    let share = if taken < pool / 16 * 9 { pool / 2 } else { pool.saturating_sub(taken) / 32 };
    share.clamp(SMALLEST_SHARE, LARGEST_SHARE)
}

/// The limit that all of a sandbox's file systems share.
pub(crate) struct Quota {
    limit: u64,
    used: AtomicU64,
    refusals: AtomicU64,
    descriptors: AtomicUsize,
}

impl Quota {
    pub(crate) fn new(limit: u64) -> Arc<Self> {
        Arc::new(Self { limit, used: 0.into(), refusals: 0.into(), descriptors: 0.into() })
    }

    pub(crate) fn limit(&self) -> u64 {
        self.limit
    }

    pub(crate) fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub(crate) fn refusals(&self) -> u64 {
        self.refusals.load(Relaxed)
    }

    pub(crate) fn take_descriptor(self: &Arc<Self>) -> Result<DescriptorPermit> {
        let in_sandbox = self.descriptors.fetch_add(1, Relaxed);
        let in_process = OPEN_IN_PROCESS.fetch_add(1, Relaxed);
        let permit = DescriptorPermit(self.clone());
        if in_sandbox < SMALLEST_SHARE && in_process < POOL.load(Relaxed) {
            return Ok(permit);
        }
        let pool = measure_pool();
        if in_sandbox >= share(pool, in_process) {
            Err(Errno::EMFILE)
        } else if in_process >= pool {
            Err(Errno::ENFILE)
        } else {
            Ok(permit)
        }
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        // Whose room it was is not recorded.
        heap::take_room(u64::MAX);
    }
}

/// The right to keep one host descriptor open.
pub(crate) struct DescriptorPermit(Arc<Quota>);

impl Drop for DescriptorPermit {
    fn drop(&mut self) {
        self.0.descriptors.fetch_sub(1, Relaxed);
        OPEN_IN_PROCESS.fetch_sub(1, Relaxed);
    }
}

/// Bytes that were freed without making room under the limit.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Surplus {
    uncharged: u64,
    over_limit: u64,
}

impl Surplus {
    pub(crate) fn add(&mut self, other: Self) {
        self.uncharged = self.uncharged.saturating_add(other.uncharged);
        self.over_limit += other.over_limit;
    }
}

/// One file system's share of a [`Quota`].
pub(crate) struct Account {
    quota: Arc<Quota>,
    held: u64,
}

impl Account {
    pub(crate) fn new(quota: &Arc<Quota>) -> Self {
        Self { quota: quota.clone(), held: 0 }
    }

    /// An account with the same balance, drawn on another quota.
    pub(crate) fn fork(&self, quota: &Arc<Quota>) -> Self {
        let mut account = Self::new(quota);
        account.set_balance(self.held);
        account
    }

    /// For data that no sandbox is charged for.
    pub(crate) fn unlimited() -> Self {
        Self::new(&Quota::new(u64::MAX))
    }

    pub(crate) fn quota(&self) -> &Quota {
        &self.quota
    }

    pub(crate) fn balance(&self) -> u64 {
        self.held
    }

    /// Fails as [`Self::charge`] would, but takes nothing.
    pub(crate) fn check_room(&mut self, bytes: u64) -> Result<()> {
        self.charge(bytes).map(|()| self.refund(bytes))
    }

    /// Charges even past the limit, for a little bookkeeping that cannot be refused.
    pub(crate) fn overdraw(&mut self, bytes: u64) {
        self.held += bytes;
        heap::take_room(bytes);
        self.quota.used.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn charge(&mut self, bytes: u64) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let Quota { limit, used, refusals, .. } = &*self.quota;
        let fits = |used: u64| used.checked_add(bytes).filter(|total| total <= limit);
        if used.fetch_update(Relaxed, Relaxed, fits).is_err() {
            refusals.fetch_add(1, Relaxed);
            return Err(Errno::ENOSPC);
        }
        self.held += bytes;
        heap::take_room(bytes);
        Ok(())
    }

    /// Never gives back more than was charged: removing what was there from the start earns no credit.
    pub(crate) fn refund(&mut self, bytes: u64) {
        self.release(bytes);
    }

    /// As [`Self::refund`], and returns the part that nobody can charge again.
    pub(crate) fn release(&mut self, bytes: u64) -> Surplus {
        let charged = bytes.min(self.held);
        self.held -= charged;
        let excess = self.quota.used.fetch_sub(charged, Relaxed).saturating_sub(self.quota.limit);
        heap::add_room(charged.saturating_sub(excess));
        Surplus { uncharged: bytes - charged, over_limit: excess.min(charged) }
    }

    /// Undoes the release of `surplus`, whatever the limit, and returns its size.
    pub(crate) fn reclaim(&mut self, surplus: Surplus) -> u64 {
        self.held += surplus.over_limit;
        self.quota.used.fetch_add(surplus.over_limit, Relaxed);
        surplus.uncharged.saturating_add(surplus.over_limit)
    }

    /// Records what is already in use, even if that is over the limit.
    pub(crate) fn set_balance(&mut self, bytes: u64) {
        self.refund(self.held);
        self.held = bytes;
        heap::take_room(bytes);
        self.quota.used.fetch_add(bytes, Relaxed);
    }
}
