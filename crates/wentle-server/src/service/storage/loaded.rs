//! A user's sandbox while it is in memory, and keeping the data folder's copy of its views current.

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

/// The file that holds the changes in a sandbox's views.
pub struct SavedChanges {
    pub path: PathBuf,
    /// The revision of the views in it.
    pub revision: u64,
    /// The views' directories that contain a mount point. A sandbox cannot be made if one is not searchable.
    pub mount_parents: Vec<String>,
}

impl LoadedSandbox {
    pub fn new(sandbox: Sandbox, saved: Option<SavedChanges>, notes: Vec<String>) -> Self {
        let (opened, saved) = (sandbox.revision(), saved.map(|saved| Arc::new(saved.into())));
        Self { sandbox: Arc::new(sandbox), opened, saved, notes: notes.into() }
    }

    /// A copy without the processes, to take its place.
    pub fn fork(&self) -> Self {
        let sandbox = Arc::new(self.sandbox.fork());
        Self { sandbox, opened: self.opened, saved: self.saved.clone(), notes: self.take_notes().into() }
    }

    pub fn has_changed(&self) -> bool {
        self.sandbox.revision() != self.opened
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// Returns once all that was changed in the views before the call is in the data folder, if there is one.
    ///
    /// # Cancel safety
    /// A save that has begun is finished, before any other begins.
    pub async fn save_changes(&self) -> wentle::Result<()> {
        let Some(saved) = &self.saved else { return Ok(()) };
        let (wanted, sandbox) = (self.sandbox.revision().views, self.sandbox.clone());
        let mut saved = saved.clone().lock_owned().await;
        if [wanted, sandbox.revision().views].contains(&saved.revision) {
            return Ok(());
        }
        let save = async move {
            for parent in &saved.mount_parents {
                directory::prepare(&sandbox.files(), parent).await;
            }
            let revision = sandbox.revision().views;
            sandbox.snapshot_changes(&saved.path).await.map(|()| saved.revision = revision)
        };
        tokio::spawn(save).await.map_err(std::io::Error::other)?
    }
}
