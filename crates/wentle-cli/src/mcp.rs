//! `wentle mcp`: one sandbox as an MCP server on standard input and output.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use futures::future::{OptionFuture, select_all};
use tokio::signal::unix::{SignalKind, signal};
use wentle::Runtime;
use wentle_server::serve_mcp;

use crate::diff::{self, Diff, LiveDiff};
use crate::grants::Grants;
use crate::{OWN_ERROR, signals};

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    grants: Grants,

    /// Keep the changes in cow mounts in this file, as a patch for `git apply`
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    diff: Option<PathBuf>,
}

pub fn run(runtime: &Runtime, flags: Mcp) -> Result<u8> {
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = executor.block_on(serve(runtime, flags));
    // A thread may be stuck writing to standard output.
    executor.shutdown_background();
    outcome
}

async fn serve(runtime: &Runtime, flags: Mcp) -> Result<u8> {
    let endings = signals::USUAL.into_iter().chain(signals::unusual());
    let mut endings =
        endings.map(|number| signal(SignalKind::from_raw(number))).collect::<Result<Vec<_>, _>>()?;

    let mut template = flags.grants.template(runtime)?;
    template.remove_stale_drafts();
    template.builder = diff::prepare(flags.diff.as_deref(), &flags.grants, template.builder)?;
    let sandbox = Arc::new(template.builder.clone().build()?);
    let description = format!("{}\n{}", template.describe(&sandbox).await?, lifetime(flags.diff.is_some()));
    let create = |path: &PathBuf| {
        ensure!(Diff::can_rewrite(path), "--diff {}: not a regular file", path.display());
        Ok(LiveDiff::new(Diff::create(path, &flags.grants)?, sandbox.clone()))
    };
    let diff = flags.diff.as_ref().map(create).transpose()?;

    let served = tokio::select! {
        outcome = serve_mcp(sandbox.clone(), description, diff.clone()) => outcome,
        _ = select_all(endings.iter_mut().map(|ending| Box::pin(ending.recv()))) => Ok(()),
        Some(()) = OptionFuture::from(diff.as_ref().map(LiveDiff::watch)) => Ok(()),
    };
    let is_whole = OptionFuture::from(diff.as_ref().map(LiveDiff::finish)).await.unwrap_or(true);
    served?;
    Ok(if is_whole { 0 } else { OWN_ERROR })
}

/// Tells the model what becomes of its work.
fn lifetime(has_patch: bool) -> &'static str {
    match has_patch {
        true => {
            "What is only in the sandbox is lost when this server exits, except that your changes to folders from \
             outside go to the user as a patch, and your commits, branches, tags and stashes there as a git bundle. \
             The user may edit those folders meanwhile. Edits to one file are merged, and you are told of conflicts."
        }
        false => "What is only in the sandbox is lost when this server exits.",
    }
}
