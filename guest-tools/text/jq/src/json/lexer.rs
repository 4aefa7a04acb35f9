//! A stream of bytes to JSON tokens.

use std::io::{BufRead, Read};

use command::Reader;

use crate::value::{Value, number};

/// Begins each text of a sequence (RFC 7464).
pub const RECORD_SEPARATOR: u8 = 0x1e;

pub enum Token {
    Scalar(Value),
    Punctuation(u8),
    End,
}

pub struct Lexer<R> {
    pub reader: Reader<R>,
    /// How many lines have been passed.
    pub lines: usize,
    column: usize,
    /// The last token was a bare word, which jq notices only at the byte after it.
    after_word: bool,
    pub is_sequence: bool,
}

impl<R: Read> Lexer<R> {
    pub fn new(reader: Reader<R>) -> Self {
        Self { reader, lines: 0, column: 0, after_word: false, is_sequence: false }
    }

    fn advance(&mut self, length: usize) {
        self.reader.consume(length);
        self.column += length;
    }

    /// Advances over text that may hold line ends.
    fn skip(&mut self, length: usize) {
        for &byte in &self.reader.unread()[..length] {
            (self.lines, self.column) =
                if byte == b'\n' { (self.lines + 1, 0) } else { (self.lines, self.column + 1) };
        }
        self.reader.consume(length);
    }

    fn read_more(&mut self) -> Result<bool, String> {
        self.reader.read_more().map_err(|error| command::error_text(&error))
    }

    /// The offset of the first unread byte from `from` on that is `wanted`, unless the input ends first.
    #[inline]
    fn find(&mut self, mut from: usize, wanted: impl Fn(u8) -> bool) -> Result<Option<usize>, String> {
        loop {
            let unread = self.reader.unread();
            if let Some(offset) =
                unread.get(from..).and_then(|rest| rest.iter().position(|&byte| wanted(byte)))
            {
                return Ok(Some(from + offset));
            }
            from = from.max(unread.len());
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    pub fn token(&mut self) -> Result<Token, String> {
        self.after_word = false;
        loop {
            match *self.reader.unread() {
                [] => {
                    if !self.read_more()? {
                        return Ok(Token::End);
                    }
                }
                [b' ' | b'\t' | b'\r', ..] => self.advance(1),
                [b'\n', ..] => self.skip(1),
                [RECORD_SEPARATOR, ..] if self.is_sequence => self.advance(1),
                [0xef, 0xbb, 0xbf, ..] if self.lines + self.column == 0 => self.reader.consume(3),
                [byte @ (b'[' | b']' | b'{' | b'}' | b':' | b','), ..] => {
                    self.advance(1);
                    return Ok(Token::Punctuation(byte));
                }
                [b'"', ..] => return self.string().map(Token::Scalar),
                _ => return self.word().map(Token::Scalar),
            }
        }
    }

    fn string(&mut self) -> Result<Value, String> {
        let (mut from, mut is_plain) = (1, true);
        let end = loop {
            let Some(at) = self.find(from, |byte| matches!(byte, b'"' | b'\\' | ..b' '))? else {
                self.skip(self.reader.unread().len());
                return Err(self.error("Unfinished string at EOF"));
            };
            match self.reader.unread()[at] {
                b'"' => break at,
                byte => (from, is_plain) = (at + 1 + usize::from(byte == b'\\'), false),
            }
        };
        let body = &self.reader.unread()[1..end];
        if is_plain {
            let value = Value::lossy(body);
            self.advance(end + 1);
            return Ok(value);
        }
        let text = match body.iter().any(|&byte| byte < b' ') {
            true => Err("Invalid string: control characters from U+0000 through U+001F must be escaped"),
            false => unescape(&String::from_utf8_lossy(body)),
        };
        self.skip(end + 1);
        text.map(Value::from).map_err(|why| self.error(why))
    }

    fn word(&mut self) -> Result<Value, String> {
        let ends_word = |byte| {
            matches!(
                byte,
                b' ' | b'\t'
                    | b'\r'
                    | b'\n'
                    | b'"'
                    | b'['
                    | b']'
                    | b'{'
                    | b'}'
                    | b':'
                    | b','
                    | RECORD_SEPARATOR
            )
        };
        let length = self.find(1, ends_word)?.unwrap_or(self.reader.unread().len());
        let value = match &self.reader.unread()[..length] {
            b"null" => Ok(Value::Null),
            b"true" => Ok(true.into()),
            b"false" => Ok(false.into()),
            [b't' | b'f', ..] | [b'n', b'u', ..] => Err("Invalid literal"),
            [b'\'', ..] => Err("Invalid string literal; expected \", but got '"),
            word => number::parse(word).ok_or("Invalid numeric literal"),
        };
        self.advance(length);
        self.after_word = true;
        value.map_err(|why| self.error(why))
    }

    /// Adds the position to a message.
    #[cold]
    pub fn error(&mut self, why: &str) -> String {
        let at_end = if self.after_word && self.reader.unread().is_empty() { " at EOF" } else { "" };
        self.skip(self.reader.unread().len().min(self.after_word.into()));
        format!("{why}{at_end} at line {}, column {}", self.lines + 1, self.column)
    }

    /// Skips to the next text of a sequence.
    pub fn resynchronize(&mut self) {
        let found = self.find(0, |byte| byte == RECORD_SEPARATOR).unwrap_or_default();
        self.skip(found.unwrap_or(self.reader.unread().len()));
    }
}

/// Replaces the escapes in what stands between a string's quotes.
pub fn unescape(mut rest: &str) -> Result<String, &'static str> {
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (c, length) = match escape.bytes().next() {
            Some(b'u') => unicode_escape(escape)?,
            Some(byte @ (b'"' | b'\\' | b'/')) => (byte.into(), 1),
            Some(b'b') => ('\x08', 1),
            Some(b'f') => ('\x0c', 1),
            Some(b'n') => ('\n', 1),
            Some(b'r') => ('\r', 1),
            Some(b't') => ('\t', 1),
            _ => return Err("Invalid escape"),
        };
        text.push(c);
        rest = &escape[length..];
    }
    Ok(text + rest)
}

/// Reads `uXXXX`, and the second half if that is half of a pair.
fn unicode_escape(escape: &str) -> Result<(char, usize), &'static str> {
    let unit = |digits: &str| digits.chars().try_fold(0, |sum, digit| Some(sum * 16 + digit.to_digit(16)?));
    let first = unit(escape.get(1..5).ok_or("Invalid \\uXXXX escape")?)
        .ok_or("Invalid characters in \\uXXXX escape")?;
    let (code, length) = match (first, escape.get(5..11).and_then(|next| unit(next.strip_prefix("\\u")?))) {
        (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) => {
            (0x10000 + ((first & 0x3ff) << 10 | second & 0x3ff), 11)
        }
        (0xd800..0xdc00, _) => return Err("Invalid \\uXXXX\\uXXXX surrogate pair escape"),
        _ => (first, 5),
    };
    Ok((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), length))
}
