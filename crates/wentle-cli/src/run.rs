//! Running one shell in one sandbox, on this process's standard streams.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use wentle::{Error, Runtime, Sandbox};

use crate::diff::{self, Diff};
use crate::{Cli, OWN_ERROR, publish, say, script, terminal};

/// Returns the status to exit with.
pub fn run(runtime: &Runtime, cli: Cli) -> Result<u8> {
    let mut sandbox = diff::prepare(cli.diff.as_deref(), &cli.grants, cli.grants.sandbox(runtime)?)?;
    let mut args = cli.file;
    if let Some(script) = cli.script {
        args = ["-c".into(), "--".into()].into_iter().chain(script).chain(args).collect();
    } else if let Some(file) = args.first_mut() {
        let path;
        (sandbox, path) = script::install(Path::new(file), &cli.grants, sandbox)?;
        *file = path.into();
        args.insert(0, "--".into());
    }
    let sandbox = Arc::new(sandbox.build()?);
    publish::start(&cli.publish, &sandbox)?;
    let diff = cli.diff.as_deref().map(|path| Diff::create(path, &cli.grants)).transpose()?;
    let save = diff.map(|diff| saving_once(diff, sandbox.clone()));

    let mut bash = terminal::connect(sandbox.command("/bin/bash").arg0("bash").args(args));
    if let (Some(_), Some(term)) = (terminal::find(), std::env::var_os("TERM")) {
        bash = bash.env("TERM", term).envs(cli.grants.variables());
    }
    let bridged = terminal::bridge(bash, cli.grants.has_time_limit(), save.clone());
    let save = || save.as_ref().is_none_or(|save| save());
    let (status, ended_by) =
        bridged.inspect_err(|_| _ = save()).map_err(|error| match error.downcast_ref() {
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
    let code = ended_by.map_or(status.shell_code(), |signal| 128 + signal as u8);
    Ok(if save() || code != 0 { code } else { OWN_ERROR })
}

/// The first thread to call this writes the patch, and any other waits for that.
fn saving_once(mut diff: Diff, sandbox: Arc<Sandbox>) -> terminal::Save {
    let is_whole = LazyLock::new(move || {
        let outcome = diff.write(&sandbox).inspect_err(|error| say(format_args!("{error:#}")));
        outcome.is_ok_and(|outcome| {
            let lines = outcome.messages();
            if !lines.is_empty() {
                say(format_args!("{}", lines.join("\nwentle: ")));
            }
            outcome.is_whole()
        })
    });
    Arc::new(move || *is_whole)
}
