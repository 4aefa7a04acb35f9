//! The operators.

use std::rc::Rc;

use super::{Map, Text, Value};
use crate::stop::{Run, error, pair_error, type_error};

pub type Operator = fn(Value, Value) -> Run<Value>;

pub fn operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => add,
        "-" => subtract,
        "*" => multiply,
        "/" => divide,
        "%" => remainder,
        "==" => |left, right| Ok((left == right).into()),
        "!=" => |left, right| Ok((left != right).into()),
        "<" => |left, right| Ok(is_less(&left, &right).into()),
        ">=" => |left, right| Ok((!is_less(&left, &right)).into()),
        ">" => |left, right| Ok(left.compare(&right).is_gt().into()),
        "<=" => |left, right| Ok(left.compare(&right).is_le().into()),
        _ => return None,
    })
}

/// NaN is less than every number, itself included.
fn is_less(left: &Value, right: &Value) -> bool {
    left.compare(right).is_lt() || numbers(left, right).is_some_and(|(left, _)| left.is_nan())
}

fn numbers(left: &Value, right: &Value) -> Option<(f64, f64)> {
    left.as_number().zip(right.as_number())
}

pub fn negate(value: Value) -> Run<Value> {
    match value {
        Value::Number(number) => Ok((0.0 - number).into()),
        Value::Literal(literal) => Ok(literal.with_value(0.0 - literal.value)),
        _ => Err(type_error(&value, "cannot be negated")),
    }
}

pub fn add(mut left: Value, right: Value) -> Run<Value> {
    if let Some((left, right)) = numbers(&left, &right) {
        return Ok((left + right).into());
    }
    match (&mut left, &right) {
        (Value::Null, _) => return Ok(right),
        (_, Value::Null) => {}
        (Value::String(Text(text)), Value::String(more)) => Rc::make_mut(text).push_str(more),
        (Value::Array(items), Value::Array(more)) => Rc::make_mut(items).extend_from_slice(more),
        (Value::Object(members), Value::Object(more)) => {
            Rc::make_mut(members).extend(more.iter().map(|(key, value)| (key.clone(), value.clone())));
        }
        _ => return Err(pair_error(&left, &right, "cannot be added")),
    }
    Ok(left)
}

fn subtract(left: Value, right: Value) -> Run<Value> {
    match (numbers(&left, &right), left.as_array().zip(right.as_array())) {
        (Some((left, right)), _) => Ok((left - right).into()),
        (_, Some((items, unwanted))) => {
            Ok(items.iter().filter(|item| !unwanted.contains(item)).cloned().collect())
        }
        _ => Err(pair_error(&left, &right, "cannot be subtracted")),
    }
}

fn multiply(mut left: Value, right: Value) -> Run<Value> {
    if let Some((left, right)) = numbers(&left, &right) {
        return Ok((left * right).into());
    }
    if let Some((text, times)) = left.as_str().zip(right.as_number()).or(right.as_str().zip(left.as_number()))
    {
        return match times {
            0.0.. if text.len() as f64 * times.trunc() >= f64::from(i32::MAX) => {
                Err(error("Repeat string result too long"))
            }
            0.0.. => Ok(text.repeat(times as usize).into()),
            _ => Ok(Value::Null),
        };
    }
    let (Value::Object(members), Value::Object(more)) = (&mut left, &right) else {
        return Err(pair_error(&left, &right, "cannot be multiplied"));
    };
    merge(Rc::make_mut(members), more);
    Ok(left)
}

fn merge(members: &mut Map, more: &Map) {
    for (key, value) in more {
        match (members.entry(key.clone()).or_default(), value) {
            (Value::Object(inner), Value::Object(more)) => merge(Rc::make_mut(inner), more),
            (slot, _) => *slot = value.clone(),
        }
    }
}

fn divide(left: Value, right: Value) -> Run<Value> {
    match (numbers(&left, &right), left.as_str().zip(right.as_str())) {
        (Some((_, 0.0)), _) => {
            Err(pair_error(&left, &right, "cannot be divided because the divisor is zero"))
        }
        (Some((left, right)), _) => Ok((left / right).into()),
        (_, Some((text, separator))) => Ok(split(text, separator)),
        _ => Err(pair_error(&left, &right, "cannot be divided")),
    }
}

pub fn split(text: &str, separator: &str) -> Value {
    if text.is_empty() || separator.is_empty() {
        return text.chars().map(String::from).collect();
    }
    text.split(separator).collect()
}

fn remainder(left: Value, right: Value) -> Run<Value> {
    match numbers(&left, &right) {
        Some((left, right)) if left.is_nan() || right.is_nan() => Ok(f64::NAN.into()),
        Some((_, divisor)) if divisor as i64 == 0 => {
            Err(pair_error(&left, &right, "cannot be divided (remainder) because the divisor is zero"))
        }
        Some((left, right)) => Ok(((left as i64).wrapping_rem(right as i64) as f64).into()),
        None => Err(pair_error(&left, &right, "cannot be divided (remainder)")),
    }
}
