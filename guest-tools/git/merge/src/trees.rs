//! A merge of three trees: its state, its steps and its outcome.

use std::collections::BTreeMap;

use git_repo::{BString, Entry, ObjectId, Repo, Result};

use crate::collect::{Item, SideChanges};
use crate::{OURS, Options, Version, edit_tree, subtree};

/// The outcome of a merge.
pub struct Merged {
    /// What the work tree is to hold, conflict markers included.
    pub tree: ObjectId,
    /// The stages of the paths that are in conflict, in the index's order.
    pub conflicts: Vec<Entry>,
    /// What the user is to be told, in order of path.
    pub notes: Vec<Note>,
    /// Whether it may be committed as it is. A conflict of directories leaves no stages.
    pub is_clean: bool,
}

impl Merged {
    /// A merge that just takes `tree`.
    pub fn clean(tree: ObjectId) -> Self {
        Self { tree, conflicts: Vec::new(), notes: Vec::new(), is_clean: true }
    }
}

/// A remark about some paths.
pub struct Note {
    /// Its kind, in words that scripts may rely on.
    pub kind: &'static str,
    /// The paths, the chief one first.
    pub paths: Vec<BString>,
    /// The line for people.
    pub text: String,
}

/// A merge in progress.
pub(crate) struct Merge<'a> {
    pub repo: &'a Repo,
    pub options: &'a Options,
    pub trees: [ObjectId; 3],
    pub labels: [BString; 3],
    /// How many merges wait for this one to make their base.
    pub depth: u16,
    /// The paths at which the trees differ.
    pub items: BTreeMap<BString, Item>,
    /// What each side added and removed. The base's is unused.
    pub changes: [SideChanges; 3],
    /// The files that the items have come to.
    pub results: BTreeMap<BString, Option<Version>>,
    pub conflicts: Vec<Entry>,
    pub notes: Vec<Note>,
    pub has_directory_conflicts: bool,
}

/// Merges three `trees`. The `labels` name them in conflict markers and notes.
pub fn merge_trees(
    repo: &Repo,
    options: &Options,
    trees: [ObjectId; 3],
    labels: [&[u8]; 3],
) -> Result<Merged> {
    merge_at_depth(repo, options, trees, labels, 0)
}

pub(crate) fn merge_at_depth(
    repo: &Repo,
    options: &Options,
    mut trees: [ObjectId; 3],
    labels: [&[u8]; 3],
    depth: u16,
) -> Result<Merged> {
    if let Some(path) = &options.subtree {
        let [base, ours, theirs] = trees;
        trees = [subtree::align(repo, base, ours, path)?, ours, subtree::align(repo, theirs, ours, path)?];
    }
    let (items, changes, results, conflicts, notes) = Default::default();
    let labels = labels.map(BString::from);
    let mut merge = Merge {
        repo,
        options,
        trees,
        labels,
        depth,
        items,
        changes,
        results,
        conflicts,
        notes,
        has_directory_conflicts: false,
    };
    merge.collect()?;
    merge.follow_renames()?;
    merge.resolve_all()?;

    let Merge { results, mut conflicts, mut notes, has_directory_conflicts, .. } = merge;
    conflicts.sort_by(|a, b| (&a.path, a.stage).cmp(&(&b.path, b.stage)));
    notes.sort_by(|a, b| a.paths[0].cmp(&b.paths[0]));
    let is_clean = conflicts.is_empty() && !has_directory_conflicts;
    Ok(Merged { tree: edit_tree(repo, trees[OURS], &results)?, conflicts, notes, is_clean })
}

impl Merge<'_> {
    pub fn note(&mut self, kind: &'static str, paths: &[&BString], text: String) {
        self.notes.push(Note { kind, paths: paths.iter().map(|&path| path.clone()).collect(), text });
    }

    pub fn item(&mut self, path: &BString) -> &mut Item {
        self.items.entry(path.clone()).or_insert_with(|| Item::new(path))
    }
}
