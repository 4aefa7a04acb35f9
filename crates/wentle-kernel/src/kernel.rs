//! One sandbox, as the host sees it.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::time::SystemTime;

use async_task::Task;
use parking_lot::Mutex;
use wentle_abi::fs::OpenFlags;
use wentle_abi::tty::WindowSize;
use wentle_abi::{Credentials, Errno, Signal};
use wentle_vfs::Vfs;

use crate::devpts::DevPts;
use crate::file::endpoint::Endpoint;
use crate::limits::{Budget, Charge, Limits, THREADS_PER_PROCESS};
use crate::lock::Locks;
use crate::pcb::Pcb;
use crate::pipe::{Pipe, PipeReader, PipeWriter};
use crate::scheduler::{Scheduler, Share};
use crate::signal::Sent;
use crate::socket::{self, Egress, Listener, Stream};
use crate::table::Table;
use crate::temporary::Temporaries;
use crate::tty::{Master, ProcessGroups};
use crate::wait::Waiter;
use crate::{Pid, Result};

/// A sandbox: files, processes and the limits that they share.
///
/// Processes keep their kernel alive, so its owner must [shut it down](Self::shut_down).
pub struct Kernel {
    /// Tells sandboxes apart in the audit log.
    pub(crate) id: u64,
    pub(crate) started: SystemTime,
    vfs: Arc<Vfs>,
    pub(crate) limits: Limits,
    pub(crate) memory: Arc<Budget>,
    pub(crate) processes: Arc<Budget>,
    /// Those beyond each process's first.
    pub(crate) threads: Arc<Budget>,
    /// How many of the file system's refusals have been attributed to a job.
    pub(crate) disk_refusals: AtomicU64,
    pub(crate) table: Mutex<Table>,
    pub(crate) share: Share,
    pub(crate) temporaries: Arc<Temporaries>,
    pub(crate) locks: Arc<Locks>,
    /// The pipes behind the FIFOs that are open, by device and inode.
    fifos: Mutex<HashMap<(u64, u64), Weak<Pipe>>>,
    pub(crate) sockets: OnceLock<Arc<Mutex<socket::Table>>>,
    pub(crate) egress: OnceLock<Arc<dyn Egress>>,
    pub(crate) privileged_command: OnceLock<Vec<u8>>,
    pipes_made: AtomicU64,
    pub(crate) terminals: Arc<DevPts>,
}

impl Kernel {
    pub(crate) fn assemble(scheduler: &Scheduler, mut vfs: Vfs, limits: Limits) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let terminals = Arc::new(DevPts::default());
        vfs.synthesize(b"/dev/pts", terminals.clone());
        let (vfs, memory) = (Arc::new(vfs), Budget::new(limits.memory));
        Self {
            id: LAST_ID.fetch_add(1, Relaxed) + 1,
            started: SystemTime::now(),
            temporaries: Temporaries::new(vfs.clone()),
            locks: Locks::new(vfs.clone(), memory.clone()),
            vfs,
            limits,
            memory,
            processes: Budget::new(limits.processes.into()),
            threads: Budget::new(THREADS_PER_PROCESS * u64::from(limits.processes)),
            disk_refusals: 0.into(),
            table: Mutex::default(),
            share: scheduler.share(),
            fifos: Mutex::default(),
            sockets: OnceLock::new(),
            egress: OnceLock::new(),
            privileged_command: OnceLock::new(),
            pipes_made: 0.into(),
            terminals,
        }
    }

    /// Its number in the audit log.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its files.
    pub fn vfs(&self) -> &Vfs {
        &self.vfs
    }

    /// The threads that it runs on.
    pub fn scheduler(&self) -> &Scheduler {
        &self.share.scheduler
    }

    /// How many processes it has.
    pub fn process_count(&self) -> usize {
        self.processes.used() as usize
    }

    /// One of its processes, which may have ended and not yet been waited for.
    pub fn process(&self, pid: Pid) -> Option<Arc<Pcb>> {
        self.table.lock().get(pid).ok().cloned()
    }

    /// The bytes of memory charged to it.
    pub fn memory_used(&self) -> u64 {
        self.memory.used()
    }

    /// How long the scheduler's threads have worked for it.
    pub fn cpu_used(&self) -> std::time::Duration {
        self.share.worked()
    }

    /// Runs work of the host's on this sandbox's share of the threads, where it may block.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Task<T> {
        let (runnable, task) = self.share.task(work);
        runnable.schedule();
        task
    }

    /// A pipe from the host to a job.
    pub fn input_pipe(&self) -> (PipeWriter, Endpoint) {
        let pipe = Pipe::new(self.next_inode(), true, None);
        (pipe.writer(), Endpoint::pipe(&pipe, OpenFlags::READ))
    }

    /// A pipe from a job to the host.
    pub fn output_pipe(&self) -> (PipeReader, Endpoint) {
        let pipe = Pipe::new(self.next_inode(), true, None);
        (pipe.reader(), Endpoint::pipe(&pipe, OpenFlags::WRITE))
    }

    /// A new pseudo-terminal.
    pub fn terminal(self: &Arc<Self>, size: WindowSize, owner: Credentials) -> Master {
        self.new_terminal(size, owner, None)
    }

    /// With a charge, it is a program's own. Without one it is the host's.
    pub(crate) fn new_terminal(
        self: &Arc<Self>,
        size: WindowSize,
        owner: Credentials,
        charge: Option<Charge>,
    ) -> Master {
        self.terminals.add(|number| Master::new(Arc::<Self>::downgrade(self), number, size, owner, charge))
    }

    /// The TCP sockets that accept connections, by port. `waiter` is woken when there may be another.
    pub fn listeners(&self, waiter: Option<Waiter>) -> Vec<Listener> {
        if waiter.is_none() && self.sockets.get().is_none() {
            return Vec::new();
        }
        self.sockets().lock().listeners(waiter)
    }

    /// Connects to a listener. Without `ip`, any that has the port will do.
    ///
    /// If its backlog is full, reads and writes wait until there is room.
    pub fn connect(&self, ip: Option<IpAddr>, port: u16) -> Result<Stream> {
        Stream::connect(self.sockets.get().ok_or(Errno::ECONNREFUSED)?, ip, port)
    }

    /// Gives its sockets a way out. Only the first call counts.
    pub fn set_egress(&self, egress: Arc<dyn Egress>) {
        self.egress.get_or_init(|| egress);
    }

    /// Its way out, if it has one.
    pub fn egress(&self) -> Option<&Arc<dyn Egress>> {
        self.egress.get()
    }

    /// Lets the program with this name change its credentials, whoever runs it. Only the first call counts.
    pub fn set_privileged_command(&self, command: &str) {
        self.privileged_command.get_or_init(|| command.into());
    }

    /// Kills every process, and starts no more.
    pub fn shut_down(&self) {
        self.table.lock().close();
        self.temporaries.shut_down();
    }

    pub(crate) fn signal_group(&self, group: Pid, signal: Option<Sent>) -> Result<()> {
        self.table.lock().deliver_where(signal, |process| process.group() == group)
    }

    pub(crate) fn signal_process(&self, pid: Pid, signal: Option<Sent>) -> Result<()> {
        let mut table = self.table.lock();
        let process = table.get(pid)?.clone();
        if let Some(signal) = signal {
            table.deliver(&process, signal);
        }
        Ok(())
    }

    pub(crate) fn sockets(&self) -> &Arc<Mutex<socket::Table>> {
        self.sockets.get_or_init(|| socket::Table::new(self.memory.clone()))
    }

    pub(crate) fn next_inode(&self) -> u64 {
        self.pipes_made.fetch_add(1, Relaxed) + 1
    }

    pub(crate) fn fifo(
        &self,
        key: (u64, u64),
        make: impl FnOnce() -> Result<Arc<Pipe>>,
    ) -> Result<Arc<Pipe>> {
        let mut fifos = self.fifos.lock();
        if let Some(pipe) = fifos.get(&key).and_then(Weak::upgrade) {
            return Ok(pipe);
        }
        fifos.retain(|_, pipe| pipe.strong_count() > 0);
        let pipe = make()?;
        fifos.insert(key, Arc::downgrade(&pipe));
        Ok(pipe)
    }
}

impl ProcessGroups for Kernel {
    fn signal(&self, group: Pid, signal: Signal) {
        _ = self.signal_group(group, Some(signal.into()));
    }

    fn is_orphaned(&self, group: Pid) -> bool {
        self.table.lock().is_orphaned(group)
    }
}
