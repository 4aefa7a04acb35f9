//! Hooks. They run as any other program in the sandbox does, and one that cannot start counts as failed.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use command::{OsStrExt, Output};
use git_repo::{Error, Repo, Result, report};

/// Whether there is a file for the hook `name`.
pub fn exists(repo: &Repo, name: &str) -> bool {
    repo.hook_path(name).is_file()
}

/// Runs the hook `name`, if there is one, and fails with status 1 if it does. It is to see the index at `index`.
pub fn run(repo: &Repo, name: &str, arguments: &[&[u8]], index: Option<&Path>) -> Result<()> {
    start(repo, name, arguments, index, b"")
}

/// The `input` must fit in a pipe.
fn start(repo: &Repo, name: &str, arguments: &[&[u8]], index: Option<&Path>, input: &[u8]) -> Result<()> {
    let path = repo.hook_path(name);
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    if metadata.mode() & 0o100 == 0 {
        if repo.config.wants_advice("ignoredHook") {
            report::hint(format_args!(
                "The '{}' hook was ignored because it's not set as executable.\n\
                 You can disable this warning with `git config advice.ignoredHook false`.",
                path.display()
            ));
        }
        return Ok(());
    }
    Output::stdout().flush()?;
    // The shell also runs a script that has no `#!` line.
    let mut command = Command::new("sh");
    command.args(["-c", "exec \"$0\" \"$@\""]).arg(Path::new(".").join(&path));
    command.args(arguments.iter().map(|argument| OsStr::from_bytes(argument)));
    command
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
        .env("GIT_PREFIX", OsStr::from_bytes(&repo.prefix));
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(input)?;
    drop(writer);
    command.stdin(reader).stdout(io::stderr().as_fd().try_clone_to_owned()?);
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Error::silent(1)),
        Err(error) => Err(Error::failure(format_args!(
            "cannot run {}: {}",
            path.display(),
            command::error_text(&error)
        ))),
    }
}

/// Runs a hook that is only notified of what has been done, and cannot fail the command.
pub fn notify(repo: &Repo, name: &str, arguments: &[&[u8]], input: &[u8]) {
    if let Err(error) = start(repo, name, arguments, None, input) {
        error.report();
    }
}
