//! Waiting for children.

use wentle_sys::process::{self, Pid, WaitFlags, WaitStatus};
use wentle_sys::{Errno, Signal};

use super::{Format, Job, Jobs, Launch, Process, State};
use crate::report::write_stderr;
use crate::traps::Condition;
use crate::{Flow, Input, Opt, Outcome, Shell, Status, Unwind};

impl Shell {
    /// Waits for a job that has just been started, and returns the status of each process.
    pub(crate) fn wait_foreground(
        &mut self,
        launch: Launch,
        text: &dyn Fn() -> Vec<u8>,
    ) -> Flow<Vec<Status>> {
        self.attend(self.job_of(launch), text)
    }

    /// `fg`: continues the job at `index`, and waits for it.
    pub(crate) fn bring_to_foreground(&mut self, index: usize) -> Outcome {
        let mut job = self.jobs.table.remove(index);
        self.give_terminal(&job);
        job.resume();
        let (text, pipefail) = (std::mem::take(&mut job.text), job.pipefail);
        Ok(super::pipeline_status(self.attend(job, &|| text.clone())?.into_iter(), pipefail))
    }

    fn attend(&mut self, mut job: Job, text: &dyn Fn() -> Vec<u8>) -> Flow<Vec<Status>> {
        let flags = if job.group.is_some() { WaitFlags::STOPPED } else { WaitFlags::empty() };
        let interrupted = self.catching_interrupt(|shell| shell.wait_for_each(&mut job.processes, flags));
        self.take_terminal(&mut job);
        let interrupted = interrupted?;
        self.tend_background();
        let statuses = job.processes.iter().map(Process::code).collect();
        if let State::Stopped(_) = job.state() {
            let index = self.jobs.insert(Job { text: text(), notified: true, ..job });
            write_stderr(&[b"\n", &self.jobs.describe(index, Format::Short)[..]].concat());
            return Ok(statuses);
        }
        let died_of_interrupt =
            job.processes.iter().any(|process| process.status == Some(WaitStatus::Killed(Signal::INT)));
        if let Some(&Process { pid, status: Some(WaitStatus::Killed(signal)) }) = job.processes.last() {
            self.report_death(pid, signal, text);
        }
        // A job in its own group gets Ctrl-C alone, and the shell acts as if it had got it too.
        let missed = died_of_interrupt && job.group.is_some() && self.jobs.terminal.is_some();
        if missed && self.traps.action(Condition::Signal(Signal::INT)).is_some() {
            self.end_interrupted_line();
            self.run_trap(Condition::Signal(Signal::INT))?;
        } else if missed || interrupted && (died_of_interrupt || self.identity.input == Input::Session) {
            self.pipe_status = statuses;
            return Err(self.interrupt());
        }
        Ok(statuses)
    }

    /// Moves past the `^C` that the terminal has echoed.
    pub(crate) fn end_interrupted_line(&self) {
        if self.is_interactive() {
            write_stderr(b"\n");
        }
    }

    /// Waits until each process has ended or stopped, and says whether SIGINT came meanwhile.
    fn wait_for_each(&mut self, processes: &mut [Process], flags: WaitFlags) -> Flow<bool> {
        let mut interrupted = false;
        for Process { pid, status } in processes {
            while status.is_none() {
                match process::wait(*pid, flags) {
                    Ok(news) => *status = news.map(|(_, status)| status),
                    Err(Errno::EINTR) => interrupted |= self.notice_all_but_interrupt()?,
                    // It was collected along with the background jobs.
                    Err(_) => *status = self.jobs.recall(*pid).or(Some(WaitStatus::Exited(127))),
                }
            }
        }
        Ok(interrupted | self.notice_all_but_interrupt()?)
    }

    /// Waits for the process of a command substitution.
    pub(crate) fn wait_for_helper(&mut self, pid: Pid) -> Outcome {
        let mut processes = [Process { pid, status: None }];
        if self.wait_for_each(&mut processes, WaitFlags::empty())? {
            return Err(self.interrupt());
        }
        self.tend_background();
        Ok(processes[0].code())
    }

    /// Collects background jobs that have ended. A command string forgets them at once, and a script only
    /// those that were killed; either can still `wait` for them by id.
    fn tend_background(&mut self) {
        if self.jobs.helpers.is_empty() && self.jobs.table.is_empty() || self.jobs.is_inherited {
            return;
        }
        self.jobs.reap();
        let forgets_all = matches!(self.identity.input, Input::String | Input::Session);
        let count = if self.identity.interactive { 0 } else { self.jobs.table.len() };
        for index in (0..count).rev() {
            let job = &self.jobs.table[index];
            let was_killed =
                job.processes.iter().any(|process| matches!(process.status, Some(WaitStatus::Killed(_))));
            if job.state() == State::Done && (forgets_all || was_killed) {
                self.collect_job(index);
            }
        }
    }

    fn report_death(&self, pid: Pid, signal: Signal, text: &dyn Fn() -> Vec<u8>) {
        if matches!(signal, Signal::INT | Signal::PIPE) {
        } else if self.identity.interactive || signal == Signal::TERM {
            write_stderr(format!("{}\n", signal.text()).as_bytes());
        } else {
            self.warn(&[format!("{pid:5} {:24}", signal.text()).as_bytes(), &text()]);
        }
    }

    /// For `wait`: collects children until `is_over`, or none is left. A trapped signal makes it fail.
    pub(crate) fn wait_until(&mut self, is_over: impl Fn(&Jobs) -> bool) -> Flow {
        self.jobs.reap();
        while !is_over(&self.jobs) {
            match process::wait(-1, super::ANY_CHANGE) {
                Ok(news) => news.into_iter().for_each(|(pid, status)| self.jobs.record(pid, status)),
                Err(Errno::EINTR) => {}
                Err(_) => break,
            }
            self.notice_signals()?;
            if let Some(signal) = self.traps.first_pending() {
                return Err(Unwind::Fail(128 + signal.number() as Status));
            }
        }
        Ok(())
    }

    /// Waits for every job, and for the last process substitution.
    pub(crate) fn wait_for_all(&mut self) -> Flow {
        self.wait_until(|jobs| {
            let helper_runs = jobs.last_background.is_some_and(|pid| jobs.helpers.contains(&pid));
            !helper_runs && jobs.table.iter().rev().all(|job| job.state() != State::Running)
        })?;
        self.notify_jobs();
        self.jobs.table.retain(|job| job.state() != State::Done);
        self.jobs.finished.clear();
        Ok(())
    }

    /// Waits for a child that is in no job; `None` if there is no such child.
    pub(crate) fn wait_for_stray(&mut self, pid: Pid) -> Flow<Option<Status>> {
        self.wait_until(|jobs| !jobs.helpers.contains(&pid))?;
        Ok(self.jobs.recall(pid).map(WaitStatus::shell_code))
    }

    /// Takes the job at `index`, which has ended, out of the table, and returns its status.
    pub(crate) fn collect_job(&mut self, index: usize) -> Status {
        if self.is_interactive() && self.has(Opt::Monitor) {
            write_stderr(&self.jobs.describe(index, Format::Short));
        }
        let job = self.jobs.remove(index);
        if let Some(&Process { pid, status: Some(WaitStatus::Killed(signal)) }) = job.processes.last()
            && !self.identity.interactive
            && signal != Signal::TERM
        {
            self.report_death(pid, signal, &|| job.text.clone());
        }
        job.status()
    }
}
