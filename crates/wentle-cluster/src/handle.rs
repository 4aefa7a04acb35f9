//! Finding, claiming, writing and releasing one record.
//!
//! Every write is conditional on the state that this node last saw, so a node that has lost a record cannot change it.
//! A write that fails or is dropped may still land, even much later. That is harmless: it and the next write depend on
//! the same state, so only one can succeed, and if it is the earlier one then the later starts again from there.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::sync::OwnedMutexGuard;

use crate::membership::Membership;
use crate::node::VISITOR;
use crate::record::{self, Stored};
use crate::setup::to_json;
use crate::upload::upload;
use crate::{Error, Interruption, Node, Peer, Record, Result, Source};

/// How often a write starts again after finding the record changed.
const ATTEMPTS: usize = 4;

/// How long after its last use the holder of a record is remembered.
const HINT_LIFETIME: Duration = Duration::from_secs(600);

/// A node's access to one record, which it does not release while this or a clone exists.
///
/// # Cancel safety
/// Any method may be dropped. What it was writing then takes effect in full or not at all.
#[derive(Clone)]
pub struct Handle {
    pub(crate) node: Arc<Node>,
    pub(crate) slot: Arc<Slot>,
}

/// What a node knows of one record.
pub(crate) struct Slot {
    name: String,
    /// Held from reading the record until it has been written.
    writing: Arc<tokio::sync::Mutex<()>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Set while this node is the owner.
    held: Option<Stored>,
    /// What the release will record.
    interruption: Option<Interruption>,
    /// The node that was last known to be the owner, and when that was last asked for.
    hint: Option<(Arc<Peer>, Instant)>,
}

/// Who holds a record.
pub enum Location {
    /// This node.
    Here,
    /// Another.
    There(Arc<Peer>),
    /// No node that is alive.
    Vacant(Vacancy),
}

/// A record that may be claimed. The node's other requests for it wait until this is dropped.
pub struct Vacancy {
    handle: Handle,
    found: Option<Stored>,
    writing: OwnedMutexGuard<()>,
}

/// What to save. All that is left out stays as it is.
#[derive(Default)]
pub struct Change {
    /// New files.
    pub files: Option<Source>,
    /// The name of a record that probably has many of the same chunks.
    pub origin: Option<String>,
    /// Any JSON.
    pub note: Option<Box<RawValue>>,
}

/// A record that is no longer held, and that the store does not know to be free yet.
pub(crate) struct Release {
    slot: Arc<Slot>,
    held: Stored,
    _writing: OwnedMutexGuard<()>,
}

impl Handle {
    /// That of the record.
    pub fn name(&self) -> &str {
        &self.slot.name
    }

    /// The record as it was last written, if this node holds it.
    pub fn record(&self) -> Option<Arc<Record>> {
        self.slot.held().map(|held| held.record)
    }

    /// Why the sandbox's processes last ended early, if this node holds it.
    pub fn interruption(&self) -> Option<Interruption> {
        self.slot.state.lock().interruption
    }

    /// Sets what the next holder is told.
    pub fn set_interruption(&self, interruption: Option<Interruption>) {
        self.slot.state.lock().interruption = interruption;
    }

    /// The node that held it lately. A request that goes there is passed on if need be.
    pub fn hint(&self) -> Option<Arc<Peer>> {
        let mut state = self.slot.state.lock();
        let (peer, used) = state.hint.as_mut().filter(|(peer, _)| !peer.gone().is_cancelled())?;
        *used = Instant::now();
        Some(peer.clone())
    }

    /// Corrects [`Self::hint`].
    pub fn set_hint(&self, peer: Option<Arc<Peer>>) {
        let mut state = self.slot.state.lock();
        state.hint = peer.filter(|_| state.held.is_none()).map(|peer| (peer, Instant::now()));
    }

    /// Who holds the record. If that is this node, and its Lease is current, the store is not asked.
    pub async fn locate(&self) -> Result<Location> {
        let Self { node, slot } = self;
        if node.is_sure().await? && slot.is_held() {
            return Ok(Location::Here);
        }
        let writing = slot.writing.clone().lock_owned().await;
        let is_sure = node.is_sure().await?;
        if let Some(held) = slot.held() {
            if !is_sure {
                self.reread(&held).await?;
            }
            return Ok(Location::Here);
        }
        let found = node.bucket.read_record(&slot.name).await?;
        let owner = found.as_ref().and_then(|it| it.record.owner.as_deref()).filter(|it| *it != node.name);
        let peer = match (owner, &node.membership) {
            (Some(owner), Membership::Cluster(peers, _)) => peers.find(owner).await?,
            (Some(owner), Membership::Visitor) if !owner.starts_with(VISITOR) => {
                return Err(Error::HeldElsewhere(slot.name.clone()));
            }
            _ => None,
        };
        self.set_hint(peer.clone());
        Ok(peer.map_or_else(
            || Location::Vacant(Vacancy { handle: self.clone(), found, writing }),
            Location::There,
        ))
    }

    /// Claims the record unless this node holds it, and makes it if there is none.
    pub async fn hold(&self) -> Result<Arc<Record>> {
        for _ in 0..ATTEMPTS {
            match self.locate().await? {
                Location::Here => {}
                Location::There(_) => break,
                Location::Vacant(vacancy) => vacancy.claim().await?,
            }
            if let Some(record) = self.record() {
                return Ok(record);
            }
        }
        Err(Error::HeldElsewhere(self.slot.name.clone()))
    }

    /// Writes a record that this node holds. Once this has returned, the change survives the node.
    pub async fn save(&self, Change { files, origin, note }: Change) -> Result<()> {
        let _writing = self.slot.writing.lock().await;
        for _ in 0..ATTEMPTS {
            let (held, mut next) = self.draft()?;
            if let Some(source) = &files {
                next.files = Some(upload(&self.node.bucket, &next, source, origin.as_deref()).await?);
            }
            next.note = note.clone().or(next.note);
            if self.commit(&held, next).await? {
                return Ok(());
            }
        }
        Err(Error::HeldElsewhere(self.slot.name.clone()))
    }

    /// Removes the files and the note from a record that this node holds.
    pub async fn clear(&self) -> Result<()> {
        let _writing = self.slot.writing.lock().await;
        for _ in 0..ATTEMPTS {
            let (held, next) = self.draft()?;
            if self.commit(&held, Record { files: None, note: None, ..next }).await? {
                return Ok(());
            }
        }
        Err(Error::HeldElsewhere(self.slot.name.clone()))
    }

    /// As [`Self::clear`], and removes the record too. That last step cannot be made conditional and may land late, so
    /// the name must never be used again.
    pub async fn delete(&self) -> Result<()> {
        self.clear().await?;
        let _writing = self.slot.writing.lock().await;
        *self.slot.state.lock() = State::default();
        self.node.bucket.delete(vec![record::key(&self.slot.name)]).await
    }

    /// Releases the record now, unless it has another handle.
    pub async fn release(self) {
        let Self { node, slot } = self;
        let name = slot.name.clone();
        drop(slot);
        node.release_if_unused(&name).await;
    }

    /// The record as it is held, and a copy for the next generation.
    fn draft(&self) -> Result<(Stored, Record)> {
        let held = self.slot.held().ok_or_else(|| Error::HeldElsewhere(self.slot.name.clone()))?;
        let next = Record { generation: held.record.generation + 1, ..Record::clone(&held.record) };
        Ok((held, next))
    }

    /// Returns false if an earlier write of this node's has landed instead.
    async fn commit(&self, held: &Stored, next: Record) -> Result<bool> {
        let (name, json, generation) = (&self.slot.name, to_json(&next), next.generation);
        match self.node.bucket.swap(&record::key(name), Some(&held.version), json.clone()).await? {
            Some(version) => self.slot.state.lock().held = Some(Stored { record: Arc::new(next), version }),
            None if to_json(&self.reread(held).await?) == json => {}
            None => return Ok(false),
        }
        tracing::debug!(record = name, generation, "saved");
        Ok(true)
    }

    /// Brings what is held up to date. A record is taken only from a node that is taken for dead, so if this one has
    /// gone then the others will.
    async fn reread(&self, held: &Stored) -> Result<Arc<Record>> {
        let Self { node, slot } = self;
        let is_own = |it: &Stored| it.record.id == held.record.id && it.record.owner == held.record.owner;
        match node.bucket.read_record(&slot.name).await?.filter(is_own) {
            Some(now) => Ok(slot.state.lock().held.insert(now).record.clone()),
            None => {
                slot.state.lock().held = None;
                Err(node.fence(format!("{} has been taken from it", slot.name)))
            }
        }
    }
}

impl Vacancy {
    /// The record, unless there is none yet.
    pub fn record(&self) -> Option<&Record> {
        self.found.as_ref().map(|found| &*found.record)
    }

    /// Tries to make this node the owner. If another write came first, [`Handle::locate`] says whose it was.
    pub async fn claim(self) -> Result<()> {
        let Self { handle: Handle { node, slot }, found, writing: _writing } = self;
        let mut next = found.as_ref().map_or_else(Record::new, |it| Ok(Record::clone(&it.record)))?;
        let earlier = next.owner.replace(node.name.clone()).filter(|owner| *owner != node.name);
        next.interruption = earlier.as_ref().map(|_| Interruption::Lost).or(next.interruption);
        next.generation += 1;
        let (key, version) = (record::key(&slot.name), found.as_ref().map(|it| &it.version));
        if let Some(version) = node.bucket.swap(&key, version, to_json(&next)).await? {
            tracing::info!(record = slot.name, generation = next.generation, from = earlier, "claimed");
            node.bucket.metrics.takeovers.inc_by(earlier.is_some().into());
            let (interruption, held) = (next.interruption, Some(Stored { record: Arc::new(next), version }));
            *slot.state.lock() = State { held, interruption, hint: None };
        }
        Ok(())
    }
}

impl Slot {
    pub fn new(name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), writing: Arc::default(), state: Mutex::default() })
    }

    pub fn is_held(&self) -> bool {
        self.state.lock().held.is_some()
    }

    pub fn has_recent_hint(&self) -> bool {
        self.state.lock().hint.as_ref().is_some_and(|(_, used)| used.elapsed() < HINT_LIFETIME)
    }

    /// Stops holding the record, unless it is being written.
    pub fn begin_release(self: &Arc<Self>) -> Option<Release> {
        let writing = self.writing.clone().try_lock_owned().ok()?;
        Some(Release { held: self.state.lock().held.take()?, slot: self.clone(), _writing: writing })
    }

    fn held(&self) -> Option<Stored> {
        self.state.lock().held.clone()
    }
}

impl Release {
    pub async fn finish(self, node: &Node) {
        let (name, Stored { record, version }) = (&self.slot.name, &self.held);
        let (generation, interruption) = (record.generation + 1, self.slot.state.lock().interruption.take());
        let next = Record { generation, owner: None, interruption, ..Record::clone(record) };
        match node.bucket.swap(&record::key(name), Some(version), to_json(&next)).await {
            Ok(Some(_)) => tracing::info!(record = name, generation, "released"),
            Ok(None) => tracing::info!(record = name, "not released, since it has changed"),
            Err(error) => tracing::warn!(record = name, "not released: {error}"),
        }
    }
}
