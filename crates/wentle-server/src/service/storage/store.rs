//! Where a user's files are while the sandbox is in use, and while it is released.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::runtime::Handle;
use wentle::{Error, MountMode, Sandbox, SandboxBuilder, SnapshotFault};
use wentle_cluster::Node;

use super::cleanup;
use super::data_dir::{DataDir, UserDir};
use super::draft_name::is_draft;
use super::key::Key;
use super::loaded::{Destination, LoadedSandbox, SavedChanges};
use super::managed::Shelf;
use crate::service::error::StartError;
use crate::settings::{Mount, Settings, Template};

/// The places where a user expects files to last: a folder's name on the host, and its path in the sandbox.
fn homes_of(user: wentle::User) -> [(&'static str, &'static str); 2] {
    [("workspace", "/workspace"), ("home", user.home().to_str().expect("it is ASCII"))]
}

/// Restoring takes a little more room than it leaves taken.
const ROOM_TO_RESTORE: u64 = 64 << 10;

/// A disk limit that is never reached.
pub(super) const UNLIMITED: u64 = u64::MAX / 2;

pub struct Store {
    builder: SandboxBuilder,
    pub(super) mounts: Vec<Mount>,
    pub(super) data_dir: Option<DataDir>,
    /// Those of [`homes_of`] that are real folders. One that the operator has mounted over is not.
    pub(super) homes: Vec<(&'static str, &'static str)>,
    pub(super) shelf: Shelf,
}

impl Store {
    pub fn new(template: &Template, settings: &Settings) -> Result<Self, StartError> {
        let open =
            |path| DataDir::open(path).map_err(|cause| StartError::DataDir { path: path.into(), cause });
        let data_dir = settings.data_dir.as_deref().map(open).transpose()?;
        let mut homes = Vec::new();
        if let Some(data_dir) = &data_dir {
            check_no_overlap(template, data_dir.path())?;
            let is_covered = |home| template.mounts.iter().any(|it| Path::new(home).starts_with(&it.guest));
            homes.extend(
                homes_of(template.builder.get_user()).into_iter().filter(|(_, guest)| !is_covered(*guest)),
            );
        }
        let shelf = match &data_dir {
            Some(data_dir) => Shelf::Folder(data_dir.managed.clone()),
            None => Shelf::Memory { entries: Default::default(), capacity: settings.limits.users },
        };
        Ok(Self {
            builder: template.builder.clone(),
            mounts: template.mounts.clone(),
            data_dir,
            homes,
            shelf,
        })
    }

    /// Keeps everything in this node's object store instead.
    pub fn on(self, node: Arc<Node>) -> Self {
        Self { shelf: Shelf::Remote(node), ..self }
    }

    /// The operator's grants and limits.
    pub fn builder(&self) -> SandboxBuilder {
        self.builder.clone()
    }

    /// The directories of a sandbox that are real folders in the data folder.
    pub fn persistent_directories(&self) -> Vec<&'static str> {
        self.homes.iter().map(|(_, guest)| *guest).collect()
    }

    /// Makes a user's sandbox, with the files that it had. This blocks.
    pub fn load(&self, user: &[u8]) -> wentle::Result<LoadedSandbox> {
        if let Some(node) = self.node() {
            return self.load_remote(node, user);
        }
        if let Some(key) = Key::of_user(user) {
            return self.load_managed(&key);
        }
        let mut builder = self.builder();
        let Some(data_dir) = &self.data_dir else {
            return Ok(LoadedSandbox::new(builder.build()?, None, Vec::new()));
        };
        let (user_dir, mut notes) = (data_dir.user(user), Vec::new());
        user_dir.prepare()?;
        for (name, guest) in &self.homes {
            let folder = user_dir.folder(name)?;
            for below in self.mounts_below(guest.as_ref()) {
                let moved = cleanup::clear_mount_point(&folder, below)?;
                notes.extend(
                    moved.map(|to| format!("a file in a mount's way is now {guest}/{}", to.display())),
                );
            }
            builder = builder.volume(folder, guest);
        }
        let sandbox = restore(&builder, &user_dir, &mut notes)?;
        let saved = SavedChanges::new(Destination::Views(user_dir.changes()), &sandbox, self.mount_parents());
        Ok(LoadedSandbox::new(sandbox, Some(saved), notes))
    }

    /// Saves what can be saved of a sandbox that has no processes. Returns whether it can now be dropped without
    /// losing a file.
    pub async fn unload(&self, user: &[u8], loaded: &LoadedSandbox) -> wentle::Result<bool> {
        if let Some(key) = Key::of_user(user) {
            return self.unload_managed(&key, loaded).await.map(|()| true);
        }
        if self.node().is_some() {
            loaded.save_changes().await?;
            loaded.close().await;
            return Ok(true);
        }
        let Some(data_dir) = &self.data_dir else { return Ok(!loaded.has_changed()) };
        loaded.save_changes().await?;
        loaded.sandbox.snapshot(data_dir.user(user).released(), None).await.map(|()| true)
    }

    /// The mount points below a directory, from there.
    pub(super) fn mounts_below(&self, directory: &Path) -> impl Iterator<Item = &Path> {
        let within = self.mounts.iter().filter_map(move |mount| mount.guest.strip_prefix(directory).ok());
        within.filter(|below| !below.as_os_str().is_empty())
    }

    pub(super) fn mount_parents(&self) -> Vec<String> {
        let views = self.mounts.iter().filter(|mount| mount.mode == MountMode::CopyOnWrite);
        let inner = views.flat_map(|view| self.mounts_below(&view.guest).map(|below| view.guest.join(below)));
        inner.filter_map(|point: PathBuf| Some(point.parent()?.to_string_lossy().into())).collect()
    }
}

/// Builds from the released sandbox, or else from the saved changes, or else afresh. A snapshot that is not restored in
/// full is set aside.
fn restore(builder: &SandboxBuilder, user_dir: &UserDir, notes: &mut Vec<String>) -> wentle::Result<Sandbox> {
    let (released, changes) = (user_dir.released(), user_dir.changes());
    let mut unusable = Vec::new();
    let mut attempt = |file: &Path, builder: SandboxBuilder, what| match build_to_fit(builder.restore(file)) {
        Err(error) if !matches!(error, Error::HostFile { .. } | Error::Host(_) | Error::MissingMount(_)) => {
            unusable.push((file.to_owned(), what, error));
            Ok(None)
        }
        outcome => outcome.map(Some),
    };
    let mut sandbox = None;
    if released.try_exists()? {
        sandbox = attempt(&released, builder.clone(), "the temporary files, such as those in /tmp,")?;
    }
    if sandbox.is_none() && changes.try_exists()? {
        const WHAT: &str = "the changes in mounted folders";
        sandbox = match attempt(&changes, builder.clone(), WHAT) {
            Err(error @ Error::MissingMount(_)) => {
                let kept = user_dir.set_aside(&changes)?;
                tracing::warn!("{error}; it is also kept as {}", kept.display());
                attempt(&changes, builder.clone().drop_unmounted_changes(true), WHAT)?
            }
            Ok(Some(whole)) => user_dir.undo_set_aside(&changes).map(|()| Some(whole))?,
            outcome => outcome?,
        };
        sandbox.iter().for_each(|sandbox| Handle::current().block_on(remove_drafts(sandbox)));
    }
    // If this fails too, the files were not at fault.
    let sandbox = sandbox.map_or_else(|| builder.clone().build(), Ok)?;
    for (file, what, error) in unusable {
        let kept = user_dir.set_aside(&file)?;
        tracing::warn!("cannot restore a user's files: {error}; it is now {}", kept.display());
        std::fs::remove_file(file)?;
        notes.push(format!("{what} could not be restored; the server's operator has a copy"));
    }
    match std::fs::remove_file(released) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(sandbox),
    }
}

pub(super) fn build_to_fit(builder: SandboxBuilder) -> wentle::Result<Sandbox> {
    fit(builder, SandboxBuilder::build)
}

/// If the disk limit has become too small for what was saved, the sandbox starts with a full disk of that size.
pub(super) fn fit(
    builder: SandboxBuilder,
    build: impl Fn(SandboxBuilder) -> wentle::Result<Sandbox>,
) -> wentle::Result<Sandbox> {
    match build(builder.clone()) {
        Err(Error::Snapshot { fault: SnapshotFault::TooLarge, .. }) => {
            let size = build(builder.clone().disk(UNLIMITED))?.disk_used();
            build(builder.disk(size.saturating_add(ROOM_TO_RESTORE)))
        }
        outcome => outcome,
    }
}

/// Removes the drafts that were being written when the views were saved.
pub(super) async fn remove_drafts(sandbox: &Sandbox) {
    for change in sandbox.changes().await.unwrap_or_default() {
        if change.kind == wentle::ChangeKind::Added && change.path.file_name().is_some_and(is_draft) {
            _ = sandbox.files().remove_file(change.path).await;
        }
    }
}

/// Through a mount that overlaps the data folder, every user would see another's files.
fn check_no_overlap(template: &Template, data_dir: &Path) -> Result<(), StartError> {
    for mount in &template.mounts {
        let host = mount.host.canonicalize().map_err(wentle::Error::from)?;
        if data_dir.starts_with(&host) || host.starts_with(data_dir) {
            return Err(StartError::Setting(format!(
                "the mount of {} overlaps the data folder {}, so users would see each other's files",
                mount.host.display(),
                data_dir.display()
            )));
        }
    }
    Ok(())
}
