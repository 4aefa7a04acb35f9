//! `-T` and `-Z`: giving files the times that a patch states.

use std::fs::File;
use std::path::Path;
use std::time::SystemTime;

use command::{Context, Result, quote};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use linediff::Header;

use super::settings::{IfReversed, Settings};

/// Reads a time as `diff` writes it today, or as it used to.
fn parse(stamp: &[u8], zone: &TimeZone) -> Option<SystemTime> {
    let formats = ["%F %T%.f %z", "%F %T%.f", "%a %b %e %T %Y"];
    let time = formats.iter().find_map(|format| strtime::parse(format, stamp.trim_ascii()).ok())?;
    time.to_timestamp().or_else(|_| zone.to_timestamp(time.to_datetime()?)).ok().map(SystemTime::from)
}

/// The time for the result of patching `source`. Without `-f`, only an exact copy of the new file gets one.
pub fn wanted(settings: &Settings, header: &Header, source: &Path, is_inexact: bool) -> Option<SystemTime> {
    let zone = settings.zone.as_ref().filter(|_| !settings.dry_run && !source.is_symlink())?;
    let (old, new) = (parse(&header.old.stamp, zone), parse(&header.new.stamp, zone)?);
    let mismatch = match old.zip(source.metadata().and_then(|found| found.modified()).ok()) {
        _ if settings.if_reversed == IfReversed::Ignore => return Some(new),
        Some((stated, actual)) if stated != actual && !header.old.is_absent => "time",
        _ if is_inexact => "contents",
        _ => return Some(new),
    };
    settings.say(&format!("Not setting time of file {} ({mismatch} mismatch)\n", quote::if_needed(source)));
    None
}

pub fn set(path: &Path, time: SystemTime) -> Result<()> {
    File::open(path).and_then(|file| file.set_modified(time)).on(path)
}
