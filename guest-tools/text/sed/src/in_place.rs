//! Which file `-i` replaces, and where it keeps the original.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use command::{OsStrExt, OsStringExt};

pub fn target(name: &OsStr, follow_links: bool) -> PathBuf {
    let mut target = PathBuf::from(name);
    // The file has been opened, so its links lead somewhere.
    while follow_links && let Ok(link) = fs::read_link(&target) {
        target = target.with_file_name(link);
    }
    target
}

/// A `*` in the suffix stands for the file's name.
pub fn backup(target: &Path, suffix: &[u8]) -> Option<PathBuf> {
    let name = target.as_os_str().as_bytes();
    let backup = match suffix.contains(&b'*') {
        true => suffix.split(|&byte| byte == b'*').collect::<Vec<_>>().join(name),
        false => [name, suffix].concat(),
    };
    (backup != name).then(|| OsString::from_vec(backup).into())
}
