//! Making directories, deleting and moving. Paths are absolute, and a symbolic link is itself what is deleted or moved.

use std::io;
use std::path::Path;

use wentle::{FileKind, Files};

use super::handle::SandboxHandle;
use crate::service::caller::Caller;
use crate::service::error::{Error, ErrorKind, Result, io_kind};
use crate::service::path::split;

/// Also makes the directories above it.
pub async fn make_directory(caller: &Caller, path: &str) -> Result<()> {
    Ok(caller.files().create_dir_all(path).await?)
}

/// Removes a file or a whole tree. Returns whether `path` led to a directory.
pub async fn remove(caller: &Caller, path: &str) -> Result<bool> {
    let files = caller.files();
    files.symlink_metadata(path).await.map_err(|_| Error::not_found("Path not found"))?;
    protect_home(caller, path)?;
    let was_directory = is_directory(&files, path).await;
    files.remove_dir_all(path).await?;
    Ok(was_directory)
}

/// Moves a file or a tree, also to another mount. It replaces nothing.
pub async fn rename(caller: &Caller, source: &str, destination: &str) -> Result<()> {
    let (files, _guard) = (caller.files(), SandboxHandle::of(caller).lock_writes().await);
    files.symlink_metadata(source).await.map_err(|_| Error::not_found("Source path not found"))?;
    if !is_directory(&files, split(destination).0).await {
        return Err(Error::invalid("Destination parent directory not found"));
    }
    if files.symlink_metadata(destination).await.is_ok() {
        return Err(Error::new(ErrorKind::Conflict, "Destination already exists"));
    }
    protect_home(caller, source)?;
    if Path::new(destination).starts_with(source) {
        return Err(Error::invalid(format!("{source} cannot be moved into itself")));
    }
    match files.rename(source, destination).await {
        Err(error) if io_kind(&error) == Some(io::ErrorKind::CrossesDevices) => {
            // It removes the source only once all of it has been copied.
            let mv = caller.sandbox().command("/usr/bin/mv").args(["-nT", "--", source, destination]);
            mv.current_dir("/").max_output(1 << 20).output().await?.into_stdout()?;
        }
        outcome => outcome?,
    }
    Ok(())
}

async fn is_directory(files: &Files, path: &str) -> bool {
    files.metadata(path).await.is_ok_and(|found| found.kind == FileKind::Directory)
}

/// An empty path stands for home, so a bug in a client would delete everything.
fn protect_home(caller: &Caller, path: &str) -> Result<()> {
    match [caller.home(), "/home/user", "/root"].iter().any(|home| Path::new(home).starts_with(path)) {
        true => Err(Error::invalid(format!("{path} holds all of the home directory, and must stay"))),
        false => Ok(()),
    }
}
