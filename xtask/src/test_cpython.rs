//! `cargo xtask test-cpython`: run CPython's own regression suite on the bundled Python, each module in a new sandbox.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};
use wentle_build::Source;

use crate::project;

/// What `cargo xtask test` runs: modules that lean on the kernel and take little time.
const SHORT: &str = "test_fcntl test_fileio test_hashlib test_mmap test_select test_thread test_zlib";

/// Which modules to run, and how.
#[derive(clap::Args, Default)]
pub struct Options {
    /// Such as `test_os`; by default, all
    modules: Vec<String>,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Count a module from its log, if an earlier run left one
    #[arg(long)]
    resume: bool,
}

impl Options {
    pub fn short() -> Self {
        Self { modules: SHORT.split(' ').map(String::from).collect(), ..Self::default() }
    }
}

pub fn run(options: Options) -> Result<()> {
    let suite = Suite::unpack(options.binary.map_or_else(project::build_release, Ok)?)?;
    let modules = suite.list(&["--list-tests"], &options.modules)?;
    let (queue, outcomes) = (Mutex::new(modules.iter()), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        // Many tests sleep.
        for _ in 0..2 * thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(module) = { queue.lock().ok().and_then(|mut queue| queue.next()) } {
                    let outcome = suite.run(module, options.resume).context(module.clone());
                    outcomes.lock().expect("no thread panics").push(outcome);
                }
            });
        }
    });
    report(&outcomes.into_inner()?.into_iter().collect::<Result<Vec<_>>>()?, &suite.logs)
}

fn report(outcomes: &[Outcome], logs: &Path) -> Result<()> {
    let modules = outcomes.iter().filter(|outcome| outcome.ran > 0).count();
    let ran: usize = outcomes.iter().map(|outcome| outcome.ran).sum();
    let failed: BTreeSet<_> = outcomes.iter().flat_map(|outcome| &outcome.failed).collect();
    let passed = ran - failed.len();
    println!(
        "{passed} of {ran} tests passed ({:.2}%), in {modules} modules",
        100.0 * passed as f64 / ran as f64
    );
    println!(
        "{} more modules were skipped whole; the logs are in {}",
        outcomes.len() - modules,
        logs.display()
    );

    let known = entries("known-failures")?;
    let is_known = |test: &str| {
        known
            .iter()
            .any(|it| test.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    let new: Vec<_> = failed.into_iter().map(String::as_str).filter(|test| !is_known(test)).collect();
    ensure!(ran > 0 && new.is_empty(), "not among the known failures:\n{}", new.join("\n"));
    Ok(())
}

/// The lines of a file in `tests/cpython`, less its comments.
fn entries(name: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(project::root().join("tests/cpython").join(name))?;
    Ok(text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect())
}

struct Suite {
    wentle: PathBuf,
    tests: PathBuf,
    logs: PathBuf,
    /// Patterns for the tests of features that we lack.
    left_out: Vec<String>,
}

/// The tests of one module that were not skipped.
struct Outcome {
    ran: usize,
    failed: BTreeSet<String>,
}

impl Suite {
    fn unpack(wentle: PathBuf) -> Result<Self> {
        let sources = Source::list(&project::root().join("guest-ports/python/sources"))?;
        let cpython =
            sources.iter().find(|source| source.name == "cpython").context("no source of CPython")?;
        let folder = project::target_dir().join("suites").join(format!("cpython-{}", &cpython.sha256[..8]));
        if !folder.exists() {
            cpython.unpack(&folder)?;
        }
        fs::create_dir_all(folder.join("logs"))?;
        Ok(Self {
            wentle,
            tests: folder.join("Lib/test"),
            logs: folder.join("logs"),
            left_out: entries("left-out")?,
        })
    }

    /// `python3 -m test`. The mount is writable so that the suite's bytecode is compiled only once.
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.wentle);
        command.arg("--mount").arg(format!("{}:/usr/lib/python3.13/test:rw", self.tests.display()));
        command.args([
            "--env",
            "TERM=xterm",
            "--memory",
            "2G",
            "--timeout",
            "15m",
            "-c",
            r#"exec python3 -m test "$@" </dev/null"#,
            "bash",
        ]);
        command.args(args);
        command
    }

    fn list(&self, flags: &[&str], modules: &[String]) -> Result<Vec<String>> {
        let output = self.command(flags).args(modules).output()?;
        ensure!(output.status.success(), "cannot list tests: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.lines().map(String::from).collect())
    }

    fn run(&self, module: &str, resume: bool) -> Result<Outcome> {
        let path = self.logs.join(format!("{module}.log"));
        if !(resume && path.exists()) {
            let draft = path.with_extension("draft");
            let log = File::create(&draft)?;
            let ignored = self.left_out.iter().flat_map(|pattern| ["--ignore", pattern]);
            self.command(&["--verbose", module])
                .args(ignored)
                .stdout(log.try_clone()?)
                .stderr(log)
                .status()?;
            fs::rename(draft, &path)?;
        }
        let outcome = Outcome::parse(&String::from_utf8_lossy(&fs::read(path)?)).unwrap_or_else(|| {
            // It crashed, hung or could not be imported, so all its tests count as failed.
            let cases = self.list(&["--list-cases"], &[module.into()]).unwrap_or_default();
            let name = format!("test.{}", module.trim_start_matches("test."));
            let failed: BTreeSet<_> = cases.into_iter().chain([name]).collect();
            Outcome { ran: failed.len(), failed }
        });
        println!("{module}: {} of {} failed", outcome.failed.len(), outcome.ran);
        Ok(outcome)
    }
}

impl Outcome {
    /// Reads a verbose log. A test with several failed subtests counts once.
    fn parse(log: &str) -> Option<Self> {
        let totals = log.lines().rev().find_map(|line| line.strip_prefix("Total tests: "))?;
        let count = |name| {
            let count = totals.split(' ').find_map(|field| field.strip_prefix(name)).unwrap_or("0");
            count.replace(',', "").parse::<usize>().ok()
        };
        let failures = log.lines().filter_map(|line| {
            let rest =
                ["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "].iter().find_map(|it| line.strip_prefix(it))?;
            Some(rest.split_once(" (")?.1.split_once(')')?.0.to_owned())
        });
        // A test's child may print failures of its own.
        let has_failed = log.lines().rev().find(|line| line.starts_with("Result: "))?.contains("FAILURE");
        let failed: BTreeSet<_> = failures.filter(|_| has_failed).collect();
        let ran = count("run=")?.saturating_sub(count("skipped=")?).max(failed.len());
        (has_failed != failed.is_empty()).then_some(Self { ran, failed })
    }
}
