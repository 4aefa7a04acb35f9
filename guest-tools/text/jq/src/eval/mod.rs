//! Running filters. Each passes its outputs to a continuation, so results stream and nothing is computed
//! that is not asked for. Whatever a filter does last is done in a loop, so tail calls take no stack.

mod assign;
mod bindings;
mod construct;
mod destructure;

use std::cell::{Cell, RefCell};

use bindings::Bound;
pub use bindings::{Bindings, Item, ReversedPath};

use crate::builtins::{Native, RegexCache};
use crate::embed::Host;
use crate::inputs::Inputs;
use crate::stop::{Run, Stop, error};
use crate::syntax::tree::{Function, Kind, Node, Program};
use crate::value::{Value, path};

/// How many filters may be active at once. Each takes native stack, of which a guest has a fixed amount.
const MAX_DEPTH: usize = 5000;

/// What takes a filter's outputs.
pub type Out<'a> = &'a mut dyn FnMut(Item) -> Run<()>;

pub struct Machine {
    program: &'static Program,
    pub inputs: RefCell<Inputs>,
    pub regexes: RegexCache,
    pub host: Option<Host>,
    depth: Cell<usize>,
    labels: Cell<u64>,
}

impl Machine {
    pub fn new(program: &'static Program, inputs: Inputs) -> Self {
        let (depth, labels) = Default::default();
        Self {
            program,
            inputs: RefCell::new(inputs),
            regexes: RegexCache::default(),
            host: None,
            depth,
            labels,
        }
    }

    pub fn run(&self, input: Value, out: Out) -> Run<()> {
        self.eval(&self.program.main, input.into(), &Bindings::default(), out)
    }

    /// Runs `work` one level deeper.
    #[inline]
    pub fn deeper<T>(&self, work: impl FnOnce() -> Run<T>) -> Run<T> {
        let depth = self.depth.get();
        if depth == MAX_DEPTH {
            return Err(error(format!("Recursion is more than {MAX_DEPTH} filters deep")));
        }
        self.depth.set(depth + 1);
        let outcome = work();
        self.depth.set(depth);
        outcome
    }

    pub fn eval(&self, node: &'static Node, input: Item, bindings: &Bindings, out: Out) -> Run<()> {
        self.deeper(|| self.eval_tail(node, input, bindings.clone(), out))
    }

    #[inline]
    fn eval_tail(
        &self,
        mut node: &'static Node,
        mut input: Item,
        mut bindings: Bindings,
        out: Out,
    ) -> Run<()> {
        loop {
            node = match &node.kind {
                Kind::Identity => return out(input),
                Kind::Pipe(pair) if bindings.is_single(&pair[0]) => {
                    let Some(next) = self.single(&pair[0], input, &bindings)? else { return Ok(()) };
                    input = next;
                    &pair[1]
                }
                Kind::Comma(parts) => {
                    let Some((last, others)) = parts.split_last() else { return Ok(()) };
                    others.iter().try_for_each(|part| self.eval(part, input.clone(), &bindings, out))?;
                    last
                }
                Kind::If(parts) if bindings.is_single(&parts[0]) => {
                    match self.value(&parts[0], &input.value, &bindings)? {
                        Some(condition) => &parts[if condition.is_true() { 1 } else { 2 }],
                        None => return Ok(()),
                    }
                }
                Kind::Alternative(pair) => {
                    match self.truthy_outputs(&pair[0], input.clone(), &bindings, out)? {
                        true => return Ok(()),
                        false => &pair[1],
                    }
                }
                Kind::Bind(binding, body) if binding.is_plain() && bindings.is_single(&binding.source) => {
                    let Some(value) = self.value(&binding.source, &input.value, &bindings)? else {
                        return Ok(());
                    };
                    bindings = bindings.with(Bound::Value(value));
                    body
                }
                Kind::Parameter(distance) => {
                    let (argument, callers) = bindings.filter(*distance);
                    bindings = callers.clone();
                    argument
                }
                Kind::Call { function, hidden, arguments } => {
                    let function = &self.program.functions[*function];
                    let call = Call { function, arguments, input: &input, caller: &bindings };
                    let Some(inner) = self.bind_arguments(&call, 0, bindings.below(*hidden).clone(), out)?
                    else {
                        return Ok(());
                    };
                    bindings = inner;
                    &function.body
                }
                _ => return self.eval_rest(node, input, &bindings, out),
            };
        }
    }

    /// The filters that do not end in a tail call.
    #[inline(never)]
    fn eval_rest(&self, node: &'static Node, input: Item, bindings: &Bindings, out: Out) -> Run<()> {
        match &node.kind {
            Kind::Constant(value) => out(replaced(input, value)),
            Kind::Variable(distance) => out(replaced(input, bindings.value(*distance))),
            Kind::Pipe(pair) => {
                self.eval(&pair[0], input, bindings, &mut |next| self.eval(&pair[1], next, bindings, out))
            }
            Kind::If(parts) => self.each(&parts[0], input, bindings, |condition, input| {
                self.eval(&parts[if condition.is_true() { 1 } else { 2 }], input, bindings, out)
            }),
            Kind::Index(pair, optional) => self.index(pair, *optional, input, bindings, out),
            Kind::Iterate(target, optional) => {
                self.then(target, input, bindings, |target| match target.value.elements().map(drop) {
                    Err(stop) if !optional => Err(stop),
                    _ => children(&target, out),
                })
            }
            Kind::Binary(operator, pair) => self.each(&pair[1], input, bindings, |right, input| {
                if !bindings.is_single(&pair[0]) {
                    return self.eval(&pair[0], input, bindings, &mut |left| {
                        out(operator(left.value, right.clone())?.into())
                    });
                }
                self.single(&pair[0], input, bindings)?
                    .map_or(Ok(()), |left| out(operator(left.value, right)?.into()))
            }),
            Kind::Collect(items) => out(self.collect(items, input.value, bindings)?.into()),
            Kind::Object(members) => self.object(members, Default::default(), input.value, bindings, out),
            Kind::Try(pair) => match catch(out, |out| self.eval(&pair[0], input, bindings, out))? {
                Some(thrown) => self.eval(&pair[1], thrown.into(), bindings, out),
                None => Ok(()),
            },
            Kind::Bind(binding, body) => {
                self.bind(binding, input.value.clone(), bindings, out, &mut |inner, out| {
                    self.eval(body, input.clone(), inner, out)
                })
            }
            Kind::Reduce(binding, parts) => self.reduce(binding, parts, input, bindings, out),
            Kind::Foreach(binding, parts) => self.foreach(binding, parts, input, bindings, out),
            Kind::Label(body) => self
                .labelled(|label| self.eval(body, input, &bindings.clone().with(Bound::Label(label)), out)),
            Kind::Break(distance) => Err(Stop::Break(bindings.label(*distance))),
            Kind::Update(pair) => out(self.update(pair, input.value, bindings)?.into()),
            Kind::Assign(operator, pair) => self.each(&pair[1], input, bindings, |new, input| {
                out(self.assign(&pair[0], *operator, new, input.value, bindings)?.into())
            }),
            Kind::Native(Native::Control(control, _), arguments) => {
                control(self, arguments, input, bindings, out)
            }
            Kind::Native(native, arguments) => self.apply(
                *native,
                arguments,
                &mut vec![Value::Null; arguments.len()],
                input.value,
                bindings,
                out,
            ),
            Kind::Identity
            | Kind::Comma(_)
            | Kind::Alternative(_)
            | Kind::Parameter(_)
            | Kind::Call { .. } => self.eval(node, input, bindings, out),
        }
    }

    /// The output of a filter that has at most one.
    #[inline]
    fn single(&self, node: &'static Node, input: Item, bindings: &Bindings) -> Run<Option<Item>> {
        if let Kind::Identity = node.kind {
            return Ok(Some(input));
        }
        let mut output = None;
        self.eval(node, input, bindings, &mut |item| {
            output = Some(item);
            Ok(())
        })?;
        Ok(output)
    }

    /// Likewise, without a path. The commonest filters need no continuation.
    fn value(&self, node: &'static Node, input: &Value, bindings: &Bindings) -> Run<Option<Value>> {
        let operands = |[left, right]: &'static [Node; 2]| {
            self.deeper(|| match self.value(right, input, bindings)? {
                Some(right) => Ok(self.value(left, input, bindings)?.map(|left| (left, right))),
                None => Ok(None),
            })
        };
        match &node.kind {
            Kind::Identity => Ok(Some(input.clone())),
            Kind::Constant(value) => Ok(Some(value.clone())),
            Kind::Variable(distance) => Ok(Some(bindings.value(*distance).clone())),
            Kind::Index(pair, false) => {
                operands(pair)?.map(|(target, key)| path::index(&target, &key)).transpose()
            }
            Kind::Binary(operator, pair) => {
                operands(pair)?.map(|(left, right)| operator(left, right)).transpose()
            }
            _ => Ok(self.single(node, input.clone().into(), bindings)?.map(|item| item.value)),
        }
    }

    /// Passes each output to `next`; if there can be only one, not before the filter has let go of its input.
    #[inline]
    fn then(
        &self,
        node: &'static Node,
        input: Item,
        bindings: &Bindings,
        mut next: impl FnMut(Item) -> Run<()>,
    ) -> Run<()> {
        if bindings.is_single(node) {
            return self.single(node, input, bindings)?.map_or(Ok(()), next);
        }
        self.eval(node, input, bindings, &mut next)
    }

    /// Passes each value of an operand to `next`, along with the input.
    #[inline]
    pub fn each(
        &self,
        operand: &'static Node,
        input: Item,
        bindings: &Bindings,
        mut next: impl FnMut(Value, Item) -> Run<()>,
    ) -> Run<()> {
        if bindings.is_single(operand) {
            return self.value(operand, &input.value, bindings)?.map_or(Ok(()), |value| next(value, input));
        }
        self.eval(operand, input.value.clone().into(), bindings, &mut |item| next(item.value, input.clone()))
    }

    /// The first output. The filter is not run any further.
    pub fn first(&self, node: &'static Node, input: Item, bindings: &Bindings) -> Run<Option<Item>> {
        let mut output = None;
        self.labelled(|label| {
            self.eval(node, input, bindings, &mut |item| {
                output = Some(item);
                Err(Stop::Break(label))
            })
        })?;
        Ok(output)
    }

    /// Runs `body` with a new label, to which it may break.
    pub fn labelled(&self, body: impl FnOnce(u64) -> Run<()>) -> Run<()> {
        let label = self.labels.replace(self.labels.get() + 1);
        match body(label) {
            Err(Stop::Break(target)) if target == label => Ok(()),
            outcome => outcome,
        }
    }

    #[inline(never)]
    fn index(
        &self,
        pair: &'static [Node; 2],
        optional: bool,
        input: Item,
        bindings: &Bindings,
        out: Out,
    ) -> Run<()> {
        self.each(&pair[1], input, bindings, |key, input| {
            self.then(&pair[0], input, bindings, |target| match path::index(&target.value, &key) {
                Ok(value) => {
                    let child = target.child(|| key.clone(), value);
                    drop(target);
                    out(child)
                }
                Err(_) if optional => Ok(()),
                Err(stop) => Err(stop),
            })
        })
    }

    /// Passes on the outputs that are neither false nor null, and says whether there were any.
    #[inline(never)]
    fn truthy_outputs(&self, node: &'static Node, input: Item, bindings: &Bindings, out: Out) -> Run<bool> {
        let mut found = false;
        self.eval(node, input, bindings, &mut |item| {
            found |= item.value.is_true();
            if item.value.is_true() { out(item) } else { Ok(()) }
        })?;
        Ok(found)
    }

    /// Binds the arguments from `first` on, and returns the bindings for the caller to run the body with.
    /// If a `$value` argument has several outputs, this runs the body for each instead.
    #[inline(never)]
    fn bind_arguments(
        &self,
        call: &Call,
        first: usize,
        mut inner: Bindings,
        out: Out,
    ) -> Run<Option<Bindings>> {
        for (index, argument) in call.arguments.iter().enumerate().skip(first) {
            let bound = if !call.function.by_value[index] {
                call.caller.close_over(argument)
            } else if call.caller.is_single(argument) {
                let Some(value) = self.value(argument, &call.input.value, call.caller)? else {
                    return Ok(None);
                };
                Bound::Value(value)
            } else {
                self.each(argument, call.input.clone(), call.caller, |value, input| {
                    let inner =
                        self.bind_arguments(call, index + 1, inner.clone().with(Bound::Value(value)), out)?;
                    inner.map_or(Ok(()), |inner| self.eval(&call.function.body, input, &inner, out))
                })?;
                return Ok(None);
            };
            inner = inner.with(bound);
        }
        Ok(Some(inner))
    }
}

struct Call<'a> {
    function: &'static Function,
    arguments: &'static [Node],
    input: &'a Item,
    caller: &'a Bindings,
}

/// `value` in place of the input. If it is the input, it is still at the input's path.
fn replaced(input: Item, value: &Value) -> Item {
    Item { value: value.clone(), trail: input.trail.filter(|_| input.value.is(value)) }
}

/// Passes on the elements or members of `parent`, if it has any.
pub fn children(parent: &Item, out: Out) -> Run<()> {
    match &parent.value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| out(parent.child(|| index.into(), item.clone()))),
        Value::Object(members) => {
            members.iter().try_for_each(|(key, value)| out(parent.child(|| key.into(), value.clone())))
        }
        _ => Ok(()),
    }
}

/// Returns the error that `body` raises. Errors of whatever takes its outputs are not its own, and pass.
fn catch(out: Out, body: impl FnOnce(Out) -> Run<()>) -> Run<Option<Value>> {
    let mut is_downstream = false;
    match body(&mut |item| out(item).inspect_err(|_| is_downstream = true)) {
        Err(Stop::Error(thrown)) if !is_downstream => Ok(Some(thrown)),
        outcome => outcome.map(|()| None),
    }
}
