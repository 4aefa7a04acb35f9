//! The index: what the next commit will hold.
//!
//! [`Repo::edit_index`] only checks that the lock is free, so that a command that waits for a hook or an editor
//! blocks no other. [`Index::lock`] takes it for the final steps, and fails if another process has changed the index
//! in between.

use std::collections::{BTreeMap, HashSet};
use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gix_index::entry::{Flags, Stat, stat};

use crate::files::{self, Lock};
use crate::index_trees::{self, Trees};
use crate::objects::HASH;
use crate::resolve_undo::{self, Stages};
use crate::{BString, ByteSlice, Context, Error, Mode, ObjectId, Repo, Result, TreeEntry, Worktree};
use crate::{fatal, index_file, paths, process};

/// One version of one path.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its path from the top of the work tree.
    pub path: BString,
    /// What it is.
    pub mode: Mode,
    /// Its object.
    pub id: ObjectId,
    /// 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
    pub stage: u8,
    /// Whether it only marks a path that will be added (`git add -N`).
    pub intent_to_add: bool,
    /// Whether the work tree's file is to be left alone, as in a sparse checkout.
    pub skip_worktree: bool,
    /// Whether it has assume-unchanged.
    pub assume_unchanged: bool,
    pub(crate) stat: Stat,
    /// Whether the file was changed so shortly before the index was written that a later change could have the same time.
    pub(crate) is_racy: bool,
}

impl Entry {
    /// An entry that says nothing yet about the file in the work tree.
    pub fn new(path: BString, mode: Mode, id: ObjectId) -> Self {
        let (intent_to_add, skip_worktree, assume_unchanged, is_racy) = Default::default();
        let stat = Stat::default();
        Self { path, mode, id, stage: 0, intent_to_add, skip_worktree, assume_unchanged, stat, is_racy }
    }

    /// Records that the file, which has `metadata`, holds this entry's contents.
    pub fn record(&mut self, metadata: &Metadata) {
        (self.stat, self.is_racy) = (stat_of(metadata), false);
    }

    /// The same version under another path. Its file is examined afresh.
    #[must_use]
    pub fn renamed(self, path: BString) -> Self {
        Self { path, stat: Stat::default(), ..self }
    }

    /// Whether it has skip-worktree or assume-unchanged, so that changes to its file go unnoticed.
    pub fn is_unwatched(&self) -> bool {
        self.skip_worktree || self.assume_unchanged
    }

    /// What is recorded of its file, as `ls-files --debug` shows it.
    pub fn describe_stat(&self) -> String {
        let Stat { ctime, mtime, dev, ino, uid, gid, size } = self.stat;
        format!(
            "  ctime: {}:{}\n  mtime: {}:{}\n  dev: {dev}\tino: {ino}\n  uid: {uid}\tgid: {gid}\n  size: {size}",
            ctime.secs, ctime.nsecs, mtime.secs, mtime.nsecs
        )
    }

    /// Its mode and object.
    pub fn version(&self) -> (Mode, ObjectId) {
        (self.mode, self.id)
    }

    /// The state to write in place of an index that was written in the second `since`.
    ///
    /// The new index marks it as current, so one that is missing or is from that second on is checked against the file.
    /// The host's git compares only whole seconds, and would miss a change that [`Self::is_racy`] need not flag.
    fn verified_stat(&self, worktree: &Worktree, since: u32) -> Stat {
        if self.stat.mtime.secs < since && self.stat != Stat::default() {
            return self.stat;
        }
        let is_checkable = self.stage == 0 && !self.is_unwatched();
        match worktree.metadata(&self.path) {
            Ok(Some(metadata)) if is_checkable && matches!(worktree.is_changed(self), Ok(false)) => {
                stat_of(&metadata)
            }
            _ => Stat::default(),
        }
    }

    pub(crate) fn key(&self) -> (&[u8], u8) {
        (&self.path, self.stage)
    }
}

impl From<TreeEntry> for Entry {
    fn from(entry: TreeEntry) -> Self {
        Self::new(entry.path, entry.mode, entry.id)
    }
}

/// The index keeps the low 32 bits of each field.
pub(crate) fn stat_of(metadata: &Metadata) -> Stat {
    Stat {
        mtime: stat::Time { secs: metadata.mtime() as u32, nsecs: metadata.mtime_nsec() as u32 },
        ctime: stat::Time { secs: metadata.ctime() as u32, nsecs: metadata.ctime_nsec() as u32 },
        dev: metadata.dev() as u32,
        ino: metadata.ino() as u32,
        uid: metadata.uid(),
        gid: metadata.gid(),
        size: metadata.size() as u32,
    }
}

/// Why the index is written, as the hook `post-index-change` is told.
#[derive(Clone, Copy, Default)]
pub enum Occasion {
    /// Only the index has changed.
    #[default]
    Staging,
    /// The work tree has changed too.
    Checkout,
    /// It has been reset, so skip-worktree may have changed.
    Reset,
}

/// The entries, in order of path and stage.
#[derive(Default)]
pub struct Index {
    /// Why it will next be written.
    pub occasion: Occasion,
    /// Whether its file is split or sparse. It is always written whole.
    pub was_abridged: bool,
    entries: Vec<Entry>,
    /// What its file says of its directories, until an entry changes.
    cached_trees: Trees,
    path: PathBuf,
    /// What [`fingerprint`] gave when the file was read.
    fingerprint: Option<Fingerprint>,
    /// The conflicts that there were when the file was read, or had been resolved by then.
    past_conflicts: BTreeMap<BString, Stages>,
    lock: Option<Lock>,
}

/// A file's time of change and trailing checksum. Either alone may fail to tell two versions apart.
type Fingerprint = (stat::Time, [u8; 20]);

fn fingerprint(file: &mut File) -> std::io::Result<Fingerprint> {
    let mut checksum = [0; 20];
    file.seek(SeekFrom::End(-20))?;
    file.read_exact(&mut checksum)?;
    Ok((stat_of(&file.metadata()?).mtime, checksum))
}

fn check_paths(entries: &[Entry]) -> Result<()> {
    match entries.iter().find(|entry| !paths::is_trackable(&entry.path, entry.mode == Mode::LINK)) {
        Some(bad) => Err(Error::failure(format_args!("invalid path '{}'", bad.path)).with_status(128)),
        None => Ok(()),
    }
}

impl Repo {
    /// Where the index is kept.
    pub fn index_path(&self) -> PathBuf {
        let named = process::variable("GIT_INDEX_FILE");
        named.map_or_else(|| self.git_dir.join("index"), |path| command::path(&path).to_owned())
    }

    /// Reads the index.
    pub fn index(&self) -> Result<Index> {
        let mut index = Index::read(&self.index_path())?;
        if self.work_tree.is_some()
            && self.config.flag("core.sparseCheckout", false)?
            && !self.config.flag("sparse.expectFilesOutsideOfPatterns", false)?
        {
            // A file that has been made where one was left out counts like any other.
            let worktree = Worktree::new(self)?;
            for entry in index.entries.iter_mut().filter(|entry| entry.skip_worktree) {
                entry.skip_worktree = worktree.metadata(&entry.path)?.is_none();
            }
        }
        self.staged_rules.get_or_init(|| {
            let has_rules =
                |entry: &&Entry| matches!(paths::split(&entry.path).1, b".gitignore" | b".gitattributes");
            index.entries.iter().filter(has_rules).filter(|entry| entry.mode.is_file()).cloned().collect()
        });
        Ok(index)
    }

    /// Reads the index in order to change it, and fails now if it could not be locked.
    pub fn edit_index(&self) -> Result<Index> {
        drop(Lock::take(&self.index_path())?);
        self.index()
    }
}

impl Index {
    /// Reads the index at `path`. A missing one is empty.
    pub fn read(path: &Path) -> Result<Self> {
        let mut index = Self { path: path.to_owned(), ..Self::default() };
        let failed = || format!("{}: index file open failed", path.display());
        let Some(mut file) = files::optional(File::open(path)).context(failed)? else { return Ok(index) };
        let mut data = Vec::new();
        file.read_to_end(&mut data).context(failed)?;
        let state = index_file::decode(&data)?;
        let (written, _) = *index.fingerprint.insert(fingerprint(&mut file).context(failed)?);
        index.entries = index_file::entries(&state, written, path.parent().unwrap_or(path))?;
        index.cached_trees = index_trees::cached(&state);
        index.was_abridged = state.link().is_some() || state.is_sparse();
        if !index.entries.is_sorted_by(|a, b| a.key() < b.key()) {
            return Err(fatal!("index file corrupt: unordered entries"));
        }
        index.past_conflicts =
            state.resolve_undo().and_then(|_| resolve_undo::read(&data)).unwrap_or_default();
        for stages in index.entries.chunk_by(|a, b| a.path == b.path).filter(|stages| stages[0].stage != 0) {
            let version = |stage| stages.iter().find(|entry| entry.stage == stage).map(Entry::version);
            index.past_conflicts.insert(stages[0].path.clone(), [1, 2, 3].map(version));
        }
        Ok(index)
    }

    /// An empty index that is to replace the one at `path`, which need not be readable.
    pub fn replacing(path: &Path) -> Self {
        let fingerprint = File::open(path).and_then(|mut file| fingerprint(&mut file)).ok();
        Self { path: path.to_owned(), fingerprint, ..Self::default() }
    }

    /// An index that is kept nowhere, holding `entries`.
    pub fn in_memory(entries: impl IntoIterator<Item = impl Into<Entry>>) -> Result<Self> {
        let mut index = Self::default();
        index.set_all(entries.into_iter().map(Into::into).collect())?;
        Ok(index)
    }

    pub(crate) fn is_kept_in(&self, git_dir: &Path) -> bool {
        self.path.parent() == Some(git_dir)
    }

    /// Every entry.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn entries_mut(&mut self) -> &mut Vec<Entry> {
        self.cached_trees.clear();
        &mut self.entries
    }

    /// The names of the trees that its directories amount to, by path. They need not be stored.
    pub fn trees(&self) -> Result<Trees> {
        let mut trees = self.cached_trees.clone();
        index_trees::complete(&mut trees, b"", &self.entries).map(|_| trees)
    }

    /// The entries of each path in turn: one, or those of a conflict.
    pub fn by_path(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.path == b.path)
    }

    /// The entries of `path`: none, one, or those of a conflict.
    pub fn stages(&self, path: &[u8]) -> &[Entry] {
        let rest = self.starting_at(path);
        &rest[..rest.iter().take_while(|entry| entry.path == path).count()]
    }

    /// The entry of `path`, unless that is in conflict.
    pub fn get(&self, path: &[u8]) -> Option<&Entry> {
        self.stages(path).first().filter(|entry| entry.stage == 0)
    }

    /// The entries below `directory`.
    pub fn within(&self, directory: &[u8]) -> &[Entry] {
        let prefix = paths::join(directory, b"");
        let rest = self.starting_at(&prefix);
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    fn starting_at(&self, path: &[u8]) -> &[Entry] {
        &self.entries[self.entries.partition_point(|entry| entry.path.as_slice() < path)..]
    }

    /// Whether any path is in conflict.
    pub fn has_conflicts(&self) -> bool {
        self.entries.iter().any(|entry| entry.stage != 0)
    }

    /// Brings back the conflicts that have been resolved at the `wanted` paths.
    pub fn unresolve(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<()> {
        let mut entries = Vec::new();
        for (path, versions) in self.past_conflicts.iter().filter(|(path, _)| wanted(path)) {
            for (stage, version) in (1..).zip(versions) {
                entries
                    .extend(version.map(|(mode, id)| Entry { stage, ..Entry::new(path.clone(), mode, id) }));
            }
        }
        self.set_all(entries)
    }

    /// Forgets the conflicts that have been resolved, once the files have moved on to another commit.
    pub fn forget_resolved(&mut self) {
        self.past_conflicts.clear();
    }

    /// Adds `entries` in place of all others at their paths, and of those that they clash with as file and directory.
    pub fn set_all(&mut self, mut entries: Vec<Entry>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        check_paths(&entries)?;
        let files: HashSet<&[u8]> = entries.iter().map(|entry| entry.path.as_slice()).collect();
        let directories: HashSet<&[u8]> =
            entries.iter().flat_map(|entry| paths::parents(&entry.path)).collect();
        self.entries_mut().retain(|old| {
            let path = old.path.as_slice();
            !files.contains(path)
                && !directories.contains(path)
                && !paths::parents(path).any(|parent| files.contains(parent))
        });
        // Reversed, so that the last of several entries for a path is the one that stays.
        entries.reverse();
        self.entries.append(&mut entries);
        self.entries.sort_by(|a, b| a.key().cmp(&b.key()));
        self.entries.dedup_by(|a, b| a.key() == b.key());
        Ok(())
    }

    /// Makes `entries`, which are in order, all that there is. One that is the same as before keeps its marks, and
    /// what is known of its file.
    pub fn replace_all(&mut self, entries: Vec<Entry>) -> Result<()> {
        debug_assert!(entries.is_sorted_by(|a, b| a.key() < b.key()));
        check_paths(&entries)?;
        let keep = |new: Entry| {
            let is_same =
                |old: &&Entry| new.stage == 0 && old.version() == new.version() && !old.intent_to_add;
            self.get(&new.path).filter(is_same).cloned().unwrap_or(new)
        };
        *self.entries_mut() = entries.into_iter().map(keep).collect();
        Ok(())
    }

    /// Adds `entry` in place of the same stage of its path. Stage 0 replaces a whole conflict.
    pub fn insert(&mut self, entry: Entry) -> Result<()> {
        check_paths(std::slice::from_ref(&entry))?;
        let (mut start, mut end) = self.place_of(&entry.path);
        if entry.stage != 0 {
            let stages = &self.entries[start..end];
            end = start + stages.partition_point(|old| old.stage <= entry.stage);
            start += stages.partition_point(|old| old.stage < entry.stage);
        }
        self.entries_mut().splice(start..end, [entry]);
        Ok(())
    }

    /// Removes every entry of `path`.
    pub fn remove(&mut self, path: &[u8]) {
        let (start, end) = self.place_of(path);
        self.entries_mut().drain(start..end);
    }

    fn place_of(&self, path: &[u8]) -> (usize, usize) {
        let start = self.entries.len() - self.starting_at(path).len();
        (start, start + self.stages(path).len())
    }

    /// The entries of `stage` that are above or below `path`, so that it cannot be a file there.
    pub fn clashes(&self, path: &[u8], stage: u8) -> Vec<BString> {
        let above = paths::parents(path).flat_map(|parent| self.stages(parent));
        let clashing = above.chain(self.within(path)).filter(|entry| entry.stage == stage);
        clashing.map(|entry| entry.path.clone()).collect()
    }

    /// The conflicts that have been resolved: each path, with the base's version, ours and theirs.
    pub fn resolved(&self) -> impl Iterator<Item = (&BString, &Stages)> {
        self.past_conflicts.iter().filter(|(path, _)| self.stages(path).iter().all(|entry| entry.stage == 0))
    }

    /// Keeps only the entries that are `wanted`.
    pub fn retain(&mut self, wanted: impl FnMut(&Entry) -> bool) {
        self.entries_mut().retain(wanted);
    }

    /// Removes every entry of these paths.
    pub fn remove_all(&mut self, paths: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let paths: HashSet<BString> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        self.entries_mut().retain(|entry| !paths.contains(&entry.path));
    }

    /// The files that a commit of this index would hold.
    pub fn files(&self) -> Vec<TreeEntry> {
        let committed = self.entries.iter().filter(|entry| entry.stage == 0 && !entry.intent_to_add);
        committed
            .map(|entry| TreeEntry { path: entry.path.clone(), mode: entry.mode, id: entry.id })
            .collect()
    }

    /// Takes the lock until [`Self::save`]. Call this before changing the work tree, so that the two stay in step.
    pub fn lock(&mut self) -> Result<()> {
        if self.lock.is_none() {
            let lock = Lock::take(&self.path)?;
            if File::open(&self.path).and_then(|mut file| fingerprint(&mut file)).ok() != self.fingerprint {
                return Err(fatal!(
                    "another git process changed '{}' meanwhile; try again",
                    self.path.display()
                ));
            }
            self.lock = Some(lock);
        }
        Ok(())
    }

    /// Writes the index back. The extensions that it drops are caches, which git makes again.
    pub fn save(&mut self, repo: &Repo) -> Result<()> {
        self.save_with(repo, || Ok(()))
    }

    /// Like [`Self::save`], but the new index takes effect only if `step` succeeds, which runs once it is written.
    pub fn save_with(&mut self, repo: &Repo, step: impl FnOnce() -> Result<()>) -> Result<()> {
        self.lock()?;
        if let Some(mut lock) = self.lock.take() {
            lock.write(&self.encode(repo)?)?;
            step()?;
            lock.finish()?;
        }
        self.fingerprint = File::open(&self.path).and_then(|mut file| fingerprint(&mut file)).ok();
        let occasion: [&[u8]; 2] = match std::mem::take(&mut self.occasion) {
            Occasion::Staging => [b"0", b"0"],
            Occasion::Checkout => [b"1", b"0"],
            Occasion::Reset => [b"0", b"1"],
        };
        // The hook is only notified.
        let _ = repo.run_hook("post-index-change", &occasion, Vec::new);
        Ok(())
    }

    /// The index as a file.
    pub fn encode(&self, repo: &Repo) -> Result<Vec<u8>> {
        let worktree = Worktree::new(repo)?;
        let (mut state, since) =
            (gix_index::State::new(HASH), self.fingerprint.map_or(0, |(time, _)| time.secs));
        for entry in &self.entries {
            let mut flags = Flags::from_bits_retain(u32::from(entry.stage) << 12);
            flags.set(Flags::INTENT_TO_ADD, entry.intent_to_add);
            flags.set(Flags::SKIP_WORKTREE, entry.skip_worktree);
            flags.set(Flags::EXTENDED, entry.intent_to_add || entry.skip_worktree);
            flags.set(Flags::ASSUME_VALID, entry.assume_unchanged);
            let stat =
                if repo.work_tree.is_some() { entry.verified_stat(&worktree, since) } else { entry.stat };
            let mode = gix_index::entry::Mode::from_bits_retain(entry.mode.0);
            state.dangerously_push_entry(stat, entry.id, flags, mode, entry.path.as_bstr());
        }
        let mut data = Vec::new();
        let options =
            gix_index::write::Options { extensions: gix_index::write::Extensions::None, skip_hash: false };
        state
            .write_to(&mut data, options)
            .map_err(|error| fatal!("unable to write new index file: {error}"))?;
        resolve_undo::write(&mut data, self.resolved());
        let mut hasher = gix_hash::hasher(HASH);
        hasher.update(&data);
        data.extend_from_slice(hasher.try_finalize().map_err(|error| fatal!("{error}"))?.as_slice());
        Ok(data)
    }
}
