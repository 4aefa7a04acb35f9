//! Parsing expressions, from the loosest operator to the tightest.

use std::mem::replace;

use super::lexer::Token;
use super::tree::{Arithmetic, Builtin, Comparison, Expr, Mode, Place, Redirect};
use super::{Parsed, Parser};
use crate::Dialect;
use crate::value::Value;

fn number(number: f64) -> Expr {
    Expr::Constant(Value::Number(number))
}

/// The one operand, or all of them joined.
fn joined(mut operands: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if operands.len() == 1 { operands.remove(0) } else { join(operands) }
}

fn arithmetic(operator: &str) -> Option<Arithmetic> {
    Some(match operator {
        "+" => Arithmetic::Add,
        "-" => Arithmetic::Subtract,
        "*" => Arithmetic::Multiply,
        "/" => Arithmetic::Divide,
        "%" => Arithmetic::Remainder,
        "^" | "**" => Arithmetic::Power,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let condition = joined(parser.separated("||", Self::conjunction)?, Expr::Or);
            if !parser.eat("?") {
                return Ok(condition);
            }
            let chosen = parser.expression()?;
            parser.expect(":")?;
            Ok(Expr::Conditional(Box::new([condition, chosen, parser.expression()?])))
        })
    }

    fn separated(&mut self, separator: &str, operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Vec<Expr>> {
        let mut operands = vec![operand(self)?];
        while self.eat(separator) {
            operands.push(operand(self)?);
        }
        Ok(operands)
    }

    pub(super) fn expressions(&mut self) -> Parsed<Vec<Expr>> {
        self.separated(",", Self::expression)
    }

    /// One or more expressions, and the bracket that closes them.
    pub(super) fn list(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let outer = replace(&mut self.context.in_print, false);
        let list = self.expressions()?;
        self.context.in_print = outer;
        self.expect(close)?;
        Ok(list)
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        if self.eat(")") { Ok(Vec::new()) } else { self.list(")") }
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        Ok(joined(self.separated("&&", Self::membership)?, Expr::And))
    }

    fn membership(&mut self) -> Parsed<Expr> {
        let mut left = self.matching()?;
        while self.eat("in") {
            self.descend()?;
            let test = Expr::In(vec![left], self.subscripted_name()?);
            left = self.compare_with(test)?;
        }
        Ok(left)
    }

    fn matching(&mut self) -> Parsed<Expr> {
        let mut left = self.comparison()?;
        while let operator @ ("~" | "!~") = self.fixed() {
            self.advance();
            self.descend()?;
            left = Expr::Match(Box::new([left, self.comparison()?]));
            if operator == "!~" {
                left = Expr::Not(Box::new(left));
            }
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let left = self.piped()?;
        self.compare_with(left)
    }

    fn compare_with(&mut self, left: Expr) -> Parsed<Expr> {
        let comparison = match self.fixed() {
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            "==" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            ">=" => Comparison::GreaterOrEqual,
            ">" if !self.context.in_print => Comparison::Greater,
            _ => return Ok(left),
        };
        self.advance();
        Ok(Expr::Compare(comparison, Box::new([left, self.piped()?])))
    }

    fn piped(&mut self) -> Parsed<Expr> {
        let mut left = self.concatenation()?;
        while let (pipe @ ("|" | "|&"), Token::Fixed("getline")) = (self.fixed(), self.peek_at(1)) {
            self.next += 2;
            self.descend()?;
            let mode = if pipe == "|" { Mode::FromCommand } else { Mode::Coprocess };
            let getline =
                Expr::Getline(self.optional_place()?, Some(Box::new(Redirect { mode, target: left })));
            self.context.operand = Some(getline);
            left = self.concatenation()?;
        }
        Ok(left)
    }

    pub(super) fn concatenation(&mut self) -> Parsed<Expr> {
        let mut parts = vec![self.sum()?];
        while match self.peek() {
            Token::Fixed(fixed) => matches!(*fixed, "$" | "(" | "!" | "++" | "--" | "@"),
            Token::Newline | Token::End | Token::Invalid(_) => false,
            _ => true,
        } {
            parts.push(self.sum()?);
        }
        Ok(joined(parts, Expr::Concatenate))
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "%"], Self::unary))
    }

    fn chain(&mut self, operators: &[&str], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let nesting = self.context.nesting;
        let mut left = operand(self)?;
        while let Some(operation) = arithmetic(self.fixed()).filter(|_| operators.contains(&self.fixed())) {
            self.advance();
            self.descend()?;
            let (position, right) = (self.position(), operand(self)?);
            if let (
                Expr::Constant(Value::Number(_)),
                Arithmetic::Divide,
                Expr::Constant(Value::Number(0.0)),
            ) = (&left, operation, &right)
            {
                self.complain(position, "division by zero attempted");
            }
            left = Expr::Arithmetic(operation, Box::new([left, right]));
        }
        self.context.nesting = nesting;
        Ok(left)
    }

    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        self.context.operand.take().map_or_else(|| self.prefixed(Self::power), Ok)
    }

    fn prefixed(&mut self, operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let wrap = match self.fixed() {
            "!" => Expr::Not,
            "-" => Expr::Negate,
            "+" => Expr::Plus,
            _ => return operand(self),
        };
        self.advance();
        Ok(wrap(Box::new(self.nested(|parser| parser.prefixed(operand))?)))
    }

    fn power(&mut self) -> Parsed<Expr> {
        let base = match self.optional_place()? {
            Some(place) => self.after_place(place)?,
            None => self.primary()?,
        };
        if !self.eat("^") && !self.eat("**") {
            return Ok(base);
        }
        Ok(Expr::Arithmetic(Arithmetic::Power, Box::new([base, self.nested(Self::unary)?])))
    }

    /// An assignment binds tightly to its left, so that `a && b = c` assigns to `b`.
    fn after_place(&mut self, place: Place) -> Parsed<Expr> {
        if let Some(step) = self.step() {
            if matches!(place, Place::Field(_)) && self.eat("=") {
                self.expression()?;
                return Err(
                    self.error("cannot assign a value to the result of a field post-increment expression")
                );
            }
            Ok(Expr::Step(place, step))
        } else if self.eat("=") {
            Ok(assignment(place, self.expression()?))
        } else if let Some(operation) = self.fixed().strip_suffix('=').and_then(arithmetic) {
            self.advance();
            Ok(Expr::Update(place, operation, Box::new(self.expression()?)))
        } else {
            Ok(Expr::Place(place))
        }
    }

    /// Reads `++` or `--`.
    fn step(&mut self) -> Option<f64> {
        [("++", 1.0), ("--", -1.0)].into_iter().find(|(operator, _)| self.eat(operator)).map(|(_, step)| step)
    }

    fn optional_place(&mut self) -> Parsed<Option<Place>> {
        if self.eat("$") {
            // `$i++` changes the field, but `$-i++` and `$$i++` change what names it.
            let operand =
                if matches!(self.fixed(), "$" | "+" | "-" | "!") { Self::stepped } else { Self::operand };
            let index = self.nested(|parser| parser.prefixed(operand))?;
            return Ok(Some(Place::Field(Box::new(index))));
        }
        self.release_builtin(false);
        if matches!(self.peek(), Token::Name(_)) { self.subscripted_name().map(Some) } else { Ok(None) }
    }

    /// A place or a primary, without any operator that follows it.
    fn operand(&mut self) -> Parsed<Expr> {
        self.optional_place()?.map_or_else(|| self.primary(), |place| Ok(Expr::Place(place)))
    }

    /// Likewise, with any `++` or `--` after it.
    fn stepped(&mut self) -> Parsed<Expr> {
        Ok(match self.operand()? {
            Expr::Place(place) => match self.step() {
                Some(step) => Expr::Step(place, step),
                None => Expr::Place(place),
            },
            other => other,
        })
    }

    pub(super) fn subscripted_name(&mut self) -> Parsed<Place> {
        self.release_builtin(false);
        let Token::Name(name) = self.peek().clone() else { return Err(self.unexpected()) };
        let (nesting, mut place) = (self.context.nesting, self.named_place(&name));
        self.advance();
        while self.eat("[") {
            self.descend()?;
            place = match place {
                Place::Table(table) => Place::Entry(table, self.list("]")?),
                Place::Element(..) if self.dialect == Dialect::Posix => {
                    return Err(self.fatal("multidimensional arrays are a gawk extension"));
                }
                array => Place::Element(Box::new(array), self.list("]")?),
            };
        }
        self.context.nesting = nesting;
        Ok(place)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (token, position) = (self.peek().clone(), self.position());
        self.advance();
        Ok(match token {
            Token::Number(value) => number(value),
            Token::String(text) => Expr::Constant(Value::String(text)),
            Token::Regex(text) => self.regex(text),
            Token::Builtin(builtin) => self.builtin(builtin)?,
            Token::FunctionName(name) => Expr::Call(self.callee(&name, position), self.arguments()?),
            Token::Fixed("(") => self.parenthesized()?,
            Token::Fixed("@") => self.after_at()?,
            Token::Fixed("getline") => self.nested(Self::getline)?,
            Token::Fixed(step @ ("++" | "--")) => {
                let place = self.optional_place()?.ok_or_else(|| self.unexpected())?;
                Expr::Update(place, Arithmetic::Add, Box::new(number(if step == "++" { 1.0 } else { -1.0 })))
            }
            _ => {
                self.next -= 1;
                return Err(self.unexpected());
            }
        })
    }

    fn parenthesized(&mut self) -> Parsed<Expr> {
        let mut list = self.list(")")?;
        if list.len() == 1 {
            return Ok(list.remove(0));
        }
        self.expect("in")?;
        Ok(Expr::In(list, self.subscripted_name()?))
    }

    fn after_at(&mut self) -> Parsed<Expr> {
        match self.peek().clone() {
            Token::Regex(text) => {
                self.advance();
                Ok(Expr::Constant(Value::Regex(text)))
            }
            Token::FunctionName(name) => {
                self.advance();
                Ok(Expr::IndirectCall(self.variable(&name), self.arguments()?))
            }
            _ => Err(self.unexpected()),
        }
    }

    fn getline(&mut self) -> Parsed<Expr> {
        let place = self.optional_place()?;
        let file = if self.eat("<") { Some(self.operand()?) } else { None };
        Ok(Expr::Getline(place, file.map(|target| Box::new(Redirect { mode: Mode::Read, target }))))
    }

    fn builtin(&mut self, builtin: Builtin) -> Parsed<Expr> {
        let is_bare = builtin == Builtin::Length && !self.at("(");
        let arguments = if is_bare { Vec::new() } else { self.arguments()? };
        builtin.check_count(arguments.len()).map_err(|message| self.error(&message))?;
        if let (Builtin::Sub | Builtin::Gsub, Some(target)) = (builtin, arguments.get(2))
            && !matches!(target, Expr::Place(_) | Expr::Constant(_))
        {
            return Err(self.error(&format!("{} third parameter is not a changeable object", builtin.name())));
        }
        Ok(Expr::Builtin(builtin, arguments))
    }
}

fn assignment(place: Place, value: Expr) -> Expr {
    match (place, value) {
        (Place::Variable(target), Expr::Concatenate(mut parts)) if matches!(parts[0], Expr::Place(Place::Variable(first)) if first == target) =>
        {
            parts.remove(0);
            Expr::Append(target, parts)
        }
        (place, value) => Expr::Assign(place, Box::new(value)),
    }
}
