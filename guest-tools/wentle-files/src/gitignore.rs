//! Git's ignore rules, for a walk that starts inside a repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use command::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Refusal;
use crate::walk::Entry;

pub struct Rules {
    /// Where the walk starts, with links resolved.
    root: PathBuf,
    /// The repository's own `info/exclude`, which yields to every `.gitignore`.
    exclude: Gitignore,
    /// Each folder from the repository's top down to that of the latest entry, with its rules.
    levels: Vec<(PathBuf, Gitignore)>,
    /// The files in git's index, from the root.
    tracked: BTreeSet<String>,
    /// Those that the walk enters only for their tracked files.
    ignored_folders: BTreeSet<String>,
}

impl Rules {
    /// `None` if `root` is in no repository.
    pub fn around(root: &Path) -> Result<Option<Self>> {
        let root = root.canonicalize().map_err(Refusal::at(root))?;
        let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else { return Ok(None) };
        let (exclude, levels) = (load(top, ".git/info/exclude"), vec![(top.into(), load(top, ".gitignore"))]);
        Ok(Some(Self { tracked: tracked(&root)?, ignored_folders: BTreeSet::new(), root, exclude, levels }))
    }

    /// A tracked file is never ignored, nor a folder that holds one.
    pub fn ignores(&mut self, entry: &Entry) -> bool {
        if !self.covers(entry) || self.tracked.contains(&entry.relative) {
            return false;
        }
        let prefix = format!("{}/", entry.relative);
        let holds_tracked =
            self.tracked.range(prefix.clone()..).next().is_some_and(|it| it.starts_with(&prefix));
        if holds_tracked {
            self.ignored_folders.insert(entry.relative.clone());
        }
        !holds_tracked
    }

    /// Whether the rules alone would ignore it.
    fn covers(&mut self, entry: &Entry) -> bool {
        let folder = entry.relative.rsplit_once('/').map(|(folder, _)| folder);
        if entry.name == ".git" || folder.is_some_and(|folder| self.ignored_folders.contains(folder)) {
            return true;
        }
        let path = self.root.join(&entry.relative);
        self.move_to(path.parent().unwrap_or(&self.root.clone()));
        let files = self.levels.iter().rev().map(|(_, rules)| rules).chain([&self.exclude]);
        let mut verdicts = files.map(|rules| rules.matched(&path, entry.own_type.is_dir()));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|it| it.is_ignore())
    }

    fn move_to(&mut self, folder: &Path) {
        while self.levels.pop_if(|(level, _)| !folder.starts_with(level)).is_some() {}
        let deepest = self.levels.last().map(|(level, _)| level.as_path());
        let missing: Vec<_> = folder.ancestors().take_while(|above| Some(*above) != deepest).collect();
        self.levels.extend(missing.into_iter().rev().map(|level| (level.into(), load(level, ".gitignore"))));
    }
}

/// What git tracks below `root`. That is nothing if git does not take it for a repository.
fn tracked(root: &Path) -> Result<BTreeSet<String>> {
    const GIT: &str = "/usr/bin/git";
    let listing = Command::new(GIT).args(["ls-files", "-z"]).current_dir(root).output();
    let listing = listing.map_err(Refusal::at(GIT.as_ref()))?;
    Ok(String::from_utf8_lossy(&listing.stdout).split_terminator('\0').map(Into::into).collect())
}

/// A malformed line is passed over, as git does. So is a named pipe, which might never end.
fn load(folder: &Path, name: &str) -> Gitignore {
    let file = folder.join(name);
    if !file.is_file() {
        return Gitignore::empty();
    }
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(file);
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
