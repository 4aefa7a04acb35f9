//! What the repository is in the middle of.

use std::path::{Path, PathBuf};

use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{BString, ByteSlice, Kind, ObjectId, Repo, Result, files, report};

use crate::autostash::Autostash;
use crate::state::State;

/// The reference whose log is the list of stashes.
pub const STASH: &[u8] = b"refs/stash";

/// The operations that are under way.
pub struct Operations {
    /// The commits being merged into `HEAD`.
    pub merging: Vec<ObjectId>,
    /// The commit being cherry-picked.
    pub picking: Option<ObjectId>,
    /// The commit being reverted.
    pub reverting: Option<ObjectId>,
    /// The rebase.
    pub rebase: Option<Rebase>,
    /// Whether `git am` has stopped.
    pub applying: bool,
    /// Where a bisection started.
    pub bisecting: Option<BString>,
}

/// A rebase that has stopped.
pub struct Rebase {
    /// Where its state is.
    pub directory: PathBuf,
    /// The short name of the branch, unless `HEAD` was detached.
    pub branch: Option<BString>,
    /// The short name of the new base.
    pub onto: BString,
    /// Whether it has a list of commands.
    pub is_interactive: bool,
}

impl Operations {
    /// Those of this work tree.
    pub fn read(repo: &Repo) -> Result<Self> {
        let file = |name| repo.git_dir.join(name);
        let merging = files::read(&file("MERGE_HEAD"))?.unwrap_or_default();
        let applying = file("rebase-apply/applying").exists();
        let directory =
            [file("rebase-merge"), file("rebase-apply")].into_iter().find(|path| path.is_dir() && !applying);
        let rebase = directory.map(|directory| {
            Result::Ok(Rebase {
                branch: read_name(repo, &directory.join("head-name"))?,
                onto: read_name(repo, &directory.join("onto"))?.unwrap_or_default(),
                is_interactive: directory.join("interactive").exists(),
                directory,
            })
        });
        Ok(Self {
            merging: merging.lines().filter_map(|line| ObjectId::from_hex(line).ok()).collect(),
            picking: repo.refs.resolve(b"CHERRY_PICK_HEAD")?,
            reverting: repo.refs.resolve(b"REVERT_HEAD")?,
            rebase: rebase.transpose()?,
            applying,
            bisecting: read_name(repo, &file("BISECT_START"))?.filter(|_| file("BISECT_LOG").exists()),
        })
    }

    /// "merge" or "cherry-pick", if the next commit concludes one.
    pub fn concluded_by_commit(&self) -> Option<&'static str> {
        if self.merging.is_empty() { self.picking.map(|_| "cherry-pick") } else { Some("merge") }
    }
}

/// The branch or commit that a file names, in short.
fn read_name(repo: &Repo, path: &Path) -> Result<Option<BString>> {
    let text = files::read(path)?.unwrap_or_default();
    Ok(match (text.trim_ascii(), ObjectId::from_hex(text.trim_ascii())) {
        (b"" | b"detached HEAD", _) => None,
        (_, Ok(id)) => Some(repo.abbreviate(id)?.into()),
        (name, _) => Some(name.strip_prefix(HEADS.as_bytes()).unwrap_or(name).into()),
    })
}

/// Aborts a merge, cherry-pick or revert. The changes that a merge put aside become a stash.
pub fn finish(repo: &Repo) -> Result<()> {
    forget(repo)?;
    Autostash::of_merge(repo).keep()
}

/// `cherry-pick` or `revert`, if one of several commits is under way.
pub fn sequence_under_way(repo: &Repo) -> Result<Option<&'static str>> {
    let todo = State::of(repo, "sequencer").read("todo")?.unwrap_or_default();
    Ok(match todo.trim_ascii_start().split(u8::is_ascii_whitespace).next() {
        Some(b"pick" | b"p") => Some("cherry-pick"),
        Some(b"revert") => Some("revert"),
        _ => None,
    })
}

/// Says that what the user is `doing`, such as `Merging`, has to wait until the conflicts are resolved.
pub fn report_unmerged(repo: &Repo, doing: &str) {
    report::error(format_args!("{doing} is not possible because you have unmerged files."));
    if repo.config.wants_advice("resolveConflict") {
        report::hint("Fix them up in the work tree, and then use 'git add/rm <file>'");
        report::hint("as appropriate to mark resolution and make a commit.");
    }
}

/// Whether resolved conflicts are recorded, so that they can be resolved the same way again.
pub fn reuses_resolutions(repo: &Repo) -> Result<bool> {
    repo.config.flag("rerere.enabled", repo.common_dir.join("rr-cache").is_dir())
}

/// Forgets that a merge, cherry-pick or revert is under way.
pub fn forget(repo: &Repo) -> Result<()> {
    let file = |name| repo.git_dir.join(name);
    let was_picking = file("CHERRY_PICK_HEAD").exists() || file("REVERT_HEAD").exists();
    let is_last = files::read(&file("sequencer/todo"))?.is_some_and(|todo| todo.lines().count() <= 1);
    if was_picking && is_last {
        std::fs::remove_dir_all(file("sequencer"))?;
    }
    let merge = ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "MERGE_RR", "AUTO_MERGE", "SQUASH_MSG"];
    merge
        .into_iter()
        .chain(["CHERRY_PICK_HEAD", "REVERT_HEAD"])
        .try_for_each(|name| files::remove(&file(name)))
}

/// `HEAD detached at NAME`, or `from NAME` if it has moved since, as far as the log tells.
pub fn describe_detached(repo: &Repo, head: Option<ObjectId>) -> Result<Option<(&'static str, BString)>> {
    let log = repo.refs.log(b"HEAD")?;
    let Some((id, name)) = log.iter().rev().find_map(|entry| Some((entry.new, entry.checkout()?.1))) else {
        return Ok(None);
    };
    let name = match repo.refs.expand(name)?.as_slice() {
        [(full, target)] if name != "HEAD" && repo.objects.peel(*target, Kind::Commit)? == Some(id) => {
            [TAGS, REMOTES].iter().find_map(|kind| full.strip_prefix(kind.as_bytes())).unwrap_or(full).into()
        }
        _ => repo.abbreviate(id)?.into(),
    };
    Ok(Some((if head == Some(id) { "HEAD detached at " } else { "HEAD detached from " }, name)))
}
