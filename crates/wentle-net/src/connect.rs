//! From an origin to a connection, dialling only the addresses that the policy allows.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::select_ok;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::either::Either;
use wentle_abi::http::Failure;

use crate::origin::{Host, Origin, Scheme};
use crate::policy::Route;
use crate::proxy::{self, Proxy};
use crate::request::Request;
use crate::upstream::Upstream;
use crate::{Error, Policy, Result, tls};

/// How long after one address the next is tried, as RFC 8305 advises.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// How many addresses of each family are tried.
const MAX_ADDRESSES: usize = 2;

/// curl's default.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(300);

/// How long the host tries to resolve a name that its proxy can be left to.
const BRIEF_LOOKUP: Duration = Duration::from_secs(2);

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

/// Leads to a server or a proxy.
pub type Socket = Box<dyn Stream>;

pub struct Connection<S> {
    pub stream: Upstream<S>,
    pub way: Way,
    /// The line that tells the guest about it.
    pub report: String,
}

/// Where a connection leads, and how.
pub struct Way {
    pub route: Route,
    /// The proxy that reads its requests. One that only passes bytes on is none.
    pub forwarder: Option<Proxy>,
}

impl Way {
    pub fn direct(origin: &Origin, address: IpAddr) -> Self {
        Self { route: Route { origin: origin.clone(), address: Some(address) }, forwarder: None }
    }

    /// `request` as it is sent this way.
    pub fn address<B>(&self, request: Request, body: B) -> Result<hyper::Request<B>> {
        match &self.forwarder {
            Some(proxy) => proxy.address(request, body),
            None => Ok(request.into_http(body)),
        }
    }
}

/// `permit` is held for as long as a thread is looking a name up, even if this is dropped.
pub async fn connect(
    policy: &Policy,
    origin: &Origin,
    insecure: bool,
    permit: Arc<OwnedSemaphorePermit>,
) -> Result<Connection<Socket>> {
    let (start, proxy) = (Instant::now(), policy.proxies.for_origin(origin)?);
    let patience = (proxy.is_some() && policy.names(origin)).then_some(BRIEF_LOOKUP);
    let found = within(patience, look_up(policy, &origin.host, permit.clone())).await;
    let found = found.unwrap_or_else(|| Err(timed_out("Resolving", start.elapsed(), "")));
    let resolved = start.elapsed().as_micros();

    let is_this_host = found.as_ref().is_ok_and(|found| found.iter().all(IpAddr::is_loopback));
    let (socket, way) = match proxy.filter(|_| !is_this_host) {
        Some(proxy) => {
            let route = Route { origin: origin.clone(), address: proxy::destination(policy, origin, found)? };
            connect_through(proxy, policy, route, permit).await?
        }
        None => {
            let (socket, peer) =
                dial(policy.reachable(origin, found?)?, origin.port).await.map_err(|error| {
                    let (Origin { host, port, .. }, millis, why) =
                        (origin, start.elapsed().as_millis(), error.kind());
                    Error::new(
                        Failure::Connect,
                        format!("Failed to connect to {host} port {port} after {millis} ms: {why}"),
                    )
                })?;
            (Box::new(socket) as Socket, Way::direct(origin, peer))
        }
    };
    let connected = start.elapsed().as_micros();

    let stream = secure(socket, origin, insecure).await?;
    let secured = if origin.scheme == Scheme::Https { start.elapsed().as_micros() } else { 0 };
    let peer = way.route.address.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
    Ok(Connection {
        stream,
        way,
        report: format!("{peer} {} {resolved} {connected} {secured}\n", origin.port),
    })
}

/// The proxy is the host's choice, so it needs no grant, and the guest is not told where it is.
async fn connect_through(
    proxy: &Proxy,
    policy: &Policy,
    route: Route,
    permit: Arc<OwnedSemaphorePermit>,
) -> Result<(Socket, Way)> {
    let failed = |why: &dyn std::fmt::Display| {
        Error::new(Failure::Connect, format!("Failed to connect to the host's proxy: {why}"))
    };
    let found =
        look_up(policy, &proxy.origin.host, permit).await.map_err(|_| failed(&"its name has no address"))?;
    let (socket, _) = dial(found, proxy.origin.port).await.map_err(|error| failed(&error.kind()))?;
    let socket =
        Box::new(secure(socket, &proxy.origin, false).await.map_err(|error| failed(&error.message))?);
    // A proxy that forwards a request replaces its `Host`, so an address needs a tunnel even without TLS.
    if route.origin.scheme == Scheme::Http && route.address.is_none() {
        return Ok((socket, Way { route, forwarder: Some(proxy.clone()) }));
    }
    let host = route.address.map_or_else(|| route.origin.host.clone(), Host::Address);
    Ok((proxy.tunnel(socket, &host, route.origin.port).await?, Way { route, forwarder: None }))
}

/// As [`connect`], on a stream that already leads to a listener in the sandbox.
pub async fn connect_inside<S: AsyncRead + AsyncWrite + Unpin>(
    stream: S,
    peer: SocketAddr,
    origin: &Origin,
    insecure: bool,
) -> Result<Connection<S>> {
    let (way, report) = (Way::direct(origin, peer.ip()), format!("{} {} 0 0 0\n", peer.ip(), peer.port()));
    Ok(Connection { stream: secure(stream, origin, insecure).await?, way, report })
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
