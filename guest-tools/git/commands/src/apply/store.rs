//! Where `git apply` reads and writes: the work tree, the index or both, or plain files outside a repository.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::ops::Bound::{Included, Unbounded};
use std::os::unix::fs::MetadataExt;

use git_repo::{ByteSlice, Entry, FileState, Index, Kind, Mode, ObjectId, Repo, Result, Sparse, Worktree};
use git_repo::{fatal, paths, signals};

use super::Options;
use super::changes::Changes;

/// A file as a patch sees it.
#[derive(Clone)]
pub struct Content {
    pub mode: Mode,
    pub data: Vec<u8>,
}

impl Content {
    /// What is at `path`, and its bytes or its target.
    pub fn read(path: &[u8]) -> io::Result<(Metadata, Vec<u8>)> {
        let file = command::path(path);
        match fs::symlink_metadata(file)? {
            found if found.is_symlink() => Ok((found, paths::bytes(&fs::read_link(file)?).to_vec())),
            found => Ok((found, fs::read(file)?)),
        }
    }
}

/// The base, our version and theirs, if a merge has conflicts. A file that both added has the null base.
pub type Stages = [ObjectId; 3];

const SUBMODULE_LINE: &str = "Subproject commit ";

pub struct Store<'a> {
    pub repo: Option<&'a Repo>,
    options: &'a Options,
    index: Index,
    /// What the work tree is to have at each path that changes.
    files: BTreeMap<&'a [u8], Option<Content>>,
    removed: Vec<&'a [u8]>,
    added: Vec<Entry>,
}

fn metadata(path: &[u8]) -> Option<Metadata> {
    fs::symlink_metadata(command::path(path)).ok()
}

impl<'a> Store<'a> {
    pub fn open(repo: Option<&'a Repo>, options: &'a Options) -> Result<Self> {
        let mut index = repo.map(Repo::index).transpose()?.unwrap_or_default();
        if repo.is_some() && options.applies && (options.index || options.intends_to_add) {
            index.lock()?;
        }
        Ok(Self { repo, options, index, files: BTreeMap::new(), removed: Vec::new(), added: Vec::new() })
    }

    /// The file at `path`, or why there is none to patch. Unless it `keeps_crlf`, it is as it would be
    /// stored.
    pub fn read(&self, path: &[u8], keeps_crlf: bool) -> Result<std::result::Result<Content, String>> {
        let entry = self.index.get(path);
        if let Some(repo) = self.repo.filter(|_| self.options.index) {
            let Some(entry) = entry else { return Ok(Err("does not exist in index".into())) };
            if !self.options.cached
                && matches!(Worktree::new(repo)?.actual_state(entry)?, FileState::Changed(_))
            {
                return Ok(Err("does not match index".into()));
            }
            let data = if entry.mode == Mode::SUBMODULE {
                format!("{SUBMODULE_LINE}{}\n", entry.id).into()
            } else {
                repo.objects.blob(entry.id)?
            };
            return Ok(Ok(Content { mode: entry.mode, data }));
        }
        let (found, data) = match Content::read(path) {
            Ok(found) => found,
            Err(error) => return Ok(Err(command::error_text(&error))),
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

    /// Arranges for `path` to get `content`, or to go. Nothing changes before [`Self::finish`].
    pub fn set(
        &mut self,
        path: &'a [u8],
        mut content: Option<Content>,
        conflict: Option<Stages>,
    ) -> Result<()> {
        match (self.repo, &mut content) {
            (Some(repo), Some(content)) => {
                self.stage(repo, path, content, conflict)?;
                if content.mode.is_file() && !self.options.cached {
                    let id = git_repo::hash(Kind::Blob, &content.data)?;
                    content.data = repo.smudge(path, id, std::mem::take(&mut content.data))?;
                }
            }
            (Some(_), None) if self.options.index => self.removed.push(path),
            _ => {}
        }
        if !self.options.cached {
            self.files.insert(path, content);
        }
        Ok(())
    }

    fn stage(&mut self, repo: &Repo, path: &[u8], content: &Content, conflict: Option<Stages>) -> Result<()> {
        let Content { mode, data } = content;
        let entry = |id| Entry::new(path.into(), *mode, id);
        if let Some(stages) = conflict {
            for (stage, id) in (1..).zip(stages).filter(|(_, id)| !id.is_null()) {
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
            entry.skip_worktree = self.options.cached && Sparse::of(repo)?.skips(&self.index, path);
            self.added.push(entry);
        } else if self.options.intends_to_add && self.index.stages(path).is_empty() {
            let mut entry = entry(repo.objects.write(Kind::Blob, b"")?);
            entry.intent_to_add = true;
            self.added.push(entry);
        }
        Ok(())
    }

    /// Changes the files and the index: all of them, or none.
    pub fn finish(mut self) -> Result<()> {
        let _deferral = signals::defer();
        let mut changes = Changes::new(self.repo.map_or(&b""[..], |repo| &repo.prefix));
        let mut steps: Vec<_> = self.files.iter().collect();
        // What shrinks a file makes room for what grows one. A removal is the hardest to roll back, so it waits
        // until the end unless it is in the way.
        steps.sort_by_cached_key(|(path, content)| match content {
            None if self.is_in_the_way(path) => i64::MIN,
            None => i64::MAX,
            Some(new) => new.data.len() as i64 - metadata(path).map_or(0, |old| old.len() as i64),
        });
        steps.into_iter().try_for_each(|(path, content)| changes.set(path, content.as_ref()))?;
        if let Some(repo) = self.repo.filter(|_| !self.removed.is_empty() || !self.added.is_empty()) {
            self.index.remove_all(&self.removed);
            self.index.set_all(self.added)?;
            self.index.save(repo)?;
        }
        changes.keep();
        Ok(())
    }

    /// Whether a file is to be written above `path` or below it.
    fn is_in_the_way(&self, path: &[u8]) -> bool {
        let directory = paths::join(path, b"");
        let mut later = self.files.range::<[u8], _>((Included(directory.as_slice()), Unbounded));
        later.next().is_some_and(|(other, _)| other.starts_with(&directory))
            || paths::parents(path).any(|parent| self.files.contains_key(parent))
    }
}
