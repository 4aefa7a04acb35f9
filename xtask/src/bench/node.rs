//! The bundled `node`, beside a native one.

use std::path::Path;

use anyhow::Result;

use super::timing::compare;
use super::{peers, sandboxed};
use crate::project;

/// A name, how often it is run, and a script in which `$0` is Node. Each prints something, for the two to be compared.
const WORKLOADS: [(&str, usize, &str); 6] = [
    ("`node -e 0`, 50 times from one shell", 5, r#"for _ in {1..50}; do "$0" -e 0 || exit; done; echo"#),
    ("`node -e 0`, with the start of the shell", 50, r#""$0" -e 0 && echo"#),
    ("`tsc`", 5, r#""$0" node_modules/typescript/bin/tsc --noEmit"#),
    ("`eslint`", 3, r#""$0" node_modules/eslint/bin/eslint.js src"#),
    ("`prettier`", 3, r#""$0" node_modules/prettier/bin/prettier.cjs src"#),
    (
        "A loop of arithmetic",
        3,
        r#""$0" -p 'let sum = 0; for (let i = 0; i < 3e7; i++) sum = (sum + i * 7) % 1000003'"#,
    ),
];

pub fn run(wentle: &Path, native: &Path) -> Result<()> {
    let folder = project::npm_install("tests/node/project")?.display().to_string();
    let mount = format!("{folder}:{folder}");
    println!("| Program | Native | Wentle | Wentle's time |\n|---|---|---|---|");
    for (name, runs, script) in WORKLOADS {
        let script = format!(r#"cd "$1" && {script}"#);
        let mut theirs = peers::native("bash", &script);
        let mut ours = sandboxed(wentle, &["--mount", &mount, "-c", &script, "node", &folder]);
        let (theirs, ours) = compare(runs, theirs.arg(native).arg(&folder), &mut ours)?;
        println!("| {name} | {theirs} | {ours} | {:.2}x |", ours.seconds / theirs.seconds);
    }
    Ok(())
}
