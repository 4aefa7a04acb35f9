//! `nice`, `nohup` and `stdbuf`, which change something and then become another command.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use operands::command::{self, Environment};
use toolkit::sys::fd::{self, OpenFlags};
use toolkit::sys::{self, Disposition, Signal, tty};
use toolkit::{Args, Context, Error, Options, OsStrExt, Output, Result, number, quote, warn};

toolkit::options! {
    enum Nice, "[OPTION] [COMMAND [ARGUMENT]...]",
        "Run COMMAND, or print the niceness. All processes have the same.";
    Adjustment "-n, --adjustment=N" "accepted, to no effect";
    Number "-NUM" "";
}

toolkit::options! {
    enum Nohup, "COMMAND [ARGUMENT]...",
        "Run COMMAND immune to hangups, with output for a terminal added to nohup.out.";
}

toolkit::options! {
    enum Stdbuf, "OPTION... COMMAND [ARGUMENT]...",
        "Run COMMAND with other buffering. MODE is L for lines, 0 for none, or a size.";
    Input "-i, --input=MODE" "for standard input";
    Output "-o, --output=MODE" "for standard output";
    Error "-e, --error=MODE" "for standard error";
}

fn become_command(command: &[OsString], environment: &Environment) -> Error {
    command::failure(
        &format!("failed to run command {}", quote::always(&command[0])),
        environment.exec(command),
    )
}

/// Runs a command; the kernel has no priorities to lower.
pub fn nice(args: Args) -> Result<u8> {
    toolkit::set_failure_status(command::OWN_FAILURE);
    let (mut parser, mut adjustment) = (Nice::parser(args).stop_at_operand(), None);
    while parser.next_option()?.is_some() {
        let text = parser.value();
        let invalid = || Error::new(format!("invalid adjustment {}", quote::text(&text)));
        adjustment = Some(text.to_str().and_then(|text| text.parse::<i64>().ok()).ok_or_else(invalid)?);
    }
    let command = parser.operands();
    match (command.is_empty(), adjustment) {
        (true, None) => return writeln!(Output::stdout(), "0").map(|()| 0),
        (true, Some(_)) => return Err(Error::usage("a command must be given with an adjustment")),
        (false, Some(..0)) => warn("cannot set niceness: Permission denied"),
        (false, _) => {}
    }
    Err(command::failure(&quote::text(&command[0]), Environment::inherited()?.exec(&command)))
}

/// Runs a command that outlives its terminal.
pub fn nohup(args: Args) -> Result<u8> {
    toolkit::set_failure_status(command::OWN_FAILURE);
    let mut parser = Nohup::parser(args).stop_at_operand();
    parser.next_option()?;
    let command = parser.operands();
    operands::expect(&command, 1, usize::MAX)?;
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
    let failure = become_command(&command, &Environment::inherited()?);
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

/// Runs a command with the variables that ask for other buffering.
pub fn stdbuf(args: Args) -> Result<u8> {
    toolkit::set_failure_status(command::OWN_FAILURE);
    let (mut parser, mut environment, mut changed) =
        (Stdbuf::parser(args).stop_at_operand(), Environment::inherited()?, false);
    while let Some(option) = parser.next_option()? {
        let mode = match &parser.bytes()[..] {
            b"L" if option == Stdbuf::Input => {
                return Err(Error::usage("line buffering stdin is meaningless"));
            }
            b"L" => "L".into(),
            size => (number::parse_size(size).map(|size| size.to_string()))
                .map_err(|_| Error::new(format!("invalid mode {}", quote::text(OsStr::from_bytes(size)))))?,
        };
        environment.set(["_STDBUF_I", "_STDBUF_O", "_STDBUF_E"][option as usize].as_bytes(), mode.as_bytes());
        changed = true;
    }
    let command = parser.operands();
    operands::expect(&command, 1, usize::MAX)?;
    if !changed {
        return Err(Error::usage("you must specify a buffering mode option"));
    }
    Err(become_command(&command, &environment))
}
