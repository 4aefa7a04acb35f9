//! `times`.

use wentle_sys::process;

use super::Flags;
use crate::{Outcome, Shell, Text};

/// Prints the CPU time of the shell and of its children. The kernel counts it all as user time.
pub fn times(shell: &mut Shell, args: &[Text]) -> Outcome {
    Flags::parse(shell, args, "")?;
    let info = process::info(0).map_err(|errno| shell.fail_errno(b"cannot get times", errno))?;
    for millis in [info.cpu, info.children_cpu].map(|nanos| nanos / 1_000_000) {
        let line = format!("{}m{}.{:03}s 0m0.000s\n", millis / 60_000, millis / 1000 % 60, millis % 1000);
        shell.print(&[line.as_bytes()]);
    }
    Ok(0)
}
