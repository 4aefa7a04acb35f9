//! Regular expressions. Each function takes a pattern and a string of flags.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use posix_regex::{Captures, Options, Regex, Syntax};

use super::Native::{Pure, Stateful};
use super::Table;
use crate::eval::Machine;
use crate::stop::{Run, error, type_error};
use crate::value::{Text, Value, arithmetic};

pub const TABLE: Table = &[
    ("test", 2, Stateful(test)),
    ("_matches", 2, Stateful(matches)),
    ("_between", 2, Stateful(between)),
    ("_interleave", 2, Pure(interleave)),
];

/// A program that makes a new pattern for each input must not keep them all.
const CACHE_SIZE: usize = 200;

/// A pattern and its flags.
type Source = (Text, Option<Text>);

#[derive(Default)]
pub struct RegexCache(RefCell<HashMap<Source, Rc<Compiled>, rustc_hash::FxBuildHasher>>);

struct Compiled {
    regex: Regex,
    /// The name of each group from 1 on, or null.
    names: Vec<Value>,
    is_global: bool,
    skips_empty: bool,
}

impl Compiled {
    fn new(pattern: &str, flags: &str) -> Run<Self> {
        if flags.contains('l') {
            return Err(error("the regex modifier l is not supported"));
        }
        if !flags.chars().all(|flag| "gimnpsx".contains(flag)) {
            return Err(error(format!("{flags} is not a valid modifier string")));
        }
        let extended = if flags.contains('x') { "(?x)" } else { "" };
        let dot_matches_newline = if flags.contains(['p', 'm']) { "(?s)" } else { "" };
        let options = Options {
            syntax: Syntax::Perl,
            ignore_case: flags.contains('i'),
            utf8: true,
            ..Options::default()
        };
        let regex = Regex::new([extended, dot_matches_newline, pattern].concat().as_bytes(), options)
            .map_err(|why| error(format!("Regex failure: {why}")))?;

        let mut names = vec![Value::Null; regex.group_count()];
        for word in pattern.split(['<', '>', '\'']) {
            if let Some(group) = regex.group_named(word.as_bytes()) {
                names[group - 1] = word.into();
            }
        }
        Ok(Self { regex, names, is_global: flags.contains('g'), skips_empty: flags.contains('n') })
    }

    fn for_each_match(&self, text: &str, mut visit: impl FnMut(Range<usize>, &Captures)) {
        let (mut from, mut groups) = (0, Captures::default());
        while from <= text.len() && self.regex.captures_at(text.as_bytes(), from, &mut groups) {
            let found = groups.get(0).unwrap_or_default();
            from = if found.is_empty() {
                self.regex.next_position(text.as_bytes(), found.end)
            } else {
                found.end
            };
            if !(self.skips_empty && found.is_empty()) {
                visit(found, &groups);
                if !self.is_global {
                    break;
                }
            }
        }
    }
}

fn prepare<'v>(machine: &Machine, input: &'v Value, arguments: &[Value]) -> Run<(&'v str, Rc<Compiled>)> {
    let text = input.as_str().ok_or_else(|| type_error(input, "cannot be matched, as it is not a string"))?;
    let key = match (&arguments[0], &arguments[1]) {
        (Value::String(pattern), Value::String(flags)) => (pattern.clone(), Some(flags.clone())),
        (Value::String(pattern), Value::Null) => (pattern.clone(), None),
        (Value::String(_), other) | (other, _) => return Err(type_error(other, "is not a string")),
    };
    let mut cache = machine.regexes.0.borrow_mut();
    if let Some(compiled) = cache.get(&key) {
        return Ok((text, compiled.clone()));
    }
    if cache.len() == CACHE_SIZE {
        cache.clear();
    }
    let compiled = Rc::new(Compiled::new(&key.0, key.1.as_deref().unwrap_or_default())?);
    cache.insert(key, compiled.clone());
    Ok((text, compiled))
}

fn test(machine: &Machine, input: Value, arguments: &[Value]) -> Run<Value> {
    let (text, compiled) = prepare(machine, &input, arguments)?;
    if compiled.skips_empty {
        return Ok(compiled.regex.find_iter(text.as_bytes()).any(|found| !found.is_empty()).into());
    }
    Ok(compiled.regex.is_match(text.as_bytes()).into())
}

fn matches(machine: &Machine, input: Value, arguments: &[Value]) -> Run<Value> {
    let (text, compiled) = prepare(machine, &input, arguments)?;
    let count = |span: Range<usize>| text.get(span).unwrap_or_default().chars().count();
    // Offsets are counted on from the last one, which keeps the time linear.
    let (mut last_byte, mut last_character) = (0, 0);
    let mut describe = |span: Range<usize>| {
        last_character = last_character + count(last_byte..span.start) - count(span.start..last_byte);
        last_byte = span.start;
        let string = Value::lossy(&text.as_bytes()[span.clone()]);
        [("offset", last_character.into()), ("length", count(span).into()), ("string", string)]
    };
    let mut all = Vec::new();
    compiled.for_each_match(text, |found, groups| {
        let whole = describe(found);
        let capture = |(index, name): (usize, &Value)| {
            let mut members = match groups.get(index + 1) {
                Some(span) => describe(span),
                None => [("offset", (-1.0).into()), ("length", 0.0.into()), ("string", Value::Null)],
            };
            // jq lists the members of an empty group in another order.
            if members[1].1.as_number() == Some(0.0) {
                members.swap(1, 2);
            }
            Value::object(members.into_iter().chain([("name", name.clone())]))
        };
        let captures = compiled.names.iter().enumerate().map(capture).collect();
        all.push(Value::object(whole.into_iter().chain([("captures", captures)])));
    });
    Ok(all.into())
}

/// The text before, between and after the matches.
fn between(machine: &Machine, input: Value, arguments: &[Value]) -> Run<Value> {
    let (text, compiled) = prepare(machine, &input, arguments)?;
    let (mut pieces, mut start) = (Vec::new(), 0);
    compiled.for_each_match(text, |found, _| {
        pieces.push(Value::lossy(&text.as_bytes()[start..found.start]));
        start = found.end;
    });
    pieces.push(Value::lossy(&text.as_bytes()[start..]));
    Ok(pieces.into())
}

/// Takes the pieces around the matches, and for each match its replacements. The first result has each
/// match's first replacement, and so on.
fn interleave(input: Value, arguments: &[Value]) -> Run<Value> {
    let [pieces, replacements] = [0, 1].map(|index| arguments[index].as_array().unwrap_or_default());
    let mut results = Vec::new();
    for (piece, choices) in pieces.iter().zip(replacements) {
        for (index, choice) in choices.elements()?.enumerate() {
            results.resize(results.len().max(index + 1), Value::Null);
            let so_far = arithmetic::add(std::mem::take(&mut results[index]), piece.clone())?;
            results[index] = arithmetic::add(so_far, choice.clone())?;
        }
    }
    if results.is_empty() {
        return Ok(vec![input].into());
    }
    results
        .into_iter()
        .map(|result| arithmetic::add(result, pieces.last().cloned().unwrap_or_default()))
        .collect()
}
