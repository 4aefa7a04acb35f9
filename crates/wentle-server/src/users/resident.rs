//! A user's sandbox while it is in memory, and keeping the data folder's copy of its views current.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use wentle::{Revision, Sandbox};

use crate::directory;

pub struct Resident {
    pub sandbox: Arc<Sandbox>,
    /// That of its files when it was opened.
    opened: Revision,
    /// `None` if there is no data folder.
    saved: Option<Arc<tokio::sync::Mutex<SavedChanges>>>,
    /// What its user has yet to be told.
    notes: Mutex<Vec<String>>,
}

/// The file that holds the changes in a sandbox's views.
pub struct SavedChanges {
    pub path: PathBuf,
    /// That of the views in it.
    pub revision: u64,
    /// The views' directories that hold a mount. A sandbox cannot be made with one of them closed.
    pub mount_holders: Vec<String>,
}

impl Resident {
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
            for holder in &saved.mount_holders {
                directory::prepare(&sandbox.files(), holder).await;
            }
            let revision = sandbox.revision().views;
            sandbox.snapshot_changes(&saved.path).await.map(|()| saved.revision = revision)
        };
        tokio::spawn(save).await.map_err(std::io::Error::other)?
    }
}
