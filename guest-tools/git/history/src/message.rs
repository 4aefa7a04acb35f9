//! The parts of a commit message, and ways to lay them out.

use git_diff::put;
use git_diff::text::{is_blank, is_space, lines, trim_end, width};
use git_repo::{BString, ByteSlice};

/// `text` from its first line that is not blank.
pub fn skip_blank_lines(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|byte| !is_space(byte)).unwrap_or(text.len());
    if start == text.len() {
        &[]
    } else {
        &text[memchr::memrchr(b'\n', &text[..start]).map_or(0, |at| at + 1)..]
    }
}

/// The first paragraph on one line, and what follows it.
pub fn subject_and_body(message: &[u8]) -> (Vec<u8>, &[u8]) {
    let message = skip_blank_lines(message);
    let paragraph = message.split_inclusive(|&byte| byte == b'\n').take_while(|line| !is_blank(line));
    let length = paragraph.clone().map(<[u8]>::len).sum();
    (paragraph.map(trim_end).collect::<Vec<_>>().join(&b' '), skip_blank_lines(&message[length..]))
}

/// The first paragraph on one line.
pub fn subject(message: &[u8]) -> BString {
    subject_and_body(message).0.into()
}

/// The first line of the subject, made fit for a file name.
pub fn slug(message: &[u8]) -> Vec<u8> {
    let line = skip_blank_lines(message).split(|&byte| byte == b'\n').next().unwrap_or_default();
    let words = line.split(|byte| !byte.is_ascii_alphanumeric() && !b"._".contains(byte));
    let mut slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(&b'-');
    slug.dedup_by(|a, b| (*a, *b) == (b'.', b'.'));
    slug.truncate(slug.iter().rposition(|byte| !b".-".contains(byte)).map_or(0, |at| at + 1));
    slug
}

/// An entry of the last paragraph, with its continuation lines.
pub struct Trailer {
    /// Absent if the entry is not of the form `Key: value`.
    pub key: Option<Vec<u8>>,
    /// The rest, without white space around it.
    pub value: Vec<u8>,
}

/// The last paragraph, if it is made of trailers, or a quarter of it is and one of them is git's own.
pub fn trailer_block(message: &[u8]) -> Vec<&[u8]> {
    let mut all = lines(skip_blank_lines(message));
    all.truncate(all.iter().rposition(|line| !is_blank(line)).map_or(0, |at| at + 1));
    let Some(blank) = all.iter().rposition(|line| is_blank(line)) else { return Vec::new() };
    let block = all.split_off(blank + 1);
    let is_own = |line: &[u8]| {
        line.starts_with(b"Signed-off-by: ") || line.starts_with(b"(cherry picked from commit ")
    };
    let entries = || block.iter().filter(|line| !is_space(&line[0]));
    let trailers = entries().filter(|line| is_own(line) || split_trailer(line).is_some()).count();
    let others = entries().count() - trailers;
    let is_block =
        trailers > 0 && (others == 0 || entries().any(|line| is_own(line)) && trailers * 3 >= others);
    if is_block { block } else { Vec::new() }
}

/// The entries of a [`trailer_block`].
pub fn trailers(block: &[&[u8]]) -> Vec<Trailer> {
    let entry = |lines: &[&[u8]]| {
        let text = lines.concat();
        let (key, value) =
            split_trailer(&text).map_or((None, &text[..]), |(key, value)| (Some(key.to_vec()), value));
        Trailer { key, value: value.trim_ascii().to_vec() }
    };
    block.chunk_by(|_, next| is_space(&next[0])).map(entry).collect()
}

fn split_trailer(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = memchr::memchr(b':', line)?;
    let key = trim_end(&line[..colon]);
    let is_key = !key.is_empty() && key.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    is_key.then_some((key, &line[colon + 1..]))
}

/// A line with its tabs replaced by spaces.
pub fn expand_tabs(out: &mut Vec<u8>, line: &[u8], stops: usize) {
    for part in line.split_inclusive(|&byte| byte == b'\t') {
        match part.strip_suffix(b"\t") {
            Some(text) if stops > 0 => put!(out, text, " ".repeat(stops - width(text) % stops)),
            _ => put!(out, part),
        }
    }
}

/// How to fill paragraphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrap {
    /// The longest line, or zero to keep the lines as they are.
    pub width: usize,
    /// The indentation of the first line.
    pub first: usize,
    /// That of the others.
    pub rest: usize,
}

impl Wrap {
    /// Reads `WIDTH[,FIRST[,REST]]`. What is left out stays as in `self`.
    pub fn with(mut self, text: &str) -> Option<Self> {
        let mut fields = text.split(',');
        for (slot, field) in [&mut self.width, &mut self.first, &mut self.rest].into_iter().zip(&mut fields) {
            if !field.is_empty() {
                *slot = field.parse::<u16>().ok()?.into();
            }
        }
        fields.next().is_none().then_some(self)
    }

    /// Appends `text`, filled. A line that starts with a letter or digit runs on from the one before.
    pub fn fill(&self, out: &mut Vec<u8>, text: &[u8]) {
        let mut margin = self.first;
        let mut indent = |out: &mut Vec<u8>| {
            out.extend(std::iter::repeat_n(b' ', margin));
            std::mem::replace(&mut margin, self.rest)
        };
        let mut rest = text;
        while !rest.is_empty() {
            let runs_on =
                |at: usize| self.width > 0 && rest.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
            let end = memchr::memchr_iter(b'\n', rest).find(|&at| !runs_on(at)).unwrap_or(rest.len());
            let (paragraph, mut column) = (rest[..end].replace("\n", " "), indent(out));
            // Each word is taken with the space before it.
            for (index, mut word) in paragraph.chunk_by(|_, next| !is_space(next)).enumerate() {
                let advance = |column: usize, word: &[u8]| {
                    width(word) + if word.starts_with(b"\t") { (column | 7) + 1 } else { column }
                };
                if self.width > 0 && index > 0 && advance(column, word) > self.width {
                    out.push(b'\n');
                    (word, column) = (&word[1..], indent(out));
                }
                put!(out, word);
                column = advance(column, word);
            }
            rest = &rest[end..];
            out.extend(rest.split_off_first());
            // As in git, the break takes one more blank with it.
            if self.width > 0 && rest.first().is_some_and(is_space) {
                out.extend(rest.split_off_first().filter(|&&blank| blank == b'\n'));
            }
        }
    }
}
