//! Carrying out a [`Transition`]: first all that can fail for lack of room, memory or a filter, then the renames.

use std::collections::HashSet;

use git_repo::files::Temporary;
use git_repo::{BString, Draft, Drafts, Entry, Error, Index, Mode, Repo, Result, Sparse, Worktree};
use git_repo::{fatal, paths, report, signals};

use super::recursion::Moves;
use super::transition::Transition;

/// What a directory, a link or a small file takes of the disk, generously.
const BLOCK: u64 = 5 << 10;
/// The references and logs that a command writes after the files.
const REFERENCE_BLOCKS: u64 = 12;
/// What a copy-on-write mount takes to note that one of the host's files has changed, generously.
const CHANGE_BYTES: u64 = 2 << 10;
/// What an entry takes in the index, beyond its path.
const ENTRY_BYTES: usize = 72;

/// A transition that is ready to be made. Dropping it changes nothing.
pub struct Update {
    /// A path that is left out of the work tree has no draft.
    writes: Vec<(Entry, Option<Draft>)>,
    removals: Vec<BString>,
    submodules: Moves,
    reservation: Option<Reservation>,
    drafts: Drafts,
}

/// Disk that is kept free for an update. A step's part is released just before it runs, since a copy-on-write
/// mount uses whatever is free to remember the files that are replaced.
struct Reservation {
    file: Temporary,
    /// How much is to stay reserved during each step, last first. The index and references get what is left.
    remaining: Vec<u64>,
}

impl Reservation {
    fn release_share(&mut self) {
        // If this fails and the room is needed, the step itself reports that.
        let _ = self.remaining.pop().map(|bytes| self.file.set_len(bytes));
    }
}

/// A transition that has been made, perhaps but for some files.
#[must_use]
pub struct Updated {
    drafts: Drafts,
    is_complete: bool,
}

impl Transition {
    /// Locks `index`, and writes out the new files beside it.
    pub fn prepare(mut self, repo: &Repo, index: &mut Index) -> Result<Update> {
        self.validate(repo)?;
        let submodules = Moves::plan(repo, index, &self)?;
        index.lock()?;
        let (worktree, sparse, mut drafts) = (Worktree::new(repo)?, Sparse::of(repo)?, Drafts::begin(repo)?);
        self.removals.iter().try_for_each(|path| repo.anticipate(path, None))?;
        self.writes.iter().try_for_each(|entry| repo.anticipate(&entry.path, Some(entry.version())))?;
        let mut writes = Vec::new();
        for mut entry in std::mem::take(&mut self.writes) {
            signals::check()?;
            entry.skip_worktree = !self.writes_skipped && sparse.skips(index, &entry.path);
            let is_left_out = is_hidden(&worktree, &entry.path)
                || entry.skip_worktree && sparse.is_on() && worktree.metadata(&entry.path)?.is_none();
            let draft = if is_left_out { None } else { Some(drafts.add(repo, &entry)?) };
            writes.push((entry, draft));
        }
        let mut update = Update { writes, removals: self.removals, submodules, reservation: None, drafts };
        update.reserve_room(&worktree, index)?;
        signals::check().map(|()| update)
    }

    fn validate(&self, repo: &Repo) -> Result<()> {
        let removed = self.removals.iter().map(|path| (path, false));
        let mut all = self.writes.iter().map(|entry| (&entry.path, entry.mode == Mode::LINK)).chain(removed);
        if let Some((path, _)) = all.find(|(path, is_link)| !paths::is_trackable(path, *is_link)) {
            return Err(Error::failure(format_args!("invalid path '{path}'")));
        }
        for entry in &self.writes {
            if entry.mode != Mode::SUBMODULE && !repo.objects.contains(entry.id)? {
                return Err(fatal!("unable to read sha1 file of {} ({})", entry.path, entry.id));
            }
        }
        Ok(())
    }

    /// Changes the work tree and `index`, which is left locked for the caller to save.
    pub fn apply(self, repo: &Repo, index: &mut Index) -> Result<Updated> {
        self.prepare(repo, index)?.apply(repo, index)
    }

    /// Changes only the work tree.
    pub fn apply_to_files(self, repo: &Repo, index: &mut Index) -> Result<()> {
        self.prepare(repo, index)?.apply(repo, &mut Index::default())?.finish()
    }
}

/// Whether `path`, which is about to change, is hidden. If so, this warns the user.
fn is_hidden(worktree: &Worktree, path: &BString) -> bool {
    let is_hidden = worktree.is_hidden(path);
    if is_hidden {
        report::warning(format_args!("'{path}' is hidden from this sandbox, so the file is left as it is"));
    }
    is_hidden
}

impl Update {
    fn reserve_room(&mut self, worktree: &Worktree, index: &Index) -> Result<()> {
        if self.writes.is_empty() && self.removals.is_empty() {
            return Ok(());
        }
        let (mut seen, mut shares) = (HashSet::new(), Vec::new());
        let removed = self.removals.iter().map(|path| (path, None));
        for (path, draft) in
            removed.chain(self.writes.iter().map(|(entry, draft)| (&entry.path, draft.as_ref())))
        {
            let missing = draft.and_then(|_| worktree.broken_parent(path)).map_or(usize::MAX, <[u8]>::len);
            let parents = paths::parents(path).filter(|parent| seen.insert(*parent));
            let parents: u64 =
                parents.map(|parent| if parent.len() < missing { CHANGE_BYTES } else { BLOCK }).sum();
            let own = if matches!(draft, Some(Draft::Link(_) | Draft::Directory)) {
                2 * BLOCK
            } else {
                CHANGE_BYTES
            };
            shares.push(parents + own);
        }
        let added =
            self.writes.iter().map(|(entry, _)| entry).filter(|entry| index.get(&entry.path).is_none());
        let index_bytes: usize =
            index.entries().iter().chain(added).map(|entry| ENTRY_BYTES + entry.path.len()).sum();
        let (mut total, mut remaining) = (index_bytes as u64 + REFERENCE_BLOCKS * BLOCK, Vec::new());
        for share in shares.into_iter().rev() {
            remaining.push(total);
            total += share;
        }
        self.reservation = Some(Reservation { file: self.drafts.reserve(total)?, remaining });
        Ok(())
    }

    /// Changes the work tree and `index`. As git does, it goes on past a file that cannot be changed.
    pub fn apply(self, repo: &Repo, index: &mut Index) -> Result<Updated> {
        let Self { mut writes, removals, submodules, mut reservation, mut drafts } = self;
        submodules.leave(repo)?;
        let worktree = Worktree::new(repo)?;
        let mut is_complete = true;
        let mut go_on = |step: Result<()>| is_complete &= step.map_err(|error| error.report()).is_ok();
        for path in &removals {
            reservation.iter_mut().for_each(Reservation::release_share);
            if !is_hidden(&worktree, path) {
                go_on(worktree.remove(path));
            }
        }
        for (entry, draft) in &mut writes {
            reservation.iter_mut().for_each(Reservation::release_share);
            if let Some(draft) = draft {
                go_on(worktree.install(entry, draft));
            }
        }
        drop(reservation);
        go_on(submodules.arrive(repo));
        drafts.note_installed();
        index.occasion = git_repo::Occasion::Checkout;
        index.remove_all(removals);
        index.set_all(writes.into_iter().map(|(entry, _)| entry).collect())?;
        Ok(Updated { drafts, is_complete })
    }
}

impl Updated {
    /// Call this once the index and `HEAD` have followed the files. Fails if a file could not be changed.
    pub fn finish(self) -> Result<()> {
        self.drafts.finish();
        if self.is_complete { Ok(()) } else { Err(Error::silent(1)) }
    }
}
