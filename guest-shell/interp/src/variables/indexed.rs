//! Indexed arrays, which may be sparse.

use std::collections::BTreeMap;

use crate::Text;

/// An indexed array. Indices are never negative.
#[derive(Clone, Debug, Default)]
pub struct Indexed {
    /// The elements by index while the array is mostly full. The last is never `None`.
    dense: Vec<Option<Text>>,
    /// The elements otherwise. One of the two collections is always empty.
    sparse: BTreeMap<i64, Text>,
    len: usize,
}

impl Indexed {
    /// How many elements are set.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The index after the highest one in use.
    pub fn end(&self) -> i64 {
        self.sparse.last_key_value().map_or(self.dense.len() as i64, |(last, _)| last.wrapping_add(1))
    }

    /// The index that `index` means, counting from the end if it is negative.
    pub fn absolute(&self, index: i64) -> Option<i64> {
        Some(if index < 0 { index.wrapping_add(self.end()) } else { index }).filter(|index| *index >= 0)
    }

    /// The element at `index`.
    #[inline]
    pub fn get(&self, index: i64) -> Option<&Text> {
        match usize::try_from(index).ok().and_then(|index| self.dense.get(index)) {
            Some(element) => element.as_ref(),
            None => self.sparse.get(&index),
        }
    }

    /// The element at `index`, made empty if it was unset.
    pub fn entry(&mut self, index: i64) -> &mut Text {
        if self.sparse.is_empty() && self.is_worth_a_vector(index) {
            let index = index as usize;
            if index >= self.dense.len() {
                self.dense.resize_with(index + 1, || None);
            }
            self.len += usize::from(self.dense[index].is_none());
            return self.dense[index].get_or_insert_default();
        }
        self.make_sparse();
        self.sparse.entry(index).or_insert_with(|| {
            self.len += 1;
            Text::EMPTY
        })
    }

    /// Unsets the element at `index`.
    pub fn remove(&mut self, index: i64) {
        let removed = match usize::try_from(index).ok().and_then(|index| self.dense.get_mut(index)) {
            Some(element) => element.take(),
            None => self.sparse.remove(&index),
        };
        self.len -= usize::from(removed.is_some());
        while self.dense.pop_if(|element| element.is_none()).is_some() {}
        if !self.is_worth_a_vector(self.dense.len() as i64) {
            self.make_sparse();
        }
    }

    /// The elements with their indices, in order.
    pub fn iter(&self) -> impl Iterator<Item = (i64, &Text)> {
        self.iter_from(0)
    }

    /// The elements from index `first` on.
    pub fn iter_from(&self, first: i64) -> impl Iterator<Item = (i64, &Text)> {
        let dense = usize::try_from(first).ok().and_then(|first| self.dense.get(first..)).unwrap_or_default();
        let dense = dense.iter().zip(first..).filter_map(|(element, index)| Some((index, element.as_ref()?)));
        dense.chain(self.sparse.range(first..).map(|(&index, element)| (index, element)))
    }

    fn is_worth_a_vector(&self, end: i64) -> bool {
        end as u64 <= self.len as u64 * 4 + 64
    }

    fn make_sparse(&mut self) {
        for (index, element) in (0..).zip(std::mem::take(&mut self.dense)) {
            if let Some(element) = element {
                self.sparse.insert(index, element);
            }
        }
    }
}

impl FromIterator<Text> for Indexed {
    fn from_iter<I: IntoIterator<Item = Text>>(elements: I) -> Self {
        let dense: Vec<_> = elements.into_iter().map(Some).collect();
        Self { len: dense.len(), dense, sparse: BTreeMap::new() }
    }
}
