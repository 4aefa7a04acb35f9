//! Each process and each limit is a `tracing` event.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use wentle::Sandbox;

use crate::builder;

/// The events of all tests, from the time that one first asked for them.
pub struct Log(File);

pub fn capture() -> &'static Log {
    static LOG: LazyLock<Log> = LazyLock::new(|| {
        let file = tempfile::tempfile().unwrap();
        let subscriber = tracing_subscriber::fmt().with_env_filter("wentle::audit=info").with_ansi(false);
        subscriber.with_writer(file.try_clone().unwrap()).init();
        Log(file)
    });
    &LOG
}

impl Log {
    pub fn lines_of(&self, sandbox: &Sandbox) -> Vec<String> {
        let mut bytes = vec![0; self.0.metadata().unwrap().len() as usize];
        self.0.read_exact_at(&mut bytes, 0).unwrap();
        let (text, own) = (String::from_utf8_lossy(&bytes), format!("sandbox={} ", sandbox.id()));
        text.lines().filter(|line| line.contains(&own)).map(String::from).collect()
    }
}

#[tokio::test]
async fn processes_and_limits_are_logged() {
    let log = capture();
    let sandbox = builder().disk(10_000).build().unwrap();
    sandbox.run("head -c 20000 /dev/zero > file; (exit 9); :").await.unwrap();

    let own = log.lines_of(&sandbox);
    for expected in [r#"args=["head", "-c", "20000", "/dev/zero"]"#, "status=Exited(9)", "limit=Disk"] {
        assert!(own.iter().any(|line| line.contains(expected)), "no {expected} in {own:#?}");
    }
}
