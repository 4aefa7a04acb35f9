//! `trap`.

use shell_syntax::quote;

use super::{Flags, for_each, kill, usage};
use crate::traps::Condition;
use crate::{Flow, Opt, Outcome, Shell, Text};

pub fn trap(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, operands) = Flags::parse(shell, args, "lp")?;
    if letters.has(b'l') {
        return kill::list(shell, &[]);
    }
    let Some((first, rest)) = operands.split_first() else {
        Condition::all().for_each(|condition| show(shell, condition));
        return Ok(0);
    };
    if letters.has(b'p') {
        return for_each(shell, operands, |shell, name| {
            parse(shell, name).map(|condition| show(shell, condition))
        });
    }
    // Without an action, the conditions are reset.
    let is_condition =
        Condition::parse(first).is_some() && (rest.is_empty() || first.iter().all(u8::is_ascii_digit));
    let (action, names) = match &**first {
        _ if is_condition => (None, operands),
        _ if rest.is_empty() => return Err(usage(shell)),
        b"-" => (None, rest),
        _ => (Some(first), rest),
    };
    shell.note_script_text(first);
    for_each(shell, names, |shell, name| {
        parse(shell, name).map(|condition| shell.set_trap(condition, action.cloned()))
    })
}

/// The condition called `name`.
pub fn parse(shell: &mut Shell, name: &[u8]) -> Flow<Condition> {
    Condition::parse(name).ok_or_else(|| shell.fail(&[name, b": invalid signal specification"]))
}

fn show(shell: &mut Shell, condition: Condition) {
    let Some(action) = shell.traps.listed(condition) else { return };
    let name = condition.name();
    let name = name.strip_prefix("SIG").filter(|_| shell.has(Opt::Posix)).unwrap_or(&name);
    shell.print(&[b"trap -- "]);
    quote::single(&mut shell.out, &action);
    shell.print(&[b" ", name.as_bytes(), b"\n"]);
}
