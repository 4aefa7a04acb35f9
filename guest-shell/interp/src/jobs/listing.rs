//! How jobs are named and shown.

use wentle_sys::Signal;
use wentle_sys::process::WaitStatus;

use super::{Jobs, State};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::{Flow, Shell};

/// The forms of `jobs`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Number, state and command.
    Short,
    /// With the leader's id as well.
    Long,
    /// The leader's id alone.
    Pid,
}

impl Jobs {
    /// `+` for the current job, `-` for the previous one, and otherwise a space.
    pub fn mark(&self, index: usize) -> char {
        let position = self.current_and_previous().iter().position(|&marked| marked == Some(index));
        position.map_or(' ', |position| ['+', '-'][position])
    }

    /// The line for the job at `index`.
    pub fn describe(&self, index: usize, format: Format) -> Vec<u8> {
        let job = &self.table[index];
        let leader = job.processes[0].pid;
        let state = match (job.state(), job.processes.last().and_then(|process| process.status)) {
            (State::Running, _) => "Running".into(),
            (State::Stopped(signal), _) => {
                if format == Format::Long { signal } else { Signal::TSTP }.text().into()
            }
            (State::Done, Some(WaitStatus::Killed(signal))) => signal.text().into(),
            (State::Done, _) if job.status() == 0 => "Done".into(),
            (State::Done, _) => format!("Exit {}", job.status()),
        };
        let head = match format {
            Format::Pid => return format!("{leader}\n").into_bytes(),
            Format::Short => format!("[{}]{}  {state:24}", job.number, self.mark(index)),
            Format::Long => format!("[{}]{} {leader:5} {state:24}", job.number, self.mark(index)),
        };
        [head.as_bytes(), &job.text, if job.state() == State::Running { b" &\n" } else { b"\n" }].concat()
    }

    /// Drops the jobs whose end the user has been told of.
    pub fn drop_notified(&mut self) {
        while let Some(index) = self.table.iter().rposition(|job| job.notified && job.state() == State::Done)
        {
            self.remove(index);
        }
    }
}

impl Shell {
    /// Tells an interactive user which jobs have ended or stopped.
    pub(crate) fn notify_jobs(&mut self) {
        self.jobs.reap();
        if !self.is_interactive() {
            return;
        }
        for index in 0..self.jobs.table.len() {
            let job = &mut self.jobs.table[index];
            if job.state() != State::Running && !std::mem::replace(&mut job.notified, true) {
                write_stderr(&self.jobs.describe(index, Format::Short));
            }
        }
        self.jobs.drop_notified();
    }

    /// The index of the job that `%spec` names, or without one of the current job.
    pub(crate) fn find_job(&mut self, spec: Option<&[u8]>) -> Flow<usize> {
        let name = spec.map_or(&b""[..], |spec| spec.strip_prefix(b"%").unwrap_or(spec));
        let jobs = &self.jobs;
        let found = match name {
            b"" | b"%" | b"+" => jobs.current_and_previous()[0],
            b"-" => jobs.current_and_previous().into_iter().flatten().last(),
            _ if let Some(number) = parse_integer(name) => {
                jobs.table.iter().position(|job| job.number as i64 == number)
            }
            _ => {
                let mut matching = (0..jobs.table.len()).filter(|&index| match name {
                    [b'?', part @ ..] => memchr::memmem::find(&jobs.table[index].text, part).is_some(),
                    _ => jobs.table[index].text.starts_with(name),
                });
                match (matching.next(), matching.next()) {
                    (_, Some(_)) => return Err(self.fail(&[name, b": ambiguous job spec"])),
                    (only, None) => only,
                }
            }
        };
        found.ok_or_else(|| self.fail(&[spec.unwrap_or(b"current"), b": no such job"]))
    }
}
