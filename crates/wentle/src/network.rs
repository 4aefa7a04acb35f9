//! The network that `curl` sees.

use std::future::poll_fn;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use tokio::io::AsyncWriteExt;
use wentle_abi::http::Failure;
use wentle_kernel::Program;
use wentle_net::{BUFFER_BYTES, Caller, Gateway, GrantError, Policy};

use crate::error::io_error;
use crate::host_command::HostCommand;
use crate::{Error, HostCall, Result, Runtime};

/// The origins that a sandbox's `curl` may reach. Each hop of a redirect must be granted, and each request is a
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

    /// The program that makes one sandbox's requests.
    pub(crate) fn into_program(self, runtime: Runtime) -> Arc<dyn Program> {
        let gateway = Arc::new(Gateway::new(self.0));
        HostCommand::new(runtime, move |call| request(gateway.clone(), call))
    }
}

async fn request(gateway: Arc<Gateway>, mut call: HostCall) -> io::Result<u8> {
    let thread = call.stdout.thread.clone();
    let process = thread.process();
    let _buffers = process.charge(BUFFER_BYTES).map_err(io_error)?;
    let caller = Caller { sandbox: process.kernel().id(), pid: process.pid() };
    let outcome = tokio::select! {
        biased;
        outcome = gateway.run(caller, &call.args, call.stdin, call.stdout) => outcome,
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
