//! Holding the workers of every scheduler between two tasks.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::pool::{PAUSES, Pool};

/// How long to wait for a worker, which may be blocked on a hung mount.
const WORKER_TIMEOUT: Duration = Duration::from_secs(2);

static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub(super) fn register(pool: &Arc<Pool>) {
    let mut pools = POOLS.lock();
    pools.retain(|pool| pool.strong_count() > 0);
    pools.push(Arc::downgrade(pool));
}

fn pools() -> Vec<Arc<Pool>> {
    POOLS.lock().iter().filter_map(Weak::upgrade).collect()
}

pub(super) struct Pause;

impl Pause {
    pub fn begin() -> Self {
        PAUSES.fetch_add(1, SeqCst);
        let deadline = Instant::now() + WORKER_TIMEOUT;
        for pool in pools() {
            // Pauses are rare, so they poll rather than have every task's end announced.
            while !pool.state.lock().busy.is_empty() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_micros(100));
            }
        }
        Self
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        pools().iter().for_each(|pool| (pool.repair)());
        PAUSES.fetch_sub(1, SeqCst);
        for pool in pools() {
            // Under the lock, a worker has either yet to ask or is waiting already.
            let _state = pool.state.lock();
            pool.work.notify_all();
        }
    }
}
