//! Wentle over HTTP, WebSocket and MCP.
