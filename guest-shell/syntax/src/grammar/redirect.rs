//! Redirections.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::error::Result;
use crate::lexer::{Expect, Lexer, Op, RawWord, Token};
use crate::{
    Command, FileMode, HereDocument, Options, Redirect, RedirectFd, RedirectKind, Word, parse_reference,
};

/// The descriptor that `op` changes by default, if it is a redirection operator.
fn default_fd(op: Op) -> Option<i32> {
    match op {
        Op::Less | Op::LessAmp | Op::LessGreat | Op::DoubleLess | Op::DoubleLessDash | Op::TripleLess => {
            Some(0)
        }
        Op::Great | Op::GreatAmp | Op::GreatPipe | Op::DoubleGreat | Op::AmpGreat | Op::AmpDoubleGreat => {
            Some(1)
        }
        _ => None,
    }
}

/// The `2` of `2>` or the `{name}` of `{name}>`.
fn written_fd(word: &RawWord, options: Options) -> Option<RedirectFd> {
    match word.text.as_slice() {
        _ if !word.before_redirect => None,
        [b'{', name @ .., b'}'] => Some(RedirectFd::Variable(Box::new(parse_reference(name, options)?))),
        digits @ [b'0'..=b'9', ..] => str::from_utf8(digits).ok()?.parse().ok().map(RedirectFd::Number),
        _ => None,
    }
}

/// Adds the `2>&1` that `|&` stands for.
pub(super) fn merge_stderr(command: &mut Command) {
    let mut redirects = std::mem::take(&mut command.redirects).into_vec();
    let kind = RedirectKind::Duplicate { output: true, source: Word::plain(b"1"), moves: false };
    redirects.push(Redirect { fd: RedirectFd::Number(2), kind });
    command.redirects = redirects.into();
}

/// A here-document's delimiter without its quotes; nothing in it is expanded.
fn unquote_delimiter(text: &[u8]) -> Vec<u8> {
    let mut delimiter = Vec::new();
    let mut quote = None;
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None, b'\'' | b'"') => quote = Some(byte),
            (Some(open), _) if byte == open => quote = None,
            (None, b'\\') => delimiter.push(bytes.next().unwrap_or(byte)),
            (Some(b'"'), b'\\') => {
                delimiter.push(bytes.next_if(|next| b"$`\"\\".contains(next)).unwrap_or(byte))
            }
            _ => delimiter.push(byte),
        }
    }
    delimiter
}

impl Lexer<'_> {
    pub(super) fn at_redirect(&mut self, expect: Expect) -> Result<bool> {
        let options = self.options;
        Ok(match self.peek(expect)? {
            Token::Op(op) => default_fd(*op).is_some(),
            Token::Word(word) => written_fd(word, options).is_some(),
        })
    }

    /// Adds the next redirection to `redirects`, if one is next.
    pub(super) fn eat_redirect(&mut self, expect: Expect, redirects: &mut Vec<Redirect>) -> Result<bool> {
        if !self.at_redirect(expect)? {
            return Ok(false);
        }
        let written = self.eat_word(expect)?.and_then(|word| written_fd(&word, self.options));
        let Some((op, default)) = self.peek(Expect::Word)?.op().and_then(|op| Some((op, default_fd(op)?)))
        else {
            return Err(self.unexpected());
        };
        self.advance();
        let kind = self.redirect_target(op)?;
        redirects.push(Redirect { fd: written.unwrap_or(RedirectFd::Number(default)), kind });
        Ok(true)
    }

    fn redirect_target(&mut self, op: Op) -> Result<RedirectKind> {
        let duplicates = matches!(op, Op::LessAmp | Op::GreatAmp);
        self.skip_blanks();
        if duplicates && self.eat_byte(b'-') {
            return Ok(RedirectKind::Close);
        }
        let mut word = self.require_word()?;
        let mode = match op {
            Op::DoubleLess | Op::DoubleLessDash => {
                return Ok(self.here_document(&word, op == Op::DoubleLessDash));
            }
            Op::TripleLess => return Ok(RedirectKind::HereString(self.words(&word).unsplit())),
            _ if duplicates => {
                let moves = word.text.ends_with(b"-") && !word.text.ends_with(b"\\-");
                word.text.truncate(word.text.len() - usize::from(moves));
                let source = self.words(&word).argument();
                return Ok(RedirectKind::Duplicate { output: op == Op::GreatAmp, source, moves });
            }
            Op::Less => FileMode::Read,
            Op::LessGreat => FileMode::ReadWrite,
            Op::GreatPipe => FileMode::Clobber,
            Op::DoubleGreat => FileMode::Append,
            Op::AmpGreat => FileMode::WriteBoth,
            Op::AmpDoubleGreat => FileMode::AppendBoth,
            _ => FileMode::Write,
        };
        Ok(RedirectKind::File(mode, self.words(&word).argument()))
    }

    fn here_document(&mut self, word: &RawWord, strip_tabs: bool) -> RedirectKind {
        let delimiter = unquote_delimiter(&word.text);
        let quoted = delimiter != word.text;
        let document =
            Rc::new(HereDocument { delimiter: delimiter.into(), quoted, strip_tabs, body: OnceCell::new() });
        self.pending.push(Rc::clone(&document));
        RedirectKind::HereDocument(document)
    }
}
