//! What `tar` and `unzip` share in putting an archive's members on disk, and only where they belong.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use posix_fs::draft::{self, Draft};
use posix_fs::mode::umask;

use crate::time::{Time, set_modified};

/// Whether a name climbs out of a folder anywhere along its way.
pub fn has_dot_dot(name: &[u8]) -> bool {
    command::path(name).components().any(|part| part == Component::ParentDir)
}

/// A name without its leading slashes.
pub fn relative(name: &[u8]) -> &[u8] {
    &name[name.iter().take_while(|byte| **byte == b'/').count()..]
}

/// Whether removing this name would lose no file's contents.
fn holds_no_data(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| !found.is_file() || found.nlink() > 1)
}

/// Where a member's data goes.
pub enum NewFile {
    Fresh(File),
    Replacement(Draft),
}

impl NewFile {
    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Fresh(file) => file,
            Self::Replacement(draft) => draft,
        }
    }

    /// Without this, the file that was in the way stays.
    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Fresh(_) => Ok(()),
            Self::Replacement(draft) => draft.commit(None),
        }
    }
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
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => {
                Err(io::Error::other("A symbolic link on the way leads nowhere"))
            }
            Some(Err(error)) => Err(error),
            _ => Err(io::Error::other("A symbolic link leads out of the target folder")),
        }
    }

    /// Calls `create`, which must fail if its path exists, so that nothing is ever written through a link. Missing
    /// folders are made. If something is in the way and `replaces`, that is left to `replace`, unless it is a folder.
    fn create<T>(
        &self,
        path: &Path,
        replaces: bool,
        create: impl Fn(&Path) -> io::Result<T>,
        replace: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        self.confine(path)?;
        match create(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(path.parent().ok_or(error)?)?;
                create(path)
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists && replaces => {
                if !path.symlink_metadata()?.is_dir() {
                    return replace();
                }
                fs::remove_dir(path).map_err(|_| error)?;
                create(path)
            }
            result => result,
        }
    }

    /// Starts a file of `len` bytes. The umask applies to `mode`.
    pub fn create_file(&self, path: &Path, replaces: bool, mode: u32, len: u64) -> io::Result<NewFile> {
        let create =
            |at: &Path| File::options().write(true).create_new(true).mode(mode).open(at).map(NewFile::Fresh);
        self.create(path, replaces, create, || {
            Draft::new(path, mode & !umask(), Some(len)).map(NewFile::Replacement)
        })
    }

    /// Makes a link or a FIFO with `create`.
    pub fn create_node(
        &self,
        path: &Path,
        replaces: bool,
        create: impl Fn(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        self.create(path, replaces, &create, || match draft::replace(path, &create) {
            // All else that could refuse it has not. One link for another, or another name for a file, needs no room.
            Err(error) if error.kind() == ErrorKind::StorageFull && holds_no_data(path) => {
                fs::remove_file(path).and_then(|()| create(path))
            }
            replaced => replaced,
        })
    }

    /// Makes a folder unless it is there, and returns whether it is new.
    pub fn create_folder(&self, path: &Path, replaces: bool) -> io::Result<bool> {
        let create = |at: &Path| match at.symlink_metadata() {
            Ok(found) if found.is_dir() => Ok(false),
            _ => fs::create_dir(at).map(|()| true),
        };
        self.create(path, replaces, create, || fs::remove_file(path).and_then(|()| create(path)))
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
