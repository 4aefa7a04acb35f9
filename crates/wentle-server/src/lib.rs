//! Wentle over HTTP, WebSocket and MCP.
//!
//! A [`Server`] speaks open-terminal's API and E2B's, and gives each user a sandbox made from one [`Template`].

// `service` has the users and their storage, and knows no protocol. The fronts `open_terminal`, `e2b`, `mcp` and
// `page` are built on it and on `http`, and not on each other.
mod e2b;
mod http;
mod mcp;
mod monitor;
mod open_terminal;
mod page;
mod router;
mod server;
mod service;
mod settings;

pub use mcp::{CallHooks, serve_mcp};
pub use server::{Server, StopError};
pub use service::{Imported, StartError, generate_key, import};
pub use settings::{Cluster, Limits, Mount, ObjectStore, Settings, Template};
