//! Each process and each limit is a `tracing` event.

use std::io::Read;

use crate::builder;

#[tokio::test]
async fn processes_and_limits_are_logged() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().with_env_filter("wentle::audit=info").with_ansi(false);
    subscriber.with_writer(log.reopen().unwrap()).init();
    let sandbox = builder().disk(10_000).build().unwrap();
    sandbox.run("head -c 20000 /dev/zero > file; (exit 9); :").await.unwrap();

    let mut text = String::new();
    log.as_file().read_to_string(&mut text).unwrap();
    let own: Vec<_> =
        text.lines().filter(|line| line.contains(&format!("sandbox={} ", sandbox.id()))).collect();
    for expected in [r#"args=["head", "-c", "20000", "/dev/zero"]"#, "status=Exited(9)", "limit=Disk"] {
        assert!(own.iter().any(|line| line.contains(expected)), "no {expected} in {own:#?}");
    }
}
