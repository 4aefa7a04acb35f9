//! Calling the program's own functions.

use super::statement::Flow;
use super::variables::Location;
use super::{Interpreter, Run};
use crate::syntax::tree::{Builtin, Expr, Place, Variable};
use crate::value::Value;

/// How deep calls may nest. Each one takes native stack, of which a guest has a fixed amount.
const MAX_DEPTH: usize = 2000;

/// The running call.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub function: usize,
    /// The slot of the first parameter.
    pub base: usize,
    depth: usize,
}

impl Interpreter<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, function: usize, arguments: &[Expr]) -> Run<Value> {
        let base = self.slots.len();
        let mut unset_elements = Vec::new();
        let outcome = arguments
            .iter()
            .try_for_each(|argument| self.push_argument(argument, &mut unset_elements))
            .and_then(|()| self.enter(function, base));
        // An element that the function has made into an array becomes a subarray.
        for (slot, location) in unset_elements {
            if let (Some(value @ Value::Array(_)), Location::Element(array, key)) =
                (self.slots.get(slot), location)
            {
                array.set(key, value.clone());
            }
        }
        self.slots.truncate(base);
        outcome
    }

    #[inline(never)]
    fn push_argument(&mut self, argument: &Expr, unset_elements: &mut Vec<(usize, Location)>) -> Run<()> {
        let value = match argument {
            Expr::Place(Place::Variable(variable)) => match &self.slots[self.slot(*variable)] {
                Value::Unset => Value::Alias(self.slot(*variable)),
                value => value.clone(),
            },
            Expr::Place(place @ Place::Element(..)) => {
                let location = self.locate(place)?;
                let value = self.load(&location);
                if let Value::Unset = value {
                    unset_elements.push((self.slots.len(), location));
                }
                value
            }
            _ => self.value(argument)?,
        };
        self.slots.push(value);
        Ok(())
    }

    /// Runs a function whose arguments are in the slots from `base` on.
    #[inline]
    pub(super) fn enter(&mut self, function: usize, base: usize) -> Run<Value> {
        let (definition, caller, position) = (&self.program.functions[function], self.frame, self.position);
        let Some(body) = &definition.body else {
            return Err(self.fatal(format_args!("function `{}' not defined", definition.name)));
        };
        if caller.depth == MAX_DEPTH {
            return Err(self.fatal(format_args!("function calls are nested more than {MAX_DEPTH} deep")));
        }
        self.slots.resize_with(base + definition.parameters.len(), Value::default);
        self.frame = Frame { function, base, depth: caller.depth + 1 };
        let flow = self.execute(body);
        (self.frame, self.position) = (caller, position);
        Ok(if flow? == Flow::Return { std::mem::take(&mut self.returned) } else { Value::Unset })
    }

    pub(super) fn function_named(&self, name: &[u8]) -> Option<usize> {
        self.program.functions.iter().position(|function| function.name.as_bytes() == name)
    }

    #[inline(never)]
    pub(super) fn call_indirectly(&mut self, variable: Variable, arguments: &[Expr]) -> Run<Value> {
        let name = self.scalar(&Place::Variable(variable))?.into_text(&self.conversion_format);
        if let Some(builtin) = Builtin::named(&name) {
            builtin.check_count(arguments.len()).map_err(|message| self.fatal(message))?;
            return self.builtin(builtin, arguments);
        }
        match self.function_named(&name) {
            Some(function) => self.call(function, arguments),
            None => Err(self.fatal(format_args!("function `{name}' not defined"))),
        }
    }
}
