//! Finds the end of a word, through all its quotes and expansions, and copies its text.

use std::rc::Rc;

use super::{Expect, Lexer, Op, Parsed, RawWord, count_steps};
use crate::error::Result;
use crate::{ErrorKind, Substitution, SyntaxError, is_name, name_length, print, quote};

/// A construct that the lexer is inside of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LexMode {
    SingleQuotes,
    /// `$'...'`.
    AnsiQuotes,
    DoubleQuotes,
    Backquotes,
    /// `${...}`, perhaps between double quotes.
    Parameter {
        quoted: bool,
    },
    /// Arithmetic, or a group in a pattern or regex.
    Parentheses,
    /// A subscript or `$[...]`.
    Brackets,
}

impl LexMode {
    fn closer(self) -> u8 {
        match self {
            Self::SingleQuotes | Self::AnsiQuotes => b'\'',
            Self::DoubleQuotes => b'"',
            Self::Backquotes => b'`',
            Self::Parameter { .. } => b'}',
            Self::Parentheses => b')',
            Self::Brackets => b']',
        }
    }
}

impl Lexer<'_> {
    /// Appends the word at the current position to `word`.
    pub(super) fn scan_word(&mut self, word: &mut RawWord, expect: Expect) -> Result<()> {
        let start = word.text.len();
        let extglob = self.options.extglob || expect == Expect::Pattern;
        // Where the `name` or `name[subscript]` of an assignment ends, once a subscript has been seen.
        let mut target_end = None;
        while self.at_word(expect) {
            let Some(byte) = self.next_byte() else { break };
            word.items = None;
            word.text.push(byte);
            let before = &word.text[start..word.text.len() - 1];
            match byte {
                b'<' | b'>' => self.scan_process_substitution(word)?,
                b'(' => self.scan(LexMode::Parentheses, word)?,
                b'?' | b'*' | b'+' | b'@' | b'!' if extglob && self.eat_byte(b'(') => {
                    word.text.push(b'(');
                    self.scan(LexMode::Parentheses, word)?;
                }
                b'[' if target_end.is_none() => {
                    let is_subscript = match expect {
                        Expect::Command => is_name(before),
                        Expect::ArrayItem => before.is_empty(),
                        _ => false,
                    };
                    if is_subscript {
                        self.scan(LexMode::Brackets, word)?;
                    }
                    target_end = Some(word.text.len() - start);
                }
                b'=' if matches!(expect, Expect::Command | Expect::Declaration)
                    && self.peek_byte() == Some(b'(')
                    && is_assignment_target(before, target_end.filter(|_| expect == Expect::Command)) =>
                {
                    self.input.position += 1;
                    self.scan_array(word)?;
                }
                _ => self.scan_special(byte, word, false)?,
            }
            if self.copy_while(word, |byte| crate::is_name_byte(byte) || matches!(byte, b'-' | b'.' | b'/')) {
                word.items = None;
            }
        }
        Ok(())
    }

    /// Copies a run of bytes that need no attention, and says whether there were any.
    #[inline]
    fn copy_while(&mut self, word: &mut RawWord, is_plain: impl Fn(u8) -> bool) -> bool {
        let start = word.text.len();
        // Runs are short, and in Wasm a block copy is a call into the host.
        word.text.extend(self.input.rest().iter().copied().take_while(|&byte| is_plain(byte)));
        let length = word.text.len() - start;
        self.input.position += length;
        count_steps(length);
        length > 0
    }

    /// Reads the rest of the escape, quotation or expansion that `byte`, already copied, may start.
    fn scan_special(&mut self, byte: u8, word: &mut RawWord, quoted: bool) -> Result<()> {
        match byte {
            b'\\' => word.text.extend(self.next_verbatim()),
            b'\'' => self.scan(LexMode::SingleQuotes, word)?,
            b'"' => self.scan(LexMode::DoubleQuotes, word)?,
            b'`' => self.scan(LexMode::Backquotes, word)?,
            b'$' if self.eat_byte(b'\'') => self.scan_ansi_quotes(word, quoted)?,
            // `$"..."` is translated by a message catalogue, and there is none.
            b'$' if self.peek_byte() == Some(b'"') => drop(word.text.pop()),
            b'$' => self.scan_expansion(word, quoted)?,
            _ => {}
        }
        Ok(())
    }

    /// Copies up to and including the byte that closes `mode`.
    pub fn scan(&mut self, mode: LexMode, word: &mut RawWord) -> Result<()> {
        self.nested(|lexer| lexer.scan_nested(mode, word))
    }

    fn scan_nested(&mut self, mode: LexMode, word: &mut RawWord) -> Result<()> {
        let (line, start, closer) = (self.input.line(), word.text.len(), mode.closer());
        let verbatim = matches!(mode, LexMode::SingleQuotes | LexMode::AnsiQuotes);
        let mut open = 0_usize;
        loop {
            self.copy_while(word, |byte| {
                !matches!(
                    byte,
                    b'\\' | b'\'' | b'"' | b'`' | b'$' | b'(' | b')' | b'[' | b']' | b'}' | b'<' | b'>'
                )
            });
            let byte = if verbatim { self.next_verbatim() } else { self.next_byte() };
            let byte = byte.ok_or_else(|| SyntaxError::unclosed(line, closer))?;
            word.text.push(byte);
            match (mode, byte) {
                _ if byte == closer && open == 0 => return Ok(()),
                _ if byte == closer => open -= 1,
                (LexMode::Parentheses, b'(') | (LexMode::Brackets, b'[') => open += 1,
                (LexMode::SingleQuotes, _) => {}
                (_, b'\\') => word.text.extend(self.next_verbatim()),
                (LexMode::AnsiQuotes | LexMode::Backquotes, _) => {}
                (LexMode::DoubleQuotes, b'`') => self.scan(LexMode::Backquotes, word)?,
                (LexMode::DoubleQuotes, b'$') => self.scan_expansion(word, true)?,
                (LexMode::DoubleQuotes, _) => {}
                (LexMode::Parameter { quoted: true }, b'\'')
                    if self.options.posix && !has_pattern_operator(&word.text[start..]) => {}
                (LexMode::Parameter { quoted: false }, b'<' | b'>') if self.peek_byte() == Some(b'(') => {
                    self.scan_process_substitution(word)?;
                }
                _ => self.scan_special(byte, word, mode == LexMode::Parameter { quoted: true })?,
            }
        }
    }

    /// After `$'`. Where single quotes quote, the text becomes an ordinary quotation.
    fn scan_ansi_quotes(&mut self, word: &mut RawWord, quoted: bool) -> Result<()> {
        word.text.push(b'\'');
        let start = word.text.len();
        self.scan(LexMode::AnsiQuotes, word)?;
        if !quoted {
            let value = quote::decode_ansi_c(&word.text[start..word.text.len() - 1], self.options.utf8);
            word.text.truncate(start - 2);
            quote::single(&mut word.text, &value);
        }
        Ok(())
    }

    /// After `$`.
    fn scan_expansion(&mut self, word: &mut RawWord, quoted: bool) -> Result<()> {
        let Some(byte @ (b'(' | b'{' | b'[' | b'$')) = self.peek_byte() else { return Ok(()) };
        self.input.position += 1;
        word.text.push(byte);
        match byte {
            b'(' => self.scan_substitution(word),
            b'{' => self.scan(LexMode::Parameter { quoted }, word),
            b'[' => self.scan(LexMode::Brackets, word),
            _ => Ok(()),
        }
    }

    fn scan_process_substitution(&mut self, word: &mut RawWord) -> Result<()> {
        word.text.extend(self.next_byte());
        self.copy_substitution(word)
    }

    /// After `$(`. A second `(` may start arithmetic or a subshell; either way, parentheses are counted.
    pub fn scan_substitution(&mut self, word: &mut RawWord) -> Result<()> {
        if self.peek_byte() == Some(b'(') {
            self.scan(LexMode::Parentheses, word)
        } else {
            self.copy_substitution(word)
        }
    }

    fn copy_substitution(&mut self, word: &mut RawWord) -> Result<()> {
        let substitution = self.substitution()?;
        if let Some(body) = substitution.body.as_ref().filter(|_| !word.discard) {
            let start = word.text.len();
            print::substitution(&mut word.text, body);
            word.text.push(b')');
            count_steps(word.text.len() - start);
            word.parsed.push(Parsed { range: start..word.text.len(), substitution });
        }
        Ok(())
    }

    /// Parses from after the `(` of a substitution to after its `)`, unless that has been done.
    pub fn substitution(&mut self) -> Result<Rc<Substitution>> {
        let start = self.input.position;
        let index = match self.find_parsed(start) {
            Ok(index) => {
                self.input.position = self.parsed[index].range.end;
                return Ok(Rc::clone(&self.parsed[index].substitution));
            }
            Err(index) => index,
        };
        let line = self.input.line();
        let outer_pending = std::mem::take(&mut self.pending);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let body = self.nested(Self::substitution_body);
        self.in_substitution = was_inside;
        self.advance();
        let unterminated = std::mem::replace(&mut self.pending, outer_pending);
        let body = body.map_err(|mut error| {
            if error.source_line.is_some() {
                error.kind = ErrorKind::Substitution;
            }
            error
        })?;
        if !unterminated.is_empty() {
            let message = b"warning: command substitution: unterminated here-document";
            self.warnings.push(*SyntaxError::new(line, &[message]));
            self.pending.extend(unterminated);
        }
        let end = self.input.position;
        let source = self.input.text[start..end - 1].into();
        let substitution = Rc::new(Substitution { body: Some(body), source, line });
        self.parsed.insert(index, Parsed { range: start..end, substitution: Rc::clone(&substitution) });
        Ok(substitution)
    }

    /// The index of the parsed substitution that starts at `start`, or where it would go.
    pub fn find_parsed(&self, start: usize) -> std::result::Result<usize, usize> {
        self.parsed.binary_search_by_key(&start, |parsed| parsed.range.start)
    }

    /// After the `(` of an array literal: copies the items, one space apart, and the `)`.
    pub fn scan_array(&mut self, word: &mut RawWord) -> Result<()> {
        let line = self.input.line();
        let mut items = Vec::new();
        word.text.push(b'(');
        let mut error = loop {
            self.skip_blanks_and_comment();
            if self.at_word(Expect::ArrayItem) {
                word.text.extend((!items.is_empty()).then_some(b' '));
                let start = word.text.len();
                self.scan_word(word, Expect::ArrayItem)?;
                items.push(start..word.text.len());
                continue;
            }
            let lookahead = self.operator();
            match lookahead.0.op() {
                Some(Op::Newline) => {}
                Some(Op::Close) => {
                    word.text.push(b')');
                    word.items = Some(items);
                    return Ok(());
                }
                Some(Op::End) => break SyntaxError::unclosed(line, b')'),
                _ => {
                    self.lookahead = Some(lookahead);
                    break self.unexpected();
                }
            }
        };
        error.kind = ErrorKind::ArrayLiteral;
        Err(error)
    }

    /// After a `(`: the inside of `(( ))`, or `None`, with nothing read, if this is no such thing.
    pub fn scan_arith_command(&mut self) -> Result<Option<RawWord>> {
        let mark = self.input.mark();
        if self.eat_byte(b'(') {
            let mut word = RawWord::default();
            self.scan(LexMode::Parentheses, &mut word)?;
            if self.eat_byte(b')') {
                word.text.pop();
                word.line = self.input.line();
                return Ok(Some(word));
            }
        }
        self.input.rewind(mark);
        Ok(None)
    }
}

/// Whether `text=` starts an assignment. `subscript_end` is where a subscript that was read whole ends.
fn is_assignment_target(text: &[u8], subscript_end: Option<usize>) -> bool {
    let target = text.strip_suffix(b"+").unwrap_or(text);
    match target.split_at(name_length(target)) {
        ([], _) => false,
        (_, []) => true,
        (_, [b'[', .., b']']) => subscript_end.is_none_or(|end| end == target.len()),
        _ => false,
    }
}

/// Whether the text after a `${` has an operator that takes a pattern.
fn has_pattern_operator(text: &[u8]) -> bool {
    let operator = text.iter().skip(1).find(|byte| b"#%^,/~:-=?+'".contains(byte));
    matches!(operator, Some(b'#' | b'%' | b'^' | b',' | b'/'))
}
