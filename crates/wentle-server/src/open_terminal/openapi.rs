//! The OpenAPI document, which is also a model's list of tools.
//!
//! The handlers give the operations. This adds what holds for all of them, and puts the schemas in the forms that
//! Open WebUI passes on correctly.

use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

use crate::settings::Settings;

pub fn document(generated: &OpenApi, settings: &Settings) -> Value {
    let mut document = json!(generated);
    document["openapi"] = "3.1.0".into();
    document["info"] = json!({
        "title": "Open Terminal",
        "description": "Open Terminal's API, served by Wentle: a shell and files in a sandbox for each user.",
        "version": env!("CARGO_PKG_VERSION"),
    });
    document["components"]["securitySchemes"] =
        json!({ "HTTPBearer": { "type": "http", "scheme": "bearer" } });
    members(&mut document["paths"]).flat_map(members).for_each(complete);
    for schema in members(&mut document["components"]["schemas"]) {
        schema.get_mut("properties").into_iter().flat_map(members).for_each(spell_out_null);
    }
    unwrap_descriptions(&mut document);
    if let (Some(extra), Value::String(description)) =
        (&settings.execute_description, &mut document["paths"]["/execute"]["post"]["description"])
    {
        *description += &format!("\n\n{extra}");
    }
    document
}

fn complete(operation: &mut Value) {
    let takes_input = ["parameters", "requestBody"].iter().any(|key| operation.get(key).is_some());
    operation.as_object_mut().and_then(|operation| operation.remove("tags"));
    operation["security"] = json!([{ "HTTPBearer": [] }]);
    let responses = &mut operation["responses"];
    if responses.get("200").is_none() {
        responses["200"] =
            json!({ "description": "Success.", "content": { "application/json": { "schema": {} } } });
    }
    responses["401"] = json!({ "description": "The API key is missing or wrong." });
    if takes_input {
        responses["422"] = json!({ "description": "The input is not valid; `detail` lists the faults." });
    }
    for parameter in operation.get_mut("parameters").and_then(Value::as_array_mut).into_iter().flatten() {
        let schema = &mut parameter["schema"];
        // Open WebUI needs a plain `type`, and sends a list as one string.
        if schema["type"][0] == "array" || schema["type"] == "array" {
            *schema = json!({ "type": "string" });
        } else if schema["type"].is_array() {
            schema["type"] = schema["type"][0].take();
        }
        drop_unportable(schema);
    }
}

/// Rewrites `type: [T, "null"]`, which some models' providers refuse, as an `anyOf`.
fn spell_out_null(schema: &mut Value) {
    drop_unportable(schema);
    let (Some(kind), Some(outer)) = (schema["type"].get(0).cloned(), schema.as_object_mut()) else { return };
    let is_about_value = |key: &String| !matches!(key.as_str(), "description" | "default" | "examples");
    let keys: Vec<_> = outer.keys().filter(|key| is_about_value(key)).cloned().collect();
    let mut inner: Value = keys.iter().filter_map(|key| outer.remove_entry(key)).collect();
    inner["type"] = kind;
    outer.insert("anyOf".into(), json!([inner, { "type": "null" }]));
}

/// These only tell of the Rust type, and not every model's provider accepts them.
fn drop_unportable(schema: &mut Value) {
    if let Some(schema) = schema.as_object_mut() {
        schema.retain(|keyword, _| keyword != "format" && keyword != "propertyNames");
    }
}

/// Descriptions come from comments, whose line breaks mean nothing within a paragraph.
fn unwrap_descriptions(value: &mut Value) {
    if let Some(Value::String(text)) = value.get_mut("description") {
        *text =
            text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n");
    }
    value.as_array_mut().into_iter().flatten().for_each(unwrap_descriptions);
    members(value).for_each(unwrap_descriptions);
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}
