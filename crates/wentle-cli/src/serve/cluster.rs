//! The flags for an object store, and for sharing it with other nodes.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use wentle_cluster::Kubernetes;
use wentle_server::{Cluster, ObjectStore, Settings};

use super::variables::set;
use crate::units;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const LEASE_TIME: Duration = Duration::from_secs(15);
const DRAIN_TIME: Duration = Duration::from_secs(30);

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
pub struct ClusterFlags {
    /// Keep all sandboxes in this object store: s3://BUCKET/PREFIX, with the usual AWS_ variables
    #[arg(long, value_name = "URL", conflicts_with = "data_dir")]
    pub store: Option<String>,

    /// Share the store with the other nodes in this Kubernetes namespace, which reach this one here
    #[arg(long, value_name = "IP:PORT", requires = "store", value_parser = address)]
    pub cluster: Option<SocketAddr>,

    /// The folder with the token, ca.crt and namespace for Kubernetes [default: the pod's]
    #[arg(long, value_name = "DIR", requires = "cluster")]
    service_account: Option<PathBuf>,

    /// Take over the sandboxes of a node that has been silent for this long [default: 15s]
    #[arg(long, value_name = "TIME", requires = "store", value_parser = units::duration)]
    lease_time: Option<Duration>,

    /// After SIGTERM, give processes this long to end before their sandboxes move [default: 30s]
    #[arg(long, value_name = "TIME", requires = "cluster", value_parser = units::duration)]
    drain_time: Option<Duration>,

    /// Take no new sandbox while those here use this much memory and disk together
    #[arg(long, value_name = "SIZE", requires = "store", value_parser = units::size)]
    full_at: Option<u64>,
}

impl ClusterFlags {
    pub fn apply(&self, settings: &mut Settings) -> Result<()> {
        let Some(url) = self.store.clone() else { return Ok(()) };
        let lease_time = self.lease_time.unwrap_or(LEASE_TIME);
        ensure!((1..=3600).contains(&lease_time.as_secs()), "--lease-time must be from 1s to 1h");
        let cluster = self.cluster.map(|address| self.cluster_at(address)).transpose()?;
        settings.store = Some(ObjectStore { url, lease_time, cluster });
        set(&mut settings.limits.memory, self.full_at);
        Ok(())
    }

    fn cluster_at(&self, address: SocketAddr) -> Result<Cluster> {
        let variable = |name| {
            std::env::var(name)
                .with_context(|| format!("--cluster needs {name}, which Kubernetes sets in a pod"))
        };
        let (host, port) = (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
        let url = if host.contains(':') {
            format!("https://[{host}]:{port}")
        } else {
            format!("https://{host}:{port}")
        };
        let account = self.service_account.clone().unwrap_or_else(|| SERVICE_ACCOUNT.into());
        Ok(Cluster {
            kubernetes: Kubernetes { url, account },
            address,
            host_name: std::env::var("HOSTNAME").unwrap_or_else(|_| address.to_string()),
            drain_time: self.drain_time.unwrap_or(DRAIN_TIME),
        })
    }
}

/// An IPv6 address needs no brackets, since a pod's spec cannot add them for that family alone.
fn address(text: &str) -> Result<SocketAddr> {
    let (ip, port) = text.rsplit_once(':').context("expected IP:PORT")?;
    let address = SocketAddr::new(ip.trim_matches(['[', ']']).parse()?, port.parse()?);
    ensure!(!address.ip().is_unspecified(), "the other nodes cannot connect to {}", address.ip());
    Ok(address)
}
