//! Writing a patch, beside `git diff` on the same changes.

use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::peers::native;
use super::timing::{Timing, median, time};
use crate::project::succeed;

const RUNS: usize = 7;

/// A name, a script that makes the files, and one that changes them.
const CASES: [(&str, &str, &str); 4] = [
    ("100,000 lines of 50 values, sorted", "seq 100000 | awk '{print $1 % 50}' > f", "sort -o f f"),
    (
        "A line in each of 2,000 files",
        "for i in {1..2000}; do seq $i $((i + 300)) > f$i; done",
        "sed -i 9s/$/x/ f*",
    ),
    ("A line added to 20 MB of text", "seq 2600000 > f", "echo x >> f"),
    ("10 MB of binary data, replaced", "head -c 10M /dev/urandom > f", "head -c 10M /dev/urandom > f"),
];

pub fn run(wentle: &Path) -> Result<()> {
    println!("| Change | `git diff --binary` | Wentle | Wentle's time |\n|---|---|---|---|");
    for (name, make, change) in CASES {
        let folder = tempfile::tempdir()?;
        let (repository, patch) = (folder.path().join("repository"), folder.path().join("patch"));
        let in_repository =
            |script: &str| native("bash", &format!("cd '{}' && {script}", repository.display()));
        std::fs::create_dir(&repository)?;
        succeed(&mut in_repository(&format!("git init -q && {make} && git add .")))?;

        // From the script's last command to the end of the process.
        let mut ours = Command::new(wentle);
        ours.arg("--mount").arg(format!("{}:/workspace:cow", repository.display())).arg("--diff").arg(&patch);
        ours.args(["-c", &format!("{change}; echo $EPOCHREALTIME")]);
        let mut seconds = Vec::new();
        for _ in 0..RUNS {
            let began: f64 = String::from_utf8(time(&mut ours)?.stdout)?.trim().parse()?;
            seconds.push(SystemTime::UNIX_EPOCH.elapsed()?.as_secs_f64() - began);
        }
        seconds.sort_by(f64::total_cmp);
        let ours = Timing { seconds: seconds[RUNS / 2], stdout: Vec::new() };
        ensure!(patch.metadata()?.len() > 0, "the patch is empty");

        succeed(&mut in_repository("git apply ../patch"))?;
        let git = median(RUNS, &mut in_repository("exec git diff --binary > ../theirs"))?;
        println!("| {name} | {git} | {ours} | {:.2}x |", ours.seconds / git.seconds);
    }
    Ok(())
}
