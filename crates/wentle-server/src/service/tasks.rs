//! Background tasks, and shutting them down.

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Default)]
pub struct Tasks {
    /// Cancelled when shutdown begins. Whatever would keep a connection open must end then.
    pub stopping: CancellationToken,
    /// The tasks that shutdown waits for.
    pub tracker: TaskTracker,
}
