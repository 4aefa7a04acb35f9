//! What all routes have in common: connections, the key, bodies and the reading of input.

pub mod auth;
pub mod body;
pub mod connection;
pub mod extract;
mod validate;
