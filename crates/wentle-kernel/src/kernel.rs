//! One sandbox, as the host sees it.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_task::Task;
use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_abi::tty::WindowSize;
use wentle_vfs::Vfs;

use crate::file::{Endpoint, Object};
use crate::limits::{Budget, Limit, Limits};
use crate::pipe::{Pipe, PipeReader, PipeWriter};
use crate::process::Table;
use crate::scheduler::Share;
use crate::temporary::Temporaries;
use crate::{Action, Embryo, Job, Master, Programs, Result, Scheduler, Session, TERMINAL_NAMES};

/// A sandbox: files, processes and the limits that they share.
///
/// Processes keep their kernel alive, so its owner must [shut it down](Self::shut_down).
pub struct Kernel {
    /// Tells sandboxes apart in the audit log.
    pub(crate) id: u64,
    vfs: Vfs,
    pub(crate) programs: Arc<Programs>,
    pub(crate) limits: Limits,
    pub(crate) memory: Arc<Budget>,
    pub(crate) processes: Arc<Budget>,
    /// How many of the file system's refusals have been put down to a job.
    pub(crate) disk_refusals: AtomicU64,
    pub(crate) table: Mutex<Table>,
    pub(crate) share: Share,
    pub(crate) temporaries: Mutex<Temporaries>,
    /// The pipes behind the FIFOs that are open, by device and inode.
    fifos: Mutex<HashMap<(u64, u64), Weak<Pipe>>>,
    pipes_made: AtomicU64,
    terminals_made: AtomicU32,
}

/// What the host asks for when it starts a job.
pub struct Start {
    /// The paths to try for the program, in order, as a search of `PATH` does.
    pub paths: Vec<Vec<u8>>,
    /// The arguments, each ended by a NUL.
    pub args: Vec<u8>,
    /// The `NAME=value` entries, each ended by a NUL.
    pub env: Vec<u8>,
    /// The working directory.
    pub cwd: Vec<u8>,
    /// Descriptors 0, 1 and 2. A terminal among them becomes the controlling terminal.
    pub stdio: [Endpoint; 3],
    /// The wall time after which the job is killed.
    pub timeout: Option<Duration>,
    /// The CPU time, over all of its processes, after which the job is killed.
    pub cpu_limit: Option<Duration>,
    /// Makes the process this session's shell.
    pub session: Option<Arc<Session>>,
}

/// Why a job did not start.
#[derive(Clone, Copy, Debug)]
pub enum StartError {
    /// The working directory cannot be entered.
    Directory(Errno),
    /// The program cannot be run.
    Program(Errno),
    /// A limit leaves no room for it.
    Limit(Limit),
    /// The sandbox was shut down.
    ShutDown,
}

impl Kernel {
    /// A sandbox with no processes.
    pub fn new(scheduler: &Scheduler, vfs: Vfs, programs: Arc<Programs>, limits: Limits) -> Arc<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: LAST_ID.fetch_add(1, Relaxed) + 1,
            vfs,
            programs,
            limits,
            memory: Budget::new(limits.memory),
            processes: Budget::new(limits.processes.into()),
            disk_refusals: 0.into(),
            table: Mutex::default(),
            share: scheduler.share(),
            temporaries: Mutex::default(),
            fifos: Mutex::default(),
            pipes_made: 0.into(),
            terminals_made: 0.into(),
        })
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

    /// The bytes of memory charged to it.
    pub fn memory_used(&self) -> u64 {
        self.memory.used()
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
        (pipe.writer(), Endpoint(Object::pipe(&pipe, OpenFlags::READ, None)))
    }

    /// A pipe from a job to the host.
    pub fn output_pipe(&self) -> (PipeReader, Endpoint) {
        let pipe = Pipe::new(self.next_inode(), true, None);
        (pipe.reader(), Endpoint(Object::pipe(&pipe, OpenFlags::WRITE, None)))
    }

    /// A new pseudo-terminal.
    pub fn terminal(self: &Arc<Self>, size: WindowSize) -> Master {
        Master::new(self, self.terminals_made.fetch_add(1, Relaxed) % TERMINAL_NAMES, size)
    }

    /// Starts a job in a Unix session of its own. It returns once the process exists.
    pub fn start(self: &Arc<Self>, start: Start) -> Result<Arc<Job>, StartError> {
        let Start { paths, args, env, cwd, stdio, timeout, cpu_limit, session } = start;
        let job = Job::new(self, &stdio, cpu_limit, false);
        let refusal = |errno| job.limit().map_or(StartError::Program(errno), StartError::Limit);
        let mut embryo = Embryo::new(self, None, job.clone(), session.clone()).map_err(refusal)?;
        embryo.apply(Action::Chdir(cwd)).map_err(StartError::Directory)?;
        let process = embryo.process().clone();
        let stdio = stdio.map(Endpoint::open);
        for (fd, file) in stdio.iter().enumerate() {
            process.fds.lock().set(fd, file.clone(), false);
        }

        let mut run = Err(Errno::ENOENT);
        for path in &paths {
            match process.exec(path, args.clone(), env.clone()) {
                Err(Errno::ENOENT | Errno::ENOTDIR) => {}
                Err(Errno::EACCES) => run = Err(Errno::EACCES),
                outcome => {
                    run = outcome;
                    break;
                }
            }
        }
        let run = run.map_err(refusal)?;

        job.set_leader(process.pid());
        if let Some(tty) = job.terminal() {
            tty.attach(process.pid());
        }
        match &session {
            Some(session) => session.attach(&process, stdio),
            None => drop(stdio),
        }
        if embryo.launch(run).is_err() {
            // The session and its shell hold each other.
            session.inspect(|session| session.end(wentle_abi::process::WaitStatus::Exited(0)));
            return Err(StartError::ShutDown);
        }
        if let Some(timeout) = timeout {
            job.set_timeout(self, timeout);
        }
        Ok(job)
    }

    /// Kills every process, and starts no more.
    pub fn shut_down(&self) {
        self.table.lock().close();
        self.remove_temporaries();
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
