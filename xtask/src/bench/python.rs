//! The bundled Python, beside a native one.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::timing::{compare, geometric_mean};
use super::{sandboxed, scripts};

pub fn run(wentle: &Path, native: &Path) -> Result<()> {
    let measure = |name: &str, runs: usize, program: &str| -> Result<f64> {
        let mut ours = sandboxed(wentle, &["-c", r#"exec python3 -c "$1""#, "bash", program]);
        let (theirs, ours) = compare(runs, Command::new(native).args(["-c", program]), &mut ours)?;
        let ratio = ours.seconds / theirs.seconds;
        println!("| {name} | {theirs} | {ours} | {ratio:.2} |");
        Ok(ratio)
    };
    println!("| Python | Native | Wentle | Times as long |\n|---|---|---|---|");
    // It prints so that the two can be compared.
    measure("start-up", 100, "print()")?;
    let workloads = scripts("python")?.into_iter().map(|(name, it)| measure(&format!("`{name}`"), 5, &it));
    println!("workloads: geometric mean {:.2}", geometric_mean(&workloads.collect::<Result<Vec<_>>>()?));
    Ok(())
}
