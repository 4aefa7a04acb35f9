//! Removing a tree that is too deep for paths, by changing into each of its directories.

use std::env::set_current_dir;
use std::ffi::{OsStr, OsString, c_int};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use command::sys::Errno;
use posix_fs::draft;

use crate::shared::file;

/// A directory this many levels down is moved up. In a mount a call costs more the deeper it goes, and has a limit.
pub const LIFT: usize = 64;

/// A directory that is being emptied.
struct Level {
    name: OsString,
    entries: Vec<OsString>,
}

/// Removes a directory and all that it holds, and stops at the first failure.
pub fn remove(top: &Path) -> io::Result<()> {
    unsafe extern "C" {
        safe fn fchdir(fd: c_int) -> c_int;
    }
    let home = File::open(".")?;
    let emptied = enter(top.as_os_str()).and_then(empty);
    if fchdir(home.as_raw_fd()) != 0 {
        return Err(io::Error::last_os_error());
    }
    emptied.and_then(|()| fs::remove_dir(top))
}

fn enter(name: &OsStr) -> io::Result<Level> {
    let entries = file::entries(name.as_ref())?;
    set_current_dir(name)?;
    Ok(Level { name: name.into(), entries })
}

/// Moves `name` from the working directory into one of those `above` it, to be removed from there.
fn lift(name: &OsStr, above: &mut [Level]) -> io::Result<()> {
    let (height, new_name) = (above.len().min(LIFT), draft::name_beside(name.as_ref()));
    fs::rename(name, Path::new(&"../".repeat(height)).join(&new_name))?;
    above[above.len() - height].entries.push(new_name.into());
    Ok(())
}

/// Empties the working directory, which is `level`.
fn empty(mut level: Level) -> io::Result<()> {
    let mut above: Vec<Level> = Vec::new();
    loop {
        let Some(name) = level.entries.pop() else {
            let Some(parent) = above.pop() else { return Ok(()) };
            set_current_dir("..")?;
            fs::remove_dir(std::mem::replace(&mut level, parent).name)?;
            continue;
        };
        match fs::remove_file(&name) {
            // One that is empty can go even if it cannot be read.
            Err(error) if file::is(&error, Errno::EISDIR) => {
                let is_far = !above.is_empty() && above.len().is_multiple_of(LIFT);
                if fs::remove_dir(&name).is_err() && !(is_far && lift(&name, &mut above).is_ok()) {
                    above.push(std::mem::replace(&mut level, enter(&name)?));
                }
            }
            Err(error) if file::is(&error, Errno::ENAMETOOLONG) && above.len() > 1 => {
                let Some(parent) = above.pop() else { return Err(error) };
                set_current_dir("..")?;
                lift(&level.name, &mut above)?;
                level = parent;
            }
            removed => removed?,
        }
    }
}
