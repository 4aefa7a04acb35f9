//! `bc`, the arbitrary-precision calculator, with GNU's extensions.

mod lexer;
mod machine;
mod math;
mod number;
mod parser;

use std::env;

use command::{Args, Context, Error, Input, Output, Reader, Result};
use gnu_options::Options;

use crate::lexer::Lexer;
use crate::machine::{Machine, Stop};
use crate::parser::{Halt, Parser};

const LINE_LENGTH: usize = 70;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Run the calculations in the FILEs, then those in standard input.";
    Math "-l, --mathlib" "define s, c, a, l, e and j, and set scale to 20";
    Quiet "-q, --quiet" "accepted; there is no banner";
    Interactive "-i, --interactive" "accepted; each line is always answered at once";
    Help "-h, --help" "print this help";
    Version "-v, --version" "print the version";
}

/// The `bc` command.
pub fn bc(args: Args) -> Result<u8> {
    let preset = env::var("BC_ENV_ARGS").unwrap_or_default();
    let mut options = Opt::parser(preset.split_whitespace().map(Into::into).chain(args).collect());
    let mut has_math = false;
    while let Some(option) = options.next_option()? {
        match option {
            Opt::Math => has_math = true,
            Opt::Quiet | Opt::Interactive => {}
            Opt::Help => return Err(Opt::SPEC.print_help()),
            Opt::Version => return Err(gnu_options::print_version()),
        }
    }
    let line_length = env::var("BC_LINE_LENGTH").ok().map(|length| length.parse().unwrap_or(0));
    let mut machine =
        Machine::new(has_math, line_length.filter(|length| !matches!(length, 1 | 2)).unwrap_or(LINE_LENGTH));
    for file in options.operands() {
        let name = file.display().to_string();
        let input = Input::open(&file).map_err(|_| Error::new(format!("File {name} is unavailable.")))?;
        if !run(&mut machine, &name, input)? {
            return Ok(0);
        }
    }
    run(&mut machine, "(standard_in)", Input::stdin()).map(|_| 0)
}

/// Returns false after `quit` or `halt`. As in GNU's, errors in the program leave the exit status alone.
fn run(machine: &mut Machine, name: &str, input: Input) -> Result<bool> {
    let mut parser = Parser::new(Lexer::new(Reader::new(input)));
    loop {
        let outcome = match parser.next_line() {
            Ok(Some(line)) => machine.execute(&line),
            Ok(None) => return parser.lexer.failure.map_or(Ok(true), Err).on(name),
            Err(Halt::Quit) => return Ok(false),
            Err(Halt::Error(message)) => {
                eprintln!("{name} {}: {message}", parser.line);
                continue;
            }
        };
        Output::stdout().flush()?;
        match outcome {
            Err(Stop::Halt) => return Ok(false),
            Err(Stop::Fatal(error)) => return Err(error),
            Err(Stop::Error(message)) => machine.report("error", &message),
            _ => {}
        }
        machine.calls.clear();
    }
}
