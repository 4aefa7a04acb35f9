//! `:`, `true`, `false`, `break`, `continue`, `return`, `exit`, `logout` and `caller`.

use super::{Flags, show_help, skip_dashes, usage};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::traps::Condition;
use crate::{Flow, Opt, Outcome, Shell, Status, Text, Unwind};

pub fn succeed(_: &mut Shell, _: &[Text]) -> Outcome {
    Ok(0)
}

pub fn fail(_: &mut Shell, _: &[Text]) -> Outcome {
    Ok(1)
}

/// The one optional number that a builtin takes. What is no number is reported, and gives `on_error`.
pub fn count(shell: &mut Shell, args: &[Text], on_error: Unwind) -> Flow<Option<i64>> {
    let [first, rest @ ..] = skip_dashes(args) else { return Ok(None) };
    let Some(number) = parse_integer(first) else {
        if **first == *b"--help" {
            return Err(show_help(shell));
        }
        shell.error(&[first, b": numeric argument required"]);
        return Err(on_error);
    };
    if !rest.is_empty() {
        shell.error(&[b"too many arguments"]);
        return Err(Unwind::Reset);
    }
    Ok(Some(number))
}

pub fn break_loop(shell: &mut Shell, args: &[Text]) -> Outcome {
    leave_loops(shell, args, Unwind::Break)
}

pub fn continue_loop(shell: &mut Shell, args: &[Text]) -> Outcome {
    leave_loops(shell, args, Unwind::Continue)
}

fn leave_loops(shell: &mut Shell, args: &[Text], unwind: Unwind) -> Outcome {
    if shell.loop_depth == 0 {
        if !shell.has(Opt::Posix) {
            shell.error(&[b"only meaningful in a `for', `while', or `until' loop"]);
        }
        return Ok(0);
    }
    let on_error = if shell.survives_errors() { Unwind::Reset } else { Unwind::Exit(shell.status | 128) };
    let loops = count(shell, args, on_error)?.unwrap_or(1);
    if loops < 1 {
        shell.error(&[&Text::from(loops), b": loop count out of range"]);
        (shell.status, shell.loops_to_leave) = (1, shell.loop_depth);
        return Err(Unwind::Break);
    }
    (shell.status, shell.loops_to_leave) = (0, loops.min(shell.loop_depth.into()) as u32);
    Err(unwind)
}

pub fn return_from(shell: &mut Shell, args: &[Text]) -> Outcome {
    let can_return = shell.calls.can_return();
    let status = count(shell, args, if can_return { Unwind::Return(2) } else { Unwind::Misuse(2) })?;
    if !can_return {
        shell.error(&[b"can only `return' from a function or sourced script"]);
        return Err(Unwind::Misuse(2));
    }
    let in_trap = shell.traps.status_before(|condition| condition != Condition::Debug);
    Err(Unwind::Return(status.map(|status| status as Status).or(in_trap).unwrap_or(shell.status)))
}

pub fn exit(shell: &mut Shell, args: &[Text]) -> Outcome {
    if shell.is_interactive() {
        write_stderr(if shell.has(Opt::LoginShell) { b"logout\n" } else { b"exit\n" });
    }
    leave_shell(shell, args)
}

pub fn logout(shell: &mut Shell, args: &[Text]) -> Outcome {
    if !shell.has(Opt::LoginShell) {
        return Err(shell.fail(&[b"not login shell: use `exit'"]));
    }
    leave_shell(shell, args)
}

fn leave_shell(shell: &mut Shell, args: &[Text]) -> Outcome {
    if shell.is_interactive() && !shell.may_exit() {
        return Ok(1);
    }
    let status = count(shell, args, Unwind::Exit(2))?.map(|status| status as Status);
    let in_trap = shell.traps.status_before(|condition| condition == Condition::Exit);
    Err(Unwind::Exit(status.or(in_trap).unwrap_or(shell.status)))
}

pub fn caller(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (_, args) = Flags::parse(shell, args, "")?;
    let level = match args.first().map(|text| parse_integer(text)) {
        Some(None) => {
            shell.error(&[&args[0], b": invalid number"]);
            return Err(usage(shell));
        }
        level => level.flatten(),
    };
    let mut frames =
        shell.calls.frames().iter().rev().skip(usize::try_from(level.unwrap_or(0)).unwrap_or(usize::MAX));
    let Some(line) = frames.next().map(|frame| Text::from(i64::from(frame.call_line))) else { return Ok(1) };
    let answer = match (level, frames.next()) {
        (None, outer) => [&*line, outer.map_or(b"NULL", |frame| &frame.source)].join(&b' '),
        (Some(_), Some(outer)) => [&*line, outer.name(), &outer.source].join(&b' '),
        (Some(_), None) => return Ok(1),
    };
    shell.print(&[&answer, b"\n"]);
    Ok(0)
}
