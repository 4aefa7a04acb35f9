//! The other nodes. One is alive for as long as its Lease exists, and its name is never used again.
//!
//! Any node deletes a Lease that it has seen unchanged for the Lease's duration, by its own clock. So the nodes' clocks
//! need not agree.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::sync::CancellationToken;

use crate::kubernetes::{Lease, Leases};
use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Another node.
pub struct Peer {
    name: String,
    address: SocketAddr,
    tls: TlsConnector,
    gone: CancellationToken,
}

pub(crate) struct Peers {
    pub leases: Leases,
    own_name: String,
    tls: TlsConnector,
    table: Mutex<HashMap<String, Sighting>>,
}

/// What was last seen of a peer's Lease.
struct Sighting {
    peer: Arc<Peer>,
    has_room: bool,
    version: String,
    duration: Duration,
    unchanged_since: Instant,
}

impl Peer {
    /// That of its Lease.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Cancelled once it has stopped, or has been taken for dead.
    pub fn gone(&self) -> &CancellationToken {
        &self.gone
    }

    /// A connection that only this very node can have accepted.
    pub async fn connect(&self) -> io::Result<TlsStream<TcpStream>> {
        let connect = async {
            let stream = TcpStream::connect(self.address).await?;
            stream.set_nodelay(true)?;
            self.tls.connect(self.name.clone().try_into().map_err(io::Error::other)?, stream).await
        };
        timeout(CONNECT_TIMEOUT, connect).await?
    }
}

impl Peers {
    pub fn new(leases: Leases, own_name: String, tls: TlsConnector) -> Self {
        Self { leases, own_name, tls, table: Mutex::default() }
    }

    pub fn known(&self, name: &str) -> Option<Arc<Peer>> {
        self.table.lock().get(name).map(|it| it.peer.clone())
    }

    /// The node of this name, unless it is dead. One that is not known may have only just started.
    pub async fn find(&self, name: &str) -> Result<Option<Arc<Peer>>> {
        if let Some(peer) = self.known(name) {
            return Ok(Some(peer));
        }
        let Some(lease) = self.leases.get(name).await? else { return Ok(None) };
        self.note(lease)
            .map(Some)
            .ok_or_else(|| Error::Kubernetes(format!("the Lease {name} has no address")))
    }

    pub fn names(&self) -> Vec<String> {
        self.table.lock().keys().cloned().collect()
    }

    /// One at random, of those that last said that they have room.
    pub fn with_room(&self, avoid: &[String]) -> Option<Arc<Peer>> {
        let table = self.table.lock();
        let willing = table.values().filter(|it| it.has_room && !avoid.contains(&it.peer.name));
        fastrand::choice(Vec::from_iter(willing)).map(|it| it.peer.clone())
    }

    /// Reads all the Leases, and deletes those that have lapsed. If this node has not been watching, then it may be that
    /// nobody could renew, and each gets its full time again.
    pub async fn refresh(&self, was_watching: bool) -> Result<()> {
        let asked = Instant::now();
        let others = self.leases.list().await?.into_iter().filter(|it| it.metadata.name != self.own_name);
        let listed = Vec::from_iter(others.filter_map(|lease| Some(self.note(lease)?.name.clone())));
        let (mut gone, mut lapsed) = (Vec::new(), Vec::new());
        for (name, seen) in self.table.lock().iter_mut() {
            if !listed.contains(name) {
                // Otherwise it was found while the list was on its way.
                gone.extend((seen.unchanged_since < asked).then(|| name.clone()));
            } else if !was_watching {
                seen.unchanged_since = Instant::now();
            } else if asked.saturating_duration_since(seen.unchanged_since) >= seen.duration {
                lapsed.push((name.clone(), seen.version.clone()));
            }
        }
        gone.iter().for_each(|name| self.forget(name));
        join_all(lapsed.iter().map(|(name, version)| self.revoke(name, version))).await;
        Ok(())
    }

    async fn revoke(&self, name: &str, version: &str) {
        match self.leases.delete(name, Some(version)).await {
            Ok(()) => {
                tracing::warn!(node = name, "a node has not renewed its Lease, and is taken for dead");
                self.forget(name);
            }
            Err(error) => tracing::info!(node = name, "a lapsed Lease stays: {error}"),
        }
    }

    fn forget(&self, name: &str) {
        if let Some(seen) = self.table.lock().remove(name) {
            seen.peer.gone.cancel();
        }
    }

    fn note(&self, lease: Lease) -> Option<Arc<Peer>> {
        let (address, has_room, duration) = (lease.address()?, lease.has_room(), lease.duration());
        let (name, version) = (lease.metadata.name, lease.metadata.resource_version);
        let mut table = self.table.lock();
        let peer = match table.get(&name) {
            Some(seen) if seen.version == version => return Some(seen.peer.clone()),
            Some(seen) => seen.peer.clone(),
            None => {
                Arc::new(Peer { name: name.clone(), address, tls: self.tls.clone(), gone: <_>::default() })
            }
        };
        let seen =
            Sighting { peer: peer.clone(), has_room, version, duration, unchanged_since: Instant::now() };
        table.insert(name, seen);
        Some(peer)
    }
}
