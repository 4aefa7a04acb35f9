//! Starting a sandbox, and a job in it.

use std::sync::Arc;
use std::time::Duration;

use wentle_abi::{Credentials, Errno};
use wentle_vfs::Vfs;

use crate::file::endpoint::Endpoint;
use crate::job::Job;
use crate::kernel::Kernel;
use crate::limits::{Limit, Limits};
use crate::procfs::ProcFs;
use crate::program::Run;
use crate::scheduler::Scheduler;
use crate::session::Session;
use crate::syscall::spawn::{Action, NewProcess};
use crate::thread::{Host, Programs, Thread};

/// What the host asks for when it starts a job.
pub struct Start {
    /// What to run.
    pub program: Executable,
    /// What its processes may run.
    pub programs: Arc<Programs>,
    /// The arguments, each ended by a NUL.
    pub args: Vec<u8>,
    /// The `NAME=value` entries, each ended by a NUL.
    pub env: Vec<u8>,
    /// Whom it acts as.
    pub credentials: Credentials,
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

/// Where a job's first program comes from.
pub enum Executable {
    /// The first of these files that can be run, as in a search of `PATH`.
    Paths(Vec<Vec<u8>>),
    /// The host's program of this name, whatever has become of its file.
    Command(Vec<u8>),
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
    pub fn new(scheduler: &Scheduler, mut vfs: Vfs, limits: Limits) -> Arc<Self> {
        Arc::new_cyclic(|kernel| {
            vfs.synthesize(b"/proc", Arc::new(ProcFs(kernel.clone())));
            Self::assemble(scheduler, vfs, limits)
        })
    }

    /// Starts a job in a Unix session of its own. It returns once the process exists.
    pub fn start(self: &Arc<Self>, start: Start) -> Result<Arc<Job>, StartError> {
        let Start { program, programs, args, env, credentials, cwd, stdio, timeout, cpu_limit, session } =
            start;
        let job = Job::new(self, &stdio, cpu_limit, false);
        let refusal = |errno| job.limit().map_or(StartError::Program(errno), StartError::Limit);
        let host = Host { programs, channel: session.clone() };
        let mut leader = NewProcess::new(self, None, job.clone(), host).map_err(refusal)?;
        leader.apply(Action::Credentials(credentials.uid, credentials.gid)).map_err(refusal)?;
        leader.apply(Action::Chdir(cwd)).map_err(StartError::Directory)?;
        let process = leader.thread().process().clone();
        let stdio = stdio.map(Endpoint::open);
        for (fd, file) in stdio.iter().enumerate() {
            process.fds.lock().set(fd, file.clone(), false);
        }

        let run = match program {
            Executable::Paths(paths) => exec_first(leader.thread(), &paths, &args, &env),
            Executable::Command(command) => leader.thread().exec_command(command, args, env),
        };
        let run = run.map_err(refusal)?;

        job.set_leader(process.pid());
        if let Some(tty) = job.terminal() {
            tty.attach(process.pid());
        }
        match &session {
            Some(session) => session.attach(&process, stdio),
            None => drop(stdio),
        }
        leader.start(run).or(Err(StartError::ShutDown))?;
        if let Some(timeout) = timeout {
            job.set_timeout(self, timeout);
        }
        Ok(job)
    }
}

fn exec_first(thread: &Arc<Thread>, paths: &[Vec<u8>], args: &[u8], env: &[u8]) -> Result<Run, Errno> {
    let mut failure = Errno::ENOENT;
    for path in paths {
        match thread.exec(path, args.into(), env.into()) {
            Err(Errno::ENOENT | Errno::ENOTDIR) => {}
            Err(Errno::EACCES) => failure = Errno::EACCES,
            outcome => return outcome,
        }
    }
    Err(failure)
}
