//! What E2B calls a file's metadata: its extended attributes below `user.e2b.`.

use std::collections::BTreeMap;
use std::ffi::OsString;

use axum::http::HeaderMap;
use wentle::{ExtendedAttributes, Files};

use crate::e2b::fault::{Fault, Result};

pub const PREFIX: &str = "user.e2b.";

/// The most bytes in an attribute's name, and in all of a file's names and values.
const MAX_NAME: usize = 255;
const MAX_TOTAL: usize = 4096;

/// The attributes that an upload's headers ask for. Of a repeated header, the first counts.
pub fn from_headers(headers: &HeaderMap) -> Result<ExtendedAttributes> {
    let (mut attributes, mut total) = (ExtendedAttributes::new(), 0);
    for header in headers.keys() {
        let Some(key) = header.as_str().strip_prefix("x-metadata-") else { continue };
        let (name, value) = (format!("{PREFIX}{key}"), headers[header].as_bytes());
        total += name.len() + value.len();
        let problem = if key.is_empty() || name.len() > MAX_NAME {
            format!("a key must have between 1 and {} bytes", MAX_NAME - PREFIX.len())
        } else if !value.iter().all(|byte| (b' '..=b'~').contains(byte)) {
            format!("the value of {key} is not printable ASCII")
        } else if total > MAX_TOTAL {
            format!("it takes more than {MAX_TOTAL} bytes")
        } else {
            attributes.insert(name.into(), value.into());
            continue;
        };
        return Err(Fault::invalid(format!("The metadata is not valid: {problem}")));
    }
    Ok(attributes)
}

/// The keys and values among `attributes`.
pub fn among(attributes: &ExtendedAttributes) -> BTreeMap<String, String> {
    let pair = |(name, value): (&OsString, &Vec<u8>)| {
        Some((name.to_string_lossy().strip_prefix(PREFIX)?.into(), String::from_utf8_lossy(value).into()))
    };
    attributes.iter().filter_map(pair).collect()
}

/// A file that cannot be read shows none.
pub async fn read(files: &Files, path: &str) -> BTreeMap<String, String> {
    among(&files.extended_attributes(path).await.unwrap_or_default())
}
