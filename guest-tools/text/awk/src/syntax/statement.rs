//! Parsing statements.

use std::mem::replace;

use super::lexer::Token;
use super::tree::{Block, Expr, Loop, Mode, Redirect, Statement};
use super::{Parsed, Parser};
use crate::Dialect;

impl Parser<'_> {
    pub(super) fn braces(&mut self) -> Parsed<Block> {
        self.expect("{")?;
        let block = self.statements()?;
        self.expect("}")?;
        Ok(block)
    }

    fn statements(&mut self) -> Parsed<Block> {
        let mut block = Block::new();
        loop {
            self.skip_separators();
            if matches!(self.fixed(), "}" | "case" | "default") {
                return Ok(block);
            }
            block.extend(self.statement()?);
        }
    }

    /// One statement of the source, which may be none or several of the tree.
    fn statement(&mut self) -> Parsed<Block> {
        self.skip_newlines();
        self.nested(|parser| {
            let position = parser.position();
            let statement = match parser.fixed() {
                "{" => return parser.braces(),
                ";" => return parser.end_statement().map(|()| Block::new()),
                "for" => return parser.for_loop(),
                "if" => parser.conditional()?,
                "while" => parser.while_loop()?,
                "do" => parser.do_loop()?,
                "switch" => parser.switch()?,
                _ => {
                    let statement = parser.simple()?;
                    parser.end_statement()?;
                    statement
                }
            };
            Ok(vec![(position, statement)])
        })
    }

    fn at_end(&self) -> bool {
        matches!(self.peek(), Token::Newline | Token::End | Token::Fixed(";" | "}"))
    }

    pub(super) fn end_statement(&mut self) -> Parsed<()> {
        if !self.at_end() {
            return Err(self.unexpected());
        }
        self.eat(";");
        Ok(())
    }

    /// Reads a keyword and the expression in parentheses after it.
    fn header(&mut self, keyword: &str) -> Parsed<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")")?;
        Ok(expression)
    }

    fn conditional(&mut self) -> Parsed<Statement> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.header("if")?, self.statement()?));
            self.skip_newlines();
            if !self.eat("else") {
                return Ok(Statement::If(branches, Block::new()));
            }
            if !self.at("if") {
                return Ok(Statement::If(branches, self.statement()?));
            }
        }
    }

    fn loop_body(&mut self) -> Parsed<Block> {
        let outer = replace(&mut self.context.in_loop, true);
        let body = self.statement();
        self.context.in_loop = outer;
        body
    }

    fn while_loop(&mut self) -> Parsed<Statement> {
        let (condition, body) = (Some(self.header("while")?), self.loop_body()?);
        Ok(Statement::Loop(Box::new(Loop { tests_first: true, condition, step: Block::new(), body })))
    }

    fn do_loop(&mut self) -> Parsed<Statement> {
        self.expect("do")?;
        let body = self.loop_body()?;
        self.skip_separators();
        let condition = Some(self.header("while")?);
        self.eat(";");
        Ok(Statement::Loop(Box::new(Loop { tests_first: false, condition, step: Block::new(), body })))
    }

    fn for_loop(&mut self) -> Parsed<Block> {
        let position = self.position();
        self.expect("for")?;
        self.expect("(")?;
        if let (Token::Name(name), Token::Fixed("in")) = (self.peek().clone(), self.peek_at(1)) {
            self.next += 2;
            let (variable, array) = (self.named_place(&name), self.subscripted_name()?);
            self.expect(")")?;
            return Ok(vec![(position, Statement::ForIn(variable, array, self.loop_body()?))]);
        }
        let mut block = self.clause(";")?;
        self.skip_newlines();
        let condition = if self.at(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        self.skip_newlines();
        let (step, body) = (self.clause(")")?, self.loop_body()?);
        block.push((position, Statement::Loop(Box::new(Loop { tests_first: true, condition, step, body }))));
        Ok(block)
    }

    /// The first or the last part of a `for` loop's header.
    fn clause(&mut self, end: &str) -> Parsed<Block> {
        let block = if self.at(end) { Block::new() } else { vec![(self.position(), self.simple()?)] };
        self.expect(end)?;
        Ok(block)
    }

    fn switch(&mut self) -> Parsed<Statement> {
        let subject = self.header("switch")?;
        self.skip_newlines();
        self.expect("{")?;
        let outer = replace(&mut self.context.in_switch, true);
        let mut cases = Vec::new();
        while !self.eat("}") {
            let label = if self.eat("default") {
                None
            } else {
                self.expect("case")?;
                Some(self.unary()?)
            };
            self.expect(":")?;
            cases.push((label, self.statements()?));
        }
        self.context.in_switch = outer;
        Ok(Statement::Switch(subject, cases))
    }

    fn simple(&mut self) -> Parsed<Statement> {
        let (keyword, item) = (self.fixed(), self.context.item);
        let is_allowed = match keyword {
            "break" => self.context.in_loop || self.context.in_switch,
            "continue" => self.context.in_loop,
            "return" => item == "function",
            "next" => matches!(item, "" | "function"),
            "nextfile" => matches!(item, "" | "function" | "BEGINFILE"),
            "print" | "printf" | "delete" | "exit" => true,
            _ => return Ok(Statement::Expression(self.expression()?)),
        };
        if !is_allowed {
            return Err(self.error(&match keyword {
                "break" | "continue" => format!("`{keyword}' is not allowed outside a loop"),
                "return" => "`return' used outside function context".into(),
                _ => format!("`{keyword}' used in {item} action"),
            }));
        }
        self.advance();
        Ok(match keyword {
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "next" => Statement::Next,
            "nextfile" => Statement::NextFile,
            "return" => Statement::Return(self.optional_expression()?),
            "exit" => Statement::Exit(self.optional_expression()?),
            "delete" => {
                let is_parenthesized = self.eat("(");
                let target = self.subscripted_name()?;
                if is_parenthesized {
                    self.expect(")")?;
                }
                Statement::Delete(target)
            }
            "print" => Statement::Print(self.print_arguments()?, self.redirect()?),
            _ if self.at_end() && self.dialect != Dialect::Gnu => Statement::If(Vec::new(), Block::new()),
            _ if self.at_end_of_print() => return Err(self.error("printf: no arguments")),
            _ => Statement::Printf(self.print_arguments()?, self.redirect()?),
        })
    }

    fn optional_expression(&mut self) -> Parsed<Option<Expr>> {
        if self.at_end() { Ok(None) } else { self.expression().map(Some) }
    }

    fn at_end_of_print(&self) -> bool {
        self.at_end() || matches!(self.fixed(), ">" | ">>" | "|" | "|&" | ")")
    }

    fn print_arguments(&mut self) -> Parsed<Vec<Expr>> {
        if self.at_end_of_print() {
            return Ok(Vec::new());
        }
        // `print (a, b) > c` or `print (a) b`: only what follows the parentheses tells.
        let start = self.next;
        if self.eat("(") {
            let arguments = self.list(")")?;
            if self.at_end_of_print() {
                return Ok(arguments);
            }
            self.next = start;
        }
        self.context.in_print = true;
        let arguments = self.expressions();
        self.context.in_print = false;
        arguments
    }

    fn redirect(&mut self) -> Parsed<Option<Box<Redirect>>> {
        let mode = match self.fixed() {
            ">" => Mode::Write,
            ">>" => Mode::Append,
            "|" => Mode::ToCommand,
            "|&" => Mode::Coprocess,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(Box::new(Redirect { mode, target: self.concatenation()? })))
    }
}
