//! The small files in which an operation keeps its state between commands.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use git_repo::files::{self, Lock};
use git_repo::{BString, Context, ObjectId, Repo, Result};

/// A directory of such files.
#[derive(Clone)]
pub struct State {
    /// Where it is: from the top of the work tree, if it is within that.
    pub directory: PathBuf,
}

impl State {
    /// The git directory itself.
    pub fn top(repo: &Repo) -> Self {
        let inside = repo.work_tree.as_ref().and_then(|top| repo.git_dir.strip_prefix(top).ok());
        Self { directory: inside.unwrap_or(&repo.git_dir).to_owned() }
    }

    /// The directory `name` in the git directory.
    pub fn of(repo: &Repo, name: &str) -> Self {
        Self { directory: Self::top(repo).path(name) }
    }

    /// Whether the directory is there.
    pub fn exists(&self) -> bool {
        self.directory.is_dir()
    }

    /// Makes the directory, which must not be there.
    pub fn create(&self) -> Result<()> {
        fs::create_dir(&self.directory).context(|| format!("could not create '{}'", self.directory.display()))
    }

    /// Removes the directory, with all that is in it.
    pub fn destroy(&self) -> Result<()> {
        let removed = files::optional(fs::remove_dir_all(&self.directory));
        removed.map(drop).context(|| format!("could not remove '{}'", self.directory.display()))
    }

    /// Where the file `name` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// Whether the file `name` is there.
    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// The contents of the file `name`.
    pub fn read(&self, name: &str) -> Result<Option<BString>> {
        Ok(files::read(&self.path(name))?.map(BString::from))
    }

    /// The same, without white space at its end.
    pub fn line(&self, name: &str) -> Result<Option<BString>> {
        Ok(self.read(name)?.map(|text| text.trim_ascii_end().into()))
    }

    /// The object that the file `name` names.
    pub fn id(&self, name: &str) -> Result<Option<ObjectId>> {
        Ok(self.line(name)?.and_then(|line| ObjectId::from_hex(&line).ok()))
    }

    /// Replaces the file `name`, in one step.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Lock::take(&self.path(name))?.commit(contents.as_ref())
    }

    /// Likewise, with a newline after `line`.
    pub fn write_line(&self, name: &str, line: impl AsRef<[u8]>) -> Result<()> {
        self.write(name, [line.as_ref(), b"\n"].concat())
    }

    /// Likewise, with the name of an object.
    pub fn write_id(&self, name: &str, id: ObjectId) -> Result<()> {
        self.write_line(name, id.to_string())
    }

    /// Adds to the file `name`, which need not be there.
    pub fn append(&self, name: &str, text: impl AsRef<[u8]>) -> Result<()> {
        let file = fs::File::options().append(true).create(true).open(self.path(name));
        let written = file.and_then(|mut file| file.write_all(text.as_ref()));
        written.context(|| format!("could not write to '{}'", self.path(name).display()))
    }

    /// Removes those of the files `names` that are there.
    pub fn remove(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| files::remove(&self.path(name)))
    }
}
