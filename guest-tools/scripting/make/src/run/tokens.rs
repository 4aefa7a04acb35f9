//! The jobserver: a pipe with a byte for each job that may run beyond the first of each make.

use command::Result;
use command::sys::fd::{self, Fd, OpenFlags};
use command::sys::fs::{self, FileType};
use command::sys::{self, Disposition, Errno, Signal, signal};

use crate::messages::warn_at;
use crate::options::Settings;

/// Above the descriptors that recipes redirect.
const LOWEST_FD: Fd = 20;
/// No more fit in a pipe for certain.
const MOST_TOKENS: usize = 4096;

/// Checks the pipe that `settings` name, or makes one if they need it.
pub fn open_jobserver(settings: &mut Settings, name: &str) -> Result<()> {
    let is_pipe = |fd| fs::fstat(fd).is_ok_and(|found| found.file_type() == FileType::Fifo);
    match (settings.jobserver, settings.jobs) {
        (Some((read, write)), _) if is_pipe(read) && is_pipe(write) => {}
        (Some(_), _) => {
            warn_at(name, "warning: jobserver unavailable: using -j1.");
            (settings.jobserver, settings.jobs) = (None, None);
        }
        (None, Some(jobs @ 2..usize::MAX)) => {
            settings.jobserver = Some(create(jobs - 1).map_err(sys::io_error)?)
        }
        (None, _) => {}
    }
    Ok(())
}

fn create(tokens: usize) -> sys::Result<(Fd, Fd)> {
    let moved_up =
        |end| fd::dup(end, LOWEST_FD, OpenFlags::empty()).and_then(|new| fd::close(end).map(|()| new));
    let (read, write) = fd::pipe(OpenFlags::NONBLOCK)?;
    fd::write_all(write, &vec![b'+'; tokens.min(MOST_TOKENS)])?;
    Ok((moved_up(read)?, moved_up(write)?))
}

/// Takes a token if there is one.
pub fn try_take(pipe: Fd) -> bool {
    fd::read(pipe, &mut [0]) == Ok(1)
}

/// Waits until there may be a token, or a signal comes. From the first call on, a child's end is such a signal.
pub fn wait(pipe: Fd) -> sys::Result<()> {
    // A child may have ended before that, so the first call does not wait.
    if signal::set(Signal::CHLD, Disposition::Catch)? != Disposition::Catch {
        return Ok(());
    }
    match fd::wait_readable(&[pipe], None) {
        Ok(_) | Err(Errno::EINTR) => Ok(()),
        Err(errno) => Err(errno),
    }
}

pub fn give_back(pipe: Fd) -> sys::Result<()> {
    fd::write_all(pipe, b"+")
}
