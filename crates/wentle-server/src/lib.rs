//! Wentle over HTTP, WebSocket and MCP.
//!
//! A [`Server`] speaks open-terminal's API, and gives each user a sandbox made from one [`Template`].

mod commands;
mod decoder;
mod description;
mod directory;
mod discovery;
mod error;
mod files;
mod hex;
mod http;
mod mcp;
mod openapi;
mod page;
mod process;
mod remembered;
mod router;
mod server;
mod settings;
mod state;
mod terminals;
mod tidy;
mod users;

pub use error::StartError;
pub use http::auth::generate_key;
pub use mcp::{CallHooks, serve_mcp};
pub use server::Server;
pub use settings::{Limits, Mount, Settings, Template};
