//! A request's user, with that user's sandbox and the session's working directory.

use std::sync::Arc;

use wentle::{Files, Port, Sandbox};

use super::commands::{CommandSpec, Record, already_run};
use super::directory::{self, Start};
use super::error::{Error, ErrorKind, Result};
use super::lru::Fingerprint;
use super::owner::Owner;
use super::path::{check_length, normalise};
use super::process::Launch;
use super::state::Service;
use super::storage::{Key, LoadedSandbox};
use super::terminals::Terminal;
use super::user_command::UserCommand;
use super::users::Lease;

/// A session's directory counts once for each this many bytes.
const USUAL_DIRECTORY: usize = 256;

/// A request's user, whose sandbox is not released while this or a clone of it exists.
#[derive(Clone)]
pub struct Caller {
    pub service: Arc<Service>,
    pub owner: Owner,
    loaded: Arc<LoadedSandbox>,
    lease: Lease,
}

impl Caller {
    /// Makes the user's sandbox if there is none. The front must have checked the key.
    pub async fn new(service: &Arc<Service>, owner: Owner) -> Result<Self> {
        if service.settings.require_user && owner.user.is_empty() {
            return Err(Error::new(ErrorKind::UserRequired, "A user id is required in multi-user mode"));
        }
        if Key::of_user(&owner.user).is_some() {
            return Err(Error::invalid("A user id cannot start with a NUL"));
        }
        let lease = service.users.admit(&owner.user)?;
        let loaded = service.users.sandbox(&lease, Ok).await?;
        Ok(Self { service: service.clone(), owner, loaded, lease })
    }

    /// The user who has a managed sandbox.
    pub(super) fn of_key(
        service: &Arc<Service>,
        key: &Key,
        loaded: Arc<LoadedSandbox>,
        lease: Lease,
    ) -> Self {
        let owner = Owner { user: key.user(), session: Default::default() };
        Self { service: service.clone(), owner, loaded, lease }
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.loaded.sandbox
    }

    pub fn files(&self) -> Files {
        self.sandbox().files()
    }

    /// Its listening ports, each once even if IPv4 and IPv6 both have it.
    pub fn ports(&self) -> Vec<Port> {
        let mut ports = self.sandbox().ports();
        ports.dedup_by_key(|port| port.address.port());
        ports
    }

    /// The messages on how the sandbox was restored that the user has not had yet.
    pub fn take_notes(&self) -> Vec<String> {
        self.loaded.take_notes()
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// The directory in which the sandbox starts.
    pub fn home(&self) -> &str {
        &self.service.home
    }

    /// The session's directory, which is home until it is set.
    pub fn cwd(&self) -> String {
        let remembered = match &self.loaded.memo {
            Some(memo) => memo.lock().directory(self.owner.fingerprint()),
            None => self.service.directories.lock().get(self.owner.fingerprint()),
        };
        remembered.unwrap_or_else(|| self.home().into())
    }

    /// Remembers an absolute path as the session's directory. Without a session it does nothing.
    pub fn set_cwd(&self, directory: &str) {
        let (session, weight) = (self.owner.fingerprint(), directory.len().div_ceil(USUAL_DIRECTORY));
        match &self.loaded.memo {
            _ if self.owner.session.is_empty() => {}
            Some(memo) => memo.lock().set_directory(session, directory),
            None => self.service.directories.lock().insert_weighted(session, directory.into(), weight),
        }
    }

    /// Makes a path absolute, from the session's directory.
    pub fn resolve(&self, path: &str) -> Result<String> {
        Ok(normalise(&self.cwd(), check_length(path)?))
    }

    /// Makes a path absolute, from home.
    pub fn resolve_from_home(&self, path: &str) -> Result<String> {
        Ok(normalise(self.home(), check_length(path)?))
    }

    /// Starts a command, unless the owner has used `idempotency_key` before: then it returns that request's command.
    /// The notes are for the user.
    pub async fn run_command(
        &self,
        spec: CommandSpec,
        idempotency_key: Option<&[u8]>,
    ) -> Result<(UserCommand, Vec<String>)> {
        let Start { directory, note } = self.start_in(spec.cwd.as_deref().unwrap_or_default()).await?;
        let (commands, launch) = (&self.lease.commands, self.launch(directory));
        let record = match idempotency_key {
            Some(key) => self.start_once(launch, spec, key)?,
            None => commands.start(launch, spec)?,
        };
        let notes = self.take_notes().into_iter().chain(note).collect();
        Ok((UserCommand { record, user: self.lease.clone() }, notes))
    }

    fn start_once(&self, launch: Launch, spec: CommandSpec, key: &[u8]) -> Result<Arc<Record>> {
        let start = || self.lease.commands.start_once(launch, spec, key, &self.service.idempotency_keys);
        // Locked throughout, so that no save has the command's changes without its key.
        let Some(mut memo) = self.loaded.memo.as_ref().map(|memo| memo.lock()) else { return start() };
        let key = Fingerprint::of([&self.owner.session, key]);
        if let Some(id) = memo.earlier_command(key) {
            return Err(already_run(id));
        }
        start().inspect(|record| memo.add_key(key, &record.id))
    }

    /// Starts an interactive shell in the session's directory, with these further variables.
    pub async fn open_terminal(&self, is_shared: bool, env: &[(&str, &str)]) -> Result<Arc<Terminal>> {
        let Start { directory, .. } = self.start_in("").await?;
        self.service.terminals.open(self.launch(directory), &self.service.settings, is_shared, env)
    }

    /// Where a command starts whose request says `path`. The session's directory and home are repaired if need be.
    async fn start_in(&self, path: &str) -> Result<Start> {
        let directory = self.resolve(path)?;
        Ok(match directory == self.home() || directory == self.cwd() {
            true => directory::prepare(&self.files(), &directory).await,
            false => Start { directory, note: None },
        })
    }

    fn launch(&self, directory: String) -> Launch<'_> {
        let (tasks, running) = (&self.service.tasks, self.lease.running());
        Launch { sandbox: self.sandbox(), directory, owner: &self.owner, tasks, running }
    }
}
