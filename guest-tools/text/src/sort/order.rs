//! The orders other than plain bytes: numbers, sizes, months and versions.

use std::cmp::Ordering;

use crate::shared::is_blank;

fn split_while(text: &[u8], take: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !take(byte)).unwrap_or(text.len()))
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_digit())
}

fn without_zeros(text: &[u8]) -> &[u8] {
    split_while(text, |byte| byte == b'0').1
}

/// A decimal number of any length at the start of a text. No digits mean zero.
pub struct Number<'a> {
    sign: i8,
    /// Without leading zeros.
    whole: &'a [u8],
    /// Without trailing zeros.
    fraction: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Number<'a> {
    pub fn parse(text: &'a [u8]) -> Self {
        let text = split_while(text, is_blank).1;
        let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |text| (-1, text));
        let (whole, rest) = split_digits(without_zeros(text));
        let (mut fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        while let [head @ .., b'0'] = fraction {
            fraction = head;
        }
        Self { sign: if whole.is_empty() && fraction.is_empty() { 0 } else { sign }, whole, fraction, rest }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let size = |number: &Self| (number.whole.len(), number.whole, number.fraction);
        let by_size = size(self).cmp(&size(other));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { by_size.reverse() } else { by_size })
    }

    /// A value that never orders two numbers wrongly, and whether it holds all of this one.
    pub fn rank(&self) -> (u64, bool) {
        const DIGITS: usize = 16;
        const LONGEST: usize = 255;
        let mut digits = self.whole.iter().chain(self.fraction).map(|digit| u64::from(digit - b'0'));
        let leading = (0..DIGITS).fold(0, |value, _| value * 10 + digits.next().unwrap_or(0));
        let exact = digits.next().is_none();
        // From the top: 8 bits for the length of the whole part, 54 for the digits, 1 for "there are more".
        let leading = if self.whole.len() < LONGEST { leading } else { 0 };
        let size = (self.whole.len().min(LONGEST) as u64) << 55 | leading << 1 | u64::from(!exact);
        (if self.sign < 0 { (1 << 63) - size } else { (1 << 63) + size }, exact)
    }

    /// The power of the unit that follows, with the number's sign.
    fn unit(&self) -> i8 {
        let letter = self.rest.first().map(|&letter| if letter == b'k' { b'K' } else { letter });
        b"KMGTPEZY".iter().position(|&unit| Some(unit) == letter).map_or(0, |index| index as i8 + 1)
            * self.sign
    }
}

/// Compares sizes such as `2K` and `1G`: by unit, then by number.
pub fn compare_human(left: &[u8], right: &[u8]) -> Ordering {
    let (left, right) = (Number::parse(left), Number::parse(right));
    left.unit().cmp(&right.unit()).then_with(|| left.compare(&right))
}

/// A value that never orders two sizes wrongly.
pub fn human_rank(text: &[u8]) -> u64 {
    let number = Number::parse(text);
    ((number.unit() + 8) as u64) << 59 | number.rank().0 >> 5
}

/// Ranks a floating-point number: after texts that are none, and after NaN.
pub fn general_rank(text: &[u8]) -> u64 {
    match gnu_options::float::parse_prefix(text) {
        None => 0,
        Some((value, _)) if value.is_nan() => 1,
        // Adding zero turns -0 into 0.
        Some((value, _)) if value >= 0.0 => (value + 0.0).to_bits() | 1 << 63,
        Some((value, _)) => !value.to_bits(),
    }
}

/// Whether a [`general_rank`] is that of zero or of an infinity.
pub fn is_extreme(rank: u64) -> bool {
    [1 << 63, f64::INFINITY.to_bits() | 1 << 63, !f64::NEG_INFINITY.to_bits()].contains(&rank)
}

/// What tells apart numbers that are too large or too small for [`general_rank`]: the logarithm of their size, signed
/// as they are. It is `None` for all others.
pub fn beyond_double(text: &[u8]) -> Option<f64> {
    let (value, rest) =
        gnu_options::float::parse_prefix(text).filter(|(value, _)| *value == 0.0 || value.is_infinite())?;
    let number = str::from_utf8(&text[..text.len() - rest.len()]).ok()?.trim_ascii_start();
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let size = mantissa.parse::<f64>().ok()?.abs().log10() + exponent.parse::<f64>().ok()?;
    // Sizes below a double's all rank as zero, which must stay between the two signs.
    let size = if value.is_finite() { -1.0 / size } else { size };
    Some(size * value.signum() + 0.0).filter(|size| !size.is_nan())
}

/// The month that a text starts with, from 1, or 0.
pub fn month(text: &[u8]) -> u64 {
    let name = split_while(text, is_blank).1.get(..3).unwrap_or_default();
    let mut months = b"JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC".chunks(3);
    months.position(|month| month.eq_ignore_ascii_case(name)).map_or(0, |index| index as u64 + 1)
}

/// Bytes that order names by their version numbers. Hidden names come first, and extensions only break ties.
pub fn version_key(name: &[u8]) -> Vec<u8> {
    let mut key = Vec::with_capacity(4 * name.len() + 8);
    key.push(match name {
        [] => 0,
        b"." => 1,
        b".." => 2,
        [b'.', ..] => 3,
        _ => 4,
    });
    push_runs(without_extensions(name), &mut key);
    push_runs(name, &mut key);
    key
}

/// Drops what matches `(\.[A-Za-z~][A-Za-z0-9~]*)*$`.
fn without_extensions(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.') {
        let extension = &name[dot + 1..];
        let starts_well = extension.first().is_some_and(|first| !first.is_ascii_digit());
        if !starts_well || !extension.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'~') {
            break;
        }
        name = &name[..dot];
    }
    name
}

/// Encodes alternating runs of non-digits and digits so that they compare as Debian's versions do.
fn push_runs(mut text: &[u8], key: &mut Vec<u8>) {
    // A tilde comes before the end of a run, then letters, then everything else.
    const TILDE: u8 = 1;
    const END: u8 = 2;
    loop {
        let (word, rest) = split_while(text, |byte| !byte.is_ascii_digit());
        for &byte in word {
            match byte {
                b'~' => key.push(TILDE),
                _ if byte.is_ascii_alphabetic() => key.push(byte),
                _ => key.extend([u8::MAX, byte]),
            }
        }
        key.push(END);
        let digits;
        (digits, text) = split_digits(without_zeros(rest));
        // The longer number is the greater.
        key.extend(std::iter::repeat_n(u8::MAX, digits.len() / 255));
        key.push((digits.len() % 255) as u8);
        command::append(key, digits);
        if text.is_empty() {
            return key.push(END);
        }
    }
}
