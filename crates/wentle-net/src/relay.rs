//! A guest's connection to a granted host. The guest speaks plain HTTP/1.1, and each request is checked and then made anew.
//!
//! The connection to the server is kept between requests, and made again if it has gone.

use std::io;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::channel::mpsc;
use futures::future::{BoxFuture, Either, select};
use futures::{FutureExt, StreamExt};
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::client::conn::http1::SendRequest;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use wentle_abi::Errno;
use wentle_abi::http::{Failure, TLS_GREETING};

use crate::audit::{Audit, Caller};
use crate::connect::{self, CONNECT_TIMEOUT, Socket, Way, within};
use crate::head::MAX_HEAD;
use crate::origin::{Host, Origin, Scheme};
use crate::policy::Route;
use crate::request::Request;
use crate::upstream::Upstream;
use crate::{Error, Gateway, Policy, Result, exchange, tls};

/// About the most that one connection holds in buffers, for charging to its sandbox.
pub const RELAY_BYTES: u64 = 1280 << 10;

/// How long a guest may take to send the head of its next request, as servers commonly allow.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

const MAX_GREETING: u64 = 512;

/// A connection that has been dialled for a guest.
pub struct Relay {
    gateway: Arc<Gateway>,
    caller: Caller,
    host: Host,
    port: u16,
    /// Where its latest request went.
    route: Mutex<Option<Route>>,
    /// The connection to the server while no request uses it, and its place among the sandbox's idle ones.
    idle: Mutex<Option<(Link, OwnedSemaphorePermit)>>,
}

/// A connection to the server.
enum Link {
    Dialled(TcpStream, IpAddr),
    Ready(SendRequest<Incoming>, Way),
}

/// What the guest's greeting asked for, or `None` for no TLS.
type Tls = Option<Greeting>;

#[derive(Clone)]
struct Greeting {
    origin: Origin,
    insecure: bool,
}

/// Takes the futures that move the bytes of connections to the server.
type Drivers = mpsc::UnboundedSender<BoxFuture<'static, ()>>;

impl Gateway {
    /// Connects to a host that [is granted](Self::grants), for a guest's socket. It needs tokio's context.
    pub async fn dial(
        self: Arc<Self>,
        caller: Caller,
        host: &str,
        port: u16,
    ) -> std::result::Result<Relay, Errno> {
        let parsed = Host::parse(host).or(Err(Errno::ENETUNREACH))?;
        let relay = Relay {
            gateway: self,
            caller,
            host: parsed,
            port,
            route: Mutex::default(),
            idle: Mutex::default(),
        };
        let outcome = tokio::select! {
            biased;
            () = relay.revocation() => Err(io::ErrorKind::NetworkUnreachable.into()),
            outcome = within(Some(CONNECT_TIMEOUT), relay.dial()) => outcome.unwrap_or(Err(io::ErrorKind::TimedOut.into())),
        };
        let error = outcome.as_ref().err().map(ToString::to_string);
        let (Caller { sandbox, pid }, address) = (caller, format!("{host}:{port}"));
        tracing::info!(target: "wentle::audit", sandbox, pid, address, error, "connect");
        let dialled = outcome.map_err(|error| match error.kind() {
            io::ErrorKind::ConnectionRefused => Errno::ECONNREFUSED,
            io::ErrorKind::NetworkUnreachable => Errno::ENETUNREACH,
            io::ErrorKind::TimedOut => Errno::ETIMEDOUT,
            _ => Errno::EHOSTUNREACH,
        })?;
        dialled.into_iter().for_each(|(socket, peer)| relay.park(Link::Dialled(socket, peer)));
        Ok(relay)
    }
}

impl Relay {
    /// Serves the guest, as [`wentle_abi::http`] lays down, until either side closes or the grant is taken back. It needs tokio's context.
    ///
    /// An error means that a response may have been cut short, which the guest must not take for its end.
    pub async fn serve(self, guest: impl AsyncRead + AsyncWrite + Unpin + Send) -> io::Result<()> {
        let (drivers, added) = mpsc::unbounded();
        let relay = Arc::new(self);
        let talk = async {
            tokio::select! {
                biased;
                () = relay.revocation() => Err(io::ErrorKind::ConnectionAborted.into()),
                outcome = relay.clone().talk(BufReader::new(guest), drivers) => outcome,
            }
        };
        // They are driven here and not in tasks, so that they end with the guest's socket.
        let drive = added.for_each_concurrent(None, |driver| driver);
        match select(pin!(talk), pin!(drive)).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right(((), talk)) => talk.await,
        }
    }

    /// An errno could not say why an address is refused, so that is left to the first request. So is a proxy, which depends
    /// on the scheme.
    async fn dial(&self) -> io::Result<Option<(TcpStream, IpAddr)>> {
        let (turn, policy) = (self.gateway.take_turn().await, self.gateway.policy());
        let origins = Vec::from_iter(policy.granted_origins(&self.host, self.port));
        let is_direct = origins.iter().all(|origin| matches!(policy.proxies.for_origin(origin), Ok(None)));
        let Some(origin) = origins.first().filter(|_| is_direct) else { return Ok(None) };
        let found = connect::look_up(&policy, &self.host, turn.clone()).await;
        match policy.reachable(origin, found.map_err(|_| io::ErrorKind::HostUnreachable)?) {
            Ok(addresses) => connect::dial(addresses, self.port).await.map(Some),
            Err(_) => Ok(None),
        }
    }

    /// Waits until the grants no longer allow this connection.
    async fn revocation(&self) {
        let allows = |policy: &Policy| match &*self.route.lock() {
            Some(route) => policy.check_route(route).is_ok(),
            None => policy.granted_origins(&self.host, self.port).next().is_some(),
        };
        self.gateway.revocation(allows).await;
    }

    async fn talk<S>(self: Arc<Self>, mut guest: BufReader<S>, drivers: Drivers) -> io::Result<()>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send,
    {
        let mut tls = None;
        if tokio::time::timeout(IDLE_TIMEOUT, guest.fill_buf())
            .await??
            .starts_with(&TLS_GREETING.as_bytes()[..1])
        {
            let greeting = read_greeting(&mut guest).await?;
            let (code, text) = match self.handshake(&greeting, &drivers).await {
                Ok((greeting, description)) => {
                    tls = Some(greeting);
                    (0, description)
                }
                Err(error) => (error.failure as u8, error.message),
            };
            guest.write_all(format!("{TLS_GREETING} {code} {text}\n").as_bytes()).await?;
            if tls.is_none() {
                return Ok(());
            }
        }

        let failure = Arc::new(Mutex::new(None));
        let noted = failure.clone();
        let service = service_fn(move |request| {
            let (response, noted) =
                (self.clone().forward(request, tls.clone(), drivers.clone()), noted.clone());
            response
                .map(move |outcome| outcome.map_err(|error| noted.lock().insert(error.message).clone()))
                .boxed()
        });
        let mut builder = http1::Builder::new();
        builder.preserve_header_case(true).title_case_headers(true).auto_date_header(false).half_close(true);
        builder
            .max_buf_size(MAX_HEAD)
            .max_headers(500)
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT);
        let outcome =
            builder.serve_connection(TokioIo::new(&mut guest), service).without_shutdown().await.map(drop);
        let failure = failure.lock().take();
        let why = match (failure, outcome) {
            (Some(why), _) => why,
            (None, Err(error)) if error.is_parse() => format!("only HTTP/1.1 can leave the sandbox: {error}"),
            (None, Err(error)) if !error.is_timeout() => return Err(io::Error::other(error)),
            (None, _) => return Ok(()),
        };
        // This is no response, so that no program takes it for the server's. Clients quote such a line in their error.
        guest.write_all(format!("wentle: {why}\r\n\r\n").as_bytes()).await?;
        guest.shutdown().await?;
        // A guest that is still sending would otherwise get a reset instead.
        tokio::io::copy_buf(&mut guest, &mut tokio::io::sink()).await.map(drop)
    }

    /// Sets up TLS with the server, and describes it.
    async fn handshake(&self, greeting: &str, drivers: &Drivers) -> Result<(Greeting, String)> {
        let (insecure, name) = match greeting.split_whitespace().collect::<Vec<_>>()[..] {
            [TLS_GREETING, mode @ ("verify" | "insecure"), ref name @ ..] => {
                (mode == "insecure", name.first().copied())
            }
            _ => return Err(Error::new(Failure::Request, "bad greeting")),
        };
        let origin = self.origin(Scheme::Https, name);
        if let Some(name) = name.filter(|name| !Host::parse(name).is_ok_and(|named| named == origin.host)) {
            let message = format!("the connection is to {}, so it cannot be for {name}", origin.host);
            return Err(Error::new(Failure::Handshake, message));
        }
        let mut audit = Audit::new(self.caller, "TLS", &origin, "");
        let connect = async {
            let turn = self.gateway.take_turn().await;
            let (stream, way) = self.open(self.unpark(), &origin, insecure, turn.clone()).await?;
            let description = stream.tls().map(tls::describe).unwrap_or_default();
            self.park(Link::Ready(start_client(stream, drivers).await?, way));
            Ok(description)
        };
        let description = connect.await.inspect_err(|error| audit.fail(error))?;
        audit.dismiss();
        Ok((Greeting { origin, insecure }, description))
    }

    async fn forward(
        self: Arc<Self>,
        incoming: hyper::Request<Incoming>,
        tls: Tls,
        drivers: Drivers,
    ) -> Result<Response<ResponseBody>> {
        let (mut head, body) = incoming.into_parts();
        let Greeting { origin, insecure } = tls.unwrap_or_else(|| {
            let host = head.headers.get(hyper::header::HOST).and_then(|host| host.to_str().ok());
            Greeting {
                origin: self.origin(Scheme::Http, host.and_then(|host| host.split(':').next())),
                insecure: false,
            }
        });
        let mut request = Request::from_head(origin, insecure, &head, body.size_hint().exact())?;
        let mut audit =
            Audit::new(self.caller, request.method.as_str(), &request.origin, request.target.as_str());
        let send = async {
            self.gateway.policy().check_request(&request)?;
            let turn = self.gateway.take_turn().await;
            let (mut sender, way) = self.sender(&request.origin, insecure, turn.clone(), &drivers).await?;
            // From here on a change of grants is seen, and one that came while it was connecting is seen below.
            *self.route.lock() = Some(way.route.clone());
            let policy = self.gateway.policy();
            policy.check_route(&way.route).and_then(|()| policy.admit(&mut request))?;
            let mut outgoing = way.address(request, body)?;
            // These hold how the guest spelt the headers' names.
            *outgoing.extensions_mut() = std::mem::take(&mut head.extensions);
            let response =
                sender.send_request(outgoing).await.map_err(|error| exchange::no_response(&error, b""))?;
            if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                let why = "only HTTP can leave the sandbox, so a connection cannot be upgraded";
                return Err(Error::new(Failure::Protocol, why));
            }
            Ok((response, Link::Ready(sender, way), turn))
        };
        let (response, link, turn) = send.await.inspect_err(|error| audit.fail(error))?;
        audit.progress.status = Some(response.status().as_u16());
        if response.body().is_end_stream() {
            audit.succeed();
        }
        Ok(response.map(|body| ResponseBody { body, audit, link: Some(link), relay: self, _turn: turn }))
    }

    /// The origin that the guest means. `localhost` is in `/etc/hosts`, so only the guest can say that it meant that.
    fn origin(&self, scheme: Scheme, name: Option<&str>) -> Origin {
        let is_localhost = matches!(self.host, Host::Address(address) if address.is_loopback())
            && name.is_some_and(|name| name.eq_ignore_ascii_case("localhost"));
        let host = if is_localhost { Host::Name("localhost".into()) } else { self.host.clone() };
        Origin { scheme, host, port: self.port }
    }

    async fn sender(
        &self,
        origin: &Origin,
        insecure: bool,
        turn: Arc<OwnedSemaphorePermit>,
        drivers: &Drivers,
    ) -> Result<(SendRequest<Incoming>, Way)> {
        let link = match self.unpark() {
            Some(Link::Ready(mut sender, way)) => {
                match way.route.origin == *origin && sender.ready().await.is_ok() {
                    true => return Ok((sender, way)),
                    false => None,
                }
            }
            link => link,
        };
        let (stream, way) = self.open(link, origin, insecure, turn).await?;
        Ok((start_client(stream, drivers).await?, way))
    }

    /// A connection for `origin`: the one that was dialled, if that is allowed for this scheme too, or a new one.
    async fn open(
        &self,
        link: Option<Link>,
        origin: &Origin,
        insecure: bool,
        turn: Arc<OwnedSemaphorePermit>,
    ) -> Result<(Upstream<Socket>, Way)> {
        let policy = self.gateway.policy();
        policy.check_origin(origin)?;
        let open = async {
            match link {
                Some(Link::Dialled(socket, peer)) if policy.reachable(origin, vec![peer]).is_ok() => Ok((
                    connect::secure(Box::new(socket) as Socket, origin, insecure).await?,
                    Way::direct(origin, peer),
                )),
                _ => connect::connect(&policy, origin, insecure, turn).await.map(|it| (it.stream, it.way)),
            }
        };
        let outcome = within(Some(CONNECT_TIMEOUT), open).await;
        outcome.unwrap_or_else(|| Err(connect::timed_out("Connection", CONNECT_TIMEOUT, "")))
    }

    /// Keeps a connection for the next request, unless the sandbox has enough idle ones.
    fn park(&self, link: Link) {
        *self.idle.lock() =
            self.gateway.idle_places.clone().try_acquire_owned().ok().map(|place| (link, place));
    }

    fn unpark(&self) -> Option<Link> {
        self.idle.lock().take().map(|(link, _)| link)
    }
}

async fn read_greeting(guest: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<String> {
    let (mut greeting, mut guest) = (String::new(), guest.take(MAX_GREETING));
    while !greeting.ends_with("\r\n\r\n") {
        if guest.read_line(&mut greeting).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(greeting)
}

async fn start_client(stream: Upstream<Socket>, drivers: &Drivers) -> Result<SendRequest<Incoming>> {
    let handshake = exchange::client().preserve_header_case(true).handshake(TokioIo::new(stream));
    let (sender, driver) = handshake.await.map_err(|error| exchange::broken(&error))?;
    // Its errors reach the response.
    _ = drivers.unbounded_send(driver.map(drop).boxed());
    Ok(sender)
}

/// A response's body, which holds all that its request does until it is dropped.
struct ResponseBody {
    body: Incoming,
    audit: Audit,
    link: Option<Link>,
    relay: Arc<Relay>,
    _turn: Arc<OwnedSemaphorePermit>,
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = std::task::ready!(Pin::new(&mut self.body).poll_frame(cx));
        match &frame {
            Some(Ok(frame)) => self.audit.progress.received += frame.data_ref().map_or(0, Bytes::len) as u64,
            Some(Err(error)) => self.audit.fail(&exchange::broken(error)),
            None => {}
        }
        if frame.is_none() || self.body.is_end_stream() {
            self.audit.succeed();
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        self.link.take().into_iter().for_each(|link| self.relay.park(link));
    }
}
