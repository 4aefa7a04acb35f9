//! Control blocks: what the rest of the kernel sees of a process and of a thread.
//!
//! The process table and the jobs hold these. A block leads back to neither, so nothing here owns itself, and a zombie
//! is a [`Pcb`] alone.

mod rlimit;
pub(crate) mod role;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};
use std::task::Wake;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use wentle_abi::fs::OpenFlags;
use wentle_abi::process::Resource;
use wentle_abi::{Credentials, Signal, SignalSet};
use wentle_vfs::{Node, Vfs};

use rlimit::Rlimits;
use role::Role;

use crate::fd::FdTable;
use crate::file::OpenFile;
use crate::limits::Limits;
use crate::pipe::Pipe;
use crate::program::Invocation;
use crate::signal::{Signals, ThreadSignals};
use crate::tty::Tty;
use crate::wait::{ProcessWaker, SleepState, ThreadWaker};
use crate::{Fd, Pid, Result};

/// A process control block.
pub struct Pcb {
    pub(crate) pid: Pid,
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
    /// Oldest first.
    pub(crate) threads: Mutex<Vec<Arc<Tcb>>>,
    pub(crate) role: Mutex<Role>,
    pub(crate) invocation: Mutex<Arc<Invocation>>,
    pub(crate) rlimits: Mutex<Rlimits>,
    pub(crate) cpu_nanos: AtomicU64,
    pub(crate) children_cpu_nanos: AtomicU64,
    pub(crate) program_bytes: AtomicU64,
    /// The most memory that any of its programs has had, or those of a child that it has waited for.
    pub(crate) peak_bytes: AtomicU64,
    pub(crate) started: SystemTime,
}

/// A thread control block.
pub(crate) struct Tcb {
    /// Becomes the pid when the thread calls `exec`.
    pub id: AtomicI32,
    pub waker: Arc<ThreadWaker>,
    pub signals: ThreadSignals,
}

impl Tcb {
    pub fn id(&self) -> Pid {
        self.id.load(Relaxed)
    }

    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }
}

impl Pcb {
    /// The leader of a new session, as root in `cwd` with no descriptors.
    pub(crate) fn leader(pid: Pid, tty: Option<Arc<Tty>>, cwd: Node, limits: &Limits) -> Self {
        Self {
            pid,
            group: pid.into(),
            session: pid.into(),
            tty: tty.into(),
            fds: Mutex::default(),
            cwd: cwd.into(),
            credentials: Credentials::ROOT.into(),
            umask: 0o022.into(),
            signals: Signals::default(),
            waker: Arc::default(),
            threads: Mutex::default(),
            role: Mutex::default(),
            invocation: Mutex::default(),
            rlimits: Rlimits::new(limits).into(),
            cpu_nanos: 0.into(),
            children_cpu_nanos: 0.into(),
            program_bytes: 0.into(),
            peak_bytes: 0.into(),
            started: SystemTime::now(),
        }
    }

    /// A copy, with no threads and nothing used.
    pub(crate) fn child(&self, pid: Pid) -> Self {
        Self {
            pid,
            group: self.group().into(),
            session: self.session().into(),
            tty: copy(&self.tty),
            fds: copy(&self.fds),
            cwd: copy(&self.cwd),
            credentials: copy(&self.credentials),
            umask: self.umask.load(Relaxed).into(),
            signals: self.signals.inherit(),
            waker: Arc::default(),
            threads: Mutex::default(),
            role: copy(&self.role),
            invocation: copy(&self.invocation),
            rlimits: copy(&self.rlimits),
            cpu_nanos: 0.into(),
            children_cpu_nanos: 0.into(),
            program_bytes: 0.into(),
            peak_bytes: 0.into(),
            started: SystemTime::now(),
        }
    }

    /// Its id.
    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub(crate) fn group(&self) -> Pid {
        self.group.load(Relaxed)
    }

    pub(crate) fn session(&self) -> Pid {
        self.session.load(Relaxed)
    }

    /// Whom it acts as.
    pub fn credentials(&self) -> Credentials {
        *self.credentials.lock()
    }

    /// How its current program was called.
    pub fn invocation(&self) -> Arc<Invocation> {
        self.invocation.lock().clone()
    }

    /// The CPU time that has been counted for it.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    /// The open file behind a descriptor.
    pub fn file(&self, fd: Fd) -> Result<Arc<OpenFile>> {
        Ok(self.fds.lock().slot(fd)?.file.clone())
    }

    /// The flags of a descriptor and of its open file.
    pub fn fd_flags(&self, fd: Fd) -> Result<OpenFlags> {
        let fds = self.fds.lock();
        let slot = fds.slot(fd)?;
        Ok(slot.file.flags() | if slot.cloexec { OpenFlags::CLOEXEC } else { OpenFlags::empty() })
    }

    pub(crate) fn cwd_path(&self, vfs: &Vfs) -> Result<Vec<u8>> {
        let cwd = self.cwd.lock().clone();
        vfs.as_user(self.credentials()).path_of(&cwd)
    }

    /// A zombie counts as one.
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.lock().len().max(1)
    }

    pub(crate) fn soft_limit(&self, resource: Resource) -> u64 {
        self.rlimits.lock().soft(resource)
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
        self.threads.lock().iter().for_each(|thread| thread.wake());
    }

    /// Forgets a cancellation, and a SIGINT that was caught.
    pub(crate) fn discard_interrupts(&self) {
        self.signals.take_cancellation();
        self.discard_pending(SignalSet::EMPTY.with(Signal::INT));
    }

    /// Forgets `signals`, whichever thread they wait for.
    pub(crate) fn discard_pending(&self, signals: SignalSet) {
        self.signals.blocked.take_all(signals);
        for thread in &*self.threads.lock() {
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
}

fn copy<T: Clone>(value: &Mutex<T>) -> Mutex<T> {
    value.lock().clone().into()
}
