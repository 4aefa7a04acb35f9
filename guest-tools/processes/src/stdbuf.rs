//! `stdbuf`.

use std::ffi::OsStr;

use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::{Options, number};
use posix_process::exec::{self, Environment};

use crate::exec_command;

gnu_options::options! {
    enum Opt, "OPTION... COMMAND [ARGUMENT]...",
        "Run COMMAND with other buffering. MODE is L for lines, 0 for none, or a size.";
    Input "-i, --input=MODE" "for standard input";
    Output "-o, --output=MODE" "for standard output";
    Error "-e, --error=MODE" "for standard error";
}

/// Runs a command with the variables that ask for other buffering.
pub fn stdbuf(args: Args) -> Result<u8> {
    command::set_failure_status(exec::OWN_FAILURE);
    let (mut parser, mut environment, mut changed) =
        (Opt::parser(args).stop_at_operand(), Environment::inherited()?, false);
    while let Some(option) = parser.next_option()? {
        let mode = match &parser.bytes()[..] {
            b"L" if option == Opt::Input => {
                return Err(Error::usage("line buffering stdin is meaningless"));
            }
            b"L" => "L".into(),
            size => (number::parse_size(size).map(|size| size.to_string()))
                .map_err(|_| Error::new(format!("invalid mode {}", quote::text(OsStr::from_bytes(size)))))?,
        };
        environment.set(["_STDBUF_I", "_STDBUF_O", "_STDBUF_E"][option as usize].as_bytes(), mode.as_bytes());
        changed = true;
    }
    let command = parser.operands();
    gnu_options::expect_operands(&command, 1, usize::MAX)?;
    if !changed {
        return Err(Error::usage("you must specify a buffering mode option"));
    }
    Err(exec_command(&command, &environment))
}
