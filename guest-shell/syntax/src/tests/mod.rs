//! Tests of the parser by itself. What scripts do is tested by the cases in `tests/cases/shell`.

mod examples;
mod generate;
mod properties;

use crate::{Command, Options, SyntaxError, parse_script, print};

const EXTGLOB: Options = Options { extglob: true, posix: false, comments: true, utf8: true };

fn parse(script: &str) -> Result<Command, SyntaxError> {
    parse_script(script.as_bytes(), 1, EXTGLOB)
}

fn printed(command: &Command) -> String {
    String::from_utf8(print::command(command)).unwrap()
}
