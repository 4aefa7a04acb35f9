//! Long requests and replies, and many of them from one user.

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::commands::Process;
use crate::harness::{TestServer, eventually, output, refusal, send};

#[tokio::test]
async fn replies_in_many_pieces_are_whole() {
    let server = TestServer::start().await;
    let script = format!("seq 100000 # {}", "\"é\u{1}😀\\".repeat(20_000));
    let expected: String = (1..=100_000).map(|number| format!("{number}\r\n")).collect();
    let process = Process::start(&server, &script).await;
    let reply = process.end().await;
    assert!(reply["command"] == script && output(&reply) == expected && reply["truncated"] == false);
    assert_eq!(reply["next_offset"], reply["output"].as_array().unwrap().len());

    server.run("true").await;
    let (_, list) = server.get("/execute").await;
    assert!(list[0]["command"] == script && list[1]["command"] == "true");

    let (_, log) = server.get(&format!("{}/log", process.path)).await;
    let lines: Vec<Value> =
        log.as_str().unwrap().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let [start, entries @ .., end] = &lines[..] else { panic!("{lines:?}") };
    assert!(start["command"] == script && output(&json!({ "output": entries })) == expected);
    assert_eq!((&end["type"], &end["log_rotated"]), (&json!("end"), &json!(false)));
}

#[tokio::test]
async fn a_users_requests_are_limited_and_others_are_not_affected() {
    let server = TestServer::setup().settings(|it| it.limits.requests = 1).start().await;
    let ann = server.user("ann");
    ann.run("truncate -s 1T huge").await;
    let download = ann.request(Method::GET, "/files/view?path=huge").send().await.unwrap();
    assert_eq!(ann.get("/execute").await, refusal(429, "Maximum number of requests in progress (1) reached"));
    server.user("bob").run("true").await;
    drop(download);
    eventually(async || ann.get("/execute").await.0 == 200).await;
}

#[tokio::test]
async fn unknown_fields_are_ignored_at_any_size_and_known_ones_are_limited() {
    let server = TestServer::start().await;
    let many = vec![""; 100_001];
    let body = json!({ "a": many, "path": "file", "content": "[{,".repeat(100_000), "z": 1 });
    assert_eq!(server.post("/files/write", body).await.1["size"], 300_000);
    assert_eq!(server.post("/api/terminals", json!({ "a": many, "shared": true })).await.1["shared"], true);
    let too_many = refusal(413, "The request body has more than the limit of 100000 values");
    assert_eq!(server.post("/files/archive", json!({ "paths": many })).await, too_many);
    assert_eq!(server.post("/execute", json!(many)).await, too_many);
    let cut_short =
        server.request(Method::POST, "/execute").body(format!("{{\"a\": [{}", "0,".repeat(100_001)));
    assert_eq!(send(cut_short).await.1["detail"][0]["type"], "json_invalid");
}

#[tokio::test]
async fn a_refusal_does_not_repeat_a_long_input() {
    let server = TestServer::start().await;
    let long = "x/".repeat(100_000);
    let cases = [
        ("/files/mkdir", json!({ "path": long }), 400),
        ("/files/write", json!({ "content": long }), 422),
        ("/execute", json!({ "command": [long] }), 422),
        ("/execute", json!({ "command": "", "env": { &long: 1 } }), 422),
        ("/execute", json!({ "command": "", "env": { format!("={long}"): "" } }), 400),
    ];
    for (path, body, expected) in cases {
        let (status, reply) = server.post(path, body).await;
        assert!(status == expected && reply.to_string().len() < 20_000, "{path}: {status}");
    }
}

#[tokio::test]
async fn bodies_of_unknown_length_do_not_wait_for_each_others_commands() {
    let server = TestServer::start().await;
    let run = async |name| {
        let script =
            format!(": >{name}; until [[ -e a && -e b ]]; do sleep 0.01; done #{}", " ".repeat(200_000));
        let chunks = futures::stream::iter([std::io::Result::Ok(json!({ "command": script }).to_string())]);
        send(server.request(Method::POST, "/execute?wait=100").body(reqwest::Body::wrap_stream(chunks))).await
    };
    for (_, reply) in join_all(["a", "b"].map(run)).await {
        assert_eq!(reply["exit_code"], 0);
    }
}

#[tokio::test]
async fn the_scripts_of_running_commands_are_limited() {
    let server = TestServer::start().await;
    let request = json!({ "command": format!("exec cat #{}", " ".repeat(2_000_000)) });
    for _ in 0..17 {
        assert_eq!(
            server.request(Method::POST, "/execute").body(request.to_string()).send().await.unwrap().status(),
            200
        );
    }
    let refused = refusal(429, "The running commands have more than 32 MiB of script");
    assert_eq!(server.post("/execute", request).await, refused);
}
