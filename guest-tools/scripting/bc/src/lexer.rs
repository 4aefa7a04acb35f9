//! Tokens, read no further ahead than the current line, so that a session answers as it goes.

use std::io::BufRead;

use command::Reader;

#[derive(Clone, PartialEq)]
pub enum Token {
    Number(String),
    Name(String),
    Text(Vec<u8>),
    /// A keyword, an operator, punctuation or a line end.
    Fixed(&'static str),
    Illegal(u8),
    End,
}

#[rustfmt::skip]
const KEYWORDS: &[&str] =
    &["auto", "break", "continue", "define", "else", "for", "halt", "if", "print", "quit", "return", "while"];

/// Longer ones first.
#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "&&", "||", "+", "-", "*", "/", "%",
    "^", "=", "<", ">", "!", "(", ")", "[", "]", "{", "}", ",", ";", "\n",
];

pub struct Lexer {
    reader: Reader,
    pub line: usize,
    pub failure: Option<std::io::Error>,
}

impl Lexer {
    pub fn new(reader: Reader) -> Self {
        Self { reader, line: 1, failure: None }
    }

    /// The unread input: enough to tell one symbol from another, or all of the line.
    fn rest(&mut self) -> &[u8] {
        while self.failure.is_none() && !matches!(self.reader.unread(), [_, _, _, ..] | [.., b'\n']) {
            match self.reader.read_more() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.failure = Some(error),
            }
        }
        self.reader.unread()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.reader.consume(text.len());
            self.line += usize::from(text.ends_with('\n'));
        }
        found
    }

    fn next_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let byte = self.rest().first().copied().filter(|&byte| wanted(byte))?;
        self.reader.consume(1);
        self.line += usize::from(byte == b'\n');
        Some(byte)
    }

    /// Reads past `closer`. Gives nothing if the input ends first.
    fn until(&mut self, closer: &str) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while !self.eat(closer) {
            text.push(self.next_if(|_| true)?);
        }
        Some(text)
    }

    pub fn token(&mut self) -> Token {
        loop {
            if self.eat("#") {
                while self.next_if(|byte| byte != b'\n').is_some() {}
            } else if self.eat("/*") {
                if self.until("*/").is_none() {
                    return Token::Illegal(b'/');
                }
            } else if !self.eat("\\\n") && self.next_if(|byte| matches!(byte, b' ' | b'\t')).is_none() {
                break;
            }
        }
        if let Some(symbol) = SYMBOLS.iter().find(|symbol| self.eat(symbol)) {
            return Token::Fixed(symbol);
        }
        match self.next_if(|_| true) {
            None => Token::End,
            Some(b'"') => self.until("\"").map_or(Token::Illegal(b'"'), Token::Text),
            Some(first @ (b'0'..=b'9' | b'A'..=b'Z' | b'.')) => self.number(first),
            Some(first @ b'a'..=b'z') => {
                let others = std::iter::from_fn(|| {
                    self.next_if(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
                });
                let name: String = [first].into_iter().chain(others).map(char::from).collect();
                KEYWORDS
                    .iter()
                    .find(|keyword| **keyword == name)
                    .map_or(Token::Name(name), |keyword| Token::Fixed(keyword))
            }
            Some(byte) => Token::Illegal(byte),
        }
    }

    fn number(&mut self, first: u8) -> Token {
        let mut text = String::from(char::from(first));
        loop {
            while self.eat("\\\n") {}
            match self.next_if(|byte| {
                matches!(byte, b'0'..=b'9' | b'A'..=b'Z') || byte == b'.' && !text.contains('.')
            }) {
                Some(byte) => text.push(byte.into()),
                None if text == "." => return Token::Name("last".into()),
                None => return Token::Number(text),
            }
        }
    }
}
