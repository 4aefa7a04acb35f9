//! Reading, setting and deleting by key and by path. A key that is an object stands for a slice.

use std::ops::Range;
use std::rc::Rc;

use super::{Map, Value, compare_lists};
use crate::stop::{Run, Stop, error};

const MAX_INDEX: f64 = (1 << 29) as f64;
const MAX_PATH_LENGTH: usize = 10_000;

fn cannot_index(value: &Value, key: &Value) -> Stop {
    error(format!("Cannot index {} with {}", value.kind(), key.describe()))
}

/// Negative indices count from the end. Gives nothing for a place before the start.
fn position(index: f64, length: usize) -> Option<usize> {
    let index = if index <= -1.0 { index.trunc() + length as f64 } else { index };
    (index > -1.0).then_some(index as usize)
}

fn slice(bounds: &Map, length: usize) -> Run<Range<usize>> {
    let bound = |name: &str, default: f64| {
        let bound = match bounds.get(name) {
            Some(Value::Null) => Some(default),
            bound => bound.and_then(Value::as_number),
        };
        match bound.ok_or_else(|| error("Array/string slice indices must be integers"))? {
            bound if bound.is_nan() => Ok(default),
            bound => Ok(if bound < 0.0 { bound + length as f64 } else { bound }.min(length as f64)),
        }
    };
    let start = bound("start", 0.0).map(|start| start as usize);
    let end = bound("end", length as f64).map(|end| end.ceil() as usize);
    start.and_then(|start| Ok(start..end?.max(start)))
}

pub fn index(value: &Value, key: &Value) -> Run<Value> {
    Ok(match (value, key) {
        (Value::Object(members), Value::String(key)) => members.get(key).cloned().unwrap_or_default(),
        (Value::Array(items), _) if let Some(index) = key.as_number() => {
            position(index, items.len()).and_then(|index| items.get(index)).cloned().unwrap_or_default()
        }
        (Value::Null, Value::String(_) | Value::Number(_) | Value::Literal(_) | Value::Object(_)) => {
            Value::Null
        }
        (Value::Array(items), Value::Object(bounds)) => items[slice(bounds, items.len())?].to_vec().into(),
        (Value::String(text), Value::Object(bounds)) if text.is_ascii() => {
            text[slice(bounds, text.len())?].into()
        }
        (Value::String(text), Value::Object(bounds)) => {
            let range = slice(bounds, text.chars().count())?;
            text.chars().take(range.end).skip(range.start).collect::<String>().into()
        }
        (Value::Array(items), Value::Array(part)) => {
            (0..items.len()).filter(|&start| !part.is_empty() && items[start..].starts_with(part)).collect()
        }
        _ => return Err(cannot_index(value, key)),
    })
}

pub fn keys_of(path: &Value) -> Run<&[Value]> {
    match path.as_array() {
        Some(keys) if keys.len() > MAX_PATH_LENGTH => Err(error("Path too deep")),
        Some(keys) => Ok(keys),
        None => Err(error("Path must be specified as an array")),
    }
}

pub fn get(value: &Value, path: &[Value]) -> Run<Value> {
    path.iter().try_fold(value.clone(), |value, key| index(&value, key))
}

/// Makes whatever is missing on the way.
pub fn set(mut value: &mut Value, path: &[Value], new: Value) -> Run<()> {
    for (depth, key) in path.iter().enumerate() {
        match (&*value, key) {
            (Value::Null, Value::String(_)) => *value = Map::default().into(),
            (Value::Null, Value::Number(_) | Value::Literal(_) | Value::Object(_)) => {
                *value = Vec::new().into()
            }
            _ => {}
        }
        value = match (value, key) {
            (Value::Object(members), Value::String(key)) => {
                Rc::make_mut(members).entry(key.clone()).or_default()
            }
            (Value::Array(items), Value::Number(_) | Value::Literal(_)) => {
                element(Rc::make_mut(items), key.as_number().unwrap_or_default())?
            }
            (Value::Array(items), Value::Object(bounds)) => {
                return change_slice(Rc::make_mut(items), bounds, |part| set(part, &path[depth + 1..], new));
            }
            (Value::String(_), Value::Object(_)) => return Err(error("Cannot update string slices")),
            (value, _) => return Err(cannot_index(value, key)),
        };
    }
    *value = new;
    Ok(())
}

fn element(items: &mut Vec<Value>, index: f64) -> Run<&mut Value> {
    if index.is_nan() {
        return Err(error("Cannot set array element at NaN index"));
    }
    if index >= MAX_INDEX {
        return Err(error("Array index too large"));
    }
    let index = position(index, items.len()).ok_or_else(|| error("Out of bounds negative array index"))?;
    if index >= items.len() {
        items.resize(index + 1, Value::Null);
    }
    Ok(&mut items[index])
}

fn change_slice(items: &mut Vec<Value>, bounds: &Map, change: impl FnOnce(&mut Value) -> Run<()>) -> Run<()> {
    let range = slice(bounds, items.len())?;
    let mut part = items[range.clone()].to_vec().into();
    change(&mut part)?;
    let part =
        part.as_array().ok_or_else(|| error("A slice of an array can only be assigned another array"))?;
    items.splice(range, part.iter().cloned());
    Ok(())
}

/// Deletes all of `paths` at once, so that no deletion shifts what another path means.
pub fn delete(value: &mut Value, mut paths: Vec<&[Value]>) -> Run<()> {
    paths.sort_by(|left, right| compare_lists(left, right));
    delete_sorted(value, &paths)
}

fn delete_sorted(value: &mut Value, paths: &[&[Value]]) -> Run<()> {
    if paths.first().is_some_and(|path| path.is_empty()) {
        *value = Value::Null;
        return Ok(());
    }
    let mut doomed = Vec::new();
    for group in paths.chunk_by(|left, right| left[0] == right[0]) {
        let key = &group[0][..1];
        if group[0].len() == 1 {
            doomed.push(&key[0]);
            continue;
        }
        let mut child = index(value, &key[0])?;
        if !matches!(child, Value::Null) {
            delete_sorted(&mut child, &group.iter().map(|path| &path[1..]).collect::<Vec<_>>())?;
            set(value, key, child)?;
        }
    }
    if doomed.is_empty() { Ok(()) } else { delete_keys(value, &doomed) }
}

fn delete_keys(value: &mut Value, keys: &[&Value]) -> Run<()> {
    let mut kept = vec![true; value.elements().map_or(0, Iterator::count)];
    for key in keys {
        let range = match (&*value, key) {
            (Value::Null, _) => None,
            (Value::Object(members), Value::String(key)) => {
                members.get_index_of(key).map(|index| index..index + 1)
            }
            (Value::Array(items), Value::Object(bounds)) => Some(slice(bounds, items.len())?),
            (Value::Array(items), _) if let Some(index) = key.as_number() => position(index, items.len())
                .filter(|&index| index < items.len())
                .map(|index| index..index + 1),
            (Value::Array(_), _) => {
                return Err(error(format!("Cannot delete {} element of array", key.kind())));
            }
            (Value::Object(_), _) => {
                return Err(error(format!("Cannot delete {} field of object", key.kind())));
            }
            _ => return Err(error(format!("Cannot delete fields from {}", value.kind()))),
        };
        kept[range.unwrap_or_default()].fill(false);
    }
    let mut kept = kept.into_iter();
    match value {
        Value::Array(items) => Rc::make_mut(items).retain(|_| kept.next() == Some(true)),
        Value::Object(members) => Rc::make_mut(members).retain(|_, _| kept.next() == Some(true)),
        _ => {}
    }
    Ok(())
}
