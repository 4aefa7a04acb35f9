//! A command as a request sees it: once it is reported as ended, its changes have been saved.

use std::sync::Arc;
use std::time::Duration;

use super::commands::{Exit, Record};
use super::users::Lease;

/// A command, whose user's sandbox is not released while this exists.
pub struct UserCommand {
    pub record: Arc<Record>,
    pub user: Lease,
}

impl UserCommand {
    /// Waits up to `time` for it to exit. If it has, its output is all in the log, and its changes are saved or else
    /// the note says so.
    pub async fn wait(&self, time: Duration) -> (Option<Exit>, Option<String>) {
        self.record.wait(time).await;
        match self.record.exit() {
            Some(exit) => (Some(exit), self.user.save_or_note().await),
            None => (None, None),
        }
    }

    /// Ends all of its processes, and waits until they are gone.
    pub async fn kill(&self, force: bool) {
        self.record.kill(force).await;
        _ = self.user.save_changes().await;
    }
}
