//! Runs commands. This file dispatches on a command's kind, and decides what its status leads to.

mod assignments;
mod compound;
mod cond;
mod external;
mod function;
mod pipeline;
mod redirect;
mod search;
mod select;
mod simple;
mod socket;
mod subshell;
mod substitution;
mod time;
mod trace;

use shell_syntax::{Command, CommandKind, Connector};

pub use cond::Regexes;
pub use external::Program;
pub use function::{Arguments, Calls, Definition, Frame, FrameKind, Functions};
pub use redirect::Redirections;
pub use search::{CommandTable, DEFAULT_PATH, Hashed, is_executable};

use crate::flow::settle;
use crate::traps::Condition;
use crate::{Flow, Opt, Outcome, Shell, Status, Unwind};

/// Whether too little stack is left to parse and run one more level of commands.
#[inline]
pub fn is_stack_low() -> bool {
    const RESERVE: usize = 384 << 10;
    wentle_sys::stack_left() < RESERVE
}

impl Shell {
    /// Runs a command, and sets `$?`.
    #[inline]
    pub(crate) fn execute(&mut self, command: &Command) -> Outcome {
        self.run(command, false)
    }

    /// Runs a command. If it `is_last`, nothing follows in this process, so a program may replace it.
    pub(crate) fn run(&mut self, command: &Command, is_last: bool) -> Outcome {
        let substitutions = self.redirections.substitution_count();
        self.calls.command_depth += 1;
        let outcome = match &command.kind {
            CommandKind::Simple(simple) => self
                .leaf(command, |shell| shell.simple(command, simple, is_last && !shell.traps.need_shell())),
            _ if command.redirects.is_empty() => self.compound(command, is_last),
            _ => self.redirected(command),
        };
        self.calls.command_depth -= 1;
        if self.redirections.substitution_count() > substitutions {
            self.redirections.close_substitutions(substitutions);
        }
        outcome
    }

    fn redirected(&mut self, command: &Command) -> Outcome {
        let mark = self.redirections.mark();
        self.line = command.line;
        let outcome = match self.redirect(&command.redirects) {
            Ok(()) => self.compound(command, false),
            Err(unwind) => settle(Err(unwind)).and_then(|status| self.conclude(status, true)),
        };
        self.redirections.undo(mark);
        outcome
    }

    fn compound(&mut self, command: &Command, is_last: bool) -> Outcome {
        let status = match &command.kind {
            CommandKind::Sequence(commands) => {
                let Some((last, others)) = commands.split_last() else { return Ok(0) };
                for command in others {
                    self.execute(command)?;
                    if self.has(Opt::Noexec) && !self.identity.interactive {
                        return Ok(self.status);
                    }
                }
                return self.run(last, is_last);
            }
            CommandKind::Group(body) => self.execute(body)?,
            CommandKind::AndOr(first, rest) => self.and_or(first, rest, is_last)?,
            CommandKind::If(branches) => self.if_command(branches)?,
            CommandKind::Arith(arith) => return self.leaf(command, |shell| shell.arith_command(arith)),
            CommandKind::Cond(cond) => return self.leaf(command, |shell| shell.cond_command(cond)),
            CommandKind::Not(body) => Status::from(self.negated(body)? == 0),
            _ => settle(self.larger_compound(command, is_last))?,
        };
        self.status = status;
        Ok(status)
    }

    /// The commands that need more stack, kept out of the frames that every function call passes through.
    #[inline(never)]
    fn larger_compound(&mut self, command: &Command, is_last: bool) -> Outcome {
        match &command.kind {
            CommandKind::Loop(parts) => self.in_loop(|shell| shell.while_loop(parts)),
            CommandKind::For(parts) => self.in_loop(|shell| shell.for_loop(command, parts)),
            CommandKind::ArithFor(parts) => self.in_loop(|shell| shell.arith_loop(command, parts)),
            CommandKind::Select(parts) => self.in_loop(|shell| shell.select(command, parts)),
            CommandKind::Case(case) => self.case(command, case),
            CommandKind::Function(function) => self.define_function(function),
            CommandKind::Time { posix, body } => self.time(body, *posix),
            CommandKind::Background(body) => self.background(body),
            CommandKind::Coproc { name, body } => self.coproc(command, name, body),
            CommandKind::Pipeline(stages) => {
                let status = self.pipeline(command, stages)?;
                self.react_to(status, true)
            }
            CommandKind::Subshell(body) => {
                self.line = command.line;
                let status = self.subshell(command, body)?;
                self.record_command(|| shell_syntax::print::command(command));
                self.conclude(status, true)
            }
            _ => self.run(command, is_last),
        }
    }

    /// Runs a simple command, `(( ))` or `[[ ]]` between its DEBUG and ERR traps.
    #[inline(always)]
    fn leaf(&mut self, command: &Command, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if !self.announce(command)? {
            return Ok(0);
        }
        let was_trapped = self.traps.on_error.is_some();
        let status = settle(run(self))?;
        self.line = command.line;
        self.conclude(status, was_trapped)
    }

    /// Notes that `command` is about to run, and runs the DEBUG trap. False if that says to skip it.
    #[inline(always)]
    fn announce(&mut self, command: &Command) -> Flow<bool> {
        self.line = command.line;
        if self.traps.on_debug.is_none() && !self.generators.records_commands {
            return Ok(true);
        }
        self.debug_trap(|| shell_syntax::print::head(command))
    }

    /// Records the status of a command that is a pipeline by itself.
    #[inline(always)]
    fn conclude(&mut self, status: Status, was_trapped: bool) -> Outcome {
        self.pipe_status.clear();
        self.pipe_status.push(status);
        self.react_to(status, was_trapped)
    }

    /// Sets `$?`, and then runs the traps that are due and applies `set -e`.
    #[inline(always)]
    fn react_to(&mut self, status: Status, was_trapped: bool) -> Outcome {
        self.status = status;
        if self.traps.are_polled() {
            self.check_signals()?;
        }
        if status != 0 && !self.testing {
            if was_trapped {
                self.run_trap(Condition::Error)?;
            }
            if self.has(Opt::Errexit) {
                return Err(Unwind::Exit(status));
            }
        }
        Ok(status)
    }

    /// Runs a command whose failure is no error.
    #[inline]
    fn test(&mut self, command: &Command) -> Outcome {
        let was_testing = std::mem::replace(&mut self.testing, true);
        let outcome = self.execute(command);
        self.testing = was_testing;
        outcome
    }

    /// Runs the command after `!`. Its own failure is no error; those inside it are ignored only if `set -e` is on.
    #[inline(never)]
    fn negated(&mut self, command: &Command) -> Outcome {
        match &command.kind {
            CommandKind::Simple(simple) if !self.testing && !self.has(Opt::Errexit) => {
                let substitutions = self.redirections.substitution_count();
                let outcome =
                    self.announce(command).and_then(|_| settle(self.simple(command, simple, false)));
                self.redirections.close_substitutions(substitutions);
                self.pipe_status = vec![outcome?];
                self.check_signals().and(outcome)
            }
            _ => self.test(command),
        }
    }

    fn and_or(&mut self, first: &Command, rest: &[(Connector, Command)], is_last: bool) -> Outcome {
        let mut status = self.test(first)?;
        for (index, (connector, command)) in rest.iter().enumerate() {
            if (status == 0) == (*connector == Connector::And) {
                status =
                    if index + 1 == rest.len() { self.run(command, is_last)? } else { self.test(command)? };
            }
        }
        Ok(status)
    }
}
