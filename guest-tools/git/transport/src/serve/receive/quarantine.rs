//! A pushed pack is kept apart until it has been accepted, so that a refused push leaves nothing.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use git_pack::{Checks, Incoming};
use git_repo::files::{self, Temporary};
use git_repo::{Context, ObjectId, Repo, Result, fatal};

/// A directory of objects that goes when this is dropped. After a kill, `prune` removes it.
pub struct Quarantine {
    pub directory: PathBuf,
    pack: PathBuf,
    /// The new objects, if they are to be unpacked.
    loose: Option<Vec<ObjectId>>,
}

impl Quarantine {
    /// Reads a pack, and lets `repo` see its objects.
    pub fn receive(repo: &mut Repo, input: &mut dyn Read) -> Result<Self> {
        let home = repo.objects.directory().canonicalize()?;
        let mut incoming = Incoming::receive(input, &home.join("pack"), Some(&repo.objects))?;
        if repo
            .config
            .integer("receive.maxInputSize")?
            .is_some_and(|most| (1..incoming.scan.end as i64).contains(&most))
        {
            return Err(fatal!("pack exceeds maximum allowed size"));
        }
        if let Some(checks) = Checks::for_transfer(&repo.config, "receive")? {
            incoming.check(&repo.objects, &checks)?;
        }
        let directory = home.join(files::unique_name(files::TEMPORARY_OBJECT));
        let mut quarantine = Self { directory, pack: PathBuf::new(), loose: None };
        if incoming.is_small(&repo.config, "receive")? {
            let loose = quarantine.loose.insert(Vec::new());
            for id in incoming.scan.entries.iter().map(|entry| entry.row.id) {
                loose.extend((!repo.objects.contains(id)?).then_some(id));
            }
        }
        let prefix = quarantine.directory.join("pack/pack");
        files::create_parents(&prefix)?;
        quarantine.pack = incoming.complete(&repo.objects)?.install(&prefix)?;
        repo.objects.borrow(quarantine.directory.clone()).map(|()| quarantine)
    }

    /// Moves the objects into `repo`. The file that this returns keeps `repack` from dropping them meanwhile.
    pub fn admit(self, repo: &Repo) -> Result<Option<Temporary>> {
        let mut guard = None;
        if let Some(ids) = &self.loose {
            for &id in ids.iter().rev() {
                let object = repo.objects.read(id)?;
                repo.objects.write_loose(id, object.kind, &object.data)?;
            }
        } else {
            let pack = repo.objects.directory().join("pack").join(self.pack.file_name().unwrap_or_default());
            guard = Temporary::create(pack.with_extension("keep"), 0o644).ok();
            for extension in ["pack", "rev", "idx"] {
                let moved = fs::rename(self.pack.with_extension(extension), pack.with_extension(extension));
                moved.context(|| "unable to migrate objects to permanent storage")?;
            }
        }
        drop(self);
        repo.objects.rescan().map(|_| guard)
    }
}

impl Drop for Quarantine {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}
