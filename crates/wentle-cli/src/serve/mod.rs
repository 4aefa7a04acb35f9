//! `wentle serve`: open-terminal's API and E2B's, with a sandbox for each user.

mod cluster;
mod variables;

use std::io;
use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::signal::unix::{SignalKind, signal};
use wentle::{MountMode, Runtime};
use wentle_server::{Server, Settings, generate_key};

use self::cluster::ClusterFlags;
use self::variables::{Variables, list, set};
use crate::grants::Grants;
use crate::{say, units};

/// How many connections may wait to be accepted.
const BACKLOG: u32 = 4096;

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    grants: Grants,

    /// Let all users write to the rw mount at GUEST, and so see each other's changes
    #[arg(long = "share", value_name = "GUEST", help_heading = "Files")]
    shared: Vec<PathBuf>,

    /// Keep each user's /workspace, home and changes to cow mounts in this folder, instead of in memory
    #[arg(long, value_name = "DIR", help_heading = "Server")]
    data_dir: Option<PathBuf>,

    /// Let E2B's clients make sandboxes from the snapshot in FILE, as the template NAME
    #[arg(long = "template", value_name = "NAME=FILE", value_parser = template, help_heading = "Server")]
    templates: Vec<(String, PathBuf)>,

    /// Listen on this address [default: 127.0.0.1]
    #[arg(long, help_heading = "Server")]
    host: Option<String>,

    /// Listen on this port, or on a free one for 0 [default: 8000]
    #[arg(long, help_heading = "Server")]
    port: Option<u16>,

    /// The key that clients must send; without one, a new key is printed
    #[arg(long, value_name = "KEY", allow_hyphen_values = true, help_heading = "Server")]
    api_key: Option<String>,

    /// The origins whose pages may call the server, with commas between [default: *]
    #[arg(long, value_name = "ORIGINS", help_heading = "Server")]
    cors_allowed_origins: Option<String>,

    /// Also serve /metrics on this port, without the key
    #[arg(long, value_name = "PORT", help_heading = "Server")]
    metrics_port: Option<u16>,

    /// Sandboxes in memory at once [default: 1000]
    #[arg(long, value_name = "N", help_heading = "Server limits")]
    max_users: Option<NonZero<usize>>,

    /// Terminals for each user [default: 16]
    #[arg(long, value_name = "N", help_heading = "Server limits")]
    max_terminals: Option<usize>,

    /// Requests in progress for each user [default: 512]
    #[arg(long, value_name = "N", help_heading = "Server limits")]
    max_requests: Option<NonZero<usize>>,

    /// Open connections [default: 4096]
    #[arg(long, value_name = "N", help_heading = "Server limits")]
    max_connections: Option<NonZero<usize>>,

    /// The body of a request [default: 32M]
    #[arg(long, value_name = "SIZE", value_parser = units::size, help_heading = "Server limits")]
    max_body: Option<u64>,

    /// The body of an upload [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = units::size, help_heading = "Server limits")]
    max_upload: Option<u64>,

    /// Release a sandbox with no processes once it is unused for this long; its files stay [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = units::duration, help_heading = "Server limits")]
    idle_timeout: Option<Duration>,

    /// The same for a sandbox that has processes, which are killed [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = units::duration, help_heading = "Server limits")]
    abandon_timeout: Option<Duration>,

    #[command(flatten)]
    nodes: ClusterFlags,
}

pub fn run(runtime: &Runtime, flags: Serve) -> Result<u8> {
    flags.check_sharing()?;
    // Each connection takes a descriptor, and so does each user's folder.
    let maximum = getrlimit(Resource::Nofile).maximum;
    _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });

    let executor = tokio::runtime::Runtime::new()?;
    let outcome = executor.block_on(async {
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut stop = std::pin::pin!(async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        });
        tokio::select! {
            started = start(runtime, &flags) => {
                let (server, listener) = started?;
                server.serve(listener, stop).await?;
            }
            () = &mut stop => {}
        }
        Ok(0)
    });
    // A thread may be stuck on a slow mount.
    executor.shutdown_background();
    outcome
}

/// Sets the server up, and prints what it did. The line with the address comes last.
async fn start(runtime: &Runtime, flags: &Serve) -> Result<(Server, TcpListener)> {
    let mut variables = Variables::from_env();
    let host = flags.host.clone().or(variables.text("HOST")?).unwrap_or_else(|| "127.0.0.1".into());
    let port = flags.port.or(variables.take("PORT", str::parse)?).unwrap_or(8000);
    let given_key = variables.api_key(flags.api_key.clone())?;
    let key = given_key.as_deref().map_or_else(generate_key, |key| Ok(key.trim().into()))?;
    let mut settings = Settings::new(&key);
    variables.apply(&mut settings)?;
    flags.apply(&mut settings);
    flags.nodes.apply(&mut settings)?;
    let is_shared = flags.nodes.cluster.is_some();
    ensure!(given_key.is_some() || !is_shared, "--cluster needs an API key, the same for all nodes");
    variables.ignored().for_each(|line| say(format_args!("{line}")));

    // First, so that a server that cannot listen does not displace another from its store.
    let bind = async |port| {
        listen(&host, port).await.with_context(|| format!("cannot listen on {host} port {port}"))
    };
    let (template, listener) = (flags.grants.template(runtime)?, bind(port).await?);
    let metrics = if let Some(port) = flags.metrics_port { Some(bind(port).await?) } else { None };
    let mut server = Server::new(template, settings).await?;
    if let Some(metrics) = metrics {
        say(format_args!("metrics are on port {}", metrics.local_addr()?.port()));
        server = server.with_metrics(metrics);
    }
    // So that nobody's first command waits for the compiler. If this fails, modules are compiled on demand.
    let runtime = runtime.clone();
    tokio::spawn(async move { runtime.precompile().await });

    flags.say_where_files_are(&server);
    if given_key.is_none() {
        say(format_args!("API key: {key}"));
    }
    say(format_args!("listening on http://{}", listener.local_addr()?));
    Ok((server, listener))
}

/// Unlike [`TcpListener::bind`], this has a backlog for many clients that connect at once.
async fn listen(host: &str, port: u16) -> io::Result<TcpListener> {
    // A name such as `localhost` may also stand for an IPv6 address, which not every host can bind.
    let address = lookup_host((host.trim_matches(['[', ']']), port)).await?.min_by_key(SocketAddr::is_ipv6);
    let address = address.ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv6() { TcpSocket::new_v6() } else { TcpSocket::new_v4() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn template(text: &str) -> Result<(String, PathBuf)> {
    let (name, file) = text.split_once('=').context("expected NAME=FILE")?;
    Ok((name.into(), file.into()))
}

impl Serve {
    fn check_sharing(&self) -> Result<()> {
        let writable = || self.grants.mounts.iter().filter(|mount| mount.mode == MountMode::ReadWrite);
        for guest in writable().map(|mount| &mount.guest) {
            ensure!(
                self.shared.contains(guest),
                "all users would write to the rw mount at {0}: use cow to give each their own view, \
                 or declare it shared with --share {0}",
                guest.display()
            );
        }
        for guest in &self.shared {
            ensure!(
                writable().any(|it| it.guest == *guest),
                "--share {}: no rw mount is there",
                guest.display()
            );
        }
        Ok(())
    }

    fn apply(&self, settings: &mut Settings) {
        settings.data_dir.clone_from(&self.data_dir);
        settings.templates.extend(self.templates.iter().cloned());
        set(&mut settings.cors_origins, self.cors_allowed_origins.as_deref().map(list));
        let limits = &mut settings.limits;
        set(&mut limits.users, self.max_users.map(NonZero::get));
        set(&mut limits.terminals, self.max_terminals);
        set(&mut limits.requests, self.max_requests.map(NonZero::get));
        set(&mut limits.connections, self.max_connections.map(NonZero::get));
        set(&mut limits.body, self.max_body);
        set(&mut limits.upload, self.max_upload);
        set(&mut limits.idle, self.idle_timeout);
        limits.abandoned = self.abandon_timeout.unwrap_or(limits.abandoned.max(limits.idle));
    }

    fn say_where_files_are(&self, server: &Server) {
        if let (Some(url), Some(name)) = (&self.nodes.store, server.node_name()) {
            return say(format_args!("keeping sandboxes in {url}, as the node {name}"));
        }
        let Some(folder) = &self.data_dir else {
            return say(format_args!(
                "users' files are in memory and will be lost when the server stops; --data-dir DIR keeps them"
            ));
        };
        let views = self.grants.mounts.iter().filter(|mount| mount.mode == MountMode::CopyOnWrite);
        let views = views.map(|mount| format!("changes to {}", mount.guest.display()));
        let kept: Vec<_> = server.lasting_directories().into_iter().map(String::from).chain(views).collect();
        match &kept[..] {
            [] => say(format_args!("mounts cover all that --data-dir would keep")),
            _ => say(format_args!("keeping each user's {} in {}", kept.join(" and "), folder.display())),
        }
    }
}
