//! `nice`.

use command::{Args, Error, Output, Result, quote, warn};
use gnu_options::Options;
use posix_process::exec::{self, Environment};

gnu_options::options! {
    enum Opt, "[OPTION] [COMMAND [ARGUMENT]...]",
        "Run COMMAND, or print the niceness. All processes have the same.";
    Adjustment "-n, --adjustment=N" "accepted, to no effect";
    Number "-NUM" "";
}

/// Runs a command; the kernel has no priorities to lower.
pub fn nice(args: Args) -> Result<u8> {
    command::set_failure_status(exec::OWN_FAILURE);
    let (mut parser, mut adjustment) = (Opt::parser(args).stop_at_operand(), None);
    while parser.next_option()?.is_some() {
        let text = parser.value();
        let invalid = || Error::new(format!("invalid adjustment {}", quote::text(&text)));
        adjustment = Some(text.to_str().and_then(|text| text.parse::<i64>().ok()).ok_or_else(invalid)?);
    }
    let command = parser.operands();
    match (command.is_empty(), adjustment) {
        (true, None) => return writeln!(Output::stdout(), "0").map(|()| 0),
        (true, Some(_)) => return Err(Error::usage("a command must be given with an adjustment")),
        (false, Some(..0)) => warn("cannot set niceness: Permission denied"),
        (false, _) => {}
    }
    Err(exec::failure(&quote::text(&command[0]), &command[0], Environment::inherited()?.exec(&command)))
}
