//! The jq language and command, as of jq 1.8.
//!
//! `syntax` compiles a filter to a tree, `eval` runs it, and `builtins` is its library.
//!
//! The jaq crates implement a dialect that differs on purpose, in the core rather than the library: its
//! updates do not go through paths or create what is missing, it has no `?//`, and it orders the outputs of
//! operators and words its errors in its own way. On 216 examples from jq's manual and regex tests, jaq-all
//! 0.4 gave jq's output for 193.

mod builtins;
pub mod embed;
mod eval;
mod inputs;
mod json;
mod options;
mod stop;
mod syntax;
mod value;

use command::{Args, Error, Output, Result};

use crate::eval::Machine;
use crate::inputs::Inputs;
use crate::json::Style;
use crate::options::Settings;
use crate::stop::{Run, Stop, error};
use crate::syntax::CompileError;
use crate::value::Value;

const LAST_OUTPUT_FALSE: u8 = 1;
const SYSTEM_ERROR: u8 = 2;
const COMPILE_ERROR: u8 = 3;
const NO_OUTPUT: u8 = 4;
const RUNTIME_ERROR: u8 = 5;

/// The `jq` command.
pub fn jq(args: Args) -> Result<u8> {
    command::set_failure_status(SYSTEM_ERROR);
    let mut settings = Settings::new(args)?;
    let program = syntax::compile(&settings.filter, &settings.variables, &settings.library_path).map_err(
        |CompileError(message)| {
            Error::new(format!("error: {message}\njq: 1 compile error")).with_status(COMPILE_ERROR)
        },
    )?;
    // The program lasts as long as the process, so the bindings can point into it freely.
    let program = Box::leak(Box::new(program));
    let machine = Machine::new(program, Inputs::new(std::mem::take(&mut settings.files), settings.format));
    let mut printer =
        Printer { settings: &settings, out: Output::stdout(), text: Vec::new(), last_was_true: None };

    let (mut last_run_failed, mut null) = (false, Some(Value::Null));
    loop {
        let input = if settings.null_input { Ok(null.take()) } else { machine.inputs.borrow_mut().next() };
        let parse_error = |why| Error::new(format!("parse error: {why}")).with_status(RUNTIME_ERROR);
        let Some(input) = input.map_err(parse_error)? else { break };
        let outcome = machine.run(input, &mut |item| printer.print(&item.value));
        last_run_failed = outcome.is_err();
        let position = || machine.inputs.borrow().position();
        match outcome {
            Ok(()) | Err(Stop::Break(_)) => {}
            Err(Stop::Error(Value::String(message))) => {
                command::warn(format_args!("error (at {}): {}", position(), &*message))
            }
            Err(Stop::Error(thrown)) => {
                command::warn(format_args!("error (at {}) (not a string): {thrown}", position()))
            }
            Err(Stop::Halt(status)) => return Ok(status),
            Err(Stop::Fatal(error)) => return Err(error),
        }
    }
    Ok(match printer.last_was_true {
        _ if machine.inputs.borrow().has_unreadable_file => SYSTEM_ERROR,
        _ if last_run_failed => RUNTIME_ERROR,
        None if settings.exit_status => NO_OUTPUT,
        Some(false) if settings.exit_status => LAST_OUTPUT_FALSE,
        _ => 0,
    })
}

struct Printer<'a> {
    settings: &'a Settings,
    out: Output,
    text: Vec<u8>,
    last_was_true: Option<bool>,
}

impl Printer<'_> {
    fn print(&mut self, value: &Value) -> Run<()> {
        let Settings { style, raw_output, terminator, .. } = self.settings;
        self.text.clear();
        match value.as_str().filter(|_| *raw_output) {
            Some(_) if style.ascii => Style { ascii: true, ..Style::default() }.write(&mut self.text, value),
            Some(text) if terminator == b"\0" && text.contains('\0') => {
                return Err(error("Cannot dump a string containing NUL with --raw-output0 option"));
            }
            Some(text) => command::append(&mut self.text, text.as_bytes()),
            None => {
                self.text.extend(self.settings.format.sequence.then_some(json::RECORD_SEPARATOR));
                style.write(&mut self.text, value);
            }
        }
        command::append(&mut self.text, terminator);
        self.last_was_true = Some(value.is_true());
        self.out.put(&self.text)?;
        if self.settings.unbuffered {
            self.out.flush()?;
        }
        Ok(())
    }
}
