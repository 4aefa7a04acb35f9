//! Saving a file whole or not at all: the new contents go into a draft, which then takes the file's place.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::json;
use tokio::io::AsyncWriteExt;
use wentle::{ExtendedAttributes, FileKind, FileWriter, Files, Metadata};

use super::handle::{SandboxHandle, WriteGuard};
use super::tool::FileTool;
use crate::service::error::{Error, Result, io_kind};
use crate::service::storage::draft_name;

const OWNER_MAY_WRITE: u32 = 0o200;
const MAX_LINKS: usize = 40;

/// A file's next contents. Dropping it leaves the file as it was.
pub struct Draft {
    temp: TempFile,
    writer: FileWriter,
    size: u64,
    /// As the request named it.
    path: String,
    /// The name that the draft takes. `None` if it must be copied into the file instead.
    new_name: Option<PathBuf>,
}

/// A file that has been written.
pub struct Saved {
    /// As the request named it.
    pub path: String,
    pub size: u64,
}

/// A file that is removed on drop, unless its path has been taken.
struct TempFile {
    handle: SandboxHandle,
    path: Option<PathBuf>,
}

impl Draft {
    /// Prepares to replace or create a file, and makes the folders above it.
    pub async fn begin(handle: &SandboxHandle, path: &str) -> Result<Self> {
        let files = handle.files();
        // If a file is in the way, the next step gives the better message.
        if let Some(folder) = Path::new(path).parent().filter(|folder| !folder.as_os_str().is_empty())
            && files.metadata(folder).await.is_err()
        {
            files.create_dir_all(folder).await?;
            for above in handle.sandbox.current_dir().join(folder).ancestors().skip(1) {
                sync_folder(&files, above).await?;
            }
        }
        let (real, old) = follow_links(&files, path).await?;
        // A new file would break the old one's hard links, and would bypass its permissions.
        let can_swap =
            |old: &Metadata| old.links == 1 && old.uid == handle.user.id() && old.mode & OWNER_MAY_WRITE != 0;
        if old.as_ref().is_none_or(can_swap) {
            match TempFile::like(handle, &real, old.as_ref()).await {
                Ok(created) => return Ok(Self::new(created, path, Some(real))),
                Err(error) if old.is_some() && io_kind(&error) == Some(ErrorKind::PermissionDenied) => {}
                Err(error) => return Err(with_path(path, error)),
            }
        }
        let created = TempFile::create(handle, "/tmp".as_ref(), None).await;
        Ok(Self::new(created.map_err(|error| with_path(path, error))?, path, None))
    }

    fn new((temp, writer): (TempFile, FileWriter), path: &str, new_name: Option<PathBuf>) -> Self {
        Self { temp, writer, size: 0, path: path.into(), new_name }
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.size += bytes.len() as u64;
        self.writer.write_all(bytes).await.map_err(|cause| file_error(&self.path, cause))
    }

    /// Makes `new` the file's only extended attributes whose names start with `prefix`. If the draft must be copied into
    /// the file, this takes effect at once.
    pub async fn replace_attributes(&self, prefix: &str, new: &ExtendedAttributes) -> Result<()> {
        let draft = self.temp.path.as_deref().filter(|_| self.new_name.is_some());
        let (files, path) = (self.temp.handle.files(), draft.unwrap_or(self.path.as_ref()));
        let replace = async {
            let mut attributes = match files.metadata(path).await?.has_extended_attributes {
                true => files.extended_attributes(path).await?,
                false if new.is_empty() => return Ok(()),
                false => ExtendedAttributes::new(),
            };
            attributes.retain(|name, _| !name.as_encoded_bytes().starts_with(prefix.as_bytes()));
            attributes.extend(new.clone());
            files.set_extended_attributes(path, attributes).await
        };
        replace.await.map_err(|error| match io_kind(&error) {
            Some(ErrorKind::Unsupported) => {
                Error::invalid(format!("{}: A file in a mount can have no metadata", self.path))
            }
            _ => with_path(&self.path, error),
        })
    }

    /// Puts it in place. Once begun, that is finished even if the client hangs up.
    pub async fn save(self, guard: WriteGuard) -> Result<Saved> {
        let tasks = self.temp.handle.tasks.clone();
        let save = async move {
            let _guard = guard;
            self.finish().await
        };
        tasks.spawn(save).await.map_err(Error::internal)?
    }

    /// As [`Self::save`], for a task that has the guard and is never dropped.
    pub(super) async fn finish(mut self) -> Result<Saved> {
        let outcome = self.put_in_place().await.map(|()| Saved { path: self.path.clone(), size: self.size });
        self.remove().await;
        outcome
    }

    /// Removes it because of `error`. Unlike a drop, this waits until its room is free.
    pub(super) async fn discard(self, error: Error) -> Result<Saved> {
        self.remove().await;
        Err(error)
    }

    async fn remove(self) {
        let Self { mut temp, writer, .. } = self;
        drop(writer);
        if let Some(draft) = temp.path.take() {
            _ = temp.handle.files().remove_file(draft).await;
        }
    }

    async fn put_in_place(&mut self) -> Result<()> {
        self.writer.sync_all().await.map_err(|cause| file_error(&self.path, cause))?;
        let TempFile { handle, path: Some(draft) } = &self.temp else { return Ok(()) };
        let Some(new_name) = &self.new_name else {
            let request = json!({ "path": handle.absolute(&self.path), "draft": draft.to_string_lossy() });
            return FileTool::run_to_end(handle, "overwrite", request, Vec::new()).await;
        };
        let files = handle.files();
        files.rename(draft, new_name).await.map_err(|error| with_path(&self.path, error))?;
        self.temp.path = None;
        sync_folder(&files, &new_name.with_file_name(".")).await
    }
}

impl TempFile {
    /// One beside `path`, with the mode and the extended attributes of the `old` file there.
    async fn like(
        handle: &SandboxHandle,
        path: &Path,
        old: Option<&Metadata>,
    ) -> wentle::Result<(Self, FileWriter)> {
        let (temp, writer) =
            Self::create(handle, path.parent().unwrap_or(path), old.map(|old| old.mode)).await?;
        if let Some(draft) = temp.path.as_ref().filter(|_| old.is_some_and(|old| old.has_extended_attributes))
        {
            let files = handle.files();
            files.set_extended_attributes(draft, files.extended_attributes(path).await?).await?;
        }
        Ok((temp, writer))
    }

    async fn create(
        handle: &SandboxHandle,
        folder: &Path,
        mode: Option<u32>,
    ) -> wentle::Result<(Self, FileWriter)> {
        let name = draft_name::generate()?;
        match Self::create_at(handle, folder.join(format!(".{name}")), mode).await {
            // Where dot files are hidden, none can be made.
            Err(error) if io_kind(&error) == Some(ErrorKind::PermissionDenied) => {
                Self::create_at(handle, folder.join(name), mode).await
            }
            outcome => outcome,
        }
    }

    async fn create_at(
        handle: &SandboxHandle,
        path: PathBuf,
        mode: Option<u32>,
    ) -> wentle::Result<(Self, FileWriter)> {
        let temp = Self { handle: handle.clone(), path: Some(path.clone()) };
        let writer = handle.files().create(&path).await?;
        if let Some(mode) = mode {
            handle.files().set_mode(&path, mode).await?;
        }
        Ok((temp, writer))
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        if let Some(path) = self.path.take() {
            let handle = self.handle.clone();
            self.handle.tasks.spawn(async move { handle.files().remove_file(path).await });
        }
    }
}

/// The name at which symbolic links from `path` end, and the regular file that is there, if any.
async fn follow_links(files: &Files, path: &str) -> Result<(PathBuf, Option<Metadata>)> {
    let refuse = |why| Err(Error::invalid(format!("{path}: {why}")));
    let mut real = PathBuf::from(path);
    for _ in 0..MAX_LINKS {
        let found = match files.symlink_metadata(&real).await {
            Err(error) if io_kind(&error) == Some(ErrorKind::NotFound) => return Ok((real, None)),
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
async fn sync_folder(files: &Files, folder: &Path) -> Result<()> {
    match files.sync_dir(folder).await {
        Err(error) if io_kind(&error) != Some(ErrorKind::PermissionDenied) => Err(error.into()),
        _ => Ok(()),
    }
}

fn file_error(path: &str, cause: io::Error) -> Error {
    wentle::Error::File { path: path.into(), cause }.into()
}

/// Names the file that was asked for, in place of its draft.
fn with_path(path: &str, error: wentle::Error) -> Error {
    match error {
        wentle::Error::File { cause, .. } => file_error(path, cause),
        other => other.into(),
    }
}
