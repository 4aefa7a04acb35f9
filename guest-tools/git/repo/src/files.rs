//! Reading files that may be absent, and replacing files under git's locks.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::sharing::share;
use crate::signals::{self, SignalGuard};
use crate::{Context, Result, fatal, sandbox};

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
    let missing: Vec<_> = parent.ancestors().take_while(|directory| !directory.exists()).collect();
    if !missing.is_empty() || !parent.is_dir() {
        fs::create_dir_all(parent)
            .context(|| format!("unable to create directory for '{}'", path.display()))?;
    }
    missing.into_iter().for_each(share);
    Ok(())
}

/// `path`, with `suffix` added to its last name.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// A name that starts with `prefix`. A process id would not do, since sandboxes that share a folder have the same ones.
pub fn unique_name(prefix: &str) -> String {
    format!("{prefix}{:016x}", RandomState::new().hash_one(()))
}

/// How the name of anything temporary among the objects starts. A mount with hidden files conceals git's other
/// temporary names there, which the host's git may be using.
pub const TEMPORARY_OBJECT: &str = "tmp_obj_";

/// A new file that is removed when it is dropped or the process is killed, unless it has been renamed.
pub struct Temporary {
    path: PathBuf,
    file: File,
}

impl Temporary {
    /// Makes `path`, which must not exist, with `permissions` less the umask.
    pub fn create(path: PathBuf, permissions: u32) -> io::Result<Self> {
        let file = sandbox::create_temporary(&path, permissions)?;
        // Only objects and packs are read-only. A draft of a file for the work tree must not be shared.
        if permissions & 0o200 == 0 {
            share(&path);
        }
        Ok(Self { file, path })
    }

    /// Where it is until it is renamed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The open file, which is for writing.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Cuts it to `length` bytes.
    pub fn set_len(&self, length: u64) -> io::Result<()> {
        self.file.set_len(length)
    }

    /// Moves it to `target`, where it stays.
    pub fn rename(self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)
    }
}

impl Write for Temporary {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// In a sandbox, the kernel does this.
#[cfg(not(target_arch = "wasm32"))]
impl Drop for Temporary {
    fn drop(&mut self) {
        let inode = |found: fs::Metadata| std::os::unix::fs::MetadataExt::ino(&found);
        if self.path.symlink_metadata().map(inode).ok() == self.file.metadata().map(inode).ok() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The right to replace a file, held by having made `NAME.lock`. Dropping it leaves the file as it was.
///
/// Signals that can be caught wait until it is released.
pub struct Lock {
    target: PathBuf,
    draft: Temporary,
    _deferral: SignalGuard,
}

impl Lock {
    /// Locks `target`, or fails at once if another process has.
    pub fn take(target: &Path) -> Result<Self> {
        let (path, deferral) = (with_suffix(target, ".lock"), signals::defer());
        match Temporary::create(path.clone(), 0o666) {
            Ok(draft) => Ok(Self { target: target.to_owned(), draft, _deferral: deferral }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(fatal!(
                "Unable to create '{}': File exists.\n\n\
                 Another git process seems to be running in this repository.\n\
                 If there is none, an earlier one was killed: remove the file and try again.",
                path.display()
            )),
            Err(error) => Err(error).context(|| format!("Unable to create '{}'", path.display())),
        }
    }

    /// Writes what the file is to hold, so that [`Self::finish`] needs no more room. It keeps its permissions.
    pub fn write(&mut self, contents: &[u8]) -> Result<()> {
        let written = self.draft.write_all(contents).and_then(|()| match fs::metadata(&self.target) {
            Ok(old) => self.draft.file.set_permissions(old.permissions()),
            Err(_) => Ok(()),
        });
        share(&self.draft.path);
        written.context(|| unwritable(&self.target))
    }

    /// Replaces the file with what has been written, in one step.
    pub fn finish(self) -> Result<()> {
        self.draft.rename(&self.target).context(|| unwritable(&self.target))
    }

    /// Replaces the file with `contents`, in one step.
    pub fn commit(mut self, contents: &[u8]) -> Result<()> {
        self.write(contents)?;
        self.finish()
    }
}

fn unwritable(path: &Path) -> String {
    format!("unable to write '{}'", path.display())
}
