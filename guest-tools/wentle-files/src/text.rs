//! Text as the routes read it: UTF-8, with CRLF and CR read as LF.

use std::borrow::Cow;
use std::io::{self, Read};

const CHUNK: u64 = 64 << 10;

/// What ends a line when lines are numbered for reading, replacing and comparing.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Turns CRLF and CR into LF.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// The start of `text`, up to `count` characters.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// A file's text in pieces of a bounded size. Bytes that are not UTF-8 give [`io::ErrorKind::InvalidData`].
pub struct Pieces<R> {
    source: R,
    /// The start of a character, or of a CRLF, that the next read completes.
    held: Vec<u8>,
}

impl<R: Read> Pieces<R> {
    pub fn new(source: R) -> Self {
        Self { source, held: Vec::new() }
    }

    pub fn next(&mut self) -> io::Result<Option<String>> {
        let not_text = |_| io::Error::new(io::ErrorKind::InvalidData, "not UTF-8 text");
        self.decode(|bytes| str::from_utf8(bytes).map(Cow::from).map_err(not_text))
    }

    /// As [`Self::next`], with U+FFFD for what is not UTF-8.
    pub fn next_lossy(&mut self) -> io::Result<Option<String>> {
        self.decode(|bytes| Ok(String::from_utf8_lossy(bytes)))
    }

    fn decode(&mut self, decode: impl Fn(&[u8]) -> io::Result<Cow<str>>) -> io::Result<Option<String>> {
        self.held.reserve(CHUNK as usize);
        let ended = self.source.by_ref().take(CHUNK).read_to_end(&mut self.held)? < CHUNK as usize;
        let whole = self.held.len() - if ended { 0 } else { unfinished(&self.held) };
        let piece = with_line_feeds(&decode(&self.held[..whole])?).into_owned();
        self.held.drain(..whole);
        Ok(Some(piece).filter(|piece| !piece.is_empty()))
    }

    /// Reads the rest, only to learn whether it is text.
    pub fn check(mut self) -> io::Result<()> {
        while self.next()?.is_some() {}
        Ok(())
    }
}

/// How many bytes at the end may be the start of a character, or of a CRLF.
fn unfinished(bytes: &[u8]) -> usize {
    let end = &bytes[bytes.len().saturating_sub(3)..];
    let invalid = end.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
    invalid.max(end.ends_with(b"\r").into())
}
