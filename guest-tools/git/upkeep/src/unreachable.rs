//! Which of the objects that no root leads to may go.

use git_pack::{Reach, links};
use git_repo::{
    BString, ByteSlice, Error, IdMap, IdSet, Kind, ObjectId, Objects, Pack, Place, Repo, Result, date, fatal,
    files, now, process, report,
};
use git_shared::child;

use crate::modified;

/// The moment up to which unreachable objects go.
#[derive(Clone, Copy, PartialEq)]
pub struct Expiry(pub i64);

impl Expiry {
    pub const NEVER: Self = Self(i64::MIN);
    pub const NOW: Self = Self(i64::MAX);

    pub fn parse(text: &BString) -> Result<Self> {
        date::parse_expiry(text).map(Self).ok_or_else(|| fatal!("malformed expiration date '{text}'"))
    }
}

/// Fails if objects that seem needless may not be.
pub fn check_may_delete(repo: &Repo, what: &str) -> Result<()> {
    if repo.config.flag("extensions.preciousObjects", false)? {
        return Err(fatal!("cannot {what} in a precious-objects repo"));
    }
    let is_promisor = |key: &BString| {
        key == "extensions.partialclone" || key.starts_with_str("remote.") && key.ends_with_str(".promisor")
    };
    match repo.config.settings.iter().any(|setting| is_promisor(&setting.key)) {
        true => Err(Error::unsupported("removing objects from a partial clone")),
        false => Ok(()),
    }
}

/// The objects that are loose or in `packs` and that `reach` lacks, each with the time when it was last written.
pub fn find(repo: &Repo, reach: &Reach, packs: &[std::rc::Rc<Pack>]) -> Result<IdMap<i64>> {
    let mut times = IdMap::default();
    let mut note =
        |id, time: i64| _ = times.entry(id).and_modify(|old: &mut i64| *old = time.max(*old)).or_insert(time);
    for (id, path) in
        Objects::loose_in(repo.objects.directory()).into_iter().filter(|(id, _)| !reach.has_seen(*id))
    {
        note(id, modified(&path).min(now().seconds));
    }
    for pack in packs {
        // After a header of three words, such a file has a time for each row of the index.
        let (own, usual) =
            (files::read(&pack.path().with_extension("mtimes"))?.unwrap_or_default(), modified(pack.path()));
        for (number, row) in Pack::read_index(&pack.path().with_extension("idx"))?.iter().enumerate() {
            if !reach.has_seen(row.id) {
                note(
                    row.id,
                    own.as_chunks().0.get(3 + number).map_or(usual, |time| u32::from_be_bytes(*time).into()),
                );
            }
        }
    }
    Ok(times)
}

/// Those of `found` that are to go: they are older than `expiry`, no hook names them, and the same holds for all
/// that leads to them.
pub fn expired(repo: &Repo, found: &IdMap<i64>, expiry: Expiry) -> Result<IdSet> {
    let mut expired: IdSet = found.iter().filter(|(_, time)| **time <= expiry.0).map(|(id, _)| *id).collect();
    for hook in repo.config.all("gc.recentObjectsHook").filter(|_| !found.is_empty()) {
        let named = child::output(&mut process::shell(hook.text()));
        for hex in named.map_err(|_| fatal!("unable to enumerate additional recent objects"))?.lines() {
            expired.remove(
                &ObjectId::from_hex(hex)
                    .map_err(|_| fatal!("invalid extra cruft tip: '{}'", hex.as_bstr()))?,
            );
        }
    }
    let mut pending: Vec<_> = found.keys().copied().filter(|id| !expired.contains(id)).collect();
    while !expired.is_empty()
        && let Some(id) = pending.pop()
    {
        if repo.objects.header(id)?.is_some_and(|(kind, _)| kind != Kind::Blob) {
            let named = repo.objects.stored(id)?.and_then(|object| links::all(&object)).unwrap_or_default();
            pending.extend(named.into_iter().map(|(id, _)| id).filter(|id| expired.remove(id)));
        }
    }
    // A glob of `--hide` can match the file of a reference, and nothing shows the sandbox that one is missing.
    if !expired.is_empty() && Place::of(repo.objects.directory()) != Place::Memory {
        report::warning(
            "unreachable objects in a mounted folder are kept, since a hidden reference may lead to them",
        );
        expired.clear();
    }
    Ok(expired)
}

/// Removes what may still name objects that have gone: the commit graph, which is only a cache, and shallow commits.
pub fn forget(repo: &mut Repo) -> Result<()> {
    let info = repo.objects.directory().join("info");
    files::remove(&info.join("commit-graph"))?;
    files::optional(std::fs::remove_dir_all(info.join("commit-graphs")))?;
    repo.objects.rescan()?;
    let gone: Vec<_> = repo
        .objects
        .shallow()
        .iter()
        .copied()
        .filter(|&id| matches!(repo.objects.contains(id), Ok(false)))
        .collect();
    if gone.is_empty() {
        return Ok(());
    }
    repo.objects.edit_shallow(&repo.common_dir, |shallow| shallow.retain(|id| !gone.contains(id)))
}
