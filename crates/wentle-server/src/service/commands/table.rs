//! A user's commands, and the bounds on what is kept of them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::ZonedDateTime;
use parking_lot::Mutex;
use tokio::sync::watch;
use wentle::Size;

use super::log::Log;
use super::record::{Processes, Progress, Record};
use crate::service::error::{Error, ErrorKind, Result};
use crate::service::hex;
use crate::service::lru::{Fingerprint, LruCache};
use crate::service::process::Launch;
use crate::settings::Limits;

/// Past either of these, the commands that have been finished for longest are forgotten early.
const MAX_RECORDS: usize = 1024;
const MAX_COMMAND_TEXT: usize = 16 << 20;

/// No command starts while more script than this cannot be forgotten.
const MAX_COMMAND_TEXT_IN_USE: usize = 2 * MAX_COMMAND_TEXT;

/// A user's logs may together hold twice as much as one, or this if it is more.
const MIN_TOTAL_LOG_SIZE: usize = 16 << 20;

/// How many idempotency keys are kept, over all users, and for how long after their last use.
const MAX_KEYS: usize = 100_000;
const KEY_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Commands {
    /// Oldest first. This is locked before any log, and before the idempotency keys.
    records: Mutex<Vec<Arc<Record>>>,
    /// Those, and the forgotten ones that a reply is still being made from. Locked after `records`.
    in_memory: Mutex<Vec<Weak<Record>>>,
    total_log_size: Arc<AtomicUsize>,
    max_log_size: usize,
    lifetime: Duration,
}

/// What a request asks to have run.
pub struct CommandSpec {
    pub command: String,
    pub cwd: Option<String>,
    pub env: BTreeMap<String, String>,
}

/// The first use of each idempotency key, over all users.
pub struct IdempotencyKeys(Mutex<LruCache<FirstUse>>);

/// What the first request with a key asked for, and the command that it started.
#[derive(Clone)]
struct FirstUse {
    spec: Fingerprint,
    id: String,
}

impl Default for IdempotencyKeys {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_KEYS, KEY_LIFETIME)))
    }
}

impl Commands {
    pub fn new(limits: &Limits) -> Self {
        let (records, in_memory, total_log_size) = Default::default();
        let (max_log_size, lifetime) = (limits.log_size, limits.record_lifetime);
        Self { records, in_memory, total_log_size, max_log_size, lifetime }
    }

    pub fn list(&self, session: &[u8]) -> Vec<Arc<Record>> {
        self.records.lock().iter().filter(|record| record.session == session).cloned().collect()
    }

    pub fn find(&self, session: &[u8], id: &str) -> Option<Arc<Record>> {
        self.records.lock().iter().rfind(|record| record.id == id && record.session == session).cloned()
    }

    pub fn start(self: &Arc<Self>, launch: Launch, spec: CommandSpec) -> Result<Arc<Record>> {
        self.spawn(&mut self.records.lock(), launch, spec)
    }

    /// As [`Self::start`], unless the owner has used `key` before: then it returns that request's command.
    pub fn start_once(
        self: &Arc<Self>,
        launch: Launch,
        spec: CommandSpec,
        key: &[u8],
        keys: &IdempotencyKeys,
    ) -> Result<Arc<Record>> {
        // Held throughout, so that of two requests that race, the second finds the first's key.
        let mut records = self.records.lock();
        let scoped_key = Fingerprint::of([&launch.owner.user, &launch.owner.session, key]);
        let (first, fingerprint) = (keys.0.lock().get(scoped_key), spec.fingerprint());
        let Some(FirstUse { spec: first_spec, id }) = first else {
            let record = self.spawn(&mut records, launch, spec)?;
            keys.0.lock().insert(scoped_key, FirstUse { spec: fingerprint, id: record.id.clone() });
            return Ok(record);
        };
        if first_spec != fingerprint {
            let message = format!("This key was used for a different request, which ran as {id}");
            return Err(Error::new(ErrorKind::KeyReused, message));
        }
        records.iter().rfind(|record| record.id == id).cloned().ok_or_else(|| already_run(&id))
    }

    fn spawn(
        self: &Arc<Self>,
        records: &mut Vec<Arc<Record>>,
        Launch { sandbox, directory: cwd, owner, tasks, running }: Launch,
        CommandSpec { command, env, .. }: CommandSpec,
    ) -> Result<Arc<Record>> {
        if self.in_memory().iter().map(|it| it.command.len()).sum::<usize>() > MAX_COMMAND_TEXT_IN_USE {
            let limit = MAX_COMMAND_TEXT_IN_USE >> 20;
            return Err(Error::limit(format!("The running commands have more than {limit} MiB of script")));
        }
        let now = ZonedDateTime::now();
        let id = loop {
            let id =
                format!("{}-{}", now.strftime("%Y%m%d-%H%M%S"), hex::random(3).map_err(Error::internal)?);
            if records.iter().all(|record| record.id != id) {
                break id;
            }
        };
        let child = sandbox.script(&command).current_dir(&cwd).envs(env).pty(Size::default()).spawn()?;
        let record = Arc::new(Record {
            id,
            session: owner.session.clone(),
            command,
            cwd,
            pid: child.id(),
            started: now.timestamp(),
            log: Mutex::new(Log::new(self.total_log_size.clone())),
            progress: watch::Sender::new(Progress { exit: None, processes: Processes::Live(child.handle()) }),
            stop: tasks.stopping.child_token(),
        });
        let commands = self.clone();
        let mirror = running.add(&record.command, child.handle(), record.stop.clone());
        let append = move |record: &Record, bytes: &[u8]| commands.append(record, bytes);
        tasks.tracker.spawn(record.clone().follow(child, mirror, append));
        self.in_memory.lock().push(Arc::downgrade(&record));
        records.push(record.clone());
        forget_excess(records);
        Ok(record)
    }

    /// Adds to a command's log, and discards old output if that takes it or the user over a limit.
    fn append(&self, record: &Record, bytes: &[u8]) {
        let mut log = record.log.lock();
        log.append(bytes);
        log.shrink_to(self.max_log_size);
        drop(log);

        let limit = self.max_log_size.saturating_mul(2).max(MIN_TOTAL_LOG_SIZE);
        if self.total_log_size.load(Relaxed) > limit {
            self.shrink_logs(limit - limit / 8);
        }
    }

    /// Cuts down the largest logs, to the same size, so that a flood does not cost short outputs anything.
    fn shrink_logs(&self, total: usize) {
        let mut records = self.in_memory();
        records.sort_by_cached_key(|record| record.log.lock().size());
        let mut room = total;
        for (index, record) in records.iter().enumerate() {
            let mut log = record.log.lock();
            log.shrink_to(room / (records.len() - index));
            room = room.saturating_sub(log.size());
        }
    }

    fn in_memory(&self) -> Vec<Arc<Record>> {
        let mut records = self.in_memory.lock();
        records.retain(|record| record.strong_count() > 0);
        records.iter().filter_map(Weak::upgrade).collect()
    }

    /// Forgets the commands that have been finished for long enough.
    pub fn expire(&self) {
        self.records.lock().retain(|it| it.gone_since().is_none_or(|time| time.elapsed() < self.lifetime));
    }

    pub fn is_empty(&self) -> bool {
        self.records.lock().is_empty()
    }
}

pub fn already_run(id: &str) -> Error {
    Error::new(
        ErrorKind::Expired,
        format!("This request has already run, as {id}, whose result is no longer kept"),
    )
}

/// Commands that still have processes stay.
fn forget_excess(records: &mut Vec<Arc<Record>>) {
    while records.len() > MAX_RECORDS
        || records.iter().map(|it| it.command.len()).sum::<usize>() > MAX_COMMAND_TEXT
    {
        let finished = records.iter().enumerate().filter_map(|(index, it)| Some((it.gone_since()?, index)));
        let Some((_, oldest)) = finished.min() else { return };
        records.remove(oldest);
    }
}

impl CommandSpec {
    fn fingerprint(&self) -> Fingerprint {
        let variables = self.env.iter().flat_map(|(name, value)| [name.as_str(), value]);
        Fingerprint::of([&self.command, self.cwd.as_deref().unwrap_or_default()].into_iter().chain(variables))
    }
}
