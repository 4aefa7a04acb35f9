//! The server, through its HTTP, WebSocket and MCP interfaces.

mod commands;
mod files;
mod harness;
mod limits;
mod mcp;
mod protocol;
mod terminals;
mod users;
