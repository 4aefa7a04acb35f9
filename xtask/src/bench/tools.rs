//! Single tools on the inputs that are hardest for them, beside GNU's.

use std::path::Path;

use anyhow::Result;

use super::peers::native;
use super::sandboxed;
use super::timing::compare;
use crate::project;

/// `diff` may choose other lines than GNU's where there are very many changes, so only its status is compared.
const COMMANDS: [&str; 7] = [
    "diff 2-values 2-values-5 >/dev/null; echo $?",
    "diff 2-values 2-values-10 >/dev/null; echo $?",
    "diff 2-values 2-values-100 >/dev/null; echo $?",
    "diff 10-values 10-values-5 >/dev/null; echo $?",
    "diff 10-values 10-values-10 >/dev/null; echo $?",
    "tar -c -X names tree | wc -c",
    "tar -c -X wildcards tree/1 | wc -c",
];

pub fn run(wentle: &Path) -> Result<()> {
    let folder = tempfile::tempdir_in("/dev/shm")?;
    project::succeed(native("bash", include_str!("../../../bench/tool-inputs.sh")).current_dir(&folder))?;
    let mount = format!("{}:/workspace", folder.path().display());
    println!("| Command | GNU | Wentle | Wentle's time |\n|---|---|---|---|");
    for script in COMMANDS {
        let mut theirs = native("bash", &format!("cd '{}' && {script}", folder.path().display()));
        let (theirs, ours) =
            compare(3, &mut theirs, &mut sandboxed(wentle, &["--mount", &mount, "-c", script]))?;
        let command = script.split(['>', '|']).next().unwrap_or(script).trim_end();
        println!("| `{command}` | {theirs} | {ours} | {:.2}x |", ours.seconds / theirs.seconds);
    }
    Ok(())
}
