//! Turns results into text.

use command::{Error, Result};
use jq::embed::{self, Value};

use crate::options::{Format, Settings};
use crate::sources::Sources;
use crate::yaml::{self, Document, Writer};

pub struct Printer<'a> {
    settings: &'a Settings,
    sources: &'a Sources,
    writer: Writer<'a>,
    /// The document that the last result came from.
    last_source: Option<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(settings: &'a Settings, sources: &'a Sources) -> Self {
        let indent = settings.indent.or(sources.layout.indent.filter(|_| settings.in_place));
        let mut writer = Writer::new(indent.filter(|&indent| indent > 0).unwrap_or(2), settings.restyles);
        if settings.output() == Format::Yaml {
            sources
                .all
                .iter()
                .flat_map(|source| &source.document)
                .for_each(|document| writer.remember(&document.root));
        }
        Self { settings, sources, writer, last_source: None }
    }

    /// A result, with what separates it from the last. `path` is its place in its document.
    pub fn text(&mut self, value: &Value, path: Option<&[Value]>) -> Result<String> {
        let Settings { is_for_all, is_jq, in_place, .. } = *self.settings;
        let is_collection = matches!(value, Value::Array(_) | Value::Object(_));
        // What was computed from all the documents takes the place of the first.
        let index = if is_for_all && path.is_none() { 0 } else { self.sources.current.get() };
        let document = self.sources.all[index].document.as_ref();
        let is_whole =
            path.map_or(in_place || (is_for_all && matches!(value, Value::Object(_))), <[_]>::is_empty);
        let node = document.zip(path).and_then(|(document, path)| document.root.at(path));
        self.writer.explodes = self.sources.explodes.get() || !is_whole;
        let mut text = match (self.settings.output(), value, document) {
            (Format::Lines(_), ..) => value.to_text().to_string(),
            (Format::Yaml, _, Some(document))
                if is_whole && (is_collection || in_place || *value == Value::Null) =>
            {
                self.document(document, value)?
            }
            (_, Value::String(text), _) if self.settings.unwraps() => format!("{}\n", &**text),
            (Format::Json, ..) => embed::to_json(value, self.settings.indent.unwrap_or(2)) + "\n",
            _ if let Some(spelling) = node.and_then(|node| node.spelling(value)) => format!("{spelling}\n"),
            _ => node.map_or_else(|| self.writer.fresh(value), |node| self.writer.part(node, value)) + "\n",
        };
        if self.settings.ends_with_nul {
            text.pop();
            text.push('\0');
        }
        let starts_document = self
            .last_source
            .replace(index)
            .is_some_and(|last| last != index || is_jq || self.sources.splits.get());
        let has_separator =
            text.lines().find(|line| !line.starts_with('#')).is_some_and(|line| line.starts_with("---"));
        if starts_document
            && !has_separator
            && self.settings.output() == Format::Yaml
            && !self.settings.hides_separators
        {
            text.insert_str(0, "---\n");
        }
        Ok(text)
    }

    fn document(&mut self, document: &Document, value: &Value) -> Result<String> {
        self.checked(document, value).or_else(|_| {
            self.writer.quotes_lines = true;
            self.checked(document, value)
        })
    }

    /// An edited document. It is read back, since a layout that was not foreseen must not change its meaning.
    fn checked(&self, document: &Document, value: &Value) -> Result<String> {
        let text = self.writer.document(document, value);
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(format!("cannot make this change and keep the document's layout: {why}"))
        };
        match &yaml::read(text.clone().leak()).map_err(|why| refuse(&why))?[..] {
            // An alias follows the changes to its anchor, which the filter's copy of it has not seen.
            [again] if again.root.has_aliases || yaml::is_same(&again.root.value, value) => Ok(text),
            _ => Err(refuse(&"it would read differently")),
        }
    }
}
