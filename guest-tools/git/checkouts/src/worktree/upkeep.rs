//! `git worktree prune` and `git worktree repair`.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git_repo::{BString, Layout, Repo, Result, WorkTree, files, paths, report};

/// Why the record of `tree` is no longer needed, if it is not and has been unused since `expiry`.
pub fn why_prunable(tree: &WorkTree, expiry: i64) -> Result<Option<&'static str>> {
    let is_idle = tree.layout.git_dir.join("index").metadata().map_or(true, |found| found.mtime() <= expiry);
    let is_gone = !tree.is_main() && !tree.path.join(".git").exists() && !tree.may_be_out_of_view();
    Ok((is_gone && is_idle && tree.lock_reason()?.is_none())
        .then_some("gitdir file points to non-existent location"))
}

pub fn prune(repo: &Repo, expiry: i64, is_dry_run: bool, is_verbose: bool) -> Result<()> {
    let trees = repo.work_trees()?;
    let mut seen = HashSet::from([&trees[0].path]);
    for git_dir in repo.linked_git_dirs()? {
        let why = match trees.iter().find(|tree| tree.layout.git_dir == git_dir) {
            _ if git_dir.join("locked").exists() => None,
            _ if !git_dir.is_dir() => Some("not a valid directory"),
            None if git_dir.join("gitdir").exists() => Some("invalid gitdir file"),
            None => Some("gitdir file does not exist"),
            Some(tree) => why_prunable(tree, expiry)?
                .or_else(|| (!seen.insert(&tree.path)).then_some("duplicate entry")),
        };
        if let Some(why) = why.filter(|_| is_dry_run || is_verbose) {
            report::note(format_args!(
                "Removing worktrees/{}: {why}",
                git_dir.file_name().unwrap_or_default().display()
            ));
        }
        if why.is_some() && !is_dry_run {
            forget(&git_dir)?;
        }
    }
    Ok(())
}

/// Removes a work tree's git directory. The file that makes it count goes first.
pub fn forget(git_dir: &Path) -> Result<()> {
    files::remove(&git_dir.join("gitdir"))?;
    fs::remove_dir_all(git_dir).or_else(|_| fs::remove_file(git_dir))?;
    let _ = git_dir.parent().map(fs::remove_dir);
    Ok(())
}

/// Mends the links to the work trees that have been moved to `places`, and those from all of them.
pub fn repair(repo: &Repo, places: &[BString]) -> Result<u8> {
    let mut status = 0;
    let named = places.iter().map(|place| (repo.user_file(place), true));
    for (place, is_named) in
        named.chain(repo.work_tree.clone().filter(|_| places.is_empty()).map(|top| (top, false)))
    {
        let Ok(place) = place.canonicalize() else {
            report::error(format_args!("not a valid path: {}", place.display()));
            status = 1;
            continue;
        };
        let link = files::read(&place.join(".git"))?.unwrap_or_default();
        let git_dir =
            repo.common_dir.join("worktrees").join(command::path(paths::split(link.trim_ascii_end()).1));
        let recorded = files::read(&git_dir.join("gitdir"))?.unwrap_or_default();
        let tree = WorkTree {
            path: command::path(recorded.trim_ascii_end()).with_file_name(""),
            layout: Layout { git_dir: git_dir.clone(), common_dir: repo.common_dir.clone() },
            is_bare: false,
        };
        if !link.starts_with(b"gitdir: ") || !git_dir.is_dir() {
            if is_named && place.join(".git") != repo.common_dir {
                report::error(format_args!(
                    "unable to locate repository; .git file broken: {}",
                    place.join(".git").display()
                ));
                status = 1;
            }
        // The host's paths are right for the host, and the sandbox can follow them as they are.
        } else if tree.path != place && !tree.may_be_out_of_view() {
            report::note(format_args!("repair: gitdir incorrect: {}", git_dir.join("gitdir").display()));
            crate::write_line(&git_dir.join("gitdir"), paths::bytes(&place.join(".git")))?;
        }
    }
    for tree in repo.work_trees()?.iter().filter(|tree| !tree.is_main() && tree.path.exists()) {
        let problem = match Layout::at(&tree.path.join(".git")) {
            _ if !tree.path.is_dir() => Err("not a directory"),
            _ if tree.path.join(".git").is_dir() => Err(".git is not a file"),
            Ok(Some(found)) if found.git_dir == tree.layout.git_dir => continue,
            Ok(Some(_)) => Ok("incorrect"),
            _ => Ok("broken"),
        };
        match problem {
            Ok(how) => {
                report::note(format_args!("repair: .git file {how}: {}", tree.path.display()));
                super::link(&tree.path, &tree.layout.git_dir)?;
            }
            Err(what) => {
                report::error(format_args!("{what}: {}", tree.path.display()));
                status = 1;
            }
        }
    }
    Ok(status)
}
