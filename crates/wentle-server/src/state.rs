//! What all requests share.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::http::auth::ApiKey;
use crate::remembered::Remembered;
use crate::settings::Settings;
use crate::users::{Store, Users};

/// How many sessions' directories are remembered, over all users.
const MAX_DIRECTORIES: usize = 100_000;

/// The state of the router.
pub type App = Arc<Shared>;

pub struct Shared {
    pub settings: Settings,
    pub key: ApiKey,
    /// The directory in which every sandbox starts.
    pub home: String,
    pub users: Users,
    /// Each session's working directory.
    pub directories: Mutex<Remembered<String>>,
    /// Cancelled when shutdown begins. Whatever would keep a connection open must end then.
    pub stopping: CancellationToken,
    /// The tasks that shutdown waits for.
    pub tasks: TaskTracker,
}

impl Shared {
    pub fn new(settings: Settings, home: String, store: Store) -> Self {
        Self {
            key: ApiKey::new(&settings.api_key),
            home,
            users: Users::new(store, settings.limits.clone()),
            directories: Mutex::new(Remembered::new(MAX_DIRECTORIES, settings.limits.session_lifetime)),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            settings,
        }
    }
}
