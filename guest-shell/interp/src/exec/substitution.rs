//! `$( )`, `<( )` and `>( )`.

use shell_syntax::{Command, CommandKind, FileMode, Redirect, RedirectFd, RedirectKind, Substitution, Word};
use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd, OpenFlags};
use wentle_sys::process::Pid;

use super::redirect::move_high;
use super::subshell::{close, connect};
use crate::flow::settle;
use crate::{Flow, Opt, Outcome, Shell, Text};

/// The file that `$(< file)` names.
fn file_to_read(command: &Command) -> Option<&Word> {
    match (&command.kind, &*command.redirects) {
        (
            CommandKind::Simple(simple),
            [Redirect { fd: RedirectFd::Number(0), kind: RedirectKind::File(FileMode::Read, word) }],
        ) if simple.words.is_empty() && simple.assignments.is_empty() => Some(word),
        _ => None,
    }
}

impl Shell {
    /// The output of `commands`, without its final newlines.
    pub(crate) fn substitute_command(&mut self, commands: &Substitution) -> Flow<Text> {
        let mut output = Vec::new();
        let status = match self.parsed_body(commands) {
            Some(Command { kind: CommandKind::Sequence(none), .. }) if none.is_empty() => {
                return Ok(Text::EMPTY);
            }
            Some(body) if let Some(word) = file_to_read(body) => {
                settle(self.read_file_into(word, &mut output))?
            }
            _ => self.capture(commands, &mut output)?,
        };
        (self.status, self.substitution_status) = (status, Some(status));
        if output.contains(&0) {
            self.warn(&[b"warning: command substitution: ignored null byte in input"]);
            output.retain(|&byte| byte != 0);
        }
        while output.pop_if(|byte| *byte == b'\n').is_some() {}
        output.shrink_to_fit();
        Ok(output.into())
    }

    /// The tree that was parsed with the script, unless aliases could make it differ.
    fn parsed_body<'a>(&self, commands: &'a Substitution) -> Option<&'a Command> {
        commands.body.as_ref().filter(|_| self.aliases.len() == 0 || !self.has(Opt::ExpandAliases))
    }

    fn read_file_into(&mut self, word: &Word, output: &mut Vec<u8>) -> Outcome {
        let path = self.redirection_target(word)?;
        let file = self.open(&path, OpenFlags::READ)?;
        self.drain(file, output).map(|()| 0)
    }

    fn capture(&mut self, commands: &Substitution, output: &mut Vec<u8>) -> Outcome {
        let (reader, writer) = self.pipe()?;
        let started = self.start_substitution(commands, reader, writer, 1);
        let pid = started.inspect_err(|_| close(reader))?;
        self.drain(reader, output)?;
        self.wait_for_helper(pid)
    }

    /// Reads `input` to its end, and closes it.
    fn drain(&mut self, input: Fd, output: &mut Vec<u8>) -> Flow {
        let drained = loop {
            // Most output is tiny, and a small heap makes forks cheap.
            let room = (output.capacity() - output.len()).max(output.len().clamp(128, 1 << 20) / 2);
            match fd::read_onto(input, output, room.max(128)) {
                Ok(1..) => {}
                Err(Errno::EINTR) if let Err(unwind) = self.notice_signals() => break Err(unwind),
                Err(Errno::EINTR) => {}
                Err(Errno::ENOMEM) => {
                    *output = Vec::new();
                    self.warn(&[b"command substitution: ", Errno::ENOMEM.text().as_bytes()]);
                    break Err(crate::Unwind::Fatal);
                }
                Ok(0) | Err(_) => break Ok(()),
            }
        };
        close(input);
        drained
    }

    /// Starts `commands` with `theirs` as descriptor `target`, and closes that end here.
    fn start_substitution(&mut self, commands: &Substitution, ours: Fd, theirs: Fd, target: Fd) -> Flow<Pid> {
        let mut actions = self.traps.child_actions();
        actions.close(ours);
        connect(&mut actions, theirs, target);
        if target == 0 {
            actions.substitution(target);
        }
        let body = self.parsed_body(commands);
        let spawned = match body {
            Some(command @ Command { kind: CommandKind::Simple(simple), .. })
                if self.traps.on_debug.is_none() =>
            {
                self.spawn_directly(command, simple, &actions)
            }
            _ => None,
        };
        let run = |shell: &mut Self| {
            let errexit = shell.has(Opt::Errexit) && shell.has(Opt::InheritErrexit);
            shell.options.set(Opt::Errexit, errexit);
            shell.options.set(Opt::Verbose, false);
            let Some(body) = body else { return shell.eval(&commands.source, b"command substitution") };
            if let Some(word) = file_to_read(body) {
                let mut contents = Vec::new();
                shell.read_file_into(word, &mut contents)?;
                shell.out = contents;
                return shell.flush().map(|()| 0);
            }
            shell.calls.eval_depth += 1;
            shell.run(body, true)
        };
        let pid = spawned.map_or_else(|| self.fork(actions, run), Ok);
        close(theirs);
        pid
    }

    /// The path from which to read the output of `commands` or, unless `readable`, to write their input.
    pub(crate) fn substitute_process(&mut self, commands: &Substitution, readable: bool) -> Flow<Text> {
        self.jobs.reap();
        let (reader, writer) = self.pipe()?;
        let (ours, theirs) = if readable { (reader, writer) } else { (writer, reader) };
        let ours = move_high(ours, OpenFlags::empty());
        let started = self.start_substitution(commands, ours, theirs, Fd::from(readable));
        self.redirections.add_substitution(ours);
        self.jobs.add_helper(started?);
        Ok([b"/dev/fd/", &*Text::from(i64::from(ours))].concat().into())
    }
}
