//! Processes: what the threads of a running program share.

mod delivery;
mod rlimit;
pub(crate) mod role;
pub(crate) mod table;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use wentle_abi::process::Resource;
use wentle_abi::{Credentials, Errno, Signal, SignalSet};
use wentle_vfs::Node;

use rlimit::Rlimits;
use role::Role;

use crate::fd::FdTable;
use crate::futex::Futexes;
use crate::itimer::IntervalTimers;
use crate::job::Job;
use crate::kernel::Kernel;
use crate::limits::{Charge, Limit};
use crate::pipe::Pipe;
use crate::program::Invocation;
use crate::session::Session;
use crate::signal::Signals;
use crate::task::RunningThread;
use crate::thread::Thread;
use crate::tty::Tty;
use crate::wait::{ProcessWaker, SleepState};
use crate::{Pid, Result};

/// The kernel's side of a running program.
pub struct Process {
    pub(crate) pid: Pid,
    pub(crate) kernel: Arc<Kernel>,
    /// The group and the session change only under the process table's lock.
    pub(crate) group: AtomicI32,
    pub(crate) session: AtomicI32,
    /// The terminal that its job started on, or that its session took. It controls the process only while their
    /// sessions match.
    pub(crate) tty: Mutex<Option<Arc<Tty>>>,
    pub(crate) fds: Mutex<FdTable>,
    pub(crate) cwd: Mutex<Node>,
    pub(crate) credentials: Mutex<Credentials>,
    pub(crate) umask: AtomicU32,
    pub(crate) signals: Signals,
    pub(crate) waker: Arc<ProcessWaker>,
    pub(crate) threads: Mutex<Threads>,
    pub(crate) futexes: Futexes,
    /// Once it has used one.
    pub(crate) timers: Mutex<Option<Box<IntervalTimers>>>,
    pub(crate) job: Mutex<Arc<Job>>,
    pub(crate) role: Mutex<Role>,
    /// Set for a session's shell alone; its children do not inherit it.
    pub(crate) channel: Option<Arc<Session>>,
    pub(crate) invocation: Mutex<Arc<Invocation>>,
    pub(crate) rlimits: Mutex<Rlimits>,
    cpu_nanos: AtomicU64,
    children_cpu_nanos: AtomicU64,
    program_bytes: AtomicU64,
    /// The most memory that any of its programs has had, or those of a child that it has waited for.
    pub(crate) peak_bytes: AtomicU64,
    started: SystemTime,
    /// Until it ends. What is left of a zombie is small, and the limit on processes bounds it.
    charge: Mutex<Option<Charge>>,
}

#[derive(Default)]
pub(crate) struct Threads {
    /// Oldest first. They hold the process, so this is emptied when it ends.
    pub all: Vec<Arc<Thread>>,
    /// Those that its task has yet to take over.
    pub starting: Vec<RunningThread>,
}

impl Process {
    /// A copy of `parent`, or else the leader of a new session, as root in `/` with no descriptors.
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        parent: Option<&Self>,
        job: Arc<Job>,
        channel: Option<Arc<Session>>,
        charge: Charge,
    ) -> Arc<Self> {
        let pid = kernel.table.lock().allocate_pid();
        Arc::new(Self {
            pid,
            kernel: kernel.clone(),
            group: parent.map_or(pid, |parent| parent.group()).into(),
            session: parent.map_or(pid, |parent| parent.session()).into(),
            tty: Mutex::new(parent.map_or_else(|| job.terminal(), |parent| parent.tty.lock().clone())),
            fds: Mutex::new(parent.map(|parent| parent.fds.lock().clone()).unwrap_or_default()),
            cwd: Mutex::new(parent.map_or_else(|| kernel.vfs().root(), |parent| parent.cwd.lock().clone())),
            credentials: Mutex::new(parent.map_or(Credentials::ROOT, Self::credentials)),
            umask: parent.map_or(0o022, |parent| parent.umask.load(Relaxed)).into(),
            signals: parent.map_or_else(Signals::default, |parent| parent.signals.inherit()),
            waker: Arc::default(),
            threads: Mutex::default(),
            futexes: Futexes::default(),
            timers: Mutex::default(),
            job: Mutex::new(job),
            role: Mutex::new(parent.map(|parent| parent.role.lock().clone()).unwrap_or_default()),
            channel,
            invocation: Mutex::new(parent.map(|parent| parent.invocation()).unwrap_or_default()),
            rlimits: Mutex::new(parent.map_or_else(|| Rlimits::new(&kernel.limits), |it| *it.rlimits.lock())),
            cpu_nanos: 0.into(),
            children_cpu_nanos: 0.into(),
            program_bytes: 0.into(),
            peak_bytes: 0.into(),
            started: SystemTime::now(),
            charge: Mutex::new(Some(charge)),
        })
    }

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

    /// The CPU time that has been counted for it.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    /// Whether it is likely to wait for a user most of the time: a session's shell, or a terminal's first process.
    pub fn is_long_lived(&self) -> bool {
        self.channel.is_some()
            || (self.session() == self.pid && self.tty.lock().as_ref().is_some_and(|tty| tty.reaches_host()))
    }

    /// A zombie counts as one.
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.lock().all.len().max(1)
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

    /// Raises a [charge](Self::charge) to `bytes`.
    pub fn grow_charge(&self, charge: &mut Charge, bytes: u64) -> Result<()> {
        if charge.grow_to(bytes) { Ok(()) } else { Err(self.out_of_memory()) }
    }

    /// Raises `charge`, which stands for the program's own memory, to `bytes`.
    pub fn grow_program(&self, charge: &mut Charge, bytes: u64) -> Result<()> {
        if bytes > self.memory_limit() {
            return Err(Errno::ENOMEM);
        }
        self.grow_charge(charge, bytes)?;
        self.program_bytes.store(bytes, Relaxed);
        self.peak_bytes.fetch_max(bytes, Relaxed);
        Ok(())
    }

    pub(crate) fn soft_limit(&self, resource: Resource) -> u64 {
        self.rlimits.lock().soft(resource)
    }

    /// The process's own limit on memory, if it is lower than the sandbox's, whose refusals are reported.
    fn memory_limit(&self) -> u64 {
        Some(self.soft_limit(Resource::Memory))
            .filter(|own| *own < self.kernel.limits.memory)
            .unwrap_or(u64::MAX)
    }

    pub(crate) fn out_of_memory(&self) -> Errno {
        self.job().record_limit(Limit::Memory);
        Errno::ENOMEM
    }

    /// Records, after a call failed with `ENOSPC`, whether the sandbox's disk limit was the cause.
    pub fn record_no_space(&self) {
        let refusals = self.kernel.vfs().disk_limit_hit();
        if self.kernel.disk_refusals.swap(refusals, Relaxed) != refusals {
            self.job().record_limit(Limit::Disk);
        }
    }

    /// Its controlling terminal.
    pub(crate) fn terminal(&self) -> Option<Arc<Tty>> {
        let tty = self.tty.lock().clone();
        tty.filter(|tty| tty.controls(self.session()))
    }

    /// The input of the filter that it is part of.
    pub(crate) fn filter_input(&self) -> Option<Arc<Pipe>> {
        self.role.lock().filter_input().cloned()
    }

    /// Has all its threads try their calls again.
    pub(crate) fn wake(&self) {
        self.threads.lock().all.iter().for_each(|thread| thread.wake());
    }

    /// Sends it a signal from the kernel. This takes the process table's lock.
    pub(crate) fn raise(&self, signal: Signal) {
        self.kernel.table.lock().deliver(self, signal.into());
    }

    /// Forgets a cancellation, and a SIGINT that was caught.
    pub(crate) fn discard_interrupts(&self) {
        self.signals.take_cancellation();
        self.discard_pending(SignalSet::EMPTY.with(Signal::INT));
    }

    /// Forgets `signals`, whichever thread they wait for.
    pub(crate) fn discard_pending(&self, signals: SignalSet) {
        self.signals.blocked.take_all(signals);
        for thread in &self.threads.lock().all {
            thread.signals.pending.take_all(signals);
        }
    }

    pub(crate) fn sleep_state(&self) -> SleepState {
        self.waker.state()
    }

    pub(crate) fn is_exiting(&self) -> bool {
        self.waker.is_exiting()
    }

    /// Whether a signal has ended or stopped it. Its program must then yield before it does anything more.
    #[inline]
    pub fn must_yield(&self) -> bool {
        self.signals.is_killed_or_stopped()
    }

    /// Sends SIGKILL. Unlike other signals, that takes no lock but the scheduler's.
    pub(crate) fn kill_now(&self) {
        self.signals.set_fatal(Signal::KILL);
        self.waker.wake();
    }

    /// Counts time against its own limit and its job's.
    pub(crate) fn add_cpu_time(&self, used: Duration) {
        self.cpu_nanos.fetch_add(used.as_nanos() as u64, Relaxed);
        self.job().add_cpu_time(used);
        let signal = self.rlimits.lock().check_cpu(self.cpu_time().as_secs());
        if let Some(signal) = signal {
            self.raise(signal);
        }
    }

    /// Closes its descriptors and gives back its memory. Of its invocation, `ps` needs only the command's name.
    pub(crate) fn release(&self) {
        let fds = std::mem::take(&mut *self.fds.lock());
        drop(fds);
        *self.threads.lock() = Threads::default();
        self.program_bytes.store(0, Relaxed);
        let name_only = Invocation { command: self.invocation().command.clone(), ..Invocation::default() };
        *self.invocation.lock() = Arc::new(name_only);
        *self.charge.lock() = None;
    }
}
