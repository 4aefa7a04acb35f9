//! One path's difference between two states.

use std::rc::Rc;

use git_repo::{BString, Entry, Kind, Mode, NULL_ID, ObjectId, Repo, Result, Worktree, fatal};

use crate::text::Score;

/// Where a version's content is.
#[derive(Clone, Debug)]
pub enum Origin {
    /// Among the repository's objects.
    Objects,
    /// In the work tree, for which the index has this entry.
    WorkTree(Rc<Entry>),
    /// In a submodule that has uncommitted changes.
    DirtySubmodule(git_repo::Submodule),
    /// Here.
    Memory(Rc<Vec<u8>>),
}

/// What is at a path on one side.
#[derive(Clone, Debug)]
pub struct Version {
    /// The path.
    pub path: BString,
    /// [`Mode::NONE`] if nothing is there.
    pub mode: Mode,
    /// The name of its content, which need not be stored.
    pub id: ObjectId,
    /// Where that content is.
    pub origin: Origin,
}

impl Version {
    /// An entry of a tree or the index.
    pub fn stored(path: &[u8], (mode, id): (Mode, ObjectId)) -> Self {
        Self { path: path.into(), mode, id, origin: Origin::Objects }
    }

    /// Nothing.
    pub fn absent(path: &[u8]) -> Self {
        Self::stored(path, (Mode::NONE, NULL_ID))
    }

    /// A file outside any repository.
    pub fn in_memory(path: &[u8], mode: Mode, content: Vec<u8>) -> Result<Self> {
        let id = git_repo::hash(Kind::Blob, &content)?;
        Ok(Self { path: path.into(), mode, id, origin: Origin::Memory(content.into()) })
    }

    /// Whether something is there.
    pub fn exists(&self) -> bool {
        self.mode != Mode::NONE
    }

    /// Whether the two have the same content.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.id == other.id
            && ![self, other].iter().any(|side| matches!(side.origin, Origin::DirtySubmodule(_)))
    }

    /// Its content. A submodule's is a line that names its commit.
    pub fn read(&self, repo: Option<&Repo>) -> Result<Rc<Vec<u8>>> {
        let submodule = |suffix| format!("Subproject commit {}{suffix}\n", self.id).into_bytes().into();
        Ok(match (&self.origin, repo) {
            _ if !self.exists() => Rc::default(),
            (Origin::DirtySubmodule(_), _) => submodule("-dirty"),
            _ if self.mode == Mode::SUBMODULE => submodule(""),
            (Origin::Memory(content), _) => content.clone(),
            (Origin::Objects, Some(repo)) => repo.objects.read(self.id)?.data,
            (Origin::WorkTree(entry), Some(repo)) => {
                Worktree::new(repo)?.read(&entry.path, Some(entry))?.into()
            }
            (_, None) => return Err(fatal!("unable to read {} outside a repository", self.id)),
        })
    }
}

/// What happened to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is new.
    Added,
    /// It is gone.
    Deleted,
    /// Its content or permissions changed.
    Modified,
    /// This much of its content is gone. Only `-B` tells this from a modification.
    Rewritten(Score),
    /// It changed between file, link and submodule.
    TypeChanged,
    /// It takes the place of a path that is gone, and is this much like it.
    Renamed(Score),
    /// It is this much like a path that is still there.
    Copied(Score),
    /// It has a conflict.
    Unmerged,
}

impl Status {
    /// Its letter in `--name-status`.
    pub fn letter(self) -> u8 {
        match self {
            Self::Added => b'A',
            Self::Deleted => b'D',
            Self::Modified | Self::Rewritten(_) => b'M',
            Self::TypeChanged => b'T',
            Self::Renamed(_) => b'R',
            Self::Copied(_) => b'C',
            Self::Unmerged => b'U',
        }
    }

    /// For a rewrite, how much is gone in per cent.
    pub fn dissimilarity(self) -> Option<u32> {
        if let Self::Rewritten(score) = self { Some(score.percent()) } else { None }
    }

    /// For a rename or copy, git's word for it and the similarity in per cent.
    pub fn relation(self) -> Option<(&'static str, u32)> {
        match self {
            Self::Renamed(score) => Some(("rename", score.percent())),
            Self::Copied(score) => Some(("copy", score.percent())),
            _ => None,
        }
    }
}

/// Two versions that differ.
#[derive(Clone, Debug)]
pub struct Change {
    /// How.
    pub status: Status,
    /// The earlier one.
    pub old: Version,
    /// The later one.
    pub new: Version,
}

impl Change {
    /// The change from `old` to `new`, if they differ.
    pub fn between(old: Version, new: Version) -> Option<Self> {
        let status = match (old.exists(), new.exists()) {
            _ if old.mode == new.mode && old.has_content_of(&new) => return None,
            (false, _) => Status::Added,
            (_, false) => Status::Deleted,
            _ if old.mode.same_type(new.mode) => Status::Modified,
            _ => Status::TypeChanged,
        };
        Some(Self { status, old, new })
    }

    /// The path that it leaves, or else the one that it deletes.
    pub fn path(&self) -> &BString {
        if self.new.exists() { &self.new.path } else { &self.old.path }
    }

    /// Swaps the two sides.
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.old, &mut self.new);
        self.status = match self.status {
            Status::Added => Status::Deleted,
            Status::Deleted => Status::Added,
            other => other,
        };
    }
}
