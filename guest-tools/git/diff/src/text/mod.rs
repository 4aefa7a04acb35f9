//! Comparing two texts. Nothing here knows of repositories.

mod anchored;
mod edits;
mod functions;
mod hunks;
mod merge;

mod similarity;
mod whitespace;

pub use edits::{Algorithm, Blanks, Comparison, Edit, without_common_tail};
pub use functions::{Functions, words_of_language};
pub use hunks::{Hunk, Layout, Texts};
pub use linediff::{Kind, lines};
pub use merge::{Favour, MergeRules, Merged, Style, merge};
pub use similarity::{Fingerprint, Score};
pub use whitespace::{Faults, WhitespaceRule, blank_lines_added_at_end};

/// Git's white space, which has neither the form feed nor the vertical tab.
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Whether `text` has only white space.
pub fn is_blank(text: &[u8]) -> bool {
    text.iter().all(is_space)
}

/// `text` without white space at its end.
pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !is_space(byte)).map_or(0, |at| at + 1)]
}

/// A line without its newline.
pub fn chomp(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// Whether there is a NUL near the start.
pub fn looks_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}

/// How many columns `text` takes on a terminal. Colour sequences take none, and an invalid byte one.
pub fn width(text: &[u8]) -> usize {
    let mut total = 0;
    for chunk in text.utf8_chunks() {
        let mut characters = chunk.valid().chars();
        while let Some(character) = characters.next() {
            if character == '\x1b' && characters.as_str().starts_with('[') {
                characters.find(|&character| character == 'm');
            } else {
                total += unicode_width::UnicodeWidthChar::width(character).unwrap_or(0);
            }
        }
        total += chunk.invalid().len();
    }
    total
}

/// How many decimal digits `number` has.
pub fn digits(number: usize) -> usize {
    number.max(1).ilog10() as usize + 1
}

/// The options with which git compiles a user's pattern.
pub fn regex_options(syntax: posix_regex::Syntax) -> posix_regex::Options {
    posix_regex::Options {
        syntax,
        utf8: command::locale::is_utf8(),
        multi_line: Some(b'\n'),
        ..Default::default()
    }
}
