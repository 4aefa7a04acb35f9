//! The service as one node of several: which node a request belongs on, and handing sandboxes over.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use prometheus_client::metrics::counter::Counter;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::TaskTracker;
use wentle_cluster::{Bucket, Handle, Location, Node, Peer, Role};

use super::error::{Error, ErrorKind, Result, StartError};
use super::state::Service;
use super::storage::Store;
use super::users::{Lease, Load};
use crate::settings::{Cluster, ObjectStore, Settings};

/// How often a node that is leaving looks for sandboxes to hand over, and any node measures its load.
const HAND_OVER_INTERVAL: Duration = Duration::from_millis(50);
const LOAD_INTERVAL: Duration = Duration::from_secs(1);

/// How long a request waits to learn who has its sandbox, and a shutdown for the store to return.
const STORE_PATIENCE: Duration = Duration::from_secs(20);

/// What a request is about.
#[derive(Clone)]
pub enum Target {
    /// A user's sandbox, which is made if there is none.
    User(Bytes),
    /// The same, but it is not made.
    Existing(Bytes),
    /// The same, but it is not taken over either: for something that only a running sandbox has.
    Running(Bytes),
    /// A sandbox that the request will make.
    New,
    /// Something that only the node of this name has.
    Node(String),
    /// A sandbox that only its own node can recognise from the request.
    Unnamed,
}

/// Where a request is served.
pub enum Place {
    /// The sandbox stays on this node for as long as this is kept.
    Here { _handle: Option<Handle>, _lease: Option<Lease> },
    /// With its owner.
    There(Arc<Peer>, Option<Handle>),
    /// It has no owner, and this node has no room.
    Spare(Arc<Peer>, Option<Handle>),
}

/// Where a request has been.
#[derive(Default)]
pub struct Journey {
    /// How many nodes have passed it on.
    pub hops: usize,
    /// The nodes that had no room for it, or could not be reached.
    pub avoid: Vec<String>,
}

/// This node's dealings with the others.
#[derive(Default)]
pub struct Traffic {
    /// The requests that it is passing on.
    pub in_flight: TaskTracker,
    pub forwarded: Counter,
    is_leaving: AtomicBool,
}

const HERE: Place = Place::Here { _handle: None, _lease: None };

pub(super) async fn join(store: Store, settings: &Settings) -> Result<Store, StartError> {
    let Some(ObjectStore { url, lease_time, cluster }) = settings.store.clone() else { return Ok(store) };
    if settings.data_dir.is_some() {
        return Err(StartError::Setting("a server has a data folder or an object store, not both".into()));
    }
    let role = cluster.map_or(Role::Alone, |Cluster { kubernetes, address, host_name, .. }| Role::Member {
        kubernetes,
        address,
        host_name,
    });
    let bucket = Bucket::from_url(&url).map_err(StartError::Store)?;
    Ok(store.on(Node::join(bucket, role, lease_time).await.map_err(StartError::Store)?))
}

impl Service {
    /// `None` without an object store.
    pub fn node(&self) -> Option<&Arc<Node>> {
        self.users.store.node()
    }

    pub fn load(&self) -> Load {
        self.users.load()
    }

    /// Whether it has been told to stop.
    pub fn is_leaving(&self) -> bool {
        self.traffic.is_leaving.load(Relaxed)
    }

    /// Finds the node for a request, and takes its sandbox if nobody has it.
    pub async fn place(&self, target: &Target, journey: &Journey) -> Result<Place> {
        let Some(node) = self.node() else { return Ok(HERE) };
        let place = async {
            node.is_sure().await?;
            match target {
                Target::Unnamed => Ok(HERE),
                Target::New if self.has_room() => Ok(HERE),
                Target::New => {
                    Ok(node.peer_with_room(&journey.avoid).map_or(HERE, |it| Place::Spare(it, None)))
                }
                Target::Node(name) => Ok(node.peer(name).map_or(HERE, |peer| Place::There(peer, None))),
                Target::User(user) | Target::Existing(user) | Target::Running(user) => {
                    self.place_user(node, target, user, journey).await
                }
            }
        };
        let late = |_| Err(Error::new(ErrorKind::Unavailable, "The object store is unavailable"));
        timeout(STORE_PATIENCE, place).await.unwrap_or_else(late)
    }

    async fn place_user(
        &self,
        node: &Node,
        target: &Target,
        user: &Bytes,
        journey: &Journey,
    ) -> Result<Place> {
        let Some(handle) = self.users.store.handle(user) else { return Ok(HERE) };
        // Only the first node goes by a hint, so stale ones make no circle.
        if let Some(peer) = handle.hint().filter(|_| journey.hops == 0) {
            return Ok(Place::There(peer, Some(handle)));
        }
        let mut lease = None;
        loop {
            let vacancy = match handle.locate().await? {
                Location::Here => return Ok(Place::Here { _handle: Some(handle), _lease: lease }),
                Location::There(peer) => return Ok(Place::There(peer, Some(handle))),
                Location::Vacant(vacancy) => vacancy,
            };
            let exists = vacancy.record().is_some_and(|record| record.has_files());
            if matches!((target, exists), (Target::Running(_), _) | (Target::Existing(_), false)) {
                return Ok(HERE);
            }
            let admitted = self.users.admit(user);
            if (admitted.is_err() || self.is_leaving())
                && let Some(peer) = node.peer_with_room(&journey.avoid)
            {
                return Ok(Place::Spare(peer, Some(handle)));
            }
            lease = Some(admitted?);
            vacancy.claim().await?;
        }
    }

    fn has_room(&self) -> bool {
        !self.is_leaving() && self.users.has_room()
    }

    /// Tells the other nodes whether this one has room, until it is replaced. Returns why it was.
    pub async fn stay_in_cluster(&self) -> wentle_cluster::Error {
        let Some(node) = self.node() else { return std::future::pending().await };
        loop {
            self.load();
            node.set_has_room(self.has_room());
            if let Ok(why) = timeout(LOAD_INTERVAL, node.fenced()).await {
                return why;
            }
        }
    }

    pub(super) async fn release_unused(&self) {
        if let Some(node) = self.node() {
            node.release_unused().await;
        }
    }

    /// Sends new sandboxes elsewhere, and hands each of its own over at a moment when that has no request and no
    /// process. Returns when none is left, or the time for that is over.
    pub async fn drain(&self) {
        self.traffic.is_leaving.store(true, Relaxed);
        let (Some(node), Some(store)) = (self.node(), &self.settings.store) else { return };
        node.set_has_room(false);
        let deadline = Instant::now() + store.cluster.as_ref().map_or(Duration::ZERO, |it| it.drain_time);
        let drain = async {
            _ = node.look_for_peers().await;
            loop {
                self.users.hand_over().await;
                node.release_unused().await;
                if node.held() == 0 && self.traffic.in_flight.is_empty() || Instant::now() >= deadline {
                    return;
                }
                sleep(HAND_OVER_INTERVAL).await;
            }
        };
        _ = tokio::time::timeout_at(deadline + STORE_PATIENCE, drain).await;
    }

    /// Tries for a while to save the sandboxes that are still `unsaved`, and gives all up. Returns how many remain so.
    pub(super) async fn leave(&self, mut unsaved: usize) -> usize {
        let Some(node) = self.node() else { return unsaved };
        let deadline = Instant::now() + STORE_PATIENCE;
        while unsaved > 0 && Instant::now() < deadline && node.is_sure().await.is_ok() {
            sleep(LOAD_INTERVAL).await;
            unsaved = self.users.save_changes().await;
        }
        // Unless they are released, their next holders say that they are as last saved.
        if unsaved == 0 {
            node.release_all().await;
        }
        if let Err(error) = node.leave().await {
            tracing::warn!("the other nodes will wait for this one's Lease to lapse: {error}");
        }
        unsaved
    }
}
