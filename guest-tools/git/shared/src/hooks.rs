//! Hooks that decide whether a command goes on, and hooks that are only told.

use std::ffi::OsStr;
use std::path::Path;

use command::OsStrExt;
use git_repo::{Error, Repo, Result};

/// Whether there is a file for the hook `name`.
pub fn exists(repo: &Repo, name: &str) -> bool {
    repo.hook_path(name).is_file()
}

/// Runs the hook `name`, if there is one, and fails with status 1 if it does. It is to see the index at `index`.
pub fn run(repo: &Repo, name: &str, arguments: &[&[u8]], index: Option<&Path>) -> Result<()> {
    let Some(mut hook) = repo.hook(name)? else { return Ok(()) };
    hook.args(arguments.iter().map(|argument| OsStr::from_bytes(argument)));
    hook.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    if hook.status()?.success() { Ok(()) } else { Err(Error::silent(1)) }
}

/// Runs a hook that is only notified of what has been done, and cannot fail the command.
pub fn notify(repo: &Repo, name: &str, arguments: &[&[u8]], input: &[u8]) {
    if let Err(error) = repo.run_hook(name, arguments, || input.into()) {
        error.report();
    }
}
