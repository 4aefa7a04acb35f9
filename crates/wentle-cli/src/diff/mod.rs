//! `--diff`: the work in copy-on-write mounts, as a patch, with bundles and left-out files beside it.

mod live;
mod outcome;
mod store;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::executor::block_on;
use wentle::{Bundles, MountMode, Sandbox, SandboxBuilder};

pub use self::live::LiveDiff;
pub use self::outcome::Outcome;
use self::store::Store;
use crate::grants::Grants;

pub struct Diff {
    /// Where the patch goes if that is no regular file. The store is then only for what goes beside it.
    stream: Option<File>,
    store: Store,
    /// The mounts' paths in the sandbox. With one, left-out files are named from its top.
    views: Vec<PathBuf>,
}

/// Refuses a `--diff` that could only ever be empty, and keeps its files out of the views, where `git clean` or
/// `git add` would make them part of the work.
pub fn prepare(path: Option<&Path>, grants: &Grants, sandbox: SandboxBuilder) -> Result<SandboxBuilder> {
    let Some(path) = path else { return Ok(sandbox) };
    let mut views = grants.mounts.iter().filter(|mount| mount.mode == MountMode::CopyOnWrite).peekable();
    ensure!(views.peek().is_some(), "--diff needs a copy-on-write mount: --mount HOST:GUEST:cow");
    if !Diff::can_rewrite(path) {
        return Ok(sandbox);
    }
    let path = store::resolve(path).with_context(|| format!("--diff {}", path.display()))?;
    let is_in_view = views.any(|mount| mount.host.canonicalize().is_ok_and(|host| path.starts_with(host)));
    Ok(store::globs(&path).filter(|_| is_in_view).fold(sandbox, SandboxBuilder::exclude_from_views))
}

impl Diff {
    pub fn can_rewrite(path: &Path) -> bool {
        // These may lead to a regular file, which others have open.
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
        !is_descriptor && path.metadata().ok().is_none_or(|metadata| metadata.is_file())
    }

    /// Call this before the work, so that a bad path is not discovered only after it.
    pub fn create(path: &Path, grants: &Grants) -> Result<Self> {
        let views = grants.mounts.iter().filter(|mount| mount.mode == MountMode::CopyOnWrite);
        let views = views.map(|mount| mount.guest.clone()).collect();
        let create = || {
            if !Self::can_rewrite(path) {
                let stream = File::options().append(true).open(path)?;
                return Ok(Self { stream: Some(stream), store: Store::temporary(), views });
            }
            Store::claim(store::resolve(path)?).map(|store| Self { stream: None, store, views })
        };
        create().with_context(|| format!("--diff {}", path.display()))
    }

    /// Writes all that the sandbox has done so far. This blocks.
    pub fn write(&mut self, sandbox: &Sandbox) -> Result<Outcome> {
        let mut write = || {
            let (output, draft) = match &self.stream {
                Some(stream) => (stream.try_clone()?, None),
                None => self.store.draft().and_then(|draft| Ok((draft.file.try_clone()?, Some(draft))))?,
            };
            let (_, report) = block_on(sandbox.write_patch(output))?;
            // Looking for bundles compares the views again, so first see whether there can be any.
            let bundles =
                if report.omitted.is_empty() { Ok(Bundles::default()) } else { block_on(sandbox.bundles()) };
            let mut outcome = Outcome::new(report, bundles, &self.views);
            self.store.publish(draft, &mut outcome)?;
            anyhow::Ok(outcome)
        };
        write().context("cannot write the patch")
    }
}
