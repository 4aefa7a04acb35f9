//! `yq`, with the language and the options of mikefarah's, on our `jq`.
//!
//! A document is a plain value while a filter runs on it. The result is then compared with the text that the document
//! came from, and only what differs is written anew. So comments, quotes, blank lines and anchors stay as they were.

mod options;
mod print;
mod sources;
mod yaml;

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::{Args, Context, Error, Output, Result};
use jq::embed::{Dialect, Filter};
use posix_fs::draft::Draft;

use crate::options::{Format, Settings};
use crate::print::Printer;
use crate::sources::Sources;

/// Runs `yq`.
pub fn main(args: Args) -> Result<u8> {
    let settings = Settings::new(args)?;
    // The filter lasts as long as the process, and refers to them.
    let sources: &'static Sources = Box::leak(Box::new(Sources::read(&settings)?));
    let filter = compile(&settings, sources)?;
    let (mut printer, mut kept, mut results, mut has_match) =
        (Printer::new(&settings, sources), String::new(), 0, false);
    let batch = if settings.is_for_all { sources.all.len().max(1) } else { 1 };
    for (index, documents) in sources.all.chunks(batch).enumerate() {
        sources.first.set(index * batch);
        filter.run(documents.iter().map(|source| source.value.clone()).collect(), |value, path| {
            (results, has_match) = (results + 1, has_match || value.is_true());
            let text = printer.text(&value, path.as_deref())?;
            if !settings.in_place {
                return Output::stdout().put(text.as_bytes());
            }
            kept += &text;
            Ok(())
        })?;
    }
    if (settings.exit_status && !has_match) || (settings.in_place && results == 0) {
        return Err(Error::new("no matches found"));
    }
    if settings.in_place {
        save(settings.files[0].as_ref(), sources.layout.apply(&kept).as_bytes()).on(&settings.files[0])?;
    }
    Ok(0)
}

fn compile(settings: &Settings, sources: &'static Sources) -> Result<Filter> {
    let expression = settings.expression.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or(".");
    let source = match settings.output() {
        Format::Lines(encoder) => format!("({expression}\n) | {encoder}"),
        _ => expression.into(),
    };
    let own = Dialect::Yq { library: include_str!("library.jq"), is_for_all: settings.is_for_all };
    let host = Box::new(|name: &str, input, argument: &_| sources.call(name, input, argument));
    Filter::new(&source, if settings.is_jq { Dialect::Jq } else { own }, &settings.variables, host)
}

/// Replaces a file's contents, whole or not at all. It keeps its mode and its links.
fn save(path: &Path, contents: &[u8]) -> io::Result<()> {
    let (path, old) = (fs::canonicalize(path)?, fs::metadata(path)?);
    let mut draft = if old.nlink() > 1 {
        Draft::over(&path)
    } else {
        Draft::editing(&path, old.mode(), Some(contents.len() as u64))
    }?;
    draft.write_all(contents)?;
    draft.commit(None)
}
