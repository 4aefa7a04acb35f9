//! Functions on strings, and conversions to and from them.

use super::Native::Pure;
use super::{Table, formats};
use crate::json;
use crate::stop::{Run, error, type_error};
use crate::value::{Value, arithmetic, number};

pub const TABLE: Table = &[
    ("tostring", 0, Pure(|input, _| Ok(Value::String(input.to_text())))),
    ("tojson", 0, Pure(|input, _| Ok(input.to_string().into()))),
    ("fromjson", 0, Pure(from_json)),
    ("tonumber", 0, Pure(to_number)),
    ("toboolean", 0, Pure(to_boolean)),
    ("format", 1, Pure(formats::apply)),
    ("utf8bytelength", 0, Pure(byte_length)),
    ("explode", 0, Pure(|input, _| Ok(text(&input, EXPLODE)?.chars().map(|c| c as usize).collect()))),
    ("implode", 0, Pure(implode)),
    ("ascii_downcase", 0, Pure(|input, _| Ok(text(&input, EXPLODE)?.to_ascii_lowercase().into()))),
    ("ascii_upcase", 0, Pure(|input, _| Ok(text(&input, EXPLODE)?.to_ascii_uppercase().into()))),
    ("trim", 0, Pure(|input, _| Ok(text(&input, TRIM)?.trim().into()))),
    ("ltrim", 0, Pure(|input, _| Ok(text(&input, TRIM)?.trim_start().into()))),
    ("rtrim", 0, Pure(|input, _| Ok(text(&input, TRIM)?.trim_end().into()))),
    (
        "startswith",
        1,
        Pure(|input, edge| Ok(text(&input, STARTS)?.starts_with(text(&edge[0], STARTS)?).into())),
    ),
    ("endswith", 1, Pure(|input, edge| Ok(text(&input, ENDS)?.ends_with(text(&edge[0], ENDS)?).into()))),
    (
        "split",
        1,
        Pure(|input, separator| Ok(arithmetic::split(text(&input, SPLIT)?, text(&separator[0], SPLIT)?))),
    ),
    ("join", 1, Pure(join)),
];

const EXPLODE: &str = "explode input must be a string";
const TRIM: &str = "trim input must be a string";
const STARTS: &str = "startswith() requires string inputs";
const ENDS: &str = "endswith() requires string inputs";
const SPLIT: &str = "split input and separator must be strings";

pub fn text<'v>(value: &'v Value, complaint: &str) -> Run<&'v str> {
    value.as_str().ok_or_else(|| error(complaint))
}

fn from_json(input: Value, _: &[Value]) -> Run<Value> {
    let text = input.as_str().ok_or_else(|| type_error(&input, "only strings can be parsed"))?;
    json::parse_one(text.as_bytes()).map_err(error)
}

fn to_number(input: Value, _: &[Value]) -> Run<Value> {
    if input.as_number().is_some() {
        return Ok(input);
    }
    let number = input.as_str().and_then(|text| number::parse(text.as_bytes()));
    number.ok_or_else(|| type_error(&input, "cannot be parsed as a number"))
}

fn to_boolean(input: Value, _: &[Value]) -> Run<Value> {
    if let Value::Bool(_) = input {
        return Ok(input);
    }
    let truth = input.as_str().and_then(|text| text.parse().ok());
    truth.map(Value::Bool).ok_or_else(|| type_error(&input, "cannot be parsed as a boolean"))
}

fn byte_length(input: Value, _: &[Value]) -> Run<Value> {
    input
        .as_str()
        .map(|text| text.len().into())
        .ok_or_else(|| type_error(&input, "only strings have UTF-8 byte length"))
}

fn implode(input: Value, _: &[Value]) -> Run<Value> {
    let character = |code: &Value| match code.as_number().filter(|code| !code.is_nan()) {
        Some(code) => Ok(u32::try_from(code as i64)
            .ok()
            .and_then(char::from_u32)
            .unwrap_or(char::REPLACEMENT_CHARACTER)),
        None => Err(type_error(code, "can't be imploded, unicode codepoint needs to be numeric")),
    };
    let codes = input.as_array().ok_or_else(|| error("implode input must be an array"))?;
    Ok(codes.iter().map(character).collect::<Run<String>>()?.into())
}

fn join(input: Value, arguments: &[Value]) -> Run<Value> {
    let mut joined = Value::from("");
    for (index, item) in input.elements()?.enumerate() {
        if index > 0 {
            joined = arithmetic::add(joined, arguments[0].clone())?;
        }
        let is_spelled = matches!(item, Value::Bool(_) | Value::Number(_) | Value::Literal(_));
        joined = arithmetic::add(joined, if is_spelled { item.to_string().into() } else { item.clone() })?;
    }
    Ok(joined)
}
