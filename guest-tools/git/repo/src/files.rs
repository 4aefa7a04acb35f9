//! Reading files that may be absent, and replacing files under git's locks.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Context, Result, fatal};

/// Turns "there is no such file" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// The contents of `path`, if it exists.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    optional(fs::read(path)).context(|| format!("unable to access '{}'", path.display()))
}

/// Removes the file `path`, if it exists.
pub fn remove(path: &Path) -> Result<()> {
    optional(fs::remove_file(path)).map(drop).context(|| format!("unable to unlink '{}'", path.display()))
}

/// Makes the directories that lead to `path`.
pub fn create_parents(path: &Path) -> Result<()> {
    let Some(parent) = path.parent() else { return Ok(()) };
    fs::create_dir_all(parent).context(|| format!("unable to create directory for '{}'", path.display()))
}

/// The right to replace a file, held by having made `NAME.lock`. Dropping it leaves the file as it was.
pub struct Lock {
    target: PathBuf,
    path: PathBuf,
    /// `None` once the lock has become the target.
    file: Option<File>,
}

impl Lock {
    /// Locks `target`, or fails at once if another process has.
    pub fn take(target: &Path) -> Result<Self> {
        let mut path = target.as_os_str().to_owned();
        path.push(".lock");
        let path = PathBuf::from(path);
        match File::create_new(&path) {
            Ok(file) => Ok(Self { target: target.to_owned(), path, file: Some(file) }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(fatal!(
                "Unable to create '{}': File exists.\n\n\
                 Another git process seems to be running in this repository.\n\
                 If there is none, an earlier one was killed: remove the file and try again.",
                path.display()
            )),
            Err(error) => Err(error).context(|| format!("Unable to create '{}'", path.display())),
        }
    }

    /// Replaces the file with `contents`, in one step. It keeps its permissions.
    pub fn commit(mut self, contents: &[u8]) -> Result<()> {
        self.replace(contents).context(|| format!("unable to write '{}'", self.target.display()))
    }

    fn replace(&mut self, contents: &[u8]) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.write_all(contents)?;
            if let Ok(old) = fs::metadata(&self.target) {
                file.set_permissions(old.permissions())?;
            }
        }
        fs::rename(&self.path, &self.target)?;
        self.file = None;
        Ok(())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.file.is_some() {
            // The next command that wants the lock names the file.
            let _ = fs::remove_file(&self.path);
        }
    }
}
