//! The directory stack: `dirs`, `pushd` and `popd`. Its entry 0 is always the working directory.

use super::cd::change_directory;
use super::{show_help, usage};
use crate::text::parse_integer;
use crate::{Flow, Opt, Outcome, Shell, Text, Unwind, names};

/// Shows or clears the stack.
pub fn dirs(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut long, mut clear, mut by_line, mut numbered, mut only) = (false, false, false, false, None);
    for arg in args {
        match &**arg {
            b"-l" => long = true,
            b"-c" => clear = true,
            b"-p" => by_line = true,
            b"-v" => numbered = true,
            b"--" => break,
            [b'+' | b'-', ..] => only = Some(index(shell, arg)?),
            _ => return Err(misuse(shell, arg, "invalid option")),
        }
    }
    if clear {
        shell.directory_stack.clear();
        return Ok(0);
    }
    let home = shell.get(names::HOME).filter(|home| !long && home.len() > 1);
    let entries = entries(shell);
    let shown = only.map_or(0..entries.len(), |index| index..index + 1);
    for index in shown.clone() {
        let entry = &entries[index];
        if numbered {
            shell.print(&[format!("{index:2}  ").as_bytes()]);
        }
        match home.as_ref().and_then(|home| entry.strip_prefix(&**home)) {
            Some(rest @ ([] | [b'/', ..])) => shell.print(&[b"~", rest]),
            _ => shell.print(&[entry]),
        }
        shell.out.push(if by_line || numbered || index + 1 == shown.end { b'\n' } else { b' ' });
    }
    Ok(0)
}

/// Adds a directory to the stack, or rotates it.
pub fn pushd(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (stay, position, operands) = parse(shell, args)?;
    let mut stack = entries(shell);
    match (position, operands) {
        (Some(position), _) => stack.rotate_left(position),
        (None, []) if stay => return Ok(0),
        (None, []) if stack.len() == 1 => return Err(shell.fail(&[b"no other directory"])),
        (None, []) => stack.swap(0, 1),
        (None, [directory]) => stack.insert(usize::from(stay), directory.to_vec()),
        (None, _) => return Err(shell.fail(&[b"too many arguments"])),
    }
    adopt(shell, stack, !stay)?;
    if stay && position.is_some() { Ok(0) } else { dirs(shell, &[]) }
}

/// Removes a directory from the stack.
pub fn popd(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (stay, position, operands) = parse(shell, args)?;
    if let Some(operand) = operands.first().filter(|_| !args.iter().any(|arg| **arg == *b"--")) {
        return Err(misuse(shell, operand, "invalid argument"));
    }
    if shell.directory_stack.is_empty() {
        return Err(shell.fail(&[b"directory stack empty"]));
    }
    let position = position.unwrap_or(0).max(usize::from(stay));
    let mut stack = entries(shell);
    stack.remove(position);
    adopt(shell, stack, position == 0)?;
    dirs(shell, &[])
}

fn entries(shell: &Shell) -> Vec<Vec<u8>> {
    std::iter::once(&shell.cwd).chain(&shell.directory_stack).cloned().collect()
}

/// Makes `stack` the stack, if its top can be entered or need not be.
fn adopt(shell: &mut Shell, mut stack: Vec<Vec<u8>>, enter_top: bool) -> Flow {
    let top = stack.remove(0);
    if enter_top {
        change_directory(shell, &top, shell.has(Opt::Physical))?;
    }
    shell.directory_stack = stack;
    Ok(())
}

/// Whether `-n` was given, the entry that `+N` or `-N` names, and the operands.
fn parse<'a>(shell: &mut Shell, mut args: &'a [Text]) -> Flow<(bool, Option<usize>, &'a [Text])> {
    let (mut stay, mut position) = (false, None);
    while let [arg, rest @ ..] = args {
        match &**arg {
            b"-n" => stay = true,
            b"--" => return Ok((stay, position, rest)),
            [b'+', ..] | [b'-', _, ..] => position = Some(index(shell, arg)?),
            _ => break,
        }
        args = rest;
    }
    Ok((stay, position, args))
}

/// The entry that `+N` or `-N` names.
fn index(shell: &mut Shell, arg: &[u8]) -> Flow<usize> {
    if arg == b"--help" {
        return Err(show_help(shell));
    }
    let count = parse_integer(&arg[1..]).ok_or_else(|| misuse(shell, arg, "invalid number"))?;
    let last = shell.directory_stack.len();
    match usize::try_from(count).ok().filter(|&count| count <= last) {
        Some(count) => Ok(if arg[0] == b'+' { count } else { last - count }),
        None if last == 0 => Err(shell.fail(&[b"directory stack empty"])),
        None => {
            let shown = if shell.builtin == "dirs" { &arg[1..] } else { arg };
            Err(shell.fail(&[shown, b": directory stack index out of range"]))
        }
    }
}

fn misuse(shell: &mut Shell, arg: &[u8], complaint: &str) -> Unwind {
    shell.error(&[arg, b": ", complaint.as_bytes()]);
    usage(shell)
}
