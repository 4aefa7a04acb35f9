//! Numbers from text and to text.

use std::sync::atomic::{AtomicBool, Ordering};

use command::append;

static ANY_BASE: AtomicBool = AtomicBool::new(false);
static AS_IN_C: AtomicBool = AtomicBool::new(false);

/// From now on, data may have any form that `strtod` takes, as POSIX says.
pub fn read_as_in_c() {
    AS_IN_C.store(true, Ordering::Relaxed);
}

/// From now on, data may be hexadecimal or octal too.
pub fn read_any_base() {
    ANY_BASE.store(true, Ordering::Relaxed);
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The length of the unsigned decimal number that `bytes` begins with.
pub fn decimal_length(bytes: &[u8]) -> usize {
    let digits_end = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let whole = digits_end(0);
    let end = if bytes.get(whole) == Some(&b'.') { digits_end(whole + 1) } else { whole };
    if whole == 0 && end <= 1 {
        return 0;
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_end(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(end + 2),
        _ => end,
    }
}

/// The number that `bytes` begins with, or zero, and whether the text is nothing but that number.
#[inline]
pub fn parse(bytes: &[u8]) -> (f64, bool) {
    if bytes.first() == Some(&b'0') && ANY_BASE.load(Ordering::Relaxed) {
        let is_hexadecimal =
            matches!(bytes, [_, b'x' | b'X', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit));
        return (parse_any_base(bytes), is_hexadecimal || parse_general(bytes).1);
    }
    if (1..=15).contains(&bytes.len()) {
        let digit = |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
        if let Some(whole) = bytes.iter().try_fold(0, digit) {
            return (whole as f64, true);
        }
    }
    parse_general(bytes)
}

fn parse_general(bytes: &[u8]) -> (f64, bool) {
    if AS_IN_C.load(Ordering::Relaxed) {
        let parsed = gnu_options::float::parse_prefix(bytes);
        return parsed.map_or((0.0, false), |(number, rest)| (number, rest.iter().all(is_blank)));
    }
    let bytes = &bytes[bytes.iter().take_while(|byte| is_blank(byte)).count()..];
    let sign = usize::from(matches!(bytes.first(), Some(b'+' | b'-')));
    let mut end = sign + decimal_length(&bytes[sign..]);
    if end == sign {
        // Infinity and NaN count only with a sign, so that words such as "nancy" stay zero.
        let word = bytes.trim_ascii_end().get(1..).filter(|_| sign == 1).unwrap_or_default();
        if !word.eq_ignore_ascii_case(b"inf") && !word.eq_ignore_ascii_case(b"nan") {
            return (0.0, false);
        }
        end = 4;
    }
    let number = str::from_utf8(&bytes[..end]).ok().and_then(|text| text.parse().ok()).unwrap_or(0.0);
    (number, bytes[end..].iter().all(is_blank))
}

/// Like [`parse`], but reads `0x1f` as hexadecimal and `017` as octal.
pub fn parse_any_base(bytes: &[u8]) -> f64 {
    let in_base = |digits: &[u8], base: u32| {
        let digits = digits.iter().map_while(|&byte| char::from(byte).to_digit(base));
        digits.fold(0.0, |sum, digit| sum * f64::from(base) + f64::from(digit))
    };
    match bytes {
        [b'0', b'x' | b'X', digits @ ..] => in_base(digits, 16),
        [b'0', digits @ ..]
            if digits[..decimal_length(bytes) - 1].iter().all(|b| matches!(b, b'0'..=b'7')) =>
        {
            in_base(digits, 8)
        }
        _ => parse_general(bytes).0,
    }
}

/// The number as an integer, if it is one that 64 bits hold.
#[inline]
pub fn as_integer(number: f64) -> Option<i64> {
    let whole = number as i64;
    (whole as f64 == number && whole != i64::MAX).then_some(whole)
}

/// Writes `integer` at the end of `digits`, and returns that part.
#[inline]
pub fn integer_digits(integer: i64, digits: &mut [u8; 20]) -> &[u8] {
    let (mut rest, mut start) = (integer.unsigned_abs(), digits.len());
    loop {
        start -= 1;
        digits[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
        if rest == 0 {
            break;
        }
    }
    if integer < 0 {
        start -= 1;
        digits[start] = b'-';
    }
    &digits[start..]
}

/// Writes integers in full, and other numbers in the `printf` format `format`.
#[inline]
pub fn write(out: &mut Vec<u8>, number: f64, format: &[u8]) {
    match as_integer(number) {
        Some(integer) => append(out, integer_digits(integer, &mut [0; 20])),
        None if number.fract() == 0.0 => append(out, format!("{number:.0}").as_bytes()),
        None => crate::format::write_number(out, number, format),
    }
}
