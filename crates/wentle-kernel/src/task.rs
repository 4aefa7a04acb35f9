//! The task that runs a process: it gives the threads their turns, acts on signals and timers, counts CPU time and
//! cleans up.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};

use wentle_abi::Signal;
use wentle_abi::process::WaitStatus;

use crate::job::SleepWatch;
use crate::limits::Charge;
use crate::pcb::role::Role;
use crate::process::Process;
use crate::procfs;
use crate::program::{Ending, Run};
use crate::scheduler::{Timer, cpu_clock};
use crate::session::Session;
use crate::thread::Thread;
use crate::wait::Sleep;

pub(crate) async fn run_process(first: RunningThread) {
    let (process, channel) = (first.thread.process().clone(), first.thread.host.channel.clone());
    let mut task = Task { process: &process, threads: vec![first], next: 0, input_watch: None, alarm: None };
    let status = poll_fn(|cx| task.poll(cx)).await;
    // Memory first, then descriptors, then the status: whoever sees one finds the earlier ones done.
    process.waker.mark_exiting();
    task.threads.drain(..).for_each(RunningThread::discard);
    drop(task);
    process.release();
    report_exit(&process, channel.as_deref(), status);
}

fn report_exit(process: &Process, channel: Option<&Session>, status: WaitStatus) {
    tracing::info!(
        target: "wentle::audit",
        sandbox = process.kernel.id, pid = process.pid, ?status, cpu = ?process.cpu_time(), "exit",
    );
    process.kernel.table.lock().record_exit(process, status);
    if let Some(session) = channel {
        session.end(status);
    }
    process.job().leave(process, status);
    // So that a zombie keeps no pipe.
    *process.role.lock() = Role::Ordinary;
}

struct Task<'a> {
    process: &'a Process,
    threads: Vec<RunningThread>,
    /// Where the search for a woken thread begins.
    next: usize,
    /// Held while a thread waits for the host's input.
    input_watch: Option<SleepWatch>,
    /// Wakes the task for the process's interval timer.
    alarm: Option<Timer>,
}

impl Task<'_> {
    /// Gives one thread a turn, so that a process with many holds a worker no longer than any other. Ready once the
    /// process is to end.
    fn poll(&mut self, cx: &Context) -> Poll<WaitStatus> {
        let process = self.process;
        self.input_watch = None;
        let awake = process.waker.mark_awake();
        if let Some(signal) = process.signals.fatal() {
            return Poll::Ready(WaitStatus::Killed(signal));
        }
        let sleep = if process.signals.stop().is_some() {
            process.kernel.table.lock().report_stop(process);
            Sleep::Asleep
        } else {
            if let Some(status) = self.run_next_thread() {
                return Poll::Ready(status);
            }
            let on_timers = self.poll_timers(cx);
            if self.threads.iter().any(RunningThread::is_woken) {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            self.threads.iter().map(|thread| thread.sleep).fold(on_timers, Sleep::and)
        };
        if sleep != Sleep::Awake {
            let job = process.job();
            self.input_watch = (sleep == Sleep::OnInput).then(|| job.watch_sleep());
            if process.waker.mark_asleep(awake, sleep) {
                job.member_slept(process.signals.stop().is_some());
            }
        }
        Poll::Pending
    }

    /// Runs a woken thread until it blocks or yields. Returns a status if that ends the process.
    fn run_next_thread(&mut self) -> Option<WaitStatus> {
        let mut in_turn = (self.next..self.threads.len()).chain(0..self.next.min(self.threads.len()));
        let index = in_turn.find(|index| self.threads[*index].is_woken())?;
        let outcome = self.threads[index].poll();
        self.next = index + usize::from(!self.threads[index].thread.keeps_turn.swap(false, Relaxed));
        let started = std::mem::take(&mut *self.threads[index].thread.started.lock());
        self.threads.extend(
            started.into_iter().map(|(thread, run, count)| RunningThread::new(thread, run, Some(count))),
        );
        let Poll::Ready(ending) = outcome else { return None };
        match ending {
            Ending::Exit(status) => return Some(status),
            Ending::Exec(run) => {
                let mut caller = self.threads.remove(index);
                self.threads.drain(..).for_each(RunningThread::exit);
                caller.thread.tcb.id.store(self.process.pid, Relaxed);
                (caller.run, caller.count) = (run, None);
                caller.thread.tcb.wake();
                self.threads.push(caller);
            }
            Ending::ThreadExit => {
                self.threads.remove(index).exit();
                self.next = index;
            }
        }
        self.threads.is_empty().then_some(WaitStatus::Exited(0))
    }

    /// Sends the signals of the interval timers that have expired. Returns how the process sleeps on the rest.
    fn poll_timers(&mut self, cx: &Context) -> Sleep {
        let process = self.process;
        let mut timers = process.timers.lock();
        let Some(armed) = timers.as_mut() else { return Sleep::Asleep };
        let (expired, deadline) = (armed.take_expired(process.cpu_time()), armed.deadline());
        drop(timers);
        expired.for_each(|signal| process.raise(signal));
        if self.alarm.as_ref().map(Timer::deadline) != deadline {
            self.alarm = deadline.map(|deadline| process.kernel.scheduler().timer(deadline));
        }
        if self.alarm.as_mut().is_some_and(|alarm| alarm.has_expired(cx.waker())) {
            cx.waker().wake_by_ref();
        }
        Sleep::until(deadline)
    }
}

/// A thread and the future that it runs.
pub(crate) struct RunningThread {
    thread: Arc<Thread>,
    run: Run,
    waker: Waker,
    /// What it blocked on when it was last polled.
    sleep: Sleep,
    /// Its share of the count of threads, unless it is its process's first.
    count: Option<Charge>,
}

impl RunningThread {
    pub fn new(thread: Arc<Thread>, run: Run, count: Option<Charge>) -> Self {
        Self { waker: thread.tcb.waker.clone().into(), thread, run, sleep: Sleep::Awake, count }
    }

    fn is_woken(&self) -> bool {
        self.thread.tcb.waker.is_woken()
    }

    fn poll(&mut self) -> Poll<Ending> {
        self.thread.tcb.waker.clear_woken();
        let poll = AssertUnwindSafe(|| self.run.as_mut().poll(&mut Context::from_waker(&self.waker)));
        let poll = || procfs::with_self(self.thread.process().pid, || catch_unwind(poll));
        let ((outcome, used), sleep) = self.thread.observe_sleep(|| cpu_clock::measure(poll));
        self.thread.add_cpu_time(used);
        self.sleep = sleep;
        outcome.unwrap_or(Poll::Ready(Ending::Exit(WaitStatus::Killed(Signal::ABRT))))
    }

    /// Ends it while its process goes on.
    fn exit(self) {
        let process = self.thread.process();
        process.kernel.table.lock().remove_thread(process, &self.thread.tcb);
        self.discard();
    }

    fn discard(self) {
        self.thread.tcb.waker.mark_exiting();
        _ = catch_unwind(AssertUnwindSafe(|| drop(self.run)));
    }
}
