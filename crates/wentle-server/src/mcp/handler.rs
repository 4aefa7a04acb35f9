//! The protocol's requests, whichever way they arrive.

use std::convert::Infallible;
use std::time::Duration;

use futures::future::OptionFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ProgressToken, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use tokio::time::{Instant, sleep};

use super::toolbox::TOOLS;

const ADVICE: &str = "All of these tools work in that one sandbox, and see the same files. Use bash for ordinary work. \
    Use exec_command for a command that runs for long, and with tty=true for one that asks questions; write_stdin then \
    answers it, interrupts it or waits for more.";

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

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
        let progress =
            context.meta.get_progress_token().map(|token| send_progress(context.peer.clone(), token));
        tokio::select! {
            result = self.0.call(request, context) => result.map(CallToolResponse::Complete),
            Some(never) = OptionFuture::from(progress) => match never {},
        }
    }
}

/// Counts a call's seconds, so that its client can tell a long call from a dead server.
async fn send_progress(client: Peer<RoleServer>, token: ProgressToken) -> Infallible {
    let began = Instant::now();
    loop {
        sleep(PROGRESS_INTERVAL).await;
        let seconds = began.elapsed().as_secs();
        let progress = ProgressNotificationParam::new(token.clone(), seconds as f64);
        _ = client.notify_progress(progress.with_message(format!("running for {seconds} s"))).await;
    }
}
