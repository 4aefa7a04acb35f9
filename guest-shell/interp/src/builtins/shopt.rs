//! `shopt`.

use super::{Flags, for_each};
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::{Opt, Outcome, Shell, Text, Unwind};

pub fn shopt(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, names) = Flags::parse(shell, args, "opqsu")?;
    let (is_set, reusable, quiet) = (letters.has(b'o'), letters.has(b'p'), letters.has(b'q'));
    let change = match (letters.has(b's'), letters.has(b'u')) {
        (true, true) => return Err(shell.fail(&[b"cannot set and unset shell options simultaneously"])),
        (on, off) => (on || off).then_some(on),
    };
    let table = if is_set { SET_OPTIONS } else { SHOPT_OPTIONS };
    for entry in table.iter().filter(|_| names.is_empty() && !quiet) {
        if change.is_none_or(|on| on == shell.has(entry.1)) {
            show(shell, entry, is_set, reusable);
        }
    }
    for_each(shell, names, |shell, name| {
        let Some(entry @ &(_, option)) = table.iter().find(|(own, _)| own.as_bytes() == &**name) else {
            let failure = shell.fail(&[
                name,
                if is_set { b": invalid option name" } else { b": invalid shell option name" },
            ]);
            // Bash overlooks this one.
            return if is_set && change.is_some() { Ok(()) } else { Err(failure) };
        };
        match change {
            Some(on) => shell.set_option(option, on),
            None if quiet => {}
            None => show(shell, entry, is_set, reusable),
        }
        if change.is_some() || shell.has(option) { Ok(()) } else { Err(Unwind::Fail(1)) }
    })
}

/// Prints the state of an option of `set` or of `shopt`.
pub fn show(shell: &mut Shell, &(name, option): &(&str, Opt), is_set: bool, reusable: bool) {
    let line = match (reusable, is_set, shell.has(option)) {
        (false, _, on) => format!("{name:15}\t{}\n", if on { "on" } else { "off" }),
        (true, true, on) => format!("set {}o {name}\n", if on { '-' } else { '+' }),
        (true, false, on) => format!("shopt -{} {name}\n", if on { 's' } else { 'u' }),
    };
    shell.print(&[line.as_bytes()]);
}
