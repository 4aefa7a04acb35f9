//! Turns names such as `main~2`, `@{u}` and `HEAD:src` into objects.

use std::collections::HashSet;

use git_diff::text::regex_options;
use git_repo::refs::{HEADS, qualify};
use git_repo::{BString, ByteSlice, Error, Kind, NULL_ID, ObjectId, Repo, Result, fatal, paths, report};
use posix_regex::{Regex, Syntax};

use crate::date::{self, DateFormat, Style};
use crate::{Ancestry, Queue, message};

/// The object that `name` means, if any.
pub fn resolve(repo: &Repo, name: &[u8]) -> Result<Option<ObjectId>> {
    if let Some(pattern) = name.strip_prefix(b":/").filter(|pattern| !pattern.is_empty()) {
        let refs = repo.refs.list("refs/")?.into_iter().map(|(_, id)| id).rev();
        return search(repo, repo.refs.head()?.id.into_iter().chain(refs).collect(), pattern);
    }
    let Some((revision, path)) = split_path(name) else { return resolve_steps(repo, name, None) };
    if revision.is_empty() {
        let (stage, path) = split_stage(path);
        let (index, path) = (repo.index()?, from_top(repo, path)?);
        return Ok(index.stages(&path).iter().find(|entry| entry.stage == stage).map(|entry| entry.id));
    }
    let Some(tree) = resolve_as(repo, revision, Kind::Tree)? else { return Ok(None) };
    Ok(repo.objects.tree_entry(tree, &from_top(repo, path)?)?.map(|entry| entry.id))
}

/// The object of `kind` that `name` leads to, through tags and from a commit to its tree.
pub fn resolve_as(repo: &Repo, name: &[u8], kind: Kind) -> Result<Option<ObjectId>> {
    resolve_preferring(repo, name, kind)?.map_or(Ok(None), |id| peel(repo, id, kind))
}

/// Like [`resolve`], but a short id that several objects have means the one that leads to `kind`.
pub fn resolve_preferring(repo: &Repo, name: &[u8], kind: Kind) -> Result<Option<ObjectId>> {
    if split_path(name).is_some() { resolve(repo, name) } else { resolve_steps(repo, name, Some(kind)) }
}

fn peel(repo: &Repo, id: ObjectId, kind: Kind) -> Result<Option<ObjectId>> {
    if repo.objects.find(id)?.is_some() { repo.objects.peel(id, kind) } else { Ok(None) }
}

/// Splits `REVISION:PATH` at the first colon outside braces.
pub fn split_path(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = outside_braces(name, b":")?;
    Some((&name[..colon], &name[colon + 1..]))
}

fn outside_braces(name: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    name.iter().position(|byte| {
        depth = (depth + usize::from(*byte == b'{')).saturating_sub(usize::from(*byte == b'}'));
        depth == 0 && wanted.contains(byte)
    })
}

fn split_stage(path: &[u8]) -> (u8, &[u8]) {
    match path {
        [stage @ b'0'..=b'3', b':', path @ ..] => (stage - b'0', path),
        _ => (0, path),
    }
}

/// The path in `REVISION:PATH` starts at the top, unless it starts with dots.
pub fn from_top(repo: &Repo, path: &[u8]) -> Result<BString> {
    if !path.starts_with(b"./") && !path.starts_with(b"../") {
        return Ok(path.into());
    }
    let work_tree = repo
        .work_tree
        .as_ref()
        .ok_or_else(|| fatal!("relative path syntax can't be used outside working tree"))?;
    repo.tracked_path(path)
        .ok_or_else(|| fatal!("'{}' is outside repository at '{}'", path.as_bstr(), work_tree.display()))
}

/// A name followed by any of `~N`, `^N` and `^{...}`.
fn resolve_steps(repo: &Repo, name: &[u8], wanted: Option<Kind>) -> Result<Option<ObjectId>> {
    let (start, mut steps) = name.split_at(outside_braces(name, b"~^").unwrap_or(name.len()));
    let wanted = match steps {
        [] => wanted,
        _ if steps.starts_with(b"^{tree}") => Some(Kind::Tree),
        [b'^', b'{', rest @ ..] if !rest.starts_with(b"commit}") && !rest.starts_with(b"/") => None,
        _ => Some(Kind::Commit),
    };
    let mut found = resolve_start(repo, start, wanted)?;
    while let (Some(id), Some((&sign, rest))) = (found, steps.split_first()) {
        let argument;
        (argument, steps) = rest.split_at(outside_braces(rest, b"~^").unwrap_or(rest.len()));
        let convert = |kind| convert(repo, id, kind, &name[..name.len() - steps.len()]);
        found = match (sign, argument) {
            (b'^', b"{}") => {
                repo.objects.find(id)?.map(|_| repo.objects.peel_tags(id)).transpose()?.map(|found| found.0)
            }
            (b'^', b"{object}") => repo.objects.find(id)?.map(|_| id),
            (b'^', [b'{', b'/', pattern @ .., b'}']) => {
                search(repo, convert(Kind::Commit)?.into_iter().collect(), pattern)?
            }
            (b'^', [b'{', kind @ .., b'}']) => Kind::from_bytes(kind).map_or(Ok(None), convert)?,
            _ => match (
                peel(repo, id, Kind::Commit)?,
                if argument.is_empty() { Some(1) } else { number(argument) },
            ) {
                (Some(commit), Some(count)) if sign == b'~' || count == 0 => ancestor(repo, commit, count)?,
                (Some(commit), Some(count)) => repo.objects.commit(commit)?.parents.get(count - 1).copied(),
                _ => None,
            },
        };
    }
    Ok(found)
}

fn number(digits: &[u8]) -> Option<usize> {
    digits.to_str().ok().filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn convert(repo: &Repo, id: ObjectId, kind: Kind, name: &[u8]) -> Result<Option<ObjectId>> {
    let peeled = peel(repo, id, kind)?;
    if peeled.is_none() && repo.objects.find(id)?.is_some() {
        let actual = if repo.objects.peel(id, Kind::Tree)?.is_some() { Kind::Tree } else { Kind::Blob };
        report::error(format_args!(
            "{}: expected {kind} type, but the object dereferences to {actual} type",
            name.as_bstr()
        ));
    }
    Ok(peeled)
}

fn ancestor(repo: &Repo, mut commit: ObjectId, generations: usize) -> Result<Option<ObjectId>> {
    for _ in 0..generations {
        let Some(&parent) = repo.objects.node(commit)?.parents.first() else { return Ok(None) };
        commit = parent;
    }
    Ok(Some(commit))
}

/// The newest commit whose message matches `pattern`, or doesn't if that starts with `!-`.
fn search(repo: &Repo, tips: Vec<ObjectId>, pattern: &[u8]) -> Result<Option<ObjectId>> {
    let negated = pattern.strip_prefix(b"!-");
    let pattern = match pattern {
        [b'!', b'-', rest @ ..] => rest,
        [b'!', b'!', ..] => &pattern[1..],
        // Any other character after the mark is reserved.
        [b'!', ..] => return Ok(None),
        _ => pattern,
    };
    let options = posix_regex::Options { multi_line: None, ..regex_options(Syntax::Extended) };
    let Ok(regex) = Regex::new(pattern, options) else { return Ok(None) };
    let (ancestry, mut queue, mut seen, mut next) =
        (Ancestry::new(repo), Queue::default(), HashSet::new(), tips);
    loop {
        for id in next {
            if let Some(id) = peel(repo, id, Kind::Commit)?.filter(|&id| seen.insert(id)) {
                queue.push(id, ancestry.node(id)?.time);
            }
        }
        let Some(commit) = queue.pop().map(|id| repo.objects.commit(id)).transpose()? else {
            return Ok(None);
        };
        if regex.is_match(&commit.message) == negated.is_none() {
            return Ok(Some(commit.id));
        }
        next = commit.parents;
    }
}

/// Splits `NAME@{SELECTOR}` at its last selector.
fn split_selector(name: &[u8]) -> Option<(&[u8], &[u8])> {
    name.strip_suffix(b"}")?.rsplit_once_str("@{")
}

/// `name` with `@`, `@{-N}`, `@{upstream}` and `@{push}` spelled out. `@{-N}` may give a commit's id.
pub fn expand_shorthand(repo: &Repo, name: &[u8]) -> Result<Option<BString>> {
    let (base, selector) = split_selector(name).unwrap_or((name, b""));
    match (base, selector.to_ascii_lowercase().as_slice()) {
        (b"@", b"") => Ok(Some("HEAD".into())),
        (b"", [b'-', count @ ..]) => {
            let log = repo.refs.log(b"HEAD")?;
            let mut previous = log.iter().rev().filter_map(|entry| Some(entry.checkout()?.0.into()));
            Ok(number(count).and_then(|count| previous.nth(count.checked_sub(1)?)))
        }
        (_, [b'-', ..]) => Ok(None),
        (_, mark @ (b"u" | b"upstream" | b"push")) => {
            let base =
                if base.starts_with(b"@{-") { expand_shorthand(repo, base)? } else { Some(base.into()) };
            base.map(|base| remote_branch(repo, &base, mark == b"push")).transpose()
        }
        _ => Ok(Some(name.into())),
    }
}

fn remote_branch(repo: &Repo, name: &[u8], is_for_push: bool) -> Result<BString> {
    let branch: BString = match name {
        b"" | b"@" | b"HEAD" => {
            repo.refs.head()?.short_name().ok_or_else(|| fatal!("HEAD does not point to a branch"))?.into()
        }
        _ => name.into(),
    };
    let (full, setting) =
        (qualify(HEADS, &branch), |key| repo.config.string(format!("branch.{branch}.{key}")));
    if is_for_push {
        return push_branch(repo, &branch);
    }
    match (repo.upstream(&branch), setting("merge")) {
        (Some(upstream), _) => Ok(upstream),
        (None, Some(merge)) => {
            Err(fatal!("upstream branch '{merge}' not stored as a remote-tracking branch"))
        }
        _ if repo.refs.resolve(&full)?.is_none() => Err(fatal!("no such branch: '{branch}'")),
        _ => Err(fatal!("no upstream configured for branch '{branch}'")),
    }
}

/// The remote that the branch `short` is pushed to, if a setting names one.
pub fn push_remote<'a>(repo: &'a Repo, short: &[u8]) -> Option<&'a git_repo::BStr> {
    let setting = |key: &[u8]| repo.config.string([b"branch.", short, key].concat());
    setting(b".pushRemote").or(repo.config.string("remote.pushDefault")).or(setting(b".remote"))
}

/// The reference that tracks where a plain `git push` would send the branch `short`.
pub fn push_branch(repo: &Repo, short: &[u8]) -> Result<BString> {
    let (full, remote) = (qualify(HEADS, short), push_remote(repo, short).unwrap_or("origin".into()));
    let tracking = |name: &BString| {
        let missing =
            || fatal!("push destination '{name}' on remote '{remote}' has no local tracking branch");
        repo.tracking_ref(remote, name).ok_or_else(missing)
    };
    if repo.config.string(format!("remote.{remote}.push")).is_some() {
        let missing = || fatal!("push refspecs for '{remote}' do not include '{}'", short.as_bstr());
        return tracking(&repo.pushed_to(remote, &full).ok_or_else(missing)?);
    }
    match repo.config.string("push.default").map(|mode| mode.as_bytes()) {
        _ if repo.config.flag(format!("remote.{remote}.mirror"), false)? => tracking(&full),
        Some(b"nothing") => Err(fatal!("push has no destination (push.default is 'nothing')")),
        Some(b"current" | b"matching") => tracking(&full),
        Some(b"upstream" | b"tracking") => remote_branch(repo, short, false),
        _ => match remote_branch(repo, short, false)? {
            upstream if upstream == tracking(&full)? => Ok(upstream),
            _ => Err(fatal!("cannot resolve 'simple' push to a single destination")),
        },
    }
}

/// The references that `name` may mean, best first, by their full names.
pub fn references(repo: &Repo, name: &[u8]) -> Result<Vec<(BString, ObjectId)>> {
    expand_shorthand(repo, name)?.map_or(Ok(Vec::new()), |name| repo.refs.expand(&name))
}

fn resolve_start(repo: &Repo, name: &[u8], wanted: Option<Kind>) -> Result<Option<ObjectId>> {
    let Some(name) = expand_shorthand(repo, name)? else { return Ok(None) };

    if let Ok(id) = ObjectId::from_hex(&name) {
        return Ok(Some(id));
    }
    if let Some((base, selector)) = split_selector(&name) {
        return earlier_value(repo, base, selector);
    }
    let found = repo.refs.expand(&name)?;
    let is_ambiguous = found.len() > 1 || found.len() == 1 && repo.objects.with_prefix(&name)?.len() == 1;
    if is_ambiguous && repo.config.flag("core.warnAmbiguousRefs", true)? {
        report::warning(format_args!("refname '{name}' is ambiguous."));
    }
    match (found.first(), name.rsplit_once_str("-g")) {
        (Some(&(_, id)), _) => Ok(Some(id)),
        // What `describe` prints ends with a short id.
        (None, Some((_, hex))) => by_prefix(repo, hex, Some(Kind::Commit)),
        (None, None) => by_prefix(repo, &name, wanted),
    }
}

/// The full name of the reference whose log `name` means. The empty name is the current branch.
pub fn logged_reference(repo: &Repo, name: &[u8]) -> Result<Option<BString>> {
    if name.is_empty() {
        return Ok(Some(repo.refs.follow(b"HEAD")?.0));
    }
    for (full, _) in references(repo, name)? {
        for candidate in [full.clone(), repo.refs.follow(&full)?.0] {
            if !repo.refs.log(&candidate)?.is_empty() {
                return Ok(Some(candidate));
            }
        }
    }
    Ok(None)
}

/// What a reference held some moves ago, or at some time.
fn earlier_value(repo: &Repo, base: &[u8], selector: &[u8]) -> Result<Option<ObjectId>> {
    let Some(full) = logged_reference(repo, base)? else { return Ok(None) };
    let log = repo.refs.log(&full)?;
    let shown =
        if base.is_empty() { full.strip_prefix(HEADS.as_bytes()).unwrap_or(&full) } else { base }.as_bstr();
    let oldest = log.first().ok_or_else(|| fatal!("log for {full} is empty"))?;
    if let Some(moves) = number(selector).filter(|&moves| moves < 100_000_000) {
        let mut values =
            log.iter().rev().map(|entry| entry.new).chain(Some(oldest.old).filter(|&id| id != NULL_ID));
        return values
            .nth(moves)
            .map(Some)
            .ok_or_else(|| fatal!("log for '{shown}' only has {} entries", log.len()));
    }
    let Some(time) = date::parse_loose(&selector.to_str_lossy(), git_repo::now()) else { return Ok(None) };
    if let Some(entry) = log.iter().rfind(|entry| entry.signature.time.seconds <= time) {
        return Ok(Some(entry.new));
    }
    let start = DateFormat::from(Style::Rfc).show(oldest.signature.time);
    report::warning(format_args!("log for '{shown}' only goes back to {start}"));
    Ok(Some(if oldest.old == NULL_ID { oldest.new } else { oldest.old }))
}

/// The kind of object that `core.disambiguate` prefers, and whether one that leads to such an object will do.
fn usual_preference(repo: &Repo) -> Result<Option<(Kind, bool)>> {
    let Some(name) = repo.config.string("core.disambiguate").filter(|name| *name != "none") else {
        return Ok(None);
    };
    let plain = name.strip_suffix(b"ish");
    match Kind::from_bytes(plain.unwrap_or(name)) {
        Ok(kind) => Ok(Some((kind, plain.is_some()))),
        Err(_) => Err(fatal!("unknown hint type for 'core.disambiguate': {name}")),
    }
}

/// The one object whose id starts with `hex`, or the one of those that leads to the `wanted` kind.
fn by_prefix(repo: &Repo, hex: &[u8], wanted: Option<Kind>) -> Result<Option<ObjectId>> {
    let mut found = repo.objects.with_prefix(hex)?;
    if found.len() > 1
        && let Some((kind, peels)) =
            wanted.map_or_else(|| usual_preference(repo), |kind| Ok(Some((kind, true))))?
    {
        let fitting = found.iter().filter(|&&id| {
            repo.objects.peel(id, kind).is_ok_and(|peeled| peeled.is_some_and(|peeled| peels || peeled == id))
        });
        found =
            Some(fitting.copied().collect::<Vec<_>>()).filter(|fitting| !fitting.is_empty()).unwrap_or(found);
    }
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let mut lines = Vec::new();
    for id in found {
        let day = |time| DateFormat::from(Style::Short).show(time);
        let (rank, details) = match repo.objects.read(id)?.kind {
            Kind::Tag => repo
                .objects
                .tag(id)
                .map(|tag| (0, format!("tag {} - {}", day(tag.tagger.unwrap_or_default().time), tag.name)))?,
            Kind::Commit => {
                let commit = repo.objects.commit(id)?;
                (1, format!("commit {} - {}", day(commit.author.time), message::subject(&commit.message)))
            }
            Kind::Tree => (2, "tree".into()),
            Kind::Blob => (3, "blob".into()),
        };
        lines.push((rank, format!("\n  {} {details}", repo.abbreviate(id)?)));
    }
    lines.sort();
    report::error(format_args!("short object ID {} is ambiguous", hex.as_bstr()));
    report::hint(format_args!(
        "The candidates are:{}",
        lines.into_iter().map(|line| line.1).collect::<String>()
    ));
    Ok(None)
}

/// Why `name`, which has a colon, means no object. Other names have no particular reason.
pub fn explain_path(repo: &Repo, name: &[u8]) -> Result<Option<Error>> {
    let Some((revision, path)) = split_path(name) else { return Ok(None) };
    let (stage, path) = if revision.is_empty() { split_stage(path) } else { (0, path) };
    let (revision, given, path) = (revision.as_bstr(), path.as_bstr(), from_top(repo, path)?);
    let (is_on_disk, nearby) =
        (command::path(&path).symlink_metadata().is_ok(), paths::join(&repo.prefix, given));
    let suggest = |problem: &str, start: &str| {
        fatal!(
            "path '{nearby}' {problem}, but not '{given}'\n\
             hint: Did you mean '{start}:{nearby}' aka '{start}:./{given}'?"
        )
    };
    if !revision.is_empty() {
        return Ok(Some(match resolve_as(repo, revision, Kind::Tree)? {
            None => fatal!("invalid object name '{revision}'."),
            Some(_) if is_on_disk => fatal!("path '{path}' exists on disk, but not in '{revision}'"),
            Some(tree) if repo.objects.tree_entry(tree, &nearby)?.is_some() => {
                suggest("exists", &revision.to_string())
            }
            Some(_) => fatal!("path '{path}' does not exist in '{revision}'"),
        }));
    }
    let index = repo.index()?;
    Ok(Some(match (index.stages(&path).first(), index.stages(&nearby).first()) {
        _ if !name.get(1).is_some_and(u8::is_ascii_alphanumeric) => return Ok(None),
        (Some(entry), _) => {
            fatal!(
                "path '{path}' is in the index, but not at stage {stage}\nhint: Did you mean ':{}:{path}'?",
                entry.stage
            )
        }
        (None, Some(entry)) => suggest("is in the index", &format!(":{}", entry.stage)),
        _ if is_on_disk => fatal!("path '{path}' exists on disk, but not in the index"),
        _ => fatal!("path '{path}' does not exist (neither on disk nor in the index)"),
    }))
}
