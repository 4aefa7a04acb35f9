//! Reads the dates that people write: `2024-01-31 12:00 +0100`, `Jan 5`, `2.weeks.ago`, `last friday`.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, Timestamp, ToSpan, Zoned};

use crate::Time;

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";
const NUMBERS: &str = "one two three four five six seven eight nine ten";
const ZONES: [(&str, i32); 14] = [
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("cest", 2),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

/// The present, in the local time zone.
pub fn now() -> Time {
    local(Timestamp::now().as_second())
}

/// A moment in the local time zone.
pub fn local(seconds: i64) -> Time {
    let moment = Timestamp::from_second(seconds).unwrap_or_default();
    Time { seconds, offset: TimeZone::system().to_offset(moment).seconds() }
}

/// The time zone, as in `+0100`.
pub fn zone(time: Time) -> String {
    let (sign, minutes) = (if time.offset < 0 { '-' } else { '+' }, time.offset.abs() / 60);
    format!("{sign}{:02}{:02}", minutes / 60, minutes % 60)
}

/// `time`, for jiff's calendar.
pub fn zoned(time: Time) -> Zoned {
    let zone = Offset::from_seconds(time.offset).unwrap_or(Offset::UTC).to_time_zone();
    Timestamp::from_second(time.seconds).unwrap_or_default().to_zoned(zone)
}

/// What a text says about a date.
#[derive(Default)]
struct DateParts {
    timestamp: Option<i64>,
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
    /// Seconds since midnight.
    clock: Option<i64>,
    offset: Option<i32>,
    weekday: Option<i8>,
    /// Steps into the past.
    ago: Vec<Span>,
    /// A number whose meaning the next word gives.
    number: Option<i64>,
}

/// A date with a time of day, or seconds since 1970. Without a time zone, it is local.
pub fn parse_exact(text: &str) -> Option<Time> {
    DateParts::read(text)?.exact()
}

/// Any date, in seconds since 1970. What the text leaves out, the time of day included, is as `now`.
pub fn parse_loose(text: &str, now: Time) -> Option<i64> {
    let parsed = DateParts::read(text)?;
    if let Some(time) = parsed.exact() {
        return Some(time.seconds);
    }
    let now = zoned(now).datetime();
    let month = parsed.month.unwrap_or(now.month());
    let year = parsed.year.unwrap_or(now.year() - i16::from(month > now.month()));
    let mut moment = date(year, month, parsed.day.unwrap_or(now.day()))?.to_datetime(now.time());
    if let Some(clock) = parsed.clock {
        moment = moment.start_of_day().checked_add(clock.seconds()).ok()?;
    }
    if let (Some(weekday), None) = (parsed.weekday, parsed.day) {
        let days = (moment.weekday().to_sunday_zero_offset() - weekday + 6) % 7 + 1;
        moment = moment.checked_sub(days.days()).ok()?;
    }
    for span in parsed.ago {
        moment = moment.checked_sub(span).unwrap_or(DateTime::ZERO);
    }
    Some(place(moment, parsed.offset)?.seconds.max(0))
}

/// The moment before which things expire, in seconds since 1970. `never` and `now` are the ends of time.
pub fn parse_expiry(text: &[u8]) -> Option<i64> {
    match text {
        b"never" | b"false" => Some(i64::MIN),
        b"now" | b"all" => Some(i64::MAX),
        _ => parse_loose(&String::from_utf8_lossy(text), now()),
    }
}

/// Days past the end of the month run on into the next.
fn date(year: i16, month: i8, day: i8) -> Option<Date> {
    Date::new(year, month, 1).ok()?.checked_add((day - 1).days()).ok()
}

fn place(moment: DateTime, offset: Option<i32>) -> Option<Time> {
    let zone = offset.map_or(Ok(TimeZone::system()), |east| Offset::from_seconds(east).map(TimeZone::fixed));
    let zoned = moment.to_zoned(zone.ok()?).ok()?;
    Some(Time { seconds: zoned.timestamp().as_second(), offset: zoned.offset().seconds() })
}

fn index_of(word: &str, names: &str) -> Option<i8> {
    names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word)).map(|index| index as i8)
}

impl DateParts {
    /// Nothing, unless some part of the text is understood.
    fn read(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (mut parsed, mut rest, mut is_understood) = (Self::default(), text.as_str(), false);
        while let Some(first) = rest.chars().next() {
            let run = |from: usize, is_part: &dyn Fn(char) -> bool| {
                rest[from..].find(|character| !is_part(character)).map_or(rest.len(), |at| from + at)
            };
            let has_time = parsed.clock.is_some() || parsed.timestamp.is_some();
            let length = match first {
                'a'..='z' => {
                    let length = run(0, &|character| character.is_ascii_alphabetic());
                    is_understood |= parsed.word(&rest[..length]).is_some();
                    length
                }
                '0'..='9' => {
                    is_understood = true;
                    parsed.numbers(rest)?
                }
                '@' if !rest.starts_with("@{") => {
                    let length = run(1, &|character| character.is_ascii_digit());
                    (parsed.timestamp, is_understood) = (Some(rest[1..length].parse().ok()?), true);
                    length
                }
                '+' | '-' if has_time => {
                    let length = run(1, &|character| character.is_ascii_digit() || character == ':');
                    let digits = rest[1..length].replace(':', "");
                    let number = digits.parse::<i16>().map(i32::from);
                    let minutes =
                        number.map(|n| if digits.len() > 2 { n / 100 * 60 + n % 100 } else { n * 60 });
                    parsed.offset = minutes.ok().map(|minutes| minutes * if first == '-' { -60 } else { 60 });
                    length
                }
                other => other.len_utf8(),
            };
            rest = &rest[length..];
        }
        parsed.settle_number();
        is_understood.then_some(parsed)
    }

    fn exact(&self) -> Option<Time> {
        if let Some(seconds) = self.timestamp {
            return Some(self.offset.map_or_else(|| local(seconds), |offset| Time { seconds, offset }));
        }
        let midnight = date(self.year?, self.month?, self.day?)?.at(0, 0, 0, 0);
        place(midnight.checked_add(self.clock?.seconds()).ok()?, self.offset).filter(|_| self.ago.is_empty())
    }

    /// Reads a number, a date or a time of day from the start of `text`, and returns its length.
    fn numbers(&mut self, text: &str) -> Option<usize> {
        self.settle_number();
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let mut length = digits(text);
        let mut parts: Vec<i64> = vec![text[..length].parse().ok()?];
        let separator = text[length..].chars().next().filter(|separator| ":-/.".contains(*separator));
        while let Some(next) = separator.and_then(|separator| text[length..].strip_prefix(separator)) {
            let Ok(part) = next[..digits(next)].parse() else { break };
            parts.push(part);
            length += 1 + digits(next);
        }
        let mut set_date = |year: Option<i64>, month: i64, day: i64| {
            let (month, day) = if month > 12 { (day, month) } else { (month, day) };
            self.year = year.and_then(full_year);
            (self.month, self.day) = (month.try_into().ok(), day.try_into().ok());
        };
        match (separator, &parts[..]) {
            (_, &[seconds]) if seconds >= 100_000_000 => self.timestamp = Some(seconds),
            (_, &[date]) if length == 8 => set_date(Some(date / 10_000), date / 100 % 100, date % 100),
            (_, &[time]) if length == 6 => {
                self.clock = Some(time / 10_000 * 3600 + time / 100 % 100 * 60 + time % 100)
            }
            (_, &[number]) => self.number = Some(number),
            (Some(':'), [0..=24, 0..60] | [0..=24, 0..60, 0..=60]) => {
                self.clock = Some(parts.iter().zip([3600, 60, 1]).map(|(count, unit)| count * unit).sum());
                length += text[length..].strip_prefix('.').map_or(0, |fraction| 1 + digits(fraction));
            }
            (Some(':'), _) => return None,
            (_, &[year @ (70..), month, day]) => set_date(Some(year), month, day),
            (_, &[year @ (70..), month]) => {
                (self.year, self.month) = (full_year(year), month.try_into().ok())
            }
            (Some('.'), &[day, month, year]) | (_, &[month, day, year]) => set_date(Some(year), month, day),
            (_, &[month, day]) => set_date(None, month, day),
            _ => return None,
        }
        Some(length)
    }

    /// A number that no unit follows is the day, month or year.
    fn settle_number(&mut self) {
        match self.number.take() {
            Some(day @ 1..=31) if self.day.is_none() => self.day = Some(day as i8),
            Some(month @ 1..=12) if self.month.is_none() => self.month = Some(month as i8),
            Some(year) => self.year = self.year.or(full_year(year)),
            None => {}
        }
    }

    fn word(&mut self, word: &str) -> Option<()> {
        match word {
            "now" | "today" => {}
            "never" => self.timestamp = Some(0),
            "yesterday" => self.ago.push(1.day()),
            "midnight" => self.clock = Some(0),
            "noon" => self.clock = Some(12 * 3600),
            "last" => self.number = Some(1),
            "am" | "pm" => {
                let clock = self.number.take().map(|hour| hour * 3600).or(self.clock)? % (12 * 3600);
                self.clock = Some(clock + if word == "pm" { 12 * 3600 } else { 0 });
            }
            _ => {
                if let Some(month) = index_of(word, MONTHS) {
                    self.month = Some(month + 1);
                } else if let Some(weekday) = index_of(word.trim_end_matches('s'), WEEKDAYS) {
                    self.weekday = Some(weekday);
                    let further = self.number.take().map(|count| count - 1).filter(|&weeks| weeks > 0);
                    self.ago.extend(further.and_then(|weeks| Span::new().try_weeks(weeks).ok()));
                } else if let Some(index) = NUMBERS.split(' ').position(|name| name == word) {
                    self.number = Some(index as i64 + 1);
                } else if let Some((_, hours)) = ZONES.iter().find(|(name, _)| *name == word) {
                    self.offset = self.offset.or(Some(hours * 3600));
                } else {
                    self.ago.push(span(self.number?, word.trim_end_matches('s'))?);
                    self.number = None;
                }
            }
        }
        Some(())
    }
}

fn span(count: i64, unit: &str) -> Option<Span> {
    let span = Span::new();
    let span = match unit {
        "second" => span.try_seconds(count),
        "minute" => span.try_minutes(count),
        "hour" => span.try_hours(count),
        "day" => span.try_days(count),
        "week" => span.try_weeks(count),
        "month" => span.try_months(count),
        "year" => span.try_years(count),
        _ => return None,
    };
    span.ok()
}

fn full_year(year: i64) -> Option<i16> {
    match year {
        0..38 => Some(year as i16 + 2000),
        70..100 => Some(year as i16 + 1900),
        1970..2100 => Some(year as i16),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complete_dates_are_read_in_many_layouts() {
        for text in [
            "2005-04-07T22:13:13+02:00",
            "2005-04-07 22:13:13.5 +0200",
            "Thu, 07 Apr 2005 22:13:13 +0200",
            "Thu Apr 7 22:13:13 2005 +0200",
            "04/07/2005 10:13:13 pm CEST",
            "1112904793 +0200",
            "@1112904793 +0200",
        ] {
            assert_eq!(parse_exact(text), Some(Time { seconds: 1_112_904_793, offset: 7200 }), "{text}");
        }
        assert_eq!(parse_exact("2005-04-07"), None);
    }

    #[test]
    fn loose_dates_take_the_rest_from_now() {
        let now = Time { seconds: 1_112_904_793, offset: 0 };
        for (text, days) in [
            ("yesterday", 1),
            ("2.weeks.ago", 14),
            ("one month ago", 31),
            ("last friday", 6),
            ("2005-04-01", 6),
            ("Apr 2", 5),
        ] {
            assert_eq!(parse_loose(&format!("{text} utc"), now), Some(now.seconds - days * 86_400), "{text}");
        }
        assert_eq!(parse_loose("soon", now), None);
    }
}
