//! Copying a data folder into an object store.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use wentle::{Sandbox, User};
use wentle_cluster::{Bucket, Change, Node, Role};

use super::data_dir::{DataDir, UserDir};
use super::key::{Key, Kind};
use super::remote::{self, managed_record, user_record};
use super::store::{Store, UNLIMITED};
use crate::service::error::StartError;
use crate::settings::{Settings, Template};

/// Each is in memory, whole, while it is copied.
const PARALLEL: usize = 4;

/// Where a user's folders are mounted meanwhile. A mount leaves no trace in what is saved.
const STAGE: &str = "/.wentle-import";

/// An import has no Lease, so this only paces an idle heartbeat.
const LEASE_TIME: Duration = Duration::from_secs(60);

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What became of one user, sandbox or snapshot.
#[derive(Debug)]
pub enum Imported {
    /// It is in the store now.
    Copied,
    /// The store already had files under its name, and keeps those.
    Skipped,
    /// It is not in the store, for this reason.
    Failed(String),
}

enum Item {
    User(String),
    Managed(Key),
}

/// Copies every user, sandbox and snapshot from a data folder that no server is using to the store at `url`, and reports
/// on each by the name of its record. `template` must have the server's mounts. It can be run again after a failure.
pub async fn import(
    template: &Template,
    folder: &Path,
    url: &str,
    mut report: impl FnMut(&str, Imported),
) -> Result<(), StartError> {
    let unusable = |cause| StartError::DataDir { path: folder.into(), cause };
    if !DataDir::exists(folder) {
        return Err(unusable(io::Error::other("no server has used it")));
    }
    let settings = Settings { data_dir: Some(folder.into()), ..Settings::new("") };
    let store = Arc::new(Store::new(template, &settings)?);
    let mut items =
        Vec::from_iter(store.folder().user_names().map_err(unusable)?.into_iter().map(Item::User));
    for kind in Kind::ALL {
        let ids = store.folder().managed.list(kind).map_err(unusable)?;
        items.extend(ids.into_iter().map(|id| Item::Managed(Key { kind, id })));
    }
    let bucket = Bucket::from_url(url).map_err(StartError::Store)?;
    let node = Node::join(bucket, Role::Visitor, LEASE_TIME).await.map_err(StartError::Store)?;
    let copy = async |item: Item| {
        let name = match &item {
            Item::User(folder) => user_record(folder),
            Item::Managed(key) => managed_record(key),
        };
        let outcome = copy(&store, &node, &name, item).await;
        (name, outcome.unwrap_or_else(|error| Imported::Failed(error.to_string())))
    };
    let mut outcomes = stream::iter(items).map(copy).buffered(PARALLEL);
    while let Some((name, outcome)) = outcomes.next().await {
        report(&name, outcome);
    }
    node.release_all().await;
    Ok(())
}

async fn copy(store: &Arc<Store>, node: &Arc<Node>, name: &str, item: Item) -> Result<Imported, Failure> {
    if node.bucket().record(name).await?.is_some_and(|record| record.has_files()) {
        return Ok(Imported::Skipped);
    }
    let store = store.clone();
    let change = tokio::task::spawn_blocking(move || store.read(&item)).await??;
    let handle = node.handle(name);
    if handle.hold().await?.has_files() {
        return Ok(Imported::Skipped);
    }
    handle.save(change).await?;
    handle.release().await;
    Ok(Imported::Copied)
}

impl Store {
    fn folder(&self) -> &DataDir {
        self.data_dir.as_ref().expect("an import has a data folder")
    }

    /// This blocks.
    fn read(&self, item: &Item) -> Result<Change, Failure> {
        let (files, note) = match item {
            Item::User(name) => (self.read_user(&self.folder().user_named(name))?, None),
            Item::Managed(key) => {
                let managed = &self.folder().managed;
                let record = managed.record(key)?.ok_or("it has no record")?;
                let files = self.builder().disk(UNLIMITED).restore(managed.files(key)).build()?;
                (files, Some(serde_json::from_slice(&record)?))
            }
        };
        Ok(Change { files: Some(remote::source(files)), note, origin: None })
    }

    /// A sandbox that has the user's changes in views, and in memory what was in real folders.
    fn read_user(&self, user: &UserDir) -> Result<Sandbox, Failure> {
        user.prepare()?;
        let mut builder = self.builder().disk(UNLIMITED).timeout(None).cpu_time(None);
        if user.changes().try_exists()? {
            builder = builder.restore(user.changes());
        }
        for (name, _) in &self.homes {
            builder = builder.volume(user.folder(name)?, Path::new(STAGE).join(name));
        }
        let sandbox = builder.build()?;
        for (name, guest) in &self.homes {
            self.copy_tree(&sandbox, &user.folder(name)?, &Path::new(STAGE).join(name), guest.as_ref())?;
        }
        Ok(sandbox)
    }

    /// Copies the directory that is `host` and `from` into `to`, but nothing into a mount.
    fn copy_tree(&self, sandbox: &Sandbox, host: &Path, from: &Path, to: &Path) -> Result<(), Failure> {
        let mut sources = vec![from.join(".")];
        if self.mounts_below(to).next().is_some() {
            sources.clear();
            for entry in host.read_dir()? {
                let entry = entry?;
                let (name, is_dir) = (entry.file_name(), entry.file_type()?.is_dir());
                let is_covered = self.mounts.iter().any(|mount| mount.guest == to.join(&name));
                if !is_covered && self.mounts_below(&to.join(&name)).next().is_none() {
                    sources.push(from.join(name));
                } else if !is_dir || is_covered && entry.path().read_dir()?.next().is_some() {
                    return Err(format!("a mount would hide {}", entry.path().display()).into());
                } else if !is_covered {
                    self.copy_tree(sandbox, &entry.path(), &from.join(&name), &to.join(&name))?;
                }
            }
        }
        if sources.is_empty() { Ok(()) } else { run_cp(sandbox, sources, to) }
    }
}

fn run_cp(sandbox: &Sandbox, sources: Vec<PathBuf>, to: &Path) -> Result<(), Failure> {
    let cp = sandbox.command("/usr/bin/cp").args([OsStr::new("-at"), to.as_ref()]).args(sources);
    let output = tokio::runtime::Handle::current().block_on(cp.user(User::Root).current_dir("/").output())?;
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).trim_end().replace(STAGE, "").into()),
    }
}
