//! Processes: what the threads of a running program share.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use wentle_abi::process::Resource;
use wentle_abi::{Errno, Signal};

use crate::Result;
use crate::futex::Futexes;
use crate::itimer::IntervalTimers;
use crate::job::Job;
use crate::kernel::Kernel;
use crate::limits::{Charge, Limit};
use crate::pcb::Pcb;
use crate::program::Invocation;

/// A running process: its [control block](Pcb), and what only its own calls need.
pub struct Process {
    pub(crate) pcb: Arc<Pcb>,
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) job: Mutex<Arc<Job>>,
    pub(crate) futexes: Futexes,
    /// Once it has used one.
    pub(crate) timers: Mutex<Option<Box<IntervalTimers>>>,
    /// Until it ends. What is left of a zombie is small, and the limit on processes bounds it.
    charge: Mutex<Option<Charge>>,
}

impl Deref for Process {
    type Target = Pcb;

    #[inline]
    fn deref(&self) -> &Pcb {
        &self.pcb
    }
}

impl Process {
    /// A copy of `parent`, or else the leader of a new session.
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        parent: Option<&Self>,
        job: Arc<Job>,
        charge: Charge,
    ) -> Arc<Self> {
        let pid = kernel.table.lock().allocate_pid();
        let pcb = match parent {
            Some(parent) => parent.child(pid),
            None => Pcb::leader(pid, job.terminal(), kernel.vfs().root(), &kernel.limits),
        };
        Arc::new(Self {
            pcb: pcb.into(),
            kernel: kernel.clone(),
            job: job.into(),
            futexes: Futexes::default(),
            timers: Mutex::default(),
            charge: Some(charge).into(),
        })
    }

    /// Its sandbox.
    pub fn kernel(&self) -> &Arc<Kernel> {
        &self.kernel
    }

    /// The job that it belongs to.
    pub fn job(&self) -> Arc<Job> {
        self.job.lock().clone()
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

    /// Sends it a signal from the kernel. This takes the process table's lock.
    pub(crate) fn raise(&self, signal: Signal) {
        self.kernel.table.lock().deliver(self, signal.into());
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
        self.threads.lock().clear();
        self.program_bytes.store(0, Relaxed);
        let name_only = Invocation { command: self.invocation().command.clone(), ..Invocation::default() };
        *self.invocation.lock() = Arc::new(name_only);
        *self.charge.lock() = None;
    }
}
