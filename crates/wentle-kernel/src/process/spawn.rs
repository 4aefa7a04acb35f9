//! Making processes. `fork` and `spawn` differ only in what the new one runs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use parking_lot::Mutex;
use wentle_abi::fs::{AT_FDCWD, AtFlags, OpenFlags};
use wentle_abi::{Disposition, Errno, Signal};

use super::rlimit::Rlimits;
use super::{INIT, life};
use crate::fd::FdTable;
use crate::limits::{Charge, Limit};
use crate::signal::Signals;
use crate::tty::Tty;
use crate::{Fd, Job, Kernel, Pid, Process, Result, Run, Session};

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
    Background,
    Substitution(Fd),
}

/// A process that nobody can see yet. Dropping it undoes everything.
pub struct Embryo {
    process: Arc<Process>,
    parent: Option<Arc<Process>>,
    /// Its place in the count of processes.
    place: Charge,
    /// A terminal to be given to its group.
    foreground: Option<Arc<Tty>>,
}

impl Embryo {
    /// A child of `parent`, or else the leader of a new session, in the root directory with no descriptors.
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        parent: Option<&Arc<Process>>,
        job: Arc<Job>,
        channel: Option<Arc<Session>>,
    ) -> Result<Self> {
        let refuse = |limit, errno| {
            job.note(limit);
            errno
        };
        if parent.is_some_and(|parent| kernel.processes.used() >= parent.process_limit()) {
            return Err(refuse(Limit::Processes, Errno::EAGAIN));
        }
        let place = kernel.processes.charge(1).ok_or_else(|| refuse(Limit::Processes, Errno::EAGAIN))?;
        let bytes = PROCESS_BYTES + FdTable::BYTES_PER_SLOT * u64::from(kernel.limits.descriptors);
        let charge = kernel.memory.charge(bytes).ok_or_else(|| refuse(Limit::Memory, Errno::ENOMEM))?;
        let pid = kernel.table.lock().allocate_pid();
        let process = Arc::new(Process {
            pid,
            kernel: kernel.clone(),
            group: parent.map_or(pid, |parent| parent.group()).into(),
            session: parent.map_or(pid, |parent| parent.session()).into(),
            tty: parent.map_or_else(|| job.terminal(), |parent| parent.tty.clone()),
            fds: Mutex::new(parent.map(|parent| parent.fds.lock().clone()).unwrap_or_default()),
            cwd: Mutex::new(parent.map_or_else(|| kernel.vfs().root(), |parent| parent.cwd.lock().clone())),
            umask: parent.map_or(0o022, |parent| parent.umask.load(Relaxed)).into(),
            signals: parent.map_or_else(Signals::default, |parent| parent.signals.inherit()),
            alarm: Arc::default(),
            next_sleep: 0.into(),
            host_steps: 0.into(),
            job: Mutex::new(job),
            role: Mutex::new(parent.map(|parent| parent.role()).unwrap_or_default()),
            channel,
            invocation: Mutex::new(parent.map(|parent| parent.invocation()).unwrap_or_default()),
            rlimits: Mutex::new(parent.map_or_else(|| Rlimits::new(&kernel.limits), |it| *it.rlimits.lock())),
            cpu_nanos: 0.into(),
            children_cpu_nanos: 0.into(),
            program_bytes: 0.into(),
            started: SystemTime::now(),
            charge: Mutex::new(Some(charge)),
        });
        Ok(Self { process, parent: parent.cloned(), place, foreground: None })
    }

    /// The process that it will be.
    pub fn process(&self) -> &Arc<Process> {
        &self.process
    }

    /// Takes one step in setting it up.
    pub fn apply(&mut self, action: Action) -> Result<()> {
        let process = &self.process;
        match action {
            Action::Dup2(fd, target) => process.dup2(fd, target, OpenFlags::empty())?,
            Action::Close(fd) => _ = process.close(fd),
            Action::Chdir(path) => process.chdir(AT_FDCWD, &path, AtFlags::empty())?,
            Action::SetGroup(group) => process.kernel.table.lock().set_group(process, group)?,
            Action::Foreground(fd) => self.foreground = Some(process.controlling_tty_of(fd)?),
            Action::Signal(signal, disposition) => _ = process.set_disposition(signal, disposition)?,
            Action::NewSession => _ = process.setsid()?,
            Action::Background => process.become_background(),
            Action::Substitution(fd) => process.become_substitution(fd)?,
        }
        Ok(())
    }

    /// Makes the process visible and lets it run.
    pub fn launch(self, run: Run) -> Result<Pid> {
        let Self { process, parent, place, foreground } = self;
        let kernel = &process.kernel;
        let mut table = kernel.table.lock();
        // Whatever killed the parent, or the sandbox, did not see this child.
        if table.is_closed() || parent.as_ref().is_some_and(|parent| parent.signals.fatal().is_some()) {
            return Err(Errno::EINTR);
        }
        let (runnable, task) = kernel.share.task(life::live(process.clone(), run));
        task.detach();
        process.alarm.connect(runnable.waker());
        table.insert(process.clone(), parent.map_or(INIT, |parent| parent.pid), place);
        process.job().join(&process);
        if let Some(tty) = foreground {
            tty.set_foreground(process.group());
        }
        drop(table);
        runnable.schedule();
        Ok(process.pid)
    }
}

impl Process {
    /// A child that has a copy of everything but this process's program.
    pub fn embryo(self: &Arc<Self>) -> Result<Embryo> {
        Embryo::new(&self.kernel, Some(self), self.job(), None)
    }

    /// Whether it has more children than a pipeline needs. Such a parent should let them run before it makes
    /// more, or a loop of short background jobs would reach the process limit before the first had started.
    pub fn has_many_children(&self) -> bool {
        self.kernel.table.lock().child_count(self.pid) > 8
    }
}
