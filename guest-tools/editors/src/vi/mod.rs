//! `vi` and `ex`, with the everyday commands of Vim.
//!
//! Each command reads the keys that it needs through [`Vi::key`]. So a repeat, a macro and `:normal` need only put
//! keys in a queue.

mod ex;
mod files;
mod input;
mod insert;
mod motion;
mod normal;
mod objects;
mod operator;
mod settings;
mod words;

use std::collections::HashMap;
use std::path::PathBuf;

use command::{Args, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;
use posix_regex::Syntax;

use self::input::Keyboard;
use self::motion::Find;
use self::operator::Register;
use self::settings::Settings;
use crate::shared::buffer::Position;
use crate::shared::document::Document;
use crate::shared::pattern::Substitution;
use crate::shared::screen::Screen;
use crate::shared::view::View;

gnu_options::options! {
    enum Opt, "[OPTION]... [+COMMAND] [FILE]...",
        "Edit files on the screen, or with ex commands from standard input.\n\n\
         Type i to insert text and Esc to stop, then :wq to save and leave, or :q! to leave without saving.";
    Command "-c COMMAND" "run an ex command once the first file is read";
    Ex "-e, -E" "take ex commands from standard input";
    Silent "-s" "with -e, print only what commands are asked to print";
    ReadOnly "-R" "refuse to write without a '!'";
    Startup "-u FILE, -i FILE" "only NONE: no settings are ever read or kept";
    NoEffect "-n, -N, -b, -f, --clean, --noplugin, --not-a-term" "no effect";
}

#[derive(Clone, Copy, PartialEq)]
struct Selection {
    anchor: Position,
    is_linewise: bool,
}

#[derive(Default)]
struct Vi {
    /// Its buffer always has a line.
    document: Document,
    /// Whether that one line, if it is empty, stands for an empty file.
    is_blank: bool,
    files: Vec<PathBuf>,
    file_index: usize,
    /// `None` until the commands of `-c` have run, and in `ex`.
    screen: Option<Screen>,
    /// Where `ex` reads.
    script: Option<Reader>,
    view: View,
    settings: Settings,
    keyboard: Keyboard,
    /// The last row, and any that are shown above it until the next key.
    message: Vec<u8>,
    /// The mode's name, for the last row.
    mode: &'static str,

    selection: Option<Selection>,
    registers: HashMap<char, Register>,
    /// What moving up and down keeps to.
    column: Option<usize>,
    last_find: Option<Find>,
    searches_backwards: bool,
    substitution: Option<Substitution>,
    /// Whether a `:global` is running, in which a line that a substitution does not match is no error.
    is_in_global: bool,
    exit_status: Option<u8>,
}

/// Runs `vi`.
pub fn vi(args: Args) -> Result<u8> {
    run(args, false)
}

/// Runs `ex`.
pub fn ex(args: Args) -> Result<u8> {
    run(args, true)
}

/// The error of a key that can do nothing here. It has no message, but it ends a macro.
fn beep() -> Error {
    Error::new("")
}

fn run(args: Args, mut is_ex: bool) -> Result<u8> {
    let (mut parser, mut vi, mut commands) = (Opt::parser(args), Vi::default(), Vec::new());
    (vi.document.search.syntax, vi.document.search.is_vim) = (Syntax::Basic, true);
    loop {
        let option = parser.next_option()?;
        for operand in parser.take_operands() {
            match operand.as_bytes() {
                b"-" => return Err(Error::new("editing standard input is not supported")),
                b"+" => commands.push(b"$".into()),
                [b'+', command @ ..] => commands.push(command.to_vec()),
                _ => vi.files.push(operand.into()),
            }
        }
        match option {
            None => break,
            Some(Opt::Command) => commands.push(parser.bytes()),
            Some(Opt::Ex) => is_ex = true,
            Some(Opt::Silent) if !is_ex => return Err(Error::usage("-s is supported only after -e")),
            Some(Opt::ReadOnly) => vi.settings.is_read_only = true,
            Some(Opt::Startup) if parser.value() != "NONE" => {
                return Err(Error::usage("-u and -i support only NONE"));
            }
            Some(_) => {}
        }
    }
    vi.open(vi.files.first().cloned())?;
    if is_ex {
        vi.script = Some(Reader::new(Input::stdin()));
        vi.document.go_to_line(usize::MAX);
        return vi.run_script(commands);
    }
    let mut failures = Vec::new();
    for command in commands {
        if !vi.attempt(|vi| vi.ex_line(&command)) {
            failures.push(String::from_utf8_lossy(&vi.message).into_owned());
        }
    }
    match vi.exit_status.is_none().then(Screen::open).transpose() {
        Ok(Some(screen)) => vi.screen = Some(screen),
        // There will be no screen to show them on.
        opened => {
            failures.iter().for_each(command::warn);
            opened?;
            vi.exit_status = vi.exit_status.max(Some((!failures.is_empty()).into()));
        }
    }
    vi.interact()
}

impl Vi {
    /// Runs a command that the user gave, and returns whether it worked. If not, the message says why.
    fn attempt(&mut self, command: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        if self.exit_status.is_some() {
            return true;
        }
        self.document.buffer.start_step(self.document.cursor);
        let result = command(self);
        self.settle();
        result.map_err(|error| self.message = error.to_string().into()).is_ok()
    }

    /// Keeps a line in the buffer, and the cursor on a character.
    fn settle(&mut self) {
        let Document { buffer, cursor, .. } = &mut self.document;
        if buffer.len() == 0 {
            buffer.splice(0..0, vec![Vec::new()]);
            self.is_blank = true;
        }
        *cursor = buffer.clamp(*cursor);
        if self.selection.is_none() && cursor.byte > 0 && *cursor == buffer.end_of(cursor.line) {
            *cursor = buffer.before(*cursor).unwrap_or(*cursor);
        }
        self.selection.iter_mut().for_each(|selection| selection.anchor = buffer.clamp(selection.anchor));
    }

    fn interact(&mut self) -> Result<u8> {
        loop {
            if let Some(status) = self.exit_status {
                return Ok(status);
            }
            if self.keyboard.is_hung_up {
                return Err(self.document.rescue(&self.contents()));
            }
            self.attempt(Self::normal_command);
        }
    }

    /// Runs `commands` and then those on standard input. Nothing is saved at its end.
    fn run_script(&mut self, commands: Vec<Vec<u8>>) -> Result<u8> {
        let (mut commands, mut has_failed) = (commands.into_iter(), false);
        while self.exit_status.is_none()
            && let Some(line) = commands.next().map_or_else(|| self.script_line(), |line| Ok(Some(line)))?
        {
            if !self.attempt(|vi| vi.ex_line(&line)) {
                has_failed = true;
                command::warn(String::from_utf8_lossy(&self.message));
            }
        }
        Ok(self.exit_status.unwrap_or(0).max(has_failed.into()))
    }

    fn script_line(&mut self) -> Result<Option<Vec<u8>>> {
        Output::stdout().flush()?;
        let Some(script) = &mut self.script else {
            return Err(Error::new("This command is supported only in ex"));
        };
        Ok(script.line(b'\n')?.map(Vec::from))
    }

    /// Shows a command's output.
    fn print(&mut self, line: &[u8]) -> Result<()> {
        if self.script.is_some() {
            return Output::stdout().put_record(line, b'\n');
        }
        self.message.extend((!self.message.is_empty()).then_some(b'\n').iter().chain(line));
        Ok(())
    }
}
