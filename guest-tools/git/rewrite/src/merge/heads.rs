//! The commits that are to be merged, and where they come from.

use git_history::revision::references;
use git_repo::refs::{self, HEADS, REMOTES, TAGS};
use git_repo::{BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, fatal};
use git_shared::revision;
use git_shared::state::State;

/// A commit to merge.
#[derive(Clone)]
pub struct Head {
    /// As conflict markers and the log of `HEAD` call it.
    pub name: BString,
    /// The commit, or a tag of it.
    pub object: ObjectId,
    pub commit: ObjectId,
    /// Such as `branch 'topic' of URL`, as `FETCH_HEAD` has it.
    pub origin: BString,
}

/// The heads that the user's `names` stand for. With none, those are the branch's upstream.
pub fn find(repo: &Repo, names: &[BString]) -> Result<Vec<Head>> {
    match names {
        [] => upstream(repo)?.iter().map(|name| named(repo, name)).collect(),
        [name] if name == "-" => Ok(vec![named(repo, &"@{-1}".into())?]),
        [name] if name == "FETCH_HEAD" => fetched(repo),
        _ => names.iter().map(|name| named(repo, name)).collect(),
    }
}

fn upstream(repo: &Repo) -> Result<Vec<BString>> {
    if !repo.config.flag("merge.defaultToUpstream", true)? {
        return Err(fatal!("No commit specified and merge.defaultToUpstream not set."));
    }
    let head = repo.refs.head()?;
    let branch = head.short_name().ok_or_else(|| fatal!("No current branch."))?;
    let key = |name: &str| [b"branch.", branch.as_bytes(), name.as_bytes()].concat();
    let remote =
        repo.config.string(key(".remote")).ok_or_else(|| fatal!("No remote for the current branch."))?;
    let names = repo.config.all(key(".merge")).map(|setting| match setting.text() {
        name if remote == "." => Ok(name.into()),
        name => repo
            .tracking_ref(remote, name)
            .ok_or_else(|| fatal!("No remote-tracking branch for {name} from {remote}")),
    });
    let names = names.collect::<Result<Vec<_>>>()?;
    if names.is_empty() {
        Err(fatal!("No default upstream defined for the current branch."))
    } else {
        Ok(names)
    }
}

fn fetched(repo: &Repo) -> Result<Vec<Head>> {
    let state = State::top(repo);
    let missing = || {
        fatal!(
            "could not open '{}' for reading: No such file or directory",
            state.path("FETCH_HEAD").display()
        )
    };
    let mut heads = Vec::new();
    for line in state
        .read("FETCH_HEAD")?
        .ok_or_else(missing)?
        .lines()
        .filter(|line| !line.contains_str("\tnot-for-merge\t"))
    {
        let (name, origin) = line.split_once_str("\t\t").unwrap_or((line, line));
        let object = ObjectId::from_hex(name).ok();
        let commit = object.map(|id| repo.objects.peel(id, Kind::Commit)).transpose()?.flatten();
        let (object, commit) = object
            .zip(commit)
            .ok_or_else(|| fatal!("not something we can merge in .git/FETCH_HEAD: {}", line.as_bstr()))?;
        heads.push(Head { name: name.into(), object, commit, origin: origin.into() });
    }
    Ok(heads)
}

fn named(repo: &Repo, name: &BString) -> Result<Head> {
    let Some((object, commit)) = revision::resolve(repo, name)?.zip(revision::commit(repo, name)?) else {
        return Err(unknown(repo, name)?);
    };
    let spelled = revision::branch_name(repo, name)?;
    let full = references(repo, &spelled)?.into_iter().next().map(|(full, _)| full).unwrap_or_default();
    let full = repo.refs.follow(&full)?.0;
    let kinds = [(HEADS, "branch"), (TAGS, "tag"), (REMOTES, "remote-tracking branch")];
    let describe =
        |kind: &str, name: &[u8], rest: &str| [kind.as_bytes(), b" '", name, b"'", rest.as_bytes()].concat();
    let origin = match (kinds.iter().find(|(prefix, _)| full.starts_with_str(prefix)), ancestor_of(&spelled))
    {
        (Some((_, kind)), _) => describe(kind, &spelled, " of ."),
        (None, Some((branch, is_early))) if repo.refs.resolve(&refs::qualify(HEADS, branch))?.is_some() => {
            describe("branch", branch, if is_early { " (early part) of ." } else { " of ." })
        }
        _ => describe(if object == commit { "commit" } else { "tag" }, &spelled, ""),
    };
    Ok(Head { name: name.clone(), object, commit, origin: origin.into() })
}

/// The start of `NAME^^` or `NAME~N`, and whether the rest leads away from it.
fn ancestor_of(name: &[u8]) -> Option<(&[u8], bool)> {
    let start = name.trim_end_with(|character| character == '^');
    if start != name {
        return Some((start, true));
    }
    let (start, count) =
        name.rsplit_once_str("~").filter(|(_, count)| count.iter().all(u8::is_ascii_digit))?;
    Some((start, count.is_empty() || count.iter().any(|&digit| digit != b'0')))
}

fn unknown(repo: &Repo, name: &BString) -> Result<Error> {
    let (mut text, mut similar) = (format!("merge: {name} - not something we can merge"), Vec::new());
    for (full, _) in repo.refs.list(REMOTES)? {
        if git_repo::paths::split(&full).1 == name.as_slice() {
            similar.push(repo.refs.shorten(&full)?);
        }
    }
    if !similar.is_empty() {
        text += git_shared::plural(similar.len(), "\n\nDid you mean this?", "\n\nDid you mean one of these?");
    }
    similar.iter().for_each(|name| text += &format!("\n\t{name}"));
    Ok(Error::plain(text, 1))
}
