//! Keeping managed sandboxes and snapshots: for each, a record that means nothing here, and all of its files.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use wentle::Sandbox;
use wentle_cluster::Node;

use super::key::{Key, Kind};
use super::loaded::{Destination, LoadedSandbox, SavedChanges};
use super::managed_dir::ManagedDir;
use super::remote;
use super::store::{Store, build_to_fit, remove_drafts};
use crate::service::error::{Error, Result};

pub enum Shelf {
    /// It holds at most `capacity` of each kind.
    Memory {
        entries: Mutex<BTreeMap<Key, Entry>>,
        capacity: usize,
    },
    Folder(ManagedDir),
    Remote(Arc<Node>),
}

pub struct Entry {
    record: Bytes,
    /// `None` while they are loaded.
    files: Option<Sandbox>,
}

impl Store {
    /// Stores a record with the files of a sandbox that nothing else uses, in place of any that has the key. `origin` is what
    /// the files were copied from.
    pub async fn create(
        &self,
        key: &Key,
        record: Bytes,
        files: Sandbox,
        origin: Option<&Key>,
    ) -> Result<LoadedSandbox> {
        match &self.shelf {
            Shelf::Memory { entries, capacity } => {
                let mut entries = entries.lock();
                if entries.len() >= *capacity
                    && !entries.contains_key(key)
                    && entries.keys().filter(|it| it.kind == key.kind).count() >= *capacity
                {
                    let kind = key.kind.folder();
                    return Err(Error::limit(format!(
                        "Maximum number of {kind} in memory ({capacity}) reached"
                    )));
                }
                let kept = (key.kind == Kind::Snapshot).then(|| files.fork());
                entries.insert(key.clone(), Entry { record, files: kept });
                Ok(LoadedSandbox::new(files, None, Vec::new()))
            }
            Shelf::Folder(folder) => {
                blocking(folder, key, ManagedDir::prepare).await?;
                files.snapshot(folder.files(key), None).await?;
                self.set_record(key, record).await?;
                Ok(self.saved_in(folder, key, files))
            }
            Shelf::Remote(node) => self.create_remote(node, (key, record), files, origin).await,
        }
    }

    pub async fn record(&self, key: &Key) -> Result<Option<Bytes>> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => Ok(entries.lock().get(key).map(|entry| entry.record.clone())),
            Shelf::Folder(folder) => Ok(blocking(folder, key, ManagedDir::record).await?.map(Bytes::from)),
            Shelf::Remote(node) => remote::record(node, key).await,
        }
    }

    /// Replaces the record of something that exists.
    pub async fn set_record(&self, key: &Key, record: Bytes) -> Result<()> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => {
                entries.lock().entry(key.clone()).and_modify(|entry| entry.record = record);
                Ok(())
            }
            Shelf::Folder(folder) => blocking(folder, key, move |it, key| it.set_record(key, &record)).await,
            Shelf::Remote(node) => remote::set_record(node, key, &record).await,
        }
    }

    /// The ids of one kind, in ascending order. One that is being made or deleted may have no record.
    pub async fn list(&self, kind: Kind) -> Result<Vec<String>> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => {
                Ok(entries.lock().keys().filter(|key| key.kind == kind).map(|key| key.id.clone()).collect())
            }
            Shelf::Folder(folder) => blocking(folder, &kind, |it, kind| it.list(*kind)).await,
            Shelf::Remote(node) => Ok(node.bucket().names(kind.folder()).await?),
        }
    }

    /// A snapshot's files, in a sandbox that is saved nowhere.
    pub async fn copy(&self, key: &Key) -> Result<Option<Sandbox>> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => {
                Ok(entries.lock().get(key).and_then(|entry| entry.files.as_ref()).map(Sandbox::fork))
            }
            Shelf::Folder(folder) => {
                let builder = self.builder();
                let restore = move |folder: &ManagedDir, key: &Key| {
                    let restore =
                        |_| build_to_fit(builder.restore(folder.files(key))).map_err(io::Error::other);
                    folder.record(key)?.map(restore).transpose()
                };
                blocking(folder, key, restore).await
            }
            Shelf::Remote(node) => remote::copy(node, self.builder(), key).await,
        }
    }

    /// Removes a record and its files. A sandbox that is loaded must have been [closed](LoadedSandbox::close).
    pub async fn delete(&self, key: &Key) -> Result<()> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => {
                let _dropped_outside_the_lock = entries.lock().remove(key);
                Ok(())
            }
            Shelf::Folder(folder) => blocking(folder, key, ManagedDir::delete).await,
            Shelf::Remote(node) => remote::delete(node, key).await,
        }
    }

    /// This blocks.
    pub(super) fn load_managed(&self, key: &Key) -> wentle::Result<LoadedSandbox> {
        match &self.shelf {
            Shelf::Memory { entries, .. } => {
                let files = entries.lock().get_mut(key).and_then(|entry| entry.files.take());
                Ok(LoadedSandbox::new(files.ok_or(wentle::Error::SandboxDropped)?, None, Vec::new()))
            }
            Shelf::Folder(folder) => {
                let loaded =
                    self.saved_in(folder, key, build_to_fit(self.builder().restore(folder.files(key)))?);
                Handle::current().block_on(remove_drafts(&loaded.sandbox));
                Ok(loaded)
            }
            Shelf::Remote(node) => self.load_remote(node, &key.user()),
        }
    }

    pub(super) async fn unload_managed(&self, key: &Key, loaded: &LoadedSandbox) -> wentle::Result<()> {
        loaded.save_changes().await?;
        if let Shelf::Memory { entries, .. } = &self.shelf {
            entries.lock().entry(key.clone()).and_modify(|entry| entry.files = Some(loaded.sandbox.fork()));
        }
        loaded.close().await;
        Ok(())
    }

    /// A sandbox whose files are those that the folder has for it.
    fn saved_in(&self, folder: &ManagedDir, key: &Key, sandbox: Sandbox) -> LoadedSandbox {
        let saved =
            SavedChanges::new(Destination::AllFiles(folder.files(key)), &sandbox, self.mount_parents());
        LoadedSandbox::new(sandbox, Some(saved), Vec::new())
    }
}

async fn blocking<A: Clone + Send + 'static, T: Send + 'static>(
    folder: &ManagedDir,
    argument: &A,
    work: impl FnOnce(&ManagedDir, &A) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let (folder, argument) = (folder.clone(), argument.clone());
    let outcome = tokio::task::spawn_blocking(move || work(&folder, &argument)).await;
    outcome.map_err(Error::internal)?.map_err(Error::internal)
}
