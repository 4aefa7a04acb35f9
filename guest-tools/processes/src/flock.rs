//! `flock`.

use std::ffi::{OsStr, OsString};
use std::time::{Duration, Instant};

use command::sys::abi::lock::{LOCK_EX, LOCK_NB, LOCK_SH, LOCK_UN};
use command::sys::fd::{self, Fd, OpenFlags};
use command::sys::process::Actions;
use command::sys::{self, Errno};
use command::{Args, Error, OsStrExt, Output, Result, quote, warn};
use gnu_options::Options;
use gnu_options::float::parse_prefix;
use posix_process::exec::Environment;

use crate::wait_for;

gnu_options::options! {
    enum Opt, "[OPTION]... {FILE COMMAND [ARGUMENT]... | FILE -c SCRIPT | DESCRIPTOR}",
        "Run COMMAND while holding a lock on FILE, or lock an open DESCRIPTOR.";
    Shared "-s, --shared" "take a lock that others may share";
    Exclusive "-x, -e, --exclusive" "take a lock that no other may share, which is the default";
    Unlock "-u, --unlock" "give the lock up";
    Nonblock "-n, --nonblock, --nonblocking, --nb" "fail if the lock is taken";
    Timeout "-w, --timeout, --wait=SECONDS" "fail if it is still taken after this long";
    Conflict "-E, --conflict-exit-code=STATUS" "fail so with this status rather than 1";
    Close "-o, --close" "do not give COMMAND the locked descriptor";
    NoFork "-F, --no-fork" "become COMMAND rather than wait for it";
    Verbose "--verbose" "say how long it took, or why it failed";
}

// The statuses of `sysexits.h`.
const USAGE: u8 = 64;
const BAD_DATA: u8 = 65;
const NO_INPUT: u8 = 66;
const UNAVAILABLE: u8 = 69;
const SYSTEM_ERROR: u8 = 71;
const CANNOT_CREATE: u8 = 73;

/// How often a lock with a time limit is tried.
const PAUSE: Duration = Duration::from_millis(5);

struct Request {
    operation: u32,
    patience: Option<Duration>,
    conflict_status: u8,
    verbose: bool,
}

/// Locks a file for a command, or a descriptor for its caller.
pub fn flock(args: Args) -> Result<u8> {
    command::set_failure_status(USAGE);
    let mut parser = Opt::parser(args).stop_at_operand();
    let mut request = Request { operation: LOCK_EX, patience: None, conflict_status: 1, verbose: false };
    let (mut waits, mut closes, mut forks) = (true, false, true);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Shared => request.operation = LOCK_SH,
            Opt::Exclusive => request.operation = LOCK_EX,
            Opt::Unlock => request.operation = LOCK_UN,
            Opt::Nonblock => waits = false,
            Opt::Timeout => request.patience = Some(seconds(&parser.value())?),
            Opt::Conflict => request.conflict_status = number(&parser.value(), "invalid exit code")?,
            Opt::Close => closes = true,
            Opt::NoFork => forks = false,
            Opt::Verbose => request.verbose = true,
        }
    }
    if !waits {
        request.patience = Some(Duration::ZERO);
    }
    if closes && !forks {
        return Err(Error::new("the --no-fork and --close options are incompatible"));
    }
    let (file, command) = match &parser.operands()[..] {
        [] => return Err(Error::usage("not enough arguments")),
        [name] => return request.take(number(name, "bad file descriptor")?, name).and(Ok(0)),
        [file, option, script @ ..] if option == "-c" || option == "--command" => {
            (file.clone(), through_shell(option, script)?)
        }
        [file, command @ ..] => (file.clone(), command.to_vec()),
    };
    request.take(open(&file, if closes { OpenFlags::CLOEXEC } else { OpenFlags::empty() })?, &file)?;

    let (environment, name) = (Environment::inherited()?, command[0].display());
    if request.verbose {
        writeln!(Output::stdout(), "flock: executing {name}")?;
    }
    let child =
        if forks { environment.spawn(&command, &Actions::new()) } else { Err(environment.exec(&command)) };
    let failure = |errno| Error::new(format!("failed to execute {name}: {errno}")).with_status(UNAVAILABLE);
    wait_for(child.map_err(failure)?)
}

impl Request {
    fn take(&self, descriptor: Fd, name: &OsStr) -> Result<()> {
        let start = Instant::now();
        let operation = self.operation | self.patience.map_or(0, |_| LOCK_NB);
        while let Err(errno) = fd::flock(descriptor, operation) {
            let Some(patience) = self.patience.filter(|_| errno == Errno::EAGAIN) else {
                let status = if errno == Errno::ENOLCK { SYSTEM_ERROR } else { BAD_DATA };
                return Err(Error::new(format!("{}: {errno}", name.display())).with_status(status));
            };
            let left = patience.saturating_sub(start.elapsed());
            if left.is_zero() {
                if self.verbose {
                    warn(if patience.is_zero() {
                        "failed to get lock"
                    } else {
                        "timeout while waiting to get lock"
                    });
                }
                return Err(Error::silent(self.conflict_status));
            }
            sys::time::sleep(left.min(PAUSE)).map_err(sys::io_error)?;
        }
        if self.verbose {
            writeln!(
                Output::stdout(),
                "flock: getting lock took {:.6} seconds",
                start.elapsed().as_secs_f64()
            )?;
        }
        Ok(())
    }
}

fn open(file: &OsStr, flags: OpenFlags) -> Result<Fd> {
    let open = |flags| sys::fs::open(file.as_bytes(), OpenFlags::READ | flags, 0o666);
    let opened = match open(flags | OpenFlags::CREATE) {
        Err(Errno::EISDIR) => open(flags),
        opened => opened,
    };
    opened.map_err(|errno| {
        let status = match errno {
            Errno::ENOMEM | Errno::EMFILE | Errno::ENFILE => SYSTEM_ERROR,
            Errno::EROFS | Errno::ENOSPC => CANNOT_CREATE,
            _ => NO_INPUT,
        };
        Error::new(format!("cannot open lock file {}: {errno}", file.display())).with_status(status)
    })
}

fn through_shell(option: &OsStr, script: &[OsString]) -> Result<Vec<OsString>> {
    let [script] = script else {
        return Err(Error::new(format!("{} requires exactly one command argument", option.display())));
    };
    let shell = std::env::var_os("SHELL").filter(|shell| !shell.is_empty());
    Ok(vec![shell.unwrap_or("/bin/sh".into()), "-c".into(), script.clone()])
}

fn seconds(text: &OsStr) -> Result<Duration> {
    let seconds = parse_prefix(text.as_bytes()).filter(|(_, rest)| rest.is_empty());
    let duration = seconds.and_then(|(seconds, _)| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| Error::new(format!("invalid timeout value: {}", quote::always(text))))
}

fn number<T: std::str::FromStr>(text: &OsStr, problem: &str) -> Result<T> {
    let number = text.to_str().and_then(|text| text.parse().ok());
    number.ok_or_else(|| Error::new(format!("{problem}: {}", quote::always(text))))
}
