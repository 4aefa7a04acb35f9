//! `exec_command` and `write_stdin`.

use serde_json::{Value, json};

use super::text_of;
use crate::harness::{Client, TestServer};

/// The structured result of a call that returns on an event, however slow the machine is.
async fn chunk(client: &Client, tool: &str, mut arguments: Value) -> Value {
    arguments["yield_time_ms"] = 300_000.into();
    let mut result = client.call(tool, arguments).await;
    text_of(&result, false);
    let chunk = result["structuredContent"].take();
    assert!(chunk["exit_code"].is_u64() || chunk["waiting_for_input"] == true, "it ran out of time: {chunk}");
    chunk
}

async fn on_terminal(client: &Client, cmd: &str) -> Value {
    chunk(client, "exec_command", json!({ "cmd": cmd, "tty": true })).await
}

async fn type_into(client: &Client, earlier: &Value, chars: &str) -> Value {
    chunk(client, "write_stdin", json!({ "session_id": earlier["session_id"], "chars": chars })).await
}

/// Starts a command that is still running when the call returns.
async fn leave_running(client: &Client, cmd: &str, tty: bool) -> Value {
    let arguments = json!({ "cmd": cmd, "tty": tty, "yield_time_ms": 0 });
    let chunk = client.call("exec_command", arguments).await["structuredContent"].take();
    assert!(chunk["session_id"].is_u64() && chunk["waiting_for_input"] == false, "{chunk}");
    chunk
}

#[tokio::test]
async fn a_result_has_codexs_lines_and_fields() {
    let server = TestServer::start().await;
    let cmd = "pwd; echo $0 >&2; cat; exit 3";
    let arguments = json!({ "cmd": cmd, "workdir": "/tmp", "shell": "sh", "yield_time_ms": 30_000 });
    let result = server.call("exec_command", arguments).await;
    let fields = &result["structuredContent"];
    let (id, time) = (fields["chunk_id"].as_str().unwrap(), fields["wall_time_seconds"].as_f64().unwrap());
    assert_eq!(
        text_of(&result, false),
        format!(
            "Chunk ID: {id}\nWall time: {time:.4} seconds\nProcess exited with code 3\nOutput:\n/tmp\nsh\n"
        )
    );
    assert_eq!((id.len(), &fields["exit_code"], &fields["output"]), (6, &json!(3), &json!("/tmp\nsh\n")));
    assert!(fields.get("session_id").is_none() && fields.get("original_token_count").is_none());
}

#[tokio::test]
async fn each_write_returns_with_its_own_answer() {
    let server = TestServer::start().await;
    let first = on_terminal(&server, "while read -p '? ' n; do echo $n | tr 0-9 a-j; done; echo end").await;
    assert_eq!(first["output"], "? ");
    for number in 0..200 {
        let letters: String = number.to_string().bytes().map(|digit| (digit - b'0' + b'a') as char).collect();
        let answer = type_into(&server, &first, &format!("{number}\n")).await;
        assert_eq!(answer["output"], format!("{number}\r\n{letters}\r\n? "));
    }
    let last = type_into(&server, &first, "\u{4}").await;
    assert_eq!((&last["output"], &last["exit_code"]), (&json!("end\r\n"), &json!(0)));
    let gone = server.failure("write_stdin", json!({ "session_id": first["session_id"] })).await;
    assert!(gone.starts_with("unknown session ID"), "{gone}");
}

#[tokio::test]
async fn what_looks_like_a_prompt_is_not_taken_for_one() {
    let server = TestServer::start().await;
    let done = on_terminal(&server, "printf 'Password: '; sleep 0.3; echo no").await;
    assert_eq!((&done["output"], &done["exit_code"]), (&json!("Password: no\r\n"), &json!(0)));
}

#[tokio::test]
async fn ctrl_c_interrupts_with_or_without_a_terminal() {
    let server = TestServer::start().await;
    for tty in [true, false] {
        let running = leave_running(&server, "echo > /tmp/ready; while :; do :; done", tty).await;
        server.until_ready().await;
        if !tty {
            let typing = json!({ "session_id": running["session_id"], "chars": "y\n" });
            assert!(server.failure("write_stdin", typing).await.contains("tty=true"));
        }
        assert_eq!(type_into(&server, &running, "\u{3}").await["exit_code"], 130);
    }

    let shell = on_terminal(&server, "bash").await;
    type_into(&server, &shell, "cat\n").await;
    type_into(&server, &shell, "\u{3}").await;
    let status = type_into(&server, &shell, "echo status $?\n").await;
    let output = status["output"].as_str().unwrap();
    assert!(output.contains("status 130\r\n") && !output.contains('\x1b'), "{output:?}");
}

#[tokio::test]
async fn a_character_waits_for_its_last_byte() {
    let server = TestServer::start().await;
    let first = on_terminal(&server, r"stty -echo; printf 'a\342\202'; read; printf '\254\342'").await;
    assert_eq!(first["output"], "a");
    assert_eq!(type_into(&server, &first, "\n").await["output"], "€\u{fffd}");
}

#[tokio::test]
async fn long_output_keeps_its_true_head_and_tail() {
    let server = TestServer::start().await;
    let cut = chunk(&server, "exec_command", json!({ "cmd": "seq 2000000", "max_output_tokens": 100 })).await;
    let output = cut["output"].as_str().unwrap();
    assert!(output.starts_with("Total output lines: 2000000\n\n1\n2\n3\n"), "{output}");
    assert!(output.ends_with("\n1999999\n2000000\n") && output.len() <= 400, "{output}");
    assert_eq!(cut["original_token_count"], 14_888_896 / 4);
}

#[tokio::test]
async fn a_job_in_the_background_can_go_on_printing() {
    let server = TestServer::start().await;
    let cmd = "mkfifo go; { read < go; seq 200000 && echo > /tmp/ready; } &";
    assert_eq!(chunk(&server, "exec_command", json!({ "cmd": cmd })).await["exit_code"], 0);
    server.bash("echo > go").await;
    server.until_ready().await;
}

#[tokio::test]
async fn input_that_is_not_read_is_reported() {
    let server = TestServer::start().await;
    let running = leave_running(&server, "sleep 1000", true).await;
    let arguments = json!({ "session_id": running["session_id"], "chars": "line\n".repeat(100_000) });
    let text = server.text("write_stdin", arguments).await;
    assert!(text.contains("of 500000 bytes were typed: the command is not reading its input"), "{text}");
}

#[tokio::test]
async fn a_cancelled_command_is_found_again_with_all_its_output() {
    let server = TestServer::start().await;
    let cmd = "mkfifo go; echo one; echo > /tmp/ready; read < go; echo two";
    server.call_and_cancel("exec_command", json!({ "cmd": cmd, "yield_time_ms": 30_000 })).await;
    let next = chunk(&server, "exec_command", json!({ "cmd": "echo > go" })).await;
    let id: u64 = next["notes"][0].as_str().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    let found = chunk(&server, "write_stdin", json!({ "session_id": id })).await;
    assert_eq!((&found["output"], found.get("notes")), (&json!("one\ntwo\n"), None));
}

#[tokio::test]
async fn the_sixty_fifth_command_is_refused_until_one_ends() {
    let server = TestServer::start().await;
    let first = on_terminal(&server, "read").await;
    for _ in 1..64 {
        on_terminal(&server, "read").await;
    }
    let refusal = server.failure("exec_command", json!({ "cmd": "true" })).await;
    assert!(refusal.starts_with("64 commands are running"), "{refusal}");
    type_into(&server, &first, "\n").await;
    assert_eq!(on_terminal(&server, "true").await["exit_code"], 0);
}

#[tokio::test]
async fn a_server_is_running_and_listening_on_every_front() {
    let server = TestServer::start().await;
    let serve =
        |port| format!("nc -l {port} < <(until ss -ltn | grep -q :{port}; do :; done; echo >/tmp/ready)");
    let started = leave_running(&server, &serve(8000), true).await;
    server.until_ready().await;
    let poll = json!({ "session_id": started["session_id"], "chars": " " });
    let result = server.call("write_stdin", poll).await;
    assert_eq!(result["structuredContent"]["listening_ports"], json!([8000]));
    assert!(text_of(&result, false).contains("\nNote: the command is listening on port 8000\n"));

    let id = server.post("/execute", json!({ "command": serve(8001) })).await.1["id"].take();
    server.until_ready().await;
    let status = server.get(&format!("/execute/{}/status", id.as_str().unwrap())).await.1;
    assert_eq!((&status["status"], &status["listening_ports"]), (&json!("running"), &json!([8001])));

    // Its program is compiled by now, so it listens long before the call returns.
    let text = server.text("bash", json!({ "command": "nc -l 8002", "yield_time_ms": 2000 })).await;
    assert!(text.starts_with("[still running") && text.contains(", and listening on port 8002;"), "{text}");
}
