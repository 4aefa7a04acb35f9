//! `git switch`.

use git_repo::refs::{REMOTES, TAGS};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, fatal, report};

use crate::shared::operation::Operations;
use crate::shared::switch::{Creation, Switch};

pub const USAGE: &str = "\
Switch branches

usage: git switch [<options>] <branch>
   or: git switch [<options>] (-c | -C) <new-branch> [<start-point>]
   or: git switch [<options>] (--detach [<commit>] | --orphan <new-branch>)

    -f, --force, --discard-changes    throw local changes away
    -m, --merge, --conflict=<style>   merge local changes into the new files
    -t, --track[=(direct|inherit)], --no-track, --no-guess, -q, --quiet, --ignore-other-worktrees, --recurse-submodules

Also: --create, --force-create, --guess, --progress
";

pub fn run(mut args: Args) -> Result<u8> {
    let mut switch = Switch { is_switch: true, ..Switch::default() };
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-c" | "--create" => switch.ask_to_create(args.value()?, Creation::New)?,
            "-C" | "--force-create" => switch.ask_to_create(args.value()?, Creation::Forced)?,
            "--discard-changes" => switch.force = true,
            "-m" | "--merge" => switch.merges = true,
            "--conflict" => {
                crate::checkout::set_conflict_style(&args.value()?)?;
                switch.merges = true;
            }
            _ if switch.take(&flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open_work_tree()?;
    switch.settle(args.operands().first(), "-c")?;
    let to = match args.operands() {
        [] if switch.create.is_none() && !switch.detach => {
            return Err(fatal!("missing branch or commit argument"));
        }
        [] => None,
        [_] if matches!(switch.create, Some((_, Creation::Orphan))) => {
            return Err(fatal!("'--orphan' cannot take <start-point>"));
        }
        [name] => match Switch::destination(repo, name)? {
            Some(to) => Some(to),
            None => {
                let shown = if name == "-" { "@{-1}".into() } else { name.clone() };
                Some(switch.guess(repo, name)?.ok_or_else(|| fatal!("invalid reference: {shown}"))?)
            }
        },
        _ => return Err(fatal!("only one reference expected")),
    };
    if let Some(to) =
        to.as_ref().filter(|to| to.branch.is_none() && switch.create.is_none() && !switch.detach)
    {
        return Err(not_a_branch(repo, &to.name)?);
    }
    require_no_operation(repo)?;
    switch.run(repo, to).map(|()| 0)
}

fn not_a_branch(repo: &Repo, name: &BString) -> Result<Error> {
    let full = repo.refs.expand(name)?.into_iter().next().map(|(full, _)| full).unwrap_or_default();
    let kinds = [("tag ", TAGS), ("remote branch ", REMOTES), ("", "")];
    let found = kinds.iter().find_map(|(kind, prefix)| Some((*kind, full.strip_prefix(prefix.as_bytes())?)));
    let (kind, name) = found.filter(|_| !full.is_empty()).unwrap_or(("commit ", name));
    report::note(format_args!("fatal: a branch is expected, got {kind}'{}'", name.as_bstr()));
    if repo.config.wants_advice("suggestDetachingHead") {
        report::hint("If you want to detach HEAD at the commit, try again with the --detach option.");
    }
    Ok(Error::silent(128))
}

fn require_no_operation(repo: &Repo) -> Result<()> {
    let operations = Operations::read(repo)?;
    let obstacles = [
        (!operations.merging.is_empty(), "while merging", "merge"),
        (operations.applying, "in the middle of an am session", "am"),
        (operations.rebase.is_some(), "while rebasing", "rebase"),
        (operations.picking.is_some(), "while cherry-picking", "cherry-pick"),
        (operations.reverting.is_some(), "while reverting", "revert"),
    ];
    if let Some((_, when, command)) = obstacles.iter().find(|(is_under_way, ..)| *is_under_way) {
        return Err(fatal!(
            "cannot switch branch {when}\nConsider \"git {command} --quit\" or \"git worktree add\"."
        ));
    }
    if operations.bisecting.is_some() {
        report::warning("you are switching branch while bisecting");
    }
    Ok(())
}
