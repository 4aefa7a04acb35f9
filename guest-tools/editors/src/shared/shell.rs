//! Running the user's commands.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::FromRawFd;
use std::process::Command;

use command::sys::fd::{self, OpenFlags};
use command::{Context, OsStrExt, Output, Result, sys};

/// How a command ended.
pub struct Finished {
    pub is_success: bool,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// Which of a command's streams the editor takes.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Captured {
    Nothing,
    Output,
    OutputAndErrors,
}

/// A file with no name. Unlike a pipe, it never makes either side wait.
fn scratch_file(contents: &[u8]) -> Result<File> {
    let fd = fd::tmpfile(OpenFlags::CLOEXEC).map_err(sys::io_error)?;
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(fd) };
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

fn read_back(mut file: File) -> Result<Vec<u8>> {
    let mut contents = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut contents)?;
    Ok(contents)
}

pub fn run(script: &[u8], input: Option<&[u8]>, captured: Captured) -> Result<Finished> {
    Output::stdout().flush()?;
    let (mut shell, output, errors) = (Command::new("/bin/sh"), scratch_file(b"")?, scratch_file(b"")?);
    shell.arg("-c").arg(OsStr::from_bytes(script));
    if let Some(input) = input {
        shell.stdin(scratch_file(input)?);
    }
    if captured >= Captured::Output {
        shell.stdout(output.try_clone()?);
    }
    if captured == Captured::OutputAndErrors {
        shell.stderr(errors.try_clone()?);
    }
    let is_success = shell.status().on("/bin/sh")?.success();
    Ok(Finished { is_success, output: read_back(output)?, errors: read_back(errors)? })
}
