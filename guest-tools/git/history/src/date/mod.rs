//! Dates, as git prints and reads them.

use git_repo::date::{local, zoned};
pub use git_repo::date::{parse_exact, parse_loose, zone};
use git_repo::{Time, now};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::TimeZone;

/// A way to write a date.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// `Thu Apr 7 15:13:13 2005 -0700`
    #[default]
    Default,
    /// `3 days ago`
    Relative,
    /// Only the parts that differ from now.
    Human,
    /// `2005-04-07 15:13:13 -0700`
    Iso,
    /// `2005-04-07T15:13:13-07:00`
    IsoStrict,
    /// `Thu, 7 Apr 2005 15:13:13 -0700`
    Rfc,
    /// `2005-04-07`
    Short,
    /// `1112911993 -0700`
    Raw,
    /// `1112911993`
    Unix,
    /// As `strftime` does.
    Custom(String),
}

/// The value of `--date`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DateFormat {
    /// The layout.
    pub style: Style,
    /// Use the reader's time zone, not the writer's.
    pub is_local: bool,
}

impl From<Style> for DateFormat {
    fn from(style: Style) -> Self {
        Self { style, is_local: false }
    }
}

impl DateFormat {
    /// Reads a name such as `iso-local` or `format:%Y`.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, pattern) = text.split_once(':').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let base = if name == "local" { Some("default") } else { name.strip_suffix("-local") };
        let style = match (base.unwrap_or(name), pattern) {
            ("format", Some(pattern)) => Style::Custom(pattern.into()),
            ("default" | "auto", None) | ("auto", Some(_)) => Style::Default,
            ("relative", None) => Style::Relative,
            ("human", None) => Style::Human,
            ("iso" | "iso8601", None) => Style::Iso,
            ("iso-strict" | "iso8601-strict", None) => Style::IsoStrict,
            ("rfc" | "rfc2822", None) => Style::Rfc,
            ("short", None) => Style::Short,
            ("raw", None) => Style::Raw,
            ("unix", None) => Style::Unix,
            _ => return None,
        };
        Some(Self { style, is_local: base.is_some() })
    }

    /// Writes `time`.
    pub fn show(&self, time: Time) -> String {
        let time = if self.is_local { local(time.seconds) } else { time };
        let (civil, zone) = (zoned(time).datetime(), zone(time));
        match &self.style {
            Style::Default if self.is_local => civil.strftime("%a %b %-d %T %Y").to_string(),
            Style::Default => format!("{} {zone}", civil.strftime("%a %b %-d %T %Y")),
            Style::Relative => relative(now().seconds - time.seconds),
            Style::Human => human(time, now(), self.is_local),
            Style::Iso => format!("{} {zone}", civil.strftime("%F %T")),
            Style::IsoStrict if time.offset == 0 => civil.strftime("%FT%TZ").to_string(),
            Style::IsoStrict => format!("{}{}:{}", civil.strftime("%FT%T"), &zone[..3], &zone[3..]),
            Style::Rfc => format!("{} {zone}", civil.strftime("%a, %-d %b %Y %T")),
            Style::Short => civil.strftime("%F").to_string(),
            Style::Raw => format!("{} {zone}", time.seconds),
            Style::Unix => time.seconds.to_string(),
            Style::Custom(pattern) => self.custom(pattern, time),
        }
    }

    fn custom(&self, pattern: &str, time: Time) -> String {
        // A recorded offset has no name.
        let (zoned, pattern) = match self.is_local {
            true => (zoned(time).with_time_zone(TimeZone::system()), pattern.into()),
            false => (
                zoned(time),
                pattern.split("%%").map(|part| part.replace("%Z", "")).collect::<Vec<_>>().join("%%"),
            ),
        };
        let config = strtime::Config::new().custom(strtime::PosixCustom::new()).lenient(true);
        BrokenDownTime::from(&zoned).to_string_with_config(&config, &pattern).unwrap_or(pattern)
    }
}

fn relative(seconds: i64) -> String {
    let amount = |count: i64, unit: &str| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    let rounded = |count: i64, per: i64| (count + per / 2) / per;
    let minutes = rounded(seconds, 60);
    let hours = rounded(minutes, 60);
    let days = rounded(hours, 24);
    let months = (days * 24 + 365) / 730;
    let span = match days {
        _ if seconds < 0 => return "in the future".into(),
        _ if seconds < 90 => amount(seconds, "second"),
        _ if minutes < 90 => amount(minutes, "minute"),
        _ if hours < 36 => amount(hours, "hour"),
        ..14 => amount(days, "day"),
        14..70 => amount(rounded(days, 7), "week"),
        70..365 => amount(rounded(days, 30), "month"),
        365..1825 if months % 12 == 0 => amount(months / 12, "year"),
        365..1825 => format!("{}, {}", amount(months / 12, "year"), amount(months % 12, "month")),
        _ => amount((days + 183) / 365, "year"),
    };
    span + " ago"
}

fn human(time: Time, now: Time, is_local: bool) -> String {
    let (then, today) = (zoned(time).datetime(), zoned(now).datetime());
    let days_ago =
        (then.first_of_month().date() == today.first_of_month().date()).then(|| today.day() - then.day());
    match days_ago {
        Some(0) => relative(now.seconds - time.seconds),
        Some(1..5) if is_local || time.offset == now.offset => then.strftime("%a %R").to_string(),
        Some(1..5) => format!("{} {}", then.strftime("%a %R"), zone(time)),
        _ if then.year() == today.year() => then.strftime("%a %b %-d %R").to_string(),
        _ => then.strftime("%b %-d %Y").to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_are_rounded_to_their_largest_unit() {
        const DAY: i64 = 86_400;
        for (seconds, text) in [
            (-1, "in the future"),
            (1, "1 second ago"),
            (90, "2 minutes ago"),
            (35 * 3600, "35 hours ago"),
            (13 * DAY, "13 days ago"),
            (69 * DAY, "10 weeks ago"),
            (364 * DAY, "12 months ago"),
            (365 * DAY, "1 year ago"),
            (400 * DAY, "1 year, 1 month ago"),
            (2000 * DAY, "5 years ago"),
        ] {
            assert_eq!(relative(seconds), text);
        }
    }
}
