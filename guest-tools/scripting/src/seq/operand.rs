//! `seq`'s operands, which say by how they are written how the numbers are to be printed.

use std::ffi::OsStr;

use command::{Error, OsStrExt, Result, quote};

/// More places than a double can tell apart.
const MOST_PLACES: i32 = 1100;

pub struct Operand {
    pub value: f64,
    /// How many decimal places it was written with.
    pub places: usize,
    /// False for infinity and for hexadecimal fractions, whose places say nothing.
    pub is_decimal: bool,
    /// How wide its sign and whole part are.
    whole_width: usize,
    /// Its digits, and the power of ten that they are to be multiplied by.
    exact: Option<(i128, i32)>,
}

impl Operand {
    pub fn parse(text: &OsStr) -> Result<Self> {
        let invalid = |what: &str| Error::usage(format!("invalid {what} argument: {}", quote::text(text)));
        let Some((value, [])) = gnu_options::float::parse_prefix(text.as_bytes()) else {
            return Err(invalid("floating point"));
        };
        if value.is_nan() {
            return Err(invalid(&quote::text("not-a-number")));
        }
        let text = text.to_string_lossy().trim_ascii_start().trim_start_matches('+').to_ascii_lowercase();
        if text.contains(['x', 'n']) {
            let is_decimal = value.fract() == 0.0;
            let exact = (is_decimal && value.abs() < 1e38).then_some((value as i128, 0));
            return Ok(Self { value, places: 0, is_decimal, whole_width: 0, exact });
        }
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let exponent = exponent.parse::<f64>().map_err(|_| invalid("floating point"))? as i32;
        let exponent = exponent.clamp(-MOST_PLACES, MOST_PLACES);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = exponent - fraction.len() as i32;
        let sign = usize::from(whole.starts_with('-'));
        Ok(Self {
            value,
            places: (-power).clamp(0, MOST_PLACES) as usize,
            is_decimal: true,
            whole_width: sign + (whole.len() - sign).saturating_add_signed(exponent as isize).max(1),
            exact: format!("{whole}{fraction}").parse().ok().map(|digits| (digits, power)),
        })
    }

    /// Its width when printed with `places`.
    pub fn width_at(&self, places: usize) -> usize {
        self.whole_width + if places > 0 { places + 1 } else { 0 }
    }

    /// Its value in units of the last of `places`, rounded `up` or down, if that fits.
    pub fn scaled(&self, places: usize, up: bool) -> Option<i128> {
        if self.value.is_infinite() && (self.value < 0.0) == up {
            return Some(if up { i128::MIN } else { i128::MAX });
        }
        let (digits, power) = self.exact?;
        let shift = power + places as i32;
        let factor = 10i128.checked_pow(shift.unsigned_abs())?;
        match (shift, up) {
            (0.., _) => digits.checked_mul(factor),
            (_, false) => Some(digits.div_euclid(factor)),
            (_, true) => Some(-digits.checked_neg()?.div_euclid(factor)),
        }
    }
}
