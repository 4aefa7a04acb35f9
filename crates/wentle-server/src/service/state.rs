//! What all requests share, and the operations that need no sandbox.

use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use wentle::MountMode;

use super::allowance::{Admission, Allowances};
use super::commands::{Exit, IdempotencyKeys, Record};
use super::description;
use super::error::{Error, Result, StartError};
use super::key::ApiKey;
use super::lru::LruCache;
use super::managed::Origins;
use super::owner::Owner;
use super::storage::Store;
use super::tasks::Tasks;
use super::terminals::{Attachment, Terminal, Terminals};
use super::user_command::UserCommand;
use super::users::{Lease, Users};
use crate::settings::{Settings, Template};

/// How many sessions' directories are remembered, over all users. A long one counts as several.
const MAX_DIRECTORIES: usize = 100_000;

/// The longest time between two checks for what has expired or is unsaved.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

/// How long shutdown waits for tasks.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

pub struct Service {
    pub settings: Settings,
    pub key: ApiKey,
    /// What a model is told of its sandbox.
    pub system_prompt: String,
    /// Whether the sandboxes have a copy-on-write mount.
    pub has_views: bool,
    pub terminals: Terminals,
    pub tasks: Tasks,
    /// The directory in which every sandbox starts.
    pub(super) home: String,
    pub(super) users: Users,
    pub(super) origins: Origins,
    pub(super) idempotency_keys: IdempotencyKeys,
    /// Each session's working directory.
    pub(super) directories: Mutex<LruCache<String>>,
    allowances: Allowances,
}

impl Service {
    /// Tries the template, and locks the data folder.
    pub async fn new(template: &Template, settings: Settings) -> Result<Self, StartError> {
        let sample = template.builder.clone().build()?;
        let store = Store::new(template, &settings)?;
        let (has_data_dir, persistent) = (settings.data_dir.is_some(), store.persistent_directories());
        let description = description::for_server(template, &sample, has_data_dir, &persistent).await?;
        let service = Self {
            key: ApiKey::new(&settings.api_key)?,
            home: description::output_of(&sample, "pwd").await?,
            system_prompt: description::system_prompt(&settings, &sample, &description).await?,
            has_views: template.mounts.iter().any(|mount| mount.mode == MountMode::CopyOnWrite),
            terminals: Terminals::default(),
            tasks: Tasks::default(),
            origins: Origins::new(&template.builder, &sample, &settings)?,
            users: Users::new(store, settings.limits.clone()),
            idempotency_keys: IdempotencyKeys::default(),
            directories: Mutex::new(LruCache::new(MAX_DIRECTORIES, settings.limits.session_lifetime)),
            allowances: Allowances::default(),
            settings,
        };
        template.remove_stale_drafts();
        Ok(service)
    }

    /// The directories of each sandbox that are real folders in the data folder.
    pub fn persistent_directories(&self) -> Vec<&'static str> {
        self.users.store.persistent_directories()
    }

    /// Counts a request against its user's allowance.
    pub fn admit(&self, user: Bytes) -> Result<Admission> {
        self.allowances.admit(user, &self.settings.limits)
    }

    /// A lease on a user who is known already.
    pub fn find_user(&self, id: &[u8]) -> Option<Lease> {
        self.users.find(id)
    }

    pub fn find_command(&self, owner: &Owner, id: &str) -> Result<UserCommand> {
        let find = |user: Lease| Some(UserCommand { record: user.commands.find(&owner.session, id)?, user });
        self.find_user(&owner.user).and_then(find).ok_or_else(|| Error::not_found("Process not found"))
    }

    /// The owner's commands, oldest first. The references are weak, so that a slow client keeps none in memory.
    pub async fn list_commands(&self, owner: &Owner) -> Vec<(Weak<Record>, Option<Exit>)> {
        let Some(user) = self.find_user(&owner.user) else { return Vec::new() };
        let records = user.commands.list(&owner.session).into_iter();
        let list = records.map(|record| (Arc::downgrade(&record), record.exit())).collect();
        _ = user.save_changes().await;
        list
    }

    /// Connects a client, which keeps the sandbox from being released. `None` if the terminal is private and already
    /// has its client.
    pub fn attach(&self, terminal: &Arc<Terminal>) -> Option<Attachment> {
        terminal.attach(self.find_user(&terminal.owner.user))
    }

    /// Saves changes, releases idle sandboxes and drops what has expired, until the future is dropped.
    pub async fn sweep_forever(&self) {
        let limits = &self.settings.limits;
        loop {
            sleep(SWEEP_INTERVAL.min(limits.idle / 2)).await;
            self.allowances.expire();
            self.terminals.expire(limits.record_lifetime);
            self.users.save_changes().await;
            self.users.sweep().await;
        }
    }

    /// Ends every process, waits for the tasks, and saves what is unsaved.
    pub async fn shut_down(&self) {
        let Tasks { stopping, tracker } = &self.tasks;
        stopping.cancel();
        tracker.close();
        if timeout(SHUTDOWN_GRACE, tracker.wait()).await.is_err() {
            tracing::warn!("shutting down with {} requests unfinished", tracker.len());
        }
        self.users.save_changes().await;
    }
}
