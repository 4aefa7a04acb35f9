//! What the dialect of `yq` is built from. There, a value remembers its path for as long as it can.

use std::rc::Rc;

use super::{Native, Table};
use crate::eval::{Bindings, Item, Machine, Out, ReversedPath};
use crate::stop::{Run, error};
use crate::syntax::tree::{Node, Outputs};
use crate::value::{Value, arithmetic, path};

pub const DOCUMENTS: Native = Native::Control(documents, Outputs::Many);
pub const CHILD: Native = Native::Control(child, Outputs::Many);
pub const IN_PLACE: Native = Native::Control(in_place, Outputs::AtMostOne);

pub const TABLE: Table = &[
    (
        "_host",
        2,
        Native::Stateful(|machine, input, arguments| {
            call_host(machine, &arguments[0].to_text(), input, &arguments[1])
        }),
    ),
    ("_in_place", 1, IN_PLACE),
    ("_place", 0, Native::Control(place, Outputs::AtMostOne)),
    ("_as_root", 0, Native::Control(|_, _, input, _, out| out(as_root(input.value)), Outputs::AtMostOne)),
    ("_select", 1, Native::Control(select, Outputs::AtMostOne)),
];

fn call_host(machine: &Machine, name: &str, input: Value, argument: &Value) -> Run<Value> {
    let host = machine.host.as_ref().ok_or_else(|| error("_host/2 is not defined"))?;
    host(name, input, argument).map_err(|why| error(why.to_string()))
}

fn as_root(value: Value) -> Item {
    Item { value, trail: Some(Rc::new(ReversedPath::Root)) }
}

fn documents(machine: &Machine, _: &'static [Node], input: Item, _: &Bindings, out: Out) -> Run<()> {
    input.value.elements()?.enumerate().try_for_each(|(index, document)| {
        call_host(machine, "enter", Value::Null, &index.into())?;
        out(as_root(document.clone()))
    })
}

fn place(_: &Machine, _: &'static [Node], input: Item, _: &Bindings, out: Out) -> Run<()> {
    let trail =
        input.trail.ok_or_else(|| error("path, key and parent work only after a path, or in select"))?;
    out(Value::from(trail.keys()).into())
}

/// The last output of a filter, or else its input, in the input's place.
fn in_place(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    let mut result = input.clone();
    machine.eval(&arguments[0], input, bindings, &mut |item| {
        result.value = item.value;
        Ok(())
    })?;
    out(result)
}

fn select(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    let mut is_selected = false;
    machine.eval(&arguments[0], input.clone(), bindings, &mut |item| {
        is_selected |= item.value.is_true();
        Ok(())
    })?;
    if is_selected { out(input) } else { Ok(()) }
}

/// `target[key]`. A key may have wildcards or be a number in either form, and a scalar has no children.
fn child(
    machine: &Machine,
    arguments: &'static [Node],
    input: Item,
    bindings: &Bindings,
    out: Out,
) -> Run<()> {
    machine.each(&arguments[1], input, bindings, |key, input| {
        machine.eval(&arguments[0], input, bindings, &mut |target| {
            let text = key.to_text();
            let key = match (&target.value, &key) {
                (Value::Object(members), Value::String(_))
                    if text.contains('*') && !members.contains_key(&text) =>
                {
                    let mut matching = members.iter().filter(|(name, _)| matches_wildcards(&text, name));
                    return matching
                        .try_for_each(|(name, value)| out(target.child(|| name.into(), value.clone())));
                }
                (Value::Null, Value::String(_)) if text.contains('*') => return Ok(()),
                (Value::Object(_), _) => Value::from(&text),
                (Value::Array(_), Value::String(_)) if let Ok(index) = text.parse::<i32>() => {
                    f64::from(index).into()
                }
                (Value::Array(_) | Value::Null, _) | (_, Value::Object(_)) => key.clone(),
                _ => return Ok(()),
            };
            let value = path::index(&target.value, &key)?;
            out(target.child(|| key, value))
        })
    })
}

fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
}

fn is_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Null | Value::Array(_) | Value::Object(_), _) | (_, Value::Null) => left == right,
        (Value::String(_), _) | (_, Value::String(_)) => matches_wildcards(&right.to_text(), &left.to_text()),
        _ => left == right,
    }
}

fn as_in_jq(symbol: &str, left: Value, right: Value) -> Run<Value> {
    arithmetic::operator(symbol).map_or(Ok(Value::Null), |operator| operator(left, right))
}

/// The operators that take more than jq's do.
pub fn operator(symbol: &str) -> Option<arithmetic::Operator> {
    Some(match symbol {
        "==" => |left, right| Ok(is_equal(&left, &right).into()),
        "!=" => |left, right| Ok((!is_equal(&left, &right)).into()),
        "+" => |left, right| match (&left, &right) {
            (Value::Null | Value::Object(_), _) | (_, Value::Null | Value::Array(_)) => {
                as_in_jq("+", left, right)
            }
            (Value::Array(_), _) => as_in_jq("+", left, vec![right].into()),
            (_, Value::Object(_)) => as_in_jq("+", left, right),
            (Value::String(_), _) | (_, Value::String(_)) => {
                Ok([&*left.to_text(), &*right.to_text()].concat().into())
            }
            _ => as_in_jq("+", left, right),
        },
        "*" => |left, right| match (&left, &right) {
            (_, Value::Null) => Ok(left),
            (Value::Null, _) | (Value::Array(_), Value::Array(_)) => Ok(right),
            _ => as_in_jq("*", left, right),
        },
        _ => return None,
    })
}
