//! Works out the [`Outputs`] of every node.

use super::tree::{Binding, Function, Kind, Node, Outputs, Program};
use crate::builtins::Native;

/// Functions start out as having one output, and are looked at again until none turns out to have more.
pub fn analyze(program: &Program) {
    let analysis = Analysis { functions: &program.functions };
    let revise = |function: &Function| function.body.outputs.get() != analysis.node(&function.body);
    while program.functions.iter().filter(|function| revise(function)).count() > 0 {}
    analysis.node(&program.main);
}

struct Analysis<'a> {
    functions: &'a [Function],
}

impl Analysis<'_> {
    fn all<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Outputs {
        nodes.into_iter().map(|node| self.node(node)).max().unwrap_or(Outputs::AtMostOne)
    }

    fn binding(&self, binding: &Binding) -> Outputs {
        let keys = binding.patterns.iter().flat_map(|pattern| &pattern.steps).map(|(_, key)| key);
        let outputs = self.all(keys.chain([&binding.source]));
        if binding.patterns.len() > 1 { Outputs::Many } else { outputs }
    }

    /// Looks at `nodes`, whose outputs do not bear on the answer.
    fn regardless<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>, answer: Outputs) -> Outputs {
        self.all(nodes);
        answer
    }

    fn node(&self, node: &Node) -> Outputs {
        let outputs = match &node.kind {
            Kind::Identity | Kind::Constant(_) | Kind::Variable(_) | Kind::Break(_) => Outputs::AtMostOne,
            Kind::Parameter(_) => Outputs::LikeParameters,
            Kind::Index(pair, _) | Kind::Pipe(pair) | Kind::Binary(_, pair) => self.all(&**pair),
            Kind::Alternative(pair) | Kind::Try(pair) => self.all(&**pair),
            Kind::If(parts) => self.all(&**parts),
            Kind::Label(body) => self.node(body),
            Kind::Object(members) => self.all(members.iter().flatten()),
            Kind::Comma(parts) if parts.is_empty() => Outputs::AtMostOne,
            Kind::Comma(parts) => self.regardless(parts, Outputs::Many),
            Kind::Iterate(target, _) => self.regardless([&**target], Outputs::Many),
            Kind::Collect(items) => self.regardless([&**items], Outputs::AtMostOne),
            Kind::Update(pair) => self.regardless(&**pair, Outputs::AtMostOne),
            Kind::Assign(_, pair) => self.regardless([&pair[0]], self.node(&pair[1])),
            Kind::Bind(binding, body) => self.binding(binding).max(self.node(body)),
            Kind::Foreach(binding, parts) => self.binding(binding).max(self.all(&**parts)),
            Kind::Reduce(binding, parts) => {
                self.binding(binding);
                self.regardless([&parts[1]], self.node(&parts[0]))
            }
            Kind::Native(Native::Control(_, outputs), arguments) => self.regardless(arguments, *outputs),
            Kind::Native(_, arguments) => self.all(arguments),
            Kind::Call { function, arguments, .. } => self.call(&self.functions[*function], arguments),
        };
        node.outputs.set(outputs);
        outputs
    }

    fn call(&self, function: &Function, arguments: &[Node]) -> Outputs {
        let given = |by_value| {
            self.all(
                arguments
                    .iter()
                    .zip(&function.by_value)
                    .filter(|pair| *pair.1 == by_value)
                    .map(|pair| pair.0),
            )
        };
        let (values, filters) = (given(true), given(false));
        values.max(match function.body.outputs.get() {
            Outputs::LikeParameters if function.sees_outer_filters => filters.max(Outputs::LikeParameters),
            Outputs::LikeParameters => filters,
            outputs => outputs,
        })
    }
}
