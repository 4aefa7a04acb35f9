//! The server, through its HTTP, WebSocket and MCP interfaces.

mod allowance;
mod commands;
mod data_dir;
mod files;
mod harness;
mod layers;
mod limits;
mod lockouts;
mod mcp;
mod ports;
mod protocol;
mod search;
mod terminals;
mod users;
