//! `seq -f`: text around one of printf's floating-point conversions.

use std::ffi::OsStr;

use command::{Error, OsStrExt, Result, quote};
use gnu_options::scan::{take_byte, take_while};

#[derive(Default)]
pub struct Format {
    before: Vec<u8>,
    after: Vec<u8>,
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

/// Takes the text up to the next conversion, with `%%` as `%`.
fn take_literal(rest: &mut &[u8]) -> Vec<u8> {
    let mut literal = Vec::new();
    loop {
        match *rest {
            [b'%', byte @ b'%', tail @ ..] | [byte @ (..=b'$' | b'&'..), tail @ ..] => {
                literal.push(*byte);
                *rest = tail;
            }
            _ => return literal,
        }
    }
}

fn take_number(rest: &mut &[u8]) -> usize {
    // The most that Rust's formatting takes, with room for the places that %g adds.
    const LARGEST: usize = 65_000;
    let digits = take_while(rest, u8::is_ascii_digit).iter();
    digits.fold(0, |number, digit| LARGEST.min(number * 10 + usize::from(digit - b'0')))
}

impl Format {
    /// `%g`.
    pub fn general() -> Self {
        Self { conversion: b'g', ..Self::default() }
    }

    pub fn parse(text: &OsStr) -> Result<Self> {
        let invalid = |why: &str| Error::new(format!("format {} {why}", quote::text(text)));
        let rest = &mut text.as_bytes();
        let before = take_literal(rest);
        rest.split_off_first().ok_or_else(|| invalid("has no % directive"))?;
        let flags = take_while(rest, |flag| b"-+#0 '".contains(flag)).to_vec();
        let width = take_number(rest);
        let precision = take_byte(rest, b'.').then(|| take_number(rest));
        take_byte(rest, b'L');
        let conversion = *rest.split_off_first().ok_or_else(|| invalid("ends in %"))?;
        if !b"efgEFG".contains(&conversion) {
            return Err(invalid(&format!("has unknown %{} directive", char::from(conversion))));
        }
        let after = take_literal(rest);
        if !rest.is_empty() {
            return Err(invalid("has too many % directives"));
        }
        Ok(Self { before, after, flags, width, precision, conversion })
    }

    pub fn write(&self, value: f64, text: &mut Vec<u8>) {
        let has = |flag| self.flags.contains(&flag);
        let mut digits = self.digits(value.abs());
        if self.conversion.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let sign = if value.is_sign_negative() {
            Some(b'-')
        } else {
            [b'+', b' '].into_iter().find(|&sign| has(sign))
        };
        let padding = self.width.saturating_sub(digits.len() + sign.iter().len());
        let (left, zeros) = match (has(b'-'), has(b'0') && value.is_finite()) {
            (true, _) => (0, 0),
            (false, true) => (0, padding),
            (false, false) => (padding, 0),
        };
        let repeat = std::iter::repeat_n;
        text.extend(&self.before);
        text.extend(repeat(b' ', left).chain(sign).chain(repeat(b'0', zeros)).chain(digits.bytes()));
        text.extend(repeat(b' ', padding - left - zeros));
        text.extend(&self.after);
    }

    fn digits(&self, size: f64) -> String {
        if size.is_infinite() {
            return "inf".into();
        }
        let scientific = |places: usize| {
            let text = format!("{size:.places$e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (mantissa.to_owned(), exponent.parse::<isize>().ok())
        };
        let fixed = |places: usize| (format!("{size:.places$}"), None);
        let (precision, conversion) = (self.precision.unwrap_or(6), self.conversion.to_ascii_lowercase());
        let (mut mantissa, exponent) = match conversion {
            b'f' => fixed(precision),
            b'e' => scientific(precision),
            _ => match scientific(precision.max(1) - 1) {
                (_, Some(exponent)) if (-4..precision.max(1) as isize).contains(&exponent) => {
                    fixed((precision.max(1) as isize - 1 - exponent) as usize)
                }
                scientific => scientific,
            },
        };
        match (self.flags.contains(&b'#'), mantissa.contains('.')) {
            (true, false) => mantissa.push('.'),
            (false, true) if conversion == b'g' => {
                mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
            }
            _ => {}
        }
        exponent.map_or_else(|| mantissa.clone(), |exponent| format!("{mantissa}e{exponent:+03}"))
    }
}
