//! How a module with a stock libc reaches files.
//!
//! That libc finds every file through a preopened directory, and starts out believing that it is in `/`. So `notes`
//! and `/notes` arrive here as the same path, and the working directory has to be inferred. `/` holds few names and
//! the user can add none, which leaves little room for doubt.

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, AtFlags, OpenFlags};
use wentle_kernel::{Fd, Process, Result, Thread};

use crate::call::Call;

/// Where a stock libc looks for its first preopened directory.
pub(super) const PREOPEN: Fd = 3;

const NAME: &[u8] = b"/";

/// Gives the process `/` as its preopened directory.
pub(crate) async fn open(thread: &Thread) -> Result<()> {
    let process = thread.process();
    let root = thread.open(AT_FDCWD, NAME, OpenFlags::READ | OpenFlags::DIRECTORY, 0).await?;
    if root != PREOPEN {
        process.dup2(root, PREOPEN, OpenFlags::empty())?;
        process.close(root)?;
    }
    Ok(())
}

fn is_preopen(call: &mut Call, fd: Fd) -> bool {
    fd == PREOPEN && call.memory.guest().has_preopen
}

/// Reads a path from the guest, and says which directory it starts at.
pub(super) fn locate(call: &mut Call, at: Fd, path: u32, len: u32) -> Result<(Fd, Vec<u8>)> {
    let path = call.memory.path(path, len)?;
    let is_relative = is_preopen(call, at) && is_relative(call.process, &path);
    Ok((if is_relative { AT_FDCWD } else { at }, path))
}

fn is_relative(process: &Process, path: &[u8]) -> bool {
    let exists = |at, path| process.stat(at, path, AtFlags::NOFOLLOW).is_ok();
    let first = path.split(|byte| *byte == b'/').next().unwrap_or_default();
    matches!(first, b"." | b"..")
        || !exists(PREOPEN, first)
        || !exists(PREOPEN, path) && exists(AT_FDCWD, path)
}

pub fn fd_prestat_get(call: &mut Call, fd: Fd, prestat: u32) -> Result<()> {
    const DIRECTORY: u32 = 0;
    if !is_preopen(call, fd) {
        return Err(Errno::EBADF);
    }
    call.memory.write(prestat, [DIRECTORY, NAME.len() as u32])
}

pub fn fd_prestat_dir_name(call: &mut Call, fd: Fd, name: u32, len: u32) -> Result<()> {
    if !is_preopen(call, fd) {
        return Err(Errno::EBADF);
    }
    let name = call.memory.span(name, len)?;
    if call.memory.fill(name, NAME) < NAME.len() { Err(Errno::ENAMETOOLONG) } else { Ok(()) }
}
