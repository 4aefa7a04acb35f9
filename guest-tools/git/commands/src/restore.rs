//! `git restore`.

use git_repo::{Args, Kind, Pathspec, Repo, Result, fatal};

use crate::shared::paths::PathList;
use crate::shared::restore::{Conflicts, Restore};
use crate::shared::revision;

pub const USAGE: &str = "\
Restore files in the work tree or the index

usage: git restore [<options>] [--] <pathspec>...

    -s, --source=<tree-ish>          where from: the index, or HEAD with --staged
    -S, --staged, -W, --worktree     where to: the work tree, unless told
    --ours, --theirs, -m, --merge, --ignore-unmerged    what to do with a file in conflict
    -p, --patch, --conflict=<style>, --ignore-skip-worktree-bits, --recurse-submodules
    --overlay, -q, --quiet, --pathspec-from-file=<file>, --pathspec-file-nul

Also: --progress
";

pub fn run(mut args: Args) -> Result<u8> {
    let (mut restore, mut list, mut source) = (Restore::default(), PathList::default(), None);
    let mut is_patch = false;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-s" | "--source" => source = Some(args.value()?),
            "-S" | "--staged" => restore.to_index = true,
            "-W" | "--worktree" => restore.to_worktree = true,
            "-p" | "--patch" => is_patch = true,
            "--conflict" => {
                crate::checkout::set_conflict_style(&args.value()?)?;
                restore.conflicts = Conflicts::Merge;
            }
            "--ignore-unmerged" => restore.conflicts = Conflicts::Skip,
            "-q" | "--quiet" | "--progress" | "--no-progress" => {}
            _ if crate::shared::recursion::take_flag(&flag, &mut args)? => {}
            _ if restore.take(&flag) => {}
            _ => list.take(&flag, &mut args)?,
        }
    }
    let repo = &Repo::open_work_tree()?;
    restore.to_worktree |= !restore.to_index;
    let is_head = source.as_ref().is_none_or(|name| name == "HEAD" || name == "@");
    if let Some(name) = source.or_else(|| restore.to_index.then(|| "HEAD".into())) {
        let tree = revision::resolve_as(repo, &name, Kind::Tree)?;
        restore.source = Some(tree.ok_or_else(|| fatal!("could not resolve {name}"))?);
    }
    if is_patch {
        if list.is_given() {
            return Err(crate::shared::incompatible("--pathspec-from-file", "--patch"));
        }
        let Restore { source, to_index, to_worktree, .. } = restore;
        let purpose = git_interactive::Purpose::Restore { source, is_head, to_index, to_worktree };
        return git_interactive::choose(repo, "restore", purpose, args.operands()).map(|()| 0);
    }
    let pathspec = Pathspec::new(repo, &list.or(repo, args.operands())?)?;
    if pathspec.is_empty() {
        return Err(fatal!("you must specify path(s) to restore"));
    }
    restore.run(repo, &pathspec).map(|_| 0)
}
