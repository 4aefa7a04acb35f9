//! What the tools have in common: a schema from their arguments' type, parsing, and the forms of a result.

use std::sync::Arc;

use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::transcript::escaped_len;
use crate::service;

/// Arguments that models send out of habit, to explain a call or to ask for approval. They mean nothing here.
const IGNORED: [&str; 4] = ["description", "justification", "prefix_rule", "sandbox_permissions"];

/// A failure's message may quote the arguments.
const MAX_MESSAGE: usize = 8 << 10;

/// What the notes that are added to a result may take in JSON, and the most bytes in one.
const MAX_NOTES: usize = 24 << 10;
const MAX_NOTE: usize = 2 << 10;

/// Why a tool did not do its work, in words for the model.
pub struct Failure(pub String);

pub type Outcome<T = CallToolResult> = Result<T, Failure>;

impl From<wentle::Error> for Failure {
    fn from(error: wentle::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<service::Error> for Failure {
    fn from(error: service::Error) -> Self {
        Self(error.message)
    }
}

impl From<Failure> for CallToolResult {
    fn from(Failure(message): Failure) -> Self {
        Self::error(vec![ContentBlock::text(wentle::excerpt(&message, MAX_MESSAGE).to_string())])
    }
}

/// A successful result that is one text.
pub fn text(text: impl Into<String>) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

/// Adds notes to both forms of a result, since a client may show its model either.
pub fn add_notes(result: &mut CallToolResult, notes: Vec<String>) {
    let (mut room, count) = (MAX_NOTES, notes.len());
    let notes = notes.iter().map(|note| wentle::excerpt(note, MAX_NOTE).to_string());
    let mut notes = Vec::from_iter(notes.map_while(|note| {
        room = room.checked_sub(escaped_len(note.chars()))?;
        Some(note)
    }));
    if notes.len() < count {
        notes.push(format!("there is no room for {} more notes; see show_changes", count - notes.len()));
    }
    for note in notes {
        result.content.push(ContentBlock::text(format!("Note: {note}")));
        if let Some(Value::Object(fields)) = &mut result.structured_content
            && let Value::Array(list) = fields.entry("notes").or_insert(Value::Array(Vec::new()))
        {
            list.push(note.into());
        }
    }
}

/// A tool's arguments. The model reads the doc comments of the type and of its fields as their descriptions.
pub trait Arguments: DeserializeOwned + JsonSchema + 'static {
    const TOOL: &str;

    fn tool() -> Tool {
        let mut schema = schema::<Self>();
        let description = schema.remove("description").and_then(|text| Some(text.as_str()?.to_owned()));
        // The ignored arguments must pass a client's validation.
        schema.remove("additionalProperties");
        Tool::new(Self::TOOL, description.unwrap_or_default(), Arc::new(schema))
    }

    /// Takes null for absent and `5.0` for `5`, as models write them.
    fn parse(mut arguments: JsonObject) -> Outcome<Self> {
        arguments.retain(|name, value| !value.is_null() && !IGNORED.contains(&name.as_str()));
        for value in arguments.values_mut().filter(|value| value.is_f64()) {
            if let Some(whole) = value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0) {
                *value = (whole as u64).into();
            }
        }
        serde_path_to_error::deserialize(Value::Object(arguments))
            .map_err(|error| Failure(format!("bad arguments for {}: {error}", Self::TOOL)))
    }
}

/// The schema of a flat struct, in the plain dialect that every model's API accepts: one type for each property, and
/// no Rust number formats.
pub fn schema<T: JsonSchema + 'static>() -> JsonObject {
    let mut schema = JsonObject::clone(&schema_for_type::<T>());
    schema.retain(|key, _| key != "$schema" && key != "title");
    unwrap_description(&mut schema);
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for property in properties.filter_map(|(_, property)| property.as_object_mut()) {
        property.retain(|key, value| key != "format" && !value.is_null());
        if let Some(first) = property.get("type").and_then(|types| types.get(0)).cloned() {
            property.insert("type".into(), first);
        }
        unwrap_description(property);
    }
    schema
}

/// Undoes the line breaks of a doc comment.
fn unwrap_description(schema: &mut JsonObject) {
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}
