//! Visiting a whole host tree, whatever its depth and its modes, with three descriptors and no recursion.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, AtFlags, Mode, OFlags};
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat};

use super::HostDir;
use super::dir::{convert, force_mode, stat_of};
use super::errno::HostResult;
use crate::Result;

const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// Something in the tree, concealed or not.
pub(super) struct Entry<'a> {
    pub(super) parent: BorrowedFd<'a>,
    pub(super) name: &'a [u8],
    pub(super) file_type: FileType,
    /// 1 for the entries of the folder where the walk began.
    pub(super) depth: usize,
}

impl Entry<'_> {
    pub(super) fn stat(&self) -> Result<Stat> {
        fs::statat(self.parent, self.name, AtFlags::SYMLINK_NOFOLLOW).or_errno().map(convert)
    }

    pub(super) fn read_link(&self) -> Result<Vec<u8>> {
        Ok(fs::readlinkat(self.parent, self.name, Vec::new()).or_errno()?.into_bytes())
    }
}

/// What to do about a folder that this process may neither read nor `chmod`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unreadable {
    Skip,
    Fail,
}

/// A folder that the walk is in.
struct Level {
    identity: (u64, u64),
    /// The mode to put back, if it had to be changed to get in.
    mode: Option<Mode>,
    /// The subfolders that are still to be entered.
    pending: Vec<Vec<u8>>,
}

/// Calls `visit` for everything below `top`. What vanishes meanwhile is passed over.
///
/// Fails with `ESTALE` if the host moves a folder that the walk is in.
pub(super) fn walk(
    dir: &HostDir,
    top: &[u8],
    unreadable: Unreadable,
    mut visit: impl FnMut(&Entry) -> Result<()>,
) -> Result<()> {
    let (parent, name) = dir.parent(top)?;
    let mut here = parent.as_fd().try_clone_to_owned().or(Err(Errno::ENFILE))?;
    let mut levels = vec![Level {
        identity: identity(&here)?,
        mode: None,
        pending: vec![name.as_encoded_bytes().to_vec()],
    }];
    // After a failure nothing more is entered, but the way back is still taken, to restore the modes.
    let mut outcome = Ok(());
    while let Some(level) = levels.last_mut() {
        if let Some(name) = level.pending.pop().filter(|_| outcome.is_ok()) {
            match enter(here.as_fd(), &name) {
                Ok((folder, stream, mut level)) => {
                    outcome = read(folder.as_fd(), stream, levels.len(), &mut level.pending, &mut visit);
                    if level.pending.is_empty() {
                        level.restore(&folder);
                    } else {
                        levels.push(level);
                        here = folder;
                    }
                }
                Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) => {}
                Err(Errno::EACCES) if unreadable == Unreadable::Skip => {}
                Err(errno) => outcome = Err(errno),
            }
        } else if let [.., _, above, level] = &levels[..] {
            let parent = fs::openat(&here, "..", FOLDER, Mode::empty()).or_errno();
            level.restore(&here);
            here = parent.ok().filter(|fd| identity(fd) == Ok(above.identity)).ok_or(Errno::ESTALE)?;
            levels.pop();
        } else {
            levels.iter().for_each(|level| level.restore(&here));
            break;
        }
    }
    outcome
}

impl Level {
    fn restore(&self, folder: &OwnedFd) {
        // It was changed a moment ago, so it can be again.
        _ = self.mode.map(|mode| fs::fchmod(folder, mode));
    }
}

fn identity(fd: &OwnedFd) -> Result<(u64, u64)> {
    stat_of(fd).map(|stat| (stat.dev, stat.ino))
}

/// Opens a folder, first giving its owner the right to if that is missing.
fn enter(parent: BorrowedFd, name: &[u8]) -> Result<(OwnedFd, fs::Dir, Level)> {
    let open = |mode| {
        let folder = fs::openat(parent, name, FOLDER, Mode::empty()).or_errno()?;
        // This opens `.`, which shows that the folder can be searched as well as read.
        let stream = fs::Dir::read_from(&folder).or_errno()?;
        let level = Level { identity: identity(&folder)?, mode, pending: Vec::new() };
        Ok((folder, stream, level))
    };
    match open(None) {
        Err(Errno::EACCES) => {
            let stat = fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).or_errno()?;
            let mode = Mode::from_raw_mode(stat.st_mode);
            force_mode(parent, name, mode | Mode::RUSR | Mode::XUSR).or(Err(Errno::EACCES))?;
            open(Some(mode)).inspect_err(|_| _ = force_mode(parent, name, mode))
        }
        opened => opened,
    }
}

/// Visits the entries of one folder, and adds its subfolders to `pending`.
fn read(
    parent: BorrowedFd,
    stream: fs::Dir,
    depth: usize,
    pending: &mut Vec<Vec<u8>>,
    visit: &mut impl FnMut(&Entry) -> Result<()>,
) -> Result<()> {
    for listed in stream {
        let listed = listed.or_errno()?;
        let name = listed.file_name().to_bytes();
        let mut entry = Entry { parent, name, file_type: FileType::Regular, depth };
        entry.file_type = match listed.file_type() {
            _ if matches!(name, b"." | b"..") => continue,
            fs::FileType::RegularFile => FileType::Regular,
            fs::FileType::Directory => FileType::Directory,
            fs::FileType::Symlink => FileType::Symlink,
            _ => match entry.stat() {
                Err(Errno::ENOENT) => continue,
                stat => stat?.file_type(),
            },
        };
        match visit(&entry) {
            Err(Errno::ENOENT) => continue,
            visited => visited?,
        }
        if entry.file_type == FileType::Directory {
            pending.push(name.to_vec());
        }
    }
    Ok(())
}
