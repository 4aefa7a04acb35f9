//! Finds the paths in a patch's headers.

use linediff::unquote;

use crate::text::{chomp, trim_end};

/// The name that opens `text`, without its quotes and whatever follows it, such as a time.
pub fn field(text: &[u8]) -> Vec<u8> {
    if let Some((name, _)) = unquote(text) {
        return name;
    }
    let text = chomp(text);
    let is_date = |rest: &[u8]| match rest {
        [b' ', a, b, c, d, b'-', _, _, b'-', _, _, b' ', ..] => {
            [a, b, c, d].iter().all(|digit| digit.is_ascii_digit())
        }
        _ => false,
    };
    match (0..text.len()).find(|&at| matches!(text[at], b'\t' | b'\r') || is_date(&text[at..])) {
        Some(end) if text[end] == b' ' => trim_end(&text[..end]).to_vec(),
        end => text[..end.unwrap_or(text.len())].to_vec(),
    }
}

/// `name` without its first `count` components, if it has more.
pub fn strip(name: &[u8], count: usize) -> Option<Vec<u8>> {
    let mut rest = name.splitn(count.saturating_add(1), |&byte| byte == b'/').nth(count)?.to_vec();
    rest.dedup_by(|a, b| (*a, *b) == (b'/', b'/'));
    (!rest.is_empty()).then_some(rest)
}

/// The path on a `diff --git` line, if it is there twice. Paths that differ are given on later lines.
pub fn repeated(line: &[u8], count: usize) -> Option<Vec<u8>> {
    let line = line.strip_suffix(b"\r\n").unwrap_or(chomp(line));
    let whole = |text: &[u8]| unquote(text).map_or_else(|| text.to_vec(), |(name, _)| name);
    memchr::memchr2_iter(b' ', b'\t', line).find_map(|space| {
        let first = strip(&whole(&line[..space]), count)?;
        (strip(&whole(&line[space + 1..]), count)? == first).then_some(first)
    })
}

/// Whether the time after a name is the start of 1970, which is how `diff -N` marks an absent file.
pub fn has_epoch(line: &[u8]) -> bool {
    let seconds = || {
        let stamp = str::from_utf8(&line[memchr::memrchr(b'\t', line)? + 1..]).ok()?;
        let [date, time, zone] = stamp.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let day = ["1969-12-31", "1970-01-01"].iter().position(|day| *day == date)? as i32 - 1;
        let (time, fraction) = time.split_once('.').unwrap_or((time, ""));
        let time = time.strip_suffix(":00").filter(|_| fraction.bytes().all(|digit| digit == b'0'))?;
        let minutes = |clock: &str| {
            clock.replace(':', "").parse::<i16>().ok().map(|n| i32::from(n / 100 * 60 + n % 100))
        };
        Some(day * 24 * 60 + minutes(time)? - minutes(zone)?)
    };
    seconds() == Some(0)
}
