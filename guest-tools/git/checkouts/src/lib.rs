//! Further copies of a tree: linked work trees, submodules and archives.

pub mod archive;
pub mod submodule;
pub mod worktree;

use std::path::Path;

use git_repo::{Context, Result};

/// Writes `line` and a newline to the file `path`.
fn write_line(path: &Path, line: &[u8]) -> Result<()> {
    std::fs::write(path, [line, b"\n"].concat())
        .context(|| format!("could not write to '{}'", path.display()))
}

/// Whether `path` is an empty directory, or nothing at all.
fn is_vacant(path: &Path) -> bool {
    !path.exists() || command::list_directory(path).is_ok_and(|names| names.is_empty())
}
