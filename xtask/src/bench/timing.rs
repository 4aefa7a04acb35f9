//! Timing whole processes.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// How long a command took, and what it printed.
pub struct Timing {
    pub seconds: f64,
    pub stdout: Vec<u8>,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.*} ms", usize::from(self.seconds < 0.1), self.seconds * 1e3)
    }
}

/// Runs a command in an empty folder that is in memory, as a sandbox's is.
pub fn time(command: &mut Command) -> Result<Timing> {
    let folder = tempfile::tempdir_in("/dev/shm")?;
    command.current_dir(&folder).stdin(Stdio::null());
    let start = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    Ok(Timing { seconds: start.elapsed().as_secs_f64(), stdout: output.stdout })
}

pub fn middle(mut timings: Vec<Timing>) -> Timing {
    timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    timings.swap_remove(timings.len() / 2)
}

pub fn median(runs: usize, command: &mut Command) -> Result<Timing> {
    (0..runs).map(|_| time(command)).collect::<Result<_>>().map(middle)
}

/// The medians of two commands that take turns, and must print the same.
pub fn compare(runs: usize, reference: &mut Command, subject: &mut Command) -> Result<(Timing, Timing)> {
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        let (expected, actual) = (time(reference)?, time(subject)?);
        ensure!(!expected.stdout.is_empty(), "no output from {reference:?}");
        ensure!(expected.stdout == actual.stdout, "wrong output from {subject:?}");
        theirs.push(expected);
        ours.push(actual);
    }
    Ok((middle(theirs), middle(ours)))
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
