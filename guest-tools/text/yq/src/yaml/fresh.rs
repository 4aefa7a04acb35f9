//! Writes values that have no place in the source yet.
//!
//! Here and in `edit`, text starts where the caller has come to, and its further lines have their full indentation.

use std::rc::Rc;

use jq::embed::{Text, Value};

use super::scalar::{self, Style};
use super::{Node, Shape, Writer};

/// What stays the same while a string or a collection is passed through a filter unchanged.
pub fn identity(value: &Value) -> Option<*const ()> {
    match value {
        Value::String(text) => Some(Rc::as_ptr(&text.0).cast()),
        Value::Array(items) => Some(Rc::as_ptr(items).cast()),
        Value::Object(members) => Some(Rc::as_ptr(members).cast()),
        _ => None,
    }
}

/// A collection's values, each with its key if it has one.
pub fn children(value: &Value) -> Vec<(Option<&Text>, &Value)> {
    match value {
        Value::Object(members) => members.iter().map(|(key, value)| (Some(key), value)).collect(),
        _ => value.as_array().unwrap_or_default().iter().map(|item| (None, item)).collect(),
    }
}

pub fn has_children(value: &Value) -> bool {
    matches!(value, Value::Object(members) if !members.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

pub fn new_line(column: usize) -> String {
    format!("\n{:column$}", "")
}

/// Moves the lines after the first from one column to another.
pub fn shift(text: &str, from: usize, to: usize) -> String {
    let mut lines = text.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |shifted, line| {
        let indent = line.bytes().take(from).take_while(|&byte| byte == b' ').count();
        shifted + &new_line(if line.is_empty() { 0 } else { to }) + &line[indent..]
    })
}

impl Writer<'_> {
    /// The node that a value was read from, if its text can stand anywhere.
    fn origin(&self, value: &Value) -> Option<&Node> {
        let node = *self.origins.get(&identity(value)?)?;
        let is_movable = matches!(node.shape, Shape::Block(_)) || !node.text().contains('\n');
        (is_movable && !node.has_aliases && !self.restyles).then_some(node)
    }

    /// A whole document.
    pub fn fresh(&self, value: &Value) -> String {
        match self.origin(value) {
            Some(node) if matches!(node.shape, Shape::Flow(_)) => node.text().into(),
            _ if has_children(value) => self.fresh_block(value, 0),
            _ => self.attach("", "", value, 0, Style::Plain).trim_start().into(),
        }
    }

    fn fresh_block(&self, value: &Value, column: usize) -> String {
        if let Some(node) = self.origin(value) {
            return shift(node.text(), node.column(), column);
        }
        let entries = children(value).into_iter().map(|(key, value)| self.fresh_entry(key, value, column));
        entries.collect::<Vec<_>>().join(&new_line(column))
    }

    pub(super) fn fresh_entry(&self, key: Option<&Text>, value: &Value, column: usize) -> String {
        let label = key.map_or("-".into(), |key| scalar::quoted(key, Style::Plain, false, true) + ":");
        self.attach(&label, "", value, column, Style::Plain)
    }

    /// A value after the key or the dash that is at `column`, with a comment for that line.
    pub(super) fn attach(
        &self,
        label: &str,
        comment: &str,
        value: &Value,
        column: usize,
        style: Style,
    ) -> String {
        let (origin, inner) = (self.origin(value), column + self.indent);
        let label =
            origin.and_then(|node| node.tag.as_ref()).map_or(label.into(), |tag| format!("{label} {tag}"));
        match (origin, scalar::as_block(value).filter(|_| !self.quotes_lines)) {
            (Some(node), _) if !matches!(node.shape, Shape::Block(_)) => {
                format!("{label} {}{comment}", node.text())
            }
            (_, Some((header, body))) => {
                format!("{label} {header}{comment}{}", shift(&format!("\n{body}"), 0, inner))
            }
            _ if !has_children(value) => format!("{label} {}{comment}", scalar::spell(value, style, false)),
            _ if label == "-" && comment.is_empty() => format!("- {}", self.fresh_block(value, column + 2)),
            _ => format!("{label}{comment}{}{}", new_line(inner), self.fresh_block(value, inner)),
        }
    }
}

/// Entries between the brackets that `value` has.
pub fn bracketed(value: &Value, entries: impl Iterator<Item = String>) -> String {
    let inside = entries.collect::<Vec<_>>().join(", ");
    if value.as_array().is_some() { format!("[{inside}]") } else { format!("{{{inside}}}") }
}

pub fn flow_entry(key: Option<&Text>, value: &Value) -> String {
    let label = key.map(|key| scalar::quoted(key, Style::Plain, true, true) + ": ").unwrap_or_default();
    match value {
        _ if has_children(value) => {
            label + &bracketed(value, children(value).into_iter().map(|(key, value)| flow_entry(key, value)))
        }
        _ => label + &scalar::spell(value, Style::Plain, true),
    }
}
