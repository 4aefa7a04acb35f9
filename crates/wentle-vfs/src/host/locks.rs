//! Advisory locks on a host file, which the host's programs and other sandboxes see.

use std::io;
use std::os::fd::{AsFd, AsRawFd};

use rustix::fs::{FlockOperation, flock};
use wentle_abi::Errno;
use wentle_abi::lock::{F_RDLCK, F_UNLCK, F_WRLCK, FileLock};

use super::Descriptor;
use crate::Result;

/// Each kind of lock, and the host's number for it.
const KINDS: [(u32, i16); 3] =
    [(F_RDLCK, libc::F_RDLCK as i16), (F_WRLCK, libc::F_WRLCK as i16), (F_UNLCK, libc::F_UNLCK as i16)];

/// One holder of locks on a file of an `rw` mount. No call waits: `EAGAIN` means that someone else is in the way.
///
/// The locks belong to an open file, since those of a process would be shared by every sandbox in it. Give them up
/// before dropping this, as a guest may have the same open file.
pub struct HostLocks(pub(super) Descriptor);

impl HostLocks {
    /// As `flock(2)`, with the kinds of a [`FileLock`].
    pub fn set_whole(&self, kind: u32) -> Result<()> {
        let operation = match kind {
            F_RDLCK => FlockOperation::NonBlockingLockShared,
            F_WRLCK => FlockOperation::NonBlockingLockExclusive,
            _ => FlockOperation::NonBlockingUnlock,
        };
        flock(&self.0, operation).map_err(|error| refusal(error.into()))
    }

    /// As `F_OFD_SETLK`.
    pub fn set_range(&self, lock: FileLock) -> Result<()> {
        self.control(libc::F_OFD_SETLK, lock).map(drop)
    }

    /// Someone else's lock that is in the way of this one. No process of the host's is named.
    pub fn obstacle_to(&self, lock: FileLock) -> Result<Option<FileLock>> {
        Ok(Some(self.control(libc::F_OFD_GETLK, lock)?).filter(|found| found.kind != F_UNLCK))
    }

    fn control(&self, command: i32, lock: FileLock) -> Result<FileLock> {
        let (_, l_type) = KINDS.into_iter().find(|(kind, _)| *kind == lock.kind).ok_or(Errno::EINVAL)?;
        let (l_start, l_len) = (lock.start as i64, lock.len as i64);
        let mut host = libc::flock { l_type, l_whence: libc::SEEK_SET as i16, l_start, l_len, l_pid: 0 };
        // SAFETY: the descriptor is open, and both commands take a pointer to a `flock`.
        if unsafe { libc::fcntl(self.0.as_fd().as_raw_fd(), command, &raw mut host) } < 0 {
            return Err(refusal(io::Error::last_os_error()));
        }
        let (kind, _) = KINDS.into_iter().find(|(_, l_type)| *l_type == host.l_type).ok_or(Errno::EIO)?;
        Ok(FileLock { start: host.l_start as u64, len: host.l_len as u64, kind, pid: host.l_pid.min(0) })
    }
}

fn refusal(error: io::Error) -> Errno {
    if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) {
        Errno::EAGAIN
    } else {
        Errno::ENOLCK
    }
}
