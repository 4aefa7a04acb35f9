//! Copies of the shell: `( )`, `&` and `coproc`, and what all forks have in common.

use std::time::Duration;

use shell_syntax::{Command, CommandKind, Symbol, Word, is_name, print};
use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd, OpenFlags};
use wentle_sys::process::{self, Actions, Pid};

use super::redirect::move_high;
use crate::jobs::{Coprocess, Launch};
use crate::{Flow, Opt, Outcome, Shell, Text, Unwind};

/// Adds the actions that make `fd` the child's descriptor `target`.
pub(super) fn connect(actions: &mut Actions, fd: Fd, target: Fd) {
    actions.dup2(fd, target);
    if fd != target {
        actions.close(fd);
    }
}

/// Closes a descriptor that the shell opened itself, which cannot fail.
pub(super) fn close(fd: Fd) {
    let _ = fd::close(fd);
}

impl Shell {
    /// Runs `body` in a subshell, and returns its pid.
    pub(super) fn fork(&mut self, actions: Actions, mut body: impl FnMut(&mut Self) -> Outcome) -> Flow<Pid> {
        self.check_call_depth(|| b"fork", "subshell")?;
        let mut child = |shell: &mut Self| {
            shell.become_subshell();
            let outcome = body(shell);
            shell.finish(outcome)
        };
        self.retry_start(|shell| process::fork(&actions, || child(shell)))?.map_err(|errno| {
            self.warn(&[b"fork: ", errno.text().as_bytes()]);
            if self.survives_errors() { Unwind::Reset } else { Unwind::Exit(254) }
        })
    }

    /// Starts a process, waiting a little for room if the sandbox has as many as it may.
    pub(super) fn retry_start(
        &mut self,
        mut start: impl FnMut(&mut Self) -> Result<Pid, Errno>,
    ) -> Flow<Result<Pid, Errno>> {
        const LONGEST_PAUSE: Duration = Duration::from_secs(2);
        let mut pause = Duration::from_millis(1);
        loop {
            match start(self) {
                Err(Errno::EAGAIN) if pause < LONGEST_PAUSE => {}
                Err(Errno::EINTR) => {}
                result => return Ok(result),
            }
            if wentle_sys::time::sleep(pause).is_err() {
                self.notice_signals()?;
            }
            self.jobs.reap();
            pause *= 2;
        }
    }

    fn become_subshell(&mut self) {
        self.identity.forked = true;
        self.identity.subshell_level += 1;
        self.generators.seed = None;
        self.builtin = "";
        self.out.clear();
        self.redirections.forget();
        self.jobs.disinherit();
        self.traps.enter_subshell(self.has(Opt::Functrace), self.has(Opt::Errtrace));
    }

    pub(super) fn subshell(&mut self, command: &Command, body: &Command) -> Outcome {
        let mut launch = Launch::foreground();
        let actions = self.child_actions(&launch);
        launch.add(self.fork(actions, |shell| shell.subshell_body(body))?);
        Ok(self.wait_foreground(launch, &|| print::command(command))?[0])
    }

    /// Runs the inside of `( )`, in the process that has been forked for it.
    pub(super) fn subshell_body(&mut self, body: &Command) -> Outcome {
        self.loop_depth = 0;
        self.jobs.own_table();
        self.run(body, true)
    }

    pub(super) fn background(&mut self, body: &Command) -> Outcome {
        let stages = match &body.kind {
            CommandKind::Pipeline(stages) => stages,
            _ => std::slice::from_ref(body),
        };
        let mut launch = Launch::background();
        let started = self.start_stages(&mut launch, stages, false);
        self.add_background_job(launch, print::command(body));
        started.map(|_| 0)
    }

    pub(super) fn coproc(&mut self, command: &Command, name: &Word, body: &Command) -> Outcome {
        self.line = command.line;
        let name = self.expand_string(name)?;
        if !is_name(&name) {
            return Err(self.fail_identifier(&name));
        }
        let [from_child, output] =
            <[Fd; 2]>::from(self.pipe()?).map(|end| move_high(end, OpenFlags::CLOEXEC));
        let [input, to_child] = <[Fd; 2]>::from(self.pipe()?).map(|end| move_high(end, OpenFlags::CLOEXEC));
        let ends = [from_child, to_child];
        let mut launch = Launch::background();
        let mut actions = self.child_actions(&launch);
        actions.close(ends[0]).close(ends[1]);
        connect(&mut actions, input, 0);
        connect(&mut actions, output, 1);
        let pid = self.fork(actions, |shell| shell.run(body, true));
        [input, output].into_iter().for_each(close);
        let pid = pid?;
        launch.add(pid);
        self.add_background_job(launch, print::command(command));
        let names = [Symbol::intern(&name), Symbol::intern(&[&*name, b"_PID"].concat())];
        self.jobs
            .coprocesses
            .retain(|other| other.names != names && !other.ends.iter().any(|end| ends.contains(end)));
        self.jobs.coprocesses.push(Coprocess { pid, names, ends });
        self.set_array(names[0], ends.map(|end| Text::from(i64::from(end))).into())?;
        self.set_number(names[1], pid.into())?;
        Ok(0)
    }

    /// Drops the descriptors and variables of the coprocesses that have been waited for. Bash does so as soon
    /// as one ends, which can lose its output.
    pub(crate) fn drop_coprocesses(&mut self) {
        while let Some(index) = self.jobs.coprocesses.iter().position(|own| self.jobs.find(own.pid).is_none())
        {
            let Coprocess { names, ends, .. } = self.jobs.coprocesses.remove(index);
            // A descriptor that programs inherit is one that the script has reused.
            let is_ours = |&end: &Fd| fd::flags(end).is_ok_and(|flags| flags.contains(OpenFlags::CLOEXEC));
            ends.into_iter().filter(is_ours).for_each(close);
            for name in names {
                self.vars.remove(name, crate::variables::GLOBAL);
            }
        }
    }

    /// A pipe that programs do not inherit: the reading end, then the writing end.
    pub(super) fn pipe(&mut self) -> Flow<(Fd, Fd)> {
        fd::pipe(OpenFlags::CLOEXEC).map_err(|errno| {
            self.warn(&[b"pipe error: ", errno.text().as_bytes()]);
            Unwind::Discard
        })
    }
}
