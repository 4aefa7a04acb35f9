//! `git push`.

pub(crate) mod matching;
mod options;
mod outcome;
mod specs;
mod submodules;

use git_repo::refs::{Expect, HEADS};
use git_repo::{Args, BString, ByteSlice, Error, NULL_ID, Repo, Result, fatal, report};
use git_shared::branches::Upstream;
use git_shared::{incompatible, say};
use git_transport::{Command, Receiver, Verdict, address};

use self::options::{Options, Recursion};
use self::outcome::{Change, Outcome};
use crate::refspec::{self, Direction, Refspec};
use crate::settings::{self, Remote};

/// Its help.
pub const USAGE: &str = "\
Send commits to another repository, and move its references

usage: git push [<options>] [<repository> [<refspec>...]]

    -v, -q, --progress, --porcelain, -n, --dry-run
    --all, --mirror, --tags, --follow-tags, -d, --delete, --prune
    -f, --force; --force-with-lease[=<ref>[:<expected>]]; --force-if-includes; --atomic
    -u, --set-upstream; -o, --push-option <option>; --no-verify
    --recurse-submodules=(check | on-demand | only | no); --repo <repository>; --receive-pack <program>

Also: --verbose, --quiet, --exec, --verify
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut repo = Repo::open()?;
    repo.objects.substitutes = git_repo::Substitutes::default();
    let (repo, mut options) = (&repo, Options::parse(&mut args, &repo.config)?);
    let (named, words) = args
        .operands()
        .split_first()
        .map_or((options.repository.clone(), &[][..]), |(name, words)| (Some(name.clone()), words));
    if named.as_ref().is_some_and(|name| name.is_empty()) {
        return Err(fatal!("bad repository ''"));
    }
    let remote = Remote::named(
        &repo.config,
        &named.clone().map_or_else(|| settings::default_remote(repo, Direction::Push), Ok)?,
    )?;
    if named.is_none()
        && !remote.has_url
        && remote.name == "origin"
        && settings::of_branch(repo, "remote")?.is_none()
    {
        return Err(fatal!(
            "No configured push destination.\n\
             Either specify the URL from the command-line or configure a remote repository using\n\n    \
             git remote add <name> <url>\n\nand then push using the remote name\n\n    git push <name>\n"
        ));
    }
    options.is_mirror |= repo.config.flag(remote.key("mirror"), false)?;
    let specs = choose_specs(repo, &mut options, &remote, words)?;
    let mut status = 0;
    for url in &remote.push_urls {
        let shown = address::without_login(url);
        if options.verbosity > 0 {
            report::note(format_args!("Pushing to {shown}"));
        }
        let changes = push(repo, &options, &remote, url, &specs, words)?;
        if changes.as_ref().is_none_or(|changes| !changes.iter().all(Change::has_succeeded)) {
            report::error(format_args!("failed to push some refs to '{shown}'"));
            outcome::advise(repo, &changes.unwrap_or_default())?;
            status = 1;
        }
    }
    Ok(status)
}

fn choose_specs(
    repo: &Repo,
    options: &mut Options,
    remote: &Remote,
    words: &[BString],
) -> Result<Vec<Refspec>> {
    let modes = [
        (options.deletes, "--delete"),
        (options.tags, "--tags"),
        (options.all, "--all/--branches"),
        (options.is_mirror, "--mirror"),
    ];
    if let [first, second, ..] =
        Vec::from_iter(modes.into_iter().filter_map(|(is_on, flag)| is_on.then_some(flag)))[..]
    {
        return Err(incompatible(first, second));
    }
    let mut specs = specs::given(repo, options, remote, words)?;
    match (options.all, options.is_mirror, specs.is_empty()) {
        (.., true) if options.deletes => return Err(fatal!("--delete doesn't make sense without any refs")),
        (true, _, false) => return Err(fatal!("--all can't be combined with refspecs")),
        (_, true, false) => return Err(fatal!("--mirror can't be combined with refspecs")),
        (true, ..) => specs.push(Refspec::new("refs/heads/*", "refs/heads/*")),
        (_, true, _) => {
            (options.is_forced, options.scope.prunes) = (true, true);
            specs.push(Refspec::new("refs/*", "refs/*"));
        }
        _ if options.tags => specs.push(Refspec::all_tags()),
        (.., true) if !remote.push.is_empty() => specs.clone_from(&remote.push),
        (.., true) => {
            let (spec, sets_upstream) = specs::usual(repo, &remote.name)?;
            options.sets_upstream |= sets_upstream;
            specs.push(spec);
        }
        _ => {}
    }
    Ok(specs)
}

/// Pushes to one address. Gives `None` if it has reported a failure before anything was sent.
fn push(
    repo: &Repo,
    options: &Options,
    remote: &Remote,
    url: &BString,
    specs: &[Refspec],
    words: &[BString],
) -> Result<Option<Vec<Change>>> {
    // A mistake in a source needs no connection to be found.
    let ours = repo.refs.list("refs/")?;
    let sources =
        specs.iter().filter(|spec| !spec.is_pattern() && !spec.is_negative && !spec.source.is_empty());
    if sources
        .filter_map(|spec| matching::find_source(repo, &ours, &spec.source).err())
        .map(|it| it.report())
        .max()
        .is_some()
    {
        return Ok(None);
    }
    let program =
        options.program.as_ref().map(|it| it.as_bstr()).or(repo.config.string(remote.key("receivepack")));
    let receiver =
        Receiver::open(&repo.config, url, program.map(|program| program.as_bytes()), &options.delivery)?;
    let refs: Vec<_> = receiver.refs().cloned().collect();
    let Ok(matches) = matching::plan(repo, &refs, specs, options.scope).map_err(|error| error.report())
    else {
        return Ok(None);
    };
    let judge = |found| Change::judge(repo, options, remote, found);
    let mut changes = matches.into_iter().map(judge).collect::<Result<Vec<_>>>()?;
    if changes.is_empty() && refs.is_empty() {
        report::note(
            "No refs in common and none specified; doing nothing.\nPerhaps you should specify a branch.",
        );
    }
    if !options.skips_hook && repo.run_hook("pre-push", &[&remote.name, url], || describe(&changes)).is_err()
    {
        return Ok(None);
    }
    if options.recursion != Recursion::Ignore {
        submodules::settle(repo, options, (remote, specs, words), &changes)?;
    }
    if options.recursion == Recursion::Only {
        changes.clear();
    }
    send(repo, options, receiver, &mut changes)?;

    let has_succeeded = changes.iter().all(Change::has_succeeded);
    if options.verbosity >= 0 || !has_succeeded {
        outcome::show(repo, options, &address::without_login(url), &changes)?;
    }
    changes
        .iter()
        .filter(|change| change.has_succeeded())
        .try_for_each(|change| follow(repo, options, remote, change))?;
    if options.is_porcelain {
        say!("Done\n")?;
    } else if options.verbosity >= 0
        && changes.iter().all(|change| matches!(change.outcome, Outcome::UpToDate))
    {
        report::note("Everything up-to-date");
    }
    Ok(Some(changes))
}

/// The input of the `pre-push` hook.
fn describe(changes: &[Change]) -> Vec<u8> {
    let line = |Change { command: Command { name, old, new }, source, .. }: &Change| {
        let source = source.as_ref().map_or(&b"(delete)"[..], |source| source);
        [source, format!(" {new} ").as_bytes(), name, format!(" {old}\n").as_bytes()].concat()
    };
    changes.iter().filter(|change| matches!(change.outcome, Outcome::Sent(_))).flat_map(line).collect()
}

/// Sends those of `changes` that are to go, and records what becomes of them.
fn send(repo: &Repo, options: &Options, receiver: Receiver, changes: &mut [Change]) -> Result<()> {
    for change in changes.iter_mut().filter(|change| change.command.new == NULL_ID && !receiver.can_delete())
    {
        change.outcome = Outcome::Rejected("remote does not support deleting refs");
    }
    let obstacle =
        changes.iter().find(|change| !change.has_succeeded()).map(|change| change.command.name.clone());
    let mut sent: Vec<_> =
        changes.iter_mut().filter(|change| matches!(change.outcome, Outcome::Sent(_))).collect();
    if let Some(name) = obstacle.filter(|_| options.delivery.is_atomic) {
        report::error(format_args!("atomic push failed for ref {name}"));
        sent.iter_mut().for_each(|change| change.outcome = Outcome::Rejected("atomic push failed"));
    } else if !sent.is_empty() && !options.is_dry_run {
        let commands: Vec<_> = sent.iter().map(|change| change.command.clone()).collect();
        let verdicts: Vec<Verdict> = receiver.push(repo, &commands, &options.delivery)?;
        sent.into_iter().zip(verdicts).for_each(|(change, verdict)| change.outcome = Outcome::Sent(verdict));
    }
    Ok(())
}

/// Brings the remote-tracking branch up to date with `change`, and makes its source follow it if that was asked for.
fn follow(repo: &Repo, options: &Options, remote: &Remote, change: &Change) -> Result<()> {
    let Command { ref name, new, .. } = change.command;
    if let Some(source) =
        change.source.as_ref().filter(|_| options.sets_upstream && name.starts_with_str(HEADS))
        && let Some(short) = repo.refs.follow(source)?.0.strip_prefix(HEADS.as_bytes())
    {
        if !options.is_dry_run {
            Upstream { remote: remote.name.clone(), branch: name.clone() }.assign(
                repo,
                short,
                options.verbosity < 0,
            )?;
        } else if options.verbosity >= 0 {
            say!(
                "Would set upstream of '",
                short,
                "' to '",
                crate::brief(name),
                "' of '",
                remote.name,
                "'\n"
            )?;
        }
    }
    let Some((tracking, _)) = refspec::map(&remote.fetch, name).filter(|_| !options.is_dry_run) else {
        return Ok(());
    };
    if options.verbosity > 0 {
        report::note(format_args!("updating local tracking ref '{tracking}'"));
    }
    let moved = match new == NULL_ID {
        true => repo.delete_ref(&tracking, Expect::Any),
        false => repo.update_ref(&tracking, new, Expect::Any, b"update by push"),
    };
    // The push itself has worked.
    let _ = moved.map_err(|error| error.reworded(|why| Error::failure(why)).report());
    Ok(())
}
