//! Turning a path into its absolute form, and into one that is relative to another.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use command::OsStringExt;
use command::sys::{self, Errno};

use crate::shared::file;

/// How many symbolic links one path may go through, as on Linux.
const MOST_LINKS: usize = 40;

/// Which components must exist.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Existing {
    All,
    #[default]
    AllButLast,
    None,
}

/// The components of a path, last first. A trailing slash asks for a directory, as a final `.` does.
fn reversed_components(path: &Path) -> impl Iterator<Item = OsString> {
    let path = file::bytes(path);
    let names = path.rsplit(|&byte| byte == b'/').filter(|name| !name.is_empty());
    path.ends_with(b"/")
        .then_some(&b""[..])
        .into_iter()
        .chain(names)
        .map(|name| OsString::from_vec(name.to_vec()))
}

/// The absolute path without `.` and `..`, and without symbolic links if `follow` is set.
pub fn absolute(path: &Path, existing: Existing, follow: bool) -> io::Result<PathBuf> {
    if path.as_os_str().is_empty() {
        return Err(sys::io_error(Errno::ENOENT));
    }
    let mut resolved = if path.is_absolute() { "/".into() } else { std::env::current_dir()? };
    let (mut pending, mut links): (Vec<_>, _) = (reversed_components(path).collect(), 0);
    while let Some(name) = pending.pop() {
        if name == ".." {
            resolved.pop();
            continue;
        } else if name.is_empty() || name == "." {
            continue;
        }
        resolved.push(name);
        let fault = match file::metadata(&resolved, !follow) {
            Ok(found) if found.is_symlink() && links < MOST_LINKS => {
                let target = fs::read_link(&resolved)?;
                resolved.pop();
                if target.is_absolute() {
                    resolved = "/".into();
                }
                pending.extend(reversed_components(&target));
                links += 1;
                continue;
            }
            Ok(found) if found.is_symlink() => sys::io_error(Errno::ELOOP),
            Ok(found) if !found.is_dir() && !pending.is_empty() => sys::io_error(Errno::ENOTDIR),
            Ok(_) => continue,
            Err(error) => error,
        };
        let may_be_missing = match pending.last() {
            _ if pending.iter().all(|name| name.is_empty()) => true,
            // Without links to follow, a directory is only looked at on the way out of it.
            next => !follow && next.is_some_and(|next| next != ".." && next != "."),
        };
        let forgiven = existing == Existing::AllButLast && may_be_missing && file::is(&fault, Errno::ENOENT);
        if existing != Existing::None && !forgiven {
            return Err(fault);
        }
    }
    Ok(resolved)
}

/// The way from the directory `base` to `path`, which are both absolute and resolved.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(left, right)| left == right).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
