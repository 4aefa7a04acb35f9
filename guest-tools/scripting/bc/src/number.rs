//! Decimal numbers of any precision. Every operation truncates.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};

/// `units / 10^scale`.
#[derive(Clone, Default)]
pub struct Number {
    pub units: BigInt,
    pub scale: u32,
}

pub fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

impl Number {
    pub fn whole(units: impl Into<BigInt>) -> Self {
        Self { units: units.into(), scale: 0 }
    }

    /// A digit too large for `base` counts as its largest, unless it is the only one that is not a leading zero.
    pub fn parse(text: &str, base: u32) -> Self {
        let largest =
            if text.trim_start_matches('0').trim_end_matches('.').len() == 1 { u32::MAX } else { base - 1 };
        let digits = text.chars().filter_map(|digit| digit.to_digit(36));
        let units = digits.fold(BigInt::ZERO, |sum, digit| sum * base + digit.min(largest));
        match text.split_once('.').map(|(_, fraction)| fraction.len() as u32) {
            Some(scale) => Self { units: units * power_of_ten(scale) / BigInt::from(base).pow(scale), scale },
            None => Self::whole(units),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.units.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.units.sign() == Sign::Minus
    }

    pub fn units_at(&self, scale: u32) -> BigInt {
        match scale.cmp(&self.scale) {
            Ordering::Equal => self.units.clone(),
            Ordering::Greater => &self.units * power_of_ten(scale - self.scale),
            Ordering::Less => &self.units / power_of_ten(self.scale - scale),
        }
    }

    pub fn at(&self, scale: u32) -> Self {
        Self { units: self.units_at(scale), scale }
    }

    /// The whole part, if it is small.
    pub fn to_i32(&self) -> Option<i32> {
        self.units_at(0).try_into().ok()
    }

    pub fn length(&self) -> usize {
        self.units.magnitude().to_string().len().max(self.scale as usize)
    }

    pub fn negated(self) -> Self {
        Self { units: -self.units, ..self }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        self.units_at(scale).cmp(&other.units_at(scale))
    }

    pub fn plus(&self, other: &Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self { units: self.units_at(scale) + other.units_at(scale), scale }
    }

    pub fn times(&self, other: &Self, scale: u32) -> Self {
        let exact = Self { units: &self.units * &other.units, scale: self.scale + other.scale };
        exact.at(exact.scale.min(scale.max(self.scale).max(other.scale)))
    }

    /// Gives nothing if `other` is zero.
    pub fn divided(&self, other: &Self, scale: u32) -> Option<Self> {
        (!other.is_zero()).then(|| Self { units: self.units_at(scale + other.scale) / &other.units, scale })
    }

    pub fn remainder(&self, other: &Self, scale: u32) -> Option<Self> {
        Some(self.plus(&self.divided(other, scale)?.times(other, u32::MAX).negated()))
    }

    /// The caller makes sure that the exact power is of a sane size.
    pub fn power(&self, exponent: i32, scale: u32) -> Option<Self> {
        let count = exponent.unsigned_abs();
        let exact = Self { units: self.units.pow(count), scale: self.scale * count };
        if exponent < 0 {
            return Self::whole(1).divided(&exact, scale);
        }
        Some(exact.at(exact.scale.min(scale.max(self.scale))))
    }

    pub fn square_root(&self, scale: u32) -> Option<Self> {
        if self.is_zero() || self.compare(&Self::whole(1)).is_eq() {
            return Some(self.at(0));
        }
        let scale = scale.max(self.scale);
        (!self.is_negative()).then(|| Self { units: self.units_at(2 * scale).sqrt(), scale })
    }

    /// Past base 16, each digit is a decimal number with a space before it.
    pub fn to_text(&self, base: u32) -> String {
        if self.is_zero() {
            return "0".into();
        }
        let one = power_of_ten(self.scale).into_parts().1;
        let (whole, fraction) = (self.units.magnitude() / &one, self.units.magnitude() % &one);
        let mut text = if self.is_negative() { "-" } else { "" }.to_owned() + &digits(whole, base, 0);
        if self.scale > 0 {
            let (mut places, mut unit) = (0, BigUint::from(1_u8));
            while unit < one {
                (places, unit) = (places + 1, unit * base);
            }
            text = text + "." + digits(fraction * unit / one, base, places).trim_start();
        }
        text
    }
}

/// At least `least` digits, and none for zero unless that asks for them.
fn digits(mut number: BigUint, base: u32, least: usize) -> String {
    if base <= 16 {
        let text = number.to_str_radix(base).to_ascii_uppercase();
        let text = text.trim_start_matches('0');
        return "0".repeat(least.saturating_sub(text.len())) + text;
    }
    let (width, mut digits) = ((base - 1).to_string().len(), Vec::new());
    while number != BigUint::ZERO || digits.len() < least {
        digits.push(format!(" {:0width$}", &number % base));
        number /= base;
    }
    digits.into_iter().rev().collect()
}
