//! Connections to the other nodes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use wentle_cluster::Peer;

/// A connection must not be in use at the moment when its other end gives up on it.
const MAX_IDLE: Duration = Duration::from_secs(10);

/// The idle ones, oldest first.
#[derive(Default)]
pub struct Pool(Mutex<Vec<Idle>>);

struct Idle {
    peer: Arc<Peer>,
    sender: SendRequest<Body>,
    since: Instant,
}

impl Pool {
    /// A connection, which fails when its node is taken for dead. `None` if there is none to be had.
    pub async fn take(&self, peer: &Arc<Peer>) -> Option<SendRequest<Body>> {
        if let Some(sender) = self.take_idle(peer) {
            return Some(sender);
        }
        let connect =
            async { handshake(TokioIo::new(peer.connect().await?)).await.map_err(std::io::Error::other) };
        let connected = peer.gone().run_until_cancelled(connect).await?;
        let log = |error: &_| tracing::debug!(node = peer.name(), "cannot connect: {error}");
        let (sender, driver) = connected.inspect_err(log).ok()?;
        tokio::spawn(peer.gone().clone().run_until_cancelled_owned(driver.with_upgrades()));
        Some(sender)
    }

    fn take_idle(&self, peer: &Arc<Peer>) -> Option<SendRequest<Body>> {
        let mut idle = self.0.lock();
        idle.retain(|it| it.since.elapsed() < MAX_IDLE && it.sender.is_ready());
        let index = idle.iter().rposition(|it| Arc::ptr_eq(&it.peer, peer))?;
        Some(idle.remove(index).sender)
    }

    /// Keeps a connection for another request, once its reply has been read.
    pub fn put_back_when_idle(self: &Arc<Self>, peer: &Arc<Peer>, mut sender: SendRequest<Body>) {
        let (pool, peer) = (self.clone(), peer.clone());
        tokio::spawn(async move {
            if sender.ready().await.is_ok() {
                pool.0.lock().push(Idle { peer, sender, since: Instant::now() });
            }
        });
    }
}
