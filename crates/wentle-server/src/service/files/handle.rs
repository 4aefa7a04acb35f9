//! The sandbox whose files a request works on, which may be a user's or one that is served on its own.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::task::TaskTracker;
use wentle::{Files, Sandbox, User};

use crate::service::caller::Caller;
use crate::service::running::RunningCommands;
use crate::service::users::Lease;

/// A sandbox, which is not released while this or a clone of it exists.
#[derive(Clone)]
pub struct SandboxHandle {
    pub sandbox: Arc<Sandbox>,
    pub running: Arc<RunningCommands>,
    /// Whose permissions apply.
    pub(super) user: User,
    /// For work that must be finished even if the client hangs up.
    pub(super) tasks: TaskTracker,
    write_lock: Arc<WriteLock>,
    _lease: Option<Lease>,
}

/// Held while changing a sandbox's files. A model makes several edits at once, and each must see those before it.
pub struct WriteGuard(#[expect(dead_code, reason = "it is only held")] OwnedMutexGuard<()>);

#[derive(Default)]
struct WriteLock(Arc<Mutex<()>>);

impl SandboxHandle {
    /// The sandbox of one of the server's users.
    pub fn of(caller: &Caller) -> Self {
        Self {
            sandbox: caller.sandbox().clone(),
            running: caller.lease().running(),
            user: caller.sandbox().user(),
            tasks: caller.service.tasks.tracker.clone(),
            write_lock: caller.lease().state(),
            _lease: Some(caller.lease().clone()),
        }
    }

    /// A sandbox that is served on its own.
    pub fn standalone(sandbox: Arc<Sandbox>) -> Self {
        let (running, tasks, write_lock) = Default::default();
        Self { user: sandbox.user(), sandbox, running, tasks, write_lock, _lease: None }
    }

    pub fn with_user(self, user: User) -> Self {
        Self { user, ..self }
    }

    pub(super) fn files(&self) -> Files {
        self.sandbox.files().as_user(self.user)
    }

    /// A path for a guest, which starts in another directory.
    pub(super) fn absolute(&self, path: &str) -> String {
        self.sandbox.current_dir().join(path).to_string_lossy().into()
    }

    pub async fn lock_writes(&self) -> WriteGuard {
        WriteGuard(self.write_lock.0.clone().lock_owned().await)
    }
}
