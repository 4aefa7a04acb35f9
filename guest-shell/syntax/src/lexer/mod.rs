//! Splits input into operators and words. The grammar, which says how to read each token, is in
//! [`crate::grammar`]; the two call each other because a word may contain commands.

mod heredoc;
mod input;
mod scan;
mod token;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use input::Input;
pub(crate) use scan::LexMode;
pub(crate) use token::{Expect, Lookahead, Op, RawWord, Token};

use crate::error::{Result, TOO_DEEP};
use crate::{HereDocument, MAX_NESTING, Options, Source, Substitution, SyntaxError};

/// A parsed `$( )` or `<( )`, and the place of its text: from after the `(` to after the `)`.
#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    pub range: Range<usize>,
    pub substitution: Rc<Substitution>,
}

pub(crate) struct Lexer<'a> {
    pub input: Input<'a>,
    pub options: Options,
    pub depth: u32,
    pub warnings: Vec<SyntaxError>,
    /// The substitutions in `input` that have been parsed, by position.
    pub parsed: Vec<Parsed>,
    /// Here-documents whose bodies follow the next newline.
    pub pending: Vec<Rc<HereDocument>>,
    /// Supplies more lines, until it runs out.
    source: Option<&'a mut dyn Source>,
    exhausted: bool,
    lookahead: Option<Lookahead>,
    /// Whether a last line without a newline has been given one.
    ended_last_line: bool,
    in_substitution: bool,
    /// Bytes that aliases have added to this command.
    alias_bytes: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(input: Input<'a>, source: Option<&'a mut dyn Source>, options: Options, depth: u32) -> Self {
        Self {
            input,
            options,
            depth,
            warnings: Vec::new(),
            parsed: Vec::new(),
            pending: Vec::new(),
            source,
            exhausted: false,
            lookahead: None,
            ended_last_line: false,
            in_substitution: false,
            alias_bytes: 0,
        }
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(SyntaxError::new(self.input.line(), &[TOO_DEEP.as_bytes()]));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// The next byte, even if it starts a line continuation.
    #[inline]
    fn peek_verbatim(&mut self) -> Option<u8> {
        count_steps(1);
        self.input.text.get(self.input.position).copied().or_else(|| self.refill())
    }

    #[cold]
    fn refill(&mut self) -> Option<u8> {
        let source = self.source.as_mut().filter(|_| !self.exhausted)?;
        let text = self.input.text.to_mut();
        let start = text.len();
        while text.len() == start {
            source.read_line(text, start > 0);
            if text.len() == start {
                self.exhausted = true;
                return None;
            }
            // Bash ignores NUL bytes in a script.
            if text[start..].contains(&0) {
                let line = text.split_off(start);
                text.extend(line.into_iter().filter(|&byte| byte != 0));
            }
        }
        Some(text[start])
    }

    /// The next byte, after any line continuations.
    #[inline]
    pub fn peek_byte(&mut self) -> Option<u8> {
        loop {
            let byte = self.peek_verbatim()?;
            if byte != b'\\' || !self.input.rest().starts_with(b"\\\n") {
                return Some(byte);
            }
            self.input.position += 2;
        }
    }

    fn next_verbatim(&mut self) -> Option<u8> {
        self.peek_verbatim().inspect(|_| self.input.position += 1)
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.peek_byte().inspect(|_| self.input.position += 1)
    }

    pub fn eat_byte(&mut self, byte: u8) -> bool {
        let found = self.peek_byte() == Some(byte);
        self.input.position += usize::from(found);
        found
    }

    /// Whether the last token was cut off by the end of input.
    pub fn at_end_of_input(&self) -> bool {
        self.ended_last_line || matches!(self.lookahead, Some((Token::Op(Op::End), _)))
    }

    pub fn skip_blanks(&mut self) {
        while matches!(self.peek_byte(), Some(b' ' | b'\t')) {
            self.input.position += 1;
        }
    }
}

/// Counts work, so that tests can bound it without a clock.
#[inline]
pub(crate) fn count_steps(_steps: usize) {
    #[cfg(test)]
    STEPS.set(STEPS.get() + _steps);
}

#[cfg(test)]
thread_local! {
    pub(crate) static STEPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}
