//! Bringing a stash back.

use git_repo::{Entry, Error, Index, ObjectId, Pathspec, Repo, Result, Worktree, report};

use super::Stash;
use crate::shared::restore::reset_index;
use crate::shared::say;
use crate::shared::switch::require_merged;
use crate::shared::three_way::merge_trees;
use crate::shared::transition::{Purpose, Transition, files_of};
use crate::status;

const LABELS: [&str; 2] = ["Updated upstream", "Stashed changes"];

/// Merges `stash` into the work tree and, `with_index`, what was staged into the index.
pub fn run(repo: &Repo, stash: &Stash, with_index: bool, quiet: bool) -> Result<()> {
    let mut index = repo.edit_index()?;
    require_merged(&index, "could not write index")?;
    let current = repo.objects.write_tree(&index.files())?;
    let staged = with_index
        .then(|| merge_trees(repo, [stash.base_tree, current, stash.index_tree], LABELS))
        .transpose()?;
    if staged.as_ref().is_some_and(|staged| !staged.conflicts.is_empty()) {
        return Err(Error::failure("conflicts in index. Try without --index."));
    }
    let tracked = merge_tracked(repo, &mut index, stash, current, quiet).and_then(|is_clean| {
        if is_clean {
            let everything = Pathspec::default();
            match staged.filter(|_| stash.index_tree != stash.base_tree) {
                Some(staged) => reset_index(&mut index, staged.files, &everything)?,
                // New files stay staged, so that they are not mistaken for untracked ones.
                None => {
                    let mut before = files_of(repo, current)?;
                    before.retain(|file| {
                        index.get(&file.path).map(Entry::version) != Some((file.mode, file.id))
                    });
                    index.set_all(before.into_iter().map(Entry::from).collect())?;
                }
            }
        }
        index.save(repo)?;
        if is_clean { Ok(()) } else { Err(Error::silent(1)) }
    });
    drop(index);
    toolkit::Output::stdout().flush()?;
    let mut status = tracked.map_or_else(|error| error.report(), |()| 0);
    if status != 0 && with_index {
        report::note("Index was not unstashed.");
    }
    if let Some(Err(error)) = stash.untracked_tree.map(|tree| restore_untracked(repo, tree)) {
        status = error.report();
    }

    if !quiet {
        status::Options::default().print(repo, &Pathspec::default())?;
    }
    if status == 0 { Ok(()) } else { Err(Error::silent(1)) }
}

/// Returns whether there were no conflicts.
fn merge_tracked(
    repo: &Repo,
    index: &mut Index,
    stash: &Stash,
    current: ObjectId,
    quiet: bool,
) -> Result<bool> {
    let merged = merge_trees(repo, [stash.base_tree, current, stash.work_tree], LABELS)?;
    Transition::careful(repo, index, &index.files(), &merged.files, Purpose::Merge)?.apply(repo, index)?;
    if !quiet {
        if stash.base_tree == stash.work_tree {
            say!("Already up to date.\n")?;
        }
        merged.notes.iter().try_for_each(|note| say!(note, "\n"))?;
    }
    let is_clean = merged.conflicts.is_empty();
    index.set_all(merged.conflicts).map(|()| is_clean)
}

fn restore_untracked(repo: &Repo, tree: ObjectId) -> Result<()> {
    let worktree = Worktree::new(repo)?;
    let mut is_complete = true;
    for file in files_of(repo, tree)? {
        if worktree.metadata(worktree.broken_parent(&file.path).unwrap_or(&file.path))?.is_some() {
            report::note(format_args!("{} already exists, no checkout", file.path));
            is_complete = false;
        } else {
            worktree.write(&mut file.into())?;
        }
    }
    if is_complete { Ok(()) } else { Err(Error::failure("could not restore untracked files from stash")) }
}
