//! Patterns, and the filters that bind them: `as`, `reduce` and `foreach`.

use std::mem::take;

use super::bindings::Bound;
use super::{Bindings, Item, Machine, Out, catch};
use crate::stop::Run;
use crate::syntax::tree::{Binding, Node, Pattern};
use crate::value::{Value, path};

/// What runs with a pattern's variables bound.
type Body<'a> = &'a mut dyn FnMut(&Bindings, Out) -> Run<()>;

impl Binding {
    /// Whether the pattern is a lone variable.
    pub(super) fn is_plain(&self) -> bool {
        matches!(&self.patterns[..], [only] if only.steps.is_empty())
    }
}

impl Machine {
    #[inline(never)]
    pub(super) fn bind(
        &self,
        binding: &'static Binding,
        input: Value,
        bindings: &Bindings,
        out: Out,
        body: Body,
    ) -> Run<()> {
        self.eval(&binding.source, input.into(), bindings, &mut |whole| {
            if binding.is_plain() {
                return body(&bindings.clone().with(Bound::Value(whole.value)), out);
            }
            for (index, pattern) in binding.patterns.iter().enumerate() {
                let mut attempt = |out: Out| {
                    self.take_apart(pattern, &mut vec![whole.value.clone()], bindings, &mut |parts| {
                        let mut values = vec![Value::Null; binding.variable_count];
                        pattern
                            .variables
                            .iter()
                            .for_each(|&(variable, part)| values[variable] = parts[part].clone());
                        body(
                            &values.into_iter().map(Bound::Value).fold(bindings.clone(), Bindings::with),
                            out,
                        )
                    })
                };
                // An error moves on to the next alternative, if there is one.
                if index + 1 == binding.patterns.len() {
                    self.deeper(|| attempt(out))?;
                } else if self.deeper(|| catch(out, attempt))?.is_none() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn take_apart(
        &self,
        pattern: &'static Pattern,
        parts: &mut Vec<Value>,
        bindings: &Bindings,
        done: &mut dyn FnMut(&[Value]) -> Run<()>,
    ) -> Run<()> {
        let count = parts.len();
        let Some((whole, key)) = pattern.steps.get(count - 1) else { return done(parts) };
        self.each(key, parts[*whole].clone().into(), bindings, |key, whole| {
            parts.truncate(count);
            parts.push(path::index(&whole.value, &key)?);
            self.deeper(|| self.take_apart(pattern, parts, bindings, done))
        })
    }

    #[inline(never)]
    pub(super) fn reduce(
        &self,
        binding: &'static Binding,
        [initial, update]: &'static [Node; 2],
        input: Item,
        bindings: &Bindings,
        out: Out,
    ) -> Run<()> {
        self.then(initial, input.clone(), bindings, |mut state| {
            self.bind(binding, input.value.clone(), bindings, out, &mut |inner, _| {
                self.eval(update, take(&mut state), inner, &mut |next| {
                    state = next;
                    Ok(())
                })
            })?;
            out(state)
        })
    }

    #[inline(never)]
    pub(super) fn foreach(
        &self,
        binding: &'static Binding,
        [initial, update, extract]: &'static [Node; 3],
        input: Item,
        bindings: &Bindings,
        out: Out,
    ) -> Run<()> {
        self.then(initial, input.clone(), bindings, |mut state| {
            self.bind(binding, input.value.clone(), bindings, out, &mut |inner, out| {
                self.eval(update, take(&mut state), inner, &mut |next| {
                    state = next.clone();
                    self.eval(extract, next, inner, out)
                })
            })
        })
    }
}
