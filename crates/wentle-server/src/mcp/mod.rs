//! The Model Context Protocol: tools for a model to work in a sandbox, over standard streams or HTTP.
//!
//! Nothing is kept in a connection. A sandbox has one [`toolbox::Toolbox`], and what is in that belongs to an *owner*:
//! over HTTP the `X-Session-Id`, and over standard streams the one client.

mod bash;
mod capture;
mod changes;
mod exec;
mod files;
mod handler;
mod http;
mod lines;
mod processes;
mod refusal;
mod shell;
mod stdio;
mod tool;
mod toolbox;
mod transcript;

pub use self::http::routes;
pub use self::stdio::{CallHooks, serve_mcp};
