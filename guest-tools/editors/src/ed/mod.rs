//! `ed`, with GNU's commands and messages.

mod commands;
mod files;
mod substitute;

use std::collections::VecDeque;
use std::io::IsTerminal;

use command::{Args, Error, Input, OsStringExt, Output, Reader, Result};
use gnu_options::Options;
use posix_regex::Syntax;

use crate::shared::document::Document;
use crate::shared::pattern::Substitution;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]", "Edit FILE with commands from standard input.";
    Script "-s, --script" "do not print byte counts, or the '!' after a shell command";
    Quiet "-q, --quiet, --silent" "print nothing on standard error";
    Verbose "-v, --verbose" "explain each error";
    Prompt "-p, --prompt=TEXT" "print TEXT before each command";
    Extended "-E, --extended-regexp" "use extended regular expressions";
    Loose "-l, --loose-exit-status" "exit with 0 even if a command failed";
}

const UNSAVED: &str = "Warning: buffer modified";

/// How lines are printed after a command.
#[derive(Clone, Copy, Default)]
struct Printing {
    is_wanted: bool,
    has_numbers: bool,
    is_unambiguous: bool,
}

#[derive(Default)]
struct Ed {
    document: Document,
    input: Option<Reader>,
    /// The lines that are left of a global command's list, which then stand in for the input.
    list: Option<VecDeque<Vec<u8>>>,
    cut: Vec<Vec<u8>>,
    substitution: Option<(Substitution, Printing)>,
    last_shell_command: Option<Vec<u8>>,
    last_error: Option<String>,
    /// Whether the last command was refused since the buffer is not saved. Then the next is not.
    has_warned: bool,
    /// Whether the next `u` takes back an undo.
    has_undone: bool,
    has_quit: bool,

    prompt: Vec<u8>,
    shows_prompt: bool,
    is_script: bool,
    is_quiet: bool,
    is_verbose: bool,
}

/// Runs `ed`.
pub fn ed(args: Args) -> Result<u8> {
    let (mut parser, mut is_loose) = (Opt::parser(args), false);
    let mut ed = Ed { input: Some(Reader::new(Input::stdin())), prompt: b"*".into(), ..Ed::default() };
    ed.document.search.syntax = Syntax::Basic;
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Script => ed.is_script = true,
            Opt::Quiet => ed.is_quiet = true,
            Opt::Verbose => ed.is_verbose = true,
            Opt::Prompt => (ed.prompt, ed.shows_prompt) = (parser.bytes(), true),
            Opt::Extended => ed.document.search.syntax = Syntax::Extended,
            Opt::Loose => is_loose = true,
        }
    }
    let mut operands = parser.operands();
    ed.is_script |= operands.extract_if(.., |operand| *operand == "-").count() > 0;
    gnu_options::expect_operands(&operands, 0, 1)?;
    // A script in a file stops at its first error. One that is typed or piped goes on.
    let stops = Input::stdin().metadata().is_ok_and(|found| found.is_file());
    if let Some(name) = operands.pop()
        && let Err(error) = ed.edit(&name.into_vec())
    {
        ed.last_error = Some(error.to_string());
        if stops {
            return Ok(2);
        }
    }
    let has_failed = ed.run(stops)?;
    Ok(if is_loose { 0 } else { has_failed })
}

impl Ed {
    /// Runs commands to the end, and returns the exit status.
    fn run(&mut self, stops_at_error: bool) -> Result<u8> {
        let (mut out, mut status) = (Output::stdout(), 0);
        while !self.has_quit {
            out.put(if self.shows_prompt { &self.prompt } else { b"" })?;
            out.flush()?;
            let line = self.next_line()?;
            let is_end = line.is_none();
            self.document.buffer.start_step(self.document.cursor);
            let result = self.execute(&line.unwrap_or(b"q".into()));
            self.has_warned = result.as_ref().is_err_and(|error| error.to_string() == UNSAVED);
            let Err(error) = result else { continue };
            out.put(b"?\n")?;
            if self.is_verbose {
                writeln!(out, "{error}")?;
            }
            self.last_error = Some(error.to_string());
            status = if is_end && status == 0 { 2 } else { 1 };
            if stops_at_error {
                break;
            }
            if is_end && std::io::stdin().is_terminal() {
                self.input = Some(Reader::new(Input::stdin()));
            }
        }
        Ok(status)
    }

    fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        match (&mut self.list, &mut self.input) {
            (Some(list), _) => Ok(list.pop_front()),
            (_, Some(input)) => Ok(input.line(b'\n')?.map(Vec::from)),
            _ => Ok(None),
        }
    }

    /// `first` and the lines that backslashes continue it on, each with its backslash.
    fn continued(&mut self, first: &[u8]) -> Result<Vec<Vec<u8>>> {
        let mut lines = vec![first.to_vec()];
        while lines
            .last()
            .is_some_and(|last| last.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1)
        {
            lines.push(self.next_line()?.ok_or_else(|| Error::new("Unexpected end-of-file"))?);
        }
        Ok(lines)
    }

    fn expect_saved(&self) -> Result<()> {
        if self.document.buffer.is_modified() && !self.has_warned { Err(Error::new(UNSAVED)) } else { Ok(()) }
    }
}
