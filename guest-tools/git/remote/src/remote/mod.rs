//! `git remote`.

mod edit;
mod show;

use git_repo::config::Scope;
use git_repo::refs::{Change, Expect, HEADS, REMOTES, RefUpdate, Target};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, report};
use git_shared::{child, misuse, say};

use crate::clone::selection::head_candidates;
use crate::fetch::mapping;
use crate::settings::{self, Remote};

/// Its help.
pub const USAGE: &str = "\
List and change the remotes

usage: git remote [-v]
   or: git remote add [-f] [-t <branch>] [-m <branch>] [--[no-]tags] [--mirror=(fetch | push)] <name> <url>
   or: git remote rename <old> <new>
   or: git remote remove <name>
   or: git remote set-head <name> (-a | --auto | -d | --delete | <branch>)
   or: git remote set-branches [--add] <name> <branch>...
   or: git remote get-url [--push] [--all] <name>
   or: git remote set-url [--push] [--add | --delete] <name> <url> [<old>]
   or: git remote show [-n] <name>...
   or: git remote prune [-n | --dry-run] <name>...
   or: git remote [-v] update [-p | --prune] [<group> | <name>]...

Also: --verbose
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut is_verbose = false;
    while let Some(flag) = args.next_leading_flag()? {
        match flag.as_str() {
            "-v" | "--verbose" => is_verbose = true,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    let Some((action, words)) = args.operands().split_first() else { return list(repo, is_verbose) };
    let (action, mut args, mut flags) = (action.as_slice(), Args::new("remote", words.to_vec()), Vec::new());
    let allowed: &[&str] = match action {
        b"add" => return edit::add(repo, args),
        b"rename" => &["--progress", "--no-progress"],
        b"remove" | b"rm" => &[],
        b"set-head" => &["-a", "--auto", "-d", "--delete"],
        b"set-branches" => &["--add"],
        b"get-url" => &["--push", "--all"],
        b"set-url" => &["--push", "--add", "--delete"],
        b"show" => &["-n"],
        b"prune" => &["-n", "--dry-run"],
        b"update" => &["-p", "--prune", "--no-prune"],
        _ => {
            report::error(format_args!("unknown subcommand: `{}'", action.as_bstr()));
            return Err(misuse(USAGE));
        }
    };
    while let Some(flag) = args.next_flag()? {
        flags.push(allowed.contains(&flag.as_str()).then_some(flag).ok_or_else(|| args.unsupported())?);
    }
    let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.as_str()));
    let named = |name: &BString| Remote::named(&repo.config, name);
    match (action, args.operands()) {
        (b"rename", [old, new]) => edit::rename(repo, old, new)?,
        (b"remove" | b"rm", [name]) => edit::remove(repo, name)?,
        (b"set-head", [name]) if has(&["-d", "--delete"]) => {
            repo.delete_ref(&tracking(name, b"HEAD"), Expect::Any)?
        }
        (b"set-head", [name]) if has(&["-a", "--auto"]) => find_head(repo, &named(name)?)?,
        (b"set-head", [name, branch]) if flags.is_empty() => set_head(repo, name, branch)?,
        (b"set-branches", [name, branches @ ..]) => {
            edit::set_branches(repo, name, branches, has(&["--add"]))?
        }
        (b"get-url", [name]) => {
            let remote = known(repo, name, " ")?;
            let urls = if has(&["--push"]) { remote.push_urls } else { remote.urls };
            urls.iter()
                .take(if has(&["--all"]) { urls.len() } else { 1 })
                .try_for_each(|url| say!(url, "\n"))?;
        }
        (b"set-url", [name, url]) => edit::set_url(repo, &flags, name, url, None)?,
        (b"set-url", [name, url, old]) if !has(&["--add", "--delete"]) => {
            edit::set_url(repo, &flags, name, url, Some(old))?
        }
        (b"show", []) => return list(repo, is_verbose),
        (b"show", names) => {
            names.iter().try_for_each(|name| show::show(repo, &named(name)?, flags.is_empty()))?
        }
        (b"prune", names @ [_, ..]) => {
            names.iter().try_for_each(|name| prune(repo, &named(name)?, !flags.is_empty()))?
        }
        (b"update", names) => {
            let mut fetch = child::git(["fetch"]);
            fetch.args(&flags).args(is_verbose.then_some("-v"));
            match names {
                [] | [_] if names.iter().all(|name| name == "default") => {
                    match repo.config.string("remotes.default") {
                        Some(_) => fetch.args(["--multiple", "default"]),
                        None => fetch.args(["--multiple", "--all"]),
                    }
                }
                _ => fetch.arg("--multiple").args(names.iter().map(|name| command::path(name))),
            };
            return Ok(child::status(&mut fetch)?.min(1));
        }
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

/// The remote `name`, which the repository's own settings must have. git's messages differ in the `separator`.
fn known(repo: &Repo, name: &BString, separator: &str) -> Result<Remote> {
    let start = settings::key("remote", name, "");
    let is_its = |key: &BString| key.strip_prefix(&start[..]).is_some_and(|rest| !rest.contains(&b'.'));
    match repo
        .config
        .settings
        .iter()
        .any(|it| matches!(it.scope, Scope::Local | Scope::Worktree) && is_its(&it.key))
    {
        true => Remote::named(&repo.config, name),
        false => Err(Error::failure(format_args!("No such remote{separator}'{name}'")).with_status(2)),
    }
}

fn list(repo: &Repo, is_verbose: bool) -> Result<u8> {
    let mut names = repo.remotes();
    names.sort();
    for name in &names {
        match is_verbose.then(|| Remote::named(&repo.config, name)).transpose()? {
            None => say!(name, "\n")?,
            Some(remote) if !remote.has_url => say!(name, "\t\n")?,
            Some(remote) => {
                let filter =
                    repo.config.string(remote.key("partialCloneFilter")).map(|filter| format!(" [{filter}]"));
                say!(name, "\t", remote.urls[0], " (fetch)", filter.unwrap_or_default(), "\n")?;
                remote.push_urls.iter().try_for_each(|url| say!(name, "\t", url, " (push)\n"))?;
            }
        }
    }
    Ok(0)
}

fn tracking(remote: &[u8], branch: &[u8]) -> BString {
    [REMOTES.as_bytes(), remote, b"/", branch].concat().into()
}

fn set_head(repo: &Repo, remote: &[u8], branch: &[u8]) -> Result<()> {
    let target = tracking(remote, branch);
    repo.refs.resolve(&target)?.ok_or_else(|| Error::failure(format_args!("Not a valid ref: {target}")))?;
    repo.set_ref(&tracking(remote, b"HEAD"), &Target::Symbolic(target), Some(b"remote set-head"))
}

fn find_head(repo: &Repo, remote: &Remote) -> Result<()> {
    let (refs, name) = (remote.open(&repo.config, None)?.list(&[])?.refs, &remote.name);
    let candidates = head_candidates(&repo.config, &refs);
    match Vec::from_iter(candidates.iter().filter_map(|it| it.name.strip_prefix(HEADS.as_bytes())))[..] {
        [] => Err(Error::failure("Cannot determine remote HEAD")),
        [branch] => set_head(repo, name, branch).and_then(|()| say!(name, "/HEAD set to ", branch, "\n")),
        ref several => {
            report::error("Multiple remote HEAD branches. Please choose one explicitly with:");
            several.iter().for_each(|branch| {
                report::note(format_args!("  git remote set-head {name} {}", branch.as_bstr()))
            });
            Err(Error::silent(1))
        }
    }
}

fn prune(repo: &Repo, remote: &Remote, is_dry_run: bool) -> Result<()> {
    let stale = mapping::stale(repo, &remote.fetch, &remote.open(&repo.config, None)?.list(&[])?.refs)?;
    if stale.is_empty() {
        return Ok(());
    }
    let dangling = mapping::left_dangling(repo, &stale)?;
    say!("Pruning ", remote.name, "\nURL: ", remote.urls[0], "\n")?;
    if !is_dry_run {
        repo.update_refs(stale.iter().map(|(name, _)| RefUpdate::new(name, Change::Delete)).collect())?;
    }
    let (verb, tense) = if is_dry_run { ("would prune", "will") } else { ("pruned", "has") };
    stale.iter().try_for_each(|(name, _)| {
        say!(" * [", verb, "] ", name.strip_prefix(REMOTES.as_bytes()).unwrap_or(name), "\n")
    })?;
    dangling.iter().try_for_each(|name| say!(" ", name, " ", tense, " become dangling!\n"))
}
