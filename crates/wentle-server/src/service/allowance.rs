//! What one user's requests may hold at once, so that none can fill the server's memory or keep it busy.
//!
//! A request that needs more than [`SMALL`] waits for room in one of its user's pools, and keeps that until its reply
//! has gone. It takes from each pool once at most, in the order of [`Pool`], so requests cannot deadlock.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::{Error, Result};
use crate::settings::Limits;

/// Any request may hold this many bytes without waiting, and work on them on the event loop.
pub const SMALL: usize = 128 << 10;

/// The most that a front may let a parsed body take beyond its text.
pub const MAX_STRUCTURE: usize = 12_800_000;

/// The size of each pool but that of bodies.
const POOL_SIZE: usize = 32 << 20;

/// Room for bodies beyond the largest one, which then need not wait for every script that is still running.
const SPARE_FOR_BODIES: usize = 16 << 20;

/// What room is taken for.
#[derive(Clone, Copy)]
pub enum Pool {
    /// Request bodies, and what they are parsed into.
    Bodies,
    /// The buffers of uploads.
    Uploads,
    /// Patches and bundles, whose size is not known beforehand.
    Exports,
    /// What tools return.
    Results,
    /// The same, encoded for sending.
    Replies,
}

/// The allowance of each user who has a request in progress.
#[derive(Default)]
pub struct Allowances(Mutex<HashMap<Bytes, Weak<Allowance>>>);

struct Allowance {
    requests: Arc<Semaphore>,
    /// By [`Pool`]: its size in KiB, and a permit for each of those.
    pools: [(u32, Arc<Semaphore>); 5],
    /// A permit for one thread off the event loop.
    thread: Arc<Semaphore>,
}

/// A request's part of its user's allowance, which is given back when the last clone is dropped.
#[derive(Clone)]
pub struct Admission(Arc<Held>);

struct Held {
    allowance: Arc<Allowance>,
    /// By [`Pool`].
    room: Mutex<[Option<OwnedSemaphorePermit>; 5]>,
    _request: OwnedSemaphorePermit,
}

impl Allowances {
    pub(super) fn admit(&self, user: Bytes, limits: &Limits) -> Result<Admission> {
        let mut table = self.0.lock();
        let entry = table.entry(user).or_default();
        let allowance = entry.upgrade().unwrap_or_else(|| Arc::new(Allowance::new(limits)));
        *entry = Arc::downgrade(&allowance);
        let request = allowance.requests.clone().try_acquire_owned().map_err(|_| {
            Error::limit(format!("Maximum number of requests in progress ({}) reached", limits.requests))
        })?;
        Ok(Admission(Arc::new(Held { allowance, room: Mutex::default(), _request: request })))
    }

    /// Forgets the users who have no request in progress.
    pub(super) fn expire(&self) {
        self.0.lock().retain(|_, allowance| allowance.strong_count() > 0);
    }
}

impl Allowance {
    fn new(limits: &Limits) -> Self {
        let semaphore = |permits: usize| Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)));
        let bodies = (limits.body as usize).saturating_add(MAX_STRUCTURE + SPARE_FOR_BODIES);
        let pools = [bodies, POOL_SIZE, POOL_SIZE, POOL_SIZE, POOL_SIZE].map(kibibytes);
        let pools = pools.map(|size| (size, semaphore(size as usize)));
        Self { requests: semaphore(limits.requests), pools, thread: semaphore(1) }
    }
}

impl Admission {
    /// Waits for room for `bytes`, or for the whole pool if that is less.
    pub async fn reserve(&self, pool: Pool, bytes: usize) {
        if bytes > SMALL {
            let (size, free) = &self.0.allowance.pools[pool as usize];
            let room = free.clone().acquire_many_owned(kibibytes(bytes).min(*size)).await;
            self.0.room.lock()[pool as usize] = room.ok();
        }
    }

    /// Gives back what was reserved beyond `bytes`.
    pub fn shrink(&self, pool: Pool, bytes: usize) {
        if let Some(room) = &mut self.0.room.lock()[pool as usize] {
            drop(room.split(room.num_permits().saturating_sub(kibibytes(bytes) as usize)));
        }
    }

    /// Does work on this many bytes: at once if they are few, and otherwise [off the event loop](Self::offload).
    pub async fn compute<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if bytes <= SMALL { Ok(work()) } else { self.offload(work).await }
    }

    /// Does work on another thread, of which a user has one at a time.
    pub async fn offload<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        // These move to the thread, since the work is finished even if the client hangs up.
        let held = (self.clone(), self.0.allowance.thread.clone().acquire_owned().await);
        let work = move || {
            let _held = held;
            work()
        };
        tokio::task::spawn_blocking(work).await.map_err(Error::internal)
    }
}

fn kibibytes(bytes: usize) -> u32 {
    bytes.div_ceil(1024).try_into().unwrap_or(u32::MAX)
}
