//! The terminals that are open, and the shell on each.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wentle::{Child, Signal, Size};

use super::console::Console;
use super::output::Reader;
use crate::service::error::{Error, ErrorKind, Result};
use crate::service::hex;
use crate::service::owner::Owner;
use crate::service::process::{self, Launch};
use crate::service::users::Lease;
use crate::settings::Settings;

/// How much [`Terminal::recent_output`] returns, and so how much a private terminal keeps.
const RECENT_OUTPUT: u64 = 64 << 10;

/// How much output a shared terminal keeps for clients that come late.
const BACKLOG: u64 = 1 << 20;

/// How long a shared terminal's shell waits when none of the clients takes its output.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

const READ_SIZE: usize = 16 << 10;

/// Every user's terminals, oldest first. They are together because a client names one before it sends its key.
#[derive(Clone, Default)]
pub struct Terminals(Arc<Mutex<Vec<Arc<Terminal>>>>);

pub struct Terminal {
    pub id: String,
    pub owner: Owner,
    pub created: Timestamp,
    pub is_shared: bool,
    pub console: Arc<Console>,
    /// A private terminal's only reader, until its client takes it. So nothing from before then is lost.
    reserved: Mutex<Option<Reader>>,
    clients: AtomicUsize,
    stop: CancellationToken,
    ended: CancellationToken,
}

/// A client's connection to a terminal. Dropping it ends a private terminal.
pub struct Attachment {
    terminal: Arc<Terminal>,
    pub reader: Reader,
    _lease: Option<Lease>,
}

impl Terminals {
    pub fn find(&self, id: &str) -> Option<Arc<Terminal>> {
        self.0.lock().iter().find(|terminal| terminal.id == id && terminal.is_live()).cloned()
    }

    /// Those of all the user's sessions.
    pub fn of_user(&self, user: &[u8]) -> Vec<Arc<Terminal>> {
        self.0.lock().iter().filter(|it| it.owner.user == user && it.is_live()).cloned().collect()
    }

    pub fn list(&self, owner: &Owner) -> Vec<Arc<Terminal>> {
        self.of_user(&owner.user).into_iter().filter(|terminal| terminal.owner == *owner).collect()
    }

    /// The owner's newest terminal that has a client.
    pub fn connected(&self, owner: &Owner) -> Option<Arc<Terminal>> {
        self.list(owner).into_iter().rfind(|terminal| terminal.clients() > 0)
    }

    /// Starts a shell.
    pub(in crate::service) fn open(
        &self,
        Launch { sandbox, directory, owner, tasks, .. }: Launch,
        settings: &Settings,
        is_shared: bool,
        env: &[(&str, &str)],
    ) -> Result<Arc<Terminal>> {
        let (mut terminals, limit) = (self.0.lock(), settings.limits.terminals);
        if terminals.iter().filter(|it| it.owner.user == owner.user && it.is_live()).count() >= limit {
            return Err(Error::limit(format!("Maximum number of terminal sessions ({limit}) reached")));
        }
        let id = loop {
            let id = hex::random(4).map_err(Error::internal)?;
            if terminals.iter().all(|terminal| terminal.id != id) {
                break id;
            }
        };
        // The sandbox's timeout is meant for a command, not for a person's whole session.
        let shell = sandbox.command("/bin/bash").arg0("bash").timeout(None).current_dir(directory);
        let term = settings.term.as_deref().map(|term| ("TERM", term));
        let child = shell.envs(env.iter().copied().chain(term)).pty(Size::default()).spawn()?;
        let console = Console::of_shell(child.handle(), if is_shared { BACKLOG } else { RECENT_OUTPUT });
        let terminal = Arc::new(Terminal {
            id,
            owner: owner.clone(),
            created: Timestamp::now(),
            is_shared,
            reserved: Mutex::new((!is_shared).then(|| console.reader())),
            console,
            clients: 0.into(),
            stop: tasks.stopping.child_token(),
            ended: CancellationToken::new(),
        });
        terminals.push(terminal.clone());
        tasks.tracker.spawn(terminal.clone().follow(self.clone(), child));
        Ok(terminal)
    }

    /// Ends the private terminals that have waited this long for their client.
    pub(in crate::service) fn expire(&self, age: Duration) {
        for terminal in self.0.lock().iter().filter(|terminal| terminal.reserved.lock().is_some()) {
            if Timestamp::now().duration_since(terminal.created).unsigned_abs() >= age {
                terminal.stop.cancel();
            }
        }
    }
}

impl Terminal {
    fn is_live(&self) -> bool {
        !self.stop.is_cancelled() && self.console.handle.state().exit_status().is_none()
    }

    /// How many are attached.
    pub fn clients(&self) -> usize {
        self.clients.load(Relaxed)
    }

    pub fn recent_output(&self) -> Vec<u8> {
        self.console.output.last(RECENT_OUTPUT)
    }

    pub async fn type_keys(&self, keys: &[u8]) -> Result<()> {
        let closed = || Error::new(ErrorKind::Conflict, "User shell has disconnected");
        process::type_keys(&self.console.handle, keys, closed).await
    }

    /// `None` if it is private and already has its client.
    pub(in crate::service) fn attach(self: &Arc<Self>, lease: Option<Lease>) -> Option<Attachment> {
        let reader = if self.is_shared { self.console.reader() } else { self.reserved.lock().take()? };
        self.clients.fetch_add(1, Relaxed);
        Some(Attachment { terminal: self.clone(), reader, _lease: lease })
    }

    /// Hangs up on the shell, and waits until it is gone.
    pub async fn close(&self) {
        self.stop.cancel();
        self.ended.cancelled().await;
    }

    async fn follow(self: Arc<Self>, terminals: Terminals, mut child: Child) {
        let mut stdout = child.stdout.take().expect("a shell on a terminal has an output");
        let Console { handle: shell, output, .. } = &*self.console;
        let timeout = if self.is_shared { STALL_TIMEOUT } else { Duration::MAX };
        let relay = async {
            let mut buffer = vec![0; READ_SIZE];
            while let Some(bytes) = process::read(&mut stdout, &mut buffer).await {
                output.push(bytes);
                self.stop.run_until_cancelled(output.wait_for_room(timeout)).await;
            }
            shell.wait().await;
        };
        process::supervise(shell, &self.stop, Signal::HUP, relay).await;
        terminals.0.lock().retain(|terminal| terminal.id != self.id);
        output.end();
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
