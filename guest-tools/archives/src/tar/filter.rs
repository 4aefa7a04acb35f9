//! `-I`: a program of the user's that compresses the archive.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::{Child, Command, Stdio};

use command::sys::{self, Disposition, Signal, signal};

use crate::compression::Finish;

/// A running program, and our end of the pipe to or from it.
pub struct Filter<End>(Child, End);

fn start(program: &OsStr, flag: &str, input: Stdio, output: Stdio) -> io::Result<Child> {
    let mut script = program.to_owned();
    script.push(flag);
    Command::new("/bin/sh").arg("-c").arg(script).stdin(input).stdout(output).spawn()
}

fn wait(child: &mut Child) -> io::Result<()> {
    let status = child.wait()?;
    if status.success() {
        Ok(())
    } else {
        Err(io::Error::other(format!("The compression program ended with {status}")))
    }
}

pub fn encoder(program: &OsStr, archive: File) -> io::Result<Filter<PipeWriter>> {
    let (theirs, ours) = io::pipe()?;
    let child = start(program, "", theirs.into(), archive.into())?;
    // If it ends early, that must be reported, rather than end `tar` in silence.
    signal::set(Signal::PIPE, Disposition::Ignore).map_err(sys::io_error)?;
    Ok(Filter(child, ours))
}

pub fn decoder(program: &OsStr, archive: File) -> io::Result<Filter<PipeReader>> {
    let (ours, theirs) = io::pipe()?;
    Ok(Filter(start(program, " -d", archive.into(), theirs.into())?, ours))
}

impl Read for Filter<PipeReader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.read(buffer)? {
            0 if !buffer.is_empty() => wait(&mut self.0).map(|()| 0),
            count => Ok(count),
        }
    }
}

impl Write for Filter<PipeWriter> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Finish for Filter<PipeWriter> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        let Self(mut child, pipe) = *self;
        drop(pipe);
        wait(&mut child)
    }
}
