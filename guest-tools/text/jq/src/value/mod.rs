//! JSON values. They are shared when copied, and changed in place when they are not shared.

pub mod arithmetic;
pub mod number;
pub mod path;

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::stop::{Run, error};
use number::Literal;

/// A JSON value.
#[derive(Clone, Default)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A small whole number, or one that was computed.
    Number(f64),
    /// A number that keeps its spelling until it is computed with.
    Literal(Rc<Literal>),
    /// A string.
    String(Text),
    /// An array.
    Array(Rc<Vec<Value>>),
    /// An object.
    Object(Rc<Map>),
}

/// An object's members, in the order in which they were added.
pub type Map = IndexMap<Text, Value, rustc_hash::FxBuildHasher>;

/// A shared string.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(pub Rc<String>);

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(Rc::new(text.into()))
    }
}

impl Value {
    /// An object with these members.
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        members.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
    }

    /// A string, with invalid UTF-8 replaced.
    pub fn lossy(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned().into(), Self::from)
    }

    /// What `type` gives.
    pub fn kind(&self) -> &'static str {
        ["null", "boolean", "boolean", "number", "string", "array", "object"][self.rank()]
    }

    /// The place of this kind of value in the order of all values.
    pub fn rank(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Bool(truth) => 1 + usize::from(*truth),
            Self::Number(_) | Self::Literal(_) => 3,
            Self::String(_) => 4,
            Self::Array(_) => 5,
            Self::Object(_) => 6,
        }
    }

    /// Whether it is neither `null` nor `false`.
    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Literal(literal) => Some(literal.value),
            _ => None,
        }
    }

    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The elements, if it is an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// What `.[]` gives.
    pub(crate) fn elements(&self) -> Run<impl Iterator<Item = &Self>> {
        let members = match self {
            Self::Array(_) => None,
            Self::Object(members) => Some(members.values()),
            _ => return Err(error(format!("Cannot iterate over {}", self.describe()))),
        };
        Ok(self.as_array().unwrap_or_default().iter().chain(members.into_iter().flatten()))
    }

    /// What `tostring` gives.
    pub fn to_text(&self) -> Text {
        if let Self::String(text) = self { text.clone() } else { Text(Rc::new(self.to_string())) }
    }

    /// The start of the JSON text, for a message.
    pub fn excerpt(&self) -> String {
        const LONGEST: usize = 29;
        let text = self.to_string();
        if text.len() <= LONGEST {
            return text;
        }
        let closer = if self.as_number().is_some() { "" } else { &text[text.len() - 1..] };
        format!("{}...{closer}", &text[..text.floor_char_boundary(LONGEST - 3 - closer.len())])
    }

    /// Its kind and the start of its text, for a message.
    pub fn describe(&self) -> String {
        format!("{} ({})", self.kind(), self.excerpt())
    }

    /// Whether both are the very same value, not merely equal ones.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(left), Self::Array(right)) => Rc::ptr_eq(left, right),
            (Self::Object(left), Self::Object(right)) => Rc::ptr_eq(left, right),
            _ => self == other,
        }
    }

    /// The total order of `sort`, in which NaN is the least number.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::String(left), Self::String(right)) => left.cmp(right),
            (Self::Literal(left), Self::Literal(right)) => left.compare(right),
            (Self::Array(left), Self::Array(right)) => compare_lists(left, right),
            (Self::Object(left), Self::Object(right)) => {
                let keys = sorted_keys(left);
                keys.cmp(&sorted_keys(right)).then_with(|| {
                    let mut orders = keys.iter().map(|&key| left[key].compare(&right[key]));
                    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
                })
            }
            _ => match (self.as_number(), other.as_number()) {
                (Some(left), Some(right)) => {
                    left.partial_cmp(&right).unwrap_or(right.is_nan().cmp(&left.is_nan()))
                }
                _ => self.rank().cmp(&other.rank()),
            },
        }
    }
}

pub fn compare_lists(left: &[Value], right: &[Value]) -> Ordering {
    let mut orders = left.iter().zip(right).map(|(left, right)| left.compare(right));
    orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
}

pub fn sorted_keys(members: &Map) -> Vec<&Text> {
    let mut keys: Vec<_> = members.keys().collect();
    keys.sort_unstable();
    keys
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Array(left), Self::Array(right)) => Rc::ptr_eq(left, right) || left == right,
            (Self::Object(left), Self::Object(right)) => Rc::ptr_eq(left, right) || left == right,
            _ => self.compare(other).is_eq() && !self.as_number().is_some_and(f64::is_nan),
        }
    }
}

macro_rules! conversions {
    ($($from:ident: $type:ty => $value:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($from: $type) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    truth: bool => Self::Bool(truth),
    number: f64 => Self::Number(number),
    count: usize => Self::Number(count as f64),
    text: &str => Self::String(text.into()),
    text: String => Self::String(Text(Rc::new(text))),
    text: &Text => Self::String(text.clone()),
    items: Vec<Value> => Self::Array(Rc::new(items)),
    members: Map => Self::Object(Rc::new(members)),
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        items.into_iter().map(T::into).collect::<Vec<Self>>().into()
    }
}
