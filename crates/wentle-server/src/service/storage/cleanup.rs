//! Cleaning up host folders that guests write to.
//!
//! Such a tree may have any links and any depth. So the walk gives the host one name at a time, follows no link, and
//! holds only the folder that it is in.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, MetadataExt, Permissions, PermissionsExt};
use rustix::fs::{Mode, OFlags};
use wentle::MountMode;

use super::draft_name::is_draft;
use crate::service::hex;
use crate::settings::Template;

const OWNER_MAY_LIST: u32 = 0o500;
const OWNER_MAY_DO_ALL: u32 = 0o700;

/// A file's time can be this much earlier than the write that set it.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Who uses a tree.
#[derive(Clone, Copy)]
enum Tree {
    /// One user's, who has no sandbox meanwhile.
    Private,
    /// Others may be at work in it, so only drafts last written before this are stale.
    Shared(SystemTime),
}

/// A folder that the walk is in or below.
struct Level {
    identity: (u64, u64),
    unvisited: Vec<OsString>,
}

/// Removes the drafts in a folder that no sandbox has, and lets the server list all that is below it: what cannot be
/// listed cannot be counted against the disk limit.
pub fn clean_private(folder: &Path) -> io::Result<()> {
    walk(folder, Tree::Private)
}

/// Makes sure that a mount point can be reached or made at `point` below a folder that no sandbox has. If what is in
/// the way is no folder, it is renamed, and its new path is returned.
pub fn clear_mount_point(top: &Path, point: &Path) -> io::Result<Option<PathBuf>> {
    let (mut folder, mut path) = (Dir::open_ambient_dir(top, ambient_authority())?, PathBuf::new());
    for name in point {
        let mode = folder.dir_metadata()?.permissions().mode();
        if mode & OWNER_MAY_DO_ALL != OWNER_MAY_DO_ALL {
            folder.set_permissions(".", Permissions::from_mode(mode | OWNER_MAY_DO_ALL))?;
        }
        match folder.symlink_metadata(name) {
            Ok(found) if found.is_dir() => folder = open(&folder, name)?,
            Ok(_) => {
                let new_name = format!("{:.50}.{}", name.to_string_lossy(), hex::random(4)?);
                return folder.rename(name, &folder, &new_name).map(|()| Some(path.join(new_name)));
            }
            Err(_) => break,
        }
        path.push(name);
    }
    Ok(None)
}

impl Template {
    /// Starts to remove, on a thread of its own, the drafts that a killed process has left in the `rw` mounts.
    pub fn remove_stale_drafts(&self) {
        let tree = Tree::Shared(SystemTime::now() - CLOCK_TICK);
        let writable = self.mounts.iter().filter(|mount| mount.mode == MountMode::ReadWrite);
        for folder in writable.map(|mount| mount.host.clone()) {
            tokio::task::spawn_blocking(move || {
                if let Err(error) = walk(&folder, tree) {
                    tracing::info!("stale drafts may remain in {}: {error}", folder.display());
                }
            });
        }
    }
}

fn walk(top: &Path, tree: Tree) -> io::Result<()> {
    let mut folder = Dir::open_ambient_dir(top, ambient_authority())?;
    let mut levels = vec![visit(&folder, tree)?];
    while let Some(level) = levels.last_mut() {
        let Some(name) = level.unvisited.pop() else {
            levels.pop();
            if let Some(above) = levels.last() {
                folder = open(&folder, "..".as_ref())?;
                if identity(&folder)? != above.identity {
                    return Err(io::Error::other("a folder was moved while it was being read"));
                }
            }
            continue;
        };
        let entered = match (enter(&folder, &name), tree) {
            (Err(error), Tree::Private) if error.kind() == ErrorKind::PermissionDenied => {
                let mode = folder.symlink_metadata(&name)?.permissions().mode();
                folder.set_permissions(&name, Permissions::from_mode(mode | OWNER_MAY_LIST))?;
                enter(&folder, &name)
            }
            (entered, _) => entered,
        };
        if let Ok(below) = entered {
            levels.push(visit(&below, tree)?);
            folder = below;
        }
    }
    Ok(())
}

/// Removes a folder's stale drafts, and lists the folders in it.
fn visit(folder: &Dir, tree: Tree) -> io::Result<Level> {
    let mut unvisited = Vec::new();
    for entry in folder.entries()? {
        let entry = entry?;
        let (name, file_type) = (entry.file_name(), entry.file_type()?);
        let is_stale = || match tree {
            Tree::Private => true,
            Tree::Shared(start) => {
                entry.metadata().and_then(|it| it.modified()).is_ok_and(|it| it.into_std() < start)
            }
        };
        if is_draft(&name) && !file_type.is_dir() && is_stale() {
            // Its folder may be read-only, which must not keep the user out.
            _ = entry.remove_file();
        } else if !file_type.is_file() && !file_type.is_symlink() {
            // Some file systems do not say which entries are folders.
            unvisited.push(name);
        }
    }
    Ok(Level { identity: identity(folder)?, unvisited })
}

/// Opens a folder that can be both listed and left again.
fn enter(folder: &Dir, name: &OsStr) -> io::Result<Dir> {
    open(&open(folder, name)?, ".".as_ref())
}

fn open(folder: &Dir, name: &OsStr) -> io::Result<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(folder, name, flags, Mode::empty())?.into())
}

fn identity(folder: &Dir) -> io::Result<(u64, u64)> {
    folder.dir_metadata().map(|found| (found.dev(), found.ino()))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    const DRAFT: &str = ".wentle-draft-0123456789abcdef";

    #[test]
    fn closed_folders_become_readable_and_no_link_is_followed() {
        let root = tempfile::tempdir().unwrap();
        let [inner, home, other] = ["ann/home/a", "ann/home", "bob/home"].map(|it| root.path().join(it));
        for folder in [&inner, &other] {
            fs::create_dir_all(folder).unwrap();
            fs::write(folder.join(DRAFT), "").unwrap();
        }
        symlink(&other, inner.join("link")).unwrap();
        for (folder, mode) in [(&inner, 0o200), (&home, 0o600), (&other, 0o300)] {
            fs::set_permissions(folder, fs::Permissions::from_mode(mode)).unwrap();
        }
        clean_private(&root.path().join("ann")).unwrap();
        assert_eq!(Vec::from_iter(fs::read_dir(inner).unwrap().map(|it| it.unwrap().file_name())), ["link"]);
        assert_eq!(other.metadata().unwrap().permissions().mode() & 0o777, 0o300);
        assert!(other.join(DRAFT).exists());
        clean_private(&root.path().join("bob")).unwrap();
    }

    #[test]
    fn a_draft_is_found_at_any_depth_and_spared_if_it_may_be_in_use() {
        let root = tempfile::tempdir().unwrap();
        let mut bottom = Dir::open_ambient_dir(root.path(), ambient_authority()).unwrap();
        for name in vec!["x".repeat(200); 50] {
            bottom.create_dir(&name).unwrap();
            bottom = bottom.open_dir(name).unwrap();
        }
        let names = [DRAFT, "wentle-draft-notes"];
        names.iter().for_each(|name| bottom.write(name, "").unwrap());
        walk(root.path(), Tree::Shared(SystemTime::UNIX_EPOCH)).unwrap();
        assert_eq!(names.map(|name| bottom.exists(name)), [true, true]);
        clean_private(root.path()).unwrap();
        assert_eq!(names.map(|name| bottom.exists(name)), [false, true]);
    }
}
