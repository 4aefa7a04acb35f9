//! `GIT_TRACE_SETUP`, which shows what repository a command has found.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::process::variable;
use crate::{Repo, config, paths, report};

/// Reports where `repo` is, if the variable asks for that. `named` is what `GIT_DIR` was at the start.
pub fn setup(repo: &Repo, named: Option<&[u8]>) {
    let Some(sink) = variable("GIT_TRACE_SETUP") else { return };
    let top = repo.work_tree.as_deref();
    // The directory from which paths start.
    let base = top.filter(|top| repo.start_dir.starts_with(top)).unwrap_or(&repo.start_dir);
    let is_placed = variable("GIT_WORK_TREE").is_some() || repo.config.string("core.worktree").is_some();
    let has_moved = base != repo.start_dir;
    let short = match named.map(command::path) {
        Some(named) => Some(named).filter(|named| !has_moved && repo.start_dir.join(named).is_dir()),
        None if repo.git_dir == base.join(".git") && !(has_moved && is_placed) => Some(Path::new(".git")),
        None => Some(Path::new(".")).filter(|_| repo.git_dir == repo.start_dir && !has_moved),
    };
    let git_dir = short.unwrap_or(&repo.git_dir);
    let facts = [
        ("git_dir", Some(paths::bytes(git_dir))),
        (
            "git_common_dir",
            Some(paths::bytes(if repo.common_dir == repo.git_dir { git_dir } else { &repo.common_dir })),
        ),
        ("worktree", top.map(paths::bytes)),
        ("cwd", Some(paths::bytes(base))),
        ("prefix", Some(repo.prefix.as_ref()).filter(|_| has_moved)),
    ];
    let lines =
        facts.map(|(name, value)| format!("setup: {name}: {}", value.unwrap_or("(null)".into()))).join("\n");
    if sink.starts_with(b"/") {
        // A trace never makes a command fail.
        let _ = File::options()
            .append(true)
            .create(true)
            .open(command::path(&sink))
            .map(|mut file| writeln!(file, "{lines}"));
    } else if config::parse_bool(&sink) == Some(true) {
        report::note(lines);
    }
}
