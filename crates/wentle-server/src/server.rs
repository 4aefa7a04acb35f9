//! The server: checking the set-up, serving, and shutting down.

use std::sync::Arc;

use axum::Router;
use tokio::net::TcpListener;

use crate::http::connection::{self, Clients};
use crate::router::{self, Routers};
use crate::service::{Service, StartError};
use crate::settings::{Settings, Template};

/// A server that is ready to [serve](Self::serve).
pub struct Server {
    service: Arc<Service>,
    routers: Routers,
    /// The listeners beside the clients' one.
    nodes: Option<TcpListener>,
    metrics: Option<TcpListener>,
}

/// What went wrong as a server with an object store stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StopError {
    /// It stopped unasked, since others have taken its sandboxes.
    #[error("{0}")]
    Replaced(wentle_cluster::Error),
    /// This many sandboxes had changes that it could not save. None of those had been acknowledged.
    #[error("the latest changes in {0} sandboxes could not be saved")]
    Unsaved(usize),
}

impl Server {
    /// Tries the template, so that a mistake in it shows now and not at the first request, and takes the data
    /// folder or joins the object store.
    pub async fn new(template: Template, mut settings: Settings) -> Result<Self, StartError> {
        let mut nodes = None;
        if let Some(cluster) = settings.store.as_mut().and_then(|store| store.cluster.as_mut()) {
            let address = cluster.address;
            let refused =
                |why| StartError::Setting(format!("cannot listen for other nodes on {address}: {why}"));
            let listener = nodes.insert(TcpListener::bind(address).await.map_err(refused)?);
            cluster.address = listener.local_addr().map_err(refused)?;
        }
        let service = Arc::new(Service::new(&template, settings).await?);
        Ok(Self { routers: router::build(&service)?, service, nodes, metrics: None })
    }

    /// Also serves `/metrics` there, without the key.
    #[must_use]
    pub fn with_metrics(self, listener: TcpListener) -> Self {
        Self { metrics: Some(listener), ..self }
    }

    /// The directories of each sandbox that are real folders in the data folder.
    pub fn lasting_directories(&self) -> Vec<&'static str> {
        self.service.persistent_directories()
    }

    /// Its name in the object store and among the Leases.
    pub fn node_name(&self) -> Option<&str> {
        self.service.node().map(|node| node.name())
    }

    /// Serves until `stop` completes, and hands its sandboxes to the other nodes. Then it ends every process, lets the
    /// replies under way go out, and saves what is unsaved.
    pub async fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) -> Result<(), StopError> {
        let Self { service, routers, nodes, metrics } = self;
        let accept = async |listener: Option<TcpListener>, router: Router, clients| match listener {
            Some(listener) => connection::accept_all(&service, listener, router, clients).await,
            None => std::future::pending().await,
        };
        let stop_and_drain = async {
            stop.await;
            service.drain().await;
        };
        let outcome = tokio::select! {
            () = stop_and_drain => Ok(()),
            why = service.stay_in_cluster() => Err(StopError::Replaced(why)),
            () = accept(Some(listener), routers.clients, Clients::Anyone) => Ok(()),
            () = accept(nodes, routers.nodes, Clients::OtherNodes) => Ok(()),
            () = accept(metrics, routers.metrics, Clients::Anyone) => Ok(()),
            () = service.sweep_forever() => Ok(()),
            () = service.reap_forever() => Ok(()),
        };
        match service.shut_down().await {
            unsaved @ 1.. if service.node().is_some() => outcome.and(Err(StopError::Unsaved(unsaved))),
            _ => outcome,
        }
    }
}
