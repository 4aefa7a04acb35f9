//! Parsing pipes, bindings and binary operators.

use super::lexer::Token;
use super::tree::{Binding, Kind, Node, Pattern};
use super::{Meaning, Parsed, Parser, yq};
use crate::builtins::Native;
use crate::value::arithmetic::{self, Operator};

/// How tightly an operator binds, and how tightly those in its right operand must.
fn precedence(symbol: &str, is_yq: bool) -> Option<(u8, u8)> {
    Some(match symbol {
        "and" | "or" if is_yq => return None,
        "//" if is_yq => (6, 6),
        "//" => (1, 1),
        "=" | "|=" | "+=" | "-=" | "*=" | "/=" | "%=" | "//=" => (2, 3),
        "or" => (3, 4),
        "and" => (4, 5),
        "==" | "!=" | "<" | "<=" | ">" | ">=" => (5, 6),
        "+" | "-" => (6, 7),
        "*" | "/" | "%" => (7, 8),
        _ => return None,
    })
}

pub(super) fn combine(symbol: &str, left: Node, right: Node) -> Kind {
    let choose = |parts| Kind::If(Box::new(parts));
    let truth = |node| choose([node, Node::constant(true), Node::constant(false)]).into();
    let keep_true: Operator = |old, new| Ok(if old.is_true() { old } else { new });
    match symbol {
        "or" => choose([left, Node::constant(true), truth(right)]),
        "and" => choose([left, truth(right), Node::constant(false)]),
        "//" => Kind::Alternative(Box::new([left, right])),
        "|=" => Kind::Update(Box::new([left, right])),
        "//=" => Kind::Assign(Some(keep_true), Box::new([left, right])),
        _ => match arithmetic::operator(symbol) {
            Some(operator) => Kind::Binary(operator, Box::new([left, right])),
            None => Kind::Assign(arithmetic::operator(symbol.trim_end_matches('=')), Box::new([left, right])),
        },
    }
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn pipe(&mut self) -> Parsed<Node> {
        if self.is_yq {
            return self.scoped(Self::union);
        }
        self.scoped(|parser| {
            let mut parts = vec![parser.element()?];
            while parser.eat(",") {
                parts.push(parser.element()?);
            }
            let left = if parts.len() == 1 { parts.remove(0) } else { Kind::Comma(parts).into() };
            Ok(if parser.eat("|") { Kind::Pipe(Box::new([left, parser.pipe()?])).into() } else { left })
        })
    }

    /// What stands between commas. A definition, a label or a binding reaches to the end of the pipe.
    fn element(&mut self) -> Parsed<Node> {
        if self.at("def") {
            self.definitions()?;
            return self.pipe();
        }
        if self.eat("label") {
            let name = self.variable_name()?;
            self.expect("|")?;
            self.bind(name, |height| Meaning::Label { height });
            return Ok(Kind::Label(Box::new(self.pipe()?)).into());
        }
        let source = self.expression()?;
        if !self.at("as") {
            return Ok(source);
        }
        let (binding, names) = self.binding(source)?;
        self.expect("|")?;
        self.bind_variables(&names);
        Ok(Kind::Bind(binding, Box::new(self.pipe()?)).into())
    }

    pub(super) fn expression(&mut self) -> Parsed<Node> {
        self.operators(0)
    }

    fn operators(&mut self, loosest: u8) -> Parsed<Node> {
        self.scoped(|parser| {
            let mut left = parser.unary()?;
            while let Token::Symbol(symbol) | Token::Name(symbol) = parser.token
                && let Some((_, tighter)) =
                    precedence(symbol, parser.is_yq).filter(|(own, _)| *own >= loosest)
            {
                parser.advance();
                parser.descend()?;
                let right = parser.operators(tighter)?;
                left = if parser.is_yq {
                    yq::operation(symbol, left, right)
                } else {
                    combine(symbol, left, right).into()
                };
            }
            Ok(left)
        })
    }

    pub(super) fn unary(&mut self) -> Parsed<Node> {
        if !self.eat("-") {
            return self.scoped(Self::postfix);
        }
        let operand = self.scoped(Self::unary)?;
        if let Kind::Constant(value) = &operand.kind
            && let Ok(negated) = arithmetic::negate(value.clone())
        {
            return Ok(Node::constant(negated));
        }
        let negate = Native::Pure(|_, operands| arithmetic::negate(operands[0].clone()));
        Ok(Kind::Native(negate, vec![operand]).into())
    }

    /// Reads `as` and its patterns. The caller brings the names into scope where they belong.
    pub(super) fn binding(&mut self, source: Node) -> Parsed<(Box<Binding>, Vec<&'s str>)> {
        self.expect("as")?;
        let (mut patterns, mut names) = (Vec::new(), Vec::new());
        while patterns.is_empty() || self.eat("?//") {
            let mut pattern = Pattern::default();
            self.pattern(&mut pattern, 0, &mut names)?;
            patterns.push(pattern);
        }
        Ok((Box::new(Binding { source, patterns, variable_count: names.len() }), names))
    }

    pub(super) fn bind_variables(&mut self, names: &[&str]) {
        names.iter().for_each(|name| self.bind(name, |height| Meaning::Variable { height }));
    }

    /// Reads the pattern that takes `part` apart.
    fn pattern(&mut self, pattern: &mut Pattern, part: usize, names: &mut Vec<&'s str>) -> Parsed<()> {
        let Token::Symbol(bracket @ ("[" | "{")) = self.token else {
            let name = self.variable_name()?;
            if !names.contains(&name) {
                names.push(name);
            }
            pattern
                .variables
                .extend(names.iter().position(|known| *known == name).map(|variable| (variable, part)));
            return Ok(());
        };
        self.advance();
        for index in 0_usize.. {
            let key = match self.token {
                _ if bracket == "[" => Node::constant(index),
                Token::Variable(name) => Node::constant(name),
                _ => self.key()?,
            };
            pattern.steps.push((part, key));
            let inner = pattern.steps.len();
            let is_named = bracket == "[" || matches!(self.token, Token::Variable(_));
            if is_named {
                self.scoped(|parser| parser.pattern(pattern, inner, names))?;
            }
            if !is_named || bracket == "{" && self.at(":") {
                self.expect(":")?;
                self.scoped(|parser| parser.pattern(pattern, inner, names))?;
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(if bracket == "[" { "]" } else { "}" })
    }
}
