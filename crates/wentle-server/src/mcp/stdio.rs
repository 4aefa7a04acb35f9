//! MCP on this process's standard input and output.

use std::io;
use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServiceExt};
use wentle::Sandbox;

use super::handler::{Backend, Handler};
use super::toolbox::Toolbox;
use crate::files::Site;

struct OneClient<F> {
    site: Site,
    toolbox: Toolbox,
    description: String,
    after_call: F,
}

impl<F: Fn() + Send + Sync + 'static> Backend for OneClient<F> {
    fn description(&self) -> &str {
        &self.description
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let result = self.toolbox.call(&self.site, b"", request, context.ct.cancelled()).await;
        (self.after_call)();
        result
    }
}

/// Serves MCP's tools in `sandbox` on standard input and output, until the input ends. Calls that are under way then
/// have five seconds to finish. `description` tells the model about the sandbox, and `after_call` follows each call.
///
/// Tokio reads standard input on a thread that cannot be interrupted, so shut the runtime down without waiting for it.
///
/// # Cancel safety
/// Dropping the future cancels the calls that are under way.
pub async fn serve_mcp(
    sandbox: Arc<Sandbox>,
    description: String,
    after_call: impl Fn() + Send + Sync + 'static,
) -> io::Result<()> {
    let handler = Handler(OneClient {
        site: Site::alone(sandbox),
        toolbox: Toolbox::default(),
        description,
        after_call,
    });
    match handler.serve(rmcp::transport::stdio()).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            Err(io::Error::other("the client's first message was not a request to initialize"))
        }
        Err(error) => Err(io::Error::other(error)),
    }
}
