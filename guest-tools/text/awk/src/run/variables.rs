//! Reading and changing variables, fields and array elements.

use command::append;

use super::{Interpreter, Run};
use crate::array::{Array, Key};
use crate::syntax::tree::{Expr, Place, Special, Variable};
use crate::text::Text;
use crate::value::Value;

/// A place whose subscripts have been evaluated, so that it can be read and then written.
pub enum Location {
    Slot(usize),
    Special(Special),
    Field(usize),
    Element(Array, Key),
}

/// Makes an unset value an array. Gives nothing for a scalar.
fn as_array(value: &mut Value) -> Option<Array> {
    if let Value::Unset = value {
        *value = Value::Array(Array::default());
    }
    if let Value::Array(array) = value { Some(array.clone()) } else { None }
}

impl Interpreter<'_> {
    #[inline]
    pub(super) fn slot(&self, variable: Variable) -> usize {
        match variable {
            Variable::Global(slot) => slot,
            Variable::Local(index) => self.frame.base + index,
        }
    }

    /// `$0`.
    #[inline]
    pub(super) fn record_text(&mut self) -> &Text {
        if self.record.is_stale() {
            self.record.join(&self.field_separator, &self.conversion_format, &mut self.scratch);
        }
        self.record.text()
    }

    #[inline]
    pub(super) fn field_index(&mut self, index: &Expr) -> Run<usize> {
        match self.number(index)? {
            index if index > -1.0 => Ok(index as usize),
            index => Err(self.fatal(format_args!("attempt to access field {}", index.trunc()))),
        }
    }

    #[inline]
    pub(super) fn field(&mut self, index: usize) -> Value {
        if index > 0 {
            return self.record.field(index);
        }
        self.record_text();
        self.record.value()
    }

    pub(super) fn key(&mut self, subscripts: &[Expr]) -> Run<Key> {
        if let [subscript] = subscripts {
            return Ok(Key::new(self.value(subscript)?, &self.conversion_format));
        }
        let start = self.scratch.len();
        for (index, subscript) in subscripts.iter().enumerate() {
            if index > 0 {
                append(&mut self.scratch, &self.subscript_separator);
            }
            self.push_text(subscript)?;
        }
        Ok(self.pop_text(start).into())
    }

    /// The array at `place`, which is made if the place is unset.
    pub(super) fn array(&mut self, place: &Place) -> Run<Array> {
        let array = match place {
            Place::Variable(variable) => {
                let mut slot = self.slot(*variable);
                if let Value::Alias(origin) = self.slots[slot] {
                    slot = origin;
                }
                as_array(&mut self.slots[slot])
            }
            Place::Element(array, subscripts) => self.array(array)?.with(self.key(subscripts)?, as_array),
            Place::Table(table) => Some(self.table(*table)),
            Place::Entry(table, subscripts) => match self.locate_entry(*table, subscripts)? {
                Location::Slot(slot) => as_array(&mut self.slots[slot]),
                _ => None,
            },
            Place::Special(_) | Place::Field(_) => None,
        };
        array.ok_or_else(|| self.not_an_array(place))
    }

    /// The value at `place`, be it a scalar or an array.
    #[inline]
    pub(super) fn read(&mut self, place: &Place) -> Run<Value> {
        Ok(match place {
            Place::Variable(variable) => self.slot_value(self.slot(*variable)),
            Place::Special(special) => self.load(&Location::Special(*special)),
            Place::Field(index) => {
                let index = self.field_index(index)?;
                self.field(index)
            }
            Place::Element(array, subscripts) => {
                self.array(array)?.with(self.key(subscripts)?, |element| element.clone())
            }
            Place::Table(table) => Value::Array(self.table(*table)),
            Place::Entry(table, subscripts) => self.read_entry(*table, subscripts)?,
        })
    }

    #[inline]
    fn slot_value(&self, slot: usize) -> Value {
        match &self.slots[slot] {
            Value::Alias(origin) => match &self.slots[*origin] {
                Value::Array(array) => Value::Array(array.clone()),
                Value::Unset => Value::Unset,
                _ => Value::Null,
            },
            value => value.clone(),
        }
    }

    /// For a parameter that stands for an array, the array, so that giving it a scalar fails.
    #[inline]
    fn slot_to_change(&mut self, slot: usize) -> &mut Value {
        match self.slots[slot] {
            Value::Alias(origin) if matches!(self.slots[origin], Value::Array(_)) => &mut self.slots[origin],
            Value::Alias(_) => {
                self.keep_scalar(slot);
                &mut self.slots[slot]
            }
            _ => &mut self.slots[slot],
        }
    }

    /// Notes that a variable has been used as a scalar, so that it cannot become an array.
    pub(super) fn keep_scalar(&mut self, slot: usize) {
        let slot = if let Value::Alias(origin) = self.slots[slot] { origin } else { slot };
        if let Value::Unset = self.slots[slot] {
            self.slots[slot] = Value::Null;
        }
    }

    #[inline]
    pub(super) fn scalar(&mut self, place: &Place) -> Run<Value> {
        match self.read(place)? {
            Value::Array(_) => Err(self.not_a_scalar(place)),
            Value::Unset => {
                if let Place::Variable(variable) = place {
                    self.keep_scalar(self.slot(*variable));
                }
                Ok(Value::Null)
            }
            value => Ok(value),
        }
    }

    #[inline]
    pub(super) fn locate(&mut self, place: &Place) -> Run<Location> {
        Ok(match place {
            Place::Variable(variable) => Location::Slot(self.slot(*variable)),
            Place::Special(special) => Location::Special(*special),
            Place::Field(index) => Location::Field(self.field_index(index)?),
            Place::Element(array, subscripts) => Location::Element(self.array(array)?, self.key(subscripts)?),
            Place::Table(_) => return Err(self.not_a_scalar(place)),
            Place::Entry(table, subscripts) => self.locate_entry(*table, subscripts)?,
        })
    }

    pub(super) fn load(&mut self, location: &Location) -> Value {
        match location {
            Location::Slot(slot) => self.slot_value(*slot),
            Location::Special(Special::FieldCount) => self.record.field_count().into(),
            Location::Special(special) => self.special(*special).clone(),
            Location::Field(index) => self.field(*index),
            Location::Element(array, key) => array.with(key.clone(), |element| element.clone()),
        }
    }

    /// `place` serves to name the location in a message.
    pub(super) fn store(&mut self, place: &Place, location: Location, value: Value) -> Run<()> {
        let replace = |old: &mut Value, value| (!matches!(old, Value::Array(_))).then(|| *old = value);
        let stored = match location {
            Location::Slot(slot) => replace(self.slot_to_change(slot), value),
            Location::Element(array, _) if self.settings.sandbox && self.adds_file(&array, &value) => {
                let name = value.into_text(&self.conversion_format);
                return Err(
                    self.fatal(format_args!("cannot add a new file ({name}) to ARGV in sandbox mode"))
                );
            }
            Location::Element(array, key) => array.with(key, |element| replace(element, value)),
            Location::Special(special) => return self.set_special(special, value),
            Location::Field(0) => {
                match value {
                    Value::String(text) => self.record.set_string(text),
                    _ => *self.record.replace() = value.into_text(&self.conversion_format),
                }
                return Ok(());
            }
            Location::Field(index) => {
                self.record.set_field(index, value);
                return Ok(());
            }
        };
        stored.ok_or_else(|| self.not_a_scalar(place))
    }

    #[inline]
    pub(super) fn assign(&mut self, place: &Place, value: Value) -> Run<()> {
        let location = self.locate(place)?;
        self.store(place, location, value)
    }

    /// Replaces the number at `place`, and returns the old one.
    #[inline]
    pub(super) fn update(&mut self, place: &Place, change: impl Fn(f64) -> f64) -> Run<f64> {
        let apply = |value: &mut Value| match value {
            Value::Number(number) => Some(std::mem::replace(number, change(*number))),
            Value::Array(_) => None,
            _ => Some(std::mem::replace(value, Value::Number(change(value.number()))).number()),
        };
        let old = match place {
            Place::Variable(variable) => {
                let slot = self.slot(*variable);
                apply(self.slot_to_change(slot))
            }
            Place::Element(array, subscripts) => self.array(array)?.with(self.key(subscripts)?, apply),
            _ => {
                let location = self.locate(place)?;
                let old = self.load(&location).number();
                self.store(place, location, Value::Number(change(old)))?;
                Some(old)
            }
        };
        old.ok_or_else(|| self.not_a_scalar(place))
    }
}
