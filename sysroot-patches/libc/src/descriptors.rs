//! Pipes, duplicates and the flags of descriptors.

use core::ffi::c_int;
use core::mem::MaybeUninit;

use wentle_abi::Errno;
use wentle_abi::calls::*;
use wentle_abi::fs::OpenFlags;

use crate::errors::{fail, from_wasi, to_c};

const F_DUPFD: c_int = 0;
const F_DUPFD_CLOEXEC: c_int = 1030;
const CLOEXEC: u32 = OpenFlags::CLOEXEC.bits();

/// wasi-libc's flags beside the kernel's.
pub const OPEN_FLAGS: [(c_int, OpenFlags); 9] = [
    (libc::O_RDONLY, OpenFlags::READ),
    (libc::O_WRONLY, OpenFlags::WRITE),
    (libc::O_CREAT, OpenFlags::CREATE),
    (libc::O_EXCL, OpenFlags::EXCLUSIVE),
    (libc::O_TRUNC, OpenFlags::TRUNCATE),
    (libc::O_APPEND, OpenFlags::APPEND),
    (libc::O_NONBLOCK, OpenFlags::NONBLOCK),
    (libc::O_DIRECTORY, OpenFlags::DIRECTORY),
    (libc::O_NOFOLLOW, OpenFlags::NOFOLLOW),
];

/// Moves a new descriptor off 0, 1 and 2. Rust takes those for its streams even if they were closed, and would write
/// its messages into the file. On Linux its runtime prevents that by opening `/dev/null` there. An error passes through.
pub fn above_standard(fd: c_int) -> c_int {
    if !(0..3).contains(&fd) {
        return fd;
    }
    let moved = sys_dup(fd, 3, CLOEXEC);
    // SAFETY: the descriptor is new, so nothing else refers to it.
    let _ = unsafe { wasip1::fd_close(fd as u32) };
    moved
}

#[unsafe(export_name = "__wrap_pipe")]
unsafe extern "C" fn pipe(fds: *mut [c_int; 2]) -> c_int {
    // SAFETY: C's contract.
    to_c(unsafe { sys_pipe(fds, 0) })
}

/// Like `open`, this always sets close-on-exec.
#[unsafe(export_name = "__wrap_pipe2")]
unsafe extern "C" fn pipe2(fds: *mut [c_int; 2], c_flags: c_int) -> c_int {
    let mut flags = OpenFlags::CLOEXEC;
    flags.set(OpenFlags::NONBLOCK, c_flags & libc::O_NONBLOCK != 0);
    // SAFETY: C's contract.
    let (result, ends) = unsafe { (sys_pipe(fds, flags.bits()), &mut *fds) };
    if result < 0 {
        return to_c(result);
    }
    *ends = ends.map(above_standard);
    to_c(ends[0].min(ends[1]).min(0))
}

#[unsafe(export_name = "__wrap_dup")]
extern "C" fn dup(fd: c_int) -> c_int {
    to_c(sys_dup(fd, 0, 0))
}

#[unsafe(export_name = "__wrap_dup2")]
extern "C" fn dup2(fd: c_int, target: c_int) -> c_int {
    // Given one descriptor twice, the kernel would change its flag, and C only checks that it is open.
    let result = if fd == target { sys_fd_flags(fd) } else { sys_dup2(fd, target, 0) };
    check(result).map_or_else(fail, |_| target)
}

#[unsafe(export_name = "__wrap_fcntl")]
unsafe extern "C" fn fcntl(fd: c_int, command: c_int, rest: *const c_int) -> c_int {
    // SAFETY: by C's contract an integer comes with each command that asks for it.
    let argument = || unsafe { *rest };
    let flags = || check(sys_fd_flags(fd)).map(OpenFlags::from_bits_retain);
    let result = match command {
        F_DUPFD => return to_c(sys_dup(fd, argument(), 0)),
        F_DUPFD_CLOEXEC => return to_c(sys_dup(fd, argument(), CLOEXEC)),
        libc::F_GETFD => flags().map(|flags| flags.contains(OpenFlags::CLOEXEC).into()),
        libc::F_SETFD => {
            check(sys_dup2(fd, fd, if argument() & libc::FD_CLOEXEC != 0 { CLOEXEC } else { 0 })).map(|_| 0)
        }
        libc::F_GETFL => flags().map(|flags| {
            OPEN_FLAGS.iter().filter(|(_, flag)| flags.contains(*flag)).map(|(c_flag, _)| c_flag).sum()
        }),
        libc::F_SETFL => {
            // These two have WASI's own values.
            let status = (argument() & (libc::O_APPEND | libc::O_NONBLOCK)) as u16;
            // SAFETY: no memory is involved.
            unsafe { wasip1::fd_fdstat_set_flags(fd as u32, status) }.map(|()| 0).map_err(from_wasi)
        }
        _ => Err(Errno::EINVAL),
    };
    result.unwrap_or_else(fail)
}

#[unsafe(export_name = "__wrap_isatty")]
extern "C" fn isatty(fd: c_int) -> c_int {
    // SAFETY: the pointer is to a live struct.
    (to_c(unsafe { sys_tcgetattr(fd, MaybeUninit::uninit().as_mut_ptr()) }) >= 0).into()
}
