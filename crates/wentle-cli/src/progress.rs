//! Telling a person that the wait is for the compiler, and that it happens once.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Mutex;

use wentle::Compilation;

/// Shows a line on a terminal's standard error while modules compile, and wipes it afterwards.
pub fn observer() -> impl Fn(Compilation) + Send + Sync {
    let state = Mutex::new((Vec::<String>::new(), 0));
    move |step| {
        let Ok(mut state) = state.lock() else { return };
        let (modules, shown) = &mut *state;
        match step {
            Compilation::Started(name) => modules.push(name.into()),
            Compilation::Finished(name) => modules.retain(|module| module != name),
            _ => {}
        }
        if stderr().is_terminal() {
            let line = match modules.is_empty() {
                true => String::new(),
                false => format!("wentle: compiling {} (first use only)...", modules.join(", ")),
            };
            // Backspaces work on any terminal, and leave alone what was on the line before.
            let wipe = "\x08 \x08".repeat(std::mem::replace(shown, line.len()));
            _ = stderr().write_all((wipe + &line).as_bytes());
        }
    }
}
