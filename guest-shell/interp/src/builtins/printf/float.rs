//! Floating-point conversions. Bash on x86-64 uses `long double`, whose 64-bit significand shows in ordinary
//! output (`%.2f` of 1.115, `%.0f` of a large integer), so this works at the same precision.

use super::big::Big;
use super::field::{Field, repeat};
use super::split_sign;
use crate::Text;

/// The exponents of the smallest and the largest unit in the last place.
const MIN_EXPONENT: i32 = -16445;
const MAX_EXPONENT: i32 = 16320;

pub struct Float {
    negative: bool,
    magnitude: Magnitude,
}

#[derive(Clone, Copy)]
enum Magnitude {
    /// `significand * 2^exponent`.
    Finite { significand: u64, exponent: i32 },
    /// `inf` or `nan`.
    Named(&'static str),
}

const ZERO: Magnitude = Magnitude::Finite { significand: 0, exponent: 0 };
const INFINITY: Magnitude = Magnitude::Named("inf");

impl Float {
    /// The number that `text` starts with, as `strtold` reads it, and whether that is all of `text`.
    pub fn parse(text: &[u8]) -> (Self, bool) {
        let (negative, text) = split_sign(text);
        let named = ["infinity", "inf", "nan"].into_iter().find(|name| {
            text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        });
        let parsed = match (named, text) {
            (Some(name), _) => Some((Magnitude::Named(&name[..3]), &text[name.len()..])),
            (None, [b'0', b'x' | b'X', digits @ ..]) => parse_digits(digits, 16).or(Some((ZERO, &text[1..]))),
            (None, _) => parse_digits(text, 10),
        };
        match parsed {
            Some((magnitude, rest)) => (Self { negative, magnitude }, rest.is_empty()),
            None => (Self { negative: false, magnitude: ZERO }, false),
        }
    }

    /// Appends the number for the conversion `letter`, one of `aefg` in either case.
    pub fn format(&self, out: &mut Vec<u8>, mut field: Field, letter: u8) {
        let mut prefix = field.sign(self.negative).to_vec();
        let mut text = Vec::new();
        match (self.magnitude, letter.to_ascii_lowercase()) {
            (Magnitude::Named(name), _) => {
                field.zeros = false;
                text.extend_from_slice(name.as_bytes());
            }
            (Magnitude::Finite { significand, exponent }, b'a') => {
                prefix.extend_from_slice(b"0x");
                hexadecimal(&mut text, significand, exponent, field);
            }
            (Magnitude::Finite { significand, exponent }, style) => {
                Decimal::new(significand, exponent).format(&mut text, field, style);
            }
        }
        if letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            text.make_ascii_uppercase();
        }
        field.number(out, &prefix, 0, &text);
    }
}

/// Digits with an optional point and exponent, and what follows; `None` if there is no digit.
fn parse_digits(mut text: &[u8], radix: u32) -> Option<(Magnitude, &[u8])> {
    /// No digit beyond these can decide a rounding, except by not being zero.
    const MAX_BITS: u32 = 40_000;
    let (mut digits, mut any, mut inexact) = (Big::default(), false, false);
    let (mut power, mut in_fraction) = (0_i32, false);
    while let Some(&byte) = text.first() {
        match char::from(byte).to_digit(radix) {
            Some(digit) if digits.bits() > MAX_BITS => {
                inexact |= digit != 0;
                power += i32::from(!in_fraction);
            }
            Some(digit) => {
                digits.multiply_add(radix, digit);
                power -= i32::from(in_fraction);
                any = true;
            }
            None if byte == b'.' && !in_fraction => in_fraction = true,
            None => break,
        }
        text = &text[1..];
    }
    let (exponent, rest) = parse_exponent(text, if radix == 16 { b'p' } else { b'e' }).unwrap_or((0, text));
    let (tens, twos) = if radix == 16 {
        (0, power.saturating_mul(4).saturating_add(exponent))
    } else {
        (power.saturating_add(exponent), 0)
    };
    // Beyond these bounds the result is zero or infinite whatever the digits are.
    any.then(|| (nearest(digits, inexact, tens.clamp(-18_000, 5_000), twos.clamp(-60_000, 20_000)), rest))
}

fn parse_exponent(text: &[u8], mark: u8) -> Option<(i32, &[u8])> {
    let (sign, digits) = match text.split_first().filter(|(first, _)| first.to_ascii_lowercase() == mark)?.1 {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let (digits, rest) = digits.split_at(digits.iter().take_while(|digit| digit.is_ascii_digit()).count());
    let value = digits
        .iter()
        .fold(0_i32, |value, digit| value.saturating_mul(10).saturating_add(i32::from(digit - b'0')));
    (!digits.is_empty()).then_some((sign * value, rest))
}

/// The float nearest to `digits * 10^tens * 2^twos`, or to a hair more if `inexact`.
fn nearest(mut digits: Big, mut inexact: bool, tens: i32, twos: i32) -> Magnitude {
    if digits.bits() == 0 {
        return ZERO;
    }
    // Enough extra bits that more than 64 are left after dividing by a power of ten.
    let extra = 66 + 4 * (-tens).max(0);
    digits.scale(2, extra);
    inexact |= digits.scale(10, tens);
    let mut exponent = (digits.bits() as i32 - 64 - extra + twos).max(MIN_EXPONENT);
    // Keep one bit below the significand.
    inexact |= digits.scale(2, twos - extra - exponent + 1);
    let (mut significand, half) = (digits.low_bits() >> 1, digits.low_bits() & 1 == 1);
    significand += u128::from(half && (inexact || significand & 1 == 1));
    if significand >> 64 > 0 {
        (significand, exponent) = (significand >> 1, exponent + 1);
    }
    if exponent > MAX_EXPONENT {
        INFINITY
    } else {
        Magnitude::Finite { significand: significand as u64, exponent }
    }
}

/// As glibc shows a `long double`: the top four bits are the digit before the point.
fn hexadecimal(out: &mut Vec<u8>, significand: u64, exponent: i32, field: Field) {
    const PLACES: usize = 15;
    let needed = PLACES.saturating_sub(significand.trailing_zeros() as usize / 4);
    let places = field.precision.unwrap_or(needed);
    let kept = places.min(PLACES);
    let unit = 1_u128 << (4 * (PLACES - kept));
    let (mut value, dropped) = (u128::from(significand) / unit, u128::from(significand) % unit);
    value += u128::from(2 * dropped > unit || 2 * dropped == unit && value & 1 == 1);
    let mut exponent = if significand == 0 { 0 } else { exponent + 60 };
    if value >> (4 * kept) > 0xf {
        (value, exponent) = (value >> 4, exponent + 4);
    }
    let digit = |place: usize| b"0123456789abcdef"[(value >> (4 * place)) as usize & 0xf];
    out.push(digit(kept));
    out.extend((places > 0 || field.alternate).then_some(b'.'));
    out.extend((0..kept).rev().map(digit));
    repeat(out, b'0', places - kept);
    push_exponent(out, b'p', exponent.into(), 1);
}

fn push_exponent(out: &mut Vec<u8>, mark: u8, exponent: i64, least_digits: usize) {
    let digits = Text::from(exponent.abs());
    out.extend([mark, if exponent < 0 { b'-' } else { b'+' }]);
    repeat(out, b'0', least_digits.saturating_sub(digits.len()));
    out.extend_from_slice(&digits);
}

/// `0.DIGITS * 10^point`, exactly. The digits are ASCII, and neither start nor end with a zero.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    fn new(significand: u64, exponent: i32) -> Self {
        let mut number = Big::from(significand);
        // Halving is multiplying by five and moving the point.
        number.scale(if exponent < 0 { 5 } else { 2 }, exponent.abs());
        let mut digits = number.into_digits();
        let point = if significand == 0 { 1 } else { digits.len() as i64 + i64::from(exponent.min(0)) };
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        Self { digits, point }
    }

    /// Rounds to `count` digits, a tie going to the even one.
    fn round(&mut self, count: i64) {
        let Ok(count) = usize::try_from(count) else { return self.digits.clear() };
        let Some(&first_dropped) = self.digits.get(count) else { return };
        let is_tie = first_dropped == b'5' && self.digits.len() == count + 1;
        self.digits.truncate(count);
        let is_odd = self.digits.last().is_some_and(|digit| digit & 1 == 1);
        if first_dropped < b'5' || is_tie && !is_odd {
            while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
            return;
        }
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(digit) => *digit += 1,
            None => (self.digits, self.point) = (vec![b'1'], self.point + 1),
        }
    }

    fn format(mut self, out: &mut Vec<u8>, field: Field, style: u8) {
        let precision = field.precision.unwrap_or(6) as i64;
        let significant = match style {
            b'f' => self.point + precision,
            b'e' => precision + 1,
            _ => precision.max(1),
        };
        self.round(significant);
        let scientific = style == b'e' || style == b'g' && !(-3..=significant).contains(&self.point);
        let whole = if scientific { 1 } else { self.point };
        let places = match style {
            b'g' if field.alternate => significant - whole,
            b'g' => (self.digits.len() as i64 - whole).max(0),
            _ => precision,
        };
        let digit = |index: i64| {
            *usize::try_from(index).ok().and_then(|index| self.digits.get(index)).unwrap_or(&b'0')
        };
        out.extend(((whole - 1).min(0)..whole).map(digit));
        out.extend((places > 0 || field.alternate).then_some(b'.'));
        out.extend((whole..whole + places).map(digit));
        if scientific {
            push_exponent(out, b'e', self.point - 1, 2);
        }
    }
}
