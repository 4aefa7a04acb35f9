//! Parses each file named on the command line and prints it as `declare -f` would, or its syntax error.

use std::io::Write;
use std::process::ExitCode;

use shell_syntax::{CommandKind, Options, Parser, print};

fn main() -> std::io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    let mut out = std::io::stdout().lock();
    for path in std::env::args().skip(1) {
        let script = std::fs::read(&path)?;
        let (mut source, mut parser) = (script.as_slice(), Parser::new(1));
        loop {
            match parser.next_command(&mut source, Options::default()) {
                Ok(Some(command)) => {
                    match &command.kind {
                        CommandKind::Function(function) => out.write_all(&print::function(function))?,
                        _ => out.write_all(&print::command(&command))?,
                    }
                    writeln!(out)?;
                }
                Ok(None) => break,
                Err(error) => {
                    eprintln!("{path}: line {}: {}", error.line, String::from_utf8_lossy(&error.messages[0]));
                    status = ExitCode::FAILURE;
                    break;
                }
            }
        }
    }
    Ok(status)
}
