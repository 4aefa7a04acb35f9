//! Moves into, out of and outside a sparse checkout, which go a file at a time.

use std::fs;
use std::path::Path;

use git_repo::{Context, Entry, Index, Repo, Result, Sparse, Worktree, fatal, files, replace, report};

use super::Move;

/// What a sparse checkout has in the work tree.
pub struct Boundary<'a> {
    repo: &'a Repo,
    sparse: Sparse,
    /// Only with whole directories do files come and go as they cross it.
    is_cone: bool,
}

impl<'a> Boundary<'a> {
    pub fn of(repo: &'a Repo) -> Result<Self> {
        Ok(Self {
            repo,
            sparse: Sparse::of(repo)?,
            is_cone: repo.config.flag("core.sparseCheckoutCone", false)?,
        })
    }

    /// The move of each file, if `step` takes any from or to a place outside.
    pub fn crossed_by(&self, index: &Index, step: &Move) -> Option<Vec<Move>> {
        let entries = index.stages(&step.from).iter().chain(index.within(&step.from));
        let is_plain = |entry: &Entry| entry.stage == 0 && entry.mode != git_repo::Mode::SUBMODULE;
        let files: Vec<_> =
            entries.clone().map(|it| Move { from: it.path.clone(), to: step.translate(&it.path) }).collect();
        let is_outside = |file: &Move| self.sparse.excludes(&file.from) || self.sparse.excludes(&file.to);
        (files.iter().any(is_outside) && entries.clone().all(is_plain)).then_some(files)
    }

    /// Names the paths that are outside.
    pub fn refuse(&self, worktree: &Worktree, moves: &[Move]) -> Result<()> {
        let mut outside = Vec::new();
        for Move { from, to } in moves {
            let named = [from].into_iter().chain(worktree.metadata(from)?.map(|_| to));
            outside.extend(named.filter(|path| self.sparse.excludes(path)).cloned());
        }
        crate::shared::sparse::report_outside(self.repo, &outside);
        Ok(())
    }

    pub fn check(&self, index: &Index, worktree: &Worktree, moves: &[Move], force: bool) -> Result<()> {
        for Move { from, to } in moves {
            let problem = match (index.get(to), worktree.metadata(to)?) {
                _ if !git_repo::paths::is_trackable(to, false) => "invalid destination",
                _ if worktree.broken_parent(to).is_some_and(|it| command::path(it).is_symlink()) => {
                    "destination is beyond a symbolic link"
                }
                (None, None) => continue,
                _ if force => continue,
                (Some(entry), None) if entry.skip_worktree => "destination exists in the index",
                _ => "destination exists",
            };
            return Err(fatal!("{problem}, source={from}, destination={to}"));
        }
        Ok(())
    }

    /// Makes the `moves`. A file that has changes stays in the work tree wherever it goes.
    pub fn carry(&self, index: &mut Index, worktree: &Worktree, moves: &[Move]) -> Result<()> {
        let mut dirty = Vec::new();
        for Move { from, to } in moves {
            let Some(old) = index.get(from).cloned() else { continue };
            let (mut new, target) = (old.clone().renamed(to.clone()), command::path(to));
            let (leaves, failed) =
                (self.is_cone && self.sparse.excludes(to), || format!("renaming '{from}' failed"));
            if worktree.metadata(from)?.is_none() {
                if self.is_cone && !leaves {
                    files::create_parents(target)?;
                    let data = if old.mode.is_file() {
                        self.repo.to_file(to, old.id)?
                    } else {
                        self.repo.objects.blob(old.id)?
                    };
                    replace::replace(target, old.mode, &data).context(failed)?;
                    new.skip_worktree = false;
                }
            } else if leaves && worktree.actual_state(&old)? == git_repo::FileState::Unchanged {
                new.skip_worktree = true;
            } else {
                files::create_parents(target)?;
                fs::rename(command::path(from), target).context(failed)?;
                dirty.extend(leaves.then_some(to));
            }
            if worktree.metadata(from)?.is_some() {
                files::remove(command::path(from))?;
            }
            index.remove(from);
            index.set_all(vec![new])?;
        }
        if !dirty.is_empty() {
            report::note(
                "The following paths have been moved outside the\nsparse-checkout definition but are not sparse due to local\nmodifications.",
            );
            dirty.iter().for_each(report::note);
            let advice = "To correct the sparsity of these paths, do the following:\n\
                          * Use \"git add --sparse <paths>\" to update the index\n\
                          * Use \"git sparse-checkout reapply\" to apply the sparsity rules";
            self.repo.config.advise("updateSparsePath", advice);
        }
        Ok(())
    }
}

/// Removes the directory `path`, and those within it, as far as they have no files.
pub fn remove_emptied(path: &Path) {
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        command::list_directory(path).iter().flatten().for_each(|(name, _)| remove_emptied(&path.join(name)));
        // One that still has a file stays.
        let _ = fs::remove_dir(path);
    }
}
