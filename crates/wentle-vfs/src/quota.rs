//! What one sandbox's files may take from the host: bytes and descriptors.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock};

use rustix::process::{Resource, getrlimit};
use wentle_abi::Errno;

use crate::Result;

/// How many host files one sandbox may have open.
const SANDBOX_DESCRIPTORS: usize = 512;

/// How many all sandboxes together may have open, leaving the embedder a quarter of the process's limit.
static PROCESS_DESCRIPTORS: LazyLock<usize> = LazyLock::new(|| {
    let limit = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
    limit.unwrap_or(usize::MAX) / 4 * 3
});

static OPEN_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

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
        if in_sandbox >= SANDBOX_DESCRIPTORS.min(*PROCESS_DESCRIPTORS / 2) {
            Err(Errno::EMFILE)
        } else if in_process >= *PROCESS_DESCRIPTORS {
            Err(Errno::ENFILE)
        } else {
            Ok(permit)
        }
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
        Ok(())
    }

    /// Never gives back more than was charged: removing what was there from the start earns no credit.
    pub(crate) fn refund(&mut self, bytes: u64) {
        let bytes = bytes.min(self.held);
        self.held -= bytes;
        self.quota.used.fetch_sub(bytes, Relaxed);
    }

    /// Records what is already in use, even if that is over the limit.
    pub(crate) fn set_balance(&mut self, bytes: u64) {
        self.refund(self.held);
        self.held = bytes;
        self.quota.used.fetch_add(bytes, Relaxed);
    }
}
