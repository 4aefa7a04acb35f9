//! `kill`.

use wentle_sys::Signal;
use wentle_sys::process::{self, Pid};

use super::{for_each, show_help, trap, usage};
use crate::jobs::State;
use crate::text::parse_integer;
use crate::traps::Condition;
use crate::{Flow, Outcome, Shell, Status, Text};

pub fn kill(shell: &mut Shell, mut args: &[Text]) -> Outcome {
    let (mut name, mut lists): (Option<&[u8]>, _) = (None, false);
    while let Some((word, rest)) = args.split_first() {
        match &**word {
            b"--help" => return Err(show_help(shell)),
            b"--" => {
                args = rest;
                break;
            }
            b"-l" | b"-L" => lists = true,
            b"-s" | b"-n" => {
                name =
                    Some(rest.first().ok_or_else(|| shell.fail(&[word, b": option requires an argument"]))?);
                args = rest;
            }
            [b'-', b's', attached @ ..] if attached[0].is_ascii_uppercase() => name = Some(attached),
            [b'-', b'n', attached @ ..] if attached[0].is_ascii_digit() => name = Some(attached),
            [b'-', signal @ ..] if name.is_none() => name = Some(signal),
            _ => break,
        }
        args = &args[1..];
    }
    if lists {
        return list(shell, args);
    }
    let signal = match name.map(|name| trap::parse(shell, name)).transpose()? {
        None => Some(Signal::TERM),
        Some(Condition::Signal(signal)) => Some(signal),
        Some(Condition::Exit) => None,
        Some(_) => return Err(shell.fail(&[name.unwrap_or_default(), b": invalid signal specification"])),
    };
    if args.is_empty() {
        return Err(usage(shell));
    }
    // A child that has ended must not seem to be there still.
    shell.jobs.reap();
    let mut any_sent = false;
    for_each(shell, args, |shell, target| send(shell, target, signal).map(|()| any_sent = true))?;
    Ok(Status::from(!any_sent))
}

fn send(shell: &mut Shell, target: &[u8], signal: Option<Signal>) -> Flow {
    let (pid, sent) = match parse_integer(target).and_then(|pid| Pid::try_from(pid).ok()) {
        Some(pid) => (pid, process::kill(pid, signal)),
        None if target.starts_with(b"%") => {
            let index = shell.find_job(Some(target))?;
            let job = &mut shell.jobs.table[index];
            let sent = job.kill(signal);
            let wakes = matches!(signal, Some(Signal::TERM | Signal::HUP | Signal::CONT));
            if wakes && matches!(job.state(), State::Stopped(_)) {
                job.resume();
            }
            (job.processes[0].pid, sent)
        }
        None if target.is_empty() => return Err(shell.fail(&[b"`': not a pid or valid job spec"])),
        None => return Err(shell.fail(&[target, b": arguments must be process or job IDs"])),
    };
    sent.map_err(|errno| shell.fail(&[format!("({pid}) - {errno}").as_bytes()]))
}

/// Prints the table of signals, or translates between names and numbers.
pub fn list(shell: &mut Shell, args: &[Text]) -> Outcome {
    const COLUMNS: usize = 5;
    if args.is_empty() {
        let signals =
            Condition::all().filter_map(|condition| Some((number_of(condition)?, condition.name())));
        for (index, (number, name)) in signals.skip(1).enumerate() {
            let end = if index % COLUMNS == COLUMNS - 1 { '\n' } else { '\t' };
            shell.print(&[format!("{number:2}) {name}{end}").as_bytes()]);
        }
        shell.print(&[b"\n"]);
    }
    for_each(shell, args, |shell, text| {
        let answer = match parse_integer(text) {
            // An exit status names the signal that caused it.
            Some(number @ 129..) => Condition::parse(&Text::from(number - 128)).map(Condition::name),
            Some(_) => Condition::parse(text).map(Condition::name),
            None => Condition::parse(text).and_then(number_of).map(|number| number.to_string()),
        };
        let answer = answer.ok_or_else(|| shell.fail(&[text, b": invalid signal specification"]))?;
        if parse_integer(answer.as_bytes()).is_none() || parse_integer(text).is_none() {
            shell.print(&[answer.trim_start_matches("SIG").as_bytes(), b"\n"]);
        }
        Ok(())
    })
}

fn number_of(condition: Condition) -> Option<u32> {
    match condition {
        Condition::Exit => Some(0),
        Condition::Signal(signal) => Some(signal.number()),
        _ => None,
    }
}
