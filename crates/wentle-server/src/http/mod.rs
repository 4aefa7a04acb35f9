//! What the fronts on HTTP share: connections, the key, each user's allowance, input, errors, long replies,
//! WebSockets and the proxy.

pub mod admission;
pub mod auth;
pub mod body;
pub mod connection;
pub mod error;
pub mod extract;
pub mod form;
pub mod json;
pub mod pieces;
pub mod proxy;
pub mod relay;
pub mod socket;
mod validate;
