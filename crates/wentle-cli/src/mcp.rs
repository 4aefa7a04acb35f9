//! `wentle mcp`: one sandbox as an MCP server on standard input and output.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio::time::sleep;
use wentle::{Runtime, Sandbox};
use wentle_server::serve_mcp;

use crate::diff::{self, LivePatch};
use crate::grants::Grants;
use crate::say;

/// However large the patch grows, writing it takes no more than a tenth of the time.
const REST_FACTOR: u32 = 9;

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    grants: Grants,

    /// Keep the changes in cow mounts in this file, as a patch for `git apply`
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    diff: Option<PathBuf>,
}

pub fn run(runtime: &Runtime, flags: Mcp) -> Result<u8> {
    diff::check(flags.diff.as_deref(), &flags.grants)?;
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = executor.block_on(serve(runtime, flags));
    // A thread may still be reading standard input.
    executor.shutdown_background();
    outcome.map(|()| 0)
}

async fn serve(runtime: &Runtime, flags: Mcp) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hang_up = signal(SignalKind::hangup())?;

    let template = flags.grants.template(runtime)?;
    let sandbox = Arc::new(template.builder.clone().build()?);
    let description = format!("{}\n{}", template.describe(&sandbox).await?, lifetime(flags.diff.is_some()));
    let patch = flags.diff.as_deref().map(LivePatch::create).transpose()?;
    let (called, ended) = (Arc::new(Notify::new()), Notify::new());

    let notifier = called.clone();
    let serving = async {
        let outcome = tokio::select! {
            outcome = serve_mcp(sandbox.clone(), description, move || notifier.notify_one()) => outcome,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
            _ = hang_up.recv() => Ok(()),
        };
        ended.notify_one();
        outcome
    };
    let saving = async {
        let Some(patch) = patch else { return Ok(()) };
        keep_current(&patch, &sandbox, &called, &ended).await;
        patch.update(&sandbox).await.map(diff::warn)
    };
    let (served, saved) = tokio::join!(serving, saving);
    saved.and(served.map_err(Into::into))
}

/// Tells the model what becomes of its work.
fn lifetime(has_patch: bool) -> &'static str {
    match has_patch {
        true => {
            "What is only in the sandbox is lost when this server exits, except that your changes to folders from \
             outside go to the user as a patch. That leaves out .git, and so your commits."
        }
        false => "What is only in the sandbox is lost when this server exits.",
    }
}

/// Rewrites the patch after calls, since a client may end its server with SIGKILL. A write is never abandoned.
async fn keep_current(patch: &LivePatch, sandbox: &Sandbox, called: &Notify, ended: &Notify) {
    let mut rest = Duration::ZERO;
    loop {
        tokio::select! {
            biased;
            () = ended.notified() => return,
            _ = async { tokio::join!(sleep(rest), called.notified()) } => {}
        }
        let began = Instant::now();
        if let Err(error) = patch.update(sandbox).await {
            say(format_args!("{error:#}"));
        }
        rest = began.elapsed() * REST_FACTOR;
    }
}
