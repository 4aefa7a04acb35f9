//! Merges files, trees and commits, with the results of git's `ort` strategy.
//!
//! A merge only adds objects: it touches neither the index nor the work tree. It lists the paths at which the three
//! trees differ, follows renamed files and directories, settles each path, and edits our tree into the result. A
//! subtree that all three share is never read.
//!
//! Whatever comes in threes is in the order base, ours, theirs.

mod collect;
mod commits;
mod contents;
mod directories;
mod edit;
mod options;
mod renames;
mod resolve;
mod submodule;
mod subtree;
mod trees;
mod versions;

pub use commits::merge_commits;
pub use contents::{Contents, merge_contents};
pub use edit::edit_tree;
pub use options::{DirectoryRenames, Options};
pub use trees::{Merged, Note, merge_trees};

/// What is at a path.
pub type Version = (git_repo::Mode, git_repo::ObjectId);

const BASE: usize = 0;
const OURS: usize = 1;
const THEIRS: usize = 2;

/// The side across from `side`.
fn opposite(side: usize) -> usize {
    OURS + THEIRS - side
}
