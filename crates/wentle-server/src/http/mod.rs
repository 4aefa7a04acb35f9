//! What the fronts on HTTP share: connections, the key, each user's allowance, input, errors and long replies.

pub mod admission;
pub mod auth;
pub mod body;
pub mod connection;
pub mod error;
pub mod extract;
pub mod json;
pub mod pieces;
mod validate;
