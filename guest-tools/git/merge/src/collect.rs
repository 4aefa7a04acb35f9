//! Listing the paths at which the three trees differ.

use std::collections::{BTreeMap, HashMap, HashSet};

use git_diff::Change;
use git_repo::{BString, EMPTY_BLOB, Mode, ObjectId, Result, fatal, paths};

use crate::trees::Merge;
use crate::{BASE, OURS, THEIRS, Version, opposite};

/// The deepest nesting that is followed, as in git.
const MAX_DEPTH: usize = 2048;

/// What the three trees have at one path.
#[derive(Clone)]
pub struct Item {
    /// The files. Renames bring them here from other paths.
    pub stages: [Option<Version>; 3],
    /// The path that each has in its own tree.
    pub names: [BString; 3],
    pub directories: [Option<ObjectId>; 3],
    /// The side to take, if two of the files were the same from the start.
    pub obvious: Option<usize>,
    /// It is a conflict whatever the contents, because it is unclear where the file belongs.
    pub has_path_conflict: bool,
}

impl Item {
    pub fn new(path: &BString) -> Self {
        let names = [path.clone(), path.clone(), path.clone()];
        Self { stages: [None; 3], names, directories: [None; 3], obvious: None, has_path_conflict: false }
    }

    /// Whether all three have the file, and at most one changed it.
    pub fn is_settled(&self) -> bool {
        self.obvious.is_some() && self.stages.iter().all(Option::is_some)
    }

    /// The side that alone has the file, if the base lacks it.
    fn added_by(&self) -> Option<usize> {
        match self.stages {
            [None, Some(_), None] => Some(OURS),
            [None, None, Some(_)] => Some(THEIRS),
            _ => None,
        }
    }

    /// Says that the file lives on under another path.
    pub fn vacate(&mut self) {
        (self.stages, self.obvious) = ([None; 3], None);
    }
}

/// Why it matters where a removed directory went.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    None,
    /// The other side added files to a directory above it.
    Ancestor,
    /// The other side added files to it.
    Itself,
}

/// What one side added and removed.
#[derive(Default)]
pub struct SideChanges {
    pub files: Vec<Change>,
    /// The removed files whose new names would affect the result.
    pub sought: HashSet<BString>,
    pub removed_directories: HashMap<BString, Interest>,
}

/// Whether the directory that is being listed may have been renamed.
#[derive(Clone, Copy, PartialEq)]
enum Removal {
    No,
    /// Only this side still has it.
    KeptBy(usize),
    /// That side has added files to it, or to one above it, which would have to move along.
    WithAdditions,
}

impl Merge<'_> {
    pub fn collect(&mut self) -> Result<()> {
        let mut pending = vec![(BString::default(), self.trees.map(Some), Removal::No, 0)];
        while let Some((directory, trees, mut removal, depth)) = pending.pop() {
            if depth > MAX_DEPTH {
                return Err(fatal!("exceeded maximum allowed tree depth"));
            }
            let items = self.list(&directory, trees)?;
            if items.iter().any(|item| item.added_by().map(Removal::KeptBy) == Some(removal)) {
                removal = Removal::WithAdditions;
            }
            for item in items {
                let path = item.names[BASE].clone();
                let inner = match item.directories {
                    _ if removal == Removal::WithAdditions => removal,
                    [Some(_), Some(_), None] => Removal::KeptBy(OURS),
                    [Some(_), None, Some(_)] => Removal::KeptBy(THEIRS),
                    _ => removal,
                };
                self.record_changes(&directory, &item, removal == Removal::WithAdditions);
                if item.directories.iter().any(Option::is_some) {
                    pending.push((path.clone(), item.directories, inner, depth + 1));
                }
                self.items.insert(path, item);
            }
        }
        Ok(())
    }

    /// The entries of `directory` that are not the same in all three `trees`.
    fn list(&self, directory: &[u8], trees: [Option<ObjectId>; 3]) -> Result<Vec<Item>> {
        let mut entries = BTreeMap::<BString, [Option<Version>; 3]>::new();
        for (side, tree) in trees.into_iter().enumerate() {
            for entry in tree.map(|tree| self.repo.objects.tree(tree)).transpose()?.unwrap_or_default() {
                entries.entry(entry.path).or_default()[side] = Some((entry.mode, entry.id));
            }
        }
        entries.retain(|_, [base, ours, theirs]| base != ours || base != theirs);
        let items = entries.into_iter().map(|(name, versions)| {
            let stages = versions.map(|version| version.filter(|(mode, _)| *mode != Mode::TREE));
            let are_same = |one: usize, other: usize| stages[one].is_some() && stages[one] == stages[other];
            let obvious = match are_same(BASE, OURS) {
                true => Some(THEIRS),
                false => (are_same(BASE, THEIRS) || are_same(OURS, THEIRS)).then_some(OURS),
            };
            let directories =
                versions.map(|version| version.filter(|(mode, _)| *mode == Mode::TREE).map(|tree| tree.1));
            Item { stages, directories, obvious, ..Item::new(&paths::join(directory, &name)) }
        });
        Ok(items.collect())
    }

    /// `may_move` says that files were added to a removed directory around `item`.
    fn record_changes(&mut self, directory: &BString, item: &Item, may_move: bool) {
        let path = &item.names[BASE];
        if let Some(side) = item.added_by().filter(|_| may_move) {
            self.changes[opposite(side)].removed_directories.insert(directory.clone(), Interest::Itself);
        }
        for side in [OURS, THEIRS] {
            let changes = &mut self.changes[side];
            if item.directories[BASE].is_some() && item.directories[side].is_none() {
                let interest = if may_move { Interest::Ancestor } else { Interest::None };
                changes.removed_directories.insert(path.clone(), interest);
            }
            let [old, new] = [item.stages[BASE], item.stages[side]];
            if old.is_some() == new.is_some() {
                continue;
            }
            if old.is_some() && (item.obvious.is_none() || may_move) {
                changes.sought.insert(path.clone());
            }
            let version = |version: Option<Version>| match version {
                Some(version) => git_diff::Version::stored(path, version),
                None => git_diff::Version::absent(path),
            };
            changes.files.extend(Change::between(version(old), version(new)));
        }
    }
}

/// Empty files are all alike, so none is taken for another's rename.
pub fn is_empty(change: &Change) -> bool {
    change.old.id == EMPTY_BLOB || change.new.id == EMPTY_BLOB
}
