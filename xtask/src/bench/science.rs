//! The science build, beside the makers' own builds of pandas and numpy.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::sandboxed;
use super::timing::{compare, time};
use crate::{project, science, test_science};

/// It times itself, so that making the table is not counted.
const GROUP_BY: &str = r#"
import numpy as np, pandas as pd, timeit
random = np.random.default_rng(0)
table = pd.DataFrame({"key": random.integers(1000, size=10**6), "a": random.random(10**6), "b": random.random(10**6)})
group = lambda: table.groupby("key").agg(["sum", "mean", "max"])
print(group().sum().round(6).tolist())
print(min(timeit.repeat(group, number=1, repeat=25)))
"#;

pub fn run(wentle: &Path, python: &Path) -> Result<()> {
    let Ok(pack) = science::built() else {
        println!("There is no science build to measure.");
        return Ok(());
    };
    let (native, pack) =
        (test_science::native_packages(python)?.program("python"), pack.display().to_string());
    project::succeed(Command::new(wentle).args(["precompile", "--python", &pack]))?;
    let both = |program| {
        let mut theirs = Command::new(&native);
        theirs.args(["-c", program]);
        [theirs, sandboxed(wentle, &["--python", &pack, "-c", r#"python3 -c "$0""#, program])]
    };
    println!("| Program | Native | Wentle | Wentle's time |\n|---|---|---|---|");
    let [mut theirs, mut ours] = both("import pandas; print(pandas.__version__)");
    let (theirs, ours) = compare(9, &mut theirs, &mut ours)?;
    report("`import pandas`, with the start of Wentle", theirs.seconds, ours.seconds);

    let [theirs, ours] = both(GROUP_BY).map(timed_by_itself);
    let ((expected, theirs), (actual, ours)) = (theirs?, ours?);
    ensure!(actual == expected, "the group-by gave {actual}, and natively {expected}");
    report("A group-by over a million rows", theirs, ours);
    Ok(())
}

/// Runs a program that prints its result and then its time.
fn timed_by_itself(mut command: Command) -> Result<(String, f64)> {
    let output = String::from_utf8(time(&mut command)?.stdout)?;
    let (result, seconds) = output.trim().rsplit_once('\n').with_context(|| format!("{command:?} failed"))?;
    Ok((result.into(), seconds.parse()?))
}

fn report(name: &str, theirs: f64, ours: f64) {
    println!("| {name} | {:.1} ms | {:.1} ms | {:.2}x |", theirs * 1e3, ours * 1e3, ours / theirs);
}
