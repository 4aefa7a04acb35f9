//! Pipelines.

use shell_syntax::{
    Argument, Command, CommandKind, Operator, Parameter, SimpleCommand, Symbol, Word, WordKind, WordPart,
    print,
};
use wentle_sys::fd::{Fd, OpenFlags};
use wentle_sys::fs;
use wentle_sys::process::{Actions, Pid};

use super::Program;
use super::simple::Callee;
use super::subshell::{close, connect};
use crate::flow::settle;
use crate::jobs::{Launch, pipeline_status};
use crate::variables::Attributes;
use crate::{Flow, Opt, Outcome, Shell};

impl Shell {
    pub(super) fn pipeline(&mut self, command: &Command, stages: &[Command]) -> Outcome {
        let keeps_last = self.has(Opt::Lastpipe) && !self.controls_jobs();
        let (forked, kept) = stages.split_at(stages.len() - usize::from(keeps_last));
        let mut launch = Launch::foreground();
        let own = self.start_stages(&mut launch, forked, keeps_last).and_then(|input| {
            input.zip(kept.first()).map(|(input, last)| self.run_reading(input, last)).transpose()
        });
        let mut statuses = match own {
            Ok(_) => self.wait_foreground(launch, &|| print::command(command))?,
            Err(unwind) => {
                self.reclaim_terminal();
                return Err(unwind);
            }
        };
        statuses.extend(own?);
        self.pipe_status = statuses;
        Ok(pipeline_status(self.pipe_status.iter().copied(), self.has(Opt::Pipefail)))
    }

    /// Runs the last stage in the shell itself.
    fn run_reading(&mut self, input: Fd, stage: &Command) -> Outcome {
        let mark = self.redirections.mark();
        let outcome = match self.redirections.install(input, 0) {
            Ok(()) => self.execute(stage),
            Err(errno) => settle(Err(self.fail_errno(b"cannot duplicate fd 0", errno))),
        };
        self.redirections.undo(mark);
        outcome
    }

    /// Starts each stage. If the last one `is_piped` too, returns the end from which to read it.
    pub(super) fn start_stages(
        &mut self,
        launch: &mut Launch,
        stages: &[Command],
        is_piped: bool,
    ) -> Flow<Option<Fd>> {
        let mut input = None;
        if launch.is_background() && !self.controls_jobs() && !self.redirections.has_own_input() {
            input = fs::open(b"/dev/null", OpenFlags::READ | OpenFlags::CLOEXEC, 0).ok();
        }
        for (index, stage) in stages.iter().enumerate() {
            let pipe = (is_piped || index + 1 < stages.len()).then(|| self.pipe()).transpose();
            let started = pipe.and_then(|pipe| self.start_stage(launch, stage, input, pipe));
            input.into_iter().for_each(close);
            let pipe = pipe?;
            pipe.into_iter().for_each(|(_, output)| close(output));
            input = pipe.map(|(next_input, _)| next_input);
            launch.add(started.inspect_err(|_| input.into_iter().for_each(close))?);
        }
        Ok(input)
    }

    fn start_stage(
        &mut self,
        launch: &Launch,
        stage: &Command,
        input: Option<Fd>,
        pipe: Option<(Fd, Fd)>,
    ) -> Flow<Pid> {
        let mut actions = self.child_actions(launch);
        if let Some((next_input, _)) = pipe {
            actions.close(next_input);
        }
        input.into_iter().for_each(|input| connect(&mut actions, input, 0));
        pipe.into_iter().for_each(|(_, output)| connect(&mut actions, output, 1));
        let CommandKind::Simple(simple) = &stage.kind else {
            return self.fork(actions, |shell| {
                shell.jobs.own_table();
                shell.redirections.replaced_input |= input.is_some();
                // Copies of the old descriptors would keep their readers waiting until the stage ends.
                shell.line = stage.line;
                shell.redirect(&stage.redirects)?;
                shell.redirections.forget();
                match &stage.kind {
                    // The stage's own process is the subshell.
                    CommandKind::Subshell(body) => shell.subshell_body(body),
                    _ => shell.compound(stage, stage.redirects.is_empty()),
                }
            });
        };
        self.announce(stage)?;
        if let Some(pid) = self.spawn_directly(stage, simple, &actions) {
            return Ok(pid);
        }
        self.fork(actions, |shell| {
            shell.redirections.replaced_input |= input.is_some();
            shell.redirections.are_final = !stage.redirects.is_empty();
            settle(shell.simple(stage, simple, true))
        })
    }

    /// Starts a program without a subshell, if that makes no visible difference. Any failure is left for a subshell to report.
    pub(super) fn spawn_directly(
        &mut self,
        command: &Command,
        simple: &SimpleCommand,
        actions: &Actions,
    ) -> Option<Pid> {
        let is_inert = |argument: &Argument| matches!(argument, Argument::Word(word) if self.is_inert(word));
        let is_plain = simple.assignments.is_empty()
            && command.redirects.is_empty()
            && matches!(self.callee(Some(simple.name?)), Callee::Program)
            && ![Opt::Xtrace, Opt::Failglob, Opt::Keyword].into_iter().any(|option| self.has(option))
            && simple.words.iter().all(is_inert);
        let fields = is_plain.then(|| self.expand_arguments(&simple.words))?.ok()?;
        let path = match self.recall(&fields[0]) {
            Some(entry) => entry.path.clone(),
            None if fields[0].contains(&b'/') => fields[0].clone(),
            None => self.search_path(&fields[0])?,
        };
        let environment = self.environment(&path, false);
        Program::new(path, &fields, environment).spawn(actions).ok()
    }

    /// Whether expanding `word` changes nothing, cannot fail, and gives the same in a subshell.
    fn is_inert(&self, word: &Word) -> bool {
        match &word.kind {
            WordKind::Plain | WordKind::Constant(_) => true,
            WordKind::Parts(parts) => self.are_inert(parts),
            WordKind::Braces(_) => false,
        }
    }

    fn are_inert(&self, parts: &[WordPart]) -> bool {
        let nounset = self.has(Opt::Nounset);
        let is_plain = |name: Symbol| match self.vars.get(name) {
            Some(variable) => {
                !variable.is(Attributes::INDIRECT) && (!nounset || variable.value.scalar().is_some())
            }
            None => !nounset,
        };
        parts.iter().all(|part| match part {
            WordPart::Literal(_) | WordPart::Quoted(_) | WordPart::Tilde(_) => true,
            WordPart::DoubleQuoted(inner) => self.are_inert(inner),
            WordPart::Variable(name) => is_plain(*name),
            WordPart::Parameter(expansion)
                if !expansion.indirect && matches!(expansion.operator, Operator::Value) =>
            {
                match expansion.parameter {
                    Parameter::Positional(position) => !nounset || position as usize <= self.arguments.len(),
                    Parameter::Elements { name, .. } => is_plain(name),
                    Parameter::Arguments { .. } | Parameter::Count | Parameter::Status | Parameter::Pid => {
                        true
                    }
                    _ => false,
                }
            }
            _ => false,
        })
    }
}
