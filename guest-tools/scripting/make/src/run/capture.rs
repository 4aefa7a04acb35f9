//! Holds a job's output back, for `--output-sync`.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};

use command::sys::fd::{self, OpenFlags};
use command::sys::process::Actions;
use command::sys::{self, fs};
use command::{Output, Result};

pub struct Capture {
    output: File,
    /// `None` if both streams go to one place, and so must stay in order.
    errors: Option<File>,
}

fn unnamed_file() -> io::Result<File> {
    let fd = fd::tmpfile(OpenFlags::CLOEXEC).map_err(sys::io_error)?;
    // SAFETY: the descriptor is new, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(fd) })
}

impl Capture {
    pub fn new() -> Result<Self> {
        let identity = |fd| fs::fstat(fd).map(|found| (found.dev, found.ino));
        Ok(Self {
            output: unnamed_file()?,
            errors: (identity(1) != identity(2)).then(unnamed_file).transpose()?,
        })
    }

    pub fn redirect(&self, actions: &mut Actions) {
        actions
            .dup2(self.output.as_raw_fd(), 1)
            .dup2(self.errors.as_ref().unwrap_or(&self.output).as_raw_fd(), 2);
    }

    pub fn add_line(&mut self, line: &[u8]) -> Result<()> {
        Ok(self.output.write_all(&[line, b"\n"].concat())?)
    }

    pub fn release(self) -> Result<()> {
        let streams: [(_, &mut dyn Write); 2] =
            [(Some(self.output), &mut Output::stdout()), (self.errors, &mut io::stderr())];
        for (mut file, stream) in streams.into_iter().filter_map(|(file, stream)| Some((file?, stream))) {
            file.rewind()?;
            io::copy(&mut file, stream)?;
            stream.flush()?;
        }
        Ok(())
    }
}
