//! The task that runs a process: it polls the program, obeys signals, counts CPU time and cleans up.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};

use wentle_abi::Signal;
use wentle_abi::process::WaitStatus;

use crate::job::Reading;
use crate::scheduler::cpu_clock;
use crate::wait::Sleep;
use crate::{Ending, Process, Run};

pub(super) async fn live(process: Arc<Process>, mut run: Run) {
    let waker = Waker::from(process.alarm.clone());
    let mut reading = None;
    let status = poll_fn(|_| step(&process, &mut run, &waker, &mut reading)).await;
    process.alarm.retire();
    // Memory first, then descriptors, then the status: whoever sees one finds the earlier ones done.
    _ = catch_unwind(AssertUnwindSafe(|| drop(run)));
    let fds = std::mem::take(&mut *process.fds.lock());
    drop(fds);
    process.program_bytes.store(0, Relaxed);
    process.forget_arguments();
    *process.charge.lock() = None;
    tracing::info!(
        target: "wentle::audit",
        sandbox = process.kernel.id, pid = process.pid, ?status, cpu = ?process.cpu_time(), "exit",
    );
    process.kernel.table.lock().bury(&process, status);
    if let Some(session) = &process.channel {
        session.end(status);
    }
    process.job().leave(&process, status);
    process.forget_role();
}

fn step(process: &Process, run: &mut Run, waker: &Waker, reading: &mut Option<Reading>) -> Poll<WaitStatus> {
    *reading = None;
    loop {
        let risen = process.alarm.rise();
        if let Some(signal) = process.signals.fatal() {
            return Poll::Ready(WaitStatus::Killed(signal));
        }
        let sleep = if process.signals.stop().is_some() {
            process.kernel.table.lock().report_stop(process);
            Sleep::Asleep
        } else {
            match poll_program(process, run, waker) {
                Poll::Ready(Ending::Exit(status)) => return Poll::Ready(status),
                Poll::Ready(Ending::Exec(next)) => {
                    *run = next;
                    continue;
                }
                Poll::Pending => Sleep::from_bits(process.next_sleep.load(Relaxed).into()),
            }
        };
        if sleep != Sleep::Awake {
            let job = process.job();
            *reading = (sleep == Sleep::OnInput).then(|| job.begin_reading());
            if process.alarm.fall_asleep(risen, sleep) {
                job.member_slept(process.signals.stop().is_some());
            }
        }
        return Poll::Pending;
    }
}

fn poll_program(process: &Process, run: &mut Run, waker: &Waker) -> Poll<Ending> {
    process.next_sleep.store(Sleep::Awake as u8, Relaxed);
    let poll = AssertUnwindSafe(|| run.as_mut().poll(&mut Context::from_waker(waker)));
    let (outcome, used) = cpu_clock::measure(|| catch_unwind(poll));
    process.cpu_nanos.fetch_add(used.as_nanos() as u64, Relaxed);
    process.job().spend(used);
    process.enforce_cpu_limit();
    outcome.unwrap_or(Poll::Ready(Ending::Exit(WaitStatus::Killed(Signal::ABRT))))
}
