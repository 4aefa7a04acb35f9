//! A user's sandbox while it is in memory, and keeping the lasting copy of it current.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::value::to_raw_value;
use wentle::{Revision, Sandbox};
use wentle_cluster::{Change, Handle};

use super::memo::Memo;
use super::remote;
use crate::service::directory;

pub struct LoadedSandbox {
    pub sandbox: Arc<Sandbox>,
    /// The revision of its files when it was opened.
    opened: Revision,
    /// Only a user has one, and only with an object store.
    pub memo: Option<Arc<Mutex<Memo>>>,
    /// `None` if its files are only in memory.
    saved: Option<Arc<tokio::sync::Mutex<SavedChanges>>>,
    /// Messages for its user that have not been sent yet.
    notes: Mutex<Vec<String>>,
}

/// The lasting copy of a sandbox's changes.
pub struct SavedChanges {
    /// `None` once the sandbox is closed.
    destination: Option<Destination>,
    /// The revision of what is in it.
    revision: u64,
    /// The views' directories that contain a mount point. A sandbox cannot be made if one is not searchable.
    mount_parents: Vec<String>,
    /// The object store's last failure, and when that was known.
    failure: Option<(Instant, Arc<wentle_cluster::Error>)>,
}

/// Which changes are saved, and where.
#[derive(Clone)]
pub enum Destination {
    Views(PathBuf),
    AllFiles(PathBuf),
    /// All files, and the memo.
    Record(Handle),
}

impl SavedChanges {
    /// `destination` has the sandbox's changes so far.
    pub fn new(destination: Destination, sandbox: &Sandbox, mount_parents: Vec<String>) -> Self {
        let revision = destination.part_of((sandbox.revision(), 0));
        Self { destination: Some(destination), revision, mount_parents, failure: None }
    }

    async fn save(&mut self, sandbox: &Sandbox, memo: Option<&Mutex<Memo>>) -> wentle::Result<()> {
        let Some(destination) = &self.destination else { return Ok(()) };
        for parent in &self.mount_parents {
            directory::prepare(&sandbox.files(), parent).await;
        }
        let revision = destination.part_of(revisions(sandbox, memo));
        match destination {
            Destination::Views(path) => sandbox.snapshot_changes(path).await?,
            Destination::AllFiles(path) => sandbox.snapshot(path, None).await?,
            Destination::Record(handle) => {
                // The files first, so that the memo has the key of every command that has changed them.
                let files = Some(remote::source(sandbox.fork()));
                let note =
                    memo.map(|memo| to_raw_value(&*memo.lock())).transpose().map_err(io::Error::other)?;
                if let Err(error) = handle.save(Change { files, note, origin: None }).await {
                    return Err(failed(&self.failure.insert((Instant::now(), Arc::new(error))).1));
                }
            }
        }
        self.revision = revision;
        Ok(())
    }
}

impl Destination {
    fn part_of(&self, (sandbox, memo): (Revision, u64)) -> u64 {
        match self {
            Self::Views(_) => sandbox.views,
            Self::AllFiles(_) | Self::Record(_) => sandbox.views + sandbox.files + memo,
        }
    }
}

fn revisions(sandbox: &Sandbox, memo: Option<&Mutex<Memo>>) -> (Revision, u64) {
    (sandbox.revision(), memo.map_or(0, |memo| memo.lock().revision()))
}

fn failed(error: &Arc<wentle_cluster::Error>) -> wentle::Error {
    io::Error::other(error.clone()).into()
}

impl LoadedSandbox {
    pub fn new(sandbox: Sandbox, saved: Option<SavedChanges>, notes: Vec<String>) -> Self {
        let (opened, saved) = (sandbox.revision(), saved.map(|saved| Arc::new(saved.into())));
        Self { sandbox: Arc::new(sandbox), opened, memo: None, saved, notes: notes.into() }
    }

    pub fn with_memo(self, memo: Option<Memo>) -> Self {
        Self { memo: memo.map(|memo| Arc::new(memo.into())), ..self }
    }

    /// A copy without the processes, to take its place.
    pub fn fork(&self) -> Self {
        self.fork_with_memory(self.sandbox.memory_limit())
    }

    /// As [`Self::fork`], with another memory limit.
    pub fn fork_with_memory(&self, bytes: u64) -> Self {
        let sandbox = Arc::new(self.sandbox.fork_with_memory(bytes));
        let (memo, saved) = (self.memo.clone(), self.saved.clone());
        Self { sandbox, opened: self.opened, memo, saved, notes: self.take_notes().into() }
    }

    pub fn has_changed(&self) -> bool {
        self.sandbox.revision() != self.opened
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// Returns once all that was changed before the call is in its [`Destination`], if it has one.
    ///
    /// # Cancel safety
    /// A save that has begun is finished, before any other begins.
    pub async fn save_changes(&self) -> wentle::Result<()> {
        let Some(saved) = &self.saved else { return Ok(()) };
        let (sandbox, memo) = (self.sandbox.clone(), self.memo.clone());
        let (wanted, asked) = (revisions(&sandbox, memo.as_deref()), Instant::now());
        let mut saved = saved.clone().lock_owned().await;
        let is_current = |it: &Destination| {
            [wanted, revisions(&sandbox, memo.as_deref())]
                .map(|each| it.part_of(each))
                .contains(&saved.revision)
        };
        if saved.destination.as_ref().is_none_or(is_current) {
            return Ok(());
        }
        // Or each request in the queue would wait for a timeout of its own.
        if let Some((_, error)) = saved.failure.as_ref().filter(|(time, _)| *time > asked) {
            return Err(failed(error));
        }
        tokio::spawn(async move { saved.save(&sandbox, memo.as_deref()).await })
            .await
            .map_err(io::Error::other)?
    }

    /// Waits for a save that is under way. After that, neither it nor a fork of it saves anything.
    pub async fn close(&self) {
        if let Some(saved) = &self.saved {
            saved.lock().await.destination = None;
        }
    }
}
