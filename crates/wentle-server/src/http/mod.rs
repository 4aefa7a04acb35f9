//! What the fronts on HTTP share: connections, the key, each user's allowance, input, errors, long replies and
//! WebSockets.

pub mod admission;
pub mod auth;
pub mod body;
pub mod connection;
pub mod error;
pub mod extract;
pub mod json;
pub mod pieces;
pub mod socket;
mod validate;
