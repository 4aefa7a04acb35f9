//! `kill`, for callers that do not go through the shell's builtin.

use std::ffi::{OsStr, OsString};

use command::sys::{self, Signal, process};
use command::{Args, Context, Error, OsStrExt, Output, Result, quote};
use gnu_options::Options;
use posix_process::signal;

gnu_options::options! {
    enum Opt, "[-s SIGNAL | -SIGNAL] PID...\n-l [SIGNAL]...",
        "Send a signal, by default TERM, to each PID. A negative PID names a process group.";
    Signal "-s, -n, --signal=SIGNAL" "send this signal, given by name or number";
    List "-l, --list" "list the signals, or turn names into numbers and numbers into names";
    Table "-t, -L, --table" "list the signals with their numbers and meanings";
}

/// Sends signals.
pub fn kill(mut args: Args) -> Result<u8> {
    let mut chosen = Some(Signal::TERM);
    if let Some([b'-', name @ ..]) = args.first().map(|arg| arg.as_bytes())
        && (matches!(name, [b'0'..=b'9', ..] | [b'A'..=b'Z', _, ..]) || Signal::from_name(name).is_some())
    {
        chosen = signal::parse(OsStr::from_bytes(name))?;
        args.remove(0);
    }
    // A process group would pass for an option.
    let is_group = |arg: &OsString| matches!(arg.as_bytes(), [b'-', b'0'..=b'9', ..]);
    let groups: Vec<_> = args.extract_if(.., |arg| is_group(arg)).collect();
    let (mut parser, mut listing) = (Opt::parser(args), None);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Signal => chosen = signal::parse(&parser.value())?,
            Opt::List | Opt::Table => listing = Some(option),
        }
    }
    let targets = [parser.operands(), groups].concat();
    match listing {
        Some(listing) => list(&targets, listing == Opt::Table).map(|()| 0),
        None if targets.is_empty() => Err(Error::usage("no process ID specified")),
        None => Ok(command::each(&targets, |target| {
            let pid = target.to_str().and_then(|text| text.parse().ok());
            let pid =
                pid.ok_or_else(|| Error::new(format!("{}: invalid process id", quote::text(target))))?;
            process::kill(pid, chosen).map_err(sys::io_error).context(|| format!("({pid})"))
        })),
    }
}

fn list(operands: &[OsString], as_table: bool) -> Result<()> {
    let print = |signal: Signal, as_number: bool| match (signal.number(), signal::name(signal)) {
        (number, name) if as_table => writeln!(Output::stdout(), "{number:2} {name:<6} {}", signal.text()),
        (number, _) if as_number => writeln!(Output::stdout(), "{number}"),
        (_, name) => writeln!(Output::stdout(), "{name}"),
    };
    if operands.is_empty() {
        return Signal::named().try_for_each(|signal| print(signal, false));
    }
    operands.iter().try_for_each(|operand| {
        let is_name = Signal::from_name(operand.as_bytes()).is_some();
        signal::parse(operand)?.map_or(Ok(()), |signal| print(signal, is_name))
    })
}
