//! `cargo xtask test-packages`: run packages' own test suites in a sandbox and on a native Python, and compare them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use wentle_build::Source;

use crate::project;

/// Each suite, and the command that runs it in its unpacked source.
const SUITES: [(&str, &str); 10] = [
    ("click", "pytest tests"),
    ("jinja2", "pytest tests"),
    ("sqlparse", "pytest tests"),
    // Those left out try to reach other machines.
    (
        "requests",
        "pytest tests -k 'not (test_errors or test_proxy_error or connect_timeout or timeout_connect)'",
    ),
    ("h11", "pytest h11"),
    ("pyflakes", "pytest pyflakes"),
    ("python-dateutil", "pytest tests -W ignore::pytest.PytestUnknownMarkWarning"),
    (
        "django",
        "PYTHONPATH=$PWD python tests/runtests.py -v2 --parallel=1 \
         basic lookup aggregation transactions files file_storage signing httpwrappers urlpatterns_reverse",
    ),
    ("sympy", "pytest sympy/core"),
    ("pytest", "pytest testing"),
];

/// Makes the environment `$1` with the Python `$2`. Most modules are never imported, so none is compiled.
const INSTALL: &str = r#""$2" -m venv --clear "$1" &&
    "$1/bin/pip" install --quiet --no-index --no-deps --no-compile --find-links archives archives/*"#;

/// Prints and runs the command `$3` in the directory `$2`, with the environment `$1`.
const RUN: &str = r#"PATH=$PWD/$1/bin:$PATH; pytest() { python -m pytest -q -rp --tb=short -p no:cacheprovider "$@"; }
    echo "$3"; cd "$2" && eval "$3""#;

/// Which suites to run, and how.
#[derive(clap::Args)]
pub struct Options {
    /// Such as `click`; by default, all
    suites: Vec<String>,
    /// The native Python to compare with, which should be of the bundled one's version
    #[arg(long, default_value = "python3")]
    python: String,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Count a suite in the sandbox from its log, if an earlier run left one. Native logs are always reused
    #[arg(long)]
    resume: bool,
}

pub fn run(options: Options) -> Result<()> {
    for name in &options.suites {
        ensure!(SUITES.iter().any(|(it, _)| it == name), "there is no suite called {name}");
    }
    let wentle = std::path::absolute(options.binary.map_or_else(project::build_release, Ok)?)?;
    let folder = project::target_dir().join("suites/packages");
    let sources = Source::list(&project::root().join("tests/packages/sources"))?;
    let (suites, packages): (Vec<_>, Vec<_>) = sources.iter().partition(|it| it.name.ends_with("-tests"));

    let native = Side { name: "native", wentle: None, folder: &folder };
    let sandbox = Side { name: "sandbox", wentle: Some(&wentle), folder: &folder };
    native.install(&options.python, &packages)?;
    sandbox.install("python3", &packages)?;

    let mut behind = Vec::new();
    for (name, command) in SUITES {
        if !options.suites.is_empty() && !options.suites.iter().any(|it| it == name) {
            continue;
        }
        let source = suites.iter().find(|it| it.name == format!("{name}-tests")).context(name)?;
        let tree = source.file_name().trim_end_matches(".tar.gz");
        if !folder.join(tree).exists() {
            source.unpack(&folder.join(tree))?;
        }
        let (expected, passed) = thread::scope(|scope| {
            let expected = scope.spawn(|| native.passed(tree, command, true));
            let passed = sandbox.passed(tree, command, options.resume);
            anyhow::Ok((expected.join().expect("it does not panic")?, passed?))
        })?;
        let missed: Vec<_> = expected.difference(&passed).collect();
        let total = expected.len();
        println!("{tree}: {} of the {total} tests that pass natively pass", total - missed.len());
        missed.iter().take(20).for_each(|test| println!("    {test}"));
        if total == 0 || missed.len() * 100 > total {
            behind.push(name);
        }
    }
    println!("The logs are in {}", folder.display());
    ensure!(behind.is_empty(), "not within 1% of native: {}", behind.join(", "));
    Ok(())
}

/// One of the two Pythons.
struct Side<'a> {
    name: &'a str,
    wentle: Option<&'a Path>,
    folder: &'a Path,
}

impl Side<'_> {
    /// Prepares to run a script in the folder. It has one path on both sides, so that tests have the same names.
    fn bash(&self, script: &str) -> Command {
        let mut command = Command::new(self.wentle.unwrap_or("bash".as_ref()));
        if self.wentle.is_some() {
            command.arg("--mount").arg(format!("{0}:{0}:rw", self.folder.display()));
            command.arg("--cwd").arg(self.folder).args(["--memory", "3G", "--timeout", "1h"]);
        }
        command.args(["-c", script, "bash", self.name]).current_dir(self.folder).stdin(Stdio::null());
        command
    }

    /// Makes this side's virtual environment, unless it has these packages already.
    fn install(&self, python: &str, packages: &[&Source]) -> Result<()> {
        let record = self.folder.join(self.name).join("installed");
        let wanted = packages.iter().fold(python.to_owned(), |text, it| text + "\n" + it.file_name());
        if fs::read_to_string(&record).is_ok_and(|it| it == wanted) {
            return Ok(());
        }
        let archives = self.folder.join("archives");
        if archives.exists() {
            fs::remove_dir_all(&archives)?;
        }
        fs::create_dir_all(&archives)?;
        for package in packages {
            fs::copy(package.fetch()?, archives.join(package.file_name()))?;
        }
        project::succeed(self.bash(INSTALL).arg(python))?;
        Ok(fs::write(record, wanted)?)
    }

    /// Runs a suite, and returns the tests that passed. Its log is in the environment, and so goes when that does.
    fn passed(&self, tree: &str, command: &str, reuse: bool) -> Result<BTreeSet<String>> {
        let path = self.folder.join(self.name).join(format!("{tree}.log"));
        if !(reuse && fs::read(&path).is_ok_and(|log| log.starts_with(format!("{command}\n").as_bytes()))) {
            let draft = path.with_extension("draft");
            let log = File::create(&draft)?;
            self.bash(RUN).args([tree, command]).stdout(log.try_clone()?).stderr(log).status()?;
            fs::rename(draft, &path)?;
        }
        // Some tests are named after a file in the environment.
        let log = String::from_utf8_lossy(&fs::read(path)?).replace(&format!("/{}/lib/", self.name), "/lib/");
        Ok(if command.starts_with("pytest") { passed_pytest(&log) } else { passed_unittest(&log) })
    }
}

/// Reads the last summary, since a failed test may have printed one of its own.
fn passed_pytest(log: &str) -> BTreeSet<String> {
    let summary = log.rsplit_once("= short test summary info =").map_or("", |(_, it)| it);
    summary.lines().filter_map(|line| line.strip_prefix("PASSED ")).map(String::from).collect()
}

/// Reads `test_a (module.Class.test_a) ... ok`, in which a docstring may start a second line.
fn passed_unittest(log: &str) -> BTreeSet<String> {
    let (mut passed, mut test) = (BTreeSet::new(), None);
    for line in log.lines() {
        test = line.split(['(', ')']).find(|it| it.contains(".test_") && !it.contains(' ')).or(test);
        if line.ends_with(" ... ok") {
            passed.extend(test.take().map(String::from));
        }
    }
    passed
}
