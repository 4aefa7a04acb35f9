//! Moving the index and the work tree from one set of files to another, without losing work.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use git_repo::{BString, Entry, Error, Ignore, Index, Mode, ObjectId, Pathspec, Repo, Result, Scan};
use git_repo::{ByteSlice, Drafts, FileState, Layout, TreeEntry, Worktree, report};

/// Why the files are changing, which decides the words of a refusal.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// `checkout` or `switch`.
    Checkout,
    /// A merge.
    Merge,
    /// `reset`, or plumbing.
    Reset,
}

/// Something that a transition would lose, in the order in which git reports them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Staged,
    Unstaged,
    Directory,
    Overwritten,
    Removed,
}

/// Changes to make to both the index and the work tree.
#[derive(Default)]
pub struct Transition {
    /// The new versions.
    pub writes: Vec<Entry>,
    /// The paths that go.
    pub removals: Vec<BString>,
    /// Whether even the files that a sparse checkout leaves out are written, and lose skip-worktree.
    pub writes_skipped: bool,
    /// Whether it discards local changes, so that submodules that follow it do too.
    pub is_forced: bool,
}

/// All the files of `tree`.
pub fn files_of(repo: &Repo, tree: ObjectId) -> Result<Vec<TreeEntry>> {
    repo.objects.flatten(tree, &Pathspec::default())
}

impl Transition {
    /// Goes from the files `old` to `new`, and carries local changes along. Fails if any is in the way.
    pub fn careful(
        repo: &Repo,
        index: &Index,
        old: &[TreeEntry],
        new: &[TreeEntry],
        why: Purpose,
    ) -> Result<Self> {
        let mut sides = BTreeMap::<&BString, [Option<(Mode, ObjectId)>; 2]>::new();
        for (side, files) in [old, new].into_iter().enumerate() {
            files
                .iter()
                .for_each(|file| sides.entry(&file.path).or_default()[side] = Some((file.mode, file.id)));
        }
        let mut check = Check::new(repo, index)?;
        let mut transition = Self::default();
        // After `clone --no-checkout` nothing is staged for deletion: there is just no index yet.
        let is_first = !repo.index_path().exists();
        for (path, [old, new]) in sides {
            let (old, entry) = (old.filter(|_| !is_first), index.stages(path).first());
            let staged = entry.map(Entry::version);
            if old == new || (staged == new && entry.is_some_and(|entry| entry.stage == 0)) {
                continue;
            }
            match entry {
                None if new.is_none() => check.nothing_at(path, Loss::Removed)?,
                _ if staged != old || entry.is_some_and(|entry| entry.stage != 0) => {
                    check.lose(Loss::Staged, path)
                }
                _ => {
                    entry.map(|entry| check.replaceable(entry, new)).transpose()?;
                    match new {
                        Some((mode, id)) => transition.writes.push(Entry::new(path.clone(), mode, id)),
                        None => transition.removals.push(path.clone()),
                    }
                }
            }
        }
        check.leaving = transition.removals.iter().cloned().collect();
        for entry in transition.writes.iter().filter(|entry| index.stages(&entry.path).is_empty()) {
            check.room_for(entry)?;
        }
        check.verdict(why)?;
        Ok(transition)
    }

    /// Makes everything that is tracked the same as `new`, whatever that discards.
    pub fn forced(repo: &Repo, index: &Index, new: Vec<TreeEntry>) -> Result<Self> {
        let worktree = Worktree::new(repo)?;
        let is_gone = |path: &&BString| new.binary_search_by(|file| file.path.cmp(path)).is_err();
        let removals = index.by_path().map(|stages| &stages[0].path).filter(is_gone).cloned().collect();
        let mut writes = Vec::new();
        for file in new {
            match index.get(&file.path) {
                Some(entry) if entry.version() == (file.mode, file.id) && !entry.intent_to_add => {
                    let is_followed = entry.mode == Mode::SUBMODULE && crate::recursion::is_on();
                    let is_changed = !entry.skip_worktree
                        && (is_followed || worktree.actual_state(entry)? != FileState::Unchanged);
                    writes.extend(is_changed.then(|| entry.clone()));
                }
                _ => writes.push(file.into()),
            }
        }
        Ok(Self { writes, removals, is_forced: true, ..Self::default() })
    }

    /// Fails if this would replace or remove the edited file of an entry that `is_marked`. No command shows the edits
    /// of a file that has skip-worktree or assume-unchanged, so the user cannot have meant to discard them.
    pub fn spare(&self, repo: &Repo, index: &Index, is_marked: fn(&Entry) -> bool) -> Result<()> {
        let mut check = Check::new(repo, index)?;
        let written = self.writes.iter().map(|entry| (&entry.path, Some(entry.version())));
        for (path, new) in written.chain(self.removals.iter().map(|path| (path, None))) {
            if let Some(old) = index.get(path).filter(|old| is_marked(old) && Some(old.version()) != new) {
                check.replaceable(old, new)?;
            }
        }
        check.verdict(Purpose::Reset)
    }
}

/// Gathers what a transition would lose.
struct Check<'a> {
    repo: &'a Repo,
    index: &'a Index,
    worktree: Worktree<'a>,
    ignore: Ignore,
    /// Tracked paths that the transition removes.
    leaving: HashSet<BString>,
    /// Whether an earlier checkout was killed, and may have put some files in place.
    is_resuming: bool,
    losses: BTreeMap<Loss, BTreeSet<BString>>,
}

impl<'a> Check<'a> {
    fn new(repo: &'a Repo, index: &'a Index) -> Result<Self> {
        let (worktree, ignore) = (Worktree::new(repo)?, Ignore::standard(repo)?);
        let (leaving, losses) = Default::default();
        Ok(Self { repo, index, worktree, ignore, leaving, is_resuming: Drafts::were_left(repo), losses })
    }

    fn lose(&mut self, loss: Loss, path: &[u8]) {
        self.losses.entry(loss).or_default().insert(path.into());
    }

    /// Whether a checkout that was killed has already given `path` the version `new`, or has removed its file.
    fn is_done(&self, path: &BString, new: Option<(Mode, ObjectId)>) -> Result<bool> {
        Ok(match new {
            _ if !self.is_resuming => false,
            Some((mode, id)) => !self.worktree.is_changed(&Entry::new(path.clone(), mode, id))?,
            None => self.worktree.metadata(path)?.is_none_or(|found| found.is_dir()),
        })
    }

    /// The file of `entry`, which is to get the version `new` or go, must be as it is staged, or absent.
    fn replaceable(&mut self, entry: &Entry, new: Option<(Mode, ObjectId)>) -> Result<()> {
        if self.is_done(&entry.path, new)? {
            return Ok(());
        }
        match self.worktree.metadata(&entry.path)? {
            None if new.is_some() => self.parents_of(&entry.path)?,
            None => {}
            Some(found) if found.is_dir() && entry.mode == Mode::SUBMODULE => {
                let is_emptied = crate::recursion::is_on()
                    && Layout::nested(&entry.path).is_some()
                    && self.repo.active_submodule(&entry.path)?.is_some();
                let is_empty = match is_emptied {
                    true => !self.worktree.submodule(&entry.path)?.untracked,
                    false => command::list_directory(command::path(&entry.path))?.is_empty(),
                };
                if !is_empty && new.is_some_and(|(mode, _)| mode != Mode::SUBMODULE) {
                    self.lose(Loss::Directory, &entry.path);
                }
            }
            Some(_) if self.worktree.actual_state(entry)? != FileState::Unchanged => {
                self.lose(Loss::Unstaged, &entry.path)
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// No untracked file may be at `path`, unless it is ignored.
    fn nothing_at(&mut self, path: &[u8], loss: Loss) -> Result<()> {
        let is_file = self.worktree.metadata(path)?.is_some_and(|found| !found.is_dir());
        if is_file && self.index.stages(path).is_empty() && !self.ignore.ignores(path, false) {
            self.lose(loss, path);
        }
        Ok(())
    }

    fn parents_of(&mut self, path: &[u8]) -> Result<()> {
        self.worktree.broken_parent(path).map_or(Ok(()), |parent| self.nothing_at(parent, Loss::Overwritten))
    }

    /// Nothing that stays may be at the path of the new `entry`, above it or below it.
    fn room_for(&mut self, entry: &Entry) -> Result<()> {
        let (index, path) = (self.index, entry.path.as_slice());
        let above = git_repo::paths::parents(path).flat_map(|parent| index.stages(parent));
        for other in above.chain(index.within(path)) {
            if !self.leaving.contains(&other.path) {
                self.lose(Loss::Staged, &other.path);
            }
        }
        if self.is_done(&entry.path, Some(entry.version()))? {
            return Ok(());
        }
        self.parents_of(path)?;
        self.nothing_at(path, Loss::Overwritten)?;
        if entry.mode != Mode::SUBMODULE && self.worktree.metadata(path)?.is_some_and(|found| found.is_dir())
        {
            let is_populated = |inner: &Entry| Layout::is_nested(&inner.path);
            if index.within(path).iter().filter(|inner| inner.mode == Mode::SUBMODULE).any(is_populated)
                || !Scan::new(index, &Pathspec::literal(path), &self.ignore).run().untracked.is_empty()
            {
                self.lose(Loss::Directory, path);
            }
        }
        Ok(())
    }

    fn verdict(self, why: Purpose) -> Result<()> {
        let Some((loss, paths)) = self.losses.first_key_value() else { return Ok(()) };
        let (command, action) = match why {
            Purpose::Checkout => ("checkout", "switch branches"),
            Purpose::Merge => ("merge", "merge"),
            Purpose::Reset => {
                return Err(Error::failure(loss.briefly(paths.first().unwrap_or(&BString::default()))));
            }
        };
        for (loss, paths) in &self.losses {
            let untracked =
                |fate| format!("The following untracked working tree files would be {fate} by {command}");
            let (heading, remedy) = match loss {
                Loss::Staged | Loss::Unstaged => (
                    format!("Your local changes to the following files would be overwritten by {command}"),
                    "commit your changes or stash them",
                ),
                Loss::Directory => {
                    ("Updating the following directories would lose untracked files in them".into(), "")
                }
                Loss::Overwritten => (untracked("overwritten"), "move or remove them"),
                Loss::Removed => (untracked("removed"), "move or remove them"),
            };
            let advises = !remedy.is_empty() && self.repo.config.wants_advice("commitBeforeMerge");
            let advice =
                if advises { format!("Please {remedy} before you {action}.") } else { String::new() };
            report::error(format_args!(
                "{heading}:\n\t{}\n{advice}",
                git_repo::bstr::join("\n\t", paths).as_bstr()
            ));
        }
        Err(Error::plain("Aborting", 1))
    }
}

impl Loss {
    fn briefly(self, path: &BString) -> String {
        match self {
            Self::Staged => format!("Entry '{path}' would be overwritten by merge. Cannot merge."),
            Self::Unstaged => format!("Entry '{path}' not uptodate. Cannot merge."),
            Self::Directory => format!("Updating '{path}' would lose untracked files in it"),
            Self::Overwritten => {
                format!("Untracked working tree file '{path}' would be overwritten by merge.")
            }
            Self::Removed => format!("Untracked working tree file '{path}' would be removed by merge."),
        }
    }
}
