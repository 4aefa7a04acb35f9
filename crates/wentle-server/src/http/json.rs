//! Reading a JSON body in bounded memory.
//!
//! Parsed, `0,` takes 16 times its length and `{"":0},` a hundred times. So values are counted before any is built.

use std::fmt;
use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use futures::TryStreamExt;
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::error::{ApiError, ApiResult};
use crate::service::Service;
use crate::service::allowance::{Admission, MAX_STRUCTURE, Pool, SMALL};

/// What a parsed value takes beyond its text, and how many values an object's first node is worth.
const VALUE_SIZE: usize = 128;
const VALUES_PER_OBJECT: usize = 5;

const MAX_VALUES: usize = MAX_STRUCTURE / VALUE_SIZE;

/// A request's body, for which there is room in its user's allowance.
pub struct JsonText {
    pub bytes: Vec<u8>,
    values: usize,
}

/// Why a body gave no value.
pub enum Unparsed {
    Malformed(serde_json::Error),
    TooManyValues,
}

impl FromRequest<Arc<Service>> for JsonText {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> ApiResult<Self> {
        let (mut parts, body) = request.into_parts();
        let admission = Admission::from_request_parts(&mut parts, service).await?;
        let declared = parts.headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
        let unreadable = |error| ApiError::bad_request(format!("Cannot read the body: {error}"));
        let (mut chunks, mut bytes, mut counter) = (body.into_data_stream(), Vec::new(), Counter::default());
        let mut has_room = false;
        while let Some(chunk) = chunks.try_next().await.map_err(unreadable)? {
            if !has_room && bytes.len() + chunk.len() > SMALL {
                let most = declared.unwrap_or(service.settings.limits.body as usize);
                admission.reserve(Pool::Bodies, most.saturating_add(MAX_STRUCTURE)).await;
                bytes.reserve_exact(declared.unwrap_or(0).saturating_sub(bytes.len()));
                has_room = true;
            }
            counter.feed(&chunk);
            bytes.extend_from_slice(&chunk);
        }
        let text = Self { bytes, values: counter.values };
        match has_room {
            true => admission.shrink(Pool::Bodies, text.size()),
            false => admission.reserve(Pool::Bodies, text.size()).await,
        }
        Ok(text)
    }
}

impl JsonText {
    /// What it takes once it is parsed.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.values.min(MAX_VALUES) * VALUE_SIZE
    }

    pub fn has_too_many_values(&self) -> bool {
        self.values > MAX_VALUES
    }

    /// If it has too many values, the fields that are not `needed` are left out.
    pub fn parse(&self, needed: impl Fn(&str) -> bool) -> Result<Value, Unparsed> {
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        if !self.has_too_many_values() {
            return serde_json::from_slice(bytes).map_err(Unparsed::Malformed);
        }
        let mut parser = serde_json::Deserializer::from_slice(bytes);
        match parser.deserialize_map(NeededFields(needed)).and_then(|fields| parser.end().and(Ok(fields))) {
            Ok(fields) => Ok(fields.into()),
            Err(error) if error.is_data() => Err(Unparsed::TooManyValues),
            Err(error) => Err(Unparsed::Malformed(error)),
        }
    }
}

pub fn too_many_values() -> ApiError {
    let detail = format!("The request body has more than the limit of {MAX_VALUES} values");
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}

/// Counts values by the punctuation outside strings, so it also bounds the part of a malformed text that is parsed.
#[derive(Default)]
struct Counter {
    values: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Counter {
    fn feed(&mut self, bytes: &[u8]) {
        for byte in bytes {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = *byte == b'\\',
                b'{' => self.values += VALUES_PER_OBJECT,
                b'[' | b',' => self.values += 1,
                _ => {}
            }
        }
    }
}

struct NeededFields<F>(F);

impl<'de, F: Fn(&str) -> bool> Visitor<'de> for NeededFields<F> {
    type Value = Map<String, Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let (mut fields, mut counter) = (Map::new(), Counter::default());
        while let Some((name, text)) = object.next_entry::<String, &RawValue>()? {
            if self.0(&name) {
                counter.values += 1;
                counter.feed(text.get().as_bytes());
                if counter.values > MAX_VALUES {
                    return Err(Error::custom("too many values"));
                }
                fields.insert(name, serde_json::from_str(text.get()).map_err(Error::custom)?);
            }
        }
        Ok(fields)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_in_strings_is_not_counted_wherever_chunks_end() {
        let text = br#"{"a,[{": ["\\", "\",", 1], "b": "\\\"{"}"#;
        for size in 1..=text.len() {
            let mut counter = Counter::default();
            text.chunks(size).for_each(|chunk| counter.feed(chunk));
            assert_eq!(counter.values, VALUES_PER_OBJECT + 4);
        }
    }
}
