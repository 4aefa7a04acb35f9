//! Parsing terms: literals, constructions, calls, keyword forms, and the suffixes after them.

use super::lexer::{KEYWORDS, Token};
use super::tree::{Kind, Node};
use super::{Meaning, Parsed, Parser, yq};
use crate::builtins::{Native, formats};
use crate::json;
use crate::value::{Value, number};

fn identity() -> Node {
    Kind::Identity.into()
}

/// Applies `@name` to the input.
fn format(name: &str) -> Node {
    Kind::Native(Native::Pure(formats::apply), vec![Node::constant(name)]).into()
}

impl Parser<'_, '_, '_> {
    pub(super) fn postfix(&mut self) -> Parsed<Node> {
        let mut node = self.primary()?;
        loop {
            let is_dotted = self.eat(".");
            let key = match self.token {
                Token::Field(name) if !is_dotted => {
                    self.advance();
                    Some(Node::constant(name))
                }
                Token::Symbol("\"") if is_dotted => Some(self.string(None)?),
                Token::Symbol("[") => self.subscript()?,
                _ if is_dotted => return Err(self.unexpected(", expecting FORMAT or QQSTRING_START or '['")),
                Token::Symbol("?") => {
                    self.advance();
                    self.descend()?;
                    node = Kind::Try(Box::new([node, Node::empty()])).into();
                    continue;
                }
                _ => return Ok(node),
            };
            self.descend()?;
            // Here `?//` is two operators, since no pattern precedes it.
            if self.at("?//") {
                (self.token, self.span.end) = (Token::Symbol("?"), self.span.start + 1);
            }
            node = Node::from(match key {
                _ if self.is_yq => yq::index(node, key),
                Some(key) => Kind::Index(Box::new([node, key]), self.eat("?")),
                None => Kind::Iterate(Box::new(node), self.eat("?")),
            });
        }
    }

    /// Reads `[key]` or `[start:end]`. Gives nothing for `[]`.
    fn subscript(&mut self) -> Parsed<Option<Node>> {
        self.expect("[")?;
        if self.eat("]") {
            return Ok(None);
        }
        let mut key = if self.at(":") { Node::constant(Value::Null) } else { self.pipe()? };
        if self.eat(":") {
            let end = if self.at("]") { Node::constant(Value::Null) } else { self.pipe()? };
            key = Kind::Object(vec![[Node::constant("start"), key], [Node::constant("end"), end]]).into();
        }
        self.expect("]")?;
        Ok(Some(key))
    }

    fn primary(&mut self) -> Parsed<Node> {
        let (token, span) = (self.token, self.span.clone());
        if self.is_yq {
            self.refuse_unsupported()?;
        }
        match token {
            Token::Field(_) => return Ok(identity()),
            Token::Symbol(".") if self.source[span.end..].trim_ascii_start().starts_with('"') => {
                return Ok(identity());
            }
            Token::Symbol("\"") => return self.string(None),
            Token::Symbol("." | ".." | "(" | "[" | "{")
            | Token::Number(_)
            | Token::Variable(_)
            | Token::Format(_) => {}
            Token::Name("if" | "try" | "reduce" | "foreach" | "break") => {}
            Token::Name(name) if !KEYWORDS.contains(&name) => {}
            _ => return Err(self.unexpected("")),
        }
        self.advance();
        Ok(match token {
            Token::Number(text) => Node::constant(number::parse(text.as_bytes()).unwrap_or_default()),
            Token::Variable(name) => self.variable(name, span)?,
            Token::Format(name) if self.at("\"") => self.string(Some(name))?,
            Token::Format(name @ ("yaml" | "props" | "csv" | "tsv")) if self.is_yq => {
                self.call(&format!("_at_{name}"), span, Vec::new())?
            }
            Token::Format(name) => format(name),
            Token::Symbol("..") => self.call("recurse", span, Vec::new())?,
            Token::Symbol("(") => self.enclosed(")")?,
            Token::Symbol("[") if self.eat("]") => Node::constant(Vec::new()),
            Token::Symbol("[") => Kind::Collect(Box::new(self.enclosed("]")?)).into(),
            Token::Symbol("{") => self.object()?,
            Token::Name("if") => self.conditional()?,
            Token::Name("try") => {
                let body = self.unary()?;
                Kind::Try(Box::new([body, if self.eat("catch") { self.unary()? } else { Node::empty() }]))
                    .into()
            }
            Token::Name(keyword @ ("reduce" | "foreach")) => self.fold(keyword)?,
            Token::Name("break") => {
                let name = self.variable_name()?;
                let label = self.meanings(name).find_map(|meaning| match meaning {
                    Meaning::Label { height } => Some(Kind::Break(self.distance(*height)).into()),
                    _ => None,
                });
                label.ok_or_else(|| {
                    self.error(span.start..self.previous_span.end, &format!("$*label-{name} is not defined"))
                })?
            }
            Token::Name("null") => Node::constant(Value::Null),
            Token::Name(truth @ ("true" | "false")) => Node::constant(truth == "true"),
            Token::Name(name) => {
                let arguments = if self.is_yq { self.yq_arguments(name)? } else { self.arguments()? };
                self.call(name, span, arguments)?
            }
            _ => identity(),
        })
    }

    pub(super) fn enclosed(&mut self, closer: &str) -> Parsed<Node> {
        let node = self.pipe()?;
        self.expect(closer)?;
        Ok(node)
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Node>> {
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { ";" }) {
            arguments.push(self.pipe()?);
            if !self.at(";") {
                self.expect(")")?;
                break;
            }
        }
        Ok(arguments)
    }

    fn conditional(&mut self) -> Parsed<Node> {
        let (condition, chosen) = (self.enclosed("then")?, self.pipe()?);
        let otherwise = if self.eat("elif") {
            self.scoped(Self::conditional)?
        } else if self.eat("else") {
            self.enclosed("end")?
        } else {
            self.expect("end").map(|()| identity())?
        };
        Ok(Kind::If(Box::new([condition, chosen, otherwise])).into())
    }

    /// `reduce` or `foreach`.
    fn fold(&mut self, keyword: &str) -> Parsed<Node> {
        let source = self.expression()?;
        let (binding, names) = self.binding(source)?;
        self.expect("(")?;
        let initial = self.enclosed(";")?;
        self.scoped(|parser| {
            parser.bind_variables(&names);
            let update = parser.pipe()?;
            let kind = match keyword {
                "reduce" => Kind::Reduce(binding, Box::new([initial, update])),
                _ if parser.eat(";") => Kind::Foreach(binding, Box::new([initial, update, parser.pipe()?])),
                _ => Kind::Foreach(binding, Box::new([initial, update, identity()])),
            };
            parser.expect(")").map(|()| kind.into())
        })
    }

    fn object(&mut self) -> Parsed<Node> {
        let mut members = Vec::new();
        while !self.eat("}") {
            members.push(self.member()?);
            if !self.eat(",") {
                self.expect("}")?;
                break;
            }
        }
        Ok(Kind::Object(members).into())
    }

    fn member(&mut self) -> Parsed<[Node; 2]> {
        let (token, span) = (self.token, self.span.clone());
        let key = if let Token::Variable(_) = token { self.primary()? } else { self.key()? };
        if self.eat(":") {
            return Ok([key, self.member_value()?]);
        }
        match token {
            Token::Variable(name) => Ok([Node::constant(name), key]),
            Token::Symbol("(") => Err(self.unexpected(", expecting ':'")),
            _ => {
                // `{key}` means `{key: .[key]}`, so the key is read once more.
                (self.token, self.span) = (token, span);
                Ok([key, Kind::Index(Box::new([identity(), self.key()?]), false).into()])
            }
        }
    }

    fn member_value(&mut self) -> Parsed<Node> {
        if self.is_yq {
            return self.logic();
        }
        let left = self.expression()?;
        Ok(if self.eat("|") {
            Kind::Pipe(Box::new([left, self.scoped(Self::member_value)?])).into()
        } else {
            left
        })
    }

    /// A key in an object or a pattern.
    pub(super) fn key(&mut self) -> Parsed<Node> {
        match self.token {
            Token::Name(name) => {
                self.advance();
                Ok(Node::constant(name))
            }
            Token::Symbol("\"" | "(") | Token::Format(_) => self.primary(),
            _ => Err(self.unexpected("")),
        }
    }

    /// Reads a string, whose interpolations go through the format of that name.
    pub(super) fn string(&mut self, format_name: Option<&str>) -> Parsed<Node> {
        if !self.at("\"") {
            return Err(self.unexpected(", expecting QQSTRING_START"));
        }
        let mut parts = Vec::new();
        loop {
            let (start, mut end) = (self.span.end, self.span.end);
            let is_last = loop {
                match self.source.as_bytes().get(end..).unwrap_or_default() {
                    [] => return Err(self.error(self.span.clone(), "syntax error, unterminated string")),
                    [b'"', ..] => break true,
                    [b'\\', b'(', ..] => break false,
                    [b'\\', ..] => end += 2,
                    _ => end += 1,
                }
            };
            let written = &self.source[start..end];
            let written = if self.is_yq { &yq::with_backslashes_kept(written) } else { written };
            let text = json::unescape(written).map_err(|why| self.error(start..end, why))?;
            self.span = end..end + if is_last { 1 } else { 2 };
            self.advance();
            if is_last && parts.is_empty() {
                return Ok(Node::constant(text));
            }
            parts.push(Node::constant(text));
            if is_last {
                return Ok(Kind::Native(Native::Pure(formats::interpolate), parts).into());
            }
            let part = self.pipe()?;
            parts.push(match format_name {
                Some(name) => Kind::Pipe(Box::new([part, format(name)])).into(),
                None => part,
            });
            // The text goes on right after the parenthesis, so no token may be read beyond it.
            if !self.at(")") {
                return Err(self.unexpected(", expecting ')'"));
            }
        }
    }
}
