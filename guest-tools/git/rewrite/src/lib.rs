//! git's subcommands that join lines of history, make commits again elsewhere, and search or annotate them.
//!
//! They keep their state in the files that git does, so either can go on with what the other began. Like git's, they
//! leave a commit that the user has a hand in to `git commit`.

pub mod am;
pub mod bisect;
pub mod merge;
pub mod merge_file;
pub mod merge_tree;
pub mod notes;
mod pick;
pub mod rebase;
mod replay;
pub mod rerere;
mod strategy;
mod todo;
mod work;

use git_repo::{Repo, Result};
pub use pick::{cherry_pick, revert};

/// Says that `command` has replaced some commits. `pairs` has a line with the old and the new name of each.
pub fn announce_rewrites(repo: &Repo, command: &str, pairs: &[u8]) -> Result<()> {
    notes::carry_over(repo, command, pairs)?;
    git_shared::hooks::notify(repo, "post-rewrite", &[command.as_bytes()], pairs);
    Ok(())
}
