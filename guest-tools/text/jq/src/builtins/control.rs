//! Generators, paths, errors, and the functions that reach outside the program.

use std::io::{self, Write};

use super::Native::{Control, Pure, Stateful};
use super::Table;
use crate::eval::{self, Bindings, Item, Machine, Out};
use crate::stop::{Run, Stop, error, type_error};
use crate::syntax::tree::Node;
use crate::syntax::tree::Outputs::{AtMostOne, Many};
use crate::value::{Value, path};

pub const TABLE: Table = &[
    ("not", 0, Pure(|input, _| Ok((!input.is_true()).into()))),
    ("error", 0, Pure(|input, _| Err(Stop::Error(input)))),
    ("first", 1, Control(first, AtMostOne)),
    ("limit", 2, Control(limit, Many)),
    ("skip", 2, Control(skip, Many)),
    ("_range", 0, Control(range, Many)),
    ("recurse", 0, Control(|machine, _, input, _, out| descend(machine, input, out), Many)),
    ("path", 1, Control(paths, Many)),
    ("getpath", 1, Control(get_path, Many)),
    ("setpath", 2, Pure(set_path)),
    ("delpaths", 1, Pure(delete_paths)),
    ("input", 0, Stateful(|machine, _, _| next_input(machine)?.ok_or_else(|| error("No more inputs")))),
    ("inputs", 0, Control(inputs, Many)),
    (
        "input_filename",
        0,
        Stateful(|machine, _, _| Ok(machine.inputs.borrow().file_name().map_or(Value::Null, Value::from))),
    ),
    ("input_line_number", 0, Stateful(|machine, _, _| Ok(machine.inputs.borrow().line().into()))),
    (
        "debug",
        0,
        Control(
            |_, _, input, _, out| report(&format!("[\"DEBUG:\",{}]\n", input.value), input, out),
            AtMostOne,
        ),
    ),
    ("stderr", 0, Control(|_, _, input, _, out| report(&input.value.to_text(), input, out), AtMostOne)),
    ("halt", 0, Pure(|_, _| Err(Stop::Halt(0)))),
    ("halt_error", 1, Pure(halt_error)),
    ("env", 0, Pure(|_, _| Ok(super::environment()))),
    ("builtins", 0, Pure(|_, _| Ok(super::signatures()))),
    ("have_decnum", 0, Pure(|_, _| Ok(true.into()))),
    ("have_literal_numbers", 0, Pure(|_, _| Ok(true.into()))),
];

fn first(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.first(&arguments[0], input, bindings)?.map_or(Ok(()), out)
}

fn count(name: &str, count: &Value) -> Run<f64> {
    count
        .as_number()
        .filter(|count| *count >= 0.0)
        .ok_or_else(|| error(format!("{name} doesn't support negative count")))
}

fn limit(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.each(&arguments[0], input, bindings, |most, input| match count("limit", &most)? {
        0.0 => Ok(()),
        mut left => machine.labelled(|label| {
            machine.eval(&arguments[1], input, bindings, &mut |item| {
                out(item)?;
                left -= 1.0;
                if left > 0.0 { Ok(()) } else { Err(Stop::Break(label)) }
            })
        }),
    })
}

fn skip(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.each(&arguments[0], input, bindings, |skipped, input| {
        let mut left = count("skip", &skipped)?;
        machine.eval(&arguments[1], input, bindings, &mut |item| {
            left -= 1.0;
            if left < 0.0 { out(item) } else { Ok(()) }
        })
    })
}

/// The input is the start, the end and the step.
fn range(_: &Machine, _: &'static [Node], input: Item, _: &Bindings, out: Out) -> Run<()> {
    let numbers: Vec<f64> = input.value.elements()?.filter_map(Value::as_number).collect();
    let [mut next, end, step] = numbers[..] else { return Err(error("Range bounds must be numeric")) };
    while step > 0.0 && next < end || step < 0.0 && next > end {
        out(Value::Number(next).into())?;
        next += step;
    }
    Ok(())
}

fn descend(machine: &Machine, input: Item, out: Out) -> Run<()> {
    out(input.clone())?;
    eval::children(&input, &mut |child| machine.deeper(|| descend(machine, child, out)))
}

fn paths(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.paths(&arguments[0], input.value, bindings, |keys| out(Value::from(keys).into()))
}

fn get_path(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.each(&arguments[0], input, bindings, |keys, mut item| {
        for key in path::keys_of(&keys)? {
            item = item.child(|| key.clone(), path::index(&item.value, key)?);
        }
        out(item)
    })
}

fn set_path(mut input: Value, arguments: &[Value]) -> Run<Value> {
    path::set(&mut input, path::keys_of(&arguments[0])?, arguments[1].clone())?;
    Ok(input)
}

fn delete_paths(mut input: Value, arguments: &[Value]) -> Run<Value> {
    let paths = arguments[0].as_array().ok_or_else(|| error("Paths must be specified as an array"))?;
    path::delete(&mut input, paths.iter().map(path::keys_of).collect::<Run<_>>()?)?;
    Ok(input)
}

fn next_input(machine: &Machine) -> Run<Option<Value>> {
    machine.inputs.borrow_mut().next().map_err(error)
}

fn inputs(machine: &Machine, _: &'static [Node], _: Item, _: &Bindings, out: Out) -> Run<()> {
    while let Some(value) = next_input(machine)? {
        out(value.into())?;
    }
    Ok(())
}

fn write_to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    _ = io::stderr().write_all(text.as_bytes());
}

fn report(text: &str, input: Item, out: Out) -> Run<()> {
    write_to_stderr(text);
    out(input)
}

fn halt_error(input: Value, arguments: &[Value]) -> Run<Value> {
    let status =
        arguments[0].as_number().ok_or_else(|| type_error(&input, "halt_error/1: number required"))?;
    match &input {
        Value::Null => {}
        Value::String(text) => write_to_stderr(text),
        _ => write_to_stderr(&format!("{input}\n")),
    }
    Err(Stop::Halt(status as i64 as u8))
}
