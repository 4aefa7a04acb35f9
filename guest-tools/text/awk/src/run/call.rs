//! Calling the program's own functions.

use super::statement::Flow;
use super::variables::Location;
use super::{Interpreter, Run, Stop};
use crate::syntax::tree::{Builtin, Expr, Function, Place, Variable};
use crate::text::Text;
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
        if arguments.len() > self.program.functions[function].parameters.len() {
            self.warn_of_extra_arguments(function);
        }
        let mut outcome = arguments
            .iter()
            .try_for_each(|argument| self.push_argument(argument, &mut unset_elements))
            .map(|()| Value::Null);
        if outcome.is_ok() {
            outcome = self.enter(function, base);
            if let Err(Stop::Misuse(misuse)) = &mut outcome
                && let Some(Expr::Place(place)) =
                    misuse.parameter.take().and_then(|index| arguments.get(index))
            {
                self.add_name(misuse, place);
            }
        }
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

    #[cold]
    fn warn_of_extra_arguments(&self, function: usize) {
        if let Function { name, body: Some(_), .. } = &self.program.functions[function] {
            self.warn(format_args!("function `{name}' called with more arguments than declared"));
        }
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
            _ => self.any_value(argument)?,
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
        Ok(if flow? == Flow::Return { std::mem::take(&mut self.returned) } else { Value::Null })
    }

    pub(super) fn function_named(&self, name: &[u8]) -> Option<usize> {
        self.program.functions.iter().position(|function| function.name.as_bytes() == name)
    }

    #[inline(never)]
    pub(super) fn call_indirectly(&mut self, variable: Variable, arguments: &[Expr]) -> Run<Value> {
        let name = self.scalar(&Place::Variable(variable))?.into_text(&self.conversion_format);
        let name = name.strip_prefix(b"awk::").map_or_else(|| name.clone(), Text::new);
        if let Some(builtin) = Builtin::named(&name) {
            if matches!(builtin, Builtin::Sub | Builtin::Gsub) && arguments.len() != 2 {
                return Err(
                    self.fatal(format_args!("{name}: can be called indirectly only with two arguments"))
                );
            }
            builtin.check_count(arguments.len()).map_err(|message| self.fatal(message))?;
            return self.builtin(builtin, arguments);
        }
        match self.function_named(&name) {
            Some(function) => self.call(function, arguments),
            None => Err(self.fatal(format_args!("function `{name}' not defined"))),
        }
    }
}
