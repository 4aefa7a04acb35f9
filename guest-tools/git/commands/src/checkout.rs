//! `git checkout`: either `switch` or `restore`, as its arguments decide.

use git_interactive::Purpose;
use git_repo::{Args, BString, ByteSlice, Error, Kind, Pathspec, Repo, Result, fatal, report};

use crate::shared::paths::PathList;
use crate::shared::restore::{Conflicts, Restore};
use crate::shared::switch::{Creation, Destination, Switch};
use crate::shared::{plural, revision};

pub const USAGE: &str = "\
Switch branches, or restore files

usage: git checkout [<options>] [--detach] <branch-or-commit>
   or: git checkout [<options>] (-b | -B | --orphan) <new-branch> [<start-point>]
   or: git checkout [<options>] [<tree-ish>] [--] <pathspec>...

    -f, --force                  throw local changes away
    --ours, --theirs             which version of a file in conflict
    -m, --merge, --conflict=<style>    merge local changes into the new files, or bring a conflict back
    -p, --patch                  choose hunks
    -t, --track[=(direct|inherit)], --no-track, --no-guess, -q, --quiet, --ignore-other-worktrees, --recurse-submodules
    -l, --no-overwrite-ignore, --ignore-skip-worktree-bits, --no-overlay, --pathspec-from-file=<file>, --pathspec-file-nul

Also: --guess, --overlay, --progress
";

pub fn run(mut args: Args) -> Result<u8> {
    let (mut switch, mut list) = (Switch::default(), PathList::default());
    let mut restore = Restore { to_index: true, to_worktree: true, overlay: true, ..Restore::default() };
    let mut is_patch = false;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-b" => switch.ask_to_create(args.value()?, Creation::New)?,
            "-B" => switch.ask_to_create(args.value()?, Creation::Forced)?,
            "-l" => switch.starts_log = true,
            "-p" | "--patch" => is_patch = true,
            "--conflict" => {
                set_conflict_style(&args.value()?)?;
                restore.conflicts = Conflicts::Merge;
            }
            _ if switch.take(&flag, &mut args)? || restore.take(&flag) => {}
            _ => list.take(&flag, &mut args)?,
        }
    }
    let repo = &Repo::open_work_tree()?;
    switch.merges = restore.conflicts == Conflicts::Merge;
    switch.settle(args.operands().first(), "-b")?;
    let (source, paths) = split_source(repo, &args, &mut switch)?;
    let paths = list.or(repo, paths)?;
    if is_patch
        && (list.is_given() || switch.create.is_some() || switch.detach || switch.force || switch.merges)
    {
        return Err(fatal!(
            "'--patch' cannot be used with switching branches, '--merge' or '--pathspec-from-file'"
        ));
    }
    if paths.is_empty() && !is_patch {
        match restore.conflicts {
            Conflicts::Stage(_) => {
                return Err(fatal!("'--ours/--theirs' cannot be used with switching branches"));
            }
            _ if !restore.overlay => {
                return Err(fatal!("'--[no]-overlay' cannot be used with switching branches"));
            }
            Conflicts::Merge | Conflicts::Refuse | Conflicts::Skip => {}
        }
        let to = match source {
            Source::Commit(to) => Some(to),
            Source::Tree(name) => return Err(fatal!("Cannot switch branch to a non-commit '{name}'")),
            Source::Index => None,
        };
        return switch.run(repo, to).map(|()| 0);
    }
    match (&switch.create, paths.as_slice()) {
        (Some((branch, _)), [path]) => {
            return Err(fatal!("'{path}' is not a commit and a branch '{branch}' cannot be created from it"));
        }
        (Some((branch, _)), _) => {
            return Err(fatal!("Cannot update paths and switch to branch '{branch}' at the same time."));
        }
        _ if switch.detach => {
            return Err(fatal!("git checkout: --detach does not take a path argument '{}'", paths[0]));
        }
        _ if switch.force && restore.conflicts == Conflicts::Refuse => restore.conflicts = Conflicts::Skip,
        _ => {}
    }
    restore.source = match source {
        Source::Commit(from) => Some(repo.objects.commit(from.id)?.tree),
        Source::Tree(name) => revision::resolve_as(repo, &name, Kind::Tree)?,
        Source::Index => None,
    };
    if is_patch {
        let is_head = args.operands().first().is_some_and(|name| name == "HEAD" || name == "@");
        let purpose = Purpose::Restore { source: restore.source, is_head, to_index: true, to_worktree: true };
        return git_interactive::choose(repo, "checkout", purpose, &paths).map(|()| 0);
    }
    let count = restore.run(repo, &Pathspec::new(repo, &paths)?)?;
    // Without `--`, the user may have meant a branch, and so is told that files were changed.
    if !switch.quiet && args.split_operands().1.is_none() {
        let from = restore.source.map_or(Ok("the index".into()), |tree| repo.abbreviate(tree))?;
        report::note(match restore.conflicts {
            Conflicts::Merge => format!("Recreated {count} merge {}", plural(count, "conflict", "conflicts")),
            _ => format!("Updated {count} {} from {from}", plural(count, "path", "paths")),
        });
    }
    Ok(0)
}

/// Acts on `--conflict`. This must come before the repository is opened.
pub fn set_conflict_style(style: &BString) -> Result<()> {
    if !["merge", "diff3", "zdiff3"].iter().any(|known| style == known) {
        return Err(Error::usage(format_args!("unknown conflict style '{style}'")));
    }
    git_repo::config::push_setting(b"merge.conflictStyle", Some(style));
    Ok(())
}

enum Source {
    Commit(Destination),
    Tree(BString),
    Index,
}

/// Decides whether the first operand is a revision, and returns the paths that follow.
fn split_source<'a>(repo: &Repo, args: &'a Args, switch: &mut Switch) -> Result<(Source, &'a [BString])> {
    let (before, after) = args.split_operands();
    let Some(first) = before.first() else { return Ok((Source::Index, args.operands())) };
    if after.is_some() && before.len() > 1 {
        return Err(fatal!("only one reference expected, {} given.", before.len()));
    }
    let rest = &args.operands()[1..];
    let source = match Switch::destination(repo, first)? {
        Some(to) => Some(Source::Commit(to)),
        None => revision::resolve_as(repo, first, Kind::Tree)?.map(|_| Source::Tree(first.clone())),
    };
    if let Some(source) = source {
        if after.is_none() && !rest.is_empty() {
            git_history::range::check_is_no_file(repo, first)?;
        }
        return Ok((source, rest));
    }
    let may_be_branch = rest.is_empty() && first.find_byteset("*?[").is_none();
    match if may_be_branch { switch.guess(repo, first)? } else { None } {
        Some(_) if after.is_none() && repo.user_file(first).symlink_metadata().is_ok() => Err(fatal!(
            "'{first}' could be both a local file and a tracking branch.\n\
             Please use -- (and optionally --no-guess) to disambiguate"
        )),
        Some(to) => Ok((Source::Commit(to), rest)),
        None if after.is_some() => Err(fatal!("invalid reference: {first}")),
        None => Ok((Source::Index, args.operands())),
    }
}
