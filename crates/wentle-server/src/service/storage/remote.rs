//! Keeping sandboxes in an object store. All of a sandbox's files are in memory while it is loaded.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde_json::value::RawValue;
use wentle::{Sandbox, SandboxBuilder, User};
use wentle_cluster::{Bucket, Change, Handle, Interruption, Location, Node, Record, Source};

use super::data_dir::file_name;
use super::draft_name;
use super::key::{Key, Kind};
use super::loaded::{Destination, LoadedSandbox, SavedChanges};
use super::managed::Shelf;
use super::memo::Memo;
use super::store::{Store, fit, remove_drafts};
use crate::service::error::{Error, Result};

/// Where drafts are looked for, and for how long.
const USUAL_PLACES: [&str; 4] = ["/workspace", "/home/user", "/root", "/tmp"];
const SEARCH_TIME: Duration = Duration::from_secs(5);

/// The name of a user's record. It is that of the user's folder in a data folder.
pub fn user_record(folder: &str) -> String {
    format!("users/{folder}")
}

pub fn managed_record(key: &Key) -> String {
    format!("{}/{}", key.kind.folder(), key.id)
}

impl Store {
    /// `None` without an object store.
    pub fn node(&self) -> Option<&Arc<Node>> {
        if let Shelf::Remote(node) = &self.shelf { Some(node) } else { None }
    }

    /// While this exists, the user's sandbox does not move to another node.
    pub fn handle(&self, user: &[u8]) -> Option<Handle> {
        self.node().map(|node| node.handle(&record_name(user)))
    }

    /// This blocks.
    pub(super) fn load_remote(&self, node: &Arc<Node>, user: &[u8]) -> wentle::Result<LoadedSandbox> {
        let (runtime, handle) = (tokio::runtime::Handle::current(), node.handle(&record_name(user)));
        let record = runtime.block_on(handle.hold()).map_err(io::Error::other)?;
        let memo = match (Key::of_user(user), record.note()) {
            (Some(_), None) => return Err(wentle::Error::SandboxDropped),
            (Some(_), _) => None,
            (None, note) => Some(Memo::parse(note.unwrap_or("{}")).map_err(io::Error::other)?),
        };
        let (sandbox, interruption) =
            (restore(self.builder(), node.bucket(), &record)?, handle.interruption());
        let saved = SavedChanges::new(Destination::Record(handle), &sandbox, self.mount_parents());
        if interruption.is_some() {
            runtime.block_on(self.remove_all_drafts(&sandbox));
        }
        let notes = Vec::from_iter(interruption.map(|it| describe(it).into()));
        Ok(LoadedSandbox::new(sandbox, Some(saved), notes).with_memo(memo))
    }

    /// `origin` is what the files were copied from.
    pub(super) async fn create_remote(
        &self,
        node: &Arc<Node>,
        (key, record): (&Key, Bytes),
        files: Sandbox,
        origin: Option<&Key>,
    ) -> Result<LoadedSandbox> {
        let (handle, origin) = (node.handle(&managed_record(key)), origin.map(managed_record));
        handle.hold().await?;
        handle.save(Change { files: Some(source(files.fork())), origin, note: Some(note(&record)?) }).await?;
        if key.kind == Kind::Snapshot {
            handle.release().await;
            return Ok(LoadedSandbox::new(files, None, Vec::new()));
        }
        let saved = SavedChanges::new(Destination::Record(handle), &files, self.mount_parents());
        Ok(LoadedSandbox::new(files, Some(saved), Vec::new()))
    }

    /// Makes this node the owner of a sandbox, if that exists, so that its record can be kept in memory.
    pub async fn claim(&self, key: &Key) -> Result<()> {
        let Some(handle) = self.handle(&key.user()) else { return Ok(()) };
        match handle.locate().await? {
            Location::Vacant(vacancy) if vacancy.record().is_none_or(|it| !it.has_files()) => return Ok(()),
            Location::Vacant(vacancy) => vacancy.claim().await?,
            Location::Here | Location::There(_) => {}
        }
        Ok(handle.hold().await.map(drop)?)
    }

    /// Stores files that have no record of their own, only so that copies of them need no upload. That is optional.
    pub async fn share(&self, key: &Key, files: &Sandbox) {
        let Some(handle) = self.node().map(|node| node.handle(&managed_record(key))) else { return };
        let save = async {
            match handle.hold().await?.note() {
                Some(_) => Ok(()),
                None => handle.save(Change { files: Some(source(files.fork())), ..Change::default() }).await,
            }
        };
        if let Err(error) = save.await {
            tracing::info!("the template {} is not shared: {error}", key.id);
        }
        handle.release().await;
    }

    /// Removes those that were being written at the last save. In an `rw` mount they may be another user's.
    async fn remove_all_drafts(&self, sandbox: &Sandbox) {
        remove_drafts(sandbox).await;
        let is_mounted = |place| self.mounts.iter().any(|it| Path::new(place).starts_with(&it.guest));
        let places = Vec::from_iter(USUAL_PLACES.into_iter().filter(|place| !is_mounted(*place)));
        if !places.is_empty() {
            let test = ["-xdev", "-type", "f", "-name", &draft_name::pattern(), "-delete"];
            let find = sandbox.command("/usr/bin/find").args(places).args(test).current_dir("/");
            _ = find.user(User::Root).timeout(SEARCH_TIME).output().await;
        }
    }
}

fn record_name(user: &[u8]) -> String {
    Key::of_user(user).map_or_else(|| user_record(&file_name(user)), |key| managed_record(&key))
}

/// From memory if this node holds it.
pub async fn record(node: &Arc<Node>, key: &Key) -> Result<Option<Bytes>> {
    let name = managed_record(key);
    let held = node.handle(&name).record();
    let record = if held.is_some() { held } else { node.bucket().record(&name).await? };
    Ok(record.and_then(|record| Some(Bytes::copy_from_slice(record.note()?.as_bytes()))))
}

pub async fn set_record(node: &Arc<Node>, key: &Key, record: &[u8]) -> Result<()> {
    let handle = node.handle(&managed_record(key));
    if handle.hold().await?.has_files() {
        handle.save(Change { note: Some(note(record)?), ..Change::default() }).await?;
    }
    Ok(())
}

pub async fn copy(node: &Node, builder: SandboxBuilder, key: &Key) -> Result<Option<Sandbox>> {
    let bucket = node.bucket().clone();
    let Some(record) = bucket.record(&managed_record(key)).await?.filter(|it| it.note().is_some()) else {
        return Ok(None);
    };
    let restored = tokio::task::spawn_blocking(move || restore(builder, &bucket, &record)).await;
    Ok(Some(restored.map_err(Error::internal)??))
}

/// A snapshot's name may be used again, so its record stays, empty.
pub async fn delete(node: &Arc<Node>, key: &Key) -> Result<()> {
    let handle = node.handle(&managed_record(key));
    handle.hold().await?;
    match key.kind {
        Kind::Sandbox => handle.delete().await?,
        Kind::Snapshot => handle.clear().await?,
    }
    handle.release().await;
    Ok(())
}

/// The files of a sandbox that nothing else uses.
pub fn source(files: Sandbox) -> Source {
    Arc::new(move |[tree, contents]| files.write_split(tree, contents))
}

pub fn note(json: &[u8]) -> Result<Box<RawValue>> {
    serde_json::from_slice(json).map_err(Error::internal)
}

/// What a user is told.
pub fn describe(interruption: Interruption) -> &'static str {
    match interruption {
        Interruption::Lost => {
            "the node that ran this sandbox was lost, and its processes and shells with it; \
             the files are as they were last saved"
        }
        Interruption::Stopped => {
            "the node that ran this sandbox was stopped, which ended its processes and shells; the files are intact"
        }
    }
}

/// This blocks.
fn restore(builder: SandboxBuilder, bucket: &Bucket, record: &Record) -> wentle::Result<Sandbox> {
    fit(builder, |builder| match record.download(bucket) {
        Some([mut tree, mut contents]) => builder.build_from_split(&mut tree, &mut contents),
        None => builder.build(),
    })
}
