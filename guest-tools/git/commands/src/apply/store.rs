//! Where `git apply` reads and writes: the work tree, the index or both, or plain files outside a repository.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};

use git_repo::{ByteSlice, Context, Entry, FileState, Index, Kind, Mode, ObjectId, Repo, Result, Worktree};
use git_repo::{fatal, files, paths};

use super::Options;

/// A file as a patch sees it.
#[derive(Clone)]
pub struct Content {
    pub mode: Mode,
    pub data: Vec<u8>,
}

/// The base, our version and theirs, if a merge has conflicts.
pub type Stages = [ObjectId; 3];

const SUBMODULE_LINE: &str = "Subproject commit ";

pub struct Store<'a> {
    pub repo: Option<&'a Repo>,
    options: &'a Options,
    index: Index,
    removed: Vec<Vec<u8>>,
    added: Vec<Entry>,
}

fn metadata(path: &[u8]) -> Option<Metadata> {
    fs::symlink_metadata(toolkit::path(path)).ok()
}

impl<'a> Store<'a> {
    pub fn open(repo: Option<&'a Repo>, options: &'a Options) -> Result<Self> {
        let mut index = repo.map(Repo::index).transpose()?.unwrap_or_default();
        if repo.is_some() && options.applies && (options.index || options.intends_to_add) {
            index.lock()?;
        }
        Ok(Self { repo, options, index, removed: Vec::new(), added: Vec::new() })
    }

    /// The file at `path`, or why there is none to patch. Unless it `keeps_crlf`, it is as it would be
    /// stored.
    pub fn read(&self, path: &[u8], keeps_crlf: bool) -> Result<std::result::Result<Content, String>> {
        let entry = self.index.get(path);
        if let Some(repo) = self.repo.filter(|_| self.options.index) {
            let Some(entry) = entry else { return Ok(Err("does not exist in index".into())) };
            if !self.options.cached && matches!(Worktree::new(repo)?.state(entry)?, FileState::Changed(_)) {
                return Ok(Err("does not match index".into()));
            }
            let data = if entry.mode == Mode::SUBMODULE {
                format!("{SUBMODULE_LINE}{}\n", entry.id).into()
            } else {
                repo.objects.blob(entry.id)?
            };
            return Ok(Ok(Content { mode: entry.mode, data }));
        }
        let file = toolkit::path(path);
        let found = fs::symlink_metadata(file).and_then(|found| {
            let data = if found.is_symlink() {
                paths::bytes(&fs::read_link(file)?).to_vec()
            } else {
                fs::read(file)?
            };
            Ok((found, data))
        });
        let (found, data) = match found {
            Ok(found) => found,
            Err(error) => return Ok(Err(toolkit::error_text(&error))),
        };
        let Some(repo) = self.repo else {
            return Ok(Ok(Content { mode: Mode::canonical(found.mode()), data }));
        };
        let mode = Worktree::new(repo)?.mode(&found, entry.map_or(Mode::NONE, |entry| entry.mode));
        let data = if mode.is_file() && !keeps_crlf { repo.to_blob(path, data, None, false)? } else { data };
        Ok(Ok(Content { mode, data }))
    }

    /// Where `path` is already, if that keeps a patch from creating it.
    pub fn occupant(&self, path: &[u8]) -> Option<&'static str> {
        if self.options.index && self.index.get(path).is_some_and(|entry| !entry.intent_to_add) {
            return Some("index");
        }
        let is_there = metadata(path).is_some_and(|found| !found.is_dir())
            && !paths::parents(path).any(|parent| self.is_link(parent));
        (is_there && !self.options.cached).then_some("working directory")
    }

    pub fn is_link(&self, path: &[u8]) -> bool {
        self.options.index && self.index.get(path).is_some_and(|entry| entry.mode == Mode::LINK)
            || !self.options.cached && metadata(path).is_some_and(|found| found.is_symlink())
    }

    /// Removes a file, and the folders that this empties.
    pub fn remove(&mut self, path: &[u8]) -> Result<()> {
        if self.options.index {
            self.removed.push(path.into());
        }
        if !self.options.cached {
            let is_folder = metadata(path).is_some_and(|found| found.is_dir());
            if is_folder {
                drop(fs::remove_dir(toolkit::path(path)))
            } else {
                files::remove(toolkit::path(path))?
            }
            let is_current =
                |folder: &[u8]| self.repo.is_some_and(|repo| repo.prefix.strip_suffix(b"/") == Some(folder));
            for folder in paths::parents(path).rev() {
                if is_current(folder) || fs::remove_dir(toolkit::path(folder)).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    pub fn write(&mut self, path: &[u8], content: &Content, conflict: Option<Stages>) -> Result<()> {
        let Content { mode, data } = content;
        if !self.options.cached {
            let smudge = |repo: &Repo| repo.smudge(path, git_repo::hash(Kind::Blob, data)?, data.clone());
            let converted = self.repo.filter(|_| mode.is_file()).map(smudge).transpose()?;
            let written = create(path, *mode, converted.as_ref().unwrap_or(data));
            written.context(|| format!("unable to write file '{}' mode {:o}", path.as_bstr(), mode.0))?;
        }
        let Some(repo) = self.repo else { return Ok(()) };
        let entry = |id| Entry::new(path.into(), *mode, id);
        if let Some(stages) = conflict {
            for (stage, id) in (1..).zip(stages) {
                let mut entry = entry(id);
                entry.stage = stage;
                self.added.push(entry);
            }
        } else if self.options.index {
            let commit =
                || ObjectId::from_hex(data.strip_prefix(SUBMODULE_LINE.as_bytes())?.trim_ascii_end()).ok();
            let mut entry = entry(match *mode {
                Mode::SUBMODULE => {
                    commit().ok_or_else(|| fatal!("corrupt patch for submodule {}", path.as_bstr()))?
                }
                _ => repo.objects.write(Kind::Blob, data)?,
            });
            if let Some(found) = metadata(path).filter(|_| !self.options.cached) {
                entry.record(&found);
            }
            self.added.push(entry);
        } else if self.options.intends_to_add && self.index.stages(path).is_empty() {
            let mut entry = entry(repo.objects.write(Kind::Blob, b"")?);
            entry.intent_to_add = true;
            self.added.push(entry);
        }
        Ok(())
    }

    /// Saves the index, if it changed.
    pub fn finish(mut self) -> Result<()> {
        let Some(repo) = self.repo.filter(|_| !self.removed.is_empty() || !self.added.is_empty()) else {
            return Ok(());
        };
        self.index.remove_all(&self.removed);
        self.index.set_all(self.added)?;
        self.index.save(repo)
    }
}

/// Makes a new file, never writing through a link that is there.
pub fn create(path: &[u8], mode: Mode, data: &[u8]) -> io::Result<()> {
    let file = toolkit::path(path);
    fs::create_dir_all(toolkit::path(paths::split(path).0))?;
    match metadata(path) {
        Some(found) if found.is_dir() && mode == Mode::SUBMODULE => return Ok(()),
        Some(found) if found.is_dir() => fs::remove_dir(file)?,
        Some(_) => fs::remove_file(file)?,
        None => {}
    }
    let permissions = if mode == Mode::EXECUTABLE { 0o777 } else { 0o666 };
    match mode {
        Mode::SUBMODULE => fs::create_dir(file),
        Mode::LINK => symlink(toolkit::path(data), file),
        _ => File::options().write(true).create_new(true).mode(permissions).open(file)?.write_all(data),
    }
}
