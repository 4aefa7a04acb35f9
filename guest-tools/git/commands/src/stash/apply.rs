//! Bringing a stash back.

use git_repo::{Drafts, fatal};
use git_repo::{Entry, Error, Index, ObjectId, Pathspec, Repo, Result, Worktree, report, signals};

use super::Stash;
use crate::shared::restore::reset_index;
use crate::shared::switch::require_merged;
use crate::shared::transition::{Purpose, Transition, files_of};
use crate::shared::update::Updated;
use crate::shared::{say, three_way};
use crate::status;

/// Merges the tree `stashed`, which is one of those of `stash`, into `current`.
fn merge(repo: &Repo, stash: &Stash, current: ObjectId, stashed: ObjectId) -> Result<git_merge::Merged> {
    let ours = if current == stash.base_tree { "Version stash was based on" } else { "Updated upstream" };
    let labels = ["Stash base", ours, "Stashed changes"].map(str::as_bytes);
    let options = git_merge::Options::new(&repo.config)?;
    git_merge::merge_trees(repo, &options, [stash.base_tree, current, stashed], labels)
}

/// Merges `stash` into the work tree and, `with_index`, what was staged into the index.
pub fn run(repo: &Repo, stash: &Stash, with_index: bool, quiet: bool) -> Result<()> {
    let mut index = repo.edit_index()?;
    require_merged(&index, "could not write index")?;
    let current = repo.objects.write_tree(&index.files())?;
    let staged = with_index.then(|| merge(repo, stash, current, stash.index_tree)).transpose()?;
    if staged.as_ref().is_some_and(|staged| !staged.is_clean) {
        return Err(Error::failure("conflicts in index. Try without --index."));
    }
    let (worktree, is_resuming) = (Worktree::new(repo)?, Drafts::were_left(repo));
    check_hidden(repo, &worktree, stash)?;
    let deferral = signals::defer();
    let tracked = merge_tracked(repo, &mut index, stash, current, quiet).and_then(|(updated, is_clean)| {
        if is_clean {
            let everything = Pathspec::default();
            match staged.filter(|_| stash.index_tree != stash.base_tree) {
                Some(staged) => reset_index(repo, &mut index, files_of(repo, staged.tree)?, &everything)?,
                // New files stay staged, so that they are not mistaken for untracked ones. So do changes to hidden
                // files, which have no other place.
                None => {
                    let mut before = files_of(repo, current)?;
                    before.retain(|file| {
                        index.get(&file.path).map(Entry::version) != Some((file.mode, file.id))
                            && !worktree.is_hidden(&file.path)
                    });
                    index.set_all(before.into_iter().map(Entry::from).collect())?;
                }
            }
        }
        index.save(repo)?;
        updated.finish()?;
        if is_clean { Ok(()) } else { Err(Error::silent(1)) }
    });
    drop(index);
    if tracked.is_err() {
        signals::check()?;
    }
    command::Output::stdout().flush()?;
    let mut status = tracked.map_or_else(|error| error.report(), |()| 0);
    if status != 0 && with_index {
        report::note("Index was not unstashed.");
    }
    if let Some(Err(error)) = stash.untracked_tree.map(|tree| restore_untracked(repo, tree, is_resuming)) {
        status = error.report();
    }
    drop(deferral);

    if !quiet {
        status::Options::default().print(repo, &Pathspec::default())?;
    }
    if status == 0 { Ok(()) } else { Err(Error::silent(1)) }
}

/// Fails if `stash`, which the host's git must have made, has unstaged changes to a file that is hidden.
fn check_hidden(repo: &Repo, worktree: &Worktree, stash: &Stash) -> Result<()> {
    let unstaged = git_diff::compare::trees(repo, stash.index_tree, stash.work_tree, &Pathspec::default())?;
    match unstaged.iter().find(|change| worktree.is_hidden(change.path())) {
        Some(change) => {
            Err(fatal!("the stash changes '{}', which is hidden from this sandbox", change.path()))
        }
        None => Ok(()),
    }
}

/// Also returns whether there were no conflicts.
fn merge_tracked(
    repo: &Repo,
    index: &mut Index,
    stash: &Stash,
    current: ObjectId,
    quiet: bool,
) -> Result<(Updated, bool)> {
    let merged = merge(repo, stash, current, stash.work_tree)?;
    let transition = three_way::transition(repo, index, current, merged.tree, Purpose::Merge)?;
    let updated =
        three_way::check_out_with(repo, index, Transition { writes_skipped: true, ..transition }, &merged)?;
    if !quiet {
        if stash.base_tree == stash.work_tree {
            say!("Already up to date.\n")?;
        }
        three_way::print_notes(repo, &merged)?;
    } else {
        merged
            .notes
            .iter()
            .filter(|note| note.text.starts_with("warning: "))
            .for_each(|note| report::note(&note.text));
    }
    Ok((updated, merged.is_clean))
}

/// If it `is_resuming` after a kill, some of the files may be there already.
fn restore_untracked(repo: &Repo, tree: ObjectId, is_resuming: bool) -> Result<()> {
    let worktree = Worktree::new(repo)?;
    let (mut transition, mut is_complete) =
        (Transition { writes_skipped: true, ..Transition::default() }, true);
    for entry in files_of(repo, tree)?.into_iter().map(Entry::from) {
        if worktree.is_hidden(&entry.path) {
            report::note(format_args!("{} is hidden from this sandbox, no checkout", entry.path));
            is_complete = false;
        } else if worktree.metadata(worktree.broken_parent(&entry.path).unwrap_or(&entry.path))?.is_none() {
            transition.writes.push(entry);
        } else if !is_resuming || worktree.is_changed(&entry)? {
            report::note(format_args!("{} already exists, no checkout", entry.path));
            is_complete = false;
        }
    }
    is_complete &=
        transition.apply_to_files(repo, &mut repo.index()?).map_err(|error| error.report()).is_ok();
    if is_complete { Ok(()) } else { Err(Error::failure("could not restore untracked files from stash")) }
}
