//! Making sure that the commits of submodules that a push names have been pushed themselves.

use git_pack::Reach;
use git_repo::refs::REMOTES;
use git_repo::{
    BString, ByteSlice, Mode, NULL_ID, ObjectId, Objects, Refs, Repo, Result, bstr, fatal, process, report,
};
use git_shared::child;

use super::options::{Options, Recursion};
use super::outcome::Change;

/// The submodules that have commits which `commits` name, and which are in none of their remote-tracking branches.
fn unpushed(repo: &Repo, commits: &git_repo::IdSet) -> Result<Vec<BString>> {
    let mut paths = Vec::new();
    for (path, layout) in crate::populated_submodules(repo)? {
        let (objects, mut named) = (Objects::open(&layout.common_dir)?, Vec::new());
        for &commit in commits {
            let entry = repo.objects.tree_entry(repo.objects.commit(commit)?.tree, &path)?;
            if let Some(entry) = entry.filter(|entry| entry.mode == Mode::SUBMODULE)
                && objects.contains(entry.id)?
            {
                named.push(entry.id);
            }
        }
        let pushed: Vec<_> = Refs::new(&layout).list(REMOTES)?.into_iter().map(|(_, id)| id).collect();
        if !pushed.is_empty() && !Reach::new(&objects).commits(&named, &pushed)?.is_empty() {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// Pushes those submodules if it may, and fails if any is left. The other side has `known` already.
pub fn settle(repo: &Repo, options: &Options, changes: &[Change], known: &[ObjectId]) -> Result<()> {
    let tips: Vec<_> = changes.iter().map(|change| change.command.new).filter(|&id| id != NULL_ID).collect();
    let commits = Reach::new(&repo.objects).commits(&tips, known)?;
    for path in unpushed(repo, &commits)?.iter().filter(|_| options.recursion != Recursion::Check) {
        report::note(format_args!("Pushing submodule '{path}'"));
        let mut push = child::git(["push", "--recurse-submodules=on-demand"]);
        process::leave_repository(push.args(options.is_dry_run.then_some("--dry-run")));
        if child::status(push.current_dir(command::path(path)))? != 0 {
            return Err(fatal!("failed to push all needed submodules"));
        }
    }
    let left = unpushed(repo, &commits)?;
    if left.is_empty() || options.is_dry_run && options.recursion != Recursion::Check {
        return Ok(());
    }
    report::note(format_args!(
        "The following submodule paths contain changes that can\nnot be found on any remote:\n  {}\n\n\
         Please try\n\n\tgit push --recurse-submodules=on-demand\n\n\
         or cd to the path and use\n\n\tgit push\n\nto push them to a remote.\n",
        bstr::join("\n  ", left).as_bstr()
    ));
    Err(fatal!("Aborting."))
}
