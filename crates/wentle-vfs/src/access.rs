//! Linux's permission rules, and [`UserVfs`], whose calls are subject to them.

use std::ops::Deref;

use wentle_abi::fs::{Access, FileType, Stat};
use wentle_abi::{Credentials, Errno};

use crate::{Result, Vfs, host};

pub(crate) const SET_UID: u32 = 0o4000;
pub(crate) const SET_GID: u32 = 0o2000;
pub(crate) const STICKY: u32 = 0o1000;
const GROUP_EXECUTE: u32 = 0o010;
const ANY_EXECUTE: u32 = 0o111;

/// A [`Vfs`] as one user may use it. What it creates is that user's.
#[derive(Clone, Copy)]
pub struct UserVfs<'v> {
    pub(crate) vfs: &'v Vfs,
    pub(crate) user: Credentials,
}

impl Vfs {
    /// The calls that check permissions, made as `user`.
    pub fn as_user(&self, user: Credentials) -> UserVfs<'_> {
        UserVfs { vfs: self, user }
    }

    /// The same, made as root.
    pub fn as_root(&self) -> UserVfs<'_> {
        self.as_user(Credentials::ROOT)
    }
}

impl Deref for UserVfs<'_> {
    type Target = Vfs;

    fn deref(&self) -> &Vfs {
        self.vfs
    }
}

/// In an `ro` or `rw` mount nobody gets more than the owner's bits allow, so root gains nothing there.
pub(crate) fn check(user: Credentials, stat: &Stat, wanted: Access) -> Result<()> {
    let bits = |shift: u32| Access::from_bits_truncate(stat.mode >> shift);
    let granted = match user {
        _ if host::is_on_host(stat) && !bits(6).contains(wanted) => Access::empty(),
        _ if user.is_root() && (stat.mode & ANY_EXECUTE != 0 || stat.file_type() == FileType::Directory) => {
            Access::all()
        }
        _ if user.is_root() => Access::READ | Access::WRITE,
        _ if user.uid == stat.uid => bits(6),
        _ if user.gid == stat.gid => bits(3),
        _ => bits(0),
    };
    if granted.contains(wanted) { Ok(()) } else { Err(Errno::EACCES) }
}

pub(crate) fn check_owner(user: Credentials, stat: &Stat) -> Result<()> {
    if user.uid == stat.uid || user.is_root() { Ok(()) } else { Err(Errno::EPERM) }
}

pub(crate) fn may_create(user: Credentials, dir: &Stat) -> Result<()> {
    if dir.nlink == 0 {
        return Err(Errno::ENOENT);
    }
    check(user, dir, Access::WRITE | Access::EXECUTE)
}

/// Whom a file belongs to that `user` makes in `dir`.
pub(crate) fn new_owner(user: Credentials, dir: &Stat) -> Credentials {
    if dir.mode & SET_GID != 0 { Credentials { gid: dir.gid, ..user } } else { user }
}

/// Whether `victim` may be removed from `dir` by a call that is meant, or not, for directories.
pub(crate) fn may_remove(user: Credentials, dir: &Stat, victim: &Stat, as_directory: bool) -> Result<()> {
    check(user, dir, Access::WRITE | Access::EXECUTE)?;
    if dir.mode & STICKY != 0 {
        check_owner(user, dir).or_else(|_| check_owner(user, victim))?;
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
