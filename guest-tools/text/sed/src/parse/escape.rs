//! Escapes that stand for one byte, such as `\n` and `\x41`.

/// A byte of an argument, and how it was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Written {
    Plain(u8),
    /// Given by a code or a letter.
    Coded(u8),
    /// After a backslash that means nothing here.
    Escaped(u8),
}

impl Written {
    pub fn byte(self) -> u8 {
        let (Self::Plain(byte) | Self::Coded(byte) | Self::Escaped(byte)) = self;
        byte
    }
}

pub fn decode(mut text: &[u8]) -> impl Iterator<Item = Written> {
    std::iter::from_fn(move || {
        let byte = *text.split_off_first()?;
        let Some(&letter) = (byte == b'\\').then(|| text.split_off_first()).flatten() else {
            return Some(Written::Plain(byte));
        };
        if letter == b'c' && text.is_empty() {
            return Some(Written::Coded(b'\\'));
        }
        Some(code(letter, &mut text).map_or(Written::Escaped(letter), Written::Coded))
    })
}

/// Whether `text` has a `\c` before a backslash that is not doubled.
pub fn has_escaped_control(mut text: &[u8]) -> bool {
    loop {
        text = match text {
            [b'\\', b'c', b'\\', b'\\', rest @ ..] => rest,
            [b'\\', b'c', b'\\', ..] => return true,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
            [] => return false,
        }
    }
}

fn code(letter: u8, rest: &mut &[u8]) -> Option<u8> {
    let (radix, most) = match letter {
        b'a' => return Some(7),
        b'f' => return Some(12),
        b'n' | b'\n' => return Some(b'\n'),
        b'r' => return Some(b'\r'),
        b't' => return Some(b'\t'),
        b'v' => return Some(11),
        b'c' => {
            *rest = rest.strip_prefix(b"\\").filter(|rest| rest.starts_with(b"\\")).unwrap_or(rest);
            return rest.split_off_first().map(|key| key.to_ascii_uppercase() ^ 0x40);
        }
        b'd' => (10, 3),
        b'o' => (8, 3),
        b'x' => (16, 2),
        _ => return None,
    };
    let digits = rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let value = digits.clone().reduce(|value, digit| value * radix + digit)?;
    *rest = &rest[digits.count()..];
    Some(value as u8)
}
