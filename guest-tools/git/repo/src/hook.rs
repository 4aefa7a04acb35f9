//! Hooks. They run as any other program in the sandbox does, and one that cannot start counts as failed.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use command::{OsStrExt, Output};

use crate::{Error, Repo, Result, report, signals};

impl Repo {
    /// The command that runs the hook `name`, if there is one. What it prints goes to standard error.
    pub fn hook(&self, name: &str) -> Result<Option<Command>> {
        let path = self.hook_path(name);
        let Ok(metadata) = path.metadata() else { return Ok(None) };
        if metadata.mode() & 0o100 == 0 {
            if self.config.wants_advice("ignoredHook")
                && self.mentioned_hooks.borrow_mut().insert(name.into())
            {
                report::hint(format_args!(
                    "The '{}' hook was ignored because it's not set as executable.\n\
                     You can disable this warning with `git config advice.ignoredHook false`.",
                    path.display()
                ));
            }
            return Ok(None);
        }
        Output::stdout().flush()?;
        // The shell also runs a script that has no `#!` line.
        let mut command = Command::new("sh");
        command.args(["-c", "exec \"$0\" \"$@\""]).arg(Path::new(".").join(&path));
        command.env("GIT_PREFIX", OsStr::from_bytes(&self.prefix)).stdin(Stdio::null());
        command.stdout(io::stderr().as_fd().try_clone_to_owned()?);
        Ok(Some(command))
    }

    /// Runs the hook `name`, if there is one, on what `input` makes. Fails with status 1 if the hook does.
    pub fn run_hook(&self, name: &str, arguments: &[&[u8]], input: impl FnOnce() -> Vec<u8>) -> Result<()> {
        let Some(mut command) = self.hook(name)? else { return Ok(()) };
        command.args(arguments.iter().map(|argument| OsStr::from_bytes(argument)));
        let mut hook = command.stdin(Stdio::piped()).spawn()?;
        if let Some(mut pipe) = hook.stdin.take() {
            // A hook need not read its input.
            let _ = signals::without_sigpipe(|| pipe.write_all(&input()));
        }
        if hook.wait()?.success() { Ok(()) } else { Err(Error::silent(1)) }
    }
}
