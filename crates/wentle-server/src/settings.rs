//! What the operator decides: what each user's sandbox is, and how the server behaves.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use wentle::{MountMode, SandboxBuilder};
use wentle_cluster::Kubernetes;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What every user's sandbox is made from.
#[derive(Clone)]
pub struct Template {
    /// The builder, with every grant and limit, `mounts` included.
    pub builder: SandboxBuilder,
    /// The mounts that `builder` has.
    pub mounts: Vec<Mount>,
    /// Sentences for a model on the limits and the network that `builder` has.
    pub facts: Vec<String>,
}

/// A host folder that every user sees.
#[derive(Clone, Debug)]
pub struct Mount {
    /// Its path on the host.
    pub host: PathBuf,
    /// Its path in the sandboxes.
    pub guest: PathBuf,
    /// What users may do to it.
    pub mode: MountMode,
}

/// How the server behaves. `docs/server.md` has the flag or variable for each.
#[derive(Clone)]
pub struct Settings {
    /// The key that clients must present.
    pub api_key: String,
    /// The origins whose pages may call the server. `*` stands for all.
    pub cors_origins: Vec<String>,
    /// Where users' files are kept. Without it they are in memory.
    pub data_dir: Option<PathBuf>,
    /// The snapshots from which E2B's clients may make sandboxes, by name.
    pub templates: BTreeMap<String, PathBuf>,
    /// An object store for them, instead.
    pub store: Option<ObjectStore>,
    /// Whether a request without `X-User-Id` is refused.
    pub require_user: bool,
    /// How long a request waits for its command, unless it says.
    pub default_wait: Duration,
    /// The `TERM` of interactive terminals, in place of the sandbox's.
    pub term: Option<String>,
    /// Whether the terminal routes exist.
    pub enable_terminals: bool,
    /// Whether `/system` exists.
    pub enable_system_prompt: bool,
    /// A template that replaces the description of the sandbox.
    pub system_prompt: Option<String>,
    /// The operator's notes for models.
    pub info: Option<String>,
    /// Text to add to the description of `run_command`.
    pub execute_description: Option<String>,
    /// The starts of the media types that `read_file` returns raw.
    pub binary_mime_prefixes: Vec<String>,
    /// Where a file browser starts: `home`, `filesystem` or a path.
    pub file_browser_root: String,
    /// What is refused, forgotten or closed.
    pub limits: Limits,
}

/// An object store that has all of every sandbox's files.
#[derive(Clone, Debug)]
pub struct ObjectStore {
    /// `s3://BUCKET/PREFIX`. The `AWS_` variables give the endpoint and the credentials.
    pub url: String,
    /// How long a server may go without a heartbeat before another takes its sandboxes.
    pub lease_time: Duration,
    /// `None` for a server that has the store to itself.
    pub cluster: Option<Cluster>,
}

/// How a server works with the others on its store.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// Where the Leases are.
    pub kubernetes: Kubernetes,
    /// Where it listens for the others. Port 0 picks a free one.
    pub address: SocketAddr,
    /// What people know it by.
    pub host_name: String,
    /// How long sandboxes have at shutdown for their processes to end.
    pub drain_time: Duration,
}

/// The server's own limits. Those of a sandbox are in its [`Template`].
#[derive(Clone, Debug)]
pub struct Limits {
    /// Bytes in the body of a request, other than an upload.
    pub body: u64,
    /// Bytes in an upload.
    pub upload: u64,
    /// Users held in memory.
    pub users: usize,
    /// Bytes of memory and disk in all sandboxes, beyond which no other is loaded.
    pub memory: u64,
    /// Terminals for each user.
    pub terminals: usize,
    /// Requests in progress for each user.
    pub requests: usize,
    /// Open connections, WebSockets included.
    pub connections: usize,
    /// Bytes of output kept for each command.
    pub log_size: usize,
    /// How long a finished command stays readable, and how long a private terminal waits for its client.
    pub record_lifetime: Duration,
    /// How long an unused session's directory is remembered.
    pub session_lifetime: Duration,
    /// How long a sandbox with no processes goes unused before it is released.
    pub idle: Duration,
    /// How long a sandbox goes unused before it is released even though it has processes.
    pub abandoned: Duration,
    /// How long a client may keep the server waiting.
    pub client_patience: Duration,
}

impl Settings {
    /// The defaults, with this key.
    pub fn new(api_key: impl Into<String>) -> Self {
        Self {
            api_key: api_key.into(),
            cors_origins: vec!["*".into()],
            data_dir: None,
            templates: BTreeMap::new(),
            store: None,
            require_user: false,
            default_wait: Duration::ZERO,
            term: None,
            enable_terminals: true,
            enable_system_prompt: true,
            system_prompt: None,
            info: None,
            execute_description: None,
            binary_mime_prefixes: vec!["image".into()],
            file_browser_root: "home".into(),
            limits: Limits::default(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body: 32 << 20,
            upload: 1 << 30,
            users: 1000,
            memory: u64::MAX,
            terminals: 16,
            requests: 512,
            connections: 4096,
            log_size: 50_000_000,
            record_lifetime: Duration::from_secs(300),
            session_lifetime: 7 * DAY,
            idle: Duration::from_secs(600),
            abandoned: DAY,
            client_patience: Duration::from_secs(30),
        }
    }
}
