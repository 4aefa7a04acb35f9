//! Running one shell in one sandbox, on this process's standard streams.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use futures::executor::block_on;
use wentle::{Error, MountMode, Runtime, Sandbox};

use crate::{Cli, say, script, terminal};

/// Returns the status to exit with.
pub fn run(runtime: &Runtime, cli: Cli) -> Result<u8> {
    let has_cow = cli.grants.mounts.iter().any(|mount| mount.mode == MountMode::CopyOnWrite);
    ensure!(cli.diff.is_none() || has_cow, "--diff needs a copy-on-write mount: --mount HOST:GUEST:cow");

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
    // Opened now, so that a bad path is not discovered only after the work is done.
    let create = |path: &Path| File::create(path).with_context(|| format!("--diff {}", path.display()));
    let diff = cli.diff.as_deref().map(create).transpose()?;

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
    if let Some(diff) = diff {
        write_diff(&sandbox, diff)?;
    }
    Ok(ended_by.map_or(status.shell_code(), |signal| 128 + signal as u8))
}

fn write_diff(sandbox: &Sandbox, file: File) -> Result<()> {
    let (_, report) = block_on(sandbox.write_patch(file)).context("cannot write the patch")?;
    if let Some(first) = report.omitted.first() {
        let (count, path) = (report.omitted.len(), first.path.display());
        say(format_args!(
            "the patch leaves out {count} changes under .git or to hidden files, such as {path:?}"
        ));
    }
    for change in report.conflicts {
        say(format_args!("{:?} was changed on the host too", change.host_path));
    }
    Ok(())
}
