//! `cargo xtask test-cluster` and `bench-cluster`: whole nodes, on SeaweedFS and a Kubernetes API server.

use std::process::Command;

use anyhow::{Context, Result};

use crate::project;
use crate::test_peers;

/// Names a folder with the programs of [`PACKAGES`].
const TOOLS: &str = "WENTLE_CLUSTER_TOOLS";

/// From conda-forge.
const PACKAGES: [&str; 4] = ["etcd=3.4", "kubernetes-helm=4.2", "kubernetes-server=1.34", "seaweedfs=4.18"];

/// How often the long run goes through the faults.
const LONG_ROUNDS: &str = "--rounds=10";

/// What to run against, and for how long.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Options {
    /// Repeat the faults under load, and restart the store too
    #[arg(long)]
    long: bool,
    #[command(flatten)]
    python: test_peers::Options,
}

pub fn run(Options { long, python: options }: Options) -> Result<()> {
    let pytest = ["-m", "pytest", "-q", "-rP", "-p", "no:cacheprovider", "tests/cluster"];
    project::succeed(python(&options)?.args(pytest).args(long.then_some(LONG_ROUNDS)).args(&options.args))
}

pub fn bench(options: test_peers::Options) -> Result<()> {
    // It starts the servers as the tests do.
    project::succeed(
        python(&options)?.env("PYTHONPATH", "tests/cluster").arg("bench/cluster.py").args(&options.args),
    )
}

/// Installs the servers, unless the caller has them.
fn python(options: &test_peers::Options) -> Result<Command> {
    let mut python = options.python()?;
    if std::env::var_os(TOOLS).is_none() {
        let folder = project::target_dir().join("conda").join(PACKAGES.join("-").replace('=', "-"));
        if !folder.join("bin/weed").exists() {
            let create = ["create", "-q", "-y", "-c", "conda-forge", "-p"];
            project::succeed(Command::new("micromamba").args(create).arg(&folder).args(PACKAGES))
                .with_context(|| {
                    format!("cannot install {PACKAGES:?}; {TOOLS} may name a folder with them")
                })?;
        }
        python.env(TOOLS, folder.join("bin"));
    }
    Ok(python)
}
