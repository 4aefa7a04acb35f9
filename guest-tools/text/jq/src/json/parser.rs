//! JSON tokens to values, or to the events of `--stream`. Neither recurses.

use std::io::{self, Read};

use command::Reader;

use super::MAX_DEPTH;
use super::lexer::{Lexer, Token};
use crate::value::{Map, Text, Value};

enum Event {
    Scalar(Value),
    Key(Text),
    OpenArray,
    OpenObject,
    Close,
}

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Value,
    FirstElement,
    FirstKey,
    Key,
    Colon,
    Separator,
}

enum Container {
    Array(Vec<Value>),
    /// With the key of the member that is being read.
    Object(Map, Option<Text>),
}

pub struct Parser<R> {
    pub lexer: Lexer<R>,
    expected: Expected,
    /// The bracket that closes each open container.
    closers: Vec<u8>,
    containers: Vec<Container>,
    /// When streaming: the last key in each open container, which is null before the first.
    pub path: Vec<Value>,
}

/// Reads a text that holds exactly one value.
pub fn parse_one(text: &[u8]) -> Result<Value, String> {
    let mut parser = Parser::new(Reader::with_buffer(io::Cursor::new(text), vec![0; text.len() + 1]));
    let outcome = parser.value().and_then(|value| match (value, parser.value()?) {
        (Some(value), None) => Ok(value),
        (None, _) => Err("Expected JSON value".into()),
        _ => Err("Unexpected extra JSON values".into()),
    });
    outcome.map_err(|why| format!("{why} (while parsing '{}')", String::from_utf8_lossy(text)))
}

impl<R: Read> Parser<R> {
    pub fn new(reader: Reader<R>) -> Self {
        let lexer = Lexer::new(reader);
        Self {
            lexer,
            expected: Expected::Value,
            closers: Vec::new(),
            containers: Vec::new(),
            path: Vec::new(),
        }
    }

    /// After an error in a sequence, goes on to its next text.
    pub fn recover(&mut self) {
        self.lexer.resynchronize();
        self.expected = Expected::Value;
        self.closers.clear();
        self.containers.clear();
        self.path.clear();
    }

    #[inline]
    fn event(&mut self) -> Result<Option<Event>, String> {
        loop {
            let closer = self.closers.last().copied();
            let event = match (self.lexer.token()?, self.expected) {
                (Token::End, _) if closer.is_none() => return Ok(None),
                (Token::Scalar(value), Expected::Value | Expected::FirstElement) => Event::Scalar(value),
                (Token::Scalar(Value::String(key)), Expected::FirstKey | Expected::Key) => Event::Key(key),
                (Token::Punctuation(b'['), Expected::Value | Expected::FirstElement) => Event::OpenArray,
                (Token::Punctuation(b'{'), Expected::Value | Expected::FirstElement) => Event::OpenObject,
                (Token::Punctuation(b':'), Expected::Colon) => {
                    self.expected = Expected::Value;
                    continue;
                }
                (Token::Punctuation(b','), Expected::Separator) => {
                    self.expected = if closer == Some(b'}') { Expected::Key } else { Expected::Value };
                    continue;
                }
                (
                    Token::Punctuation(byte),
                    Expected::Separator | Expected::FirstElement | Expected::FirstKey,
                ) if Some(byte) == closer => {
                    self.closers.pop();
                    Event::Close
                }
                (token, expected) => return Err(self.lexer.error(complaint(&token, expected, closer))),
            };
            self.expected = match event {
                Event::Key(_) => Expected::Colon,
                Event::OpenArray => self.open(b']', Expected::FirstElement)?,
                Event::OpenObject => self.open(b'}', Expected::FirstKey)?,
                _ if self.closers.is_empty() => Expected::Value,
                _ => Expected::Separator,
            };
            return Ok(Some(event));
        }
    }

    fn open(&mut self, closer: u8, first: Expected) -> Result<Expected, String> {
        self.closers.push(closer);
        if self.closers.len() > MAX_DEPTH {
            Err(self.lexer.error("Exceeds depth limit for parsing"))
        } else {
            Ok(first)
        }
    }

    /// The next whole value.
    pub fn value(&mut self) -> Result<Option<Value>, String> {
        while let Some(event) = self.event()? {
            let mut finished = None;
            match event {
                Event::Scalar(value) => finished = Some(value),
                Event::OpenArray => self.containers.push(Container::Array(Vec::new())),
                Event::OpenObject => self.containers.push(Container::Object(Map::default(), None)),
                Event::Key(key) => {
                    if let Some(Container::Object(_, pending)) = self.containers.last_mut() {
                        *pending = Some(key);
                    }
                }
                Event::Close => {
                    finished = self.containers.pop().map(|container| match container {
                        Container::Array(items) => items.into(),
                        Container::Object(members, _) => members.into(),
                    });
                }
            }
            match (finished, self.containers.last_mut()) {
                (None, _) => {}
                (value, None) => return Ok(value),
                (Some(value), Some(Container::Array(items))) => items.push(value),
                (Some(value), Some(Container::Object(members, key))) => {
                    key.take().map(|key| members.insert(key, value));
                }
            }
        }
        Ok(None)
    }

    /// The next `[path, leaf]`, or the `[path]` that closes a container.
    pub fn stream_event(&mut self) -> Result<Option<Value>, String> {
        loop {
            let in_array = self.closers.last() == Some(&b']');
            let Some(event) = self.event()? else { return Ok(None) };
            match (&event, self.path.last_mut()) {
                (Event::Key(key), Some(last)) => *last = key.into(),
                (Event::Close, _) => {}
                (_, Some(last)) if in_array => {
                    *last = last.as_number().map_or(0.0, |index| index + 1.0).into()
                }
                _ => {}
            }
            let leaf = match event {
                Event::Key(_) => continue,
                Event::OpenArray | Event::OpenObject => {
                    self.path.push(Value::Null);
                    continue;
                }
                Event::Scalar(value) => value,
                Event::Close => match self.path.pop() {
                    Some(Value::Null) if in_array => Vec::new().into(),
                    Some(Value::Null) => Map::default().into(),
                    last => return Ok(Some(vec![self.path.iter().cloned().chain(last).collect()].into())),
                },
            };
            return Ok(Some(vec![self.path.clone().into(), leaf].into()));
        }
    }
}

#[cold]
fn complaint(token: &Token, expected: Expected, closer: Option<u8>) -> &'static str {
    match (token, expected) {
        (Token::End, _) => "Unfinished JSON term at EOF",
        (Token::Punctuation(b']'), _) if closer == Some(b']') => "Expected another array element",
        (Token::Punctuation(b']'), _) => "Unmatched ']'",
        (Token::Punctuation(b'}'), Expected::Key) => "Expected another key-value pair",
        (Token::Punctuation(b'}' | b','), Expected::Colon | Expected::Separator) => {
            "Objects must consist of key:value pairs"
        }
        (Token::Punctuation(b'}'), _) => "Unmatched '}'",
        (Token::Punctuation(b','), _) => "Expected value before ','",
        (Token::Punctuation(b':'), Expected::Separator) => "':' not as part of an object",
        (Token::Punctuation(b':'), _) => "Expected string key before ':'",
        (_, Expected::FirstKey | Expected::Key) => "Object keys must be strings",
        _ => "Expected separator between values",
    }
}
