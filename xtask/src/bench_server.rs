//! `cargo xtask bench-server`: the server's figures, measured beside open-terminal in one run.

use anyhow::Result;

use crate::project;
use crate::test_peers::Options;

pub fn run(options: Options) -> Result<()> {
    // It starts the servers as the tests do.
    project::succeed(
        options.python()?.env("PYTHONPATH", "tests/peers").arg("bench/server.py").args(&options.args),
    )
}
