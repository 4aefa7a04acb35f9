//! Which files a commit records.

use std::io::Write;

use git_repo::files::Temporary;
use git_repo::{Context, Error, Index, Pathspec, Repo, Result, fatal, files};

use super::options::Options;
use crate::add::Staging;
use crate::shared::paths::require_known;
use crate::shared::transition::files_of;
use crate::shared::{hooks, operation, say};

/// The index as the commit will leave it. Nothing is saved until the commit is made.
pub struct Contents {
    index: Index,
    /// When only some paths are committed: `HEAD` with those.
    partial: Option<Index>,
    is_changed: bool,
}

impl Contents {
    /// Stages what `-a` or the paths ask for. `concluding` names an operation that needs the whole index.
    pub fn prepare(
        repo: &Repo,
        options: &Options,
        pathspec: &Pathspec,
        concluding: Option<&str>,
    ) -> Result<Self> {
        let mut index = if options.dry_run { repo.index()? } else { repo.edit_index()? };
        let is_partial = !options.include && (options.only || !pathspec.is_empty());
        if let Some(operation) = concluding.filter(|_| is_partial) {
            return Err(fatal!("cannot do a partial commit during a {operation}."));
        }
        let mut partial =
            is_partial.then(|| Index::in_memory(files_of(repo, repo.head_tree()?)?)).transpose()?;
        let known = index.entries().iter().chain(partial.iter().flat_map(Index::entries));
        require_known(pathspec.unmatched(known.map(|entry| (&entry.path, entry.mode))))?;
        let is_changed = options.all || !pathspec.is_empty();
        if let Some(head) = partial.as_mut().filter(|_| is_changed) {
            let is_chosen = |entry: &&git_repo::Entry| pathspec.matches_entry(&entry.path, entry.mode);
            // A named file is committed as it is in the work tree, even if its removal is staged.
            let unstaged =
                head.entries().iter().filter(is_chosen).filter(|entry| index.stages(&entry.path).is_empty());
            let unstaged = unstaged.filter(|entry| command::path(&entry.path).is_file()).cloned().collect();
            index.set_all(unstaged)?;
            Staging::default().update_tracked(repo, &mut index, pathspec)?;
            head.retain(|entry| !is_chosen(&entry));
            head.set_all(index.entries().iter().filter(is_chosen).cloned().collect())?;
        } else if is_changed {
            Staging::default().update_tracked(repo, &mut index, pathspec)?;
        }
        Ok(Self { index, partial, is_changed })
    }

    /// The files to commit.
    pub fn index(&self) -> &Index {
        self.partial.as_ref().unwrap_or(&self.index)
    }

    pub fn require_merged(&self, repo: &Repo) -> Result<()> {
        if !self.index().has_conflicts() {
            return Ok(());
        }
        for stages in self.index().by_path().filter(|stages| stages[0].stage != 0) {
            say!("U\t", stages[0].path, "\n")?;
        }
        operation::report_unmerged(repo, "Committing");
        Err(Error::fatal("Exiting because of an unresolved conflict."))
    }

    /// Runs a hook that sees these contents as the index, and takes over what it stages.
    pub fn run_hook(&mut self, repo: &Repo, name: &str, arguments: &[&[u8]]) -> Result<()> {
        if !hooks::exists(repo, name) {
            return Ok(());
        }
        if !self.is_changed && self.partial.is_none() {
            hooks::run(repo, name, arguments, Some(&repo.index_path()))?;
            self.index = repo.edit_index()?;
            return Ok(());
        }
        let path = repo.git_dir.join(files::unique_name("next-index-"));
        let data = self.index().encode(repo)?;
        let file =
            Temporary::create(path.clone(), 0o666).and_then(|mut file| file.write_all(&data).map(|()| file));
        let _removed_on_kill = file.context(|| "unable to write temporary index file")?;
        let result = hooks::run(repo, name, arguments, Some(&path)).and_then(|()| Index::read(&path));
        files::remove(&path)?;
        let (staged, index) = (result?, self.partial.as_mut().unwrap_or(&mut self.index));
        index.retain(|_| false);
        index.set_all(staged.entries().to_vec())
    }

    /// Runs `record`, which moves the branch, and saves the index if that succeeds.
    pub fn commit(mut self, repo: &Repo, record: impl FnOnce() -> Result<()>) -> Result<()> {
        self.index.lock()?;
        if self.is_changed { self.index.save_with(repo, record) } else { record() }
    }
}
