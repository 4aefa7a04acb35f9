//! Small things that the commands do with one file.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, BufRead};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use command::sys::abi::calls;
use command::sys::abi::fs::{AT_FDCWD, AtFlags};
use command::sys::fs::{Access, FileType, Timestamp};
use command::sys::{self, Errno};
use command::{Context, OsStrExt, Output, Result, quote};

/// What tells a file from all others: its device and inode.
pub type Identity = (u64, u64);

pub fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

pub fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub fn metadata(path: &Path, follow: bool) -> io::Result<Metadata> {
    if follow { fs::metadata(path) } else { fs::symlink_metadata(path) }
}

pub fn is(error: &io::Error, errno: Errno) -> bool {
    error.raw_os_error() == Some(errno as i32)
}

/// Errors of the form `cannot remove 'name': why`.
pub trait Failed<T> {
    fn failed(self, action: &str, name: impl AsRef<OsStr>) -> Result<T>;
}

impl<T> Failed<T> for io::Result<T> {
    fn failed(self, action: &str, name: impl AsRef<OsStr>) -> Result<T> {
        self.context(|| format!("{action} {}", quote::always(name)))
    }
}

/// The names in a directory.
pub fn entries(directory: &Path) -> io::Result<Vec<OsString>> {
    let entries = sys::fs::read_dir(bytes(directory)).map_err(sys::io_error)?;
    Ok(entries.into_iter().map(|entry| command::OsStringExt::from_vec(entry.name)).collect())
}

pub fn is_writable(path: &Path) -> bool {
    sys::fs::access(bytes(path), Access::WRITE) != Err(Errno::EACCES)
}

pub fn is_root(metadata: &Metadata) -> bool {
    metadata.is_dir() && fs::metadata("/").is_ok_and(|root| identity(&root) == identity(metadata))
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Gives a file the times of `model`. A symbolic link gets them itself if the model is one.
pub fn copy_times(model: &Metadata, path: &Path) -> Result<()> {
    let times = [
        Timestamp { seconds: model.atime(), nanos: model.atime_nsec() },
        Timestamp { seconds: model.mtime(), nanos: model.mtime_nsec() },
    ];
    let (name, flags) = (bytes(path), if model.is_symlink() { AtFlags::NOFOLLOW } else { AtFlags::empty() });
    // SAFETY: the pointers are to a live slice and a live array.
    let status = unsafe { calls::sys_utimes(AT_FDCWD, name.as_ptr(), name.len(), flags.bits(), &times) };
    calls::check(status).map(drop).map_err(sys::io_error).failed("preserving times for", path)
}

/// The kind of file in words, and as the letter that `ls -l` shows.
pub fn kind(metadata: &Metadata) -> (&'static str, char) {
    match FileType::from_mode(metadata.mode()) {
        FileType::Regular if metadata.len() == 0 => ("regular empty file", '-'),
        FileType::Regular => ("regular file", '-'),
        FileType::Directory => ("directory", 'd'),
        FileType::Symlink => ("symbolic link", 'l'),
        FileType::Fifo => ("fifo", 'p'),
        FileType::CharDevice => ("character special file", 'c'),
        FileType::BlockDevice => ("block special file", 'b'),
        FileType::Socket => ("socket", 's'),
    }
}

/// A time in the local zone, in `strftime`'s `format`.
pub fn format_time((seconds, nanos): (i64, i64), format: &str) -> String {
    let zoned =
        jiff::Timestamp::new(seconds, nanos as i32).map(|time| time.to_zoned(jiff::tz::TimeZone::system()));
    zoned.and_then(|zoned| jiff::fmt::strtime::format(format, &zoned)).unwrap_or_else(|_| seconds.to_string())
}

/// The format of a time with all its digits.
pub const FULL_TIME: &str = "%Y-%m-%d %H:%M:%S.%N %z";

/// Asks on standard error, and reads the answer from standard input.
pub fn confirm(question: impl Display) -> bool {
    // A failure here shows again at exit.
    let _ = Output::stdout().flush();
    eprint!("{}: {question}? ", command::program_name());
    let mut answer = Vec::new();
    io::Read::take(io::stdin().lock(), 4096).read_until(b'\n', &mut answer).is_ok()
        && matches!(answer[..], [b'y' | b'Y', ..])
}

/// Prints a line of a verbose command.
pub fn announce(line: impl Display) -> Result<()> {
    writeln!(Output::stdout(), "{line}")
}
