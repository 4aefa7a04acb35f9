//! What a sandbox may reach, and the HTTP client that reaches it.
//!
//! Guests have no sockets. They run [a program of the host's](wentle_abi::http), and [`Gateway::run`] is that
//! program. It uses hyper's bare connections rather than a pooling client: the address that was checked is then the
//! one that is dialled, no proxy variable or redirect applies, and the socket dies with the guest's process.

mod address;
mod connect;
mod exchange;
mod gateway;
mod head;
mod origin;
mod policy;
mod request;
mod tls;

pub use gateway::{BUFFER_BYTES, Caller, Gateway};
pub use policy::{GrantError, Lookup, Policy};
use wentle_abi::http::Failure;

/// Why a request failed, in words for the guest.
#[derive(Debug)]
struct Error {
    failure: Failure,
    message: String,
}

type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(failure: Failure, message: impl std::fmt::Display) -> Self {
        Self { failure, message: message.to_string() }
    }
}
