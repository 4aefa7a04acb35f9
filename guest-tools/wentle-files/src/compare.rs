//! The differences between two text files, by line and within a line.

use std::borrow::Cow;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use command::Result;
use linediff::{Change, Settings};
use serde::{Deserialize, Serialize};

use crate::text::{is_line_break, with_line_feeds};
use crate::{Refusal, reply};

const MAX_BYTES: u64 = 50 << 20;
const MAX_CHARS: usize = 2_000_000;
const MAX_LINES: usize = 50_000;
/// Longer lines are not compared word by word.
const MAX_WORDED_CHARS: usize = 4096;
const CONTEXT: usize = 3;

#[derive(Deserialize)]
pub struct Compare {
    original: PathBuf,
    revised: PathBuf,
    ignore_whitespace: bool,
}

#[derive(Serialize)]
struct Comparison<'a> {
    original: &'a Side,
    revised: &'a Side,
    additions: usize,
    deletions: usize,
    hunks: Vec<Hunk<'a>>,
}

#[derive(Serialize)]
struct Side {
    path: String,
    name: String,
    /// They tell what converting a document lost, and none is converted.
    notices: [String; 0],
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct Hunk<'a> {
    header: String,
    lines: Vec<Line<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'static str,
    old_number: Option<usize>,
    new_number: Option<usize>,
    content: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    revised_content: Option<&'a str>,
    segments: Vec<Segment<'a>>,
}

#[derive(Serialize)]
struct Segment<'a> {
    text: &'a str,
    changed: bool,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let (original, revised) = (Side::load(&self.original)?, Side::load(&self.revised)?);
        let (old, new) = (original.lines(), revised.lines());
        let [old_keys, new_keys] = [&old, &new].map(|lines| self.keys(lines));
        let changes = changes(&old_keys, &new_keys);
        let groups = linediff::group(&changes, CONTEXT, |_| false);
        reply(&Comparison {
            original: &original,
            revised: &revised,
            additions: changes.iter().map(|change| change.new.len()).sum(),
            deletions: changes.iter().map(|change| change.old.len()).sum(),
            hunks: groups.into_iter().map(|changes| Hunk::new(&old, &new, changes)).collect(),
        })
    }

    /// The forms in which lines are compared.
    fn keys<'a>(&self, lines: &[&'a str]) -> Vec<Cow<'a, str>> {
        let key = |line: &&'a str| match self.ignore_whitespace {
            true => line.split_whitespace().collect(),
            false => Cow::Borrowed(*line),
        };
        lines.iter().map(key).collect()
    }
}

fn changes<T: AsRef<str>>(old: &[T], new: &[T]) -> Vec<Change> {
    let [old, new] =
        [old, new].map(|items| items.iter().map(|item| item.as_ref().as_bytes()).collect::<Vec<_>>());
    linediff::changes(&old, &new, &Settings::default())
}

impl Side {
    fn load(path: &Path) -> Result<Self> {
        let real = path.canonicalize().map_err(Refusal::at(path))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let refuse = |why| Refusal::Incomparable.because(format!("{name}: {why}"));
        if fs::metadata(&real).map_err(Refusal::at(path))?.len() > MAX_BYTES {
            return Err(refuse("a file over 50 MiB cannot be compared"));
        }
        let text = decode(&fs::read(&real).map_err(Refusal::at(path))?)
            .filter(|text| !text.contains(|c| c < ' ' && !"\t\n\x0c\r".contains(c)))
            .ok_or_else(|| refuse("a binary file cannot be compared"))?;
        let text = with_line_feeds(&text).into_owned();
        if text.chars().count() > MAX_CHARS || text.split_terminator(is_line_break).count() > MAX_LINES {
            return Err(refuse("a text over 2 million characters or 50,000 lines cannot be compared"));
        }
        Ok(Self { path: real.display().to_string(), name, notices: [], text })
    }

    fn lines(&self) -> Vec<&str> {
        self.text.split_terminator(is_line_break).collect()
    }
}

/// UTF-8, or the encoding that a byte order mark names.
fn decode(bytes: &[u8]) -> Option<String> {
    fn units<const N: usize, T>(bytes: &[u8], unit: fn([u8; N]) -> T) -> Option<impl Iterator<Item = T>> {
        let (whole, rest) = bytes.as_chunks();
        rest.is_empty().then(|| whole.iter().copied().map(unit))
    }
    let utf32 = |bytes, unit: fn(_) -> u32| units(bytes, unit)?.map(char::from_u32).collect();
    let utf16 = |bytes, unit: fn(_) -> u16| char::decode_utf16(units(bytes, unit)?).map(|c| c.ok()).collect();
    match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, rest @ ..] => utf32(rest, u32::from_be_bytes),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(String::from),
    }
}

impl<'a> Hunk<'a> {
    fn new(old: &[&'a str], new: &[&'a str], changes: &[Change]) -> Self {
        let before = CONTEXT.min(changes[0].old.start);
        let (old_start, new_start) = (changes[0].old.start - before, changes[0].new.start - before);
        let context = |(x, y): (usize, usize)| Line {
            revised_content: Some(new[y]),
            ..Line::new("context", Some(x), Some(y), old[x])
        };
        let (mut lines, mut x, mut y) = (Vec::new(), old_start, new_start);
        for change in changes {
            lines.extend((x..change.old.start).zip(y..).map(context));
            let first = lines.len();
            lines.extend(change.old.clone().map(|x| Line::new("removed", Some(x), None, old[x])));
            lines.extend(change.new.clone().map(|y| Line::new("added", None, Some(y), new[y])));
            let (removed, added) = lines[first..].split_at_mut(change.old.len());
            removed.iter_mut().zip(added).for_each(|(removed, added)| mark_words(removed, added));
            (x, y) = (change.old.end, change.new.end);
        }
        let after = CONTEXT.min(old.len() - x);
        lines.extend((x..x + after).zip(y..).map(context));
        // An empty range is named by the line before it.
        let span =
            |lines: Range<usize>| format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len());
        Self {
            header: format!("@@ -{} +{} @@", span(old_start..x + after), span(new_start..y + after)),
            lines,
        }
    }
}

impl<'a> Line<'a> {
    fn new(kind: &'static str, old: Option<usize>, new: Option<usize>, content: &'a str) -> Self {
        let [old_number, new_number] = [old, new].map(|index| index.map(|index| index + 1));
        let segments = vec![Segment { text: content, changed: false }];
        Self { kind, old_number, new_number, content, revised_content: None, segments }
    }

    /// Cuts it where runs of its `words` have changed.
    fn cut(&mut self, words: &[&str], changed: impl Iterator<Item = Range<usize>>) {
        let (mut rest, mut done) = (self.content, 0);
        let ends =
            changed.flat_map(|run| [(run.start, false), (run.end, true)]).chain([(words.len(), false)]);
        let segments = ends.map(|(end, changed)| {
            let text;
            (text, rest) = rest.split_at(words[done..end].iter().map(|word| word.len()).sum());
            done = end;
            Segment { text, changed }
        });
        self.segments = segments.filter(|segment| !segment.text.is_empty()).collect();
    }
}

fn mark_words(removed: &mut Line, added: &mut Line) {
    if [removed.content, added.content].iter().all(|line| line.chars().count() <= MAX_WORDED_CHARS) {
        let (old, new) = (words(removed.content), words(added.content));
        let changes = changes(&old, &new);
        removed.cut(&old, changes.iter().map(|change| change.old.clone()));
        added.cut(&new, changes.iter().map(|change| change.new.clone()));
    }
}

/// Splits a line into words, runs of space and single other characters.
fn words(mut line: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    while let Some(first) = line.chars().next() {
        let rest = match first {
            _ if in_word(first) => line.trim_start_matches(in_word),
            _ if first.is_whitespace() => line.trim_start(),
            _ => &line[first.len_utf8()..],
        };
        words.push(&line[..line.len() - rest.len()]);
        line = rest;
    }
    words
}
