//! Sandboxes leave nothing behind. This measures the whole process, so it has a binary of its own.

#![cfg(target_os = "linux")]

use wentle::{MountMode, Runtime, Signal, Size, Stdio};

const SANDBOXES: usize = 100_000;

/// Resident KiB, descriptors, threads and mappings.
fn usage() -> [usize; 4] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = |name| {
        status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
    };
    let mappings = std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    [
        field("RssAnon:").unwrap(),
        std::fs::read_dir("/proc/self/fd").unwrap().count(),
        field("Threads:").unwrap(),
        mappings,
    ]
}

async fn live_and_die(runtime: &Runtime, host: &std::path::Path, round: usize) {
    let sandbox = match round % 50 {
        1 => runtime.sandbox().mount(host, "/workspace", MountMode::CopyOnWrite),
        _ => runtime.sandbox(),
    };
    let sandbox = sandbox.build().unwrap();
    match round % 50 {
        0 | 1 => {
            let script = sandbox.script("exec 3<. 4>file; sleep 1000 & cat | cat").stdin(Stdio::Piped);
            let child = if round.is_multiple_of(100) { script.pty(Size::default()) } else { script }
                .spawn_logged()
                .unwrap();
            child.wait_for_input().await;
            drop(sandbox);
            assert_eq!(child.wait().await.signal(), Some(Signal::KILL));
        }
        2 => assert!(sandbox.session().await.unwrap().run("sleep 1000 &").await.unwrap().status.success()),
        3..10 => {
            drop(sandbox.script("while :; do :; done").timeout(std::time::Duration::from_secs(1000)).spawn())
        }
        _ => assert_eq!(sandbox.run("echo hi > file; echo hi").await.unwrap().stdout, b"hi\n"),
    }
}

#[tokio::test]
async fn memory_descriptors_and_threads_stay_flat() {
    let (runtime, host) = (Runtime::builder().threads(2).build().unwrap(), tempfile::tempdir().unwrap());
    let mut samples = Vec::new();
    for round in 0..SANDBOXES {
        live_and_die(&runtime, host.path(), round).await;
        if (round + 1) % (SANDBOXES / 10) == 0 {
            samples.push(usage());
        }
    }
    // Over the last 90,000 sandboxes, a leak of 100 bytes each would show. A busy host may have added a worker or two.
    let ([first, .., last], slack) = (&samples[..], [8 << 10, 0, 4, 100]) else { unreachable!() };
    println!("{samples:?}");
    assert!((0..4).all(|index| last[index] <= first[index] + slack[index]), "{samples:?}");
}
