//! The tables of `unzip -l`, `-v` and `-Z`.

use command::{Output, Result};
use zip::CompressionMethod;

use super::entry::{Entry, percent_saved};
use crate::time;

fn totals(entries: &[Entry]) -> (u64, u64, String) {
    let sum = |field: fn(&Entry) -> u64| entries.iter().map(field).fold(0, u64::saturating_add);
    let count = format!("{} file{}", entries.len(), if entries.len() == 1 { "" } else { "s" });
    (sum(|entry| entry.size), sum(|entry| entry.packed), count)
}

fn date(entry: &Entry, format: &str) -> String {
    time::local(entry.modified).strftime(format).to_string()
}

pub fn brief(entries: &[Entry], is_framed: bool) -> Result<()> {
    let mut out = Output::stdout();
    if is_framed {
        writeln!(out, "  Length      Date    Time    Name\n---------  ---------- -----   ----")?;
    }
    for entry in entries {
        writeln!(out, "{:9}  {}   {}", entry.size, date(entry, "%F %H:%M"), entry.shown())?;
    }
    if is_framed {
        let (size, _, count) = totals(entries);
        writeln!(out, "---------{:21}-------\n{size:9}{:21}{count}", "", "")?;
    }
    Ok(())
}

pub fn verbose(entries: &[Entry], is_framed: bool) -> Result<()> {
    let mut out = Output::stdout();
    if is_framed {
        writeln!(out, " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name")?;
        writeln!(out, "--------  ------  ------- ---- ---------- ----- --------  ----")?;
    }
    for entry @ Entry { size, packed, crc, .. } in entries {
        let (saved, method) = (percent_saved(*size, *packed).round(), method(entry).0);
        writeln!(
            out,
            "{size:8}  {method:7}{packed:8} {saved:3}% {} {crc:08x}  {}",
            date(entry, "%F %H:%M"),
            entry.shown()
        )?;
    }
    if is_framed {
        let (size, packed, count) = totals(entries);
        writeln!(out, "--------          -------  ---{:28}-------", "")?;
        writeln!(
            out,
            "{size:8}{:9}{packed:8} {:3}%{:28}{count}",
            "",
            percent_saved(size, packed).round(),
            ""
        )?;
    }
    Ok(())
}

/// A line as from `ls -l` for each entry.
pub fn long(entries: &[Entry], is_framed: bool) -> Result<()> {
    let mut out = Output::stdout();
    for entry @ Entry { size, version: (major, minor), .. } in entries {
        let kind = if entry.is_folder() {
            'd'
        } else if entry.is_link {
            'l'
        } else {
            '-'
        };
        let (mode, system) =
            entry.mode.map_or(("rw-------".into(), "fat"), |mode| (posix_fs::mode::letters(mode), "unx"));
        let (method, date) = (method(entry).1, date(entry, "%y-%b-%d %H:%M"));
        writeln!(
            out,
            "{kind}{mode} {major:2}.{minor} {system} {size:8} bx {method} {date} {}",
            entry.shown()
        )?;
    }
    if is_framed {
        let (size, packed, count) = totals(entries);
        let saved = percent_saved(size, packed);
        writeln!(out, "{count}, {size} bytes uncompressed, {packed} bytes compressed:  {saved:.1}%")?;
    }
    Ok(())
}

/// A method's long and short names.
fn method(entry: &Entry) -> (&'static str, &'static str) {
    match entry.method {
        CompressionMethod::Stored => ("Stored", "stor"),
        CompressionMethod::Deflated => ("Defl:N", "defN"),
        _ => ("Other", "othr"),
    }
}
