//! One sandbox's way out, and the program through which `curl` makes its requests.

use std::ffi::OsString;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use wentle_abi::http::Failure;

use crate::audit::{Audit, Caller};
use crate::connect::{CONNECT_TIMEOUT, connect, connect_inside, timed_out, within};
use crate::exchange::exchange;
use crate::origin::{Host, Origin};
use crate::policy::Route;
use crate::request::Request;
use crate::{Error, Policy, Result};

/// About the most that one request holds in buffers, for charging to its sandbox.
pub const BUFFER_BYTES: u64 = 768 << 10;

/// How many requests may use the host's sockets and resolver at once. The rest wait.
const MAX_REQUESTS: usize = 16;

/// How many of the host's sockets are kept open between requests. The rest are closed.
const MAX_IDLE: usize = 16;

/// Makes one sandbox's HTTP requests.
pub struct Gateway {
    policy: Mutex<Arc<Policy>>,
    /// A `watch` channel would do, but is much larger, and every idle sandbox holds this.
    policy_changed: Notify,
    turns: Arc<Semaphore>,
    pub(crate) idle_places: Arc<Semaphore>,
}

impl Gateway {
    /// A gateway that allows what `policy` grants.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy: Mutex::new(policy.into()),
            policy_changed: Notify::new(),
            turns: Semaphore::new(MAX_REQUESTS).into(),
            idle_places: Semaphore::new(MAX_IDLE).into(),
        }
    }

    /// What it allows now.
    pub fn policy(&self) -> Arc<Policy> {
        self.policy.lock().clone()
    }

    /// Allows what `policy` grants from now on, and cuts off the requests and connections that it does not.
    pub fn set_policy(&self, policy: Policy) {
        *self.policy.lock() = policy.into();
        self.policy_changed.notify_waiters();
    }

    /// Whether any origin of the host with this name is granted.
    pub fn knows(&self, name: &str) -> bool {
        self.policy().knows(name)
    }

    /// Whether a port of a host is granted, for either scheme.
    pub fn grants(&self, host: &str, port: u16) -> bool {
        Host::parse(host).is_ok_and(|host| self.policy().granted_origins(&host, port).next().is_some())
    }

    /// Makes the request that `args` describe, as [`wentle_abi::http`] lays down. It needs tokio's context.
    ///
    /// `inside` connects to a listener in the sandbox, at any address if it is given none. That comes first, and needs no grant.
    ///
    /// # Cancel safety
    /// Dropping the future closes the connection.
    pub async fn run<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        caller: Caller,
        args: &[OsString],
        inside: impl FnOnce(Option<IpAddr>, u16) -> Option<(S, SocketAddr)>,
        input: impl AsyncRead + Send + 'static,
        output: impl AsyncWrite + Unpin,
    ) -> std::result::Result<(), (Failure, String)> {
        let mut request = Request::parse(args).map_err(|error| (error.failure, error.message))?;
        let mut audit = Audit::new(caller, request.method.as_str(), &request.origin, request.target.as_str());
        let (origin, insecure, timeout) = (request.origin.clone(), request.insecure, request.timeout);
        let connect_timeout = request.connect_timeout.unwrap_or(CONNECT_TIMEOUT);
        let too_slow = || timed_out("Connection", connect_timeout, "");
        let work = async {
            if origin.host.is_local() {
                if let Some((stream, peer)) = inside(origin.host.address(), origin.port) {
                    let connection =
                        within(Some(connect_timeout), connect_inside(stream, peer, &origin, insecure)).await;
                    return exchange(
                        connection.ok_or_else(too_slow)??,
                        request,
                        input,
                        output,
                        &mut audit.progress,
                    )
                    .await;
                }
                self.policy().check_origin(&origin).map_err(|refusal| nobody_inside(&origin, &refusal))?;
            }
            self.policy().check_request(&request)?;
            let dial = async {
                let (turn, policy) = (self.take_turn().await, self.policy());
                let connection =
                    within(Some(connect_timeout), connect(&policy, &origin, insecure, turn.clone())).await;
                Ok((connection.ok_or_else(too_slow)??, turn))
            };
            let (connection, _turn) =
                self.while_granted(Route { origin: origin.clone(), address: None }, dial).await?;
            self.policy().admit(&mut request)?;
            let route = connection.way.route.clone();
            self.while_granted(route, exchange(connection, request, input, output, &mut audit.progress)).await
        };
        let outcome: Result<()> = within(timeout, work).await.unwrap_or_else(|| {
            let received = format!(" with {} bytes received", audit.progress.received);
            Err(timed_out("Operation", audit.elapsed(), &received))
        });
        match &outcome {
            Ok(()) => audit.succeed(),
            Err(error) => audit.fail(error),
        }
        outcome.map_err(|error| (error.failure, error.message))
    }

    async fn while_granted<T>(&self, route: Route, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.revocation(|policy| policy.check_route(&route).is_ok()) => {
                Err(Error::new(Failure::Receive, format!("the grant for {} was taken back", route.origin)))
            }
            outcome = work => outcome,
        }
    }

    /// Waits until there is a policy of which `allows` is false.
    pub(crate) async fn revocation(&self, allows: impl Fn(&Policy) -> bool) {
        loop {
            // It sees every change from here on, even before it is awaited.
            let change = self.policy_changed.notified();
            if !allows(&self.policy()) {
                return;
            }
            change.await;
        }
    }

    pub(crate) async fn take_turn(&self) -> Arc<OwnedSemaphorePermit> {
        self.turns.clone().acquire_owned().await.expect("it is never closed").into()
    }
}

fn nobody_inside(Origin { host, port, .. }: &Origin, refusal: &Error) -> Error {
    let why = "Connection refused. Nothing in the sandbox listens there, and as for the host";
    Error::new(
        Failure::Connect,
        format!("Failed to connect to {host} port {port}: {why}, {}", refusal.message),
    )
}
