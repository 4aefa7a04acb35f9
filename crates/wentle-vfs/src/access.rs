//! Linux's permission rules, for a caller who is always `user`.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, FileType, Stat, USER_ID};

use crate::Result;
use crate::memory::Inode;

pub(crate) const ROOT_USER: u32 = 0;

pub(crate) const SET_UID: u32 = 0o4000;
pub(crate) const SET_GID: u32 = 0o2000;
pub(crate) const STICKY: u32 = 0o1000;
const GROUP_EXECUTE: u32 = 0o010;

/// A file's group is always its owner's, so the group bits never apply.
pub(crate) fn check(stat: &Stat, wanted: Access) -> Result<()> {
    let bits = if stat.uid == USER_ID { stat.mode >> 6 } else { stat.mode };
    if Access::from_bits_truncate(bits).contains(wanted) { Ok(()) } else { Err(Errno::EACCES) }
}

pub(crate) fn check_owner(stat: &Stat) -> Result<()> {
    if stat.uid == USER_ID { Ok(()) } else { Err(Errno::EPERM) }
}

pub(crate) fn may_create(dir: &Stat) -> Result<()> {
    if dir.nlink == 0 {
        return Err(Errno::ENOENT);
    }
    check(dir, Access::WRITE | Access::EXECUTE)
}

/// Whether `user` can add entries to a directory, if need be after a `chmod`.
pub(crate) fn is_users_to_fill(dir: &Inode) -> bool {
    dir.uid == USER_ID || Access::from_bits_truncate(dir.mode).contains(Access::WRITE)
}

/// Whether `victim` may be removed from `dir` by a call that is meant, or not, for directories.
pub(crate) fn may_remove(dir: &Stat, victim: &Stat, as_directory: bool) -> Result<()> {
    check(dir, Access::WRITE | Access::EXECUTE)?;
    if dir.mode & STICKY != 0 && dir.uid != USER_ID {
        check_owner(victim)?;
    }
    match (as_directory, victim.file_type() == FileType::Directory) {
        (true, false) => Err(Errno::ENOTDIR),
        (false, true) => Err(Errno::EISDIR),
        _ => Ok(()),
    }
}

/// A file's mode after a write or a `chown`. Without group execution the set-gid bit grants nothing, and stays.
pub(crate) fn without_privileges(mode: u32) -> u32 {
    if mode & GROUP_EXECUTE != 0 { mode & !(SET_UID | SET_GID) } else { mode & !SET_UID }
}
