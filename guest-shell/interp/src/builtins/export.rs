//! `export` and `readonly`.

use shell_syntax::{Symbol, is_name};

use super::declare::{Reach, Request, declare_one};
use super::{Flags, for_each, listing};
use crate::flow::FAILURE;
use crate::variables::Attributes;
use crate::{Flow, Opt, Outcome, Shell, Text, Unwind};

/// An assignment has failed, which POSIX makes fatal.
const REFUSED: Unwind = Unwind::Misuse(1);

pub fn export(shell: &mut Shell, args: &[Text]) -> Outcome {
    mark(shell, args, b'x')
}

pub fn readonly(shell: &mut Shell, args: &[Text]) -> Outcome {
    mark(shell, args, b'r')
}

/// Gives the operands the attribute that `declare` calls `letter`.
fn mark(shell: &mut Shell, args: &[Text], letter: u8) -> Outcome {
    let (letters, operands) = Flags::parse(shell, args, "aAfnp")?;
    let mut plain = Request::default();
    plain.reach = Reach::Innermost;
    if !letters.has(b'n') || letter == b'x' {
        plain.add(letter, letters.has(b'n') && !operands.is_empty());
    }
    let mut typed = plain;
    [b'a', b'A'].into_iter().filter(|&kind| letters.has(kind)).for_each(|kind| typed.add(kind, false));
    match (letters.has(b'f'), operands) {
        (true, []) => listing::functions(shell, plain.on, false),
        (false, []) => listing::variables(shell, &typed, false),
        (true, _) => return for_each(shell, operands, |shell, name| mark_function(shell, &plain, name)),
        (false, _) => {
            let mut was_refused = false;
            let status = for_each(shell, operands, |shell, operand| {
                mark_variable(shell, [&plain, &typed], operand)
                    .inspect_err(|&why| was_refused |= why == REFUSED)
            })?;
            return if was_refused { Err(REFUSED) } else { Ok(status) };
        }
    }
    Ok(0)
}

/// `-a` and `-A` count only if there is a value.
fn mark_variable(shell: &mut Shell, [plain, typed]: [&Request; 2], operand: &[u8]) -> Flow {
    let equals = memchr::memchr(b'=', operand);
    let name =
        equals.map_or(operand, |equals| operand[..equals].strip_suffix(b"+").unwrap_or(&operand[..equals]));
    if !is_name(name) {
        return Err(shell.fail_identifier(if name.ends_with(b"]") { name } else { operand }));
    }
    if equals.is_none() && plain.on == Attributes::empty() && shell.vars.get(Symbol::intern(name)).is_none() {
        return Ok(());
    }
    let Some(equals) = equals else { return declare_one(shell, plain, operand) };
    if shell.has(Opt::Xtrace) {
        shell.trace_assignment(name, name.len() < equals, &operand[equals + 1..]);
    }
    declare_one(shell, typed, operand).map_err(|unwind| if unwind == FAILURE { REFUSED } else { unwind })
}

fn mark_function(shell: &mut Shell, request: &Request, name: &[u8]) -> Flow {
    if request.on == Attributes::EXPORT && name.iter().any(|byte| matches!(byte, b'/' | b'=')) {
        return Err(shell.fail(&[name, b": cannot export"]));
    }
    match Symbol::lookup(name).and_then(|name| shell.functions.get_mut(name)) {
        Some(definition) => definition.attributes = (definition.attributes | request.on) - request.off,
        None => return Err(shell.fail(&[name, b": not a function"])),
    }
    Ok(())
}
