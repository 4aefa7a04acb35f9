//! The syntax tree, and the parser, which yields one line's statements at a time.

use std::rc::Rc;

use crate::lexer::{Lexer, Token};

const MAX_NESTING: usize = 1000;

pub enum Expr {
    /// Read when it is evaluated, in the `ibase` of that time.
    Constant(String),
    Place(Place),
    /// `name[]`, as an argument.
    Array(String),
    /// With the operator of `+=` and its kin, or else an empty one.
    Assign(Place, &'static str, Box<Expr>),
    /// The step, and whether it comes first.
    Step(Place, i32, bool),
    /// Operators applied from the left. The list is flat, because `paste -sd+` makes sums of any length.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Kept because an assignment in parentheses prints.
    Group(Box<Expr>),
    Call(String, Vec<Expr>),
}

/// A variable, or an element of an array.
pub struct Place(pub String, pub Option<Box<Expr>>);

pub enum Statement {
    Expression(Expr),
    Text(Vec<u8>),
    Print(Expr),
    Block(Vec<Statement>),
    If(Expr, Box<[Statement; 2]>),
    /// The start, the condition and the step.
    Loop([Option<Expr>; 3], Box<Statement>),
    Define(String, Rc<Function>),
    Return(Option<Expr>),
    Break,
    Continue,
    Halt,
}

pub struct Function {
    pub is_void: bool,
    pub parameter_count: usize,
    /// The parameters, then the `auto` variables.
    pub locals: Vec<(String, Local)>,
    pub body: Statement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Local {
    Scalar,
    Array,
    ArrayReference,
}

pub enum Halt {
    Error(String),
    /// `quit` acts as soon as it is read.
    Quit,
}

type Parsed<T> = Result<T, Halt>;

pub struct Parser {
    pub lexer: Lexer,
    /// The line of the last token.
    pub line: usize,
    next: Option<Token>,
    nesting: usize,
    loops: usize,
    in_function: bool,
}

/// How tightly an operator binds, and how tightly those in its right operand must.
fn precedence(symbol: &str) -> Option<(u8, u8)> {
    Some(match symbol {
        "||" => (1, 2),
        "&&" => (2, COMPARISON),
        "==" | "!=" | "<" | "<=" | ">" | ">=" => (COMPARISON, SUM),
        "+" | "-" => (SUM, 5),
        "*" | "/" | "%" => (5, 6),
        "^" => (6, 6),
        _ => return None,
    })
}

const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const TIGHTEST: u8 = 7;

impl Parser {
    pub fn new(lexer: Lexer) -> Self {
        Self { lexer, line: 1, next: None, nesting: 0, loops: 0, in_function: false }
    }

    fn peek(&mut self) -> &Token {
        self.next.get_or_insert_with(|| {
            self.line = self.lexer.line;
            self.lexer.token()
        })
    }

    fn fixed(&mut self) -> &'static str {
        if let Token::Fixed(fixed) = self.peek() { fixed } else { "" }
    }

    fn eat(&mut self, fixed: &str) -> bool {
        self.fixed() == fixed && self.next.take().is_some()
    }

    fn expect(&mut self, fixed: &str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&mut self) -> Halt {
        Halt::Error(match self.peek() {
            Token::Illegal(byte) => format!("illegal character: {}", byte.escape_ascii()),
            _ => "syntax error".into(),
        })
    }

    fn name(&mut self) -> Parsed<String> {
        let Token::Name(name) = self.peek().clone() else { return Err(self.unexpected()) };
        self.next = None;
        Ok(name)
    }

    fn descend(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING { Err(Halt::Error("nested too deeply".into())) } else { Ok(()) }
    }

    /// The statements up to the next line end. After an error, the rest of the line is skipped.
    pub fn next_line(&mut self) -> Parsed<Option<Statement>> {
        if *self.peek() == Token::End {
            return Ok(None);
        }
        (self.nesting, self.loops, self.in_function) = (0, 0, false);
        let parsed = self.statements("\n");
        if let Err(Halt::Error(_)) = parsed {
            while !self.eat("\n") && self.next.take() != Some(Token::End) {}
        }
        parsed.map(Some)
    }

    fn statements(&mut self, closer: &str) -> Parsed<Statement> {
        let mut block = Vec::new();
        while !self.eat(closer) {
            if self.eat("define") {
                block.push(self.definition()?);
            } else if !self.eat(";") && !self.eat("\n") {
                block.push(self.statement()?);
                if ![";", "\n", closer].contains(&self.fixed()) {
                    return Err(self.unexpected());
                }
            }
        }
        Ok(Statement::Block(block))
    }

    fn definition(&mut self) -> Parsed<Statement> {
        if self.nesting > 0 || self.in_function {
            return Err(self.unexpected());
        }
        let first = self.name()?;
        let is_void = first == "void" && self.fixed() != "(";
        let name = if is_void { self.name()? } else { first };
        self.expect("(")?;
        let mut locals = if self.fixed() == ")" { Vec::new() } else { self.list(Self::local)? };
        let parameter_count = locals.len();
        self.expect(")")?;
        while self.eat("\n") {}
        self.expect("{")?;
        while self.eat("\n") {}
        if self.eat("auto") {
            locals.extend(self.list(Self::local)?);
        }
        self.in_function = true;
        let body = self.statements("}")?;
        self.in_function = false;
        Ok(Statement::Define(name, Rc::new(Function { is_void, parameter_count, locals, body })))
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn local(&mut self) -> Parsed<(String, Local)> {
        let (array, name) = (if self.eat("*") { Local::ArrayReference } else { Local::Array }, self.name()?);
        if self.eat("[") { self.expect("]").map(|()| (name, array)) } else { Ok((name, Local::Scalar)) }
    }

    fn statement(&mut self) -> Parsed<Statement> {
        while self.eat("\n") {}
        let keyword = match self.peek().clone() {
            Token::Text(text) => {
                self.next = None;
                return Ok(Statement::Text(text));
            }
            Token::Fixed(keyword) if keyword == "{" || keyword.starts_with(char::is_alphabetic) => keyword,
            _ => return self.expression(0).map(Statement::Expression),
        };
        self.next = None;
        self.descend()?;
        let statement = match keyword {
            "{" => self.statements("}")?,
            "if" => {
                let (condition, chosen) = (self.parenthesized()?, self.statement()?);
                let otherwise =
                    if self.eat("else") { self.statement()? } else { Statement::Block(Vec::new()) };
                Statement::If(condition, Box::new([chosen, otherwise]))
            }
            "while" => Statement::Loop([None, Some(self.parenthesized()?), None], self.loop_body()?),
            "for" => {
                self.expect("(")?;
                Statement::Loop([self.clause(";")?, self.clause(";")?, self.clause(")")?], self.loop_body()?)
            }
            "print" => Statement::Block(self.list(Self::print_item)?),
            "break" if self.loops == 0 => return Err(Halt::Error("Break outside a for/while".into())),
            "continue" if self.loops == 0 => return Err(Halt::Error("Continue outside a for".into())),
            "return" if !self.in_function => return Err(Halt::Error("Return outside of a function.".into())),
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "return" if matches!(self.fixed(), ";" | "\n" | "}" | "else") => Statement::Return(None),
            "return" => Statement::Return(Some(self.expression(0)?)),
            "halt" => Statement::Halt,
            "quit" => return Err(Halt::Quit),
            _ => return Err(Halt::Error("syntax error".into())),
        };
        self.nesting -= 1;
        Ok(statement)
    }

    fn loop_body(&mut self) -> Parsed<Box<Statement>> {
        self.loops += 1;
        let body = self.statement()?;
        self.loops -= 1;
        Ok(Box::new(body))
    }

    fn clause(&mut self, closer: &str) -> Parsed<Option<Expr>> {
        let clause = (self.fixed() != closer).then(|| self.expression(0)).transpose()?;
        self.expect(closer).map(|()| clause)
    }

    fn print_item(&mut self) -> Parsed<Statement> {
        let Token::Text(text) = self.peek().clone() else { return self.expression(0).map(Statement::Print) };
        self.next = None;
        let (mut bytes, mut unescaped) = (text.into_iter(), Vec::new());
        while let Some(byte) = bytes.next() {
            let escape = |letter| Some(b"\x07\x08\x0c\n\r\t\"\\"[command::find_byte(letter, br"abfnrtq\")?]);
            unescaped.extend(if byte == b'\\' { bytes.next().and_then(escape) } else { Some(byte) });
        }
        Ok(Statement::Text(unescaped))
    }

    fn parenthesized(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let inner = self.expression(0)?;
        self.expect(")").map(|()| inner)
    }

    fn expression(&mut self, loosest: u8) -> Parsed<Expr> {
        let nesting = self.nesting;
        self.descend()?;
        let (first, mut rest) = (self.operand()?, Vec::new());
        while let symbol = self.fixed()
            && let Some((_, tighter)) = precedence(symbol).filter(|(own, _)| *own >= loosest)
        {
            self.next = None;
            rest.push((symbol, self.expression(tighter)?));
        }
        self.nesting = nesting;
        Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        match self.peek().clone() {
            Token::Number(text) => {
                self.next = None;
                Ok(Expr::Constant(text))
            }
            Token::Fixed("(") => Ok(Expr::Group(Box::new(self.parenthesized()?))),
            _ if self.eat("-") => Ok(Expr::Negate(Box::new(self.expression(TIGHTEST)?))),
            _ if self.eat("!") => Ok(Expr::Not(Box::new(self.expression(COMPARISON)?))),
            _ => self.named(),
        }
    }

    fn step(&mut self) -> Option<i32> {
        [("++", 1), ("--", -1)].into_iter().find(|(symbol, _)| self.eat(symbol)).map(|(_, step)| step)
    }

    fn named(&mut self) -> Parsed<Expr> {
        let (prefix, name) = (self.step(), self.name()?);
        if prefix.is_none() && self.eat("(") {
            let arguments =
                if self.fixed() == ")" { Vec::new() } else { self.list(|parser| parser.expression(0))? };
            return self.expect(")").map(|()| Expr::Call(name, arguments));
        }
        let place = match self.eat("[").then(|| self.clause("]")).transpose()? {
            Some(None) => return Ok(Expr::Array(name)),
            index => Place(name, index.flatten().map(Box::new)),
        };
        if let Some(step) = prefix.or_else(|| self.step()) {
            return Ok(Expr::Step(place, step, prefix.is_some()));
        }
        let Some(operator @ ("" | "+" | "-" | "*" | "/" | "%" | "^")) = self.fixed().strip_suffix('=') else {
            return Ok(Expr::Place(place));
        };
        self.next = None;
        Ok(Expr::Assign(place, operator, Box::new(self.expression(SUM)?)))
    }
}
