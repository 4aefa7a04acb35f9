//! Variables: their scopes, assignments and export.

use std::collections::BTreeSet;
use std::rc::Rc;

use command::Result;
use posix_process::exec::Environment;
use rustc_hash::FxHashMap;

use crate::Make;
use crate::graph::TargetId;
use crate::messages::Place;
use crate::text::Pattern;

/// Where a value came from. It replaces only a value whose origin is not later in this list.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Origin {
    Default,
    Environment,
    #[default]
    File,
    EnvironmentOverride,
    CommandLine,
    Override,
    Automatic,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Environment => "environment",
            Self::File => "file",
            Self::EnvironmentOverride => "environment override",
            Self::CommandLine => "command line",
            Self::Override => "override",
            Self::Automatic => "automatic",
        }
    }
}

#[derive(Clone, Default)]
pub struct Variable {
    pub value: Rc<Vec<u8>>,
    /// Whether the value is expanded each time that it is used.
    pub is_recursive: bool,
    /// Whether it goes after the value from the next scope outwards, as a target's `+=` does.
    pub appends: bool,
    pub is_private: bool,
    /// Set by `export` and `unexport`.
    pub export: Option<bool>,
    pub origin: Origin,
    pub place: Option<Place>,
}

impl Variable {
    pub fn simple(value: impl Into<Vec<u8>>, origin: Origin) -> Self {
        Self { value: Rc::new(value.into()), origin, ..Self::default() }
    }

    pub fn recursive(value: impl Into<Vec<u8>>, origin: Origin) -> Self {
        Self { is_recursive: true, ..Self::simple(value, origin) }
    }
}

pub type Table = FxHashMap<Vec<u8>, Variable>;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Recursive,
    Simple,
    Append,
    IfUnset,
    Shell,
}

/// What the keywords before an assignment say.
#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub origin: Origin,
    pub export: Option<bool>,
    pub is_private: bool,
}

#[derive(Clone)]
pub struct Assignment {
    pub name: Vec<u8>,
    pub operator: Operator,
    pub value: Vec<u8>,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Global,
    Target(TargetId),
    /// What a target has from the patterns that match it.
    Patterns(TargetId),
}

#[derive(Default)]
pub struct Variables {
    pub global: Table,
    /// Automatic variables, and those of `foreach` and `call`; innermost last.
    pub local: Vec<Table>,
    /// The target whose variables are in view.
    pub target: Option<TargetId>,
    /// In the order in which they apply: the least specific first.
    pub for_patterns: Vec<(Pattern, Assignment)>,
    pub exports_all: bool,
}

impl Make {
    /// The tables in view, innermost first, and whether each is inherited.
    fn tables(&self) -> impl Iterator<Item = (&Table, bool)> {
        let Variables { global, local, target, .. } = &self.variables;
        let targets = std::iter::successors(*target, |&id| self.graph[id].parent).flat_map(move |id| {
            let found = &self.graph[id];
            [&found.variables, &found.pattern_variables].map(|table| (table, Some(id) != *target))
        });
        local.iter().rev().map(|table| (table, false)).chain(targets).chain([(global, target.is_some())])
    }

    /// Every visible definition of a name, innermost first.
    pub fn definitions<'a>(&'a self, name: &[u8]) -> impl Iterator<Item = &'a Variable> {
        self.tables().filter_map(move |(table, is_inherited)| {
            table.get(name).filter(|found| !(is_inherited && found.is_private))
        })
    }

    pub fn lookup(&self, name: &[u8]) -> Option<&Variable> {
        self.definitions(name).next()
    }

    /// Sets a global variable, whatever it held.
    pub fn set(&mut self, name: &str, variable: Variable) {
        self.variables.global.insert(name.into(), variable);
    }

    /// Runs `work` with more variables in view.
    pub fn with_local<T>(&mut self, table: Table, work: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.local.push(table);
        let result = work(self);
        self.variables.local.pop();
        result
    }

    /// Runs `work` with a target's variables in view.
    pub fn with_target<T>(&mut self, id: TargetId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.target.replace(id);
        let result = work(self);
        self.variables.target = outer;
        result
    }

    fn table(&mut self, scope: Scope) -> &mut Table {
        match scope {
            Scope::Global => &mut self.variables.global,
            Scope::Target(id) => &mut self.graph[id].variables,
            Scope::Patterns(id) => &mut self.graph[id].pattern_variables,
        }
    }

    /// With `-e`, a variable from the environment outranks the makefiles from when one tries to change it.
    pub fn defend_environment(&mut self, name: &[u8]) {
        if self.settings.has('e')
            && let Some(variable) = self.variables.global.get_mut(name)
            && variable.origin == Origin::Environment
        {
            variable.origin = Origin::EnvironmentOverride;
        }
    }

    /// Carries out an assignment whose name is expanded already.
    pub fn assign(&mut self, scope: Scope, assignment: &Assignment) -> Result<()> {
        let Assignment { name, operator, value, modifiers } = assignment;
        let origin = modifiers.origin;
        self.defend_environment(name);
        let adds_to_simple = self.table(scope).get(name).is_some_and(|old| !old.is_recursive);
        let forced = self.variables.global.get(name).filter(|global| {
            scope != Scope::Global
                && origin != Origin::Override
                && matches!(global.origin, Origin::CommandLine | Origin::EnvironmentOverride)
        });
        let (new, appends) = match (forced, operator) {
            (Some(global), _) => (Some(global.clone()), false),
            (_, Operator::IfUnset) if self.lookup(name).is_some() => (None, false),
            (_, Operator::Recursive | Operator::IfUnset) => {
                (Some(Variable::recursive(&value[..], origin)), false)
            }
            (_, Operator::Simple) => (Some(Variable::simple(self.expand(value)?, origin)), false),
            (_, Operator::Append) if adds_to_simple => {
                (Some(Variable::simple(self.expand(value)?, origin)), true)
            }
            (_, Operator::Append) => (Some(Variable::recursive(&value[..], origin)), true),
            (_, Operator::Shell) => {
                let command = self.expand(value)?;
                (Some(Variable::recursive(self.shell_output(&command, 1)?, origin)), false)
            }
        };
        let place = self.place.clone();
        let table = self.table(scope);
        match (table.get_mut(name), new) {
            (_, None) => {}
            (Some(old), Some(new)) if old.origin > new.origin => {}
            (Some(old), Some(new)) if appends => {
                let text = Rc::make_mut(&mut old.value);
                text.extend((!text.is_empty() && !new.value.is_empty()).then_some(b' '));
                text.extend(new.value.iter());
                old.origin = origin;
            }
            (Some(old), Some(new)) => {
                *old = Variable { export: old.export, is_private: old.is_private, place, ..new }
            }
            (None, Some(new)) => {
                table.insert(
                    name.clone(),
                    Variable { appends: appends && scope != Scope::Global, place, ..new },
                );
            }
        }
        if let Some(variable) = table.get_mut(name) {
            variable.export = modifiers.export.or(variable.export);
            variable.is_private |= modifiers.is_private;
        }
        Ok(())
    }

    /// Gives a target the variables of the patterns that match it.
    pub fn apply_pattern_variables(&mut self, id: TargetId) -> Result<()> {
        let name = &self.graph[id].name;
        let matching =
            self.variables.for_patterns.iter().filter(|(pattern, _)| pattern.stem_of(name).is_some());
        let assignments: Vec<_> = matching.map(|(_, assignment)| assignment.clone()).collect();
        self.graph[id].pattern_variables.clear();
        self.with_target(id, |make| {
            assignments.iter().try_for_each(|each| make.assign(Scope::Patterns(id), each))
        })
    }

    fn is_exported(&self, name: &[u8]) -> bool {
        let is_identifier = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let by_origin = |variable: &Variable| match variable.origin {
            Origin::Default | Origin::Automatic => false,
            Origin::CommandLine => is_identifier,
            _ => is_identifier && self.variables.exports_all && name != b"SHELL",
        };
        let marked = self.definitions(name).find_map(|variable| variable.export);
        marked.unwrap_or_else(|| self.lookup(name).is_some_and(by_origin))
    }

    /// The environment of the recipe whose variables are in view.
    pub fn environment(&mut self) -> Result<Environment> {
        let names = self.tables().flat_map(|(table, _)| table.keys());
        let names: BTreeSet<_> = names.filter(|name| self.is_exported(name)).cloned().collect();
        let mut environment = Environment::default();
        if let Some(shell) = self.inherited.get(b"SHELL").filter(|_| !names.contains(&b"SHELL"[..])) {
            environment.set(b"SHELL", shell);
        }
        for name in names {
            let value = match self.lookup(&name) {
                Some(found) if matches!(found.origin, Origin::Environment | Origin::EnvironmentOverride) => {
                    found.value.to_vec()
                }
                _ => self.value_of(&name)?,
            };
            environment.0.push([&name[..], b"=", &value].concat());
        }
        environment.set(b"MAKELEVEL", (self.level + 1).to_string().as_bytes());
        Ok(environment)
    }
}
