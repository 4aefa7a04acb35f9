//! Lists the changes between trees, the index and the work tree, in order of path.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use git_repo::{
    BString, EMPTY_TREE, Entry, FileState, IgnoreSubmodules, Index, Kind, Mode, ObjectId, Pathspec, Repo,
    Result, TreeEntry, Worktree, fatal, paths,
};

use crate::{Change, MergedFile, Origin, Status, Version};

/// Pairs the items of two sorted lists.
fn align<A, B>(
    old: Vec<A>,
    new: Vec<B>,
    order: impl Fn(&A, &B) -> Ordering,
) -> impl Iterator<Item = (Option<A>, Option<B>)> {
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = old.peek().zip(new.peek()).map_or(Ordering::Equal, |(a, b)| order(a, b));
        let pair = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
        (pair.0.is_some() || pair.1.is_some()).then_some(pair)
    })
}

fn version(path: &[u8], entry: Option<TreeEntry>) -> Version {
    entry.map_or_else(|| Version::absent(path), |entry| Version::stored(path, (entry.mode, entry.id)))
}

fn walk_trees(
    repo: &Repo,
    (old, new): (ObjectId, ObjectId),
    pathspec: &Pathspec,
    mut visit: impl FnMut(Change) -> ControlFlow<()>,
) -> Result<()> {
    fn sort_key(entry: &TreeEntry) -> impl Iterator<Item = &u8> {
        entry.path.iter().chain((entry.mode == Mode::TREE).then_some(&b'/'))
    }
    let root = |id| Some(TreeEntry { path: BString::default(), mode: Mode::TREE, id });
    let mut pending = vec![(BString::default(), root(old), root(new))];
    while let Some((path, old, new)) = pending.pop() {
        let is = |mode| [&old, &new].into_iter().flatten().any(|entry| entry.mode == mode);
        if !is(Mode::TREE) {
            let is_wanted =
                pathspec.matches_entry(&path, if is(Mode::SUBMODULE) { Mode::SUBMODULE } else { Mode::FILE });
            let change =
                is_wanted.then(|| Change::between(version(&path, old), version(&path, new))).flatten();
            if change.is_some_and(|change| visit(change).is_break()) {
                break;
            }
        } else if !path.is_empty() && paths::parents(&path).count() >= repo.objects.max_depth {
            return Err(fatal!("exceeded maximum allowed tree depth"));
        } else if old != new && pathspec.may_match_within(&path) {
            let ids = [old, new].map(|tree| tree.map_or(EMPTY_TREE, |tree| tree.id));
            let [old, new] = repo.objects.unshared_entries(ids)?;
            let start = pending.len();
            for (old, new) in align(old, new, |a, b| sort_key(a).cmp(sort_key(b))).filter(|(a, b)| a != b) {
                let name = old.as_ref().or(new.as_ref()).map_or(&[][..], |entry| &entry.path);
                pending.push((paths::join(&path, name), old, new));
            }
            pending[start..].reverse();
        }
    }
    Ok(())
}

/// The changes from one tree to another.
pub fn trees(repo: &Repo, old: ObjectId, new: ObjectId, pathspec: &Pathspec) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    walk_trees(repo, (old, new), pathspec, |change| {
        changes.push(change);
        ControlFlow::Continue(())
    })?;
    Ok(changes)
}

/// Whether two trees differ in what `pathspec` matches.
pub fn trees_differ(repo: &Repo, old: ObjectId, new: ObjectId, pathspec: &Pathspec) -> Result<bool> {
    let mut differ = false;
    walk_trees(repo, (old, new), pathspec, |_| {
        differ = true;
        ControlFlow::Break(())
    })?;
    Ok(differ)
}

/// Every file of a tree, as a version.
pub fn files(repo: &Repo, tree: ObjectId, pathspec: &Pathspec) -> Result<Vec<Version>> {
    Ok(trees(repo, EMPTY_TREE, tree, pathspec)?.into_iter().map(|change| change.new).collect())
}

fn matching<'a>(index: &'a Index, pathspec: &Pathspec) -> Vec<&'a [Entry]> {
    index.by_path().filter(|stages| pathspec.matches_entry(&stages[0].path, stages[0].mode)).collect()
}

/// The files of `tree` and the entries of `index`, without the directories that are the same in both.
fn unshared<'a>(repo: &Repo, tree: ObjectId, index: &'a Index) -> Result<(Vec<TreeEntry>, Vec<&'a [Entry]>)> {
    let by_path = |entries: &'a [Entry]| entries.chunk_by(|a, b| a.path == b.path);
    let (staged, mut rest, mut entries) = (index.trees()?, index.entries(), Vec::new());
    let files = repo.objects.flatten_except(tree, &Pathspec::default(), &mut |directory| {
        let is_shared = staged.get(&directory.path) == Some(&directory.id);
        if is_shared {
            let prefix = paths::join(&directory.path, b"");
            let (before, after) = rest.split_at(rest.partition_point(|entry| entry.path < prefix));
            entries.extend(by_path(before));
            rest = &after[after.partition_point(|entry| entry.path.starts_with(&prefix))..];
        }
        is_shared
    })?;
    entries.extend(by_path(rest));
    Ok((files, entries))
}

/// Compares each of a tree's `files` with what `change` makes of its `entries` in the index. An entry that matches the
/// tree is passed over if it `is_unchanged`.
fn against_index<'i>(
    (files, entries): (Vec<TreeEntry>, Vec<&'i [Entry]>),
    mut is_unchanged: impl FnMut(&'i Entry) -> bool,
    change: impl Fn(Version, &[Entry]) -> Result<Option<Change>>,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for pair in align(files, entries, |file, stages| file.path.cmp(&stages[0].path)) {
        changes.extend(match pair {
            (Some(file), Some([entry]))
                if entry.stage == 0 && entry.version() == (file.mode, file.id) && is_unchanged(entry) =>
            {
                None
            }
            (file, Some(stages)) => change(version(&stages[0].path, file), stages)?,
            (file, None) => file.and_then(|file| {
                Change::between(
                    Version::stored(&file.path, (file.mode, file.id)),
                    Version::absent(&file.path),
                )
            }),
        });
    }
    Ok(changes)
}

/// What is staged, compared with `tree`. A path that is only intended to be added is not there yet.
pub fn tree_to_index(repo: &Repo, tree: ObjectId, index: &Index, pathspec: &Pathspec) -> Result<Vec<Change>> {
    let sides = match pathspec.is_empty() {
        true => unshared(repo, tree, index)?,
        false => (repo.objects.flatten(tree, pathspec)?, matching(index, pathspec)),
    };
    against_index(
        sides,
        |entry| !entry.intent_to_add,
        |old, stages| {
            let entry = &stages[0];
            Ok(match entry.stage {
                0 => Change::between(old, staged(entry)),
                _ => Some(Change { status: Status::Unmerged, old, new: Version::absent(&entry.path) }),
            })
        },
    )
}

fn staged(entry: &Entry) -> Version {
    if entry.intent_to_add {
        Version::absent(&entry.path)
    } else {
        Version::stored(&entry.path, entry.version())
    }
}

/// The tracked files of the work tree.
pub struct WorkFiles<'a> {
    repo: &'a Repo,
    worktree: Worktree<'a>,
    index: &'a Index,
    /// The changes within submodules that do not count, if the settings are not to decide.
    pub overlooked: Option<IgnoreSubmodules>,
}

impl<'a> WorkFiles<'a> {
    /// The files that `index` tracks.
    pub fn new(repo: &'a Repo, index: &'a Index) -> Result<Self> {
        repo.require_work_tree()?;
        Ok(Self { repo, worktree: Worktree::new(repo)?, index, overlooked: None })
    }

    fn version(&self, entry: &Entry) -> Result<Version> {
        let path = &entry.path;
        let mut version = match self.worktree.state(entry)? {
            FileState::Deleted => Version::absent(path),
            FileState::Unchanged => Version::stored(path, entry.version()),
            FileState::Changed(mode) => {
                let id = match mode {
                    Mode::SUBMODULE => self.worktree.submodule_head(path).unwrap_or(entry.id),
                    _ => git_repo::hash(Kind::Blob, &self.worktree.read(path, Some(entry))?)?,
                };
                Version { path: path.clone(), mode, id, origin: Origin::WorkTree(entry.clone().into()) }
            }
        };
        if version.mode == Mode::SUBMODULE {
            let overlooked = IgnoreSubmodules::given(self.repo, path, self.overlooked)?
                .unwrap_or(IgnoreSubmodules::Untracked);
            if overlooked < IgnoreSubmodules::Dirty {
                let mut state = self.worktree.submodule(path)?;
                state.untracked &= overlooked == IgnoreSubmodules::Nothing;
                if state.modified || state.untracked {
                    version.origin = Origin::DirtySubmodule(state);
                }
            }
        }
        Ok(version)
    }

    /// The changes since `tree`, staged or not.
    pub fn since_tree(&self, tree: ObjectId, pathspec: &Pathspec) -> Result<Vec<Change>> {
        let sides = (self.repo.objects.flatten(tree, pathspec)?, matching(self.index, pathspec));
        against_index(sides, self.worktree.skim(), |old, stages| {
            Ok(Change::between(old, self.version(&stages[0])?))
        })
    }

    /// The changes that are not staged. A conflict is listed as such, and then compared with its version in
    /// `stage`.
    pub fn since_index(&self, pathspec: &Pathspec, stage: u8) -> Result<Vec<Change>> {
        let (mut changes, mut is_unchanged) = (Vec::new(), self.worktree.skim());
        for stages in matching(self.index, pathspec) {
            let first = &stages[0];
            if first.stage == 0 && is_unchanged(first) {
                continue;
            }
            if first.stage != 0 {
                let new = Version { mode: self.version(first)?.mode, ..Version::absent(&first.path) };
                changes.push(Change { status: Status::Unmerged, old: Version::absent(&first.path), new });
            }
            if let Some(entry) = stages.iter().find(|entry| entry.stage == 0 || entry.stage == stage) {
                let new = self.version(entry)?;
                let old =
                    if new.exists() { staged(entry) } else { Version::stored(&entry.path, entry.version()) };
                changes.extend(Change::between(old, new));
            }
        }
        Ok(changes)
    }

    /// The conflicts in which both sides have a version, each compared with both.
    pub fn conflicts(&self, pathspec: &Pathspec) -> Result<Vec<MergedFile>> {
        let mut conflicts = Vec::new();
        for stages in matching(self.index, pathspec) {
            if let [.., ours @ Entry { stage: 2, .. }, theirs] = stages {
                let parents = [ours, theirs].map(|entry| (Status::Modified, staged(entry))).into();
                conflicts.push(MergedFile { parents, result: self.version(ours)?, is_conflict: true });
            }
        }
        Ok(conflicts)
    }
}
