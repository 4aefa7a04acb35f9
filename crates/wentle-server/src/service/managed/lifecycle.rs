//! Creating, using, pausing, resuming and killing a managed sandbox.
//!
//! Each of those holds its user's `held` lock, and begins by acting on a deadline that has passed. Those that change
//! the record must not be dropped halfway.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::OwnedMutexGuard;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use wentle::Sandbox;

use super::record::{DEFAULT_LIFETIME, Record, decode, encode};
use crate::service::caller::Caller;
use crate::service::error::{Error, ErrorKind, Result};
use crate::service::state::Service;
use crate::service::storage::{Key, Kind, LoadedSandbox};
use crate::service::users::Lease;

/// The time between two searches of storage for sandboxes that have expired while nobody held them.
const REAP_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// A running sandbox, which is not released while this or a clone of it exists. It can still be paused or killed.
#[derive(Clone)]
pub struct ManagedSandbox {
    pub caller: Caller,
    pub record: Arc<Record>,
    /// Cancelled when it is paused or killed.
    pub stopped: CancellationToken,
}

/// What the server has in memory about a managed sandbox, whether or not its files are loaded.
pub struct Held {
    record: Arc<Record>,
    stopped: CancellationToken,
    /// Acts on the deadline.
    _timer: Option<AbortOnDropHandle<()>>,
}

/// The right to change one sandbox.
struct Locked<'a> {
    service: &'a Arc<Service>,
    key: Key,
    held: OwnedMutexGuard<Option<Held>>,
    user: Lease,
}

impl Held {
    pub fn is_paused(&self) -> bool {
        self.record.is_paused
    }
}

impl ManagedSandbox {
    /// Call this before telling the client that a change has been made, or that a command has ended.
    pub async fn save_changes(&self) -> Result<()> {
        self.caller.lease().save_changes().await?;
        // A pause cancels this before it copies the files, so it has all that was done until now.
        match self.stopped.is_cancelled() {
            true => Err(Error::new(ErrorKind::Unavailable, "The sandbox was paused or killed meanwhile")),
            false => Ok(()),
        }
    }
}

impl Service {
    /// Starts a sandbox that has `files`, which nothing else may use, and which are a copy of `origin`'s.
    pub async fn create_sandbox(
        self: &Arc<Self>,
        record: Record,
        files: Sandbox,
        origin: Option<&Key>,
    ) -> Result<Arc<Record>> {
        self.grants().check(&record)?;
        let key = record.key();
        let admitted = self.users.admit(&key.user());
        if admitted.is_err() && self.node().is_some_and(|node| node.peer_with_room(&[]).is_some()) {
            // Its first request will take it to a node that has room.
            self.users.store.create(&key, encode(&record)?, files, origin).await?;
            self.release_unused().await;
            return Ok(Arc::new(record));
        }
        let user = admitted?;
        let mut locked = Locked { service: self, held: user.held.clone().lock_owned().await, key, user };
        let loaded = self.users.store.create(&locked.key, encode(&record)?, files, origin).await?;
        locked.user.replace_sandbox(Some(self.grants().narrow(&record, loaded)?)).await;
        Ok(locked.hold(record))
    }

    /// A sandbox's record, unless it is gone. This changes and keeps nothing, so it may come before any check of a token.
    pub async fn record(&self, key: &Key) -> Result<Option<Record>> {
        let held = self.users.find(&key.user()).map(|user| user.held.clone());
        if let Some(held) = held
            && let Some(held) = &*held.lock().await
        {
            return Ok(held.record.current());
        }
        Ok(decode(key, self.users.store.record(key).await?)?.as_ref().and_then(Record::current))
    }

    /// The records that this server has in memory.
    pub async fn held_records(&self) -> Vec<Arc<Record>> {
        let mut records = Vec::new();
        for user in self.users.all() {
            records.extend(user.held.lock().await.as_ref().map(|held| held.record.clone()));
        }
        records
    }

    /// A running sandbox. One that is paused counts as missing, unless it resumes on use.
    pub async fn use_sandbox(self: &Arc<Self>, key: &Key) -> Result<ManagedSandbox> {
        let mut locked = self.lock(key).await?;
        let record = locked.record()?;
        if record.is_paused && record.resumes_on_use {
            locked.run_for(DEFAULT_LIFETIME).await?;
        }
        locked.record()?.check_running()?;
        let loaded = locked.load().await?;
        let held = locked.held.as_ref().ok_or_else(|| missing(key))?;
        let (record, stopped) = (held.record.clone(), held.stopped.clone());
        Ok(ManagedSandbox { caller: Caller::of_key(self, key, loaded, locked.user), record, stopped })
    }

    /// Resumes it if it is paused, and lets it run for at least this many seconds. Also returns whether it was paused.
    pub async fn resume_sandbox(self: &Arc<Self>, key: &Key, seconds: u32) -> Result<(Arc<Record>, bool)> {
        let mut locked = self.lock(key).await?;
        let was_paused = locked.record()?.is_paused;
        Ok((locked.run_for(seconds).await?, was_paused))
    }

    /// Changes its deadline, retention or hosts.
    pub async fn update_sandbox(
        self: &Arc<Self>,
        key: &Key,
        change: impl FnOnce(&mut Record) -> Result<()>,
    ) -> Result<()> {
        let mut locked = self.lock(key).await?;
        let old = locked.record()?;
        let mut record = Record::clone(&old);
        change(&mut record)?;
        let has_new_hosts = record.hosts != old.hosts;
        if has_new_hosts {
            self.grants().check(&record)?;
        }
        let record = locked.store(record).await?;
        if let Some(loaded) = locked.user.loaded().await.filter(|_| has_new_hosts) {
            loaded.sandbox.set_network(self.grants().network(&record)?);
        }
        Ok(())
    }

    /// Kills its processes, and keeps its files. With `keeps_processes` it fails instead, if it has any.
    pub async fn pause_sandbox(self: &Arc<Self>, key: &Key, keeps_processes: bool) -> Result<()> {
        let mut locked = self.lock(key).await?;
        if locked.record()?.is_paused {
            return Err(Error::new(ErrorKind::Conflict, format!("Sandbox {} is already paused", key.id)));
        }
        if keeps_processes && let Some(loaded) = locked.user.loaded().await {
            check_no_processes(&loaded.sandbox)?;
        }
        locked.pause().await
    }

    pub async fn kill_sandbox(self: &Arc<Self>, key: &Key) -> Result<()> {
        let outcome = async { self.lock(key).await?.kill().await }.await;
        self.users.forget_if_unused(&key.user());
        outcome
    }

    /// Deletes the sandboxes that have expired while nobody held them, now and every hour, until the future is dropped.
    /// In an object store that takes a request for each sandbox, so one node does it, and not as it starts.
    pub async fn reap_forever(self: &Arc<Self>) {
        if self.node().is_some() {
            sleep(REAP_INTERVAL).await;
        }
        loop {
            let is_ours = self.node().is_none_or(|node| node.is_first());
            let ids = if is_ours { self.ids(Kind::Sandbox).await.unwrap_or_default() } else { Vec::new() };
            for id in ids {
                let key = Key { kind: Kind::Sandbox, id };
                if let Ok(None) = self.record(&key).await {
                    _ = self.lock(&key).await;
                }
            }
            sleep(REAP_INTERVAL).await;
        }
    }

    /// Fails if the sandbox is gone.
    async fn lock<'a>(self: &'a Arc<Self>, key: &Key) -> Result<Locked<'a>> {
        let user = self.users.lease(&key.user());
        let held = user.held.clone().lock_owned().await;
        let mut locked = Locked { service: self, key: key.clone(), held, user };
        if locked.held.is_none() {
            self.users.store.claim(key).await?;
            locked.hold(decode(key, self.users.store.record(key).await?)?.ok_or_else(|| missing(key))?);
        }
        let record = locked.record()?;
        if record.is_paused || record.deadline <= Timestamp::now() {
            match record.current() {
                None => return locked.kill().await.and(Err(missing(key))),
                Some(current) if current.is_paused != record.is_paused => locked.pause().await?,
                Some(_) => {}
            }
        }
        Ok(locked)
    }
}

impl Locked<'_> {
    fn record(&self) -> Result<Arc<Record>> {
        self.held.as_ref().map(|held| held.record.clone()).ok_or_else(|| missing(&self.key))
    }

    async fn load(&self) -> Result<Arc<LoadedSandbox>> {
        let (users, record, grants) = (&self.service.users, self.record()?, self.service.grants().clone());
        users.make_room(&self.user).await?;
        users.sandbox(&self.user, move |loaded| grants.narrow(&record, loaded)).await
    }

    async fn run_for(&mut self, seconds: u32) -> Result<Arc<Record>> {
        let old = self.record()?;
        let mut record = Record { is_paused: false, ..Record::clone(&old) };
        record.set_lifetime(seconds);
        if old.is_paused {
            self.load().await?;
        } else if record.deadline <= old.deadline {
            return Ok(old);
        }
        self.store(record).await
    }

    async fn pause(&mut self) -> Result<()> {
        let old = self.record()?;
        self.signal_stop();
        self.service.users.release_now(&self.user).await?;
        let deadline = old.deadline.min(Timestamp::now());
        self.store(Record { is_paused: true, deadline, ..Record::clone(&old) }).await.map(drop)
    }

    async fn kill(&mut self) -> Result<()> {
        self.signal_stop();
        if let Some(loaded) = self.user.replace_sandbox(None).await {
            loaded.sandbox.shut_down();
            loaded.close().await;
        }
        *self.held = None;
        self.service.users.store.delete(&self.key).await
    }

    fn signal_stop(&mut self) {
        self.held.iter_mut().for_each(|held| std::mem::take(&mut held.stopped).cancel());
    }

    async fn store(&mut self, record: Record) -> Result<Arc<Record>> {
        self.service.users.store.set_record(&self.key, encode(&record)?).await?;
        Ok(self.hold(record))
    }

    /// Remembers a record that is in storage, and sets the timer for it.
    fn hold(&mut self, record: Record) -> Arc<Record> {
        let (service, key, deadline) = (Arc::downgrade(self.service), self.key.clone(), record.deadline);
        let timer = async move {
            while let Ok(left) = deadline.duration_since(Timestamp::now()).try_into() {
                sleep(left).await;
            }
            // In a task of its own, since acting on the deadline drops this one.
            if let Some(service) = service.upgrade() {
                service.tasks.tracker.clone().spawn(async move { _ = service.lock(&key).await });
            }
        };
        let _timer = (!record.is_paused).then(|| AbortOnDropHandle::new(tokio::spawn(timer)));
        let stopped = self.held.take().map(|held| held.stopped).unwrap_or_default();
        self.held.insert(Held { record: Arc::new(record), stopped, _timer }).record.clone()
    }
}

/// For a request that wants processes to be saved along with the files.
pub fn check_no_processes(sandbox: &Sandbox) -> Result<()> {
    match sandbox.process_count() {
        0 => Ok(()),
        count => Err(Error::invalid(format!(
            "Wentle saves a sandbox's files but not its memory, and this one has processes ({count}): \
             end them, or ask for the file system only"
        ))),
    }
}

pub fn missing(key: &Key) -> Error {
    Error::not_found(format!("Sandbox {} not found", key.id))
}
