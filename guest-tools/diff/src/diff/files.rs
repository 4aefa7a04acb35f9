//! Compares the contents of two files.

use std::io::{self, BufRead, Read};
use std::time::UNIX_EPOCH;

use command::{Context, Input, OsStrExt, Output, Reader, Result};
use jiff::Zoned;
use linediff::{Blanks, Change, Hunk, Writer, quote_name};

use super::settings::{Format, Settings};
use super::side_by_side;
use super::walk::{Operand, say};

/// A NUL among this many first bytes makes a file binary.
const SAMPLE: usize = 4096;
const HEADING_LEN: usize = 40;

type Source = Reader<Box<dyn Read>>;

/// Compares two files and returns the status. If `is_nested`, a line that names them precedes their hunks.
pub fn compare(settings: &Settings, pair: &[Operand; 2], is_nested: bool) -> Result<u8> {
    let [old, new] = pair;
    if old.name() == b"-" && new.name() == b"-" {
        return report_same(settings, pair);
    }
    let mut sources = [open(old).on(&old.path)?, open(new).on(&new.path)?];
    let has_nul = |source: &Source| source.unread().iter().take(SAMPLE).any(|byte| *byte == 0);
    let is_binary = !settings.all_text && sources.iter().any(has_nul);
    let differs = if is_binary || (settings.brief && !settings.overlooks_something()) {
        bytes_differ(&mut sources, pair)?
    } else {
        let [old_source, new_source] = sources;
        let old_text = read(settings, old_source).on(&old.path)?;
        let new_text = read(settings, new_source).on(&new.path)?;
        texts_differ(settings, pair, [&old_text, &new_text], is_nested)?
    };
    if !differs {
        return report_same(settings, pair);
    }
    match (settings.brief, is_binary) {
        (true, _) => verdict(settings, pair, "Files ", " differ", 1),
        (_, true) => verdict(settings, pair, "Binary files ", " differ", 1),
        _ => Ok(1),
    }
}

pub fn report_same(settings: &Settings, pair: &[Operand; 2]) -> Result<u8> {
    if settings.reports_same { verdict(settings, pair, "Files ", " are identical", 0) } else { Ok(0) }
}

fn verdict(settings: &Settings, pair: &[Operand; 2], start: &str, end: &str, status: u8) -> Result<u8> {
    let [old, new] = names(settings, pair);
    say(&[start.as_bytes(), old, b" and ", new, end.as_bytes()], status)
}

fn names<'a>(settings: &'a Settings, pair: &'a [Operand; 2]) -> [&'a [u8]; 2] {
    [0, 1].map(|side| settings.labels.get(side).map_or(pair[side].name(), |label| label.as_bytes()))
}

fn open(operand: &Operand) -> io::Result<Source> {
    let mut source: Source = match operand.metadata {
        Some(_) => Reader::new(Box::new(Input::open(&operand.path)?)),
        None => Reader::new(Box::new(io::empty())),
    };
    source.read_more()?;
    Ok(source)
}

fn bytes_differ([old, new]: &mut [Source; 2], pair: &[Operand; 2]) -> Result<bool> {
    loop {
        let (a, b) = (old.fill_buf().on(&pair[0].path)?, new.fill_buf().on(&pair[1].path)?);
        let len = a.len().min(b.len());
        if len == 0 || a[..len] != b[..len] {
            return Ok(a != b);
        }
        old.consume(len);
        new.consume(len);
    }
}

fn read(settings: &Settings, mut source: Source) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(block) = source.block(b'\n')? {
        text.try_reserve(block.len())?;
        if settings.strips_returns {
            for line in block.split_inclusive(|byte| *byte == b'\n') {
                let bare = line.strip_suffix(b"\r\n");
                text.extend(bare.unwrap_or(line));
                text.extend(bare.map(|_| b'\n'));
            }
        } else {
            text.extend(block);
        }
    }
    Ok(text)
}

fn texts_differ(
    settings: &Settings,
    pair: &[Operand; 2],
    texts: [&[u8]; 2],
    is_nested: bool,
) -> Result<bool> {
    let shows_common = match settings.format {
        Format::SideBySide => !settings.hides_common,
        format => format == Format::Merged,
    };
    if texts[0] == texts[1] && !shows_common {
        return Ok(false);
    }
    let [old, new] = texts.map(linediff::lines);
    let changes = linediff::changes(&old, &new, &settings.comparison);
    let is_ignorable = |change: &Change| {
        old[change.old.clone()].iter().chain(&new[change.new.clone()]).all(|line| is_ignored(settings, line))
    };
    let groups = linediff::group(&changes, settings.context, is_ignorable);
    if settings.brief || (groups.is_empty() && !shows_common) {
        return Ok(!groups.is_empty());
    }
    if is_nested {
        let [old, new] = names(settings, pair).map(quote_name);
        say(&[b"diff", settings.typed.as_bytes(), b" ", &old, b" ", &new], 1)?;
    }
    match settings.format {
        Format::SideBySide => side_by_side::write(settings, &old, &new, &groups.concat())?,
        Format::Merged => settings.templates.write(&old, &new, &groups.concat())?,
        _ => write_hunks(settings, pair, &old, &new, groups.clone())?,
    }
    Ok(!groups.is_empty())
}

fn is_ignored(settings: &Settings, line: &[u8]) -> bool {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let blanks_count = settings.comparison.equivalence.blanks == Blanks::Exact;
    let is_blank = if blanks_count { line.is_empty() } else { line.trim_ascii().is_empty() };
    (settings.ignores_blank_lines && is_blank) || settings.ignored.iter().any(|regex| regex.is_match(line))
}

fn write_hunks(
    settings: &Settings,
    pair: &[Operand; 2],
    old: &[&[u8]],
    new: &[&[u8]],
    mut groups: Vec<&[Change]>,
) -> io::Result<()> {
    let mut writer = Writer::with_style(Output::stdout(), settings.style);
    let marks: &[&str] = match settings.format {
        Format::Unified => &["---", "+++"],
        Format::Context => &["***", "---"],
        _ => &[],
    };
    for (side, mark) in marks.iter().enumerate() {
        let label = settings
            .labels
            .get(side)
            .map_or_else(|| dated(&pair[side], settings.format), |label| label.as_bytes().into());
        writer.header(mark, &label)?;
    }
    if settings.format == Format::Ed {
        groups.reverse();
    }
    let (mut searched, mut heading) = (0, &b""[..]);
    for changes in groups {
        let mut hunk = Hunk::new(old, new, changes, settings.context);
        if !settings.headings.is_empty() && !marks.is_empty() {
            let mut earlier =
                old[searched..hunk.old_start].iter().map(|line| line.strip_suffix(b"\n").unwrap_or(line));
            let found = earlier.rfind(|line| settings.headings.iter().any(|regex| regex.is_match(line)));
            heading = found.map_or(heading, <[u8]>::trim_ascii_start);
            (searched, hunk.heading) =
                (hunk.old_start, heading[..heading.len().min(HEADING_LEN)].trim_ascii_end());
        }
        match settings.format {
            Format::Unified => writer.unified(&hunk)?,
            Format::Context => writer.context(&hunk)?,
            Format::Ed => writer.ed(&hunk)?,
            Format::Rcs => writer.rcs(&hunk)?,
            _ => writer.normal(&hunk)?,
        }
    }
    Ok(())
}

/// A file's name and the time of its last change.
fn dated(operand: &Operand, format: Format) -> Vec<u8> {
    let modified = operand.metadata.as_ref().and_then(|metadata| metadata.modified().ok());
    let time = Zoned::try_from(modified.unwrap_or(UNIX_EPOCH)).unwrap_or_default();
    let is_posix = format == Format::Context && crate::is_posix_locale("LC_TIME");
    let time = format!("\t{}", time.strftime(if is_posix { "%a %b %e %T %Y" } else { "%F %T.%9f %z" }));
    [&quote_name(operand.name()), time.as_bytes()].concat()
}
