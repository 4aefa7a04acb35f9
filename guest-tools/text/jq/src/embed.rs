//! The language as a library, for `yq`.

use command::{Error, Result};

use crate::eval::Machine;
use crate::inputs::{Format, Inputs};
use crate::json::{self, Style};
use crate::stop::Stop;
use crate::syntax::{self, CompileError};
pub use crate::value::number::parse as parse_number;
pub use crate::value::{Map, Text, Value};

/// What a filter reaches with `_host(name; argument)`. It gets the name, the input and the argument.
///
/// Before each document is read, it is called with `enter` and the document's index.
pub type Host = Box<dyn Fn(&str, Value, &Value) -> Result<Value>>;

/// The language of a filter.
#[derive(Clone, Copy)]
pub enum Dialect {
    /// That of `jq`.
    Jq,
    /// That of mikefarah's `yq`.
    Yq {
        /// Its functions, defined in jq's language.
        library: &'static str,
        /// Whether the documents are taken all at once, as by `eval-all`.
        is_for_all: bool,
    },
}

/// A compiled filter.
pub struct Filter(Machine);

impl Filter {
    /// Compiles a filter, which lasts as long as the process.
    pub fn new(source: &str, dialect: Dialect, variables: &Map, host: Host) -> Result<Self> {
        let program =
            syntax::yq::compile(source, dialect, variables).map_err(|CompileError(why)| Error::new(why))?;
        let mut machine = Machine::new(
            Box::leak(Box::new(program)),
            Inputs::new(vec!["/dev/null".into()], Format::default()),
        );
        machine.host = Some(host);
        Ok(Self(machine))
    }

    /// Gives each result to `out`, with its path in its document if it has one.
    pub fn run(
        &self,
        documents: Vec<Value>,
        mut out: impl FnMut(Value, Option<Vec<Value>>) -> Result<()>,
    ) -> Result<()> {
        match self
            .0
            .run(documents.into(), &mut |item| Ok(out(item.value, item.trail.map(|trail| trail.keys()))?))
        {
            Ok(()) | Err(Stop::Break(_)) => Ok(()),
            Err(Stop::Error(thrown)) => Err(Error::new(&*thrown.to_text())),
            Err(Stop::Halt(status)) => Err(Error::silent(status)),
            Err(Stop::Fatal(error)) => Err(error),
        }
    }
}

/// All the JSON texts in `text`.
pub fn parse_json(text: &[u8]) -> Result<Vec<Value>> {
    let mut parser = json::Parser::new(command::Reader::new(text));
    std::iter::from_fn(|| parser.value().map_err(Error::new).transpose()).collect()
}

/// A value as JSON. With no indent, it is on one line.
pub fn to_json(value: &Value, indent: usize) -> String {
    let mut text = Vec::new();
    Style { indent: (indent > 0).then(|| " ".repeat(indent)), ..Style::default() }.write(&mut text, value);
    String::from_utf8_lossy(&text).into_owned()
}
