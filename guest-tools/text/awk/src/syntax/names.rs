//! The names of variables and functions: their namespaces, their slots, and the clashes between them.

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::{self, Token};
use super::tree::{Function, Place, Position, Program, Special, Table, Variable};

/// The program so far, and the slots given out.
#[derive(Default)]
pub struct Names {
    pub program: Program,
    /// Each global's slot, and where it is first used.
    globals: FxHashMap<String, (usize, Position)>,
    functions: FxHashMap<String, usize>,
    /// The errors after which parsing goes on.
    pub errors: Vec<String>,
}

impl Names {
    pub fn global(&mut self, name: &str, position: Position) -> usize {
        let add = || {
            self.program.globals.push(name.into());
            (self.program.globals.len() - 1, position)
        };
        self.globals.entry(name.into()).or_insert_with(add).0
    }

    pub fn function(&mut self, name: &str) -> usize {
        *self.functions.entry(name.into()).or_insert_with(|| {
            let function = Function { name: name.into(), parameters: Vec::new(), body: None };
            self.program.functions.push(function);
            self.program.functions.len() - 1
        })
    }

    /// Notes the functions whose names also stand for variables, or if `is_strict` for parameters.
    pub fn check(&mut self, is_strict: bool) {
        for Function { name, parameters, .. } in &self.program.functions {
            if let Some(&(_, position)) = self.globals.get(name) {
                let misuse = "called with space between name and `(',\nor used as a variable or an array";
                self.errors
                    .push(format!("{} error: function `{name}' {misuse}", self.program.locate(position)));
            }
            for parameter in parameters.iter().filter(|name| is_strict && self.functions.contains_key(*name))
            {
                self.errors.push(format!(
                    "error: function `{name}': cannot use function `{parameter}' as a parameter name"
                ));
            }
        }
    }
}

impl Parser<'_> {
    /// Notes an error, and goes on.
    pub(super) fn complain(&mut self, position: Position, message: impl std::fmt::Display) {
        let place = self.names.program.locate(position);
        self.names.errors.push(format!("{place} error: {message}"));
    }

    /// A name with its namespace, unless that is `awk`, as it is for names in capitals.
    pub(super) fn qualified(&mut self, name: &str) -> String {
        let (current, is_capitals) =
            (self.namespace.clone(), name.bytes().all(|byte| byte.is_ascii_uppercase()));
        let (space, base) =
            name.split_once("::").unwrap_or((if is_capitals { "awk" } else { &current }, name));
        let full = if space == "awk" { base.into() } else { format!("{space}::{base}") };
        let parts = [(space, "a namespace"), (base, "second component of a qualified name")];
        if let Some((part, role)) =
            parts.into_iter().find(|(part, _)| name != base && lexer::is_reserved(part))
        {
            self.complain(
                self.position(),
                format!("using reserved identifier `{part}' as {role} is not allowed"),
            );
        }
        full
    }

    /// Carries out `@namespace`.
    pub(super) fn enter_namespace(&mut self, name: String) {
        if name.is_empty() || lexer::name_length(name.as_bytes()) < name.len() {
            self.complain(
                self.position(),
                format!("namespace name `{name}' must meet identifier naming rules"),
            );
        } else if lexer::is_reserved(&name) {
            self.complain(
                self.position(),
                format!("using reserved identifier `{name}' as a namespace is not allowed"),
            );
        } else {
            self.namespace = name;
        }
    }

    /// If one of gawk's own functions comes next, makes that an ordinary name where the program has taken it over,
    /// or is about to.
    pub(super) fn release_builtin(&mut self, is_declared: bool) {
        let Token::Builtin(builtin) = *self.peek() else { return };
        let (name, is_called) = (builtin.name(), *self.peek_at(1) == Token::Fixed("("));
        let is_own = self.namespace != "awk"
            && (!is_called || self.names.functions.contains_key(&format!("{}::{name}", self.namespace)));
        if builtin.is_extension()
            && (is_declared || is_own || self.context.parameters.iter().any(|it| it == name))
        {
            self.lexemes[self.next].token =
                if is_called { Token::FunctionName } else { Token::Name }(name.into());
        }
    }

    /// Adds a parameter to those of `function`, at `position`.
    pub(super) fn add_parameter(&mut self, function: &str, position: Position, name: String) {
        let earlier = &self.context.parameters;
        let fault = match earlier.iter().position(|other| *other == name) {
            Some(at) => {
                Some(format!("parameter #{}, `{name}', duplicates parameter #{}", earlier.len() + 1, at + 1))
            }
            None if name == function => Some("cannot use function name as parameter name".into()),
            None if name.contains("::") => Some(format!("parameter `{name}' cannot contain a namespace")),
            None if Special::ALL.iter().any(|(_, special)| *special == name) => {
                Some(format!("cannot use special variable `{name}' as a function parameter"))
            }
            None => None,
        };
        if let Some(fault) = fault {
            self.complain(position, format!("function `{function}': {fault}"));
        }
        self.context.parameters.push(name);
    }

    /// The slot of the function that a call names.
    pub(super) fn callee(&mut self, name: &str, position: Position) -> usize {
        if self.context.parameters.iter().any(|parameter| parameter == name) {
            self.complain(position, format!("attempt to use non-function `{name}' in function call"));
        }
        let name = self.qualified(name);
        self.names.function(&name)
    }

    pub(super) fn variable(&mut self, name: &str) -> Variable {
        if let Some(index) = self.context.parameters.iter().position(|parameter| parameter == name) {
            return Variable::Local(index);
        }
        let (name, position) = (self.qualified(name), self.position());
        self.names.program.uses_process_info |= name == "PROCINFO";
        Variable::Global(self.names.global(&name, position))
    }

    pub(super) fn named_place(&mut self, name: &str) -> Place {
        if let Some(table) =
            [Table::Variables, Table::Functions].into_iter().find(|table| table.name() == name)
        {
            return Place::Table(table);
        }
        match self.variable(name) {
            Variable::Global(slot) => Place::global(slot),
            local => Place::Variable(local),
        }
    }
}

impl Place {
    pub fn global(slot: usize) -> Self {
        match Special::ALL.get(slot) {
            Some(&(special, _)) if special.is_watched() => Self::Special(special),
            _ => Self::Variable(Variable::Global(slot)),
        }
    }
}
