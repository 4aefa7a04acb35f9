//! `[[ ]]`.

use crate::error::Result;
use crate::lexer::{Expect, Lexer, Op, RawWord, Token};
use crate::{BinaryTest, CommandKind, Cond, ErrorKind, SyntaxError, unary_test};

fn ends_term(token: &Token) -> bool {
    token.keyword() == b"]]" || matches!(token.op(), Some(Op::And | Op::Or | Op::Close))
}

impl Lexer<'_> {
    pub(super) fn cond_command(&mut self) -> Result<CommandKind> {
        let cond = self.cond_or()?;
        match self.peek(Expect::Word)? {
            token if token.keyword() == b"]]" => {
                self.advance();
                Ok(CommandKind::Cond(Box::new(cond)))
            }
            Token::Op(Op::End) => Err(self.cond_error("unexpected EOF while looking for `]]'", "")),
            Token::Op(_) => {
                Err(self.cond_error("syntax error in conditional expression: unexpected token `", "'"))
            }
            Token::Word(_) => Err(self.cond_error("syntax error in conditional expression", "")),
        }
    }

    fn cond_or(&mut self) -> Result<Cond> {
        self.cond_chain(Op::Or, Cond::Or, |lexer| lexer.cond_chain(Op::And, Cond::And, Self::cond_term))
    }

    fn cond_chain(
        &mut self,
        op: Op,
        chain: fn(Box<[Cond]>) -> Cond,
        operand: fn(&mut Self) -> Result<Cond>,
    ) -> Result<Cond> {
        let mut operands = Vec::new();
        while operands.is_empty() || self.eat_op(op, Expect::Word)? {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.swap_remove(0) } else { chain(operands.into()) })
    }

    fn cond_term(&mut self) -> Result<Cond> {
        let mut negated = false;
        self.skip_newlines(Expect::Word)?;
        while self.eat_keyword("!", Expect::Word)? {
            negated = !negated;
            self.skip_newlines(Expect::Word)?;
        }
        let term = if self.eat_op(Op::Open, Expect::Word)? {
            let inner = self.nested(Self::cond_or)?;
            if !self.eat_op(Op::Close, Expect::Word)? {
                return Err(self.cond_error("unexpected token `", "', expected `)'"));
            }
            Cond::Group(Box::new(inner))
        } else {
            self.cond_test()?
        };
        self.skip_newlines(Expect::Word)?;
        Ok(if negated { Cond::Not(Box::new(term)) } else { term })
    }

    fn cond_test(&mut self) -> Result<Cond> {
        let first = self.cond_operand(Expect::Word, "unexpected token `", "' in conditional command")?;
        if let Some(letter) = unary_test(&first.text) {
            let operand =
                self.cond_operand(Expect::Word, "unexpected argument `", "' to conditional unary operator")?;
            return Ok(Cond::Unary(letter, self.words(&operand).unsplit()));
        }
        let left = self.words(&first).unsplit();
        let token = self.peek(Expect::Word)?;
        if ends_term(token) {
            return Ok(Cond::Unary(b'n', left));
        }
        let matching = ["==", "=", "!="].into_iter().find(|operator| operator.as_bytes() == token.text());
        let comparison = BinaryTest::parse(token.text());
        let expect = match token {
            _ if matching.is_some() => Expect::Pattern,
            _ if comparison.is_some() => Expect::Word,
            _ if token.text() == b"=~" => Expect::Regex,
            Token::Word(_) => return Err(self.cond_error("conditional binary operator expected", "")),
            Token::Op(_) => {
                return Err(self.cond_error("unexpected token `", "', conditional binary operator expected"));
            }
        };
        self.advance();
        let right = self.cond_operand(expect, "unexpected argument `", "' to conditional binary operator")?;
        let mut words = self.words(&right);
        Ok(match (matching, comparison) {
            (Some(operator), _) => {
                let pattern = words.pattern(0..right.text.len());
                Cond::Match { operator, negated: operator == "!=", subject: left, pattern }
            }
            (None, Some(test)) => Cond::Binary(test, left, words.unsplit()),
            (None, None) => Cond::Regex(left, words.regex()),
        })
    }

    fn cond_operand(&mut self, expect: Expect, before: &str, after: &str) -> Result<RawWord> {
        let word = if self.peek(expect)?.keyword() == b"]]" { None } else { self.eat_word(expect)? };
        word.ok_or_else(|| self.cond_error(before, after))
    }

    /// The message `before`, then, unless `after` is empty, the next token and `after`.
    fn cond_error(&mut self, before: &str, after: &str) -> Box<SyntaxError> {
        let line = self.token_line();
        let token = match self.peek(Expect::Word) {
            Ok(token) => token,
            Err(error) => return error,
        };
        let text = if after.is_empty() { &[] } else { token.text() };
        let mut error = SyntaxError::new(line, &[before.as_bytes(), text, after.as_bytes()]);
        error.incomplete = token.op() == Some(Op::End);
        if !self.at_end_of_input() {
            error.kind = ErrorKind::Conditional;
        }
        error
    }
}
