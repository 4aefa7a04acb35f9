//! What a sandbox may reach beyond itself.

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
use wentle_net::{BUFFER_BYTES, Caller, Gateway, GrantError, Policy, RELAY_BYTES};

use crate::error::io_error;
use crate::host_command::HostCommand;
use crate::reactor::Reactor;
use crate::{Connection, Error, HostCall, Result};

/// How long a request still has to reach its server after the guest has closed the connection.
const LINGER: Duration = Duration::from_secs(1);

/// The origins that a sandbox's programs may make HTTP requests to. Each hop of a redirect must be granted, and each request is a
/// `tracing` event.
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

    /// Adds a header to every request to one origin, `SCHEME://HOST[:PORT]`, which must also be [allowed](Self::allow).
    /// The host adds it, so the guest sees it only if that server sends it back.
    pub fn secret_header(mut self, origin: &str, name: &str, value: &str) -> Result<Self> {
        self.0.add_secret(origin, name, value).map_err(invalid)?;
        Ok(self)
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

    /// One sandbox's way out: the program that makes its requests, and the other end of its sockets.
    pub(crate) fn open(self, reactor: &Arc<Reactor>) -> (Arc<dyn Program>, Arc<dyn Egress>) {
        let gateway = Arc::new(Gateway::new(self.0));
        let egress = Arc::new(Relays { gateway: gateway.clone(), reactor: reactor.clone() });
        (HostCommand::new(reactor, move |call| request(gateway.clone(), call)), egress)
    }
}

struct Relays {
    gateway: Arc<Gateway>,
    reactor: Arc<Reactor>,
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
    let Outbound { host, port, kernel, pid, stream, .. } = connection;
    let closed = || poll_fn(|cx| stream.poll_closed(Waiter::host(cx)));
    let relay = tokio::select! {
        biased;
        () = closed() => return,
        relay = gateway.dial(Caller { sandbox: kernel.id(), pid: *pid }, host, *port) => relay,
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

async fn request(gateway: Arc<Gateway>, mut call: HostCall) -> io::Result<u8> {
    let thread = call.stdout.thread.clone();
    let process = thread.process();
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
