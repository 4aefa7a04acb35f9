//! Byte strings that are cheap to make, copy and append to, and how they divide into characters.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use command::append;

/// Most fields and keys are no longer than this, and need no allocation.
const INLINE: usize = 22;

/// An immutable string of bytes.
#[derive(Clone)]
pub enum Text {
    Inline(u8, [u8; INLINE]),
    Shared(Rc<Shared>),
}

pub struct Shared {
    bytes: Vec<u8>,
    /// Remembered so that walking a long string with `substr` takes linear time.
    is_ascii: Cell<Option<bool>>,
}

impl Text {
    pub const EMPTY: Self = Self::Inline(0, [0; INLINE]);

    #[inline]
    pub fn new(bytes: &[u8]) -> Self {
        if bytes.len() > INLINE {
            return Self::shared(bytes.to_vec());
        }
        let mut inline = [0; INLINE];
        copy_short(&mut inline, bytes);
        Self::Inline(bytes.len() as u8, inline)
    }

    fn shared(bytes: Vec<u8>) -> Self {
        Self::Shared(Rc::new(Shared { bytes, is_ascii: Cell::new(None) }))
    }

    /// The buffer, if nothing else refers to it.
    fn buffer(&mut self) -> Option<&mut Vec<u8>> {
        let Self::Shared(shared) = self else { return None };
        let shared = Rc::get_mut(shared)?;
        shared.is_ascii.set(None);
        Some(&mut shared.bytes)
    }

    /// Replaces the contents, reusing the buffer if possible.
    pub fn set(&mut self, bytes: &[u8]) {
        match self.buffer() {
            Some(buffer) => {
                buffer.clear();
                append(buffer, bytes);
            }
            None => *self = Self::new(bytes),
        }
    }

    /// Appends in place if possible, so that growing a string takes linear time.
    pub fn append(&mut self, bytes: &[u8]) {
        match self.buffer() {
            Some(buffer) => append(buffer, bytes),
            None => match self {
                Self::Inline(length, inline) if usize::from(*length) + bytes.len() <= INLINE => {
                    copy_short(&mut inline[usize::from(*length)..], bytes);
                    *length += bytes.len() as u8;
                }
                _ => *self = Self::shared([&self[..], bytes].concat()),
            },
        }
    }

    pub fn is_ascii(&self) -> bool {
        match self {
            Self::Inline(_, padded) => padded.iter().fold(0, |all, byte| all | byte).is_ascii(),
            Self::Shared(shared) => {
                let answer = shared.is_ascii.get().unwrap_or_else(|| shared.bytes.is_ascii());
                shared.is_ascii.set(Some(answer));
                answer
            }
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Self::Shared(shared) => &shared.bytes,
        }
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        if bytes.len() > INLINE { Self::shared(bytes) } else { Self::new(&bytes) }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            // The padding is always zero, and arrays compare without a loop.
            (Self::Inline(left_length, left), Self::Inline(right_length, right)) => {
                left_length == right_length
                    && left.first_chunk::<16>() == right.first_chunk()
                    && left.last_chunk::<8>() == right.last_chunk()
            }
            _ => self[..] == other[..],
        }
    }
}

impl Eq for Text {}

impl std::hash::Hash for Text {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self);
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        String::from_utf8_lossy(self).fmt(f)
    }
}

/// Copies up to 32 bytes with two overlapping moves of a fixed size. In Wasm, `memcpy` is a call out to the engine,
/// which costs more than the rest of the work on a field.
#[inline]
fn copy_short(target: &mut [u8], source: &[u8]) {
    fn both_ends<const N: usize>(target: &mut [u8], source: &[u8]) {
        let tail = source.len() - N;
        target[..N].copy_from_slice(&source[..N]);
        target[tail..][..N].copy_from_slice(&source[tail..][..N]);
    }
    match source.len() {
        16.. => both_ends::<16>(target, source),
        8.. => both_ends::<8>(target, source),
        4.. => both_ends::<4>(target, source),
        2.. => both_ends::<2>(target, source),
        1 => target[0] = source[0],
        0 => {}
    }
}

/// What counts as one character. In UTF-8, so does each byte that is not part of a valid one.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Bytes,
    Utf8,
}

impl Encoding {
    /// The cheapest encoding that gives the same answers for `text`.
    pub fn of(self, text: &Text) -> Self {
        if self == Self::Utf8 && !text.is_ascii() { Self::Utf8 } else { Self::Bytes }
    }

    /// The size of the first character, or 1 if there is none.
    pub fn first_size(self, bytes: &[u8]) -> usize {
        if self == Self::Bytes || bytes.first().is_none_or(u8::is_ascii) {
            return 1;
        }
        command::locale::first_char(bytes).map_or(1, char::len_utf8)
    }

    pub fn count(self, bytes: &[u8]) -> usize {
        match self {
            Self::Bytes => bytes.len(),
            Self::Utf8 => bytes.utf8_chunks().map(|c| c.valid().chars().count() + c.invalid().len()).sum(),
        }
    }

    /// The size of the first `count` characters, or of all if there are fewer.
    pub fn prefix_size(self, bytes: &[u8], count: usize) -> usize {
        if self == Self::Bytes {
            return count.min(bytes.len());
        }
        let mut size = 0;
        for _ in 0..count {
            if size == bytes.len() {
                break;
            }
            size += self.first_size(&bytes[size..]);
        }
        size
    }

    pub fn to_upper(self, text: &Text) -> Text {
        self.map_case(text, u8::to_ascii_uppercase, char::to_uppercase)
    }

    pub fn to_lower(self, text: &Text) -> Text {
        self.map_case(text, u8::to_ascii_lowercase, char::to_lowercase)
    }

    fn map_case<I>(self, text: &Text, ascii: impl Fn(&u8) -> u8, unicode: impl Fn(char) -> I) -> Text
    where
        I: ExactSizeIterator<Item = char>,
    {
        if self.of(text) == Self::Bytes {
            return text.iter().map(ascii).collect::<Vec<_>>().into();
        }
        let mut mapped = Vec::with_capacity(text.len());
        for chunk in text.utf8_chunks() {
            for c in chunk.valid().chars() {
                // As in C, a character never becomes several.
                let c =
                    Some(unicode(c)).filter(|all| all.len() == 1).and_then(|mut all| all.next()).unwrap_or(c);
                append(&mut mapped, c.encode_utf8(&mut [0; 4]).as_bytes());
            }
            mapped.extend_from_slice(chunk.invalid());
        }
        mapped.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_is_copied_whole() {
        let source: Vec<u8> = (1..=70).collect();
        for length in 0..source.len() {
            let part = &source[..length];
            let mut text = Text::new(part);
            let before = text.clone();
            text.append(part);
            assert_eq!((&before[..], &text[..]), (part, &part.repeat(2)[..]));
        }
    }
}
