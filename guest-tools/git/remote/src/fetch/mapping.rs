//! Choosing the references to fetch, and their names here.

use std::collections::{HashMap, HashSet};

use git_repo::refs::{self, HEADS, TAGS, Target};
use git_repo::{BString, ByteSlice, IdSet, ObjectId, Repo, Result, fatal, report};
use git_transport::RemoteRef;

use crate::refspec::{self, Refspec};

/// What `FETCH_HEAD` says of a reference, in the order in which it lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Merge,
    NotForMerge,
    /// Nothing: it only keeps a remote-tracking branch up to date.
    Unlisted,
}

/// A reference to fetch.
#[derive(Clone)]
pub struct Mapping {
    pub remote: RemoteRef,
    /// Where it is stored.
    pub local: Option<BString>,
    pub is_forced: bool,
    pub purpose: Use,
}

/// The reference among `refs` that `short` stands for.
pub fn find<'a>(refs: &'a [RemoteRef], short: &[u8]) -> Option<&'a RemoteRef> {
    refspec::meanings(short).find_map(|name| refs.iter().find(|it| it.name == name))
}

/// What `spec` takes of `refs`. A single reference that is not there is an error.
pub fn select(refs: &[RemoteRef], spec: &Refspec, purpose: Use) -> Result<Vec<Mapping>> {
    let mapping = |remote: &RemoteRef, local| Mapping {
        remote: remote.clone(),
        local,
        is_forced: spec.is_forced,
        purpose,
    };
    let mut found: Vec<_> = if spec.is_negative {
        Vec::new()
    } else if spec.is_pattern() {
        refs.iter().filter_map(|remote| Some(mapping(remote, Some(spec.map(&remote.name)?)))).collect()
    } else {
        let exact = ObjectId::from_hex(&spec.source).ok().map(|id| RemoteRef::new(&spec.source, id));
        let name = if spec.source.is_empty() { "HEAD".into() } else { spec.source.as_bstr() };
        let remote =
            exact.as_ref().or(find(refs, name)).ok_or_else(|| fatal!("couldn't find remote ref {name}"))?;
        vec![mapping(remote, spec.destination.as_ref().map(|name| local_name(name)))]
    };
    found.retain(|Mapping { local, .. }| {
        let funny = local.as_ref().filter(|name| !name.starts_with(b"refs/") || !refs::is_valid_name(name));
        funny.inspect(|name| report::error(format_args!("* Ignoring funny ref '{name}' locally"))).is_none()
    });
    Ok(found)
}

fn local_name(name: &[u8]) -> BString {
    match name.split_once_str("/") {
        Some((b"refs", _)) => name.into(),
        Some((b"heads" | b"tags" | b"remotes", _)) => refs::qualify("refs/", name),
        _ => refs::qualify(HEADS, name),
    }
}

/// The tags among `refs` that are new here, and lead to an object that is here or is about to be.
pub fn followed_tags(repo: &Repo, refs: &[RemoteRef], planned: &[Mapping]) -> Result<Vec<Mapping>> {
    let coming: IdSet = planned.iter().map(|mapping| mapping.remote.id).collect();
    let known = repo.refs.list(TAGS)?;
    let known: HashSet<_> =
        known.iter().map(|(name, _)| name).chain(planned.iter().flat_map(|it| &it.local)).collect();
    let mut tags = Vec::new();
    for tag in refs.iter().filter(|it| it.name.starts_with_str(TAGS) && !known.contains(&it.name)) {
        let target = tag.peeled.unwrap_or(tag.id);
        if coming.contains(&target) || coming.contains(&tag.id) || repo.objects.contains(target)? {
            let local = Some(tag.name.clone());
            tags.push(Mapping { remote: tag.clone(), local, is_forced: false, purpose: Use::NotForMerge });
        }
    }
    Ok(tags)
}

/// Keeps the first of those that are stored under one name.
pub fn remove_duplicates(mappings: Vec<Mapping>) -> Result<Vec<Mapping>> {
    let (mut kept, mut places) = (Vec::<Mapping>::new(), HashMap::new());
    for mapping in mappings {
        let place =
            mapping.local.clone().map_or(kept.len(), |local| *places.entry(local).or_insert(kept.len()));
        match (kept.get(place), &mapping.local) {
            (Some(first), Some(local)) if first.remote.name != mapping.remote.name => {
                let (first, second) = (&first.remote.name, &mapping.remote.name);
                if mapping.purpose != Use::Unlisted {
                    return Err(fatal!("Cannot fetch both {first} and {second} to {local}"));
                }
                report::warning(format_args!("{local} usually tracks {second}, not {first}"));
            }
            (Some(_), _) => {}
            (None, _) => kept.push(mapping),
        }
    }
    Ok(kept)
}

/// The references here that `specs` store to, and whose sources are no longer among `refs`.
pub fn stale(repo: &Repo, specs: &[Refspec], refs: &[RemoteRef]) -> Result<Vec<(BString, ObjectId)>> {
    let (present, mut stale) = (HashSet::<&BString>::from_iter(refs.iter().map(|it| &it.name)), Vec::new());
    for (name, id) in repo.refs.list("refs/")? {
        let storing = specs.iter().filter(|spec| spec.destination.is_some());
        let sources: Vec<_> = storing.filter_map(|spec| spec.unmap(&name)).collect();
        let is_there = |source: &BString| refspec::meanings(source).any(|name| present.contains(&name));
        if !sources.is_empty()
            && !sources.iter().any(|source| is_there(source) || refspec::excludes(specs, source))
            && !matches!(repo.refs.read(&name)?, Some(Target::Symbolic(_)))
        {
            stale.push((name, id));
        }
    }
    Ok(stale)
}

/// The symbolic references that name one of those that are `gone`.
pub fn left_dangling(repo: &Repo, gone: &[(BString, ObjectId)]) -> Result<Vec<BString>> {
    let mut dangling = Vec::new();
    for (name, _) in repo.refs.list("refs/")? {
        if matches!(repo.refs.read(&name)?, Some(Target::Symbolic(target)) if gone.iter().any(|(it, _)| *it == target))
        {
            dangling.push(name);
        }
    }
    Ok(dangling)
}
