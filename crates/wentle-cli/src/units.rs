//! Sizes and times as people type them.

use std::time::Duration;

/// Splits `1.5g` into 1.5 and `g`.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
    Some((number.parse().ok()?, unit.trim().to_ascii_lowercase()))
}

/// Bytes. All units are powers of 1024, as for Docker: `512M`, `512MB` and `512MiB` are the same.
pub fn size(text: &str) -> Result<u64, String> {
    let parse = || {
        let (number, unit) = quantity(text)?;
        let prefix =
            unit.strip_suffix("ib").filter(|it| !it.is_empty()).or(unit.strip_suffix('b')).unwrap_or(&unit);
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
        Some(number * 1024f64.powi(power as i32))
            .filter(|bytes| *bytes < u64::MAX as f64)
            .map(|bytes| bytes as u64)
    };
    parse().ok_or_else(|| "expected a size such as 512M, 512MiB or 1.5g".into())
}

/// A length of time above zero, in seconds unless it has a unit. Parts add up, as in `1m30s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let part = |text: &str| {
        let (number, unit) = quantity(text)?;
        let seconds = match &*unit {
            "ms" => 0.001,
            "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86400.0,
            _ => return None,
        };
        Duration::try_from_secs_f64(number * seconds).ok()
    };
    let parts = text.as_bytes().chunk_by(|last, next| !(last.is_ascii_alphabetic() && next.is_ascii_digit()));
    let total = parts
        .into_iter()
        .try_fold(Duration::ZERO, |sum, it| sum.checked_add(part(str::from_utf8(it).ok()?)?));
    total
        .filter(|total| !total.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 30, 30s, 2m or 500ms".into())
}

/// A size in the largest unit that divides it.
pub fn show_size(bytes: u64) -> String {
    let power = (bytes.trailing_zeros() / 10).min(4) * u32::from(bytes > 0);
    format!("{}{}", bytes >> (10 * power), ["", "K", "M", "G", "T"][power as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes() {
        for text in ["512M", "512m", "512MiB", "512 MB", "0.5g", "524288k", "536870912", "536870912B"] {
            assert_eq!(size(text), Ok(512 << 20), "{text}");
        }
        for text in ["", "M", "-1", "1x", "1ib", "1..2", "1,5g", "99999999999T"] {
            assert!(size(text).is_err(), "{text}");
        }
        assert_eq!([0, 1000, 3 << 29].map(show_size), ["0", "1000", "1536M"]);
    }

    #[test]
    fn durations() {
        for text in ["90", "90s", "1.5m", "1m30s", "90000ms", "90 seconds", "1.5 MIN"] {
            assert_eq!(duration(text), Ok(Duration::from_secs(90)), "{text}");
        }
        for text in ["", "0", "-5", "soon", "5x", "inf", "1e400"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
