//! Adding, renaming, changing and removing remotes.

use git_repo::config::{Editor, Key, Scope, Setting};
use git_repo::refs::{self, Change, HEADS, REMOTES, RefUpdate, Target};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, fatal, report};
use git_shared::{branches, child, misuse, negatable, plural, say};

use super::{USAGE, known};
use crate::settings::{self, Remote, key};

fn edit(repo: &Repo, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<()> {
    let mut config = repo.edit_config()?;
    change(&mut config)?;
    config.save()
}

fn append(config: &mut Editor, key: &[u8], value: &[u8]) -> Result<()> {
    config.replace(&Key::parse(key)?, value, &|_| false)
}

/// The refspec for a remote's `branch`, which may be a pattern.
fn spec_for(remote: &[u8], branch: &[u8], is_mirror: bool) -> Vec<u8> {
    match is_mirror {
        true => [b"+refs/", branch, b":refs/", branch].concat(),
        false => [b"+", HEADS.as_bytes(), branch, b":", REMOTES.as_bytes(), remote, b"/", branch].concat(),
    }
}

/// The settings in the repository's own file.
fn own_settings(repo: &Repo) -> impl Iterator<Item = &Setting> {
    repo.config.settings.iter().filter(|setting| setting.scope == Scope::Local)
}

fn check_is_free(repo: &Repo, name: &BString) -> Result<()> {
    if known(repo, name, "").is_ok() {
        return Err(Error::failure(format_args!("remote {name} already exists.")).with_status(3));
    }
    if settings::is_valid_name(name) { Ok(()) } else { Err(fatal!("'{name}' is not a valid remote name")) }
}

pub fn add(repo: &Repo, mut args: Args) -> Result<u8> {
    let (mut fetches, mut tags, mut tracked, mut head) = (false, None, Vec::new(), None);
    let (mut mirrors_fetch, mut mirrors_push) = (false, false);
    while let Some(flag) = args.next_flag()? {
        let (name, is_on) = negatable(&flag);
        match name.as_str() {
            "-f" | "--fetch" => fetches = is_on,
            "--tags" => tags = Some(flag),
            "-t" | "--track" => tracked.push(args.value()?),
            "-m" | "--master" => head = Some(args.value()?),
            "--mirror" => {
                (mirrors_fetch, mirrors_push) = match args.optional_value() {
                    None if !is_on => (false, false),
                    None => {
                        report::warning(
                            "--mirror is dangerous and deprecated; please\n\t use --mirror=fetch or --mirror=push instead",
                        );
                        (true, true)
                    }
                    Some(way) if way == "fetch" || way == "push" => (way == "fetch", way == "push"),
                    Some(way) => return Err(Error::usage(format_args!("unknown --mirror argument: {way}"))),
                }
            }
            _ => return Err(args.unsupported()),
        }
    }
    let [name, url] = args.operands() else { return Err(misuse(USAGE)) };
    if head.is_some() && (mirrors_fetch || mirrors_push) {
        return Err(fatal!("specifying a master branch makes no sense with --mirror"));
    } else if !tracked.is_empty() && mirrors_push && !mirrors_fetch {
        return Err(fatal!("specifying branches to track makes sense only with fetch mirrors"));
    }
    check_is_free(repo, name)?;
    tracked.extend((tracked.is_empty() && (mirrors_fetch || !mirrors_push)).then(|| "*".into()));
    edit(repo, |config| {
        let mut add = |what, value: &[u8]| append(config, &key("remote", name, what), value);
        add("url", url)?;
        tracked.iter().try_for_each(|branch| add("fetch", &spec_for(name, branch, mirrors_fetch)))?;
        mirrors_push.then(|| add("mirror", b"true")).transpose()?;
        tags.iter().try_for_each(|flag| add("tagOpt", flag.as_bytes()))
    })?;
    if fetches {
        say!("Updating ", name, "\n")?;
        if child::status(&mut child::git([b"fetch", &name[..]]))? != 0 {
            return Err(Error::failure(format_args!("Could not fetch {name}")));
        }
    }
    let tracking = |branch: &[u8]| BString::from([REMOTES.as_bytes(), name, b"/", branch].concat());
    head.map(|branch| {
        repo.set_ref(&tracking(b"HEAD"), &Target::Symbolic(tracking(&branch)), Some(b"remote add"))
    })
    .transpose()?;
    Ok(0)
}

pub fn rename(repo: &Repo, old: &BString, new: &BString) -> Result<()> {
    known(repo, old, ": ")?;
    check_is_free(repo, new)?;
    let [from, to] = [old, new].map(|name| BString::from([REMOTES.as_bytes(), name, b"/"].concat()));
    let mut moves_refs = false;
    edit(repo, |config| {
        config.rename_section(&[b"remote.", &old[..]].concat(), Some(&[b"remote.", &new[..]].concat()))?;
        for setting in own_settings(repo) {
            let (text, names_remote) = (setting.text().as_bytes(), is_naming(setting, old));
            if names_remote {
                let key =
                    setting.key.replace(".pushremote", ".pushRemote").replace(".pushdefault", ".pushDefault");
                config.replace(&Key::parse(&key)?, new, &|value| value == text)?;
            } else if setting.key == key("remote", old, "fetch") {
                let changed = text.replacen([b":", &from[..]].concat(), [b":", &to[..]].concat(), 1);
                if changed == text {
                    report::warning(format_args!(
                        "Not updating non-default fetch refspec\n\t{}\n\tPlease update the configuration manually if necessary.",
                        text.as_bstr()
                    ));
                }
                moves_refs |= changed != text;
                config
                    .replace(&Key::parse(&key("remote", new, "fetch"))?, &changed, &|value| value == text)?;
            }
        }
        Ok(())
    })?;
    let renamed = |name: &BString| {
        name.strip_prefix(&from[..]).map_or(name.clone(), |rest| [&to, rest].concat().into())
    };
    let mut held = Vec::new();
    for name in tracking_names(repo, old)?.into_iter().filter(|name| moves_refs && name.starts_with(&from)) {
        held.extend(repo.refs.read(&name)?.map(|target| (name, target)));
    }
    held.sort_by_key(|(_, target)| matches!(target, Target::Symbolic(_)));
    for (name, target) in held {
        let reason = format!("remote: renamed {name} to {}", renamed(&name));
        match target {
            Target::Direct(id) => {
                repo.refs.hand_over(&name, &renamed(&name), false)?;
                repo.log_ref(&renamed(&name), Some(id), id, reason.as_bytes())?;
            }
            Target::Symbolic(other) => {
                repo.set_ref(&renamed(&name), &Target::Symbolic(renamed(&other)), Some(reason.as_bytes()))?;
                repo.delete_ref(&name, refs::Expect::Any)?;
            }
        }
    }
    Ok(())
}

/// Every reference, and the `HEAD` of `remote` even if it dangles.
fn tracking_names(repo: &Repo, remote: &[u8]) -> Result<Vec<BString>> {
    let mut names: Vec<_> = repo.refs.list("refs/")?.into_iter().map(|(name, _)| name).collect();
    let head = BString::from([REMOTES.as_bytes(), remote, b"/HEAD"].concat());
    if !names.contains(&head) && repo.refs.read(&head)?.is_some() {
        names.push(head);
    }
    Ok(names)
}

/// Whether `setting` chooses `remote` to fetch from or push to.
fn is_naming(setting: &Setting, remote: &[u8]) -> bool {
    let is_branchs = setting.key.starts_with(b"branch.")
        && (setting.key.ends_with(b".remote") || setting.key.ends_with(b".pushremote"));
    setting.text() == remote && (is_branchs || setting.key == "remote.pushdefault")
}

pub fn remove(repo: &Repo, name: &BString) -> Result<()> {
    let (remote, mut others) = (known(repo, name, ": ")?, Vec::new());
    for other in repo.remotes().iter().filter(|other| *other != name) {
        others.push(Remote::named(&repo.config, other)?);
    }
    let stores = |remote: &Remote, name: &[u8]| {
        remote.fetch.iter().any(|it| it.destination.is_some() && it.unmap(name).is_some())
    };
    let mut names = tracking_names(repo, name)?;
    names.retain(|name| stores(&remote, name) && !others.iter().any(|other| stores(other, name)));
    let tracking = names.iter().filter(|name| name.starts_with_str(REMOTES));
    repo.update_refs(tracking.map(|name| RefUpdate::new(name, Change::Delete)).collect())?;
    let spared: Vec<_> = names.iter().filter_map(|name| name.strip_prefix(HEADS.as_bytes())).collect();
    if !spared.is_empty() {
        report::note(plural(
            spared.len(),
            "Note: A branch outside the refs/remotes/ hierarchy was not removed;\nto delete it, use:",
            "Note: Some branches outside the refs/remotes/ hierarchy were not removed;\nto delete them, use:",
        ));
        spared.iter().for_each(|branch| report::note(format_args!("  git branch -d {}", branch.as_bstr())));
    }
    edit(repo, |config| {
        for setting in own_settings(repo).filter(|setting| is_naming(setting, name)) {
            match setting.key.strip_prefix(b"branch.").and_then(|key| key.strip_suffix(b".remote")) {
                Some(branch) => branches::forget_upstream(config, branch)?,
                None => config.unset(&Key::parse(&setting.key)?, &|_| true)?,
            }
        }
        config.rename_section(&[b"remote.", &name[..]].concat(), None).map(drop)
    })
}

pub fn set_branches(repo: &Repo, name: &BString, branches: &[BString], adds: bool) -> Result<()> {
    let remote = known(repo, name, " ")?;
    let is_mirror = repo.config.flag(remote.key("mirror"), false)?;
    edit(repo, |config| {
        config.unset(&Key::parse(&remote.key("fetch"))?, &|_| !adds)?;
        branches
            .iter()
            .try_for_each(|branch| append(config, &remote.key("fetch"), &spec_for(name, branch, is_mirror)))
    })
}

pub fn set_url(
    repo: &Repo,
    flags: &[String],
    name: &BString,
    url: &BString,
    old: Option<&BString>,
) -> Result<()> {
    let has = |flag| flags.iter().any(|given| given == flag);
    if has("--add") && has("--delete") {
        return Err(fatal!("--add --delete doesn't make sense"));
    }
    let setting = known(repo, name, " ")?.key(if has("--push") { "pushurl" } else { "url" });
    let (key, urls) = (Key::parse(&setting)?, Vec::from_iter(repo.config.all(&setting).map(Setting::text)));
    let Some(pattern) = old.or(has("--delete").then_some(url)) else {
        if urls.len() > 1 && !has("--add") {
            report::warning(format_args!("{} has multiple values", setting.as_bstr()));
            return Err(fatal!("could not set '{}' to '{url}'", setting.as_bstr()));
        }
        return edit(repo, |config| config.replace(&key, url, &|_| !has("--add")));
    };
    let regex = posix_regex::Regex::new(pattern, posix_regex::Options::default());
    let regex = regex.map_err(|_| fatal!("Invalid old URL pattern: {pattern}"))?;
    let is_chosen = |url: &[u8]| regex.is_match(url);
    if !has("--delete") && !urls.iter().any(|url| is_chosen(url)) {
        Err(fatal!("No such URL found: {pattern}"))
    } else if !has("--delete") {
        edit(repo, |config| config.replace(&key, url, &is_chosen))
    } else if !has("--push") && urls.iter().all(|url| is_chosen(url)) {
        Err(fatal!("Will not delete all non-push URLs"))
    } else {
        edit(repo, |config| config.unset(&key, &is_chosen))
    }
}
