//! Patched copies of registry crates.
//!
//! They are passed to Cargo as path overrides. Unlike `[patch]`, those leave `Cargo.lock` as plain Cargo
//! writes it, checksums included; in return a patch cannot change a crate's dependencies.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use crate::builder::Builder;
use crate::error::{Error, Result};
use crate::workspace::{self, Package};
use crate::{PATCHES, files, once, patch};

impl Builder {
    /// Makes an editable copy of a crate with its patch applied, unless there is one, and returns its folder.
    pub fn edit_crate(&self, name: &str, version: &str) -> Result<PathBuf> {
        let release = format!("{name}-{version}");
        let copy = self.work.join("edit").join(&release);
        if !copy.exists() {
            self.copy_patched(&release, &self.original(&release)?, &copy)?;
        }
        Ok(copy)
    }

    /// Saves the changes in a crate's editable copy as its patch, and returns the patch's path.
    pub fn save_crate(&self, name: &str, version: &str) -> Result<PathBuf> {
        let release = format!("{name}-{version}");
        let changes = patch::between(&self.original(&release)?, &self.edit_crate(name, version)?)?;
        let path = self.patch_of(&release);
        if changes.is_empty() {
            return Err(Error::invalid(&path, "the editable copy does not differ from the release"));
        }
        let description = patch::description(&fs::read_to_string(&path).unwrap_or_default());
        files::write(&path, description + &changes)?;
        Ok(path)
    }

    /// Brings the patched crates of a workspace up to date, and returns the Cargo arguments that use them.
    pub(crate) fn overrides(&self, workspace: &Path) -> Result<Vec<String>> {
        let locked = locked_crates(workspace);
        // Listing the packages takes Cargo a second, so it is done at most once.
        let (packages, mut folders) = (OnceCell::new(), Vec::new());
        for (name, version) in &locked {
            let release = format!("{name}-{version}");
            if !self.patch_of(&release).exists() {
                continue;
            }
            if locked.iter().filter(|(other, _)| other == name).count() > 1 {
                let problem = format!("{name} is patched, so only one version of it may be in use");
                return Err(Error::invalid(&workspace.join("Cargo.lock"), problem));
            }
            let original = || unpacked(once(&packages, || self.dependencies(workspace))?, &release);
            folders.push(self.materialise(&release, original)?.to_string_lossy().into_owned());
        }
        self.reject_stale_patches(&locked)?;
        // A JSON array of strings is also a TOML one.
        Ok(vec!["--config".into(), format!("paths={}", serde_json::Value::from(folders))])
    }

    /// An update of a patched crate must not drop its patch unnoticed.
    fn reject_stale_patches(&self, locked: &[(String, String)]) -> Result<()> {
        let patches = fs::read_dir(self.root.join(PATCHES).join("crates")).into_iter().flatten().flatten();
        for path in patches.map(|entry| entry.path()) {
            let release = path.file_stem().unwrap_or_default().to_string_lossy();
            let stale = locked.iter().find(|(name, version)| {
                let patched = release.strip_prefix(name).and_then(|rest| rest.strip_prefix('-'));
                patched.is_some_and(|patched| patched != version && patched.starts_with(char::is_numeric))
            });
            if let Some((name, version)) = stale {
                return Err(Error::invalid(&path, format!("Cargo.lock has {name} {version} instead")));
            }
        }
        Ok(())
    }

    fn materialise(&self, release: &str, original: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        let folder = self.work.join("crates").join(release);
        let applied = folder.with_added_extension("patch");
        let wanted = files::read(&self.patch_of(release))?;
        let _lock = files::lock(&self.work.join("crates/lock"))?;
        if !folder.exists() || fs::read(&applied).ok().as_ref() != Some(&wanted) {
            files::write(&applied, "")?;
            self.copy_patched(release, &original()?, &folder)?;
            files::write(&applied, wanted)?;
        }
        Ok(folder)
    }

    fn copy_patched(&self, release: &str, original: &Path, folder: &Path) -> Result<()> {
        files::remove_tree(folder)?;
        files::copy_tree(original, folder)?;
        let patch_file = self.patch_of(release);
        if patch_file.exists() { patch::apply(&patch_file, folder) } else { Ok(()) }
    }

    /// The unchanged source of a release that some workspace uses.
    fn original(&self, release: &str) -> Result<PathBuf> {
        for workspace in workspace::all(&self.root)? {
            if locked_crates(&workspace).iter().any(|(name, version)| format!("{name}-{version}") == release)
            {
                return unpacked(&self.dependencies(&workspace)?, release);
            }
        }
        Err(Error::UnknownCrate(release.into()))
    }

    fn dependencies(&self, workspace: &Path) -> Result<Vec<Package>> {
        workspace::dependencies(self.toolchain()?, workspace, !self.development)
    }

    fn patch_of(&self, release: &str) -> PathBuf {
        self.root.join(PATCHES).join("crates").join(format!("{release}.patch"))
    }
}

/// Where Cargo has unpacked a release, after checking it against the lock file.
fn unpacked(packages: &[Package], release: &str) -> Result<PathBuf> {
    let package = packages.iter().find(|it| format!("{}-{}", it.name(), it.version()) == release);
    package.map(Package::folder).ok_or_else(|| Error::UnknownCrate(release.into()))
}

/// The name and version of each registry crate in a workspace's lock file.
fn locked_crates(workspace: &Path) -> Vec<(String, String)> {
    let lock = fs::read_to_string(workspace.join("Cargo.lock")).unwrap_or_default();
    let parse = |entry: &str| {
        let field = |key| entry.lines().find_map(|line| line.strip_prefix(key)?.split('"').nth(1));
        field("checksum = ")?;
        Some((field("name = ")?.into(), field("version = ")?.into()))
    };
    lock.split("[[package]]").filter_map(parse).collect()
}
