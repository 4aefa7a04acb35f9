//! Copying chosen paths from a tree or the index, for `restore`, `checkout` and `reset`.

use git_repo::{Entry, Error, Index, ObjectId, Pathspec, Repo, Result, TreeEntry, Worktree, report};
use git_repo::{FileState, Sparse};

use super::paths::require_known;
use super::transition::Transition;
use super::{hooks, three_way};

/// What to do with a path that is in conflict.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Conflicts {
    /// Fail.
    #[default]
    Refuse,
    /// Leave it, with a warning.
    Skip,
    /// Write our version (2) or theirs (3).
    Stage(u8),
    /// Write the file with its conflict markers again.
    Merge,
}

/// What to copy, and where to.
#[derive(Default)]
pub struct Restore {
    /// The tree to copy from, if not the index.
    pub source: Option<ObjectId>,
    /// Whether the index changes.
    pub to_index: bool,
    /// Whether the work tree changes.
    pub to_worktree: bool,
    /// Whether paths that the source lacks stay.
    pub overlay: bool,
    /// What to do with a path in conflict.
    pub conflicts: Conflicts,
    /// Whether the paths that a sparse checkout leaves out are restored too.
    pub includes_skipped: bool,
}

/// The entries that stage `files` while the work tree stays as it is. Those that are unchanged keep their recorded
/// state, and what is left out of the work tree stays so, rather than looking deleted.
fn entries_for(repo: &Repo, index: &Index, files: Vec<TreeEntry>) -> Result<Vec<Entry>> {
    let sparse = Sparse::of(repo)?;
    let entries = files.into_iter().map(|file| match index.get(&file.path) {
        Some(old) if old.version() == (file.mode, file.id) && !old.intent_to_add => old.clone(),
        _ => {
            let mut entry = Entry::from(file);
            entry.skip_worktree = sparse.skips(index, &entry.path);
            entry
        }
    });
    Ok(entries.collect())
}

/// Makes `index` have `files` wherever `pathspec` matches.
pub fn reset_index(repo: &Repo, index: &mut Index, files: Vec<TreeEntry>, pathspec: &Pathspec) -> Result<()> {
    let entries = entries_for(repo, index, files)?;
    index.retain(|entry| !pathspec.matches_entry(&entry.path, entry.mode));
    index.set_all(entries)
}

impl Restore {
    /// Acts on `flag` if both `restore` and `checkout` have it, and returns whether they do.
    pub fn take(&mut self, flag: &str) -> bool {
        match flag {
            "-2" | "--ours" => self.conflicts = Conflicts::Stage(2),
            "-3" | "--theirs" => self.conflicts = Conflicts::Stage(3),
            "-m" | "--merge" => self.conflicts = Conflicts::Merge,
            "--ignore-skip-worktree-bits" => self.includes_skipped = true,
            "--overlay" | "--no-overlay" => self.overlay = flag == "--overlay",
            _ => return false,
        }
        true
    }

    /// Returns how many files were written.
    pub fn run(&self, repo: &Repo, pathspec: &Pathspec) -> Result<usize> {
        if self.source.is_some() && matches!(self.conflicts, Conflicts::Stage(_) | Conflicts::Merge) {
            return Err(git_repo::fatal!(
                "'--merge', '--ours', or '--theirs' cannot be used when checking out of a tree"
            ));
        }
        let mut index = repo.edit_index()?;
        let files = self.source.map(|tree| repo.objects.flatten(tree, pathspec)).transpose()?;
        if self.conflicts == Conflicts::Merge {
            index.unresolve(|path| pathspec.matches(path))?;
        }
        let staged = if self.overlay && files.is_some() { &[] } else { index.entries() };
        let staged = staged
            .iter()
            .filter(|entry| self.includes_skipped || !entry.skip_worktree)
            .map(|entry| (&entry.path, entry.mode));
        require_known(
            pathspec.unmatched(staged.chain(files.iter().flatten().map(|file| (&file.path, file.mode)))),
        )?;
        let written = match files {
            Some(files) => self.copy_tree(repo, &mut index, files, pathspec)?,
            None => self.copy_index(repo, &mut index, pathspec)?,
        };
        if self.to_worktree {
            let head = repo.refs.head()?.id.unwrap_or(git_repo::NULL_ID).to_string();
            hooks::run(repo, "post-checkout", &[head.as_bytes(), head.as_bytes(), b"0"], None)?;
        }
        Ok(written)
    }

    fn copy_tree(
        &self,
        repo: &Repo,
        index: &mut Index,
        files: Vec<TreeEntry>,
        pathspec: &Pathspec,
    ) -> Result<usize> {
        if !self.to_worktree {
            if self.overlay {
                index.set_all(entries_for(repo, index, files)?)?;
            } else {
                reset_index(repo, index, files, pathspec)?;
            }
            return index.save(repo).map(|()| 0);
        }
        let mut transition = Transition::forced(repo, index, files)?;
        let worktree = Worktree::new(repo)?;
        let is_chosen =
            |entry: &Entry| pathspec.matches_entry(&entry.path, entry.mode) && !worktree.is_left_out(entry);
        transition.removals.retain(|path| !self.overlay && index.stages(path).iter().any(is_chosen));
        transition.writes_skipped = true;
        transition.spare(repo, index, |entry| entry.skip_worktree)?;
        let written = transition.writes.len();
        if self.to_index {
            let updated = transition.apply(repo, index)?;
            index.save(repo)?;
            updated.finish()?;
        } else {
            transition.apply_to_files(repo, index)?;
        }
        Ok(written)
    }

    fn copy_index(&self, repo: &Repo, index: &mut Index, pathspec: &Pathspec) -> Result<usize> {
        let worktree = Worktree::new(repo)?;
        let (mut staged, mut conflicted, mut refused) = (Transition::default(), Transition::default(), false);
        for stages in index.by_path().filter(|stages| pathspec.matches_entry(&stages[0].path, stages[0].mode))
        {
            let (first, path) = (&stages[0], &stages[0].path);
            let mut refuse = |problem: &str| {
                report::error(format_args!("path '{path}' {problem}"));
                refused = true;
            };
            match self.conflicts {
                _ if first.stage == 0 => {
                    let is_changed = (self.includes_skipped || !first.skip_worktree)
                        && worktree.actual_state(first)? != FileState::Unchanged;
                    staged.writes.extend(is_changed.then(|| first.clone()));
                }
                Conflicts::Refuse => refuse("is unmerged"),
                Conflicts::Skip => report::warning(format_args!("path '{path}' is unmerged")),
                Conflicts::Stage(stage) => match stages.iter().find(|entry| entry.stage == stage) {
                    Some(entry) => conflicted.writes.push(entry.clone()),
                    None if !self.overlay => conflicted.removals.push(path.clone()),
                    None => refuse(if stage == 2 {
                        "does not have our version"
                    } else {
                        "does not have their version"
                    }),
                },
                Conflicts::Merge => {
                    let version =
                        |stage| stages.iter().find(|entry| entry.stage == stage).map(Entry::version);
                    match version(2).zip(version(3)) {
                        Some(sides) => {
                            let ((mode, id), _) = three_way::merge_file(
                                repo,
                                path,
                                version(1),
                                sides.into(),
                                three_way::LABELS,
                            )?;
                            conflicted.writes.push(Entry::new(path.clone(), mode, id));
                        }
                        None => refuse("does not have all necessary versions"),
                    }
                }
            }
        }
        if refused {
            return Err(Error::silent(1));
        }
        staged.writes_skipped = self.includes_skipped;
        let written = staged.writes.len() + conflicted.writes.len();
        conflicted.apply_to_files(repo, index)?;
        let updated = staged.apply(repo, index)?;
        index.save(repo)?;
        updated.finish().map(|()| written)
    }
}
