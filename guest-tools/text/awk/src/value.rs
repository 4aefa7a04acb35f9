//! Awk's values, and the conversions between numbers and strings.

use std::cmp::Ordering;

use command::append;

use crate::array::Array;
use crate::number;
use crate::text::Text;

#[derive(Clone, Default)]
pub enum Value {
    /// Never assigned: both zero and the empty string, and may yet become an array.
    #[default]
    Unset,
    /// Never assigned either, but it has been used as a scalar and so cannot become an array.
    Null,
    Number(f64),
    /// From `mkbool`: 0 or 1 to all but `typeof`.
    Truth(bool),
    String(Text),
    /// Text from outside the program, which is a number too if it looks like one.
    Input(Text),
    /// A typed regular expression, `@/.../`.
    Regex(Text),
    Array(Array),
    /// A parameter whose argument is the unset variable in this slot. Using one as an array makes both one.
    Alias(usize),
}

impl Value {
    #[inline]
    pub fn number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Truth(truth) => (*truth).into(),
            Self::String(text) | Self::Input(text) => number::parse(text).0,
            _ => 0.0,
        }
    }

    /// The number, unless the value must be compared as a string.
    #[inline]
    pub fn numeric(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Truth(truth) => Some((*truth).into()),
            Self::Input(text) => Some(number::parse(text)).filter(|parsed| parsed.1).map(|parsed| parsed.0),
            Self::Unset | Self::Null | Self::Alias(_) => Some(0.0),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        match self.numeric() {
            Some(number) => number != 0.0,
            None => self.as_text().is_some_and(|text| !text.is_empty()),
        }
    }

    /// The text, if the value has one without a conversion.
    #[inline]
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::String(text) | Self::Input(text) | Self::Regex(text) => Some(text),
            _ => None,
        }
    }

    /// `format` is for numbers that are not integers.
    #[inline]
    pub fn into_text(self, format: &[u8]) -> Text {
        match self {
            Self::String(text) | Self::Input(text) | Self::Regex(text) => text,
            Self::Number(number) => number_text(number, format),
            Self::Truth(truth) => number_text(truth.into(), format),
            _ => Text::EMPTY,
        }
    }

    pub fn text(&self, format: &[u8]) -> Text {
        self.clone().into_text(format)
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>, format: &[u8]) {
        match self {
            Self::String(text) | Self::Input(text) | Self::Regex(text) => append(out, text),
            Self::Number(number) => number::write(out, *number, format),
            Self::Truth(truth) => out.push(b'0' + u8::from(*truth)),
            _ => {}
        }
    }

    /// The answer of `typeof`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Unset | Self::Alias(_) => "untyped",
            Self::Null => "unassigned",
            Self::Number(_) => "number",
            Self::Truth(_) => "number|bool",
            Self::Input(_) if self.numeric().is_some() => "strnum",
            Self::String(_) | Self::Input(_) => "string",
            Self::Regex(_) => "regexp",
            Self::Array(_) => "array",
        }
    }
}

fn number_text(number: f64, format: &[u8]) -> Text {
    if let Some(integer) = number::as_integer(number) {
        return Text::new(number::integer_digits(integer, &mut [0; 20]));
    }
    let mut bytes = Vec::new();
    number::write(&mut bytes, number, format);
    bytes.into()
}

/// A total order for sorting, with NaN above every number.
pub fn order_numbers(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Number(truth.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}
