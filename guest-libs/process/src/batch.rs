//! Building commands from file names, as `find -exec` and `xargs` do.

use std::io::{self, Read, Write};

/// The most bytes of arguments, each with its NUL, that one command gets by default.
pub const COMMAND_BYTES: usize = 128 * 1024;

/// `text` with `replacement` for each occurrence of a non-empty `marker`.
pub fn substitute(mut text: &[u8], marker: &[u8], replacement: &[u8]) -> Vec<u8> {
    let mut result = Vec::new();
    while let Some(at) = text.windows(marker.len()).position(|window| window == marker) {
        result.extend_from_slice(&text[..at]);
        result.extend_from_slice(replacement);
        text = &text[at + marker.len()..];
    }
    result.extend_from_slice(text);
    result
}

/// Asks on standard error, and takes no more than one line from `answers`.
pub fn confirm(question: &str, mut answers: impl Read) -> io::Result<bool> {
    io::stderr().write_all(question.as_bytes())?;
    let (mut byte, mut first) = ([0], None);
    while answers.read(&mut byte)? == 1 && byte != *b"\n" {
        first = first.or(Some(byte[0]));
    }
    Ok(matches!(first, Some(b'y' | b'Y')))
}
