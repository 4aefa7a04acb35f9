//! `cargo xtask test-gnu`: the GNU tools' own test suites, against the sandbox's commands and against the machine's.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wentle_build::Source;
use wentle_cases::Reference;

use crate::project;
use crate::suite::{in_parallel, record};

/// Where both sides see the packages, the harness and the scripts.
const MOUNT: &str = "/gnu";
const SECONDS_PER_SCRIPT: u64 = 120;
const SUITES: [&str; 10] =
    ["coreutils", "tables", "grep", "sed", "diffutils", "findutils", "patch", "gawk", "tar", "make"];

/// Which scripts to run, and how.
#[derive(clap::Args)]
pub struct Options {
    /// Suites or the starts of their scripts' names, such as `sed` or `coreutils/cp/`. By default, all
    scripts: Vec<String>,
    /// Run only those that missed a test last time
    #[arg(long)]
    missed: bool,
    /// Use this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
}

struct Runner {
    /// Has what is mounted, in `source`, and each side's output for each script.
    folder: PathBuf,
    wentle: PathBuf,
    reference: Reference,
}

pub fn run(options: Options) -> Result<()> {
    let (own, folder) = (project::root().join("tests/gnu-suites"), project::target_dir().join("gnu-suites"));
    let source = folder.join("source");
    for package in Source::list(&own.join("sources"))? {
        if !source.join(&package.name).exists() {
            package.unpack(&source.join(&package.name))?;
        }
    }
    project::succeed(Command::new("cp").arg("-RT").arg(&own).arg(source.join("harness")))?;
    let runner = Runner {
        wentle: options.binary.map_or_else(project::build_release, Ok)?,
        reference: Reference::new(Duration::from_secs(10))?.showing(source, MOUNT),
        folder,
    };
    let left_out = left_out(&fs::read_to_string(own.join("left-out"))?);
    let starts = if options.scripts.is_empty() { SUITES.map(String::from).into() } else { options.scripts };

    let mut table =
        String::from("| Suite | The original passes | Of those, Wentle passes |\n|---|---|---|\n");
    let is_named = |suite: &&str| starts.iter().any(|start| start.split('/').next() == Some(suite));
    ensure!(SUITES.iter().any(is_named), "the suites are: {}", SUITES.join(" "));
    for suite in SUITES.into_iter().filter(is_named) {
        let mut scripts = runner.scripts(suite)?;
        scripts.retain(|script| starts_with_any(script, &starts) && !starts_with_any(script, &left_out));
        let mut counts = (0, 0);
        let results = in_parallel(&scripts, |script| runner.compare(script, options.missed))?;
        for (script, (passed, missed)) in scripts.iter().zip(results) {
            counts = (counts.0 + passed, counts.1 + passed - missed.len());
            if !missed.is_empty() {
                println!("{script} misses: {}", missed.join(", "));
            }
        }
        let share = 100.0 * counts.1 as f64 / counts.0.max(1) as f64;
        table += &format!("| {suite} | {} | {} ({share:.1}%) |\n", counts.0, counts.1);
    }
    println!("\n{table}\nWhat each side printed is in {}", runner.folder.display());
    Ok(())
}

fn left_out(list: &str) -> Vec<String> {
    let lines = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.flat_map(|(suite, starts)| starts.split(' ').map(move |start| format!("{suite}/{start}"))).collect()
}

fn starts_with_any(script: &str, starts: &[String]) -> bool {
    starts.iter().any(|start| format!("{script}$").starts_with(start))
}

impl Runner {
    /// The names of a suite's scripts, which are written out the first time.
    fn scripts(&self, suite: &str) -> Result<Vec<String>> {
        let all = self.folder.join(format!("{suite}.scripts"));
        let is_new = !all.exists();
        if is_new {
            record(
                &mut self.reference.command(&format!(". {MOUNT}/harness/suites/{suite}.sh 2>/dev/null")),
                &all,
            )?;
        }
        let mut scripts: Vec<(String, Vec<u8>)> = Vec::new();
        for line in fs::read(&all)?.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_prefix(b"#### ") {
                Some(name) => scripts.push((format!("{suite}/{}", str::from_utf8(name)?.trim()), Vec::new())),
                None => scripts.last_mut().context("a script has no name")?.1.extend(line),
            }
        }
        for (name, text) in scripts.iter().filter(|_| is_new) {
            let path = self.folder.join(format!("source/scripts/{name}.sh"));
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        Ok(scripts.into_iter().map(|(name, _)| name).collect())
    }

    /// How many tests of `script` the originals pass, and which of those ours do not. The originals run only once.
    fn compare(&self, script: &str, only_if_missed: bool) -> Result<(usize, Vec<String>)> {
        let line = format!(
            "timeout -k 1 {SECONDS_PER_SCRIPT} bash -c '. {MOUNT}/harness/prelude.sh; . {MOUNT}/scripts/{script}.sh' 2>&1"
        );
        let [theirs, ours] =
            ["original", "wentle"].map(|side| self.folder.join(format!("{side}/{script}.log")));
        if !theirs.exists() {
            record(&mut self.reference.command(&line), &theirs)?;
        }
        let expected = passed(&theirs)?;
        let is_settled = only_if_missed && passed(&ours).is_ok_and(|passed| passed.is_superset(&expected));
        if expected.is_empty() || is_settled {
            return Ok((expected.len(), Vec::new()));
        }
        // Some tests move files between file systems.
        let other = tempfile::tempdir()?;
        let mut sandbox = Command::new(&self.wentle);
        sandbox.arg("--mount").arg(format!("{}:{MOUNT}", self.folder.join("source").display()));
        sandbox.arg("--mount").arg(format!("{}:/var/tmp:cow", other.path().display()));
        record(sandbox.args(["-c", &line]), &ours)?;
        Ok((expected.len(), expected.difference(&passed(&ours)?).cloned().collect()))
    }
}

fn passed(log: &Path) -> Result<BTreeSet<String>> {
    let log = fs::read(log)?;
    Ok(String::from_utf8_lossy(&log)
        .lines()
        .filter_map(|line| line.strip_prefix("PASS: "))
        .map(Into::into)
        .collect())
}
