//! `checkout -m`: merging the changes in the work tree into the files of another commit.

use git_diff::compare::{self, WorkFiles};
use git_repo::{BString, ByteSlice, Entry, Index, ObjectId, Pathspec, Repo, Result, Worktree, bstr, fatal};

use super::three_way;
use super::transition::{Purpose, Transition, files_of};

/// How to take the local changes along.
pub struct Carry {
    /// What happens to the files.
    pub transition: Transition,
    /// What is then staged: the new tree, with the merge's conflicts.
    pub staged: Vec<Entry>,
}

/// Plans the way from the tree `old` to `new`, which `labels` name, if a local change is in a file that differs
/// between them. This stages the changes in `index`, so that they count as safe to replace.
pub fn plan(
    repo: &Repo,
    index: &mut Index,
    [old, new]: [ObjectId; 2],
    labels: [&[u8]; 2],
) -> Result<Option<Carry>> {
    let everything = Pathspec::default();
    let (local, moved) = (
        WorkFiles::new(repo, index)?.since_tree(old, &everything)?,
        compare::trees(repo, old, new, &everything)?,
    );
    let is_moved = |path: &BString| moved.binary_search_by(|change| change.path().cmp(path)).is_ok();
    if !local.iter().any(|change| is_moved(change.path())) {
        return Ok(None);
    }
    let staged = compare::tree_to_index(repo, old, index, &everything)?;
    if !staged.is_empty() {
        let paths = bstr::join(" ", staged.iter().map(|change| change.path()));
        return Err(fatal!(
            "cannot continue with staged changes in the following files:\n{}",
            paths.as_bstr()
        ));
    }
    let worktree = Worktree::new(repo)?;
    for change in &local {
        let path = change.path();
        match worktree.metadata(path)?.filter(|_| change.new.exists()) {
            Some(metadata) => index.insert(worktree.store(path, &metadata, index.get(path))?)?,
            None => index.remove(path),
        }
    }
    let (work, options) = (repo.objects.write_tree(&index.files())?, git_merge::Options::new(&repo.config)?);
    let merged = git_merge::merge_trees(repo, &options, [old, new, work], [labels[0], labels[1], b"local"])?;
    let transition = three_way::transition(repo, index, work, merged.tree, Purpose::Checkout)?;
    let mut staged = Index::in_memory(files_of(repo, new)?)?;
    staged.set_all(merged.conflicts)?;
    Ok(Some(Carry { transition, staged: staged.entries().to_vec() }))
}
