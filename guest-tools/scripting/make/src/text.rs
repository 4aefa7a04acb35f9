//! Words, patterns and quoting, as makefiles have them.

use bstr::ByteSlice;

pub fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    bstr::join(" ", words)
}

/// The first word, and what follows the blanks after it.
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// Words in which a backslash may quote a blank, or any of `quotable`.
pub fn quoted_words(text: &[u8], quotable: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut bytes) = (Vec::new(), Vec::new(), text.iter().copied().peekable());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                word.push(
                    bytes
                        .next_if(|next| next.is_ascii_whitespace() || quotable.contains(next))
                        .unwrap_or(byte),
                );
            }
            _ if byte.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// A path's directory, with its slash, and the rest.
pub fn split_directory(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

pub fn closer(opener: u8) -> u8 {
    if opener == b'(' { b')' } else { b'}' }
}

/// The position of the first `stop` that is not inside a pair of brackets like `opener`.
pub fn find_outside_brackets(text: &[u8], opener: u8, stop: u8) -> Option<usize> {
    let mut depth = 0;
    text.iter().position(|&byte| {
        let is_found = byte == stop && depth <= 0;
        depth += i32::from(byte == opener) - i32::from(byte == closer(opener));
        is_found
    })
}

/// The length of the reference that `text` starts with. One that is never closed takes all of it.
pub fn reference_len(text: &[u8]) -> usize {
    match text {
        [_, opener @ (b'(' | b'{'), inside @ ..] => {
            find_outside_brackets(inside, *opener, closer(*opener)).map_or(text.len(), |end| end + 3)
        }
        _ => text.len().min(2),
    }
}

pub fn trailing_backslashes(text: &[u8]) -> usize {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count()
}

/// The position of the first `stop` that no backslash quotes.
pub fn find_unquoted(text: &[u8], stop: u8) -> Option<usize> {
    (0..text.len()).find(|&at| text[at] == stop && trailing_backslashes(&text[..at]).is_multiple_of(2))
}

/// Splits at the first unquoted byte of `stops`, and removes the quoting from the part before it.
fn unquote<'a>(text: &'a [u8], stops: &[u8], skips_references: bool) -> (Vec<u8>, &'a [u8]) {
    let (mut before, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some(&byte) = rest.first() {
        if stops.contains(&byte) {
            let backslashes = trailing_backslashes(&text[..text.len() - rest.len()]);
            before.truncate(before.len() - backslashes.div_ceil(2));
            if backslashes.is_multiple_of(2) {
                break;
            }
        }
        let (taken, after) =
            rest.split_at(if byte == b'$' && skips_references { reference_len(rest) } else { 1 });
        command::append(&mut before, taken);
        rest = after;
    }
    (before, rest)
}

/// Splits a line at the first of `stops` that is neither quoted nor in a reference.
pub fn split_line<'a>(line: &'a [u8], stops: &[u8]) -> (Vec<u8>, &'a [u8]) {
    unquote(line, stops, true)
}

/// Takes a line from `text`, with the lines that backslashes continue it on.
pub fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let whole = *text;
    let end = find_unquoted(whole, b'\n').unwrap_or(whole.len());
    *text = whole.get(end + 1..).unwrap_or_default();
    &whole[..end]
}

/// Replaces each continuation, and the blanks around it, with one space.
pub fn join_continued(line: &[u8]) -> Vec<u8> {
    let mut pieces = line.split_str("\\\n");
    let mut joined = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        joined.truncate(joined.trim_ascii_end().len());
        joined.push(b' ');
        joined.extend(piece.trim_ascii_start());
    }
    joined
}

/// Replaces each continuation, and the blanks after it, with a space.
pub fn join_continued_as_posix(line: &[u8]) -> Vec<u8> {
    let pieces = line.split_str("\\\n").enumerate();
    join(pieces.map(|(index, piece)| if index == 0 { piece } else { piece.trim_ascii_start() }))
}

/// A word in which the first unquoted `%` stands for any text, the stem.
#[derive(Clone, PartialEq)]
pub struct Pattern {
    pub prefix: Vec<u8>,
    /// `None` if there is no `%`.
    pub suffix: Option<Vec<u8>>,
}

impl Pattern {
    pub fn new(text: &[u8]) -> Self {
        let (prefix, rest) = unquote(text, b"%", false);
        Self { prefix, suffix: rest.get(1..).map(Vec::from) }
    }

    pub fn ending_with(suffix: &[u8]) -> Self {
        Self { prefix: Vec::new(), suffix: Some(suffix.into()) }
    }

    pub fn has_stem(&self) -> bool {
        self.suffix.is_some()
    }

    pub fn matches_anything(&self) -> bool {
        self.prefix.is_empty() && self.suffix.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn has_slash(&self) -> bool {
        self.prefix.iter().chain(self.suffix.iter().flatten()).any(|&byte| byte == b'/')
    }

    pub fn stem_of<'a>(&self, word: &'a [u8]) -> Option<&'a [u8]> {
        let rest = word.strip_prefix(&self.prefix[..])?;
        match &self.suffix {
            Some(suffix) => rest.strip_suffix(&suffix[..]),
            None => rest.is_empty().then_some(rest),
        }
    }

    pub fn with_stem(&self, stem: &[u8]) -> Vec<u8> {
        match &self.suffix {
            Some(suffix) => [&self.prefix[..], stem, suffix].concat(),
            None => self.prefix.clone(),
        }
    }

    pub fn text(&self) -> Vec<u8> {
        self.with_stem(b"%")
    }

    /// Replaces each word of `text` that matches.
    pub fn substitute(&self, replacement: &Self, text: &[u8]) -> Vec<u8> {
        let replace = |word: &[u8]| match self.stem_of(word) {
            Some(stem) => replacement.with_stem(if self.has_stem() { stem } else { b"%" }),
            None => word.into(),
        };
        join(words(text).map(replace).filter(|word| !word.is_empty() || replacement.has_stem()))
    }
}
