//! Bringing a script file from the host into the sandbox, so that `$0` names it there as it does here.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use wentle::SandboxBuilder;

use crate::grants::Grants;

/// Where a script goes if it has no path that the sandbox can share, as when it comes from a pipe.
const FALLBACK_PATH: &str = "/var/script";

/// Makes the script visible in the sandbox, and returns the path by which to run it.
///
/// A script inside a mount is run from there, so that it finds the files beside it. Any other is copied, alone, to the
/// path that it was given by. That path is kept unless it would lead elsewhere in the sandbox.
pub fn install(file: &Path, grants: &Grants, sandbox: SandboxBuilder) -> Result<(SandboxBuilder, PathBuf)> {
    let contents = std::fs::read(file).with_context(|| file.display().to_string())?;
    let real = file.canonicalize().ok().filter(|real| real.is_file() && !file.starts_with("/dev"));
    let as_given = resolve(&Path::new("/workspace").join(&grants.cwd), file);
    let name_for = |path: PathBuf| if as_given.as_ref() == Some(&path) { file.into() } else { path };

    let in_mount = |mount: &crate::grants::Mount| {
        Some(mount.guest.join(real.as_ref()?.strip_prefix(mount.host.canonicalize().ok()?).ok()?))
    };
    if let Some(path) = grants.mounts.iter().find_map(in_mount) {
        return Ok((sandbox, name_for(path)));
    }

    let is_free = |path: &PathBuf| {
        let mounts = grants.mounts.iter().map(|mount| &*mount.guest);
        real.is_some() && !mounts.chain(["/bin", "/proc"].map(Path::new)).any(|taken| path.starts_with(taken))
    };
    let path = [as_given.clone(), real.clone()].into_iter().flatten().find(is_free);
    let path =
        path.unwrap_or_else(|| Path::new(FALLBACK_PATH).join(file.file_name().unwrap_or("script".as_ref())));
    Ok((sandbox.file(&path, contents, 0o755), name_for(path)))
}

/// Where `path` leads from `directory`, unless that depends on a directory that it enters and leaves again.
fn resolve(directory: &Path, path: &Path) -> Option<PathBuf> {
    let (mut resolved, mut descended) = (directory.to_path_buf(), false);
    for component in path.components() {
        match component {
            Component::ParentDir if descended => return None,
            Component::ParentDir => _ = resolved.pop(),
            Component::CurDir => {}
            _ => {
                resolved.push(component);
                descended = true;
            }
        }
    }
    Some(resolved)
}
