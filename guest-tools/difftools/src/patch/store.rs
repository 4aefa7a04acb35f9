//! Writes what `patch` produces: results, kept originals and rejected hunks.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use toolkit::{Context, Output, Result, quote};

use super::settings::Settings;

pub const LINK_MODE: u32 = 0o120000;

/// In a dry run it does nothing.
pub struct Store<'a> {
    settings: &'a Settings,
    /// The files that this run has begun: later parts of the patch add to them, or leave them alone.
    begun: HashSet<PathBuf>,
}

impl<'a> Store<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, begun: HashSet::new() }
    }

    /// Replaces a file in one step.
    pub fn replace(&self, path: &Path, contents: &[u8], mode: Option<u32>) -> Result<()> {
        if self.settings.dry_run {
            return Ok(());
        }
        let draft = path.with_file_name(format!(".patch-{}", std::process::id()));
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            if mode == Some(LINK_MODE) {
                symlink(toolkit::path(contents), &draft)?;
            } else {
                let mut file = File::create_new(&draft)?;
                file.write_all(contents)?;
                mode.map_or(Ok(()), |mode| file.set_permissions(Permissions::from_mode(mode & 0o7777)))?;
            }
            fs::rename(&draft, path)
        };
        let written = write().inspect_err(|_| drop(fs::remove_file(&draft)));
        written.context(|| format!("Can't write file {} ", quote::if_needed(path)))
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, path: &Path) -> Result<()> {
        if !self.settings.dry_run && path.symlink_metadata().is_ok() {
            fs::remove_file(path).context(|| format!("Can't remove file {} ", quote::if_needed(path)))?;
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// Keeps a file's original contents, unless this run already has.
    pub fn back_up(&mut self, path: &Path, contents: &[u8], mode: Option<u32>) -> Result<()> {
        let Settings { prefix, suffix, .. } = self.settings;
        let mut name = prefix.clone();
        name.push(path);
        name.push(suffix.as_deref().unwrap_or(if prefix.is_empty() { ".orig" } else { "" }.as_ref()));
        if self.begun.insert(name.clone().into()) {
            self.replace(name.as_ref(), contents, mode)
        } else {
            Ok(())
        }
    }

    /// Adds to a file that this run starts afresh; `-` is standard output.
    pub fn append(&mut self, path: &Path, contents: &[u8]) -> Result<()> {
        if self.settings.dry_run {
            return Ok(());
        }
        if path.as_os_str() == "-" {
            return Output::stdout().put(contents);
        }
        let is_new = self.begun.insert(path.into());
        let write = || -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            File::options()
                .create(true)
                .write(true)
                .truncate(is_new)
                .append(!is_new)
                .open(path)?
                .write_all(contents)
        };
        write().context(|| format!("Can't create file {} ", quote::if_needed(path)))
    }
}
