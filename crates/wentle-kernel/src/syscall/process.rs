//! The calls that wait for processes, group them, describe them and limit them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::process::{ProcessInfo, Resource, Rlimit, WaitFlags, WaitStatus};

use crate::process::Process;
use crate::program::Invocation;
use crate::thread::Thread;
use crate::wait::Sleep;
use crate::{Pid, Result};

impl Thread {
    /// As `waitpid(2)`. `None` only with [`WaitFlags::NOHANG`].
    pub async fn wait(&self, pid: Pid, flags: WaitFlags) -> Result<Option<(Pid, WaitStatus)>> {
        let process = self.process();
        self.block(Sleep::Asleep, |waiter| {
            let mut table = process.kernel.table.lock();
            match table.take_status(process, pid, flags) {
                Ok(None) if !flags.contains(WaitFlags::NOHANG) => {
                    table.await_child(process.pid, waiter);
                    Poll::Pending
                }
                outcome => Poll::Ready(outcome),
            }
        })
        .await
    }
}

impl Process {
    /// As `setpgid(2)`.
    pub fn setpgid(&self, pid: Pid, group: Pid) -> Result<()> {
        let (pid, table) = (self.or_own(pid), self.kernel.table.lock());
        let process = table.get(pid)?;
        if pid != self.pid && table.parent_of(pid)? != self.pid {
            return Err(Errno::ESRCH);
        }
        if process.session() != self.session() {
            return Err(Errno::EPERM);
        }
        table.set_group(process, group)
    }

    /// As `setsid(2)`.
    pub fn setsid(&self) -> Result<Pid> {
        let table = self.kernel.table.lock();
        if table.has_group(self.pid, self.session()) {
            return Err(Errno::EPERM);
        }
        self.group.store(self.pid, Relaxed);
        self.session.store(self.pid, Relaxed);
        Ok(self.pid)
    }

    /// The lowest pid above `pid`.
    pub fn next_pid(&self, pid: Pid) -> Option<Pid> {
        self.kernel.table.lock().next_pid(pid)
    }

    /// How a process of this sandbox was called; 0 means this one.
    pub fn invocation_of(&self, pid: Pid) -> Result<Arc<Invocation>> {
        if pid == 0 { Ok(self.invocation()) } else { Ok(self.kernel.table.lock().get(pid)?.invocation()) }
    }

    /// Describes a process of this sandbox; 0 means this one.
    pub fn info(&self, pid: Pid) -> Result<ProcessInfo> {
        self.kernel.table.lock().info(self.or_own(pid))
    }

    /// Returns a limit, and then sets it if `new` is given.
    pub fn rlimit(&self, resource: Resource, new: Option<Rlimit>) -> Result<Rlimit> {
        self.rlimits.lock().exchange(resource, new)
    }

    fn or_own(&self, pid: Pid) -> Pid {
        if pid == 0 { self.pid } else { pid }
    }
}
