//! Replaces references with their values.

use bstr::ByteSlice;
use command::Result;

use crate::Make;
use crate::functions::Function;
use crate::messages::stop_at;
use crate::text::{self, Pattern, closer};
use crate::variables::Variable;

/// How deep references, includes and prerequisites may nest. More would overflow the stack.
const DEEPEST: usize = 1500;

impl Make {
    /// Runs one level of a recursion.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self
                .stop(format_args!("references, includes or prerequisites nest more than {DEEPEST} deep")));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn expand(&mut self, mut text: &[u8]) -> Result<Vec<u8>> {
        let mut expanded = Vec::new();
        while let Some((before, after)) = text.split_once_str("$") {
            expanded.extend(before);
            let (value, len) = match after {
                [] | [b'$', ..] => (vec![b'$'], after.len().min(1)),
                [opener @ (b'(' | b'{'), inside @ ..] => {
                    let (value, len) = self.nested(|make| make.bracketed(*opener, inside))?;
                    (value, len + 2)
                }
                [letter, ..] => (self.referenced(&[*letter])?, 1),
            };
            if expanded.is_empty() {
                expanded = value
            } else {
                expanded.extend(value)
            }
            text = &after[len..];
        }
        expanded.extend(text);
        Ok(expanded)
    }

    /// The value of the reference that starts after `opener`, and its length without the brackets.
    fn bracketed(&mut self, opener: u8, text: &[u8]) -> Result<(Vec<u8>, usize)> {
        let end = text::find_outside_brackets(text, opener, closer(opener));
        let inside = &text[..end.unwrap_or(text.len())];
        if let Some(blank) = inside.iter().position(u8::is_ascii_whitespace)
            && let Some(function) = Function::named(&inside[..blank])
        {
            let Some(end) = end else {
                let (name, missing) = (function.name, char::from(closer(opener)));
                return Err(self.stop_in_text(format_args!(
                    "unterminated call to function '{name}': missing '{missing}'"
                )));
            };
            return Ok((self.call_function(function, opener, inside[blank..].trim_ascii_start())?, end));
        }
        let end = end.or(text.find_byte(closer(opener)));
        let end = end.ok_or_else(|| self.stop_in_text("unterminated variable reference"))?;
        Ok((self.variable_reference(&text[..end])?, end))
    }

    /// The value of `NAME` or `NAME:FROM=TO`.
    fn variable_reference(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        let reference = self.expand(text)?;
        if let Some((name, change)) = reference.split_once_str(":")
            && let Some((from, to)) = change.split_once_str("=")
        {
            let (from, to) = match Pattern::new(from) {
                from if from.has_stem() => (from, Pattern::new(to)),
                from => (Pattern::ending_with(&from.prefix), Pattern::ending_with(to)),
            };
            return Ok(from.substitute(&to, &self.referenced(name)?));
        }
        self.referenced(&reference)
    }

    fn referenced(&mut self, name: &[u8]) -> Result<Vec<u8>> {
        if name == b".VARIABLES" {
            return Ok(text::join(self.variables.global.keys()));
        }
        if self.settings.warns_of_undefined && self.lookup(name).is_none() {
            self.warn(format_args!("warning: undefined variable '{}'", name.as_bstr()));
        }
        self.value_of(name)
    }

    /// A variable's expanded value.
    pub fn value_of(&mut self, name: &[u8]) -> Result<Vec<u8>> {
        let Some(variable) = self.lookup(name) else { return Ok(Vec::new()) };
        if !variable.is_recursive && !variable.appends {
            return Ok(variable.value.to_vec());
        }
        if self.expanding.iter().any(|outer| outer == name) {
            let message = format!("Recursive variable '{}' references itself (eventually)", name.as_bstr());
            return Err(variable
                .place
                .as_ref()
                .map_or_else(|| self.stop(&message), |place| stop_at(place, &message)));
        }
        self.expanding.push(name.into());
        let value = self.nested(|make| make.value_allowing_recursion(name));
        self.expanding.pop();
        value
    }

    pub fn value_allowing_recursion(&mut self, name: &[u8]) -> Result<Vec<u8>> {
        let count = 1 + self.definitions(name).take_while(|variable| variable.appends).count();
        let parts: Vec<Variable> = self.definitions(name).take(count).cloned().collect();
        let mut value = Vec::new();
        for part in parts.iter().rev() {
            value.extend((!value.is_empty()).then_some(b' '));
            value.extend(if part.is_recursive { self.expand(&part.value)? } else { part.value.to_vec() });
        }
        Ok(value)
    }
}
