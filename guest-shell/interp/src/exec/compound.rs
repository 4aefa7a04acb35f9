//! `if`, `case`, `(( ))` and the loops.

use std::ops::ControlFlow::{self, Break, Continue};

use shell_syntax::{Arith, ArithFor, ArmEnd, Case, CaseArm, Command, For, If, Loop, Symbol, is_name, print};

use crate::flow::FAILURE;
use crate::variables::{Attributes, Target};
use crate::{Flow, Opt, Outcome, Shell, Status, Text, Unwind, expand};

impl Shell {
    #[inline]
    pub(super) fn if_command(&mut self, command: &If) -> Outcome {
        for (condition, body) in &command.branches {
            if self.test(condition)? == 0 {
                return self.execute(body);
            }
        }
        command.otherwise.as_ref().map_or(Ok(0), |body| self.execute(body))
    }

    pub(super) fn arith_command(&mut self, arith: &Arith) -> Outcome {
        let value =
            if self.has(Opt::Xtrace) { self.traced_arithmetic(arith) } else { self.arithmetic(arith, "((") };
        Ok(Status::from(value? == 0))
    }

    pub(super) fn case(&mut self, command: &Command, case: &Case) -> Outcome {
        if !self.announce_traced(command)? {
            return Ok(0);
        }
        let subject = self.expand_string(&case.subject)?;
        let (mut status, mut falls_through) = (0, false);
        for arm in &case.arms {
            if falls_through || self.arm_matches(arm, &subject)? {
                status = self.execute(&arm.body)?;
                falls_through = arm.end == ArmEnd::FallThrough;
                if arm.end == ArmEnd::Break {
                    break;
                }
            }
        }
        Ok(status)
    }

    fn arm_matches(&mut self, arm: &CaseArm, subject: &[u8]) -> Flow<bool> {
        let (extglob, nocase) = (self.has(Opt::Extglob), self.has(Opt::Nocasematch));
        let options = shell_pattern::Options { extglob, nocase, utf8: self.utf8() };
        for word in &arm.patterns {
            if expand::matches(self, word, options, subject)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Announces and traces the head of a `case`, `for` or `select`.
    pub(super) fn announce_traced(&mut self, command: &Command) -> Flow<bool> {
        let runs = self.announce(command)?;
        if self.has(Opt::Xtrace) {
            self.trace(print::head(command).trim_ascii_end());
        }
        Ok(runs)
    }

    pub(super) fn in_loop(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.loop_depth += 1;
        let outcome = run(self);
        self.loop_depth -= 1;
        outcome
    }

    /// Whether a loop goes on after a part of it ended with `outcome`, and with what status.
    #[inline]
    pub(super) fn after_round(&mut self, outcome: Outcome) -> Flow<ControlFlow<Status, Status>> {
        match outcome {
            Ok(status) => Ok(Continue(status)),
            Err(unwind @ (Unwind::Break | Unwind::Continue)) => {
                self.loops_to_leave -= 1;
                match unwind {
                    _ if self.loops_to_leave > 0 => Err(unwind),
                    Unwind::Break => Ok(Break(self.status)),
                    _ => Ok(Continue(self.status)),
                }
            }
            Err(unwind) => Err(unwind),
        }
    }

    pub(super) fn while_loop(&mut self, parts: &Loop) -> Outcome {
        let mut status = 0;
        loop {
            let outcome = match self.test(&parts.condition) {
                Ok(tested) if (tested == 0) == parts.until => return Ok(status),
                Ok(_) => self.execute(&parts.body),
                unwinding => unwinding,
            };
            match self.after_round(outcome)? {
                Continue(last) => status = last,
                Break(last) => return Ok(last),
            }
        }
    }

    pub(super) fn for_loop(&mut self, command: &Command, parts: &For) -> Outcome {
        let mut status = 0;
        for item in self.loop_items(command, parts)? {
            if !self.announce_traced(command)? {
                continue;
            }
            self.set_loop_variable(parts.name, item)?;
            let outcome = self.execute(&parts.body);
            match self.after_round(outcome)? {
                Continue(last) => status = last,
                Break(last) => return Ok(last),
            }
        }
        Ok(status)
    }

    pub(super) fn loop_items(&mut self, command: &Command, parts: &For) -> Flow<Vec<Text>> {
        self.line = command.line;
        if !is_name(parts.name.as_bytes()) {
            self.fail_identifier(parts.name.as_bytes());
            return Err(if self.has(Opt::Posix) && !self.survives_errors() {
                Unwind::Exit(2)
            } else {
                FAILURE
            });
        }
        self.expand_words(&parts.words)
    }

    /// A nameref is pointed at each item in turn, rather than followed.
    fn set_loop_variable(&mut self, name: Symbol, item: Text) -> Flow {
        match self.vars.get(name) {
            Some(variable) if variable.is(Attributes::NAMEREF) => self.assign(&Target::of(name), item, false),
            _ => self.set(name, item),
        }
    }

    pub(super) fn arith_loop(&mut self, command: &Command, parts: &ArithFor) -> Outcome {
        let mut status = 0;
        self.loop_clause(command, &parts.init)?;
        while self.loop_clause(command, &parts.condition)? {
            let outcome = self.execute(&parts.body);
            match self.after_round(outcome)? {
                Continue(last) => status = last,
                Break(last) => return Ok(last),
            }
            self.loop_clause(command, &parts.step)?;
        }
        Ok(status)
    }

    #[inline]
    fn loop_clause(&mut self, command: &Command, clause: &Arith) -> Flow<bool> {
        self.line = command.line;
        if self.traps.on_debug.is_some() && !self.debug_trap(|| [b"((", &clause.text[..], b"))"].concat())? {
            return Ok(false);
        }
        Ok(self.arith_command(clause)? == 0)
    }
}
