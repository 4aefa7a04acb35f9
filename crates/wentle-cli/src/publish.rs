//! `--publish`: a port of the host's that leads to one in the sandbox.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use wentle::Sandbox;

use crate::say;

/// How many clients of one port are served at once. The rest wait in the host's backlog.
const MAX_CLIENTS: usize = 256;

/// How long to wait after `accept` fails, as it does while this process is out of descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// `[ADDRESS:]PORT:PORT`.
#[derive(Clone, Copy)]
pub struct Publish {
    host: SocketAddr,
    guest: u16,
}

impl FromStr for Publish {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (host, guest) = text.rsplit_once(':')?;
            let on_loopback = |port| SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), port);
            let host = host.strip_prefix("localhost:").unwrap_or(host);
            let host = host.parse().map(on_loopback).or_else(|_| host.parse()).ok()?;
            Some(Self { host, guest: guest.parse().ok().filter(|port| *port != 0)? })
        };
        parse().ok_or("expected [ADDRESS:]PORT:PORT, as in 8000:8000 or 0.0.0.0:8000:80")
    }
}

/// Binds the host's ports, and serves them on a thread for as long as the process lasts.
pub fn start(ports: &[Publish], sandbox: &Arc<Sandbox>) -> Result<()> {
    if ports.is_empty() {
        return Ok(());
    }
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    for &Publish { host, guest } in ports {
        let listener = executor.block_on(TcpListener::bind(host));
        let listener = listener.with_context(|| format!("--publish: cannot listen on {host}"))?;
        if host.port() == 0 {
            say(format_args!("port {guest} is published at {}", listener.local_addr()?));
        }
        executor.spawn(serve(listener, guest, Arc::downgrade(sandbox)));
    }
    std::thread::Builder::new()
        .name("wentle-publish".into())
        .spawn(move || executor.block_on(std::future::pending::<()>()))?;
    Ok(())
}

async fn serve(listener: TcpListener, port: u16, sandbox: Weak<Sandbox>) {
    let places = Arc::new(Semaphore::new(MAX_CLIENTS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((mut client, _)) = listener.accept().await else {
            tokio::time::sleep(RETRY_DELAY).await;
            continue;
        };
        let Some(server) = sandbox.upgrade().map(|sandbox| sandbox.connect(port)) else { return };
        tokio::spawn(async move {
            let copy = async {
                client.set_nodelay(true)?;
                tokio::io::copy_bidirectional(&mut client, &mut server?).await
            };
            // A plain close would pass for the end of a response.
            if copy.await.is_err() {
                _ = client.set_zero_linger();
            }
            drop(place);
        });
    }
}
