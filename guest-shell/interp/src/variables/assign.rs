//! Assigning to and unsetting variables and elements.

use shell_syntax::{Reference, Subscript, Symbol, parse_reference};

use super::access::{abort_on_failure, is_whole_array};
use super::{Attributes, Key, Target, Value};
use crate::flow::FAILURE;
use crate::text::{char_width, in_case};
use crate::{Flow, Opt, Shell, Text, names};

/// With any of these, an assignment is more than a store.
const SPECIAL: Attributes = Attributes::CONVERTING.union(Attributes::INDIRECT).union(Attributes::READONLY);

impl Shell {
    /// `name=value`.
    #[inline]
    pub(crate) fn set(&mut self, name: Symbol, value: Text) -> Flow {
        match self.plain_scalar(name, SPECIAL) {
            Some(slot) => *slot = Value::Text(value),
            None => self.set_reference(name, None, value)?,
        }
        Ok(())
    }

    /// `name=number`, without making its digits.
    #[inline]
    pub(crate) fn set_number(&mut self, name: Symbol, number: i64) -> Flow {
        match self.plain_scalar(name, SPECIAL.difference(Attributes::CONVERTING)) {
            Some(slot) => *slot = Value::Int(number),
            None => self.set_reference(name, None, number.into())?,
        }
        Ok(())
    }

    /// The value of `name`, if assigning to it is nothing but a store.
    #[inline(always)]
    fn plain_scalar(&mut self, name: Symbol, special: Attributes) -> Option<&mut Value> {
        if names::is_watched(name) || self.has(Opt::Allexport) {
            return None;
        }
        let variable = self.vars.get_mut(name)?;
        (!variable.is(special) && !variable.value.is_array()).then_some(&mut variable.value)
    }

    /// `name=value` or `name[subscript]=value`.
    pub(crate) fn set_reference(&mut self, name: Symbol, subscript: Option<&Subscript>, value: Text) -> Flow {
        let target = self.target(name, subscript)?;
        self.assign(&target, value, false)
    }

    /// Assigns to the `name` or `name[subscript]` that a builtin was given.
    pub(crate) fn set_named(&mut self, text: &[u8], value: Text) -> Flow {
        match self.reference(text) {
            Some(Reference { name, subscript: None }) => self.set(name, value),
            Some(Reference { name, subscript }) => self.set_reference(name, subscript.as_ref(), value),
            None => Err(self.fail_identifier(text)),
        }
    }

    /// `name[index]=value`.
    pub(crate) fn set_element(&mut self, name: Symbol, index: i64, value: Text) -> Flow {
        let array = self.array_target(name)?;
        self.assign(&array.at(Key::Index(index)), value, false)
    }

    /// Replaces `name` with an indexed array.
    pub(crate) fn set_array(&mut self, name: Symbol, elements: Vec<Text>) -> Flow {
        let array = self.array_target(name)?;
        if self.vars.is_associative(&array) {
            return Err(self.fail(&[name.as_bytes(), b": not an indexed array"]));
        }
        self.assign_items(&array, elements.into(), false)
    }

    /// The variable that `name` leads to, which is to be used as a whole array.
    pub(crate) fn array_target(&mut self, name: Symbol) -> Flow<Target> {
        match self.resolve(name).ok_or(FAILURE)? {
            (target, None) => Ok(target),
            (_, Some(_)) => Err(self.fail_identifier(&self.vars.referent(name).unwrap_or_default())),
        }
    }

    /// Fails if `target` is read-only.
    pub(crate) fn check_writable(&self, target: &Target) -> Flow {
        if self.vars.binding(target).is_some_and(|variable| variable.is(Attributes::READONLY)) {
            return Err(self.raise(FAILURE, &[target.name.as_bytes(), b": readonly variable"]));
        }
        Ok(())
    }

    /// `target=value` or `target+=value`.
    pub(crate) fn assign(&mut self, target: &Target, mut value: Text, mut append: bool) -> Flow {
        self.check_writable(target)?;
        let attributes = self.vars.binding(target).map(|variable| variable.attributes).unwrap_or_default();
        if attributes.contains(Attributes::DYNAMIC) && (append || target.key.is_some()) {
            self.refresh(target);
        }
        if attributes.contains(Attributes::NAMEREF) && target.key.is_none() {
            if !append && parse_reference(&value, self.syntax_options()).is_none() {
                return Err(self.fail_identifier(&value));
            }
        } else if attributes.intersects(Attributes::CONVERTING) {
            let old = if std::mem::take(&mut append) { self.read(target) } else { None };
            value = self.convert(attributes, old, value)?;
        }
        self.store(target, value, append)?;
        self.finish_assignment(target);
        Ok(())
    }

    /// What is stored when `new` is appended to `old` in a variable with `attributes`.
    pub(crate) fn convert(&mut self, attributes: Attributes, old: Option<Text>, new: Text) -> Flow<Text> {
        let mut text = old.unwrap_or_default();
        if attributes.contains(Attributes::INTEGER) {
            let old = self.arithmetic_text(&text).map_err(abort_on_failure)?;
            return Ok(old.wrapping_add(self.arithmetic_text(&new).map_err(abort_on_failure)?).into());
        }
        text.append(&new);
        let utf8 = self.utf8();
        Ok(if attributes.contains(Attributes::CAPITALIZE) {
            let (first, rest) = text.split_at(char_width(&text, utf8));
            [in_case(first, true, utf8), in_case(rest, false, utf8)].concat().into()
        } else if attributes.intersects(Attributes::UPPER | Attributes::LOWER) {
            in_case(&text, attributes.contains(Attributes::UPPER), utf8)
        } else {
            text
        })
    }

    fn store(&mut self, target: &Target, new: Text, append: bool) -> Flow {
        if let Some(key) = target.key.as_ref().filter(|_| self.vars.is_out_of_range(target)) {
            return Err(
                self.raise(FAILURE, &[target.name.as_bytes(), b"[", &key.text(), b"]: bad array subscript"])
            );
        }
        let variable = self.vars.binding_mut(target);
        if let Some(key) = &target.key {
            variable.attributes.remove(Attributes::NAMEREF);
            variable.value.make_array(matches!(key, Key::Name(_)));
        }
        let slot = match (&mut variable.value, &target.key) {
            (Value::Indexed(array), Some(Key::Index(index))) => {
                array.entry(array.absolute(*index).unwrap_or(0))
            }
            (Value::Indexed(array), _) => array.entry(0),
            (Value::Assoc(array), key) => array.entry(&key.as_ref().map_or(Text::from(0), Key::text)),
            (Value::Text(text), _) => text,
            (other, _) => {
                let old = other.scalar().filter(|_| append);
                *other = Value::Text(old.map_or_else(|| new.clone(), |old| [&*old, &*new].concat().into()));
                return Ok(());
            }
        };
        if append {
            slot.append(&new);
        } else {
            *slot = new;
        }
        Ok(())
    }

    /// What follows any assignment to `target`.
    pub(super) fn finish_assignment(&mut self, target: &Target) {
        let export = self.has(Opt::Allexport);
        let variable = self.vars.binding_mut(target);
        variable.attributes.remove(Attributes::UNASSIGNED);
        if export && !variable.value.is_array() {
            variable.attributes.insert(Attributes::EXPORT);
        }
        if variable.is(Attributes::DYNAMIC) {
            self.adopt(target);
        }
        self.changed(target.name);
    }

    /// `unset -v name`.
    pub(crate) fn unset(&mut self, name: Symbol) -> Flow {
        match self.resolve(name) {
            Some((target, None)) => self.unset_binding(&target),
            Some((target, Some(subscript))) => self.unset_element(&target, &subscript),
            None => self.unset_binding(&Target::of(name)),
        }
    }

    /// Unsets `target` itself, even if it is a nameref.
    pub(crate) fn unset_binding(&mut self, target: &Target) -> Flow {
        self.check_unsettable(target)?;
        let Some(variable) = self.vars.binding(target) else { return Ok(()) };
        let (scope, attributes) = (variable.scope, variable.attributes);
        // A local stays local in its own function; from a callee, unsetting it uncovers the next binding.
        let stays = scope >= self.vars.function_scope() || self.has(Opt::LocalvarUnset);
        if attributes.contains(Attributes::LOCAL) && stays {
            let variable = self.vars.binding_mut(target);
            variable.value = Value::Unset;
            variable.attributes = Attributes::LOCAL;
            variable.attributes.set(Attributes::EXPORT, attributes.contains(Attributes::TEMPORARY));
        } else {
            self.vars.remove(target.name, scope);
        }
        self.changed(target.name);
        Ok(())
    }

    /// `unset 'array[subscript]'`.
    pub(crate) fn unset_element(&mut self, array: &Target, subscript: &Subscript) -> Flow {
        self.check_unsettable(array)?;
        let Some(variable) = self.current(array) else { return Ok(()) };
        let whole = is_whole_array(subscript) && !matches!(variable.value, Value::Assoc(_));
        let key = if whole { None } else { self.element_target(array, subscript)?.key };
        match (&mut self.vars.binding_mut(array).value, key) {
            (value @ Value::Indexed(_), None) => *value = Value::list([]),
            (Value::Assoc(entries), Some(key)) => _ = entries.remove(&key.text()),
            (Value::Indexed(elements), Some(Key::Index(index))) => match elements.absolute(index) {
                Some(index) => elements.remove(index),
                None => return Err(self.fail(&[b"[", &subscript.text, b"]: bad array subscript"])),
            },
            (_, Some(Key::Index(0))) => return self.unset_binding(array),
            _ => return Err(self.fail(&[array.name.as_bytes(), b": not an array variable"])),
        }
        self.changed(array.name);
        Ok(())
    }

    fn check_unsettable(&mut self, target: &Target) -> Flow {
        let name = target.name;
        if matches!(name, names::BASH_SOURCE | names::BASH_LINENO | names::BASH_ARGC | names::BASH_ARGV) {
            return Err(self.fail(&[name.as_bytes(), b": cannot unset"]));
        }
        if self.vars.binding(target).is_some_and(|variable| variable.is(Attributes::READONLY)) {
            return Err(self.fail(&[name.as_bytes(), b": cannot unset: readonly variable"]));
        }
        Ok(())
    }

    /// Applies the effects of a change to `name`.
    pub(crate) fn changed(&mut self, name: Symbol) {
        self.vars.changed(name);
        self.follow_option_variable();
    }

    /// Closes the innermost scope.
    pub(crate) fn pop_scope(&mut self) {
        self.vars.pop_scope();
        self.follow_option_variable();
    }

    #[inline]
    fn follow_option_variable(&mut self) {
        let Some(name) = self.vars.changed_option.take() else { return };
        match (name, self.vars.text(name)) {
            (names::POSIXLY_CORRECT, value) => self.set_posix_mode(value.is_some()),
            (names::IGNOREEOF, value) => self.options.set(Opt::Ignoreeof, value.is_some()),
            (_, Some(value)) if value.is_empty() => {}
            (_, value) => self.options.set(Opt::Dotglob, value.is_some()),
        }
    }
}
