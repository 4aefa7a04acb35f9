//! Wentle over HTTP, WebSocket and MCP.
//!
//! A [`Server`] speaks open-terminal's API, and gives each user a sandbox made from one [`Template`].

mod error;
mod files;
mod http;
mod remembered;
mod router;
mod server;
mod settings;
mod state;
mod users;

pub use error::StartError;
pub use server::Server;
pub use settings::{Limits, Mount, Settings, Template};
