//! One server's life on a store: joining, its heartbeat, the records that it holds, and leaving.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_rustls::TlsAcceptor;

use crate::handle::{Handle, Slot};
use crate::membership::Membership;
use crate::peers::Peers;
use crate::record::Id;
use crate::{Bucket, Error, Kubernetes, Peer, Result, setup};

/// How many heartbeats there are in the time of a Lease.
const HEARTBEATS: u32 = 5;

/// How many records are released at once.
const PARALLEL: usize = 32;

const STOPPED: &str = "it has stopped";

/// Starts the name of a [`Role::Visitor`].
pub(crate) const VISITOR: &str = "visitor-";

/// Whom a node shares its store with.
pub enum Role {
    /// Nobody. If a second such server starts, the first one stops.
    Alone,
    /// The nodes that have a Lease.
    Member {
        /// Where the Leases are.
        kubernetes: Kubernetes,
        /// Where the others reach this one.
        address: SocketAddr,
        /// What people know it by.
        host_name: String,
    },
    /// Any. It has no Lease, so it takes no record from a server, and any other may take its records.
    Visitor,
}

/// A process that holds records in a store.
pub struct Node {
    pub(crate) bucket: Bucket,
    pub(crate) name: String,
    pub(crate) membership: Membership,
    lease_time: Duration,
    standing: watch::Sender<Standing>,
    has_room: AtomicBool,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
}

/// What the heartbeats have shown.
struct Standing {
    /// Until then nobody can have taken this node for dead.
    renewed_until: Instant,
    /// The same, had the last heartbeat succeeded. If this has passed, the process was frozen.
    tried_until: Instant,
    fenced: Option<String>,
}

impl Node {
    /// Checks that the store is fit for use, and starts a heartbeat that lasts as long as the node. After `lease_time`
    /// without one, the node may be taken for dead.
    pub async fn join(bucket: Bucket, role: Role, lease_time: Duration) -> Result<Arc<Self>> {
        setup::check_conditional_writes(&bucket).await?;
        let prefix = if matches!(role, Role::Visitor) { VISITOR } else { "wentle-" };
        let (name, now) = (format!("{prefix}{}", Id::random()?), Instant::now());
        let membership = Membership::join(&bucket, &name, role, lease_time).await?;
        let standing = watch::Sender::new(Standing { renewed_until: now, tried_until: now, fenced: None });
        let (has_room, slots) = (true.into(), Mutex::default());
        let node = Arc::new(Self { bucket, name, membership, lease_time, standing, has_room, slots });
        tokio::spawn(Self::beat(Arc::downgrade(&node)));
        node.is_sure().await?;
        Ok(node)
    }

    /// Its store.
    pub fn bucket(&self) -> &Bucket {
        &self.bucket
    }

    /// That of its Lease, and the owner in its records.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Keeps the record of this name from being released, if this node holds it or comes to.
    pub fn handle(self: &Arc<Self>, name: &str) -> Handle {
        let slot = self.slots.lock().entry(name.into()).or_insert_with(|| Slot::new(name)).clone();
        Handle { node: self.clone(), slot }
    }

    /// How many records it holds.
    pub fn held(&self) -> usize {
        self.slots.lock().values().filter(|slot| slot.is_held()).count()
    }

    /// Releases the records that have no [`Handle`]. If a release fails, the record keeps this node's name, and can be
    /// claimed by this node or after it.
    pub async fn release_unused(&self) {
        let mut releases = Vec::new();
        self.slots.lock().retain(|_, slot| {
            if Arc::strong_count(slot) == 1 {
                releases.extend(slot.begin_release());
            }
            Arc::strong_count(slot) > 1 || slot.has_recent_hint()
        });
        stream::iter(releases).for_each_concurrent(PARALLEL, |release| release.finish(self)).await;
    }

    pub(crate) async fn release_if_unused(&self, name: &str) {
        let is_unused = |slot: &&Arc<Slot>| Arc::strong_count(slot) == 1;
        let release = self.slots.lock().get(name).filter(is_unused).and_then(Slot::begin_release);
        if let Some(release) = release {
            release.finish(self).await;
        }
    }

    /// Releases every record that is not being written, and claims no more.
    pub async fn release_all(&self) {
        self.fence(STOPPED.into());
        let releases = Vec::from_iter(self.slots.lock().values().filter_map(Slot::begin_release));
        let all = stream::iter(releases).for_each_concurrent(PARALLEL, |release| release.finish(self));
        // What is left is free anyway once the Lease has ended.
        _ = timeout(self.lease_time, all).await;
    }

    /// Ends the Lease. Whatever the node still holds then counts as [lost](crate::Interruption::Lost).
    pub async fn leave(&self) -> Result<()> {
        self.fence(STOPPED.into());
        self.membership.leave(&self.bucket, &self.name).await
    }

    /// What the next heartbeat tells the others.
    pub fn set_has_room(&self, has_room: bool) {
        self.has_room.store(has_room, Relaxed);
    }

    /// The node of this name, if it is known to be alive.
    pub fn peer(&self, name: &str) -> Option<Arc<Peer>> {
        self.membership.peers()?.known(name)
    }

    /// All the others that are known to be alive.
    pub fn peers(&self) -> Vec<Arc<Peer>> {
        let names = self.membership.peers().map(Peers::names).unwrap_or_default();
        names.iter().filter_map(|name| self.peer(name)).collect()
    }

    /// Learns of the nodes that have started since the last heartbeat.
    pub async fn look_for_peers(&self) -> Result<()> {
        if let Some(peers) = self.membership.peers() { peers.refresh(false).await } else { Ok(()) }
    }

    /// Any node that has room, apart from those named.
    pub fn peer_with_room(&self, avoid: &[String]) -> Option<Arc<Peer>> {
        self.membership.peers()?.with_room(avoid)
    }

    /// True on one node, most of the time. For chores that are harmless when they are done twice.
    pub fn is_first(&self) -> bool {
        self.peers().iter().all(|peer| peer.name() > self.name())
    }

    /// For connections from the other nodes.
    pub fn acceptor(&self) -> Option<TlsAcceptor> {
        if let Membership::Cluster(_, acceptor) = &self.membership { Some(acceptor.clone()) } else { None }
    }

    /// Completes when the node has been replaced, and must stop.
    pub async fn fenced(&self) -> Error {
        let mut standing = self.standing.subscribe();
        let why = standing.wait_for(|it| it.fenced.is_some()).await.ok().and_then(|it| it.fenced.clone());
        Error::Fenced(why.unwrap_or_default())
    }

    /// Whether all that it holds is certainly still its own. After a freeze this waits for a heartbeat, so that the
    /// requests that queued up meanwhile are refused if the node has been replaced.
    pub async fn is_sure(&self) -> Result<bool> {
        let mut standing = self.standing.subscribe();
        let standing = standing.wait_for(|it| it.fenced.is_some() || Instant::now() < it.tried_until).await;
        let standing = standing.expect("the node has the sender");
        standing
            .fenced
            .clone()
            .map_or(Ok(Instant::now() < standing.renewed_until), |it| Err(Error::Fenced(it)))
    }

    pub(crate) fn fence(&self, why: String) -> Error {
        self.standing.send_modify(|it| _ = it.fenced.get_or_insert_with(|| why.clone()));
        Error::Fenced(why)
    }

    async fn beat(node: Weak<Self>) {
        let mut watched_until = Instant::now();
        while let Some(node) = node.upgrade().filter(|node| node.standing.borrow().fenced.is_none()) {
            let start = Instant::now();
            let outcome = async {
                node.renew(start).await?;
                let Some(peers) = node.membership.peers() else { return Ok(()) };
                peers.refresh(Instant::now() < watched_until).await?;
                node.bucket.metrics.peers.set(peers.names().len() as i64);
                Result::<()>::Ok(())
            };
            watched_until = match outcome.await {
                Ok(()) => start + node.lease_time,
                Err(Error::Fenced(_)) => return,
                Err(error) => {
                    tracing::warn!("a heartbeat failed: {error}");
                    node.bucket.metrics.lease_failures.inc();
                    start
                }
            };
            let next = start + node.lease_time / HEARTBEATS;
            drop(node);
            sleep_until(next).await;
        }
    }

    /// The Lease counts from `start`, which is before any other node can see it renewed.
    async fn renew(&self, start: Instant) -> Result<()> {
        let renewal = self.membership.renew(&self.bucket, &self.name, self.has_room.load(Relaxed));
        let late = |_| Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into());
        let outcome = timeout(self.lease_time / 2, renewal).await.unwrap_or_else(late);
        if let Ok(Some(why)) = outcome {
            return Err(self.fence(why.into()));
        }
        self.standing.send_modify(|standing| {
            standing.tried_until = start + self.lease_time;
            if outcome.is_ok() {
                standing.renewed_until = standing.tried_until;
            }
        });
        outcome.map(drop)
    }
}
