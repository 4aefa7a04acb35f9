//! Leaving a step to another `git` process.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use command::{OsStrExt, Output};
use git_repo::{Context, Error, Result};

/// A command that runs `git` with `words`.
pub fn git(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Command {
    let mut command = Command::new("git");
    for word in words {
        command.arg(OsStr::from_bytes(word.as_ref()));
    }
    command
}

/// Runs `command`, and returns its exit status.
pub fn status(command: &mut Command) -> Result<u8> {
    Output::stdout().flush()?;
    let status = command.status().context(|| format!("cannot run {}", command.get_program().display()))?;
    Ok(status.code().map_or(128, |code| code as u8))
}

/// Runs `command`, and fails silently with its status if it does.
pub fn run(command: &mut Command) -> Result<()> {
    match status(command)? {
        0 => Ok(()),
        status => Err(Error::silent(status)),
    }
}

/// Like [`run`], and returns what it prints.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    Output::stdout().flush()?;
    let output = command.stderr(Stdio::inherit()).output().context(|| "cannot run git")?;
    if output.status.success() { Ok(output.stdout) } else { Err(Error::silent(1)) }
}
