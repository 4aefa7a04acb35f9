//! Builds nodes from the parser's events. The parser does not say where colons and dashes are, so they are sought.

use std::collections::HashMap;
use std::iter::Peekable;
use std::ops::Range;

use command::{Error, Result};
use granit_parser::{Event, Parser, ScalarStyle, StructureStyle, Tag};
use jq::embed::{Map, Value};

use super::scalar::{self, Style};
use super::{Document, Entry, Node, Shape};

struct Reader {
    source: &'static str,
    events: Peekable<std::vec::IntoIter<(Event<'static>, Range<usize>)>>,
    /// The end of the last token.
    at: usize,
    anchors: HashMap<usize, Value>,
}

/// The documents of a file. One that has only comments has one, which is null.
pub fn read(source: &'static str) -> Result<Vec<Document>> {
    let options = granit_parser::options! { emit_anchor_events: true, emit_comments: false };
    let events = Parser::new_from_str_with_options(source, options).map(|next| match next {
        Ok((event, span)) => Ok((event, span.byte_range().unwrap_or_default())),
        Err(error) => Err(Error::new(format!("yaml: line {}: {}", error.marker().line(), error.info()))),
    });
    let events = events.collect::<Result<Vec<_>>>()?.into_iter().peekable();
    let (mut reader, mut documents) =
        (Reader { source, events, at: 0, anchors: HashMap::new() }, Vec::<Document>::new());
    while let Some((event, span)) = reader.events.next() {
        let Event::DocumentStart { explicit, .. } = event else { continue };
        let mut start = 0;
        reader.at = if explicit { span.end } else { span.start };
        if let Some(previous) = documents.last_mut() {
            let rest = source[reader.at..].trim_start_matches(' ');
            previous.span.end = source[..reader.at].rfind('\n').map_or(0, |newline| newline + 1);
            start = source.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
        }
        let mut root = reader.node(true)?;
        root.span = root.span.start.max(start)..root.span.end.max(start);
        documents.push(Document { span: start..source.len(), root });
    }
    if documents.is_empty() {
        let (value, span, shape) = (Value::Null, source.len()..source.len(), Shape::Scalar(Style::Plain));
        let root = Node { value, source, span, shape, anchor: None, tag: None, has_aliases: false };
        documents.push(Document { span: 0..source.len(), root });
    }
    Ok(documents)
}

impl Reader {
    fn line_end(&self, from: usize) -> usize {
        self.source[from..].find('\n').map_or(self.source.len(), |newline| from + newline)
    }

    /// Where the next token starts.
    fn next_token(&self) -> usize {
        let mut at = self.at;
        loop {
            at = self.source.len() - self.source[at..].trim_ascii_start().len();
            if !self.source[at..].starts_with('#') {
                return at;
            }
            at = self.line_end(at);
        }
    }

    /// Passes `symbol`, if it comes next.
    fn pass(&mut self, symbol: char) {
        let next = self.next_token();
        if self.source[next..].starts_with(symbol) {
            self.at = next + 1;
        }
    }

    /// Passes an anchor or a tag, and returns it.
    fn property(&mut self) -> &'static str {
        let (start, source) = (self.next_token(), self.source);
        self.at =
            source[start..].find([' ', '\t', '\n', ',', ']', '}']).map_or(source.len(), |len| start + len);
        &source[start..self.at]
    }

    fn node(&mut self, is_root: bool) -> Result<Node> {
        let (event, mut span) = self.events.next().ok_or_else(|| Error::new("yaml: unexpected end"))?;
        let has_anchor = self.events.next_if(|(event, _)| matches!(event, Event::Anchor { .. })).is_some();
        let (anchor_id, tag) = match &event {
            Event::Scalar { anchor_id, tag, .. }
            | Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => (*anchor_id, tag.as_deref()),
            _ => (0, None),
        };
        let properties: Vec<_> =
            (0..usize::from(has_anchor) + usize::from(tag.is_some())).map(|_| self.property()).collect();
        let (value, shape) = match &event {
            Event::Scalar { value, style, .. } => {
                let (value, style) = self.scalar(value, style, tag, &mut span);
                (value, Shape::Scalar(style))
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                let (is_mapping, is_block) =
                    (matches!(event, Event::MappingStart { .. }), matches!(style, StructureStyle::Block));
                let entries = self.entries(is_mapping, is_block, is_root, &mut span)?;
                let value = if is_mapping {
                    mapping(&entries)
                } else {
                    entries.iter().map(|entry| entry.node.value.clone()).collect()
                };
                (value, if is_block { Shape::Block(entries) } else { Shape::Flow(entries) })
            }
            Event::Alias { anchor_id, .. } => {
                let value = self
                    .anchors
                    .get(anchor_id)
                    .ok_or_else(|| Error::new("yaml: an alias is inside its own anchor"))?;
                (value.clone(), Shape::Alias)
            }
            _ => return Err(Error::new("yaml: unexpected event")),
        };
        self.at = span.end;
        self.anchors.extend(has_anchor.then(|| (anchor_id, value.clone())));
        let [anchor, tag] = ['&', '!']
            .map(|mark| properties.iter().find(|text| text.starts_with(mark)).map(|&text| text.into()));
        let mut node = Node { value, source: self.source, span, shape, anchor, tag, has_aliases: has_anchor };
        node.has_aliases |= matches!(node.shape, Shape::Alias)
            || node.entries().iter().any(|entry| entry.is_merge || entry.node.has_aliases);
        Ok(node)
    }

    fn scalar(
        &self,
        text: &str,
        style: &ScalarStyle,
        tag: Option<&Tag>,
        span: &mut Range<usize>,
    ) -> (Value, Style) {
        let style = match style {
            ScalarStyle::Plain { implicit: true, .. } => {
                *span = self.at..self.at;
                return (
                    if tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str")) {
                        "".into()
                    } else {
                        Value::Null
                    },
                    Style::Plain,
                );
            }
            ScalarStyle::Plain { .. } => Style::Plain,
            ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
            ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
            _ => {
                let header = self.next_token();
                *span = header..self.line_end(self.source[..span.end].trim_ascii_end().len().max(header));
                Style::Block
            }
        };
        let is_string = tag
            .and_then(Tag::core_suffix)
            .map_or(style != Style::Plain, |name| !["int", "float", "bool", "null"].contains(&name));
        (if is_string { text.into() } else { scalar::resolve(text) }, style)
    }

    fn entries(
        &mut self,
        is_mapping: bool,
        is_block: bool,
        is_root: bool,
        span: &mut Range<usize>,
    ) -> Result<Vec<Entry>> {
        let (mut entries, first) = (Vec::<Entry>::new(), self.next_token());
        if is_block {
            // The comments between a key's line and the first entry are that entry's. Those above a root are the file's.
            let below = self.source[self.at..first].split_once('\n').filter(|_| !is_root);
            span.start = first - below.map_or(0, |(_, lines)| lines.trim_ascii_start().len());
        } else {
            self.at = span.end;
        }
        loop {
            if let Some((_, end)) = self
                .events
                .next_if(|(event, _)| matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }))
            {
                span.end = entries.last().filter(|_| is_block).map_or(end.end.max(self.at), |last| last.end);
                return Ok(entries);
            }
            if !is_block {
                self.pass(',');
            }
            let (lead, head) = (entries.last().map_or(span.start, |last| last.end), self.next_token());
            let key = is_mapping.then(|| self.key()).transpose()?;
            if is_mapping || is_block {
                self.pass(if is_mapping { ':' } else { '-' });
            }
            let (indicator, node) = (self.at.max(head), self.node(false)?);
            let end = if is_block { self.line_end(node.span.end) } else { node.span.end };
            let is_merge = key.as_ref().is_some_and(|key| key.text() == "<<");
            let key =
                key.map(
                    |key| if key.value.as_str().is_some() { key.value.to_text() } else { key.text().into() },
                );
            entries.push(Entry { key, is_merge, lead, head, indicator, end, node });
        }
    }

    fn key(&mut self) -> Result<Node> {
        let next = self.next_token();
        if self.source[next..].starts_with("? ") {
            self.at = next + 1;
        }
        let key = self.node(false)?;
        if matches!(key.value, Value::Array(_) | Value::Object(_)) {
            let line = 1 + self.source[..next].matches('\n').count();
            return Err(Error::new(format!(
                "yaml: line {line}: a key that is a mapping or a sequence is not supported"
            )));
        }
        Ok(key)
    }
}

/// The members that a `<<` brings in. The first mapping that has a key wins.
pub fn merged(entry: &Entry) -> Map {
    let (value, mut members) = (&entry.node.value, Map::default());
    for mapping in value.as_array().unwrap_or(std::slice::from_ref(value)) {
        if let Value::Object(more) = mapping {
            more.iter()
                .for_each(|(key, value)| _ = members.entry(key.clone()).or_insert_with(|| value.clone()));
        }
    }
    members
}

fn mapping(entries: &[Entry]) -> Value {
    let mut members = Map::default();
    for entry in entries {
        match &entry.key {
            Some(key) if !entry.is_merge => _ = members.insert(key.clone(), entry.node.value.clone()),
            _ => merged(entry).into_iter().for_each(|(key, value)| _ = members.entry(key).or_insert(value)),
        }
    }
    members.into()
}
