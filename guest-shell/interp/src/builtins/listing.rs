//! The listings of `declare`, `local`, `export`, `readonly` and `set`.

use shell_syntax::{Symbol, is_name, print};

use super::Letters;
use super::declare::{Reach, Request};
use crate::exec::Definition;
use crate::variables::{ATTRIBUTE_LETTERS, Attributes, Target, Value, display};
use crate::{Flow, Opt, Shell, Text};

/// The variables' names, sorted, with computed arrays brought up to date. Listing `RANDOM` must not advance it.
fn names(shell: &mut Shell) -> Vec<Symbol> {
    let mut names = shell.vars.sorted_names();
    names.retain(|name| is_name(name.as_bytes()));
    for &name in names.iter().filter(|name| name.index() >= crate::names::SHELLOPTS.index()) {
        shell.current(&Target::of(name));
    }
    names
}

/// `set`: all variables that have values, and then the functions.
pub fn everything(shell: &mut Shell) {
    for name in names(shell) {
        if let Some(variable) = shell.vars.get(name).filter(|variable| variable.is_assigned()) {
            display::assignment(&mut shell.out, name, &variable.value, shell.vars.utf8);
            shell.out.push(b'\n');
        }
    }
    if !shell.has(Opt::Posix) {
        for definition in definitions(shell) {
            shell.print(&[&print::function(&definition.function), b"\n"]);
        }
    }
}

/// The variables that have the type, and any of the attributes, that `request` names.
pub fn variables(shell: &mut Shell, request: &Request, only_local: bool) {
    let (scope, utf8) = (shell.vars.function_scope(), shell.utf8());
    let is_posix = request.reach == Reach::Innermost && shell.has(Opt::Posix);
    for name in names(shell) {
        let variable = if only_local { shell.vars.get_in(name, scope) } else { shell.vars.get(name) };
        let Some(variable) = variable.filter(|variable| !only_local || variable.is(Attributes::LOCAL)) else {
            continue;
        };
        let is_wanted = (request.on.is_empty() || variable.is(request.on))
            && (!request.letters.has(b'a') || matches!(variable.value, Value::Indexed(_)))
            && (!request.letters.has(b'A') || matches!(variable.value, Value::Assoc(_)));
        if !is_wanted {
            continue;
        }
        if is_posix {
            shell.out.extend([shell.builtin.as_bytes(), b" "].concat());
            display::definition(&mut shell.out, name, variable, utf8);
        } else {
            display::declaration(&mut shell.out, name, variable, utf8);
        }
        shell.out.push(b'\n');
    }
}

/// `declare -p name`.
pub fn variable(shell: &mut Shell, name: &[u8], only_local: bool) -> Flow {
    let scope = only_local.then(|| shell.vars.function_scope());
    let target = Symbol::lookup(name).map(|name| Target { scope, ..Target::of(name) });
    let (mut line, utf8) = (Vec::new(), shell.utf8());
    match target.and_then(|target| Some((target.name, shell.current(&target)?))) {
        Some((name, variable)) => display::declaration(&mut line, name, variable, utf8),
        None => return Err(shell.fail(&[name, b": not found"])),
    }
    shell.print(&[&line, b"\n"]);
    Ok(())
}

fn definitions(shell: &Shell) -> Vec<Definition> {
    shell.functions.sorted_names().into_iter().filter_map(|name| shell.functions.get(name).cloned()).collect()
}

/// The functions that have any of `attributes`, or all if there are none.
pub fn functions(shell: &mut Shell, attributes: Attributes, only_names: bool) {
    for definition in definitions(shell) {
        if attributes.is_empty() || definition.attributes.intersects(attributes) {
            declare_function(shell, &definition, only_names);
        }
    }
}

fn declare_function(shell: &mut Shell, definition: &Definition, only_name: bool) {
    if !only_name {
        shell.print(&[&print::function(&definition.function), b"\n"]);
    }
    if only_name || !definition.attributes.is_empty() {
        let attributes =
            ATTRIBUTE_LETTERS.iter().filter(|(_, attribute)| definition.attributes.contains(*attribute));
        let letters: Vec<u8> = attributes.map(|(letter, _)| *letter).collect();
        shell.print(&[b"declare -f", &letters, b" ", definition.function.name.as_bytes(), b"\n"]);
    }
}

/// `declare -f name` or `declare -F name`.
pub fn function(shell: &mut Shell, definition: &Definition, letters: Letters) {
    let Definition { function, source, .. } = definition;
    if letters.has(b'p') {
        declare_function(shell, definition, letters.has(b'F'));
    } else if !letters.has(b'F') {
        shell.print(&[&print::function(function), b"\n"]);
    } else if shell.has(Opt::Extdebug) {
        shell.print(&[
            function.name.as_bytes(),
            b" ",
            &Text::from(i64::from(function.line)),
            b" ",
            source,
            b"\n",
        ]);
    } else {
        shell.print(&[function.name.as_bytes(), b"\n"]);
    }
}
