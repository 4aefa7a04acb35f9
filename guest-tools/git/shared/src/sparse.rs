//! Making the work tree follow the patterns of a sparse checkout.

use git_repo::{BString, ByteSlice, FileState, Repo, Result, Sparse, Worktree, bstr, report};

use super::transition::Transition;

/// Applies the patterns that are in force, if any are. A checkout ends with this, since they may have changed.
pub fn reapply(repo: &Repo) -> Result<()> {
    let sparse = Sparse::of(repo)?;
    if sparse.is_on() { apply(repo, &sparse) } else { Ok(()) }
}

/// Writes the files that `sparse` includes and removes the others, but for those with changes.
pub fn apply(repo: &Repo, sparse: &Sparse) -> Result<()> {
    let (mut index, worktree) = (repo.edit_index()?, Worktree::new(repo)?);
    let (mut transition, mut marked) =
        (Transition { writes_skipped: true, ..Transition::default() }, Vec::new());
    let [mut changed, mut unmerged, mut present] = [const { Vec::new() }; 3];
    for entry in index.by_path().map(|stages| &stages[0]) {
        let (path, mut new) = (entry.path.clone(), entry.clone());
        new.skip_worktree = sparse.excludes(&path);
        match new.skip_worktree {
            _ if entry.stage != 0 => unmerged.push(path),
            same if same == entry.skip_worktree => {}
            true if matches!(worktree.actual_state(entry)?, FileState::Changed(_)) => changed.push(path),
            true => {
                transition.removals.push(path);
                marked.push(new);
            }
            false if worktree.metadata(worktree.broken_parent(&path).unwrap_or(&path))?.is_some() => {
                present.push(path);
                marked.push(new);
            }
            false => transition.writes.push(new),
        }
    }
    let updated = transition.apply(repo, &mut index)?;
    index.set_all(marked)?;
    index.save(repo)?;
    let problems = [
        (changed, "are not up to date and were left"),
        (unmerged, "are unmerged and were left"),
        (present, "were already present and thus not updated"),
    ];
    for (paths, problem) in problems.iter().filter(|(paths, _)| !paths.is_empty()) {
        let paths = bstr::join("\n\t", paths);
        report::warning(format_args!(
            "The following paths {problem} despite sparse patterns:\n\t{}\n",
            paths.as_bstr()
        ));
    }
    if problems.iter().any(|(paths, _)| !paths.is_empty()) {
        report::note("After fixing the above paths, you may want to run `git sparse-checkout reapply`.");
    }
    updated.finish()
}

/// Tells the user that `paths`, if there are any, were passed over for being outside the sparse checkout.
pub fn report_outside(repo: &Repo, paths: &[BString]) {
    if paths.is_empty() {
        return;
    }
    report::note(
        "The following paths and/or pathspecs matched paths that exist\n\
         outside of your sparse-checkout definition, so will not be\n\
         updated in the index:",
    );
    paths.iter().for_each(report::note);
    repo.config.advise(
        "updateSparsePath",
        "If you intend to update such entries, try one of the following:\n\
         * Use the --sparse option.\n\
         * Disable or modify the sparsity rules.",
    );
}
