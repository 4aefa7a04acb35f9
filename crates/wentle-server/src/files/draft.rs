//! Saving a file whole or not at all: the new contents go into a draft, which then takes the file's place.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use wentle::{FileKind, FileWriter, Files, Metadata};

use super::guest::Guest;
use super::{Site, Turn, cause};
use crate::error::{ApiError, ApiResult};
use crate::hex;

const USER_ID: u32 = 1000;
const OWNER_MAY_WRITE: u32 = 0o200;
const MAX_LINKS: usize = 40;

/// A draft's name is this and a random tag in hexadecimal, after a dot where that is allowed.
const PREFIX: &str = "wentle-draft-";
const TAG_BYTES: usize = 8;

pub fn is_draft(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    let tag = name.strip_prefix('.').unwrap_or(name).strip_prefix(PREFIX);
    tag.is_some_and(|tag| tag.len() == 2 * TAG_BYTES && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// A file's next contents. Dropping it leaves the file as it was.
pub struct Draft {
    scratch: Scratch,
    writer: FileWriter,
    size: u64,
    /// As the request named it.
    path: String,
    /// The name that the draft takes. `None` if it must be copied into the file instead.
    new_name: Option<PathBuf>,
}

/// A file that is removed unless it has been given away.
struct Scratch {
    site: Site,
    path: Option<PathBuf>,
}

impl Draft {
    /// Prepares to replace or create a file, and makes the folders above it.
    pub async fn begin(site: &Site, path: &str) -> ApiResult<Self> {
        let files = site.sandbox.files();
        // If a file is in the way, the next step gives the better message.
        if let Some(folder) = Path::new(path).parent().filter(|folder| !folder.as_os_str().is_empty())
            && files.metadata(folder).await.is_err()
        {
            files.create_dir_all(folder).await?;
            for above in site.sandbox.current_dir().join(folder).ancestors().skip(1) {
                sync_folder(&files, above).await?;
            }
        }
        let (real, old) = follow_links(&files, path).await?;
        // A new file would part from the old one's other names, and would get round its permissions.
        let can_swap =
            |old: &Metadata| old.links == 1 && old.uid == USER_ID && old.mode & OWNER_MAY_WRITE != 0;
        if old.as_ref().is_none_or(can_swap) {
            let mode = old.as_ref().map(|old| old.mode);
            match Scratch::create(site, real.parent().unwrap_or(&real), mode).await {
                Ok(created) => return Ok(Self::new(created, path, Some(real))),
                Err(error) if old.is_some() && cause(&error) == Some(ErrorKind::PermissionDenied) => {}
                Err(error) => return Err(blame(path, error)),
            }
        }
        let created = Scratch::create(site, "/tmp".as_ref(), None).await;
        Ok(Self::new(created.map_err(|error| blame(path, error))?, path, None))
    }

    fn new((scratch, writer): (Scratch, FileWriter), path: &str, new_name: Option<PathBuf>) -> Self {
        Self { scratch, writer, size: 0, path: path.into(), new_name }
    }

    pub async fn write(&mut self, bytes: &[u8]) -> ApiResult<()> {
        self.size += bytes.len() as u64;
        self.writer.write_all(bytes).await.map_err(|cause| failure(&self.path, cause))
    }

    /// Puts it in place, and returns the reply. Once begun, that is finished even if the client hangs up.
    pub async fn save(self, turn: Turn) -> ApiResult<Value> {
        let tasks = self.scratch.site.tasks.clone();
        let save = async move {
            let _turn = turn;
            self.finish().await
        };
        tasks.spawn(save).await.map_err(ApiError::internal)?
    }

    /// As [`Self::save`], for a task that has the turn and is never dropped.
    pub async fn finish(mut self) -> ApiResult<Value> {
        let outcome = self.put_in_place().await.map(|()| json!({ "path": self.path, "size": self.size }));
        self.remove().await;
        outcome
    }

    /// Gives it up because of `error`. Unlike a drop, this waits until its room is free.
    pub async fn discard(self, error: ApiError) -> ApiResult<Value> {
        self.remove().await;
        Err(error)
    }

    async fn remove(self) {
        let Self { mut scratch, writer, .. } = self;
        drop(writer);
        if let Some(draft) = scratch.path.take() {
            _ = scratch.site.sandbox.files().remove_file(draft).await;
        }
    }

    async fn put_in_place(&mut self) -> ApiResult<()> {
        self.writer.sync_all().await.map_err(|cause| failure(&self.path, cause))?;
        let Scratch { site, path: Some(draft) } = &self.scratch else { return Ok(()) };
        let Some(new_name) = &self.new_name else {
            let request = json!({ "path": site.absolute(&self.path), "draft": draft.to_string_lossy() });
            return Guest::run_to_end(site, "overwrite", request, Vec::new()).await;
        };
        let files = site.sandbox.files();
        files.rename(draft, new_name).await.map_err(|error| blame(&self.path, error))?;
        self.scratch.path = None;
        sync_folder(&files, &new_name.with_file_name(".")).await
    }
}

impl Scratch {
    async fn create(site: &Site, folder: &Path, mode: Option<u32>) -> wentle::Result<(Self, FileWriter)> {
        let name = format!("{PREFIX}{}", hex::random(TAG_BYTES)?);
        match Self::create_at(site, folder.join(format!(".{name}")), mode).await {
            // Where dot files are hidden, none can be made.
            Err(error) if cause(&error) == Some(ErrorKind::PermissionDenied) => {
                Self::create_at(site, folder.join(name), mode).await
            }
            outcome => outcome,
        }
    }

    async fn create_at(site: &Site, path: PathBuf, mode: Option<u32>) -> wentle::Result<(Self, FileWriter)> {
        let scratch = Self { site: site.clone(), path: Some(path.clone()) };
        let writer = site.sandbox.files().create(&path).await?;
        if let Some(mode) = mode {
            site.sandbox.files().set_mode(&path, mode).await?;
        }
        Ok((scratch, writer))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(path) = self.path.take() {
            let site = self.site.clone();
            self.site.tasks.spawn(async move { site.sandbox.files().remove_file(path).await });
        }
    }
}

/// The name at which symbolic links from `path` end, and the regular file that is there, if any.
async fn follow_links(files: &Files, path: &str) -> ApiResult<(PathBuf, Option<Metadata>)> {
    let refuse = |why| Err(ApiError::bad_request(format!("{path}: {why}")));
    let mut real = PathBuf::from(path);
    for _ in 0..MAX_LINKS {
        let found = match files.symlink_metadata(&real).await {
            Err(error) if cause(&error) == Some(ErrorKind::NotFound) => return Ok((real, None)),
            found => found?,
        };
        match found.kind {
            FileKind::File => return Ok((real, Some(found))),
            FileKind::Symlink => real = real.with_file_name(files.read_link(&real).await?),
            FileKind::Directory => return refuse("Is a directory"),
            _ => return refuse("Not a regular file"),
        }
    }
    refuse("Too many levels of symbolic links")
}

/// A folder that may be written to and not read cannot be synced.
async fn sync_folder(files: &Files, folder: &Path) -> ApiResult<()> {
    match files.sync_dir(folder).await {
        Err(error) if cause(&error) != Some(ErrorKind::PermissionDenied) => Err(error.into()),
        _ => Ok(()),
    }
}

fn failure(path: &str, cause: io::Error) -> ApiError {
    wentle::Error::File { path: path.into(), cause }.into()
}

/// Names the file that was asked for, in place of its draft.
fn blame(path: &str, error: wentle::Error) -> ApiError {
    match error {
        wentle::Error::File { cause, .. } => failure(path, cause),
        other => other.into(),
    }
}
