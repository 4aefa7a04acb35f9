//! The errors of taking an array for a scalar, or a scalar for an array.

use command::Error;

use super::{Interpreter, Stop};
use crate::syntax::tree::{Expr, Place, Variable};

/// An array that was used as a scalar. Each call that this passes through adds the name that its caller has for it.
pub struct Misuse {
    context: String,
    names: Vec<String>,
    subscripts: String,
    /// Which parameter the last of the names is, if it is one.
    pub parameter: Option<usize>,
}

impl From<Misuse> for Error {
    fn from(Misuse { context, names, subscripts, .. }: Misuse) -> Self {
        let name = match &names[..] {
            [first, others @ ..] if subscripts.is_empty() && !others.is_empty() => {
                format!("{first} (from {})", others.join(", from "))
            }
            _ => names.last().cloned().unwrap_or_default() + &subscripts,
        };
        Self::new(format!("{context}fatal: attempt to use array `{name}' in a scalar context"))
    }
}

impl Interpreter<'_> {
    #[cold]
    pub(super) fn not_a_scalar(&mut self, place: &Place) -> Stop {
        let mut misuse =
            Misuse { context: self.context(), names: Vec::new(), subscripts: String::new(), parameter: None };
        self.add_name(&mut misuse, place);
        Stop::Misuse(Box::new(misuse))
    }

    #[cold]
    pub(super) fn not_an_array(&mut self, place: &Place) -> Stop {
        let (name, subscripts) = self.name(place);
        let kind =
            if matches!(place, Place::Variable(Variable::Local(_))) { "scalar parameter" } else { "scalar" };
        self.fatal(format_args!("attempt to use {kind} `{name}{subscripts}' as an array"))
    }

    #[cold]
    pub(super) fn add_name(&mut self, misuse: &mut Misuse, mut place: &Place) {
        let (name, subscripts) = self.name(place);
        misuse.names.push(name);
        misuse.subscripts.insert_str(0, &subscripts);
        while let Place::Element(array, _) = place {
            place = array;
        }
        misuse.parameter =
            if let Place::Variable(Variable::Local(index)) = place { Some(*index) } else { None };
    }

    /// The variable in a place, and its subscripts.
    fn name(&mut self, place: &Place) -> (String, String) {
        let name = match place {
            Place::Variable(Variable::Global(slot)) => &self.program.globals[*slot],
            Place::Variable(Variable::Local(index)) => {
                &self.program.functions[self.frame.function].parameters[*index]
            }
            Place::Special(special) => &self.program.globals[*special as usize],
            Place::Field(_) => "$...",
            Place::Table(table) => table.name(),
            Place::Entry(table, subscripts) => return (table.name().into(), self.subscript(subscripts)),
            Place::Element(array, subscripts) => {
                let (name, outer) = self.name(array);
                return (name, outer + &self.subscript(subscripts));
            }
        };
        (name.into(), String::new())
    }

    /// A subscript is shown if evaluating it again has no effects.
    fn subscript(&mut self, parts: &[Expr]) -> String {
        let is_plain =
            parts.iter().all(|part| matches!(part, Expr::Constant(_) | Expr::Place(Place::Variable(_))));
        is_plain
            .then(|| self.key(parts).ok())
            .flatten()
            .map_or("[...]".into(), |key| format!("[\"{}\"]", key.text()))
    }
}
