//! What all routes have in common: connections, the key, each user's allowance, input and long replies.

pub mod admission;
pub mod auth;
pub mod body;
pub mod connection;
pub mod extract;
pub mod json;
pub mod pieces;
mod validate;
