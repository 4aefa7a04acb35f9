//! The calls that start threads and let them wait for one another.

use std::sync::Arc;
use std::time::Duration;

use wentle_abi::Errno;
use wentle_abi::process::Resource;

use crate::limits::{Charge, Limit, THREADS_PER_PROCESS};
use crate::process::Process;
use crate::program::Run;
use crate::thread::Thread;
use crate::{Pid, Result};

/// A thread that nobody can see yet. Dropping it undoes everything.
pub struct NewThread {
    thread: Arc<Thread>,
    creator: Arc<Thread>,
    /// Its share of the count of threads.
    count: Charge,
}

impl NewThread {
    /// The thread, for its program to make calls on.
    pub fn thread(&self) -> &Arc<Thread> {
        &self.thread
    }

    /// Adds it to its process, and returns its id. It first runs once its creator has yielded or blocked.
    pub fn start(self, run: Run) -> Pid {
        let Self { thread, creator, count } = self;
        let id = thread.id();
        thread.process().threads.lock().push(thread.tcb.clone());
        creator.started.lock().push((thread, run, count));
        id
    }
}

impl Thread {
    /// Another thread in its process, if the limit allows one. The program charges for what the thread runs on.
    pub fn new_thread(self: &Arc<Self>) -> Result<NewThread> {
        let process = self.process();
        let (threads, allowed) = (&process.kernel.threads, process.soft_limit(Resource::Processes));
        let Some(count) = threads.charge(1).filter(|_| threads.used() <= THREADS_PER_PROCESS * allowed)
        else {
            process.job().record_limit(Limit::Processes);
            return Err(Errno::EAGAIN);
        };
        let id = process.kernel.table.lock().allocate_pid();
        let thread = Self::new(process.clone(), id, Some(self), self.host.clone());
        Ok(NewThread { thread, creator: self.clone(), count })
    }

    /// Sleeps until another thread [wakes](Process::futex_wake) it. The caller has checked the value at `address`, and
    /// has not awaited since.
    pub async fn futex_wait(&self, address: u32, timeout: Option<Duration>) -> Result<()> {
        let wait = self.process().futexes.enqueue(address, self.tcb.waker.clone().into());
        self.block_for(timeout, Errno::ETIMEDOUT, || wait.is_woken().then_some(())).await
    }
}

impl Process {
    /// Wakes up to `count` of the threads that wait on `address`, oldest first, and returns how many.
    pub fn futex_wake(&self, address: u32, count: usize) -> usize {
        self.futexes.wake(address, count)
    }
}
