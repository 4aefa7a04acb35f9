//! `/ports`, `/proxy` and the page's links, with `nc` as the server.

use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::{Client, KEY, TestServer, eventually, refusal};

/// Answers one request on port 8000 by running `reply`, and keeps the request's head in the file `head`.
async fn serve_once(client: &Client, reply: &str) {
    eventually(async || client.get("/ports").await.1["ports"] == json!([])).await;
    let handler =
        format!(r#"while read -r line && [[ $line != $'\r' ]]; do echo "$line"; done >head; {reply}"#);
    let command = format!("rm -f pipe; mkfifo pipe; nc -N -l 8000 <pipe | {{ {handler}; }} >pipe");
    client.post("/execute", json!({ "command": command })).await;
    eventually(async || client.get("/ports").await.1["ports"][0]["port"] == 8000).await;
}

#[tokio::test]
async fn a_request_reaches_its_own_users_server_without_saying_who_sent_it() {
    let server = TestServer::start().await;
    let ann = server.user("ann").session("chat").header("cookie", "token=1").header("accept", "text/x-kept");
    let head = r"HTTP/1.0 201 OK\r\nSet-Cookie: a=b\r\nLocation: /c/\r\nContent-Length: 4\r\n\r\n";
    serve_once(&ann, &format!("printf '{head}'; head -c 4")).await;
    assert_eq!(ann.get("/ports").await.1["ports"][0]["process"], "nc");
    assert_eq!(server.user("bob").get("/ports").await.1, json!({ "ports": [] }));
    assert_eq!(server.user("bob").get("/proxy/8000/").await, refusal(404, "Port not found"));
    assert_eq!(ann.get("/proxy/65536/").await.0, 422);

    let reply = ann.request(Method::PUT, "/proxy/8000/a%20b/c?d=e").body("ping").send().await.unwrap();
    let header = |name| reply.headers().get(name).map(|value| value.to_str().unwrap());
    assert_eq!(
        (reply.status().as_u16(), header("set-cookie"), header("location")),
        (201, None, Some("./../c/"))
    );
    assert_eq!(header("content-security-policy"), Some("sandbox allow-scripts allow-forms allow-downloads"));
    assert_eq!(reply.text().await.unwrap(), "ping");
    assert_eq!(
        ann.run(r"tr -d '\r' <head | LC_ALL=C sort").await,
        "PUT /a%20b/c?d=e HTTP/1.1\naccept: text/x-kept\ncontent-length: 4\nhost: localhost:8000\n"
    );

    serve_once(&ann, "echo not HTTP").await;
    assert_eq!(ann.get("/proxy/8000").await.0, 502);
}

#[tokio::test]
async fn a_websocket_is_passed_through() {
    let server = TestServer::start().await;
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    serve_once(&server, &format!("printf 'HTTP/1.1 101 OK\r\n{upgrade}'; head -c 4 | tr i o")).await;
    let mut stream = TcpStream::connect(server.address).await.unwrap();
    let request = format!("GET /proxy/8000/ HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {KEY}\r\n{upgrade}");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut seen = Vec::new();
    while !seen.ends_with(b"\r\n\r\n") {
        seen.push(stream.read_u8().await.unwrap());
    }
    assert!(seen.starts_with(b"HTTP/1.1 101"), "{}", seen.escape_ascii());
    stream.write_all(b"ping").await.unwrap();
    assert_eq!(stream.read_u32().await.unwrap().to_be_bytes(), *b"pong");
    assert!(server.run("cat head").await.contains("upgrade: websocket"));
}

#[tokio::test]
async fn a_link_needs_no_key_and_reaches_only_its_port() {
    let server = TestServer::start().await;
    let (ann, stranger) = (server.user("ann"), server.without("authorization"));
    serve_once(&ann, r"printf 'HTTP/1.0 200 OK\r\n\r\nhello'").await;
    assert_eq!(stranger.post("/page/api/ports/8000", json!({})).await.0, 401);
    assert_eq!(stranger.get("/page/ports/guess/").await, refusal(404, "This link has expired"));
    let cases = [(server.user("bob"), 8000, 404), (ann.clone(), 8001, 404), (ann, 8000, 200)];
    for (client, port, status) in cases {
        let (_, made) = client.post(&format!("/page/api/ports/{port}"), json!({})).await;
        assert_eq!(stranger.user("ann").get(&made["link"].as_str().unwrap()[1..]).await.0, status);
    }
}
