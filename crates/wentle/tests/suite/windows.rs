//! Output windows.

use std::time::Duration;

use wentle::{State, Stdio};

use crate::{PATIENCE, cancel, sandbox};

#[tokio::test]
async fn a_window_returns_early_and_says_why() {
    let sandbox = sandbox();
    let child = sandbox
        .script("echo -n 'name? '; read n; echo hi $n >&2")
        .stdin(Stdio::Piped)
        .spawn_logged()
        .unwrap();
    let window = child.next_window(PATIENCE).await;
    assert_eq!((&*window.output, window.state), ("name? ", State::WaitingForInput));
    child.send("Ada\n").await.unwrap();
    let window = child.next_window(PATIENCE).await;
    assert_eq!(window.output, "hi Ada\n");
    assert!(window.state.exit_status().unwrap().success());
}

#[tokio::test]
async fn a_sleeping_command_is_running_not_waiting() {
    let sandbox = sandbox();
    let child = sandbox.script("echo START; sleep 1000").stdin(Stdio::Piped).spawn_logged().unwrap();
    child.log().read(0).await.unwrap();
    let window = child.next_window(Duration::from_millis(20)).await;
    assert_eq!((&*window.output, window.state), ("START\n", State::Running));
}

#[tokio::test]
async fn a_filter_that_is_still_working_is_not_waiting() {
    let sandbox = sandbox();
    let script = "cat | while read n; do for ((i = 0; i < n; i++)); do :; done; echo done; done";
    let child = sandbox.script(script).stdin(Stdio::Piped).spawn_logged().unwrap();
    child.send("100000\n").await.unwrap();
    let window = child.next_window(PATIENCE).await;
    assert_eq!((&*window.output, window.state), ("done\n", State::WaitingForInput));
}

#[tokio::test]
async fn a_command_that_nobody_reads_does_not_stall_and_readers_learn_what_they_missed() {
    let sandbox = sandbox();
    let child =
        sandbox.script("head -c 5000000 /dev/zero; echo end").log_capacity(10).spawn_logged().unwrap();
    assert!(child.wait().await.success());
    let (behind, ahead) = (child.log().peek(100), child.log().clone().peek(5_000_001));
    assert_eq!(
        (&*behind.output, behind.missed, behind.next_offset),
        (&b"\0\0\0\0\0\0end\n"[..], 4_999_894, 5_000_004)
    );
    assert_eq!((&*ahead.output, ahead.missed), (&b"nd\n"[..], 0));
    assert_eq!(child.log().read(5_000_004).await, None);
}

#[tokio::test]
async fn a_reader_that_fell_behind_starts_on_a_whole_character() {
    let sandbox = sandbox();
    let child = sandbox.script("printf €€").log_capacity(5).spawn_logged().unwrap();
    let window = child.next_window(PATIENCE).await;
    assert_eq!((&*window.output, window.missed), ("€", 3));
}

#[tokio::test]
async fn text_is_whole_at_every_split_point_with_cancelled_reads() {
    let pieces: [&[u8]; 9] = [
        b"a",
        "é".as_bytes(),
        "€".as_bytes(),
        "😀".as_bytes(),
        b"\xff",
        b"\x80",
        b"\xe2\x82",
        b"\xf0\x9f",
        b"\xed\xa0\x80",
    ];
    let (sandbox, mut random) = (sandbox(), fastrand::Rng::with_seed(7));
    for _ in 0..60 {
        let bytes: Vec<u8> = (0..8).flat_map(|_| *random.choice(&pieces).unwrap()).copied().collect();
        for split in 0..=bytes.len() {
            let child = sandbox.command("cat").stdin(Stdio::Piped).spawn_logged().unwrap();
            let mut text = String::new();
            for part in [&bytes[..split], &bytes[split..]] {
                child.send(part).await.unwrap();
                text += &cancel(child.next_window(PATIENCE))
                    .await
                    .map(|window| window.output)
                    .unwrap_or_default();
                text += &child.next_window(PATIENCE).await.output;
            }
            child.close_stdin().await.unwrap();
            let last = child.next_window(PATIENCE).await;
            assert!(last.state.exit_status().is_some());
            assert_eq!(text + &last.output, String::from_utf8_lossy(&bytes), "{bytes:x?} split at {split}");
        }
    }
}
