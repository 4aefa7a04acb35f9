//! Characters of text that may not be valid UTF-8.

/// A Unicode scalar value, or a byte that is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Character {
    Valid(char),
    Byte(u8),
}

impl Character {
    /// The character that `text` starts with, and its length.
    #[inline]
    pub fn first(text: &[u8], utf8: bool) -> Option<(Self, usize)> {
        let &byte = text.first()?;
        if byte.is_ascii() {
            return Some((Self::Valid(byte.into()), 1));
        }
        let length = byte.leading_ones() as usize;
        Some(text.get(..length).filter(|_| utf8).and_then(Self::decode).unwrap_or((Self::Byte(byte), 1)))
    }

    /// The character that `text` ends with, and its length.
    #[inline]
    pub fn last(text: &[u8], utf8: bool) -> Option<(Self, usize)> {
        let &byte = text.last()?;
        if byte.is_ascii() {
            return Some((Self::Valid(byte.into()), 1));
        }
        let lead = text.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80).filter(|_| utf8);
        Some(
            lead.and_then(|back| Self::decode(&text[text.len() - 1 - back..]))
                .unwrap_or((Self::Byte(byte), 1)),
        )
    }

    /// The character that is exactly `bytes`.
    fn decode(bytes: &[u8]) -> Option<(Self, usize)> {
        Some((Self::Valid(str::from_utf8(bytes).ok()?.parse().ok()?), bytes.len()))
    }

    /// The character to compare: in lower case if `nocase`.
    #[inline]
    pub fn folded(self, nocase: bool) -> Self {
        match self {
            Self::Valid(valid) if nocase => Self::Valid(valid.to_lowercase().next().unwrap_or(valid)),
            _ => self,
        }
    }
}

/// The positions in `text` at which a character starts, and its end.
pub(crate) fn boundaries(text: &[u8], utf8: bool) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |&at| Some(at + Character::first(&text[at..], utf8)?.1))
}

/// The same positions, last first.
pub(crate) fn boundaries_backwards(text: &[u8], utf8: bool) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(text.len()), move |&at| Some(at - Character::last(&text[..at], utf8)?.1))
}
