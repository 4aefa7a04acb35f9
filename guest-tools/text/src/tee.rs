//! `tee`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::fd::FromRawFd;

use command::sys::{self, Disposition, Signal, signal};
use command::{Args, Context, Input, Reader, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Copy standard input to standard output and to each FILE.";
    Append "-a, --append" "add to the files rather than replace them";
    IgnoreInterrupts "-i, --ignore-interrupts" "ignore SIGINT";
    OnError "-p, --output-error[=MODE]"
        "when a write fails: warn or exit, or with -nopipe after either\n\
         quietly drop a broken pipe (default: warn-nopipe)";
}

/// What a failed write leads to.
#[derive(Clone, Copy, Default, PartialEq)]
struct OnError {
    exit: bool,
    forgive_pipes: bool,
}

/// Copies its input to several outputs.
pub fn tee(args: Args) -> Result<u8> {
    let (mut parser, mut append, mut on_error) = (Opt::parser(args), false, OnError::default());
    let ignore = |which| signal::set(which, Disposition::Ignore).map(drop).map_err(sys::io_error);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Append => append = true,
            Opt::IgnoreInterrupts => ignore(Signal::INT)?,
            Opt::OnError => {
                let modes = ["warn", "warn-nopipe", "exit", "exit-nopipe"].map(|name| {
                    (
                        name,
                        OnError { exit: name.starts_with("exit"), forgive_pipes: name.ends_with("nopipe") },
                    )
                });
                let mode = parser.optional_value().unwrap_or_else(|| "warn-nopipe".into());
                on_error = gnu_options::choose("--output-error", &mode, &modes)?;
                ignore(Signal::PIPE)?;
            }
        }
    }
    let mut status = 0;
    let mut failed = |error: command::Error| {
        if on_error.exit {
            return Err(error);
        }
        error.report();
        status = 1;
        Ok(())
    };
    // SAFETY: nothing else uses standard output from here on.
    let mut outputs = vec![("standard output".into(), unsafe { File::from_raw_fd(1) })];
    for name in parser.operands() {
        match File::options().write(true).create(true).append(append).truncate(!append).open(&name).on(&name)
        {
            Ok(file) => outputs.push((name, file)),
            Err(error) => failed(error)?,
        }
    }
    let mut reader = Reader::new(Input::stdin());
    while !outputs.is_empty()
        && let Some(chunk) = reader.chunk().context(|| "read error")?
    {
        let mut errors = Vec::new();
        outputs.retain_mut(|(name, file)| match file.write_all(chunk) {
            Err(error) if on_error.forgive_pipes && error.kind() == ErrorKind::BrokenPipe => false,
            written => written.on(name).map_err(|error| errors.push(error)).is_ok(),
        });
        errors.into_iter().try_for_each(&mut failed)?;
    }
    Ok(status)
}
