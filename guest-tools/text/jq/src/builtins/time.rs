//! Dates. A broken-down time is `[year, month from 0, day, hour, minute, second, weekday, day of year from 0]`.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};

use super::Native::Pure;
use super::Table;
use super::strings::text;
use crate::stop::{Run, error};
use crate::value::Value;

pub const TABLE: Table = &[
    ("now", 0, Pure(|_, _| Ok((Timestamp::now().as_microsecond() as f64 / 1e6).into()))),
    ("gmtime", 0, Pure(|input, _| break_down("gmtime", &input, TimeZone::UTC))),
    ("localtime", 0, Pure(|input, _| break_down("localtime", &input, local_zone()))),
    ("mktime", 0, Pure(make_time)),
    ("strftime", 1, Pure(|input, format| write("strftime", &input, &format[0], TimeZone::UTC))),
    ("strflocaltime", 1, Pure(|input, format| write("strflocaltime", &input, &format[0], local_zone()))),
    ("strptime", 1, Pure(read)),
];

fn local_zone() -> TimeZone {
    let name = std::env::var("TZ").unwrap_or_default();
    TimeZone::posix(&name).or_else(|_| TimeZone::get(name.trim_start_matches(':'))).unwrap_or(TimeZone::UTC)
}

fn instant(seconds: f64) -> Run<Timestamp> {
    Timestamp::from_second(seconds as i64)
        .map_err(|_| error("error converting number of seconds since epoch to datetime"))
}

fn parts(time: DateTime, fraction: f64) -> Vec<Value> {
    let [month, day, hour, minute, second] =
        [time.month() - 1, time.day(), time.hour(), time.minute(), time.second()].map(f64::from);
    let (weekday, day_of_year) =
        (time.weekday().to_sunday_zero_offset().into(), (time.day_of_year() - 1).into());
    [time.year().into(), month, day, hour, minute, second + fraction, weekday, day_of_year]
        .map(Value::Number)
        .into()
}

fn break_down(name: &str, input: &Value, zone: TimeZone) -> Run<Value> {
    let seconds = input.as_number().ok_or_else(|| error(format!("{name}() requires numeric inputs")))?;
    Ok(parts(zone.to_datetime(instant(seconds)?), seconds - seconds.floor()).into())
}

/// A part that is missing is zero, and one that is out of its range carries into the next.
fn assemble(parts: &[Value]) -> Option<DateTime> {
    let part = |index: usize| {
        parts.get(index).map_or(Some(0.0), Value::as_number).map(|part| i64::from(part as i32))
    };
    let month = Date::new(part(0)?.try_into().ok()?, 1, 1)
        .ok()?
        .checked_add(Span::new().try_months(part(1)?).ok()?)
        .ok()?;
    let seconds = (((part(2)? - 1) * 24 + part(3)?) * 60 + part(4)?) * 60 + part(5)?;
    month.at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(seconds)).ok()
}

fn make_time(input: Value, _: &[Value]) -> Run<Value> {
    let time = assemble(input.as_array().ok_or_else(|| error("mktime requires array inputs"))?);
    let instant = time.and_then(|time| TimeZone::UTC.to_timestamp(time).ok());
    Ok((instant.ok_or_else(|| error("mktime requires parsed datetime inputs"))?.as_second() as f64).into())
}

fn write(name: &str, input: &Value, format: &Value, zone: TimeZone) -> Run<Value> {
    let time = match input.as_number() {
        Some(seconds) => Some(instant(seconds)?.to_zoned(zone)),
        None => input.as_array().and_then(assemble).and_then(|time| time.to_zoned(zone).ok()),
    };
    let time = time.ok_or_else(|| error(format!("{name}/1 requires parsed datetime inputs")))?;
    let format = text(format, &format!("{name}/1 requires a string format"))?;
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    let written = BrokenDownTime::from(&time).to_string_with_config(&config, format);
    written.map(Value::from).map_err(|why| error(format!("{name}/1: {why}")))
}

fn read(input: Value, arguments: &[Value]) -> Run<Value> {
    const COMPLAINT: &str = "strptime/1 requires string inputs and arguments";
    let (date, format) = (text(&input, COMPLAINT)?, text(&arguments[0], COMPLAINT)?);
    let parse = || {
        let (fields, rest) = parse_fields(format, date)?;
        let mut parts = parts(civil_time(&fields)?, 0.0);
        if !rest.is_empty() {
            parts.push(Some(rest).filter(|rest| rest.starts_with(char::is_whitespace))?.into());
        }
        Some(parts.into())
    };
    parse().ok_or_else(|| error(format!("date \"{date}\" does not match format \"{format}\"")))
}

/// Returns what is left of `date` too. As in C, `%Z` skips a zone's name, and `%z` accepts a colon or `Z`.
fn parse_fields<'d>(format: &str, date: &'d str) -> Option<(BrokenDownTime, &'d str)> {
    let zone_name =
        date.split(|c: char| !c.is_ascii_uppercase()).rfind(|word| word.len() > 1).unwrap_or_default();
    ["%z", "%:z", "Z"].iter().find_map(|offset| {
        let format = format.replace("%z", offset).replace("%Z", zone_name);
        let (fields, length) = BrokenDownTime::parse_prefix(format, date).ok()?;
        Some((fields, date.get(length..)?))
    })
}

fn civil_time(fields: &BrokenDownTime) -> Option<DateTime> {
    if let Some(instant) = fields.timestamp() {
        return Some(TimeZone::UTC.to_datetime(instant));
    }
    let partial =
        || Date::new(fields.year().unwrap_or(1900), fields.month().unwrap_or(1), fields.day().unwrap_or(1));
    Some(fields.to_date().or_else(|_| partial()).ok()?.to_datetime(fields.to_time().ok()?))
}
