//! Ed scripts, as `diff -e` writes them. No editor runs, so a patch cannot make it do anything else.

use std::path::Path;

use command::{Context, Error, Result, quote};

use super::originals::Original;
use super::settings::Settings;
use super::store::Store;

/// The numbers, if any, and the letter of a command such as `2,3c`.
fn command(line: &[u8]) -> Option<(Option<(usize, usize)>, u8)> {
    let (&letter @ (b'a' | b'c' | b'd' | b'i'), range) = line.trim_ascii_end().split_last()? else {
        return None;
    };
    let range = str::from_utf8(range).ok()?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    Some((if range.is_empty() { None } else { Some((first.parse().ok()?, last.parse().ok()?)) }, letter))
}

/// The lines of the script in `patch`, if it has one.
pub fn script(patch: &[u8]) -> Option<Vec<&[u8]>> {
    let mut lines = linediff::lines(patch);
    let start = lines.iter().position(|line| matches!(command(line), Some((Some(_), _))))?;
    Some(lines.split_off(start))
}

pub fn apply(settings: &Settings, store: &mut Store, path: &Path, script: &[&[u8]]) -> Result<()> {
    let original = Original::read(path).context(|| format!("Can't open file {} ", quote::if_needed(path)))?;
    let text = edit(linediff::lines(&original.text), script)?;
    if let Some(output) = &settings.output {
        return store.append(output, &text);
    }
    if settings.backs_up {
        store.back_up(path, &original.text, original.mode)?;
    }
    store.replace(path, &text, original.mode)
}

fn edit<'a>(mut lines: Vec<&'a [u8]>, script: &[&'a [u8]]) -> Result<Vec<u8>> {
    let (mut script, mut current) = (script.iter().copied(), lines.len());
    while let Some(line) = script.next() {
        let invalid = || Error::new(format!("invalid ed command: {}", line.trim_ascii_end().escape_ascii()));
        if line.trim_ascii_end() == b"s/.//" {
            let last = lines[..current].last_mut().ok_or_else(invalid)?;
            *last = last.get(1..).ok_or_else(invalid)?;
            continue;
        } else if matches!(line.trim_ascii_end(), b"" | b"w" | b"q") {
            continue;
        }
        let (range, letter) = command(line).ok_or_else(invalid)?;
        let (first, last) = range.unwrap_or((current, current));
        let replaced = match letter {
            b'a' => last..last,
            b'i' => last.saturating_sub(1)..last.saturating_sub(1),
            _ => first.checked_sub(1).ok_or_else(invalid)?..last,
        };
        lines.get(replaced.clone()).ok_or_else(invalid)?;
        let mut added = Vec::new();
        if letter != b'd' {
            let mut next = || script.next().ok_or_else(|| Error::new("unexpected end of file in patch"));
            while let Some(text) = Some(next()?).filter(|&text| !matches!(text, b"." | b".\n")) {
                added.push(text);
            }
        }
        current = replaced.start + added.len();
        lines.splice(replaced, added);
    }
    // As ed does, this ends an unfinished last line.
    let ended = |line: &'a [u8]| [line.strip_suffix(b"\n").unwrap_or(line), b"\n"];
    Ok(lines.into_iter().flat_map(ended).collect::<Vec<_>>().concat())
}
