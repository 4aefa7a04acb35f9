//! The documents that a filter runs on, and the functions that it calls on them.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::Read;

use command::{Context, Error, Input, OsStrExt, Result};
use jq::embed::{self, Value};

use crate::options::Settings;
use crate::yaml::{self, Document, Writer};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Source {
    pub value: Value,
    /// `None` if it was not YAML.
    pub document: Option<Document>,
    file_index: usize,
    document_index: usize,
}

/// What the first file has besides its text, and gets again if it is rewritten.
#[derive(Default)]
pub struct Layout {
    has_mark: bool,
    has_returns: bool,
    /// That of its first indented line.
    pub indent: Option<usize>,
}

impl Layout {
    pub fn apply(&self, text: &str) -> String {
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        mark.to_owned() + &if self.has_returns { text.replace('\n', "\r\n") } else { text.into() }
    }
}

#[derive(Default)]
pub struct Sources {
    pub all: Vec<Source>,
    pub layout: Layout,
    names: Vec<Value>,
    /// The index of the first that the filter has been given, and of the one that it is reading.
    pub first: Cell<usize>,
    pub current: Cell<usize>,
    /// Whether the filter has called `explode`, and `split_doc`.
    pub explodes: Cell<bool>,
    pub splits: Cell<bool>,
}

/// A file's text, with plain newlines.
fn read(name: &OsStr) -> Result<(String, Layout)> {
    let mut whole = String::new();
    Input::open(name).and_then(|mut input| input.read_to_string(&mut whole)).on(name)?;
    let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&whole);
    let indents = text
        .lines()
        .filter(|line| line.trim().starts_with(char::is_alphabetic))
        .map(|line| line.len() - line.trim_start().len());
    let indent = indents.into_iter().find(|indent| *indent > 0).filter(|indent| (2..=4).contains(indent));
    Ok((
        text.replace("\r\n", "\n"),
        Layout { has_mark: text.len() < whole.len(), has_returns: text.contains("\r\n"), indent },
    ))
}

impl Sources {
    pub fn read(settings: &Settings) -> Result<Self> {
        let mut sources = Self::default();
        if settings.null_input {
            sources.all.push(Source { value: Value::Null, document: None, file_index: 0, document_index: 0 });
            return Ok(sources);
        }
        for (file_index, name) in command::or_stdin(settings.files.clone()).iter().enumerate() {
            let (text, layout) = read(name)?;
            let parsed = match settings.reads_json() {
                true => embed::parse_json(text.as_bytes())
                    .map(|values| values.into_iter().map(|value| (value, None)).collect::<Vec<_>>()),
                false => yaml::read(text.leak()).map(|all| {
                    all.into_iter().map(|document| (document.root.value.clone(), Some(document))).collect()
                }),
            };
            let parsed = parsed
                .map_err(|why| Error::new(format!("bad file '{}': {why}", name.display())))?
                .into_iter()
                .enumerate();
            sources.all.extend(parsed.map(|(document_index, (value, document))| Source {
                value,
                document,
                file_index,
                document_index,
            }));
            sources.names.push(Value::lossy(name.as_bytes()));
            if file_index == 0 {
                sources.layout = layout;
            }
        }
        Ok(sources)
    }

    /// What the library reaches with `_host`.
    pub fn call(&self, name: &str, input: Value, argument: &Value) -> Result<Value> {
        let count = argument.as_number().unwrap_or(0.0) as usize;
        let (source, text) = (&self.all[self.current.get()], || input.to_text());
        Ok(match name {
            "enter" => {
                self.current.set(self.first.get() + count);
                Value::Null
            }
            "explode" | "split" => {
                (if name == "split" { &self.splits } else { &self.explodes }).set(true);
                input
            }
            "root" => source.value.clone(),
            "filename" => self.names.get(source.file_index).cloned().unwrap_or_default(),
            "file_index" => source.file_index.into(),
            "document_index" => source.document_index.into(),
            "env" => {
                let missing =
                    || Error::new(format!("value for env variable '{}' not provided in env()", &*text()));
                Value::lossy(std::env::var_os(&*text()).ok_or_else(missing)?.as_bytes())
            }
            "read" => read(text().as_ref())?.0.into(),
            "from_yaml" => yaml::read(text().to_string().leak())?.swap_remove(0).root.value,
            "to_yaml" => (Writer::new(count, false).fresh(&input) + "\n").into(),
            "to_json" => embed::to_json(&input, count.min(64)).into(),
            "upcase" => text().to_uppercase().into(),
            "downcase" => text().to_lowercase().into(),
            _ => return Err(Error::new(format!("{name} is not defined"))),
        })
    }
}
