//! The protocol's requests, whichever way they arrive.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::toolbox::TOOLS;

const ADVICE: &str = "All of these tools work in that one sandbox, and see the same files. Use bash for ordinary work. \
    Use exec_command for a command that runs for long, and with tty=true for one that asks questions; write_stdin then \
    answers it, interrupts it or waits for more.";

/// What a transport knows: which sandbox its client is in.
pub trait Backend: Send + Sync + 'static {
    /// The description of the sandbox, for a model.
    fn description(&self) -> &str;

    fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<CallToolResult, ErrorData>> + Send;
}

pub struct Handler<B>(pub B);

impl<B: Backend> ServerHandler for Handler<B> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wentle", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{}\n\n{ADVICE}", self.0.description().trim_end()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.to_vec()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.call(request, context).await.map(CallToolResponse::Complete)
    }
}
