//! The `/execute` routes.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, TestServer, eventually, output, refusal};

/// A command that has been started.
pub struct Process {
    client: Client,
    pub path: String,
}

impl Process {
    pub async fn start(client: &Client, command: &str) -> Self {
        let (status, reply) = client.post("/execute", json!({ "command": command })).await;
        assert_eq!(status, 200, "{reply}");
        Self { client: client.clone(), path: format!("/execute/{}", reply["id"].as_str().unwrap()) }
    }

    pub async fn status(&self, query: &str) -> Value {
        let (status, reply) = self.client.get(&format!("{}/status?{query}", self.path)).await;
        assert_eq!(status, 200, "{reply}");
        reply
    }

    pub async fn end(&self) -> Value {
        self.status("wait=100").await
    }

    pub async fn until_it_says(&self, text: &str) {
        eventually(async || output(&self.status("").await).contains(text)).await;
    }

    pub async fn send(&self, input: &str) -> (u16, Value) {
        self.client.post(&format!("{}/input", self.path), json!({ "input": input })).await
    }
}

fn outcome(result: &Value) -> (&str, i64) {
    (result["status"].as_str().unwrap(), result["exit_code"].as_i64().unwrap())
}

#[tokio::test]
async fn a_result_has_the_known_shape() {
    let server = TestServer::start().await;
    let (status, reply) =
        server.post("/execute?wait=100", json!({ "command": "echo hello", "wait": 9 })).await;
    let id = reply["id"].as_str().unwrap();
    let mut summary = json!({
        "id": id, "command": "echo hello", "status": "done", "exit_code": 0, "log_path": format!("/execute/{id}/log"),
    });
    assert_eq!(server.get("/execute").await, (200, json!([summary])));
    summary["cwd"] = "/workspace".into();
    summary["output"] = json!([{ "type": "output", "data": "hello\r\n" }]);
    (summary["next_offset"], summary["truncated"]) = (1.into(), false.into());
    assert_eq!((status, &reply), (200, &summary));
    assert_eq!(id.split('-').map(str::len).collect::<Vec<_>>(), [8, 6, 6]);

    let log = server.get(reply["log_path"].as_str().unwrap()).await.1;
    let lines: Vec<Value> = log.as_str().unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines.iter().map(|line| &line["type"]).collect::<Vec<_>>(), ["start", "output", "end"]);
    assert_eq!((&lines[1]["data"], &lines[2]["exit_code"]), (&json!("hello\r\n"), &json!(0)));
}

#[tokio::test]
async fn output_is_whole_when_the_command_is_done() {
    let server = TestServer::start().await;
    assert_eq!(server.run("echo START; sleep 0.2; echo END >&2").await, "START\nEND\n");
    assert_eq!(server.run("printf '€%.0s' {1..5000}").await, "€".repeat(5000));
    assert_eq!(server.run(r"printf '\xe2\x82'; sleep 0.1; printf '\xac\xff\xe2'").await, "€\u{fffd}\u{fffd}");
    let numbers: String = (1..=200_000).map(|number| format!("{number}\n")).collect();
    assert!(server.run("seq 200000 > >(cat)").await == numbers);
}

#[tokio::test]
async fn the_directory_and_variables_are_the_requests() {
    let server = TestServer::start().await;
    let chat = server.session("chat");
    server.run("mkdir -p a/b").await;
    chat.post("/files/cwd", json!({ "path": "a" })).await;
    let request =
        json!({ "command": "echo $PWD $X; stty size", "cwd": "b/../b", "env": { "X": "$(id) 'y" } });
    let reply = chat.post("/execute?wait=100", request).await.1;
    assert_eq!(output(&reply), "/workspace/a/b $(id) 'y\r\n24 80\r\n");
    assert_eq!(reply["cwd"], "/workspace/a/b");
    assert_eq!(chat.run("cd /tmp").await + &chat.run("pwd").await, "/workspace/a\n");
    assert_eq!(server.run("pwd").await, "/workspace\n");
    assert_eq!(chat.user("another").run("pwd").await, "/workspace\n");
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause() {
    let server = TestServer::start().await;
    let cases = [
        (json!({ "command": "true", "cwd": "missing" }), "/workspace/missing: No such file"),
        (json!({ "command": "true", "cwd": "/etc/passwd" }), "Not a directory"),
        (json!({ "command": "true", "cwd": "a\0b" }), "NUL"),
        (json!({ "command": "a\0b" }), "NUL"),
        (json!({ "command": "true", "env": { "A=B": "" } }), "name of a variable"),
        (json!({ "command": "#".repeat(3 << 20) }), "too long"),
    ];
    for (request, cause) in cases {
        let (status, reply) = server.post("/execute", request).await;
        assert!(status == 400 && reply["detail"].as_str().unwrap().contains(cause), "{cause}: {reply}");
    }
    assert_eq!(server.get("/execute").await.1, json!([]));
    assert_eq!(server.get("/execute/%ff/status").await, refusal(404, "Process not found"));
}

#[tokio::test]
async fn input_reaches_an_interactive_shell() {
    let server = TestServer::start().await;
    let bash = Process::start(&server, "bash").await;
    assert_eq!(bash.send(r"echo IN''SIDE\n").await, (200, json!({ "status": "ok" })));
    bash.until_it_says("INSIDE\r\n").await;
    let (status, reply) = bash.send("oops\\").await;
    assert!(status == 400 && reply["detail"].as_str().unwrap().contains("lone backslash"), "{reply}");
    bash.send("exit 3\n").await;
    assert_eq!(outcome(&bash.end().await), ("done", 3));
    assert_eq!(bash.send("x").await, refusal(400, "Process has already exited"));
}

#[tokio::test]
async fn ctrl_c_interrupts_and_ctrl_d_ends_the_input() {
    let server = TestServer::start().await;
    for (command, key, code) in [("sleep 1000", r"\x03", -2), ("cat", "\x04", 0)] {
        let process = Process::start(&server, command).await;
        process.send(key).await;
        assert_eq!(outcome(&process.end().await), ("done", code));
    }
}

#[tokio::test]
async fn offsets_and_tails_count_entries() {
    let server = TestServer::start().await;
    let process = Process::start(&server, "stty -echo; for word in a b c; do echo $word; read; done").await;
    for word in ["a", "b", "c"] {
        process.until_it_says(word).await;
        assert_eq!(process.status("wait=0.01").await["exit_code"], Value::Null);
        process.send("\n").await;
    }
    let cases =
        [("offset=1", "b\r\nc\r\n", false), ("tail=1", "c\r\n", true), ("offset=99&tail=null", "", false)];
    for (query, text, truncated) in cases {
        let reply = process.status(&format!("wait=100&{query}")).await;
        assert_eq!((output(&reply), &reply["next_offset"]), (text.into(), &json!(3)));
        assert_eq!(reply["truncated"], truncated);
    }
}

#[tokio::test]
async fn a_kill_always_ends_the_command() {
    let server = TestServer::start().await;
    let cases = [
        ("echo up; sleep 1000 | cat", "", -15),
        ("echo up; sleep 1000", "?force=True", -9),
        ("trap 'exit 7' TERM; echo up; read", "", 7),
        ("echo up; kill -STOP $$", "", -15),
        ("trap '' TERM; echo up; sleep 1000", "", -9),
    ];
    for (command, query, code) in cases {
        let process = Process::start(&server, command).await;
        process.until_it_says("up").await;
        for _ in 0..2 {
            let reply = server.delete(&format!("{}{query}", process.path)).await;
            assert_eq!(reply, (200, json!({ "status": "killed" })));
            assert_eq!(outcome(&process.status("").await), ("killed", code), "{command}");
        }
    }
}

#[tokio::test]
async fn background_processes_hold_nobody_up_and_lose_nothing() {
    let server = TestServer::start().await;
    server.run("mkfifo /tmp/loud /tmp/quiet").await;
    let loud = Process::start(&server, "cat /tmp/loud & echo early").await;
    let quiet = Process::start(&server, "cat /tmp/quiet >copy 2>&1 &").await;
    assert_eq!(output(&loud.end().await), "early\r\n");
    assert_eq!(outcome(&quiet.end().await), ("done", 0));
    server
        .run("echo late >/tmp/loud; echo kept >/tmp/quiet; until grep -q kept copy; do sleep 0.01; done")
        .await;
    loud.until_it_says("early\r\nlate\r\n").await;

    let sleeper = Process::start(&server, "sleep 1000 >/dev/null 2>&1 & echo $! >pid").await;
    sleeper.end().await;
    server.delete(&sleeper.path).await;
    server.run("! kill -0 $(<pid)").await;
    assert_eq!(outcome(&sleeper.end().await), ("done", 0));
}

#[tokio::test]
async fn the_default_wait_and_the_timeout_apply() {
    let setup = TestServer::setup().settings(|it| it.default_wait = Duration::from_secs(100));
    let server = setup.sandbox(|it| it.timeout(Duration::from_millis(500))).start().await;
    let request = json!({ "command": "read" });
    assert_eq!(server.post("/execute?wait=0", request.clone()).await.1["status"], "running");
    let reply = server.post("/execute", request).await.1;
    assert_eq!((outcome(&reply), &reply["limit"]), (("killed", -9), &json!("time limit")));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn requests_with_one_idempotency_key_run_once() {
    let server = TestServer::start().await;
    let (keyed, request) =
        (server.header("idempotency-key", "k"), json!({ "command": "echo x >>runs; cat runs" }));
    let racers = (0..32).map(|_| {
        let (keyed, request) = (keyed.clone(), request.clone());
        tokio::spawn(async move { keyed.post("/execute?wait=100", request).await })
    });
    let replies: Vec<_> = join_all(racers).await.into_iter().map(Result::unwrap).collect();
    assert_eq!(output(&replies[0].1), "x\r\n");
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    assert_eq!(keyed.post("/execute", request.clone()).await, replies[0]);

    let (status, reply) = keyed.post("/execute", json!({ "command": "echo y >>runs" })).await;
    assert_eq!((status, &reply["detail"][0]["loc"]), (422, &json!(["header", "Idempotency-Key"])));
    assert_eq!(server.run("cat runs").await, "x\n");
    assert_ne!(keyed.user("another").post("/execute", request).await.1["id"], replies[0].1["id"]);
}

#[tokio::test]
async fn a_key_outlives_its_result_but_not_a_refusal() {
    let brief = Duration::from_millis(50);
    let setup =
        TestServer::setup().settings(|it| (it.limits.record_lifetime, it.limits.idle) = (brief, brief));
    let server = setup.start().await;
    let (keyed, request) =
        (server.header("idempotency-key", "k"), json!({ "command": "echo x >>runs", "cwd": "d" }));
    assert_eq!(keyed.post("/execute", request.clone()).await.0, 400);
    server.run("mkdir d").await;
    assert_eq!(keyed.post("/execute", request.clone()).await.0, 200);
    eventually(async || server.get("/execute").await.1 == json!([])).await;
    assert_eq!(keyed.post("/execute", request).await.0, 410);
    assert_eq!(server.run("cat d/runs").await, "x\n");
}
