//! `env`.

mod split;

use std::ffi::{OsStr, OsString};

use command::sys::{self, Disposition, Signal};
use command::{Args, Context, Error, OsStrExt, Output, Result, quote};
use gnu_options::Options;
use posix_process::exec::{self, Environment};

gnu_options::options! {
    enum Opt, "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARGUMENT]...]",
        "Run COMMAND in a changed environment, or print that environment.";
    Empty "-i, --ignore-environment" "start from an empty environment, as a lone - does";
    Null "-0, --null" "end each printed variable with NUL";
    Unset "-u, --unset=NAME" "remove a variable";
    Directory "-C, --chdir=DIRECTORY" "run COMMAND there";
    Split "-S, --split-string=TEXT" "split TEXT into arguments, for #! lines";
    DefaultSignal "--default-signal[=SIGNALS]" "give these signals, or all, their default action";
    IgnoreSignal "--ignore-signal[=SIGNALS]" "ignore these signals, or all";
    ListSignals "--list-signal-handling" "list the ignored signals on standard error";
    Debug "-v, --debug" "show the command on standard error";
}

/// Runs a command in a changed environment.
pub fn env(args: Args) -> Result<u8> {
    command::set_failure_status(exec::OWN_FAILURE);
    let mut parser = Opt::parser(args).stop_at_operand();
    let (mut environment, mut unset, mut directory) = (Environment::inherited()?, Vec::new(), None);
    let (mut empty, mut end, mut lists_signals, mut debug) = (false, b'\n', false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Empty => empty = true,
            Opt::Null => end = 0,
            Opt::Unset => unset.push(parser.value()),
            Opt::Directory => directory = Some(parser.value()),
            Opt::Split => {
                let mut args = split::split(&parser.bytes(), &environment).map_err(Error::new)?;
                args.extend(std::iter::from_fn(|| parser.next_argument()));
                parser = Opt::parser(args).stop_at_operand();
            }
            Opt::DefaultSignal => set_signals(parser.optional_value(), Disposition::Default)?,
            Opt::IgnoreSignal => set_signals(parser.optional_value(), Disposition::Ignore)?,
            Opt::ListSignals => lists_signals = true,
            Opt::Debug => debug = true,
        }
    }
    let mut operands = parser.operands().into_iter().peekable();
    if operands.next_if(|first| first == "-").is_some() || empty {
        environment = Environment::default();
    }
    for name in unset {
        if name.is_empty() || name.as_bytes().contains(&b'=') {
            return Err(Error::new(format!("cannot unset {}: Invalid argument", quote::text(name))));
        }
        environment.unset(name.as_bytes());
    }
    while let Some(equals) = operands.peek().and_then(|next| memchr::memchr(b'=', next.as_bytes())) {
        let assignment = operands.next().unwrap_or_default();
        environment.set(&assignment.as_bytes()[..equals], &assignment.as_bytes()[equals + 1..]);
    }
    let command: Vec<_> = operands.collect();
    match (command.is_empty(), &directory, end) {
        (true, Some(_), _) => return Err(Error::usage("must specify command with --chdir (-C)")),
        (true, None, _) => {
            return environment
                .0
                .iter()
                .try_for_each(|entry| Output::stdout().put_record(entry, end))
                .map(|()| 0);
        }
        (false, _, 0) => return Err(Error::usage("cannot specify --null (-0) with command")),
        (false, Some(directory), _) => std::env::set_current_dir(directory)
            .context(|| format!("cannot change directory to {}", quote::always(directory)))?,
        (false, None, _) => {}
    }
    if lists_signals {
        for signal in sys::signal::ignored() {
            eprintln!("{:<10} ({:2}): IGNORE", posix_process::signal::name(signal), signal.number());
        }
    }
    if debug {
        eprintln!("executing: {}", command[0].display());
        command
            .iter()
            .enumerate()
            .for_each(|(index, arg)| eprintln!("   arg[{index}]= {}", quote::text(arg)));
    }
    Err(exec::failure(&quote::text(&command[0]), &command[0], environment.exec(&command)))
}

fn set_signals(list: Option<OsString>, disposition: Disposition) -> Result<()> {
    let Some(list) = list else {
        // Those that cannot be changed are not meant.
        Signal::named().for_each(|signal| _ = sys::signal::set(signal, disposition));
        return Ok(());
    };
    for name in
        list.as_bytes().split(|&byte| byte == b',').filter(|name| !name.is_empty()).map(OsStr::from_bytes)
    {
        let invalid = || Error::usage(format!("{}: invalid signal", quote::text(name)));
        let signal = posix_process::signal::parse(name)?.ok_or_else(invalid)?;
        let set = sys::signal::set(signal, disposition).map_err(sys::io_error);
        set.context(|| format!("failed to set signal action for signal {}", signal.number()))?;
    }
    Ok(())
}
