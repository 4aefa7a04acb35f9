//! The server, through its HTTP, WebSocket and MCP interfaces.

mod harness;
