//! `cargo xtask test`: every test of the project.

use anyhow::Result;

use crate::{npm, project, test_cluster, test_cpython, test_npm, test_peers, test_python};

pub fn run() -> Result<()> {
    // The release profile, because a second build of Cranelift would take longer than all the tests.
    project::beside_guests(project::cargo_command(&["test", "--release", "--workspace", "--no-run"]))?;
    project::builder()?.test()?;
    project::cargo(&["test", "--release", "--workspace", "--no-fail-fast"])?;
    for example in std::fs::read_dir(project::root().join("crates/wentle/examples"))? {
        // `cargo test` has built them.
        let binary =
            project::target_dir().join("release/examples").join(example?.file_name()).with_extension("");
        project::succeed(&mut std::process::Command::new(binary))?;
    }
    test_peers::run(test_peers::Options::default())?;
    test_cluster::run(test_cluster::Options::default())?;
    test_cpython::run(test_cpython::Options::short())?;
    test_npm::run(npm::Options::default())?;
    test_python::run(test_python::Options::default())
}
