//! The server: checking the set-up, serving, and shutting down.

use std::sync::Arc;

use axum::Router;
use tokio::net::TcpListener;

use crate::http::connection;
use crate::router;
use crate::service::{Service, StartError};
use crate::settings::{Settings, Template};

/// A server that is ready to [serve](Self::serve).
pub struct Server {
    service: Arc<Service>,
    router: Router,
}

impl Server {
    /// Tries the template, so that a mistake in it shows now and not at the first request, and takes the data
    /// folder.
    pub async fn new(template: Template, settings: Settings) -> Result<Self, StartError> {
        let service = Arc::new(Service::new(&template, settings).await?);
        Ok(Self { router: router::build(&service)?, service })
    }

    /// The directories of each sandbox that are real folders in the data folder.
    pub fn lasting_directories(&self) -> Vec<&'static str> {
        self.service.persistent_directories()
    }

    /// Serves until `stop` completes. Then it ends every process, lets the replies under way go out, and saves
    /// what is unsaved.
    pub async fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let Self { service, router } = self;
        tokio::select! {
            () = stop => {}
            () = connection::accept_all(&service, listener, router) => {}
            () = service.sweep_forever() => {}
            () = service.reap_forever() => {}
        }
        service.shut_down().await;
    }
}
