//! What all requests share.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::commands::Receipt;
use crate::description;
use crate::error::StartError;
use crate::http::admission::Allowances;
use crate::http::auth::ApiKey;
use crate::remembered::Remembered;
use crate::settings::{Settings, Template};
use crate::terminals::Terminals;
use crate::users::{Store, Users};

/// How many sessions' directories are remembered, over all users. A long one counts as several.
const MAX_DIRECTORIES: usize = 100_000;

/// How many idempotency keys are remembered, over all users, and for how long after their last use.
const MAX_RECEIPTS: usize = 100_000;
const RECEIPT_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The state of the router.
pub type App = Arc<Shared>;

pub struct Shared {
    pub settings: Settings,
    pub key: ApiKey,
    /// The directory in which every sandbox starts.
    pub home: String,
    /// What a model is told of its sandbox.
    pub system_prompt: String,
    pub users: Users,
    pub allowances: Allowances,
    pub terminals: Terminals,
    /// What became of each `Idempotency-Key`.
    pub receipts: Mutex<Remembered<Receipt>>,
    /// Each session's working directory.
    pub directories: Mutex<Remembered<String>>,
    /// Cancelled when shutdown begins. Whatever would keep a connection open must end then.
    pub stopping: CancellationToken,
    /// The tasks that shutdown waits for.
    pub tasks: TaskTracker,
}

impl Shared {
    pub async fn new(template: &Template, settings: Settings) -> Result<Self, StartError> {
        let sample = template.builder.clone().build()?;
        let store = Store::new(template, settings.data_dir.as_deref())?;
        let description =
            description::of_served(template, &sample, settings.data_dir.is_some(), &store.lasting()).await?;
        Ok(Self {
            key: ApiKey::new(&settings.api_key)?,
            home: description::ask(&sample, "pwd").await?,
            system_prompt: description::system_prompt(&settings, &sample, &description).await?,
            allowances: Allowances::default(),
            terminals: Terminals::default(),
            receipts: Mutex::new(Remembered::new(MAX_RECEIPTS, RECEIPT_LIFETIME)),
            users: Users::new(store, settings.limits.clone()),
            directories: Mutex::new(Remembered::new(MAX_DIRECTORIES, settings.limits.session_lifetime)),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            settings,
        })
    }
}
