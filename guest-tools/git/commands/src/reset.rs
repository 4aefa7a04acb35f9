//! `git reset`.

use git_diff::compare::WorkFiles;
use git_history::range;
use git_repo::refs::{Expect, Target};
use git_repo::{Args, BString, EMPTY_BLOB, EMPTY_TREE, Entry, Index, Kind, ObjectId, Pathspec};
use git_repo::{Repo, Result, fatal, report, signals};

use crate::shared::operation::{self, Operations};
use crate::shared::paths::PathList;
use crate::shared::restore::reset_index;
use crate::shared::transition::{Purpose, Transition, files_of};
use crate::shared::update::Updated;
use crate::shared::{revision, say};

pub const USAGE: &str = "\
Move the current branch, or unstage files

usage: git reset [--soft | --mixed [-N] | --hard | --merge | --keep] [-q] [<commit>]
   or: git reset [-q | -p] [<tree-ish>] [--] <pathspec>...

    --pathspec-from-file=<file>, --pathspec-file-nul, --no-refresh, --recurse-submodules

Also: --quiet, --patch, --intent-to-add, --refresh
";

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Soft,
    Mixed,
    Hard,
    Merge,
    Keep,
}

const DEPTHS: [(&str, Depth); 5] = [
    ("soft", Depth::Soft),
    ("mixed", Depth::Mixed),
    ("hard", Depth::Hard),
    ("merge", Depth::Merge),
    ("keep", Depth::Keep),
];

pub fn run(mut args: Args) -> Result<u8> {
    let (mut chosen, mut quiet, mut refresh, mut intend, mut list) =
        (None, false, true, false, PathList::default());
    let mut is_patch = false;
    while let Some(flag) = args.next_flag()? {
        match (flag.as_str(), DEPTHS.iter().find(|(name, _)| flag.strip_prefix("--") == Some(name))) {
            (_, Some(depth)) => chosen = Some(*depth),
            ("-q" | "--quiet", _) => quiet = true,
            ("-p" | "--patch", _) => is_patch = true,
            _ if crate::shared::recursion::take_flag(&flag, &mut args)? => {}
            ("--refresh" | "--no-refresh", _) => refresh = flag == "--refresh",
            ("-N" | "--intent-to-add", _) => intend = true,
            _ => list.take(&flag, &mut args)?,
        }
    }
    let (depth_name, depth) = chosen.unwrap_or(("mixed", Depth::Mixed));
    let repo = &if depth == Depth::Soft { Repo::open()? } else { Repo::open_work_tree()? };
    let (name, paths) = split_revision(repo, &args)?;
    if is_patch {
        if chosen.is_some() || list.is_given() {
            let other = if list.is_given() {
                ["--pathspec-from-file", "--patch"]
            } else {
                ["--patch", "--{hard,mixed,soft}"]
            };
            return Err(crate::shared::incompatible(other[0], other[1]));
        }
        let (source, is_head) = (Some(target(repo, &name, false)?.1), name == "HEAD" || name == "@");
        let purpose =
            git_interactive::Purpose::Restore { source, is_head, to_index: true, to_worktree: false };
        return git_interactive::choose(repo, "reset", purpose, paths).map(|()| 0);
    }
    let pathspec = Pathspec::from_anywhere(repo, &list.or(repo, paths)?)?;
    match depth {
        Depth::Mixed if chosen.is_some() && !pathspec.is_empty() => {
            report::warning("--mixed with paths is deprecated; use 'git reset -- <paths>' instead.");
        }
        Depth::Mixed => {}
        _ if !pathspec.is_empty() => return Err(fatal!("Cannot do {depth_name} reset with paths.")),
        _ if intend => return Err(fatal!("the option '-N' requires '--mixed'")),
        _ => {}
    }
    let (commit, tree) = target(repo, &name, pathspec.is_empty())?;
    let mut index = repo.edit_index()?;
    if matches!(depth, Depth::Soft | Depth::Keep)
        && (index.has_conflicts() || !Operations::read(repo)?.merging.is_empty())
    {
        return Err(fatal!("Cannot do a {depth_name} reset in the middle of a merge."));
    }
    let not_reset = |error: git_repo::Error| {
        error.report();
        fatal!("Could not reset index file to revision '{name}'.")
    };
    let transition = find_changes(repo, &index, tree, depth).map_err(not_reset)?;

    let deferral = signals::defer();
    if commit.is_some() {
        check_movable(repo)?;
    }
    let updated =
        transition.map(|transition| transition.apply(repo, &mut index)).transpose().map_err(not_reset)?;
    if updated.is_some() {
        index.forget_resolved();
    }
    let move_head = || commit.map_or(Ok(()), |commit| move_branch(repo, commit, &name));
    if depth == Depth::Soft {
        move_head()?;
    } else {
        unstage(repo, &mut index, tree, &pathspec, intend)?;
        if depth == Depth::Mixed {
            index.occasion = git_repo::Occasion::Reset;
        }
        index.save_with(repo, move_head)?;
    }
    if pathspec.is_empty() {
        operation::finish(repo)?;
    }
    let completed = updated.map_or(Ok(()), Updated::finish);
    drop(deferral);
    if !matches!(depth, Depth::Soft | Depth::Mixed) {
        crate::shared::sparse::reapply(repo)?;
    }

    match (depth, commit) {
        _ if quiet => {}
        (Depth::Mixed, _) if refresh => list_unstaged(repo, &index)?,
        (Depth::Hard, Some(commit)) => say!("HEAD is now at ", revision::one_line(repo, commit)?, "\n")?,
        _ => {}
    }
    completed.map(|()| 0)
}

/// The revision, which is `HEAD` unless the first operand is one, and the paths.
fn split_revision<'a>(repo: &Repo, args: &'a Args) -> Result<(BString, &'a [BString])> {
    let operands = args.operands();
    let first = match args.split_operands() {
        ([], _) => return Ok(("HEAD".into(), operands)),
        ([first], Some(paths)) => return Ok((first.clone(), paths)),
        ([first, ..], _) => first,
    };
    match revision::resolve_as(repo, first, if operands.len() == 1 { Kind::Commit } else { Kind::Tree })? {
        Some(_) => range::check_is_no_file(repo, first).map(|()| (first.clone(), &operands[1..])),
        None if first.starts_with(b":") => Ok(("HEAD".into(), operands)),
        None => range::check_is_file(repo, first, true).map(|()| ("HEAD".into(), operands)),
    }
}

/// The commit to move to, if the branch `moves` and there is one, and the tree to reset to.
fn target(repo: &Repo, name: &BString, moves: bool) -> Result<(Option<ObjectId>, ObjectId)> {
    if name == "HEAD" && repo.refs.head()?.id.is_none() {
        return Ok((None, EMPTY_TREE));
    }
    let invalid = |what| fatal!("Failed to resolve '{name}' as a valid {what}.");
    if !moves {
        return Ok((None, revision::resolve_as(repo, name, Kind::Tree)?.ok_or_else(|| invalid("tree"))?));
    }
    let commit = revision::commit(repo, name)?.ok_or_else(|| invalid("revision"))?;
    Ok((Some(commit), repo.objects.commit(commit)?.tree))
}

/// What is to change in the work tree, if the reset goes that deep.
fn find_changes(repo: &Repo, index: &Index, tree: ObjectId, depth: Depth) -> Result<Option<Transition>> {
    let transition = match depth {
        Depth::Soft | Depth::Mixed => return Ok(None),
        Depth::Hard => {
            let forced = Transition::forced(repo, index, files_of(repo, tree)?)?;
            forced.spare(repo, index, Entry::is_unwatched)?;
            forced
        }
        Depth::Keep => Transition::careful(
            repo,
            index,
            &files_of(repo, repo.head_tree()?)?,
            &files_of(repo, tree)?,
            Purpose::Reset,
        )?,
        Depth::Merge => {
            // Files in conflict are thrown away; the others only if that loses nothing unstaged.
            let in_conflict = |path: &BString| index.stages(path).iter().any(|entry| entry.stage != 0);
            let all = files_of(repo, tree)?;
            let others: Vec<_> = all.iter().filter(|file| !in_conflict(&file.path)).cloned().collect();
            let mut transition = Transition::careful(repo, index, &index.files(), &others, Purpose::Reset)?;
            let forced = Transition::forced(repo, index, all)?;
            transition.writes.extend(forced.writes.into_iter().filter(|entry| in_conflict(&entry.path)));
            transition.removals.extend(forced.removals.into_iter().filter(in_conflict));
            transition
        }
    };
    Ok(Some(transition))
}

/// With `intend`, the paths that this would make untracked stay as intended additions.
fn unstage(repo: &Repo, index: &mut Index, tree: ObjectId, pathspec: &Pathspec, intend: bool) -> Result<()> {
    let before = if intend { index.entries().to_vec() } else { Vec::new() };
    reset_index(repo, index, repo.objects.flatten(tree, pathspec)?, pathspec)?;
    let dropped = before.into_iter().filter(|old| index.stages(&old.path).is_empty()).map(|old| {
        let mut entry = Entry::new(old.path, old.mode, EMPTY_BLOB);
        (entry.intent_to_add, entry.skip_worktree) = (true, old.skip_worktree);
        entry
    });
    let dropped: Vec<_> = dropped.collect();
    if !dropped.is_empty() {
        repo.objects.write(Kind::Blob, b"")?;
    }
    index.set_all(dropped)
}

fn list_unstaged(repo: &Repo, index: &Index) -> Result<()> {
    let mut files = WorkFiles::new(repo, index)?;
    files.overlooked = Some(git_repo::IgnoreSubmodules::Dirty);
    for (number, change) in files.since_index(&Pathspec::default(), 0)?.iter().enumerate() {
        say!(
            if number == 0 { "Unstaged changes after reset:\n" } else { "" },
            change.status.letter(),
            "\t",
            change.path(),
            "\n"
        )?;
    }
    Ok(())
}

/// Fails if [`move_branch`] would meet a lock.
pub fn check_movable(repo: &Repo) -> Result<()> {
    repo.refs.check_unlocked([b"ORIG_HEAD", repo.refs.follow(b"HEAD")?.0.as_slice()])
}

/// Points the current branch at `commit`, which the user called `name`, and keeps its old value in `ORIG_HEAD`.
pub fn move_branch(repo: &Repo, commit: ObjectId, name: &[u8]) -> Result<()> {
    let old = repo.refs.head()?.id;
    if let Some(old) = old {
        repo.set_ref(b"ORIG_HEAD", &Target::Direct(old), None)?;
    }
    let reason = match git_repo::process::variable("GIT_REFLOG_ACTION") {
        Some(action) => [action.as_slice(), b": updating HEAD"].concat(),
        None => [b"reset: moving to ", name].concat(),
    };
    repo.update_ref(b"HEAD", commit, Expect::Value(old), &reason)
}
