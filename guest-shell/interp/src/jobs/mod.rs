//! Child processes and the table of jobs.
//!
//! A foreground job lives in a [`Launch`] on the stack, and enters the table only if it stops.

mod control;
mod listing;
mod wait;

use std::collections::VecDeque;

use shell_syntax::Symbol;
use wentle_sys::fd::Fd;
use wentle_sys::process::{self, Pid, WaitFlags, WaitStatus};
use wentle_sys::tty::Termios;
use wentle_sys::{Errno, Signal};

pub use control::Launch;
pub use listing::Format;

use crate::Status;

/// Asks, without waiting, for a child that has ended, stopped or continued.
const ANY_CHANGE: WaitFlags = WaitFlags::NOHANG.union(WaitFlags::STOPPED).union(WaitFlags::CONTINUED);

/// How many statuses of children that are gone are kept for `wait`.
const REMEMBERED: usize = 4096;

/// The status of a pipeline whose stages had `statuses`.
pub fn pipeline_status(mut statuses: impl DoubleEndedIterator<Item = Status>, pipefail: bool) -> Status {
    statuses.rfind(|&status| status != 0 || !pipefail).unwrap_or(0)
}

/// One process of a job.
#[derive(Clone, Copy, Debug)]
pub struct Process {
    /// Its id.
    pub pid: Pid,
    /// How it ended or stopped; `None` while it runs.
    pub status: Option<WaitStatus>,
}

impl Process {
    fn code(&self) -> Status {
        self.status.map_or(0, WaitStatus::shell_code)
    }
}

/// What a job as a whole is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Some process runs.
    Running,
    /// None runs, and some process is stopped.
    Stopped(Signal),
    /// All have ended.
    Done,
}

/// A pipeline that runs in the background or is stopped.
#[derive(Debug, Default)]
pub struct Job {
    /// The `N` of `%N`.
    pub number: usize,
    /// Its processes; there is at least one.
    pub processes: Vec<Process>,
    /// Its own process group, if it was started under job control.
    pub group: Option<Pid>,
    /// Its command.
    pub text: Vec<u8>,
    /// Whether the user has been told of its present state.
    pub notified: bool,
    /// Whether the shell sends it no SIGHUP.
    pub survives_hangup: bool,
    pipefail: bool,
    /// When it last started or stopped, which decides `%+` and `%-`.
    recency: u64,
    /// The terminal's modes when it stopped.
    modes: Option<Termios>,
}

impl Job {
    /// What it is doing.
    pub fn state(&self) -> State {
        self.processes.iter().fold(State::Done, |state, process| match (state, process.status) {
            (State::Running, _) | (_, None) => State::Running,
            (_, Some(WaitStatus::Stopped(signal))) => State::Stopped(signal),
            _ => state,
        })
    }

    /// Its status, once it is done.
    pub fn status(&self) -> Status {
        pipeline_status(self.processes.iter().map(Process::code), self.pipefail)
    }

    /// The id of its last process.
    pub fn last_pid(&self) -> Pid {
        self.processes.last().map_or(0, |process| process.pid)
    }

    /// Sends a signal to all of it.
    pub fn kill(&self, signal: Option<Signal>) -> Result<(), Errno> {
        if let Some(group) = self.group {
            return process::kill(-group, signal);
        }
        let mut alive = self
            .processes
            .iter()
            .filter(|process| matches!(process.status, None | Some(WaitStatus::Stopped(_))));
        alive.try_for_each(|process| process::kill(process.pid, signal))
    }

    /// Continues it, if it is stopped.
    pub fn resume(&mut self) {
        for process in &mut self.processes {
            process.status.take_if(|status| matches!(status, WaitStatus::Stopped(_)));
        }
        // It may have been killed meanwhile, which the next wait will tell.
        let _ = self.kill(Some(Signal::CONT));
    }
}

/// What `coproc` has made.
pub struct Coprocess {
    /// Its process.
    pub pid: Pid,
    /// The variables `NAME` and `NAME_PID`.
    pub names: [Symbol; 2],
    /// The shell's ends of its output and input.
    pub ends: [Fd; 2],
}

/// The terminal on which the shell controls jobs.
struct Terminal {
    fd: Fd,
    /// The shell's process group.
    group: Pid,
    /// The group that had the terminal before.
    original_group: Pid,
    /// The modes to restore after a job that did not end by itself.
    modes: Termios,
}

/// The shell's children.
#[derive(Default)]
pub struct Jobs {
    /// The jobs, by rising number.
    pub table: Vec<Job>,
    /// The coprocesses that have not been waited for.
    pub coprocesses: Vec<Coprocess>,
    /// `$!`.
    pub last_background: Option<Pid>,
    /// The statuses of children that have ended and are in no job, newest last.
    finished: VecDeque<(Pid, WaitStatus)>,
    /// The process substitutions that are still running.
    helpers: Vec<Pid>,
    /// Whether the table is the parent's, kept only so that `$(jobs)` can list it.
    is_inherited: bool,
    terminal: Option<Terminal>,
    clock: u64,
    /// The command after which the user was told that there are stopped jobs.
    warned_at: Option<i64>,
}

impl Jobs {
    /// The index of the job that has the process `pid`.
    pub fn find(&self, pid: Pid) -> Option<usize> {
        self.table.iter().rposition(|job| job.processes.iter().any(|process| process.pid == pid))
    }

    /// The indices of `%+` and `%-`.
    pub fn current_and_previous(&self) -> [Option<usize>; 2] {
        let rank = |&index: &usize| {
            (matches!(self.table[index].state(), State::Stopped(_)), self.table[index].recency)
        };
        let current = (0..self.table.len()).max_by_key(rank);
        [current, (0..self.table.len()).filter(|&index| Some(index) != current).max_by_key(rank)]
    }

    /// Takes a job out of the table. If it is done, its status is kept for `wait PID`.
    pub fn remove(&mut self, index: usize) -> Job {
        let job = self.table.remove(index);
        if job.state() == State::Done {
            self.remember(job.last_pid(), WaitStatus::Exited(job.status()));
        }
        job
    }

    /// Adds a job, under its old number if it has one, and returns its index.
    fn insert(&mut self, mut job: Job) -> usize {
        self.own_table();
        if self.table.len() >= REMEMBERED
            && let Some(index) = self.table.iter().position(|job| job.state() == State::Done)
        {
            self.remove(index);
        }
        self.clock += 1;
        job.recency = self.clock;
        if job.number == 0 {
            job.number = self.table.last().map_or(1, |last| last.number + 1);
        }
        let index = self.table.partition_point(|other| other.number < job.number);
        self.table.insert(index, job);
        index
    }

    /// Notes a process substitution, which becomes `$!`.
    pub fn add_helper(&mut self, pid: Pid) {
        self.helpers.push(pid);
        self.last_background = Some(pid);
    }

    /// Collects the news of all children, without waiting.
    pub fn reap(&mut self) {
        while let Ok(Some((pid, status))) = process::wait(-1, ANY_CHANGE) {
            self.record(pid, status);
        }
    }

    fn record(&mut self, pid: Pid, status: WaitStatus) {
        let has_ended = matches!(status, WaitStatus::Exited(_) | WaitStatus::Killed(_));
        let Some(index) = self.find(pid) else {
            if has_ended {
                self.helpers.retain(|&helper| helper != pid);
                self.remember(pid, status);
            }
            return;
        };
        let job = &mut self.table[index];
        for process in job.processes.iter_mut().filter(|process| process.pid == pid) {
            process.status = Some(status).filter(|status| *status != WaitStatus::Continued);
        }
        job.notified = status == WaitStatus::Continued;
    }

    fn remember(&mut self, pid: Pid, status: WaitStatus) {
        if self.finished.len() == REMEMBERED {
            self.finished.pop_front();
        }
        self.finished.push_back((pid, status));
    }

    /// How a child that is in no job ended.
    pub fn recall(&self, pid: Pid) -> Option<WaitStatus> {
        self.finished.iter().rfind(|(own, _)| *own == pid).map(|(_, status)| *status)
    }

    /// In a new subshell: the children are the parent's, and so is the terminal.
    pub fn disinherit(&mut self) {
        self.is_inherited = true;
        self.helpers.clear();
        self.finished.clear();
        self.coprocesses.clear();
        if let Some(terminal) = self.terminal.take() {
            let _ = wentle_sys::fd::close(terminal.fd);
        }
    }

    /// Empties the table if it is the parent's.
    pub fn own_table(&mut self) {
        if std::mem::take(&mut self.is_inherited) {
            self.table.clear();
        }
    }

    /// Passes a hang-up on to the jobs.
    pub fn hang_up(&mut self) {
        for job in self.table.iter_mut().filter(|job| !job.survives_hangup) {
            if job.kill(Some(Signal::HUP)).is_ok() {
                job.resume();
            }
        }
    }
}
