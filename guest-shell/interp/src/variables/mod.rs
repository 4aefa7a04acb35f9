//! Variables and their dynamic scopes.
//!
//! A name's symbol indexes a slot, which holds the innermost binding; that links to the ones it shadows. So a
//! look-up costs the same at any depth. This file only stores; `access` and `assign` apply the language's rules.

mod access;
mod assign;
mod assoc;
mod compound;
pub mod display;
mod dynamic;
mod indexed;
mod value;

use shell_syntax::Symbol;

pub use access::Target;
pub use assoc::Assoc;
pub use compound::Items;
pub use dynamic::{Generators, now};
pub use indexed::Indexed;
pub use value::{ATTRIBUTE_LETTERS, Attributes, Key, Value};

use crate::{Ifs, Text, names};

/// One binding of a name.
#[derive(Debug, Default)]
pub struct Variable {
    /// Its value.
    pub value: Value,
    /// Its attributes.
    pub attributes: Attributes,
    scope: ScopeId,
    shadowed: Slot,
}

impl Variable {
    /// Whether it has any of `attributes`.
    #[inline]
    pub fn is(&self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }

    /// Whether it has been given a value, if only an empty array.
    pub fn is_assigned(&self) -> bool {
        !matches!(self.value, Value::Unset) && !self.is(Attributes::UNASSIGNED)
    }

    /// The scope that it belongs to.
    pub fn scope(&self) -> ScopeId {
        self.scope
    }
}

type Slot = Option<Box<Variable>>;

/// How deep a scope is.
pub type ScopeId = usize;

/// The outermost scope.
pub const GLOBAL: ScopeId = 0;

/// The bindings of a function call, or those before a command.
#[derive(Default)]
struct Scope {
    names: Vec<Symbol>,
    /// The innermost function's scope when this one was opened.
    outer_function: ScopeId,
}

/// All variables.
#[derive(Default)]
pub struct Variables {
    slots: Vec<Slot>,
    /// The scopes from 1 up. Those beyond `depth` are kept only for their allocations.
    scopes: Vec<Scope>,
    depth: ScopeId,
    function: ScopeId,
    /// The separators that `IFS` names.
    pub ifs: Ifs,
    /// Whether the locale's characters are UTF-8 sequences, rather than bytes.
    pub utf8: bool,
    /// Set when `PATH` changes, until the command table has been emptied.
    pub path_changed: bool,
    /// How far `getopts` is into the current word.
    pub getopts_offsets: crate::builtins::getopts::Offsets,
    /// A variable that mirrors an option has changed, and the option has yet to follow.
    changed_option: Option<Symbol>,
}

impl Variables {
    /// The innermost binding of `name`, as stored.
    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Variable> {
        self.slots.get(name.index())?.as_deref()
    }

    /// The same, to change. Call [`Self::changed`] afterwards.
    #[inline]
    pub fn get_mut(&mut self, name: Symbol) -> Option<&mut Variable> {
        self.slots.get_mut(name.index())?.as_deref_mut()
    }

    /// The stored value of `name`, without following a nameref.
    pub fn text(&self, name: Symbol) -> Option<Text> {
        self.get(name)?.value.scalar()
    }

    /// The bindings of `name`, innermost first.
    pub fn bindings(&self, name: Symbol) -> impl Iterator<Item = &Variable> {
        std::iter::successors(self.get(name), |variable| variable.shadowed.as_deref())
    }

    /// The binding of `name` in `scope`.
    pub fn get_in(&self, name: Symbol, scope: ScopeId) -> Option<&Variable> {
        self.bindings(name)
            .find(|variable| variable.scope <= scope)
            .filter(|variable| variable.scope == scope)
    }

    /// The innermost binding of `name`; a global one is made if there is none.
    #[inline]
    pub fn entry(&mut self, name: Symbol) -> &mut Variable {
        Self::slot(&mut self.slots, name).get_or_insert_default()
    }

    /// The binding of `name` in `scope`, made without a value if there is none.
    pub fn entry_in(&mut self, name: Symbol, scope: ScopeId) -> &mut Variable {
        let slot = Self::slot_in(&mut self.slots, name, scope);
        if slot.as_ref().is_none_or(|variable| variable.scope != scope) {
            *slot = Some(Box::new(Variable { scope, shadowed: slot.take(), ..Variable::default() }));
            if scope != GLOBAL {
                self.scopes[scope - 1].names.push(name);
            }
        }
        slot.get_or_insert_default()
    }

    /// Stores a value and adds attributes, whatever the variable was.
    pub fn define(&mut self, name: Symbol, value: Value, attributes: Attributes) {
        let variable = self.entry(name);
        variable.value = value;
        variable.attributes |= attributes;
        self.changed(name);
    }

    /// Removes the binding of `name` in `scope`, which uncovers the next.
    pub fn remove(&mut self, name: Symbol, scope: ScopeId) -> Option<Box<Variable>> {
        let slot = Self::slot_in(&mut self.slots, name, scope);
        let mut variable = slot.take_if(|variable| variable.scope == scope)?;
        *slot = variable.shadowed.take();
        self.changed(name);
        Some(variable)
    }

    /// Takes the innermost scope's bindings out of sight.
    pub fn hide_scope(&mut self) -> Hidden {
        let names = self.scopes[self.depth - 1].names.clone();
        Hidden(names.into_iter().filter_map(|name| Some((name, self.remove(name, self.depth)?))).collect())
    }

    /// Puts hidden bindings back.
    pub fn reveal(&mut self, hidden: Hidden) {
        for (name, mut variable) in hidden.0 {
            let slot = Self::slot_in(&mut self.slots, name, variable.scope);
            variable.shadowed = slot.take();
            *slot = Some(variable);
            self.changed(name);
        }
    }

    /// Every name that has a binding, in no useful order.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        let bound = self.slots.iter().enumerate().filter(|(_, slot)| slot.is_some());
        bound.map(|(index, _)| Symbol::from_index(index))
    }

    /// Every name that has a binding, sorted.
    pub fn sorted_names(&self) -> Vec<Symbol> {
        sorted(self.names().collect())
    }

    /// The innermost scope.
    pub fn depth(&self) -> ScopeId {
        self.depth
    }

    /// The scope of the innermost function call; [`GLOBAL`] outside any.
    pub fn function_scope(&self) -> ScopeId {
        self.function
    }

    /// Opens a scope for temporary bindings.
    pub fn push_scope(&mut self) {
        if self.depth == self.scopes.len() {
            self.scopes.push(Scope::default());
        }
        self.scopes[self.depth].outer_function = self.function;
        self.depth += 1;
    }

    /// Makes the innermost scope a function's, so that `local` adds to it.
    pub fn enter_function(&mut self) {
        self.function = self.depth;
    }

    /// Closes the innermost scope.
    fn pop_scope(&mut self) {
        while let Some(name) = self.scopes[self.depth - 1].names.pop() {
            if let Some(variable) = self.remove(name, self.depth)
                && variable.is(Attributes::PROPAGATE)
            {
                let own = Attributes::PROPAGATE | Attributes::TEMPORARY;
                self.define(name, variable.value, variable.attributes - own);
            }
        }
        self.depth -= 1;
        self.function = self.scopes[self.depth].outer_function;
    }

    /// Brings what is derived from `name` up to date.
    #[inline]
    pub fn changed(&mut self, name: Symbol) {
        if names::is_watched(name) {
            self.derive_from(name);
        }
    }

    fn derive_from(&mut self, name: Symbol) {
        match name {
            names::IFS => self.ifs = Ifs::new(self.text(name), self.utf8),
            names::PATH => self.path_changed = true,
            names::OPTIND => self.getopts_offsets.note_change(self.get(name).map_or(GLOBAL, Variable::scope)),
            names::POSIXLY_CORRECT | names::GLOBIGNORE | names::IGNOREEOF => self.changed_option = Some(name),
            names::LC_ALL | names::LC_CTYPE | names::LANG => {
                let mut locales = [names::LC_ALL, names::LC_CTYPE, names::LANG].into_iter();
                let locale = locales.find_map(|name| self.text(name).filter(|locale| !locale.is_empty()));
                let locale = locale.unwrap_or_default().to_ascii_lowercase();
                // As with `setlocale`, a locale that does not exist changes nothing.
                if locale.ends_with(b".utf-8") || locale.ends_with(b".utf8") {
                    self.utf8 = true;
                } else if matches!(&*locale, b"" | b"c" | b"posix") {
                    self.utf8 = false;
                }
                self.derive_from(names::IFS);
            }
            _ => {}
        }
    }

    #[inline]
    fn slot(slots: &mut Vec<Slot>, name: Symbol) -> &mut Slot {
        if name.index() >= slots.len() {
            slots.resize_with(name.index() + 1, || None);
        }
        &mut slots[name.index()]
    }

    /// The link at which the binding of `name` in `scope` is, or belongs.
    #[inline]
    fn slot_in(slots: &mut Vec<Slot>, name: Symbol, scope: ScopeId) -> &mut Slot {
        let mut slot = Self::slot(slots, name);
        while slot.as_ref().is_some_and(|variable| variable.scope > scope) {
            slot = &mut slot.get_or_insert_default().shadowed;
        }
        slot
    }
}

/// Bindings that are out of sight until [`Variables::reveal`].
#[must_use]
pub struct Hidden(Vec<(Symbol, Box<Variable>)>);

/// `names` in the order of their text.
pub fn sorted(mut names: Vec<Symbol>) -> Vec<Symbol> {
    names.sort_unstable_by_key(|name| name.as_bytes());
    names
}
