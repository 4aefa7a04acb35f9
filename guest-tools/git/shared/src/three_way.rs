//! Bringing the outcome of a merge into the index and the work tree.

use command::Output;
use git_diff::compare;
use git_diff::text::Algorithm;
use git_merge::{Contents, Merged, Options, Version};
use git_repo::refs::Target;
use git_repo::{
    BString, ByteSlice, EMPTY_BLOB, Error, FileState, Index, Kind, Mode, ObjectId, Pathspec, Repo,
};
use git_repo::{Entry, Result, Sparse, TreeEntry, Worktree, paths, report};

use crate::say;
use crate::transition::{Purpose, Transition, files_of};
use crate::update::Updated;

/// The usual names of the three sides, in conflict markers.
pub const LABELS: [&str; 3] = ["base", "ours", "theirs"];

/// [`Transition::careful`] between two trees, of which it reads only the parts that differ.
pub fn transition(
    repo: &Repo,
    index: &Index,
    old: ObjectId,
    new: ObjectId,
    why: Purpose,
) -> Result<Transition> {
    if !repo.index_path().exists() {
        return Transition::careful(repo, index, &[], &files_of(repo, new)?, why);
    }
    let mut sides = [Vec::new(), Vec::new()];
    for change in compare::trees(repo, old, new, &Pathspec::default())? {
        for (files, version) in sides.iter_mut().zip([change.old, change.new]).filter(|side| side.1.exists())
        {
            files.push(TreeEntry { path: version.path, mode: version.mode, id: version.id });
        }
    }
    Transition::careful(repo, index, &sides[0], &sides[1], why)
}

/// Takes the files and `index` from the tree `ours` to what was `merged`, unless that would lose local changes. The
/// caller then saves the index.
pub fn check_out(repo: &Repo, index: &mut Index, ours: ObjectId, merged: &Merged) -> Result<Updated> {
    let transition = transition(repo, index, ours, merged.tree, Purpose::Merge)?;
    check_out_with(repo, index, transition, merged)
}

/// Like [`check_out`], given the `transition` to the merged tree.
pub fn check_out_with(
    repo: &Repo,
    index: &mut Index,
    mut transition: Transition,
    merged: &Merged,
) -> Result<Updated> {
    let (worktree, sparse) = (Worktree::new(repo)?, Sparse::of(repo)?);
    for path in merged.conflicts.chunk_by(|a, b| a.path == b.path).map(|stages| &stages[0].path) {
        // Aborting throws away whatever is at a conflicted path, even if the merge left the file alone.
        if let Some(entry) = index.get(path).filter(|entry| entry.mode != Mode::SUBMODULE)
            && !git_repo::Drafts::were_left(repo)
            && matches!(worktree.actual_state(entry)?, FileState::Changed(_))
        {
            return Err(Error::failure(format_args!(
                "Your local changes to the following files would be overwritten by merge:\n\t{path}\n\
                 Please commit your changes or stash them before you merge.\nAborting"
            )));
        }
        if sparse.skips(index, path) {
            transition.writes_skipped = true;
            let is_written = transition.writes.iter().any(|entry| entry.path == *path);
            let kept = index.get(path).filter(|_| !is_written && !transition.removals.contains(path));
            transition.writes.extend(kept.cloned());
        }
    }
    let updated = transition.apply(repo, index)?;
    index.forget_resolved();
    // A file may be where a directory was that still has stages, or the reverse, and must not give way to them.
    let neighbours = merged.conflicts.iter().flat_map(|Entry { path, .. }| {
        paths::parents(path).flat_map(|parent| index.stages(parent)).chain(index.within(path))
    });
    let is_clean =
        |entry: &&Entry| merged.conflicts.binary_search_by(|other| other.path.cmp(&entry.path)).is_err();
    let entries = neighbours.filter(is_clean).chain(&merged.conflicts).cloned().collect();
    index.set_all(entries)?;
    repo.set_ref(b"AUTO_MERGE", &Target::Direct(merged.tree), None).map(|()| updated)
}

/// Prints what there is to say about a merge.
pub fn print_notes(repo: &Repo, merged: &Merged) -> Result<()> {
    let verbosity = git_repo::process::variable("GIT_MERGE_VERBOSITY");
    if verbosity.as_ref().map(|level| level.as_bstr()).or(repo.config.string("merge.verbosity"))
        == Some("0".into())
        && merged.is_clean
    {
        return Ok(());
    }
    merged.notes.iter().try_for_each(|note| say!(note.text, "\n"))?;
    let submodules = merged.notes.iter().filter(|note| note.kind.starts_with("CONFLICT (submodule"));
    let submodules: Vec<&BString> = submodules.map(|note| &note.paths[0]).collect();
    Output::stdout().flush()?;
    if !submodules.is_empty() {
        let paths = BString::from(git_repo::bstr::join(" ", submodules));
        let advice = format_args!(
            "Recursive merging with submodules currently only supports trivial cases.\n\
             Please manually handle the merging of each conflicted submodule.\n\
             Merge the commits there, and then record the result here with: git add {paths}"
        );
        repo.config.advise("submoduleMergeConflict", advice);
    }
    Ok(())
}

/// Merges two versions of a file, and returns whether that went cleanly. What is not text stays as we have it.
pub fn merge_file(
    repo: &Repo,
    path: &[u8],
    base: Option<Version>,
    sides: [Version; 2],
    labels: [&str; 3],
) -> Result<(Version, bool)> {
    let ([ours, theirs], (base_mode, base_id)) = (sides, base.unwrap_or((Mode::NONE, EMPTY_BLOB)));
    if !ours.0.is_file() || !theirs.0.is_file() || base_mode == Mode::SUBMODULE {
        return Ok((ours, false));
    }
    let mode = if ours.0 == base_mode { theirs.0 } else { ours.0 };
    let modes_agree = base.is_some() || ours.0 == theirs.0;
    let texts = [repo.objects.blob(base_id)?, repo.objects.blob(ours.1)?, repo.objects.blob(theirs.1)?];
    let merged = merge_contents(repo, path, texts.each_ref().map(Vec::as_slice), labels)?;
    Ok(((mode, repo.objects.write(Kind::Blob, &merged.data)?), modes_agree && merged.is_clean))
}

/// Merges the base's contents of `path`, ours and theirs, on their own rather than as part of a tree.
pub fn merge_contents(repo: &Repo, path: &[u8], texts: [&[u8]; 3], labels: [&str; 3]) -> Result<Contents> {
    merge_contents_with(repo, Options::new(&repo.config)?, path, texts, labels)
}

/// Like [`merge_contents`], with other `options` than the settings give.
pub fn merge_contents_with(
    repo: &Repo,
    mut options: Options,
    path: &[u8],
    texts: [&[u8]; 3],
    labels: [&str; 3],
) -> Result<Contents> {
    let [base, ours, theirs] = texts;
    if ours == base || theirs == base || ours == theirs {
        let data = if ours == base { theirs } else { ours }.into();
        return Ok(Contents { data, is_clean: true, is_binary: false });
    }
    options.rules.comparison.algorithm = Algorithm::Myers;
    let merged = git_merge::merge_contents(repo, &options, path, texts, labels.map(str::as_bytes))?;
    if merged.is_binary {
        let (path, [_, us, them]) = (path.as_bstr(), labels);
        report::warning(format_args!("Cannot merge binary files: {path} ({us} vs. {them})"));
    }
    Ok(merged)
}
