//! Runs text: parses one command at a time, so that each can change how the next is read.

pub mod encoding;

use shell_syntax::{Command, CommandKind, ErrorKind, Parser, Source, SyntaxError};
use wentle_sys::Errno;
use wentle_sys::fd::{self, OpenFlags};
use wentle_sys::fs;

use crate::exec::{Frame, FrameKind};
use crate::report::write_stderr;
use crate::{Flow, Input, Opt, Outcome, Shell, Status, Text, Unwind};

/// The whole of a file. After a signal, reading goes on if `goes_on` says so.
pub fn read_file(path: &[u8], mut goes_on: impl FnMut() -> bool) -> Result<Vec<u8>, Errno> {
    let file = fs::open(path, OpenFlags::READ | OpenFlags::CLOEXEC, 0)?;
    let mut text = Vec::new();
    let mut room = fs::fstat(file).map_or(0, |stat| stat.size as usize).saturating_add(1);
    let read = loop {
        match fd::read_onto(file, &mut text, room) {
            Ok(1..) => {
                room = if text.len() < text.capacity() {
                    text.capacity() - text.len()
                } else {
                    text.len().max(256)
                }
            }
            Err(Errno::EINTR) if goes_on() => {}
            other => break other,
        }
    };
    fd::close(file).and(read).map(|_| text)
}

/// Where lines come from.
pub enum Lines<'a> {
    /// What is left of a string or a file.
    Text(&'a [u8]),
    /// Standard input, of which commands may read the rest.
    Stdin,
}

impl Lines<'_> {
    fn is_exhausted(&self) -> bool {
        matches!(self, Self::Text(rest) if rest.iter().all(u8::is_ascii_whitespace))
    }
}

struct Reader<'a, 'b> {
    shell: &'a mut Shell,
    lines: &'a mut Lines<'b>,
    /// Whether `set -v` applies.
    echoes: bool,
    /// What a signal asked for while a line was awaited.
    interruption: Flow,
}

impl Source for Reader<'_, '_> {
    fn read_line(&mut self, buffer: &mut Vec<u8>, continuation: bool) {
        let start = buffer.len();
        match self.lines {
            Lines::Text(text) => text.read_line(buffer, continuation),
            Lines::Stdin => self.interruption = self.shell.read_script_line(buffer),
        }
        if buffer[start..].contains(&0) {
            buffer.retain(|&byte| byte != 0);
        }
        let line = &buffer[start..];
        self.shell.note_script_text(line);
        if self.echoes && self.shell.has(Opt::Verbose) && !line.is_empty() {
            write_stderr(&[line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
        }
    }

    fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.shell.alias(name)
    }
}

fn is_blank(command: &Command) -> bool {
    matches!(&command.kind, CommandKind::Sequence(commands) if commands.is_empty())
}

impl Shell {
    /// The value of the alias `name`, if aliases are being expanded.
    pub(crate) fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.has(Opt::ExpandAliases).then(|| self.aliases.get(name))?.map(|value| value.to_vec())
    }

    /// Starts keeping `BASH_COMMAND` up to date once a script mentions it.
    pub(crate) fn note_script_text(&mut self, text: &[u8]) {
        let mut underscores = memchr::memchr_iter(b'_', text);
        self.generators.records_commands |=
            underscores.any(|at| text[at..].starts_with(b"_COMMAND") && text[..at].ends_with(b"BASH"));
    }

    fn read_script_line(&mut self, buffer: &mut Vec<u8>) -> Flow {
        let mut chunk = [0; 512];
        loop {
            match fd::read_until(0, &mut chunk, b'\n') {
                Ok(count @ 1..) => {
                    buffer.extend_from_slice(&chunk[..count]);
                    if chunk[count - 1] == b'\n' {
                        return Ok(());
                    }
                }
                Err(Errno::EINTR) => self.check_signals()?,
                Ok(0) | Err(_) => return Ok(()),
            }
        }
    }

    /// The next command that is not blank, or the syntax error, reported already, that stands in its place.
    #[inline(never)]
    fn next_command(
        &mut self,
        parser: &mut Parser,
        lines: &mut Lines,
        origin: &[u8],
    ) -> Flow<Option<Result<Box<Command>, ErrorKind>>> {
        loop {
            let options = self.syntax_options();
            let mut reader = Reader {
                shell: self,
                lines,
                echoes: origin != b"command substitution",
                interruption: Ok(()),
            };
            let parsed = parser.next_command(&mut reader, options);
            reader.interruption?;
            parser.take_warnings().iter().for_each(|warning| self.report_syntax(warning, b""));
            match parsed {
                Ok(Some(command)) if is_blank(&command) => {}
                Ok(command) => return Ok(command.map(|command| Ok(Box::new(command)))),
                Err(error @ SyntaxError { kind, .. }) => {
                    self.report_syntax(&error, origin);
                    return Ok(Some(Err(kind)));
                }
            }
        }
    }

    /// Runs `text` as `eval` does. `origin` names it in syntax errors, and is empty for a file.
    pub(crate) fn eval(&mut self, text: &[u8], origin: &[u8]) -> Outcome {
        let kind = if origin.is_empty() { "source" } else { "eval" };
        self.check_call_depth(|| kind.as_bytes(), kind)?;
        let (builtin, line) = (std::mem::take(&mut self.builtin), self.line);
        let scope = std::mem::replace(&mut self.calls.eval_scope, self.vars.depth());
        self.calls.eval_depth += 1;
        let outcome = self.eval_commands(Lines::Text(text), origin);
        self.calls.eval_depth -= 1;
        (self.builtin, self.line, self.calls.eval_scope) = (builtin, line, scope);
        // An `exec` in the text has no say over the redirections around it.
        self.redirections.keep = false;
        outcome
    }

    fn eval_commands(&mut self, mut lines: Lines, origin: &[u8]) -> Outcome {
        let (mut parser, mut status) = (Parser::new(self.line.max(1)), 0);
        while let Some(parsed) = self.next_command(&mut parser, &mut lines, origin)? {
            let outcome = match parsed {
                Ok(_) if self.skips_commands() => continue,
                Ok(command) => self.execute(&command),
                Err(ErrorKind::ArrayLiteral) => Err(Unwind::Discard),
                Err(ErrorKind::Substitution) if !self.survives_errors() => Err(Unwind::Fatal),
                Err(_) => Err(Unwind::Misuse(2)),
            };
            status = match outcome {
                Err(Unwind::Discard) if !self.identity.forked => 1,
                other => other?,
            };
            self.status = status;
        }
        Ok(status)
    }

    fn skips_commands(&self) -> bool {
        self.has(Opt::Noexec) && !self.identity.interactive
    }

    /// Runs the decoded `text` of the file `path` as `source` does. `arguments` are only recorded.
    pub(crate) fn source(&mut self, path: &[u8], text: &[u8], arguments: &[Text]) -> Outcome {
        let call_line = std::mem::replace(&mut self.line, 1);
        let arguments = match arguments {
            [] => Some(Box::from([Text::new(path)])),
            _ => self.has(Opt::Extdebug).then(|| arguments.into()),
        };
        self.calls.push(Frame { kind: FrameKind::Source, source: Text::new(path), call_line, arguments });
        let suspended = self.traps.suspend(!self.has(Opt::Functrace), false, false);
        let outcome = self.eval(text, b"").map_err(|unwind| self.exit_early(unwind));
        self.calls.pop();
        self.line = call_line;
        let outcome = self.finish_call(outcome, call_line);
        self.traps.resume(suspended);
        outcome
    }

    /// Runs the shell's own script, or one request of a session, to its end.
    pub(crate) fn run_script(&mut self, mut lines: Lines) -> Outcome {
        let input = self.identity.input;
        let origin: &[u8] = if matches!(input, Input::String | Input::Session) { b"-c" } else { b"" };
        let mut parser = Parser::new(1);
        while let Some(parsed) = self.next_command(&mut parser, &mut lines, origin)? {
            let outcome = match parsed {
                Ok(_) if self.skips_commands() => continue,
                Ok(command) => {
                    // Without a trap or a job to see to, the last command of `-c` takes the shell's place.
                    let is_last =
                        input == Input::String && lines.is_exhausted() && !self.identity.interactive;
                    self.generators.command_number += i64::from(input != Input::String);
                    self.run(&command, is_last && command.redirects.is_empty())
                }
                Err(ErrorKind::ArrayLiteral) => Err(Unwind::Discard),
                Err(ErrorKind::Conditional) if input != Input::Session => break,
                Err(ErrorKind::Substitution) if input == Input::String => return Ok(127),
                Err(_) => return Ok(2),
            };
            match outcome {
                Ok(_) => {}
                Err(Unwind::Discard) => self.status = 1,
                Err(Unwind::Reset) if matches!(input, Input::File | Input::Stdin) => self.status = 1,
                unwinding => return unwinding,
            }
            if self.has(Opt::Onecmd) && input != Input::String {
                break;
            }
        }
        Ok(self.status)
    }

    /// Runs a command that the user typed. Returns a status if the shell is to exit.
    pub(crate) fn run_top_level(&mut self, command: &Command) -> Option<Status> {
        if is_blank(command) {
            return None;
        }
        // At a prompt the cost is nothing, and the text may not have passed through `note_script_text`.
        self.generators.records_commands |= self.traps.has_synthetic();
        let outcome = self.execute(command);
        self.absorb(outcome).or(self.has(Opt::Onecmd).then_some(self.status))
    }

    /// Takes any outcome at the top level of a persistent shell. Returns a status if it is to exit.
    pub(crate) fn absorb(&mut self, outcome: Outcome) -> Option<Status> {
        self.status = match outcome {
            Err(Unwind::Exit(status)) => return Some(status),
            Err(Unwind::Fatal) => 1,
            other => self.status_of(other),
        };
        self.out.clear();
        None
    }

    /// The status with which an error that ends a script leaves it.
    pub(crate) fn fatal_status(&self) -> Status {
        if self.identity.input == Input::String && !self.identity.forked { 127 } else { 1 }
    }

    fn status_of(&self, outcome: Outcome) -> Status {
        match outcome {
            Ok(status) | Err(Unwind::Exit(status) | Unwind::Return(status)) => status,
            Err(Unwind::Fail(status) | Unwind::Misuse(status)) => status,
            Err(Unwind::Break | Unwind::Continue) => self.status,
            Err(Unwind::Discard | Unwind::Reset) => 1,
            Err(Unwind::Fatal) => self.fatal_status(),
            Err(Unwind::Interrupt) => {
                self.end_interrupted_line();
                130
            }
            Err(Unwind::Abandon) => 124,
        }
    }

    /// Does what is left to do before this process exits, and returns its status.
    pub(crate) fn finish(&mut self, outcome: Outcome) -> Status {
        let status = self.run_exit_trap(self.status_of(outcome));
        self.leave_jobs();
        status
    }
}
