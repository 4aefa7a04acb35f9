//! The built-in functions: tables of native ones, and a prelude of those written in jq.

mod collections;
mod control;
pub mod formats;
mod math;
mod regex;
mod strings;
mod time;
pub mod yq;

use command::OsStrExt;
pub use regex::RegexCache;

use crate::eval::{Bindings, Item, Machine, Out};
use crate::stop::Run;
use crate::syntax::tree::{Node, Outputs};
use crate::value::{Map, Value};

#[derive(Clone, Copy)]
pub enum Native {
    /// A function of the input and the values of the arguments.
    Pure(fn(Value, &[Value]) -> Run<Value>),
    /// Likewise, with access to the machine.
    Stateful(fn(&Machine, Value, &[Value]) -> Run<Value>),
    /// A function of the input, which is a number.
    Unary(fn(f64) -> f64),
    /// A function of two arguments that are numbers.
    Binary(fn(f64, f64) -> f64),
    /// A filter that runs its arguments itself.
    Control(fn(&Machine, &'static [Node], Item, &Bindings, Out) -> Run<()>, Outputs),
}

impl Native {
    pub fn call(self, machine: &Machine, input: Value, arguments: &[Value]) -> Run<Value> {
        match self {
            Self::Pure(function) => function(input, arguments),
            Self::Stateful(function) => function(machine, input, arguments),
            Self::Unary(function) => Ok(function(math::number(&input)?).into()),
            Self::Binary(function) => {
                Ok(function(math::number(&arguments[0])?, math::number(&arguments[1])?).into())
            }
            Self::Control(..) => unreachable!("its arguments are filters, not values"),
        }
    }
}

/// Names, numbers of arguments, and functions.
type Table = &'static [(&'static str, usize, Native)];

fn natives() -> impl Iterator<Item = &'static (&'static str, usize, Native)> {
    [control::TABLE, collections::TABLE, strings::TABLE, regex::TABLE, math::TABLE, time::TABLE, yq::TABLE]
        .into_iter()
        .flatten()
}

pub fn native(name: &str, arity: usize) -> Option<Native> {
    natives().find(|entry| entry.1 == arity && entry.0 == name).map(|entry| entry.2)
}

pub struct Definition {
    pub name: &'static str,
    pub arity: usize,
    pub source: &'static str,
}

pub fn prelude() -> impl Iterator<Item = Definition> {
    let mut rest = include_str!("prelude.jq");
    std::iter::from_fn(move || {
        rest = &rest[rest.find("\ndef ")? + 1..];
        let source = &rest[..rest.find("\ndef ").unwrap_or(rest.len())];
        let head = &source["def ".len()..source.find(':')?];
        let name = head.split('(').next()?;
        Some(Definition { name, arity: head.matches(['(', ';']).count(), source })
    })
}

/// The answer of `builtins`.
fn signatures() -> Value {
    let all =
        natives().map(|entry| (entry.0, entry.1)).chain(prelude().map(|found| (found.name, found.arity)));
    let public = all.chain([("empty", 0)]).filter(|(name, _)| !name.starts_with('_'));
    public.map(|(name, arity)| format!("{name}/{arity}")).collect()
}

pub fn environment() -> Value {
    let variables = std::env::vars_os()
        .map(|(name, value)| ((*name.to_string_lossy()).into(), Value::lossy(value.as_bytes())));
    variables.collect::<Map>().into()
}
