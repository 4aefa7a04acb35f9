//! Filters that gather the outputs of others: arrays, objects and the arguments of native functions.

use super::{Bindings, Machine, Out};
use crate::builtins::Native;
use crate::stop::{Run, error};
use crate::syntax::tree::Node;
use crate::value::{Map, Text, Value};

fn as_key(key: Value) -> Run<Text> {
    match key {
        Value::String(key) => Ok(key),
        _ => Err(error(format!("Cannot use {} as object key", key.describe()))),
    }
}

impl Machine {
    #[inline(never)]
    pub(super) fn collect(&self, node: &'static Node, input: Value, bindings: &Bindings) -> Run<Value> {
        let mut items = Vec::new();
        self.eval(node, input.into(), bindings, &mut |item| {
            items.push(item.value);
            Ok(())
        })?;
        Ok(items.into())
    }

    /// Adds the remaining `members` to `object`, in every combination of their outputs.
    #[inline(never)]
    pub(super) fn object(
        &self,
        members: &'static [[Node; 2]],
        mut object: Map,
        input: Value,
        bindings: &Bindings,
        out: Out,
    ) -> Run<()> {
        object.reserve(members.len());
        for (index, [key, value]) in members.iter().enumerate() {
            if !bindings.is_single(key) || !bindings.is_single(value) {
                return self.each(key, input.into(), bindings, |key, input| {
                    self.each(value, input, bindings, |value, input| {
                        let mut object = object.clone();
                        object.insert(as_key(key.clone())?, value);
                        self.object(&members[index + 1..], object, input.value, bindings, out)
                    })
                });
            }
            let Some(key) = self.value(key, &input, bindings)? else { return Ok(()) };
            let Some(value) = self.value(value, &input, bindings)? else { return Ok(()) };
            object.insert(as_key(key)?, value);
        }
        out(Value::from(object).into())
    }

    /// Fills in `values` for the `pending` arguments, last first, and calls `native` with each combination.
    #[inline(never)]
    pub(super) fn apply(
        &self,
        native: Native,
        pending: &'static [Node],
        values: &mut [Value],
        input: Value,
        bindings: &Bindings,
        out: Out,
    ) -> Run<()> {
        for (index, argument) in pending.iter().enumerate().rev() {
            if !bindings.is_single(argument) {
                return self.each(argument, input.into(), bindings, |value, input| {
                    values[index] = value;
                    self.apply(native, &pending[..index], values, input.value, bindings, out)
                });
            }
            let Some(value) = self.value(argument, &input, bindings)? else { return Ok(()) };
            values[index] = value;
        }
        out(native.call(self, input, values)?.into())
    }
}
