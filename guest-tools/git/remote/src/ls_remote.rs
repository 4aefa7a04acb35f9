//! `git ls-remote`.

use git_history::range::glob_matches;
use git_repo::refs::{HEADS, TAGS};
use git_repo::{Args, BString, Config, Repo, Result, fatal, report};
use git_shared::listing::{self, Listing};
use git_shared::say;
use git_transport::{RemoteRef, address};

use crate::refspec::Direction;
use crate::settings::{self, Remote};

/// Its help.
pub const USAGE: &str = "\
List the references of another repository

usage: git ls-remote [-b | --branches] [-t | --tags] [--refs] [--symref] [--sort=<key>] [-q] [--exit-code]
                     [--get-url] [--upload-pack=<program>] [<repository> [<pattern>...]]

Also: --quiet
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let [mut is_quiet, mut only_refs, mut shows_targets, mut needs_match, mut shows_url] = [false; 5];
    let (mut prefixes, mut keys, mut program) = (Vec::<BString>::new(), Vec::new(), None);
    while let Some(flag) = args.next_leading_flag()? {
        match flag.as_str() {
            "-b" | "--branches" | "-h" | "--heads" => prefixes.push(HEADS.into()),
            "-t" | "--tags" => prefixes.push(TAGS.into()),
            "-q" | "--quiet" => is_quiet = true,
            "--refs" => only_refs = true,
            "--symref" => shows_targets = true,
            "--exit-code" => needs_match = true,
            "--get-url" => shows_url = true,
            "--sort" => keys.push(args.value()?),
            "--upload-pack" | "--exec" => program = Some(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let (repo, outside) = (Repo::find()?, Config::load(None)?);
    let config = repo.as_ref().map_or(&outside, |repo| &repo.config);
    let usual = repo.as_ref().map(|repo| settings::default_remote(repo, Direction::Fetch)).transpose()?;
    let (named, patterns) = args.operands().split_first().unzip();
    let remote = named.or(usual.as_ref()).map(|name| Remote::named(config, name)).transpose()?;
    let remote = remote.filter(|remote| remote.has_url || named.is_some());
    let remote = remote.ok_or_else(|| fatal!("No remote configured to list refs from."))?;
    if shows_url {
        return say!(remote.urls[0], "\n").map(|()| 0);
    }
    let mut refs = remote.open(config, program.as_ref())?.list(&prefixes)?.refs;
    if named.is_none() && !is_quiet {
        report::note(format_args!("From {}", address::without_login(&remote.urls[0])));
    }
    let peeled = |it: &RemoteRef| {
        Some(RemoteRef::new(&[&it.name[..], b"^{}"].concat(), it.peeled.filter(|_| !only_refs)?))
    };
    refs = refs.iter().flat_map(|it| [Some(it.clone()), peeled(it)]).flatten().collect();
    refs.retain(|RemoteRef { name, .. }| {
        let is_matched =
            |pattern: &BString| glob_matches(&[b"*/", &pattern[..]].concat(), &[b"/", &name[..]].concat());
        (prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix)))
            && (!only_refs || name != "HEAD")
            && patterns.is_none_or(|patterns| patterns.is_empty() || patterns.iter().any(is_matched))
    });
    keys.iter().try_for_each(|key| sort(repo.as_ref(), config, &mut refs, key))?;
    for RemoteRef { name, id, target, .. } in &refs {
        if let Some(target) = target.as_ref().filter(|_| shows_targets) {
            say!("ref: ", target, "\t", name, "\n")?;
        }
        say!(id, "\t", name, "\n")?;
    }
    Ok(if needs_match && refs.is_empty() { 2 } else { 0 })
}

/// Sorting by name needs no repository, which is how scripts find the latest tag.
fn sort(repo: Option<&Repo>, config: &Config, refs: &mut [RemoteRef], key: &BString) -> Result<()> {
    match (key.strip_prefix(b"-").unwrap_or(key), repo) {
        (b"refname", _) => refs.sort_by(|a, b| a.name.cmp(&b.name)),
        (b"version:refname" | b"v:refname", _) => {
            refs.sort_by_cached_key(|it| listing::version_key(config, &it.name))
        }
        (_, None) => {
            return Err(fatal!("not a git repository, but the field '{key}' requires access to object data"));
        }
        (_, Some(repo)) => {
            let (mut order, mut args) = (Listing::default(), Args::new("ls-remote", vec![key.clone()]));
            order.take("--sort", &mut args)?;
            let sorted = order.select(repo, refs.iter().map(|it| (it.name.clone(), it.id)).collect(), "")?;
            refs.sort_by_cached_key(|it| sorted.iter().position(|other| other.name == it.name));
            return Ok(());
        }
    }
    if key.starts_with(b"-") {
        refs.reverse();
    }
    Ok(())
}
