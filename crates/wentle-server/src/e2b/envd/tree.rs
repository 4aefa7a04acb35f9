//! Listing a directory to some depth, in bounded memory.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wentle::{FileKind, Metadata};

use super::access::Access;
use crate::e2b::fault::{Fault, Result};
use crate::service::is_draft;

/// The bytes that all of a sandbox's listings may take at once, those of its watchers included.
const ROOM: usize = 64 << 20;

/// What an entry is reckoned to take, apart from its path.
const ENTRY_SIZE: usize = 256;

pub struct Tree {
    /// By their paths from the top, so each directory comes just before what it holds.
    pub entries: BTreeMap<PathBuf, Metadata>,
    pub room: OwnedSemaphorePermit,
}

struct Room(Arc<Semaphore>);

impl Default for Room {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(ROOM)))
    }
}

impl Tree {
    /// Follows no link below the top. A directory there that cannot be read counts as empty.
    pub async fn read(access: &Access, top: &str, depth: u32) -> Result<Self> {
        let (files, free) = (access.files(), access.sandbox.caller.lease().state::<Room>().0.clone());
        let take = |path_length: usize| take_room(&free, ENTRY_SIZE + path_length, top);
        if files.metadata(top).await?.kind != FileKind::Directory {
            return Err(Fault::invalid(format!("{top} is not a directory")));
        }
        let mut tree = Self { entries: BTreeMap::new(), room: take(top.len())? };
        let mut unread = vec![(PathBuf::new(), 1)];
        while let Some((directory, level)) = unread.pop() {
            let listing = match files.read_dir(PathBuf::from(top).join(&directory)).await {
                Err(error) if level == 1 => return Err(error.into()),
                listing => listing.unwrap_or_default(),
            };
            for entry in listing.into_iter().filter(|entry| !is_draft(&entry.name)) {
                let path = directory.join(entry.name);
                tree.room.merge(take(top.len() + 2 * path.as_os_str().len())?);
                if entry.metadata.kind == FileKind::Directory && level < depth {
                    unread.push((path.clone(), level + 1));
                }
                tree.entries.insert(path, entry.metadata);
            }
        }
        Ok(tree)
    }
}

/// Takes more room for the listing of `top`.
pub fn take_room(free: &Arc<Semaphore>, bytes: usize, top: &str) -> Result<OwnedSemaphorePermit> {
    let message = || format!("{top} has too many files to list or watch: choose a directory below it");
    let room = free.clone().try_acquire_many_owned(bytes as u32);
    room.map_err(|_| Fault::new(StatusCode::PAYLOAD_TOO_LARGE, message()))
}
