//! MCP on this process's standard input and output.

use std::io;
use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServiceExt};
use wentle::Sandbox;

use super::handler::{Backend, Handler};
use super::lines::Lines;
use super::tool::add_notes;
use super::toolbox::Toolbox;
use crate::service::files::SandboxHandle;

/// What happens around each call of a tool.
pub trait CallHooks: Send + Sync + 'static {
    /// The call starts once this is done.
    fn before(&self) -> impl Future<Output = ()> + Send;

    /// The reply is sent once this is done, with the notes for the model that it returns.
    fn after(&self) -> impl Future<Output = Vec<String>> + Send;
}

struct OneClient<H> {
    handle: SandboxHandle,
    toolbox: Toolbox,
    description: String,
    hooks: Option<H>,
}

impl<H: CallHooks> Backend for OneClient<H> {
    fn description(&self) -> &str {
        &self.description
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        if let Some(hooks) = &self.hooks {
            hooks.before().await;
        }
        let answer = context.ct.run_until_cancelled(self.toolbox.call(&self.handle, b"", request)).await;
        // A cancelled call's result is not sent, so its notes wait for the next.
        let mut result =
            answer.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))??;
        if let Some(hooks) = &self.hooks {
            add_notes(&mut result, hooks.after().await);
        }
        Ok(result)
    }
}

/// Serves MCP's tools in `sandbox` on standard input and output, until the input ends. Calls that are under way then
/// have five seconds to finish. `description` tells the model about the sandbox.
///
/// Standard input is read on a thread of its own, which lasts until that input ends.
///
/// # Cancel safety
/// Dropping the future cancels the calls that are under way.
pub async fn serve_mcp(
    sandbox: Arc<Sandbox>,
    description: String,
    hooks: Option<impl CallHooks>,
) -> io::Result<()> {
    let handler = Handler(OneClient {
        handle: SandboxHandle::standalone(sandbox),
        toolbox: Toolbox::default(),
        description,
        hooks,
    });
    match handler.serve(Lines::open()?).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            Err(io::Error::other("the client's first message was not a request to initialize"))
        }
        Err(error) => Err(io::Error::other(error)),
    }
}
