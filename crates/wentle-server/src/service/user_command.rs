//! A command as a request sees it: once it is reported as ended, its changes have been saved.

use std::sync::Arc;
use std::time::Duration;

use super::commands::{Exit, Record};
use super::error::{Error, Result};
use super::users::Lease;

/// A command, whose user's sandbox is not released while this exists.
pub struct UserCommand {
    pub record: Arc<Record>,
    pub user: Lease,
}

impl UserCommand {
    /// Waits up to `time` for it to exit. If it has, its output is all in the log, and its changes are saved or else
    /// the note says so.
    pub async fn wait(&self, time: Duration) -> Result<(Option<Exit>, Option<String>)> {
        self.record.wait(time).await;
        let Some(exit) = self.record.exit() else { return Ok((None, None)) };
        let name = |error: Error| {
            Error::new(
                error.kind,
                format!("{error}. The command has run; ask for the status of {}", self.record.id),
            )
        };
        Ok((Some(exit), self.user.save_or_note().await.map_err(name)?))
    }

    /// Ends all of its processes, and waits until they are gone.
    pub async fn kill(&self, force: bool) {
        self.record.kill(force).await;
        _ = self.user.save_changes().await;
    }
}
