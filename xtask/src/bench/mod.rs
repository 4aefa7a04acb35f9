//! `cargo xtask bench`: every figure of docs/performance.md, measured beside the peers in one run.

mod git;
mod node;
mod patch;
mod peers;
mod python;
mod science;
mod timing;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{npm, project};
use peers::{Bashkit, bubblewrap, native};
use timing::{Timing, compare, geometric_mean, median, time};

/// Which figures to measure.
#[derive(clap::Args)]
pub struct Options {
    /// By default, all of them
    parts: Vec<Part>,
    /// Measure this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The native Python to compare with
    #[arg(long, default_value = "python3.13")]
    python: PathBuf,
    /// The native Node to compare with
    #[arg(long, default_value = "node")]
    node: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Workloads,
    Start,
    Search,
    Tools,
    Patch,
    Git,
    Growth,
    Python,
    Node,
    Science,
    Library,
    Npm,
}

pub fn run(options: Options) -> Result<()> {
    let wentle = std::path::absolute(options.binary.map_or_else(project::build_release, Ok)?)?;
    project::succeed(Command::new(&wentle).arg("precompile"))?;
    for part in if options.parts.is_empty() { clap::ValueEnum::value_variants() } else { &options.parts[..] }
    {
        println!();
        match part {
            Part::Workloads => workloads(&wentle, &Bashkit::install()?)?,
            Part::Start => start(&wentle)?,
            Part::Search => search(&wentle)?,
            Part::Tools => tools::run(&wentle)?,
            Part::Patch => patch::run(&wentle)?,
            Part::Git => git::run(&wentle)?,
            Part::Growth => growth(&wentle)?,
            Part::Python => python::run(&wentle, &options.python)?,
            Part::Node => node::run(&wentle, &options.node)?,
            Part::Npm => npm_package()?,
            Part::Science => science::run(&wentle, &options.python)?,
            Part::Library => {
                println!(
                    "bashkit: new sandbox, echo hi: {:.0} µs",
                    Bashkit::install()?.time("echo hi", 1000)?.seconds * 1e6
                );
                project::cargo(&["bench", "--quiet", "--workspace", "--bench", "embedding"])?;
            }
        }
    }
    Ok(())
}

fn npm_package() -> Result<()> {
    let (tarball, folder) = (npm::pack(&npm::build(npm::Options::default())?)?, tempfile::tempdir()?);
    npm::install(&tarball, folder.path())?;
    project::succeed(
        npm::npm(folder.path(), &["install", "--silent", "--ignore-scripts"]).args(peers::NODE),
    )?;
    fs::copy(project::root().join("bench/npm.mjs"), folder.path().join("npm.mjs"))?;
    project::succeed(Command::new("node").arg("npm.mjs").current_dir(&folder))
}

/// The scripts in a folder of `bench`, by name.
fn scripts(folder: &str) -> Result<Vec<(String, String)>> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(project::root().join("bench").join(folder))? {
        let path = entry?.path();
        scripts.push((path.file_stem().unwrap_or_default().display().to_string(), fs::read_to_string(path)?));
    }
    scripts.sort();
    Ok(scripts)
}

fn sandboxed(wentle: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(wentle);
    command.args(args);
    command
}

fn workloads(wentle: &Path, bashkit: &Bashkit) -> Result<()> {
    println!(
        "| Workload | bash | Wentle | Wentle's speed | dash | bubblewrap | bashkit |\n|---|---|---|---|---|---|---|"
    );
    let mut speeds = Vec::new();
    for (name, script) in scripts("workloads")? {
        let (bash, ours) =
            compare(5, &mut native("bash", &script), &mut sandboxed(wentle, &["-c", &script]))?;
        let peer = |timing: Result<Timing>| match timing {
            Ok(timing) if timing.stdout == bash.stdout => format!("{:.1}x", bash.seconds / timing.seconds),
            _ => "cannot".into(),
        };
        let dash = peer(median(3, &mut native("dash", &script)));
        let (bwrap, bashkit) = (peer(median(3, &mut bubblewrap(&script))), peer(bashkit.time(&script, 3)));
        let speed = bash.seconds / ours.seconds;
        println!("| `{name}` | {bash} | {ours} | {speed:.1}x | {dash} | {bwrap} | {bashkit} |");
        speeds.push((name, speed));
    }
    for family in ["shell-", "process-", "stream-"] {
        let speeds: Vec<_> =
            speeds.iter().filter(|(name, _)| name.starts_with(family)).map(|it| it.1).collect();
        println!("{family}*: geometric mean {:.1}x", geometric_mean(&speeds));
    }
    Ok(())
}

fn start(wentle: &Path) -> Result<()> {
    let (bwrap, ours) = compare(200, &mut bubblewrap("echo hi"), &mut sandboxed(wentle, &["-c", "echo hi"]))?;
    println!("echo hi, whole process: {ours}; bubblewrap {bwrap}; {:.1}x", bwrap.seconds / ours.seconds);
    let cache = tempfile::tempdir()?;
    let mut pipeline = sandboxed(wentle, &["-c", "echo hi | tr a-z A-Z | grep H"]);
    let cold = time(pipeline.env("WENTLE_CACHE_DIR", cache.path().join("empty")))?;
    ensure!(cold.stdout == b"HI\n", "the first run printed the wrong output");
    println!("a pipeline with an empty cache: {cold}");
    Ok(())
}

fn search(wentle: &Path) -> Result<()> {
    // This project's own source, over and over, until there are 10,000 files.
    let listing =
        Command::new("git").args(["ls-files", "*.rs"]).current_dir(project::root()).output()?.stdout;
    let (listing, tree) = (String::from_utf8(listing)?, tempfile::tempdir()?);
    let sources: Vec<_> = listing.lines().collect();
    for (index, source) in sources.iter().cycle().take(10_000).enumerate() {
        let copy = tree.path().join(format!("copy{}", index / sources.len())).join(source);
        fs::create_dir_all(copy.parent().unwrap_or(tree.path()))?;
        fs::copy(project::root().join(source), copy)?;
    }
    let mount = format!("{}:/workspace", tree.path().display());
    for command in ["rg -j1 -n 'fn [a-z]+_signal' .", "grep -rnE 'fn [a-z]+_signal' ."] {
        let script = format!("{command} | sort | cksum");
        let mut theirs = native("bash", &format!("cd '{}' && {script}", tree.path().display()));
        let (theirs, ours) =
            compare(7, &mut theirs, &mut sandboxed(wentle, &["--mount", &mount, "-c", &script]))?;
        println!("{command}: {ours}; native {theirs}; {:.2}x", theirs.seconds / ours.seconds);
    }
    Ok(())
}

fn growth(wentle: &Path) -> Result<()> {
    for (name, script) in scripts("growth")? {
        let at = |size| {
            let mut bash = native("bash", &script);
            compare(1, bash.args(["bash", size]), &mut sandboxed(wentle, &["-c", &script, "bash", size]))
                .map(|it| it.1)
        };
        let (small, large) = (at("30000")?, at("300000")?);
        println!(
            "{name}: 30,000 in {small}, 300,000 in {large}; {:.1} times as long",
            large.seconds / small.seconds
        );
    }
    Ok(())
}
