//! The terminals that are open, and the life of each.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wentle::{Child, Handle, Signal, Size};

use super::feed::{Feed, Reader};
use crate::error::{ApiError, ApiResult};
use crate::state::App;
use crate::users::{Caller, Owner};
use crate::{hex, process};

/// How much output `read_user_terminal` gives, and so how much a private terminal keeps.
pub const RECENT_OUTPUT: u64 = 64 << 10;

/// How much output a shared terminal keeps for clients that come late.
const BACKLOG: u64 = 1 << 20;

/// How long a shared terminal's shell waits when none of the clients takes its output.
const SHARED_PATIENCE: Duration = Duration::from_secs(1);

const READ_SIZE: usize = 16 << 10;

/// Every user's terminals, oldest first. They are together because a WebSocket names one before it shows a key.
#[derive(Default)]
pub struct Terminals(Mutex<Vec<Arc<Terminal>>>);

pub struct Terminal {
    pub id: String,
    pub owner: Owner,
    pub created: Timestamp,
    pub is_shared: bool,
    pub shell: Handle,
    pub feed: Feed,
    /// A private terminal's only reader, until its client takes it. So nothing from before then is lost.
    reserved: Mutex<Option<Reader>>,
    clients: AtomicUsize,
    stop: CancellationToken,
    ended: CancellationToken,
}

/// A client's hold on a terminal. A private terminal ends with it.
pub struct Attachment {
    terminal: Arc<Terminal>,
    pub reader: Reader,
}

impl Terminals {
    pub fn find(&self, id: &str) -> Option<Arc<Terminal>> {
        self.0.lock().iter().find(|terminal| terminal.id == id && terminal.is_live()).cloned()
    }

    pub fn list(&self, owner: &Owner) -> Vec<Arc<Terminal>> {
        self.0
            .lock()
            .iter()
            .filter(|terminal| terminal.owner == *owner && terminal.is_live())
            .cloned()
            .collect()
    }

    /// Starts a shell in `cwd`.
    pub fn open(&self, caller: &Caller, cwd: &str, is_shared: bool) -> ApiResult<Arc<Terminal>> {
        let (app, mut terminals) = (&caller.app, self.0.lock());
        let limit = app.settings.limits.terminals;
        if terminals.iter().filter(|it| it.owner.user == caller.owner.user && it.is_live()).count() >= limit {
            return Err(ApiError::too_many(format!("Maximum number of terminal sessions ({limit}) reached")));
        }
        let id = loop {
            let id = hex::random(4).map_err(ApiError::internal)?;
            if terminals.iter().all(|terminal| terminal.id != id) {
                break id;
            }
        };
        // The sandbox's timeout is meant for a command, not for a person's whole session.
        let shell = caller.sandbox().command("/bin/bash").arg0("bash").timeout(None).current_dir(cwd);
        let child =
            shell.envs(app.settings.term.iter().map(|term| ("TERM", term))).pty(Size::default()).spawn()?;
        let feed = Feed::new(if is_shared { BACKLOG } else { RECENT_OUTPUT });
        let terminal = Arc::new(Terminal {
            id,
            owner: caller.owner.clone(),
            created: Timestamp::now(),
            is_shared,
            shell: child.handle(),
            reserved: Mutex::new((!is_shared).then(|| feed.reader())),
            feed,
            clients: 0.into(),
            stop: app.stopping.child_token(),
            ended: CancellationToken::new(),
        });
        terminals.push(terminal.clone());
        app.tasks.spawn(terminal.clone().follow(app.clone(), child));
        Ok(terminal)
    }

    /// Ends the private terminals that have waited this long for their client.
    pub fn expire(&self, age: Duration) {
        for terminal in self.0.lock().iter().filter(|terminal| terminal.reserved.lock().is_some()) {
            if Timestamp::now().duration_since(terminal.created).unsigned_abs() >= age {
                terminal.stop.cancel();
            }
        }
    }
}

impl Terminal {
    fn is_live(&self) -> bool {
        !self.stop.is_cancelled() && self.shell.state().exit_status().is_none()
    }

    pub fn is_connected(&self) -> bool {
        self.clients.load(Relaxed) > 0
    }

    /// `None` if it is private and already has its client.
    pub fn attach(self: &Arc<Self>) -> Option<Attachment> {
        let reader = if self.is_shared { self.feed.reader() } else { self.reserved.lock().take()? };
        self.clients.fetch_add(1, Relaxed);
        Some(Attachment { terminal: self.clone(), reader })
    }

    /// Hangs up on the shell, and waits until it is gone.
    pub async fn close(&self) {
        self.stop.cancel();
        self.ended.cancelled().await;
    }

    async fn follow(self: Arc<Self>, app: App, mut child: Child) {
        let mut output = child.stdout.take().expect("a shell on a terminal has an output");
        let patience = if self.is_shared { SHARED_PATIENCE } else { Duration::MAX };
        let relay = async {
            let mut buffer = vec![0; READ_SIZE];
            while let Some(bytes) = process::read(&mut output, &mut buffer).await {
                self.feed.push(bytes);
                self.stop.run_until_cancelled(self.feed.room(patience)).await;
            }
            self.shell.wait().await;
        };
        process::supervise(&self.shell, &self.stop, Signal::HUP, relay).await;
        app.terminals.0.lock().retain(|terminal| terminal.id != self.id);
        self.feed.end();
        self.ended.cancel();
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.terminal.clients.fetch_sub(1, Relaxed);
        if !self.terminal.is_shared {
            self.terminal.stop.cancel();
        }
    }
}
