//! `git remote`. It keeps the settings of remotes, and never contacts one.

use git_repo::config::Editor;
use git_repo::refs::{self, Expect, REMOTES};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, fatal};

use crate::shared::{misuse, say};

pub const USAGE: &str = "\
List, add and remove remotes

usage: git remote [-v]
   or: git remote (add | set-url) <name> <url>
   or: git remote get-url [--push] [--all] <name>
   or: git remote remove <name>
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut verbose, mut push, mut all] = [false; 3];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-v" | "--verbose" => verbose = true,
            "--push" => push = true,
            "--all" => all = true,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    let operands: Vec<&[u8]> = args.operands().iter().map(|word| word.as_slice()).collect();
    match operands[..] {
        [] | [b"show"] => list(repo, verbose)?,
        [b"add", name, url] => add(repo, name, url)?,
        [b"get-url", name] => {
            let urls = urls(repo, known(repo, name, " ")?, push);
            urls.iter().take(if all { usize::MAX } else { 1 }).try_for_each(|url| say!(url, "\n"))?;
        }
        [b"set-url", name, url] => {
            let key = key(known(repo, name, " ")?, if push { "pushurl" } else { "url" });
            edit(repo, |config| config.set(key, url))?;
        }
        [b"remove" | b"rm", name] => remove(repo, known(repo, name, ": ")?)?,
        [b"add" | b"get-url" | b"set-url" | b"remove" | b"rm", ..] => return Err(misuse(USAGE)),
        [other, ..] => return Err(Error::unsupported(format_args!("git remote {}", other.as_bstr()))),
    }
    Ok(0)
}

fn key(remote: &[u8], name: &str) -> Vec<u8> {
    [b"remote.", remote, b".", name.as_bytes()].concat()
}

fn edit(repo: &Repo, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<()> {
    let mut config = repo.edit_config()?;
    change(&mut config)?;
    config.save()
}

fn known<'a>(repo: &Repo, name: &'a [u8], separator: &str) -> Result<&'a [u8]> {
    let unknown =
        || Error::failure(format_args!("No such remote{separator}'{}'", name.as_bstr())).with_status(2);
    repo.remotes().iter().any(|remote| remote == name).then_some(name).ok_or_else(unknown)
}

/// The addresses of `remote`, after the rewriting that `url.*.insteadOf` asks for.
fn urls(repo: &Repo, remote: &[u8], push: bool) -> Vec<BString> {
    let name = if push && repo.config.string(key(remote, "pushurl")).is_some() { "pushurl" } else { "url" };
    let rewrite = |url: &[u8]| {
        let rewritten = repo.config.settings.iter().filter_map(|setting| {
            let base = setting.key.strip_prefix(b"url.")?.strip_suffix(b".insteadof")?;
            Some((base, url.strip_prefix(setting.text().as_bytes())?))
        });
        rewritten
            .min_by_key(|(_, rest)| rest.len())
            .map_or(url.into(), |(base, rest)| [base, rest].concat().into())
    };
    repo.config.all(key(remote, name)).map(|setting| rewrite(setting.text())).collect()
}

fn list(repo: &Repo, verbose: bool) -> Result<()> {
    let mut remotes = repo.remotes();
    remotes.sort();
    for remote in &remotes {
        if verbose {
            let filter =
                repo.config.string(key(remote, "partialclonefilter")).map(|filter| format!(" [{filter}]"));
            let filter = filter.unwrap_or_default();
            urls(repo, remote, false)
                .iter()
                .take(1)
                .try_for_each(|url| say!(remote, "\t", url, " (fetch)", filter, "\n"))?;
            urls(repo, remote, true).iter().try_for_each(|url| say!(remote, "\t", url, " (push)\n"))?;
        } else {
            say!(remote, "\n")?;
        }
    }
    Ok(())
}

fn add(repo: &Repo, name: &[u8], url: &[u8]) -> Result<()> {
    let tracking = refs::qualify(REMOTES, name);
    if known(repo, name, "").is_ok() {
        return Err(Error::failure(format_args!("remote {} already exists.", name.as_bstr())).with_status(3));
    }
    if !refs::is_valid_name(&tracking) {
        return Err(fatal!("'{}' is not a valid remote name", name.as_bstr()));
    }
    edit(repo, |config| {
        config.set(key(name, "url"), url)?;
        config.set(key(name, "fetch"), [b"+refs/heads/*:", tracking.as_slice(), b"/*"].concat())
    })
}

fn remove(repo: &Repo, remote: &[u8]) -> Result<()> {
    for (name, _) in repo.refs.list(REMOTES)? {
        if repo.tracked_by(&name).is_some_and(|(owner, _)| owner == remote) {
            repo.delete_ref(&name, Expect::Any)?;
        }
    }
    edit(repo, |config| {
        for setting in repo.config.settings.iter().filter(|setting| setting.text() == remote) {
            if let Some(branch) =
                setting.key.strip_prefix(b"branch.").and_then(|key| key.strip_suffix(b".remote"))
            {
                crate::shared::branches::forget_upstream(config, branch)?;
            }
        }
        config.rename_section(&[b"remote.", remote].concat(), None).map(drop)
    })
}
