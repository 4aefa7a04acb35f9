//! Padding, signs and integers, as C's `printf` lays them out.

use crate::text::push;

/// The largest width or precision; a field is built in memory.
pub const MAX_WIDTH: u32 = 1 << 28;

/// The flags, width and precision of a conversion.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub left: bool,
    pub zeros: bool,
    pub alternate: bool,
    /// What precedes a number that is not negative.
    pub positive: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Field {
    /// Applies `flag`, and says whether it is one.
    pub fn set_flag(&mut self, flag: u8) -> bool {
        match flag {
            b'-' => self.left = true,
            b'0' => self.zeros = true,
            b'#' => self.alternate = true,
            b'+' => self.positive = "+",
            b' ' if self.positive.is_empty() => self.positive = " ",
            // No supported locale groups digits.
            b' ' | b'\'' => {}
            _ => return false,
        }
        true
    }

    pub fn sign(self, negative: bool) -> &'static [u8] {
        if negative { b"-" } else { self.positive.as_bytes() }
    }

    /// Appends a string. Like bash, counts bytes.
    pub fn text(self, out: &mut Vec<u8>, text: &[u8]) {
        let shown = &text[..self.precision.map_or(text.len(), |precision| precision.min(text.len()))];
        Self { zeros: false, ..self }.number(out, &[], 0, shown);
    }

    /// Appends a number for the conversion `letter`, one of `douxX`.
    pub fn integer(self, out: &mut Vec<u8>, negative: bool, magnitude: u64, letter: u8) {
        let (radix, prefix) = match letter {
            b'd' => (10, self.sign(negative)),
            b'u' => (10, &b""[..]),
            b'o' => (8, &b""[..]),
            _ if !self.alternate || magnitude == 0 => (16, &b""[..]),
            _ => (16, &[b'0', letter][..]),
        };
        let alphabet = if letter == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let mut buffer = [0; 22];
        let (mut start, mut rest) = (buffer.len(), magnitude);
        while rest > 0 {
            start -= 1;
            buffer[start] = alphabet[(rest % radix) as usize];
            rest /= radix;
        }
        let digits = &buffer[start..];
        let zeros = self
            .precision
            .unwrap_or(1)
            .saturating_sub(digits.len())
            .max(usize::from(self.alternate && radix == 8));
        Self { zeros: self.zeros && self.precision.is_none(), ..self }.number(out, prefix, zeros, digits);
    }

    /// Appends `prefix`, at least `zeros` zeros and `digits`, padded to the width.
    pub fn number(self, out: &mut Vec<u8>, prefix: &[u8], zeros: usize, digits: &[u8]) {
        let padding = self.width.saturating_sub(prefix.len() + zeros + digits.len());
        let (before, zeros, after) = match (self.left, self.zeros) {
            (true, _) => (0, zeros, padding),
            (false, true) => (0, zeros + padding, 0),
            (false, false) => (padding, zeros, 0),
        };
        repeat(out, b' ', before);
        push(out, prefix);
        repeat(out, b'0', zeros);
        push(out, digits);
        repeat(out, b' ', after);
    }
}

pub fn repeat(out: &mut Vec<u8>, byte: u8, count: usize) {
    if count > 0 {
        out.resize(out.len() + count, byte);
    }
}
