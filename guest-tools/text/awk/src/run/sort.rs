//! The order of arrays: `asort`, `asorti` and `PROCINFO["sorted_in"]`.

use std::cmp::Ordering;

use super::{Interpreter, Run};
use crate::array::{Array, Key};
use crate::syntax::tree::{Builtin, Expr, Special};
use crate::text::Text;
use crate::value::{Value, order_numbers};

/// What a predefined order compares, most significant first.
struct Rank {
    /// Numbers, then strings, then subarrays.
    class: u8,
    number: f64,
    text: Text,
    index: Text,
}

impl Rank {
    fn compare(&self, other: &Self) -> Ordering {
        (self.class.cmp(&other.class))
            .then(order_numbers(self.number, other.number))
            .then_with(|| self.text.cmp(&other.text))
            .then_with(|| self.index.cmp(&other.index))
    }
}

impl Interpreter<'_> {
    /// The order in which `for (key in array)` goes.
    pub(super) fn loop_order(&mut self, array: &Array) -> Run<Vec<Key>> {
        let order = self.element_of(Special::ProcessInfo, "sorted_in").unwrap_or_default();
        self.sorted_keys(array, &order)
    }

    pub(super) fn sort_array(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<usize> {
        let source = self.array_argument(builtin, arguments, 0)?;
        let target =
            if arguments.len() > 1 { self.array_argument(builtin, arguments, 1)? } else { source.clone() };
        let default = if builtin == Builtin::Asort { "@val_type_asc" } else { "@ind_str_asc" };
        let order = self.optional_text(arguments.get(2))?.filter(|order| !order.is_empty());
        let keys = self.sorted_keys(&source, &order.unwrap_or(default.into()))?;
        let element = |key: &Key| match source.get(key).unwrap_or_default() {
            _ if builtin == Builtin::Asorti => Value::String(key.text()),
            Value::Array(subarray) => Value::Array(subarray.duplicate()),
            scalar => scalar,
        };
        let values: Vec<Value> = keys.iter().map(element).collect();
        target.fill(values.into_iter());
        Ok(keys.len())
    }

    fn sorted_keys(&mut self, array: &Array, order: &Text) -> Run<Vec<Key>> {
        let keys = array.keys();
        if order.is_empty() || order[..] == *b"@unsorted" {
            return Ok(keys);
        }
        if let Some(function) = self.function_named(order) {
            return self.merge_sort(keys, array, function);
        }
        let undefined = || self.fatal(format_args!("sort comparison function `{order}' is not defined"));
        let (basis, descending) = match (order.strip_suffix(b"_asc"), order.strip_suffix(b"_desc")) {
            (Some(basis), _) => (basis, false),
            (_, basis) => (basis.ok_or_else(undefined)?, true),
        };
        let rank = |key: Key| Some((self.rank(basis, &key, array)?, key));
        let mut ranked: Vec<_> = keys.into_iter().map(rank).collect::<Option<_>>().ok_or_else(undefined)?;
        ranked.sort_unstable_by(|(left, _), (right, _)| left.compare(right));
        if descending {
            ranked.reverse();
        }
        Ok(ranked.into_iter().map(|(_, key)| key).collect())
    }

    fn rank(&self, basis: &[u8], key: &Key, array: &Array) -> Option<Rank> {
        let index = key.text();
        let value = if basis.starts_with(b"@ind") { Value::String(index.clone()) } else { array.get(key)? };
        let (class, number) = match basis {
            b"@ind_str" | b"@val_str" => (0, 0.0),
            b"@ind_num" | b"@val_num" => (0, value.number()),
            b"@val_type" => value.numeric().map_or((1, 0.0), |number| (0, number)),
            _ => return None,
        };
        let class = if matches!(value, Value::Array(_)) { 2 } else { class };
        Some(Rank { class, number, text: self.fold_case(value.into_text(&self.conversion_format)), index })
    }

    /// The standard sorts may panic if the order is inconsistent, as a program's function can be.
    fn merge_sort(&mut self, mut keys: Vec<Key>, array: &Array, function: usize) -> Run<Vec<Key>> {
        if keys.len() < 2 {
            return Ok(keys);
        }
        let second_half = keys.split_off(keys.len() / 2);
        let mut left = self.merge_sort(keys, array, function)?.into_iter().peekable();
        let mut right = self.merge_sort(second_half, array, function)?.into_iter().peekable();
        let mut merged = Vec::new();
        while let (Some(first), Some(second)) = (left.peek(), right.peek()) {
            let base = self.slots.len();
            for key in [first, second] {
                self.slots.extend([Value::String(key.text()), array.get(key).unwrap_or_default()]);
            }
            let order = self.enter(function, base);
            self.slots.truncate(base);
            merged.extend(if order?.number() > 0.0 { right.next() } else { left.next() });
        }
        merged.extend(left.chain(right));
        Ok(merged)
    }
}
