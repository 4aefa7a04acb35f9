//! The field separators.

use crate::Text;
use crate::text::{char_width, chars};

/// The characters of `IFS`, ready for splitting.
#[derive(Clone, Debug)]
pub struct Ifs {
    text: Text,
    /// A bit for each byte that starts a separator.
    starts: [u64; 4],
    utf8: bool,
}

/// A separator found in a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One byte of white space, which merges with its neighbours.
    Space,
    /// Any other character, of this many bytes; each ends a field.
    Other(usize),
}

impl Default for Ifs {
    fn default() -> Self {
        Self::new(None, false)
    }
}

impl Ifs {
    /// The separators for a value of `IFS`, which may be unset.
    pub fn new(value: Option<Text>, utf8: bool) -> Self {
        let text = value.unwrap_or_else(|| Text::new(b" \t\n"));
        let mut starts = [0; 4];
        for bytes in chars(&text, utf8) {
            starts[usize::from(bytes[0] >> 6)] |= 1 << (bytes[0] & 63);
        }
        Self { text, starts, utf8 }
    }

    /// Whether nothing is ever split.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The first character, which joins the elements of `"$*"`.
    pub fn joiner(&self) -> &[u8] {
        &self.text[..char_width(&self.text, self.utf8)]
    }

    /// Whether `byte` can be the start of a separator.
    #[inline]
    pub fn may_start(&self, byte: u8) -> bool {
        self.starts[usize::from(byte >> 6)] & 1 << (byte & 63) != 0
    }

    /// The separator that `text` starts with, if any.
    #[inline]
    pub fn separator_at(&self, text: &[u8]) -> Option<Separator> {
        match *text.first().filter(|&&byte| self.may_start(byte))? {
            b' ' | b'\t'..=b'\r' => Some(Separator::Space),
            0..0x80 => Some(Separator::Other(1)),
            _ => {
                let first = &text[..char_width(text, self.utf8)];
                chars(&self.text, self.utf8).any(|own| own == first).then_some(Separator::Other(first.len()))
            }
        }
    }
}
