//! Running one shell in one sandbox, on this process's standard streams.

use std::fs::File;
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Context, Result, ensure};
use futures::executor::block_on;
use rustix::stdio;
use rustix::termios::isatty;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;
use wentle::{Child, Command, Error, ExitStatus, Handle, MountMode, Runtime, Sandbox, Signal, Stdio};

use crate::{Cli, relay, say, script, terminal};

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

    let mut bash = connect(sandbox.command("/bin/bash").arg0("bash").args(args));
    if let (Some(_), Some(term)) = (terminal::find(), std::env::var_os("TERM")) {
        bash = bash.env("TERM", term).envs(cli.grants.variables());
    }
    let (status, ended_by) = bridge(bash).map_err(|error| match error.downcast_ref() {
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

/// Each stream is a terminal in the guest exactly when it is one here.
fn connect(command: Command) -> Command {
    let kind = |fd: BorrowedFd| if isatty(fd) { Stdio::Terminal } else { Stdio::Piped };
    let identity = |fd: BorrowedFd| rustix::fs::fstat(fd).ok().map(|stat| (stat.st_dev, stat.st_ino));
    // After `2>&1`, only one pipe keeps the two in order.
    let shared = identity(stdio::stdout()) == identity(stdio::stderr());
    let command = match terminal::find() {
        Some(terminal) => command.pty(terminal::size(terminal)),
        None => command,
    };
    let stderr = if shared { Stdio::Stdout } else { kind(stdio::stderr()) };
    command.stdin(kind(stdio::stdin())).stdout(kind(stdio::stdout())).stderr(stderr)
}

/// Runs the command to its end. Returns its status, and the signal that ended this program early, if one did.
fn bridge(command: Command) -> Result<(ExitStatus, Option<i32>)> {
    let signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH])?;
    let on_keyboard = isatty(stdio::stdin());
    let _raw =
        on_keyboard.then(terminal::RawMode::enter).transpose().context("cannot set up the terminal")?;
    let child = command.spawn()?;
    let (handle, ended_by) = (child.handle(), Arc::new(OnceLock::new()));
    let Child { stdin, stdout, stderr, echo, .. } = child;

    thread::spawn({
        let (handle, ended_by) = (handle.clone(), ended_by.clone());
        move || obey(signals, &handle, &ended_by)
    });
    if let Some(stdin) = stdin {
        thread::spawn(move || if on_keyboard { terminal::forward_keys(stdin) } else { relay::feed(stdin) });
    }
    let others = [(stderr, stdio::stderr()), (echo, stdio::stdin())].into_iter();
    let others: Vec<_> =
        others.filter_map(|(from, to)| from.map(|it| thread::spawn(move || relay::drain(it, to)))).collect();
    let written = stdout.map_or(Ok(()), |stdout| relay::drain(stdout, stdio::stdout()));
    let written =
        others.into_iter().filter_map(|thread| thread.join().ok()).fold(written, std::io::Result::and);
    let status = block_on(handle.wait());
    written.context("cannot write the script's output")?;
    Ok((status, ended_by.get().copied()))
}

fn obey(mut signals: Signals, handle: &Handle, ended_by: &OnceLock<i32>) {
    for signal in signals.forever() {
        match signal {
            SIGWINCH => _ = terminal::find().map(|terminal| handle.resize(terminal::size(terminal))),
            SIGINT => _ = handle.signal_group(Signal::INT),
            SIGQUIT => _ = handle.signal_group(Signal::QUIT),
            _ => {
                ended_by.get_or_init(|| signal);
                handle.kill();
            }
        }
    }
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
