//! The MCP tools, over HTTP. `tests/peers` has the official client, and standard streams.

mod bash;
mod changes;
mod exec;
mod files;
mod transport;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::{Client, send};

impl Client {
    fn mcp(&self, message: Value) -> RequestBuilder {
        self.request(Method::POST, "/mcp")
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .body(message.to_string())
    }

    /// The whole JSON-RPC reply to a request whose id is 1.
    async fn rpc(&self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let (status, events) = send(self.mcp(request)).await;
        assert_eq!(status, 200, "{events}");
        let mut data = events.as_str().unwrap().lines().filter_map(|line| line.strip_prefix("data: "));
        serde_json::from_str(data.next_back().unwrap()).unwrap()
    }

    /// Makes a call and cancels it once its command [is ready](Self::until_ready). It must get no answer.
    async fn call_and_cancel(&self, tool: &str, arguments: Value) {
        let params = json!({ "name": tool, "arguments": arguments });
        let call = self.mcp(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
        let ((status, events), ()) = tokio::join!(send(call), async {
            self.until_ready().await;
            self.cancel().await;
        });
        assert!(status == 200 && !events.as_str().unwrap().contains("data:"), "{events}");
    }

    /// Cancels the request whose id is 1.
    async fn cancel(&self) {
        let notice =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
        assert_eq!(send(self.mcp(notice)).await.0, 202);
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await["result"].take()
    }

    /// The text of a call that must succeed.
    pub async fn text(&self, tool: &str, arguments: Value) -> String {
        text_of(&self.call(tool, arguments).await, false)
    }

    /// The text of a call that must fail.
    async fn failure(&self, tool: &str, arguments: Value) -> String {
        text_of(&self.call(tool, arguments).await, true)
    }

    pub async fn bash(&self, command: &str) -> String {
        self.text("bash", json!({ "command": command })).await
    }

    /// Waits until a command has done `echo > /tmp/ready`, and in a shell of its own.
    async fn until_ready(&self) {
        self.session("observer").bash("until [ -e /tmp/ready ]; do sleep 0.01; done; rm /tmp/ready").await;
    }
}

fn text_of(result: &Value, is_error: bool) -> String {
    assert_eq!(result["isError"], is_error, "{result}");
    result["content"][0]["text"].as_str().unwrap().into()
}
