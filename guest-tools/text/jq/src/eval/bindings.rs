//! The stack of bindings, and the values that flow between filters.

use std::rc::Rc;

use crate::syntax::tree::{Kind, Node, Outputs};
use crate::value::Value;

pub enum Bound {
    Value(Value),
    Filter(&'static Node, Bindings),
    Label(u64),
}

/// A stack that shares its lower part with the stacks that it was made from.
#[derive(Clone, Default)]
pub struct Bindings(Option<Rc<(Bound, Bindings)>>);

impl Bindings {
    pub fn with(self, bound: Bound) -> Self {
        Self(Some(Rc::new((bound, self))))
    }

    /// The stack without its top `count` bindings.
    pub fn below(&self, count: usize) -> &Self {
        (0..count).fold(self, |bindings, _| bindings.0.as_ref().map_or(bindings, |top| &top.1))
    }

    fn get(&self, distance: usize) -> Option<&Bound> {
        self.below(distance).0.as_ref().map(|top| &top.0)
    }

    pub fn value(&self, distance: usize) -> &Value {
        let Some(Bound::Value(value)) = self.get(distance) else { unreachable!("resolved as a variable") };
        value
    }

    pub fn filter(&self, distance: usize) -> (&'static Node, &Self) {
        let Some(Bound::Filter(node, bindings)) = self.get(distance) else {
            unreachable!("resolved as a filter")
        };
        (node, bindings)
    }

    pub fn label(&self, distance: usize) -> u64 {
        let Some(Bound::Label(label)) = self.get(distance) else { unreachable!("resolved as a label") };
        *label
    }

    /// `node` as an argument. A parameter that is passed on is not wrapped again.
    pub fn close_over(&self, node: &'static Node) -> Bound {
        let (node, bindings) =
            if let Kind::Parameter(distance) = node.kind { self.filter(distance) } else { (node, self) };
        Bound::Filter(node, bindings.clone())
    }

    /// Whether `node` is sure to have at most one output here.
    #[inline]
    pub fn is_single(&self, node: &Node) -> bool {
        let node = if let Kind::Parameter(distance) = node.kind { self.filter(distance).0 } else { node };
        node.outputs.get() == Outputs::AtMostOne
    }
}

/// A value, and inside `path(...)` where it came from.
#[derive(Clone, Default)]
pub struct Item {
    pub value: Value,
    pub trail: Option<Rc<ReversedPath>>,
}

/// A path, last key first.
pub enum ReversedPath {
    Root,
    Step(Value, Rc<ReversedPath>),
}

impl Item {
    /// `value`, as found in this item under `key`.
    #[inline]
    pub fn child(&self, key: impl FnOnce() -> Value, value: Value) -> Self {
        Self {
            value,
            trail: self.trail.as_ref().map(|trail| Rc::new(ReversedPath::Step(key(), trail.clone()))),
        }
    }
}

impl ReversedPath {
    pub fn keys(&self) -> Vec<Value> {
        let (mut keys, mut trail) = (Vec::new(), self);
        while let Self::Step(key, before) = trail {
            keys.push(key.clone());
            trail = before;
        }
        keys.reverse();
        keys
    }
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self { value, trail: None }
    }
}
