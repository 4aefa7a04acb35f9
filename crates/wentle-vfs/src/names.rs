//! Making, removing and moving directory entries. The checks come in Linux's order, which decides the error.

use wentle_abi::Errno;
use wentle_abi::fs::{Access, PATH_MAX, Stat};

use crate::node::{Found, New};
use crate::resolve::Place;
use crate::{Node, Result, UserVfs, access};

impl UserVfs<'_> {
    /// As `mkdirat(2)`.
    pub fn mkdir(&self, at: &Node, path: &[u8], mode: u32) -> Result<()> {
        self.create(at, path, New::Dir { mode: mode & 0o1777 })
    }

    /// As `mkfifoat(3)`. Fails with `EPERM` in an `rw` mount.
    pub fn mkfifo(&self, at: &Node, path: &[u8], mode: u32) -> Result<()> {
        self.create(at, path, New::Fifo { mode: mode & 0o7777 })
    }

    /// Makes the file that a Unix socket is bound to.
    pub fn mksock(&self, at: &Node, path: &[u8], mode: u32) -> Result<()> {
        self.create(at, path, New::Socket { mode: mode & 0o777 })
    }

    /// As `symlinkat(2)`. In an `rw` mount, fails with `EPERM` if the link might point out of it,
    /// unless that is a volume or the target is under `/usr` or `/bin`.
    pub fn symlink(&self, target: &[u8], at: &Node, path: &[u8]) -> Result<()> {
        match target {
            [] => Err(Errno::ENOENT),
            _ if target.len() >= PATH_MAX => Err(Errno::ENAMETOOLONG),
            _ if target.contains(&0) => Err(Errno::EINVAL),
            _ => self.create(at, path, New::Symlink { target }),
        }
    }

    /// Gives `node` another name, as `linkat(2)` does.
    pub fn link(&self, node: &Node, at: &Node, path: &[u8]) -> Result<()> {
        let _names = self.names.lock();
        let place = self.vacant_place(at, path, false)?;
        if !node.shares_mount_with(&place.dir.node) {
            return Err(Errno::EXDEV);
        }
        let stat = node.stat()?;
        access::check_owner(self.user, &stat)?;
        self.may_create(&place.dir)?;
        if node.is_dir() || node.ops().device().is_some() {
            return Err(Errno::EPERM);
        }
        if stat.nlink == 0 {
            return Err(Errno::ENOENT);
        }
        place.dir.node.ops().link(place.name, node)
    }

    /// As `unlinkat(2)` without flags.
    pub fn unlink(&self, at: &Node, path: &[u8]) -> Result<()> {
        let _names = self.names.lock();
        let place = self.place(at, path)?;
        if !place.has_plain_name() {
            return Err(Errno::EISDIR);
        }
        let victim = entry_to_change(&place)?;
        if place.trailing_slash {
            return Err(if victim.node.is_dir() { Errno::EISDIR } else { Errno::ENOTDIR });
        }
        self.may_remove(&place.dir, &victim.stat, false)?;
        place.dir.node.ops().remove(place.name, &victim)
    }

    /// Removes `path` only if it names `file`, a handle to an open file. Otherwise fails with `ENOENT`.
    pub fn unlink_if_same(&self, at: &Node, path: &[u8], file: &Node) -> Result<()> {
        let _names = self.names.lock();
        let place = self.place(at, path)?;
        let (victim, expected) = (entry_to_change(&place)?, file.stat()?);
        if (victim.stat.dev, victim.stat.ino) != (expected.dev, expected.ino) {
            return Err(Errno::ENOENT);
        }
        self.may_remove(&place.dir, &victim.stat, false)?;
        place.dir.node.ops().remove(place.name, &victim)
    }

    /// As `unlinkat(2)` with `AT_REMOVEDIR`.
    pub fn rmdir(&self, at: &Node, path: &[u8]) -> Result<()> {
        let _names = self.names.lock();
        let place = self.place(at, path)?;
        let victim = match place.name {
            b"" => return Err(Errno::EBUSY),
            b"." => return Err(Errno::EINVAL),
            b".." => return Err(Errno::ENOTEMPTY),
            _ => entry_to_change(&place)?,
        };
        self.may_remove(&place.dir, &victim.stat, true)?;
        if self.is_mount_point(&victim.node) {
            return Err(Errno::EBUSY);
        }
        place.dir.node.ops().remove(place.name, &victim)
    }

    /// As `renameat(2)`, except that a directory with a mount below it cannot be moved.
    pub fn rename(&self, at: &Node, path: &[u8], new_at: &Node, new_path: &[u8]) -> Result<()> {
        let _names = self.names.lock();
        let (from, to) = (self.place(at, path)?, self.place(new_at, new_path)?);
        if !from.dir.node.shares_mount_with(&to.dir.node) {
            return Err(Errno::EXDEV);
        }
        if !from.has_plain_name() || !to.has_plain_name() {
            return Err(Errno::EBUSY);
        }
        let moved = entry_to_change(&from)?;
        if to.dir.stat.nlink == 0 {
            return Err(Errno::ENOENT);
        }
        let replaced = to.entry()?;
        let replaced_dir = replaced.as_ref().map(|found| &found.node).filter(|node| node.is_dir());
        let moves_dir = moved.node.is_dir();
        if !moves_dir && (from.trailing_slash || to.trailing_slash) {
            return Err(Errno::ENOTDIR);
        }
        if moves_dir && to.dir.node.is_within(&moved.node) {
            return Err(Errno::EINVAL);
        }
        if replaced_dir.is_some_and(|dir| from.dir.node.is_within(dir)) {
            return Err(Errno::ENOTEMPTY);
        }
        let identity = |found: &Found| (found.stat.dev, found.stat.ino);
        if replaced.as_ref().map(identity) == Some(identity(&moved)) {
            return Ok(());
        }

        self.may_remove(&from.dir, &moved.stat, moves_dir)?;
        match &replaced {
            Some(replaced) => self.may_remove(&to.dir, &replaced.stat, moves_dir)?,
            None => self.may_create(&to.dir)?,
        }
        if moves_dir && !from.dir.node.is_same_dir(&to.dir.node) {
            // Its `..` entry changes.
            access::check(self.user, &moved.stat, Access::WRITE)?;
        }
        if moves_dir && self.holds_mount_point(&moved.node)
            || replaced_dir.is_some_and(|dir| self.is_mount_point(dir))
        {
            return Err(Errno::EBUSY);
        }
        if moved.node.ops().device().is_some() {
            // A snapshot cannot hold a device, so they stay where the image has them.
            return Err(Errno::EPERM);
        }
        from.dir.node.ops().rename((from.name, &moved), &to.dir.node, (to.name, replaced.as_ref()))
    }

    fn create(&self, at: &Node, path: &[u8], new: New) -> Result<()> {
        let _names = self.names.lock();
        let place = self.vacant_place(at, path, matches!(new, New::Dir { .. }))?;
        self.may_create(&place.dir)?;
        place.dir.node.ops().create(place.name, new, access::new_owner(self.user, &place.dir.stat))
    }

    pub(crate) fn may_create(&self, dir: &Found) -> Result<()> {
        access::may_create(self.user, &dir.stat)?;
        self.check_not_synthetic(&dir.node)
    }

    fn may_remove(&self, dir: &Found, victim: &Stat, as_directory: bool) -> Result<()> {
        access::may_remove(self.user, &dir.stat, victim, as_directory)?;
        self.check_not_synthetic(&dir.node)
    }

    fn check_not_synthetic(&self, dir: &Node) -> Result<()> {
        if self.has_synthetic_entries(dir) { Err(Errno::EPERM) } else { Ok(()) }
    }

    fn vacant_place<'p>(&'p self, at: &Node, path: &'p [u8], for_dir: bool) -> Result<Place<'p>> {
        let place = self.place(at, path)?;
        if !place.has_plain_name() || place.entry()?.is_some() {
            return Err(Errno::EEXIST);
        }
        if place.trailing_slash && !for_dir || place.dir.stat.nlink == 0 {
            return Err(Errno::ENOENT);
        }
        place.dir.node.check_writable()?;
        Ok(place)
    }
}

fn entry_to_change(place: &Place) -> Result<Found> {
    place.dir.node.check_writable()?;
    place.entry()?.ok_or(Errno::ENOENT)
}
