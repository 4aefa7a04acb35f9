//! From an origin to a connection, dialling only the addresses that the policy allows.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::select_ok;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::either::Either;
use wentle_abi::http::Failure;

use crate::origin::{Host, Origin, Scheme};
use crate::upstream::Upstream;
use crate::{Error, Policy, Result, tls};

/// How long after one address the next is tried, as RFC 8305 advises.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// How many addresses of each family are tried.
const MAX_ADDRESSES: usize = 2;

/// curl's default.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Connection<S> {
    pub stream: Upstream<S>,
    /// The line that tells the guest about it.
    pub report: String,
}

/// `permit` is held for as long as a thread is looking the name up, even if this is dropped.
pub async fn connect(
    policy: &Policy,
    origin: &Origin,
    insecure: bool,
    permit: Arc<OwnedSemaphorePermit>,
) -> Result<Connection<TcpStream>> {
    let start = Instant::now();
    let addresses = look_up(policy, &origin.host, permit).await?;
    let resolved = start.elapsed().as_micros();

    let (socket, peer) = dial(policy.reachable(origin, addresses)?, origin.port).await.map_err(|error| {
        let (host, port, millis, why) =
            (&origin.host, origin.port, start.elapsed().as_millis(), error.kind());
        Error::new(
            Failure::Connect,
            format!("Failed to connect to {host} port {port} after {millis} ms: {why}"),
        )
    })?;
    let connected = start.elapsed().as_micros();

    let stream = secure(socket, origin, insecure).await?;
    let secured = if origin.scheme == Scheme::Https { start.elapsed().as_micros() } else { 0 };
    Ok(Connection { stream, report: format!("{peer} {} {resolved} {connected} {secured}\n", origin.port) })
}

/// As [`connect`], on a stream that already leads to a listener in the sandbox.
pub async fn connect_inside<S: AsyncRead + AsyncWrite + Unpin>(
    stream: S,
    peer: SocketAddr,
    origin: &Origin,
    insecure: bool,
) -> Result<Connection<S>> {
    let report = format!("{} {} 0 0 0\n", peer.ip(), peer.port());
    Ok(Connection { stream: secure(stream, origin, insecure).await?, report })
}

/// Sets up TLS, if the origin's scheme has it.
pub async fn secure<S: AsyncRead + AsyncWrite + Unpin>(
    socket: S,
    origin: &Origin,
    insecure: bool,
) -> Result<Upstream<S>> {
    Ok(Upstream(match origin.scheme {
        Scheme::Http => Either::Left(socket),
        Scheme::Https => Either::Right(tls::handshake(socket, &origin.host, insecure).await?),
    }))
}

/// `None` if the time runs out first.
pub async fn within<T>(limit: Option<Duration>, work: impl Future<Output = T>) -> Option<T> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, work).await.ok(),
        None => Some(work.await),
    }
}

pub fn timed_out(what: &str, after: Duration, detail: &str) -> Error {
    Error::new(Failure::Timeout, format!("{what} timed out after {} milliseconds{detail}", after.as_millis()))
}

pub async fn look_up(policy: &Policy, host: &Host, permit: Arc<OwnedSemaphorePermit>) -> Result<Vec<IpAddr>> {
    match host {
        Host::Address(address) => Ok(vec![*address]),
        Host::Name(name) => {
            let found = resolve(policy, name.clone(), permit).await.ok().filter(|found| !found.is_empty());
            found.ok_or_else(|| Error::new(Failure::Resolve, format!("Could not resolve host: {name}")))
        }
    }
}

async fn resolve(
    policy: &Policy,
    name: String,
    permit: Arc<OwnedSemaphorePermit>,
) -> io::Result<Vec<IpAddr>> {
    if let Some(resolver) = &policy.resolver {
        return resolver(name).await;
    }
    let look_up = move || {
        let _permit = permit;
        Ok((&*name, 0).to_socket_addrs()?.map(|found| found.ip()).collect())
    };
    tokio::task::spawn_blocking(look_up).await?
}

/// Races the addresses, alternating between the families, so that a broken IPv6 route costs little.
pub async fn dial(addresses: Vec<IpAddr>, port: u16) -> io::Result<(TcpStream, IpAddr)> {
    let prefers_v6 = addresses.first().is_some_and(IpAddr::is_ipv6);
    let (first, second): (Vec<_>, Vec<_>) = addresses.into_iter().partition(|it| it.is_ipv6() == prefers_v6);
    let ordered = (0..MAX_ADDRESSES).flat_map(|rank| [first.get(rank), second.get(rank)]).flatten();
    let attempt = async |(place, address): (u32, &IpAddr)| {
        if place > 0 {
            tokio::time::sleep(ATTEMPT_DELAY * place).await;
        }
        let socket = TcpStream::connect(SocketAddr::new(*address, port)).await?;
        socket.set_nodelay(true)?;
        Ok((socket, *address))
    };
    let attempts: Vec<_> = (0..).zip(ordered).map(|entry| Box::pin(attempt(entry))).collect();
    if attempts.is_empty() {
        return Err(io::ErrorKind::AddrNotAvailable.into());
    }
    select_ok(attempts).await.map(|(winner, _)| winner)
}
