//! The shell at a prompt: read a command through the line editor, remember it, run it, and ask again.
//!
//! On a terminal that is not dumb, OSC 133 marks tell it where each prompt (A), input (B) and output (C) begins,
//! and how the command ended (D).

mod completion;
mod history;
mod keyboard;

use shell_editor::Editor;
use shell_syntax::{Parser, Source};
use wentle_sys::tty;

pub use self::history::{Memory, read_file, store};
pub use self::keyboard::edit_line;
use crate::names::{self, named};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::variables::Value;
use crate::{Opt, Shell, Status, Text, Unwind};

/// The status after Ctrl-C.
const INTERRUPTED: Status = 130;

/// What the shell keeps for the person at its prompt. It allocates nothing in a script.
#[derive(Default)]
pub struct Interaction {
    pub editor: Editor,
    pub memory: Memory,
}

/// Sets the variables that start-up files expect to find, and may change.
pub fn prepare(shell: &mut Shell) {
    let file = [&shell.get(names::HOME).unwrap_or_default(), &b"/.bash_history"[..]].concat();
    let defaults: [(_, &[u8]); 5] = [
        ("PS1", br"\s-\v\$ "),
        ("PS2", b"> "),
        ("HISTSIZE", b"500"),
        ("HISTFILESIZE", b"500"),
        ("HISTFILE", &file),
    ];
    for (name, value) in defaults {
        if shell.get_named(name).is_none() {
            let _ = shell.set(named(name), value.into());
        }
    }
    note_window_size(shell);
}

/// Prompts for commands until the shell is to exit, and returns its status.
pub fn run(shell: &mut Shell) -> Status {
    shell.load_history();
    let mut prompter =
        Prompter { shell, unread: Vec::new(), command: Vec::new(), stop: None, phase: Phase::Idle, ends: 0 };
    let mut parser = Parser::new(1);
    let status = loop {
        if let Some(status) = prompter.next_command(&mut parser) {
            break status;
        }
    };
    shell.save_history();
    status
}

/// Why reading a command ended early.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    EndOfInput,
    /// History expansion failed, or was only to be shown.
    Withdrawn,
    Unwind(Unwind),
}

/// How far the last prompt has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    Prompted,
    Running,
}

struct Prompter<'a> {
    shell: &'a mut Shell,
    /// The lines of a paste or a recalled entry that the parser has yet to take.
    unread: Vec<u8>,
    /// The lines of the command being read.
    command: Vec<u8>,
    stop: Option<Stop>,
    phase: Phase,
    /// How many times in a row the input has ended.
    ends: i64,
}

impl Prompter<'_> {
    /// Reads and runs one command. Returns a status if the shell is to exit.
    fn next_command(&mut self, parser: &mut Parser) -> Option<Status> {
        self.command.clear();
        let options = self.shell.syntax_options();
        let parsed = parser.next_command(self, options);
        let warnings = parser.take_warnings();
        match self.stop.take() {
            Some(Stop::EndOfInput) if self.command.is_empty() => return self.end_of_input(),
            Some(Stop::Withdrawn) => {
                self.unread.clear();
                return None;
            }
            Some(Stop::Unwind(unwind)) => {
                self.unread.clear();
                if unwind != Unwind::Interrupt {
                    return self.shell.absorb(Err(unwind));
                }
                self.shell.status = INTERRUPTED;
                return None;
            }
            Some(Stop::EndOfInput) => write_stderr(b"\n"),
            None => {}
        }
        self.ends = 0;
        self.shell.remember_command(&self.command);
        let is_blank = matches!(self.command.trim_ascii_start(), [] | [b'#', ..]);
        if !is_blank {
            self.start_running();
        }
        warnings.iter().for_each(|warning| self.shell.report_syntax(warning, b""));
        match parsed {
            Ok(Some(command)) => {
                let exit = self.shell.run_top_level(&command);
                self.shell.generators.command_number += i64::from(!is_blank);
                if self.shell.status == INTERRUPTED {
                    self.unread.clear();
                }
                exit.or(self.shell.has(Opt::Onecmd).then_some(self.shell.status))
            }
            Ok(None) => None,
            Err(error) => {
                self.shell.report_syntax(&error, b"");
                self.shell.status = 2;
                self.unread.clear();
                None
            }
        }
    }

    fn start_running(&mut self) {
        let text = self.prompt("PS0");
        write_stderr(&shell_editor::strip_markers(&text));
        if std::mem::replace(&mut self.phase, Phase::Running) != Phase::Running && self.marks() {
            write_stderr(b"\x1b]133;C\x07");
        }
    }

    fn end_of_input(&mut self) -> Option<Status> {
        let word: &[u8] = if self.shell.has(Opt::LoginShell) { b"logout" } else { b"exit" };
        let ignored = match self.shell.get(names::IGNOREEOF) {
            Some(count) if tty::is_terminal(0) => parse_integer(&count).unwrap_or(10),
            _ => 0,
        };
        self.ends += 1;
        if self.ends <= ignored {
            write_stderr(&[b"Use \"", word, b"\" to leave the shell.\n"].concat());
            return None;
        }
        write_stderr(&[word, b"\n"].concat());
        self.shell.may_exit().then_some(self.shell.status)
    }

    /// Does what comes before the primary prompt, and returns that prompt.
    fn begin_prompt(&mut self) -> Result<Vec<u8>, Stop> {
        match std::mem::replace(&mut self.phase, Phase::Prompted) {
            Phase::Running if self.marks() => {
                write_stderr(format!("\x1b]133;D;{}\x07", self.shell.status).as_bytes())
            }
            Phase::Prompted if self.marks() => write_stderr(b"\x1b]133;D\x07"),
            _ => {}
        }
        self.shell.notify_jobs();
        if self.shell.has(Opt::Checkwinsize) {
            note_window_size(self.shell);
        }
        self.shell.number_next_command();
        self.run_prompt_commands()?;
        let prompt = self.prompt("PS1");
        if !self.marks() {
            return Ok(prompt);
        }
        Ok([b"\x01\x1b]133;A\x07\x02", &prompt[..], b"\x01\x1b]133;B\x07\x02"].concat())
    }

    /// Runs `PROMPT_COMMAND`, which leaves `$?`, `PIPESTATUS` and `$_` as they were.
    fn run_prompt_commands(&mut self) -> Result<(), Stop> {
        let shell = &mut *self.shell;
        let commands =
            shell.lookup(named("PROMPT_COMMAND")).map(|variable| &variable.value).map(Value::elements);
        for command in commands.unwrap_or_default() {
            let (status, pipe_status) = (shell.status, shell.pipe_status.clone());
            let last_argument = shell.get(names::LAST_ARGUMENT).unwrap_or_default();
            let outcome = shell.eval(&command, b"PROMPT_COMMAND");
            if let Some(status) = shell.absorb(outcome) {
                return Err(Stop::Unwind(Unwind::Exit(status)));
            }
            let _ = shell.set(names::LAST_ARGUMENT, last_argument);
            (shell.status, shell.pipe_status) = (status, pipe_status);
        }
        Ok(())
    }

    fn prompt(&mut self, name: &str) -> Vec<u8> {
        let status = self.shell.status;
        let prompt = self.shell.get_named(name).map(|text| self.shell.expand_prompt(&text));
        self.shell.status = status;
        prompt.unwrap_or_default()
    }

    fn marks(&mut self) -> bool {
        tty::is_terminal(0) && tty::is_terminal(2) && !keyboard::is_dumb(self.shell)
    }

    fn next_line(&mut self, continuation: bool) -> Result<Vec<u8>, Stop> {
        if self.unread.is_empty() {
            let prompt = if continuation { self.prompt("PS2") } else { self.begin_prompt()? };
            self.unread =
                keyboard::read_line(self.shell, &prompt).map_err(Stop::Unwind)?.ok_or(Stop::EndOfInput)?;
            self.unread.push(b'\n');
        }
        let end = memchr::memchr(b'\n', &self.unread).map_or(self.unread.len(), |newline| newline + 1);
        let line = self.unread.drain(..end).filter(|byte| *byte != 0).collect();
        self.shell.expand_history(&self.command, line).ok_or(Stop::Withdrawn)
    }
}

impl Source for Prompter<'_> {
    fn read_line(&mut self, buffer: &mut Vec<u8>, continuation: bool) {
        if self.stop.is_some() {
            return;
        }
        match self.next_line(continuation) {
            Ok(line) => {
                if self.shell.has(Opt::Verbose) {
                    write_stderr(&line);
                }
                self.command.extend(&line);
                buffer.extend(line);
            }
            Err(stop) => self.stop = Some(stop),
        }
    }

    fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.shell.alias(name)
    }
}

fn note_window_size(shell: &mut Shell) {
    let Ok(size) = tty::size(0) else { return };
    for (name, value) in [("LINES", size.rows), ("COLUMNS", size.columns)] {
        if value > 0 {
            let _ = shell.set(named(name), Text::from(i64::from(value)));
        }
    }
}
