//! The commands that run in a sandbox, whichever front started them, for a person to watch or end.

use std::sync::{Arc, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wentle::Handle;

use super::terminals::Console;

/// How much of a script is kept to name it by.
const TITLE_CHARS: usize = 200;

/// Oldest first.
#[derive(Default)]
pub struct RunningCommands(Mutex<Vec<Weak<RunningCommand>>>);

pub struct RunningCommand {
    pub id: String,
    pub title: String,
    pub started: Timestamp,
    pub console: Arc<Console>,
    /// Asks whoever started it to end it.
    pub stop: CancellationToken,
}

/// Takes a copy of a command's output for its viewers. Dropping it ends that output.
pub struct Mirror(Arc<RunningCommand>);

impl RunningCommands {
    pub fn add(&self, script: &str, handle: Handle, stop: CancellationToken) -> Mirror {
        let started = Timestamp::now();
        let command = Arc::new(RunningCommand {
            id: format!("{}-{:x}", handle.id(), started.as_microsecond()),
            title: script.chars().take(TITLE_CHARS).collect(),
            started,
            console: Console::of_command(handle),
            stop,
        });
        let mut commands = self.0.lock();
        commands.retain(|command| command.strong_count() > 0);
        commands.push(Arc::downgrade(&command));
        Mirror(command)
    }

    pub fn list(&self) -> Vec<Arc<RunningCommand>> {
        let mut commands = Vec::from_iter(self.0.lock().iter().filter_map(Weak::upgrade));
        commands.retain(|command| command.console.handle.state().exit_status().is_none());
        commands
    }

    pub fn find(&self, id: &str) -> Option<Arc<RunningCommand>> {
        self.list().into_iter().find(|command| command.id == id)
    }
}

impl Mirror {
    pub fn push(&self, bytes: &[u8]) {
        self.0.console.output.push(bytes);
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.0.console.output.end();
    }
}
