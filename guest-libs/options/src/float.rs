//! Floating-point numbers as C reads them, and durations.

use std::ffi::OsStr;
use std::time::Duration;

use command::{Error, OsStrExt, Result, quote};

/// Reads the number that `text` starts with, as `strtod` does, and returns the rest too.
pub fn parse_prefix(text: &[u8]) -> Option<(f64, &[u8])> {
    let (sign, text) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        text => (1.0, text),
    };
    let word = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)]
        .into_iter()
        .find_map(|(word, value)| Some((value, strip_ignoring_case(text, word)?)));
    let (value, rest) = word.or_else(|| hexadecimal(text)).or_else(|| decimal(text))?;
    Some((sign * value, rest))
}

fn strip_ignoring_case<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count())
}

/// The digits before and after the point, and the rest.
fn split_mantissa(text: &[u8], radix: u32) -> Option<[&[u8]; 3]> {
    let (whole, rest) = split_digits(text, radix);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, radix));
    (whole.len() + fraction.len() > 0).then_some([whole, fraction, rest])
}

fn split_exponent<'a>(text: &'a [u8], letter: &str) -> (i32, &'a [u8]) {
    let Some(signed) = strip_ignoring_case(text, letter) else { return (0, text) };
    let (digits, rest) = split_digits(&signed[usize::from(matches!(signed, [b'+' | b'-', ..]))..], 10);
    if digits.is_empty() {
        return (0, text);
    }
    let size = digits.iter().fold(0, |size, digit| (size * 10 + i32::from(digit - b'0')).min(1 << 20));
    (if signed[0] == b'-' { -size } else { size }, rest)
}

fn decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    let [_, _, rest] = split_mantissa(text, 10)?;
    let (_, rest) = split_exponent(rest, "e");
    Some((str::from_utf8(&text[..text.len() - rest.len()]).ok()?.parse().ok()?, rest))
}

fn hexadecimal(text: &[u8]) -> Option<(f64, &[u8])> {
    let [whole, fraction, rest] = split_mantissa(strip_ignoring_case(text, "0x")?, 16)?;
    let (exponent, rest) = split_exponent(rest, "p");
    let digits = whole.iter().chain(fraction).filter_map(|&digit| char::from(digit).to_digit(16));
    let mantissa = digits.fold(0.0, |value, digit| value * 16.0 + f64::from(digit));
    Some((mantissa * 2f64.powi(exponent - 4 * fraction.len() as i32), rest))
}

/// Reads seconds, or with a suffix minutes, hours or days. A century stands for anything longer.
pub fn parse_duration(text: &OsStr) -> Result<Duration> {
    const CENTURY: f64 = 100.0 * 365.0 * 86400.0;
    let seconds = parse_prefix(text.as_bytes()).and_then(|(count, unit)| match unit {
        b"" | b"s" => Some(count),
        b"m" => Some(count * 60.0),
        b"h" => Some(count * 3600.0),
        b"d" => Some(count * 86400.0),
        _ => None,
    });
    match seconds {
        // Rounding up keeps a tiny time from meaning "no limit".
        Some(seconds @ 0.0..) => Ok(Duration::from_nanos((seconds.min(CENTURY) * 1e9).ceil() as u64)),
        _ => Err(Error::usage(format!("invalid time interval {}", quote::text(text)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_number_is_read() {
        assert_eq!(parse_prefix(b" -1.5e2x"), Some((-150.0, &b"x"[..])));
        assert_eq!(parse_prefix(b"2e+"), Some((2.0, &b"e+"[..])));
        assert_eq!(parse_prefix(b"0x1.8p1"), Some((3.0, &b""[..])));
        assert_eq!(parse_prefix(b"0xg"), Some((0.0, &b"xg"[..])));
        assert_eq!(parse_prefix(b"."), None);
    }
}
