//! `cargo xtask bench-server`: the server's figures, beside open-terminal's and through E2B's client.

use anyhow::Result;

use crate::project;
use crate::test_peers::Options;

pub fn run(options: Options) -> Result<()> {
    for (script, args) in [("bench/server.py", &options.args[..]), ("bench/e2b_client.py", &[])] {
        // Each starts the servers as the tests do.
        project::succeed(options.python()?.env("PYTHONPATH", "tests/peers").arg(script).args(args))?;
    }
    Ok(())
}
