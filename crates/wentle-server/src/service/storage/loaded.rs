//! A user's sandbox while it is in memory, and keeping the data folder's copy of it current.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use wentle::{Revision, Sandbox};

use crate::service::directory;

pub struct LoadedSandbox {
    pub sandbox: Arc<Sandbox>,
    /// The revision of its files when it was opened.
    opened: Revision,
    /// `None` if there is no data folder.
    saved: Option<Arc<tokio::sync::Mutex<SavedChanges>>>,
    /// Messages for its user that have not been sent yet.
    notes: Mutex<Vec<String>>,
}

/// The file that holds the changes in a sandbox.
pub struct SavedChanges {
    /// `None` once the sandbox is closed.
    path: Option<PathBuf>,
    scope: Scope,
    /// The revision of what is in it.
    revision: u64,
    /// The views' directories that contain a mount point. A sandbox cannot be made if one is not searchable.
    mount_parents: Vec<String>,
}

/// Which changes are saved.
#[derive(Clone, Copy)]
pub enum Scope {
    Views,
    AllFiles,
}

impl SavedChanges {
    /// `path` has the sandbox's changes so far.
    pub fn new(path: PathBuf, scope: Scope, sandbox: &Sandbox, mount_parents: Vec<String>) -> Self {
        Self { path: Some(path), scope, revision: scope.part_of(sandbox.revision()), mount_parents }
    }
}

impl Scope {
    fn part_of(self, revision: Revision) -> u64 {
        match self {
            Self::Views => revision.views,
            Self::AllFiles => revision.views + revision.files,
        }
    }
}

impl LoadedSandbox {
    pub fn new(sandbox: Sandbox, saved: Option<SavedChanges>, notes: Vec<String>) -> Self {
        let (opened, saved) = (sandbox.revision(), saved.map(|saved| Arc::new(saved.into())));
        Self { sandbox: Arc::new(sandbox), opened, saved, notes: notes.into() }
    }

    /// A copy without the processes, to take its place.
    pub fn fork(&self) -> Self {
        self.fork_with_memory(self.sandbox.memory_limit())
    }

    /// As [`Self::fork`], with another memory limit.
    pub fn fork_with_memory(&self, bytes: u64) -> Self {
        let sandbox = Arc::new(self.sandbox.fork_with_memory(bytes));
        Self { sandbox, opened: self.opened, saved: self.saved.clone(), notes: self.take_notes().into() }
    }

    pub fn has_changed(&self) -> bool {
        self.sandbox.revision() != self.opened
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// Returns once all that was changed in its [`Scope`] before the call is in the data folder, if there is one.
    ///
    /// # Cancel safety
    /// A save that has begun is finished, before any other begins.
    pub async fn save_changes(&self) -> wentle::Result<()> {
        let Some(saved) = &self.saved else { return Ok(()) };
        let (wanted, sandbox) = (self.sandbox.revision(), self.sandbox.clone());
        let mut saved = saved.clone().lock_owned().await;
        let scope = saved.scope;
        let is_current = [wanted, sandbox.revision()].map(|it| scope.part_of(it)).contains(&saved.revision);
        let Some(path) = saved.path.clone().filter(|_| !is_current) else { return Ok(()) };
        let save = async move {
            for parent in &saved.mount_parents {
                directory::prepare(&sandbox.files(), parent).await;
            }
            let revision = scope.part_of(sandbox.revision());
            let outcome = match scope {
                Scope::Views => sandbox.snapshot_changes(path).await,
                Scope::AllFiles => sandbox.snapshot(path, None).await,
            };
            outcome.map(|()| saved.revision = revision)
        };
        tokio::spawn(save).await.map_err(std::io::Error::other)?
    }

    /// Waits for a save that is under way. After that, neither it nor a fork of it saves anything.
    pub async fn close(&self) {
        if let Some(saved) = &self.saved {
            saved.lock().await.path = None;
        }
    }
}
