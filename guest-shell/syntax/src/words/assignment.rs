//! Assignments and array literals.

use std::ops::Range;

use super::Words;
use super::parts::Tildes;
use crate::{
    Argument, ArrayItem, AssignedValue, Assignment, KeyedItem, Subscript, Symbol, Word, name_length,
};

/// The left side of an assignment, up to and including its `=`.
pub(crate) struct Target<'a> {
    /// Empty in an array literal.
    pub name: &'a [u8],
    pub subscript: Option<&'a [u8]>,
    pub append: bool,
    /// Where the value starts.
    pub value: usize,
}

impl<'a> Words<'a> {
    /// The left side, if the text from `start` on is an assignment to a variable.
    pub fn target(&mut self, start: usize) -> Option<Target<'a>> {
        self.target_or_key(start..self.text.len()).filter(|target| !target.name.is_empty())
    }

    fn target_or_key(&mut self, range: Range<usize>) -> Option<Target<'a>> {
        let name_end = range.start + name_length(&self.text[range.clone()]);
        let (subscript, after) = self.subscript(name_end..range.end)?;
        let append = match self.text[after..range.end] {
            [b'=', ..] => false,
            [b'+', b'=', ..] => true,
            _ => return None,
        };
        Some(Target {
            name: &self.text[range.start..name_end],
            subscript,
            append,
            value: after + 1 + usize::from(append),
        })
    }

    /// The assignment that the word is, if it is one. `items` are those of its array literal.
    pub fn assignment(&mut self, items: Option<&[Range<usize>]>) -> Option<Assignment> {
        let target = self.target(0)?;
        let value = match items {
            Some(items) => AssignedValue::Array(self.array(items)),
            None => AssignedValue::Scalar(self.value(target.value..self.text.len())),
        };
        let subscript = target.subscript.map(|text| Box::new(Subscript::new(text, self.options())));
        Some(Assignment { name: Symbol::intern(target.name), subscript, append: target.append, value })
    }

    /// An argument of `declare` or its kin.
    pub fn declaration_argument(&mut self, items: Option<&[Range<usize>]>) -> Argument {
        if items.is_none()
            && let Some(word) = self.braced(self.all())
        {
            return Argument::Word(word);
        }
        match self.assignment(items) {
            Some(assignment) => Argument::Assignment(Box::new(assignment)),
            None => Argument::Word(self.unsplit()),
        }
    }

    pub fn array(&mut self, items: &[Range<usize>]) -> Box<[ArrayItem]> {
        items.iter().map(|range| self.array_item(range.clone())).collect()
    }

    fn array_item(&mut self, range: Range<usize>) -> ArrayItem {
        let braced = self.braced(range.clone());
        let target =
            (self.text[range.start..].starts_with(b"[")).then(|| self.target_or_key(range.clone())).flatten();
        match target {
            Some(Target { subscript: Some(subscript), append, value, .. }) => {
                let subscript = Subscript::new(subscript, self.options());
                ArrayItem::Keyed(Box::new(KeyedItem {
                    subscript,
                    append,
                    value: self.value(value..range.end),
                    braced,
                }))
            }
            _ => ArrayItem::Word(braced.unwrap_or_else(|| self.word(range, Tildes::AtStart))),
        }
    }

    fn value(&mut self, range: Range<usize>) -> Word {
        self.word(range.clone(), Tildes::InValue(range.start))
    }
}
