//! What a variable holds, and its attributes.

use bitflags::bitflags;

use super::{Assoc, Indexed};
use crate::Text;

/// A variable's value.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// Declared, but given no value.
    #[default]
    Unset,
    /// A string that arithmetic produced, kept as a number until someone needs its digits.
    Int(i64),
    /// A string.
    Text(Text),
    /// An indexed array.
    Indexed(Box<Indexed>),
    /// An associative array.
    Assoc(Box<Assoc>),
}

/// Which element of an array is meant.
#[derive(Clone, Debug)]
pub enum Key {
    /// An index; a negative one counts from the end.
    Index(i64),
    /// A key of an associative array.
    Name(Text),
}

impl Key {
    /// The key as a string.
    pub fn text(&self) -> Text {
        match self {
            Self::Index(index) => Text::from(*index),
            Self::Name(name) => name.clone(),
        }
    }
}

impl Value {
    /// An indexed array of `elements`.
    pub fn list(elements: impl IntoIterator<Item = Text>) -> Self {
        Self::Indexed(Box::new(elements.into_iter().collect()))
    }

    /// What `$name` gives: for an array, element 0.
    #[inline]
    pub fn scalar(&self) -> Option<Text> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Int(number) => Some(Text::from(*number)),
            Self::Unset => None,
            Self::Indexed(array) => array.get(0).cloned(),
            Self::Assoc(array) => array.get(b"0").cloned(),
        }
    }

    /// One element. A scalar is an array of one.
    pub fn element(&self, key: &Key) -> Option<Text> {
        match (self, key) {
            (Self::Indexed(array), Key::Index(index)) => array.get(array.absolute(*index)?).cloned(),
            (Self::Assoc(array), Key::Name(name)) => array.get(name).cloned(),
            (_, Key::Index(0)) => self.scalar(),
            _ => None,
        }
    }

    /// What `${name[@]}` gives.
    pub fn elements(&self) -> Vec<Text> {
        match self {
            Self::Indexed(array) => array.iter().map(|(_, element)| element.clone()).collect(),
            Self::Assoc(array) => array.iter().map(|(_, element)| element.clone()).collect(),
            _ => self.scalar().into_iter().collect(),
        }
    }

    /// What `${!name[@]}` gives.
    pub fn keys(&self) -> Vec<Text> {
        match self {
            Self::Indexed(array) => array.iter().map(|(index, _)| Text::from(index)).collect(),
            Self::Assoc(array) => array.iter().map(|(key, _)| key.clone()).collect(),
            Self::Unset => Vec::new(),
            _ => vec![Text::from(0)],
        }
    }

    /// What `${#name[@]}` gives.
    pub fn count(&self) -> usize {
        match self {
            Self::Indexed(array) => array.len(),
            Self::Assoc(array) => array.len(),
            Self::Unset => 0,
            _ => 1,
        }
    }

    /// Whether it is an array of either kind.
    pub fn is_array(&self) -> bool {
        matches!(self, Self::Indexed(_) | Self::Assoc(_))
    }

    /// Turns a scalar into element 0 of an array. An array stays as it is.
    pub fn make_array(&mut self, associative: bool) {
        if self.is_array() {
            return;
        }
        let first = self.scalar();
        *self = if associative {
            let mut array = Box::<Assoc>::default();
            first.into_iter().for_each(|first| *array.entry(&Text::from(0)) = first);
            Self::Assoc(array)
        } else {
            Self::list(first)
        };
    }
}

bitflags! {
    /// The attributes of `declare`, and the shell's own marks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u16 {
        /// `-x`.
        const EXPORT = 1;
        /// `-r`.
        const READONLY = 1 << 1;
        /// `-i`.
        const INTEGER = 1 << 2;
        /// `-l`.
        const LOWER = 1 << 3;
        /// `-u`.
        const UPPER = 1 << 4;
        /// `-c`.
        const CAPITALIZE = 1 << 5;
        /// `-n`.
        const NAMEREF = 1 << 6;
        /// `-t`.
        const TRACE = 1 << 7;
        /// Made by `local`.
        const LOCAL = 1 << 8;
        /// The shell computes the value whenever it is read.
        const DYNAMIC = 1 << 9;
        /// An array that has been declared but never assigned.
        const UNASSIGNED = 1 << 10;
        /// A temporary binding that is to outlive its command.
        const PROPAGATE = 1 << 11;
        /// Made by an assignment before a command.
        const TEMPORARY = 1 << 12;

        /// Those that change a value as it is assigned.
        const CONVERTING = Self::INTEGER.bits() | Self::LOWER.bits() | Self::UPPER.bits() | Self::CAPITALIZE.bits();
        /// Those with which the stored value is not simply the value.
        const INDIRECT = Self::NAMEREF.bits() | Self::DYNAMIC.bits();
    }
}

/// The attributes that have a letter, in the order in which `declare -p` shows them.
pub const ATTRIBUTE_LETTERS: [(u8, Attributes); 8] = [
    (b'i', Attributes::INTEGER),
    (b'n', Attributes::NAMEREF),
    (b'r', Attributes::READONLY),
    (b't', Attributes::TRACE),
    (b'x', Attributes::EXPORT),
    (b'c', Attributes::CAPITALIZE),
    (b'l', Attributes::LOWER),
    (b'u', Attributes::UPPER),
];
