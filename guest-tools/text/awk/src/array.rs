//! Associative arrays: a vector for the subscripts that count up from 0 or 1, and a hash table for the rest.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;

use crate::number;
use crate::text::Text;
use crate::value::Value;

/// A subscript. Every string that is an integer in its plainest spelling is held as that integer.
#[derive(Clone, PartialEq, Eq)]
pub enum Key {
    Integer(i64),
    Text(Text),
}

impl Key {
    #[inline]
    pub fn new(value: Value, format: &[u8]) -> Self {
        if let Value::Number(number) = value
            && let Some(integer) = number::as_integer(number)
        {
            return Self::Integer(integer);
        }
        value.into_text(format).into()
    }

    pub fn text(&self) -> Text {
        match self {
            Self::Integer(integer) => Text::new(number::integer_digits(*integer, &mut [0; 20])),
            Self::Text(text) => text.clone(),
        }
    }

    fn index(&self) -> Option<usize> {
        match self {
            Self::Integer(integer) => usize::try_from(*integer).ok(),
            Self::Text(_) => None,
        }
    }
}

impl From<Text> for Key {
    #[inline]
    fn from(text: Text) -> Self {
        let integer = match text[..] {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
                str::from_utf8(&text).ok().and_then(|digits| digits.parse().ok())
            }
            _ => None,
        };
        integer.map_or(Self::Text(text), Self::Integer)
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Integer(index as i64)
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Integer(integer) => integer.hash(state),
            Self::Text(text) => text.hash(state),
        }
    }
}

/// A reference to an array.
#[derive(Clone, Default)]
pub struct Array(Rc<RefCell<Elements>>);

#[derive(Default)]
struct Elements {
    /// The only home of the subscripts below its length.
    dense: Vec<Option<Value>>,
    dense_count: usize,
    sparse: IndexMap<Key, Value, rustc_hash::FxBuildHasher>,
}

impl Array {
    pub fn len(&self) -> usize {
        let elements = self.0.borrow();
        elements.dense_count + elements.sparse.len()
    }

    pub fn get(&self, key: &Key) -> Option<Value> {
        let elements = self.0.borrow();
        match key.index().and_then(|index| elements.dense.get(index)) {
            Some(slot) => slot.clone(),
            None => elements.sparse.get(key).cloned(),
        }
    }

    /// Lets `visit` at an element, which is created if need be.
    #[inline]
    pub fn with<R>(&self, key: Key, visit: impl FnOnce(&mut Value) -> R) -> R {
        visit(self.0.borrow_mut().element(key))
    }

    pub fn set(&self, key: impl Into<Key>, value: Value) {
        self.with(key.into(), |element| *element = value);
    }

    pub fn remove(&self, key: &Key) {
        let elements = &mut *self.0.borrow_mut();
        let Some(slot) = key.index().and_then(|index| elements.dense.get_mut(index)) else {
            elements.sparse.swap_remove(key);
            return;
        };
        elements.dense_count -= usize::from(slot.take().is_some());
        // A window that slides over a stream must not keep a slot for every line.
        if elements.dense.len() > 1024 && elements.dense_count < elements.dense.len() / 8 {
            let survivors = std::mem::take(&mut elements.dense).into_iter().enumerate();
            elements.sparse.extend(survivors.filter_map(|(index, slot)| Some((index.into(), slot?))));
            elements.dense_count = 0;
        }
    }

    pub fn clear(&self) {
        let mut elements = self.0.borrow_mut();
        elements.dense.clear();
        elements.dense_count = 0;
        if !elements.sparse.is_empty() {
            elements.sparse = IndexMap::default();
        }
    }

    /// Replaces the elements with `values`, numbered from 1.
    pub fn fill(&self, values: impl Iterator<Item = Value>) {
        self.clear();
        let mut elements = self.0.borrow_mut();
        elements.dense.push(None);
        elements.dense.extend(values.map(Some));
        elements.dense_count = elements.dense.len() - 1;
    }

    /// The subscripts: whole numbers last and ascending, as scripts expect from gawk; the rest as they came.
    pub fn keys(&self) -> Vec<Key> {
        let elements = self.0.borrow();
        let dense = elements.dense.iter().enumerate().filter(|(_, slot)| slot.is_some());
        let mut keys: Vec<Key> = dense.map(|(index, _)| index.into()).collect();
        keys.extend(elements.sparse.keys().cloned());
        keys.sort_by_key(|key| match key {
            Key::Integer(integer @ 0..) => *integer,
            _ => -1,
        });
        keys
    }

    /// A copy that shares nothing, subarrays included.
    pub fn duplicate(&self) -> Self {
        let copy = Self::default();
        let mut pending = vec![(self.clone(), copy.clone())];
        while let Some((source, target)) = pending.pop() {
            for key in source.keys() {
                let mut value = source.get(&key).unwrap_or_default();
                if let Value::Array(subarray) = &mut value {
                    pending.push((std::mem::take(subarray), subarray.clone()));
                }
                target.set(key, value);
            }
        }
        copy
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Elements {
    fn element(&mut self, key: Key) -> &mut Value {
        let end = self.dense.len();
        let is_next = |index| (index == end || index == 1) && !self.holds_sparse(end..=index);
        match key.index().filter(|&index| index < end || is_next(index)) {
            Some(index) => {
                if index >= end {
                    self.dense.resize_with(index + 1, || None);
                }
                self.dense_count += usize::from(self.dense[index].is_none());
                self.dense[index].get_or_insert_default()
            }
            None => self.sparse.entry(key).or_default(),
        }
    }

    fn holds_sparse(&self, mut indices: impl Iterator<Item = usize>) -> bool {
        !self.sparse.is_empty() && indices.any(|index| self.sparse.contains_key(&Key::from(index)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn agrees_with_a_plain_map_as_a_window_slides() {
        let (array, mut model) = (Array::default(), BTreeMap::new());
        for step in 0..5000_usize {
            for index in [step, step * 7 % 13] {
                array.set(index, step.into());
                model.insert(index, step as f64);
            }
            array.remove(&step.saturating_sub(20).into());
            model.remove(&step.saturating_sub(20));
            assert_eq!(array.len(), model.len());
        }
        let entry = |key: &Key| (key.index().unwrap(), array.get(key).unwrap().number());
        assert_eq!(array.keys().iter().map(entry).collect::<Vec<_>>(), Vec::from_iter(model));
        assert!(array.0.borrow().dense.len() <= 1025);
    }
}
