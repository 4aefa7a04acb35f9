//! Telling a person that the wait is for the compiler, and that it happens once.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use wentle::Compilation;

/// A shorter wait needs no explaining. This also lets the echo of the command reach the screen first.
const DELAY: Duration = Duration::from_millis(150);

static PROGRESS: Mutex<Progress> = Mutex::new(Progress { modules: Vec::new(), shown: 0 });

struct Progress {
    modules: Vec<String>,
    /// The length of the line that is on the screen.
    shown: usize,
}

impl Progress {
    fn lock() -> MutexGuard<'static, Self> {
        PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&mut self) {
        match self.modules.is_empty() {
            true => self.replace_line(""),
            false => self
                .replace_line(&format!("wentle: compiling {} (first use only)...", self.modules.join(", "))),
        }
    }

    fn replace_line(&mut self, line: &str) {
        // Backspaces work on any terminal, and leave alone what was on the line before.
        let wipe = "\x08 \x08".repeat(std::mem::replace(&mut self.shown, line.len()));
        _ = stderr().write_all((wipe + line).as_bytes());
    }
}

/// Shows a line on a terminal's standard error while modules compile, and erases it afterwards.
pub fn observer() -> impl Fn(Compilation) + Send + Sync {
    |step| match step {
        Compilation::Started(name) if stderr().is_terminal() => {
            Progress::lock().modules.push(name.into());
            thread::spawn(|| {
                thread::sleep(DELAY);
                Progress::lock().show();
            });
        }
        Compilation::Finished(name) => {
            let mut progress = Progress::lock();
            progress.modules.retain(|module| module != name);
            if progress.shown > 0 {
                progress.show();
            }
        }
        _ => {}
    }
}

/// Erases the line, before other output.
pub fn hide() {
    Progress::lock().replace_line("");
}
