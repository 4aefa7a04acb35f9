//! The `wentle` binary, on pipes and files. `tests/pty` covers it on a terminal.

mod cache;
mod cases;
mod containment;
mod diff;
mod git;
mod git_history;
mod git_interrupted;
mod git_spares;
mod hiding;
mod invocation;
mod mounts;
mod publish;
mod serve;

use std::io::Write;
use std::process::{Command, Stdio};

const WENTLE: &str = env!("CARGO_BIN_EXE_wentle");

fn wentle(args: &[&str]) -> Command {
    let mut command = Command::new(WENTLE);
    command.args(args).stdin(Stdio::null());
    command
}

/// The status, standard output and standard error.
fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}

/// What [`run`] gives for a success without a word on standard error.
fn ok(stdout: &str) -> (i32, String, String) {
    (0, stdout.into(), String::new())
}

/// A pipe that holds `bytes`, which must be few, and then ends.
fn pipe_of(bytes: &[u8]) -> std::io::PipeReader {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(bytes).unwrap();
    reader
}
