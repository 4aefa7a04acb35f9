//! Users: each has a sandbox that is made on demand and released when it is idle.
//!
//! A request takes a [`Lease`] under the table's lock, and then the user's `sandbox` lock. A release takes that
//! lock and then looks for leases. So a request either prevents a release, or waits for it and makes a new sandbox.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wentle_cluster::{Handle, Interruption};

use super::commands::Commands;
use super::error::{Error, ErrorKind, Result, store_error};
use super::managed::Held;
use super::running::RunningCommands;
use super::storage::{LoadedSandbox, Store, describe};
use crate::settings::Limits;

/// A user may have this many clients for each terminal that is allowed, or the minimum if that is more.
const CLIENTS_PER_TERMINAL: usize = 4;
const MIN_CLIENTS: usize = 64;

const UNSAVED: &str = "The server cannot save the sandbox's changes: they would be lost at a restart";

type Table = HashMap<Bytes, Arc<User>>;

pub struct Users {
    table: Mutex<Table>,
    pub store: Arc<Store>,
    limits: Limits,
    /// As of the last [`Self::load`].
    is_short_of_memory: AtomicBool,
}

/// What the sandboxes in memory add up to.
#[derive(Default)]
pub struct Load {
    pub sandboxes: usize,
    pub processes: usize,
    /// Of memory and disk.
    pub bytes: u64,
}

pub struct User {
    id: Bytes,
    /// With an object store, this keeps the user on this node.
    handle: Option<Handle>,
    /// These stay readable for their time even if the sandbox is released.
    pub(super) commands: Arc<Commands>,
    /// A permit for each client that the user's terminals may have.
    clients: Arc<Semaphore>,
    sandbox: Arc<tokio::sync::Mutex<Option<Arc<LoadedSandbox>>>>,
    /// A managed sandbox's record, once it has been read. Taken before the `sandbox` lock.
    pub(super) held: Arc<tokio::sync::Mutex<Option<Held>>>,
    usage: Mutex<Usage>,
    /// See [`User::state`].
    state: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

struct Usage {
    leases: usize,
    /// When the last lease ended. `None` once a release has dealt with that.
    ended: Option<Instant>,
}

/// Keeps a user's sandbox from being released.
pub struct Lease(Arc<User>);

impl Users {
    pub fn new(store: Store, limits: Limits) -> Self {
        Self { table: Mutex::default(), store: Arc::new(store), limits, is_short_of_memory: false.into() }
    }

    /// A lease on a user who is known already.
    pub fn find(&self, id: &[u8]) -> Option<Lease> {
        self.table.lock().get(id).map(Lease::new)
    }

    /// A lease on a user who is to have a sandbox, if there is room for that.
    pub fn admit(&self, id: &Bytes) -> Result<Lease> {
        let mut table = self.table.lock();
        if !table.get(id).is_some_and(|user| user.counts_toward_limit()) {
            self.check_room(&table, Some(id))?;
        }
        Ok(self.lease_in(&mut table, id))
    }

    /// Whether [`Self::admit`] would take a new user.
    pub fn has_room(&self) -> bool {
        self.check_room(&self.table.lock(), None).is_ok()
    }

    /// Also notes whether that leaves memory for another.
    pub fn load(&self) -> Load {
        let mut load = Load::default();
        for loaded in self.loaded() {
            load.sandboxes += 1;
            load.processes += loaded.sandbox.process_count();
            load.bytes += loaded.sandbox.memory_used() + loaded.sandbox.disk_used();
        }
        self.is_short_of_memory.store(load.bytes >= self.limits.memory, Relaxed);
        load
    }

    /// A lease on a user who may need no sandbox. Call [`Self::make_room`] before giving it one.
    pub fn lease(&self, id: &Bytes) -> Lease {
        self.lease_in(&mut self.table.lock(), id)
    }

    /// Fails unless the user has a sandbox in memory, or there is room for one.
    pub async fn make_room(&self, user: &Lease) -> Result<()> {
        let is_loaded = user.sandbox.lock().await.is_some();
        if is_loaded { Ok(()) } else { self.check_room(&self.table.lock(), Some(&user.id)) }
    }

    fn check_room(&self, table: &Table, id: Option<&Bytes>) -> Result<()> {
        if self.is_short_of_memory.load(Relaxed) {
            return Err(Error::limit("The server has no memory left for another sandbox"));
        }
        let limit = self.limits.users;
        let others = table.values().filter(|user| Some(&user.id) != id && user.counts_toward_limit());
        match table.len() >= limit && others.count() >= limit {
            true => Err(Error::limit(format!("Maximum number of users ({limit}) reached"))),
            false => Ok(()),
        }
    }

    fn lease_in(&self, table: &mut Table, id: &Bytes) -> Lease {
        let new = || Arc::new(User::new(id.clone(), self.store.handle(id), &self.limits));
        Lease::new(table.entry(id.clone()).or_insert_with(new))
    }

    /// The user's sandbox. If it is not in memory, it is loaded and passed through `adapt`.
    pub async fn sandbox(
        &self,
        user: &Lease,
        adapt: impl FnOnce(LoadedSandbox) -> wentle::Result<LoadedSandbox> + Send + 'static,
    ) -> Result<Arc<LoadedSandbox>> {
        let mut slot = user.sandbox.clone().lock_owned().await;
        if let Some(sandbox) = &*slot {
            return Ok(sandbox.clone());
        }
        // The lock moves to the thread, so the sandbox is kept even if the client hangs up meanwhile.
        let (store, user) = (self.store.clone(), user.clone());
        let load = move || store.load(&user.id).and_then(adapt).map(|it| slot.insert(Arc::new(it)).clone());
        tokio::task::spawn_blocking(load).await.map_err(Error::internal)?.map_err(|error| {
            match store_error(&error) {
                Some(cause) => cause.into(),
                None => Error::internal(error),
            }
        })
    }

    /// Kills the user's processes and releases the sandbox, even if it is in use. Fails if its files stay in memory.
    pub async fn release_now(&self, user: &User) -> Result<()> {
        let mut slot = user.sandbox.lock().await;
        if let Some(loaded) = slot.take() {
            loaded.sandbox.shut_down();
            *slot = self.release(user, loaded).await;
        }
        user.set_interruption(None);
        slot.as_ref().map_or(Ok(()), |_| Err(Error::new(ErrorKind::Unsaved, UNSAVED)))
    }

    /// Saves the changes that no request has saved, such as those made in terminals and in the background. Returns how
    /// many sandboxes could not be saved.
    pub async fn save_changes(&self) -> usize {
        let saves = self.loaded().map(async |loaded| loaded.save_changes().await.map_err(unsaved));
        join_all(saves).await.iter().filter(|outcome| outcome.is_err()).count()
    }

    /// Releases the sandboxes that are idle, and forgets the users who are left with nothing.
    pub async fn sweep(&self) {
        for user in self.all() {
            user.commands.expire();
            let Ok(mut slot) = user.sandbox.try_lock() else { continue };
            let timeout = match &*slot {
                Some(loaded) if loaded.sandbox.process_count() > 0 => self.limits.abandoned,
                _ => self.limits.idle,
            };
            if let Some(sandbox) = slot.take_if(|_| user.take_if_idle(timeout)) {
                *slot = self.release(&user, sandbox).await;
                user.set_interruption(None);
            }
            drop(slot);
            self.forget_if_unused(&user.id);
        }
    }

    /// Forgets a user who has no sandbox, lease, command or deadline.
    pub fn forget_if_unused(&self, id: &[u8]) {
        let mut table = self.table.lock();
        if table.get(id).is_some_and(|user| user.is_unused()) {
            table.remove(id);
        }
    }

    /// Notes for their next holders which sandboxes are about to lose processes, or commands' results.
    pub fn note_interruptions(&self) {
        for user in self.all() {
            let has_processes = user.sandbox.try_lock().is_ok_and(|slot| has_processes(slot.as_deref()));
            if has_processes || !user.commands.is_empty() {
                user.set_interruption(Some(Interruption::Stopped));
            }
        }
    }

    /// Releases the sandboxes that have no lease and no process, however recently they were used, and forgets their
    /// users.
    pub async fn hand_over(&self) {
        self.note_interruptions();
        let hand_over = async |user: Arc<User>| {
            let Ok(mut slot) = user.sandbox.try_lock() else { return };
            let has_processes = has_processes(slot.as_deref());
            if let Some(sandbox) = slot.take_if(|_| !has_processes && user.usage.lock().leases == 0) {
                *slot = self.release(&user, sandbox).await;
            }
            let mut table = self.table.lock();
            let is_current = table.get(&user.id).is_some_and(|it| Arc::ptr_eq(it, &user));
            if is_current && slot.is_none() && user.usage.lock().leases == 0 {
                table.remove(&user.id);
            }
        };
        join_all(self.all().into_iter().map(hand_over)).await;
    }

    /// Ends a sandbox's processes. Returns a copy without them if memory is the only place for its files.
    async fn release(&self, user: &User, loaded: Arc<LoadedSandbox>) -> Option<Arc<LoadedSandbox>> {
        let files = loaded.fork();
        user.state.lock().clear();
        drop(loaded);
        let is_saved = self.store.unload(&user.id, &files).await.unwrap_or_else(|error| {
            tracing::warn!("an idle sandbox stays in memory: {error}");
            user.usage.lock().ended = Some(Instant::now());
            false
        });
        tracing::info!(user = %user.id.escape_ascii(), in_memory = !is_saved, "released");
        (!is_saved).then(|| Arc::new(files))
    }

    fn loaded(&self) -> impl Iterator<Item = Arc<LoadedSandbox>> + use<> {
        self.all().into_iter().filter_map(|user| user.sandbox.try_lock().ok()?.clone())
    }

    pub(super) fn all(&self) -> Vec<Arc<User>> {
        self.table.lock().values().cloned().collect()
    }
}

impl User {
    fn new(id: Bytes, handle: Option<Handle>, limits: &Limits) -> Self {
        let usage = Mutex::new(Usage { leases: 0, ended: None });
        let commands = Arc::new(Commands::new(limits));
        let clients =
            limits.terminals.saturating_mul(CLIENTS_PER_TERMINAL).clamp(MIN_CLIENTS, Semaphore::MAX_PERMITS);
        let clients = Arc::new(Semaphore::new(clients));
        let (sandbox, held, state) = Default::default();
        Self { id, handle, commands, clients, sandbox, held, usage, state }
    }

    /// Gives it a sandbox that storage has just made, or none. Returns the one that it had.
    pub(super) async fn replace_sandbox(&self, loaded: Option<LoadedSandbox>) -> Option<Arc<LoadedSandbox>> {
        let mut slot = self.sandbox.lock().await;
        self.state.lock().clear();
        std::mem::replace(&mut *slot, loaded.map(Arc::new))
    }

    pub(super) async fn loaded(&self) -> Option<Arc<LoadedSandbox>> {
        self.sandbox.lock().await.clone()
    }

    /// The user's value of type `T`, which is made at its first use and dropped when the sandbox is released.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let value = self.state.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::<T>::default()).clone();
        value.downcast().expect("a value is kept under the id of its type")
    }

    pub fn running(&self) -> Arc<RunningCommands> {
        self.state()
    }

    /// A permit for one more client of the user's terminals, unless there are too many.
    pub fn client_permit(&self) -> Option<OwnedSemaphorePermit> {
        self.clients.clone().try_acquire_owned().ok()
    }

    /// Call this before telling the user that a change has been made, or that a command has ended.
    pub async fn save_changes(&self) -> Result<()> {
        let Some(loaded) = self.loaded().await else { return Ok(()) };
        loaded.save_changes().await.map_err(unsaved)
    }

    /// As [`Self::save_changes`], for the reply to a command. If only its changes in mounted folders are at risk, that
    /// goes out all the same, with the note that this returns.
    pub async fn save_or_note(&self) -> Result<Option<String>> {
        match self.save_changes().await {
            Err(error) if error.kind == ErrorKind::Unsaved => Ok(Some(error.message)),
            outcome => outcome.map(|()| None),
        }
    }

    /// Why the sandbox's earlier processes are gone, if they ended with their node.
    pub fn interruption(&self) -> Option<&'static str> {
        self.handle.as_ref()?.interruption().map(describe)
    }

    fn set_interruption(&self, interruption: Option<Interruption>) {
        self.handle.iter().for_each(|handle| handle.set_interruption(interruption));
    }

    /// Whether it has a sandbox, or may be about to.
    fn counts_toward_limit(&self) -> bool {
        self.usage.lock().leases > 0 || !self.sandbox.try_lock().is_ok_and(|sandbox| sandbox.is_none())
    }

    fn is_unused(&self) -> bool {
        let has_no_deadline =
            || self.held.try_lock().is_ok_and(|held| held.as_ref().is_none_or(Held::is_paused));
        !self.counts_toward_limit() && self.commands.is_empty() && has_no_deadline()
    }

    /// Whether it has had no lease for this long. Returns true once for each idle period.
    fn take_if_idle(&self, time: Duration) -> bool {
        let mut usage = self.usage.lock();
        usage.leases == 0 && usage.ended.take_if(|ended| ended.elapsed() >= time).is_some()
    }
}

fn has_processes(loaded: Option<&LoadedSandbox>) -> bool {
    loaded.is_some_and(|loaded| loaded.sandbox.process_count() > 0)
}

/// The cause may name the host's paths, so it goes only to the log.
fn unsaved(cause: wentle::Error) -> Error {
    if let Some(cause) = store_error(&cause) {
        let why = Error::from(cause).message;
        return Error::new(ErrorKind::Unavailable, format!("{why}, so the latest changes are not saved yet"));
    }
    tracing::error!("cannot save a user's changes: {cause}");
    Error::new(ErrorKind::Unsaved, UNSAVED)
}

impl Lease {
    fn new(user: &Arc<User>) -> Self {
        user.usage.lock().leases += 1;
        Self(user.clone())
    }
}

impl Clone for Lease {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Deref for Lease {
    type Target = User;

    fn deref(&self) -> &User {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut usage = self.usage.lock();
        *usage = Usage { leases: usage.leases - 1, ended: Some(Instant::now()) };
    }
}
