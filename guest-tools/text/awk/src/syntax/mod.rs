//! The parser's state, and the top level of a program: rules and functions.

mod expression;
pub mod lexer;
mod names;
mod statement;
pub mod tree;

use lexer::{Lexeme, Token};
use names::Names;
use tree::{Block, Expr, Function, Position, Program, Special, Statement};

use crate::Dialect;
use crate::text::Text;

/// How deep a program's tree may be. Parsing and running it both recurse.
const MAX_NESTING: usize = 1000;

/// A piece of program text.
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub text: Vec<u8>,
}

/// Finds the text for an `@include`; gives nothing if that was included before.
pub type Includer<'a> = dyn FnMut(&[u8]) -> command::Result<Option<Source>> + 'a;

pub enum SyntaxError {
    /// The lines of a message, each with its position.
    Lines(Vec<String>),
    /// One that ends the reading, with the status of an error at run time.
    Fatal(String),
}

type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(sources: &[Source], dialect: Dialect, include: &mut Includer) -> Parsed<Program> {
    let mut names = Names::default();
    for (_, name) in Special::ALL {
        names.global(name, Position::default());
    }
    match sources.iter().try_for_each(|source| parse_source(source, dialect, &mut names, include)) {
        Ok(()) => names.check(dialect == Dialect::Posix),
        Err(SyntaxError::Lines(lines)) => names.errors.extend(lines),
        Err(fatal) => return Err(fatal),
    }
    if names.errors.is_empty() { Ok(names.program) } else { Err(SyntaxError::Lines(names.errors)) }
}

fn parse_source(source: &Source, dialect: Dialect, names: &mut Names, include: &mut Includer) -> Parsed<()> {
    names.program.source_names.push(source.name.clone());
    let mut parser = Parser {
        source: names.program.source_names.len() as u32 - 1,
        text: &source.text,
        lexemes: lexer::tokenize(&source.text, dialect),
        next: 0,
        names,
        dialect,
        namespace: "awk".into(),
        context: Context::default(),
    };
    loop {
        parser.skip_separators();
        if *parser.peek() == Token::End {
            return Ok(());
        }
        parser.item(include)?;
    }
}

impl Program {
    /// The start of a message about `position`.
    pub fn locate(&self, position: Position) -> String {
        format!("{}:{}:", self.source_names[position.source as usize], position.line)
    }
}

/// What surrounds the text being parsed.
#[derive(Default)]
struct Context {
    /// `BEGIN`, `function` and so on; empty in an ordinary rule.
    item: &'static str,
    parameters: Vec<String>,
    in_loop: bool,
    in_switch: bool,
    /// Here `>` and `|` redirect.
    in_print: bool,
    nesting: usize,
    /// The next operand, if it has been read already.
    operand: Option<Expr>,
}

struct Parser<'a> {
    source: u32,
    text: &'a [u8],
    lexemes: Vec<Lexeme>,
    next: usize,
    names: &'a mut Names,
    dialect: Dialect,
    namespace: String,
    context: Context,
}

impl Parser<'_> {
    fn item(&mut self, include: &mut Includer) -> Parsed<()> {
        self.context = Context::default();
        if self.eat("function") || self.eat("func") {
            return self.function();
        }
        if self.at("@") && matches!(self.peek_at(2), Token::String(_)) {
            return self.directive(include);
        }
        if let Token::Fixed(item @ ("BEGIN" | "END" | "BEGINFILE" | "ENDFILE")) = *self.peek() {
            self.advance();
            self.context.item = item;
            if !self.at("{") {
                return Err(self.error(&format!("{item} blocks must have an action part")));
            }
            let action = self.braces()?;
            let program = &mut self.names.program;
            program.reads_input |= item != "BEGIN";
            match item {
                "BEGIN" => program.begin.extend(action),
                "END" => program.end.extend(action),
                "BEGINFILE" => program.begin_file.extend(action),
                _ => program.end_file.extend(action),
            }
            return Ok(());
        }
        let rule = self.rule()?;
        self.names.program.rules.extend(rule);
        self.names.program.reads_input = true;
        Ok(())
    }

    fn directive(&mut self, include: &mut Includer) -> Parsed<()> {
        let (Token::Name(name), Token::String(path)) = (self.peek_at(1), self.peek_at(2)) else {
            return Err(self.unexpected());
        };
        if name == "namespace" {
            self.enter_namespace(path.to_string());
            self.next += 3;
            return Ok(());
        } else if name != "include" {
            return Err(self.error(&format!("@{name} is not supported")));
        }
        let included = include(path).map_err(|error| self.error(&error.to_string()))?;
        self.next += 3;
        included.map_or(Ok(()), |source| parse_source(&source, self.dialect, self.names, include))
    }

    fn rule(&mut self) -> Parsed<Block> {
        if self.at("{") {
            return self.braces();
        }
        let position = self.position();
        let mut pattern = self.expression()?;
        if self.eat(",") {
            let ends = Box::new([pattern, self.expression()?]);
            pattern = Expr::Range(self.names.program.range_count, ends);
            self.names.program.range_count += 1;
        }
        let action = if self.at("{") {
            self.braces()?
        } else {
            self.end_statement()?;
            vec![(position, Statement::Print(Vec::new(), None))]
        };
        Ok(vec![(position, Statement::If(vec![(pattern, action)], Vec::new()))])
    }

    fn function(&mut self) -> Parsed<()> {
        self.release_builtin(self.namespace != "awk");
        let name = match self.peek().clone() {
            Token::Name(name) | Token::FunctionName(name) => self.qualified(&name),
            Token::Builtin(builtin) => {
                let name = builtin.name();
                return Err(self.error(&format!("`{name}' is a built-in function, it cannot be redefined")));
            }
            _ => return Err(self.unexpected()),
        };
        let slot = self.names.function(&name);
        if self.names.program.functions[slot].body.is_some() {
            return Err(self.error(&format!("function name `{name}' previously defined")));
        }
        self.advance();
        self.expect("(")?;
        self.context.item = "function";
        while !self.eat(")") {
            if !self.context.parameters.is_empty() {
                self.expect(",")?;
            }
            self.release_builtin(true);
            let Token::Name(parameter) = self.peek().clone() else { return Err(self.unexpected()) };
            self.add_parameter(&name, self.position(), parameter);
            self.advance();
        }
        self.skip_newlines();
        let body = Some(self.braces()?);
        let parameters = std::mem::take(&mut self.context.parameters);
        self.names.program.functions[slot] = Function { name, parameters, body };
        Ok(())
    }

    fn regex(&mut self, text: Text) -> Expr {
        let position = self.position();
        self.names.program.regexes.push((text, position));
        Expr::Regex(self.names.program.regexes.len() - 1)
    }

    /// Counts one more level of the tree. [`nested`](Self::nested) takes it off again.
    fn descend(&mut self) -> Parsed<()> {
        self.context.nesting += 1;
        if self.context.nesting > MAX_NESTING {
            return Err(self.error(&format!("program is nested more than {MAX_NESTING} levels deep")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let nesting = self.context.nesting;
        self.descend()?;
        let parsed = parse(self);
        self.context.nesting = nesting;
        parsed
    }

    fn lexeme(&self, ahead: usize) -> &Lexeme {
        &self.lexemes[(self.next + ahead).min(self.lexemes.len() - 1)]
    }

    fn peek_at(&self, ahead: usize) -> &Token {
        &self.lexeme(ahead).token
    }

    fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    /// The keyword or operator that comes next, or nothing.
    fn fixed(&self) -> &'static str {
        if let Token::Fixed(fixed) = self.peek() { fixed } else { "" }
    }

    fn position(&self) -> Position {
        Position { source: self.source, line: self.lexeme(0).line }
    }

    fn advance(&mut self) {
        self.next += 1;
    }

    fn at(&self, fixed: &str) -> bool {
        self.fixed() == fixed
    }

    fn eat(&mut self, fixed: &str) -> bool {
        let found = self.at(fixed);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, fixed: &str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn skip_newlines(&mut self) {
        while *self.peek() == Token::Newline {
            self.advance();
        }
    }

    fn skip_separators(&mut self) {
        while matches!(self.peek(), Token::Newline | Token::Fixed(";")) {
            self.advance();
        }
    }

    fn fatal(&self, message: &str) -> SyntaxError {
        SyntaxError::Fatal(format!("{} fatal: {message}", self.names.program.locate(self.position())))
    }

    fn unexpected(&self) -> SyntaxError {
        let mut line = self.text[self.lexeme(0).offset..].iter().take_while(|&&byte| byte != b'\n');
        if matches!(self.peek(), Token::Invalid(_)) && line.any(|&byte| byte == 0) {
            return self.fatal("error: invalid character '\\000' in source code");
        }
        self.error(match self.peek() {
            Token::Invalid(why) => why,
            Token::Newline | Token::End => "unexpected newline or end of string",
            _ => "syntax error",
        })
    }

    /// Quotes the line, and points at the next token.
    fn error(&self, message: &str) -> SyntaxError {
        // After the last line there is nothing to quote, so that points at the last token.
        let is_past_lines = *self.peek() == Token::End && self.text.ends_with(b"\n");
        let last = self.lexemes.iter().rfind(|lexeme| !matches!(lexeme.token, Token::End | Token::Newline));
        let &Lexeme { offset, line, .. } = last.filter(|_| is_past_lines).unwrap_or(self.lexeme(0));
        let (before, after) = self.text.split_at(offset);
        let before = String::from_utf8_lossy(before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default());
        let after = String::from_utf8_lossy(after.split(|&byte| byte == b'\n').next().unwrap_or_default());
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let place = self.names.program.locate(Position { line, ..self.position() });
        SyntaxError::Lines(vec![format!("{place} {before}{after}"), format!("{place} {indent}^ {message}")])
    }
}
