//! Searching and substituting.

use std::ops::Range;
use std::rc::Rc;

use command::{Error, Result};
use posix_regex::{Captures, Options, Regex, Syntax};

use super::buffer::{Buffer, LineId, Position};
use super::characters;

/// What an editor remembers of its searches.
#[derive(Default)]
pub struct Search {
    pub syntax: Syntax,
    pub ignores_case: bool,
    /// Whether patterns and replacements have Vim's escapes too.
    pub is_vim: bool,
    pub last: Option<Rc<Regex>>,
}

impl Search {
    /// Compiles and remembers a pattern. An empty one means the last.
    pub fn compile(&mut self, pattern: &[u8], ignore_case: bool) -> Result<Rc<Regex>> {
        if !pattern.is_empty() {
            let ignore_case = ignore_case || self.ignores_case;
            let mut options = Options { syntax: self.syntax, ignore_case, utf8: true, ..Options::default() };
            let pattern = if self.is_vim { from_vim(pattern, &mut options)? } else { pattern.into() };
            self.last =
                Some(Rc::new(Regex::new(&pattern, options).map_err(|error| Error::new(error.to_string()))?));
        }
        self.last.clone().ok_or_else(|| Error::new("No previous pattern"))
    }
}

/// Rewrites the escapes that Vim has and POSIX lacks, and refuses those that have no counterpart.
fn from_vim(mut pattern: &[u8], options: &mut Options) -> Result<Vec<u8>> {
    let (mut posix, mut is_in_interval) = (Vec::new(), false);
    while let Some(&byte) = pattern.split_off_first() {
        let is_extended = options.syntax == Syntax::Extended;
        let Some(&letter) = (byte == b'\\').then(|| pattern.split_off_first()).flatten() else {
            let needs_backslash = (byte == b'}' && std::mem::take(&mut is_in_interval))
                || (is_extended && b"<>".contains(&byte));
            posix.extend(needs_backslash.then_some(b'\\').into_iter().chain([byte]));
            continue;
        };
        match letter {
            b'v' if posix.is_empty() => options.syntax = Syntax::Extended,
            b'c' | b'C' => options.ignore_case = letter == b'c',
            b'd' => posix.extend(b"[0-9]"),
            b'D' => posix.extend(b"[^0-9]"),
            b'a' => posix.extend(b"[A-Za-z]"),
            b'l' => posix.extend(b"[a-z]"),
            b'u' => posix.extend(b"[A-Z]"),
            b't' => posix.push(b'\t'),
            b'r' => posix.push(b'\r'),
            b'=' if !is_extended => posix.extend(b"\\?"),
            b'<' | b'>' if is_extended => posix.push(letter),
            _ if (letter.is_ascii_alphabetic() && !b"sSwW".contains(&letter))
                || b"_%@".contains(&letter)
                || (letter == b'{' && pattern.starts_with(b"-")) =>
            {
                return Err(Error::new(format!("\\{} is not supported in a pattern", char::from(letter))));
            }
            _ => {
                is_in_interval = !is_extended && (letter == b'{' || (is_in_interval && letter != b'}'));
                posix.extend([byte, letter]);
            }
        }
    }
    Ok(posix)
}

/// Takes text up to and including an unescaped `delimiter`. Returns it without, and whether there was one.
pub fn take_delimited(text: &mut &[u8], delimiter: u8, is_pattern: bool) -> (Vec<u8>, bool) {
    let mut taken = Vec::new();
    loop {
        let len = match **text {
            [] => return (taken, false),
            [first, ..] if first == delimiter => break,
            [b'\\', second, ..] if second == delimiter && !b".*[^$&".contains(&second) => {
                *text = &text[1..];
                1
            }
            [b'\\', _, ..] => 2,
            [b'[', _, ref rest @ ..] if is_pattern => {
                rest.iter().position(|&byte| byte == b']').map_or(1, |end| end + 3)
            }
            _ => 1,
        };
        taken.extend(text.split_off(..len).unwrap_or_default());
    }
    *text = &text[1..];
    (taken, true)
}

/// The nearest match that starts after `from`, or before it, going round the end of the text.
pub fn find(buffer: &Buffer, regex: &Regex, from: Position, is_forward: bool) -> Option<Range<Position>> {
    let count = buffer.len();
    (0..=count).filter(|_| count > 0).find_map(|distance| {
        let line = if is_forward { from.line + distance } else { from.line + count - distance } % count;
        let is_beyond =
            |start: usize| distance > 0 || if is_forward { start > from.byte } else { start < from.byte };
        let mut matches = regex.find_iter(buffer.line(line)).filter(|found| is_beyond(found.start));
        let found = if is_forward { matches.next() } else { matches.last() }?;
        Some(Position { line, byte: found.start }..Position { line, byte: found.end })
    })
}

/// The lines that match, or else those that do not.
pub fn select(buffer: &Buffer, lines: Range<usize>, regex: &Regex, matches: bool) -> Vec<LineId> {
    lines
        .filter(|&line| regex.is_match(buffer.line(line)) == matches)
        .filter_map(|line| buffer.id(line))
        .collect()
}

#[derive(Clone)]
pub struct Substitution {
    pub regex: Rc<Regex>,
    pub replacement: Vec<u8>,
    /// How many matches in each line are left alone first.
    pub skipped: usize,
    pub is_global: bool,
    pub is_vim: bool,
}

impl Substitution {
    /// Changes lines. Returns where the last changed one ends now.
    pub fn apply(&self, buffer: &mut Buffer, lines: Range<usize>) -> Option<Position> {
        let (mut line, mut last) = (lines.start, None);
        for _ in lines {
            if let Some(text) = self.changed(buffer.line(line)) {
                line = last.insert(buffer.replace_line(line, &text)).line;
            }
            line += 1;
        }
        last
    }

    fn changed(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (mut changed, mut copied) = (Vec::new(), None);
        for found in
            self.regex.find_iter(text).skip(self.skipped).take(if self.is_global { usize::MAX } else { 1 })
        {
            changed.extend(&text[copied.unwrap_or(0)..found.start]);
            changed.extend(self.replacement_at(text, found.start));
            copied = Some(found.end);
        }
        changed.extend(&text[copied?..]);
        Some(changed)
    }

    /// What replaces the match that starts at `start`.
    pub fn replacement_at(&self, text: &[u8], start: usize) -> Vec<u8> {
        type Case = Option<fn(char) -> String>;
        let mut captures = Captures::default();
        self.regex.captures_at(text, start, &mut captures);
        let group = |number: u8| &text[captures.get(number.into()).unwrap_or_default()];
        let (mut result, mut case, mut case_of_next): (_, Case, Case) = (Vec::new(), None, None);
        let mut rest = &self.replacement[..];
        while !rest.is_empty() {
            let is_escape = rest.len() > 1 && rest[0] == b'\\';
            let token = rest.split_off(..characters::next(rest, is_escape.into())).unwrap_or_default();
            let mut piece = match token {
                b"&" => group(0),
                [b'\\', digit @ b'0'..=b'9'] => group(digit - b'0'),
                b"\\r" | b"\\n" if self.is_vim => b"\n",
                b"\\t" if self.is_vim => b"\t",
                [b'\\', letter @ (b'u' | b'l' | b'U' | b'L' | b'e' | b'E')] if self.is_vim => {
                    *(if b"ul".contains(letter) { &mut case_of_next } else { &mut case }) = match letter {
                        b'u' | b'U' => Some(characters::upper),
                        b'l' | b'L' => Some(characters::lower),
                        _ => None,
                    };
                    continue;
                }
                _ => &token[is_escape.into()..],
            };
            if let Some(change) = case_of_next.take_if(|_| !piece.is_empty()) {
                result.extend(characters::convert(
                    piece.split_off(..characters::next(piece, 0)).unwrap_or_default(),
                    change,
                ));
            }
            result.extend(case.map_or_else(|| piece.into(), |change| characters::convert(piece, change)));
        }
        result
    }
}
