//! Steps through a line by what shows as one character. A byte that is not UTF-8 is a character of its own.

use command::locale::first_char;
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Blank,
    Word,
    Other,
}

/// The end of a line counts as blank.
pub fn class_at(text: &[u8], at: usize) -> Class {
    match first_char(&text[at..]) {
        _ if at == text.len() => Class::Blank,
        Some(' ' | '\t') => Class::Blank,
        Some(c) if c.is_alphanumeric() || c == '_' => Class::Word,
        _ => Class::Other,
    }
}

fn combining_at(text: &[u8], at: usize) -> Option<char> {
    first_char(&text[at..]).filter(|c| !c.is_control() && c.width() == Some(0))
}

/// Where the character at `at` ends, with its combining marks.
pub fn next(text: &[u8], at: usize) -> usize {
    let mut end = text.len().min(at + first_char(&text[at..]).map_or(1, char::len_utf8));
    while let Some(mark) = combining_at(text, end) {
        end += mark.len_utf8();
    }
    end
}

/// Where the character that ends at or covers `at` starts.
pub fn previous(text: &[u8], mut at: usize) -> usize {
    while at > 0 {
        let covers = |start: &usize| first_char(&text[*start..]).is_some_and(|c| start + c.len_utf8() >= at);
        at = (at.saturating_sub(4)..at).find(covers).unwrap_or(at - 1);
        if combining_at(text, at).is_none() {
            break;
        }
    }
    at
}

/// Where each character starts.
pub fn starts(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(next(text, at))).take_while(|&at| at < text.len())
}

pub fn indent_len(text: &[u8]) -> usize {
    text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Changes each valid character.
pub fn convert(text: &[u8], change: impl Fn(char) -> String) -> Vec<u8> {
    let chunks = text.utf8_chunks();
    chunks
        .flat_map(|chunk| {
            [chunk.valid().chars().map(&change).collect::<String>().as_bytes(), chunk.invalid()].concat()
        })
        .collect()
}

pub fn upper(c: char) -> String {
    c.to_uppercase().collect()
}

pub fn lower(c: char) -> String {
    c.to_lowercase().collect()
}
