//! What all requests share, and the operations that need no sandbox.

use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use wentle::MountMode;

use super::allowance::{Admission, Allowances};
use super::cluster::{self, Traffic};
use super::commands::{Exit, IdempotencyKeys, Record};
use super::description;
use super::error::{Error, ErrorKind, Result, StartError};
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
    pub traffic: Traffic,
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
    /// Tries the template, and locks the data folder or joins the object store.
    pub async fn new(template: &Template, settings: Settings) -> Result<Self, StartError> {
        let sample = template.builder.clone().build()?;
        let store = Store::new(template, &settings)?;
        let persistent = store.persistent_directories();
        let description = description::for_server(template, &sample, &settings, &persistent).await?;
        let service = Self {
            key: ApiKey::new(&settings.api_key)?,
            home: description::output_of(&sample, "pwd").await?,
            system_prompt: description::system_prompt(&settings, &sample, &description).await?,
            has_views: template.mounts.iter().any(|mount| mount.mode == MountMode::CopyOnWrite),
            terminals: Terminals::default(),
            tasks: Tasks::default(),
            origins: Origins::new(&template.builder, &sample, &settings)?,
            users: Users::new(cluster::join(store, &settings).await?, settings.limits.clone()),
            traffic: Traffic::default(),
            idempotency_keys: IdempotencyKeys::default(),
            directories: Mutex::new(LruCache::new(MAX_DIRECTORIES, settings.limits.session_lifetime)),
            allowances: Allowances::default(),
            settings,
        };
        template.remove_stale_drafts();
        service.share_templates().await;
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
        self.find_user(&owner.user)
            .and_then(find)
            .ok_or_else(|| self.missing(&owner.user, "Process not found"))
    }

    /// The error for a process that the user does not have. It says so if that may have ended with another node.
    pub fn missing(&self, user: &[u8], message: &str) -> Error {
        match self.find_user(user).and_then(|user| user.interruption()) {
            Some(why) => Error::new(ErrorKind::Expired, format!("{message}: {why}")),
            None => Error::not_found(message),
        }
    }

    /// The owner's commands, oldest first. The references are weak, so that a slow client keeps none in memory.
    pub async fn list_commands(&self, owner: &Owner) -> Result<Vec<(Weak<Record>, Option<Exit>)>> {
        let Some(user) = self.find_user(&owner.user) else { return Ok(Vec::new()) };
        let records = user.commands.list(&owner.session).into_iter();
        let list = records.map(|record| (Arc::downgrade(&record), record.exit())).collect();
        user.save_or_note().await.map(|_| list)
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
            self.release_unused().await;
        }
    }

    /// Ends every process, waits for the tasks, and saves what is unsaved. Returns how many sandboxes could not be saved.
    pub async fn shut_down(&self) -> usize {
        let Tasks { stopping, tracker } = &self.tasks;
        self.users.note_interruptions();
        stopping.cancel();
        tracker.close();
        if timeout(SHUTDOWN_GRACE, tracker.wait()).await.is_err() {
            tracing::warn!("shutting down with {} requests unfinished", tracker.len());
        }
        let unsaved = self.users.save_changes().await;
        self.leave(unsaved).await
    }
}
