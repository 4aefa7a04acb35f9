//! `cargo xtask test-git`: git's own test scripts, against the sandbox's git and against the machine's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wentle_build::Source;
use wentle_cases::Reference;

use crate::project;

/// Where both sides see the source.
const MOUNT: &str = "/git";
const SECONDS_PER_SCRIPT: u64 = 600;
const CPU_TIME_PER_SCRIPT: &str = "60s";

/// Which scripts to run, and how.
#[derive(clap::Args)]
pub struct Options {
    /// The starts of the scripts' names, such as `t1400` or `t20`. By default, all that tests/git-suite/left-out allows
    scripts: Vec<String>,
    /// Take only every Nth of them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    every: u16,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
}

struct Suite {
    /// Has the source, and each side's output for each script.
    folder: PathBuf,
    wentle: PathBuf,
    reference: Reference,
}

pub fn run(options: Options) -> Result<()> {
    let (own, folder) = (project::root().join("tests/git-suite"), project::target_dir().join("git-suite"));
    let source = Source::list(&own.join("sources"))?.pop().context("no source is pinned")?;
    let folder = folder.join(&source.sha256[..12]);
    if !folder.join("source").exists() {
        source.unpack(&folder.join("source"))?;
        let functions = File::options().append(true).open(folder.join("source/t/test-lib-functions.sh"));
        writeln!(functions?, ". {MOUNT}/functions.sh")?;
    }
    supply_build(&own, &folder.join("source"))?;
    let scripts = choose(&options, &own, &folder.join("source/t"))?;
    let suite = Suite {
        wentle: options.binary.map_or_else(project::build_release, Ok)?,
        reference: Reference::new(Duration::from_secs(10))?.showing(folder.join("source"), MOUNT),
        folder,
    };

    println!("| Script | git passes | Of those, Wentle passes |\n|---|---|---|");
    let (waiting, totals) = (Mutex::new(scripts.iter()), Mutex::new((0, 0)));
    let work = || -> Result<()> {
        while let Some(script) = waiting.lock().ok().and_then(|mut waiting| waiting.next()) {
            let (theirs, both) = suite.compare(script)?;
            println!("| {script} | {theirs} | {both} |");
            totals.lock().iter_mut().for_each(|totals| **totals = (totals.0 + theirs, totals.1 + both));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    let (theirs, both) = totals.into_inner()?;
    let share = 100.0 * both as f64 / theirs.max(1) as f64;
    println!(
        "\n{} scripts: git passes {theirs} tests, and Wentle {both} of those ({share:.1}%)",
        scripts.len()
    );
    println!("What each printed is in {}", suite.folder.display());
    Ok(())
}

/// Puts stand-ins where the scripts look for what building git would make.
fn supply_build(own: &Path, source: &Path) -> Result<()> {
    for folder in ["branches", "hooks", "info"] {
        fs::create_dir_all(source.join("templates/blt").join(folder))?;
    }
    for (from, to) in [
        (own.join("build-options"), "GIT-BUILD-OPTIONS"),
        (own.join("functions.sh"), "functions.sh"),
        (own.join("test-tool"), "t/helper/test-tool"),
        (own.join("git-fast-import"), "t/helper/git-fast-import"),
        (source.join("templates/info--exclude"), "templates/blt/info/exclude"),
        (source.join("templates/this--description"), "templates/blt/description"),
    ] {
        fs::copy(&from, source.join(to)).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    // One line would have SHA-256 names kept beside the usual ones for all of this script, which is about `cat-file`.
    let script = source.join("t/t1006-cat-file.sh");
    let text = fs::read_to_string(&script)?.replace("git config extensions.compatobjectformat", ":");
    Ok(fs::write(script, text)?)
}

fn choose(options: &Options, own: &Path, tests: &Path) -> Result<Vec<String>> {
    let left_out = fs::read_to_string(own.join("left-out"))?;
    let left_out: Vec<_> =
        left_out.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect();
    let mut scripts = BTreeSet::new();
    for entry in fs::read_dir(tests)? {
        let name = entry?.file_name().display().to_string();
        let Some(name) = name
            .strip_suffix(".sh")
            .filter(|name| name.get(1..5).is_some_and(|it| it.parse::<u16>().is_ok()))
        else {
            continue;
        };
        let is_wanted = match &options.scripts[..] {
            [] => !left_out.iter().any(|start| name.starts_with(start)),
            named => named.iter().any(|start| name.starts_with(start)),
        };
        scripts.extend(is_wanted.then(|| name.to_owned()));
    }
    ensure!(!scripts.is_empty(), "no script has such a name");
    Ok(scripts.into_iter().step_by(options.every.into()).collect())
}

impl Suite {
    /// How many tests of `script` git passes, and how many of those ours does. git's results are kept for next time.
    fn compare(&self, script: &str) -> Result<(usize, usize)> {
        let line = format!("cd {MOUNT}/t && timeout {SECONDS_PER_SCRIPT} sh ./{script}.sh --verbose 2>&1");
        let [theirs, ours] =
            ["git", "wentle"].map(|side| self.folder.join(side).join(format!("{script}.log")));
        if !theirs.exists() {
            record(&mut self.reference.command(&line), &theirs)?;
        }
        let mut sandbox = Command::new(&self.wentle);
        sandbox.arg("--mount").arg(format!("{}:{MOUNT}", self.folder.join("source").display())).args([
            "--cpu-time",
            CPU_TIME_PER_SCRIPT,
            "-c",
            &line,
        ]);
        record(&mut sandbox, &ours)?;
        let (theirs, ours) = (passed(&theirs)?, passed(&ours)?);
        Ok((theirs.len(), theirs.intersection(&ours).count()))
    }
}

/// Runs `command`, and keeps its output as `log` once it has ended.
fn record(command: &mut Command, log: &Path) -> Result<()> {
    let output = command
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    fs::create_dir_all(log.parent().unwrap_or(log))?;
    Ok(fs::write(log, output.stdout)?)
}

/// The numbers of the tests that ran and passed.
fn passed(log: &Path) -> Result<BTreeSet<u32>> {
    let number = |line: &str| line.strip_prefix("ok ")?.split_once(" - ")?.0.parse().ok();
    Ok(String::from_utf8_lossy(&fs::read(log)?).lines().filter_map(number).collect())
}
