//! The sandbox whose files a request works on, whether that came to a route or to an MCP tool.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::task::TaskTracker;
use wentle::Sandbox;

use crate::users::{Caller, Lease};

/// A sandbox, which is not released while this or a clone of it exists.
#[derive(Clone)]
pub struct Site {
    pub sandbox: Arc<Sandbox>,
    /// For work that must be finished even if the client hangs up.
    pub tasks: TaskTracker,
    turns: Arc<Turns>,
    _lease: Option<Lease>,
}

/// The right to change a sandbox's files. A model makes several edits at once, and each must see those before it.
pub struct Turn(#[expect(dead_code, reason = "it is only held")] OwnedMutexGuard<()>);

#[derive(Default)]
struct Turns(Arc<Mutex<()>>);

impl Site {
    /// The sandbox of one of the server's users.
    pub fn of(caller: &Caller) -> Self {
        Self {
            sandbox: caller.sandbox().clone(),
            tasks: caller.app.tasks.clone(),
            turns: caller.state(),
            _lease: Some(caller.lease().clone()),
        }
    }

    /// A sandbox that is served on its own.
    pub fn alone(sandbox: Arc<Sandbox>) -> Self {
        Self { sandbox, tasks: TaskTracker::new(), turns: Arc::default(), _lease: None }
    }

    /// A path for a guest, which starts in another directory.
    pub fn absolute(&self, path: &str) -> String {
        self.sandbox.current_dir().join(path).to_string_lossy().into()
    }

    pub async fn take_turn(&self) -> Turn {
        Turn(self.turns.0.clone().lock_owned().await)
    }
}
