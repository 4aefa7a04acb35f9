//! What a sandbox may reach, and the HTTP client that reaches it.
//!
//! Guests have no socket of the host's. They make requests in [two ways](wentle_abi::http): by running a program of the
//! host's, which is [`Gateway::run`], or on a socket whose other end is a [`Relay`]. One [`Policy`] checks both.
//!
//! Requests go out on hyper's bare connections rather than through a pooling client: the address that was checked is then
//! the one that is dialled or given to the proxy, no redirect applies, and the socket dies with the guest's process.

mod address;
mod audit;
mod connect;
mod exchange;
mod gateway;
mod head;
mod origin;
mod policy;
mod proxy;
mod relay;
mod request;
mod tls;
mod upstream;

pub use audit::Caller;
pub use gateway::{BUFFER_BYTES, Gateway};
pub use policy::{GrantError, Lookup, Policy};
pub use proxy::Proxies;
pub use relay::{RELAY_BYTES, Relay};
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
