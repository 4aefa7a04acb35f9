//! `unset`.

use shell_syntax::{Reference, Symbol};

use super::{Flags, Letters, for_each};
use crate::variables::{Attributes, Target};
use crate::{Flow, Outcome, Shell, Text};

pub fn unset(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, names) = Flags::parse(shell, args, "fnv")?;
    if letters.has(b'f') && letters.has(b'v') {
        return Err(shell.fail(&[b"cannot simultaneously unset a function and a variable"]));
    }
    for_each(shell, names, |shell, name| unset_one(shell, name, letters))
}

fn unset_one(shell: &mut Shell, text: &[u8], letters: Letters) -> Flow {
    let Some(Reference { name, subscript }) = shell.reference(text).filter(|_| !letters.has(b'f')) else {
        return if letters.has(b'v') {
            Err(shell.fail_identifier(text))
        } else {
            unset_function(shell, text)
        };
    };
    match (subscript, shell.vars.get(name)) {
        (Some(subscript), _) => {
            let array = shell.array_target(name)?;
            shell.unset_element(&array, &subscript)
        }
        (None, None) if letters.is_empty() => unset_function(shell, text),
        (None, Some(variable)) if letters.has(b'n') && variable.is(Attributes::NAMEREF) => {
            shell.unset_binding(&Target::of(name))
        }
        (None, _) if letters.has(b'n') => Ok(()),
        (None, _) => shell.unset(name),
    }
}

fn unset_function(shell: &mut Shell, text: &[u8]) -> Flow {
    let Some(name) = Symbol::lookup(text) else { return Ok(()) };
    if shell
        .functions
        .get(name)
        .is_some_and(|definition| definition.attributes.contains(Attributes::READONLY))
    {
        return Err(shell.fail(&[text, b": cannot unset: readonly function"]));
    }
    shell.functions.set(name, None);
    Ok(())
}
