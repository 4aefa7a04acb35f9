//! Keeping the symbolic links that a guest leaves in a host folder from pointing out of it.
//!
//! The sandbox itself needs none of this, as it resolves links in its own tree. It is for the host's programs.
//!
//! An absolute target inside the mount is stored *anchored*: as the way up to the top of the folder, a mark, and the way
//! down. In a mount at `/work`, the link `a/b -> /work/c` is `a/b -> .././/./c` on the host. The mark means nothing to
//! the host. It tells the sandbox to read the target as absolute, and to store it anew when the link changes its depth.
//!
//! A target among the sandbox's own programs, as a virtual environment has, is stored *disarmed*: behind a prefix that makes
//! it a relative path to nothing. `python -> /usr/bin/python3` is `python -> wentle:/usr/bin/python3` on the host.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustix::fs::{self, AtFlags};
use wentle_abi::Errno;
use wentle_abi::fs::FileType;

use super::HostDir;
use super::errno::HostResult;
use super::folder::moving;
use super::walk::{Unreadable, walk};
use crate::{Result, path};

/// A way to say `.` that people and their scripts do not use.
const MARK: &[u8] = b".//.";

const DISARMED: &[u8] = b"wentle:";

/// The lock that all sandboxes with this folder hold from a check to the change that it allows. Otherwise one could
/// make a link deep in a directory while another moves that directory up.
pub(super) fn lock_for(folder: &Path) -> Arc<Mutex<()>> {
    static LOCKS: Mutex<BTreeMap<PathBuf, Weak<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    let mut locks = LOCKS.lock();
    locks.get(folder).and_then(Weak::upgrade).unwrap_or_else(|| {
        let lock = Arc::default();
        locks.retain(|_, lock| lock.strong_count() > 0);
        locks.insert(folder.into(), Arc::downgrade(&lock));
        lock
    })
}

/// Whether a link at `link_path` stays inside the folder, whatever the names in its target turn out to be.
///
/// So `..` may only lead: after a name, which may be or become a link, it could climb from anywhere.
pub(crate) fn stays_inside(link_path: &[u8], target: &[u8]) -> bool {
    climbs_at_most(depth(link_path), target)
}

fn climbs_at_most(depth: usize, target: &[u8]) -> bool {
    let names = || path::components(target).filter(|&name| name != b".");
    let climbs = names().take_while(|&name| name == b"..").count();
    !target.starts_with(b"/") && climbs <= depth && names().skip(climbs).all(|name| name != b"..")
}

/// How many folders lie between the top and `path`.
fn depth(path: &[u8]) -> usize {
    path::components(path).count().saturating_sub(1)
}

fn has_dot_dot(path: &[u8]) -> bool {
    path::components(path).any(|name| name == b"..")
}

/// What the host stores for a link at `link_path` in the mount at `guest_path`, or `None` if it may point out.
pub(crate) fn host_target(guest_path: &[u8], link_path: &[u8], target: &[u8]) -> Option<Vec<u8>> {
    match way_down(guest_path, target) {
        Some(way) => (!has_dot_dot(way)).then(|| anchor(depth(link_path), way)),
        None => stays_inside(link_path, target).then(|| target.to_vec()),
    }
}

/// What the host stores for a link to one of the sandbox's own programs, or `None` for any other.
pub(super) fn disarm(target: &[u8]) -> Option<Vec<u8>> {
    is_among_programs(target).then(|| [DISARMED, target].concat())
}

/// The reverse of [`disarm`].
pub(crate) fn rearm(stored: Vec<u8>) -> Vec<u8> {
    stored.strip_prefix(DISARMED).filter(|target| is_among_programs(target)).map(Vec::from).unwrap_or(stored)
}

fn is_among_programs(target: &[u8]) -> bool {
    (target.starts_with(b"/usr/") || target.starts_with(b"/bin/")) && !has_dot_dot(target)
}

/// The reverse of [`host_target`] and of [`disarm`].
pub(super) fn guest_target(guest_path: &[u8], link_path: &[u8], stored: Vec<u8>) -> Vec<u8> {
    anchored_way(depth(link_path), &stored)
        .map(|way| [guest_path, way].concat())
        .unwrap_or_else(|| rearm(stored))
}

/// What follows `guest_path` in an absolute target: nothing, or a slash and more.
fn way_down<'t>(guest_path: &[u8], target: &'t [u8]) -> Option<&'t [u8]> {
    path::components(guest_path).try_fold(target, |mut rest, name| {
        while matches!(rest, [b'/', b'/', ..] | [b'/', b'.', b'/', ..]) {
            rest = &rest[if rest[1] == b'.' { 2 } else { 1 }..];
        }
        rest.strip_prefix(b"/")?.strip_prefix(name).filter(|rest| matches!(rest, [] | [b'/', ..]))
    })
}

fn anchor(depth: usize, way: &[u8]) -> Vec<u8> {
    [&b"../".repeat(depth), MARK, way].concat()
}

/// The way down from the top, if a link at this depth is anchored.
fn anchored_way(depth: usize, stored: &[u8]) -> Option<&[u8]> {
    let way = (0..depth).try_fold(stored, |rest, _| rest.strip_prefix(b"../"))?.strip_prefix(MARK)?;
    (matches!(way, [] | [b'/', ..]) && !has_dot_dot(way)).then_some(way)
}

/// Takes each `name/..` out of an absolute target inside the mount, as in `$PWD/../x`, if all those names are folders.
pub(super) fn without_detours(dir: &HostDir, guest_path: &[u8], target: &[u8]) -> Option<Vec<u8>> {
    let way = way_down(guest_path, target).filter(|way| has_dot_dot(way))?;
    let mut direct = Vec::new();
    for name in path::components(way).filter(|&name| name != b".") {
        if name != b".." {
            direct = path::join(&direct, name);
        } else if !direct.is_empty() && dir.stat(&direct).ok()?.file_type() == FileType::Directory {
            direct.truncate(path::split(&direct).0.len());
        } else {
            return None;
        }
    }
    Some([guest_path, b"/", &direct].concat())
}

/// Checks that the link at `path` may also be at `new_path`. If it is anchored, returns its target for that place.
pub(super) fn target_elsewhere(dir: &HostDir, path: &[u8], new_path: &[u8]) -> Result<Option<Vec<u8>>> {
    let stored = dir.read_link(path)?;
    match anchored_way(depth(path), &stored) {
        Some(way) => Ok(Some(anchor(depth(new_path), way))),
        None if stays_inside(new_path, &stored) => Ok(None),
        None => Err(Errno::EPERM),
    }
}

/// Renames what is at `path`, unless that would turn a link outwards. Anchored links keep their meaning.
pub(super) fn rename(dir: &HostDir, file_type: FileType, path: &[u8], new_path: &[u8]) -> Result<()> {
    let (from, to) = (depth(path), depth(new_path));
    match file_type {
        FileType::Symlink => match target_elsewhere(dir, path, new_path)? {
            Some(target) if from != to => {
                let (parent, name) = dir.parent(new_path)?;
                replace_link(parent.as_fd(), name.as_encoded_bytes(), &target)?;
                dir.remove(path, file_type)
            }
            _ => dir.rename(path, new_path),
        },
        // Links are shortened before they rise and lengthened after they sink, so none ever climbs too far.
        FileType::Directory if to < from && check_rise(dir, path, from, to)? => {
            let moved = reanchor(dir, path, from, to).and_then(|()| dir.rename(path, new_path));
            moved.inspect_err(|_| _ = reanchor(dir, path, to, from))
        }
        FileType::Directory if to > from => {
            dir.rename(path, new_path)?;
            let undo = || reanchor(dir, new_path, to, from).and_then(|()| dir.rename(new_path, path));
            reanchor(dir, new_path, from, to).inspect_err(|_| _ = undo())
        }
        _ => dir.rename(path, new_path),
    }
}

/// Checks the links in a folder that is to rise from one depth to another. Returns whether any is anchored.
fn check_rise(dir: &HostDir, folder: &[u8], from: usize, to: usize) -> Result<bool> {
    let mut has_anchored = false;
    walk(dir, folder, Unreadable::Fail, |entry| {
        if entry.file_type != FileType::Symlink {
            return Ok(());
        }
        let stored = entry.read_link()?;
        let is_anchored = anchored_way(from + entry.depth, &stored).is_some();
        has_anchored |= is_anchored;
        // An absolute link is the host's own, and points where it did before.
        let is_safe = is_anchored || stored.starts_with(b"/") || climbs_at_most(to + entry.depth, &stored);
        if is_safe { Ok(()) } else { Err(Errno::EPERM) }
    })?;
    Ok(has_anchored)
}

/// Makes the links in `folder` that are anchored for one depth of it anchored for another.
fn reanchor(dir: &HostDir, folder: &[u8], from: usize, to: usize) -> Result<()> {
    walk(dir, folder, Unreadable::Skip, |entry| {
        if entry.file_type == FileType::Symlink
            && let Some(way) = anchored_way(from + entry.depth, &entry.read_link()?)
        {
            replace_link(entry.parent, entry.name, &anchor(to + entry.depth, way))?;
        }
        Ok(())
    })
}

/// Leaves no moment at which the name is missing.
fn replace_link(parent: BorrowedFd, name: &[u8], target: &[u8]) -> Result<()> {
    let draft = format!(".wentle-{:x}", RandomState::new().hash_one(name));
    fs::symlinkat(target, parent, &draft).or_errno()?;
    let renamed = moving(|| fs::renameat(parent, &draft, parent, name)).or_errno();
    renamed.inspect_err(|_| _ = fs::unlinkat(parent, &draft, AtFlags::empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sandboxes_that_share_a_folder_take_turns_with_links() {
        let (first, second, other) =
            (lock_for("/a".as_ref()), lock_for("/a".as_ref()), lock_for("/b".as_ref()));
        let _held = first.lock();
        assert!(second.is_locked() && !other.is_locked());
    }
}
