//! Just enough arithmetic on large natural numbers to convert floats exactly.

/// A natural number in base 2^32, least significant limb first, without leading zeros.
#[derive(Default)]
pub struct Big(Vec<u32>);

impl From<u64> for Big {
    fn from(number: u64) -> Self {
        let mut big = Self(vec![number as u32, (number >> 32) as u32]);
        big.trim();
        big
    }
}

impl Big {
    fn trim(&mut self) {
        while self.0.pop_if(|limb| *limb == 0).is_some() {}
    }

    pub fn bits(&self) -> u32 {
        self.0.last().map_or(0, |top| 32 * self.0.len() as u32 - top.leading_zeros())
    }

    pub fn low_bits(&self) -> u128 {
        self.0.iter().take(4).rfold(0, |bits, &limb| bits << 32 | u128::from(limb))
    }

    pub fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        self.0.extend((carry > 0).then_some(carry as u32));
    }

    /// Divides, and returns the remainder.
    fn divide(&mut self, divisor: u32) -> u32 {
        let mut remainder = 0;
        for limb in self.0.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*limb);
            *limb = (dividend / u64::from(divisor)) as u32;
            remainder = dividend % u64::from(divisor);
        }
        self.trim();
        remainder as u32
    }

    /// Multiplies by `base`, at most 10, to the `power`. Says whether a negative power left a remainder.
    pub fn scale(&mut self, base: u32, power: i32) -> bool {
        let (mut left, mut inexact) = (power.unsigned_abs(), false);
        while left > 0 {
            let step = left.min(u32::MAX.ilog(base));
            if power > 0 {
                self.multiply_add(base.pow(step), 0);
            } else {
                inexact |= self.divide(base.pow(step)) != 0;
            }
            left -= step;
        }
        inexact
    }

    /// The decimal digits, in ASCII; none for zero.
    pub fn into_digits(mut self) -> Vec<u8> {
        let mut digits = Vec::new();
        while !self.0.is_empty() {
            let mut group = self.divide(1_000_000_000);
            for _ in 0..9 {
                digits.push(b'0' + (group % 10) as u8);
                group /= 10;
            }
        }
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        digits.reverse();
        digits
    }
}
