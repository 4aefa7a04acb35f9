//! The library as its users see it. One binary, so that the tests share a runtime and one link step.

mod audit;
mod bundles;
mod commands;
mod cpu_time;
mod egress;
mod files;
mod fuzz;
mod guest;
mod hidden_history;
mod host_commands;
mod limits;
mod locks;
mod lost_output;
mod network;
mod nwritten;
mod owner;
mod programs;
mod pseudo_terminals;
#[cfg(feature = "python")]
mod python;
mod remove_on_close;
mod sessions;
mod signals;
mod snapshots;
mod sockets;
mod substitutions;
mod sysroot;
mod threaded;
mod threads;
mod users;
mod wasi_reference;
mod wget;
mod windows;
mod writable_mounts;

use std::sync::LazyLock;
use std::time::Duration;

use wentle::{Runtime, Sandbox, SandboxBuilder};

/// How long a test waits for something that should happen. Only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    &RUNTIME
}

fn builder() -> SandboxBuilder {
    runtime().sandbox().timeout(PATIENCE)
}

fn sandbox() -> Sandbox {
    builder().build().unwrap()
}

/// The output of a script that must succeed without a word on stderr.
async fn stdout(sandbox: &Sandbox, script: &str) -> String {
    let output = sandbox.run(script).await.unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{script}: {}, {}",
        output.status,
        output.stderr_text()
    );
    output.stdout_text().into()
}

/// Polls `future` once and drops it.
async fn cancel<T>(future: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        value = future => Some(value),
        () = async {} => None,
    }
}
