//! `git remote show`.

use std::collections::BTreeMap;

use git_history::Ancestry;
use git_repo::refs::{HEADS, Target};
use git_repo::{BString, ByteSlice, NULL_ID, Repo, Result, config};
use git_shared::{plural, say};
use git_transport::{Command, RemoteRef};

use crate::clone::selection::head_candidates;
use crate::fetch::mapping;
use crate::push::matching::{self, Scope};
use crate::refspec::{self, Refspec};
use crate::settings::{self, Remote};

fn short(name: &[u8]) -> String {
    name.strip_prefix(HEADS.as_bytes()).unwrap_or(name).as_bstr().to_string()
}

/// Prints rows of a name and what is to be said of it, under the heading for one or for many.
fn table(headings: [&str; 2], suffix: &str, rows: Vec<(String, String)>) -> Result<()> {
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    if !rows.is_empty() {
        let count = rows.iter().filter(|(name, _)| !name.is_empty()).count();
        say!("  ", plural(count, headings[0], headings[1]), suffix, "\n")?;
    }
    rows.iter().try_for_each(|(name, text)| say!(format!("    {name:width$} {text}").trim_end(), "\n"))
}

pub fn show(repo: &Repo, remote: &Remote, asks: bool) -> Result<()> {
    let refs =
        asks.then(|| remote.open(&repo.config, None)?.list(&[])).transpose()?.map(|listing| listing.refs);
    say!("* remote ", remote.name, "\n  Fetch URL: ", remote.urls[0], "\n")?;
    remote.push_urls.iter().try_for_each(|url| say!("  Push  URL: ", url, "\n"))?;
    match refs.as_ref().map(|refs| head_candidates(&repo.config, refs)).as_deref() {
        None => say!("  HEAD branch: (not queried)\n")?,
        Some([]) => say!("  HEAD branch: (unknown)\n")?,
        Some([only]) => say!("  HEAD branch: ", short(&only.name), "\n")?,
        Some(several) => {
            say!("  HEAD branch (remote HEAD is ambiguous, may be one of the following):\n")?;
            several.iter().try_for_each(|branch| say!("    ", short(&branch.name), "\n"))?;
        }
    }
    let note = if asks { "" } else { " (status not queried)" };
    table(["Remote branch:", "Remote branches:"], note, branches(repo, remote, refs.as_deref())?)?;
    table(["Local branch configured", "Local branches configured"], " for 'git pull':", pulls(repo, remote))?;
    if repo.config.flag(remote.key("mirror"), false)? {
        return say!("  Local refs will be mirrored by 'git push'\n");
    }
    let suffix = format!(" for 'git push'{note}:");
    table(["Local ref configured", "Local refs configured"], &suffix, pushes(repo, remote, refs.as_deref())?)
}

fn branches(repo: &Repo, remote: &Remote, refs: Option<&[RemoteRef]>) -> Result<Vec<(String, String)>> {
    let mut rows = BTreeMap::new();
    let Some(refs) = refs else {
        for (name, _) in repo.refs.list("refs/")? {
            let source = remote
                .fetch
                .iter()
                .filter(|spec| spec.destination.is_some())
                .find_map(|spec| spec.unmap(&name));
            if let (Some(source), Some(Target::Direct(_))) = (source, repo.refs.read(&name)?) {
                rows.insert(short(&source), String::new());
            }
        }
        return Ok(rows.into_iter().collect());
    };
    for spec in &remote.fetch {
        for found in mapping::select(refs, spec, mapping::Use::NotForMerge).unwrap_or_default() {
            let state = match found.local.map(|local| repo.refs.resolve(&local)).transpose()?.flatten() {
                _ if refspec::excludes(&remote.fetch, &found.remote.name) => "skipped".into(),
                Some(_) => "tracked".into(),
                None => format!("new (next fetch will store in remotes/{})", remote.name),
            };
            rows.insert(short(&found.remote.name), state);
        }
    }
    let stale = mapping::stale(repo, &remote.fetch, refs)?;
    rows.extend(
        stale.iter().map(|(name, _)| (short(name), "stale (use 'git remote prune' to remove)".into())),
    );
    Ok(rows.into_iter().collect())
}

fn pulls(repo: &Repo, remote: &Remote) -> Vec<(String, String)> {
    let followers = repo.config.settings.iter().filter(|setting| setting.text() == remote.name);
    let mut followers: Vec<_> =
        followers.filter_map(|it| it.key.strip_prefix(b"branch.")?.strip_suffix(b".remote")).collect();
    followers.sort();
    followers.dedup();
    let setting = |branch, name| repo.config.all(settings::key("branch", branch, name));
    let way = |branch| {
        setting(branch, "rebase")
            .next_back()
            .map(|it| it.text())
            .filter(|it| config::parse_bool(it) != Some(false))
    };
    // The words line up with those for a rebase, if there is one.
    let indent = if followers.iter().any(|branch| way(branch).is_some()) { " " } else { "" };
    let mut rows = Vec::new();
    for branch in followers {
        for (number, merged) in setting(branch, "merge").map(|merged| short(merged.text())).enumerate() {
            rows.push(match (number, way(branch).map(|way| way.as_bytes())) {
                (1.., _) => (String::new(), format!("{indent}   and with remote {merged}")),
                (_, None) => (short(branch), format!("{indent}merges with remote {merged}")),
                (_, Some(b"interactive")) => {
                    (short(branch), format!("rebases interactively onto remote {merged}"))
                }
                (_, Some(b"merges")) => {
                    (short(branch), format!("rebases interactively (with merges) onto remote {merged}"))
                }
                _ => (short(branch), format!("rebases onto remote {merged}")),
            });
        }
    }
    rows
}

fn pushes(repo: &Repo, remote: &Remote, refs: Option<&[RemoteRef]>) -> Result<Vec<(String, String)>> {
    let specs = if remote.push.is_empty() { vec![Refspec::default()] } else { remote.push.clone() };
    let mut rows = Vec::new();
    for spec in specs.iter().filter(|_| refs.is_none()) {
        let unnamed = BString::from(if spec.is_matching() { "(matching)" } else { "(delete)" });
        let source = if spec.source.is_empty() { &unnamed } else { &spec.source };
        rows.push((
            source.to_string(),
            spec.destination.as_ref().unwrap_or(source).to_string(),
            spec.is_forced,
            "",
        ));
    }
    for found in
        refs.and_then(|refs| matching::plan(repo, refs, &specs, Scope::default()).ok()).unwrap_or_default()
    {
        let Command { name, old, new } = found.command;
        let state = match (old == new, old == NULL_ID, new == NULL_ID) {
            (_, _, true) => "(delete)",
            (true, ..) => "(up to date)",
            (_, true, _) => "(create)",
            _ if Ancestry::new(repo).is_ancestor(old, new).unwrap_or(false) => "(fast-forwardable)",
            _ => "(local out of date)",
        };
        rows.push((
            found.source.map_or("(none)".into(), |source| short(&source)),
            short(&name),
            found.is_forced,
            state,
        ));
    }
    rows.sort();
    let width = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0);
    let verb = |is_forced| if is_forced { "forces" } else { "pushes" };
    Ok(rows
        .into_iter()
        .map(|(from, to, is_forced, state)| (from, format!("{} to {to:width$} {state}", verb(is_forced))))
        .collect())
}
