//! Tokens, one token of lookahead, and alias expansion.

use std::ops::Range;

use super::{Lexer, Parsed};
use crate::error::Result;
use crate::{KEYWORDS, SyntaxError};

/// The most text that aliases may add to one command; a few aliases that double each other would add more.
const MAX_ALIAS_BYTES: usize = 4 << 20;

/// What the grammar expects next, which changes how a word is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expect {
    /// A command name or an assignment: aliases apply, and `a[i j]=(x y)` is one word.
    Command,
    /// An argument of `declare` and its kin: `a=(x y)` is one word.
    Declaration,
    /// An item of an array literal: `[i j]=x` is one word.
    ArrayItem,
    /// The right side of `==` in `[[ ]]`: extglob is on.
    Pattern,
    /// The right side of `=~`: parentheses and `|` belong to the word.
    Regex,
    /// Any other word.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Semi,
    DoubleSemi,
    SemiAmp,
    DoubleSemiAmp,
    Amp,
    And,
    Pipe,
    PipeAmp,
    Or,
    Open,
    Close,
    Less,
    LessAmp,
    LessGreat,
    DoubleLess,
    DoubleLessDash,
    TripleLess,
    Great,
    GreatAmp,
    GreatPipe,
    DoubleGreat,
    AmpGreat,
    AmpDoubleGreat,
    Newline,
    End,
}

impl Op {
    /// The operators' texts, in the order of their declaration.
    const TEXTS: [&str; 25] = [
        ";", ";;", ";&", ";;&", "&", "&&", "|", "|&", "||", "(", ")", "<", "<&", "<>", "<<", "<<-", "<<<",
        ">", ">&", ">|", ">>", "&>", "&>>", "newline", "EOF",
    ];

    /// The longer operator that this one becomes when `byte` follows it.
    fn extended_by(self, byte: u8) -> Option<Self> {
        Some(match (self, byte) {
            (Self::Semi, b';') => Self::DoubleSemi,
            (Self::Semi, b'&') => Self::SemiAmp,
            (Self::DoubleSemi, b'&') => Self::DoubleSemiAmp,
            (Self::Amp, b'&') => Self::And,
            (Self::Amp, b'>') => Self::AmpGreat,
            (Self::AmpGreat, b'>') => Self::AmpDoubleGreat,
            (Self::Pipe, b'&') => Self::PipeAmp,
            (Self::Pipe, b'|') => Self::Or,
            (Self::Less, b'&') => Self::LessAmp,
            (Self::Less, b'>') => Self::LessGreat,
            (Self::Less, b'<') => Self::DoubleLess,
            (Self::DoubleLess, b'-') => Self::DoubleLessDash,
            (Self::DoubleLess, b'<') => Self::TripleLess,
            (Self::Great, b'&') => Self::GreatAmp,
            (Self::Great, b'|') => Self::GreatPipe,
            (Self::Great, b'>') => Self::DoubleGreat,
            _ => return None,
        })
    }
}

/// A word whose end is known, but not yet its structure.
#[derive(Debug, Default)]
pub(crate) struct RawWord {
    /// The text as bash keeps it: no line continuations, `$'...'` resolved, and `$( )` reformatted.
    pub text: Vec<u8>,
    /// The substitutions in `text`.
    pub parsed: Vec<Parsed>,
    /// For `name=( items )`, where the items are.
    pub items: Option<Vec<Range<usize>>>,
    /// Whether a `<` or `>` follows at once, so that the word may name a descriptor.
    pub before_redirect: bool,
    /// Whether only the end is wanted, so that the text need not be complete.
    pub discard: bool,
    pub line: u32,
}

#[derive(Debug)]
pub(crate) enum Token {
    Op(Op),
    Word(RawWord),
}

impl Token {
    pub fn text(&self) -> &[u8] {
        match self {
            Self::Op(op) => Op::TEXTS[*op as usize].as_bytes(),
            Self::Word(word) => &word.text,
        }
    }

    pub fn op(&self) -> Option<Op> {
        match self {
            Self::Op(op) => Some(*op),
            Self::Word(_) => None,
        }
    }

    /// The text of a word, to compare with reserved words; empty for an operator.
    pub fn keyword(&self) -> &[u8] {
        match self {
            Self::Op(_) => &[],
            Self::Word(word) => &word.text,
        }
    }
}

/// A token that has been read, and the line on which it ends.
pub(crate) type Lookahead = (Token, u32);

impl Lexer<'_> {
    /// The next token. `expect` counts only on the first look at it.
    pub fn peek(&mut self, expect: Expect) -> Result<&Token> {
        if self.lookahead.is_none() {
            self.read_token(expect)?;
        }
        Ok(self.lookahead.as_ref().map_or(&Token::Op(Op::End), |(token, _)| token))
    }

    /// Consumes the token last peeked at.
    pub fn advance(&mut self) {
        self.lookahead = None;
    }

    /// The line on which the token last peeked at ends.
    pub fn token_line(&mut self) -> u32 {
        match self.lookahead {
            Some((_, line)) => line,
            None => self.input.last_line(),
        }
    }

    pub fn eat_op(&mut self, op: Op, expect: Expect) -> Result<bool> {
        let found = self.peek(expect)?.op() == Some(op);
        Ok(self.lookahead.take_if(|_| found).is_some())
    }

    pub fn eat_keyword(&mut self, keyword: &str, expect: Expect) -> Result<bool> {
        let found = self.peek(expect)?.keyword() == keyword.as_bytes();
        Ok(self.lookahead.take_if(|_| found).is_some())
    }

    pub fn eat_word(&mut self, expect: Expect) -> Result<Option<RawWord>> {
        self.peek(expect)?;
        match self.lookahead.take_if(|(token, _)| token.op().is_none()) {
            Some((Token::Word(word), _)) => Ok(Some(word)),
            _ => Ok(None),
        }
    }

    pub fn skip_newlines(&mut self, expect: Expect) -> Result<()> {
        while self.eat_op(Op::Newline, expect)? {}
        Ok(())
    }

    /// The error for the token last peeked at.
    pub fn unexpected(&mut self) -> Box<SyntaxError> {
        let line = self.token_line();
        match self.lookahead.take() {
            Some((Token::Op(Op::End), _)) if self.in_substitution => SyntaxError::unclosed(line, b')'),
            Some((Token::Op(Op::End), _)) | None => {
                let mut error = SyntaxError::new(line, &[b"syntax error: unexpected end of file"]);
                error.incomplete = true;
                error
            }
            Some((token, _)) => {
                let mut error =
                    SyntaxError::new(line, &[b"syntax error near unexpected token `", token.text(), b"'"]);
                error.source_line = Some(self.input.last_line_text());
                error
            }
        }
    }

    fn read_token(&mut self, expect: Expect) -> Result<()> {
        let mut may_be_alias = expect == Expect::Command;
        loop {
            self.skip_blanks_and_comment();
            may_be_alias |= self.input.leave_aliases();
            if !self.at_word(expect) {
                self.lookahead = Some(self.operator());
                return Ok(());
            }
            let start = self.input.position;
            let mut word = RawWord { text: Vec::with_capacity(32), ..RawWord::default() };
            self.scan_word(&mut word, expect)?;
            word.before_redirect =
                matches!(self.peek_byte(), Some(b'<' | b'>')) && !self.input.at_alias_end();
            word.line = self.input.line();
            let Some(value) = may_be_alias.then(|| self.alias(&word.text)).flatten() else {
                let line = word.line;
                self.lookahead = Some((Token::Word(word), line));
                return Ok(());
            };
            self.alias_bytes += value.len() + 1;
            if self.alias_bytes > MAX_ALIAS_BYTES {
                return Err(SyntaxError::new(
                    word.line,
                    &[&word.text, b": aliases expand to more than 4 MiB"],
                ));
            }
            self.input.enter_alias(start, word.text, &value);
            self.parsed.clear();
        }
    }

    fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        let is_reserved = || KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name);
        if self.in_substitution || self.input.is_reading_alias(name) || (self.options.posix && is_reserved())
        {
            return None;
        }
        self.source.as_ref()?.alias(name)
    }

    pub(super) fn skip_blanks_and_comment(&mut self) {
        self.skip_blanks();
        if self.options.comments && self.peek_byte() == Some(b'#') {
            let rest = self.input.rest();
            self.input.position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        }
    }

    /// Whether the next byte belongs to a word.
    pub(super) fn at_word(&mut self, expect: Expect) -> bool {
        match self.peek_byte() {
            None | Some(b' ' | b'\t' | b'\n' | b';' | b'&' | b')') => false,
            Some(b'(' | b'|') => expect == Expect::Regex,
            Some(b'<' | b'>') => self.input.rest().get(1) == Some(&b'('),
            Some(_) => true,
        }
    }

    /// Reads an operator, and after a newline the here-documents that wait for it.
    pub(super) fn operator(&mut self) -> Lookahead {
        let line = self.input.line();
        let mut op = match self.next_byte() {
            Some(b';') => Op::Semi,
            Some(b'&') => Op::Amp,
            Some(b'|') => Op::Pipe,
            Some(b'(') => Op::Open,
            Some(b')') => Op::Close,
            Some(b'<') => Op::Less,
            Some(b'>') => Op::Great,
            Some(_) => Op::Newline,
            None if self.input.at_line_start() || self.ended_last_line => Op::End,
            None => {
                self.ended_last_line = true;
                Op::Newline
            }
        };
        if matches!(op, Op::Newline | Op::End) {
            self.read_here_documents(line);
            return (Token::Op(op), line.saturating_add(u32::from(op == Op::End && self.ended_last_line)));
        }
        while let Some(longer) = self.peek_byte().and_then(|byte| op.extended_by(byte)) {
            self.input.position += 1;
            op = longer;
        }
        (Token::Op(op), line)
    }
}
