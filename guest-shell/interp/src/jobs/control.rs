//! Job control: process groups, and who has the terminal.

use wentle_sys::fd::{self, Fd, OpenFlags};
use wentle_sys::process::{self, Actions, Pid};
use wentle_sys::{Disposition, Signal, SignalSet, fs, tty};

use super::{Job, Jobs, Process, State, Terminal};
use crate::report::write_stderr;
use crate::{Opt, Shell};

/// Where the shell keeps its terminal, as bash does.
const TERMINAL_FD: Fd = 255;

const STOP_SIGNALS: SignalSet = SignalSet::EMPTY.with(Signal::TSTP).with(Signal::TTIN).with(Signal::TTOU);

/// The processes of a job that is being started.
pub struct Launch {
    pids: Vec<Pid>,
    is_background: bool,
}

impl Launch {
    /// A job that the shell will wait for.
    pub fn foreground() -> Self {
        Self { pids: Vec::new(), is_background: false }
    }

    /// A job started with `&`.
    pub fn background() -> Self {
        Self { pids: Vec::new(), is_background: true }
    }

    /// Which of the two it is.
    pub fn is_background(&self) -> bool {
        self.is_background
    }

    /// Adds a process that has started.
    pub fn add(&mut self, pid: Pid) {
        self.pids.push(pid);
    }
}

impl Jobs {
    /// Moves the shell's terminal out of the way if a script wants its descriptor.
    pub fn vacate(&mut self, wanted: Fd) {
        if let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.fd == wanted)
            && let Ok(moved) = fd::dup(wanted, wanted + 1, OpenFlags::CLOEXEC)
        {
            terminal.fd = moved;
            let _ = fd::close(wanted);
        }
    }
}

// Calls on the terminal fail only once it has hung up, and then SIGHUP is on its way; so errors are dropped.
impl Shell {
    /// Whether each job gets a process group of its own.
    pub(crate) fn controls_jobs(&self) -> bool {
        self.has(Opt::Monitor) && !self.identity.forked
    }

    /// Waits to be in the foreground, and takes the terminal for a group of the shell's own.
    pub(crate) fn acquire_terminal(&mut self) -> bool {
        if self.jobs.terminal.is_some() {
            return true;
        }
        let Ok(opened) = fs::open(b"/dev/tty", OpenFlags::READ | OpenFlags::WRITE, 0) else { return false };
        let moved = fd::dup(opened, TERMINAL_FD, OpenFlags::CLOEXEC)
            .or_else(|_| fd::dup(opened, 10, OpenFlags::CLOEXEC));
        let _ = fd::close(opened);
        let (Ok(fd), Ok(info)) = (moved, process::info(0)) else { return false };
        let (group, original_group) = (info.pid as Pid, info.group as Pid);
        let is_foreground = || tty::foreground(fd) == Ok(original_group);
        // An orphaned group is never stopped, so the attempts are counted.
        for _ in (0..16).take_while(|_| self.is_interactive() && !is_foreground()) {
            let _ = process::kill(0, Some(Signal::TTIN));
        }
        let (true, Ok(modes)) = (is_foreground(), tty::modes(fd)) else {
            let _ = fd::close(fd);
            return false;
        };
        self.traps.ignore_for_itself(STOP_SIGNALS);
        let _ = process::setpgid(0, group);
        self.jobs.terminal = Some(Terminal { fd, group, original_group, modes });
        self.reclaim_terminal();
        true
    }

    /// Gives the terminal back to whoever had it before the shell.
    pub(crate) fn release_terminal(&mut self) {
        if let Some(Terminal { fd, original_group, .. }) = self.jobs.terminal.take() {
            let _ = tty::set_foreground(fd, original_group);
            let _ = process::setpgid(0, original_group);
            let _ = fd::close(fd);
            self.traps.stop_ignoring_for_itself();
        }
    }

    /// Takes the terminal back from a job.
    pub(crate) fn reclaim_terminal(&self) {
        if let Some(terminal) = &self.jobs.terminal {
            let _ = tty::set_foreground(terminal.fd, terminal.group);
        }
    }

    /// What the kernel must do to the next process of `launch`.
    pub(crate) fn child_actions(&mut self, launch: &Launch) -> Actions<'static> {
        let mut actions = self.traps.child_actions();
        if launch.is_background {
            actions.background();
        }
        if self.controls_jobs() {
            actions.set_group(launch.pids.first().copied().unwrap_or(0));
            if let Some(terminal) =
                self.jobs.terminal.as_mut().filter(|_| !launch.is_background && launch.pids.is_empty())
            {
                terminal.modes = tty::modes(terminal.fd).unwrap_or(terminal.modes);
                actions.foreground(terminal.fd);
            }
        } else if launch.is_background {
            actions.signal(Signal::INT, Disposition::Ignore).signal(Signal::QUIT, Disposition::Ignore);
        }
        for signal in self.traps.ignored_for_itself() {
            actions.signal(signal, Disposition::Default);
        }
        actions
    }

    pub(super) fn job_of(&self, launch: Launch) -> Job {
        Job {
            group: launch.pids.first().copied().filter(|_| self.controls_jobs()),
            processes: launch.pids.into_iter().map(|pid| Process { pid, status: None }).collect(),
            pipefail: self.has(Opt::Pipefail),
            ..Job::default()
        }
    }

    /// Enters a job that has been started with `&`.
    pub(crate) fn add_background_job(&mut self, launch: Launch, text: Vec<u8>) {
        let Some(&pid) = launch.pids.last() else { return };
        let index = self.jobs.insert(Job { text, ..self.job_of(launch) });
        self.jobs.last_background = Some(pid);
        if self.is_interactive() {
            write_stderr(format!("[{}] {pid}\n", self.jobs.table[index].number).as_bytes());
        }
        self.jobs.reap();
    }

    /// Hands the terminal to a job that is to continue in the foreground.
    pub(super) fn give_terminal(&mut self, job: &Job) {
        if let (Some(terminal), Some(group)) = (&mut self.jobs.terminal, job.group) {
            terminal.modes = tty::modes(terminal.fd).unwrap_or(terminal.modes);
            let _ = job.modes.map(|modes| tty::set_modes(terminal.fd, tty::TCSADRAIN, &modes));
            let _ = tty::set_foreground(terminal.fd, group);
        }
    }

    /// Takes the terminal back after a foreground job; unless that ended by itself, its modes are undone.
    pub(super) fn take_terminal(&mut self, job: &mut Job) {
        self.reclaim_terminal();
        let Some(terminal) = &self.jobs.terminal else { return };
        if !job.processes.iter().all(|process| matches!(process.status, Some(process::WaitStatus::Exited(_))))
        {
            job.modes = tty::modes(terminal.fd).ok();
            let _ = tty::set_modes(terminal.fd, tty::TCSADRAIN, &terminal.modes);
        }
    }

    /// Whether an interactive shell may exit: the first attempt with stopped jobs only earns a warning.
    pub(crate) fn may_exit(&mut self) -> bool {
        self.jobs.reap();
        let command = self.generators.command_number;
        let was_warned = self.jobs.warned_at.replace(command).is_some_and(|warned| command - warned <= 1);
        let any = |wanted: fn(State) -> bool| self.jobs.table.iter().any(|job| wanted(job.state()));
        let warning: &[u8] = match () {
            _ if was_warned || !self.is_interactive() => return true,
            _ if any(|state| matches!(state, State::Stopped(_))) => b"There are stopped jobs.\n",
            _ if self.has(Opt::Checkjobs) && any(|state| state == State::Running) => {
                b"There are running jobs.\n"
            }
            _ => return true,
        };
        write_stderr(warning);
        false
    }

    /// Ends job control as the shell exits. Stopped jobs would otherwise stay so for ever.
    pub(crate) fn leave_jobs(&mut self) {
        if self.is_interactive() && self.has(Opt::LoginShell) && self.has(Opt::Huponexit) {
            self.jobs.hang_up();
        }
        if self.controls_jobs() {
            for job in self.jobs.table.iter_mut().filter(|job| matches!(job.state(), State::Stopped(_))) {
                let _ = job.kill(Some(Signal::TERM));
                job.resume();
            }
        }
        self.release_terminal();
    }
}
