//! `cargo xtask`: the project's chores, one file for each.

mod arm64;
mod bench;
mod bench_server;
mod build_guest;
mod cases;
mod check_guests;
mod check_installs;
mod check_macos;
mod compile;
mod dist;
mod guest;
mod npm;
mod patch_crate;
mod project;
mod run;
mod science;
mod suite;
mod test;
mod test_arm64;
mod test_cluster;
mod test_cpython;
mod test_git;
mod test_gnu;
mod test_node;
mod test_node_packages;
mod test_npm;
mod test_packages;
mod test_peers;
mod test_pty;
mod test_python;
mod test_science;
mod venv;
mod wheel;

use anyhow::Result;
use clap::Parser;

/// Builds and checks Wentle.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build everything and start wentle
    Run(run::Options),
    /// Build everything and run every test
    Test,
    /// Measure speed and memory, beside bash and other sandboxes
    Bench(bench::Options),
    /// Measure the server, beside open-terminal
    BenchServer(test_peers::Options),
    /// Count what nodes ask of an object store with 100,000 sandboxes
    BenchCluster(test_peers::Options),
    /// Pack the binary, shell completions and licence notices into target/dist
    Dist(dist::Options),
    /// Install from the archive, from the wheel and with Cargo, and try each
    CheckInstalls(check_installs::Options),
    /// Check that the host's crates compile for macOS
    CheckMacos,
    /// Cross-build the archive for arm64 Linux, and run the interactive suite on it under qemu-user
    TestArm64(test_arm64::Options),
    /// Build the sysroot and guest modules into target/guests
    BuildGuest(build_guest::Options),
    /// Build Python with numpy, pandas, matplotlib and Pillow into target/science
    Science(science::Options),
    /// Compile a C program for the sandbox, as in `cc -O2 hello.c -o hello.wasm`
    Cc(compile::Options),
    /// Compile a Rust program for the sandbox, as in `rustc -O hello.rs -o hello.wasm`
    Rustc(compile::Options),
    /// Run Cargo on a package for the sandbox, as in `cargo build --release --manifest-path ../tool/Cargo.toml`
    Cargo(compile::Options),
    /// Run Cargo for one guest module, with the sysroot and the patched crates
    Guest(guest::Options),
    /// Check the guest workspaces' formatting, lints and unit tests
    CheckGuests(check_guests::Options),
    /// Edit a registry crate that guests use, and save the changes as its patch
    PatchCrate(patch_crate::Options),
    /// Test against other people's programs: open-terminal, an MCP client, a browser, curl and CPython
    TestPeers(test_peers::Options),
    /// Test several nodes on SeaweedFS and a Kubernetes API server, and the Helm chart
    TestCluster(test_cluster::Options),
    /// Run CPython's regression suite on the bundled Python
    TestCpython(test_cpython::Options),
    /// Run git's own test scripts against the sandbox's git, and compare with the machine's
    TestGit(test_git::Options),
    /// Run the GNU tools' own test suites against the sandbox's commands, and compare with the machine's
    TestGnu(test_gnu::Options),
    /// Run Node's own tests on the bundled node
    TestNode(test_node::Options),
    /// Run eight packages' test suites on the bundled node and on the machine's, and compare them
    TestNodePackages(test_node_packages::Options),
    /// Run ten packages' test suites on the bundled Python and on a native one, and compare them
    TestPackages(test_packages::Options),
    /// Build the wheel, install it in a fresh environment, and run ruff, mypy and pytest
    TestPython(test_python::Options),
    /// Build the Node package, run tsc, ESLint and its tests, and try its tarball
    TestNpm(npm::Options),
    /// Pack the Node package into target/npm
    Npm(npm::Options),
    /// Try the science build, and compare its packages' own test suites with a native Python
    TestScience(test_science::Options),
    /// Build the Python package into target/wheels
    Wheel,
    /// Run the interactive suite, through the library and through the binary under a real PTY
    TestPty(test_pty::Options),
    /// Record, confirm or run the cases in tests/cases
    #[command(subcommand)]
    Cases(cases::Action),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Run(options) => run::run(options),
        Task::Bench(options) => bench::run(options),
        Task::BenchServer(options) => bench_server::run(options),
        Task::BenchCluster(options) => test_cluster::bench(options),
        Task::Test => test::run(),
        Task::Dist(options) => dist::run(options),
        Task::CheckMacos => check_macos::run(),
        Task::TestArm64(options) => test_arm64::run(options),
        Task::CheckInstalls(options) => check_installs::run(options),
        Task::BuildGuest(options) => build_guest::run(options),
        Task::Science(options) => science::run(options),
        Task::Cc(options) => compile::cc(options),
        Task::Rustc(options) => compile::rustc(options),
        Task::Cargo(options) => compile::cargo(options),
        Task::Guest(options) => guest::run(options),
        Task::CheckGuests(options) => check_guests::run(options),
        Task::PatchCrate(options) => patch_crate::run(options),
        Task::TestCluster(options) => test_cluster::run(options),
        Task::TestCpython(options) => test_cpython::run(options),
        Task::TestNode(options) => test_node::run(options),
        Task::TestNodePackages(options) => test_node_packages::run(options),
        Task::TestPackages(options) => test_packages::run(options),
        Task::TestPython(options) => test_python::run(options),
        Task::TestNpm(options) => test_npm::run(options),
        Task::Npm(options) => npm::run(options),
        Task::TestScience(options) => test_science::run(options),
        Task::Wheel => wheel::run(),
        Task::TestGit(options) => test_git::run(options),
        Task::TestGnu(options) => test_gnu::run(options),
        Task::TestPeers(options) => test_peers::run(options),
        Task::TestPty(options) => test_pty::run(options),
        Task::Cases(action) => cases::run(action),
    }
}
