//! Running one shell in one sandbox, on this process's standard streams.

use std::path::Path;

use anyhow::Result;
use futures::executor::block_on;
use wentle::{Error, Runtime};

use crate::{Cli, diff, say, script, terminal};

/// Returns the status to exit with.
pub fn run(runtime: &Runtime, cli: Cli) -> Result<u8> {
    diff::check(cli.diff.as_deref(), &cli.grants)?;

    let mut sandbox = cli.grants.sandbox(runtime)?;
    let mut args = cli.file;
    if let Some(script) = cli.script {
        args = ["-c".into(), "--".into()].into_iter().chain(script).chain(args).collect();
    } else if let Some(file) = args.first_mut() {
        let path;
        (sandbox, path) = script::install(Path::new(file), &cli.grants, sandbox)?;
        *file = path.into();
        args.insert(0, "--".into());
    }
    let sandbox = sandbox.build()?;
    let patch = cli.diff.as_deref().map(diff::create).transpose()?;

    let mut bash = terminal::connect(sandbox.command("/bin/bash").arg0("bash").args(args));
    if let (Some(_), Some(term)) = (terminal::find(), std::env::var_os("TERM")) {
        bash = bash.env("TERM", term).envs(cli.grants.variables());
    }
    let (status, ended_by) =
        terminal::bridge(bash, cli.grants.has_time_limit()).map_err(|error| match error.downcast_ref() {
            Some(Error::Limit(limit)) => {
                anyhow::anyhow!("cannot start the shell: {}", cli.grants.describe(*limit))
            }
            _ => error,
        })?;

    if let Some(limit) = status.limit() {
        say(format_args!("{}", cli.grants.describe(limit)));
    }
    match sandbox.process_count() {
        0 => {}
        1 => say(format_args!("ending 1 process that was left in the background")),
        count => say(format_args!("ending {count} processes that were left in the background")),
    }
    if let Some(patch) = patch {
        diff::warn(block_on(diff::write(&sandbox, patch))?);
    }
    Ok(ended_by.map_or(status.shell_code(), |signal| 128 + signal as u8))
}
