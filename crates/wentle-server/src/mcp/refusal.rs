//! Answering a message that cannot be read, under its id, so that its client does not wait in vain.

use std::io::Read;

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The other fields are skipped, so they may be of any length, and hold strings that are not Unicode.
#[derive(Deserialize)]
struct Outline {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

/// The error for `message`, unless it is a notification or a response, which get none.
pub fn refuse(message: impl Read, cause: &str) -> Option<ServerJsonRpcMessage> {
    let text = format!("the request was not carried out: {}", wentle::excerpt(cause, 1000));
    match serde_json::from_reader(message) {
        Ok(Outline { id: id @ Some(_), method: Some(_) }) => {
            Some(ServerJsonRpcMessage::error(ErrorData::invalid_request(text, None), id))
        }
        Ok(_) => None,
        Err(_) => Some(ServerJsonRpcMessage::error(ErrorData::parse_error(text, None), None)),
    }
}

/// Says what is wrong with a message, in words that a model can act on.
pub fn cause(error: &serde_json::Error) -> String {
    match error.to_string() {
        text if text.contains("hex escape") => format!("a string has half of a surrogate pair ({text})"),
        text => text,
    }
}
