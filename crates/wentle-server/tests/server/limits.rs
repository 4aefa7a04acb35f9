//! The server's own limits, and its shutdown.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::commands::Process;
use crate::harness::{KEY, PATIENCE, TestServer, eventually, output, refusal, send};

async fn connect(server: &TestServer, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

/// All that the server sends before it closes the connection.
async fn rest(mut stream: TcpStream) -> String {
    let mut reply = Vec::new();
    _ = timeout(PATIENCE, stream.read_to_end(&mut reply)).await.unwrap();
    String::from_utf8_lossy(&reply).into()
}

fn post_head(headers: &str) -> String {
    format!("POST /execute HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {KEY}\r\n{headers}\r\n\r\n")
}

#[tokio::test]
async fn a_large_body_is_refused_however_it_is_sent() {
    let server = TestServer::setup().settings(|it| it.limits.body = 1000).start().await;
    let too_large = refusal(413, "The request body is larger than the limit of 1000 bytes");
    assert_eq!(server.post("/execute", json!({ "command": "#".repeat(8 << 20) })).await, too_large);
    let chunks = futures::stream::iter((0..100).map(|_| std::io::Result::Ok(vec![b' '; 100])));
    let chunked = server.request(Method::POST, "/execute").body(reqwest::Body::wrap_stream(chunks));
    assert_eq!(send(chunked).await, too_large);
    let announced = connect(&server, &post_head("content-length: 99999999999\r\nexpect: 100-continue")).await;
    assert!(rest(announced).await.starts_with("HTTP/1.1 413"));
    server.run(&"#".repeat(900)).await;
}

#[tokio::test]
async fn clients_that_dawdle_are_dropped_but_a_slow_command_is_not() {
    let patience = Duration::from_secs(1);
    let server = TestServer::setup().settings(|it| it.limits.client_patience = patience).start().await;
    let stalled_body = post_head("content-length: 10") + "{";
    let requests = ["", "GET /hea", "GET /health HTTP/1.1\r\nhost: x\r\n\r\n", &stalled_body];
    let replies = futures::future::join_all(requests.map(async |it| rest(connect(&server, it).await).await));
    let (replies, late) = tokio::join!(replies, server.run("sleep 1.5; echo late"));
    assert!(replies[2].starts_with("HTTP/1.1 200") && replies[3].starts_with("HTTP/1.1 408"), "{replies:?}");
    assert_eq!(late, "late\n");
}

#[tokio::test]
async fn connections_past_the_limit_are_turned_away() {
    let server = TestServer::setup().settings(|it| it.limits.connections = 1).start().await;
    let first = connect(&server, "").await;
    assert!(rest(connect(&server, "").await).await.ends_with("Maximum number of connections reached\"}"));
    drop(first);
    let request = "GET /health HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n";
    eventually(async || rest(connect(&server, request).await).await.starts_with("HTTP/1.1 200")).await;
}

#[tokio::test]
async fn commands_past_the_process_limit_are_refused() {
    let server = TestServer::setup().sandbox(|it| it.max_processes(2)).start().await;
    let [first, _second] = [Process::start(&server, "read").await, Process::start(&server, "read").await];
    let reply = server.post("/execute", json!({ "command": "true" })).await;
    assert_eq!(reply, refusal(429, "the sandbox has reached its process limit"));
    server.user("another").run("true").await;
    server.delete(&first.path).await;
    server.run("true").await;
}

#[tokio::test]
async fn a_log_keeps_its_end_and_says_that_it_was_cut() {
    let server = TestServer::setup().settings(|it| it.limits.log_size = 20_000).start().await;
    let reply = Process::start(&server, "seq 100000").await.end().await;
    let text = output(&reply);
    assert!(text.len() <= 20_000 && text.ends_with("99999\r\n100000\r\n"));
    assert_eq!((&reply["truncated"], &reply["exit_code"]), (&json!(true), &json!(0)));
}

#[tokio::test]
async fn a_users_floods_share_their_room_and_spare_short_outputs() {
    let server = TestServer::setup().settings(|it| it.limits.log_size = 8 << 20).start().await;
    let short = Process::start(&server, "seq 3000").await;
    let mut floods = Vec::new();
    for _ in 0..3 {
        floods.push(Process::start(&server, "printf '%7000000s'").await);
        floods.last().unwrap().status("wait=100&tail=1").await;
    }
    assert_eq!(floods[0].status("").await["truncated"], true);
    assert_eq!(short.end().await["truncated"], false);
}

#[tokio::test]
async fn the_oldest_finished_commands_are_forgotten() {
    let server = TestServer::start().await;
    let running = Process::start(&server, "read").await;
    for _ in 0..1030 {
        server.run(":").await;
    }
    assert_eq!(server.get("/execute").await.1.as_array().unwrap().len(), 1024);
    assert_eq!(running.status("").await["status"], "running");
}

#[tokio::test]
async fn shutdown_ends_commands_and_answers_those_who_wait() {
    let server = TestServer::start().await;
    let (client, request) = (server.clone(), json!({ "command": "trap 'echo bye; exit' TERM; : >up; read" }));
    let stop = async {
        server.run("until [[ -e up ]]; do sleep 0.01; done").await;
        server.stop().await;
    };
    let ((status, reply), ()) = tokio::join!(client.post("/execute?wait=100", request), stop);
    assert_eq!((status, &reply["status"], output(&reply)), (200, &json!("killed"), "bye\r\n".into()));
}
