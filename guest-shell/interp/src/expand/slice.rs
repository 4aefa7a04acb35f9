//! `${x:offset:length}`, of strings, arrays and the arguments.

use shell_syntax::{Arith, Parameter, Symbol};

use super::parameter::{Values, name_of};
use super::{Context, Expander};
use crate::flow::FAILURE;
use crate::text::{char_count, chars};
use crate::variables::Value;
use crate::{Flow, Text, Unwind};

/// The operands of a slice.
pub(super) struct Slice<'a> {
    /// The variable's name, for messages.
    subject: &'static str,
    offset: &'a Arith,
    length: Option<&'a Arith>,
}

impl<'a> Slice<'a> {
    pub fn new(parameter: &Parameter, offset: &'a Arith, length: Option<&'a Arith>) -> Self {
        let subject = name_of(parameter).and_then(|name| str::from_utf8(name.as_bytes()).ok());
        Self { subject: subject.unwrap_or_default(), offset, length }
    }
}

impl<C: Context> Expander<'_, C> {
    pub(super) fn substring(
        &mut self,
        values: Values,
        Slice { subject, offset, length }: Slice,
    ) -> Flow<Values> {
        let text = match values {
            Values::One(text) => text,
            // A scalar written as `${x[@]}`.
            Values::Many(mut elements, _) if !elements.is_empty() => elements.remove(0),
            _ => return Ok(values),
        };
        let utf8 = self.context.variables().utf8;
        let start = self.context.arithmetic(offset, subject)?;
        let start = if start < 0 { start.wrapping_add(char_count(&text, utf8) as i64) } else { start };
        let Some(rest) = skip_chars(&text, start, utf8) else { return Ok(Values::One(Text::EMPTY)) };
        let Some(length) = length else { return Ok(Values::One(Text::new(rest))) };
        let count = self.context.arithmetic(length, subject)?;
        let count = if count < 0 { count.wrapping_add(char_count(rest, utf8) as i64) } else { count };
        if count < 0 {
            return Err(self.negative_length(length));
        }
        let dropped = skip_chars(rest, count, utf8).map_or(0, <[u8]>::len);
        Ok(Values::One(Text::new(&rest[..rest.len() - dropped])))
    }

    pub(super) fn slice_arguments(&mut self, slice: Slice) -> Flow<Vec<Text>> {
        let end = self.context.arguments().len() as i64 + 1;
        let Some((start, count)) = self.bounds(end, slice)? else { return Ok(Vec::new()) };
        let name = self.context.special(&Parameter::Positional(0));
        Ok(name.iter().chain(self.context.arguments()).skip(start as usize).take(count).cloned().collect())
    }

    pub(super) fn slice_array(&mut self, name: Symbol, slice: Slice) -> Flow<Vec<Text>> {
        let end = match self.context.lookup(name).map(|variable| &variable.value) {
            Some(Value::Indexed(array)) => array.end(),
            Some(Value::Assoc(array)) if array.len() > 0 => array.len() as i64 + 1,
            _ => 0,
        };
        let Some((start, count)) = self.bounds(end, slice)? else { return Ok(Vec::new()) };
        Ok(match self.context.lookup(name).map(|variable| &variable.value) {
            Some(Value::Indexed(array)) => {
                array.iter_from(start).take(count).map(|(_, text)| text.clone()).collect()
            }
            // Bash counts an associative array's values from 1.
            Some(Value::Assoc(array)) => array
                .iter()
                .skip(start.max(1) as usize - 1)
                .take(count)
                .map(|(_, text)| text.clone())
                .collect(),
            _ => Vec::new(),
        })
    }

    /// The first position and the number of elements, unless the offset is outside `0..end`.
    fn bounds(&mut self, end: i64, Slice { subject, offset, length }: Slice) -> Flow<Option<(i64, usize)>> {
        let start = self.context.arithmetic(offset, subject)?;
        let start = if start < 0 { start.wrapping_add(end) } else { start };
        if start < 0 || start as u64 >= end as u64 {
            return Ok(None);
        }
        let Some(length) = length else { return Ok(Some((start, usize::MAX))) };
        match self.context.arithmetic(length, subject)? {
            ..0 => Err(self.negative_length(length)),
            count => Ok(Some((start, usize::try_from(count).unwrap_or(usize::MAX)))),
        }
    }

    fn negative_length(&self, length: &Arith) -> Unwind {
        self.context.raise(FAILURE, &[&length.text, b": substring expression < 0"])
    }
}

/// What follows the first `count` characters, if there are that many.
fn skip_chars(text: &[u8], count: i64, utf8: bool) -> Option<&[u8]> {
    let count = usize::try_from(count).ok()?;
    let (head, rest) = text.split_at_checked(count)?;
    if !utf8 || head.is_ascii() {
        return Some(rest);
    }
    let mut characters = chars(text, utf8);
    let skipped = (0..count).try_fold(0, |skipped, _| Some(skipped + characters.next()?.len()))?;
    Some(&text[skipped..])
}
