//! Reading and writing a number with its unit. An error is the message for that one number.

use command::quote;
use gnu_options::scan::{take_byte, take_while};

use super::options::{Scale, Settings};
use super::ratio::{Ratio, Rounding};

/// The letters of the powers from the first on.
pub const UNITS: &[u8] = b"KMGTPEZY";
/// As many digits as 999Y has.
const MOST_DIGITS: usize = 27;
/// How many GNU's prints without a unit, less one.
const MOST_PLAIN_DIGITS: usize = 18;

/// Converts the text of a number, without padding.
pub fn convert(text: &[u8], settings: &Settings) -> Result<String, String> {
    let (value, places) = read(text, settings.from)?;
    let value = value.scaled(settings.from_unit, settings.to_unit).ok_or_else(|| too_large(text))?;
    let places = settings.format.places.unwrap_or(places);
    let magnitude = value.whole().checked_ilog10().unwrap_or(0) as usize;
    let written = match settings.to {
        Scale::None if magnitude.saturating_add(places) > MOST_PLAIN_DIGITS => {
            let (what, shown) = match places {
                0 => ("value", value.outline()),
                _ => ("value/precision", format!("{}/{places}", value.outline())),
            };
            return Err(format!("{what} too large to be printed: '{shown}' (consider using --to)"));
        }
        _ if magnitude >= MOST_DIGITS => {
            let shown = value.outline();
            return Err(format!("value too large to be printed: '{shown}' (cannot handle values > 999Y)"));
        }
        Scale::None => value.rounded(places, settings.rounding).map(|units| {
            decimal(value.is_negative && units > 0, units, places, places, settings.format.zero_width)
        }),
        _ => with_unit(value, settings),
    };
    written.ok_or_else(|| too_large(text))
}

fn too_large(text: &[u8]) -> String {
    format!("value too large to be converted: {}", quote::text(command::path(text)))
}

/// A number, and how many decimal places it is to keep.
fn read(text: &[u8], scale: Scale) -> Result<(Ratio, usize), String> {
    let (shown, rest) = (quote::text(command::path(text)), &mut &*text);
    let (is_negative, whole) = (take_byte(rest, b'-'), take_while(rest, u8::is_ascii_digit));
    let fraction = take_byte(rest, b'.').then(|| take_while(rest, u8::is_ascii_digit));
    if fraction.unwrap_or(whole).is_empty() && !(fraction.is_some() && rest.starts_with(b".")) {
        return Err(format!("invalid number: {shown}"));
    }
    let fraction = fraction.unwrap_or_default();
    let exact = || {
        let push = |sum: u128, digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
        let numerator = whole.iter().chain(fraction).try_fold(0, push)?;
        let value = Ratio { is_negative, numerator, denominator: 10u128.checked_pow(fraction.len() as u32)? };
        (value.whole() < 10u128.pow(MOST_DIGITS as u32)).then_some(value)
    };
    let (value, mut factor) = (exact().ok_or_else(|| too_large(text))?, None);
    let mut is_binary = false;
    if !rest.is_empty() {
        take_while(rest, |byte| b" \t".contains(byte));
        let power = rest.split_off_first().and_then(|letter| UNITS.iter().position(|unit| unit == letter));
        let power = power.ok_or_else(|| format!("invalid suffix in input: {shown}"))? as u32 + 1;
        if scale == Scale::None {
            return Err(format!("rejecting suffix in input: {shown} (consider using --from)"));
        }
        is_binary = matches!(scale, Scale::Auto | Scale::IecWithI) && take_byte(rest, b'i');
        factor = Some(if is_binary { 1024 } else { scale.base() }.pow(power));
    }
    if scale == Scale::IecWithI && !is_binary {
        return Err(format!("missing 'i' suffix in input: {shown} (e.g Ki/Mi/Gi)"));
    } else if !rest.is_empty() {
        return Err(format!("invalid suffix in input {shown}: {}", quote::text(command::path(rest))));
    }
    match factor {
        Some(factor) => Ok((value.scaled(factor, 1).ok_or_else(|| too_large(text))?, 0)),
        None => Ok((value, fraction.len())),
    }
}

fn with_unit(value: Ratio, settings: &Settings) -> Option<String> {
    let (base, wanted) = (settings.to.base(), settings.format.places);
    let mut power = value.whole().checked_ilog(base).unwrap_or(0) as usize;
    let value = value.scaled(1, base.pow(power as u32))?;
    let mut places = wanted.map_or(usize::from(value.whole() < 10), |wanted| wanted.min(3 * power));
    let (mut units, one) = (value.rounded(places, settings.rounding)?, 10u128.pow(places as u32));
    if units == base * one {
        (units, power) = (one, power + 1);
    }
    let is_negative = value.is_negative && units > 0;
    let shown = wanted.unwrap_or(usize::from(power > 0 && units < 10 * one));
    if shown < places {
        // The tenths go as in printf: a half to the even neighbour.
        let is_tie_down = units % 20 == 5;
        let tenths = Ratio { is_negative, numerator: units - u128::from(is_tie_down), denominator: 10 };
        (units, places) = (tenths.rounded(0, Rounding::Nearest)?, 0);
    }
    let mut text = decimal(is_negative, units, places, shown, settings.format.zero_width);
    if power > 0 {
        text.push(char::from(*UNITS.get(power - 1)?));
        text.extend((settings.to == Scale::IecWithI).then_some('i'));
    }
    Some(text)
}

/// Writes `units` of the last of `places` with `shown` places, and with leading zeros up to `width`.
fn decimal(is_negative: bool, units: u128, places: usize, shown: usize, width: usize) -> String {
    let mut digits = format!("{units:0least$}", least = places + 1) + &"0".repeat(shown - places);
    if shown > 0 {
        digits.insert(digits.len() - shown, '.');
    }
    let sign = if is_negative { "-" } else { "" };
    [sign, &"0".repeat(width.saturating_sub(sign.len() + digits.len())), &digits].concat()
}
