//! What a sandbox may reach beyond itself.

use std::any::Any;
use std::future::poll_fn;
use std::io;
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use wentle_abi::Errno;
use wentle_abi::http::Failure;
use wentle_kernel::{Egress, Outbound, Program, Waiter};
use wentle_net::{BUFFER_BYTES, Caller, Gateway, GrantError, Policy, Proxies, RELAY_BYTES};

use crate::error::io_error;
use crate::host_command::HostCommand;
use crate::reactor::Reactor;
use crate::{Connection, Error, HostCall, Result, Sandbox};

/// How long a request still has to reach its server after the guest has closed the connection.
const LINGER: Duration = Duration::from_secs(1);

/// The origins that a sandbox's programs may make HTTP requests to. Each hop of a redirect must be granted, and each request is a
/// `tracing` event. Requests go through the proxy that the host's `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` named when this
/// was made, unless it is given [another](Self::proxy).
///
/// ```
/// # fn main() -> wentle::Result<()> {
/// # let token = "";
/// let network = wentle::Network::new()
///     .allow("https://api.github.com")?
///     .secret_header("https://api.github.com", "Authorization", &format!("Bearer {token}"))?;
/// let sandbox = wentle::Runtime::new()?.sandbox().network(network).build()?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Network(Policy);

impl Network {
    /// A network on which nothing is granted yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Grants the origins that match `[SCHEME://]HOST[:PORT]`.
    ///
    /// Without a scheme, both `http` and `https` match; without a port, the scheme's own. The host may be `*` or
    /// `*.DOMAIN`, and the port `*`. A private address, such as `127.0.0.1`, is reachable only if a grant spells it
    /// out, also when a granted name resolves to it.
    pub fn allow(mut self, origin: &str) -> Result<Self> {
        self.0.allow(origin).map_err(invalid)?;
        Ok(self)
    }

    /// Takes back a grant, given as it was to [`Self::allow`] or as [`Self::allowed`] spells it. Others that match the same
    /// origins stay.
    pub fn revoke(mut self, origin: &str) -> Result<Self> {
        self.0.revoke(origin).map_err(invalid)?;
        Ok(self)
    }

    /// What is granted, in the order of the calls to [`Self::allow`].
    pub fn allowed(&self) -> Vec<String> {
        self.0.allowed()
    }

    /// Adds a header to every request to one origin, `SCHEME://HOST[:PORT]`, which must also be [allowed](Self::allow).
    /// The host adds it, so the guest sees it only if that server sends it back.
    pub fn secret_header(mut self, origin: &str, name: &str, value: &str) -> Result<Self> {
        self.0.add_secret(origin, name, value).map_err(invalid)?;
        Ok(self)
    }

    /// Sends requests through the HTTP proxy at `url`, whatever the host's variables say. The hosts in `except`, a list
    /// such as `NO_PROXY` holds, are reached directly.
    pub fn proxy(mut self, url: &str, except: &str) -> Result<Self> {
        self.0.set_proxies(Proxies::one(url, except).map_err(invalid)?);
        Ok(self)
    }

    /// Reaches every origin directly, whatever the host's variables say.
    pub fn without_proxy(mut self) -> Self {
        self.0.set_proxies(Proxies::NONE);
        self
    }

    /// Looks names up with `resolve`, in place of the system's resolver. Its answers are checked like any others.
    pub fn resolver<F, Fut>(mut self, resolve: F) -> Self
    where
        F: Fn(String) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = io::Result<Vec<IpAddr>>> + Send + 'static,
    {
        self.0.set_resolver(move |name| Box::pin(resolve(name)));
        self
    }
}

impl Sandbox {
    /// What it may reach now.
    pub fn network(&self) -> Network {
        Network(Policy::clone(&self.relays.gateway.policy()))
    }

    /// Replaces its grants, secret headers, proxy and resolver, all at once. Its forks keep theirs.
    ///
    /// Every later request is checked against `network`, also on a connection that is already open. Requests and connections
    /// that it would not have allowed are cut off, and the rest carry on.
    ///
    /// ```
    /// # fn main() -> wentle::Result<()> {
    /// # let sandbox = wentle::Runtime::new()?.sandbox().build()?;
    /// sandbox.set_network(sandbox.network().allow("https://pypi.org")?);
    /// sandbox.set_network(wentle::Network::new());
    /// # Ok(()) }
    /// ```
    pub fn set_network(&self, network: Network) {
        self.relays.gateway.set_policy(network.0);
    }
}

/// One sandbox's way out: the other end of its sockets.
pub(crate) struct Relays {
    gateway: Arc<Gateway>,
    reactor: Arc<Reactor>,
}

impl Relays {
    pub fn new(network: Network, reactor: &Arc<Reactor>) -> Arc<Self> {
        Arc::new(Self { gateway: Arc::new(Gateway::new(network.0)), reactor: reactor.clone() })
    }
}

impl Egress for Relays {
    fn knows(&self, name: &str) -> bool {
        self.gateway.knows(name)
    }

    fn grants(&self, host: &str, port: u16) -> bool {
        self.gateway.grants(host, port)
    }

    fn bytes_per_connection(&self) -> u64 {
        RELAY_BYTES
    }

    fn serve(self: Arc<Self>, connection: Outbound) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(async move {
            if self.reactor.run(relay(self.gateway.clone(), &connection)).await.is_err() {
                connection.refuse(Errno::ENETDOWN);
            }
        })
    }
}

async fn relay(gateway: Arc<Gateway>, connection: &Outbound) {
    let Outbound { host, port, sandbox, pid, stream, .. } = connection;
    let closed = || poll_fn(|cx| stream.poll_closed(Waiter::host(cx)));
    let relay = tokio::select! {
        biased;
        () = closed() => return,
        relay = gateway.dial(Caller { sandbox: *sandbox, pid: *pid }, host, *port) => relay,
    };
    let relay = match relay {
        Ok(relay) => relay,
        Err(errno) => return connection.refuse(errno),
    };
    connection.accept();
    let abandoned = async {
        closed().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        outcome = relay.serve(Connection(stream.clone())) => outcome.unwrap_or_else(|_| stream.abort()),
        () = abandoned => {}
    }
}

/// The program that makes a request through the gateway of the sandbox that runs it.
pub(crate) fn program(reactor: &Arc<Reactor>) -> Arc<dyn Program> {
    HostCommand::new(reactor, request)
}

async fn request(mut call: HostCall) -> io::Result<u8> {
    let thread = call.stdout.thread.clone();
    let process = thread.process();
    let egress = process.kernel().egress().and_then(|egress| (&**egress as &dyn Any).downcast_ref());
    let Relays { gateway, .. } = egress.expect("every sandbox has relays");
    let _buffers = process.charge(BUFFER_BYTES).map_err(io_error)?;
    let caller = Caller { sandbox: process.kernel().id(), pid: process.pid() };
    let inside = |ip, port| {
        let stream = process.kernel().connect(ip, port).ok()?;
        stream.peer().ok().map(|peer| (Connection(stream.into()), peer))
    };
    let outcome = tokio::select! {
        biased;
        outcome = gateway.run(caller, &call.args, inside, call.stdin, call.stdout) => outcome,
        // Its `curl` was killed, and a silent server would keep the connection for ever.
        () = poll_fn(|cx| thread.poll_broken_pipe(cx, 1)) => return Ok(Failure::Write as u8),
    };
    let Err((failure, message)) = outcome else { return Ok(0) };
    // The guest reads this only after the end of the output, so it must fit in the pipe.
    let message = &message[..message.floor_char_boundary(1000)];
    call.stderr.write_all(format!("{message}\n").as_bytes()).await?;
    Ok(failure as u8)
}

fn invalid(error: GrantError) -> Error {
    Error::InvalidInput(error.to_string())
}
