//! `printf` formats.

use std::iter::repeat_n;

use command::append;

use crate::number;
use crate::text::Encoding;
use crate::value::Value;

pub const DEFAULT_NUMBER_FORMAT: &str = "%.6g";

/// A double has no nonzero decimal digit beyond this place.
const EXACT_PLACES: usize = 1100;

/// One conversion, without its letter.
#[derive(Default)]
struct Spec {
    left: bool,
    zero: bool,
    alternate: bool,
    /// What goes before a number that is not negative.
    positive: &'static str,
    width: usize,
    precision: Option<usize>,
}

/// The arguments of a format, and how they convert.
pub struct Arguments<'a> {
    pub values: &'a [Value],
    pub number_format: &'a [u8],
    pub encoding: Encoding,
}

pub enum Fault {
    /// The format asks for more arguments than there are, when this many of its bytes are unread.
    TooFewArguments(usize),
    /// It names some arguments by their positions, and takes others in turn.
    MixedPositions,
}

/// The unread part of a format.
struct Cursor<'a> {
    rest: &'a [u8],
    values: &'a [Value],
    next: usize,
    has_positions: bool,
}

impl<'a> Cursor<'a> {
    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let (&byte, rest) = self.rest.split_first().filter(|(byte, _)| wanted(**byte))?;
        self.rest = rest;
        Some(byte)
    }

    fn digits(&mut self) -> usize {
        let mut count = 0_usize;
        while let Some(digit) = self.eat(|byte| byte.is_ascii_digit()) {
            count = count.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        }
        count
    }

    /// Reads the `2$` that names an argument.
    fn position(&mut self) -> Option<usize> {
        let start = self.rest;
        let position = self.digits().checked_sub(1).filter(|_| self.eat(|byte| byte == b'$').is_some());
        if position.is_none() {
            self.rest = start;
        }
        position
    }

    fn argument(&mut self, position: Option<usize>) -> Result<&'a Value, Fault> {
        let index = position.unwrap_or(self.next);
        self.next += usize::from(position.is_none());
        self.has_positions |= position.is_some();
        if self.has_positions && self.next > 0 {
            return Err(Fault::MixedPositions);
        }
        self.values.get(index).ok_or(Fault::TooFewArguments(self.rest.len()))
    }

    /// Reads a width or a precision.
    fn size(&mut self) -> Result<f64, Fault> {
        if self.eat(|byte| byte == b'*').is_none() {
            return Ok(self.digits() as f64);
        }
        let position = self.position();
        Ok(self.argument(position)?.number())
    }

    fn spec(&mut self) -> Result<Spec, Fault> {
        let mut spec = Spec::default();
        while let Some(flag) = self.eat(|byte| b"-+ #0'".contains(&byte)) {
            match flag {
                b'-' => spec.left = true,
                b'0' => spec.zero = true,
                b'#' => spec.alternate = true,
                b'+' => spec.positive = "+",
                b' ' if spec.positive.is_empty() => spec.positive = " ",
                _ => {}
            }
        }
        let width = self.size()?;
        spec.left |= width < 0.0;
        spec.width = width.abs() as usize;
        if self.eat(|byte| byte == b'.').is_some() {
            spec.precision = Some(self.size()?).filter(|size| *size >= 0.0).map(|size| size as usize);
        }
        while self.eat(|byte| b"hjlLtz".contains(&byte)).is_some() {}
        Ok(spec)
    }
}

/// Appends `format`, with its conversions filled in.
pub fn write(out: &mut Vec<u8>, format: &[u8], arguments: &Arguments) -> Result<(), Fault> {
    let mut cursor = Cursor { rest: format, values: arguments.values, next: 0, has_positions: false };
    while let Some(percent) = cursor.rest.iter().position(|&byte| byte == b'%') {
        let (literal, conversion) = cursor.rest.split_at(percent);
        append(out, literal);
        cursor.rest = &conversion[1..];
        let position = cursor.position();
        let spec = cursor.spec()?;
        match cursor.eat(|_| true) {
            Some(b'%') => out.push(b'%'),
            Some(b's') => {
                let text = cursor.argument(position)?.text(arguments.number_format);
                let encoding = arguments.encoding.of(&text);
                let text =
                    &text[..spec.precision.map_or(text.len(), |most| encoding.prefix_size(&text, most))];
                spec.pad(out, text, encoding.count(text));
            }
            Some(b'c') => spec.character(out, cursor.argument(position)?, arguments.encoding),
            Some(letter) if b"diouxXeEfFgGaA".contains(&letter) => {
                spec.number(out, cursor.argument(position)?.number(), letter);
            }
            _ => append(out, &conversion[..conversion.len() - cursor.rest.len()]),
        }
    }
    append(out, cursor.rest);
    Ok(())
}

/// Appends `number` as `CONVFMT` or `OFMT` says.
pub fn write_number(out: &mut Vec<u8>, number: f64, format: &[u8]) {
    let (start, number_format) = (out.len(), DEFAULT_NUMBER_FORMAT.as_bytes());
    let arguments = Arguments { values: &[Value::Number(number)], number_format, encoding: Encoding::Bytes };
    if write(out, format, &arguments).is_err() {
        out.truncate(start);
        Spec::default().number(out, number, b'g');
    }
}

impl Spec {
    fn pad(&self, out: &mut Vec<u8>, text: &[u8], length: usize) {
        let padding = self.width.saturating_sub(length);
        if padding > 0 && !self.left {
            out.extend(repeat_n(b' ', padding));
        }
        append(out, text);
        if padding > 0 && self.left {
            out.extend(repeat_n(b' ', padding));
        }
    }

    /// Writes a sign or a base, then `digits`, with zeros between them to make at least `least` digits.
    fn pad_number(&self, out: &mut Vec<u8>, prefix: &str, digits: &[u8], least: Option<usize>) {
        let fill = if self.zero && !self.left { self.width.saturating_sub(prefix.len()) } else { 0 };
        let zeros = least.unwrap_or(fill).saturating_sub(digits.len());
        if prefix.is_empty() && zeros == 0 {
            return self.pad(out, digits, digits.len());
        }
        let text: Vec<u8> =
            prefix.bytes().chain(repeat_n(b'0', zeros)).chain(digits.iter().copied()).collect();
        self.pad(out, &text, text.len());
    }

    fn character(&self, out: &mut Vec<u8>, value: &Value, encoding: Encoding) {
        let Some(code) = value.numeric() else {
            let text = value.as_text().filter(|text| !text.is_empty()).map_or(&b"\0"[..], |text| text);
            return self.pad(out, &text[..encoding.first_size(text)], 1);
        };
        match char::from_u32(code as i64 as u32).filter(|_| encoding == Encoding::Utf8) {
            Some(c) => self.pad(out, c.encode_utf8(&mut [0; 4]).as_bytes(), 1),
            None => self.pad(out, &[code as i64 as u8], 1),
        }
    }

    fn number(&self, out: &mut Vec<u8>, number: f64, letter: u8) {
        let cased = |text: String| if letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text };
        if !number.is_finite() {
            let sign = if number.is_sign_negative() { '-' } else { '+' };
            let text = cased(format!("{sign}{}", if number.is_nan() { "nan" } else { "inf" }));
            return self.pad(out, text.as_bytes(), text.len());
        }
        let precision = self.precision.unwrap_or(6);
        let mut sign = if number.is_sign_negative() { "-" } else { self.positive }.to_owned();
        let mut digits = match letter.to_ascii_lowercase() {
            b'd' | b'i' => return self.signed(out, number.trunc()),
            b'o' | b'u' | b'x' if (i64::MIN as f64..u64::MAX as f64).contains(&number) => {
                return self.unsigned(
                    out,
                    if number < 0.0 { number as i64 as u64 } else { number as u64 },
                    letter,
                );
            }
            b'e' => scientific(number.abs(), precision),
            b'f' => fixed(number.abs(), precision),
            b'a' => {
                sign += "0x";
                hexadecimal(number.abs(), self.precision)
            }
            _ => general(number.abs(), precision.max(1), self.alternate),
        };
        if self.alternate && !digits.contains('.') {
            digits.insert(digits.find(['e', 'p']).unwrap_or(digits.len()), '.');
        }
        self.pad_number(out, &cased(sign), cased(digits).as_bytes(), None);
    }

    fn signed(&self, out: &mut Vec<u8>, whole: f64) {
        let sign = if whole < 0.0 { "-" } else { self.positive };
        let mut write = |digits: &[u8]| self.pad_number(out, sign, digits, self.precision);
        match number::as_integer(whole.abs()) {
            Some(0) if self.precision == Some(0) => write(b""),
            Some(integer) => write(number::integer_digits(integer, &mut [0; 20])),
            None => write(fixed(whole.abs(), 0).as_bytes()),
        }
    }

    fn unsigned(&self, out: &mut Vec<u8>, integer: u64, letter: u8) {
        let (prefix, digits) = match letter {
            b'o' if integer == 0 && self.alternate => ("", "0".into()),
            _ if integer == 0 && self.precision == Some(0) => ("", String::new()),
            b'o' => ("0", format!("{integer:o}")),
            b'x' => ("0x", format!("{integer:x}")),
            b'X' => ("0X", format!("{integer:X}")),
            _ => ("", integer.to_string()),
        };
        let prefix = if self.alternate && integer != 0 { prefix } else { "" };
        self.pad_number(out, prefix, digits.as_bytes(), self.precision);
    }
}

fn fixed(number: f64, places: usize) -> String {
    format!("{number:.0$}", places.min(EXACT_PLACES)) + &"0".repeat(places.saturating_sub(EXACT_PLACES))
}

/// The rounded digits, as `d.ddd`, and the power of ten.
fn decompose(number: f64, places: usize) -> (String, i32) {
    let text = format!("{number:.0$e}", places.min(EXACT_PLACES));
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned() + &"0".repeat(places.saturating_sub(EXACT_PLACES)), exponent.parse().unwrap_or(0))
}

fn scientific(number: f64, places: usize) -> String {
    let (digits, exponent) = decompose(number, places);
    format!("{digits}e{exponent:+03}")
}

fn general(number: f64, significant: usize, keep_zeros: bool) -> String {
    let (digits, exponent) = decompose(number, significant - 1);
    let (mut digits, suffix) = match usize::try_from(exponent) {
        Ok(whole) if whole < significant => {
            let mut digits = digits.replace('.', "");
            digits.insert(whole + 1, '.');
            (digits, String::new())
        }
        Err(_) if exponent >= -4 => {
            (format!("0.{}{}", "0".repeat((-exponent - 1) as usize), digits.replace('.', "")), String::new())
        }
        _ => (digits, format!("e{exponent:+03}")),
    };
    if !keep_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    digits + &suffix
}

fn hexadecimal(number: f64, places: Option<usize>) -> String {
    const PLACES: usize = 13;
    let (biased, fraction) = ((number.to_bits() >> 52) as i32, number.to_bits() & ((1 << 52) - 1));
    let exponent = if number == 0.0 { 0 } else { biased.max(1) - 1023 };
    let kept = places.unwrap_or(PLACES - (fraction.trailing_zeros() as usize / 4).min(PLACES));
    let dropped = 16_f64.powi(PLACES.saturating_sub(kept) as i32);
    let mantissa = ((fraction | u64::from(biased != 0) << 52) as f64 / dropped).round_ties_even() as u64;
    let mut digits =
        format!("{mantissa:00$x}", kept.min(PLACES) + 1) + &"0".repeat(kept.saturating_sub(PLACES));
    if kept > 0 {
        digits.insert(1, '.');
    }
    format!("{digits}p{exponent:+}")
}
