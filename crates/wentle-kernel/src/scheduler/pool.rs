//! The worker threads, and the queues from which they take tasks.
//!
//! Most wake-ups are hand-offs: a process writes to a pipe, or forks, and then blocks. Waking another thread
//! for that costs more than the work. So while tasks are being queued, one idle worker *watches*: it looks
//! at the queue every [`WATCH`] and need not be woken. What is still there by then can use a second core.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use async_task::Runnable;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::timers::Timers;

/// How often the watching worker looks for tasks.
const WATCH: Duration = Duration::from_micros(50);

/// How far a share that slept may be ahead of the busy ones: enough to answer at once, too little to starve them.
const HEAD_START: Duration = Duration::from_millis(3);

/// How much more CPU time a share may have had than another, and still be preferred by the worker that just ran it
/// or be avoided by the rest. This keeps a pipeline's memory in one core's cache.
const AFFINITY: Duration = Duration::from_millis(1);

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// How many pauses are in force, for all pools. A worker reads this under its pool's lock, before it takes a task.
pub(super) static PAUSES: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Pool {
    pub state: Mutex<State>,
    pub work: Condvar,
    pub timers: Timers,
    /// How many workers should be available, and how many one share may occupy.
    pub threads: usize,
    /// See [`Scheduler::new`](super::Scheduler::new).
    pub repair: fn(),
}

/// A share's position in the queue: its CPU time, then a number that keeps equals apart, oldest first.
pub(super) type Key = (Duration, u64);

#[derive(Default)]
pub(super) struct State {
    /// Shares with a task to run.
    pub ready: BTreeMap<Key, Arc<Mutex<Queue>>>,
    /// The CPU time of the share that ran last.
    min_cpu_time: Duration,
    /// Counts insertions into `ready`.
    pub sequence: u64,
    /// Counts wake-ups, so that the watcher can tell when they have ceased.
    wakeups: u64,
    /// When each busy worker began its task.
    pub busy: Vec<(std::thread::ThreadId, Instant)>,
    pub workers: usize,
    /// How many busy workers the monitor found stuck, in host I/O for instance.
    pub stuck: usize,
    watched: bool,
    pub ticking: bool,
    pub closed: bool,
}

/// One share's tasks. Locked only under [`Pool::state`].
#[derive(Default)]
pub(super) struct Queue {
    tasks: VecDeque<Runnable>,
    /// What it is ranked by. It also grows while the share sleeps.
    cpu_time: Duration,
    /// How long its tasks have run.
    pub worked: Duration,
    running: usize,
    /// Its key in [`State::ready`], if it is there.
    key: Option<Key>,
}

impl Pool {
    pub fn add_worker(self: &Arc<Self>, state: &mut State) -> std::io::Result<()> {
        let pool = self.clone();
        std::thread::Builder::new().name("wentle-worker".into()).spawn(move || pool.work())?;
        state.workers += 1;
        Ok(())
    }

    pub fn push(&self, queue: &Arc<Mutex<Queue>>, task: Runnable, yielded: bool) {
        let by_worker = IS_WORKER.get();
        if !by_worker {
            (self.repair)();
        }
        let mut state = self.state.lock();
        let mut locked = queue.lock();
        locked.tasks.push_back(task);
        if locked.key.is_none() {
            locked.cpu_time = locked.cpu_time.max(state.min_cpu_time.saturating_sub(HEAD_START));
            self.requeue(&mut state, queue, &mut locked);
        }
        drop(locked);
        // The worker on which a task yielded is about to look at the queue itself.
        if !yielded {
            state.wakeups += 1;
            let will_be_seen = state.watched && by_worker;
            drop(state);
            if !will_be_seen {
                self.work.notify_one();
            }
        }
    }

    /// Puts a share where it belongs in `ready`, or takes it out.
    fn requeue(&self, state: &mut State, queue: &Arc<Mutex<Queue>>, locked: &mut Queue) {
        if let Some(key) = locked.key.take() {
            state.ready.remove(&key);
        }
        if !locked.tasks.is_empty() && locked.running < self.threads {
            state.sequence += 1;
            let key =
                *locked.key.insert((locked.cpu_time + AFFINITY * locked.running as u32, state.sequence));
            state.ready.insert(key, queue.clone());
        }
    }

    /// Takes a task from the share at the key `previous`, if that is nearly first, or else from the first.
    fn take(&self, state: &mut State, previous: Option<Key>) -> Option<(Arc<Mutex<Queue>>, Runnable)> {
        let first = *state.ready.first_key_value().filter(|_| PAUSES.load(SeqCst) == 0)?.0;
        let queue =
            state.ready.remove(&previous.filter(|(time, _)| *time < first.0 + AFFINITY).unwrap_or(first))?;
        let mut locked = queue.lock();
        state.min_cpu_time = state.min_cpu_time.max(first.0.min(locked.cpu_time));
        let task = locked.tasks.pop_front()?;
        locked.key = None;
        locked.running += 1;
        self.requeue(state, &queue, &mut locked);
        drop(locked);
        Some((queue, task))
    }

    fn work(&self) {
        IS_WORKER.set(true);
        let me = std::thread::current().id();
        let mut state = self.state.lock();
        let (mut wakeups_seen, mut previous) = (0, None);
        while state.workers <= self.threads + state.stuck {
            let Some((queue, task)) = self.take(&mut state, previous.take()) else {
                if state.closed {
                    break;
                }
                self.idle(&mut state, &mut wakeups_seen);
                continue;
            };
            if !state.ready.is_empty() && !state.watched {
                self.work.notify_one();
            }
            if !std::mem::replace(&mut state.ticking, true) {
                self.timers.wake_monitor();
            }
            let began = Instant::now();
            state.busy.push((me, began));
            MutexGuard::unlocked(&mut state, || task.run());
            state.busy.retain(|(worker, _)| *worker != me);
            state.stuck = state.stuck.min(state.busy.len());

            let mut locked = queue.lock();
            let elapsed = began.elapsed();
            locked.cpu_time += elapsed;
            locked.worked += elapsed;
            locked.running -= 1;
            self.requeue(&mut state, &queue, &mut locked);
            previous = locked.key;
        }
        state.workers -= 1;
        // This worker may have been the one woken for a task.
        self.work.notify_one();
    }

    fn idle(&self, state: &mut MutexGuard<State>, wakeups_seen: &mut u64) {
        let is_active = std::mem::replace(wakeups_seen, state.wakeups) != state.wakeups;
        if is_active && !state.watched && !state.busy.is_empty() {
            state.watched = true;
            self.work.wait_for(state, WATCH);
            state.watched = false;
        } else {
            self.work.wait(state);
        }
    }
}
