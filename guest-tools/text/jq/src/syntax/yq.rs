//! Where the language of mikefarah's `yq` is written differently: its paths, and how tightly its operators bind.

use std::collections::HashMap;

use super::expression::combine;
use super::lexer::Token;
use super::tree::{Kind, Node, Program};
use super::{Parsed, Parser, Unit, outputs};
use crate::builtins::yq::{self, CHILD, DOCUMENTS, IN_PLACE};
use crate::embed::Dialect;
use crate::value::Map;

/// The operators that read or set how a value is written, which a value here does not know.
const UNSUPPORTED: [&str; 9] = [
    "style",
    "comments",
    "line_comment",
    "head_comment",
    "foot_comment",
    "anchor",
    "alias",
    "line",
    "column",
];

/// Compiles a program whose input is the array of the documents.
pub fn compile(source: &str, dialect: Dialect, globals: &Map) -> Parsed<Program> {
    let mut unit =
        Unit { functions: Vec::new(), prelude: HashMap::new(), globals, library_path: &[], nesting: 0 };
    let (library, is_for_all) = match dialect {
        Dialect::Jq => ("", false),
        Dialect::Yq { library, is_for_all } => (library, is_for_all),
    };
    let mut parser = Parser::new(library, "<builtin>", &mut unit);
    parser.definitions()?;
    (parser.source, parser.file, parser.span) = (source, "<top-level>", 0..0);
    parser.is_yq = matches!(dialect, Dialect::Yq { .. });
    parser.advance();
    let main = if parser.token == Token::End { Kind::Identity.into() } else { parser.pipe()? };
    parser.expect_end()?;
    let main = if is_for_all { across_documents(main) } else { for_each_document(main) };
    let program = Program { main, functions: unit.functions };
    outputs::analyze(&program);
    Ok(program)
}

fn for_each_document(node: Node) -> Node {
    Kind::Pipe(Box::new([Kind::Native(DOCUMENTS, Vec::new()).into(), node])).into()
}

/// Makes each operand that reads the input read all the documents, so that it can be combined with the others.
fn across_documents(node: Node) -> Node {
    Node::from(match node.kind {
        Kind::Constant(_) | Kind::Variable(_) => return node,
        Kind::Binary(operator, pair) => Kind::Binary(operator, Box::new(pair.map(across_documents))),
        Kind::Comma(parts) => Kind::Comma(parts.into_iter().map(across_documents).collect()),
        Kind::Collect(items) => Kind::Collect(Box::new(across_documents(*items))),
        Kind::Pipe(mut pair) => {
            pair[0] = across_documents(std::mem::replace(&mut pair[0], Node::empty()));
            Kind::Pipe(pair)
        }
        Kind::Bind(mut binding, body) => {
            binding.source = across_documents(binding.source);
            Kind::Bind(binding, Box::new(across_documents(*body)))
        }
        Kind::Reduce(mut binding, parts) => {
            binding.source = across_documents(binding.source);
            Kind::Reduce(binding, parts)
        }
        _ => return for_each_document(node),
    })
}

/// The name after a dot, which may have dashes and wildcards, or be a number.
pub fn field(text: &str) -> Option<&str> {
    let name = text.strip_prefix('.')?;
    let end = name.find(|c: char| !c.is_alphanumeric() && !"_-*/$@".contains(c)).unwrap_or(name.len());
    (end > 0).then(|| &name[..end])
}

/// Doubles each backslash that starts no escape, as in a regular expression's `\d`.
pub fn with_backslashes_kept(text: &str) -> String {
    let (mut kept, mut characters) = (String::new(), text.chars());
    while let Some(c) = characters.next() {
        let escaped = (c == '\\').then(|| characters.next()).flatten();
        kept.extend(
            escaped
                .filter(|escaped| !"\"\\nrt".contains(*escaped))
                .map(|_| '\\')
                .into_iter()
                .chain([c])
                .chain(escaped),
        );
    }
    kept
}

pub fn index(target: Node, key: Option<Node>) -> Kind {
    match key {
        Some(key) => Kind::Native(CHILD, vec![target, key]),
        None => Kind::Iterate(Box::new(target), true),
    }
}

fn in_place(node: Node) -> Node {
    Kind::Native(IN_PLACE, vec![node]).into()
}

/// A binary operation. An assignment, and a merge into the input, give the input with its changes.
pub fn operation(symbol: &str, left: Node, right: Node) -> Node {
    let is_assignment = symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&symbol);
    let changes_input =
        is_assignment || (matches!(left.kind, Kind::Identity) && ["*", "+"].contains(&symbol));
    let kind = match yq::operator(if is_assignment { symbol.trim_end_matches('=') } else { symbol }) {
        Some(operator) if is_assignment => Kind::Assign(Some(operator), Box::new([left, right])),
        Some(operator) => Kind::Binary(operator, Box::new([left, right])),
        None if symbol == "|=" => Kind::Update(Box::new([left, in_place(right)])),
        None => combine(symbol, left, right),
    };
    if changes_input { in_place(kind.into()) } else { kind.into() }
}

impl Parser<'_, '_, '_> {
    /// Commas bind most loosely, then `and` and `or`, and then pipes.
    pub(super) fn union(&mut self) -> Parsed<Node> {
        let mut parts = vec![self.logic()?];
        while self.eat(",") {
            parts.push(self.logic()?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Kind::Comma(parts).into() })
    }

    pub(super) fn logic(&mut self) -> Parsed<Node> {
        let left = self.scoped(Self::chain)?;
        let Some(symbol) = ["and", "or"].into_iter().find(|symbol| self.eat(symbol)) else { return Ok(left) };
        Ok(combine(symbol, left, self.scoped(Self::logic)?).into())
    }

    fn chain(&mut self) -> Parsed<Node> {
        let mut left = self.expression()?;
        self.refuse_unsupported()?;
        if self.at("as") {
            let (binding, names) = self.binding(left)?;
            if !self.eat("ireduce") {
                self.expect("|")?;
                self.bind_variables(&names);
                return Ok(Kind::Bind(binding, Box::new(self.pipe()?)).into());
            }
            self.expect("(")?;
            let initial = self.enclosed(";")?;
            let update = self.scoped(|parser| {
                parser.bind_variables(&names);
                parser.enclosed(")")
            })?;
            left = Kind::Reduce(binding, Box::new([initial, update])).into();
        }
        Ok(if self.eat("|") { Kind::Pipe(Box::new([left, self.scoped(Self::chain)?])).into() } else { left })
    }

    pub(super) fn refuse_unsupported(&self) -> Parsed<()> {
        match self.token {
            Token::Name(name) if UNSUPPORTED.contains(&name) => {
                Err(self.error(self.span.clone(), &format!("{name} is not supported")))
            }
            _ if self.source[self.span.start..].starts_with("...") => {
                Err(self.error(self.span.clone(), "... is not supported"))
            }
            _ => Ok(()),
        }
    }

    /// The arguments of a call. `env` takes a bare name, and `sub` may have a comma.
    pub(super) fn yq_arguments(&mut self, function: &str) -> Parsed<Vec<Node>> {
        if matches!(function, "env" | "strenv") && self.eat("(") {
            let name = self.key()?;
            return self.expect(")").map(|()| vec![name]);
        }
        let mut arguments = self.arguments()?;
        Ok(match arguments.pop_if(|last| function == "sub" && matches!(last.kind, Kind::Comma(_))) {
            Some(Node { kind: Kind::Comma(parts), .. }) => arguments.into_iter().chain(parts).collect(),
            _ => arguments,
        })
    }
}
