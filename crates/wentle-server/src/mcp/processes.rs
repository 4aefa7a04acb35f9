//! The commands whose end has not been reported, by id.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wentle::{Command, Handle};

use super::capture::Capture;
use super::shell::MAX_SHELLS;
use super::tool::{Failure, Outcome};
use crate::service::running::RunningCommands;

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
    pub output: Arc<Capture>,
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
    pub fn start(
        &self,
        owner: &[u8],
        script: &str,
        command: Command,
        running: &RunningCommands,
    ) -> Outcome<Arc<Process>> {
        let mut entries = self.0.lock();
        if !make_room(&mut entries, MAX_PROCESSES) {
            return Err(Failure(format!(
                "{MAX_PROCESSES} commands are running, which is the limit. End one: send U+0003 with \
                     write_stdin, or use `ps -e` and `kill` in the bash tool.{}",
                list(&entries, owner)
            )));
        }
        let (child, output) = (command.spawn()?, Arc::<Capture>::default());
        let handle = child.handle();
        output.follow(script, child, running);
        Ok(insert(&mut entries, owner, script, handle, output))
    }

    /// Gives an id to a command of the `bash` tool. That is never refused, since a shell runs one at a time.
    pub fn adopt(&self, owner: &[u8], script: &str, handle: Handle, output: Arc<Capture>) -> Arc<Process> {
        let mut entries = self.0.lock();
        make_room(&mut entries, MAX_PROCESSES + MAX_SHELLS);
        insert(&mut entries, owner, script, handle, output)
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

    /// Returns whether it was still known.
    pub fn forget(&self, id: u64) -> bool {
        self.0.lock().extract_if(.., |entry| entry.process.id == id).count() > 0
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

/// If there are `limit` entries, forgets the oldest that has exited. Returns false if there is none.
fn make_room(entries: &mut Vec<Entry>, limit: usize) -> bool {
    let has_exited = |entry: &Entry| entry.process.handle.state().exit_status().is_some();
    entries.len() < limit
        || entries.iter().position(has_exited).map(|oldest| entries.remove(oldest)).is_some()
}

fn insert(
    entries: &mut Vec<Entry>,
    owner: &[u8],
    script: &str,
    handle: Handle,
    output: Arc<Capture>,
) -> Arc<Process> {
    let id = loop {
        let id = IDS.start + random() % (IDS.end - IDS.start);
        if entries.iter().all(|entry| entry.process.id != id) {
            break id;
        }
    };
    let (orphaned, title) = (CancellationToken::new(), script.chars().take(TITLE_CHARS).collect());
    let process = Arc::new(Process { id, owner: owner.into(), handle, output, orphaned, title });
    entries.push(Entry { process: process.clone(), is_announced: false });
    process
}

/// The owner's commands, as lines to end a message with.
fn list(entries: &[Entry], owner: &[u8]) -> String {
    let owned = entries.iter().map(|entry| &entry.process).filter(|process| process.owner == owner);
    owned.map(|process| format!("\nSession {} is {:?}", process.id, process.title)).collect()
}

/// Says that a command is a server, if it has `ports`.
pub fn describe_ports(ports: &[u16]) -> Option<String> {
    let list = Vec::from_iter(ports.iter().map(u16::to_string)).join(", ");
    (!ports.is_empty()).then(|| format!("listening on port{} {list}", if ports.len() > 1 { "s" } else { "" }))
}

/// For names that should differ, and need not be secret.
pub fn random() -> u64 {
    RandomState::new().hash_one(())
}
