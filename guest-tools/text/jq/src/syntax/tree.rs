//! The compiled program. Variables, filter parameters and labels share one stack of bindings, and are
//! known by their distance from its top.

use std::cell::Cell;

use crate::builtins::Native;
use crate::value::Value;
use crate::value::arithmetic::Operator;

pub struct Program {
    pub main: Node,
    pub functions: Vec<Function>,
}

pub struct Function {
    /// For each parameter, whether it is a `$value` rather than a filter.
    pub by_value: Vec<bool>,
    /// Whether it is defined where the filter parameters of another are in scope.
    pub sees_outer_filters: bool,
    pub body: Node,
}

pub struct Node {
    pub kind: Kind,
    pub outputs: Cell<Outputs>,
}

/// How many outputs a filter can have. One that has at most one is run to its end before what follows it,
/// which takes no stack and leaves its input unshared, free to be changed in place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outputs {
    AtMostOne,
    /// At most one, provided that this is true of the filter parameters.
    LikeParameters,
    Many,
}

pub enum Kind {
    Identity,
    Constant(Value),
    Variable(usize),
    /// The target and the key. If the flag is set, what cannot be indexed gives no output.
    Index(Box<[Node; 2]>, bool),
    Iterate(Box<Node>, bool),
    Pipe(Box<[Node; 2]>),
    Comma(Vec<Node>),
    Collect(Box<Node>),
    Object(Vec<[Node; 2]>),
    Binary(Operator, Box<[Node; 2]>),
    If(Box<[Node; 3]>),
    Alternative(Box<[Node; 2]>),
    /// The body and the handler.
    Try(Box<[Node; 2]>),
    Bind(Box<Binding>, Box<Node>),
    /// The initial state and the update.
    Reduce(Box<Binding>, Box<[Node; 2]>),
    /// Likewise, and the extraction.
    Foreach(Box<Binding>, Box<[Node; 3]>),
    Label(Box<Node>),
    Break(usize),
    /// `paths |= update`.
    Update(Box<[Node; 2]>),
    /// `paths = value`, or with an operator `paths += value`.
    Assign(Option<Operator>, Box<[Node; 2]>),
    /// `hidden` counts the caller's bindings that the function cannot see.
    Call {
        function: usize,
        hidden: usize,
        arguments: Vec<Node>,
    },
    Parameter(usize),
    Native(Native, Vec<Node>),
}

/// `source as pattern ?// pattern ...`.
pub struct Binding {
    pub source: Node,
    pub patterns: Vec<Pattern>,
    /// How many variables the patterns have among them.
    pub variable_count: usize,
}

/// Takes a value apart. Part 0 is the whole value, and each step makes the next part.
#[derive(Default)]
pub struct Pattern {
    /// The part to index, and the key.
    pub steps: Vec<(usize, Node)>,
    /// Pairs of a variable and the part that it names.
    pub variables: Vec<(usize, usize)>,
}

impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        Self { kind, outputs: Cell::new(Outputs::AtMostOne) }
    }
}

impl Node {
    pub fn constant(value: impl Into<Value>) -> Self {
        Kind::Constant(value.into()).into()
    }

    pub fn empty() -> Self {
        Kind::Comma(Vec::new()).into()
    }
}
