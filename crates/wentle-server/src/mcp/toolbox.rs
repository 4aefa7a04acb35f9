//! The list of tools, and what they keep for one sandbox.

use std::sync::{Arc, LazyLock};

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool, ToolAnnotations};

use super::bash::Bash;
use super::changes::ShowChanges;
use super::exec::{Chunk, ExecCommand, WriteStdin};
use super::files::{EditFile, ReadFile, WriteFile};
use super::processes::Processes;
use super::shell::Shells;
use super::tool::{Arguments, Failure, schema};
use crate::service::files::SandboxHandle;

pub static TOOLS: LazyLock<[Tool; 7]> = LazyLock::new(|| {
    let chunk = Arc::new(schema::<Chunk>());
    let on_files = |is_read_only| ToolAnnotations::new().read_only(is_read_only).open_world(false);
    [
        ExecCommand::tool().with_raw_output_schema(chunk.clone()),
        WriteStdin::tool().with_raw_output_schema(chunk),
        Bash::tool(),
        ReadFile::tool().annotate(on_files(true)),
        WriteFile::tool().annotate(on_files(false).idempotent(true)),
        EditFile::tool().annotate(on_files(false)),
        ShowChanges::tool().annotate(on_files(true)),
    ]
});

#[derive(Default)]
pub struct Toolbox {
    processes: Processes,
    shells: Shells,
}

impl Toolbox {
    /// Only an unknown tool is an error of the protocol. Other failures are results, which the model gets to read.
    pub async fn call(
        &self,
        handle: &SandboxHandle,
        owner: &[u8],
        request: CallToolRequestParams,
    ) -> Result<CallToolResult, ErrorData> {
        let (name, arguments) = (&*request.name, request.arguments.unwrap_or_default());
        let Self { processes, shells } = self;
        let work = async {
            let result = match name {
                ExecCommand::TOOL => ExecCommand::parse(arguments)?.run(handle, processes, owner).await,
                WriteStdin::TOOL => WriteStdin::parse(arguments)?.run(processes, owner).await,
                Bash::TOOL => Bash::parse(arguments)?.run(handle, shells, processes, owner).await,
                ReadFile::TOOL => ReadFile::parse(arguments)?.run(handle, shells, owner).await,
                WriteFile::TOOL => WriteFile::parse(arguments)?.run(handle, shells, owner).await,
                EditFile::TOOL => EditFile::parse(arguments)?.run(handle, shells, owner).await,
                ShowChanges::TOOL => ShowChanges::parse(arguments)?.run(&handle.sandbox).await,
                _ => return Ok(None),
            };
            result.map(Some)
        };
        work.await.unwrap_or_else(|failure: Failure| Some(failure.into())).ok_or_else(|| {
            let known = TOOLS.each_ref().map(|tool| &*tool.name).join(", ");
            ErrorData::invalid_params(format!("there is no tool {name:.100}; the tools are {known}"), None)
        })
    }
}
