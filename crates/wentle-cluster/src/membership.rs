//! How a node shows that it is alive, and learns that it has been replaced.

use std::time::Duration;

use bytes::Bytes;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;

use crate::kubernetes::Leases;
use crate::peers::Peers;
use crate::setup::Marker;
use crate::{Bucket, Error, Result, Role, tls};

/// Names the server that runs without Kubernetes. It is empty while there is none.
const SERVER: &str = "server";

pub(crate) enum Membership {
    Alone,
    Cluster(Box<Peers>, TlsAcceptor),
    Visitor,
}

impl Membership {
    pub async fn join(bucket: &Bucket, name: &str, role: Role, lease_time: Duration) -> Result<Self> {
        let marker = Marker::ensure(bucket).await?;
        match role {
            Role::Alone => {
                let earlier = bucket.get(SERVER).await?;
                let version = earlier.as_ref().map(|(_, version)| version);
                if bucket.swap(SERVER, version, name.to_owned().into()).await?.is_none() {
                    return Err(Error::Unsuitable("another server is starting on this store".into()));
                }
                if earlier.is_some_and(|(name, _)| !name.is_empty()) {
                    tracing::warn!(
                        "the store's last server has not signed off; giving it {lease_time:?} to stop"
                    );
                    sleep(lease_time).await;
                }
                Ok(Self::Alone)
            }
            Role::Member { kubernetes, address, host_name } => {
                let unusable = |why| Error::damaged("the nodes' key", why);
                let (connector, acceptor) = tls::configure(marker.key()?, name).map_err(unusable)?;
                let leases = Leases::new(&kubernetes, marker.id, lease_time / 3)?;
                leases.create(name, &host_name, address, lease_time).await?;
                let peers = Peers::new(leases, name.into(), connector);
                peers.refresh(false).await?;
                Ok(Self::Cluster(Box::new(peers), acceptor))
            }
            Role::Visitor => Ok(Self::Visitor),
        }
    }

    pub fn peers(&self) -> Option<&Peers> {
        if let Self::Cluster(peers, _) = self { Some(peers) } else { None }
    }

    /// Returns why the node must stop, if it must.
    pub async fn renew(&self, bucket: &Bucket, name: &str, has_room: bool) -> Result<Option<&'static str>> {
        Ok(match self {
            Self::Alone => {
                let is_replaced = bucket.get(SERVER).await?.is_none_or(|(latest, _)| latest != name);
                is_replaced.then_some("another server has started on its store")
            }
            Self::Cluster(peers, _) => {
                let is_renewed = peers.leases.renew(name, has_room).await?;
                (!is_renewed).then_some("its Lease lapsed, and has been deleted")
            }
            Self::Visitor => None,
        })
    }

    pub async fn leave(&self, bucket: &Bucket, name: &str) -> Result<()> {
        match self {
            Self::Alone => match bucket.get(SERVER).await?.filter(|(latest, _)| latest == name) {
                Some((_, version)) => bucket.swap(SERVER, Some(&version), Bytes::new()).await.map(drop),
                None => Ok(()),
            },
            Self::Cluster(peers, _) => peers.leases.delete(name, None).await,
            Self::Visitor => Ok(()),
        }
    }
}
