//! Brace expansion. It works on a word's text, so that `$a{b,c}` names the variables `ab` and `ac`.

use std::cell::OnceCell;
use std::io::Write;
use std::ops::Range;

use crate::error::TOO_DEEP;
use crate::words::{Words, is_ordinary};
use crate::{Bytes, MAX_NESTING, Options, Word, WordKind, WordPart};

/// A word with a brace expansion.
#[derive(Debug)]
pub struct Braces {
    text: Bytes,
    pieces: Box<[Piece]>,
    line: u32,
    options: Options,
    verbatim: OnceCell<Word>,
}

/// One result of a brace expansion.
#[derive(Clone, Copy, Debug)]
pub enum BraceItem<'a> {
    /// A finished field, never empty.
    Field(&'a [u8]),
    /// A word to expand further; never [`WordKind::Braces`].
    Word(&'a Word),
}

#[derive(Debug)]
enum Piece {
    Text(Range<usize>),
    Alternatives(Box<[Box<[Piece]>]>),
    Sequence(Sequence),
}

/// `{1..9..2}` or `{a..z}`.
#[derive(Clone, Copy, Debug)]
struct Sequence {
    first: i64,
    step: i64,
    /// The index of the last item.
    last: u64,
    /// The width to pad numbers to; `None` for letters.
    width: Option<usize>,
}

/// A pair of braces that expands.
struct Group {
    open: usize,
    /// The positions of its commas and of its closing brace.
    ends: Vec<usize>,
    sequence: Option<Sequence>,
}

/// Which alternative of one group is being produced.
struct Choice {
    index: u64,
    last: u64,
}

impl Braces {
    /// The kind of the word at `range`, if it has a brace expansion.
    pub(crate) fn parse(words: &mut Words<'_>, range: Range<usize>) -> Option<WordKind> {
        let text = Some(&words.text[range.clone()]).filter(|text| text.contains(&b'{'))?;
        let groups = Some(find_groups(words, range)).filter(|groups| !groups.is_empty())?;
        let Some(pieces) = pieces(0..text.len(), &mut groups.as_slice(), 0) else {
            return Some(WordKind::Parts(Box::new([WordPart::Error(TOO_DEEP.as_bytes().into())])));
        };
        let (line, options) = (words.line(), words.options());
        Some(WordKind::Braces(Box::new(Self {
            text: text.into(),
            pieces,
            line,
            options,
            verbatim: OnceCell::new(),
        })))
    }

    /// Calls `each` with every result in order, until it fails.
    pub fn expand<E>(&self, mut each: impl FnMut(BraceItem<'_>) -> Result<(), E>) -> Result<(), E> {
        // An odometer with one wheel for each group on the current path.
        let mut choices = Vec::new();
        let mut text = Vec::new();
        loop {
            text.clear();
            self.render(&self.pieces, &mut choices, &mut 0, &mut text);
            if !text.iter().all(|&byte| is_ordinary(byte)) {
                each(BraceItem::Word(&self.word(&text)))?;
            } else if !text.is_empty() {
                each(BraceItem::Field(&text))?;
            }
            while choices.pop_if(|choice| choice.index == choice.last).is_some() {}
            match choices.last_mut() {
                Some(choice) => choice.index += 1,
                None => return Ok(()),
            }
        }
    }

    /// The word with its braces taken literally, for `set +B`.
    pub fn verbatim(&self) -> &Word {
        self.verbatim.get_or_init(|| self.word(&self.text))
    }

    fn word(&self, text: &[u8]) -> Word {
        Words::new(text, self.line, self.options, 0).brace_result()
    }

    fn render(&self, pieces: &[Piece], choices: &mut Vec<Choice>, used: &mut usize, out: &mut Vec<u8>) {
        for piece in pieces {
            let mut choose = |last| {
                if *used == choices.len() {
                    choices.push(Choice { index: 0, last });
                }
                *used += 1;
                choices[*used - 1].index
            };
            match piece {
                Piece::Text(range) => out.extend_from_slice(&self.text[range.clone()]),
                Piece::Sequence(sequence) => sequence.render(choose(sequence.last), out),
                Piece::Alternatives(alternatives) => {
                    let index = choose(alternatives.len() as u64 - 1);
                    self.render(&alternatives[index as usize], choices, used, out);
                }
            }
        }
    }
}

/// The groups in `range`, ordered by their opening braces, with positions relative to its start.
fn find_groups(words: &mut Words<'_>, range: Range<usize>) -> Vec<Group> {
    let text = &words.text[range.clone()];
    let (mut groups, mut open) = (Vec::new(), Vec::new());
    let mut at = 0;
    while at < text.len() {
        match (text[at], open.last()) {
            (b'{', _) => {
                open.push(groups.len());
                groups.push(Group { open: at, ends: Vec::new(), sequence: None });
            }
            (b',', Some(&index)) => groups[index].ends.push(at),
            (b'}', Some(&index)) => {
                let is_innermost = index + 1 == groups.len();
                let group = &mut groups[index];
                group.sequence = is_innermost.then(|| Sequence::parse(&text[group.open + 1..at])).flatten();
                // The outermost group runs on to a brace that follows a comma, unless it is `{}` and leads the word.
                let runs_on = open.len() == 1 && group.ends.is_empty() && group.sequence.is_none() && at > 1;
                if !runs_on {
                    group.ends.push(at);
                    open.pop();
                }
            }
            _ => {}
        }
        at = words.step(range.start + at, range.end) - range.start;
    }
    groups.retain(|group| match group.ends[..] {
        [] => false,
        [_] => group.sequence.is_some(),
        [.., last] => text[last] == b'}',
    });
    groups
}

/// The pieces of `range`, taking the groups in it from the front of `groups`; `None` if they nest too deeply.
fn pieces(range: Range<usize>, groups: &mut &[Group], depth: u32) -> Option<Box<[Piece]>> {
    if depth > MAX_NESTING {
        return None;
    }
    let mut result = Vec::new();
    let mut at = range.start;
    while let [group, rest @ ..] = *groups
        && group.open < range.end
    {
        *groups = rest;
        result.extend((at < group.open).then_some(Piece::Text(at..group.open)));
        at = group.open + 1;
        let mut alternatives = Vec::new();
        for &end in &group.ends {
            alternatives.push(pieces(at..end, groups, depth + 1)?);
            at = end + 1;
        }
        result.push(group.sequence.map_or_else(|| Piece::Alternatives(alternatives.into()), Piece::Sequence));
    }
    result.extend((at < range.end).then_some(Piece::Text(at..range.end)));
    Some(result.into())
}

impl Sequence {
    fn parse(text: &[u8]) -> Option<Self> {
        let (from, rest) = str::from_utf8(text).ok()?.split_once("..")?;
        let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
        let (first, end, width) = match (from.as_bytes(), to.as_bytes()) {
            (&[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
                (from.into(), to.into(), None)
            }
            _ => {
                let is_padded =
                    |number: &str| matches!(number.as_bytes(), [b'0', _, ..] | [b'-', b'0', _, ..]);
                let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
                (from.parse::<i64>().ok()?, to.parse::<i64>().ok()?, Some(width))
            }
        };
        let stride = step.parse::<i64>().ok()?.checked_abs()?.max(1);
        let last = first.abs_diff(end) / stride.unsigned_abs();
        // Bash leaves a sequence alone if it has more items than an `int` can count.
        (last < i32::MAX as u64).then_some(Self {
            first,
            step: if end < first { -stride } else { stride },
            last,
            width,
        })
    }

    fn render(self, index: u64, out: &mut Vec<u8>) {
        let value = self.first.wrapping_add(self.step.wrapping_mul(index as i64));
        match (self.width, value as u8) {
            (Some(width), _) => {
                let digits = value.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1;
                out.extend((value < 0).then_some(b'-'));
                out.extend(std::iter::repeat_n(b'0', width.saturating_sub(digits + usize::from(value < 0))));
                // Writing to a vector cannot fail.
                let _ = write!(out, "{}", value.unsigned_abs());
            }
            // `{Z..a}` passes through these two.
            (None, b'\\') => out.extend_from_slice(b"''"),
            (None, b'`') => out.extend_from_slice(b"\\`"),
            (None, letter) => out.push(letter),
        }
    }
}
