//! `timeout`.

use std::time::{Duration, Instant};

use command::sys::process::{self, Actions, Pid, WaitFlags, WaitStatus};
use command::sys::{self, Disposition, Signal, SignalSet, signal};
use command::{Args, Context, Result, quote};
use gnu_options::Options;
use gnu_options::float::parse_duration;
use posix_process::exec::{self, Environment};

gnu_options::options! {
    enum Opt, "[OPTION]... DURATION COMMAND [ARGUMENT]...",
        "Run COMMAND, and signal it if it still runs after DURATION.\n\n\
         DURATION is in s (the default), m, h or d; 0 means no limit. The status is 124 if the time ran out.";
    Preserve "--preserve-status" "exit as COMMAND does, even if the time ran out";
    Foreground "--foreground" "let COMMAND use the terminal; its children are not signalled";
    KillAfter "-k, --kill-after=DURATION" "send KILL if it outlives the first signal by this long";
    Signal "-s, --signal=SIGNAL" "send this rather than TERM";
    Verbose "-v, --verbose" "say so when a signal is sent";
}

const TIMED_OUT: u8 = 124;
/// Signals that are passed on to the command.
const RELAYED: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

#[derive(Default)]
struct Supervisor {
    child: Pid,
    name: String,
    signal: Option<Signal>,
    deadline: Option<Instant>,
    grace: Duration,
    foreground: bool,
    verbose: bool,
    timed_out: bool,
}

/// Runs a command with a time limit.
pub fn timeout(args: Args) -> Result<u8> {
    command::set_failure_status(exec::OWN_FAILURE);
    let (mut parser, mut preserve_status) = (Opt::parser(args).stop_at_operand(), false);
    let mut supervisor = Supervisor { signal: Some(Signal::TERM), ..Supervisor::default() };
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Preserve => preserve_status = true,
            Opt::Foreground => supervisor.foreground = true,
            Opt::KillAfter => supervisor.grace = parse_duration(&parser.value())?,
            Opt::Signal => supervisor.signal = posix_process::signal::parse(&parser.value())?,
            Opt::Verbose => supervisor.verbose = true,
        }
    }
    let operands = parser.operands();
    gnu_options::expect_operands(&operands, 2, usize::MAX)?;
    let (limit, command) = (parse_duration(&operands[0])?, &operands[1..]);
    if !supervisor.foreground {
        // A session's leader cannot do this, and leads its group already.
        let _ = process::setpgid(0, 0);
    }
    let mut actions = Actions::new();
    for stop in [Signal::TTIN, Signal::TTOU] {
        signal::set(stop, Disposition::Ignore).map_err(sys::io_error)?;
        actions.signal(stop, Disposition::Default);
    }
    for caught in RELAYED.into_iter().chain([Signal::CHLD, Signal::ALRM]) {
        signal::set(caught, Disposition::Catch).map_err(sys::io_error)?;
    }
    signal::unblock(SignalSet::EMPTY.with(Signal::CHLD).with(Signal::ALRM)).map_err(sys::io_error)?;
    supervisor.name = quote::text(&command[0]);
    let spawned = Environment::inherited()?.spawn(command, &actions);
    supervisor.child = spawned.map_err(|errno| {
        exec::failure(&format!("failed to run command {}", supervisor.name), &command[0], errno)
    })?;
    supervisor.deadline = after(limit);
    match supervisor.wait()? {
        status if supervisor.timed_out && !preserve_status && status != WaitStatus::Killed(Signal::KILL) => {
            Ok(TIMED_OUT)
        }
        status @ WaitStatus::Killed(fatal) if !supervisor.timed_out => {
            // Ending the same way shows the caller what happened. Failing that, the status does.
            let _ = signal::set(fatal, Disposition::Default);
            let _ = process::kill(process::getpid(), Some(fatal));
            Ok(status.shell_code())
        }
        status => Ok(status.shell_code()),
    }
}

fn after(limit: Duration) -> Option<Instant> {
    (!limit.is_zero()).then(|| Instant::now() + limit)
}

impl Supervisor {
    fn wait(&mut self) -> Result<WaitStatus> {
        loop {
            // A signal that comes after this cuts the wait below short, so none is missed.
            let caught = signal::take();
            let ended = process::wait(self.child, WaitFlags::NOHANG).map_err(sys::io_error);
            if let Some((_, status)) = ended.context(|| "error waiting for command")? {
                return Ok(status);
            }
            RELAYED
                .into_iter()
                .filter(|&relayed| caught.contains(relayed))
                .for_each(|relayed| self.send(Some(relayed)));
            let left = self
                .deadline
                .map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() || caught.contains(Signal::ALRM) {
                (self.timed_out, self.deadline) = (true, None);
                self.send(self.signal);
            } else {
                // It fails only when a signal interrupts it, which is expected.
                let _ = sys::time::sleep(left.min(Duration::from_secs(86_400)));
            }
        }
    }

    /// The command may have ended meanwhile, so failures mean nothing.
    fn send(&mut self, sent: Option<Signal>) {
        if let Some(deadline) = after(std::mem::take(&mut self.grace)) {
            (self.deadline, self.signal) = (Some(deadline), Some(Signal::KILL));
        }
        if self.verbose {
            let name = sent.map_or_else(|| "EXIT".into(), posix_process::signal::name);
            command::warn(format_args!("sending signal {name} to command {}", self.name));
        }
        let _ = process::kill(self.child, sent);
        if let Some(sent) = sent.filter(|_| !self.foreground) {
            // This process is in the group too.
            let _ = signal::set(sent, Disposition::Ignore);
            let _ = process::kill(0, Some(sent));
            let _ = process::kill(self.child, Some(Signal::CONT));
            let _ = process::kill(0, Some(Signal::CONT));
        }
    }
}
