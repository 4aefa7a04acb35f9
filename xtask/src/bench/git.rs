//! git on a repository of 10,000 files and 10,000 commits, beside the machine's git.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::peers::native;
use super::timing::{Timing, time};
use crate::project::succeed;

const FILES: usize = 10_000;
const COMMITS: usize = 10_000;
/// How many commits each side of the merge has.
const DIVERGENCE: usize = 50;
const RUNS: usize = 7;

/// What is timed, and what then prints its result and undoes it.
const CASES: [(&str, &str); 6] = [
    ("git status", ""),
    ("git log -- d17/s4/f1234", ""),
    ("git tag --contains main~5000", ""),
    ("git merge -q --no-edit side", "git rev-parse HEAD^{tree}; git reset -q --hard HEAD^"),
    ("git clone -q . \"$copy\"", "git -C \"$copy\" ls-files -s"),
    ("git clone -q --no-local . \"$copy\"", "git -C \"$copy\" ls-files -s"),
];

const IDENTITY: &str = "export HOME=/nonexistent GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com}";

pub fn run(wentle: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (repository, stream) = (folder.path().join("repository"), folder.path().join("stream"));
    std::fs::create_dir(&repository)?;
    std::fs::write(&stream, history()?)?;
    let path = std::env::var("WENTLE_REFERENCE_PATH")
        .map(|first| format!("PATH='{first}':$PATH; "))
        .unwrap_or_default();
    let on_host = |script: &str| {
        native("bash", &format!("{path}copy=$PWD/copy; cd '{}' && {script}", repository.display()))
    };
    // It ends as a fresh clone is, with one pack and no commit graph. The pause keeps the index from doubting its files.
    succeed(&mut on_host(
        "git init -qb main && git fast-import --quiet < ../stream && git repack -adfq && git pack-refs --all \
         && git reset -q --hard && sleep 1 && git update-index -q --refresh --force-write-index && git --version",
    ))?;

    println!("\n| Command | git | Wentle | Wentle's time |\n|---|---|---|---|");
    for (command, after) in CASES {
        let script = format!(
            "{IDENTITY}; start=$EPOCHREALTIME; {command} || exit; end=$EPOCHREALTIME\n{after}\necho $start $end"
        );
        let mut sandbox = Command::new(wentle);
        sandbox.arg("--mount").arg(format!("{}:/workspace:rw", repository.display()));
        sandbox.args(["-c", &format!("copy=/tmp/copy; {script}")]);
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let (expected, actual) = (inner_time(&mut on_host(&script))?, inner_time(&mut sandbox)?);
            ensure!(expected.stdout == actual.stdout, "wrong output from {command}");
            theirs.push(expected);
            ours.push(actual);
        }
        let [theirs, ours] = [theirs, ours].map(super::timing::middle);
        println!("| `{command}` | {theirs} | {ours} | {:.1}x |", ours.seconds / theirs.seconds);
    }
    Ok(())
}

/// Runs a script whose last line has the times at which its main command began and ended.
fn inner_time(script: &mut Command) -> Result<Timing> {
    let output = String::from_utf8(time(script)?.stdout)?;
    let (printed, times) =
        output.trim_end().rsplit_once('\n').with_context(|| format!("{script:?} failed"))?;
    let (start, end) = times.split_once(' ').with_context(|| format!("{script:?} failed"))?;
    Ok(Timing { seconds: end.parse::<f64>()? - start.parse::<f64>()?, stdout: printed.into() })
}

/// The input for `git fast-import`. Each commit after the first changes two files, and every hundredth has a tag.
fn history() -> Result<String> {
    let mut stream = String::new();
    let change = |stream: &mut String, file: usize, version: usize| {
        let lines: String = (0..40)
            .map(|line| {
                format!("line {line} of file {file}, {}\n", if line == version % 40 { version } else { 0 })
            })
            .collect();
        writeln!(
            stream,
            "M 644 inline d{}/s{}/f{file}\ndata {}\n{lines}",
            file / 10 % 53,
            file % 10,
            lines.len()
        )
    };
    for number in 1..=COMMITS + DIVERGENCE {
        let branch = if number > COMMITS { "side" } else { "main" };
        let (time, message) = (1_600_000_000 + number * 600, format!("Change number {number}"));
        writeln!(
            stream,
            "commit refs/heads/{branch}\nmark :{number}\ncommitter A <a@example.com> {time} +0000"
        )?;
        writeln!(stream, "data {}\n{message}", message.len())?;
        if number == COMMITS + 1 {
            writeln!(stream, "from :{}", COMMITS - DIVERGENCE)?;
        }
        let files = if number == 1 {
            (0..FILES).collect()
        } else {
            vec![number * 7919 % FILES, (number * 7919 + FILES / 2) % FILES]
        };
        files.into_iter().try_for_each(|file| change(&mut stream, file, number))?;
        if number % 100 == 0 {
            writeln!(stream, "reset refs/tags/v{}\nfrom :{number}\n", number / 100)?;
        }
    }
    Ok(stream)
}
