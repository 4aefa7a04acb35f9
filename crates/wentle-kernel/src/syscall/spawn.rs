//! Making processes. `fork` and `spawn` differ only in what the new one runs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use wentle_abi::fs::{AT_FDCWD, AtFlags, OpenFlags};
use wentle_abi::process::Resource;
use wentle_abi::{Disposition, Errno, Signal, SignalSet};

use crate::fd::FdTable;
use crate::file::pipe::PipeFile;
use crate::job::Job;
use crate::kernel::Kernel;
use crate::limits::{Charge, Limit};
use crate::pcb::role::Role;
use crate::process::Process;
use crate::program::Run;
use crate::table::INIT;
use crate::task::{RunningThread, run_process};
use crate::thread::{Host, Thread};
use crate::tty::Tty;
use crate::{Fd, Pid, Result};

/// What a process costs the host beyond its program's memory and its descriptors, roughly and generously.
const PROCESS_BYTES: u64 = 32 << 10;

/// A step in setting up a child. [`wentle_abi::process::Action`] describes each.
#[derive(Debug)]
#[allow(missing_docs, reason = "the ABI documents them")]
pub enum Action {
    Dup2(Fd, Fd),
    Close(Fd),
    Chdir(Vec<u8>),
    SetGroup(Pid),
    Foreground(Fd),
    Signal(Signal, Disposition),
    NewSession,
    Detach,
    Filter(Fd),
    CloseRange(RangeInclusive<u32>),
    Umask(u32),
    SignalMask(SignalSet),
    Credentials(u32, u32),
}

/// A process that nobody can see yet. Dropping it undoes everything.
pub struct NewProcess {
    thread: Arc<Thread>,
    parent: Option<Arc<Process>>,
    /// Its share of the count of processes.
    count: Charge,
    /// A terminal to be given to its group.
    foreground: Option<Arc<Tty>>,
}

impl NewProcess {
    /// A child of the process of `creator`, or else the leader of a new session, if the limits allow one.
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        creator: Option<&Thread>,
        job: Arc<Job>,
        host: Host,
    ) -> Result<Self> {
        let parent = creator.map(Thread::process);
        let refuse = |limit, errno| {
            job.record_limit(limit);
            errno
        };
        if parent.is_some_and(|parent| kernel.processes.used() >= parent.soft_limit(Resource::Processes)) {
            return Err(refuse(Limit::Processes, Errno::EAGAIN));
        }
        let count = kernel.processes.charge(1).ok_or_else(|| refuse(Limit::Processes, Errno::EAGAIN))?;
        let bytes = PROCESS_BYTES + FdTable::BYTES_PER_SLOT * u64::from(kernel.limits.descriptors);
        let charge = kernel.memory.charge(bytes).ok_or_else(|| refuse(Limit::Memory, Errno::ENOMEM))?;
        let process = Process::new(kernel, parent.map(Arc::as_ref), job, charge);
        let pid = process.pid;
        let thread = Thread::new(process, pid, creator, host);
        Ok(Self { thread, parent: parent.cloned(), count, foreground: None })
    }

    /// Its thread, on which its program is loaded.
    pub fn thread(&self) -> &Arc<Thread> {
        &self.thread
    }

    /// Takes one step in setting it up.
    pub fn apply(&mut self, action: Action) -> Result<()> {
        let process = self.thread.process();
        match action {
            Action::Dup2(fd, target) => process.dup2(fd, target, OpenFlags::empty())?,
            Action::Close(fd) => _ = process.close(fd),
            Action::Chdir(path) => process.chdir(AT_FDCWD, &path, AtFlags::empty())?,
            Action::SetGroup(group) => process.kernel.table.lock().set_group(process, group)?,
            Action::Foreground(fd) => self.foreground = Some(process.controlling_tty_of(fd)?),
            Action::Signal(signal, disposition) => _ = process.set_disposition(signal, disposition)?,
            Action::NewSession => _ = process.setsid()?,
            Action::Detach => *process.role.lock() = Role::Detached,
            Action::Filter(fd) => {
                let input = process.file(fd)?.downcast::<PipeFile>().ok_or(Errno::EINVAL)?.pipe.clone();
                let mut role = process.role.lock();
                // The filters of a detached process stay detached.
                if !role.is_detached() {
                    *role = Role::Filter(input);
                }
            }
            Action::CloseRange(range) => {
                let open = process.fds.lock().open_fds();
                for fd in open.into_iter().filter(|fd| range.contains(&(*fd as u32))) {
                    process.close(fd)?;
                }
            }
            Action::Umask(mask) => _ = process.set_umask(mask),
            Action::SignalMask(mask) => self.thread.tcb.signals.set_mask(mask),
            Action::Credentials(uid, gid) => process.set_credentials(uid, gid)?,
        }
        Ok(())
    }

    /// Makes the process visible and lets it run.
    pub fn start(self, run: Run) -> Result<Pid> {
        let Self { thread, parent, count, foreground } = self;
        let process = thread.process();
        let kernel = &process.kernel;
        let mut table = kernel.table.lock();
        // Whatever killed the parent, or the sandbox, did not see this child.
        if table.is_closed() || parent.as_ref().is_some_and(|parent| parent.signals.fatal().is_some()) {
            return Err(Errno::EINTR);
        }
        let (runnable, task) = kernel.share.task(run_process(RunningThread::new(thread.clone(), run, None)));
        task.detach();
        process.waker.set_task(runnable.waker());
        process.threads.lock().push(thread.tcb.clone());
        table.insert(process.pcb.clone(), parent.map_or(INIT, |parent| parent.pid), count);
        process.job().join(&process.pcb);
        if let Some(tty) = foreground {
            tty.set_foreground(process.group());
        }
        drop(table);
        runnable.schedule();
        Ok(process.pid)
    }
}

impl Thread {
    /// A child that has a copy of everything but its process's program, timers and other threads.
    pub fn new_child(&self) -> Result<NewProcess> {
        let process = self.process();
        let host = Host { programs: self.host.programs.clone(), channel: None };
        NewProcess::new(&process.kernel, Some(self), process.job(), host)
    }
}

impl Process {
    /// Whether it has more children than a pipeline needs. Such a parent should let them run before it makes
    /// more, or a loop of short background jobs would reach the process limit before the first had started.
    pub fn has_many_children(&self) -> bool {
        self.kernel.table.lock().child_count(self.pid) > 8
    }
}
