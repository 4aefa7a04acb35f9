//! Program text to tokens, one at a time.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Number(&'a str),
    /// Keywords too, since they may be keys.
    Name(&'a str),
    Field(&'a str),
    Variable(&'a str),
    Format(&'a str),
    /// An operator, punctuation, or the quote that opens a string.
    Symbol(&'a str),
    Invalid,
    End,
}

/// Longer ones first.
#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "?//", "//=", "|=", "+=", "-=", "*=", "/=", "%=", "==", "!=", "<=", ">=", "//", "..", ".", "[", "]", "{", "}",
    "(", ")", "|", ",", ":", ";", "=", "<", ">", "+", "-", "*", "/", "%", "?", "\"",
];

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "and", "as", "break", "catch", "def", "elif", "else", "end", "foreach", "if", "import", "include", "label",
    "module", "or", "reduce", "then", "try",
];

/// The text after any blanks and comments. An unpaired backslash continues a comment on the next line.
pub fn skip_blanks(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_ascii_start();
        if !rest.starts_with('#') {
            return rest;
        }
        loop {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            rest = after;
            if line.trim_end_matches('\r').bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
                break;
            }
        }
    }
}

fn word_length(text: &str) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.starts_with(|c: char| c.is_ascii_digit()) { 0 } else { length }
}

/// A word, with any `module::` before it.
fn name(text: &str) -> &str {
    let mut end = word_length(text);
    while let Some(length @ 1..) = text[end..].strip_prefix("::").map(word_length).filter(|_| end > 0) {
        end += 2 + length;
    }
    &text[..end]
}

fn number(text: &str) -> &str {
    let digits_end = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits_end(0);
    let end = if text[whole..].starts_with('.') { digits_end(whole + 1) } else { whole };
    &text[..match text.as_bytes()[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_end(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(end + 2),
        _ => end,
    }]
}

/// The token that `text` begins with, and its length.
pub fn scan(text: &str) -> (Token<'_>, usize) {
    let after = text.get(1..).unwrap_or_default();
    let token = match text.as_bytes() {
        [] => Token::End,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Token::Number(number(text)),
        [b'.', ..] if word_length(after) > 0 => Token::Field(&after[..word_length(after)]),
        [b'$', ..] if word_length(after) > 0 => Token::Variable(name(after)),
        [b'@', ..] if word_length(after) > 0 => Token::Format(name(after)),
        _ if word_length(text) > 0 => Token::Name(name(text)),
        _ => SYMBOLS
            .iter()
            .find(|symbol| text.starts_with(**symbol))
            .map_or(Token::Invalid, |symbol| Token::Symbol(symbol)),
    };
    let length = match token {
        Token::Number(text) | Token::Name(text) | Token::Symbol(text) => text.len(),
        Token::Field(name) | Token::Variable(name) | Token::Format(name) => 1 + name.len(),
        Token::Invalid | Token::End => text.chars().next().map_or(0, char::len_utf8),
    };
    (token, length)
}

/// As jq's syntax errors name it.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(_) => f.write_str("LITERAL"),
            Self::Name(name) if KEYWORDS.contains(name) => f.write_str(name),
            Self::Name(_) => f.write_str("IDENT"),
            Self::Field(_) => f.write_str("FIELD"),
            Self::Variable(_) => f.write_str("BINDING"),
            Self::Format(_) => f.write_str("FORMAT"),
            Self::Symbol("\"") => f.write_str("QQSTRING_START"),
            Self::Symbol(symbol) if symbol.len() > 1 => f.write_str(symbol),
            Self::Symbol(symbol) => write!(f, "'{symbol}'"),
            Self::Invalid => f.write_str("INVALID_CHARACTER"),
            Self::End => f.write_str("end of file"),
        }
    }
}
