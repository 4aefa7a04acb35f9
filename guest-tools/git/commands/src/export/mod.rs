//! `git-export VIEW [HOST]`, which the host runs: prints a bundle of the work that is in the git directory `VIEW`, of
//! a copy-on-write mount, and not in `HOST`, the same directory as the host has it. Prints nothing if there is none.
//!
//! It reads no settings, takes no lock and writes no file, so nothing that a script left behind can affect it.

mod contents;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use command::Output;
use git_repo::refs::{HEADS, LogEntry, Target};
use git_repo::{
    BString, ByteSlice, Error, Kind, Layout, ObjectId, Objects, Refs, Result, fatal, files, paths,
};

use self::contents::Contents;

const STASH: &[u8] = b"refs/stash";
/// Where the owner's fetch puts each bundle's references, under one more name that tells bundles apart.
const FETCHED: &str = "refs/wentle/";
/// How much older than its parent a wrong clock is taken to make a commit.
const CLOCK_SKEW: i64 = 24 * 60 * 60;

/// The `git-export` program.
pub fn export(args: command::Args) -> command::Result<u8> {
    let outcome = match &args[..] {
        [view, host @ ..] if host.len() < 2 => run(view.as_ref(), host.first().map(Path::new)),
        _ => Err(Error::usage("expected one or two git directories")),
    };
    Ok(outcome.map_or_else(|error| error.report(), |()| 0))
}

fn run(view: &Path, host: Option<&Path>) -> Result<()> {
    let (view, host) = (Side::open(view)?, host.map(Side::open).transpose()?);
    let host_has = |id| host.as_ref().map_or(Ok(false), |host| host.objects.contains(id));

    let mut refs = BTreeMap::new();
    let fetched = host.as_ref().map(Side::fetched).transpose()?.unwrap_or_default();
    for (name, id) in view.refs.list("refs/")? {
        let is_work = name != STASH
            && !fetched.contains(&(name.clone(), id))
            && view.refs.read(&name)? == Some(Target::Direct(id))
            && host.as_ref().map_or(Ok(true), |host| is_moved(&view, host, &name, id))?;
        refs.extend(is_work.then_some((name, id)));
    }
    // These have no name that a bundle could hold. A number would mean another commit in the next bundle.
    for (folder, ids) in [("stashes", view.stashes()?), ("detached", view.detached_heads()?)] {
        for id in ids {
            if !host_has(id)? {
                refs.insert(format!("refs/{folder}/{}", id.to_hex_with_len(12)).into(), id);
            }
        }
    }
    if refs.is_empty() {
        return Ok(());
    }
    Contents::new(&view.objects, refs.into_iter().collect(), &host_has)?
        .write(&host_has, &mut Output::stdout())
}

/// Whether the sandbox has put the reference `name` at `id`, and the host has yet to follow. The two also differ
/// when it is the host that has moved on.
fn is_moved(view: &Side, host: &Side, name: &[u8], id: ObjectId) -> Result<bool> {
    if !host.objects.contains(id)? {
        return Ok(true);
    }
    // In a view, `pack-refs` keeps the loose files. So one that is only packed is the host's, perhaps from an older list.
    if !view.git_dir.join(command::path(name)).is_file() {
        return Ok(false);
    }
    let Some(theirs) = host.refs.resolve(name)? else { return Ok(true) };
    if theirs == id {
        return Ok(false);
    }
    let (our_log, their_log) = (view.refs.log(name)?, host.refs.log(name)?);
    if !name.starts_with_str(HEADS) || our_log.is_empty() {
        return Ok(true);
    }
    if !their_log.iter().any(|entry| entry.old == id || entry.new == id) && !host.leads_to(theirs, id)? {
        return Ok(true);
    }
    // The host's branch has been there. That is a change only if the sandbox went back to it, from what the host keeps.
    let key = |entry: &LogEntry| (entry.old, entry.new, entry.signature.time.seconds);
    let their_moves: HashSet<_> = their_log.iter().map(key).collect();
    for LogEntry { old, .. } in our_log.into_iter().filter(|entry| !their_moves.contains(&key(entry))) {
        if host.leads_to(theirs, old)? && !host.leads_to(id, old)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A repository as the view or the host has it.
struct Side {
    git_dir: PathBuf,
    objects: Objects,
    refs: Refs,
}

impl Side {
    fn open(git_dir: &Path) -> Result<Self> {
        let layout = Layout::at(git_dir)?.ok_or_else(|| fatal!("not a git repository"))?;
        let (objects, refs) = (Objects::open(&layout.common_dir)?, Refs::new(&layout));
        Ok(Self { git_dir: layout.common_dir, objects, refs })
    }

    /// The references of the bundles that it has taken in, by the names that they had there.
    fn fetched(&self) -> Result<HashSet<(BString, ObjectId)>> {
        let original = |(name, id): (BString, _)| {
            Some((paths::join(b"refs", name[FETCHED.len()..].split_once_str("/")?.1), id))
        };
        Ok(self.refs.list(FETCHED)?.into_iter().filter_map(original).collect())
    }

    fn stashes(&self) -> Result<Vec<ObjectId>> {
        Ok(self.refs.log(STASH)?.iter().map(|entry| entry.new).chain(self.refs.resolve(STASH)?).collect())
    }

    /// The commits of the work trees that are on no branch.
    fn detached_heads(&self) -> Result<Vec<ObjectId>> {
        let linked = self.git_dir.join("worktrees");
        let names = files::optional(command::list_directory(&linked))?.unwrap_or_default();
        let mut heads = Vec::new();
        for git_dir in names.iter().map(|(name, _)| linked.join(name)).chain([self.git_dir.clone()]) {
            let refs = Refs::new(&Layout { git_dir, common_dir: self.git_dir.clone() });
            if let Some(Target::Direct(id)) = refs.read(b"HEAD")? {
                heads.push(id);
            }
        }
        Ok(heads)
    }

    /// Whether `ancestor` is `commit` or comes before it.
    fn leads_to(&self, commit: ObjectId, ancestor: ObjectId) -> Result<bool> {
        if self.objects.find(ancestor)?.is_none_or(|object| object.kind != Kind::Commit) {
            return Ok(false);
        }
        let oldest = self.objects.commit(ancestor)?.committer.time.seconds.saturating_sub(CLOCK_SKEW);
        let (mut pending, mut seen) = (vec![commit], HashSet::new());
        while let Some(id) = pending.pop() {
            if id == ancestor {
                return Ok(true);
            }
            let commit = self.objects.commit(id)?;
            if commit.committer.time.seconds >= oldest {
                pending.extend(commit.parents.into_iter().filter(|&parent| seen.insert(parent)));
            }
        }
        Ok(false)
    }
}
