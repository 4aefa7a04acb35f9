//! Exact fractions. What does not fit is an error, never a rounded result.

/// Which way a number goes that lies between two others.
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    FromZero,
    TowardsZero,
    Nearest,
}

#[derive(Clone, Copy)]
pub struct Ratio {
    pub is_negative: bool,
    pub numerator: u128,
    pub denominator: u128,
}

fn common_factor(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { common_factor(b, a % b) }
}

impl Ratio {
    /// Multiplies by `by` and divides by `over`, neither of which is zero.
    pub fn scaled(self, by: u128, over: u128) -> Option<Self> {
        let (up, down) = (common_factor(by, self.denominator), common_factor(over, self.numerator));
        Some(Self {
            numerator: (self.numerator / down).checked_mul(by / up)?,
            denominator: (self.denominator / up).checked_mul(over / down)?,
            ..self
        })
    }

    /// The size of the part before the point.
    pub fn whole(self) -> u128 {
        self.numerator / self.denominator
    }

    /// The size, in units of the last of `places` decimal places.
    pub fn rounded(self, places: usize, rounding: Rounding) -> Option<u128> {
        let (mut units, mut rest) = (self.whole(), self.numerator % self.denominator);
        for _ in 0..places {
            rest = rest.checked_mul(10)?;
            units = units.checked_mul(10)?.checked_add(rest / self.denominator)?;
            rest %= self.denominator;
        }
        let grows = match rounding {
            Rounding::Up => !self.is_negative,
            Rounding::Down => self.is_negative,
            Rounding::FromZero => true,
            Rounding::TowardsZero => false,
            Rounding::Nearest => rest >= self.denominator - rest,
        };
        units.checked_add((rest > 0 && grows).into())
    }

    /// The first digits, as C's `%g` writes a large number.
    pub fn outline(self) -> String {
        let size = self.numerator as f64 / self.denominator as f64;
        let text = format!("{:.5e}", if self.is_negative { -size } else { size });
        match text.split_once('e').filter(|_| size >= 1e6) {
            Some((digits, power)) => {
                format!("{}e+{power:0>2}", digits.trim_end_matches('0').trim_end_matches('.'))
            }
            None => text.parse::<f64>().unwrap_or(size).to_string(),
        }
    }
}
