//! Processes.

mod exec;
mod life;
mod rlimit;
mod spawn;
mod table;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU32, AtomicU64};
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_vfs::Node;

pub use exec::{Ending, Invocation, Program, Programs, Run, executable};
use rlimit::Rlimits;
pub use spawn::{Action, Embryo};
pub(crate) use table::{INIT, Table};

use crate::fd::FdTable;
use crate::limits::{Charge, Limit};
use crate::role::Role;
use crate::signal::Signals;
use crate::tty::Tty;
use crate::wait::{Alarm, Sleep, Waiter};
use crate::{Job, Kernel, Result, Session};

/// The id of a process, a process group or a session.
pub type Pid = i32;

/// The kernel's side of a running program. Its methods are the system calls.
pub struct Process {
    pid: Pid,
    pub(crate) kernel: Arc<Kernel>,
    /// The group and the session change only under the process table's lock.
    group: AtomicI32,
    session: AtomicI32,
    /// The terminal that its job started on. It controls the process only while their sessions match.
    pub(crate) tty: Option<Arc<Tty>>,
    pub(crate) fds: Mutex<FdTable>,
    pub(crate) cwd: Mutex<Node>,
    pub(crate) umask: AtomicU32,
    pub(crate) signals: Signals,
    pub(crate) alarm: Arc<Alarm>,
    /// The [`Sleep`] that the program is about to enter.
    next_sleep: AtomicU8,
    /// Counts a host program's reads and writes, and wraps.
    pub(crate) host_steps: AtomicU8,
    pub(crate) job: Mutex<Arc<Job>>,
    pub(crate) role: Mutex<Role>,
    /// Set for a session's shell alone; its children do not inherit it.
    pub(crate) channel: Option<Arc<Session>>,
    invocation: Mutex<Arc<Invocation>>,
    rlimits: Mutex<Rlimits>,
    cpu_nanos: AtomicU64,
    children_cpu_nanos: AtomicU64,
    program_bytes: AtomicU64,
    started: SystemTime,
    /// Until it ends. What is left of a zombie is small, and the limit on processes bounds it.
    charge: Mutex<Option<Charge>>,
}

impl Process {
    /// Its id.
    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// Its sandbox.
    pub fn kernel(&self) -> &Arc<Kernel> {
        &self.kernel
    }

    /// The job that it belongs to.
    pub fn job(&self) -> Arc<Job> {
        self.job.lock().clone()
    }

    /// How its current program was called.
    pub fn invocation(&self) -> Arc<Invocation> {
        self.invocation.lock().clone()
    }

    /// The CPU time that it had used when it last yielded or slept.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    /// Whether it is likely to spend its life waiting for a user: a session's shell, or a terminal's first process.
    pub fn is_long_lived(&self) -> bool {
        self.channel.is_some() || (self.tty.is_some() && self.session() == self.pid)
    }

    pub(crate) fn group(&self) -> Pid {
        self.group.load(Relaxed)
    }

    pub(crate) fn session(&self) -> Pid {
        self.session.load(Relaxed)
    }

    /// Charges `bytes` that the host holds for this process to the sandbox's memory.
    pub fn charge(&self, bytes: u64) -> Result<Charge> {
        self.kernel.memory.charge(bytes).ok_or_else(|| self.out_of_memory())
    }

    /// Raises `charge`, which stands for the program's own memory, to `bytes`.
    pub fn grow_program(&self, charge: &mut Charge, bytes: u64) -> Result<()> {
        if bytes > self.memory_limit() {
            return Err(Errno::ENOMEM);
        }
        if !charge.grow_to(bytes) {
            return Err(self.out_of_memory());
        }
        self.program_bytes.store(bytes, Relaxed);
        Ok(())
    }

    fn out_of_memory(&self) -> Errno {
        self.job().note(Limit::Memory);
        Errno::ENOMEM
    }

    /// Records, after a call failed with `ENOSPC`, whether the sandbox's disk limit was the cause.
    pub fn note_no_space(&self) {
        let refusals = self.kernel.vfs().disk_limit_hit();
        if self.kernel.disk_refusals.swap(refusals, Relaxed) != refusals {
            self.job().note(Limit::Disk);
        }
    }

    /// The one interruptible wait: tries `operation` until it is ready or a signal is caught.
    ///
    /// An operation that returns `Pending` has registered the waiter under the lock of what it waits for, so no
    /// wake-up is lost. A fatal signal does not come through here: it drops the program's future.
    pub(crate) async fn block<T>(
        &self,
        sleep: Sleep,
        mut operation: impl FnMut(Waiter) -> Poll<Result<T>>,
    ) -> Result<T> {
        std::future::poll_fn(|cx| self.attempt(cx, sleep, &mut operation)).await
    }

    pub(crate) fn attempt<T>(
        &self,
        cx: &Context,
        sleep: Sleep,
        operation: impl FnOnce(Waiter) -> Poll<Result<T>>,
    ) -> Poll<Result<T>> {
        match operation(Waiter { waker: cx.waker(), process: Some(&self.alarm) }) {
            Poll::Pending if self.signals.take_interruption() => Poll::Ready(Err(Errno::EINTR)),
            Poll::Pending => {
                self.next_sleep.store(sleep as u8, Relaxed);
                Poll::Pending
            }
            ready => ready,
        }
    }
}
