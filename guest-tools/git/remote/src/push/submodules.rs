//! Making sure that the commits of submodules that a push names have been pushed themselves.

use git_pack::Reach;
use git_repo::refs::REMOTES;
use git_repo::{
    BString, ByteSlice, IdSet, Kind, Layout, Mode, NULL_ID, ObjectId, Objects, Refs, Repo, Result,
};
use git_repo::{bstr, fatal, process, report};
use git_shared::child;

use super::options::{Options, Recursion};
use super::outcome::Change;
use crate::refspec::Refspec;
use crate::settings::Remote;

/// The commits that `commits` move the submodule at `path` to. As in git, a first commit moves none.
fn named_by(repo: &Repo, commits: &IdSet, path: &[u8]) -> Result<Vec<ObjectId>> {
    let entry = |commit| repo.objects.tree_entry(repo.objects.node(commit)?.tree, path);
    let mut named = Vec::new();
    for &commit in commits {
        let Some(own) = entry(commit)?.filter(|entry| entry.mode == Mode::SUBMODULE) else { continue };
        let earlier =
            repo.objects.node(commit)?.parents.iter().map(|&id| entry(id)).collect::<Result<Vec<_>>>()?;
        named.extend(
            (!earlier.is_empty() && earlier.iter().flatten().all(|it| it.id != own.id)).then_some(own.id),
        );
    }
    Ok(named)
}

/// The submodules that have commits which `commits` name, and which are in none of their remote-tracking branches.
fn unpushed(repo: &Repo, commits: &IdSet) -> Result<Vec<(BString, Layout)>> {
    let mut found = Vec::new();
    for (path, layout) in crate::populated_submodules(repo)? {
        let (objects, mut named) = (Objects::open(&layout.common_dir)?, Vec::new());
        for id in named_by(repo, commits, &path)? {
            match objects.header(id)? {
                Some((Kind::Commit, _)) => named.push(id),
                Some((kind, _)) => {
                    return Err(fatal!("submodule entry '{path}' ({id}) is a {kind}, not a commit"));
                }
                None => {}
            }
        }
        let pushed: Vec<_> = Refs::new(&layout).list(REMOTES)?.into_iter().map(|(_, id)| id).collect();
        if !pushed.is_empty() && !Reach::new(&objects).commits(&named, &pushed)?.is_empty() {
            found.push((path, layout));
        }
    }
    Ok(found)
}

/// Fails unless `remote` and the sources of `specs` mean something in the submodule at `layout` too.
fn check_meaning(repo: &Repo, layout: &Layout, remote: &Remote, specs: &[Refspec]) -> Result<()> {
    let inner = Repo::at(layout.clone(), None)?;
    if !Remote::named(&inner.config, &remote.name)?.has_url {
        return Err(fatal!("remote '{}' not configured", remote.name));
    }
    let branch = repo.refs.head()?.branch;
    for Refspec { source, .. } in specs.iter().filter(|spec| !spec.is_pattern() && !spec.source.is_empty()) {
        if source == "HEAD" && (branch.is_none() || inner.refs.head()?.branch != branch) {
            return Err(fatal!("HEAD does not match the named branch in the superproject"));
        } else if inner.refs.expand(source)?.is_empty() {
            return Err(fatal!("src refspec '{source}' must name a ref"));
        }
    }
    Ok(())
}

/// Pushes those submodules if it may, and fails if any is left. One is pushed to the `remote` of the same name, by the
/// same `specs`, which the user gave as `words`.
pub fn settle(
    repo: &Repo,
    options: &Options,
    (remote, specs, words): (&Remote, &[Refspec], &[BString]),
    changes: &[Change],
) -> Result<()> {
    let tips: Vec<_> = changes.iter().map(|change| change.command.new).filter(|&id| id != NULL_ID).collect();
    let known = repo.refs.list(&format!("{REMOTES}{}/", remote.name))?;
    let commits =
        Reach::new(&repo.objects).commits(&tips, &Vec::from_iter(known.into_iter().map(|(_, id)| id)))?;
    let due = if options.recursion == Recursion::Check { Vec::new() } else { unpushed(repo, &commits)? };
    for (path, layout) in due.iter().filter(|_| remote.has_url) {
        check_meaning(repo, layout, remote, specs).map_err(|error| {
            error.report();
            fatal!("process for submodule '{path}' failed")
        })?;
    }
    for (path, _) in &due {
        report::note(format_args!("Pushing submodule '{path}'"));
        let mut push = vec![BString::from("push"), "--recurse-submodules=only-is-on-demand".into()];
        push.extend(options.is_dry_run.then(|| "--dry-run".into()));
        push.extend(options.delivery.options.iter().map(|option| format!("--push-option={option}").into()));
        push.extend([&remote.name].into_iter().chain(words).filter(|_| remote.has_url).cloned());
        if child::status(process::leave_repository(&mut child::git(push)).current_dir(command::path(path)))?
            != 0
        {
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
        bstr::join("\n  ", left.iter().map(|(path, _)| path)).as_bstr()
    ));
    Err(fatal!("Aborting."))
}
