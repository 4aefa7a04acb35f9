//! A look at what a sandbox has changed in its copy-on-write mounts.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use wentle::{Bundles, Change, ChangeKind, FileKind, LeftOut, Sandbox};

use super::error::Result;

/// What would leave the sandbox now.
pub struct Preview<W> {
    pub patch: W,
    /// The files in the patch.
    pub changed: Vec<Change>,
    pub left_out: Vec<LeftOut>,
    pub commits: Bundles,
}

/// Writes the patch only to be read. A view remembers its last few patches, since the host may apply any of them, so
/// this one comes from a fork.
pub async fn preview<W: Write + Send + 'static>(sandbox: &Sandbox, output: W) -> Result<Preview<W>> {
    let mut changed = sandbox.changes().await?;
    let (patch, report) = sandbox.fork().write_patch(output).await?;
    let left_out = report.left_out.iter().map(|it| &it.change);
    let lacking: HashSet<&Path> = left_out.chain(&report.omitted).map(|it| &*it.path).collect();
    changed.retain(|it| it.file_kind != FileKind::Directory && !lacking.contains(&*it.path));
    Ok(Preview { patch, changed, left_out: report.left_out, commits: sandbox.bundles().await? })
}

pub fn verb(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Added => "added",
        ChangeKind::Deleted => "deleted",
        _ => "modified",
    }
}
