//! Keeping the symbolic links that a guest leaves in a host folder from pointing out of it.
//!
//! The sandbox itself needs none of this, as it resolves links in its own tree. It is for the host's programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::FileType;

use super::HostDir;
use crate::{Result, path};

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
    let depth = path::components(link_path).count().saturating_sub(1);
    let names = || path::components(target).filter(|&name| name != b".");
    let climbs = names().take_while(|&name| name == b"..").count();
    !target.starts_with(b"/") && climbs <= depth && names().skip(climbs).all(|name| name != b"..")
}

pub(super) fn check_target(link_path: &[u8], target: &[u8]) -> Result<()> {
    if stays_inside(link_path, target) { Ok(()) } else { Err(Errno::EPERM) }
}

/// Checks that giving what is at `path` the name `new_path` turns no link outwards.
pub(super) fn check_move(dir: &HostDir, file_type: FileType, path: &[u8], new_path: &[u8]) -> Result<()> {
    let rises = path::components(new_path).count() < path::components(path).count();
    match file_type {
        FileType::Symlink => check_target(new_path, &dir.read_link(path)?),
        FileType::Directory if rises => dir.visit_tree(path, |inner, file_type| {
            if file_type != FileType::Symlink {
                return Ok(());
            }
            let target = dir.read_link(inner)?;
            // An absolute link is the host's own, and points where it did before.
            if target.starts_with(b"/") {
                return Ok(());
            }
            check_target(&[new_path, &inner[path.len()..]].concat(), &target)
        }),
        _ => Ok(()),
    }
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
