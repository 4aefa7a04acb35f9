//! Paths, and the assignments that are built on them.

use std::rc::Rc;

use super::bindings::ReversedPath;
use super::{Bindings, Item, Machine};
use crate::stop::{Run, error};
use crate::syntax::tree::Node;
use crate::value::arithmetic::Operator;
use crate::value::{Value, path};

impl Machine {
    /// Passes on the path of each output of `node`.
    pub fn paths(
        &self,
        node: &'static Node,
        input: Value,
        bindings: &Bindings,
        mut visit: impl FnMut(Vec<Value>) -> Run<()>,
    ) -> Run<()> {
        self.eval(
            node,
            Item { value: input, trail: Some(Rc::new(ReversedPath::Root)) },
            bindings,
            &mut |item| match item.trail {
                Some(trail) => visit(trail.keys()),
                None => Err(error(format!("Invalid path expression with result {}", item.value.excerpt()))),
            },
        )
    }

    /// All are found before any is changed, so that the input is no longer shared by then.
    fn all_paths(&self, node: &'static Node, input: &Value, bindings: &Bindings) -> Run<Vec<Vec<Value>>> {
        let mut paths = Vec::new();
        self.paths(node, input.clone(), bindings, |path| {
            paths.push(path);
            Ok(())
        })?;
        Ok(paths)
    }

    #[inline(never)]
    pub(super) fn assign(
        &self,
        targets: &'static Node,
        operator: Option<Operator>,
        operand: Value,
        mut input: Value,
        bindings: &Bindings,
    ) -> Run<Value> {
        for keys in self.all_paths(targets, &input, bindings)? {
            let new = match operator {
                Some(operator) => operator(take(&mut input, &keys)?, operand.clone())?,
                None => operand.clone(),
            };
            path::set(&mut input, &keys, new)?;
        }
        Ok(input)
    }

    /// An update without an output deletes.
    #[inline(never)]
    pub(super) fn update(
        &self,
        [targets, update]: &'static [Node; 2],
        mut input: Value,
        bindings: &Bindings,
    ) -> Run<Value> {
        let (paths, mut doomed) = (self.all_paths(targets, &input, bindings)?, Vec::new());
        for keys in &paths {
            match self.first(update, take(&mut input, keys)?.into(), bindings)? {
                Some(new) => path::set(&mut input, keys, new.value)?,
                None => doomed.push(&keys[..]),
            }
        }
        path::delete(&mut input, doomed)?;
        Ok(input)
    }
}

/// Gets a value that is about to be replaced. One that can grow is taken out, so that it grows in place.
fn take(root: &mut Value, keys: &[Value]) -> Run<Value> {
    let old = path::get(root, keys)?;
    let is_slice = matches!(keys.last(), Some(Value::Object(_) | Value::Array(_)));
    if matches!(old, Value::String(_) | Value::Array(_) | Value::Object(_)) && !is_slice {
        path::set(root, keys, Value::Null)?;
    }
    Ok(old)
}
