//! Characters, and the assertions that look at the two beside a position.

/// A Unicode scalar value, or `RAW` plus a byte that is not (part of) one.
pub type Char = u32;

pub const RAW: Char = 0x11_0000;

pub fn from_byte(byte: u8) -> Char {
    if byte.is_ascii() { byte.into() } else { RAW + Char::from(byte) }
}

/// The character that non-empty `bytes` start with, and its length.
#[inline]
pub fn decode(bytes: &[u8], utf8: bool) -> (Char, usize) {
    if bytes[0].is_ascii() || !utf8 {
        return (from_byte(bytes[0]), 1);
    }
    decode_sequence(bytes).unwrap_or((from_byte(bytes[0]), 1))
}

fn decode_sequence(bytes: &[u8]) -> Option<(Char, usize)> {
    let len = bytes[0].leading_ones() as usize;
    let mut value = Char::from(bytes[0]) & (0x7f >> len);
    for &byte in bytes.get(1..len).filter(|_| (2..=4).contains(&len))? {
        value = is_continuation(byte).then_some(value << 6 | Char::from(byte & 0x3f))?;
    }
    (char::from_u32(value)?.len_utf8() == len).then_some((value, len))
}

/// The character that non-empty `bytes` end with, and its length.
#[inline]
pub fn decode_last(bytes: &[u8], utf8: bool) -> (Char, usize) {
    let last = bytes[bytes.len() - 1];
    if utf8 && is_continuation(last) {
        let len = bytes.iter().rev().take(3).take_while(|&&byte| is_continuation(byte)).count() + 1;
        let decoded = bytes.len().checked_sub(len).and_then(|start| decode_sequence(&bytes[start..]));
        if let Some(whole) = decoded.filter(|decoded| decoded.1 == len) {
            return whole;
        }
    }
    (from_byte(last), 1)
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

pub fn encode(c: Char, bytes: &mut Vec<u8>) {
    match char::from_u32(c) {
        Some(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        None => bytes.push((c - RAW) as u8),
    }
}

/// `c` in upper case, and that in lower case. Only one-to-one mappings count, and none crosses into ASCII.
pub fn cases(c: Char) -> [Char; 2] {
    let Some(letter) = char::from_u32(c) else { return [c, c] };
    if letter.is_ascii() {
        return [letter.to_ascii_uppercase().into(), letter.to_ascii_lowercase().into()];
    }
    fn single(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if mapped.len() == 1 { mapped.next().filter(|c| !c.is_ascii()) } else { None }
    }
    let upper = single(letter.to_uppercase()).unwrap_or(letter);
    [upper.into(), single(upper.to_lowercase()).unwrap_or(letter).into()]
}

/// What lies on one side of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Edge,
    Newline,
    Word,
    Other,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Edge, Self::Newline, Self::Word, Self::Other];
}

/// An assertion about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    Boundary,
    NotBoundary,
    WordStart,
    WordEnd,
    NotAfterWord,
    NotBeforeWord,
}

impl Look {
    pub fn holds(self, before: Side, after: Side) -> bool {
        let (word_before, word_after) = (before == Side::Word, after == Side::Word);
        match self {
            Self::TextStart => before == Side::Edge,
            Self::TextEnd => after == Side::Edge,
            Self::LineStart => matches!(before, Side::Edge | Side::Newline),
            Self::LineEnd => matches!(after, Side::Edge | Side::Newline),
            Self::Boundary => word_before != word_after,
            Self::NotBoundary => word_before == word_after,
            Self::WordStart => !word_before && word_after,
            Self::WordEnd => word_before && !word_after,
            Self::NotAfterWord => !word_before,
            Self::NotBeforeWord => !word_after,
        }
    }
}

/// How text is divided into characters, words and lines.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet {
    pub utf8: bool,
    pub unicode_words: bool,
    pub newline: u8,
}

impl Alphabet {
    #[inline]
    pub fn side(self, c: Char) -> Side {
        match char::from_u32(c) {
            _ if c == self.newline.into() => Side::Newline,
            Some(c) if c.is_ascii_alphanumeric() || c == '_' => Side::Word,
            Some(c) if !c.is_ascii() && self.unicode_words && c.is_alphanumeric() => Side::Word,
            _ => Side::Other,
        }
    }

    #[inline]
    pub fn before(self, text: &[u8], at: usize) -> Side {
        if at == 0 { Side::Edge } else { self.side(decode_last(&text[..at], self.utf8).0) }
    }

    pub fn after(self, text: &[u8], at: usize) -> Side {
        if at == text.len() { Side::Edge } else { self.side(decode(&text[at..], self.utf8).0) }
    }
}
