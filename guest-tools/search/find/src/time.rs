//! A file's times, and how they are shown.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use command::{Error, Result};
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

pub const MINUTE: f64 = 60.0;
pub const DAY: f64 = 86_400.0;

#[derive(Clone, Copy)]
pub enum Field {
    Accessed,
    Changed,
    Modified,
}

impl Field {
    pub fn named(letter: u8) -> Option<Self> {
        match letter {
            b'a' => Some(Self::Accessed),
            b'c' => Some(Self::Changed),
            b'm' => Some(Self::Modified),
            _ => None,
        }
    }

    pub fn of(self, metadata: &Metadata) -> Timestamp {
        let (seconds, nanos) = match self {
            Self::Accessed => (metadata.atime(), metadata.atime_nsec()),
            Self::Changed => (metadata.ctime(), metadata.ctime_nsec()),
            Self::Modified => (metadata.mtime(), metadata.mtime_nsec()),
        };
        Timestamp::new(seconds, nanos as i32).unwrap_or(if seconds < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        })
    }
}

/// The midnight that ends today.
pub fn end_of_today() -> Timestamp {
    Zoned::now().tomorrow().and_then(|day| day.start_of_day()).map_or(Timestamp::MAX, |day| day.timestamp())
}

/// Reads a date as `date -d` does.
pub fn parse(text: &[u8]) -> Option<Timestamp> {
    Some(parse_datetime::parse_datetime(str::from_utf8(text).ok()?).ok()?.as_zoned()?.timestamp())
}

/// A `strftime` pattern for the letter after `%T`. Seconds come with ten decimals.
pub fn pattern(letter: u8) -> String {
    match letter {
        b'@' => "%s.%N0".into(),
        b'+' => "%F+%T.%N0".into(),
        b'S' | b'T' | b'X' => format!("%{}.%N0", char::from(letter)),
        _ => format!("%{}", char::from(letter)),
    }
}

pub fn show(time: Timestamp, zone: &TimeZone, pattern: &str) -> Result<String> {
    let (config, mut text) = (Config::new().custom(PosixCustom::new()).lenient(true), String::new());
    let parts = BrokenDownTime::from(&time.to_zoned(zone.clone()));
    parts.format_with_config(&config, pattern, &mut text).map_err(|error| Error::new(error.to_string()))?;
    Ok(text)
}
