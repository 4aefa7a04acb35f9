//! Simple commands, and the function definitions and coprocesses that start like them.

use std::rc::Rc;

use super::compound::starts_compound;
use super::ends_list;
use crate::error::Result;
use crate::lexer::{Expect, Lexer, Op, RawWord};
use crate::{Argument, Command, CommandKind, Function, SimpleCommand, Symbol, Word};

/// What the words read so far say about those to come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// No name yet.
    Prefix,
    /// After `command` in POSIX mode, where a declaration builtin may still follow.
    AfterCommand,
    /// Arguments may be assignments.
    Declaration,
    /// Arguments of `eval` or `let`, where array literals are read whole but are ordinary words.
    Evaluated,
    Arguments,
}

impl Stage {
    fn after_name(name: &[u8], posix: bool) -> Self {
        match name {
            b"declare" | b"typeset" | b"local" | b"export" | b"readonly" | b"alias" => Self::Declaration,
            b"eval" | b"let" => Self::Evaluated,
            b"command" if posix => Self::AfterCommand,
            _ => Self::Arguments,
        }
    }

    fn expect(self) -> Expect {
        match self {
            Self::Prefix => Expect::Command,
            Self::Declaration | Self::Evaluated => Expect::Declaration,
            Self::AfterCommand | Self::Arguments => Expect::Word,
        }
    }
}

impl Lexer<'_> {
    /// A simple command or `name () body`. `first` is its first word, if that has been read.
    pub(super) fn simple_command(&mut self, mut first: Option<RawWord>) -> Result<Command> {
        if first.is_none() {
            let token = self.peek(Expect::Command)?;
            if ends_list(token) || matches!(token.keyword(), b"in" | b"]]" | b"!") {
                return Err(self.unexpected());
            }
        }
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let mut stage = Stage::Prefix;
        let mut line = self.token_line();
        loop {
            if first.is_none() && self.eat_redirect(stage.expect(), &mut redirects)? {
                continue;
            }
            let word = if first.is_some() { first.take() } else { self.eat_word(stage.expect())? };
            let Some(word) = word else { break };
            match stage {
                Stage::Prefix => match self.words(&word).assignment(word.items.as_deref()) {
                    Some(assignment) => {
                        assignments.push(assignment);
                        continue;
                    }
                    None => stage = Stage::after_name(&word.text, self.options.posix),
                },
                Stage::Declaration => {
                    words.push(self.words(&word).declaration_argument(word.items.as_deref()));
                    continue;
                }
                Stage::AfterCommand => stage = Stage::after_name(&word.text, true),
                Stage::Evaluated | Stage::Arguments => {}
            }
            if words.is_empty() && assignments.is_empty() && redirects.is_empty() {
                if self.eat_op(Op::Open, stage.expect())? {
                    self.require_op(Op::Close)?;
                    return self.function_body(&word);
                }
                // Bash notes the line once it has seen the token after the name.
                line = self.token_line();
            }
            words.push(Argument::Word(self.words(&word).argument()));
        }
        if words.is_empty() && assignments.is_empty() && redirects.is_empty() {
            return Err(self.unexpected());
        }
        let name = match words.first() {
            Some(Argument::Word(word)) => word.literal().map(Symbol::intern),
            _ => None,
        };
        let simple = SimpleCommand { assignments: assignments.into(), words: words.into(), name };
        Ok(Command { redirects: redirects.into(), ..Command::new(CommandKind::Simple(simple), line) })
    }

    /// At `function`.
    pub(super) fn function_with_keyword(&mut self) -> Result<Command> {
        self.advance();
        let name = self.require_word()?;
        // A `(` starts either the optional `()` or a subshell body.
        let mark = self.input.mark();
        self.skip_blanks();
        let opened = self.eat_byte(b'(');
        self.skip_blanks();
        if !(opened && self.eat_byte(b')')) {
            self.input.rewind(mark);
        }
        self.function_body(&name)
    }

    fn function_body(&mut self, name: &RawWord) -> Result<Command> {
        self.skip_newlines(Expect::Command)?;
        self.peek(Expect::Command)?;
        let function = Function {
            body_line: self.token_line(),
            body: self.compound_command()?,
            name: Symbol::intern(&name.text),
            valid_name: !name.text.iter().any(|byte| b"$'\"\\`".contains(byte)),
            line: name.line,
        };
        Ok(Command::new(CommandKind::Function(Rc::new(function)), name.line))
    }

    /// At `coproc`. A word after it is the name only if a compound command follows.
    pub(super) fn coproc(&mut self) -> Result<Command> {
        self.advance();
        let mut name = Word::plain(b"COPROC");
        let token = self.peek(Expect::Command)?;
        let body = if starts_compound(token) {
            self.compound_command()?
        } else if ends_list(token) || self.at_redirect(Expect::Command)? {
            self.simple_command(None)?
        } else {
            let first = self.require_word()?;
            if starts_compound(self.peek(Stage::after_name(&first.text, false).expect())?) {
                name = self.words(&first).unsplit();
                self.compound_command()?
            } else {
                self.simple_command(Some(first))?
            }
        };
        Ok(body.wrapped(|body| CommandKind::Coproc { name: Box::new(name), body }))
    }
}
