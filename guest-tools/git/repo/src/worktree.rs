//! The work tree: comparing its files with the index, reading them and writing them.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use gix_index::entry::Stat;

use crate::index::stat_of;
use crate::replace::replace;
use crate::{
    BString, ByteSlice, Context, EMPTY_BLOB, Entry, Error, Kind, Layout, Mode, ObjectId, Refs, Repo, Result,
};
use crate::{Draft, fatal, files, hash, paths, report, sandbox};

/// How a file compares with its entry in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileState {
    /// It is the same. For a submodule that means the same commit.
    Unchanged,
    /// It is gone, or a directory has taken its place.
    Deleted,
    /// It differs, and now has this mode. An entry that is only intended always differs.
    Changed(Mode),
}

/// What is uncommitted within a submodule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Submodule {
    /// Tracked files have changed.
    pub modified: bool,
    /// There are untracked files.
    pub untracked: bool,
}

/// Access to the files of the work tree. It never goes through a symbolic link to reach one.
pub struct Worktree<'a> {
    repo: &'a Repo,
    /// Directories that are known to be real ones.
    directories: RefCell<HashSet<BString>>,
    trusts_executable: bool,
    trusts_ctime: bool,
    has_links: bool,
    ignores_stat: bool,
}

impl<'a> Worktree<'a> {
    /// The work tree of `repo`.
    pub fn new(repo: &'a Repo) -> Result<Self> {
        Ok(Self {
            repo,
            directories: RefCell::default(),
            trusts_executable: repo.config.flag("core.fileMode", true)?,
            trusts_ctime: repo.config.flag("core.trustctime", true)?,
            has_links: repo.config.flag("core.symlinks", true)?,
            ignores_stat: repo.config.flag("core.ignoreStat", false)?,
        })
    }

    /// The first of the directories above `path` that is missing, or is something else.
    pub fn broken_parent<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        let mut known = self.directories.borrow_mut();
        if known.contains(paths::split(path).0.as_bstr()) {
            return None;
        }
        paths::parents(path).find(|parent| {
            let is_directory =
                || fs::symlink_metadata(command::path(parent)).is_ok_and(|found| found.is_dir());
            !(known.contains(parent.as_bstr()) || (is_directory() && known.insert((*parent).into())))
        })
    }

    /// What is at `path`, if anything.
    pub fn metadata(&self, path: &[u8]) -> Result<Option<Metadata>> {
        if self.broken_parent(path).is_some() {
            return Ok(None);
        }
        files::optional(fs::symlink_metadata(command::path(path)))
            .context(|| format!("unable to stat '{}'", path.as_bstr()))
    }

    /// The mode to record for a file with `metadata`, for which the index has the mode `staged`.
    pub fn mode(&self, metadata: &Metadata, staged: Mode) -> Mode {
        match Mode::canonical(metadata.mode()) {
            Mode::TREE => Mode::SUBMODULE,
            found if !found.is_file() => found,
            _ if staged == Mode::LINK && !self.has_links => staged,
            found if self.trusts_executable => found,
            _ if staged.is_file() => staged,
            _ => Mode::FILE,
        }
    }

    /// Whether the sandbox hides `path`, so that nothing can be known of the host's file there.
    pub fn is_hidden(&self, path: &[u8]) -> bool {
        sandbox::is_hidden(path) && matches!(self.metadata(path), Ok(None))
    }

    /// Whether the file of `entry` is not git's to look at or change: it is marked skip-worktree, or hidden.
    pub fn is_left_out(&self, entry: &Entry) -> bool {
        entry.skip_worktree || self.is_hidden(&entry.path)
    }

    /// How the file of `entry` compares with it, unless the entry says not to look.
    pub fn state(&self, entry: &Entry) -> Result<FileState> {
        if entry.is_unwatched() { Ok(FileState::Unchanged) } else { self.actual_state(entry) }
    }

    /// Like [`Self::state`], but ignores assume-unchanged and skip-worktree. Ask this before replacing a file.
    pub fn actual_state(&self, entry: &Entry) -> Result<FileState> {
        let Some(metadata) = self.metadata(&entry.path)? else {
            return Ok(if sandbox::is_hidden(&entry.path) {
                FileState::Unchanged
            } else {
                FileState::Deleted
            });
        };
        if metadata.is_dir() {
            return Ok(match (submodule_head(&entry.path), entry.mode) {
                (Some(head), _) if (Mode::SUBMODULE, head) != entry.version() => {
                    FileState::Changed(Mode::SUBMODULE)
                }
                (_, Mode::SUBMODULE) => FileState::Unchanged,
                _ => FileState::Deleted,
            });
        }
        if !metadata.is_file() && !metadata.is_symlink() {
            return Ok(FileState::Deleted);
        }
        let mode = self.mode(&metadata, entry.mode);
        let is_same = mode == entry.mode
            && !entry.intent_to_add
            && match entry.stat.size {
                _ if self.is_untouched(entry, &metadata) => true,
                // Zero also stands for a size that was never recorded.
                size if size != 0 && size != metadata.size() as u32 => false,
                // A file that cannot be read is not known to be the same.
                _ => match raw_contents(&entry.path, &metadata) {
                    Ok(data) => {
                        hash(Kind::Blob, &self.clean(&entry.path, data, mode, Some(entry), false)?)?
                            == entry.id
                    }
                    Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                        return Err(error).context(|| unreadable(&entry.path));
                    }
                    Err(_) => false,
                },
            };
        Ok(if is_same { FileState::Unchanged } else { FileState::Changed(mode) })
    }

    /// Whether the file of `entry` differs from it, or is gone.
    pub fn is_changed(&self, entry: &Entry) -> Result<bool> {
        Ok(self.state(entry)? != FileState::Unchanged)
    }

    /// Whether times and size prove that a file has not been written since `entry` was recorded. Device, inode and
    /// owner are left out, since a mount shows other ones than the host's git recorded.
    pub fn is_untouched(&self, entry: &Entry, metadata: &Metadata) -> bool {
        !entry.is_racy && self.looks_the_same(entry, metadata)
    }

    /// A quick way to learn that most entries, taken in order, are unchanged: it opens each directory once.
    /// Those for which it says false need a look by [`Self::state`].
    pub fn skim<'e>(&self) -> impl FnMut(&'e Entry) -> bool {
        let mut open: Option<(&[u8], Option<fs::File>)> = None;
        move |entry| {
            let (directory, name) = paths::split(&entry.path);
            if open.as_ref().is_none_or(|(known, _)| *known != directory) {
                let place = if directory.is_empty() { b"." } else { directory };
                let file = self.broken_parent(directory).is_none().then(|| sandbox::open_directory(place));
                open = Some((directory, file.flatten()));
            }
            let found = open.as_ref().and_then(|(_, file)| sandbox::stat_entry(file.as_ref()?, name));
            found.is_some_and(|(mode, now)| {
                Mode::canonical(mode) == entry.mode
                    && entry.mode != Mode::SUBMODULE
                    && !entry.is_racy
                    && !entry.intent_to_add
                    && self.has_stat(entry, now)
            })
        }
    }

    pub(crate) fn looks_the_same(&self, entry: &Entry, metadata: &Metadata) -> bool {
        self.has_stat(entry, stat_of(metadata))
    }

    fn has_stat(&self, entry: &Entry, now: Stat) -> bool {
        let then = entry.stat;
        (then.mtime, then.size) == (now.mtime, now.size)
            && (then.ctime == now.ctime || !self.trusts_ctime)
            && (then.size != 0 || entry.id == EMPTY_BLOB)
    }

    /// The blob that adding the file or link `path` would store. The index has `staged` for it.
    pub fn read(&self, path: &[u8], staged: Option<&Entry>) -> Result<Vec<u8>> {
        let metadata = fs::symlink_metadata(command::path(path)).context(|| unreadable(path))?;
        let mode = self.mode(&metadata, staged.map_or(Mode::NONE, |entry| entry.mode));
        self.clean(path, raw_contents(path, &metadata).context(|| unreadable(path))?, mode, staged, false)
    }

    fn clean(
        &self,
        path: &[u8],
        data: Vec<u8>,
        mode: Mode,
        staged: Option<&Entry>,
        stored: bool,
    ) -> Result<Vec<u8>> {
        let staged = staged.filter(|entry| entry.mode.is_file()).map(|entry| entry.id);
        if mode.is_file() { self.repo.to_blob(path, data, staged, stored) } else { Ok(data) }
    }

    /// Stores what is at `path`, which has `metadata`, and returns its new entry. The index has `staged` for it.
    pub fn store(&self, path: &[u8], metadata: &Metadata, staged: Option<&Entry>) -> Result<Entry> {
        let mode = self.mode(metadata, staged.map_or(Mode::NONE, |entry| entry.mode));
        let id = if metadata.is_dir() {
            submodule_head(path).ok_or_else(|| {
                let error =
                    Error::failure(format_args!("'{}/' does not have a commit checked out", path.as_bstr()));
                error.with_status(128)
            })?
        } else {
            let data = raw_contents(path, metadata).map_err(|error| {
                let (path, why) = (path.as_bstr(), command::error_text(&error));
                Error::failure(format_args!("open(\"{path}\"): {why}\nerror: unable to index file '{path}'"))
                    .with_status(128)
            })?;
            self.repo.objects.write(Kind::Blob, &self.clean(path, data, mode, staged, true)?)?
        };
        let mut entry = Entry::new(path.into(), mode, id);
        entry.assume_unchanged = self.ignores_stat;
        entry.record(metadata);
        Ok(entry)
    }

    /// Puts `draft` at the path of `entry`, replacing whatever is in its way, and records its state in `entry`.
    pub fn install(&self, entry: &mut Entry, draft: &Draft) -> Result<()> {
        let path = command::path(&entry.path);
        let installed = self.make_way(&entry.path, entry.mode).and_then(|()| match draft {
            Draft::Directory => fs::create_dir_all(path),
            Draft::Link(target) => replace(path, Mode::LINK, target),
            Draft::File(draft) => match fs::rename(draft, path) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                    let data = fs::read(draft)?;
                    fs::remove_file(draft)?;
                    replace(path, if entry.mode.is_file() { entry.mode } else { Mode::FILE }, &data)
                }
                renamed => renamed,
            },
        });
        let metadata = installed.and_then(|()| fs::symlink_metadata(path));
        entry.record(&metadata.context(|| format!("unable to create file {}", entry.path))?);
        Ok(())
    }

    /// Makes the directories above `path`, and removes what a rename would not replace.
    fn make_way(&self, path: &[u8], mode: Mode) -> io::Result<()> {
        while let Some(parent) = self.broken_parent(path).map(command::path) {
            files::optional(fs::remove_file(parent))?;
            fs::create_dir(parent)?;
        }
        let path = command::path(path);
        match (files::optional(fs::symlink_metadata(path))?.map(|found| found.is_dir()), mode) {
            (Some(false), Mode::SUBMODULE) => fs::remove_file(path),
            (Some(true), mode) if mode != Mode::SUBMODULE => {
                self.directories.borrow_mut().clear();
                fs::remove_dir_all(path)
            }
            _ => Ok(()),
        }
    }

    /// Removes the file `path`, and the directories that this empties. A directory goes only if it is empty.
    pub fn remove(&self, path: &[u8]) -> Result<()> {
        match self.metadata(path)? {
            Some(found) if found.is_dir() => {
                if let Err(error) = fs::remove_dir(command::path(path))
                    && Layout::is_nested(path)
                {
                    report::warning(format_args!(
                        "unable to rmdir '{}': {}",
                        path.as_bstr(),
                        command::error_text(&error)
                    ));
                }
            }
            Some(_) => files::remove(command::path(path))?,
            None if self.broken_parent(path).is_some() => return Ok(()),
            None => {}
        }
        let mut known = self.directories.borrow_mut();
        known.remove(path.as_bstr());
        for parent in paths::parents(path).rev() {
            // The user's shell is still in that directory.
            if self.repo.prefix.strip_suffix(b"/") == Some(parent)
                || fs::remove_dir(command::path(parent)).is_err()
            {
                break;
            }
            known.remove(parent.as_bstr());
        }
        Ok(())
    }

    /// The commit that the submodule at `path` has checked out.
    pub fn submodule_head(&self, path: &[u8]) -> Option<ObjectId> {
        submodule_head(path)
    }

    /// What is uncommitted in the submodule at `path`. It is another repository, so another process looks.
    pub fn submodule(&self, path: &[u8]) -> Result<Submodule> {
        if Layout::nested(path).is_none() {
            return Ok(Submodule::default());
        }
        let mut command = Command::new("git");
        command.args(["status", "--porcelain=2"]).current_dir(command::path(path)).stderr(Stdio::inherit());
        crate::process::leave_repository(&mut command);
        let output = command.output().ok().filter(|output| output.status.success());
        let output = output
            .ok_or_else(|| fatal!("'git status --porcelain=2' failed in submodule {}", path.as_bstr()))?;
        // A submodule within it that only has untracked files counts as one of those.
        let is_untracked = |line: &[u8]| line.starts_with(b"?") || line.starts_with(b"1 .M S..U");
        let has_untracked =
            |line: &[u8]| line.starts_with(b"?") || line.get(5) == Some(&b'S') && line.get(8) == Some(&b'U');
        let lines = || output.stdout.lines();
        Ok(Submodule { modified: !lines().all(is_untracked), untracked: lines().any(has_untracked) })
    }
}

fn submodule_head(path: &[u8]) -> Option<ObjectId> {
    Refs::new(&Layout::nested(path)?).resolve(b"HEAD").ok()?
}

fn raw_contents(path: &[u8], metadata: &Metadata) -> io::Result<Vec<u8>> {
    let path = command::path(path);
    if metadata.is_symlink() { Ok(paths::bytes(&fs::read_link(path)?).to_vec()) } else { fs::read(path) }
}

fn unreadable(path: &[u8]) -> String {
    format!("unable to read '{}'", path.as_bstr())
}
