//! What `tar` and `unzip` share in putting an archive's members on disk, and only where they belong.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use crate::time::{Time, set_modified};

/// Whether a name climbs out of a folder anywhere along its way.
pub fn has_dot_dot(name: &[u8]) -> bool {
    toolkit::path(name).components().any(|part| part == Component::ParentDir)
}

/// A name without its leading slashes.
pub fn relative(name: &[u8]) -> &[u8] {
    &name[name.iter().take_while(|byte| **byte == b'/').count()..]
}

/// This process's umask.
pub fn umask() -> u32 {
    unsafe extern "C" {
        safe fn umask(mask: u32) -> u32;
    }
    let mask = umask(0);
    umask(mask);
    mask
}

struct Unfinished {
    path: PathBuf,
    mode: Option<u32>,
    modified: Option<Time>,
}

/// The folder being filled.
pub struct Destination {
    /// Its real path; `None` if members may go anywhere.
    boundary: Option<PathBuf>,
    /// Folders get their modes and times last, as filling them needs the one and changes the other.
    unfinished: Vec<Unfinished>,
}

impl Destination {
    /// Members stay within `boundary`, if there is one.
    pub fn new(boundary: Option<&Path>) -> io::Result<Self> {
        Ok(Self { boundary: boundary.map(fs::canonicalize).transpose()?, unfinished: Vec::new() })
    }

    /// Fails if a symbolic link on the way to `path`, whose name has no `..`, leads out.
    pub fn confine(&self, path: &Path) -> io::Result<()> {
        let Some(boundary) = &self.boundary else { return Ok(()) };
        let folders = || path.ancestors().skip(1);
        if !folders().any(Path::is_symlink) {
            return Ok(());
        }
        match folders().find(|folder| folder.symlink_metadata().is_ok()).map(fs::canonicalize) {
            Some(Ok(deepest)) if deepest.starts_with(boundary) => Ok(()),
            _ => Err(io::Error::other("A symbolic link leads out of the target folder")),
        }
    }

    /// Calls `create`, which must fail if `path` exists; it gets missing folders made, and, if `replaces`, whatever
    /// is in the way removed. So nothing is ever written through a link.
    pub fn create<T>(
        &self,
        path: &Path,
        replaces: bool,
        create: impl Fn() -> io::Result<T>,
    ) -> io::Result<T> {
        self.confine(path)?;
        match create() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(path.parent().ok_or(error)?)?;
                create()
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists && replaces => {
                fs::remove_file(path).or_else(|_| fs::remove_dir(path)).map_err(|_| error)?;
                create()
            }
            result => result,
        }
    }

    /// Makes a folder unless it is there, and returns whether it is new.
    pub fn create_folder(&self, path: &Path, replaces: bool) -> io::Result<bool> {
        self.create(path, replaces, || match path.symlink_metadata() {
            Ok(found) if found.is_dir() => Ok(false),
            _ => fs::create_dir(path).map(|()| true),
        })
    }

    /// Notes what a folder is to get in the end.
    pub fn finish_later(&mut self, folder: &Path, mode: Option<u32>, modified: Option<Time>) {
        self.unfinished.push(Unfinished { path: folder.into(), mode, modified });
    }

    /// Gives the folders their modes and times, innermost first, and returns the failures.
    pub fn finish(mut self) -> Vec<(PathBuf, io::Error)> {
        let mut unfinished = std::mem::take(&mut self.unfinished);
        unfinished.sort_by(|a, b| b.path.cmp(&a.path));
        let finish = |Unfinished { path, mode, modified }| {
            // A later member may have put a link in its place.
            self.confine(&path).ok().and(path.symlink_metadata().ok()).filter(fs::Metadata::is_dir)?;
            let dated = modified.map_or(Ok(()), |time| set_modified(&path, time));
            let set_mode = |mode| fs::set_permissions(&path, Permissions::from_mode(mode));
            dated.and(mode.map_or(Ok(()), set_mode)).err().map(|error| (path, error))
        };
        unfinished.into_iter().filter_map(finish).collect()
    }
}
