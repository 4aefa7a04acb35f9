//! git's subcommands that join lines of history, or make commits again elsewhere.
//!
//! They keep their state in the files that git does, so either can go on with what the other began. Like git's, they
//! leave a commit that the user has a hand in to `git commit`.

pub mod merge;
pub mod merge_file;
pub mod merge_tree;
pub mod rerere;
mod strategy;
mod work;

use git_repo::{Repo, Result};

/// Says that `command` has replaced some commits. `pairs` has a line with the old and the new name of each.
pub fn announce_rewrites(repo: &Repo, command: &str, pairs: &[u8]) -> Result<()> {
    git_shared::hooks::notify(repo, "post-rewrite", &[command.as_bytes()], pairs);
    Ok(())
}
