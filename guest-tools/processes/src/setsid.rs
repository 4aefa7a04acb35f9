//! `setsid`.

use std::ffi::OsString;

use command::sys::process::{self, Actions};
use command::sys::{self, tty};
use command::{Args, Context, Error, Result};
use gnu_options::Options;
use posix_process::exec::{self, Environment};

use crate::wait_for;

gnu_options::options! {
    enum Opt, "[OPTION]... COMMAND [ARGUMENT]...", "Run COMMAND in a new session.";
    Terminal "-c, --ctty" "make the terminal on standard input the session's";
    Fork "-f, --fork" "start a new process even if this one could lead the session";
    Wait "-w, --wait" "wait for such a process, and exit as it does";
}

/// Runs a command in a session of its own.
pub fn setsid(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args).stop_at_operand();
    let (mut takes_terminal, mut forks, mut waits) = (false, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Terminal => takes_terminal = true,
            Opt::Fork => forks = true,
            Opt::Wait => waits = true,
        }
    }
    let (command, environment) = (parser.operands(), Environment::inherited()?);
    if command.is_empty() {
        return Err(Error::usage("no command specified"));
    }
    // A group's leader cannot start a session, so it leaves that to a copy of itself, which leads none.
    if forks || process::setsid().is_err() {
        let own = ["/usr/bin/setsid"].into_iter().chain(takes_terminal.then_some("-c")).chain(["--"]);
        let copy = Vec::from_iter(own.map(OsString::from).chain(command));
        let child = environment.spawn(&copy, &Actions::new()).map_err(sys::io_error).context(|| "fork")?;
        return if waits { wait_for(child) } else { Ok(0) };
    }
    if takes_terminal {
        tty::set_controlling(0)
            .map_err(sys::io_error)
            .context(|| "failed to set the controlling terminal")?;
    }
    Err(exec::failure(
        &format!("failed to execute {}", command[0].display()),
        &command[0],
        environment.exec(&command),
    ))
}
