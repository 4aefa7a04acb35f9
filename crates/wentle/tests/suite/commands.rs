//! Starting commands, talking to them, and how they end.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use wentle::{ChildOutput, Error, Limit, Signal, Size, State, Stdio};

use crate::{cancel, runtime, sandbox, stdout};

pub async fn read_to_end(output: Option<ChildOutput>) -> Vec<u8> {
    let mut bytes = Vec::new();
    output.unwrap().read_to_end(&mut bytes).await.unwrap();
    bytes
}

#[tokio::test]
async fn a_script_gives_its_streams_and_status() {
    let script = r#"echo "$0 $1 $PWD $GREETING"; cat; echo oops >&2; exit 3"#;
    let command = sandbox();
    let command = command.script(script).args(["name", "one"]).current_dir("/tmp").env("GREETING", "hi");
    let output = command.output().await.unwrap();
    assert_eq!((&*output.stdout_text(), &*output.stderr_text()), ("name one /tmp hi\n", "oops\n"));
    assert_eq!((output.status.code(), output.status.signal(), output.status.limit()), (Some(3), None, None));
}

#[tokio::test]
async fn arguments_stay_text() {
    let output = sandbox().command("printf").args(["[%s]", "$(id); *", ""]).output();
    assert!(matches!(output.await, Err(Error::SandboxDropped)));
    let sandbox = sandbox();
    let output = sandbox.command("printf").args(["[%s]", "$(id); *", ""]).output().await.unwrap();
    assert_eq!(output.stdout, b"[$(id); *][]");
}

#[tokio::test]
async fn what_cannot_start_is_a_typed_error() {
    let sandbox = sandbox();
    assert!(
        matches!(sandbox.command("nosuch").spawn(), Err(Error::ProgramNotFound(name)) if name == "nosuch")
    );
    assert!(matches!(sandbox.command("/etc/passwd").spawn(), Err(Error::NotExecutable { .. })));
    assert!(matches!(sandbox.script("true").current_dir("missing").spawn(), Err(Error::Directory { .. })));
    assert!(matches!(sandbox.script("a\0b").spawn(), Err(Error::InvalidInput(_))));
    assert!(matches!(sandbox.script("true").pty(Size::new(0, 0)).spawn(), Err(Error::InvalidInput(_))));
    assert_eq!(sandbox.process_count(), 0);
}

#[tokio::test]
async fn merged_streams_keep_their_order() {
    let sandbox = sandbox();
    let script = sandbox.script("for i in {1..500}; do echo $i; echo $i >&2; done").stderr(Stdio::Stdout);
    let expected: String = (1..=500).map(|i| format!("{i}\n{i}\n")).collect();
    assert_eq!(script.output().await.unwrap().stdout_text(), expected);
}

#[tokio::test]
async fn a_conversation_ends_with_a_typed_error_for_a_late_write() {
    let sandbox = sandbox();
    let mut child = sandbox.script("read name; echo hello $name; cat").stdin(Stdio::Piped).spawn().unwrap();
    let (mut stdin, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    assert_eq!(child.wait_for_input().await, State::WaitingForInput);
    stdin.send(b"you\n").await.unwrap();
    assert_eq!(lines.next_line().await.unwrap().unwrap(), "hello you");
    stdin.close().await.unwrap();
    assert!(child.wait().await.success());
    assert!(matches!(stdin.send(b"late").await, Err(Error::Exited)));
    assert!(matches!(child.signal(Signal::TERM), Err(Error::Exited)));
}

#[tokio::test]
async fn signals_reach_the_process_or_its_group() {
    let sandbox = sandbox();
    let script = "trap 'echo caught' TERM; cat; echo $?";
    let mut child = sandbox.script(script).stdin(Stdio::Piped).spawn().unwrap();
    child.wait_for_input().await;
    child.signal(Signal::TERM).unwrap();
    child.stdin = None;
    assert_eq!(read_to_end(child.stdout).await, b"caught\n0\n");

    let mut child = sandbox.script(script).stdin(Stdio::Piped).spawn().unwrap();
    child.wait_for_input().await;
    child.signal_group(Signal::TERM).unwrap();
    assert_eq!(read_to_end(child.stdout.take()).await, b"caught\n143\n");
}

#[tokio::test]
async fn a_spinning_guest_can_be_stopped_continued_and_killed() {
    let sandbox = sandbox();
    let child = sandbox.script("while :; do :; done").spawn().unwrap();
    child.signal(Signal::STOP).unwrap();
    assert_eq!(child.wait_for_input().await, State::Stopped);
    child.signal(Signal::CONT).unwrap();
    assert_eq!(child.state(), State::Running);
    child.signal(Signal::TERM).unwrap();
    assert_eq!(child.wait().await.signal(), Some(Signal::TERM));
}

#[tokio::test]
async fn the_output_cap_keeps_the_start_and_says_so() {
    let sandbox = sandbox();
    let output = sandbox.command("yes").max_output(1000).output().await.unwrap();
    assert_eq!((output.stdout, output.status.limit()), ("y\n".repeat(500).into(), Some(Limit::Output)));
    let output = sandbox.script("printf 1234").max_output(4).output().await.unwrap();
    assert!(output.status.success() && output.status.limit().is_none());
}

#[tokio::test]
async fn dropping_a_run_kills_the_command() {
    let sandbox = sandbox();
    assert!(cancel(sandbox.run("sleep 1000")).await.is_none());
    stdout(&sandbox, "while kill -0 2 2>/dev/null; do :; done").await;
}

#[tokio::test]
async fn dropping_the_sandbox_kills_everything() {
    let sandbox = sandbox();
    let child = sandbox.script("trap '' TERM HUP; sleep 1000 & read").stdin(Stdio::Piped).spawn().unwrap();
    child.wait_for_input().await;
    drop(sandbox);
    assert_eq!(child.wait().await.signal(), Some(Signal::KILL));
    let mut stdout = child.stdout.unwrap();
    stdout.follow_background();
    assert_eq!(read_to_end(Some(stdout)).await, b"");
}

#[tokio::test]
async fn a_terminal_has_a_screen_and_a_size() {
    let sandbox = sandbox();
    let script = r"printf 'gone\r\033[Kname? '; read name; stty size";
    let terminal = sandbox.script(script).spawn_terminal(Size::new(40, 5)).unwrap();
    terminal.wait_for_input().await;
    assert_eq!((terminal.screen().to_string(), terminal.screen().cursor), ("name?".into(), (0, 6)));
    terminal.resize(Size::new(50, 6)).unwrap();
    terminal.send("Ada\r").await.unwrap();
    terminal.wait().await;
    assert_eq!(terminal.screen().to_string(), "name? Ada\n6 50");
}

#[tokio::test]
async fn input_on_a_terminal_ends_even_without_a_newline() {
    let sandbox = sandbox();
    let output = sandbox.command("wc").arg("-c").pty(Size::default()).input("abc").output().await.unwrap();
    assert_eq!(output.stdout, b"abc3\r\n");
}

#[test]
fn a_module_that_cannot_run_names_the_cause() {
    let refusal = |wasm: &[u8]| runtime().load_wasm("m", wasm.into()).err().unwrap().to_string();
    let wat = |text| wat::parse_str(text).unwrap();
    assert!(refusal(b"#!/bin/sh").contains("not a valid WebAssembly module"));
    assert!(refusal(&wat("(module (func (result i32)))")).contains("not a valid WebAssembly module"));
    assert!(refusal(&wat(r#"(module (import "env" "connect" (func)))"#)).contains("imports `env::connect`"));
    assert!(refusal(&wat("(module)")).contains("does not export `_start`"));
}

#[tokio::test]
async fn wait_all_outlasts_the_background() {
    let sandbox = sandbox();
    let command = sandbox.script("mkfifo gate; cat gate > /dev/null 2>&1 &").spawn().unwrap();
    command.wait().await;
    assert!(crate::cancel(command.wait_all()).await.is_none());
    stdout(&sandbox, ": > gate").await;
    command.wait_all().await;
}
