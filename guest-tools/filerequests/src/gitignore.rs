//! Git's ignore rules, for a walk that starts inside a repository.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::walk::Entry;

pub struct Rules {
    /// Where the walk starts, with links resolved.
    root: PathBuf,
    /// The repository's own `info/exclude`, which yields to every `.gitignore`.
    exclude: Gitignore,
    /// Each folder from the repository's top down to that of the latest entry, with its rules.
    levels: Vec<(PathBuf, Gitignore)>,
}

impl Rules {
    /// `None` if `root` is in no repository.
    pub fn around(root: &Path) -> Option<Self> {
        let root = root.canonicalize().ok()?;
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        let (exclude, levels) = (load(top, ".git/info/exclude"), vec![(top.into(), load(top, ".gitignore"))]);
        Some(Self { root, exclude, levels })
    }

    pub fn ignores(&mut self, entry: &Entry) -> bool {
        let path = self.root.join(&entry.relative);
        self.move_to(path.parent().unwrap_or(&self.root.clone()));
        let files = self.levels.iter().rev().map(|(_, rules)| rules).chain([&self.exclude]);
        let mut verdicts = files.map(|rules| rules.matched(&path, entry.own_type.is_dir()));
        entry.name == ".git" || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|it| it.is_ignore())
    }

    fn move_to(&mut self, folder: &Path) {
        while self.levels.pop_if(|(level, _)| !folder.starts_with(level)).is_some() {}
        let deepest = self.levels.last().map(|(level, _)| level.as_path());
        let missing: Vec<_> = folder.ancestors().take_while(|above| Some(*above) != deepest).collect();
        self.levels.extend(missing.into_iter().rev().map(|level| (level.into(), load(level, ".gitignore"))));
    }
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
