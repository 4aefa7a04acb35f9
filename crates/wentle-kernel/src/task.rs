//! The task that runs a process: it polls the process's thread, acts on signals, counts CPU time and cleans up.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wentle_abi::Signal;
use wentle_abi::process::WaitStatus;

use crate::job::SleepWatch;
use crate::process::Process;
use crate::process::role::Role;
use crate::program::{Ending, Run};
use crate::scheduler::cpu_clock;
use crate::thread::Thread;
use crate::wait::Sleep;

pub(crate) async fn run_process(thread: Arc<Thread>, run: Run) {
    let process = thread.process().clone();
    let mut main = RunningThread { waker: thread.waker.clone().into(), thread, run, input_watch: None };
    let status = poll_fn(|_| main.poll()).await;
    // Memory first, then descriptors, then the status: whoever sees one finds the earlier ones done.
    main.exit();
    process.release();
    report_exit(&process, status);
}

fn report_exit(process: &Process, status: WaitStatus) {
    tracing::info!(
        target: "wentle::audit",
        sandbox = process.kernel.id, pid = process.pid, ?status, cpu = ?process.cpu_time(), "exit",
    );
    process.kernel.table.lock().record_exit(process, status);
    if let Some(session) = &process.channel {
        session.end(status);
    }
    process.job().leave(process, status);
    // So that a zombie keeps no pipe.
    *process.role.lock() = Role::Ordinary;
}

/// A thread and the future that it runs.
struct RunningThread {
    thread: Arc<Thread>,
    run: Run,
    waker: Waker,
    /// Held while it waits for the host's input.
    input_watch: Option<SleepWatch>,
}

impl RunningThread {
    /// Runs it until it blocks or yields. Ready once the process is to end.
    fn poll(&mut self) -> Poll<WaitStatus> {
        let Self { thread, run, waker, input_watch } = self;
        let process = thread.process();
        *input_watch = None;
        loop {
            let awake = thread.waker.mark_awake();
            if let Some(signal) = process.signals.fatal() {
                return Poll::Ready(WaitStatus::Killed(signal));
            }
            let sleep = if process.signals.stop().is_some() {
                process.kernel.table.lock().report_stop(process);
                Sleep::Asleep
            } else {
                match thread.observe_sleep(|| poll_program(process, run, waker)) {
                    (Poll::Ready(Ending::Exit(status)), _) => return Poll::Ready(status),
                    (Poll::Ready(Ending::Exec(next)), _) => {
                        *run = next;
                        continue;
                    }
                    (Poll::Pending, sleep) => sleep,
                }
            };
            if sleep != Sleep::Awake {
                let job = process.job();
                *input_watch = (sleep == Sleep::OnInput).then(|| job.watch_sleep());
                if thread.waker.mark_asleep(awake, sleep) {
                    job.member_slept(process.signals.stop().is_some());
                }
            }
            return Poll::Pending;
        }
    }

    fn exit(self) {
        self.thread.waker.mark_exiting();
        _ = catch_unwind(AssertUnwindSafe(|| drop(self.run)));
    }
}

fn poll_program(process: &Process, run: &mut Run, waker: &Waker) -> Poll<Ending> {
    let poll = AssertUnwindSafe(|| run.as_mut().poll(&mut Context::from_waker(waker)));
    let (outcome, used) = cpu_clock::measure(|| catch_unwind(poll));
    process.add_cpu_time(used);
    outcome.unwrap_or(Poll::Ready(Ending::Exit(WaitStatus::Killed(Signal::ABRT))))
}
