//! Compares trees, the index and files as git does, and writes and reads its patches.
//!
//! [`compare`] lists the [`Change`]s between two states. A [`Differ`] finds the renames among them, filters
//! them and writes them as its [`Options`] say.
//!
//! ```no_run
//! use git_diff::{Differ, Formats, Options, compare};
//! use git_repo::{EMPTY_TREE, Pathspec, Repo};
//!
//! let repo = Repo::open()?;
//! let mut options = Options::new(&repo.config)?;
//! options.formats = Formats { shortstat: true, summary: true, ..Formats::default() };
//! let differ = Differ::new(Some(&repo), &repo.config, options)?;
//! let changes = compare::trees(&repo, EMPTY_TREE, repo.head_tree()?, &Pathspec::default())?;
//! differ.print(&differ.refine(changes)?)?;
//! # git_repo::Result::Ok(())
//! ```

mod change;
pub mod colour;
pub mod compare;
mod differ;
mod options;
pub mod patch;
mod pickaxe;
mod put;
mod renames;
mod render;
mod rewrites;
pub mod text;

pub use change::{Change, Origin, Status, Version};
pub use differ::{Differ, Driver};
pub use options::{Formats, Listing, Options};
pub use put::Piece;
pub use renames::{Detection, Renames};
pub use render::{
    Amount, FileStat, MergedFile, Outcome, Palette, Shares, Sink, abbreviate_rename, write_totals,
};

#[cfg(test)]
mod tests;
