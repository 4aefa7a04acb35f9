//! The bundled Python, beside a native one.

use std::path::Path;

use anyhow::Result;

use super::timing::{compare, geometric_mean};
use super::{peers, sandboxed, scripts};

pub fn run(wentle: &Path, native: &Path) -> Result<()> {
    // Both sides run a script whose `$0` is Python and whose `$1` is a program.
    let measure = |name: &str, runs: usize, script: &str, program: &str| -> Result<f64> {
        let mut theirs = peers::native("bash", script);
        let mut ours = sandboxed(wentle, &["-c", script, "python3", program]);
        let (theirs, ours) = compare(runs, theirs.arg(native).arg(program), &mut ours)?;
        let ratio = ours.seconds / theirs.seconds;
        println!("| {name} | {theirs} | {ours} | {ratio:.2}x |");
        Ok(ratio)
    };
    println!("| Program | Native | Wentle | Wentle's time |\n|---|---|---|---|");
    measure(
        "`pass`, 50 times from one shell",
        5,
        r#"for _ in {1..50}; do "$0" -c "$1" || exit; done; echo"#,
        "pass",
    )?;
    let once = r#""$0" -c "$1" && echo"#;
    measure("`pass`, with the start of the shell", 50, once, "pass")?;
    let workloads =
        scripts("python")?.into_iter().map(|(name, it)| measure(&format!("`{name}`"), 3, once, &it));
    println!("workloads: geometric mean {:.2}x", geometric_mean(&workloads.collect::<Result<Vec<_>>>()?));
    Ok(())
}
