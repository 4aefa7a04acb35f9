//! Numbers from text and to text.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Value;

/// A decimal number exactly as precise as it was written, so that large ids pass through unharmed.
#[derive(Clone)]
pub struct Literal {
    /// The nearest double, whose sign is the literal's.
    pub value: f64,
    /// Without leading zeros, unless it is just one.
    digits: Box<str>,
    /// The power of ten of the first digit.
    exponent: i64,
}

/// Reads a number as leniently as jq does: `+1`, `.5`, `01` and `nan` all count.
pub fn parse(text: &[u8]) -> Option<Value> {
    if (1..=15).contains(&text.len()) && text.iter().all(u8::is_ascii_digit) {
        return Some(Value::Number(
            text.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')) as f64
        ));
    }
    let text = str::from_utf8(text).ok()?;
    let value: f64 = text.parse().ok()?;
    let unsigned = text.trim_start_matches(['+', '-']);
    let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let Some(power) = power.parse::<i32>().ok().filter(|_| !unsigned.starts_with(char::is_alphabetic)) else {
        return Some(Value::Number(value));
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let digits = &all[all.find(|digit| digit != '0').unwrap_or(all.len() - 1)..];
    let exponent = i64::from(power) - fraction.len() as i64 + digits.len() as i64 - 1;
    Some(Value::Literal(Rc::new(Literal { value, digits: digits.into(), exponent })))
}

impl Literal {
    pub fn with_value(&self, value: f64) -> Value {
        Value::Literal(Rc::new(Self { value, ..self.clone() }))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if self.value != other.value || self.value == 0.0 {
            return self.value.partial_cmp(&other.value).unwrap_or(Ordering::Equal);
        }
        let [left, right] =
            [self, other].map(|literal| (literal.exponent, literal.digits.trim_end_matches('0')));
        if self.value < 0.0 { right.cmp(&left) } else { left.cmp(&right) }
    }

    /// Writes the canonical form of the General Decimal Arithmetic specification.
    pub fn write(&self, out: &mut Vec<u8>) {
        if self.value.is_sign_negative() {
            out.push(b'-');
        }
        if (-6..self.digits.len() as i64).contains(&self.exponent) {
            write_plain(out, &self.digits, self.exponent);
        } else {
            write_plain(out, &self.digits, 0);
            out.extend(format!("E{:+}", self.exponent).bytes());
        }
    }
}

/// Writes `digits`, of which the first stands for ten to the power `exponent`.
fn write_plain(out: &mut Vec<u8>, digits: &str, exponent: i64) {
    let zeros = |count| std::iter::repeat_n(b'0', count);
    match usize::try_from(exponent + 1) {
        Ok(whole) if whole >= digits.len() => out.extend(digits.bytes().chain(zeros(whole - digits.len()))),
        Ok(whole @ 1..) => out.extend(digits[..whole].bytes().chain(*b".").chain(digits[whole..].bytes())),
        _ => out.extend("0.".bytes().chain(zeros((-exponent - 1) as usize)).chain(digits.bytes())),
    }
}

/// Writes the shortest text that reads back as `number`. JSON has neither NaN nor infinity.
pub fn write(out: &mut Vec<u8>, number: f64) {
    if number.is_nan() {
        return out.extend(b"null");
    }
    if number.is_sign_negative() {
        out.push(b'-');
    }
    let number = number.abs().min(f64::MAX);
    if number < 1e15 && number.fract() == 0.0 {
        let (start, mut rest) = (out.len(), number as u64);
        while rest > 0 || out.len() == start {
            out.push(b'0' + (rest % 10) as u8);
            rest /= 10;
        }
        return out[start..].reverse();
    }
    let text = format!("{number:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse().unwrap_or(0));
    if (-4..digits.len() as i64 + 15).contains(&exponent) {
        write_plain(out, &digits, exponent);
    } else {
        out.extend(format!("{mantissa}e{exponent:+03}").bytes());
    }
}
