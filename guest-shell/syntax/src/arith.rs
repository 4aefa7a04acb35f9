//! The parser of arithmetic expressions, by precedence climbing.
//!
//! Bash evaluates while it parses, so whatever precedes a syntax error still takes effect. After the first
//! error the lexer therefore yields only [`Token::End`], and the tree built so far gets an [`Expr::Error`].

use crate::lexer::count_steps;
use crate::words::Words;
use crate::{
    ArithError, Assign, BinaryOp, Expr, MAX_NESTING, Options, Place, Step, Symbol, UnaryOp, name_length,
};

/// Stands for an expansion in the text of a template.
pub(crate) const HOLE: u8 = 1;

const OPERAND_EXPECTED: &str = "syntax error: operand expected";
const TOO_DEEP: &str = "expression recursion level exceeded";
const BAD_NUMBER: &str = "invalid number";
const BAD_BASE: &str = "invalid arithmetic base";
const NO_DIGITS: &str = "invalid integer constant";
const BAD_DIGIT: &str = "value too great for base";

/// Parses arithmetic that has already been expanded: a variable's value or an argument of `let`.
pub fn parse_arith(text: &[u8], options: Options) -> Expr {
    parse_at_depth(text, options, 0, false).0
}

/// The expression, and whether it is free of errors. With `holes`, each [`HOLE`] is an operand.
pub(crate) fn parse_at_depth(text: &[u8], options: Options, depth: u32, holes: bool) -> (Expr, bool) {
    count_steps(text.len());
    let next_hole = holes.then_some(0);
    let mut parser =
        Parser { text, options, depth, next_hole, token: Token::End, start: 0, end: 0, error: None };
    parser.advance();
    let mut expr = if parser.token == Token::End { Expr::Number(0) } else { parser.binary(COMMA) };
    if parser.token != Token::End {
        parser.fail("syntax error in expression");
    }
    // Even an error in a branch that is not taken must be reported.
    if let Some(error) = parser.error {
        expr = then_fail(expr, error);
    }
    (expr, parser.error.is_none())
}

/// Where the number at `start` ends, if `message` is about it: bash shows nothing of the text beyond.
pub(crate) fn malformed_number_end(message: &str, text: &[u8], start: usize) -> Option<usize> {
    [BAD_NUMBER, BAD_BASE, NO_DIGITS, BAD_DIGIT]
        .contains(&message)
        .then(|| start + number_length(&text[start..]))
}

fn then_fail(expr: Expr, error: ArithError) -> Expr {
    let step = Step { op: BinaryOp::Comma, offset: error.offset, operand: Expr::Error(error) };
    Expr::Binary(Box::new(expr), Box::new([step]))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Number(i64),
    /// A name with its subscript, if it has one.
    Name,
    Hole,
    Binary(BinaryOp),
    Assign(Option<BinaryOp>),
    Prefix(i8),
    Postfix(i8),
    /// One of `! ~ ? : ( )`.
    Punctuation(u8),
    End,
}

const COMMA: u8 = 0;
const LOGICAL_OR: u8 = 1;

fn precedence(op: BinaryOp) -> u8 {
    match op {
        BinaryOp::Comma => COMMA,
        BinaryOp::Or => LOGICAL_OR,
        BinaryOp::And => 2,
        BinaryOp::BitOr => 3,
        BinaryOp::BitXor => 4,
        BinaryOp::BitAnd => 5,
        BinaryOp::Eq | BinaryOp::Ne => 6,
        BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => 7,
        BinaryOp::Shl | BinaryOp::Shr => 8,
        BinaryOp::Add | BinaryOp::Sub => 9,
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => 10,
        BinaryOp::Pow => 11,
    }
}

struct Parser<'a> {
    text: &'a [u8],
    options: Options,
    depth: u32,
    next_hole: Option<u8>,
    token: Token,
    /// Where the token starts; at the end of the text, where the last one did.
    start: usize,
    end: usize,
    error: Option<ArithError>,
}

impl Parser<'_> {
    /// Records an error at the current token, unless there is an earlier one.
    fn fail(&mut self, message: &'static str) -> ArithError {
        self.token = Token::End;
        *self.error.get_or_insert(ArithError { message, offset: self.start as u32 })
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.token == Token::Punctuation(punctuation);
        if found {
            self.advance();
        }
        found
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth >= MAX_NESTING {
            return Expr::Error(self.fail(TOO_DEEP));
        }
        self.depth += 1;
        let expr = parse(self);
        self.depth -= 1;
        expr
    }

    /// Operands joined by operators of at least the precedence `lowest`.
    fn binary(&mut self, lowest: u8) -> Expr {
        let first = if lowest == COMMA { self.assignment() } else { self.unary() };
        let mut steps = Vec::new();
        while let Token::Binary(op) = self.token
            && precedence(op) >= lowest
        {
            self.advance();
            let operand_start = self.start;
            let operand = match op {
                BinaryOp::Comma => self.assignment(),
                BinaryOp::Pow => self.nested(|parser| parser.binary(precedence(op))),
                _ => self.nested(|parser| parser.binary(precedence(op) + 1)),
            };
            let offset = if op == BinaryOp::Pow { self.start } else { operand_start };
            steps.push(Step { op, offset: offset as u32, operand });
        }
        if steps.is_empty() { first } else { Expr::Binary(Box::new(first), steps.into()) }
    }

    fn assignment(&mut self) -> Expr {
        let starts_with_name = self.token == Token::Name;
        let left = self.conditional();
        let Token::Assign(op) = self.token else { return left };
        match left {
            Expr::Load(place) if starts_with_name => {
                self.advance();
                let value = self.nested(Self::assignment);
                Expr::Assign(Box::new(Assign { place, op, offset: self.start as u32, value }))
            }
            _ => then_fail(left, self.fail("attempted assignment to non-variable")),
        }
    }

    fn conditional(&mut self) -> Expr {
        let condition = self.binary(LOGICAL_OR);
        if !self.eat(b'?') {
            return condition;
        }
        if matches!(self.token, Token::End | Token::Punctuation(b':')) {
            return then_fail(condition, self.fail("expression expected"));
        }
        let chosen = self.nested(|parser| parser.binary(COMMA));
        let otherwise = if !self.eat(b':') {
            Expr::Error(self.fail("`:' expected for conditional expression"))
        } else if self.token == Token::End {
            Expr::Error(self.fail("expression expected"))
        } else {
            self.nested(Self::conditional)
        };
        self.unless_failed(Expr::Conditional(Box::new([condition, chosen, otherwise])))
    }

    /// Keeps the value of an operand that an error cut short from being used.
    fn unless_failed(&self, expr: Expr) -> Expr {
        match self.error {
            Some(error) => then_fail(expr, error),
            None => expr,
        }
    }

    fn unary(&mut self) -> Expr {
        let op = match self.token {
            Token::Binary(BinaryOp::Add) => None,
            Token::Binary(BinaryOp::Sub) => Some(UnaryOp::Negate),
            Token::Punctuation(b'!') => Some(UnaryOp::Not),
            Token::Punctuation(b'~') => Some(UnaryOp::Complement),
            _ => {
                let operand = self.operand();
                return self.unless_failed(operand);
            }
        };
        self.advance();
        match (op, self.nested(Self::unary)) {
            (None, operand) => operand,
            (Some(UnaryOp::Negate), Expr::Number(number)) => Expr::Number(number.wrapping_neg()),
            (Some(op), operand) => Expr::Unary(op, Box::new(operand)),
        }
    }

    fn operand(&mut self) -> Expr {
        match self.token {
            Token::Number(number) => {
                self.advance();
                Expr::Number(number)
            }
            Token::Hole => {
                let hole = self.next_hole.unwrap_or_default();
                self.next_hole = Some(hole + 1);
                self.advance();
                Expr::Hole(hole)
            }
            Token::Prefix(by) => {
                self.advance();
                let Some(place) = self.place() else { return Expr::Error(self.fail(OPERAND_EXPECTED)) };
                match self.token {
                    Token::Postfix(1) => Expr::Error(self.fail("++: assignment requires lvalue")),
                    Token::Postfix(_) => Expr::Error(self.fail("--: assignment requires lvalue")),
                    _ => Expr::Increment { place, by, postfix: false },
                }
            }
            Token::Punctuation(b'(') => {
                self.advance();
                let inner = self.nested(|parser| parser.binary(COMMA));
                if !self.eat(b')') {
                    self.fail("missing `)'");
                }
                inner
            }
            _ => match (self.place(), self.token) {
                (Some(place), Token::Postfix(by)) => {
                    self.advance();
                    Expr::Increment { place, by, postfix: true }
                }
                (Some(place), _) => Expr::Load(place),
                (None, _) => Expr::Error(self.fail(OPERAND_EXPECTED)),
            },
        }
    }

    fn place(&mut self) -> Option<Place> {
        let text = self.text.get(self.start..self.end).filter(|_| self.token == Token::Name)?;
        let (name, subscript) = text.split_at(name_length(text));
        let name = Symbol::intern(name);
        self.advance();
        let [b'[', subscript @ .., b']'] = subscript else { return Some(Place::Variable(name)) };
        let subscript = Some(crate::Subscript::new(subscript, self.options));
        Some(Place::Element(Box::new(crate::Reference { name, subscript })))
    }

    fn advance(&mut self) {
        let rest = self.text[self.end..].trim_ascii_start();
        if rest.is_empty() || self.error.is_some() {
            self.token = Token::End;
            return;
        }
        self.start = self.text.len() - rest.len();
        match self.token_at(rest) {
            Ok((token, length)) => (self.token, self.end) = (token, self.start + length),
            Err(message) => drop(self.fail(message)),
        }
    }

    /// The token that `text` starts with, and its length.
    fn token_at(&self, text: &[u8]) -> Result<(Token, usize), &'static str> {
        match *text {
            [b'0'..=b'9', ..] => {
                let length = number_length(text);
                Ok((Token::Number(number(&text[..length])?), length))
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let mut length = name_length(text);
                if text.get(length) == Some(&b'[') {
                    let mut words = Words::new(text, 1, self.options, self.depth);
                    length = words.subscript(length..text.len()).ok_or("bad array subscript")?.1;
                }
                Ok((Token::Name, length))
            }
            [HOLE, ..] if self.next_hole.is_some() => Ok((Token::Hole, 1)),
            [sign @ (b'+' | b'-'), second, ref rest @ ..] if second == sign => {
                let by = if sign == b'+' { 1 } else { -1 };
                Ok(match self.token {
                    Token::Name => (Token::Postfix(by), 2),
                    _ if name_length(rest.trim_ascii_start()) > 0 => (Token::Prefix(by), 2),
                    _ => (Token::Binary(if by > 0 { BinaryOp::Add } else { BinaryOp::Sub }), 1),
                })
            }
            _ => operator(text).ok_or(match self.token {
                Token::Number(_) | Token::Name | Token::Hole => "syntax error: invalid arithmetic operator",
                _ => OPERAND_EXPECTED,
            }),
        }
    }
}

fn operator(text: &[u8]) -> Option<(Token, usize)> {
    let (op, length, may_assign) = match *text {
        [b'|', b'|', ..] => (BinaryOp::Or, 2, false),
        [b'&', b'&', ..] => (BinaryOp::And, 2, false),
        [b'*', b'*', ..] => (BinaryOp::Pow, 2, false),
        [b'=', b'=', ..] => (BinaryOp::Eq, 2, false),
        [b'!', b'=', ..] => (BinaryOp::Ne, 2, false),
        [b'<', b'=', ..] => (BinaryOp::Le, 2, false),
        [b'>', b'=', ..] => (BinaryOp::Ge, 2, false),
        [b'<', b'<', ..] => (BinaryOp::Shl, 2, true),
        [b'>', b'>', ..] => (BinaryOp::Shr, 2, true),
        [b'<', ..] => (BinaryOp::Lt, 1, false),
        [b'>', ..] => (BinaryOp::Gt, 1, false),
        [b',', ..] => (BinaryOp::Comma, 1, false),
        [b'|', ..] => (BinaryOp::BitOr, 1, true),
        [b'^', ..] => (BinaryOp::BitXor, 1, true),
        [b'&', ..] => (BinaryOp::BitAnd, 1, true),
        [b'+', ..] => (BinaryOp::Add, 1, true),
        [b'-', ..] => (BinaryOp::Sub, 1, true),
        [b'*', ..] => (BinaryOp::Mul, 1, true),
        [b'/', ..] => (BinaryOp::Div, 1, true),
        [b'%', ..] => (BinaryOp::Rem, 1, true),
        [b'=', ..] => return Some((Token::Assign(None), 1)),
        [byte @ (b'!' | b'~' | b'?' | b':' | b'(' | b')'), ..] => return Some((Token::Punctuation(byte), 1)),
        _ => return None,
    };
    let assigns = may_assign && text.get(length) == Some(&b'=');
    Some(if assigns { (Token::Assign(Some(op)), length + 1) } else { (Token::Binary(op), length) })
}

fn number_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| crate::is_name_byte(byte) || matches!(byte, b'#' | b'@')).count()
}

/// A decimal, octal, hexadecimal or `base#digits` constant. It wraps on overflow.
fn number(text: &[u8]) -> Result<i64, &'static str> {
    let (mut base, digits, mut has_base) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits, true),
        [b'0', digits @ ..] => (8, digits, true),
        _ => (10, text, false),
    };
    let mut value: i64 = 0;
    for (index, &byte) in digits.iter().enumerate() {
        let digit = match byte {
            b'#' if has_base => return Err(BAD_NUMBER),
            b'#' if !(2..=64).contains(&value) => return Err(BAD_BASE),
            b'#' if index + 1 == digits.len() => return Err(NO_DIGITS),
            b'#' => {
                (base, value, has_base) = (value, 0, true);
                continue;
            }
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'z' => byte - b'a' + 10,
            b'A'..=b'Z' => byte - b'A' + if base <= 36 { 10 } else { 36 },
            b'@' => 62,
            _ => 63,
        };
        if i64::from(digit) >= base {
            return Err(BAD_DIGIT);
        }
        value = value.wrapping_mul(base).wrapping_add(i64::from(digit));
    }
    Ok(value)
}
