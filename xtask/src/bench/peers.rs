//! What Wentle is compared with. All but bashkit and just-bash come from Debian: `apt install dash bubblewrap gawk ripgrep`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::timing::{Timing, time};
use crate::venv::Venv;

const BASHKIT: &str = "bashkit==0.20.1";

pub const NODE: [&str; 2] = ["@everruns/bashkit@0.18.2", "just-bash@3.6.0"];

/// Prints the median time of a script in a new sandbox, then its output. Python's own start is not counted.
const BASHKIT_TIMER: &str = "
import statistics, sys, time
from bashkit import Bash
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    output = Bash().execute_sync(sys.argv[1]).stdout
    times.append(time.perf_counter() - start)
print(statistics.median(times), output, sep='\\n', end='')
";

fn clean(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", "/usr/bin:/bin").env("LANG", "C.UTF-8");
    command
}

pub fn native(shell: &str, script: &str) -> Command {
    let mut command = clean(shell);
    command.args(["-c", script]);
    command
}

pub fn bubblewrap(script: &str) -> Command {
    let sandbox = "--unshare-all --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/bin /bin --symlink usr/lib /lib \
        --symlink usr/lib64 /lib64 --dev /dev --proc /proc --tmpfs /tmp --tmpfs /workspace --chdir /workspace";
    let mut command = clean("bwrap");
    command.args(sandbox.split_whitespace()).args(["bash", "-c", script]);
    command
}

/// The Python that has bashkit.
pub struct Bashkit(PathBuf);

impl Bashkit {
    pub fn install() -> Result<Self> {
        let venv = Venv::kept("bench")?;
        venv.install([BASHKIT])?;
        Ok(Self(venv.program("python")))
    }

    pub fn time(&self, script: &str, runs: usize) -> Result<Timing> {
        let report =
            time(Command::new(&self.0).args(["-c", BASHKIT_TIMER, script, &runs.to_string()]))?.stdout;
        let report = String::from_utf8(report)?;
        let (seconds, stdout) = report.split_once('\n').context("bashkit failed")?;
        Ok(Timing { seconds: seconds.parse()?, stdout: stdout.into() })
    }
}
