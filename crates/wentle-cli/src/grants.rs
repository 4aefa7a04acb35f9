//! The flags that say what a sandbox may see and use.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, value_parser};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wentle::{HiddenHistory, Limit, MountMode, Network, Python, Runtime, SandboxBuilder, User};

use crate::secret::SecretHeader;
use crate::{say, units};

/// How many hidden repositories are named. A script can make any number.
const MAX_EXPLAINED: usize = 100;

#[derive(Args)]
pub struct Grants {
    /// Show a host folder in the sandbox: read-only (the default), writable, or copy-on-write
    #[arg(long = "mount", value_name = "HOST:GUEST[:ro|rw|cow]", help_heading = "Files")]
    #[arg(value_parser = OsStringValueParser::new().try_map(Mount::parse))]
    pub mounts: Vec<Mount>,

    /// Conceal mounted files that match, such as .env or '*.pem'
    #[arg(long = "hide", value_name = "GLOB", help_heading = "Files")]
    pub hidden: Vec<String>,

    /// Leave .git in sight even if it holds a copy of a hidden file, which the sandbox can then read
    #[arg(long, help_heading = "Files")]
    pub show_history: bool,

    /// Start in this directory of the sandbox
    #[arg(long, value_name = "DIR", default_value = "/workspace", help_heading = "Files")]
    pub cwd: PathBuf,

    /// Run as this user. Root can write anywhere, and gains nothing over mounts, hidden files, limits or the network
    #[arg(long, value_name = "user|root", default_value_t)]
    user: User,

    /// Let scripts become root with sudo
    #[arg(long)]
    allow_sudo: bool,

    /// Set a variable; without a value, pass on the host's, if it has one
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<OsString>,

    /// Install a wasip1 program as a command
    #[arg(long = "command", value_name = "NAME=FILE.wasm", value_parser = parse_command)]
    commands: Vec<(String, PathBuf)>,

    /// Use this CPython instead of the bundled one: the science build, or the python.wasm or folder of a wasip1 build
    #[arg(long, value_name = "PATH", env = "WENTLE_PYTHON")]
    pub python: Option<PathBuf>,

    /// Allow HTTP requests to [SCHEME://]HOST[:PORT], such as https://pypi.org, '*.github.com' or '127.0.0.1:*'
    #[arg(long = "allow-net", value_name = "ORIGIN", value_delimiter = ',', help_heading = "Network")]
    pub origins: Vec<String>,

    /// Add a header, which the sandbox never sees, to requests to ORIGIN; $NAME is a variable of the host's
    #[arg(long = "secret-header", value_name = "ORIGIN=NAME: VALUE", help_heading = "Network")]
    secret_headers: Vec<String>,

    /// Kill the script after this much wall time, with status 124
    #[arg(long, value_name = "TIME", value_parser = units::duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,

    /// Kill the script once its processes have used this much CPU time
    #[arg(long, value_name = "TIME", value_parser = units::duration, help_heading = "Limits")]
    pub cpu_time: Option<Duration>,

    /// Memory, for all processes together
    #[arg(long, value_name = "SIZE", value_parser = units::size, default_value = "1G", help_heading = "Limits")]
    pub memory: u64,

    /// Room for files, and for the growth of writable mounts
    #[arg(long, value_name = "SIZE", value_parser = units::size, default_value = "1G", help_heading = "Limits")]
    pub disk: u64,

    /// Processes at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = 256)]
    #[arg(help_heading = "Limits")]
    pub max_processes: u32,

    /// Open descriptors in each process
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(3..), default_value_t = 1024)]
    #[arg(help_heading = "Limits")]
    max_descriptors: u32,
}

#[derive(Clone)]
pub struct Mount {
    pub host: PathBuf,
    pub guest: PathBuf,
    pub mode: MountMode,
}

impl Mount {
    /// Reads from the right, so that the host's path may hold colons.
    fn parse(text: OsString) -> Result<Self, String> {
        const FORM: &str = "expected HOST:GUEST[:ro|rw|cow], where GUEST is an absolute path";
        fn split(text: &[u8]) -> Result<(&[u8], &[u8]), &'static str> {
            let colon = text.iter().rposition(|byte| *byte == b':').ok_or(FORM)?;
            Ok((&text[..colon], &text[colon + 1..]))
        }
        let ((host, guest), mode) = match split(text.as_bytes())? {
            (paths, b"ro") => (split(paths)?, MountMode::ReadOnly),
            (paths, b"rw") => (split(paths)?, MountMode::ReadWrite),
            (paths, b"cow") => (split(paths)?, MountMode::CopyOnWrite),
            paths => (paths, MountMode::ReadOnly),
        };
        if host.is_empty() || !guest.starts_with(b"/") {
            return Err(FORM.into());
        }
        Ok(Self { host: OsStr::from_bytes(host).into(), guest: OsStr::from_bytes(guest).into(), mode })
    }
}

fn parse_command(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, file)| (name.into(), file.into())).ok_or("expected NAME=FILE.wasm")
}

/// A server's sandboxes all find the same repositories.
fn explain_once(history: &HiddenHistory) {
    static EXPLAINED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut explained = EXPLAINED.lock().unwrap_or_else(PoisonError::into_inner);
    if explained.len() < MAX_EXPLAINED && explained.insert(history.host_path.clone()) {
        drop(explained);
        say(format_args!("{history}; --show-history lets the sandbox read it"));
    }
}

/// The build that `--python` names.
pub fn load_python(runtime: &Runtime, build: Option<&Path>) -> Result<Option<Python>> {
    build.map(|build| runtime.load_python(build)).transpose().context("--python")
}

impl Grants {
    /// A sandbox with all that the flags ask for.
    pub fn sandbox(&self, runtime: &Runtime) -> Result<SandboxBuilder> {
        self.sandbox_with(runtime, load_python(runtime, self.python.as_deref())?.as_ref())
    }

    /// As [`Self::sandbox`], for a caller that has loaded the build of Python.
    pub fn sandbox_with(&self, runtime: &Runtime, python: Option<&Python>) -> Result<SandboxBuilder> {
        let mut sandbox = runtime.sandbox().current_dir(&self.cwd).memory(self.memory).disk(self.disk);
        sandbox = sandbox.max_processes(self.max_processes).max_descriptors(self.max_descriptors);
        sandbox = sandbox.timeout(self.timeout).cpu_time(self.cpu_time);
        sandbox = sandbox.user(self.user).allow_sudo(self.allow_sudo);
        if !self.mounts.is_empty() {
            // Each mounted file that a guest has open is one of this process's descriptors.
            let maximum = getrlimit(Resource::Nofile).maximum;
            _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        }
        sandbox = self.mounts.iter().fold(sandbox, |sandbox, it| sandbox.mount(&it.host, &it.guest, it.mode));
        sandbox = self.hidden.iter().fold(sandbox, SandboxBuilder::hide);
        sandbox = sandbox.show_history(self.show_history).on_hidden_history(explain_once);
        sandbox = self.variables().fold(sandbox, |sandbox, (name, value)| sandbox.env(name, value));
        for (name, file) in &self.commands {
            let wasm = std::fs::read(file).with_context(|| file.display().to_string())?;
            sandbox = sandbox.wasm_command(name, &runtime.load_wasm(&file.to_string_lossy(), wasm)?);
        }
        sandbox = python.into_iter().fold(sandbox, SandboxBuilder::python);
        Ok(self.network()?.into_iter().fold(sandbox, SandboxBuilder::network))
    }

    fn network(&self) -> Result<Option<Network>> {
        if self.origins.is_empty() {
            ensure!(self.secret_headers.is_empty(), "--secret-header needs --allow-net for its origin");
            return Ok(None);
        }
        let network = self.origins.iter().try_fold(Network::new(), |network, origin| network.allow(origin));
        let add_secret = |network: Network, text: &String| -> Result<Network> {
            let header = SecretHeader::parse(text)?;
            Ok(network.secret_header(
                &header.origin,
                &header.name,
                &header.value(|it| std::env::var(it).ok())?,
            )?)
        };
        let network = self.secret_headers.iter().try_fold(network.context("--allow-net")?, add_secret);
        network.context("--secret-header").map(Some)
    }

    /// The variables that `--env` sets.
    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, OsString)> {
        self.env.iter().filter_map(|entry| match entry.as_bytes().iter().position(|byte| *byte == b'=') {
            Some(equals) => {
                let (name, value) = entry.as_bytes().split_at(equals);
                Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..]).into()))
            }
            None => Some((&**entry, std::env::var_os(entry)?)),
        })
    }

    /// Whether the script is killed after some time.
    pub fn has_time_limit(&self) -> bool {
        self.timeout.or(self.cpu_time).is_some()
    }

    /// Names a limit, its value and the flag that changes it.
    pub fn describe(&self, limit: Limit) -> String {
        let time = |time: Option<Duration>| format!("{:?}", time.unwrap_or_default());
        let (flag, value) = match limit {
            Limit::Timeout => ("--timeout", time(self.timeout)),
            Limit::CpuTime => ("--cpu-time", time(self.cpu_time)),
            Limit::Memory => ("--memory", units::show_size(self.memory)),
            Limit::Disk => ("--disk", units::show_size(self.disk)),
            Limit::Processes => ("--max-processes", self.max_processes.to_string()),
            Limit::Descriptors => ("--max-descriptors", self.max_descriptors.to_string()),
            _ => return format!("reached the {limit}"),
        };
        format!("reached the {limit} ({flag} {value})")
    }
}
