//! Moving the index and the work tree from one set of files to another, without losing work.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use git_repo::{BString, Entry, Error, Ignore, Index, Mode, ObjectId, Pathspec, Repo, Result, Scan};
use git_repo::{ByteSlice, TreeEntry, Worktree, fatal, report};

/// Why the files are changing, which decides the words of a refusal.
#[derive(Clone, Copy)]
pub enum Purpose {
    Checkout,
    Merge,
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
    pub writes: Vec<Entry>,
    pub removals: Vec<BString>,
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
                    entry.map(|entry| check.replaceable(entry, new.map(|(mode, _)| mode))).transpose()?;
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
                    let mut doubted = entry.clone();
                    doubted.assume_unchanged = false;
                    writes.extend(worktree.is_changed(&doubted)?.then(|| entry.clone()));
                }
                _ => writes.push(file.into()),
            }
        }
        Ok(Self { writes, removals })
    }

    /// Changes the work tree and `index`, which is left locked for the caller to save.
    pub fn apply(mut self, repo: &Repo, index: &mut Index) -> Result<()> {
        let is_complete = self.change_files(repo, index)?;
        index.remove_all(&self.removals);
        index.set_all(self.writes)?;
        // Some files have changed, so even after a failure the index must follow them.
        if is_complete { Ok(()) } else { index.save(repo).and(Err(Error::silent(1))) }
    }

    /// Changes only the work tree.
    pub fn apply_to_files(mut self, repo: &Repo, index: &mut Index) -> Result<()> {
        if self.change_files(repo, index)? { Ok(()) } else { Err(Error::silent(1)) }
    }

    /// Goes on past a file that cannot be changed, and returns whether there was none.
    fn change_files(&mut self, repo: &Repo, index: &mut Index) -> Result<bool> {
        // Whatever can be foreseen fails now, while nothing has changed.
        for entry in &self.writes {
            if entry.mode != Mode::SUBMODULE && !repo.objects.contains(entry.id)? {
                return Err(fatal!("unable to read sha1 file of {} ({})", entry.path, entry.id));
            }
        }
        let removed = self.removals.iter().map(|path| (path, false));
        let mut all = self.writes.iter().map(|entry| (&entry.path, entry.mode == Mode::LINK)).chain(removed);
        if let Some((path, _)) = all.find(|(path, is_link)| !git_repo::paths::is_trackable(path, *is_link)) {
            return Err(Error::failure(format_args!("invalid path '{path}'")));
        }
        index.lock()?;
        let worktree = Worktree::new(repo)?;
        let mut is_complete = true;
        let mut go_on = |step: Result<()>| is_complete &= step.map_err(|error| error.report()).is_ok();
        self.removals.iter().for_each(|path| go_on(worktree.remove(path)));
        // Attributes decide how the other files are written.
        self.writes.sort_by_key(|entry| !entry.path.ends_with(b".gitattributes"));
        for entry in &mut self.writes {
            entry.skip_worktree = index.get(&entry.path).is_some_and(|old| old.skip_worktree);
            if !entry.skip_worktree {
                go_on(worktree.write(entry));
            }
        }
        Ok(is_complete)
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
    losses: BTreeMap<Loss, BTreeSet<BString>>,
}

impl<'a> Check<'a> {
    fn new(repo: &'a Repo, index: &'a Index) -> Result<Self> {
        let (worktree, ignore) = (Worktree::new(repo)?, Ignore::standard(repo)?);
        Ok(Self { repo, index, worktree, ignore, leaving: HashSet::new(), losses: BTreeMap::new() })
    }

    fn lose(&mut self, loss: Loss, path: &[u8]) {
        self.losses.entry(loss).or_default().insert(path.into());
    }

    /// The file of `entry`, which is to get the mode `new` or go, must be as it is staged, or absent.
    fn replaceable(&mut self, entry: &Entry, new: Option<Mode>) -> Result<()> {
        // No promise about the file is believed.
        let mut entry = entry.clone();
        (entry.assume_unchanged, entry.skip_worktree) = (false, false);
        match self.worktree.metadata(&entry.path)? {
            None if new.is_some() => self.parents_of(&entry.path)?,
            None => {}
            Some(found) if found.is_dir() && entry.mode == Mode::SUBMODULE => {
                let is_empty = toolkit::list_directory(toolkit::path(&entry.path))?.is_empty();
                if !is_empty && new.is_some_and(|mode| mode != Mode::SUBMODULE) {
                    self.lose(Loss::Directory, &entry.path);
                }
            }
            Some(_) if self.worktree.is_changed(&entry)? => self.lose(Loss::Unstaged, &entry.path),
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
        self.parents_of(path)?;
        self.nothing_at(path, Loss::Overwritten)?;
        if entry.mode != Mode::SUBMODULE && self.worktree.metadata(path)?.is_some_and(|found| found.is_dir())
        {
            let is_populated = |inner: &Entry| git_repo::Layout::nested(&inner.path).is_some();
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
