//! Writes a value in the place of a node. All of the node's text that still applies is kept.

use std::collections::{HashMap, VecDeque};

use jq::embed::{Text, Value};

use super::fresh::{self, bracketed, children, has_children, identity, new_line, shift};
use super::scalar::{self, Style};
use super::{Document, Entry, Node, Shape, is_same, read};

#[derive(Default)]
pub struct Writer<'a> {
    /// Of new blocks.
    pub indent: usize,
    /// Whether flow collections become blocks, and needless quotes go.
    pub restyles: bool,
    /// Whether aliases become what they stand for.
    pub explodes: bool,
    /// Whether a string of several lines is quoted. As a block, it would take in an indented comment below it.
    pub quotes_lines: bool,
    /// The nodes that values came from, so that one that is moved keeps its text.
    pub(super) origins: HashMap<*const (), &'a Node>,
}

/// An entry of a new collection, with the index of the old one that it continues.
struct Planned<'a> {
    old: Option<usize>,
    key: Option<&'a Text>,
    value: &'a Value,
}

/// The comment in a piece of a line, after one space.
fn comment_in(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    line.find(" #").map_or("", |start| &line[start..]).into()
}

impl<'a> Writer<'a> {
    pub fn new(indent: usize, restyles: bool) -> Self {
        Self { indent: indent.max(1), restyles, ..Self::default() }
    }

    pub fn remember(&mut self, node: &'a Node) {
        if !matches!(node.shape, Shape::Alias) {
            self.origins.extend(identity(&node.value).map(|identity| (identity, node)));
        }
        node.entries().iter().for_each(|entry| self.remember(&entry.node));
    }

    fn keeps(&self, node: &Node, new: &Value) -> bool {
        let is_styled = !matches!(node.shape, Shape::Alias | Shape::Scalar(Style::Plain | Style::Block));
        let is_rewritten = (self.restyles && is_styled) || (self.explodes && node.has_aliases);
        !is_rewritten && is_same(&node.value, new)
    }

    /// Whether a node's entries can be edited into those of `new`.
    fn continues(&self, node: &Node, new: &Value) -> bool {
        let is_restyled = self.restyles && matches!(node.shape, Shape::Flow(_));
        !node.entries().is_empty() && has_children(new) && node.value.kind() == new.kind() && !is_restyled
    }

    /// A whole document, with the comments around it.
    pub fn document(&self, Document { span, root }: &Document, new: &Value) -> String {
        let (before, after) = (
            &root.source[span.start..root.span.start],
            &root.source[root.span.end..span.end.max(root.span.end)],
        );
        let text = if self.keeps(root, new) || self.continues(root, new) {
            [before, &self.node(root, new, false), after].concat()
        } else {
            let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
            let rest = if after.is_empty() || after.starts_with([' ', '\n']) { "" } else { "\n" };
            [before.trim_end_matches(' '), gap, &self.fresh(new), rest, after].concat()
        };
        if text.ends_with('\n') { text } else { text + "\n" }
    }

    /// A part of a document, as one of its own.
    pub fn part(&self, node: &Node, new: &Value) -> String {
        match node.shape {
            _ if !self.continues(node, new) => self.fresh(new),
            Shape::Block(_) => shift(&self.node(node, new, false), node.column(), 0),
            _ => self.node(node, new, false),
        }
    }

    /// The text for a node's span. Unless the node is kept or continued, that is on one line.
    fn node(&self, node: &Node, new: &Value, is_in_flow: bool) -> String {
        match node.shape {
            _ if self.keeps(node, new) => node.text().into(),
            Shape::Block(_) if self.continues(node, new) => self.block(node, new),
            _ if self.continues(node, new) => self.flow(node, new),
            Shape::Scalar(style) if !has_children(new) && !self.restyles => {
                scalar::spell(new, style, is_in_flow)
            }
            _ if is_in_flow => fresh::flow_entry(None, new),
            _ => scalar::spell(new, Style::Plain, false),
        }
    }

    /// An entry up to its node, and then that.
    fn edited(&self, entry: &Entry, new: &Value, is_in_flow: bool) -> String {
        let node = &entry.node;
        let mut before = node.source[entry.head..node.span.start.max(entry.head)].to_owned();
        if let Some(anchor) = node.anchor.as_ref().filter(|_| self.explodes) {
            before = before.replacen(&format!(" {anchor}"), "", 1);
        }
        let text = self.node(node, new, is_in_flow);
        let gap = match node.span.is_empty() && !text.is_empty() {
            // In a flow mapping, a key may stand alone.
            true if is_in_flow && entry.key.is_some() && !node.source[..entry.indicator].ends_with(':') => {
                ": "
            }
            true => " ",
            false => "",
        };
        [&before, gap, &text, &node.source[node.span.end..entry.end]].concat()
    }

    fn block_entry(&self, entry: &Entry, new: &Value, column: usize) -> String {
        let node = &entry.node;
        let was_inline = !matches!(node.shape, Shape::Block(_) | Shape::Scalar(Style::Block));
        // A core tag states the type of the old value.
        let keeps_tag =
            node.tag.as_ref().is_none_or(|tag| !tag.starts_with("!!") || node.value.kind() == new.kind());
        let is_inline = !has_children(new) && scalar::as_block(new).is_none();
        if self.keeps(node, new) || self.continues(node, new) || (was_inline && is_inline && keeps_tag) {
            return self.edited(entry, new, false);
        }
        let anchor = node.anchor.iter().filter(|_| !self.explodes).map(|anchor| format!(" {anchor}"));
        let label = node.source[entry.head..entry.indicator].to_owned() + &anchor.collect::<String>();
        let comment =
            comment_in(&node.source[if was_inline { node.span.end } else { entry.indicator }..entry.end]);
        self.attach(&label, &comment, new, column, Style::Plain)
    }

    fn block(&self, node: &Node, new: &Value) -> String {
        let (entries, column, plan) = (node.entries(), node.column(), self.plan(node, new));
        let lead_of = |index: usize| &node.source[entries[index].lead..entries[index].head];
        let mut is_gone = vec![true; entries.len()];
        plan.iter().filter_map(|planned| planned.old).for_each(|old| is_gone[old] = false);
        // Comments that a blank line parts from a deleted entry are not about it alone.
        let orphans = |before: usize| {
            let start = is_gone[..before].iter().rposition(|gone| !gone).map_or(0, |kept| kept + 1);
            let comments = (start..before).filter_map(|gone| Some(lead_of(gone).rsplit_once("\n\n")?.0));
            comments
                .filter(|comments| comments.contains('#'))
                .map(|comments| format!("{comments}\n"))
                .collect::<String>()
        };
        let mut text = String::new();
        for Planned { old, key, value } in plan {
            let lead = old.map(|old| orphans(old) + lead_of(old)).unwrap_or_default();
            if text.is_empty() {
                text += lead.trim_ascii_start();
            } else {
                text += &if lead.starts_with('\n') { lead } else { new_line(column) + &lead };
            }
            text += &old.map_or_else(
                || self.fresh_entry(key, value, column),
                |old| self.block_entry(&entries[old], value, column),
            );
        }
        let last = orphans(entries.len());
        text + last.trim_end()
    }

    fn flow(&self, node: &Node, new: &Value) -> String {
        let (entries, plan) = (node.entries(), self.plan(node, new));
        let (first, last) = (&entries[0], &entries[entries.len() - 1]);
        let entry = |planned: &Planned| match planned.old {
            Some(old) => self.edited(&entries[old], planned.value, true),
            None => fresh::flow_entry(planned.key, planned.value),
        };
        let (opening, closing) =
            (&node.source[node.span.start..first.head], &node.source[last.end..node.span.end]);
        if !opening.starts_with(['[', '{']) {
            return bracketed(new, plan.iter().map(entry));
        }
        // One entry to a line stays so.
        let usual = opening.rfind('\n').map_or(", ".into(), |newline| format!(",{}", &opening[newline..]));
        let mut text = opening.to_owned();
        for (index, planned) in plan.iter().enumerate() {
            text += match planned.old.map(|old| &entries[old]) {
                _ if index == 0 => "",
                Some(old) if old.head != first.head => &node.source[old.lead..old.head],
                _ => &usual,
            };
            text += &entry(planned);
        }
        text + closing
    }

    fn plan<'v>(&self, node: &'v Node, new: &'v Value) -> Vec<Planned<'v>> {
        let mut plan: Vec<_> =
            children(new).into_iter().map(|(key, value)| Planned { old: None, key, value }).collect();
        let entries = node.entries();
        let Value::Object(members) = new else {
            pair_items(entries, &mut plan);
            return plan;
        };
        let own: HashMap<_, _> = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.is_merge)
            .map(|(index, entry)| (entry.key.as_ref(), index))
            .collect();
        plan.iter_mut().for_each(|planned| planned.old = own.get(&planned.key).copied());
        for (index, merge) in entries.iter().enumerate().filter(|(_, entry)| entry.is_merge && !self.explodes)
        {
            // A merge stays in the place of its members, unless it would bring back one that was deleted.
            let inherited = read::merged(merge);
            if inherited.keys().all(|key| members.contains_key(key)) {
                let is_inherited = |planned: &Planned| {
                    planned.old.is_none()
                        && planned
                            .key
                            .and_then(|key| inherited.get(key))
                            .is_some_and(|old| is_same(old, planned.value))
                };
                plan.retain(|planned| !is_inherited(planned));
                let at = plan
                    .iter()
                    .rposition(|planned| planned.old.is_some_and(|old| old < index))
                    .map_or(0, |earlier| earlier + 1);
                plan.insert(at, Planned { old: Some(index), key: None, value: &merge.node.value });
            }
        }
        plan
    }
}

/// Pairs each new item with an old one that is the same, or else with one that is gone from the same spot.
fn pair_items(entries: &[Entry], plan: &mut [Planned]) {
    let mut is_free = vec![true; entries.len()];
    if entries.len() == plan.len() {
        for (index, planned) in plan
            .iter_mut()
            .enumerate()
            .filter(|(index, planned)| is_same(&entries[*index].node.value, planned.value))
        {
            (planned.old, is_free[index]) = (Some(index), false);
        }
    }
    let mut by_text = HashMap::<String, VecDeque<usize>>::new();
    for index in (0..entries.len()).filter(|&index| is_free[index]) {
        by_text.entry(entries[index].node.value.to_string()).or_default().push_back(index);
    }
    for planned in plan.iter_mut().filter(|planned| planned.old.is_none()) {
        planned.old = by_text.get_mut(&planned.value.to_string()).and_then(VecDeque::pop_front);
        planned.old.iter().for_each(|&old| is_free[old] = false);
    }
    let mut next = 0;
    for planned in plan {
        if planned.old.is_none() && is_free.get(next) == Some(&true) {
            (planned.old, is_free[next]) = (Some(next), false);
        }
        next = planned.old.map_or(next, |old| old + 1);
    }
}
