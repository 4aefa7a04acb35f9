//! The library of `-l`. Series are summed in fixed point with spare digits, and the sum is truncated.

use num_bigint::{BigInt, Sign};

use crate::number::{Number, power_of_ten};

const SPARE_DIGITS: u32 = 30;
/// How many of those a sine or a cosine is rounded up to first.
const WAVE_DIGITS: u32 = 10;

/// Gives nothing if there is no such function, or an argument is absurdly large.
pub fn call(name: &str, arguments: &[Number], scale: u32) -> Option<Number> {
    let x = arguments.last()?;
    // Large arguments lose digits: to the size of the result, or to terms that cancel.
    let lost = if matches!(name, "e" | "j") { x.to_i32()?.unsigned_abs() / 2 } else { x.length() as u32 };
    let precision = scale + SPARE_DIGITS + lost;
    let (fixed, x) = (Fixed { one: power_of_ten(precision) }, x.units_at(precision));
    // An angle such as `4*a(1)` is itself truncated, and its cosine must not come out as -.999... for that.
    let rounded = |units: BigInt| {
        &units
            + BigInt::from_biguint(units.sign(), power_of_ten(precision - scale - WAVE_DIGITS).into_parts().1)
    };
    let units = match (name, arguments) {
        ("s", [_]) => rounded(fixed.wave(x, 1)),
        ("c", [_]) => rounded(fixed.wave(x, 0)),
        ("a", [_]) => fixed.arctangent(x),
        ("e", [_]) => fixed.exponential(x),
        ("l", [_]) if x.sign() == Sign::Plus => fixed.logarithm(x),
        ("l", [_]) => (1 - power_of_ten(scale)) * &fixed.one,
        ("j", [order, _]) => fixed.bessel(order.to_i32()?, x),
        _ => return None,
    };
    Some(Number { units, scale: precision }.at(scale))
}

struct Fixed {
    one: BigInt,
}

impl Fixed {
    fn times(&self, left: &BigInt, right: &BigInt) -> BigInt {
        left * right / &self.one
    }

    /// Sums terms until they vanish. `next` makes term `n`, counted from 0, from the one before.
    fn series(mut term: BigInt, next: impl Fn(&BigInt, u64) -> BigInt) -> BigInt {
        let (mut sum, mut n) = (BigInt::ZERO, 0);
        while term.sign() != Sign::NoSign {
            sum += &term;
            n += 1;
            term = next(&term, n);
        }
        sum
    }

    /// `x + x * ratio / 3 + x * ratio^2 / 5 ...`
    fn odd_series(&self, x: BigInt, ratio: &BigInt) -> BigInt {
        Self::series(x, |term, n| self.times(term, ratio) * (2 * n - 1) / (2 * n + 1))
    }

    /// The cosine's series starts at the power 0, and the sine's at 1.
    fn wave(&self, x: BigInt, first_power: u64) -> BigInt {
        let x = x % (self.arctangent(self.one.clone()) * 8);
        let ratio = -self.times(&x, &x);
        let first = if first_power == 0 { self.one.clone() } else { x };
        Self::series(first, |term, n| {
            self.times(term, &ratio) / ((2 * n + first_power - 1) * (2 * n + first_power))
        })
    }

    fn arctangent(&self, mut x: BigInt) -> BigInt {
        const HALVINGS: u32 = 6;
        for _ in 0..HALVINGS {
            x = &x * &self.one / (&self.one + (&self.one * &self.one + &x * &x).sqrt());
        }
        let ratio = -self.times(&x, &x);
        self.odd_series(x, &ratio) << HALVINGS
    }

    fn exponential(&self, x: BigInt) -> BigInt {
        let halvings = (&x / &self.one).bits();
        let small = x >> halvings;
        let root = Self::series(self.one.clone(), |term, n| self.times(term, &small) / n);
        (0..halvings).fold(root, |power, _| self.times(&power, &power))
    }

    fn logarithm(&self, mut x: BigInt) -> BigInt {
        let mut roots = 0_u32;
        while ((&x - &self.one) * 8_u8).magnitude() > self.one.magnitude() {
            (x, roots) = ((x * &self.one).sqrt(), roots + 1);
        }
        let quotient = (&x - &self.one) * &self.one / (x + &self.one);
        let ratio = self.times(&quotient, &quotient);
        self.odd_series(quotient, &ratio) << (roots + 1)
    }

    fn bessel(&self, order: i32, x: BigInt) -> BigInt {
        let (half, order): (BigInt, _) =
            (if order < 0 { -x } else { x } / 2, u64::from(order.unsigned_abs()));
        let first = (1..=order).fold(self.one.clone(), |term, n| self.times(&term, &half) / n);
        let ratio = -self.times(&half, &half);
        Self::series(first, |term, n| self.times(term, &ratio) / (n * (n + order)))
    }
}
