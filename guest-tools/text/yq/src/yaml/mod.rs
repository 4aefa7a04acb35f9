//! YAML text, read into nodes that know their places in it, and written again with only the changes.

mod edit;
mod fresh;
mod read;
mod scalar;

use std::ops::Range;

pub use edit::Writer;
use jq::embed::{Text, Value};
pub use read::read;

pub struct Document {
    /// All of its text, with the comments around its root, but not the `---` that separates it from the one before.
    pub span: Range<usize>,
    pub root: Node,
}

pub struct Node {
    pub value: Value,
    /// The whole file. It lasts as long as the process, as the filter that refers to it does.
    source: &'static str,
    /// Without its anchor and tag. A block has the comments above its first entry, and the rest of its last line.
    span: Range<usize>,
    shape: Shape,
    anchor: Option<String>,
    tag: Option<String>,
    /// Whether it holds any anchor, alias or merge.
    pub has_aliases: bool,
}

enum Shape {
    Scalar(scalar::Style),
    Alias,
    Flow(Vec<Entry>),
    Block(Vec<Entry>),
}

/// A member of a mapping, or an item of a sequence. The numbers are places in the source.
struct Entry {
    key: Option<Text>,
    /// Whether its key is `<<`.
    is_merge: bool,
    /// Where the blank lines and comments above it start.
    lead: usize,
    /// Where its key or its dash starts.
    head: usize,
    /// Just after its colon or its dash.
    indicator: usize,
    /// In a block, the end of its last line.
    end: usize,
    node: Node,
}

impl Node {
    fn entries(&self) -> &[Entry] {
        match &self.shape {
            Shape::Flow(entries) | Shape::Block(entries) => entries,
            _ => &[],
        }
    }

    fn text(&self) -> &'static str {
        &self.source[self.span.clone()]
    }

    /// The column of a block's entries.
    fn column(&self) -> usize {
        let head = self.entries().first().map_or(self.span.start, |first| first.head);
        head - self.source[..head].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The node that is written at a path below this one.
    pub fn at(&self, path: &[Value]) -> Option<&Self> {
        path.iter().try_fold(self, |node, key| {
            let entry = match key.as_number() {
                Some(index) if index < 0.0 => node.entries().iter().nth_back(-index as usize - 1),
                Some(index) => node.entries().get(index as usize),
                None => node.entries().iter().rfind(|entry| entry.key.as_deref() == key.as_str()),
            };
            entry.map(|entry| &entry.node)
        })
    }

    /// How a scalar that is no string is written, such as `0x1f` or `~`, if it still has that value.
    pub fn spelling(&self, value: &Value) -> Option<&str> {
        let is_unchanged =
            matches!(self.shape, Shape::Scalar(scalar::Style::Plain)) && is_same(&self.value, value);
        (is_unchanged && value.as_str().is_none()).then(|| self.text())
    }
}

/// Whether two values would be written alike: equal, and with their keys in the same order.
pub fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(_) | Value::Object(_), _) if old.is(new) => true,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| is_same(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.keys().eq(new.keys()) && old.values().zip(new.values()).all(|(old, new)| is_same(old, new))
        }
        _ => old.kind() == new.kind() && old.to_text() == new.to_text(),
    }
}
