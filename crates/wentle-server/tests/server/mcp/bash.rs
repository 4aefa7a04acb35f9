//! The persistent `bash` tool.

use std::time::Duration;

use serde_json::json;

use crate::harness::{Client, TestServer};

/// Runs a command that outlasts its call, and returns its session ID.
async fn leave_running(client: &Client, command: &str) -> u64 {
    let text = client
        .text("bash", json!({ "command": format!("echo > /tmp/ready; {command}"), "yield_time_ms": 0 }))
        .await;
    client.until_ready().await;
    text.split_once("[still running with session ID ").unwrap().1.split(';').next().unwrap().parse().unwrap()
}

#[tokio::test]
async fn state_carries_over_until_a_restart() {
    let server = TestServer::start().await;
    assert_eq!(server.bash("cd /tmp; x=1; f() { echo f; }; echo kept > file").await, "[no output]\n");
    assert_eq!(
        server.bash("pwd; echo $x >&2; f; cat; printf end; false").await,
        "/tmp\n1\nf\nend\n[exit status 1]\n"
    );
    assert!(server.bash("echo 'unclosed").await.ends_with("[exit status 2]\n"));
    assert_eq!(server.text("bash", json!({ "restart": true })).await, "[the shell has been restarted]\n");
    assert_eq!(server.bash("pwd; echo \"<$x>\"; cat /tmp/file").await, "/workspace\n<>\nkept\n");
}

#[tokio::test]
async fn a_timeout_ends_only_the_command() {
    let server = TestServer::start().await;
    server.bash("x=1").await;
    for endless in ["sleep 1000", "trap '' INT TERM; while :; do :; done"] {
        let arguments = json!({ "command": format!("echo before; {endless}"), "timeout_ms": 1000 });
        assert_eq!(
            server.failure("bash", arguments).await,
            "before\n[timed out after 1000 ms, and was killed]\n"
        );
        assert_eq!(server.bash("echo $x").await, "1\n");
    }
}

#[tokio::test]
async fn a_call_cannot_lift_the_sandboxs_timeout() {
    let setup = TestServer::setup().sandbox(|sandbox| sandbox.timeout(Duration::from_secs(1)));
    let arguments = json!({ "command": "sleep 1000", "timeout_ms": 600_000 });
    assert_eq!(
        setup.start().await.failure("bash", arguments).await,
        "[timed out after 1000 ms, and was killed]\n"
    );
}

#[tokio::test]
async fn a_shell_that_ends_is_replaced() {
    let server = TestServer::start().await;
    for ending in ["exit 7", "set -e; false", "exec echo", "kill -9 $$"] {
        let text = server.bash(&format!("x=1; {ending}")).await;
        assert!(text.contains("[the shell has ended;"), "{ending}: {text}");
        assert_eq!(server.bash("echo \"<$x>\"").await, "<>\n");
    }
    let shell = server.bash("echo $$").await;
    let kill = format!("set -- {}; kill -9 $1; while kill -0 $1 2>&-; do :; done", shell.trim());
    server.session("other").bash(&kill).await;
    let text = server.bash("echo again").await;
    assert!(text.starts_with("[the shell has ended;") && text.ends_with("]\nagain\n"), "{text}");
}

#[tokio::test]
async fn a_stopped_shell_does_not_wedge_the_tool() {
    let server = TestServer::start().await;
    server.failure("bash", json!({ "command": "kill -STOP $$", "timeout_ms": 100 })).await;
    let shell = server.bash("echo $$").await;
    server.session("other").bash(&format!("kill -STOP {shell}")).await;
    assert_eq!(server.bash("echo $$").await, shell);
}

#[tokio::test]
async fn what_a_job_prints_comes_with_a_later_result() {
    let server = TestServer::start().await;
    assert_eq!(server.bash("mkfifo go; { read < go; echo late; } & echo now").await, "now\n");
    assert_eq!(server.bash("echo > go; wait").await, "late\n");
}

#[tokio::test]
async fn a_cancelled_command_is_killed_and_its_output_kept() {
    let server = TestServer::start().await;
    server
        .call_and_cancel("bash", json!({ "command": "x=1; echo one; echo > /tmp/ready; sleep 1000" }))
        .await;
    assert_eq!(server.bash("echo $x").await, "one\n[the previous command was cancelled here]\n1\n");
}

#[tokio::test]
async fn a_command_that_outlasts_its_call_is_picked_up_by_either_tool() {
    let server = TestServer::start().await;
    server.bash("mkfifo go").await;
    let id = leave_running(&server, "x=1; cat go; (exit 3)").await;
    let refusal = server.failure("bash", json!({ "command": "touch early", "yield_time_ms": 0 })).await;
    assert!(refusal.starts_with("the command was not run") && refusal.contains(&id.to_string()), "{refusal}");
    server.run("echo one > go").await;
    let text = server.text("write_stdin", json!({ "session_id": id, "yield_time_ms": 300_000 })).await;
    assert!(text.ends_with("Process exited with code 3\nOutput:\none\n"), "{text}");
    assert_eq!(server.bash("echo $x; ls").await, "1\ngo\n");

    leave_running(&server, "cat go").await;
    server.run("echo two > go").await;
    assert_eq!(server.bash("echo $x").await, "two\n[the previous command ended here: exit status 0]\n1\n");
}

#[tokio::test]
async fn a_command_that_outlasts_its_call_can_be_interrupted_and_is_not_evicted() {
    let server = TestServer::start().await;
    let id = leave_running(&server, "x=1; sleep 1000").await;
    for session in 0..16 {
        server.session(&session.to_string()).bash("true").await;
    }
    let ctrl_c = json!({ "session_id": id, "chars": "\u{3}", "yield_time_ms": 30_000 });
    assert_eq!(server.call("write_stdin", ctrl_c).await["structuredContent"]["exit_code"], 130);
    assert_eq!(server.bash("echo $x").await, "1\n");

    leave_running(&server, "sleep 1000").await;
    let text = server.text("bash", json!({ "restart": true, "command": "echo new" })).await;
    assert!(text.ends_with("[the shell has been restarted]\nnew\n"), "{text}");
}

#[tokio::test]
async fn a_restart_does_not_wait_for_a_command() {
    let server = TestServer::start().await;
    let (failure, text) =
        tokio::join!(server.failure("bash", json!({ "command": "echo > /tmp/ready; sleep 1000" })), async {
            server.until_ready().await;
            server.text("bash", json!({ "restart": true, "command": "echo new" })).await
        });
    assert_eq!(failure, "another call restarted the shell");
    assert!(text.ends_with("[the shell has been restarted]\nnew\n"), "{text}");
}

#[tokio::test]
async fn calls_at_once_each_get_their_own_output() {
    let server = &TestServer::start().await;
    let calls = (0..20).map(async |number| {
        assert_eq!(server.bash(&format!("echo {number} | cat")).await, format!("{number}\n"));
    });
    futures::future::join_all(calls).await;
}

#[tokio::test]
async fn the_shell_unused_for_longest_makes_room() {
    let server = TestServer::start().await;
    for session in 0..=16 {
        server.session(&session.to_string()).bash("x=1").await;
    }
    assert_eq!(server.session("1").bash("echo \"<$x>\"").await, "<1>\n");
    let text = server.session("0").bash("echo \"<$x>\"").await;
    assert!(text.starts_with("[the shell has ended;") && text.ends_with("]\n<>\n"), "{text}");
}
