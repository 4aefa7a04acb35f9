//! Simple commands: expands the words, finds what the first one names, and runs that.

use shell_syntax::{Argument, AssignedValue, Assignment, Command, SimpleCommand, Symbol, WordKind, print};

use super::Arguments;
use super::assignments::written_target;
use crate::builtins::{self, Builtin, declare};
use crate::flow::{escalate, settle};
use crate::variables::Value;
use crate::{Flow, Opt, Outcome, Shell, Text, Unwind, expand, names};

/// What a command's name stands for.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(Symbol),
    Builtin(&'static Builtin),
    Program,
}

impl Shell {
    /// Runs a simple command. If it `replaces` the shell, a program is not given a process of its own.
    #[inline]
    pub(super) fn simple(&mut self, command: &Command, simple: &SimpleCommand, replaces: bool) -> Outcome {
        self.substitution_status = None;
        if simple.words.is_empty() {
            self.without_name(command, simple)
        } else if self.has(Opt::Keyword) {
            self.with_keywords(command, simple)
        } else {
            let fields = self.expand_arguments(&simple.words)?;
            self.with_fields(command, simple, fields, replaces)
        }
    }

    #[inline(never)]
    fn without_name(&mut self, command: &Command, simple: &SimpleCommand) -> Outcome {
        self.assign_all(&simple.assignments)?;
        self.set_last_argument(Text::EMPTY);
        if !command.redirects.is_empty() {
            let mark = self.redirections.mark();
            let redirected = self.redirect(&command.redirects);
            self.redirections.undo(mark);
            redirected?;
        }
        Ok(self.substitution_status.unwrap_or(0))
    }

    /// Under `set -k`, any word that looks like an assignment is one.
    #[inline(never)]
    fn with_keywords(&mut self, command: &Command, simple: &SimpleCommand) -> Outcome {
        let (mut fields, mut assignments) = (Vec::new(), Vec::new());
        for argument in &simple.words {
            let text = match argument {
                Argument::Word(word) => word.text.to_vec(),
                Argument::Assignment(assignment) => print::assignment(assignment),
            };
            match shell_syntax::parse_assignment(&text, self.syntax_options()) {
                Some(assignment) => assignments.push(assignment),
                None => fields.extend(self.expand_arguments(std::slice::from_ref(argument))?),
            }
        }
        self.vars.push_scope();
        let bound = self.bind_temporarily(&assignments, false);
        let outcome = bound.and_then(|()| self.with_fields(command, simple, fields, false));
        self.pop_scope();
        outcome
    }

    #[inline(never)]
    pub(super) fn expand_arguments(&mut self, arguments: &[Argument]) -> Flow<Vec<Text>> {
        let mut fields = Vec::with_capacity(arguments.len());
        for argument in arguments {
            match argument {
                Argument::Word(word) => {
                    expand::fields(self, word, &mut fields)?;
                    if let (Some(b']'), [name, .., field]) = (word.text.last(), &mut *fields)
                        && **name == *b"unset"
                    {
                        self.protect_written_key(&word.text, field);
                    }
                }
                Argument::Assignment(assignment) => {
                    let field = self.expand_declaration(assignment, &fields).map_err(escalate)?;
                    fields.push(field);
                }
            }
        }
        Ok(fields)
    }

    /// An assignment after `declare` or its kin, which are the `earlier` fields. An array is assigned at once,
    /// as in bash, and leaves only its name.
    fn expand_declaration(&mut self, assignment: &Assignment, earlier: &[Text]) -> Flow<Text> {
        let mut field = written_target(assignment);
        let word = match &assignment.value {
            AssignedValue::Scalar(word) => word,
            AssignedValue::Array(items) if assignment.subscript.is_none() => {
                return declare::assign_literal(self, earlier, assignment, items).map(|()| field);
            }
            AssignedValue::Array(_) => {
                return Err(self.raise(Unwind::Discard, &[&field, b": cannot assign list to array member"]));
            }
        };
        if let Some(subscript) = &assignment.subscript
            && !matches!(subscript.key().kind, WordKind::Plain)
        {
            let key = self.expand_key(subscript)?;
            field = [assignment.name.as_bytes(), b"[", &key, b"]"].concat().into();
            field = self.protect_key(&field).unwrap_or(field);
        }
        field.append(if assignment.append { b"+=" } else { b"=" });
        field.append(&self.expand_string(word)?);
        Ok(field)
    }

    fn with_fields(
        &mut self,
        command: &Command,
        simple: &SimpleCommand,
        fields: Vec<Text>,
        replaces: bool,
    ) -> Outcome {
        let Some(last) = fields.last().cloned() else { return self.without_name(command, simple) };
        let callee = self.callee(simple.name.or_else(|| Symbol::lookup(&fields[0])));
        let has_scope = !simple.assignments.is_empty() || matches!(callee, Callee::Function(_));
        if has_scope {
            self.vars.push_scope();
        }
        let mark = self.redirections.mark();
        let is_bare = simple.assignments.is_empty() && command.redirects.is_empty() && !self.has(Opt::Xtrace);
        let prepared = if is_bare { Ok(()) } else { self.prepare(command, simple, &fields, callee) };
        let outcome = prepared.and_then(|()| match callee {
            Callee::Function(name) => self.call_in_scope(name, Arguments::new(fields, 1)),
            Callee::Builtin(builtin) => match self.run_builtin(builtin, &fields[1..]) {
                Err(Unwind::Misuse(status)) if self.is_fatal(builtin) => Err(Unwind::Exit(status)),
                outcome => outcome,
            },
            Callee::Program => self.run_program(&fields, Some(command), replaces),
        });
        if !command.redirects.is_empty() {
            self.redirections.finish(mark);
        }
        if has_scope {
            self.pop_scope();
        }
        self.set_last_argument(last);
        outcome
    }

    /// Binds a command's assignments, traces it and performs its redirections.
    #[inline(never)]
    fn prepare(
        &mut self,
        command: &Command,
        simple: &SimpleCommand,
        fields: &[Text],
        callee: Callee,
    ) -> Flow {
        let is_special =
            matches!(callee, Callee::Builtin(builtin) if builtin.special) && self.has(Opt::Posix);
        self.bind_temporarily(&simple.assignments, is_special)?;
        if self.has(Opt::Xtrace) {
            let line = self.traced_words(fields);
            self.trace(&line);
        }
        if command.redirects.is_empty() {
            return Ok(());
        }
        let hidden = (!simple.assignments.is_empty()).then(|| self.vars.hide_scope());
        let redirected = self.redirect(&command.redirects);
        hidden.into_iter().for_each(|hidden| self.vars.reveal(hidden));
        if self.redirections.are_final {
            self.redirections.forget();
        }
        match (redirected, callee) {
            (Err(Unwind::Fail(status)), Callee::Builtin(builtin)) if self.is_fatal(builtin) => {
                Err(Unwind::Exit(status))
            }
            // Bash would have forked by now, so that only the child is affected.
            (Err(Unwind::Discard), Callee::Program) => Err(Unwind::Fail(1)),
            (Err(Unwind::Fatal), Callee::Program) => Err(Unwind::Fail(self.fatal_status())),
            (redirected, _) => redirected,
        }
    }

    /// Whether a misuse of `builtin` ends the shell.
    fn is_fatal(&self, builtin: &Builtin) -> bool {
        builtin.special && self.has(Opt::Posix) && !self.survives_errors()
    }

    #[inline]
    pub(super) fn callee(&self, name: Option<Symbol>) -> Callee {
        let Some(name) = name else { return Callee::Program };
        match self.find_builtin(name) {
            Some(builtin) if builtin.special && self.has(Opt::Posix) => Callee::Builtin(builtin),
            _ if self.functions.get(name).is_some() => Callee::Function(name),
            builtin => builtin.map_or(Callee::Program, Callee::Builtin),
        }
    }

    /// The builtin called `name`, unless it is disabled.
    #[inline]
    pub(crate) fn find_builtin(&self, name: Symbol) -> Option<&'static Builtin> {
        builtins::find(name).filter(|_| !self.commands.disabled.contains(&name))
    }

    /// Runs a builtin, and writes what it printed.
    #[inline]
    pub(crate) fn run_builtin(&mut self, builtin: &'static Builtin, args: &[Text]) -> Outcome {
        let outer = std::mem::replace(&mut self.builtin, builtin.name);
        let outcome = (builtin.run)(self, args);
        let flushed = self.flush();
        self.builtin = outer;
        outcome.and_then(|status| settle(flushed.map(|()| status)))
    }

    #[inline]
    fn set_last_argument(&mut self, last: Text) {
        self.vars.entry(names::LAST_ARGUMENT).value = Value::Text(last);
    }
}
