//! Compound commands.

use crate::error::Result;
use crate::lexer::{Expect, Lexer, Op, RawWord, Token};
use crate::{
    ArithFor, ArmEnd, Case, CaseArm, Command, CommandKind, For, If, Loop, Symbol, SyntaxError, Word,
    parse_arith_source, parse_word,
};

pub(super) fn starts_compound(token: &Token) -> bool {
    token.op() == Some(Op::Open)
        || matches!(
            token.keyword(),
            b"{" | b"if" | b"while" | b"until" | b"for" | b"select" | b"case" | b"[["
        )
}

impl Lexer<'_> {
    /// A compound command with its redirections.
    pub(super) fn compound_command(&mut self) -> Result<Command> {
        let token = self.peek(Expect::Command)?;
        let parse: fn(&mut Self) -> Result<CommandKind> = match token.keyword() {
            b"{" => Self::group,
            b"if" => Self::if_command,
            b"while" => |lexer| lexer.while_command(false),
            b"until" => |lexer| lexer.while_command(true),
            b"for" => Self::for_command,
            b"select" => |lexer| lexer.word_loop().map(CommandKind::Select),
            b"case" => Self::case_command,
            b"[[" => Self::cond_command,
            _ if token.op() == Some(Op::Open) => Self::parenthesized,
            _ => return Err(self.unexpected()),
        };
        let first_line = self.token_line();
        self.advance();
        let kind = self.nested(parse)?;
        // Bash dates a command by its head if that has words to expand, and otherwise by its end.
        let line = match kind {
            CommandKind::For(_)
            | CommandKind::Select(_)
            | CommandKind::ArithFor(_)
            | CommandKind::Case(_) => first_line,
            _ => self.token_line(),
        };
        let mut redirects = Vec::new();
        while self.eat_redirect(Expect::Word, &mut redirects)? {}
        // After a redirection, no word is reserved.
        if !redirects.is_empty() && self.peek(Expect::Word)?.op().is_none() {
            return Err(self.unexpected());
        }
        Ok(Command { kind, redirects: redirects.into(), line, ends_line: false })
    }

    fn list_before(&mut self, keyword: &str) -> Result<Command> {
        let list = self.list()?;
        self.require_keyword(keyword)?;
        Ok(list)
    }

    fn group(&mut self) -> Result<CommandKind> {
        Ok(CommandKind::Group(Box::new(self.list_before("}")?)))
    }

    fn parenthesized(&mut self) -> Result<CommandKind> {
        if let Some(expression) = self.scan_arith_command()? {
            return Ok(CommandKind::Arith(Box::new(self.words(&expression).arith(0..expression.text.len()))));
        }
        let body = self.list()?;
        self.require_op(Op::Close)?;
        Ok(CommandKind::Subshell(Box::new(body)))
    }

    fn if_command(&mut self) -> Result<CommandKind> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat_keyword("elif", Expect::Word)? {
            branches.push((self.list_before("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else", Expect::Word)? { Some(self.list()?) } else { None };
        self.require_keyword("fi")?;
        Ok(CommandKind::If(Box::new(If { branches: branches.into(), otherwise })))
    }

    fn while_command(&mut self, until: bool) -> Result<CommandKind> {
        let condition = self.list_before("do")?;
        Ok(CommandKind::Loop(Box::new(Loop { until, condition, body: self.list_before("done")? })))
    }

    fn for_command(&mut self) -> Result<CommandKind> {
        if self.peek(Expect::Word)?.op() != Some(Op::Open) {
            return self.word_loop().map(CommandKind::For);
        }
        let Some(head) = self.scan_arith_command()? else { return Err(self.unexpected()) };
        self.advance();
        self.arith_loop(&head).map(CommandKind::ArithFor)
    }

    fn arith_loop(&mut self, head: &RawWord) -> Result<Box<ArithFor>> {
        let mut words = self.words(head);
        let ranges = <[_; 3]>::try_from(words.split(|byte| byte == b';')).map_err(|ranges| {
            let fault = if ranges.len() < 3 { "arithmetic expression required" } else { "`;' unexpected" };
            let mut error = SyntaxError::new(head.line, &[b"syntax error: ", fault.as_bytes()]);
            error.messages.push([b"syntax error: `((", &head.text[..], b"))'"].concat());
            error
        })?;
        let [init, condition, step] =
            ranges.map(|range| match head.text[range.clone()].trim_ascii_start().len() {
                0 => parse_arith_source(b"1", self.options),
                length => words.arith(range.end - length..range.end),
            });
        self.eat_op(Op::Semi, Expect::Word)?;
        Ok(Box::new(ArithFor { init, condition, step, body: self.loop_body()? }))
    }

    /// After `for` or `select`.
    fn word_loop(&mut self) -> Result<Box<For>> {
        let name = Symbol::intern(&self.require_word()?.text);
        let words = self.loop_words()?.unwrap_or_else(|| vec![parse_word(b"\"$@\"", self.options)]);
        Ok(Box::new(For { name, words: words.into(), body: self.loop_body()? }))
    }

    fn loop_words(&mut self) -> Result<Option<Vec<Word>>> {
        if self.eat_op(Op::Semi, Expect::Word)? {
            return Ok(None);
        }
        self.skip_newlines(Expect::Word)?;
        if !self.eat_keyword("in", Expect::Word)? {
            return Ok(None);
        }
        let mut words = Vec::new();
        while let Some(word) = self.eat_word(Expect::Word)? {
            words.push(self.words(&word).argument());
        }
        if !self.eat_op(Op::Semi, Expect::Word)? {
            self.require_op(Op::Newline)?;
        }
        Ok(Some(words))
    }

    fn loop_body(&mut self) -> Result<Command> {
        self.skip_newlines(Expect::Command)?;
        if self.eat_keyword("{", Expect::Command)? {
            return self.list_before("}");
        }
        self.require_keyword("do")?;
        self.list_before("done")
    }

    fn case_command(&mut self) -> Result<CommandKind> {
        let subject = self.require_word()?;
        let subject = self.words(&subject).unsplit();
        self.skip_newlines(Expect::Word)?;
        self.require_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_newlines(Expect::Word)?;
            if self.eat_keyword("esac", Expect::Word)? {
                return Ok(CommandKind::Case(Box::new(Case { subject, arms: arms.into() })));
            }
            arms.push(self.case_arm()?);
        }
    }

    fn case_arm(&mut self) -> Result<CaseArm> {
        self.eat_op(Op::Open, Expect::Word)?;
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat_op(Op::Pipe, Expect::Word)? {
            let word = self.require_word()?;
            patterns.push(self.words(&word).pattern(0..word.text.len()));
        }
        self.require_op(Op::Close)?;
        let body = self.optional_list()?;
        let token = self.peek(Expect::Word)?;
        let is_last = token.keyword() == b"esac";
        let end = match token.op() {
            Some(Op::DoubleSemi) => ArmEnd::Break,
            Some(Op::SemiAmp) => ArmEnd::FallThrough,
            Some(Op::DoubleSemiAmp) => ArmEnd::Continue,
            _ if is_last => ArmEnd::Break,
            _ => return Err(self.unexpected()),
        };
        if !is_last {
            self.advance();
        }
        Ok(CaseArm { patterns: patterns.into(), body, end })
    }
}
