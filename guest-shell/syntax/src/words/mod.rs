//! The second pass over a word: takes its text apart, by the rules of the place where it stands.
//!
//! Nothing here fails. A fault becomes a [`WordPart::Error`], because bash finds it only on expansion.

mod arith;
mod assignment;
mod parameter;
mod parts;

use std::ops::Range;

use parts::{Quoting, Tildes};

use crate::error::Result;
use crate::lexer::{Input, LexMode, Lexer, Parsed, RawWord};
use crate::{Braces, Options, Parts, PatternWord, Word, WordKind, WordPart};

pub(crate) struct Words<'a> {
    pub text: &'a [u8],
    /// Finds where nested constructs end, and parses the substitutions that the first pass did not.
    lexer: Lexer<'a>,
    /// Whether every unquoted `<(` starts a process substitution, not only those that the first pass saw.
    unscanned_processes: bool,
}

/// Whether `byte` means the same in every context.
pub(crate) fn is_ordinary(byte: u8) -> bool {
    !matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$' | b'~' | b'*' | b'?' | b'[' | b'(')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8], line: u32, options: Options, depth: u32) -> Self {
        Self {
            text,
            lexer: Lexer::new(Input::new(text, line), None, options, depth),
            unscanned_processes: false,
        }
    }

    pub fn with_parsed(mut self, parsed: &[Parsed]) -> Self {
        self.lexer.parsed = parsed.to_vec();
        self
    }

    pub fn options(&self) -> Options {
        self.lexer.options
    }

    pub fn line(&self) -> u32 {
        self.lexer.input.first_line()
    }

    fn all(&self) -> Range<usize> {
        0..self.text.len()
    }

    /// A word that undergoes every expansion.
    pub fn argument(&mut self) -> Word {
        self.braced(self.all()).unwrap_or_else(|| self.argument_without_braces())
    }

    /// What is left of an argument after brace expansion.
    pub fn brace_result(&mut self) -> Word {
        self.unscanned_processes = true;
        self.argument_without_braces()
    }

    fn argument_without_braces(&mut self) -> Word {
        // Bash expands tildes in any argument that looks like an assignment.
        let value = (self.text.contains(&b'~') && !self.options().posix).then(|| self.target(0)).flatten();
        self.word(self.all(), value.map_or(Tildes::AtStart, |target| Tildes::InValue(target.value)))
    }

    /// A word that is neither split nor brace-expanded.
    pub fn unsplit(&mut self) -> Word {
        self.word(self.all(), Tildes::AtStart)
    }

    /// A regex: always [`WordKind::Parts`], since what is quoted matters for more than wildcards.
    pub fn regex(&mut self) -> Word {
        let parts = self.parts(self.all(), Quoting::None, Tildes::AtStart);
        Word { text: self.text.into(), kind: WordKind::Parts(parts) }
    }

    pub fn pattern(&mut self, range: Range<usize>) -> PatternWord {
        let word = self.word(range, Tildes::AtStart);
        let is_constant = match &word.kind {
            WordKind::Parts(parts) => parts.iter().all(|part| text_of(part).is_some()),
            _ => true,
        };
        PatternWord { word, slot: Default::default(), is_constant }
    }

    /// A here-document's body.
    pub fn template(&mut self) -> Parts {
        self.parts(self.all(), Quoting::Template, Tildes::None)
    }

    fn braced(&mut self, range: Range<usize>) -> Option<Word> {
        let kind = Braces::parse(self, range.clone())?;
        Some(Word { text: self.text[range].into(), kind })
    }

    fn word(&mut self, range: Range<usize>, tildes: Tildes) -> Word {
        let text = &self.text[range.clone()];
        if text.iter().all(|&byte| is_ordinary(byte)) {
            return Word::plain(text);
        }
        let parts = self.parts(range, Quoting::None, tildes);
        let kind = match constant_value(&parts) {
            Some(value) if value == text => WordKind::Plain,
            Some(value) => WordKind::Constant(value.into()),
            None => WordKind::Parts(parts),
        };
        Word { text: text.into(), kind }
    }

    /// Runs the lexer from `start`, and says where it stopped.
    fn lex(
        &mut self,
        start: usize,
        scan: impl FnOnce(&mut Lexer<'a>, &mut RawWord) -> Result<()>,
    ) -> Result<usize> {
        self.lexer.input.position = start;
        scan(&mut self.lexer, &mut RawWord { discard: true, ..RawWord::default() })?;
        Ok(self.lexer.input.position)
    }

    /// The position of the byte that closes `mode`, whose inside begins at `start`, if it is before `end`.
    fn closer(&mut self, mode: LexMode, start: usize, end: usize) -> Option<usize> {
        self.lex(start, |lexer, word| lexer.scan(mode, word))
            .ok()
            .filter(|&after| after <= end)
            .map(|after| after - 1)
    }

    /// The position after the byte at `at`, or after the whole escape, quotation or expansion that it starts.
    pub fn step(&mut self, at: usize, end: usize) -> usize {
        let (mode, start) = match self.text[at..end] {
            [b'\\', _, ..] | [b'$', b'$', ..] => return at + 2,
            [b'\'', ..] => (LexMode::SingleQuotes, at + 1),
            [b'"', ..] => (LexMode::DoubleQuotes, at + 1),
            [b'`', ..] => (LexMode::Backquotes, at + 1),
            [b'$', b'\'', ..] => (LexMode::AnsiQuotes, at + 2),
            [b'$', b'{', ..] => (LexMode::Parameter { quoted: false }, at + 2),
            [sign @ (b'$' | b'<' | b'>'), b'(', ..] if sign == b'$' || self.is_process_substitution(at) => {
                return self.lex(at + 2, Lexer::scan_substitution).map_or(end, |after| after.min(end));
            }
            _ => return at + 1,
        };
        self.closer(mode, start, end).map_or(end, |closer| closer + 1)
    }

    /// The first position in `range`, outside quotes and expansions, whose byte is `wanted`.
    fn find(&mut self, range: Range<usize>, mut wanted: impl FnMut(u8) -> bool) -> Option<usize> {
        let mut at = range.start;
        while at < range.end {
            if wanted(self.text[at]) {
                return Some(at);
            }
            at = self.step(at, range.end);
        }
        None
    }

    /// The pieces between the separators that are outside quotes and expansions.
    pub fn split(&mut self, is_separator: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
        let (mut pieces, mut start, end) = (Vec::new(), 0, self.text.len());
        while let Some(separator) = self.find(start..end, &is_separator) {
            pieces.push(start..separator);
            start = separator + 1;
        }
        pieces.push(start..end);
        pieces
    }

    /// Whether the `<(` or `>(` at `at` is one; in a regex's parentheses, for example, it is not.
    fn is_process_substitution(&self, at: usize) -> bool {
        self.unscanned_processes || self.lexer.find_parsed(at + 2).is_ok()
    }
}

fn text_of(part: &WordPart) -> Option<&[u8]> {
    match part {
        WordPart::Literal(text) | WordPart::Quoted(text) => Some(text),
        _ => None,
    }
}

/// The value of `parts`, if they have neither expansions nor wildcards.
fn constant_value(parts: &[WordPart]) -> Option<Vec<u8>> {
    let mut value = Vec::new();
    let mut in_bracket = false;
    for part in parts {
        if let WordPart::Literal(text) = part {
            for byte in text {
                match byte {
                    b'*' | b'?' | b'(' => return None,
                    b']' if in_bracket => return None,
                    b'[' => in_bracket = true,
                    _ => {}
                }
            }
        }
        value.extend_from_slice(text_of(part)?);
    }
    Some(value)
}
