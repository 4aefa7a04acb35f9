//! The grammar of commands, by recursive descent. This file has lists and pipelines.

mod compound;
mod cond;
mod redirect;
mod simple;

use crate::error::Result;
use crate::lexer::{Expect, Lexer, Op, RawWord, Token};
use crate::words::Words;
use crate::{Command, CommandKind, Connector};

impl Command {
    fn new(kind: CommandKind, line: u32) -> Self {
        Self { kind, redirects: Box::default(), line, ends_line: false }
    }

    /// One command for all of `commands`; `line` serves if there are none.
    fn sequence(mut commands: Vec<Self>, line: u32) -> Self {
        if commands.len() == 1 {
            return commands.swap_remove(0);
        }
        let line = commands.first().map_or(line, |first| first.line);
        Self::new(CommandKind::Sequence(commands.into()), line)
    }

    fn wrapped(self, kind: impl FnOnce(Box<Self>) -> CommandKind) -> Self {
        let line = self.line;
        Self::new(kind(Box::new(self)), line)
    }
}

/// Whether `token`, where a command could start, ends a list instead.
fn ends_list(token: &Token) -> bool {
    matches!(token.op(), Some(Op::End | Op::Close | Op::DoubleSemi | Op::SemiAmp | Op::DoubleSemiAmp))
        || matches!(token.keyword(), b"then" | b"else" | b"elif" | b"fi" | b"do" | b"done" | b"esac" | b"}")
}

impl Lexer<'_> {
    /// The commands up to a newline; `None` at the end of input.
    pub fn complete_command(&mut self) -> Result<Option<Command>> {
        if self.peek(Expect::Command)?.op() == Some(Op::End) {
            return Ok(None);
        }
        let line = self.token_line();
        let mut commands = Vec::new();
        let mut separated = true;
        while !matches!(self.peek(Expect::Command)?.op(), Some(Op::Newline | Op::End)) {
            if !separated {
                return Err(self.unexpected());
            }
            separated = self.list_item(&mut commands)?;
        }
        self.advance();
        Ok(Some(Command::sequence(commands, line)))
    }

    /// All commands up to the end of input.
    pub fn script(&mut self) -> Result<Command> {
        self.list_until(Op::End)
    }

    /// The commands of `$( )` and its `)`.
    pub fn substitution_body(&mut self) -> Result<Command> {
        self.list_until(Op::Close)
    }

    fn list_until(&mut self, end: Op) -> Result<Command> {
        let list = self.optional_list()?;
        self.require_op(end)?;
        Ok(list)
    }

    /// At least one command, up to whatever cannot start another.
    fn list(&mut self) -> Result<Command> {
        self.skip_newlines(Expect::Command)?;
        if ends_list(self.peek(Expect::Command)?) {
            return Err(self.unexpected());
        }
        self.optional_list()
    }

    fn optional_list(&mut self) -> Result<Command> {
        let mut commands = Vec::new();
        loop {
            self.skip_newlines(Expect::Command)?;
            if ends_list(self.peek(Expect::Command)?) || !self.list_item(&mut commands)? {
                return Ok(Command::sequence(commands, self.token_line()));
            }
        }
    }

    /// Adds an and-or list, and says whether a separator follows. A newline is left unread.
    fn list_item(&mut self, commands: &mut Vec<Command>) -> Result<bool> {
        let mut command = self.and_or()?;
        let separator = self.peek(Expect::Word)?.op();
        match separator {
            Some(Op::Amp) => command = command.wrapped(CommandKind::Background),
            Some(Op::Newline) => command.ends_line = true,
            _ => {}
        }
        commands.push(command);
        if matches!(separator, Some(Op::Amp | Op::Semi)) {
            self.advance();
        }
        Ok(matches!(separator, Some(Op::Amp | Op::Semi | Op::Newline)))
    }

    fn and_or(&mut self) -> Result<Command> {
        let first = self.prefixed_pipeline()?;
        let mut rest = Vec::new();
        loop {
            let connector = match self.peek(Expect::Word)?.op() {
                Some(Op::And) => Connector::And,
                Some(Op::Or) => Connector::Or,
                _ if rest.is_empty() => return Ok(first),
                _ => return Ok(first.wrapped(|first| CommandKind::AndOr(first, rest.into()))),
            };
            self.advance();
            self.skip_newlines(Expect::Command)?;
            rest.push((connector, self.prefixed_pipeline()?));
        }
    }

    /// A pipeline after any number of `!` and `time`.
    fn prefixed_pipeline(&mut self) -> Result<Command> {
        let (mut prefixed, mut negated, mut timed) = (false, false, None);
        loop {
            if self.eat_keyword("!", Expect::Command)? {
                negated = !negated;
            } else if self.eat_keyword("time", Expect::Command)? {
                let posix = self.eat_keyword("-p", Expect::Command)?;
                timed = Some(self.eat_keyword("--", Expect::Command)? || posix);
            } else {
                break;
            }
            prefixed = true;
        }
        let is_bare = matches!(self.peek(Expect::Command)?.op(), Some(Op::Semi | Op::Newline | Op::End));
        let mut command = if prefixed && is_bare {
            Command::sequence(Vec::new(), self.token_line())
        } else {
            self.pipeline()?
        };
        if negated {
            command = command.wrapped(CommandKind::Not);
        }
        if let Some(posix) = timed {
            command = command.wrapped(|body| CommandKind::Time { posix, body });
        }
        Ok(command)
    }

    fn pipeline(&mut self) -> Result<Command> {
        let mut stages: Vec<Command> = Vec::new();
        loop {
            let mut stage = self.command()?;
            match self.peek(Expect::Word)?.op() {
                Some(Op::Pipe) => {}
                Some(Op::PipeAmp) => redirect::merge_stderr(&mut stage),
                _ if stages.is_empty() => return Ok(stage),
                _ => {
                    stages.push(stage);
                    let line = stages[0].line;
                    return Ok(Command::new(CommandKind::Pipeline(stages.into()), line));
                }
            }
            stages.push(stage);
            self.advance();
            self.skip_newlines(Expect::Command)?;
        }
    }

    fn command(&mut self) -> Result<Command> {
        let token = self.peek(Expect::Command)?;
        match token.keyword() {
            _ if compound::starts_compound(token) => self.compound_command(),
            b"function" => self.function_with_keyword(),
            b"coproc" => self.coproc(),
            _ => self.simple_command(None),
        }
    }

    fn require_op(&mut self, op: Op) -> Result<()> {
        if self.eat_op(op, Expect::Word)? { Ok(()) } else { Err(self.unexpected()) }
    }

    fn require_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword, Expect::Word)? { Ok(()) } else { Err(self.unexpected()) }
    }

    fn require_word(&mut self) -> Result<RawWord> {
        self.eat_word(Expect::Word)?.ok_or_else(|| self.unexpected())
    }

    /// The second pass over `word`.
    pub fn words<'w>(&self, word: &'w RawWord) -> Words<'w> {
        Words::new(&word.text, word.line, self.options, self.depth).with_parsed(&word.parsed)
    }
}
