//! The files of a checkout, all written out before the first of them is put in the work tree.
//!
//! So a full disk, a lack of memory, a failing filter or a signal leaves the work tree as it was. The directory
//! belongs to whoever holds the index's lock. It outlasts only a process that was killed, and then tells the next
//! one that some files may be in place already.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use crate::signals::{self, SignalGuard};
use crate::{Context, Entry, Mode, Repo, Result, files};

/// A directory of drafts. Dropping it before they are installed removes them. Signals wait until it has gone.
pub struct Drafts {
    directory: PathBuf,
    count: usize,
    /// Whether the work tree is still as a killed checkout left it.
    is_resuming: bool,
    /// Whether the drafts are in the work tree, after which the index may no longer be locked.
    is_installed: bool,
    _deferral: SignalGuard,
}

/// What is to be put at one path.
pub enum Draft {
    /// The file with this name.
    File(PathBuf),
    /// A link with this target. Whether a mount allows it depends on where it is, so it is made in place.
    Link(Vec<u8>),
    /// A directory for a submodule.
    Directory,
}

fn directory(repo: &Repo) -> PathBuf {
    files::with_suffix(&repo.index_path(), ".drafts")
}

impl Drafts {
    /// Whether an earlier checkout was killed.
    pub fn were_left(repo: &Repo) -> bool {
        directory(repo).is_dir()
    }

    /// Starts with no drafts. The index must be locked.
    pub fn begin(repo: &Repo) -> Result<Self> {
        let is_resuming = Self::were_left(repo);
        let drafts = Self {
            directory: directory(repo),
            count: 0,
            is_resuming,
            is_installed: false,
            _deferral: signals::defer(),
        };
        let ready = if is_resuming { drafts.clear() } else { fs::create_dir(&drafts.directory) };
        ready.context(|| format!("unable to create '{}'", drafts.directory.display()))?;
        Ok(drafts)
    }

    fn clear(&self) -> io::Result<()> {
        let names = command::list_directory(&self.directory)?;
        names.iter().try_for_each(|(name, _)| fs::remove_file(self.directory.join(name)))
    }

    /// Takes up `bytes` of the disk, until the file that this returns is dropped.
    pub fn reserve(&mut self, bytes: u64) -> Result<files::Temporary> {
        let reserved = files::Temporary::create(self.next_path(), 0o600)
            .and_then(|mut file| io::copy(&mut io::repeat(0).take(bytes), &mut file).map(|_| file));
        reserved.context(|| "unable to make room for the checkout")
    }

    /// Writes out what the work tree is to have for `entry`.
    pub fn add(&mut self, repo: &Repo, entry: &Entry) -> Result<Draft> {
        let data = match entry.mode {
            Mode::SUBMODULE => return Ok(Draft::Directory),
            Mode::LINK if repo.config.flag("core.symlinks", true)? => {
                return repo.objects.blob(entry.id).map(Draft::Link);
            }
            Mode::LINK => repo.objects.blob(entry.id)?,
            _ => repo.to_file(&entry.path, entry.id)?,
        };
        let path = self.next_path();
        let file = File::options().write(true).create_new(true).mode(entry.mode.permissions()).open(&path);
        file.and_then(|mut file| file.write_all(&data))
            .context(|| format!("unable to write file {}", entry.path))?;
        Ok(Draft::File(path))
    }

    fn next_path(&mut self) -> PathBuf {
        self.count += 1;
        self.directory.join(self.count.to_string())
    }

    /// Says that the drafts have been put in the work tree, and discards those that could not be.
    pub fn note_installed(&mut self) {
        self.is_installed = true;
        // The next checkout tries again.
        let _ = self.clear();
    }

    /// Says that the index has followed the work tree.
    pub fn finish(self) {
        let _ = fs::remove_dir(&self.directory);
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        if !self.is_installed && self.clear().is_ok() && !self.is_resuming {
            let _ = fs::remove_dir(&self.directory);
        }
    }
}
