//! HTTP for guests. The host makes each request, if it was granted, through [one program](wentle_abi::http), and adds
//! any secret headers there. Following redirects is left to the caller.

mod request;
mod response;
pub mod url;

use std::fmt::Display;

pub use request::{Request, Started, basic_authorization};
pub use response::{Connection, Head, Response};
pub use url::Url;
pub use wentle_abi::http::Failure;

/// Why a transfer failed.
#[derive(Debug)]
pub struct Failed {
    /// curl's exit code for it, such as a [`Failure`].
    pub code: u8,
    /// The cause, in a line.
    pub message: String,
}

/// The result of a step in a transfer.
pub type Outcome<T = ()> = Result<T, Failed>;

impl Failed {
    /// A failure with curl's exit code `code`.
    pub fn new(code: u8, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Failed> for command::Error {
    fn from(failed: Failed) -> Self {
        Self::new(format!("({}) {}", failed.code, failed.message)).with_status(failed.code)
    }
}
