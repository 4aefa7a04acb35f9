//! `cargo xtask test-node-packages`: run packages' own test suites in a sandbox and on a native Node, and compare them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use wentle_build::Source;

use crate::project;

/// Each suite, and the command that runs it in its package. Those that `sources` lists have no tests on npm.
const SUITES: [(&str, &str); 8] = [
    ("express", "NODE_ENV=test mocha -R tap -t 60000 --require test/support/env --exit test"),
    ("js-yaml", "mocha -R tap -t 60000"),
    ("commander", "jest --runInBand --verbose --no-cache --config '{\"transform\": {}}' 'tests/.*js$'"),
    ("qs", "tape 'test/**/*.js'"),
    ("minimist", "tape 'test/**/*.js'"),
    ("fast-json-stable-stringify", "tape test/*.js"),
    ("find-my-way", "node --test --test-reporter=tap test/*.test.js"),
    ("avvio", "node --test --test-reporter=tap test/*.test.js"),
];

/// In the names of tests that need what we lack: the inspector, and a symbol that only a legacy use of `Intl` shows.
const EXCUSED: [&str; 2] = ["when execArgv --inspect", "IntlLegacyConstructedSymbol"];

/// Runs the command `$1` in the directory `$0`.
const RUN: &str = r#"PATH=$PWD/node_modules/.bin:$PATH; cd "$0" && eval "$1""#;

/// Which suites to run, and how.
#[derive(clap::Args)]
pub struct Options {
    /// Such as `express`; by default, all
    suites: Vec<String>,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Count a suite from its logs, if an earlier run left them
    #[arg(long)]
    resume: bool,
}

pub fn run(options: Options) -> Result<()> {
    for name in &options.suites {
        ensure!(SUITES.iter().any(|(it, _)| it == name), "there is no suite called {name}");
    }
    let wentle = std::path::absolute(options.binary.map_or_else(project::build_release, Ok)?)?;
    let folder = project::npm_install("tests/node/packages")?;
    for source in Source::list(&folder.join("sources"))? {
        if !folder.join(&source.name).exists() {
            source.unpack(&folder.join(&source.name))?;
        }
    }

    let mut behind = Vec::new();
    for (name, command) in SUITES {
        if !options.suites.is_empty() && !options.suites.iter().any(|it| it == name) {
            continue;
        }
        let package = if folder.join(name).exists() { name.into() } else { format!("node_modules/{name}") };
        let passed = |side: &str, mut shell: Command| {
            shell.args(["-c", RUN, &package, command]).current_dir(&folder);
            passed(shell, &folder.join(format!("{name}.{side}.log")), options.resume)
        };
        // The folder has one path on both sides, so that tests have the same names.
        let mut sandbox = Command::new(&wentle);
        sandbox.arg("--mount").arg(format!("{0}:{0}:cow", folder.display())).arg("--cwd").arg(&folder);
        sandbox.args(["--memory", "2G", "--timeout", "30m"]);
        let (expected, found) = (passed("native", Command::new("bash"))?, passed("sandbox", sandbox)?);

        let missed = |(test, count): (&String, &usize)| count.saturating_sub(*found.get(test).unwrap_or(&0));
        let (total, lost): (usize, usize) = (expected.values().sum(), expected.iter().map(missed).sum());
        println!("{name}: {} of the {total} tests that pass natively pass", total - lost);
        let tests: Vec<_> = expected.iter().filter(|it| missed(*it) > 0).map(|it| it.0).collect();
        tests.iter().take(20).for_each(|test| println!("    {test}"));
        if total == 0 || tests.iter().any(|test| !EXCUSED.iter().any(|words| test.contains(words))) {
            behind.push(name);
        }
    }
    println!("The logs are in {}", folder.display());
    ensure!(behind.is_empty(), "behind native Node: {}", behind.join(", "));
    Ok(())
}

/// Runs a suite, and returns how many tests of each name passed.
fn passed(mut shell: Command, path: &Path, reuse: bool) -> Result<BTreeMap<String, usize>> {
    if !(reuse && path.exists()) {
        let draft = path.with_extension("draft");
        let log = File::create(&draft)?;
        shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status()?;
        fs::rename(draft, path)?;
    }
    let mut counts = BTreeMap::new();
    for name in String::from_utf8_lossy(&fs::read(path)?).lines().filter_map(name_if_passed) {
        *counts.entry(name.to_owned()).or_default() += 1;
    }
    Ok(counts)
}

/// Reads TAP's `ok 12 name`, and Jest's `✓ name (3 ms)`.
fn name_if_passed(line: &str) -> Option<&str> {
    let line = line.trim_start();
    if let Some(test) = line.strip_prefix("✓ ") {
        return Some(
            test.rsplit_once(" (").filter(|(_, time)| time.ends_with("ms)")).map_or(test, |it| it.0),
        );
    }
    let (_, test) = line.strip_prefix("ok ")?.split_once(' ')?;
    (!test.contains("# SKIP")).then_some(test)
}
