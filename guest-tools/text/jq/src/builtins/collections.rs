//! Functions on arrays and objects.

use std::cmp::Ordering;

use super::Native::Pure;
use super::Table;
use crate::stop::{Run, error, pair_error, type_error};
use crate::value::{Map, Value, arithmetic, path, sorted_keys};

pub const TABLE: Table = &[
    ("type", 0, Pure(|input, _| Ok(input.kind().into()))),
    ("length", 0, Pure(|input, _| length(input))),
    ("keys", 0, Pure(keys)),
    ("keys_unsorted", 0, Pure(|input, _| keys_in_order(&input))),
    ("has", 1, Pure(has)),
    ("contains", 1, Pure(check_containment)),
    ("indices", 1, Pure(indices)),
    ("add", 0, Pure(|input, _| input.elements()?.cloned().try_fold(Value::Null, arithmetic::add))),
    ("reverse", 0, Pure(reverse)),
    ("flatten", 1, Pure(flatten)),
    ("to_entries", 0, Pure(to_entries)),
    ("from_entries", 0, Pure(from_entries)),
    ("sort", 0, Pure(|input, _| sorted(&input).map(Value::from))),
    ("unique", 0, Pure(unique)),
    ("bsearch", 1, Pure(binary_search)),
    ("_sort_by", 1, Pure(|input, keys| Ok(items_of(&sorted_by(&input, &keys[0])?)))),
    (
        "_group_by",
        1,
        Pure(|input, keys| {
            Ok(sorted_by(&input, &keys[0])?.chunk_by(|a, b| a.0 == b.0).map(items_of).collect())
        }),
    ),
    (
        "_min_by",
        1,
        Pure(|input, keys| Ok(item_of(keyed(&input, &keys[0], NOT_ITERABLE)?.min_by(compare_keys)))),
    ),
    (
        "_max_by",
        1,
        Pure(|input, keys| Ok(item_of(keyed(&input, &keys[0], NOT_ITERABLE)?.max_by(compare_keys)))),
    ),
];

const NOT_ITERABLE: &str = "cannot be iterated over";

fn length(input: Value) -> Run<Value> {
    Ok(match &input {
        Value::Null => 0.0.into(),
        Value::Bool(_) => return Err(type_error(&input, "has no length")),
        Value::Number(number) => number.abs().into(),
        Value::Literal(literal) => literal.with_value(literal.value.abs()),
        Value::String(text) => text.chars().count().into(),
        Value::Array(items) => items.len().into(),
        Value::Object(members) => members.len().into(),
    })
}

fn keys(input: Value, _: &[Value]) -> Run<Value> {
    match &input {
        Value::Object(members) => Ok(sorted_keys(members).into_iter().collect()),
        _ => keys_in_order(&input),
    }
}

fn keys_in_order(input: &Value) -> Run<Value> {
    match input {
        Value::Array(items) => Ok((0..items.len()).collect()),
        Value::Object(members) => Ok(members.keys().collect()),
        _ => Err(type_error(input, "has no keys")),
    }
}

fn has(input: Value, arguments: &[Value]) -> Run<Value> {
    Ok(Value::Bool(match (&input, &arguments[0]) {
        (Value::Null, _) => false,
        (Value::Object(members), Value::String(key)) => members.contains_key(key),
        (Value::Array(items), key) if let Some(index) = key.as_number() => {
            (0.0..items.len() as f64).contains(&index)
        }
        (_, key) => {
            return Err(error(format!("Cannot check whether {} has a {} key", input.kind(), key.kind())));
        }
    }))
}

fn check_containment(input: Value, arguments: &[Value]) -> Run<Value> {
    if input.rank() != arguments[0].rank() {
        return Err(pair_error(&input, &arguments[0], "cannot have their containment checked"));
    }
    Ok(contains(&input, &arguments[0]).into())
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(&**part),
        (Value::Array(whole), Value::Array(parts)) => {
            parts.iter().all(|part| whole.iter().any(|item| contains(item, part)))
        }
        (Value::Object(whole), Value::Object(parts)) => {
            parts.iter().all(|(key, part)| whole.get(key).is_some_and(|member| contains(member, part)))
        }
        _ => whole == part,
    }
}

fn indices(input: Value, arguments: &[Value]) -> Run<Value> {
    match (&input, &arguments[0]) {
        (Value::String(text), Value::String(part)) => {
            let starts = text
                .char_indices()
                .map(|(offset, _)| !part.is_empty() && text[offset..].starts_with(&**part));
            Ok(starts.enumerate().filter(|(_, is_start)| *is_start).map(|(index, _)| index).collect())
        }
        (Value::Array(_), item) if item.as_array().is_none() => {
            path::index(&input, &vec![item.clone()].into())
        }
        (_, part) => path::index(&input, part),
    }
}

fn reverse(input: Value, _: &[Value]) -> Run<Value> {
    let count = length(input.clone())?.as_number().unwrap_or_default() as usize;
    (0..count).rev().map(|index| path::index(&input, &index.into())).collect()
}

fn flatten(input: Value, arguments: &[Value]) -> Run<Value> {
    fn add(flat: &mut Vec<Value>, item: &Value, depth: f64) {
        match item {
            Value::Array(items) if depth > 0.0 => items.iter().for_each(|item| add(flat, item, depth - 1.0)),
            _ => flat.push(item.clone()),
        }
    }
    let Some(depth @ 0.0..) = arguments[0].as_number() else {
        return Err(error("flatten depth must not be negative"));
    };
    let mut flat = Vec::new();
    input.elements()?.for_each(|item| add(&mut flat, item, depth));
    Ok(flat.into())
}

fn to_entries(input: Value, _: &[Value]) -> Run<Value> {
    let (keys, names) = (keys_in_order(&input)?, ["key".into(), "value".into()]);
    let entry = |(key, value): (&Value, &Value)| {
        Map::from_iter(names.clone().into_iter().zip([key.clone(), value.clone()]))
    };
    Ok(keys.elements()?.zip(input.elements()?).map(entry).collect())
}

fn from_entries(input: Value, _: &[Value]) -> Run<Value> {
    let mut object = Map::default();
    for entry in input.elements()? {
        let Value::Object(fields) = entry else {
            path::index(entry, &"key".into())?;
            return Err(error("Cannot use null (null) as object key"));
        };
        let mut keys = ["key", "Key", "name", "Name"].into_iter().filter_map(|name| fields.get(name));
        match keys.find(|key| key.is_true()).unwrap_or(&Value::Null) {
            Value::String(key) => object.insert(
                key.clone(),
                fields.get("value").or(fields.get("Value")).cloned().unwrap_or_default(),
            ),
            key => return Err(error(format!("Cannot use {} as object key", key.describe()))),
        };
    }
    Ok(object.into())
}

fn sorted(input: &Value) -> Run<Vec<Value>> {
    let mut items = input
        .as_array()
        .ok_or_else(|| type_error(input, "cannot be sorted, as it is not an array"))?
        .to_vec();
    items.sort_by(Value::compare);
    Ok(items)
}

fn unique(input: Value, _: &[Value]) -> Run<Value> {
    let mut items = sorted(&input)?;
    items.dedup();
    Ok(items.into())
}

fn binary_search(input: Value, arguments: &[Value]) -> Run<Value> {
    let items = input.as_array().ok_or_else(|| type_error(&input, "cannot be searched from"))?;
    let found = items.binary_search_by(|item| item.compare(&arguments[0]));
    Ok(found.map_or_else(|gap| -1.0 - gap as f64, |index| index as f64).into())
}

/// A key and its item.
type Keyed<'a> = (&'a Value, &'a Value);

fn keyed<'a>(
    items: &'a Value,
    keys: &'a Value,
    complaint: &str,
) -> Run<impl Iterator<Item = Keyed<'a>> + use<'a>> {
    let (keys, items) =
        keys.as_array().zip(items.as_array()).ok_or_else(|| pair_error(items, keys, complaint))?;
    Ok(keys.iter().zip(items))
}

fn compare_keys(left: &Keyed, right: &Keyed) -> Ordering {
    left.0.compare(right.0)
}

fn sorted_by<'a>(items: &'a Value, keys: &'a Value) -> Run<Vec<Keyed<'a>>> {
    let mut pairs: Vec<_> = keyed(items, keys, "cannot be sorted, as they are not both arrays")?.collect();
    pairs.sort_by(compare_keys);
    Ok(pairs)
}

fn item_of(pair: Option<Keyed>) -> Value {
    pair.map_or(Value::Null, |(_, item)| item.clone())
}

fn items_of(pairs: &[Keyed]) -> Value {
    pairs.iter().map(|&(_, item)| item.clone()).collect()
}
