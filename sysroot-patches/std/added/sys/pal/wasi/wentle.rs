//! What Wentle's libc shim adds to wasi-libc, and the parts of `sys::os` that stock WASI leaves out.

use crate::ffi::{OsStr, OsString};
use crate::os::unix::ffi::{OsStrExt, OsStringExt};
use crate::path::PathBuf;
use crate::{env, fmt, io, slice};

/// The `libc` crate and the shim's additions. Importing it lets a module written for Unix build unchanged.
pub mod libc {
    pub use crate::sys::os::libc::*;

    pub const F_DUPFD_CLOEXEC: c_int = 1030;
    pub const _SC_NPROCESSORS_ONLN: c_int = 84;

    unsafe extern "C" {
        pub fn chown(path: *const c_char, uid: uid_t, gid: gid_t) -> c_int;
        pub fn lchown(path: *const c_char, uid: uid_t, gid: gid_t) -> c_int;
        pub fn fchown(fd: c_int, uid: uid_t, gid: gid_t) -> c_int;
        pub fn chroot(path: *const c_char) -> c_int;
        pub fn mkfifo(path: *const c_char, mode: mode_t) -> c_int;
        pub fn pipe2(fds: *mut c_int, flags: c_int) -> c_int;
        pub fn waitpid(pid: pid_t, status: *mut c_int, flags: c_int) -> pid_t;
        pub safe fn kill(pid: pid_t, signal: c_int) -> c_int;
        pub safe fn getpid() -> pid_t;
        pub safe fn getppid() -> pid_t;
        pub fn wentle_program_path(buffer: *mut u8, capacity: size_t) -> ssize_t;
    }
}

pub struct SplitPaths<'a>(slice::Split<'a, u8, fn(&u8) -> bool>);

pub fn split_paths(list: &OsStr) -> SplitPaths<'_> {
    SplitPaths(list.as_bytes().split(|byte| *byte == b':'))
}

impl Iterator for SplitPaths<'_> {
    type Item = PathBuf;

    fn next(&mut self) -> Option<PathBuf> {
        self.0.next().map(|path| OsStr::from_bytes(path).into())
    }
}

#[derive(Debug)]
pub struct JoinPathsError;

impl fmt::Display for JoinPathsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("path segment contains separator `:`")
    }
}

impl crate::error::Error for JoinPathsError {}

pub fn join_paths(paths: impl Iterator<Item: AsRef<OsStr>>) -> Result<OsString, JoinPathsError> {
    let mut list = OsString::new();
    for (index, path) in paths.enumerate() {
        if path.as_ref().as_bytes().contains(&b':') {
            return Err(JoinPathsError);
        }
        if index > 0 {
            list.push(":");
        }
        list.push(path);
    }
    Ok(list)
}

pub fn current_exe() -> io::Result<PathBuf> {
    let mut path = vec![0; 4096];
    // SAFETY: the pointer and length are those of a live, writable slice.
    let len = super::cvt(unsafe { libc::wentle_program_path(path.as_mut_ptr(), path.len()) })?;
    path.truncate(len as usize);
    Ok(OsString::from_vec(path).into())
}

pub fn temp_dir() -> PathBuf {
    directory_in("TMPDIR").unwrap_or_else(|| "/tmp".into())
}

pub fn home_dir() -> Option<PathBuf> {
    // Every process runs as `user`, so this is what the password file would say.
    directory_in("HOME").or_else(|| Some("/home/user".into()))
}

fn directory_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn getpid() -> u32 {
    libc::getpid() as u32
}

pub fn getppid() -> u32 {
    libc::getppid() as u32
}
