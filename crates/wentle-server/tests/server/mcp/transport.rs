//! What is common to the tools: the key, ownership, arguments and the handshake.

use serde_json::json;

use crate::harness::{TestServer, refusal, send};

#[tokio::test]
async fn the_key_is_needed_and_any_host_name_will_do() {
    let server = TestServer::start().await;
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    assert_eq!(send(server.without("authorization").mcp(ping)).await, refusal(401, "Invalid API key"));
    assert_eq!(server.header("host", "wentle.example:8000").bash("echo hi").await, "hi\n");
}

#[tokio::test]
async fn an_origin_must_be_loopback_or_named() {
    let origins = ["*", "https://app.example/"].map(String::from);
    let server = TestServer::setup().settings(|it| it.cors_origins = origins.into()).start().await;
    let cases = [
        ("http://localhost:6274", 200),
        ("http://[::1]", 200),
        ("https://app.example", 200),
        ("https://app.example:8443", 403),
        ("http://localhost.example", 403),
        ("null", 403),
        ("*", 403),
    ];
    for (origin, status) in cases {
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
        assert_eq!(send(server.header("origin", origin).mcp(ping)).await.0, status, "{origin}");
    }
}

#[tokio::test]
async fn the_handshake_describes_the_sandbox_and_every_argument() {
    let server = TestServer::setup().sandbox(|sandbox| sandbox.current_dir("/tmp")).start().await;
    let client = json!({ "name": "test", "version": "0" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let reply = server.rpc("initialize", hello).await;
    assert_eq!(reply["result"]["protocolVersion"], "2025-06-18");
    assert!(reply["result"]["instructions"].as_str().unwrap().contains("/tmp"), "{reply}");

    let reply = server.rpc("tools/list", json!({})).await;
    let tools = reply["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(
        names,
        ["exec_command", "write_stdin", "bash", "read_file", "write_file", "edit_file", "show_changes"]
    );
    for tool in tools {
        assert_ne!(tool["description"], "");
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert!(property["type"].is_string() && property["description"].is_string(), "{property}");
        }
    }
}

#[tokio::test]
async fn nobody_reaches_anothers_commands_shell_or_files() {
    let server = TestServer::start().await;
    let owner = server.user("ann").session("chat");
    owner.bash("x=secret; echo secret > file").await;
    let started = owner.call("exec_command", json!({ "cmd": "read", "tty": true })).await;
    let typing = json!({ "session_id": started["structuredContent"]["session_id"], "chars": "\n" });
    for other in [owner.user("bob"), owner.session("another"), owner.without("x-user-id")] {
        let failure = other.failure("write_stdin", typing.clone()).await;
        assert!(failure.starts_with("unknown session ID") && !failure.contains("\"read\""), "{failure}");
        assert_eq!(other.bash("echo \"<$x>\"").await, "<>\n");
    }
    assert!(owner.user("bob").failure("read_file", json!({ "path": "file" })).await.contains("No such file"));
    assert_eq!(owner.session("another").text("read_file", json!({ "path": "file" })).await, "secret\n");
    owner.text("write_stdin", typing).await;
}

#[tokio::test]
async fn a_notice_cancels_only_its_own_clients_call() {
    let server = TestServer::start().await;
    let client = server.header("mcp-session-id", "1");
    let (text, ()) = tokio::join!(client.bash("mkfifo go; echo > /tmp/ready; cat go"), async {
        server.until_ready().await;
        for other in [client.header("mcp-session-id", "2"), client.session("another"), client.user("bob")] {
            other.cancel().await;
        }
        server.session("another").bash("echo finished > go").await;
    });
    assert_eq!(text, "finished\n");
}

#[tokio::test]
async fn hanging_up_cancels_a_call() {
    let server = TestServer::start().await;
    tokio::select! {
        text = server.bash("echo one; echo > /tmp/ready; sleep 1000") => panic!("{text}"),
        () = server.until_ready() => {}
    }
    assert_eq!(server.bash("echo two").await, "one\n[the previous command was cancelled here]\ntwo\n");
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let server = TestServer::start().await;
    let cases = [
        ("exec_command", json!({}), "missing field `cmd`"),
        ("exec_command", json!({ "cmd": ["ls"] }), "cmd: invalid type"),
        ("exec_command", json!({ "cmd": "a\0b" }), "NUL"),
        ("exec_command", json!({ "cmd": "ls", "workdir": "/nowhere" }), "cannot enter /nowhere"),
        ("exec_command", json!({ "cmd": "ls", "shell": "zsh" }), "zsh: command not found"),
        ("write_stdin", json!({ "session_id": -1 }), "session_id: invalid value"),
        ("bash", json!({ "command": "a\0b" }), "NUL"),
        ("bash", json!({}), "needs `command`"),
        ("bash", json!({ "command": "ls", "timeout": 5 }), "unknown field `timeout`"),
        ("bash", json!({ "command": "ls", "timeout_ms": 0 }), "`timeout_ms` must be"),
        ("read_file", json!({ "path": "a", "offset": 0 }), "offset: invalid value"),
    ];
    for (tool, arguments, cause) in cases {
        let failure = server.failure(tool, arguments).await;
        assert!(failure.contains(cause), "{failure}");
    }
    let habits =
        json!({ "command": "echo hi", "restart": null, "timeout_ms": 60_000.0, "description": "Greet" });
    assert_eq!(server.text("bash", habits).await, "hi\n");
    assert_eq!(server.rpc("tools/call", json!({ "name": "nothing" })).await["error"]["code"], -32602);
}
