//! Standard streams that are closed, or open the wrong way.
//!
//! uutils use `std`'s streams, to which EBADF means that all was written or that the input is empty. So such a stream
//! gets a stand-in that shows whether it is used.

use command::sys::fd::{self, Fd, OpenFlags};
use command::sys::{self, Errno, fs};

fn lacks(stream: Fd, access: OpenFlags) -> bool {
    !fd::flags(stream).is_ok_and(|flags| flags.contains(access))
}

/// Moves a descriptor to a free place above the standard ones.
fn set_aside(old: Fd) -> sys::Result<Fd> {
    fd::dup(old, 3, OpenFlags::CLOEXEC).and_then(|new| fd::close(old).map(|()| new))
}

/// Makes reading an unusable standard input an error, by putting a directory there.
pub fn guard_input() -> sys::Result<()> {
    if lacks(0, OpenFlags::READ) {
        fd::dup2(set_aside(fs::open(b"/", OpenFlags::READ, 0)?)?, 0, OpenFlags::CLOEXEC)?;
    }
    Ok(())
}

/// The pipe that takes what is written to an unusable standard output, if it is one. Writing fails once that is full.
pub struct LostOutput(Option<Fd>);

impl LostOutput {
    pub fn catch() -> sys::Result<Self> {
        if !lacks(1, OpenFlags::WRITE) {
            return Ok(Self(None));
        }
        let (read, write) = fd::pipe(OpenFlags::NONBLOCK)?;
        let (read, write) = (set_aside(read)?, set_aside(write)?);
        fd::dup2(write, 1, OpenFlags::CLOEXEC).map(|()| Self(Some(read)))
    }

    /// Fails as the first write should have, if there was one.
    pub fn check(self) -> sys::Result<()> {
        if self.0.is_some_and(|pipe| fd::read(pipe, &mut [0]) == Ok(1)) { Err(Errno::EBADF) } else { Ok(()) }
    }
}
