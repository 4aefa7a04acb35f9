//! The names of drafts: the temporary files that take a file's place once they are complete.

use std::ffi::OsStr;
use std::io;

use crate::service::hex;

/// A draft's name is this and a random tag in hexadecimal, after a dot where that is allowed.
const PREFIX: &str = "wentle-draft-";
const TAG_BYTES: usize = 8;

/// A new name, without the dot.
pub fn generate() -> io::Result<String> {
    Ok(format!("{PREFIX}{}", hex::random(TAG_BYTES)?))
}

/// A wildcard for the names that have the dot, or lack it.
pub fn pattern() -> String {
    format!("*{PREFIX}{}", "[0-9a-f]".repeat(2 * TAG_BYTES))
}

pub fn is_draft(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    let tag = name.strip_prefix('.').unwrap_or(name).strip_prefix(PREFIX);
    tag.is_some_and(|tag| tag.len() == 2 * TAG_BYTES && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
