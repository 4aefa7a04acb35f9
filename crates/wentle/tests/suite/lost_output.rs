//! The ways in which similar products lose output or hang.

use wentle::Size;

use crate::commands::read_to_end;
use crate::{PATIENCE, sandbox, stdout};

#[tokio::test]
async fn echild_ends_the_drain_and_a_successful_pipeline_stays_successful() {
    assert_eq!(
        stdout(&sandbox(), "set -eo pipefail; echo a | cat | cat; wait; wait; echo $?").await,
        "a\n0\n"
    );
}

#[tokio::test]
async fn echild_for_a_child_already_reaped_changes_no_status() {
    let script = "set -e; (exit 0) & pid=$!; wait $pid; wait; echo piped | cat; echo ${PIPESTATUS[*]}";
    assert_eq!(stdout(&sandbox(), script).await, "piped\n0 0\n");
}

#[tokio::test]
async fn echild_with_a_grandchild_that_still_holds_the_pipe() {
    let sandbox = sandbox();
    assert_eq!(stdout(&sandbox, "set -o pipefail; (seq 200000 &) | tail -1").await, "200000\n");
    assert_eq!(stdout(&sandbox, "(sleep 1000 &); echo done | cat").await, "done\n");
}

async fn ten_thousand_quick_exits(on_terminal: bool) {
    let sandbox = sandbox();
    for run in 0..10_000 {
        let command = sandbox.script(format!("echo {run}"));
        let child = if on_terminal { command.pty(Size::default()) } else { command }.spawn().unwrap();
        // The reader starts only after the exit.
        assert!(child.wait().await.success());
        let expected = format!("{run}{}", if on_terminal { "\r\n" } else { "\n" });
        assert_eq!(read_to_end(child.stdout).await, expected.as_bytes());
    }
}

#[tokio::test]
async fn a_command_that_prints_and_exits_at_once_loses_nothing_on_pipes() {
    ten_thousand_quick_exits(false).await;
}

#[tokio::test]
async fn a_command_that_prints_and_exits_at_once_loses_nothing_on_a_terminal() {
    ten_thousand_quick_exits(true).await;
}

#[tokio::test]
async fn yes_into_head_ends() {
    assert_eq!(stdout(&sandbox(), "yes | head -1; echo ${PIPESTATUS[*]}").await, "y\n141 0\n");
}

#[tokio::test]
async fn a_substitution_larger_than_a_pipe_works() {
    assert_eq!(stdout(&sandbox(), "x=$(seq 100000); echo ${#x}").await, "588894\n");
}

#[tokio::test]
async fn a_sleeping_background_job_holds_nobody_up() {
    let sandbox = sandbox();
    assert_eq!(stdout(&sandbox, "sleep 1000 & echo up").await, "up\n");
    assert_eq!(sandbox.process_count(), 1);
}

#[tokio::test]
async fn output_that_a_background_writer_is_still_computing_is_not_lost() {
    let sandbox = sandbox();
    assert_eq!(stdout(&sandbox, "seq 1000000 > >(sort -n)").await.lines().count(), 1_000_000);
    assert_eq!(
        stdout(&sandbox, "{ for ((i = 0; i < 200000; i++)); do :; done; echo late; } &").await,
        "late\n"
    );
}

#[tokio::test]
async fn what_a_sleeper_writes_later_stays_readable() {
    let sandbox = sandbox();
    let output = sandbox.run("mkfifo go; { read < go; echo later; } & echo now").await.unwrap();
    assert_eq!(output.stdout, b"now\n");
    stdout(&sandbox, "echo > go").await;
    let window = tokio::time::timeout(PATIENCE, output.later.unwrap().read(0)).await.unwrap();
    assert_eq!(window.unwrap().output, b"later\n");
}

#[tokio::test]
async fn ten_megabytes_on_each_stream_do_not_deadlock() {
    let output = sandbox().run("head -c 10000000 /dev/zero >&2; head -c 10000000 /dev/zero").await.unwrap();
    assert_eq!((output.stdout.len(), output.stderr.len()), (10_000_000, 10_000_000));
}

#[tokio::test]
async fn nul_and_invalid_utf8_pass_through_unchanged() {
    let bytes: Vec<u8> = (0..=255).chain((0..=255).rev()).collect();
    let output =
        sandbox().script(r"cat | tee /dev/stderr; printf '\0\377'").input(&*bytes).output().await.unwrap();
    assert_eq!(output.stdout, [&bytes[..], b"\0\xff"].concat());
    assert_eq!(output.stderr, bytes);
}
