//! The recipes that are running, and what is cleaned up after them.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::time::SystemTime;

use bstr::ByteSlice;
use command::sys::process::{self, Actions, Pid, WaitFlags, WaitStatus};
use command::sys::{self, Disposition, Errno, Signal, signal};
use command::{Context, Error, Output, Result};
use posix_process::exec::Environment;

use super::capture::Capture;
use super::shell::{NOT_STARTED, Shell, wait_for};
use super::{Command, tokens};
use crate::graph::{Outcome, TargetId, Time};
use crate::messages::warn_at;
use crate::options::OutputSync;
use crate::search::time_on_disk;
use crate::{FAILURE, Make, text};

/// They are caught while recipes run, so that half-written targets can be removed.
const FATAL_SIGNALS: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT];

pub(super) struct Job {
    /// The target, and then its peers.
    pub made: Vec<TargetId>,
    pub times_before: Vec<Time>,
    /// The one that runs, and those after it.
    pub commands: VecDeque<Command>,
    pub shell: Shell,
    pub environment: Environment,
    pub capture: Option<Capture>,
}

#[derive(Default)]
pub struct Jobs {
    running: Vec<(Pid, Job)>,
    /// How many of the jobserver's tokens this make holds.
    tokens: usize,
    /// How many commands have been started or shown.
    pub started: u64,
    /// How many jobs have ended.
    pub ended: u64,
}

fn set_fatal_signals(disposition: Disposition) -> Result<()> {
    let ignored = signal::ignored();
    let mut heeded = FATAL_SIGNALS.into_iter().filter(|&fatal| !ignored.contains(fatal));
    Ok(heeded.try_for_each(|fatal| signal::set(fatal, disposition).map(drop)).map_err(sys::io_error)?)
}

impl Make {
    fn is_parallel(&self) -> bool {
        self.settings.jobs.is_some_and(|jobs| jobs > 1) && self.graph.special(".NOTPARALLEL").is_none()
    }

    pub(super) fn start(&mut self, job: Job) -> Result<()> {
        while !job.commands.is_empty()
            && !self.jobs.running.is_empty()
            && let Some((pipe, _)) = self.settings.jobserver
        {
            if tokens::try_take(pipe) {
                self.jobs.tokens += 1;
                break;
            }
            if !self.reap(WaitFlags::NOHANG)? {
                tokens::wait(pipe).map_err(sys::io_error)?;
            }
        }
        self.advance(job)?;
        if self.is_parallel() { Ok(()) } else { self.wait_for_all() }
    }

    /// Starts a job's next command that is to run, or else ends the job.
    fn advance(&mut self, mut job: Job) -> Result<()> {
        let mut needs_touch = job.commands.is_empty();
        while let Some(Command { text, prefixes, .. }) = job.commands.front() {
            if !prefixes.always_runs && self.settings.has('q') {
                return self.end(job, Outcome::Stale);
            }
            if !prefixes.always_runs && self.settings.has('t') {
                needs_touch = true;
                job.commands.pop_front();
                continue;
            }
            let is_captured = match self.settings.output_sync {
                OutputSync::None => false,
                OutputSync::Recurse => self.is_parallel(),
                OutputSync::Line | OutputSync::Target => self.is_parallel() && !prefixes.always_runs,
            };
            if !is_captured || self.settings.output_sync == OutputSync::Line {
                job.capture.take().map_or(Ok(()), Capture::release)?;
            }
            if is_captured && job.capture.is_none() {
                job.capture = Some(Capture::new()?);
            }
            match &mut job.capture {
                _ if prefixes.is_silent && !self.settings.has('n') && !self.settings.traces => {}
                Some(capture) => capture.add_line(text)?,
                None => Output::stdout().put_record(text, b'\n')?,
            }
            self.jobs.started += 1;
            if !prefixes.always_runs && self.settings.has('n') {
                job.commands.pop_front();
                continue;
            }
            let mut actions = Actions::new();
            job.capture.iter().for_each(|capture| capture.redirect(&mut actions));
            set_fatal_signals(Disposition::Catch)?;
            let Some(pid) = self.spawn(&job.shell, text, &job.environment, &actions) else {
                return self.command_ended(job, NOT_STARTED);
            };
            self.jobs.running.push((pid, job));
            return Ok(());
        }
        if needs_touch && self.settings.has('t') {
            self.touch(job.made[0])?;
        }
        self.end(job, Outcome::Current)
    }

    fn touch(&mut self, id: TargetId) -> Result<()> {
        let target = &self.graph[id];
        if target.is_phony {
            return Ok(());
        }
        self.jobs.started += 1;
        if !self.is_silent() {
            Output::stdout().put_record(&[b"touch ", target.path()].concat(), b'\n')?;
        }
        if self.settings.has('n') {
            return Ok(());
        }
        let path = command::path(target.path());
        let file = File::open(path).or_else(|_| File::options().append(true).create(true).open(path));
        file.and_then(|file| file.set_modified(SystemTime::now()))
            .context(|| format!("touch: {}", path.display()))
    }

    fn command_ended(&mut self, mut job: Job, status: WaitStatus) -> Result<()> {
        let command = job.commands.pop_front();
        let Some(command) = command.filter(|_| status != WaitStatus::Exited(0)) else {
            return self.advance(job);
        };
        if status == WaitStatus::Exited(1) && self.settings.has('q') {
            return self.end(job, Outcome::Stale);
        }
        job.capture.take().map_or(Ok(()), Capture::release)?;
        if command.prefixes.ignores_errors {
            if !self.is_silent() {
                warn_at(
                    &self.name,
                    format_args!("{} (ignored)", self.describe_failure(&job, &command, status)),
                );
            }
            return self.advance(job);
        }
        if !self.is_optional {
            self.complain_of_makefile();
            warn_at(&self.name, format_args!("*** {}", self.describe_failure(&job, &command, status)));
        }
        if matches!(status, WaitStatus::Killed(_)) || self.graph.special(".DELETE_ON_ERROR").is_some() {
            self.remove_half_made(&job);
        }
        self.end(job, Outcome::Failed)?;
        if self.is_optional || self.settings.has('k') { Ok(()) } else { Err(Error::silent(FAILURE)) }
    }

    fn describe_failure(&self, job: &Job, command: &Command, status: WaitStatus) -> String {
        let (place, name) = (&command.place, self.graph[job.made[0]].name.as_bstr());
        match status {
            WaitStatus::Killed(signal) => format!("[{place}: {name}] {}", signal.text()),
            _ => format!("[{place}: {name}] Error {}", status.shell_code()),
        }
    }

    fn end(&mut self, job: Job, outcome: Outcome) -> Result<()> {
        self.jobs.ended += 1;
        job.made.iter().for_each(|&id| self.end_rule(id, outcome));
        job.capture.map_or(Ok(()), Capture::release)?;
        while self.jobs.tokens > self.jobs.running.len().saturating_sub(1)
            && let Some((_, pipe)) = self.settings.jobserver
        {
            tokens::give_back(pipe).map_err(sys::io_error)?;
            self.jobs.tokens -= 1;
        }
        if self.jobs.running.is_empty() {
            self.heed_signals()?;
            set_fatal_signals(Disposition::Default)?;
        }
        Ok(())
    }

    /// Deals with a command that has ended, and returns whether there was one.
    fn reap(&mut self, flags: WaitFlags) -> Result<bool> {
        self.heed_signals()?;
        let (pid, status) = match process::wait(-1, flags) {
            Ok(Some(ended)) => ended,
            Ok(None) | Err(Errno::EINTR) => return Ok(false),
            Err(errno) => return Err(sys::io_error(errno)).context(|| "wait"),
        };
        if let Some(index) = self.jobs.running.iter().position(|(running, _)| *running == pid) {
            let (_, job) = self.jobs.running.remove(index);
            self.command_ended(job, status)?;
        }
        Ok(true)
    }

    pub fn wait_for_command(&mut self) -> Result<()> {
        self.reap(WaitFlags::empty()).map(drop)
    }

    pub fn wait_for_all(&mut self) -> Result<()> {
        while !self.jobs.running.is_empty() {
            self.wait_for_command()?;
        }
        Ok(())
    }

    /// After an error, lets the recipes that have begun run to their end.
    pub fn wind_down(&mut self) {
        if !self.jobs.running.is_empty() {
            warn_at(&self.name, "*** Waiting for unfinished jobs....");
        }
        // Each failure has been reported, and takes a job away.
        for _ in 0..self.jobs.running.len() {
            self.wait_for_all().unwrap_or_else(|error| error.report());
        }
    }

    /// If a fatal signal has come, cleans up and dies of it.
    fn heed_signals(&mut self) -> Result<()> {
        let caught = signal::take();
        let Some(fatal) = FATAL_SIGNALS.into_iter().find(|&fatal| caught.contains(fatal)) else {
            return Ok(());
        };
        set_fatal_signals(Disposition::Default)?;
        let running = std::mem::take(&mut self.jobs.running);
        // The others come from the terminal, to the whole group.
        for (pid, _) in running.iter().filter(|_| fatal == Signal::TERM) {
            let _ = process::kill(*pid, Some(fatal));
        }
        for (pid, mut job) in running {
            let status = wait_for(pid).map_err(sys::io_error)?;
            job.capture.take().map_or(Ok(()), Capture::release)?;
            self.remove_half_made(&job);
            if status != WaitStatus::Exited(0) {
                warn_at(
                    &self.name,
                    format_args!("*** {}", self.describe_failure(&job, &job.commands[0], status)),
                );
            }
        }
        self.remove_intermediates()?;
        Output::stdout().flush()?;
        let _ = process::kill(process::getpid(), Some(fatal));
        Err(Error::silent(FAILURE))
    }

    fn remove_half_made(&self, job: &Job) {
        for (target, before) in job.made.iter().map(|&id| &self.graph[id]).zip(&job.times_before) {
            let path = command::path(target.path());
            if !target.is_precious
                && !target.is_phony
                && path.is_file()
                && time_on_disk(target.path()) != *before
            {
                warn_at(&self.name, format_args!("*** Deleting file '{}'", path.display()));
                fs::remove_file(path).on(path).unwrap_or_else(|error| error.report());
            }
        }
    }

    /// Removes the files that were made only on the way to others.
    pub fn remove_intermediates(&self) -> Result<()> {
        if self.settings.has('q') || self.settings.has('t') || self.applies_to_all(".SECONDARY") {
            return Ok(());
        }
        let made =
            self.graph.ids().map(|id| &self.graph[id]).filter(|target| target.was_remade && !target.is_phony);
        let doomed = made.filter(|target| target.is_intermediate && !target.is_kept && !target.is_precious);
        let is_removed =
            |path: &&[u8]| self.settings.has('n') || fs::remove_file(command::path(path)).is_ok();
        let removed = text::join(doomed.map(|target| target.path()).filter(is_removed));
        if removed.is_empty() || self.is_silent() {
            return Ok(());
        }
        Output::stdout().put_record(&[b"rm ", &removed[..]].concat(), b'\n')
    }
}
