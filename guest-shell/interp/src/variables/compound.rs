//! `name=( items )`. All items are expanded before the array changes.

use shell_syntax::{ArithForm, ArrayItem};

use super::access::abort_on_failure;
use super::{Attributes, Key, Target, Value};
use crate::{Flow, Shell, Text};

/// The expanded items of an array literal.
#[derive(Debug, Default)]
pub struct Items(pub Vec<Item>);

/// One expanded item.
#[derive(Debug)]
pub struct Item {
    /// The key, or the text of the index, if one was written.
    pub subscript: Option<Text>,
    /// Whether it was written `[subscript]+=value`.
    pub append: bool,
    /// The value.
    pub value: Text,
}

impl Item {
    fn plain(value: Text) -> Self {
        Self { subscript: None, append: false, value }
    }
}

impl From<Vec<Text>> for Items {
    fn from(values: Vec<Text>) -> Self {
        Self(values.into_iter().map(Item::plain).collect())
    }
}

impl Shell {
    /// Expands the items of a literal for an indexed or an associative array.
    pub(crate) fn expand_items(&mut self, items: &[ArrayItem], associative: bool) -> Flow<Items> {
        let mut expanded = Vec::with_capacity(items.len());
        for item in items {
            let word = match item {
                ArrayItem::Word(word) => word,
                ArrayItem::Keyed(keyed) => match &keyed.braced {
                    Some(word) if !associative => word,
                    _ => {
                        let subscript = Some(if associative {
                            self.expand_key(&keyed.subscript)?
                        } else {
                            let index = keyed.subscript.index();
                            match &index.form {
                                ArithForm::Parsed(_) => Text::new(&index.text),
                                ArithForm::Expanded { parts, .. } => self.expand_template(parts)?,
                            }
                        });
                        let value = self.expand_string(&keyed.value)?;
                        expanded.push(Item { subscript, append: keyed.append, value });
                        continue;
                    }
                },
            };
            if associative {
                expanded.push(Item::plain(self.expand_string(word)?));
            } else {
                expanded.extend(self.expand_words(std::slice::from_ref(word))?.into_iter().map(Item::plain));
            }
        }
        Ok(Items(expanded))
    }

    /// `array=( items )` or `array+=( items )`.
    pub(crate) fn assign_items(&mut self, array: &Target, items: Items, append: bool) -> Flow {
        self.check_writable(array)?;
        self.current(array);
        let variable = self.vars.binding_mut(array);
        variable.attributes.remove(Attributes::NAMEREF);
        variable.value.make_array(false);
        let assigned = if matches!(variable.value, Value::Assoc(_)) {
            self.assign_entries(array, items, append)
        } else {
            if !append {
                variable.value = Value::list([]);
            }
            self.assign_elements(array, items)
        };
        self.finish_assignment(array);
        assigned
    }

    fn assign_elements(&mut self, array: &Target, items: Items) -> Flow {
        let attributes = self.vars.binding_mut(array).attributes;
        let mut next = self.end_of(array);
        for Item { subscript, append, mut value } in items.0 {
            if let Some(subscript) = subscript {
                let index = match *subscript {
                    [] | [b'@' | b'*'] => i64::MIN,
                    _ => self.arithmetic_text(&subscript).map_err(abort_on_failure)?,
                };
                let index = if index < 0 { index.wrapping_add(self.end_of(array)) } else { index };
                if index < 0 {
                    self.warn(&[b"[", &subscript, b"]=", &value, b": bad array subscript"]);
                    continue;
                }
                next = index;
            }
            if append || attributes.intersects(Attributes::CONVERTING) {
                let old = self.vars.binding_mut(array).value.element(&Key::Index(next)).filter(|_| append);
                value = self.convert(attributes, old, value)?;
            }
            if let (Value::Indexed(elements), 0..) = (&mut self.vars.binding_mut(array).value, next) {
                *elements.entry(next) = value;
            }
            next = next.wrapping_add(1);
        }
        Ok(())
    }

    fn end_of(&self, array: &Target) -> i64 {
        match self.vars.binding(array).map(|variable| &variable.value) {
            Some(Value::Indexed(elements)) => elements.end(),
            _ => 0,
        }
    }

    fn assign_entries(&mut self, array: &Target, items: Items, append: bool) -> Flow {
        let variable = self.vars.binding_mut(array);
        let attributes = variable.attributes;
        let replaced =
            (!append).then(|| std::mem::replace(&mut variable.value, Value::Assoc(Box::default())));
        let in_pairs = items.0.first().is_some_and(|item| item.subscript.is_none());
        let mut items = items.0.into_iter();
        while let Some(item) = items.next() {
            let (key, value) = match item.subscript {
                Some(key) => (key, item.value),
                None if in_pairs => (item.value, items.next().map(|next| next.value).unwrap_or_default()),
                None => {
                    let reason = b": must use subscript when assigning associative array";
                    self.warn(&[array.name.as_bytes(), b": ", &item.value, reason]);
                    continue;
                }
            };
            if key.is_empty() {
                self.warn(&[b"[]=", &value, b": bad array subscript"]);
                continue;
            }
            let before = replaced.as_ref().unwrap_or(&self.vars.binding_mut(array).value);
            let old = item.append.then(|| before.element(&Key::Name(key.clone()))).flatten();
            let value = self.convert(attributes, old, value)?;
            if let Value::Assoc(entries) = &mut self.vars.binding_mut(array).value {
                *entries.entry(&key) = value;
            }
        }
        Ok(())
    }
}
