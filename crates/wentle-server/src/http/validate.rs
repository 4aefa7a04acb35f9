//! Checking input against a JSON schema, with the conversions and the error codes of pydantic.
//!
//! It knows the keywords that the routes use: `type`, `properties`, `required`, `additionalProperties`, `items`,
//! `enum`, `minimum`, `maximum`, `$ref`, and `anyOf` or `oneOf` of one schema and null.

use serde_json::{Value, json};
use wentle::excerpt;

use super::error::Invalid;

/// A reply repeats the input for each fault, so it lists only this many.
const MAX_FAULTS: usize = 8;

/// The longest input or name that a fault repeats.
const MAX_ECHO: usize = 4096;

/// A code, and what the input should have been.
type Mismatch = (&'static str, &'static str);

pub struct Validator<'a> {
    root: &'a Value,
    place: Vec<Value>,
    faults: Vec<Invalid>,
}

impl<'a> Validator<'a> {
    /// Converts `input` in place to the types that `schema` asks for. `source` is `query` or `body`.
    pub fn run(source: &str, schema: &'a Value, input: &mut Value) -> Result<(), Vec<Invalid>> {
        let mut validator = Self { root: schema, place: vec![source.into()], faults: Vec::new() };
        validator.check(schema, input);
        if validator.faults.is_empty() { Ok(()) } else { Err(validator.faults) }
    }

    fn check(&mut self, schema: &'a Value, input: &mut Value) {
        if self.faults.len() >= MAX_FAULTS || input.is_null() && types(schema).any(|name| name == "null") {
            return;
        }
        let referred = schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
        if let Some(inner) = referred.or_else(|| choices(schema).find(|choice| choice["type"] != "null")) {
            return self.check(inner, input);
        }
        let converted = match (types(schema).find(|name| *name != "null"), &mut *input) {
            (Some("object"), Value::Object(_)) => return self.check_object(schema, input),
            (Some("array"), Value::Array(items)) => {
                let items = items.iter_mut().enumerate();
                return items.for_each(|(index, item)| self.check_part(index.into(), &schema["items"], item));
            }
            (Some("string"), Value::String(_)) => return self.check_choice(schema, input),
            (Some("object"), _) if schema.get("properties").is_some() => {
                Err(("model_attributes_type", "dictionary or object to extract fields from"))
            }
            (Some("object"), _) => Err(("dict_type", "dictionary")),
            (Some("array"), _) => Err(("list_type", "list")),
            (Some("string"), _) => Err(("string_type", "string")),
            (Some("boolean"), input) => boolean(input),
            (Some("integer"), input) => integer(input),
            (Some("number"), input) => number(input),
            _ => return,
        };
        match converted {
            Ok(converted) => {
                self.check_range(schema, &converted, input);
                *input = converted;
            }
            Err((code, wanted)) => self.faults.push(self.fault(code, format!("a valid {wanted}"), input)),
        }
    }

    fn check_part(&mut self, step: Value, schema: &'a Value, input: &mut Value) {
        self.place.push(step);
        self.check(schema, input);
        self.place.pop();
    }

    fn check_object(&mut self, schema: &'a Value, object: &mut Value) {
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if object.get(name).is_none() {
                let place = self.place.iter().cloned().chain([name.into()]);
                let input = if self.place[0] == "query" { Value::Null } else { echo(object) };
                self.faults.push(Invalid::new("missing", place, "Field required", input));
            }
        }
        for (name, value) in object.as_object_mut().into_iter().flatten() {
            let schema = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            self.check_part(excerpt(name, MAX_ECHO).to_string().into(), schema, value);
        }
    }

    fn check_choice(&mut self, schema: &Value, input: &Value) {
        let Some(allowed) = schema["enum"].as_array().filter(|allowed| !allowed.contains(input)) else {
            return;
        };
        let quoted: Vec<_> = allowed.iter().filter_map(Value::as_str).map(|it| format!("'{it}'")).collect();
        let expected = match &quoted[..] {
            [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
            _ => quoted.concat(),
        };
        let context = json!({ "expected": expected });
        self.faults.push(self.fault("literal_error", expected, input).context(context));
    }

    fn check_range(&mut self, schema: &Value, converted: &Value, input: &Value) {
        let Some(number) = converted.as_f64() else { return };
        let (code, relation, key, bound) = match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            (Some(least), _) if number < least => ("greater_than_equal", "greater", "ge", least),
            (_, Some(most)) if number > most => ("less_than_equal", "less", "le", most),
            _ => return,
        };
        let context = json!({ key: if converted.is_f64() { json!(bound) } else { json!(bound as i64) } });
        let fault = self.fault(code, format!("{relation} than or equal to {bound}"), input);
        self.faults.push(fault.context(context));
    }

    fn fault(&self, code: &'static str, wanted: String, input: &Value) -> Invalid {
        Invalid::new(code, self.place.clone(), format!("Input should be {wanted}"), echo(input))
    }
}

/// The input as a fault repeats it.
fn echo(input: &Value) -> Value {
    match serde_json::to_writer(&mut [0; MAX_ECHO][..], input) {
        Ok(()) => input.clone(),
        Err(_) => format!("(more than {MAX_ECHO} bytes)").into(),
    }
}

/// Whether a parameter with this schema is a list.
pub fn takes_list(schema: &Value) -> bool {
    types(schema).any(|name| name == "array")
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten()
}

/// The types that a schema or its choices name.
fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let named = choices(schema).chain([schema]).map(|schema| &schema["type"]);
    named
        .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice))
        .filter_map(Value::as_str)
}

fn boolean(input: &Value) -> Result<Value, Mismatch> {
    let text = match input {
        Value::String(text) => text.to_ascii_lowercase(),
        Value::Bool(_) | Value::Number(_) => input.to_string(),
        _ => return Err(("bool_type", "boolean")),
    };
    match &*text {
        "true" | "t" | "yes" | "y" | "on" | "1" | "1.0" => Ok(true.into()),
        "false" | "f" | "no" | "n" | "off" | "0" | "0.0" => Ok(false.into()),
        _ => Err(("bool_parsing", "boolean, unable to interpret input")),
    }
}

/// A whole number beyond 64 bits becomes the nearest that fits, which is as good as infinite here.
fn integer(input: &Value) -> Result<Value, Mismatch> {
    match (number(input).ok().and_then(|it| it.as_f64()).filter(|it| it.fract() == 0.0), input) {
        (Some(whole), _) => Ok(input.as_i64().unwrap_or(whole as i64).into()),
        (None, Value::String(_)) => Err(("int_parsing", "integer, unable to parse string as an integer")),
        (None, Value::Number(_)) => Err(("int_from_float", "integer, got a number with a fractional part")),
        (None, _) => Err(("int_type", "integer")),
    }
}

fn number(input: &Value) -> Result<Value, Mismatch> {
    match input {
        Value::Number(number) => Ok(number.as_f64().into()),
        Value::String(text) => match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number.into()),
            Ok(_) => Err(("finite_number", "number, neither infinite nor NaN")),
            Err(_) => Err(("float_parsing", "number, unable to parse string as a number")),
        },
        _ => Err(("float_type", "number")),
    }
}
