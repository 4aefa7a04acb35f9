//! `cargo xtask test-node`: run Node's own tests on the bundled `node`, each in a new sandbox that has no network.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};
use wentle_build::Source;

use crate::project;

/// Each module, and how the names of its files in `test/parallel` begin, after `test-`.
const MODULES: [(&str, &[&str]); 20] = [
    ("assert", &["assert"]),
    ("buffer", &["buffer"]),
    ("child_process", &["child-process"]),
    (
        "crypto",
        &["crypto-hash", "crypto-hmac", "crypto-oneshot", "crypto-pbkdf2", "crypto-hkdf", "crypto-random"],
    ),
    ("events", &["events", "event-emitter"]),
    ("fs", &["fs"]),
    ("http", &["http-"]),
    ("module", &["module", "require"]),
    ("net", &["net-"]),
    ("os", &["os-", "os."]),
    ("path", &["path"]),
    ("process", &["process"]),
    ("readline", &["readline"]),
    ("stream", &["stream"]),
    ("timers", &["timers"]),
    ("tty", &["tty"]),
    ("url", &["url", "whatwg-url"]),
    ("util", &["util"]),
    ("vm", &["vm"]),
    ("zlib", &["zlib"]),
];

/// Runs the test `$0`, and then prints its status.
const RUN: &str = r#"NODE_TEST_DIR=/tmp node "test/parallel/$0"; echo "status $?""#;

/// Which modules to test, and how.
#[derive(clap::Args)]
pub struct Options {
    /// Such as `fs`; by default, all
    modules: Vec<String>,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Count a test from its log, if an earlier run left one
    #[arg(long)]
    resume: bool,
    /// Run only this many of a module's tests, evenly spaced by name
    #[arg(long)]
    sample: Option<usize>,
    /// How many seconds a test may take
    #[arg(long, default_value_t = 60)]
    timeout: u32,
    /// Write the failures to tests/node/known-failures, rather than compare them with it
    #[arg(long, conflicts_with = "modules")]
    record: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    /// It found that it does not apply, as on another system.
    Skipped,
}

pub fn run(options: Options) -> Result<()> {
    for name in &options.modules {
        ensure!(MODULES.iter().any(|(it, _)| it == name), "there is no module called {name}");
    }
    let wentle = options.binary.clone().map_or_else(project::build_release, Ok)?;
    let suite = Suite::unpack(wentle, &options)?;
    let (mut failed, mut passed) = (BTreeSet::new(), 0);
    println!("| Module | Tests that ran | Passed | Share |\n|---|---|---|---|");
    for (module, prefixes) in MODULES {
        if !options.modules.is_empty() && !options.modules.iter().any(|it| it == module) {
            continue;
        }
        let outcomes = suite.run_all(&suite.list(prefixes)?)?;
        let count = |wanted| outcomes.iter().filter(|(_, outcome)| *outcome == wanted).count();
        let (good, ran) = (count(Outcome::Passed), outcomes.len() - count(Outcome::Skipped));
        println!("| `{module}` | {ran} | {good} | {:.0}% |", 100.0 * good as f64 / ran as f64);
        passed += good;
        failed.extend(outcomes.into_iter().filter(|it| it.1 == Outcome::Failed).map(|it| it.0));
    }
    println!("{passed} of {} passed; the logs are in {}", passed + failed.len(), suite.logs.display());

    let record = project::root().join("tests/node/known-failures");
    if options.record {
        return Ok(fs::write(record, failed.into_iter().map(|test| test + "\n").collect::<String>())?);
    }
    let known = fs::read_to_string(record)?;
    let new: Vec<_> = failed.into_iter().filter(|test| known.lines().all(|it| it != test)).collect();
    ensure!(passed > 0 && new.is_empty(), "not among the known failures:\n{}", new.join("\n"));
    Ok(())
}

struct Suite<'a> {
    wentle: PathBuf,
    tests: PathBuf,
    logs: PathBuf,
    options: &'a Options,
}

impl<'a> Suite<'a> {
    /// Takes the tests from the source that `node` is built from.
    fn unpack(wentle: PathBuf, options: &'a Options) -> Result<Self> {
        let sources = Source::list(&project::root().join("guest-ports/node/sources"))?;
        let source = sources.iter().find(|it| it.name == "node").context("Node's source is not listed")?;
        let folder = project::target_dir().join("suites/node");
        let (tree, logs) = (folder.join(&source.sha256[..16]), folder.join("logs"));
        if !tree.exists() {
            source.unpack(&tree)?;
        }
        fs::create_dir_all(&logs)?;
        Ok(Self { wentle, tests: tree.join("test"), logs, options })
    }

    /// Leaves out the tests of Node's and V8's internals, which no program can reach.
    fn list(&self, prefixes: &[&str]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.tests.join("parallel"))? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            let is_wanted = prefixes.iter().any(|prefix| name.starts_with(&format!("test-{prefix}")));
            if is_wanted && name.ends_with("js") && !tests_internals(&entry.path())? {
                names.push(name);
            }
        }
        names.sort();
        let count = self.options.sample.map_or(names.len(), |most| most.min(names.len()));
        Ok((0..count).map(|index| names[index * names.len() / count].clone()).collect())
    }

    fn run_all(&self, names: &[String]) -> Result<Vec<(String, Outcome)>> {
        let (queue, outcomes) = (Mutex::new(names.iter()), Mutex::new(Vec::new()));
        thread::scope(|scope| {
            // Many tests sleep.
            for _ in 0..2 * thread::available_parallelism().map_or(1, usize::from) {
                scope.spawn(|| {
                    while let Some(name) = { queue.lock().ok().and_then(|mut queue| queue.next()) } {
                        let outcome = self.run(name).map(|outcome| (name.clone(), outcome));
                        outcomes.lock().expect("no thread panics").push(outcome);
                    }
                });
            }
        });
        outcomes.into_inner()?.into_iter().collect()
    }

    fn run(&self, name: &str) -> Result<Outcome> {
        let path = self.logs.join(name).with_added_extension("log");
        if !(self.options.resume && path.exists()) {
            let draft = path.with_extension("draft");
            let log = File::create(&draft)?;
            let mut wentle = Command::new(&self.wentle);
            wentle.arg("--mount").arg(format!("{}:/workspace/test", self.tests.display()));
            wentle.args(["--timeout", &format!("{}s", self.options.timeout), "-c", RUN, name]);
            wentle.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status()?;
            fs::rename(draft, &path)?;
        }
        let log = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        Ok(match log.ends_with("status 0\n") {
            true if log.contains("1..0 # Skipped") => Outcome::Skipped,
            true => Outcome::Passed,
            false => Outcome::Failed,
        })
    }
}

fn tests_internals(test: &Path) -> Result<bool> {
    let text = String::from_utf8_lossy(&fs::read(test)?).replace('_', "-");
    let mut flags = text.lines().filter(|line| line.starts_with("// Flags:"));
    Ok(flags.any(|line| line.contains("--expose-internals") || line.contains("--allow-natives-syntax")))
}
