//! The threads that run processes, shared fairly between sandboxes.
//!
//! Each sandbox has a [`Share`]: a queue of runnable tasks, and the CPU time that it has had. A worker takes
//! the next task of the share that has had least, so many processes do not get more time than one.

pub(crate) mod cpu_clock;
mod monitor;
mod pause;
mod pool;
mod timers;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use async_task::{Runnable, ScheduleInfo, Task, WithInfo};
use parking_lot::Mutex;

use pool::{Pool, Queue};

/// A pool of worker threads. They end when the last sandbox and the last handle are gone.
#[derive(Clone)]
pub struct Scheduler(Arc<Owner>);

struct Owner(Arc<Pool>);

impl Scheduler {
    /// A pool of up to `threads` workers. While any is busy, `tick` is called every millisecond; it must make running
    /// tasks yield.
    ///
    /// `repair` restores what tasks need of the host's process, which the host may have changed. It is called at each
    /// tick, whenever the host wakes a task, and at the end of a [pause](Self::pause_all).
    pub fn new(threads: usize, tick: impl Fn() + Send + 'static, repair: fn()) -> std::io::Result<Self> {
        let (state, work, timers) = Default::default();
        let pool = Arc::new(Pool { state, work, timers, threads: threads.max(1), repair });
        pause::register(&pool);
        let scheduler = Self(Arc::new(Owner(pool.clone())));
        // The monitor adds the others once there is work for them.
        pool.add_worker(&mut pool.state.lock())?;
        std::thread::Builder::new().name("wentle-monitor".into()).spawn(move || monitor::run(&pool, tick))?;
        Ok(scheduler)
    }

    /// A future that completes at `deadline`, under any executor.
    pub fn timer(&self, deadline: Instant) -> Timer {
        Timer { scheduler: self.clone(), deadline, id: None }
    }

    /// Waits for the running tasks of all schedulers to yield, and starts none until the guard is dropped.
    pub fn pause_all() -> impl Send {
        pause::Pause::begin()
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
        self.0.timers.wake_monitor();
    }
}

/// One sandbox's claim on the workers.
pub(crate) struct Share {
    pub scheduler: Scheduler,
    queue: Arc<Mutex<Queue>>,
}

impl Share {
    /// How long its tasks have run.
    pub fn worked(&self) -> Duration {
        self.queue.lock().worked
    }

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

/// Completes at a deadline.
pub struct Timer {
    scheduler: Scheduler,
    deadline: Instant,
    /// Set once it is among the pool's timers.
    id: Option<u64>,
}

impl Timer {
    pub(crate) fn deadline(&self) -> Instant {
        self.deadline
    }

    /// Whether the deadline has passed. If not, `waker` is woken when it does.
    pub fn has_expired(&mut self, waker: &Waker) -> bool {
        if Instant::now() >= self.deadline {
            return true;
        }
        self.scheduler.pool().timers.set(self.deadline, &mut self.id, waker);
        false
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if self.has_expired(cx.waker()) { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.scheduler.pool().timers.cancel(self.deadline, id);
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
