//! A server's life: checking the set-up, serving, and shutting down.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use crate::error::StartError;
use crate::http::connection;
use crate::router;
use crate::settings::{Settings, Template};
use crate::state::{App, Shared};

/// How long shutdown waits for replies that are under way.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// The longest time between two looks for what has expired or is unsaved.
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

/// A server that is ready to [serve](Self::serve).
pub struct Server {
    app: App,
    router: Router,
}

impl Server {
    /// Tries the template, so that a mistake in it shows now and not at the first request, and takes the data
    /// folder.
    pub async fn new(template: Template, settings: Settings) -> Result<Self, StartError> {
        let app = Arc::new(Shared::new(&template, settings).await?);
        template.remove_stale_drafts();
        Ok(Self { router: router::build(&app)?, app })
    }

    /// The directories of each sandbox that are real folders in the data folder.
    pub fn lasting_directories(&self) -> Vec<&'static str> {
        self.app.users.store.lasting()
    }

    /// Serves until `stop` completes. Then it ends every process, lets the replies under way go out, and saves
    /// what is unsaved.
    pub async fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let Self { app, router } = self;
        let limits = &app.settings.limits;
        let sweep = async {
            loop {
                sleep(SWEEP_INTERVAL.min(limits.idle / 2)).await;
                app.allowances.expire();
                app.terminals.expire(limits.record_lifetime);
                app.users.save_changes().await;
                app.users.sweep().await;
            }
        };
        tokio::select! {
            () = stop => {}
            () = connection::accept_all(&app, listener, router) => {}
            () = sweep => {}
        }
        app.stopping.cancel();
        app.tasks.close();
        if timeout(SHUTDOWN_GRACE, app.tasks.wait()).await.is_err() {
            tracing::warn!("shutting down with {} requests unfinished", app.tasks.len());
        }
        app.users.save_changes().await;
    }
}
