//! How a command is doing, and how it ended.

use std::fmt;
use std::time::Duration;

use wentle_abi::process::WaitStatus;
use wentle_kernel::{self as kernel, Job};

/// A signal, numbered as on Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal(pub(crate) wentle_abi::Signal);

macro_rules! signals {
    ($($name:ident),*) => {
        $(#[doc = concat!("`SIG", stringify!($name), "`.")]
        pub const $name: Self = Self(wentle_abi::Signal::$name);)*
    };
}

impl Signal {
    signals!(HUP, INT, QUIT, ABRT, KILL, USR1, SEGV, USR2, PIPE, ALRM, TERM, CONT, STOP, TSTP, WINCH);

    /// The signal with this number.
    pub fn from_number(number: i32) -> Option<Self> {
        wentle_abi::Signal::new(number as u32).map(Self)
    }

    /// Its number.
    pub fn number(self) -> i32 {
        self.0.number() as i32
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// A limit that a command reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Its wall time ran out, and it was killed.
    Timeout,
    /// Its CPU time ran out, and it was killed.
    CpuTime,
    /// It wrote more than [`Command::max_output`](crate::Command::max_output), and was killed.
    Output,
    /// It was refused memory (`ENOMEM`).
    Memory,
    /// It was refused room for files (`ENOSPC`).
    Disk,
    /// It was refused a process (`EAGAIN`).
    Processes,
    /// It was refused a descriptor (`EMFILE`).
    Descriptors,
}

impl Limit {
    pub(crate) fn new(limit: kernel::Limit) -> Self {
        match limit {
            kernel::Limit::Timeout => Self::Timeout,
            kernel::Limit::CpuTime => Self::CpuTime,
            kernel::Limit::Output => Self::Output,
            kernel::Limit::Memory => Self::Memory,
            kernel::Limit::Disk => Self::Disk,
            kernel::Limit::Processes => Self::Processes,
            kernel::Limit::Descriptors => Self::Descriptors,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "time limit",
            Self::CpuTime => "CPU time limit",
            Self::Output => "output limit",
            Self::Memory => "memory limit",
            Self::Disk => "disk limit",
            Self::Processes => "process limit",
            Self::Descriptors => "descriptor limit",
        })
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExitStatus {
    status: WaitStatus,
    limit: Option<Limit>,
    duration: Duration,
    cpu_time: Duration,
    ended_session: bool,
}

impl ExitStatus {
    pub(crate) fn new(job: &Job, status: WaitStatus, ended_session: bool) -> Self {
        let limit = job.limit().map(Limit::new);
        // A command that was cut short has failed, even if its shell had exited or lives on.
        let status = if job.was_killed() { WaitStatus::Killed(Signal::KILL.0) } else { status };
        Self { status, limit, duration: job.duration(), cpu_time: job.cpu_time(), ended_session }
    }

    /// Whether it exited with 0.
    pub fn success(&self) -> bool {
        self.code() == Some(0)
    }

    /// Its exit code, unless a signal ended it.
    pub fn code(&self) -> Option<i32> {
        self.signal().is_none().then(|| self.status.shell_code().into())
    }

    /// The signal that ended it. A command that was killed, by the caller or by a limit, has [`Signal::KILL`].
    pub fn signal(&self) -> Option<Signal> {
        if let WaitStatus::Killed(signal) = self.status { Some(Signal(signal)) } else { None }
    }

    /// The status as a shell would give it: the exit code, 128 plus the signal, or 124 after a timeout.
    pub fn shell_code(&self) -> u8 {
        if self.limit == Some(Limit::Timeout) { 124 } else { self.status.shell_code() }
    }

    /// The limit that ended it, or else the first that refused it something. It may have succeeded all the same.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// How long it ran.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// The CPU time that all of its processes used.
    pub fn cpu_time(&self) -> Duration {
        self.cpu_time
    }

    /// Whether it was a [`Session`](crate::Session)'s command and the shell ended with it, by `exit` for instance.
    pub fn ended_session(&self) -> bool {
        self.ended_session
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.signal() {
            Some(signal) => write!(f, "killed by {signal}")?,
            None => write!(f, "exit status {}", self.status.shell_code())?,
        }
        self.limit.map_or(Ok(()), |limit| write!(f, ", having reached the {limit}"))
    }
}

/// What a command is doing. The kernel says so; nothing is guessed from output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It is computing or sleeping.
    Running,
    /// It is blocked reading its input, and has no output left to write.
    WaitingForInput,
    /// A signal stopped it. [`Signal::CONT`] continues it.
    Stopped,
    /// It has ended, and its output has settled.
    Exited(ExitStatus),
}

impl State {
    /// The status, if it has exited.
    pub fn exit_status(self) -> Option<ExitStatus> {
        if let Self::Exited(status) = self { Some(status) } else { None }
    }
}
