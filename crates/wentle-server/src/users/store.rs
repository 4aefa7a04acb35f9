//! Where a user's files are while the sandbox is in use, and while it is released.

use std::path::Path;

use wentle::{Sandbox, SandboxBuilder};

use super::data_dir::DataDir;
use crate::error::StartError;
use crate::settings::Template;

/// The places where a user expects files to last: a folder's name on the host, and its path in the sandbox.
const HOMES: [(&str, &str); 2] = [("workspace", "/workspace"), ("home", "/home/user")];

pub struct Store {
    builder: SandboxBuilder,
    data_dir: Option<DataDir>,
    /// Those of [`HOMES`] that are real folders. One that the operator has mounted over is not.
    homes: Vec<(&'static str, &'static str)>,
    /// What a sandbox has on its disk before its user has done anything.
    unused_size: u64,
}

impl Store {
    /// `unused` is a new sandbox from the template.
    pub fn new(template: &Template, unused: &Sandbox, data_dir: Option<&Path>) -> Result<Self, StartError> {
        let open =
            |path| DataDir::open(path).map_err(|cause| StartError::DataDir { path: path.into(), cause });
        let data_dir = data_dir.map(open).transpose()?;
        let mut homes = Vec::new();
        if let Some(data_dir) = &data_dir {
            check_apart(template, data_dir.path())?;
            let is_covered = |home| template.mounts.iter().any(|it| Path::new(home).starts_with(&it.guest));
            homes.extend(HOMES.into_iter().filter(|(_, guest)| !is_covered(*guest)));
        }
        Ok(Self { builder: template.builder.clone(), data_dir, homes, unused_size: unused.disk_used() })
    }

    /// The directories of a sandbox whose files outlive the server.
    pub fn lasting(&self) -> Vec<&'static str> {
        self.homes.iter().map(|(_, guest)| *guest).collect()
    }

    /// Makes a user's sandbox, with the files that it had. This blocks.
    pub fn open(&self, user: &[u8]) -> wentle::Result<Sandbox> {
        let mut builder = self.builder.clone();
        let Some(data_dir) = &self.data_dir else { return builder.build() };
        for (name, guest) in &self.homes {
            builder = builder.volume(data_dir.folder(user, name)?, guest);
        }
        let snapshot = data_dir.snapshot(user);
        let was_released = snapshot.try_exists()?;
        if was_released {
            builder = builder.restore(&snapshot);
        }
        if !self.homes.is_empty() {
            data_dir.tidy(user)?;
        }
        let sandbox = builder.build()?;
        if was_released {
            std::fs::remove_file(snapshot)?;
        }
        Ok(sandbox)
    }

    /// Saves what can be saved of a sandbox that has no processes. Returns whether it can now be dropped without
    /// losing a file.
    pub async fn put_away(&self, user: &[u8], sandbox: &Sandbox) -> wentle::Result<bool> {
        if !sandbox.changes().await?.is_empty() {
            return Ok(false);
        }
        match &self.data_dir {
            Some(data_dir) => sandbox.snapshot(data_dir.snapshot(user), None).await.map(|()| true),
            None => Ok(sandbox.disk_used() <= self.unused_size),
        }
    }
}

/// Through a mount that overlaps the data folder, every user would see another's files.
fn check_apart(template: &Template, data_dir: &Path) -> Result<(), StartError> {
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
