//! Compiling a program in one pass: the parser's state, scopes and function definitions.

mod expression;
mod lexer;
mod modules;
mod outputs;
mod term;
pub mod tree;
pub mod yq;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use lexer::Token;
use tree::{Function, Kind, Node, Program};

use crate::builtins;
use crate::value::{Map, Value};

/// How deep a program's tree may be.
const MAX_NESTING: usize = 1000;

/// A message, with the line at fault under it.
pub struct CompileError(pub String);

type Parsed<T> = Result<T, CompileError>;

/// `globals` are the variables that the command line defines.
pub fn compile(source: &str, globals: &Map, library_path: &[PathBuf]) -> Parsed<Program> {
    let mut unit = Unit { functions: Vec::new(), prelude: HashMap::new(), globals, library_path, nesting: 0 };
    let mut parser = Parser::new(source, "<top-level>", &mut unit);
    parser.personal_library()?;
    parser.header(&PathBuf::new())?;
    let is_empty = parser.token == Token::End;
    parser.definitions()?;
    if parser.token == Token::End && !is_empty {
        return Err(CompileError("Top-level program not given (try \".\")".into()));
    }
    let main = if is_empty { Kind::Identity.into() } else { parser.pipe()? };
    parser.expect_end()?;
    let program = Program { main, functions: unit.functions };
    outputs::analyze(&program);
    Ok(program)
}

/// What all the sources of a program share.
struct Unit<'a> {
    functions: Vec<Function>,
    /// The definitions of the prelude that have been compiled, by name and arity.
    prelude: HashMap<(String, usize), usize>,
    globals: &'a Map,
    library_path: &'a [PathBuf],
    nesting: usize,
}

/// What a name in scope stands for. A height is a place in the stack of bindings, counted from its bottom.
#[derive(Clone)]
enum Meaning {
    Variable {
        height: usize,
    },
    /// A `$value` parameter, which may be called as a filter too.
    ValueParameter {
        height: usize,
    },
    FilterParameter {
        height: usize,
    },
    Label {
        height: usize,
    },
    Function {
        index: usize,
        arity: usize,
        height: usize,
    },
    Data(Value),
}

struct Parser<'s, 'u, 'a> {
    source: &'s str,
    file: &'s str,
    token: Token<'s>,
    span: Range<usize>,
    previous_span: Range<usize>,
    unit: &'u mut Unit<'a>,
    scope: Vec<(String, Meaning)>,
    /// How many bindings there are at this point of the program.
    height: usize,
    is_yq: bool,
}

impl<'s, 'u, 'a> Parser<'s, 'u, 'a> {
    fn new(source: &'s str, file: &'s str, unit: &'u mut Unit<'a>) -> Self {
        let (token, scope) = (Token::End, Vec::new());
        let mut parser = Self {
            source,
            file,
            token,
            span: 0..0,
            previous_span: 0..0,
            unit,
            scope,
            height: 0,
            is_yq: false,
        };
        parser.advance();
        parser
    }

    fn advance(&mut self) {
        let rest = lexer::skip_blanks(&self.source[self.span.end..]);
        let (token, length) = match yq::field(rest).filter(|_| self.is_yq) {
            Some(name) => (Token::Field(name), 1 + name.len()),
            None => lexer::scan(rest),
        };
        let start = self.source.len() - rest.len();
        self.token = token;
        self.previous_span = std::mem::replace(&mut self.span, start..start + length);
    }

    /// Whether this symbol or keyword is next.
    fn at(&self, text: &str) -> bool {
        matches!(self.token, Token::Symbol(next) | Token::Name(next) if next == text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.unexpected(&format!(", expecting {}", lexer::scan(text).0)))
        }
    }

    fn expect_end(&self) -> Parsed<()> {
        if self.token == Token::End { Ok(()) } else { Err(self.unexpected(", expecting end of file")) }
    }

    fn variable_name(&mut self) -> Parsed<&'s str> {
        let Token::Variable(name) = self.token else { return Err(self.unexpected(", expecting BINDING")) };
        self.advance();
        Ok(name)
    }

    fn unexpected(&self, expecting: &str) -> CompileError {
        let span = if self.token == Token::End { &self.previous_span } else { &self.span };
        self.error(span.clone(), &format!("syntax error, unexpected {}{expecting}", self.token))
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.source[..offset].matches('\n').count()
    }

    fn error(&self, span: Range<usize>, message: &str) -> CompileError {
        let line_start = self.source[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let (line, indent) =
            (self.source[line_start..].lines().next().unwrap_or_default(), span.start - line_start);
        let marks = "^".repeat(span.len().min(line.len().saturating_sub(indent)).max(1));
        let place = format!("{}, line {}, column {}", self.file, self.line_at(span.start), indent + 1);
        CompileError(format!("{message} at {place}:\n    {line}\n    {}{marks}", " ".repeat(indent)))
    }

    /// Counts one more level of the tree, until the enclosing [`scoped`](Self::scoped) ends.
    fn descend(&mut self) -> Parsed<()> {
        self.unit.nesting += 1;
        if self.unit.nesting > MAX_NESTING {
            return Err(CompileError(format!("the program is nested more than {MAX_NESTING} levels deep")));
        }
        Ok(())
    }

    /// Whatever `parse` declares goes out of scope when it returns.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (names, height, nesting) = (self.scope.len(), self.height, self.unit.nesting);
        self.descend()?;
        let parsed = parse(self);
        self.scope.truncate(names);
        (self.height, self.unit.nesting) = (height, nesting);
        parsed
    }

    /// Declares a name that takes a binding.
    fn bind(&mut self, name: &str, meaning: fn(usize) -> Meaning) {
        self.scope.push((name.into(), meaning(self.height)));
        self.height += 1;
    }

    fn distance(&self, height: usize) -> usize {
        self.height - 1 - height
    }

    /// The meanings of a name, innermost first.
    fn meanings(&self, name: &str) -> impl Iterator<Item = &Meaning> {
        self.scope.iter().rev().filter(move |(known, _)| known == name).map(|(_, meaning)| meaning)
    }

    fn definitions(&mut self) -> Parsed<()> {
        while self.eat("def") {
            let Token::Name(name) = self.token else { return Err(self.unexpected(", expecting IDENT")) };
            self.advance();
            let mut parameters = Vec::new();
            while self.eat(if parameters.is_empty() { "(" } else { ";" }) {
                parameters.push(match self.token {
                    Token::Name(name) => (name, false),
                    Token::Variable(name) => (name, true),
                    _ => return Err(self.unexpected(", expecting IDENT or BINDING")),
                });
                self.advance();
            }
            if !parameters.is_empty() {
                self.expect(")")?;
            }
            self.expect(":")?;
            self.define(name, &parameters)?;
            self.expect(";")?;
        }
        Ok(())
    }

    fn define(&mut self, name: &str, parameters: &[(&str, bool)]) -> Parsed<()> {
        let index = self.unit.functions.len();
        self.unit.functions.push(Function {
            by_value: parameters.iter().map(|(_, by_value)| *by_value).collect(),
            sees_outer_filters: self
                .scope
                .iter()
                .any(|(_, meaning)| matches!(meaning, Meaning::FilterParameter { .. })),
            body: Node::empty(),
        });
        self.scope
            .push((name.into(), Meaning::Function { index, arity: parameters.len(), height: self.height }));
        self.unit.functions[index].body = self.scoped(|parser| {
            for &(name, by_value) in parameters {
                match by_value {
                    true => parser.bind(name, |height| Meaning::ValueParameter { height }),
                    false => parser.bind(name, |height| Meaning::FilterParameter { height }),
                }
            }
            parser.pipe()
        })?;
        Ok(())
    }

    fn variable(&self, name: &str, span: Range<usize>) -> Parsed<Node> {
        let local = self.meanings(name).find_map(|meaning| match meaning {
            Meaning::Variable { height } | Meaning::ValueParameter { height } => {
                Some(Kind::Variable(self.distance(*height)))
            }
            Meaning::Data(value) => Some(Kind::Constant(value.clone())),
            _ => None,
        });
        let global = || match name {
            "__loc__" => {
                Some(Value::object([("file", self.file.into()), ("line", self.line_at(span.start).into())]))
            }
            "ENV" => Some(builtins::environment()),
            _ => self.unit.globals.get(name).cloned(),
        };
        let kind = local.or_else(|| global().map(Kind::Constant));
        kind.map(Node::from).ok_or_else(|| self.error(span, &format!("${name} is not defined")))
    }

    fn call(&mut self, name: &str, span: Range<usize>, arguments: Vec<Node>) -> Parsed<Node> {
        let count = arguments.len();
        for meaning in self.meanings(name) {
            return Ok(Node::from(match *meaning {
                Meaning::FilterParameter { height } if count == 0 => Kind::Parameter(self.distance(height)),
                Meaning::ValueParameter { height } if count == 0 => Kind::Variable(self.distance(height)),
                Meaning::Function { index, arity, height } if arity == count => {
                    Kind::Call { function: index, hidden: self.height - height, arguments }
                }
                _ => continue,
            }));
        }
        if (name, count) == ("empty", 0) {
            return Ok(Node::empty());
        }
        if let Some(native) = builtins::native(name, count) {
            return Ok(Kind::Native(native, arguments).into());
        }
        match self.prelude_function(name, count)? {
            Some(function) => Ok(Kind::Call { function, hidden: self.height, arguments }.into()),
            None => Err(self.error(span, &format!("{name}/{count} is not defined"))),
        }
    }

    /// Only the definitions that a program uses are compiled, which keeps the start quick.
    fn prelude_function(&mut self, name: &str, arity: usize) -> Parsed<Option<usize>> {
        let key = (name.to_owned(), arity);
        if let Some(&index) = self.unit.prelude.get(&key) {
            return Ok(Some(index));
        }
        let Some(definition) = builtins::prelude().find(|found| (found.name, found.arity) == (name, arity))
        else {
            return Ok(None);
        };
        let index = self.unit.functions.len();
        self.unit.prelude.insert(key, index);
        Parser::new(definition.source, "<builtin>", self.unit).definitions()?;
        Ok(Some(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_prelude_compiles() {
        for definition in builtins::prelude() {
            let outcome = compile(&format!("{} .", definition.source), &Map::default(), &[]);
            assert_eq!(outcome.err().map(|CompileError(message)| message), None);
        }
    }
}
