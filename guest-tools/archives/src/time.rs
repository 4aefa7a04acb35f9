//! Times of files, in seconds since 1970.

use std::ffi::CString;
use std::io;
use std::path::Path;

use command::OsStrExt;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned, civil};

/// Seconds and nanoseconds.
pub type Time = (i64, u32);

/// A time in the local zone.
pub fn local(seconds: i64) -> Zoned {
    Timestamp::from_second(seconds).unwrap_or_default().to_zoned(TimeZone::system())
}

/// The time at which local clocks show `clock`.
pub fn from_local(clock: civil::DateTime) -> Option<i64> {
    Some(clock.to_zoned(TimeZone::system()).ok()?.timestamp().as_second())
}

/// Sets the time at which a file, or a symbolic link itself, was last changed.
pub fn set_modified(path: &Path, (seconds, nanos): Time) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let accessed = libc::timespec { tv_sec: 0, tv_nsec: libc::UTIME_NOW };
    let times = [accessed, libc::timespec { tv_sec: seconds, tv_nsec: nanos as _ }];
    // SAFETY: the pointers are to a live C string and two live times.
    let result =
        unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), libc::AT_SYMLINK_NOFOLLOW) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
