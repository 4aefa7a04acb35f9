//! Backslash escapes.

/// The control character that a backslash and `letter` stand for.
pub fn control(letter: u8) -> Option<u8> {
    b"abtnvfr".iter().position(|&known| known == letter).map(|index| 7 + index as u8)
}

/// The byte that up to three octal digits at the start of `text` stand for, and how many there are.
pub fn octal(text: &[u8]) -> Option<(u8, usize)> {
    let digits = text.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7'));
    let values = digits.scan(0u8, |value, digit| {
        *value = value.checked_mul(8)? + (digit - b'0');
        Some(*value)
    });
    values.zip(1..).last()
}
