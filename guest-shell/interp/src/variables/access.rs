//! Reading variables: namerefs, subscripts and computed values.

use shell_syntax::{Reference, Subscript, Symbol, parse_reference, parse_word};

use super::{Attributes, GLOBAL, Key, ScopeId, Value, Variable, Variables};
use crate::flow::FAILURE;
use crate::text::parse_integer;
use crate::{Flow, Opt, Shell, Text, Unwind};

/// How long a chain of namerefs may be, as in bash.
const MAX_NAMEREFS: usize = 8;

/// A variable or an element, with namerefs followed and the subscript evaluated.
#[derive(Clone, Debug)]
pub struct Target {
    /// The variable.
    pub name: Symbol,
    /// The scope of the binding meant; `None` for the innermost.
    pub scope: Option<ScopeId>,
    /// The element, if one is meant.
    pub key: Option<Key>,
}

impl Target {
    /// The innermost binding of `name` itself.
    pub fn of(name: Symbol) -> Self {
        Self { name, scope: None, key: None }
    }

    /// An element of this variable.
    pub fn at(&self, key: Key) -> Self {
        Self { name: self.name, scope: self.scope, key: Some(key) }
    }
}

impl Variables {
    /// The binding that `target` means.
    #[inline]
    pub fn binding(&self, target: &Target) -> Option<&Variable> {
        match target.scope {
            None => self.get(target.name),
            Some(scope) => self.get_in(target.name, scope),
        }
    }

    /// The same, made if there is none.
    #[inline]
    pub fn binding_mut(&mut self, target: &Target) -> &mut Variable {
        match target.scope {
            None => self.entry(target.name),
            Some(scope) => self.entry_in(target.name, scope),
        }
    }

    /// Whether `target` is in an associative array.
    pub fn is_associative(&self, target: &Target) -> bool {
        self.binding(target).is_some_and(|variable| matches!(variable.value, Value::Assoc(_)))
    }

    /// Whether the key of `target` cannot name an element.
    pub fn is_out_of_range(&self, target: &Target) -> bool {
        match (self.binding(target).map(|variable| &variable.value), &target.key) {
            (Some(Value::Indexed(array)), Some(Key::Index(index))) => array.absolute(*index).is_none(),
            (_, Some(Key::Index(index))) => *index < 0,
            (_, Some(Key::Name(name))) => name.is_empty(),
            (_, None) => false,
        }
    }

    /// What the nameref `name` holds, if it is one and has a value.
    #[inline]
    pub fn referent(&self, name: Symbol) -> Option<Text> {
        let nameref = self.get(name).filter(|variable| variable.is(Attributes::NAMEREF))?;
        nameref.value.scalar().filter(|referent| !referent.is_empty())
    }
}

impl Shell {
    /// Follows namerefs to a variable, and perhaps a subscript. `None`, after a warning, if they form a loop.
    #[inline]
    pub(crate) fn resolve(&self, name: Symbol) -> Option<(Target, Option<Subscript>)> {
        match self.vars.get(name) {
            Some(variable) if variable.is(Attributes::NAMEREF) => self.follow(name),
            _ => Some((Target::of(name), None)),
        }
    }

    fn follow(&self, first: Symbol) -> Option<(Target, Option<Subscript>)> {
        let mut name = first;
        for _ in 0..=MAX_NAMEREFS {
            let referent = self.vars.referent(name);
            let Some(next) = referent.and_then(|text| parse_reference(&text, self.syntax_options())) else {
                return Some((Target::of(name), None));
            };
            if next.name == name || next.name == first {
                self.warn(&[b"warning: ", first.as_bytes(), b": circular name reference"]);
                // `local -n x=x` reaches the global.
                let is_local = self.vars.get(next.name).is_some_and(|variable| variable.scope != GLOBAL);
                return is_local
                    .then(|| (Target { scope: Some(GLOBAL), ..Target::of(next.name) }, next.subscript));
            }
            if next.subscript.is_some() {
                return Some((Target::of(next.name), next.subscript));
            }
            name = next.name;
        }
        None
    }

    /// The variable that `name` leads to, with an up-to-date value.
    #[inline]
    pub(crate) fn lookup(&mut self, name: Symbol) -> Option<&Variable> {
        if !self.vars.get(name)?.is(Attributes::INDIRECT) {
            return self.vars.get(name);
        }
        let (target, None) = self.resolve(name)? else { return None };
        self.current(&target).filter(|variable| !variable.is(Attributes::NAMEREF))
    }

    /// The binding of `target`, with an up-to-date value.
    #[inline]
    pub(crate) fn current(&mut self, target: &Target) -> Option<&Variable> {
        if self.vars.binding(target)?.is(Attributes::DYNAMIC) {
            self.refresh(target);
        }
        self.vars.binding(target)
    }

    /// The value of `$name`.
    pub(crate) fn get(&mut self, name: Symbol) -> Option<Text> {
        self.scalar(name).ok().flatten()
    }

    /// The value of `$name`; only a nameref's subscript can fail.
    #[inline]
    pub(crate) fn scalar(&mut self, name: Symbol) -> Flow<Option<Text>> {
        match self.vars.get(name) {
            None => Ok(None),
            Some(variable) if !variable.is(Attributes::INDIRECT) => Ok(variable.value.scalar()),
            Some(_) => self.indirect_scalar(name),
        }
    }

    fn indirect_scalar(&mut self, name: Symbol) -> Flow<Option<Text>> {
        let Some((target, subscript)) = self.resolve(name) else { return Ok(None) };
        let target = match subscript {
            Some(subscript) if is_whole_array(&subscript) => {
                let elements = self.current(&target).map(|array| array.value.elements());
                let joiner = if *subscript.text == *b"*" { self.vars.ifs.joiner() } else { b" " };
                return Ok(elements.map(|elements| elements.join(joiner).into()));
            }
            Some(subscript) => self.element_target(&target, &subscript)?,
            None => target,
        };
        Ok(self.read(&target))
    }

    /// The value at `target`. A subscript that names nothing is reported, and gives no value.
    pub(crate) fn read(&mut self, target: &Target) -> Option<Text> {
        let value = self.current(target).map_or(&Value::Unset, |variable| &variable.value);
        let Some(key) = &target.key else { return value.scalar() };
        let element = value.element(key);
        if element.is_none() && self.vars.is_out_of_range(target) {
            self.warn(&[target.name.as_bytes(), b": bad array subscript"]);
        }
        element
    }

    /// What `name` or `name[subscript]` stands for.
    #[inline]
    pub(crate) fn target(&mut self, name: Symbol, subscript: Option<&Subscript>) -> Flow<Target> {
        match (self.resolve(name).ok_or(FAILURE)?, subscript) {
            ((target, None), None) => Ok(target),
            ((target, None), Some(subscript)) => self.element_target(&target, subscript),
            ((target, Some(subscript)), None) => self.element_target(&target, &subscript),
            ((target, Some(own)), Some(_)) => {
                self.warn(&[b"`", target.name.as_bytes(), b"[", &own.text, b"]': not a valid identifier"]);
                Err(FAILURE)
            }
        }
    }

    /// A subscript as the key of an associative array, in which a tilde is only a tilde.
    pub(crate) fn expand_key(&mut self, subscript: &Subscript) -> Flow<Text> {
        if subscript.text.starts_with(b"~") {
            return self
                .expand_string(&parse_word(&[b"\\", &*subscript.text].concat(), self.syntax_options()));
        }
        self.expand_string(subscript.key())
    }

    /// Evaluates a subscript as the type of `array` demands.
    pub(crate) fn element_target(&mut self, array: &Target, subscript: &Subscript) -> Flow<Target> {
        if self.vars.is_associative(array) {
            return Ok(
                array.at(Key::Name(self.nested(&subscript.text, |shell| shell.expand_key(subscript))??))
            );
        }
        if subscript.text.is_empty() || is_whole_array(subscript) {
            let name = array.name.as_bytes();
            return Err(self.raise(FAILURE, &[name, b"[", &subscript.text, b"]: bad array subscript"]));
        }
        let index = self.nested(&subscript.text, |shell| shell.arithmetic(subscript.index(), ""))?;
        Ok(array.at(Key::Index(index.map_err(abort_on_failure)?)))
    }

    /// Parses a builtin's `name` or `name[subscript]`, which has been expanded once already.
    pub(crate) fn reference(&mut self, text: &[u8]) -> Option<Reference> {
        let protected = self.has(Opt::AssocExpandOnce).then(|| self.protect_key(text)).flatten();
        parse_reference(protected.as_deref().unwrap_or(text), self.syntax_options())
    }

    /// If `text` is `name[key]` of an associative array: the same, with the key quoted against a second expansion.
    pub(crate) fn protect_key(&mut self, text: &[u8]) -> Option<Text> {
        let (name, [b'[', key @ .., b']']) = text.split_at(memchr::memchr(b'[', text)?) else { return None };
        let Value::Assoc(_) = self.lookup(Symbol::lookup(name)?)?.value else { return None };
        let mut quoted = [name, b"["].concat();
        shell_syntax::quote::single(&mut quoted, key);
        quoted.push(b']');
        Some(quoted.into())
    }

    /// Protects the key in `field` if the script wrote its brackets itself, as `written`.
    pub(crate) fn protect_written_key(&mut self, written: &[u8], field: &mut Text) {
        let is_element =
            memchr::memchr(b'[', written).is_some_and(|at| shell_syntax::is_name(&written[..at]));
        if is_element
            && !self.has(Opt::AssocExpandOnce)
            && let Some(protected) = self.protect_key(field)
        {
            *field = protected;
        }
    }

    /// `test -v`.
    pub(crate) fn is_set(&mut self, text: &[u8]) -> Flow<bool> {
        if let Some(position) = parse_integer(text) {
            return Ok((0..=self.arguments.len() as i64).contains(&position));
        }
        let Some(Reference { name, subscript }) = self.reference(text) else { return Ok(false) };
        let Some(subscript) = subscript else { return Ok(self.scalar(name)?.is_some()) };
        match self.lookup(name).map(|variable| &variable.value) {
            None => Ok(false),
            Some(value) if is_whole_array(&subscript) && !matches!(value, Value::Assoc(_)) => {
                Ok(value.count() > 0)
            }
            Some(_) => {
                let target = self.target(name, Some(&subscript))?;
                Ok(self.read(&target).is_some())
            }
        }
    }
}

/// Whether the subscript is `@` or `*`.
pub(super) fn is_whole_array(subscript: &Subscript) -> bool {
    matches!(*subscript.text, [b'@' | b'*'])
}

/// An arithmetic error in a subscript or an integer variable's value goes all the way to the top level.
pub(super) fn abort_on_failure(unwind: Unwind) -> Unwind {
    if unwind == FAILURE { Unwind::Reset } else { unwind }
}
