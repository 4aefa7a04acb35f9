//! The commands that `exec_command` has started and whose end has not been reported, by id.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wentle::{Command, Handle};

use super::capture::Capture;
use super::tool::{Failure, Outcome};

/// In one sandbox, whoever owns them.
const MAX_PROCESSES: usize = 64;

/// Ids are random, so that one from before a restart is unlikely to name another command.
const IDS: Range<u64> = 1000..100_000;

/// How much of a script is kept to name it by.
const TITLE_CHARS: usize = 60;

pub struct Process {
    pub id: u64,
    pub owner: Vec<u8>,
    pub handle: Handle,
    pub output: Capture,
    /// Set if the call that started it was cancelled, so that the model never saw its id.
    pub orphaned: CancellationToken,
    title: String,
}

struct Entry {
    process: Arc<Process>,
    is_announced: bool,
}

/// Oldest first.
#[derive(Default)]
pub struct Processes(Mutex<Vec<Entry>>);

impl Processes {
    /// Starts `command`, which runs `script`. If there is no room, the oldest that has exited is forgotten; one that
    /// runs is never ended for another.
    pub fn start(&self, owner: &[u8], script: &str, command: Command) -> Outcome<Arc<Process>> {
        let mut entries = self.0.lock();
        if entries.len() >= MAX_PROCESSES {
            let exited = entries.iter().position(|it| it.process.handle.state().exit_status().is_some());
            let full = || {
                Failure(format!(
                    "{MAX_PROCESSES} commands are running, which is the limit. End one: send U+0003 with \
                     write_stdin, or use `ps -e` and `kill` in the bash tool.{}",
                    list(&entries, owner)
                ))
            };
            let exited = exited.ok_or_else(full)?;
            entries.remove(exited);
        }
        let mut id = IDS.start + random() % (IDS.end - IDS.start - MAX_PROCESSES as u64);
        while entries.iter().any(|entry| entry.process.id == id) {
            id += 1;
        }

        let mut child = command.spawn()?;
        let process = Arc::new(Process {
            id,
            owner: owner.into(),
            handle: child.handle(),
            output: Capture::default(),
            orphaned: CancellationToken::new(),
            title: script.chars().take(TITLE_CHARS).collect(),
        });
        child.stdout.take().into_iter().for_each(|output| process.output.follow(output));
        entries.push(Entry { process: process.clone(), is_announced: false });
        Ok(process)
    }

    /// Another owner's id counts as unknown.
    pub fn find(&self, owner: &[u8], id: u64) -> Outcome<Arc<Process>> {
        let entries = self.0.lock();
        let entry = entries.iter().find(|Entry { process, .. }| process.id == id && process.owner == owner);
        entry.map(|entry| entry.process.clone()).ok_or_else(|| {
            let cause = "an ID is forgotten once its command's exit has been reported";
            Failure(format!("unknown session ID {id}: {cause}.{}", list(&entries, owner)))
        })
    }

    pub fn forget(&self, id: u64) {
        self.0.lock().retain(|entry| entry.process.id != id);
    }

    /// A note for each of the owner's commands whose id was lost with a cancelled call, once.
    pub fn announce_orphans(&self, owner: &[u8]) -> Vec<String> {
        let mut notes = Vec::new();
        for Entry { process, is_announced } in self.0.lock().iter_mut() {
            if process.owner == owner && process.orphaned.is_cancelled() && !*is_announced {
                *is_announced = true;
                notes.push(format!("a cancelled call left {:?} as session {}", process.title, process.id));
            }
        }
        notes
    }
}

/// The owner's commands, as lines to end a message with.
fn list(entries: &[Entry], owner: &[u8]) -> String {
    let owned = entries.iter().map(|entry| &entry.process).filter(|process| process.owner == owner);
    owned.map(|process| format!("\nSession {} is {:?}", process.id, process.title)).collect()
}

/// For names that should differ, and need not be secret.
pub fn random() -> u64 {
    RandomState::new().hash_one(())
}
