//! Counts and sizes given as arguments.

/// Why an argument is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    /// It does not start as a number.
    Invalid,
    /// Something unknown follows the digits.
    InvalidSuffix,
    /// It does not fit in 64 bits.
    TooLarge,
}

/// Reads a decimal count, after optional blanks and a plus sign.
pub fn parse_count(text: &[u8]) -> Result<u64, NumberError> {
    match split_digits(text) {
        ([], _) => Err(NumberError::Invalid),
        (digits, []) => value(digits),
        _ => Err(NumberError::InvalidSuffix),
    }
}

/// Reads a count with an optional unit: `b` is 512; `K`, `M`, `G`... and `KiB`... are powers of 1024; and
/// `kB`, `MB`... are powers of 1000. A unit alone counts once.
pub fn parse_size(text: &[u8]) -> Result<u64, NumberError> {
    let (digits, suffix) = split_digits(text);
    let unknown = if digits.is_empty() { NumberError::Invalid } else { NumberError::InvalidSuffix };
    let (base, power) = match suffix {
        [] if digits.is_empty() => return Err(unknown),
        [] => (1u64, 1),
        b"b" => (512, 1),
        [letter, rest @ ..] => {
            let letter = if b"kmgt".contains(letter) { letter.to_ascii_uppercase() } else { *letter };
            let power = b"KMGTPEZY".iter().position(|&unit| unit == letter).ok_or(unknown)? as u32 + 1;
            match rest {
                b"" | b"iB" => (1024, power),
                b"B" => (1000, power),
                _ => return Err(unknown),
            }
        }
    };
    let count = if digits.is_empty() { 1 } else { value(digits)? };
    (0..power).try_fold(count, |size, _| size.checked_mul(base)).ok_or(NumberError::TooLarge)
}

/// Takes a number that is too large as the largest one, for limits that then never apply.
pub fn saturate(number: Result<u64, NumberError>) -> Option<u64> {
    if number == Err(NumberError::TooLarge) { Some(u64::MAX) } else { number.ok() }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let text = text.strip_prefix(b"+").unwrap_or(text);
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn value(digits: &[u8]) -> Result<u64, NumberError> {
    let push = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    digits.iter().try_fold(0, push).ok_or(NumberError::TooLarge)
}

/// Reads a number as C's `strtol` does in base 0, or else a size with a unit.
pub fn c_number(text: &[u8], what: &str) -> command::Result<u64> {
    let shown = String::from_utf8_lossy(text);
    let number = match text {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&shown[2..], 16).ok(),
        [b'0', b'0'..=b'9', ..] => u64::from_str_radix(&shown, 8).ok(),
        _ => parse_size(text).ok(),
    };
    number.ok_or_else(|| command::Error::new(format!("invalid {what}: '{shown}'")))
}

/// Like [`c_number`], for a count of things in memory.
pub fn c_count(text: &[u8], what: &str) -> command::Result<usize> {
    c_number(text, what).map(|count| count.min(i32::MAX as u64) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_scale() {
        for (text, size) in
            [("7", 7), ("2b", 1024), ("1k", 1024), ("K", 1024), ("3MB", 3_000_000), ("1GiB", 1 << 30)]
        {
            assert_eq!(parse_size(text.as_bytes()), Ok(size), "{text}");
        }
        assert_eq!(parse_size(b"1Y"), Err(NumberError::TooLarge));
        assert_eq!(parse_size(b"1x"), Err(NumberError::InvalidSuffix));
        assert_eq!(parse_size(b"-1"), Err(NumberError::Invalid));
    }
}
