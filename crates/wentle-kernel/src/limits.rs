//! What a sandbox may use, and counts of what it does use.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The limits that a sandbox's processes share. The file system enforces its own.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes of linear memory, and of kernel objects such as pipes, descriptors and arguments.
    pub memory: u64,
    /// Processes, including those that have exited and not been waited for. It also bounds threads.
    pub processes: u32,
    /// Descriptors in each process.
    pub descriptors: u32,
}

/// For each process that the limit allows, a sandbox may have this many threads beyond its processes' first ones.
pub(crate) const THREADS_PER_PROCESS: u64 = 2;

/// A limit that refused something or ended a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Limit {
    Timeout,
    CpuTime,
    Memory,
    Disk,
    Processes,
    Descriptors,
    Output,
}

/// An amount of something, from which [`Charge`]s are drawn.
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    used: AtomicU64,
}

impl Budget {
    /// A budget of which nothing is used.
    pub fn new(limit: u64) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicU64::new(0) })
    }

    /// Takes `amount`, if that much is left.
    pub fn charge(self: &Arc<Self>, amount: u64) -> Option<Charge> {
        self.take(amount).then(|| Charge { budget: self.clone(), amount })
    }

    /// How much is taken.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    fn take(&self, amount: u64) -> bool {
        let add = |used: u64| used.checked_add(amount).filter(|total| *total <= self.limit);
        self.used.try_update(Relaxed, Relaxed, add).is_ok()
    }
}

/// A part of a [`Budget`], given back when this is dropped.
#[derive(Debug)]
pub struct Charge {
    budget: Arc<Budget>,
    amount: u64,
}

impl Charge {
    /// Raises the charge to at least `amount`, if the budget allows.
    #[must_use]
    pub fn grow_to(&mut self, amount: u64) -> bool {
        let granted = self.budget.take(amount.saturating_sub(self.amount));
        if granted {
            self.amount = self.amount.max(amount);
        }
        granted
    }

    /// Lowers the charge to at most `amount`.
    pub fn shrink_to(&mut self, amount: u64) {
        self.budget.used.fetch_sub(self.amount.saturating_sub(amount), Relaxed);
        self.amount = self.amount.min(amount);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.amount, Relaxed);
    }
}
