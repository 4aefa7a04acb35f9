//! `--diff`: the changes in copy-on-write mounts, as a patch.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wentle::{MountMode, PatchReport, Sandbox};

use crate::grants::Grants;
use crate::say;

/// Refuses a `--diff` that could only ever be empty.
pub fn check(path: Option<&Path>, grants: &Grants) -> Result<()> {
    let has_cow = grants.mounts.iter().any(|mount| mount.mode == MountMode::CopyOnWrite);
    ensure!(path.is_none() || has_cow, "--diff needs a copy-on-write mount: --mount HOST:GUEST:cow");
    Ok(())
}

/// Call this before the work, so that a bad path is not discovered only after it.
pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("--diff {}", path.display()))
}

pub async fn write(sandbox: &Sandbox, file: File) -> Result<PatchReport> {
    Ok(sandbox.write_patch(file).await.context("cannot write the patch")?.1)
}

/// Says what a patch does not carry faithfully.
pub fn warn(report: PatchReport) {
    if let Some(first) = report.omitted.first() {
        let (count, path) = (report.omitted.len(), first.path.display());
        say(format_args!(
            "the patch leaves out {count} changes under .git or to hidden files, such as {path:?}"
        ));
    }
    for change in report.conflicts {
        say(format_args!("{:?} was changed on the host too", change.host_path));
    }
}

/// A patch that is written again and again while a sandbox lives, and is whole at every moment.
pub struct LivePatch {
    path: PathBuf,
    draft: PathBuf,
}

impl LivePatch {
    /// Clients restart their servers unasked, so an earlier patch is kept, as `cp --backup=numbered` would keep it.
    pub fn create(path: &Path) -> Result<Self> {
        let context = || format!("--diff {}", path.display());
        // A link is written through, not replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Ok(earlier) = path.metadata() {
            ensure!(earlier.is_file(), "{}: not a regular file", context());
            let mut backups = (1..).map(|number| path.with_added_extension(format!("~{number}~")));
            if let Some(backup) = backups.find(|backup| !backup.exists()).filter(|_| earlier.len() > 0) {
                fs::rename(&path, &backup).with_context(context)?;
                say(format_args!("the earlier patch is now {}", backup.display()));
            }
        }
        create(&path)?;
        Ok(Self { draft: path.with_added_extension(format!("{}.tmp", std::process::id())), path })
    }

    pub async fn update(&self, sandbox: &Sandbox) -> Result<PatchReport> {
        let outcome = write(sandbox, create(&self.draft)?).await.and_then(|report| {
            fs::rename(&self.draft, &self.path).context("cannot write the patch").map(|()| report)
        });
        outcome.inspect_err(|_| _ = fs::remove_file(&self.draft))
    }
}
