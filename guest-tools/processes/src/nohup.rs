//! `nohup`.

use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use command::sys::fd::{self, OpenFlags};
use command::sys::{self, Disposition, Signal, tty};
use command::{Args, Context, Result, quote, warn};
use gnu_options::Options;
use posix_process::exec::{self, Environment};

use crate::exec_command;

gnu_options::options! {
    enum Opt, "COMMAND [ARGUMENT]...",
        "Run COMMAND immune to hangups, with output for a terminal added to nohup.out.";
}

/// Runs a command that outlives its terminal.
pub fn nohup(args: Args) -> Result<u8> {
    command::set_failure_status(if std::env::var_os("POSIXLY_CORRECT").is_some() {
        127
    } else {
        exec::OWN_FAILURE
    });
    let mut parser = Opt::parser(args).stop_at_operand();
    parser.next_option()?;
    let command = parser.operands();
    gnu_options::expect_operands(&command, 1, usize::MAX)?;
    let redirect = |from, to| fd::dup2(from, to, OpenFlags::empty()).map_err(sys::io_error);
    let [input, output, errors] = [0, 1, 2].map(tty::is_terminal);
    let mut notes = Vec::new();
    if input {
        // Open for writing only, so that a read fails rather than seems to end.
        redirect(File::options().write(true).open("/dev/null")?.as_raw_fd(), 0)?;
        notes.push("ignoring input".into());
    }
    if output {
        let (path, log) = open_log()?;
        redirect(log.into_raw_fd(), 1)?;
        notes.push(format!("appending output to {}", quote::always(path)));
    } else if errors {
        notes.push("redirecting stderr to stdout".into());
    }
    if !notes.is_empty() {
        warn(notes.join(" and "));
    }
    let terminal = fd::dup(2, 3, OpenFlags::CLOEXEC);
    if errors {
        redirect(1, 2)?;
    }
    sys::signal::set(Signal::HUP, Disposition::Ignore).map_err(sys::io_error)?;
    let failure = exec_command(&command, &Environment::inherited()?);
    terminal.map_or(Ok(()), |terminal| redirect(terminal, 2))?;
    Err(failure)
}

fn open_log() -> Result<(PathBuf, File)> {
    const NAME: &str = "nohup.out";
    let open = |path: PathBuf| {
        File::options().append(true).create(true).mode(0o600).open(&path).map(|file| (path, file))
    };
    let at_home =
        |error| std::env::var_os("HOME").map_or(Err(error), |home| open(Path::new(&home).join(NAME)));
    open(NAME.into()).or_else(at_home).context(|| format!("failed to open '{NAME}'"))
}
