//! Program text to tokens.

use crate::syntax::tree::Builtin;
use crate::text::Text;
use crate::{Dialect, number};

#[derive(Clone, PartialEq)]
pub enum Token {
    Number(f64),
    String(Text),
    Regex(Text),
    Name(String),
    /// A name that touches an opening parenthesis.
    FunctionName(String),
    Builtin(Builtin),
    /// A keyword, an operator or punctuation.
    Fixed(&'static str),
    Newline,
    End,
    /// Text that is no token, and why. Nothing follows it.
    Invalid(String),
}

/// A token, with the offset and the line at which it begins.
pub struct Lexeme {
    pub token: Token,
    pub offset: usize,
    pub line: u32,
}

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "BEGIN", "BEGINFILE", "END", "ENDFILE", "break", "case", "continue", "default", "delete", "do", "else",
    "exit", "for", "func", "function", "getline", "if", "in", "next", "nextfile", "print", "printf", "return",
    "switch", "while",
];

/// Those that only gawk has.
const EXTRA_KEYWORDS: &[&str] = &["BEGINFILE", "ENDFILE", "case", "default", "switch"];

/// Longer ones first.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "**=", "**", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "++", "--", "&&", "||", ">>",
    "|&", "{", "}", "(", ")", "[", "]", ";", ",", "+", "-", "*", "/", "%", "^", "!", ">", "<", "|", "?", ":",
    "~", "$", "=", "@",
];

/// A line may break after these.
const CONTINUING: &[&str] = &["{", ",", "&&", "||", "?", ":", "do", "else"];

pub fn name_length(bytes: &[u8]) -> usize {
    let length = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    if bytes.first().is_some_and(u8::is_ascii_digit) { 0 } else { length }
}

/// Likewise, for a name that may have a namespace, as `space::name` does.
pub fn qualified_length(bytes: &[u8]) -> usize {
    let first = name_length(bytes);
    match bytes[first..].strip_prefix(b"::").map(name_length) {
        Some(second @ 1..) if first > 0 => first + 2 + second,
        _ => first,
    }
}

/// Whether a namespace, or a name within one, cannot be called so.
pub fn is_reserved(name: &str) -> bool {
    KEYWORDS.contains(&name) || Builtin::named(name.as_bytes()).is_some_and(|builtin| !builtin.is_extension())
}

pub fn tokenize(source: &[u8], dialect: Dialect) -> Vec<Lexeme> {
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let (mut offset, mut line) = (0, 1);
    loop {
        let rest = &source[offset..];
        let previous = lexemes.last().map(|lexeme| &lexeme.token);
        let continues = matches!(previous, Some(Token::Fixed(fixed)) if CONTINUING.contains(fixed));
        let (token, length) = match rest {
            [] => (Some(Token::End), 0),
            [b' ' | b'\t' | b'\r', ..] => (None, 1),
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b'\r', b'\n', ..] => (None, 3),
            [b'#', ..] => (None, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'\n', ..] => ((!continues).then_some(Token::Newline), 1),
            _ => {
                let (token, length) = scan(rest, previous.is_some_and(ends_operand), dialect);
                (Some(token), length)
            }
        };
        if let Some(token) = token {
            let is_last = matches!(token, Token::End | Token::Invalid(_));
            lexemes.push(Lexeme { token, offset, line });
            if is_last {
                return lexemes;
            }
        }
        line += rest[..length].iter().filter(|&&byte| byte == b'\n').count() as u32;
        offset += length;
    }
}

/// Whether a slash after this token divides.
fn ends_operand(token: &Token) -> bool {
    match token {
        Token::Fixed(fixed) => matches!(*fixed, ")" | "]" | "++" | "--"),
        Token::Newline => false,
        _ => true,
    }
}

fn scan(rest: &[u8], after_operand: bool, dialect: Dialect) -> (Token, usize) {
    let has_bases = dialect == Dialect::Gnu;
    let invalid = |why: &str| (Token::Invalid(why.into()), 0);
    match rest {
        [b'"', body @ ..] => match string_length(body) {
            Some(length) => (Token::String(unescape(&body[..length])), length + 2),
            None => invalid("unterminated string"),
        },
        [b'/', body @ ..] if !after_operand => match regex_length(body) {
            Some(length) => (Token::Regex(join_lines(&body[..length])), length + 2),
            None => invalid("unterminated regexp"),
        },
        [b'0', b'x' | b'X', first, ..] if has_bases && first.is_ascii_hexdigit() => {
            let length = 2 + rest[2..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            (Token::Number(number::parse_any_base(&rest[..length])), length)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let digits = &rest[..number::decimal_length(rest)];
            let number = if has_bases { number::parse_any_base(digits) } else { number::parse(digits).0 };
            (Token::Number(number), digits.len())
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let (name, after) = rest.split_at(qualified_length(rest));
            (word(name, after.starts_with(b"("), dialect), name.len())
        }
        _ => match OPERATORS.iter().find(|operator| rest.starts_with(operator.as_bytes())) {
            Some(operator) => (Token::Fixed(operator), operator.len()),
            None if rest[0] == b'\\' => invalid("backslash not last character on line"),
            None => invalid(&format!("invalid char '{}' in expression", rest[..1].escape_ascii())),
        },
    }
}

pub fn word(name: &[u8], is_called: bool, dialect: Dialect) -> Token {
    let is_gnu = dialect == Dialect::Gnu;
    let keyword = KEYWORDS.iter().find(|keyword| keyword.as_bytes() == name);
    if let Some(keyword) = keyword.filter(|keyword| is_gnu || !EXTRA_KEYWORDS.contains(keyword)) {
        return Token::Fixed(keyword);
    }
    let owned = String::from_utf8_lossy(name).into_owned();
    match Builtin::named(name).filter(|builtin| is_gnu || !builtin.is_extension()) {
        Some(builtin) => Token::Builtin(builtin),
        None if is_called => Token::FunctionName(owned),
        None => Token::Name(owned),
    }
}

fn string_length(body: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        match body.get(length)? {
            b'"' => return Some(length),
            b'\n' => return None,
            b'\\' if body[length..].starts_with(b"\\\r\n") => length += 3,
            b'\\' => length += 2,
            _ => length += 1,
        }
    }
}

fn regex_length(body: &[u8]) -> Option<usize> {
    let (mut length, mut brackets) = (0, 0);
    loop {
        length += match *body.get(length..)? {
            [] | [b'\n', ..] => return None,
            [b'/', ..] if brackets == 0 => return Some(length),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'[', ref after @ ..] if brackets == 0 || after.starts_with(b":") => {
                brackets += 1;
                // A closing bracket that comes first is a member.
                1 + [&b"]"[..], b"^]"]
                    .iter()
                    .find(|start| after.starts_with(start))
                    .map_or(0, |start| start.len())
            }
            [b']', ..] if brackets > 0 => {
                brackets -= 1;
                1
            }
            _ => 1,
        };
    }
}

/// Drops each line end that has a backslash before it.
fn join_lines(mut rest: &[u8]) -> Text {
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (kept, skipped) = match rest {
            [] => return bytes.into(),
            [b'\\', b'\n', ..] => (0, 2),
            [b'\\', b'\r', b'\n', ..] => (0, 3),
            [b'\\', _, ..] => (2, 0),
            _ => (1, 0),
        };
        bytes.extend(&rest[..kept]);
        rest = &rest[kept + skipped..];
    }
}

/// Reads the escape that follows a backslash: the byte that it stands for, and its length.
pub fn escape(after: &[u8]) -> Option<(u8, usize)> {
    let in_base = |skip: usize, base: u32, most: usize| {
        let digits = after[skip..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(base));
        let (value, length) =
            digits.fold((0, skip), |(value, length), digit| (value * base + digit, length + 1));
        (length > skip).then_some((value as u8, length))
    };
    match after.first()? {
        b'x' => in_base(1, 16, 2),
        b'0'..=b'7' => in_base(0, 8, 3),
        letter => Some((b"\x07\x08\x0c\n\r\t\x0b"[memchr::memchr(*letter, b"abfnrtv")?], 1)),
    }
}

/// Replaces the escapes in a string constant or a command-line assignment.
pub fn unescape(mut rest: &[u8]) -> Text {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((&byte, after)) = rest.split_first() {
        let (byte, length) = match (byte, after.first()) {
            (b'\\', Some(b'\n')) => (None, 1),
            (b'\\', _) if after.starts_with(b"\r\n") => (None, 2),
            (b'\\', Some(&next)) => {
                escape(after).map_or((Some(next), 1), |(byte, length)| (Some(byte), length))
            }
            _ => (Some(byte), 0),
        };
        bytes.extend(byte);
        rest = &after[length..];
    }
    bytes.into()
}
