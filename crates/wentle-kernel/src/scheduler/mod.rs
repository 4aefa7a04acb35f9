//! The threads that run processes, shared fairly between sandboxes.
//!
//! Each sandbox has a [`Share`]: a queue of runnable tasks, and the CPU time that it has had. A worker takes
//! the next task of the share that has had least, so many processes do not outvote one.
//!
//! Most wake-ups are hand-offs: a process writes to a pipe, or forks, and then blocks. Rousing another thread
//! for that costs more than the work. So while tasks are being queued, one idle worker *watches*: it looks
//! at the queue every [`WATCH`] and needs no call. What is still there by then can use a second core.

pub(crate) mod cpu_clock;
mod monitor;
mod pause;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use async_task::{Runnable, ScheduleInfo, Task, WithInfo};
use parking_lot::{Condvar, Mutex, MutexGuard};

use monitor::Monitor;
pub use monitor::Timer;

/// How often the watching worker looks for tasks.
const WATCH: Duration = Duration::from_micros(50);

/// How far a share that slept may be ahead of the busy ones: enough to answer at once, too little to hog.
const HEAD_START: Duration = Duration::from_millis(3);

/// How much more CPU time a share may have had than another, and still be preferred by the worker that just ran it
/// or be avoided by the rest. This keeps a pipeline's memory in one core's cache.
const AFFINITY: Duration = Duration::from_millis(1);

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// A pool of worker threads. They end when the last sandbox and the last handle are gone.
#[derive(Clone)]
pub struct Scheduler(Arc<Owner>);

struct Owner(Arc<Pool>);

struct Pool {
    state: Mutex<State>,
    work: Condvar,
    monitor: Monitor,
    /// How many workers should be available, and how many one share may occupy.
    threads: usize,
    /// See [`Scheduler::new`].
    repair: fn(),
}

/// A share's place in line: its CPU time, then a number that keeps equals apart, oldest first.
type Key = (Duration, u64);

#[derive(Default)]
struct State {
    /// Shares with a task to run.
    ready: BTreeMap<Key, Arc<Mutex<Queue>>>,
    /// The CPU time of the share that ran last.
    floor: Duration,
    /// Counts insertions into `ready`.
    sequence: u64,
    /// Counts wake-ups, so that the watcher can tell when they have ceased.
    wakeups: u64,
    /// When each busy worker began its task.
    busy: Vec<(std::thread::ThreadId, Instant)>,
    workers: usize,
    /// How many busy workers the monitor found stuck, in host I/O for instance.
    stuck: usize,
    watched: bool,
    ticking: bool,
    closed: bool,
}

/// One share's tasks. Locked only under [`Pool::state`].
#[derive(Default)]
struct Queue {
    tasks: VecDeque<Runnable>,
    had: Duration,
    running: usize,
    /// Its key in [`State::ready`], if it is there.
    key: Option<Key>,
}

impl Scheduler {
    /// A pool of up to `threads` workers. While any is busy, `tick` is called every millisecond; it must make running
    /// tasks yield.
    ///
    /// `repair` restores what tasks need of the host's process, which the host may have changed. It is called at each
    /// tick, whenever the host wakes a task, and at the end of a [pause](Self::pause_all).
    pub fn new(threads: usize, tick: impl Fn() + Send + 'static, repair: fn()) -> std::io::Result<Self> {
        let (state, work, monitor) = Default::default();
        let pool = Arc::new(Pool { state, work, monitor, threads: threads.max(1), repair });
        pause::register(&pool);
        let scheduler = Self(Arc::new(Owner(pool.clone())));
        // The monitor adds the others once there is work for them.
        pool.add_worker(&mut pool.state.lock())?;
        std::thread::Builder::new().name("wentle-monitor".into()).spawn(move || monitor::run(&pool, tick))?;
        Ok(scheduler)
    }

    /// A future that completes at `deadline`, under any executor.
    pub fn timer(&self, deadline: Instant) -> Timer {
        Timer::new(self.clone(), deadline)
    }

    pub(crate) fn share(&self) -> Share {
        Share { scheduler: self.clone(), queue: Arc::default() }
    }

    fn pool(&self) -> &Arc<Pool> {
        &self.0.0
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.work.notify_all();
        self.0.monitor.rouse();
    }
}

/// One sandbox's claim on the workers.
pub(crate) struct Share {
    pub scheduler: Scheduler,
    queue: Arc<Mutex<Queue>>,
}

impl Share {
    /// Makes a task of `future`. It starts when the [`Runnable`] is scheduled.
    pub fn task<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> (Runnable, Task<T>) {
        let (pool, queue) = (self.scheduler.pool().clone(), self.queue.clone());
        let schedule = move |task, info: ScheduleInfo| pool.push(&queue, task, info.woken_while_running);
        async_task::Builder::new().propagate_panic(true).spawn(|()| future, WithInfo(schedule))
    }
}

impl Pool {
    fn add_worker(self: &Arc<Self>, state: &mut State) -> std::io::Result<()> {
        let pool = self.clone();
        std::thread::Builder::new().name("wentle-worker".into()).spawn(move || pool.work())?;
        state.workers += 1;
        Ok(())
    }

    fn push(&self, queue: &Arc<Mutex<Queue>>, task: Runnable, yielded: bool) {
        let by_worker = IS_WORKER.get();
        if !by_worker {
            (self.repair)();
        }
        let mut state = self.state.lock();
        let mut locked = queue.lock();
        locked.tasks.push_back(task);
        if locked.key.is_none() {
            locked.had = locked.had.max(state.floor.saturating_sub(HEAD_START));
            self.file(&mut state, queue, &mut locked);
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
    fn file(&self, state: &mut State, queue: &Arc<Mutex<Queue>>, locked: &mut Queue) {
        if let Some(key) = locked.key.take() {
            state.ready.remove(&key);
        }
        if !locked.tasks.is_empty() && locked.running < self.threads {
            state.sequence += 1;
            let key = *locked.key.insert((locked.had + AFFINITY * locked.running as u32, state.sequence));
            state.ready.insert(key, queue.clone());
        }
    }

    /// Takes a task from the share at the key `previous`, if that is nearly first in line, or else from the first.
    fn take(&self, state: &mut State, previous: Option<Key>) -> Option<(Arc<Mutex<Queue>>, Runnable)> {
        let first = *state.ready.first_key_value().filter(|_| !pause::is_in_force())?.0;
        let queue =
            state.ready.remove(&previous.filter(|(had, _)| *had < first.0 + AFFINITY).unwrap_or(first))?;
        let mut locked = queue.lock();
        state.floor = state.floor.max(first.0.min(locked.had));
        let task = locked.tasks.pop_front()?;
        locked.key = None;
        locked.running += 1;
        self.file(state, &queue, &mut locked);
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
                self.monitor.rouse();
            }
            let began = Instant::now();
            state.busy.push((me, began));
            MutexGuard::unlocked(&mut state, || task.run());
            state.busy.retain(|(worker, _)| *worker != me);
            state.stuck = state.stuck.min(state.busy.len());

            let mut locked = queue.lock();
            locked.had += began.elapsed();
            locked.running -= 1;
            self.file(&mut state, &queue, &mut locked);
            previous = locked.key;
        }
        state.workers -= 1;
        // This worker may have been the one called for a task.
        self.work.notify_one();
    }

    fn idle(&self, state: &mut MutexGuard<State>, wakeups_seen: &mut u64) {
        let lively = std::mem::replace(wakeups_seen, state.wakeups) != state.wakeups;
        if lively && !state.watched && !state.busy.is_empty() {
            state.watched = true;
            self.work.wait_for(state, WATCH);
            state.watched = false;
        } else {
            self.work.wait(state);
        }
    }
}

/// Lets other tasks run, and lets a signal end or stop the calling process.
pub fn yield_now() -> impl Future<Output = ()> {
    struct YieldNow(bool);

    impl Future for YieldNow {
        type Output = ();

        fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
            if std::mem::replace(&mut self.0, true) {
                return Poll::Ready(());
            }
            cx.waker().wake_by_ref();
            Poll::Pending
        }
    }

    YieldNow(false)
}
